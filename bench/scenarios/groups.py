"""Links from tickets of optimised builds, with every copy of a shared group and with one."""

from bench.harness import report
from bench.harness.cmake_build import CMakeBuild, Linker
from bench.harness.relink import link_again
from bench.harness.session import Session, rotated
from bench.projects import catalog

OPTIONS = {
    "leveldb": ("-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF"),
    "yaml-cpp": ("-DYAML_CPP_BUILD_TESTS=OFF",),
    "example": (),
}
MODES = ("exact", "functions")


def _measure(session: Session, name: str, kind: str) -> list[list[object]]:
    source = catalog.load(name, session.options.work).root / "source"
    options = [*OPTIONS[name], f"-DCMAKE_BUILD_TYPE={kind}"]
    build = CMakeBuild(source, session.scratch("groups"), options)
    rows: list[list[object]] = []
    with session.cairn() as cairn:
        cairn.env |= {"CAIRN_MODE": "functions", "CAIRN_TICKETS": "1"}
        for linker in Linker:
            report.progress(f"groups: {name}, {kind}, {linker.label}")
            build.configure(cairn, linker)
            build.time_ninja(cairn)
            linked: dict[str, int] = {}
            times: dict[str, list[float]] = {mode: [] for mode in MODES}
            for round_ in range(session.options.repeat):
                for mode in rotated(MODES, round_):
                    linked[mode], seconds = link_again(session, build, cairn.store, mode)
                    times[mode].append(seconds)
            sizes = [f"{linked[mode] / 1000:.0f} kB" for mode in MODES]
            speeds = [*map(report.median_duration, times.values()), report.ratios(*times.values())]
            rows.append([name, kind, linker.label, *sizes, *speeds])
    return rows


def run(session: Session) -> None:
    rows = [
        row
        for name in filter(OPTIONS.__contains__, session.options.projects)
        for kind in ("Release", "RelWithDebInfo")
        for row in _measure(session, name, kind)
    ]
    columns = ["project", "build", "linker", "bytes: all copies", "one", "time: all copies", "one"]
    report.table("Links from tickets, all of which miss", [*columns, "all / one"], rows)
