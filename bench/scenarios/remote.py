"""A whole build with an empty local store and a warm remote, as on a fresh CI machine."""

import contextlib
import statistics
from collections.abc import Iterator
from dataclasses import replace

from bench.harness import report, servers
from bench.harness.build import OPTIMIZED, Build, Objects, let_files_age
from bench.harness.session import Session, reference, rotated
from bench.harness.tools import Cache, Cairn, Ccache
from bench.projects import catalog

ROUND_TRIP_SECONDS = 0.020
SERVERS = {"http": servers.nginx, "redis": servers.redis}


@contextlib.contextmanager
def _fresh(tool: Cache, scheme: str, port: int) -> Iterator[None]:
    """Gives the tool an empty local store and this remote."""
    url = f"{scheme}://{servers.HOST}:{port}" + (f"/{tool.name}" if scheme == "http" else "")
    if isinstance(tool, Cairn):
        tool.env["CAIRN_REMOTE"] = url
    elif isinstance(tool, Ccache):
        tool.env["CCACHE_REMOTE_STORAGE"] = url
    else:
        tool.env[f"SCCACHE_{'WEBDAV' if scheme == 'http' else 'REDIS'}_ENDPOINT"] = url
    with tool:
        try:
            yield
        finally:
            if isinstance(tool, Cairn):
                tool.ask("server", "stop")  # Finishes the uploads.


def _measure(session: Session, build: Build, expected: Objects, scheme: str) -> list[list[str]]:
    tools: list[Cache] = [session.cairn(), session.ccache(), session.sccache()]
    with contextlib.ExitStack() as stack:
        port = stack.enter_context(SERVERS[scheme](session.scratch(f"remote-{scheme}")))
        proxy = servers.DelayProxy(port, ROUND_TRIP_SECONDS)
        links = {"loopback": port, "20 ms": stack.enter_context(proxy.running())}
        for tool in tools:
            report.progress(f"remote: {tool.name} fills the {scheme} server")
            with _fresh(tool, scheme, port):
                session.rebuild(tool, build, expected, misses=len(expected))

        rows = []
        for link, link_port in links.items():
            seconds: dict[str, list[float]] = {tool.name: [] for tool in tools}
            moved: dict[str, list[int]] = {tool.name: [] for tool in tools}
            for round_ in range(session.options.repeat):
                for tool in rotated(tools, round_):
                    proxy.bytes = 0
                    with _fresh(tool, scheme, link_port):
                        took = session.rebuild(tool, build, expected, hits=len(expected))
                    seconds[tool.name].append(took)
                    moved[tool.name].append(proxy.bytes)
            times = [report.median_duration(each) for each in seconds.values()]
            ratios = [report.ratios(seconds[peer.name], seconds["cairn"]) for peer in tools[1:]]
            sizes = " / ".join(f"{statistics.median(each) / 1000:.0f}" for each in moved.values())
            rows.append([scheme, link, *times, *ratios, sizes if link_port != port else ""])
    return rows


def run(session: Session) -> None:
    project = catalog.load("leveldb", session.options.work)
    compiles = project.compiles[:2] if session.options.quick else project.compiles
    count = min(session.options.files or len(compiles), len(compiles))
    compiles = tuple(compiles[index * len(compiles) // count] for index in range(count))
    build = Build(replace(project, compiles=compiles).copy_to(session.scratch("remote")), OPTIMIZED)
    let_files_age()
    expected = reference(build)
    report.table(
        f"An empty store and a warm remote: `ninja -j2` on {count} files of {build.label}",
        [
            *("server", "link", "cairn", "ccache", "sccache", "ccache / cairn", "sccache / cairn"),
            "kB moved by each",
        ],
        [row for scheme in SERVERS for row in _measure(session, build, expected, scheme)],
    )
