"""Results go to stdout as Markdown, and progress to stderr."""

import os
import re
import statistics
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.harness.process import output, program, shell_words
from bench.harness.tools import cairn_settings


def progress(message: str) -> None:
    print(f"[bench] {message}", file=sys.stderr, flush=True)


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 1}f} ms"


def median_duration(seconds: Iterable[float]) -> str:
    return duration(statistics.median(seconds))


def ratios(numerators: Iterable[float], denominators: Iterable[float]) -> str:
    """The median ratio of paired values, with its spread."""
    values = sorted(a / b for a, b in zip(numerators, denominators, strict=True))
    middle = statistics.median(values)
    digits = 2 if middle < 100 else 0
    if len(values) == 1:
        return f"{middle:.{digits}f}x"
    ends = statistics.quantiles(values, n=10, method="inclusive") if len(values) >= 10 else values
    return f"{middle:.{digits}f}x ({ends[0]:.{digits}f}-{ends[-1]:.{digits}f})"


def version(path: str | Path) -> str:
    return output([path, "--version"]).splitlines()[0]


def describe_machine(cairn: Path, arguments: Sequence[str]) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    settings = [f"{name}={value}" for name, value in cairn_settings().items()]
    print(f"## `{shell_words([*settings, 'bench/run', *arguments])}`\n")
    print(f"- {model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores,")
    print(f"  {memory:.0f} GiB, Linux {os.uname().release}, load {os.getloadavg()[0]:.1f} at start")
    print(f"- {version(cairn)}; {version(program('clang-22'))}; {version(program('gcc'))}")
    print("- A ratio is a median. Its range is p10-p90, or min-max of fewer than 10 values.")
