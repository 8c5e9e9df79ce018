"""Whole programs for `cairn run`, each with a short job to do."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.harness.build import Build, Compiler
from bench.harness.process import timed, timed_output
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn
from bench.projects import catalog
from bench.projects.project import Compile, Project


@dataclass(frozen=True)
class Program:
    project: Project
    """Its compiles have the same flags, and the first names the program."""
    arguments: tuple[str, ...]
    verdict: str = r".+"
    """Matches what in a line of the output is the same in every run."""

    @property
    def flags(self) -> tuple[str, ...]:
        return self.project.compiles[0].flags

    def through(self, cairn: Cairn, *options: str) -> list[str | Path]:
        sources = [compile_.source for compile_ in self.project.compiles]
        return [*cairn.launcher, "run", *options, *self.flags, *sources, "-lm", "--"]

    def time(self, command: Sequence[str | Path], env: dict[str, str]) -> tuple[float, list[str]]:
        seconds, text = timed_output([*command, *self.arguments], self.project.root, env)
        return seconds, re.findall(f"(?m)^{self.verdict}", text)


class Native(Build):
    """The plain build of a program."""

    def __init__(self, subject: Program, *flags: str) -> None:
        super().__init__(subject.project, flags)
        self.subject = subject
        self.path = self.folder / subject.project.compiles[0].source.stem

    def time_link(self) -> float:
        driver = Compiler.CLANG.path_for(self.project.compiles[0])
        objects = map(self.object_file, self.project.compiles)
        return timed(
            [driver, "-fuse-ld=lld", *objects, "-lm", "-o", self.path], self.folder, PLAIN.env
        )

    def time_all(self, edited: Compile | None = None) -> tuple[float, list[str]]:
        """Compiles one file or all, links, and runs."""
        compiling = self.time_command(PLAIN, edited) if edited else self.time_driver(PLAIN)
        linking = self.time_link()
        running, lines = self.subject.time([self.path], PLAIN.env)
        return compiling + linking + running, lines


def _made_of(project: Project, sources: Sequence[Path], flags: Sequence[str]) -> Project:
    compiles = (Compile(source, (*flags, "-w")) for source in dict.fromkeys(sources))
    return replace(project, compiles=tuple(compiles))


def _lua(project: Project) -> Program:
    sources = [c.source for c in project.compiles if c.source.name != "luac.c"]
    main = project.root / "source/src/lua.c"
    script = "local t = {} for i = 1, 100 do t[i] = ('%d'):format(i * i) end print(table.concat(t))"
    return Program(_made_of(project, [main, *sources], project.compiles[0].flags), ("-e", script))


def _ninja(project: Project) -> Program:
    (main,) = (c for c in project.compiles if c.source.name == "ninja.cc")
    steps = "".join(f"build out{n}: copy out{n - 1}\n" for n in range(1, 20))
    rules = "rule copy\n  command = cp $in $out\nbuild out0: phony\n"
    (project.root / "job.ninja").write_text(rules + steps)
    sources = [main.source, *(c.source for c in project.compiles)]
    macros = {flag for c in project.compiles for flag in c.flags if flag.startswith("-D")}
    flags = [*sorted(macros), f"-I{project.root / 'configured'}"]
    return Program(_made_of(project, sources, flags), ("-n", "-f", "job.ninja"))


def _sqlite(project: Project) -> Program:
    query = """create table t(n primary key, word);
        insert into t select value, hex(value * 7919 % 101) from generate_series(1, 500);
        select word, count(*), sum(n) from t group by word order by 3 desc limit 10;"""
    sources = [c.source for c in reversed(project.compiles)]
    return Program(_made_of(project, sources, ()), (":memory:", query))


def _googletest(project: Project) -> Program:
    top = project.root / "source/googletest"
    tests = [top / "test/gtest_all_test.cc", top / "test/googletest-death-test-test.cc"]
    library = [c.source for c in project.compiles if c.source.is_relative_to(top)]
    whole = _made_of(project, tests + library, [f"-I{top}", f"-I{top / 'include'}"])
    return Program(whole, ("--gtest_print_time=0",), r"\[ +(?:OK|PASSED|FAILED) +\] \S+")


PROGRAMS: dict[str, Callable[[Project], Program]] = {
    "lua": _lua,
    "ninja": _ninja,
    "sqlite": _sqlite,
    "googletest": _googletest,
}
EDITED = ("lua", "ninja")


def load(session: Session, name: str) -> Program:
    """A fresh copy, which the caller may edit."""
    return PROGRAMS[name](catalog.load(name, session.options.work).copy_to(session.scratch(name)))


def sample(session: Session, compiles: Sequence[Compile]) -> list[Compile]:
    count = 2 if session.options.quick else session.options.files or len(compiles)
    return session.random("files").sample(compiles, min(count, len(compiles)))
