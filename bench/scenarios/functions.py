"""CAIRN_MODE=functions against plain clang: a build with an empty store, the code that it gives,
and the wait after a line of code is added to a random function.

The edits pile up, so each moves the lines below it to where they have not been before.
"""

import time
from dataclasses import dataclass, field, replace

from bench.edits import real, text
from bench.harness import descendants, report
from bench.harness.build import OPTIMIZED, Build
from bench.harness.process import BenchError
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn
from bench.projects import workloads
from bench.projects.project import Compile

SECONDS_BETWEEN_EDITS = 0.3
SLOW_SECONDS = 5
"""A compile that takes longer is timed plain only once, since one more line changes nothing."""
SAME_LINE = replace(real.STATEMENT, line=real.STATEMENT.line.rstrip("\n"))


@dataclass
class Tables:
    cold: list[list[object]] = field(default_factory=list)
    code: list[list[object]] = field(default_factory=list)
    edits: list[list[object]] = field(default_factory=list)


def _cairn(session: Session) -> Cairn:
    cairn = session.cairn()
    cairn.env["CAIRN_MODE"] = "functions"
    return cairn


def _measure_code(build: Build, name: str) -> list[int]:
    """Text, debug info and, where there is a workload, instructions."""
    program = workloads.link(build, name)
    sizes = [workloads.section_bytes(program, prefix) for prefix in (".text", ".debug_")]
    workload = workloads.WORKLOADS.get(build.project.name)
    return [*sizes, workloads.instructions(program, workload) if workload else 0]


def _cold(session: Session, build: Build, cairn: Cairn, tables: Tables) -> dict[Compile, float]:
    """Leaves the store warm, and gives the plain compiler's time for each file."""
    walls, cpus, codes = [], [], []
    for tool in (PLAIN, cairn):
        before = descendants.total_cpu_seconds()
        with session.checks.expect(tool, build.label, misses=len(build.project.compiles)):
            walls.append(build.time_driver(tool))
        descendants.wait_until_idle()
        tool.stop()
        cpus.append(descendants.total_cpu_seconds() - before)
        if tool is PLAIN:
            plain_seconds = build.seconds_in_ninja_log()
        codes.append(_measure_code(build, tool.name))
    counters = cairn.counters()
    times = [cell for a, b in (walls, cpus) for cell in (report.duration(a), f"{b / a:.2f}x")]
    tables.cold.append(
        [build.label, *times, counters.fragments_compiled, counters.fragments_reused]
    )
    changes = (f"{b / a - 1:+.1%}" if a else "" for a, b in zip(*codes, strict=True))
    tables.code.append([build.label, *changes])
    return plain_seconds


@dataclass
class Editor:
    session: Session
    build: Build
    cairn: Cairn
    plain_seconds: dict[Compile, float]
    served: set[Compile] = field(default_factory=set)

    def _time(self, compile_: Compile) -> tuple[float, int]:
        """Seconds, and how many functions were compiled."""
        time.sleep(SECONDS_BETWEEN_EDITS)
        before = self.cairn.counters()
        real.save_again(compile_.source)
        seconds = self.build.time_driver(self.cairn, [compile_], jobs=None)
        descendants.wait_until_idle()
        return seconds, (self.cairn.counters() - before).fragments_compiled

    def edit(self, compile_: Compile, number: int, addition: real.Addition) -> list[float] | None:
        """Plain seconds, cairn's, and functions compiled. None if the edit reaches no code."""
        if compile_ not in self.served:  # The build's server was stopped to count its CPU time.
            self.served.add(compile_)
            text.write(compile_.source, text.read(compile_.source) + "\n")
            self._time(compile_)
        before = text.read(compile_.source)
        _, line = addition.fresh()
        text.write(compile_.source, text.insert(before, addition.places(before)[number], line))
        try:
            seconds, compiled = self._time(compile_)
        except BenchError:
            compiled = 0
        if compiled == 0:
            text.write(compile_.source, before)
            return None
        plain = self.plain_seconds[compile_]
        if plain < SLOW_SECONDS:
            plain = self.build.time_driver(PLAIN, [compile_], jobs=None)
        return [plain, seconds, compiled]


def _edits(editor: Editor, compiles: list[Compile], addition: real.Addition) -> list[object]:
    session = editor.session
    places = [(c, n) for c in compiles for n in range(len(addition.places(text.read(c.source))))]
    session.random("functions", editor.build.label, addition.line).shuffle(places)
    samples: list[list[float]] = []
    while places and len(samples) < (session.options.edits or (3 if session.options.quick else 25)):
        if sample := editor.edit(*places.pop(), addition):
            samples.append(sample)
    if not samples:
        raise BenchError(f"{editor.build.label}: no edit reached any code.")
    plain, cairn, compiled = zip(*samples, strict=True)
    times = [*map(report.median_duration, (plain, cairn)), report.ratios(plain, cairn)]
    return [len(samples), *times, f"{sorted(compiled)[len(compiled) // 2]:.0f}"]


def run(session: Session) -> None:
    tables = Tables()
    for project in session.projects():
        if project.name == "sqlite" and not session.options.quick:
            project = replace(project, compiles=project.compiles[:1])
        # One file of 240,000 lines is where the back end counts most, so it gets every case.
        is_one_file = len(project.compiles) == 1
        for flags in (("-O2",), OPTIMIZED) if is_one_file else (OPTIMIZED,):
            build = Build(project, flags)
            report.progress(f"functions: {build.label}")
            with _cairn(session) as cairn:
                editor = Editor(session, build, cairn, _cold(session, build, cairn, tables))
                for addition in (SAME_LINE, real.STATEMENT) if is_one_file else (real.STATEMENT,):
                    moves = "no" if addition is SAME_LINE else "yes"
                    row = _edits(editor, list(project.compiles), addition)
                    tables.edits.append([build.label, moves, *row])
    columns = ["plain wall", "cairn wall", "plain CPU", "cairn CPU", "compiled", "shared"]
    report.table("Functions: `ninja -j2` with an empty store", ["build", *columns], tables.cold)
    columns = ["linked text", "debug info", "instructions"]
    report.table("Functions: the code against clang's", ["build", *columns], tables.code)
    columns = ["moves lines", "edits", "plain", "cairn", "plain / cairn", "functions compiled"]
    report.table("Functions: one function edited", ["build", *columns], tables.edits)
