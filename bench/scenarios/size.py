"""The size of the store after one build and after ten revisions, against ccache's folder."""

import contextlib
import json
import os
import resource
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from bench.edits import revisions
from bench.edits.revisions import Revision
from bench.harness import descendants, report
from bench.harness.build import DEBUG, OPTIMIZED, Build, let_files_age
from bench.harness.session import Session
from bench.harness.tools import Cache

REVISIONS = 10
FLAGS: tuple[tuple[str, ...], ...] = (DEBUG, OPTIMIZED, ("-O2",))


@dataclass(frozen=True)
class Usage:
    """What one tool has spent so far."""

    file_bytes: int = 0
    block_bytes: int = 0
    cpu_seconds: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*(a - b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Result:
    first: dict[str, Usage]
    last: dict[str, Usage]
    first_sources: int

    def __add__(self, other: "Result") -> "Result":
        return Result(
            {name: usage + other.first[name] for name, usage in self.first.items()},
            {name: usage + other.last[name] for name, usage in self.last.items()},
            self.first_sources + other.first_sources,
        )


def _measure_folder(folder: Path, cpu_seconds: float) -> Usage:
    # ccache's `tmp` holds its inode cache, which has a fixed size and may lie elsewhere.
    paths = [path for path in folder.rglob("*") if not path.is_relative_to(folder / "tmp")]
    file_bytes = sum(path.stat().st_size for path in paths if path.is_file())
    return Usage(file_bytes, sum(path.stat().st_blocks * 512 for path in paths), cpu_seconds)


def _cpu_of_ended() -> float:
    """A server has not ended, so its compiles do not count. A launcher's child does."""
    descendants.wait_until_idle()
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0] != 0:
            pass
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _build(session: Session, tool: Cache, build: Build, revision: Revision) -> float:
    """Gives the CPU time."""
    with session.checks.expect(tool, build.label, misses=len(revision.compiles)):
        before = _cpu_of_ended()
        build.time_driver(tool, revision.compiles)
        return _cpu_of_ended() - before


def _measure(session: Session, build: Build, history: Sequence[Revision]) -> Result:
    report.progress(f"size: {build.label}")
    usages: list[dict[str, Usage]] = []
    with session.cairn() as cairn, session.ccache() as ccache:
        tools: tuple[Cache, ...] = (cairn, ccache)
        cpu = {tool.name: 0.0 for tool in tools}
        for revision in history:
            revision.apply()
            let_files_age()
            cpu[ccache.name] += _build(session, ccache, build, revision)
            expected = build.objects(revision.compiles)  # A miss of ccache's is a plain compile.
            cpu[cairn.name] += _build(session, cairn, build, revision)
            session.checks.compare(cairn, build, expected)
            if not usages:
                sources = json.loads(cairn.ask("stats", "--json"))["source_bytes"]
            usages.append({t.name: _measure_folder(t.store, cpu[t.name]) for t in tools})
        # What was stored must also come back.
        expected = build.objects()
        session.rebuild(cairn, build, expected, hits=len(expected))
    return Result(usages[0], usages[-1], sources)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.2f} MB"


def _compare(ours: Usage, theirs: Usage) -> list[str]:
    files, blocks = theirs.file_bytes / ours.file_bytes, theirs.block_bytes / ours.block_bytes
    sizes = f"{_megabytes(ours.file_bytes)} / {_megabytes(theirs.file_bytes)}"
    return [sizes, f"{files:.2f}x ({blocks:.2f}x)"]


def _row(label: str, result: Result) -> list[str]:
    first, last, sources = result.first, result.last, result.first_sources
    return [
        label,
        _megabytes(sources),
        *_compare(first["cairn"] - Usage(sources, sources), first["ccache"]),
        *_compare(last["cairn"] - first["cairn"], last["ccache"] - first["ccache"]),
        *_compare(last["cairn"], last["ccache"]),
        *(f"{u['cairn'].cpu_seconds / u['ccache'].cpu_seconds:.1%}" for u in (first, last)),
    ]


def run(session: Session) -> None:
    count = 3 if session.options.quick else REVISIONS
    results: dict[tuple[str, ...], dict[str, Result]] = {flags: {} for flags in FLAGS}
    for project in session.projects():
        rng = session.random("size", project.name)
        if (files := session.options.files) and files < len(project.compiles):
            project = replace(project, compiles=tuple(rng.sample(project.compiles, files)))
        history = revisions.invent(project, count, rng)
        for flags in FLAGS:
            results[flags][project.name] = _measure(session, Build(project, flags), history)
    columns = ["project", "first sources"]
    for stage in ("one build less sources", "growth", "whole history"):
        columns += [f"{stage}, cairn / ccache", "smaller by (in blocks)"]
    columns += ["launchers' CPU, one build", "and the whole history"]
    for flags, by_project in results.items():
        head, *rest = by_project.values()
        rows = [_row(*item) for item in by_project.items()] + [_row("all", sum(rest, head))]
        report.table(f"One build and {count} revisions, clang-22 {' '.join(flags)}", columns, rows)
    print("\nCPU is that of ninja and cairn's launchers, as a share of that of ccache's builds.")
