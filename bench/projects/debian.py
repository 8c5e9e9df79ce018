"""Fetches Debian source packages, without touching the machine's own apt state."""

import re
import shutil
import subprocess
from pathlib import Path

from bench.harness.process import output, program

APT = Path("/etc/apt")


def _private_apt(folder: Path) -> list[str]:
    """An apt-get command whose sources are the machine's, with `deb` turned into `deb-src`."""
    places = {
        "Dir::Etc::SourceList": "none.list",
        "Dir::Etc::SourceParts": "parts",
        "Dir::State::Lists": "lists",
        "Dir::Cache": "cache",
    }
    command = [program("apt-get"), "-q", *(f"-o{k}={folder / v}" for k, v in places.items())]
    if any(folder.glob("lists/*_Sources*")):
        return command
    for name in ("parts", "lists/partial", "cache"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for file in (*APT.glob("sources.list"), *APT.glob("sources.list.d/*")):
        if file.suffix == ".sources":
            text = re.sub(r"(?mi)^Types:.*", "Types: deb-src", file.read_text())
        elif file.suffix == ".list":
            lines = re.findall(r"(?m)^[ \t]*deb([ \t].*)", file.read_text())
            text = "".join(f"deb-src{line}\n" for line in lines)
        else:
            continue
        (folder / "parts" / file.name).write_text(text)
    # Not every repository has sources. If the one that matters fails, so does the download.
    subprocess.run([*command, "update"], capture_output=True, check=False)
    return command


def fetch(package: str, destination: Path, work: Path) -> None:
    """Unpacks the package's source, with Debian's patches, as `destination`."""
    download = work / "download"
    shutil.rmtree(download, ignore_errors=True)
    download.mkdir()
    output([*_private_apt(work / "apt"), "source", "--only-source", package], cwd=download)
    next(path for path in download.iterdir() if path.is_dir()).rename(destination)
    shutil.rmtree(download)
