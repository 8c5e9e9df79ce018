"""A second checkout, at a path of another length, built with CMake after the first.

Its peer is ccache at its best: a rebuild in the very folder where it filled its store. That first
build through ccache runs the compiler as it is, and so also gives the bytes to compare with.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

from bench.harness import descendants, report
from bench.harness.build import let_files_age
from bench.harness.cmake_build import CMakeBuild, Linker
from bench.harness.session import Session
from bench.harness.tools import Cairn, Tool
from bench.projects import catalog

OPTIONS = {
    "leveldb": ("-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF"),
    "yaml-cpp": ("-DYAML_CPP_BUILD_TESTS=OFF",),
    "spdlog": ("-DSPDLOG_FMT_EXTERNAL=ON", "-DSPDLOG_BUILD_EXAMPLE=OFF"),
    "example": (),
}


def _checkout(source: Path, root: Path, name: str, mapped: bool) -> CMakeBuild:
    shutil.copytree(source, root, symlinks=True)
    flags = f"-w -ffile-prefix-map={root}=." if mapped else "-w"
    options = [f"-DCMAKE_{language}_FLAGS={flags}" for language in ("C", "CXX")]
    options.append(f"-DCMAKE_BUILD_TYPE={'Debug' if mapped else 'RelWithDebInfo'}")
    return CMakeBuild(root, root / "build", [*OPTIONS[name], *options])


def _timed(build: CMakeBuild, tool: Tool) -> float:
    build.configure(tool, Linker.GNU)
    let_files_age()
    seconds = build.time_clean_build(tool)
    descendants.wait_until_idle()
    return seconds


def _outcomes(log: Path, is_compile: bool) -> str:
    """Such as: 39 hit, 1 miss (code)."""
    jobs = (json.loads(line) for line in log.read_text().splitlines())
    counts = Counter(
        job["outcome"] + (f" ({job['tied_by']})" if "tied_by" in job else "")
        for job in jobs
        if ("-c" in job["command"]) == is_compile
    )
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())


def _measure(session: Session, name: str, mapped: bool) -> list[object]:
    folder = session.scratch("checkouts")
    source = catalog.load(name, session.options.work).root / "source"
    first = _checkout(source, folder / "one", name, mapped)
    second = _checkout(source, folder / "another/with-a-longer-path", name, mapped)
    log, kept = folder / "log", folder / "store"
    ours, theirs = [], []
    with session.cairn() as cairn, session.ccache() as ccache:
        _timed(first, cairn)
        cairn.stop()
        shutil.copytree(cairn.store, kept)
        shutil.rmtree(first.source)
        _timed(second, ccache)
        outputs = [*second.objects(), *second.archives(), *second.programs()]
        expected = second.digests(outputs)
        for _ in range(session.options.repeat):
            theirs.append(_timed(second, ccache))
            shutil.rmtree(cairn.store)
            shutil.copytree(kept, cairn.store)
            log.unlink(missing_ok=True)
            cairn.env["CAIRN_LOG"] = str(log)
            ours.append(_timed(second, cairn))
            cairn.stop()
            _compare(session, cairn, second.digests(outputs), expected)
    times = [*map(report.median_duration, (ours, theirs)), report.ratios(theirs, ours)]
    kind = "Debug, mapped" if mapped else "RelWithDebInfo"
    return [name, kind, _outcomes(log, is_compile=True), _outcomes(log, is_compile=False), *times]


def _compare(
    session: Session, cairn: Cairn, actual: dict[str, str], expected: dict[str, str]
) -> None:
    for path, digest in expected.items():
        session.checks.count_comparison(cairn, actual[path] == digest)
        if actual[path] != digest:
            session.checks.fail(f"checkout: {path} is not the plain build's")


def run(session: Session) -> None:
    rows = []
    names = [name for name in OPTIONS if name in session.options.projects]
    if session.options.projects == catalog.DEFAULT_NAMES:
        names.append("spdlog")
    for name in names:
        for mapped in (False, True):
            report.progress(f"checkout: {name}{', mapped' * mapped}")
            rows.append(_measure(session, name, mapped))
    columns = ["project", "build", "compiles", "links", "cairn", "ccache", "ccache / cairn"]
    report.table("The first build of a second checkout", columns, rows)
