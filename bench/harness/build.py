"""A project at one set of flags. Every tool and driver runs the same commands at the same paths."""

import enum
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from bench.harness.process import output, program, shell_words, timed
from bench.harness.tools import Tool
from bench.projects.project import Compile, Project

DEBUG = ("-O0", "-g")
OPTIMIZED = ("-O2", "-g")

Objects = dict[Compile, bytes]


class Compiler(enum.Enum):
    CLANG = ("clang-22", "clang++-22")
    GCC = ("gcc", "g++")

    def path_for(self, compile_: Compile) -> str:
        return program(self.value[compile_.is_cxx])


CONFIGURATIONS = ((Compiler.CLANG, OPTIMIZED), (Compiler.CLANG, DEBUG), (Compiler.GCC, OPTIMIZED))


class Driver(enum.Enum):
    NINJA = "ninja"
    MAKE = "make"


def let_files_age() -> None:
    """Waits out the time in which caches distrust a file's timestamps."""
    time.sleep(3)


def inputs_of(compile_: Compile) -> list[Path]:
    """The source and every header that it reads."""
    command = [Compiler.CLANG.path_for(compile_), *compile_.flags, "-M", str(compile_.source)]
    words = output(command).replace("\\\n", " ").replace("\\ ", "\0").split()[1:]
    return list(dict.fromkeys(Path(word.replace("\0", " ")).resolve() for word in words))


class Build:
    def __init__(
        self,
        project: Project,
        flags: Sequence[str],
        compiler: Compiler = Compiler.CLANG,
        depfiles: bool = True,
    ) -> None:
        self.project = project
        self.flags = tuple(flags)
        self.compiler = compiler
        self.depfiles = depfiles
        self.folder = project.root / "out"
        self.label = f"{project.name} {compiler.value[0]} {' '.join(flags)}"
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "objects").mkdir(parents=True)

    def target(self, compile_: Compile) -> str:
        return f"objects/{self.project.name_of(compile_.source).replace('/', '-')}.o"

    def object_file(self, compile_: Compile) -> Path:
        return self.folder / self.target(compile_)

    def depfile(self, compile_: Compile) -> Path:
        return self.folder / f"{self.target(compile_)}.d"

    def command(self, tool: Tool, compile_: Compile) -> list[str | Path]:
        """The command as CMake's Ninja generator would write it."""
        target = self.target(compile_)
        depfile = ["-MD", "-MT", target, "-MF", f"{target}.d"] if self.depfiles else []
        compiler = self.compiler.path_for(compile_)
        arguments = [*compile_.flags, *self.flags, *depfile, "-o", target, "-c"]
        return [*tool.launcher, compiler, *arguments, compile_.source]

    def remove_outputs(self, compile_: Compile) -> None:
        self.object_file(compile_).unlink(missing_ok=True)
        self.depfile(compile_).unlink(missing_ok=True)

    def objects(self, compiles: Sequence[Compile] | None = None) -> Objects:
        return {c: self.object_file(c).read_bytes() for c in compiles or self.project.compiles}

    def time_command(self, tool: Tool, compile_: Compile) -> float:
        self.remove_outputs(compile_)
        return timed(self.command(tool, compile_), self.folder, tool.env)

    def time_driver(
        self,
        tool: Tool,
        compiles: Sequence[Compile] | None = None,
        driver: Driver = Driver.NINJA,
        jobs: int | None = 2,
    ) -> float:
        """Removes the outputs of `compiles` (default: all), and times the driver making them."""
        for compile_ in compiles or self.project.compiles:
            self.remove_outputs(compile_)
        if driver is Driver.NINJA:
            (self.folder / "build.ninja").write_text(self._ninja_file(tool))
            # Ninja would stop now and then to compact a log that kept growing.
            (self.folder / ".ninja_log").unlink(missing_ok=True)
        else:
            (self.folder / "Makefile").write_text(self._makefile(tool))
        arguments = [f"-j{jobs}"] if jobs else []
        arguments += map(self.target, compiles or ())
        return timed([program(driver.value), *arguments], self.folder, tool.env)

    def seconds_in_ninja_log(self) -> dict[Compile, float]:
        """How long each compile of the last whole Ninja build took."""
        lines = (self.folder / ".ninja_log").read_text().splitlines()[1:]
        rows = (line.split("\t") for line in lines)
        seconds = {target: (int(end) - int(start)) / 1000 for start, end, _, target, _ in rows}
        return {c: seconds[self.target(c)] for c in self.project.compiles}

    def _recipe(self, tool: Tool, compile_: Compile) -> str:
        return shell_words(self.command(tool, compile_)).replace("$", "$$")

    def _ninja_file(self, tool: Tool) -> str:
        text = "rule compile\n  command = $line\n  depfile = $out.d\n  deps = gcc\n"
        for compile_ in self.project.compiles:
            text += f"build {self.target(compile_)}: compile {self._input(compile_)}\n"
            text += f"  line = {self._recipe(tool, compile_)}\n"
        return text

    def _makefile(self, tool: Tool) -> str:
        text = f"all: {' '.join(map(self.target, self.project.compiles))}\n"
        for compile_ in self.project.compiles:
            text += f"{self.target(compile_)}: {self._input(compile_)}\n"
            text += f"\t{self._recipe(tool, compile_)}\n"
        # As in CMake's makefiles, no built-in rule is tried on each header.
        return text + "MAKEFLAGS += -r\n-include $(wildcard objects/*.d)\n"

    def _input(self, compile_: Compile) -> str:
        return f"../{compile_.source.relative_to(self.project.root)}"
