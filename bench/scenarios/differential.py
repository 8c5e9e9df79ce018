"""Random edits, after each of which cairn must do exactly what plain clang does.

The edits come in episodes: one compile, one set of flags, and a run of edits that builds up
checkpoints and then resumes from them. An episode depends only on the seed and its number. Two
lanes share one store and server, and each edits its own copy of the projects.

With CAIRN_MODE=functions every compile is optimised, and the oracle is cairn reusing nothing.
"""

import random
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bench.edits.history import History
from bench.harness import report
from bench.harness.build import Build, inputs_of
from bench.harness.outcome import Outcome, observe, write_reproducer
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn, Tool, cairn_settings
from bench.projects.project import Compile, Project

LANES = 2
EDITS_PER_EPISODE = 12
LARGEST_OPTIMIZED_SOURCE = 200_000
FLAG_CHANCES = {"-g": 0.6, "-Wall": 0.6, "-flto": 0.12, "-fcolor-diagnostics": 0.15}


@dataclass(frozen=True)
class Episode:
    number: int
    project: int
    compile: int
    edits: int


def _plan(session: Session, projects: Sequence[Project], edits: int) -> list[Episode]:
    """Files with less to read are chosen more often, since they give more edits a minute."""
    weights = {
        (p, c): sum(file.stat().st_size for file in inputs_of(compile_)) ** -0.5
        for p, project in enumerate(projects)
        for c, compile_ in enumerate(project.compiles)
    }
    rng = session.random("episodes")
    episodes = []
    for number, done in enumerate(range(0, edits, EDITS_PER_EPISODE)):
        ((project, compile_),) = rng.choices(list(weights), list(weights.values()))
        episodes.append(Episode(number, project, compile_, min(EDITS_PER_EPISODE, edits - done)))
    return episodes


def _cuts_functions() -> bool:
    return cairn_settings().get("CAIRN_MODE") == "functions"


def _random_build(project: Project, compile_: Compile, rng: random.Random) -> Build:
    optimize = rng.random() < 0.2 and compile_.source.stat().st_size < LARGEST_OPTIMIZED_SOURCE
    flags = [flag for flag, chance in FLAG_CHANCES.items() if rng.random() < chance]
    if _cuts_functions():
        optimize, flags = True, [flag for flag in flags if flag != "-flto"]
    return Build(project, ["-O2" if optimize else "-O0", *flags], depfiles=rng.random() < 0.75)


@dataclass
class Tester:
    session: Session
    cairn: Cairn
    oracle: Tool
    tally: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)
    stopping: threading.Event = field(default_factory=threading.Event)

    def run_lane(self, projects: Sequence[Project], episodes: Sequence[Episode]) -> None:
        for episode in episodes:
            if not self.stopping.is_set():
                self._run_episode(projects[episode.project], episode)

    def _run_episode(self, project: Project, episode: Episode) -> None:
        rng = self.session.random("episode", episode.number)
        compile_ = project.compiles[episode.compile]
        build = _random_build(project, compile_, rng)
        over_old_outputs = rng.random() < 0.5
        headers = [file for file in inputs_of(compile_)[1:] if file.is_relative_to(project.root)]
        with History(compile_.source, headers, rng) as history:
            while True:
                actual = observe(build, self.cairn, compile_, over_old_outputs)
                expected = observe(build, self.oracle, compile_, over_old_outputs)
                differs = actual != expected
                if differs and expected != observe(build, self.oracle, compile_, over_old_outputs):
                    differs = False  # A crash report, say, holds addresses and temporary names.
                    self._count("compiles that clang does not repeat")
                else:
                    self._record(history, compile_, expected, differs)
                if differs or len(history.edits) == episode.edits or self.stopping.is_set():
                    break
                history.edit(broken=not expected.succeeded)
        if differs:
            name = f"seed{self.session.options.seed}-episode{episode.number}"
            folder = self.session.options.work / "reproducers" / name
            write_reproducer(folder, build, self.cairn, compile_, history.edits, over_old_outputs)
            expected.save(folder / "plain")
            actual.save(folder / "cairn")
            self.session.checks.fail(
                f"{build.label}, {compile_.source.name}, edit {len(history.edits)}: different "
                f"{', '.join(actual.differences(expected))}. Run {folder}/replay.sh"
            )

    def _record(self, history: History, compile_: Compile, plain: Outcome, differs: bool) -> None:
        with self.lock:
            self.session.checks.count_comparison(self.cairn, not differs)
        if history.edits:
            self._count("edits")
            self._count("in headers", history.edits[-1].file != compile_.source)
            self._count("with errors", not plain.succeeded)
            self._count("with warnings only", plain.succeeded and bool(plain.stderr))

    def _count(self, name: str, happened: bool = True) -> None:
        with self.lock:
            self.tally[name] += happened
            if name == "edits" and self.tally[name] % 100 == 0:
                report.progress(f"differential: {self.tally[name]} edits")


def run(session: Session) -> None:
    options = session.options
    usual = 48 if options.quick else 360 if options.projects == ("example",) else 5000
    projects = session.projects()
    episodes = _plan(session, projects, options.edits or usual)
    lanes = [
        [project.copy_to(session.scratch(f"lane{lane}-{project.name}")) for project in projects]
        for lane in range(LANES)
    ]
    afresh = session.cairn("afresh")
    afresh.env |= {"CAIRN_RECACHE": "1", "CAIRN_SERVER": "0"}
    with session.cairn() as cairn, afresh, ThreadPoolExecutor(LANES) as pool:
        tester = Tester(session, cairn, afresh if _cuts_functions() else PLAIN)
        try:
            list(pool.map(tester.run_lane, lanes, (episodes[n::LANES] for n in range(LANES))))
        finally:
            tester.stopping.set()
        counters = cairn.counters()
    if counters.checkpoint_resumes == 0:
        session.checks.fail("differential: no compile resumed, so no checkpoint was tested")
    if _cuts_functions() and counters.fragments_reused == 0:
        session.checks.fail("differential: no fragment was reused")
    counts = {**tester.tally, **{k.replace("_", " "): n for k, n in vars(counters).items()}}
    report.table(f"Random edits, seed {options.seed}", list(counts), [list(counts.values())])
