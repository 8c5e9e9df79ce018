"""Whole packages under their own build systems, with every file compared with the plain build's.

Both builds run the same commands at the same path, so that even generated makefiles are equal.
They find `cairn` through a link on PATH, which leads to `env` for the plain build.
"""

import contextlib
import hashlib
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench.edits import real, text
from bench.harness import report
from bench.harness.build import Compiler
from bench.harness.process import BenchError, output, program
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn, Tool
from bench.projects import packages
from bench.projects.packages import PACKAGES, Steps, Words

LEAST_WARM_HITS = 0.99
# The build systems' own records, which hold times or temporary names.
RECORDS = re.compile(
    r"(.*/)?(\.ninja_(log|deps)|config(ure)?\.log|CMake\w+\.(log|yaml)|meson-logs/.*"
    r"|meson-private/.*\.dat|meson-info/.*|CMakeDetermineCompilerABI_\w+\.bin)"
)
MESSAGES = "(the build's messages)"

Products = dict[str, str]


@dataclass(frozen=True)
class Job:
    is_compile: bool
    outcome: str
    reason: str | None
    resumed: bool


@dataclass
class Checkout:
    """A path at which each tool keeps a tree of its own, which is there during the tool's turn."""

    root: Path
    sources: Path
    steps: Steps

    @contextlib.contextmanager
    def turn_of(self, tool: Tool, fresh: bool = False) -> Iterator[None]:
        parked = self.root.with_name(f"{self.root.name}-{tool.name}")
        if fresh:
            shutil.rmtree(parked, ignore_errors=True)
            shutil.copytree(self.sources, parked, symlinks=True)
        parked.rename(self.root)
        try:
            yield
        finally:
            self.root.rename(parked)

    def products(self, messages: str) -> Products:
        products = {MESSAGES: "\n".join(sorted(messages.splitlines()))}
        for path in self.root.rglob("*"):
            name = str(path.relative_to(self.root))
            if path.is_symlink():
                products[name] = str(path.readlink())
            elif path.is_file() and not RECORDS.fullmatch(name):
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
                products[name] = f"{path.stat().st_mode:o} {digest}"
        return products

    def objects(self) -> bytes:
        return b"".join(path.read_bytes() for path in self.root.rglob("*.*o") if path.is_file())


