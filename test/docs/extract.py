"""Turns a page of the manual into shell scripts: extract.py PAGE FOLDER.

Each `##` section that has commands becomes FOLDER/NUMBER-heading.sh.
"""

import re
import shlex
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

PART = re.compile(
    r"^## (?P<heading>[^\n]*)"
    r"|^```(?P<language>\w*)\n(?P<fenced>.*?)^```$"
    r"|(?<=\n\n)(?P<indented>(?:    [^\n]*\n|\n(?=    ))+)",
    re.MULTILINE | re.DOTALL,
)


def transcript(block: str) -> Iterator[str]:
    """Runs each command at a prompt, and wants the lines below it printed."""
    for entry in re.split(r"(?m)^\$ ", block)[1:]:
        command, *printed = re.split(r"(?<!\\)\n", entry.rstrip("\n"))
        yield f'{{ {command}\n}} >"$TOP/printed" 2>&1 || fail "$(<"$TOP/printed")"\n'
        if printed:
            yield f"was_printed {shlex.join(printed)}\n"


def scripts(page: str) -> dict[str, str]:
    found: dict[str, str] = {}
    heading = "top"
    for part in PART.finditer(page):
        if part["heading"]:
            heading = "-".join(re.findall(r"\w+", part["heading"].lower()))
        elif part["indented"] or part["language"] in ("", "sh", "bash", "console"):
            block = textwrap.dedent(part["indented"] or part["fenced"])
            script = "".join(transcript(block)) if block.startswith("$ ") else block
            found[heading] = found.get(heading, "") + script
    return found


if __name__ == "__main__":
    for number, (name, text) in enumerate(scripts(Path(sys.argv[1]).read_text()).items()):
        Path(sys.argv[2], f"{number:02}-{name}.sh").write_text(text)
