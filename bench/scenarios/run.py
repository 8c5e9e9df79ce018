"""`cairn run` against building a program with plain clang and running it.

A time ends when the program does. What cairn stores afterwards is waited for between the runs.
"""

import statistics
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from bench.edits import real
from bench.harness import descendants, report
from bench.harness.build import Build, Compiler, let_files_age
from bench.harness.process import BenchError, output, program
from bench.harness.session import PLAIN, Session
from bench.harness.tools import Cairn
from bench.projects import programs
from bench.projects.catalog import REPOSITORY
from bench.projects.programs import Native, Program
from bench.projects.project import Compile

UNCHANGED_RUNS = 10
SCRIPT_ROUNDS = 90

# For each case, pairs of the baseline's time and cairn's.
Pairs = dict[str, list[tuple[float, float]]]


def _time_cairn(session: Session, subject: Program, cairn: Cairn, expected: list[str]) -> float:
    seconds, lines = subject.time(subject.through(cairn), cairn.env)
    session.checks.count_comparison(cairn, lines == expected)
    if lines != expected:
        session.checks.fail(f"{subject.project.name}: the output is not the native build's")
    descendants.wait_until_idle()
    return seconds


def _lli_command(subject: Program) -> list[str | Path]:
    """Makes one file of bitcode, which is the form that lli starts fastest from."""
    build = Build(subject.project, ("-O0", "-emit-llvm"))
    build.time_driver(PLAIN)
    whole = subject.project.root / "whole.bc"
    parts = map(build.object_file, subject.project.compiles)
    output([program("llvm-link-22"), *parts, "-o", whole])
    return [program("lli-22"), "-jit-kind=orc", "-O0", whole]


def _edit(session: Session, native: Native, cairn: Cairn, compile_: Compile, pairs: Pairs) -> None:
    def with_names() -> bytes:
        compiler = Compiler.CLANG.path_for(compile_)
        return output([compiler, *compile_.flags, "-g", "-S", "-o-", compile_.source]).encode()

    rng = session.random("edit", compile_.source.name)
    if not real.add(real.STATEMENT, compile_.source, rng, with_names):
        return
    plain, expected = native.time_all(compile_)
    real.save_again(compile_.source)
    with session.checks.expect(cairn, native.label, misses=1):
        seconds = _time_cairn(session, native.subject, cairn, expected)
    pairs["one file edited"].append((plain, seconds))


def _measure(session: Session, subject: Program) -> tuple[Pairs, int]:
    """Also gives the number of functions that a run compiles."""
    is_edited = subject.project.name in programs.EDITED
    lli = _lli_command(subject) if is_edited else None
    native = Native(subject, "-O0")
    pairs: Pairs = defaultdict(list)
    functions = 0
    let_files_age()
    for rounds_left in reversed(range(session.options.repeat)):
        plain, expected = native.time_all()
        if not expected:
            raise BenchError(f"{native.path} printed nothing to compare.")
        with session.cairn() as cairn:
            pairs["empty store"].append((plain, _time_cairn(session, subject, cairn, expected)))
            functions = cairn.counters().functions_compiled
            with session.checks.expect(cairn, native.label, misses=0):
                times = [
                    _time_cairn(session, subject, cairn, expected) for _ in range(UNCHANGED_RUNS)
                ]
            pairs["nothing changed"].append((plain, unchanged := statistics.median(times)))
            alone = subject.time([native.path], PLAIN.env)[0]
            pairs["nothing changed, against the built program"].append((alone, unchanged))
            if lli:
                interpreted = subject.time(lli, PLAIN.env)[0]
                pairs["nothing changed, against lli"].append((interpreted, unchanged))
            if is_edited and not rounds_left:
                for compile_ in programs.sample(session, subject.project.compiles):
                    _edit(session, native, cairn, compile_, pairs)
    return pairs, functions


def _long_script(session: Session) -> None:
    rounds = 2 if session.options.quick else SCRIPT_ROUNDS
    script = (str(REPOSITORY / "bench/workloads/mixed.lua"), str(rounds))
    subject = replace(programs.load(session, "lua"), arguments=script)
    builds = {}
    for level in ("-O2", "-O0"):
        native = Native(subject, level)
        native.time_driver(PLAIN)
        native.time_link()
        builds[level] = native.path.rename(subject.project.root / f"lua{level}")

    times: dict[str, list[float]] = defaultdict(list)
    promoted = 0
    for _ in range(session.options.repeat):
        for level, path in builds.items():
            seconds, expected = subject.time([path], PLAIN.env)
            times[f"the {level} build"].append(seconds)
        with session.cairn() as cairn:
            for case in ("first run, with an empty store", "second run", "third run"):
                times[case].append(_time_cairn(session, subject, cairn, expected))
            promoted = cairn.counters().functions_promoted
    best = times["the -O2 build"]
    rows = [[case, report.median_duration(t), report.ratios(t, best)] for case, t in times.items()]
    report.table(f"A long Lua script; {promoted} functions promoted", ["", "time", "/ -O2"], rows)


def run(session: Session) -> None:
    rows = []
    for name in filter(session.options.projects.__contains__, programs.PROGRAMS):
        report.progress(f"run: {name}")
        pairs, functions = _measure(session, programs.load(session, name))
        for case, samples in pairs.items():
            theirs, ours = zip(*samples, strict=True)
            times = [*map(report.median_duration, (theirs, ours)), report.ratios(theirs, ours)]
            rows.append([name, functions, case, len(samples), *times])
    columns = [
        "program",
        "functions called",
        "case",
        "samples",
        "baseline",
        "cairn run",
        "speed-up",
    ]
    report.table("cairn run, against clang -O0 at -j2, lld and a run", columns, rows)
    if "lua" in session.options.projects:
        report.progress("run: a long Lua script")
        _long_script(session)
