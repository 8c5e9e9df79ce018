"""A run of random edits on one compile's files, as an editor would save them."""

import enum
import os
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.edits import text
from bench.edits.mutations import mutate


class Save(enum.Enum):
    IN_PLACE = "in place"
    BY_RENAME = "by rename"
    KEEPING_MTIME = "in place, keeping its mtime"


@dataclass(frozen=True)
class Edit:
    name: str
    file: Path
    before: str
    after: str
    save: Save

    def apply(self) -> None:
        old = self.file.stat()
        if self.save is Save.BY_RENAME:
            temporary = self.file.with_name(f"{self.file.name}.new")
            text.write(temporary, self.after)
            temporary.replace(self.file)
        else:
            text.write(self.file, self.after)
        if self.save is Save.KEEPING_MTIME:
            os.utime(self.file, ns=(old.st_atime_ns, old.st_mtime_ns))


class History:
    """`with` puts the files back as they were."""

    def __init__(self, source: Path, headers: Sequence[Path], rng: random.Random) -> None:
        self.edits: list[Edit] = []
        self._rng = rng
        self._source = source
        # People edit the same header again and again, and checkpoints are placed for that.
        self._headers = rng.sample(headers, min(2, len(headers)))
        self._header_share = rng.choice((0, 0.2, 0.8)) if headers else 0
        self._undoable: list[Edit] = []

    def __enter__(self) -> "History":
        return self

    def __exit__(self, *_: object) -> None:
        for file, first in {edit.file: edit for edit in reversed(self.edits)}.items():
            text.write(file, first.before)

    def edit(self, broken: bool) -> None:
        """Makes one more edit. If the code is `broken`, that is most often a step back."""
        rng = self._rng
        (save,) = rng.choices(list(Save), (5, 4, 1))
        if self._undoable and rng.random() < (0.85 if broken else 0.05):
            last = self._undoable.pop()
            edit = Edit("revert", last.file, last.after, last.before, save)
            if broken and rng.random() < 0.7:  # A fix is seldom the very text of before.
                name, after = mutate(last.before, rng)
                edit = Edit(f"revert, and {name}", last.file, last.after, after, save)
                self._undoable.append(Edit(name, last.file, last.before, after, save))
        else:
            file = rng.choice(self._headers) if rng.random() < self._header_share else self._source
            before = text.read(file)
            name, after = mutate(before, rng)
            edit = Edit(name, file, before, after, save)
            self._undoable.append(edit)
        self.edits.append(edit)
        edit.apply()
