"""A project's own CMake build, with its tests and links. Every tool builds in the same folder."""

import enum
import hashlib
from collections.abc import Sequence
from pathlib import Path

from bench.harness.process import output, program, timed
from bench.harness.tools import Cairn, Tool

Digests = dict[str, str]


class Linker(enum.Enum):
    GNU = "bfd"
    LLD = "lld"

    @property
    def label(self) -> str:
        return "GNU ld" if self is Linker.GNU else "lld"


class CMakeBuild:
    def __init__(self, source: Path, folder: Path, options: Sequence[str]) -> None:
        self.source = source
        self.folder = folder
        self.options = tuple(options)
        self.goals: list[str] = []
        """What to build. Empty for everything."""

    def configure(self, tool: Tool, linker: Linker) -> None:
        launcher = ";".join(map(str, tool.launcher))
        variables = {
            "BUILD_TYPE": "Debug",
            "C_COMPILER": program("clang-22"),
            "CXX_COMPILER": program("clang++-22"),
            "AR": program("llvm-ar-22"),
            "RANLIB": program("llvm-ranlib-22"),
            # The projects turn warnings that are newer than they are into errors.
            "CXX_FLAGS": "-w",
            "EXE_LINKER_FLAGS": f"-fuse-ld={linker.value}",
            "SHARED_LINKER_FLAGS": f"-fuse-ld={linker.value}",
        }
        for language in ("C", "CXX"):
            variables[f"{language}_COMPILER_LAUNCHER"] = launcher
            variables[f"{language}_LINKER_LAUNCHER"] = launcher if isinstance(tool, Cairn) else ""
        settings = [f"-DCMAKE_{name}={value}" for name, value in variables.items()]
        places: list[str | Path] = ["-S", self.source, "-B", self.folder]
        output([program("cmake"), "-GNinja", *places, *settings, *self.options])

    def _targets(self, *rules: str) -> list[Path]:
        """The files that exist of those that rules with these words in their names make."""
        lines = output([program("ninja"), "-t", "targets", "all"], self.folder).splitlines()
        pairs = (line.rsplit(": ", 1) for line in lines)
        paths = (self.folder / path for path, rule in pairs if any(word in rule for word in rules))
        return sorted(path for path in paths if path.exists())

    def objects(self) -> list[Path]:
        return self._targets("_COMPILER__")

    def archives(self) -> list[Path]:
        return self._targets("_STATIC_LIBRARY_LINKER__")

    def programs(self) -> list[Path]:
        """With shared libraries."""
        return self._targets("_EXECUTABLE_LINKER__", "_SHARED_LIBRARY_LINKER__")

    def digests(self, paths: Sequence[Path]) -> Digests:
        return {
            str(path.relative_to(self.folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in paths
        }

    def time_ninja(self, tool: Tool) -> float:
        return timed([program("ninja"), "-j2", *self.goals], self.folder, tool.env)

    def time_clean_build(self, tool: Tool) -> float:
        output([program("ninja"), "-t", "clean"], self.folder)
        # Ninja would stop now and then to compact logs that kept growing.
        for log in (".ninja_log", ".ninja_deps"):
            (self.folder / log).unlink(missing_ok=True)
        return self.time_ninja(tool)
