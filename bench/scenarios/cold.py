"""What a build costs with an empty store, in wall time and in the CPU time of every process."""

from bench.harness import descendants, hits, report
from bench.harness.build import CONFIGURATIONS, Build, Objects
from bench.harness.session import PLAIN, Session, rotated
from bench.harness.tools import Tool

CACHES = ("cairn", "ccache")


def _cold_build(session: Session, tool: Tool, build: Build) -> tuple[float, float]:
    """Wall and CPU seconds. The latter include the server's, up to its end."""
    with tool, session.checks.expect(tool, build.label, misses=len(build.project.compiles)):
        before = descendants.total_cpu_seconds()
        wall = build.time_driver(tool)
        descendants.wait_until_idle()
        tool.stop()
        return wall, descendants.total_cpu_seconds() - before


def _measure(session: Session, build: Build) -> tuple[hits.Times, hits.Times]:
    tools = (PLAIN, session.cairn(), session.ccache())
    walls: hits.Times = {tool.name: [] for tool in tools}
    cpus: hits.Times = {tool.name: [] for tool in tools}
    expected: Objects = {}
    for round_ in range(session.options.repeat):
        report.progress(f"cold: {build.label}, round {round_ + 1}")
        for tool in rotated(tools, round_):
            wall, cpu = _cold_build(session, tool, build)
            walls[tool.name].append(wall)
            cpus[tool.name].append(cpu)
            if tool is PLAIN:
                expected = build.objects()
            else:
                session.checks.compare(tool, build, expected)
    return walls, cpus


def _cells(times: hits.Times) -> list[str]:
    plain = times[PLAIN.name]
    return [report.median_duration(plain), *(report.ratios(times[n], plain) for n in CACHES)]


def _totals(projects: list[hits.Times]) -> hits.Times:
    """The sum over the projects, in each round."""
    return {
        name: [sum(round_) for round_ in zip(*(times[name] for times in projects), strict=True)]
        for name in projects[0]
    }


def run(session: Session) -> None:
    projects = session.projects()
    for compiler, flags in CONFIGURATIONS:
        results = {p.name: _measure(session, Build(p, flags, compiler)) for p in projects}
        walls, cpus = zip(*results.values(), strict=True)
        results["all"] = _totals(list(walls)), _totals(list(cpus))
        rows = [[name, *_cells(wall), *_cells(cpu)] for name, (wall, cpu) in results.items()]
        columns = [f"{name} {clock}" for clock in ("wall", "CPU") for name in ("plain", *CACHES)]
        title = f"`ninja -j2` with an empty store, {compiler.value[0]} {' '.join(flags)}"
        report.table(title, ["project", *columns], rows)
