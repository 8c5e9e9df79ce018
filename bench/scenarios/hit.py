"""The time of a hit on each file, and of a whole build that is all hits."""

from bench.harness import hits, report
from bench.harness.build import CONFIGURATIONS, Build
from bench.harness.session import PLAIN, Session, rotated


def _measure(session: Session, build: Build) -> tuple[hits.Times, hits.Times]:
    """The times of each file, and those of the whole build."""
    report.progress(f"hit: {build.label}")
    rounds = session.options.repeat * 3
    whole = {PLAIN.name: [build.time_driver(PLAIN)] * rounds}
    expected = build.objects()
    files = {PLAIN.name: list(build.seconds_in_ninja_log().values())}
    with session.caches() as tools:
        hits.fill(session, tools, build, expected)
        files |= hits.median_by_file(hits.time_warm(session, tools, build, expected), len(expected))
        for round_ in range(rounds):
            for tool in rotated(tools, round_):
                seconds = session.rebuild(tool, build, expected, hits=len(expected))
                whole.setdefault(tool.name, []).append(seconds)
    return files, whole


def _cells(times: hits.Times) -> list[str]:
    plain = times[PLAIN.name]
    return [report.median_duration(plain), *hits.cells(times), report.ratios(plain, times["cairn"])]


def _file_row(label: str, names: list[str], times: hits.Times) -> list[object]:
    pairs = zip(times["ccache"], times["cairn"], names, strict=True)
    ratio, name = min((ccache / cairn, name) for ccache, cairn, name in pairs)
    return [label, len(names), *_cells(times), f"{ratio:.2f}x, {name}"]


def run(session: Session) -> None:
    projects = session.projects()
    for compiler, flags in CONFIGURATIONS:
        file_rows, build_rows = [], []
        all_names: list[str] = []
        all_files: hits.Times = {}
        for project in projects:
            files, whole = _measure(session, Build(project, flags, compiler))
            names = [compile_.source.name for compile_ in project.compiles]
            file_rows.append(_file_row(project.name, names, files))
            build_rows.append([project.name, *_cells(whole)])
            all_names += names
            hits.extend(all_files, files)
        file_rows.append(_file_row("all", all_names, all_files))
        setting = f"{compiler.value[0]} {' '.join(flags)}"
        columns = ["plain", *hits.COLUMNS, "plain / cairn"]
        worst = "worst ccache / cairn"
        report.table(f"One hit, {setting}", ["project", "files", *columns, worst], file_rows)
        report.table(f"A warm `ninja -j2`, {setting}", ["project", *columns], build_rows)
