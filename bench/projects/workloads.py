"""Programs made of a project's objects, and what they are given to do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness.build import Build, Compiler
from bench.harness.process import output, program
from bench.projects.catalog import REPOSITORY
from bench.projects.project import Compile


@dataclass(frozen=True)
class Workload:
    name: str
    left_out: tuple[str, ...]
    """Sources with a `main` of their own."""
    added: tuple[str, ...]
    """Sources that the plain compiler builds for both sides."""
    libraries: tuple[str, ...]
    arguments: tuple[str, ...]


WORKLOADS = {
    "lua": Workload(
        "mixed.lua", ("luac.c",), (), (), (str(REPOSITORY / "bench/workloads/mixed.lua"), "3")
    ),
    "sqlite": Workload(
        "speedtest1", ("shell.c",), ("speedtest1.c",), (), ("--size", "10", "--memdb")
    ),
    "leveldb": Workload(
        "db_bench",
        ("leveldbutil.cc",),
        ("benchmarks/db_bench.cc", "util/histogram.cc", "util/testutil.cc"),
        ("-lgmock", "-lgtest"),
        ("--num=40000", "--db=database", "--benchmarks=fillrandom,readrandom,readseq,compact"),
    ),
}


def link(build: Build, name: str) -> Path:
    """Links the objects that the build has now. Without a workload the program is only measured."""
    project = build.project
    workload = WORKLOADS.get(project.name)
    inputs: list[str | Path] = [
        build.object_file(c)
        for c in project.compiles
        if workload is None or c.source.name not in workload.left_out
    ]
    for source in workload.added if workload else ():
        added = Compile(project.root / "source" / source, project.compiles[0].flags)
        inputs.append(build.folder / f"{added.source.name}.o")
        if not Path(inputs[-1]).exists():
            flags = [flag for flag in added.flags if not flag.startswith("-std=")]
            compiler = Compiler.CLANG.path_for(added)
            output([compiler, *flags, "-O2", "-w", "-c", added.source, "-o", inputs[-1]])
    lenient = ["-Wl,--unresolved-symbols=ignore-all,--allow-multiple-definition"]
    options: Sequence[str] = [*(workload.libraries if workload else ()), *lenient]
    path = build.folder / name
    output([program("clang++-22"), "-fuse-ld=lld", *inputs, *options, "-o", path])
    return path


def section_bytes(path: Path, prefix: str) -> int:
    rows = (line.split() for line in output([program("llvm-size-22"), "-A", path]).splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(prefix))


def instructions(path: Path, workload: Workload) -> int:
    counts = path.with_suffix(".counts")
    tool = ["--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
    # This valgrind cannot read clang's DWARF 5.
    output([program("llvm-strip-22"), "--strip-debug", path])
    output([program("valgrind"), *tool, path, *workload.arguments], cwd=path.parent)
    (total,) = re.findall(r"(?m)^summary: (\d+)", counts.read_text())
    return int(total)
