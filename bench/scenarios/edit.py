"""The wait for one file after a line is added to one of its functions.

A time is that of the whole `ninja TARGET` or `make TARGET`, with plain clang and with cairn, on the
same edit.
"""

import enum
import itertools
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass

from bench.edits import real, text
from bench.harness import descendants, report
from bench.harness.build import DEBUG, OPTIMIZED, Build, Driver, Objects, let_files_age
from bench.harness.session import PLAIN, Session, reference
from bench.harness.tools import Cairn
from bench.projects.project import Compile, Project

SECONDS_BETWEEN_EDITS = 1


class Start(enum.Enum):
    COLD = "a full build"
    ALL_HITS = "a build of hits"


@dataclass(frozen=True)
class Sample:
    plain: float
    cairn: float
    resumed: bool


# For each case and project, the samples of each file.
Results = dict[str, dict[str, list[list[Sample]]]]


@dataclass
class Editor:
    session: Session
    build: Build
    driver: Driver
    cairn: Cairn

    def full_build(self, expected: Objects, start: Start) -> None:
        counter = "misses" if start is Start.COLD else "hits"
        with self.session.checks.expect(self.cairn, self.build.label, **{counter: len(expected)}):
            self.build.time_driver(self.cairn, driver=self.driver)
        self.session.checks.compare(self.cairn, self.build, expected)
        descendants.wait_until_idle()

    def edit_repeatedly(self, compile_: Compile) -> list[Sample]:
        """The first edit and the later ones. Fewer, if the file has no function to edit."""
        rng = self.session.random("edit", self.build.target(compile_))
        samples = []
        plain_seconds = last_end = 0.0

        def plain() -> bytes:
            nonlocal plain_seconds
            plain_seconds = self.build.time_driver(PLAIN, [compile_], self.driver, jobs=None)
            return self.build.object_file(compile_).read_bytes()

        for _ in range(1 + self.session.options.repeat):
            if not real.add(real.STATEMENT, compile_.source, rng, plain):
                break
            expected = self.build.objects([compile_])
            time.sleep(max(0, last_end + SECONDS_BETWEEN_EDITS - time.monotonic()))
            before = self.cairn.counters()
            with self.session.checks.expect(self.cairn, self.build.label, misses=1):
                real.save_again(compile_.source)
                seconds = self.build.time_driver(self.cairn, [compile_], self.driver, jobs=None)
            last_end = time.monotonic()
            self.session.checks.compare(self.cairn, self.build, expected)
            descendants.wait_until_idle()
            resumes = (self.cairn.counters() - before).checkpoint_resumes
            samples.append(Sample(plain_seconds, seconds, resumes > 0))
        return samples


def _share(project: Project, projects: list[Project], files: int | None) -> int | None:
    """How many of the sampled files are this project's."""
    total = sum(len(other.compiles) for other in projects)
    return files and max(1, round(files * len(project.compiles) / total))


def _measure(editor: Editor, expected: Objects, count: int | None, results: Results) -> None:
    project = editor.build.project
    files = [c for c in project.compiles if text.statement_places(text.read(c.source))]
    editor.session.random("files", project.name).shuffle(files)
    for start in Start:
        report.progress(f"edit: {editor.build.label}, {editor.driver.value}, after {start.value}")
        editor.full_build(expected, start)
        originals = {c.source: c.source.read_bytes() for c in files}
        edited = filter(None, map(editor.edit_repeatedly, files))
        for first, *later in itertools.islice(edited, count):
            results[f"first edit after {start.value}"][project.name].append([first])
            if later:
                results[f"later edits after {start.value}"][project.name].append(later)
        editor.cairn.stop()
        for source, contents in originals.items():
            source.write_bytes(contents)
        let_files_age()


def _row(case: str, name: str, files: list[list[Sample]]) -> list[object]:
    plain = [statistics.median(sample.plain for sample in file) for file in files]
    cairn = [statistics.median(sample.cairn for sample in file) for file in files]
    resumed = [sample.resumed for file in files for sample in file]
    times = [*map(report.median_duration, (plain, cairn)), report.ratios(plain, cairn)]
    return [case, name, len(files), *times, f"{sum(resumed)} of {len(resumed)}"]


def run(session: Session) -> None:
    projects = session.projects(cxx_only=True)
    for flags in (DEBUG, OPTIMIZED):
        results: dict[Driver, Results] = {d: defaultdict(lambda: defaultdict(list)) for d in Driver}
        for project in projects:
            build = Build(project, flags)
            expected = reference(build)
            count = _share(project, projects, session.options.files)
            for driver in Driver:
                with session.cairn() as cairn:
                    editor = Editor(session, build, driver, cairn)
                    _measure(editor, expected, count, results[driver])
        for driver, cases in results.items():
            rows = []
            for case, by_project in cases.items():
                everything = [file for files in by_project.values() for file in files]
                rows += [_row(case, *item) for item in (by_project | {"all": everything}).items()]
            columns = ["case", "project", "files", "plain", "cairn", "plain / cairn", "resumed"]
            report.table(f"One function edited, {' '.join(flags)}, {driver.value}", columns, rows)
