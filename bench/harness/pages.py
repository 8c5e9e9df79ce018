"""Counts, with callgrind, the instructions that run on each page of a program's own code."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness.process import output, program

PAGE = 4096
VALGRIND_BASE = 0x108000
"""Where valgrind loads a position-independent program."""
LIBRARIES_BASE = 0x4000000


@dataclass(frozen=True)
class Pages:
    counts: tuple[int, ...]
    """The hottest page comes first."""
    instructions: int
    """With those of the libraries."""

    def covering(self, share: float) -> int:
        missing = share * sum(self.counts)
        for number, count in enumerate(self.counts, start=1):
            missing -= count
            if missing <= 0:
                return number
        return len(self.counts)


def count(path: Path, arguments: Sequence[str]) -> Pages:
    log = path.with_suffix(".callgrind")
    options = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
    tool = ["--tool=callgrind", "--skip-plt=no", f"--callgrind-out-file={log}", *options]
    output([program("valgrind"), *tool, path, *arguments], cwd=path.parent)
    pages: Counter[int] = Counter()
    total = 0
    file = ""
    lines = iter(log.read_text(errors="replace").splitlines())
    for line in lines:
        if line.startswith("ob="):
            file = line.removeprefix("ob=")
        elif line.startswith("calls="):
            next(lines)  # The callee's cost.
        elif line.startswith("0x"):
            address, cost = (int(word, 0) for word in line.split())
            total += cost
            if file == str(path):
                pages[address // PAGE] += cost
            elif file == "???" and address < LIBRARIES_BASE:  # It names only code in `.text`.
                pages[(address - VALGRIND_BASE) // PAGE] += cost
    log.unlink()
    return Pages(tuple(sorted(pages.values(), reverse=True)), total)
