"""Debian packages that are built as their users build them: by their own build systems."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness import report
from bench.harness.build import Compiler
from bench.harness.process import output, program
from bench.projects import debian

Words = Sequence[str]

HARDENING = (
    "-fstack-protector-strong -Wformat -Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2"
)


@dataclass(frozen=True)
class Toolchain:
    compiler: Compiler
    flags: str = "-O2 -g"
    libcxx: bool = False
    hardened: bool = False
    """With the further flags of dpkg-buildflags, which map `root` away."""
    root: Path = Path()

    @property
    def label(self) -> str:
        extras = ", libc++" * self.libcxx + ", Debian's flags" * self.hardened
        return f"{self.compiler.value[0]} {self.flags}{extras}"

    @property
    def flag_variables(self) -> list[str]:
        flags = self.flags + f" -ffile-prefix-map={self.root}=. {HARDENING}" * self.hardened
        return [f"CFLAGS={flags}", f"CXXFLAGS={flags}{' -stdlib=libc++' * self.libcxx}"]

    @property
    def variables(self) -> list[str]:
        c, cxx = self.compiler.value
        return [f"CC=cairn {c}", f"CXX=cairn {cxx}", *self.flag_variables]


@dataclass(frozen=True)
class Steps:
    """Commands that run at the top of a checkout, one job at a time."""

    system: str
    configure: Words
    build: Words
    test: Words


def _make(tools: Toolchain, *goals: str) -> Steps:
    make = ["make", *tools.variables]
    return Steps("make", ["true"], [*make, *goals], [*make, "test"])


def _configure(tools: Toolchain, *options: str, system: str = "autotools") -> Steps:
    configure = ["env", *tools.variables, "./configure", *options]
    return Steps(system, configure, ["make"], ["make", "check"])


def _busybox(tools: Toolchain) -> Steps:
    """With a few applets whose tests need neither root nor a network."""
    applets = ("bc", "cut", "grep", "sort", "tr", "uniq")
    options = [*map(str.upper, applets), "BUSYBOX", "SHOW_USAGE", "EGREP", "FEATURE_SORT_BIG"]
    enable = rf"s/^# (CONFIG_({'|'.join(options)})) is not set/\1=y/"
    compiler = f"cairn {tools.compiler.value[0]}"
    make = ["env", "KCONFIG_NOTIMESTAMP=1", "make", f"CC={compiler}", f"HOSTCC={compiler}"]
    configure = f'"$@" allnoconfig && sed -Ei "{enable}" .config && yes "" | "$@" oldconfig'
    test = ["env", "-Ctestsuite", "./runtest", *applets]
    build = [*make, f"CFLAGS={tools.flags}"]
    return Steps("Kbuild", ["sh", "-c", configure, "sh", *make], build, test)


def _meson(tools: Toolchain, *options: str) -> Steps:
    setup = ["env", *tools.variables, "meson", "setup", "out", "--buildtype=plain", *options]
    test = ["meson", "test", "-Cout", "--num-processes=1", "--timeout-multiplier=0"]
    return Steps("Meson", setup, ["ninja", "-Cout", "-j1"], test)


def _cmake(tools: Toolchain, *options: str, goals: Words = ("all",), tests: str = ".") -> Steps:
    settings = [
        f"-DCMAKE_{language}_{name}={value}"
        for language, compiler in zip(("C", "CXX"), tools.compiler.value, strict=True)
        for name, value in (
            ("COMPILER", compiler),
            ("COMPILER_LAUNCHER", "cairn"),
            ("LINKER_LAUNCHER", "cairn"),
        )
    ]
    return Steps(
        "CMake",
        ["env", *tools.flag_variables, "cmake", "-Bout", *settings, *options],
        ["cmake", "--build", "out", "-j1", "--target", *goals],
        ["ctest", "--test-dir", "out", "--no-tests=error", "-R", tests],
    )


def _hana(tools: Toolchain) -> Steps:
    options = ("-GNinja", "-DBOOST_HANA_HAS_WERROR=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON")
    return _cmake(tools, *options, goals=("examples", "test.headers"), tests="^example")


@dataclass(frozen=True)
class Package:
    source: str
    toolchain: Toolchain
    steps: Callable[[Toolchain], Steps]
    edited: tuple[str, ...]
    """The files to edit, in turn. One that comes twice can resume from its checkpoint."""
    folder: str = "."


GCC = Toolchain(Compiler.GCC)
CLANG = Toolchain(Compiler.CLANG)

PACKAGES = {
    "hana": Package(
        "boost1.74",
        Toolchain(Compiler.CLANG, "-O0 -g"),
        _hana,
        ("example/tuple/tuple.cpp", "example/tutorial/algorithms.cpp") * 2,
        folder="libs/hana",
    ),
    "bzip2": Package(
        "bzip2",
        GCC,
        lambda tools: _make(tools, "libbz2.a", "bzip2", "bzip2recover"),
        ("huffman.c", "bzlib.c", "bzip2recover.c"),
    ),
    "lmdb": Package(
        "lmdb", CLANG, _make, ("midl.c", "midl.c", "mdb_stat.c", "midl.h"), "libraries/liblmdb"
    ),
    "zlib": Package(
        "zlib",
        CLANG,
        lambda tools: _configure(tools, system="configure, make"),
        ("inflate.c", "inflate.c", "trees.c", "inftrees.h"),
    ),
    "jansson": Package(
        "jansson", CLANG, _configure, ("src/load.c", "src/load.c", "src/dump.c", "src/utf.h")
    ),
    "libyaml": Package(
        "libyaml",
        Toolchain(Compiler.GCC, hardened=True),
        _configure,
        ("src/reader.c", "src/loader.c"),
    ),
    "xz": Package(
        "xz-utils",
        Toolchain(Compiler.CLANG, hardened=True),
        lambda tools: _configure(tools, "--disable-nls", "--disable-doc"),
        ("src/liblzma/common/index.c", "src/liblzma/common/index.c", "src/xz/coder.c"),
    ),
    "busybox": Package(
        "busybox", CLANG, _busybox, ("findutils/grep.c", "findutils/grep.c", "libbb/xfuncs.c")
    ),
    "cjson": Package(
        "cjson",
        GCC,
        lambda tools: _cmake(
            tools, "-DENABLE_CJSON_UTILS=ON", "-DENABLE_CUSTOM_COMPILER_FLAGS=OFF"
        ),
        ("cJSON_Utils.c", "test.c", "cJSON_Utils.h"),
    ),
    "tinyxml2": Package(
        "tinyxml2",
        CLANG,
        lambda tools: _cmake(tools, "-GNinja", "-DBUILD_SHARED_LIBS=ON"),
        ("tinyxml2.cpp", "tinyxml2.cpp", "tinyxml2.h"),
    ),
    "fribidi": Package(
        "fribidi",
        GCC,
        lambda tools: _meson(tools, "-Ddocs=false"),
        ("lib/fribidi-run.c", "lib/fribidi-arabic.c"),
    ),
    "jsoncpp": Package(
        "libjsoncpp",
        Toolchain(Compiler.CLANG, libcxx=True),
        _meson,
        (
            "src/lib_json/json_writer.cpp",
            "src/lib_json/json_writer.cpp",
            "src/lib_json/json_tool.h",
        ),
    ),
}


def load(name: str, work: Path) -> Path:
    """The package's sources, ready to configure. They are fetched once."""
    sources = work / "packages" / name
    if not sources.exists():
        report.progress(f"fetching {name}")
        unpacked = work / "packages/unpacked"
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.parent.mkdir(exist_ok=True)
        debian.fetch(PACKAGES[name].source, unpacked, work)
        top = unpacked / PACKAGES[name].folder
        if (top / "configure.ac").exists() and not (top / "configure").exists():
            output([program("autoreconf"), "--install"], cwd=top)
        top.rename(sources)
        shutil.rmtree(unpacked, ignore_errors=True)
    return sources
