"""The real projects: where each comes from, and how its compiles are found."""

import json
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import report
from bench.harness.process import output, program
from bench.projects import debian
from bench.projects.project import Compile, Project

REPOSITORY = Path(__file__).resolve().parents[2]

# Most warning flags suit one compiler only, and -Werror would reject harmless edits.
DROPPED_FLAGS = re.compile(r"-O.*|-g.*|-W(?!all$|extra$).*|-pedantic.*|-fdiagnostics-color.*")


def _cmake(root: Path, *options: str) -> Iterator[Compile]:
    folder = root / "configured"
    if not (folder / "compile_commands.json").exists():
        compilers = ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"]
        common = ["-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DBUILD_TESTING=OFF"]
        output(
            [program("cmake"), "-S", root / "source", "-B", folder, *compilers, *common, *options]
        )
    entries = json.loads((folder / "compile_commands.json").read_text())
    for file, command in {entry["file"]: entry["command"] for entry in entries}.items():
        words = shlex.split(command)
        flags = words[1 : words.index("-o")]
        yield Compile(Path(file), tuple(f for f in flags if not DROPPED_FLAGS.fullmatch(f)))


def _lua(root: Path) -> Iterator[Compile]:
    # Lua seeds its hashes from the clock, which moves its instruction counts by half a percent.
    macros = ("-DLUA_COMPAT_5_3", "-DLUA_USE_LINUX", "-Dluai_makeseed(L)=0")
    flags = ("-std=gnu99", "-Wall", "-Wextra", *macros)
    # Debian's luaconf.h includes this header, which its packaging generates.
    multiarch = root / "source/src/lua5.4-deb-multiarch.h"
    multiarch.write_text('#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n')
    return (Compile(source, flags) for source in sorted(root.glob("source/src/*.c")))


def _sqlite(root: Path) -> Iterator[Compile]:
    source = root / "source"
    if (source / "configure").exists():
        tree = source.rename(root / "tree")
        output([tree / "configure", "--disable-tcl"], cwd=tree)
        output([program("make"), "sqlite3.c", "shell.c"], cwd=tree)
        source.mkdir()
        for name in ("sqlite3.c", "sqlite3.h", "shell.c", "test/speedtest1.c"):
            (tree / name).rename(source / Path(name).name)
        shutil.rmtree(tree)
    return (Compile(source / name, ()) for name in ("sqlite3.c", "shell.c"))


def _leveldb(root: Path) -> Iterator[Compile]:
    return _cmake(root, "-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF")


def _ninja(root: Path) -> Iterator[Compile]:
    yield from _cmake(root, "-DRE2C=OFF")
    if "browse_py.h" in (root / "configured/build.ninja").read_text():
        output([program("ninja"), "build/browse_py.h"], cwd=root / "configured")


def _googletest(root: Path) -> Iterator[Compile]:
    """Its CMake files compile each library as one file that includes the rest. This compiles
    those one by one, so that there are functions to edit."""
    parts: dict[Path, Compile] = {}
    for whole in _cmake(root):
        names = re.findall(r'#include "(src/.*\.cc)"', whole.source.read_text())
        for source in [whole.source.parents[1] / name for name in names] or [whole.source]:
            parts.setdefault(source, Compile(source, whole.flags))
    return iter(parts.values())


@dataclass(frozen=True)
class Recipe:
    package: str
    compiles: Callable[[Path], Iterator[Compile]]


RECIPES = {
    "lua": Recipe("lua5.4", _lua),
    "sqlite": Recipe("sqlite3", _sqlite),
    "leveldb": Recipe("leveldb", _leveldb),
    "yaml-cpp": Recipe("yaml-cpp", _cmake),
    "ninja": Recipe("ninja-build", _ninja),
    "googletest": Recipe("googletest", _googletest),
    "spdlog": Recipe("spdlog", lambda root: _cmake(root, "-DSPDLOG_FMT_EXTERNAL=ON")),
}
DEFAULT_NAMES = tuple(name for name in RECIPES if name != "spdlog")
NAMES = (*RECIPES, "example")


def load(name: str, work: Path) -> Project:
    """Fetches and configures the project, unless an earlier run has."""
    root = work / "projects" / name
    ready = root / "ready"
    if not ready.exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
    if name == "example":  # Never marked ready, since it changes with the repository.
        shutil.copytree(REPOSITORY / "examples/calc", root / "source")
        return Project(name, root, tuple(_cmake(root)))
    if not ready.exists():
        report.progress(f"fetching {name}")
        debian.fetch(RECIPES[name].package, root / "source", work)
    project = Project(name, root, tuple(RECIPES[name].compiles(root)))
    ready.touch()
    return project