class Trial:
    """One package's builds."""

    def __init__(self, session: Session, name: str, cairn: Cairn) -> None:
        self.session = session
        self.name = name
        self.cairn = cairn
        self.package = PACKAGES[name]
        self.sources = packages.load(name, session.options.work)
        self.folder = session.scratch(f"real-{name}")
        self.log = self.folder / "log"
        self.jobs: list[Job] = []
        """Those of the last command."""
        self.edits: list[tuple[str, str]] = []
        self.compared = 0
        (self.folder / "bin").mkdir()

    def checkout(self, path: str, toolchain: packages.Toolchain | None = None) -> Checkout:
        root = self.folder / path
        steps = self.package.steps(replace(toolchain or self.package.toolchain, root=root))
        return Checkout(root, self.sources, steps)

    def run(self, checkout: Checkout, tool: Tool, command: Words) -> str:
        """What the command prints on both streams."""
        link = self.folder / "bin/cairn"
        link.unlink(missing_ok=True)
        link.symlink_to(tool.launcher[0] if tool.launcher else program("env"))
        self.log.write_text("")
        ours = {"PATH": f"{link.parent}:{tool.env['PATH']}", "CAIRN_LOG": str(self.log)}
        env = tool.env | ours | {"NINJA_STATUS": ""}
        printed = output(["sh", "-c", 'exec "$@" 2>&1', "sh", *command], checkout.root, env)
        self.jobs = [
            Job(
                "-c" in j["command"],
                j["outcome"],
                j.get("reason"),
                j.get("checkpoint") == "resumed",
            )
            for j in map(json.loads, self.log.read_text().splitlines())
        ]
        with (self.folder / "all-jobs").open("a") as kept:
            kept.write(self.log.read_text())
        return printed

    def build_afresh(self, checkout: Checkout, tool: Tool) -> Products:
        with checkout.turn_of(tool, fresh=True):
            self.run(checkout, tool, checkout.steps.configure)
            return checkout.products(self.run(checkout, tool, checkout.steps.build))

    def compare(self, stage: str, actual: Products, expected: Products) -> None:
        for path in sorted(actual.keys() | expected.keys()):
            same = actual.get(path) == expected.get(path)
            self.session.checks.count_comparison(self.cairn, same)
            self.compared += 1
            if not same:
                self.session.checks.fail(f"{self.name}, {stage}: {path} is not the plain build's")
        report.progress(f"real: {self.name}, {stage}: {_outcomes(self.jobs)}")

    def edit(self, checkout: Checkout, file: str) -> None:
        """Adds a line that the plain build accepts, and builds with it through both tools."""
        path, messages = checkout.root / file, ""

        def build_plainly() -> bytes:
            nonlocal messages
            messages = self.run(checkout, PLAIN, checkout.steps.build)
            return checkout.objects()

        addition = real.FUNCTION if path.suffix == ".h" else real.STATEMENT
        rng = self.session.random("real", self.name, len(self.edits))
        with checkout.turn_of(PLAIN):
            if not real.add(addition, path, rng, build_plainly):
                raise BenchError(f"found no place to edit in {path}. Try another --seed.")
            self.edits.append((file, text.read(path)))
            expected = checkout.products(messages)
        with checkout.turn_of(self.cairn):
            text.write(path, self.edits[-1][1])
            actual = checkout.products(self.run(checkout, self.cairn, checkout.steps.build))
        self.compare(f"{file} edited", actual, expected)

    def test_with_functions(self) -> str:
        """Builds with clang in functions mode, repeats the edits, and runs the package's tests."""
        toolchain = replace(self.package.toolchain, compiler=Compiler.CLANG, flags="-O2 -g")
        checkout = self.checkout("functions", toolchain)
        with self.session.cairn("functions") as cairn:
            cairn.env["CAIRN_MODE"] = "functions"
            self.build_afresh(checkout, cairn)
            with checkout.turn_of(cairn):
                for file, contents in self.edits:
                    text.write(checkout.root / file, contents)
                    self.run(checkout, cairn, checkout.steps.build)
                try:
                    self.run(checkout, cairn, checkout.steps.test)
                except BenchError as error:
                    self.session.checks.fail(f"{self.name}, tests in functions mode: {error}")
                    return "fail"
            counters = cairn.counters()
        if counters.fragments_reused == 0:
            self.session.checks.fail(f"{self.name}: no fragment was reused")
        return f"pass, {counters.fragments_compiled} + {counters.fragments_reused} reused"


def _outcomes(jobs: list[Job]) -> str:
    """Such as: 39 hit, 1 bypass (link)."""
    counts = Counter(job.outcome + f" ({job.reason})" * bool(job.reason) for job in jobs)
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()) or "none"


def _measure(trial: Trial) -> list[object]:
    first = trial.checkout("one")
    expected = trial.build_afresh(first, PLAIN)
    trial.compare("cold", trial.build_afresh(first, trial.cairn), expected)
    trial.compare("warm", trial.build_afresh(first, trial.cairn), expected)
    compiles = [job for job in trial.jobs if job.is_compile]
    others = [job for job in trial.jobs if not job.is_compile]
    if not compiles or sum(j.outcome == "hit" for j in compiles) < LEAST_WARM_HITS * len(compiles):
        trial.session.checks.fail(f"{trial.name}: the warm compiles were {_outcomes(compiles)}")

    resumes = 0
    for file in trial.package.edited:
        trial.edit(first, file)
        resumes += sum(job.resumed for job in trial.jobs)

    second = trial.checkout("another/with-a-longer-path")
    expected = trial.build_afresh(second, PLAIN)
    trial.compare("second checkout", trial.build_afresh(second, trial.cairn), expected)
    moved = _outcomes([job for job in trial.jobs if job.is_compile])
    trial.cairn.stop()
    build = f"{first.steps.system}, {trial.package.toolchain.label}"
    warm = [_outcomes(compiles), _outcomes(others)]
    return [trial.name, build, *warm, resumes, moved, trial.compared, trial.test_with_functions()]


def run(session: Session) -> None:
    rows = []
    for name in session.options.packages:
        with session.cairn() as cairn:
            rows.append(_measure(Trial(session, name, cairn)))
        report.progress(f"real: {' | '.join(map(str, rows[-1]))}")
    columns = ["package", "build", "warm compiles", "warm links", "resumes after edits"]
    columns += [
        "second checkout's compiles",
        "files compared",
        "tests in functions mode, fragments",
    ]
    report.table("Whole packages", columns, rows)
