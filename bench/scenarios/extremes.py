"""Hits that are hard: a huge object, thousands of headers, new timestamps, a new search folder."""

from collections.abc import Sequence

from bench.harness import hits, report
from bench.harness.build import DEBUG, Build, Objects, let_files_age
from bench.harness.session import Session, reference
from bench.harness.tools import Tool
from bench.projects import generated
from bench.projects.project import Project


def _after_touching(
    session: Session, tools: Sequence[Tool], build: Build, expected: Objects, round_: int
) -> hits.Times:
    for file in (build.project.root / "source").rglob("*"):
        file.touch()
    let_files_age()
    build.label = f"{build.project.name}, every file touched"
    return hits.time_rounds(session, tools, build, expected, range(round_, round_ + 1))


def _with_unused_folder(
    session: Session, tools: Sequence[Tool], build: Build, expected: Objects, round_: int
) -> hits.Times:
    build.flags = (*DEBUG, f"-I{build.project.root}/unused{round_}")
    build.label = f"{build.project.name}, an unused -I"
    return hits.time_rounds(session, tools, build, expected, range(round_, round_ + 1))


def _rows(session: Session, project: Project, label: str, warm: bool) -> list[list[str]]:
    report.progress(f"extremes: {project.name}")
    rounds = range(session.options.repeat)
    for round_ in rounds:
        (project.root / f"unused{round_}").mkdir()
    build = Build(project, DEBUG)
    expected = reference(build)
    label = label.format(megabytes=sum(map(len, expected.values())) / 1e6)
    rows = []
    with session.caches() as tools:
        hits.fill(session, tools, build, expected)
        if warm:
            rows.append([label, *hits.cells(hits.time_warm(session, tools, build, expected))])
        for case, measure in (("all touched", _after_touching), ("unused -I", _with_unused_folder)):
            times: hits.Times = {}
            for round_ in rounds:
                hits.extend(times, measure(session, tools, build, expected, round_))
            rows.append([f"{label}: first hit, {case}", *hits.cells(times)])
    return rows


def run(session: Session) -> None:
    size, headers = (2_000_000, 200) if session.options.quick else (50_000_000, 3000)
    big = generated.big_object(session.scratch("big-object"), size, session.random("big-object"))
    wide = generated.many_headers(session.scratch("many-headers"), headers)
    projects = session.projects()
    rows = _rows(session, big, "{megabytes:.0f} MB object", warm=True)
    rows += _rows(session, wide, f"{headers:,} headers", warm=True)
    for project in projects:
        rows += _rows(session, project, project.name, warm=False)
    report.table("Hard hits, clang-22 -O0 -g", ["case", *hits.COLUMNS], rows)
