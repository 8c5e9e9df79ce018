"""The launchers under test. Each has a store of its own, and none reads the user's settings."""

import json
import os
import shutil
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from bench.harness.process import BenchError, output, program, timed

INHERITED = ("PATH", "HOME", "TMPDIR", "XDG_RUNTIME_DIR")


@dataclass(frozen=True)
class Counters:
    hits: int = 0
    misses: int = 0
    bypasses: int = 0
    checkpoint_resumes: int = 0
    backends_skipped: int = 0
    fragments_reused: int = 0
    fragments_compiled: int = 0
    functions_compiled: int = 0
    functions_promoted: int = 0

    def __sub__(self, earlier: "Counters") -> "Counters":
        return Counters(*(a - b for a, b in zip(astuple(self), astuple(earlier), strict=True)))


def cairn_settings() -> dict[str, str]:
    """The caller's CAIRN_ variables, which apply to the run."""
    return {k: v for k, v in os.environ.items() if k.startswith("CAIRN_") and k != "CAIRN_DIR"}


class Tool:
    """The plain compiler, and the base of the launchers. `with` gives an empty store."""

    def __init__(self, name: str = "plain", *launcher: Path) -> None:
        self.name = name
        self.launcher = launcher
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Ends the tool's server, if it has one."""

    def counters(self) -> Counters:
        return Counters()


class Cache(Tool):
    def __init__(self, name: str, launcher: Path, store: Path) -> None:
        super().__init__(name, launcher)
        self.store = store

    def __enter__(self) -> Self:
        shutil.rmtree(self.store, ignore_errors=True)
        self.store.parent.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.store, ignore_errors=True)

    def ask(self, *arguments: str) -> str:
        return output([*self.launcher, *arguments], env=self.env)


class Cairn(Cache):
    def __init__(self, launcher: Path, store: Path, name: str = "cairn") -> None:
        super().__init__(name, launcher, store)
        no_config = store.with_name("no-config")
        self.env |= cairn_settings() | {"CAIRN_DIR": str(store), "XDG_CONFIG_HOME": str(no_config)}

    def has_server(self) -> bool:
        try:
            return "pid: " in self.ask("server", "status")
        except BenchError:
            return False

    def stop(self) -> None:
        if self.has_server():
            timed([*self.launcher, "server", "stop"], self.store.parent, self.env)

    def counters(self) -> Counters:
        stats = json.loads(self.ask("stats", "--json"))
        return Counters(*(stats[name] for name in Counters.__dataclass_fields__))


class Ccache(Cache):
    def __init__(self, launcher: Path, store: Path) -> None:
        super().__init__("ccache", launcher, store)
        self.env |= {"CCACHE_DIR": str(store), "CCACHE_CONFIGPATH": os.devnull}

    def counters(self) -> Counters:
        stats = json.loads(self.ask("--print-stats", "--format=json"))
        hits = stats["direct_cache_hit"] + stats["preprocessed_cache_hit"]
        return Counters(hits, stats["cache_miss"])


class Sccache(Cache):
    def __init__(self, launcher: Path, store: Path) -> None:
        super().__init__("sccache", launcher, store)
        self.env |= {"SCCACHE_DIR": str(store), "SCCACHE_IDLE_TIMEOUT": "3600"}

    def __enter__(self) -> Self:
        super().__enter__()
        # A socket's path must be short, which the work folder's need not be.
        self.private = Path(tempfile.mkdtemp(prefix="sccache-"))
        (self.private / "config").touch()
        self.env["SCCACHE_CONF"] = str(self.private / "config")
        self.env["SCCACHE_SERVER_UDS"] = str(self.private / "socket")
        self.ask("--start-server")
        return self

    def stop(self) -> None:
        try:
            self.ask("--stop-server")
        finally:
            shutil.rmtree(self.private)

    def counters(self) -> Counters:
        stats = json.loads(self.ask("--show-stats", "--stats-format=json"))["stats"]
        return Counters(*(sum(stats[k]["counts"].values()) for k in ("cache_hits", "cache_misses")))


def install_peers(prefix: Path) -> Path:
    """The folder that holds ccache and sccache. Debian's ccache is too old to be a fair peer."""
    programs = prefix / "bin"
    if not all((programs / name).exists() for name in ("ccache", "sccache")):
        create = ["create", "--yes", "--prefix", str(prefix), "--channel", "conda-forge"]
        output([program("micromamba"), *create, "ccache=4.14", "sccache"])
    return programs
