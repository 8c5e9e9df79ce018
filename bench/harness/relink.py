"""The links of a finished build, run again."""

import json
import os
from pathlib import Path

from bench.harness import descendants
from bench.harness.cmake_build import CMakeBuild
from bench.harness.session import Session
from bench.harness.tools import Cairn


def link_again(session: Session, build: CMakeBuild, store: Path, mode: str) -> tuple[int, float]:
    """With every link a miss: the bytes that were made from tickets, and the time."""
    programs = build.digests(build.programs())
    for path in build.programs():
        path.unlink()
    log = build.folder / "links.log"
    log.unlink(missing_ok=True)
    tool = Cairn(session.options.cairn, store)
    tool.env |= {"CAIRN_RECACHE": "1", "CAIRN_MODE": mode, "CAIRN_LOG": str(log)}
    descendants.wait_until_idle()
    os.sync()
    with session.checks.expect(tool, str(build.source), misses=len(programs)):
        seconds = build.time_ninja(tool)
    for name, digest in build.digests(build.programs()).items():
        session.checks.count_comparison(tool, digest == programs[name])
        if digest != programs[name]:
            session.checks.fail(f"{name} changed when it was linked again in {mode} mode")
    lines = map(json.loads, log.read_text().splitlines())
    return sum(line.get("ticket_bytes_linked", 0) for line in lines), seconds
