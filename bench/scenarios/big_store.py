"""Whether a hit is as fast in a store of 100,000 results as in a nearly empty one."""

from pathlib import Path

from bench.harness import hits, report
from bench.harness.build import DEBUG, Build
from bench.harness.process import BenchError, output, program
from bench.harness.session import Session, reference


def build_filler(cairn: Path) -> Path:
    """The filler comes from cairn's own build, so that both use one store format."""
    folder = cairn.resolve().parents[1]
    if not (folder / "CMakeCache.txt").exists():
        raise BenchError(f"this scenario needs a cairn in its build folder, which {cairn} is not.")
    output([program("cmake"), "--build", folder, "--target", "fill_store"])
    return folder / "bin/fill_store"


def run(session: Session) -> None:
    results = 2000 if session.options.quick else 100_000
    filler = build_filler(session.options.cairn)
    rows = []
    with session.cairn() as small, session.cairn("cairn in a big store") as big:
        report.progress(f"big-store: storing {results:,} results")
        summary = output([filler, big.store, str(results)]).strip()
        for project in session.projects():
            report.progress(f"big-store: {project.name}")
            build = Build(project, DEBUG)
            expected = reference(build)
            hits.fill(session, (small, big), build, expected)
            times = hits.time_warm(session, (small, big), build, expected)
            in_small, in_big = hits.median_by_file(times, len(expected)).values()
            medians = map(report.median_duration, (in_small, in_big))
            rows.append([project.name, *medians, report.ratios(in_big, in_small)])
    title = f"One hit among {results:,} results ({summary}), clang-22 -O0 -g"
    report.table(title, ["project", "small store", "big store", "big / small"], rows)
