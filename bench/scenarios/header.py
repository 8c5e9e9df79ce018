"""Rebuilding the includers of a project's most included header, with `ninja -j2`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.edits import real, revisions
from bench.harness import descendants, report
from bench.harness.build import DEBUG, OPTIMIZED, Build, let_files_age
from bench.harness.process import BenchError
from bench.harness.session import PLAIN, Session, reference
from bench.harness.tools import Cairn, Counters


@dataclass(frozen=True)
class Sample:
    plain: float
    cairn: float
    counters: Counters


def _add_function(session: Session, build: Build, header: Path, round_: int) -> float:
    """Edits the header, and gives the time of the plain build that shows the edit to be valid."""
    seconds = 0.0

    def plain() -> bytes:
        nonlocal seconds
        seconds = build.time_driver(PLAIN)
        return min(build.objects().values(), key=len)

    if not real.add(real.FUNCTION, header, session.random("header", round_), plain):
        raise BenchError(f"found no place for a function in {header}. Try another --seed.")
    return seconds


def _reword_comment(session: Session, build: Build, header: Path, round_: int) -> float:
    real.reword_comment(header, session.random("comment", round_))
    return build.time_driver(PLAIN)


def _follow(session: Session, cairn: Cairn, build: Build, header: Path, plain: float) -> Sample:
    """Builds through cairn what plain clang has just built."""
    expected = build.objects()
    before = cairn.counters()
    real.save_again(header)
    seconds = session.rebuild(cairn, build, expected)
    descendants.wait_until_idle()
    return Sample(plain, seconds, cairn.counters() - before)


def _cells(samples: Sequence[Sample]) -> list[object]:
    plain, cairn = [s.plain for s in samples], [s.cairn for s in samples]
    return [
        *map(report.median_duration, (plain, cairn)),
        report.ratios(plain, cairn),
        sum(s.counters.hits + s.counters.misses for s in samples),
        sum(s.counters.checkpoint_resumes for s in samples),
        sum(s.counters.backends_skipped for s in samples),
    ]


CASES = (
    ("A function added to a header", DEBUG, _add_function),
    ("A comment reworded in a header", ("-O2",), _reword_comment),
    ("A comment reworded in a header", OPTIMIZED, _reword_comment),
)


def run(session: Session) -> None:
    chosen = [revisions.common_header(project) for project in session.projects(cxx_only=True)]
    for title, flags, edit in CASES:
        rows = []
        for header, project in chosen:
            build = Build(project, flags)
            report.progress(f"header: {build.label}, {header.name}")
            original = header.read_bytes()
            with session.cairn() as cairn:
                session.rebuild(cairn, build, reference(build), misses=len(project.compiles))
                descendants.wait_until_idle()
                first, *later = (
                    _follow(session, cairn, build, header, edit(session, build, header, round_))
                    for round_ in range(1 + session.options.repeat)
                )
            header.write_bytes(original)
            let_files_age()
            name = f"{project.name}: {header.name}, {len(project.compiles)} includers"
            rows += [[name, "first", *_cells([first])], [name, "later", *_cells(later)]]
        columns = ["header", "edit", "plain", "cairn", "plain / cairn", "jobs", "resumed"]
        report.table(f"{title}, {' '.join(flags)}", [*columns, "back ends skipped"], rows)
