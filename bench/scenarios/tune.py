"""`cairn tune` against the stock ways to a faster program: specializing by hand, PGO and BOLT.

Every form of a program must print what the plain one does. No input that is measured was trained
on.
"""

import os
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.harness import pages, report
from bench.harness.build import Build, Compiler
from bench.harness.process import output, program, shell_words, timed
from bench.harness.session import PLAIN, Session, rotated
from bench.harness.tools import Cairn, Tool
from bench.projects.project import Compile, Project
from bench.projects.trained import TRAINED, WORKLOADS, Arguments
from bench.projects.workloads import section_bytes

RUNS_A_ROUND = 7
BOLT_OPTIONS = (
    "-reorder-blocks=ext-tsp",
    "-reorder-functions=cdsort",
    "-split-functions",
    "-split-all-cold",
    "-split-eh",
)

Forms = dict[str, Path]


@dataclass
class Tables:
    programs: list[list[object]] = field(default_factory=list)
    costs: list[list[object]] = field(default_factory=list)


def _make(project: Project, tool: Tool, name: str, *flags: str) -> Path:
    build = Build(project, ("-O2", "-w", *flags))
    build.time_driver(tool)
    path = project.root / name
    driver = Compiler.CLANG.path_for(project.compiles[0])
    objects = map(build.object_file, project.compiles)
    # BOLT needs the relocations.
    options = [*flags, "-fuse-ld=lld", "-Wl,--emit-relocs", "-lm", "-o", str(path)]
    output([*tool.launcher, driver, *objects, *options], env=tool.env)
    return path


def _with_pgo(project: Project, training: Arguments) -> Path:
    counts = project.root / "counts"
    output([_make(project, PLAIN, "counting", f"-fprofile-generate={counts}"), *training])
    profile = project.root / "profile"
    output([program("llvm-profdata-22"), "merge", counts, "-o", profile])
    return _make(project, PLAIN, "pgo", f"-fprofile-use={profile}")


def _with_bolt(path: Path, training: Arguments) -> Path:
    bolt = Path(program("llvm-bolt-22")).resolve()
    counts, counting, result = (path.with_suffix(s) for s in (".fdata", ".counting", ".bolt"))
    output([bolt, path, "-instrument", f"-instrumentation-file={counts}", "-o", counting])
    output([counting, *training])
    output([bolt, path, f"-data={counts}", *BOLT_OPTIONS, "-o", result])
    return result


def _tune(cairn: Cairn, path: Path, result: Path, *options: str) -> float:
    return timed([*cairn.launcher, "tune", path, "-o", result, *options], path.parent, cairn.env)


def _cpu_seconds(command: Sequence[str | Path]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime


def _race(session: Session, forms: Forms, arguments: Arguments) -> dict[str, list[float]]:
    """The CPU times of each form, which take turns."""
    if len({output([path, *arguments]) for path in forms.values()}) != 1:
        session.checks.fail(f"tune: the forms of a program differ on {shell_words(arguments)}")
    seconds: dict[str, list[float]] = {name: [] for name in forms}
    for round_ in range(session.options.repeat * RUNS_A_ROUND):
        for name in rotated(list(forms), round_):
            seconds[name].append(_cpu_seconds([forms[name], *arguments]))
    return seconds


def _kernels(session: Session, cairn: Cairn) -> None:
    folder = WORKLOADS / "kernels"
    compiles = tuple(Compile(source, ()) for source in sorted(folder.glob("*.cc")))
    project = Project("kernels", folder, compiles).copy_to(session.scratch("kernels"))
    forms = {
        "stock": _make(project, cairn, "stock"),
        "tuned": project.root / "tuned",
    }
    _tune(cairn, forms["stock"], forms["tuned"])
    forms["by hand"] = _make(project, PLAIN, "by-hand", "-DBY_HAND")
    rows = []
    for kernel, rounds in (("sort", 300), ("visitor", 600), ("mode", 1500)):
        arguments = (kernel, "20" if session.options.quick else str(rounds))
        seconds = _race(session, forms, arguments)
        tuned, by_hand = (
            pages.count(forms[n], arguments).instructions for n in ("tuned", "by hand")
        )
        ratios = [report.ratios(seconds[name], seconds["by hand"]) for name in ("stock", "tuned")]
        rows.append(
            [kernel, report.median_duration(seconds["by hand"]), *ratios, f"{tuned / by_hand:.2f}x"]
        )
    columns = ["kernel", "by hand", "stock / by hand", "tuned / by hand", "in instructions"]
    report.table("Tuning: generic routines, untrained", columns, rows)


def _program(session: Session, cairn: Cairn, project: Project, tables: Tables) -> None:
    runs = TRAINED[project.name].runs(project)
    plain = _make(project, cairn, "plain")
    untrained, trained = project.root / "untrained", project.root / "trained"
    option = f"--train={{}} {shell_words(runs.training)} >/dev/null"
    costs = [_tune(cairn, plain, untrained), _tune(cairn, plain, trained, option)]
    costs.append(statistics.median(_tune(cairn, plain, trained, option) for _ in range(3)))
    costs.append(_cpu_seconds([plain, *runs.training]))
    tables.costs.append([project.name, *map(report.duration, costs)])

    pgo = _with_pgo(project, runs.training)
    forms = {
        "-O2": plain,
        "tuned, untrained": untrained,
        "PGO": pgo,
        "-O2 + BOLT": _with_bolt(plain, runs.training),
        "PGO + BOLT": _with_bolt(pgo, runs.training),
        "tuned": trained,
    }
    seconds = _race(session, forms, runs.measured)
    counted = {name: pages.count(path, runs.measured) for name, path in forms.items()}
    for name, path in forms.items():
        text = section_bytes(path, ".text") / section_bytes(plain, ".text") - 1
        tables.programs.append(
            [
                project.name,
                name,
                f"{counted[name].covering(0.95)} / {counted[name].covering(0.99)}",
                len(counted[name].counts),
                report.ratios(seconds[name], seconds["-O2"]),
                f"{counted[name].instructions / counted['-O2'].instructions:.3f}",
                "" if "BOLT" in name else f"{text:+.1%}",
            ]
        )


def run(session: Session) -> None:
    tables = Tables()
    with session.cairn() as cairn:
        _kernels(session, cairn)
        for project in () if session.options.quick else session.projects():
            if trained := TRAINED.get(project.name):
                report.progress(f"tune: {project.name}")
                kept = (c for c in project.compiles if c.source.name not in trained.left_out)
                _program(session, cairn, replace(project, compiles=tuple(kept)), tables)
    columns = ["form", "pages for 95% / 99%", "pages touched", "CPU time", "instructions", "text"]
    report.table("Tuning: whole programs", ["program", *columns], tables.programs)
    columns = [
        "untrained",
        "trained, with the IR at hand",
        "again",
        "the plain program's training run",
    ]
    report.table("Tuning: its own time", ["program", *columns], tables.costs)
