"""Clean rebuilds of whole projects with their tests, links included, and what tickets save.

A build from scratch takes minutes. So the plain build's figures and the stores of both caches stay
in the work folder, and a later run compiles only what a store lacks.
"""

import json
import os
import resource
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.harness import descendants, report
from bench.harness.cmake_build import CMakeBuild, Digests, Linker
from bench.harness.relink import link_again
from bench.harness.session import PLAIN, Session, rotated
from bench.harness.tools import Cairn, Tool
from bench.projects import catalog

JOBS = 2
OPTIONS = {
    "leveldb": ("-DLEVELDB_BUILD_TESTS=ON", "-DLEVELDB_BUILD_BENCHMARKS=OFF"),
    "googletest": ("-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON"),
    "example": (),
}
QUICK_GOALS = {"leveldb": ["arena_test"], "googletest": ["gtest_main_unittest"]}


@dataclass(frozen=True)
class Baseline:
    """The plain build, under GNU ld."""

    seconds: float
    """Half its CPU time: the least that two jobs can take, however busy the machine was."""
    objects: Digests


class Rebuilds:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.name = name
        self.root = session.options.work / "rebuild" / (name + "-quick" * session.options.quick)
        source = catalog.load(name, session.options.work).root / "source"
        self.build = CMakeBuild(source, self.root / "build", OPTIONS[name])
        self.build.goals = QUICK_GOALS.get(name, []) if session.options.quick else []
        self.ccache = session.ccache(self.root / "ccache")
        self.cairn = Cairn(session.options.cairn, self.root / "cairn")
        self.tickets = Cairn(session.options.cairn, self.cairn.store, "cairn with tickets")
        self.tickets.env["CAIRN_TICKETS"] = "1"
        self.baseline = self._baseline()

    def _baseline(self) -> Baseline:
        kept = self.root / "plain.json"
        if not kept.exists():
            report.progress(f"rebuild: {self.name} with plain clang")
            self.build.configure(PLAIN, Linker.GNU)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            self.build.time_clean_build(PLAIN)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            objects = self.build.digests(self.build.objects())
            kept.write_text(json.dumps(asdict(Baseline(cpu / JOBS, objects))))
        return Baseline(**json.loads(kept.read_text()))

    def _compare(self, tool: Tool, paths: list[Path], expected: Digests) -> None:
        for path, digest in self.build.digests(paths).items():
            same = digest == expected.get(path)
            self.session.checks.count_comparison(tool, same)
            if not same and isinstance(tool, Cairn):
                self.session.checks.fail(f"{self.name}: {path} is not the plain build's")

    def _settle(self) -> None:
        """Leaves the next build no work of the last one."""
        descendants.wait_until_idle()
        os.sync()

    def _rebuild(self, tool: Tool, linker: Linker, programs: Digests) -> float:
        self.build.configure(tool, linker)
        self._settle()
        jobs = len(self.baseline.objects) + len(programs) * isinstance(tool, Cairn)
        with self.session.checks.expect(tool, self.name, hits=jobs, misses=0):
            seconds = self.build.time_clean_build(tool)
        if tool is not self.tickets:
            self._compare(tool, self.build.objects(), self.baseline.objects)
        self._compare(tool, self.build.programs(), programs)
        return seconds

    def _fill(self, tool: Tool, linker: Linker) -> None:
        report.progress(f"rebuild: {self.name}, {linker.label}, filling for {tool.name}")
        self.build.configure(tool, linker)
        self.build.time_clean_build(tool)

    def measure(self, linker: Linker) -> dict[str, list[float]]:
        # ccache leaves links alone, so its programs are the plain linker's.
        self._fill(self.ccache, linker)
        programs = self.build.digests(self.build.programs())
        self._fill(self.cairn, linker)
        self._fill(self.tickets, linker)
        self.cairn.stop()
        tools = (self.ccache, self.cairn, self.tickets)
        times: dict[str, list[float]] = {tool.name: [] for tool in tools}
        for round_ in range(self.session.options.repeat):
            for tool in rotated(tools, round_):
                times[tool.name].append(self._rebuild(tool, linker, programs))
        return times

    def measure_space(self, tool: Cairn) -> int:
        """Builds under lld, and gives the disk space of the objects and archives."""
        self.build.configure(tool, Linker.LLD)
        self.build.time_clean_build(tool)
        return sum(p.stat().st_blocks * 512 for p in self.build.objects() + self.build.archives())

    def link_again(self, mode: str) -> tuple[int, float]:
        return link_again(self.session, self.build, self.cairn.store, mode)


def _time_rows(rebuilds: Rebuilds) -> list[list[object]]:
    results = {linker: rebuilds.measure(linker) for linker in Linker}
    ccache = {linker: statistics.median(times["ccache"]) for linker, times in results.items()}
    rows: list[list[object]] = []
    for linker, times in results.items():
        # The linker changes the plain build's time by as much as it changes ccache's.
        plain = rebuilds.baseline.seconds + ccache[linker] - ccache[Linker.GNU]
        ours = times["cairn"]
        cells = [report.duration(plain), *map(report.median_duration, times.values())]
        cells += [report.ratios(times["ccache"], ours), report.ratios([plain] * len(ours), ours)]
        rows.append([rebuilds.name, linker.label, *cells])
    return rows


def _space_row(rebuilds: Rebuilds) -> list[object]:
    objects = rebuilds.measure_space(rebuilds.cairn)
    links = [report.duration(rebuilds.link_again("exact")[1])]
    tickets = rebuilds.measure_space(rebuilds.tickets)
    for linked, seconds in map(rebuilds.link_again, ("exact", "functions")):
        links.append(f"{report.duration(seconds)}, {linked / 1e6:.0f} MB")
    sizes = [f"{size / 1e6:.1f} MB" for size in (objects, tickets)]
    return [rebuilds.name, *sizes, f"{tickets / objects:.1%}", *links]


def run(session: Session) -> None:
    time_rows, space_rows = [], []
    for name in filter(OPTIONS.__contains__, session.options.projects):
        rebuilds = Rebuilds(session, name)
        try:
            time_rows += _time_rows(rebuilds)
            space_rows.append(_space_row(rebuilds))
        finally:
            rebuilds.cairn.stop()
    tools = ["clang (CPU time / 2)", "ccache", "cairn", "with tickets"]
    report.table(
        "A clean `ninja -j2` with tests and links, Debug, llvm-ar",
        ["project", "linker", *tools, "ccache / cairn", "clang / cairn"],
        time_rows,
    )
    space = ["objects and archives", "as tickets", "share"]
    links = ["all links miss", "from tickets", "in `functions` mode"]
    report.table("Tickets, under lld", ["project", *space, *links], space_rows)
