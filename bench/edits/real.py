"""Edits as a programmer makes them, which the plain compiler accepts and which reach the object."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.edits import text
from bench.harness.process import BenchError

ATTEMPTS = 8

_serials = itertools.count(1)


@dataclass(frozen=True)
class Addition:
    places: Callable[[str], list[int]]
    line: str
    """With NAME and NUMBER for what differs each time."""

    def fresh(self) -> tuple[str, str]:
        """A name that no edit has had yet, and the line with it."""
        serial = next(_serials)
        name = f"added_{serial}_here"
        return name, self.line.replace("NAME", name).replace("NUMBER", str(serial))


STATEMENT = Addition(text.statement_places, "  { volatile int NAME = NUMBER; (void)NAME; }\n")
FUNCTION = Addition(
    text.declaration_places, "__attribute__((used)) static inline int NAME() { return NUMBER; }\n"
)


def add(addition: Addition, file: Path, rng: random.Random, plain: Callable[[], bytes]) -> bool:
    """Adds a line at a random place. False, with the file as it was, if no place will do.

    `plain` builds with the plain compiler and -g, and gives an object. The new name must be in it,
    which rules out places that are switched off or never instantiated.
    """
    before = text.read(file)
    places = addition.places(before)
    for place in rng.sample(places, min(ATTEMPTS, len(places))):
        name, line = addition.fresh()
        text.write(file, text.insert(before, place, line))
        try:
            if name.encode() in plain():
                return True
        except BenchError:
            continue
    if places:
        text.write(file, before)
    return False


def reword_comment(file: Path, rng: random.Random) -> None:
    before = text.read(file)
    word = rng.choice(text.comment_words(before))
    text.write(file, f"{before[: word.start]}reworded{next(_serials)}{before[word.stop :]}")


def save_again(file: Path) -> None:
    """Makes the file as new to the next compile as it is when an editor has just saved it."""
    file.write_bytes(file.read_bytes())
