"""Times single hits, with the tools taking turns on each file."""

import contextlib
import statistics
from collections.abc import Sequence

from bench.harness import descendants, report
from bench.harness.build import Build, Objects
from bench.harness.session import Session, rotated
from bench.harness.tools import Tool

# Seconds by tool name. The lists are parallel: one position is one file, or one round.
Times = dict[str, list[float]]

PEERS = ("ccache", "sccache")
COLUMNS = ("cairn", *PEERS, *(f"{peer} / cairn" for peer in PEERS))
HITS_PER_ROUND = 7


def cells(times: Times) -> list[str]:
    """The values under COLUMNS."""
    medians = [report.median_duration(times[name]) for name in ("cairn", *PEERS)]
    return medians + [report.ratios(times[peer], times["cairn"]) for peer in PEERS]


def extend(times: Times, more: Times) -> None:
    for name, seconds in more.items():
        times.setdefault(name, []).extend(seconds)


def fill(session: Session, tools: Sequence[Tool], build: Build, expected: Objects) -> None:
    for tool in tools:
        session.rebuild(tool, build, expected, misses=len(expected))
    descendants.wait_until_idle()


def time_rounds(
    session: Session, tools: Sequence[Tool], build: Build, expected: Objects, rounds: range
) -> Times:
    """The time of every hit, round after round. Each job must be a hit."""
    times: Times = {tool.name: [] for tool in tools}
    with contextlib.ExitStack() as stack:
        for tool in tools:
            hits = len(rounds) * len(expected)
            stack.enter_context(session.checks.expect(tool, build.label, hits=hits))
        for round_ in rounds:
            for position, (compile_, contents) in enumerate(expected.items()):
                for tool in rotated(tools, round_ + position):
                    times[tool.name].append(build.time_command(tool, compile_))
                    session.checks.compare(tool, build, {compile_: contents})
    return times


def time_warm(session: Session, tools: Sequence[Tool], build: Build, expected: Objects) -> Times:
    """Many rounds of hits, after one that is not counted."""
    time_rounds(session, tools, build, expected, range(1))
    rounds = range(session.options.repeat * HITS_PER_ROUND)
    return time_rounds(session, tools, build, expected, rounds)


def median_by_file(times: Times, files: int) -> Times:
    return {
        name: [statistics.median(seconds[file::files]) for file in range(files)]
        for name, seconds in times.items()
    }
