"""What every scenario is given: the options, the projects, the tools and the checks."""

import contextlib
import functools
import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from bench.harness import report
from bench.harness.build import Build, Objects, let_files_age
from bench.harness.checks import Checks
from bench.harness.tools import Cairn, Ccache, Sccache, Tool, install_peers
from bench.projects import catalog
from bench.projects.project import Project

T = TypeVar("T")

PLAIN = Tool()


@dataclass(frozen=True)
class Options:
    projects: tuple[str, ...]
    packages: tuple[str, ...]
    repeat: int
    quick: bool
    cairn: Path
    work: Path
    files: int | None
    edits: int | None
    memory_mb: int
    seed: int


def rotated(items: Sequence[T], round_: int) -> list[T]:
    """The order of a round, so that no tool always runs first or after the same one."""
    start = round_ % len(items)
    return [*items[start:], *items[:start]]


def reference(build: Build) -> Objects:
    """The objects of a plain build."""
    build.time_driver(PLAIN)
    return build.objects()


class Session:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.checks = Checks()

    def random(self, *purpose: object) -> random.Random:
        return random.Random(repr((self.options.seed, *purpose)))

    def scratch(self, name: str) -> Path:
        """An empty folder."""
        folder = self.options.work / "scratch" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def projects(self, cxx_only: bool = False) -> list[Project]:
        """Fresh copies of the chosen projects, which the caller may edit."""
        copies = []
        for name in self.options.projects:
            project = catalog.load(name, self.options.work)
            compiles = tuple(c for c in project.compiles if c.is_cxx or not cxx_only)
            if self.options.quick:
                by_size = sorted(compiles, key=lambda c: c.source.stat().st_size)
                compiles = tuple(by_size[(len(by_size) - 1) // 2 :: -1][:2])
            if compiles:
                copies.append(replace(project, compiles=compiles).copy_to(self.scratch(name)))
        let_files_age()
        return copies

    def cairn(self, name: str = "cairn") -> Cairn:
        return Cairn(self.options.cairn, self._store(name), name)

    def ccache(self, store: Path | None = None) -> Ccache:
        return Ccache(self._peers / "ccache", store or self._store("ccache"))

    def sccache(self) -> Sccache:
        return Sccache(self._peers / "sccache", self._store("sccache"))

    @contextlib.contextmanager
    def caches(self) -> Iterator[list[Tool]]:
        """cairn, ccache and sccache, with empty stores."""
        with self.cairn() as cairn, self.ccache() as ccache, self.sccache() as sccache:
            yield [cairn, ccache, sccache]

    def rebuild(self, tool: Tool, build: Build, expected: Objects, **counts: int) -> float:
        """Times a clean `ninja -j2`, and checks its objects and counters."""
        with self.checks.expect(tool, build.label, **counts):
            seconds = build.time_driver(tool, list(expected))
        self.checks.compare(tool, build, expected)
        return seconds

    def _store(self, name: str) -> Path:
        return self.options.work / "stores" / name.replace(" ", "-")

    @functools.cached_property
    def _peers(self) -> Path:
        programs = install_peers(self.options.work / "peers")
        print(f"\nPeers: {', '.join(report.version(programs / n) for n in ('ccache', 'sccache'))}")
        return programs
