"""Everything that one compile shows its caller, and a reproducer for when two disagree."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from bench.edits import text
from bench.edits.history import Edit, Save
from bench.harness.build import Build
from bench.harness.process import shell_words
from bench.harness.tools import Tool
from bench.projects.project import Compile

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    """None stands for a file that is absent, and for all of a compile that did not end."""

    status: bytes | None = None
    stdout: bytes | None = None
    stderr: bytes | None = None
    object: bytes | None = None
    depfile: bytes | None = None

    @property
    def succeeded(self) -> bool:
        return self.status == b"0"

    def differences(self, other: "Outcome") -> list[str]:
        return [f.name for f in fields(self) if getattr(self, f.name) != getattr(other, f.name)]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, contents in vars(self).items():
            if contents is not None:
                (folder / name).write_bytes(contents)


def observe(build: Build, tool: Tool, compile_: Compile, over_old_outputs: bool) -> Outcome:
    """Runs the compile. Old outputs show whether a failure removes or keeps them."""
    build.remove_outputs(compile_)
    files = (build.object_file(compile_), build.depfile(compile_))
    if over_old_outputs:
        for file in files:
            file.write_text("old\n")
    try:
        done = subprocess.run(
            build.command(tool, compile_),
            cwd=build.folder,
            env=tool.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Outcome()
    contents = (file.read_bytes() if file.exists() else None for file in files)
    return Outcome(b"%d" % done.returncode, done.stdout, done.stderr, *contents)


REPLAY_START = """\
#!/usr/bin/env bash
# Repeats a run of edits with an empty store, and compares the last compile with plain clang's.
set -u
cd "$(dirname "$0")" || exit
here=$PWD
rm -rf store project replayed
cp -a original project
mkdir replayed
cd project/out || exit
export CAIRN_DIR=$here/store
cairn={cairn}
trap '"$cairn" server stop >/dev/null 2>&1' EXIT

# compile NAME [LAUNCHER]
compile() {{
  local kept=$here/replayed/$1
  rm -rf objects "$kept"
  mkdir objects
  {old_outputs}
  "${{@:2}}" {command} >stdout 2>stderr
  echo $? >status
  mv status stdout stderr objects
  cp -r objects "$kept"
}}

compile cairn "$cairn"
"""
REPLAY_SAVES = {
    Save.IN_PLACE: "cp {new} {file}",
    Save.BY_RENAME: "cp {new} saved && mv saved {file}",
    Save.KEEPING_MTIME: "touch -r {file} time && cp {new} {file} && touch -r time {file}",
}
REPLAY_END = """
compile plain
diff -r "$here/replayed/plain" "$here/replayed/cairn" && echo "No difference this time."
"""


def write_reproducer(
    folder: Path, build: Build, tool: Tool, compile_: Compile, edits: Sequence[Edit], old: bool
) -> None:
    """Writes `folder`/replay.sh and what it needs. The project must be as before the edits."""
    shutil.rmtree(folder, ignore_errors=True)
    project = build.project.copy_to(folder / "project")
    copy = Build(project, build.flags, build.compiler, build.depfiles)
    compile_ = project.compiles[build.project.compiles.index(compile_)]
    project.root.rename(folder / "original")
    (folder / "edits").mkdir()
    outputs = shell_words([copy.object_file(compile_), copy.depfile(compile_)])
    script = REPLAY_START.format(
        cairn=shell_words(tool.launcher),
        command=shell_words(copy.command(Tool(), compile_)),
        old_outputs=f"echo old | tee {outputs} >/dev/null" if old else ":",
    )
    for number, edit in enumerate(edits, 1):
        new = folder / "edits" / f"{number:02}-{edit.file.name}"
        text.write(new, edit.after)
        file = project.root / edit.file.relative_to(build.project.root)
        save = REPLAY_SAVES[edit.save].format(new=shell_words([new]), file=shell_words([file]))
        script += f'\n# {edit.name}, {edit.save.value}\n{save}\ncompile cairn "$cairn"\n'
    (folder / "replay.sh").write_text(script + REPLAY_END)
    (folder / "replay.sh").chmod(0o755)
