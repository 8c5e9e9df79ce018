"""Accounts for the processes that a tool leaves behind.

A server detaches from the client that started it. As a child subreaper this process becomes its
parent, so the server's whole tree can be found, and its CPU time arrives here when it ends.
"""

import contextlib
import ctypes
import os
import resource
import time
from dataclasses import dataclass
from pathlib import Path

from bench.harness.process import BenchError

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    busy: bool
    cpu_ticks: int


@dataclass(frozen=True)
class Memory:
    """Proportional set sizes, which count a page that several processes share once in all."""

    processes: int
    anonymous_bytes: int
    total_bytes: int


def adopt_orphans() -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0) != 0:
        raise BenchError("prctl(PR_SET_CHILD_SUBREAPER) failed. The benchmarks need Linux.")


def _alive(top: int | None = None) -> list[Process]:
    """This process's descendants, or `top` with its own."""
    everyone = []
    for stat in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):  # It has just ended.
            fields = (stat / "stat").read_bytes().rpartition(b")")[2].split()
            if fields[0] != b"Z":
                ticks = int(fields[11]) + int(fields[12])
                everyone.append(Process(int(stat.name), int(fields[1]), fields[0] in b"RD", ticks))
    found = [process for process in everyone if process.pid == top]
    parents = {top or os.getpid()}
    while children := [process for process in everyone if process.parent in parents]:
        found += children
        parents = {child.pid for child in children}
    return found


def wait_until_idle() -> None:
    """Returns once no descendant has run for a tenth of a second."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    before: list[Process] = []
    while (now := _alive()) != before or any(process.busy for process in now):
        if time.monotonic() > deadline:
            raise BenchError(f"a server is still busy {PATIENCE_SECONDS} s after its last job.")
        before = now
        time.sleep(0.1)


def total_cpu_seconds() -> float:
    """Waits for every descendant to end, and gives the CPU time of all there have been."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.01)
        raise BenchError(f"processes {[p.pid for p in _alive()]} outlived their server's stop.")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory(top: int | None = None) -> Memory:
    processes = _alive(top)
    sizes = {"Pss_Anon:": 0, "Pss:": 0}
    for process in processes:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for line in Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines():
                name, kibibytes, *_ = line.split()
                if name in sizes:
                    sizes[name] += int(kibibytes) * 1024
    return Memory(len(processes), sizes["Pss_Anon:"], sizes["Pss:"])
