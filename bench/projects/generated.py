"""Projects that are large in one respect."""

import random
from pathlib import Path

from bench.projects.project import Compile, Project

STANDARD_HEADERS = ("algorithm", "array", "deque", "list", "map", "memory", "set", "string")

RECORD_TEMPLATE = """\
namespace inventory::schema {
template <unsigned long Id, class Field> struct Record {
  Field first, second;
  Record* next;
  Field total() const { return first * (Id % 9973) + second + (next ? next->total() : 0); }
  bool operator<(const Record& other) const { return total() < other.total(); }
  static const Record* least(const Record* begin, const Record* end) {
    const Record* best = begin;
    for (const Record* record = begin; record != end; ++record)
      if (*record < *best)
        best = record;
    return best;
  }
  void scale(Field factor) { first *= factor, second += Id >> 40; }
};
"""
OBJECT_BYTES_PER_RECORD = 3000


def _write(root: Path, name: str, text: str) -> Path:
    path = root / "source" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def big_object(root: Path, size: int, rng: random.Random) -> Project:
    """One file whose object has about `size` bytes at -O0 -g. As in real objects of that size,
    they are the code, symbols, relocations and debug information of template instantiations."""
    text = RECORD_TEMPLATE
    for _ in range(size // OBJECT_BYTES_PER_RECORD):
        field = rng.choice(("int", "long", "float", "double", "unsigned", "short"))
        text += f"template struct Record<{rng.getrandbits(63)}ul, {field}>;\n"
    return Project("big-object", root, (Compile(_write(root, "records.cpp", text + "}\n"), ()),))


def many_headers(root: Path, count: int) -> Project:
    """One file that includes `count` headers, found in ten search folders."""
    text = ""
    for n in range(count):
        name = f"part{n // 100}/unit{n}.h"
        declarations = "".join(f"int unit{n}_call{k}(Unit{n}* unit, int n);\n" for k in range(20))
        header = f"#pragma once\nstruct Unit{n} {{ int id; long size; }};\n{declarations}"
        _write(root, f"library{n // 100 % 10}/{name}", header)
        text += f"#include <{name}>\n"
    source = _write(root, "main.cpp", text + "int main() { return unit0_call0(nullptr, 0); }\n")
    flags = tuple(f"-I{folder}" for folder in sorted(root.glob("source/library*")))
    return Project("many-headers", root, (Compile(source, flags),))


def many_files(root: Path, count: int, rng: random.Random) -> Project:
    """`count` small files that each include a few standard headers."""
    compiles = []
    for n in range(count):
        text = "".join(f"#include <{h}>\n" for h in ("vector", *rng.sample(STANDARD_HEADERS, 2)))
        text += f"\nint total{n}(const std::vector<int>& values) {{\n  int sum = {n};\n"
        text += "  for (int value : values)\n    sum += value;\n  return sum;\n}\n"
        compiles.append(Compile(_write(root, f"part{n // 50}/file{n}.cpp", text), ()))
    return Project("many-files", root, tuple(compiles))
