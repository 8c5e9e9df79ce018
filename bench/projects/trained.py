"""The programs that `tune` trains: an input to train each on, and another to measure it on."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.projects.catalog import REPOSITORY
from bench.projects.project import Project

WORKLOADS = REPOSITORY / "bench/workloads"

Arguments = tuple[str, ...]


@dataclass(frozen=True)
class Runs:
    training: Arguments
    measured: Arguments


@dataclass(frozen=True)
class Trained:
    left_out: tuple[str, ...]
    """Sources with a `main` of their own."""
    runs: Callable[[Project], Runs]


def _lua(_: Project) -> Runs:
    return Runs((str(WORKLOADS / "mixed.lua"), "2"), (str(WORKLOADS / "stock.lua"), "4"))


def _sqlite(_: Project) -> Runs:
    def reading(name: str) -> Arguments:
        return "-bail", ":memory:", f".read '{WORKLOADS / name}'"

    return Runs(reading("orders.sql"), reading("library.sql"))


def _write_yaml(path: Path, entries: int, seed: int) -> Arguments:
    """Nested maps and sequences, in block and flow style. The seed also sets their shares."""
    rng = random.Random(seed)
    shares = [rng.uniform(1, 3) for _ in range(5)]

    def scalar() -> str:
        word = "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 12)))
        return rng.choice([word, str(rng.randrange(10**6)), f'"{word} \\t{word}"', f"{word} x"])

    def entry(number: int, depth: int) -> str:
        indent = "  " * depth
        items = [scalar() for _ in range(rng.randint(1, 5))]
        kind = rng.choices(range(5), shares)[0] if depth < 3 else 0
        if kind == 4:
            value = "\n" + "".join(entry(each, depth + 1) for each in range(len(items)))
        else:
            value = [
                f" {items[0]}\n",
                f" [{', '.join(items)}]  # {number}\n",
                "\n" + "".join(f"{indent}  - {item}\n" for item in items),
                f" {{{', '.join(f'k{n}: {item}' for n, item in enumerate(items))}}}\n",
            ][kind]
        return f"{indent}key{number}:{value}"

    path.write_text("".join(entry(number, 0) for number in range(entries)))
    return (str(path),)


def _yaml(project: Project) -> Runs:
    folder = project.root
    return Runs(_write_yaml(folder / "a.yaml", 1000, 1), _write_yaml(folder / "b.yaml", 4000, 2))


TRAINED = {
    "lua": Trained(("luac.c",), _lua),
    "sqlite": Trained((), _sqlite),
    "yaml-cpp": Trained(("read.cpp", "sandbox.cpp"), _yaml),
}
