"""Precompiled headers and modules: cold compiles, hits and edits, against the plain compiler."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.harness import descendants, report
from bench.harness.process import program, timed
from bench.harness.session import PLAIN, Session, rotated
from bench.harness.tools import Tool

HEADERS = ("algorithm", "functional", "map", "memory", "sstream", "string", "vector")
INCLUDES = "".join(f"#include <{name}>\n" for name in HEADERS)
LIBRARY = """
struct Index {
  std::map<std::string, std::vector<int>> lines;
  void add(const char* word, int line) { lines[word].push_back(line); }
  int count(const char* word) { return static_cast<int>(lines[word].size()); }
};
"""
USER = """
int countWords() {
  Index index;
  index.add("stone", 1);
  return index.count("stone");
}
"""
FILES = {
    "index.h": f"#pragma once\n{INCLUDES}{LIBRARY}",
    "index.cppm": f"module;\n{INCLUDES}export module index;\nexport {LIBRARY}",
    "module.modulemap": 'module index { header "index.h" export * }\n',
    "includer.cc": f'#include "index.h"\n{USER}',
    "importer.cc": f"import index;\n{USER}",
}


@dataclass(frozen=True)
class Step:
    name: str
    command: str  # Without the flags that all share.
    outputs: tuple[str, ...]  # Those that the plain compiler repeats.
    edited: str | None = None
    resumes: bool = True


# Each form's steps run in their order, in one folder.
FORMS = (
    (
        Step(
            "clang: make a PCH",
            "clang++-22 -fpch-instantiate-templates index.h -o a.pch",
            ("a.pch",),
        ),
        Step(
            "clang: use it",
            "clang++-22 -include-pch a.pch includer.cc",
            ("includer.o",),
            "includer.cc",
        ),
    ),
    (
        Step("GCC: make a PCH", "g++ index.h", ()),
        Step("GCC: use it", "g++ includer.cc", ("includer.o",), "includer.cc", resumes=False),
    ),
    (
        Step(
            "C++20: an interface",
            "clang++-22 -fmodule-output index.cppm",
            ("index.o", "index.pcm"),
            "index.cppm",
        ),
        Step(
            "C++20: import it",
            "clang++-22 -fmodule-file=index=index.pcm importer.cc",
            ("importer.o",),
            "importer.cc",
        ),
    ),
    (
        Step(
            "`-fmodules`, implicit",
            "clang++-22 -fmodules -fmodules-cache-path=cache includer.cc",
            ("includer.o",),
            "includer.cc",
        ),
    ),
)

Times = dict[tuple[str, str], list[float]]


def _time(
    session: Session, cairn: Tool, step: Step, folder: Path, round_: int, **counts: int
) -> dict[str, float]:
    """Runs the step with both tools, and compares what they write."""
    compiler, *arguments = step.command.split()
    command = [program(compiler), "-std=c++20", "-g", "-MD", "-c", *arguments]
    seconds, written = {}, []
    with session.checks.expect(cairn, step.name, **counts):
        # What the plain tool does not repeat must be cairn's in the end, for its users to hit.
        for tool in rotated((PLAIN, cairn), round_ if step.outputs else 0):
            descendants.wait_until_idle()
            seconds[tool.name] = timed([*tool.launcher, *command], folder, tool.env)
            written.append([(folder / name).read_bytes() for name in step.outputs])
    session.checks.count_comparison(cairn, written[0] == written[1])
    if written[0] != written[1]:
        session.checks.fail(f"{step.name}: an output is not the plain compiler's")
    return seconds


def _measure(session: Session, cairn: Tool, step: Step, folder: Path, times: Times) -> None:
    def add(phase: str, round_: int, **counts: int) -> None:
        for name, seconds in _time(session, cairn, step, folder, round_, **counts).items():
            times[phase, name].append(seconds)

    shutil.rmtree(folder / "cache", ignore_errors=True)
    add("cold", 0, misses=1)
    for round_ in range(3):
        add("hit", round_, hits=1)
    for round_ in range(3 if step.edited else 0):
        with (folder / str(step.edited)).open("a") as source:
            source.write(f"int added{len(times['edit', PLAIN.name])}() {{ return 1; }}\n")
        add("edit", round_, misses=1, checkpoint_resumes=int(step.resumes))


def run(session: Session) -> None:
    results: dict[Step, Times] = defaultdict(lambda: defaultdict(list))
    for round_ in range(session.options.repeat):
        report.progress(f"modules: round {round_ + 1}")
        for steps in FORMS:
            folder = session.scratch("modules")
            for name, text in (FILES | {"first.cc": ""}).items():
                (folder / name).write_text(text)
            with session.cairn() as cairn:
                # A store's first job hashes the compiler, and starts the server.
                first = [program(steps[0].command.split()[0]), "-c", "first.cc"]
                timed([*cairn.launcher, *first], folder, cairn.env)
                for step in steps:
                    _measure(session, cairn, step, folder, results[step])

    phases = ("cold", "hit", "edit")
    rows = []
    for step, times in results.items():
        row = [step.name]
        for phase in phases:
            plain, ours = times[phase, PLAIN.name], times[phase, "cairn"]
            row += [report.median_duration(plain), report.ratios(plain, ours)] if ours else ["", ""]
        rows.append(row)
    columns = [f"{phase}: {what}" for phase in phases for what in ("plain", "speed-up")]
    report.table("Precompiled headers and modules, -std=c++20 -g", ["step", *columns], rows)
