"""`cairn run --watch`: the wait from a save to the new behaviour, and memory over many reloads.

Each file of a project gains a function. In place of the project's `main`, a loop calls these every
half millisecond and prints their sum whenever it changes.
"""

import contextlib
import itertools
import select
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bench.harness import descendants, report
from bench.harness.build import Build, let_files_age
from bench.harness.process import BenchError
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn
from bench.projects import programs
from bench.projects.programs import Program
from bench.projects.project import Compile

RELOADS = 500
READINGS = 5
PATIENCE_SECONDS = 120
SECONDS_BETWEEN_EDITS = 0.3
MOST_LATE_GROWTH = 1.1

LOOP = """#include <stdio.h>
#include <unistd.h>
DECLARATIONS
int main(void) {
  for (long last = -1, sum;; usleep(500), last = sum)
    if ((sum = SUM) != last)
      dprintf(1, "%ld\\n", sum);
}
"""


@dataclass
class Probes:
    texts: dict[Compile, bytes]
    values: dict[Compile, int] = field(default_factory=dict)
    serials: Iterator[int] = field(default_factory=itertools.count)

    def name_in(self, compile_: Compile) -> str:
        return f"probe{list(self.texts).index(compile_)}"

    def save(self, compile_: Compile) -> None:
        """Gives the file's function a value that it has never had."""
        value = self.values[compile_] = next(self.serials)
        function = f"\nlong {self.name_in(compile_)}(void) {{ return {value}; }}\n"
        compile_.source.write_bytes(self.texts[compile_] + function.encode())


def _with_probes(subject: Program) -> tuple[Program, Probes]:
    main, *others = subject.project.compiles
    probes = Probes({compile_: compile_.source.read_bytes() for compile_ in others})
    for compile_ in others:
        probes.save(compile_)
    names = [probes.name_in(compile_) for compile_ in others]
    declarations = "".join(f"long {name}(void);" for name in names)
    total = " + ".join(f"{name}()" for name in names)
    main.source.write_text(LOOP.replace("DECLARATIONS", declarations).replace("SUM", total))
    let_files_age()
    return replace(subject, arguments=()), probes


@dataclass
class Watcher:
    process: subprocess.Popen[bytes]
    probes: Probes

    def await_sum(self) -> None:
        stream = self.process.stdout
        assert stream
        ready, _, _ = select.select([stream], [], [], PATIENCE_SECONDS)
        line, wanted = stream.readline() if ready else b"", sum(self.probes.values.values())
        if line != b"%d\n" % wanted:
            raise BenchError(f"the watched program printed {line!r}, not {wanted}.")

    def time_edit(self, compile_: Compile) -> float:
        start = time.perf_counter()
        self.probes.save(compile_)
        self.await_sum()
        return time.perf_counter() - start


@contextlib.contextmanager
def _watching(
    session: Session, subject: Program, probes: Probes, cairn: Cairn
) -> Iterator[Watcher]:
    log = subject.project.root / "watch.log"
    with log.open("w") as messages:
        process = subprocess.Popen(
            subject.through(cairn, "--watch"),
            bufsize=0,
            cwd=subject.project.root,
            env=cairn.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
        )
    try:
        watcher = Watcher(process, probes)
        watcher.await_sum()
        yield watcher
    finally:
        process.terminate()
        process.communicate()
    if "restarting" in log.read_text():
        session.checks.fail(f"{subject.project.name} was restarted; see {log}")


def _latency(session: Session, watcher: Watcher, build: Build) -> list[list[object]]:
    plain, first, later = [], [], []
    for compile_ in programs.sample(session, list(watcher.probes.texts)):
        times = []
        for _ in range(1 + session.options.repeat):
            time.sleep(SECONDS_BETWEEN_EDITS)
            times.append(watcher.time_edit(compile_))
        time.sleep(SECONDS_BETWEEN_EDITS)
        plain.append(min(build.time_command(PLAIN, compile_) for _ in range(2)))
        first.append(times[0])
        later.append(statistics.median(times[1:]))
    rows: list[list[object]] = []
    for case, ours in (("a file's first", first), ("later", later)):
        wins = f"{sum(a < b for a, b in zip(ours, plain, strict=True))} of {len(plain)}"
        figures = [*map(report.median_duration, (plain, ours)), report.ratios(plain, ours)]
        rows.append([build.project.name, case, *figures, wins])
    return rows


def _memory(session: Session, watcher: Watcher, name: str, step: int) -> list[object]:
    by_size = sorted(watcher.probes.texts, key=lambda compile_: compile_.source.stat().st_size)
    sizes = [descendants.memory(watcher.process.pid).total_bytes]
    for _ in range(READINGS):
        for _ in range(step):
            watcher.time_edit(by_size[len(by_size) // 2])
        time.sleep(SECONDS_BETWEEN_EDITS)
        sizes.append(descendants.memory(watcher.process.pid).total_bytes)
    if sizes[-1] > MOST_LATE_GROWTH * sizes[2]:
        session.checks.fail(f"{name}: memory keeps growing with reloads")
    return [name, *(f"{size / 1e6:.1f} MB" for size in sizes)]


def run(session: Session) -> None:
    step = 2 if session.options.quick else RELOADS // READINGS
    latencies, sizes = [], []
    for name in filter(session.options.projects.__contains__, programs.EDITED):
        report.progress(f"watch: {name}")
        subject, probes = _with_probes(programs.load(session, name))
        build = Build(subject.project, ("-O0",))
        with session.cairn() as cairn, _watching(session, subject, probes, cairn) as watcher:
            latencies += _latency(session, watcher, build)
            sizes.append(_memory(session, watcher, name, step))
    columns = ["project", "edit", "clang -O0 -c", "--watch", "speed-up", "files where it wins"]
    report.table("From a save to the new behaviour", columns, latencies)
    counts = [str(step * reading) for reading in range(READINGS + 1)]
    report.table("Memory of cairn run and the program, by reloads", ["project", *counts], sizes)
