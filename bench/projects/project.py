"""A project is a folder and a list of compiles."""

import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Compile:
    source: Path
    flags: tuple[str, ...]
    """What the source needs, for either compiler. Optimization and outputs are the build's."""

    @property
    def is_cxx(self) -> bool:
        return self.source.suffix != ".c"


@dataclass(frozen=True)
class Project:
    name: str
    root: Path
    """Holds `source`, and any generated headers beside it."""
    compiles: tuple[Compile, ...]

    def name_of(self, file: Path) -> str:
        return str(file.relative_to(self.root)).removeprefix("source/")

    def copy_to(self, root: Path) -> "Project":
        shutil.copytree(self.root, root, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        compiles = (
            Compile(
                root / compile_.source.relative_to(self.root),
                tuple(flag.replace(str(self.root), str(root)) for flag in compile_.flags),
            )
            for compile_ in self.compiles
        )
        return Project(self.name, root, tuple(compiles))
