"""Whether checkpoints stay within CAIRN_MEMORY on a large project, and the right ones are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bench.edits import real
from bench.harness import descendants, report
from bench.harness.build import DEBUG, Build, Objects, let_files_age
from bench.harness.process import BenchError
from bench.harness.session import PLAIN, Session, reference
from bench.harness.tools import Cairn
from bench.projects import generated
from bench.projects.project import Compile

JOBS = 8
MEGABYTE = 1_000_000


@dataclass
class Observer:
    session: Session
    build: Build
    cairn: Cairn
    rows: list[list[object]] = field(default_factory=list)

    def compile(self, step: str, expected: Objects, **counts: int) -> None:
        """Compiles files that must all miss, and weighs the server once it is idle."""
        report.progress(f"memory: {step}")
        checks, budget = self.session.checks, self.session.options.memory_mb * MEGABYTE
        before = self.cairn.counters()
        with checks.expect(self.cairn, f"memory, {step}", misses=len(expected), **counts):
            seconds = self.build.time_driver(self.cairn, list(expected), jobs=JOBS)
        checks.compare(self.cairn, self.build, expected)
        descendants.wait_until_idle()
        used = descendants.memory()
        if not self.cairn.has_server():
            checks.fail(f"memory, {step}: no server is running")
        if used.anonymous_bytes > budget:
            checks.fail(f"memory, {step}: {used.anonymous_bytes:,} bytes exceed the budget")
        resumes = (self.cairn.counters() - before).checkpoint_resumes
        sizes = [f"{size / MEGABYTE:.0f} MB" for size in (used.anonymous_bytes, used.total_bytes)]
        share = f"{used.anonymous_bytes / budget:.0%}"
        self.rows.append([step, report.duration(seconds), resumes, used.processes, *sizes, share])

    def edit(self, compiles: Sequence[Compile]) -> Objects:
        """Edits each file, and gives the plain objects."""
        expected: Objects = {}
        for compile_ in compiles:

            def plain(compile_: Compile = compile_) -> bytes:
                self.build.time_command(PLAIN, compile_)
                expected.update(self.build.objects([compile_]))
                return expected[compile_]

            if not real.add(real.STATEMENT, compile_.source, self.session.random("memory"), plain):
                raise BenchError(f"plain clang rejects an edit of {compile_.source}.")
        return expected


def run(session: Session) -> None:
    options = session.options
    count, edited_count = (16, 2) if options.quick else (1000, 5)
    rng = session.random("many-files")
    project = generated.many_files(session.scratch("many-files"), count, rng)
    let_files_age()
    edited = rng.sample(project.compiles, edited_count)
    build = Build(project, DEBUG)
    report.progress("memory: plain build")
    expected = reference(build)
    with session.cairn() as cairn:
        cairn.env["CAIRN_MEMORY"] = f"{options.memory_mb}M"
        observer = Observer(session, build, cairn)
        observer.compile("full build", expected)
        observer.compile(f"{edited_count} files edited", observer.edit(edited))
        # An unused macro makes the other files miss, though nobody has edited them.
        build.flags = (*DEBUG, "-DREBUILT")
        others = {c: contents for c, contents in expected.items() if c not in edited}
        observer.compile("all others rebuilt", others)
        build.flags = DEBUG
        step = "the same files edited again"
        observer.compile(step, observer.edit(edited), checkpoint_resumes=edited_count)
    columns = ["after", "time", "resumed", "processes", "Pss_Anon", "Pss", "Pss_Anon / budget"]
    title = f"The idle server, {count:,} files at -j{JOBS}, CAIRN_MEMORY={options.memory_mb}M"
    report.table(title, columns, observer.rows)
