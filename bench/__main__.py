"""The command line: runs the chosen scenarios and gives the verdict."""

import argparse
import fcntl
import signal
import sys
from pathlib import Path

from bench.harness import descendants, report
from bench.harness.process import BenchError
from bench.harness.session import Options, Session
from bench.projects import catalog
from bench.projects.packages import PACKAGES
from bench.scenarios import (
    big_store,
    checkout,
    cold,
    commands,
    differential,
    edit,
    extremes,
    functions,
    groups,
    header,
    hit,
    memory,
    modules,
    real,
    rebuild,
    remote,
    run,
    size,
    tune,
    watch,
)

SCENARIOS = {
    "hit": hit.run,
    "extremes": extremes.run,
    "big-store": big_store.run,
    "commands": commands.run,
    "cold": cold.run,
    "edit": edit.run,
    "header": header.run,
    "functions": functions.run,
    "memory": memory.run,
    "size": size.run,
    "rebuild": rebuild.run,
    "groups": groups.run,
    "checkout": checkout.run,
    "modules": modules.run,
    "remote": remote.run,
    "tune": tune.run,
    "run": run.run,
    "watch": watch.run,
    "differential": differential.run,
    "real": real.run,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> tuple[list[str], Options]:
    build = catalog.REPOSITORY / "build"
    parser = argparse.ArgumentParser(prog="bench/run", description="Times and checks cairn.")
    add = parser.add_argument
    add("scenarios", nargs="*", metavar="SCENARIO", help=f"{', '.join(SCENARIOS)} (default: all)")
    add("--projects", nargs="+", choices=catalog.NAMES, default=catalog.DEFAULT_NAMES)
    add("--packages", nargs="+", choices=PACKAGES, help="real: which to build (default: all)")
    add("--repeat", type=positive, metavar="N", help="rounds of each measurement (default: 3)")
    add("--quick", action="store_true", help="tiny inputs and one round, to try a scenario")
    add("--cairn", type=Path, default=build / "bin/cairn", metavar="PATH")
    add("--work", type=Path, default=build / "bench", metavar="DIR", help="downloads and builds")
    add(
        "--files",
        type=positive,
        metavar="N",
        help="edit, remote, run, watch: how many files to sample",
    )
    add("--edits", type=positive, metavar="N", help="differential, functions: how many edits")
    add("--memory", type=positive, default=1000, metavar="MB", help="memory: the budget")
    add("--seed", type=int, default=1, metavar="N", help="of every random choice")
    given = parser.parse_args()
    for name in given.scenarios:
        if name not in SCENARIOS:
            parser.error(f"there is no scenario {name}; choose from {', '.join(SCENARIOS)}")
    return given.scenarios or list(SCENARIOS), Options(
        projects=tuple(given.projects),
        packages=tuple(given.packages or (["lmdb"] if given.quick else PACKAGES)),
        repeat=given.repeat or (1 if given.quick else 3),
        quick=given.quick,
        cairn=given.cairn.absolute(),
        work=given.work.resolve(),
        files=given.files,
        edits=given.edits,
        memory_mb=given.memory,
        seed=given.seed,
    )


def run_all(scenarios: list[str], options: Options) -> bool:
    if not options.cairn.is_file():
        raise BenchError(f"{options.cairn} does not exist. Run scripts/build, or pass --cairn.")
    options.work.mkdir(parents=True, exist_ok=True)
    with (options.work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchError(f"another run uses {options.work}. Wait, or pass --work.") from None
        descendants.adopt_orphans()
        session = Session(options)
        report.describe_machine(options.cairn, sys.argv[1:])
        for name in scenarios:
            SCENARIOS[name](session)
        return session.checks.summarize()


def main() -> int:
    # Servers are stopped on the way out, so SIGTERM unwinds the stack as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return 0 if run_all(*parse_arguments()) else 1
    except BenchError as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
