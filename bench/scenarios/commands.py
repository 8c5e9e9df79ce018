"""Each command's time on a small input in an empty store, and on a large one in a full store."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from bench.harness import descendants, report
from bench.harness.build import let_files_age
from bench.harness.process import program, timed
from bench.harness.session import Session
from bench.harness.tools import Cairn
from bench.projects import generated
from bench.scenarios.big_store import build_filler

Seconds = dict[str, list[float]]


@dataclass(frozen=True)
class Scale:
    results: int
    history_bytes: int
    headers: int
    object_bytes: int


SMALL = Scale(results=0, history_bytes=0, headers=1, object_bytes=1000)
QUICK = Scale(results=2000, history_bytes=500_000, headers=200, object_bytes=2_000_000)
LARGE = Scale(results=100_000, history_bytes=15_000_000, headers=3000, object_bytes=50_000_000)


class Trial:
    def __init__(self, session: Session, cairn: Cairn, scale: Scale) -> None:
        self.session = session
        self.cairn = cairn
        self.scale = scale
        self.folder = session.scratch("commands")
        self.seconds: Seconds = {}

    def run(self, *words: str | Path, **variables: str) -> float:
        return timed([*self.cairn.launcher, *words], self.folder, self.cairn.env | variables)

    def measure(self, label: str, *words: str | Path, hits: int = 0) -> None:
        """After one run that is not counted."""
        report.progress(f"commands: {label}")
        self.run(*words)
        descendants.wait_until_idle()
        rounds = self.session.options.repeat
        expect = self.session.checks.expect(self.cairn, label, hits=hits * rounds)
        with expect if hits else contextlib.nullcontext():
            self.seconds[label] = [self.run(*words) for _ in range(rounds)]

    def fill_store(self) -> None:
        """The history repeats the reports of a hundred jobs."""
        filler = build_filler(self.session.options.cairn)
        timed([filler, self.cairn.store, str(self.scale.results)], self.folder, {})
        for n in range(100):
            self.run("exec", "--output", f"{n}.txt", "--", "touch", f"{n}.txt")
        reports = (self.cairn.store / "cairn.history").read_bytes()
        for name in ("cairn.history", "cairn.history.old"):
            copies = self.scale.history_bytes // len(reports)
            (self.cairn.store / name).write_bytes(reports * copies)

    def measure_jobs(self) -> None:
        wide = generated.many_headers(self.folder, self.scale.headers).compiles[0]
        data = self.session.random("commands").randbytes(self.scale.object_bytes // 2).hex()
        (self.folder / "data").write_text(data)
        source = '__asm__(".data\\n.incbin \\"data\\"\\n.text");\nint main(void) {}\n'
        (self.folder / "big.c").write_text(source)
        let_files_age()
        clang = program("clang-22")
        compile_ = (program("clang++-22"), "-g", *wide.flags, "-c", str(wide.source), "-owide.o")
        self.measure("a compile, hit", *compile_, hits=1)
        self.measure(
            "a probe of a flag, hit", clang, "-S", "-xc", "/dev/null", "-o/dev/null", hits=1
        )
        self.run(clang, "-c", "big.c")
        let_files_age()
        self.measure("a link, hit", clang, "big.o", "-o", "big", hits=1)
        generate = ("--input", "source", "--output", "list", "--", "sh", "-c", "ls -R source >list")
        self.run("exec", *generate)
        self.measure("`exec`, hit", "exec", *generate, hits=1)
        self.measure("`gcc --version`, bypass", program("gcc"), "--version")
        self.run(clang, "-c", "big.c", "-o", "ticket.o", CAIRN_TICKETS="1")
        self.measure("`materialize`", "materialize", "ticket.o", "-o", "object.o")

    def measure_reports(self) -> None:
        for words in ("explain", "explain wide.o", "show wide.o", "show big", "check wide.o"):
            self.measure(f"`{words}`", *words.split())
        for words in ("stats", "config", "server status", "check", "gc"):
            self.measure(f"`{words}`", *words.split())

    def measure_emptying(self) -> None:
        size = json.loads(self.cairn.ask("stats", "--json"))["store_bytes"]
        job = ("exec", "--output", "last", "--", "touch", "last")
        limit = str(size - size // 100)
        self.seconds["a miss that fills the store"] = [self.run(*job, CAIRN_MAX_SIZE=limit)]
        descendants.wait_until_idle()
        self.seconds["`clear`"] = [self.run("clear")]


def _measure(session: Session, scale: Scale) -> Seconds:
    with session.cairn() as cairn:
        trial = Trial(session, cairn, scale)
        if scale.results:
            trial.fill_store()
        trial.measure_jobs()
        trial.measure_reports()
        trial.measure_emptying()
    return trial.seconds


def run(session: Session) -> None:
    scale = QUICK if session.options.quick else LARGE
    small, large = _measure(session, SMALL), _measure(session, scale)
    rows = [[name, *(report.duration(min(t[name])) for t in (small, large))] for name in small]
    title = (
        f"Fastest runs; large is {scale.results:,} results, {scale.headers:,} headers, "
        f"and {scale.object_bytes / 1e6:.0f} MB to link or materialize"
    )
    report.table(title, ["command", "small", "large"], rows)
