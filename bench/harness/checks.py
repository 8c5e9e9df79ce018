"""What makes a figure count: the objects are the plain compiler's, and the jobs were what they
were meant to be. A fault of cairn fails the run; a peer's is only reported."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from bench.harness import report
from bench.harness.build import Build, Objects
from bench.harness.tools import Cache, Cairn, Tool


class Checks:
    def __init__(self) -> None:
        self.compared: Counter[str] = Counter()
        self.different: Counter[str] = Counter()
        self.failures: list[str] = []
        self.remarks: list[str] = []

    def fail(self, message: str) -> None:
        report.progress(f"FAILED: {message}")
        self.failures.append(message)

    def count_comparison(self, tool: Tool, same: bool) -> None:
        self.compared[tool.name] += 1
        self.different[tool.name] += not same

    def compare(self, tool: Tool, build: Build, expected: Objects) -> None:
        """Compares the objects that `tool` has just written with the plain compiler's."""
        for compile_, actual in build.objects(list(expected)).items():
            same = actual == expected[compile_]
            self.count_comparison(tool, same)
            if not same and isinstance(tool, Cairn):
                self.fail(f"{build.label}: {build.target(compile_)} is not the plain compiler's")

    @contextlib.contextmanager
    def expect(self, tool: Tool, what: str, **counts: int) -> Iterator[None]:
        """Checks by how much the block raises the tool's counters. No job may bypass."""
        before = tool.counters()
        yield
        raised = tool.counters() - before
        for name, wanted in ({"bypasses": 0} | counts).items():
            if (got := getattr(raised, name)) != wanted:
                message = f"{what}: {tool.name} counted {got} {name}, not {wanted}"
                if isinstance(tool, Cairn):
                    self.fail(message)
                elif isinstance(tool, Cache):
                    self.remarks.append(message)

    def summarize(self) -> bool:
        rows = [[name, count, self.different[name]] for name, count in self.compared.items()]
        report.table("Results against the plain compiler's", ["tool", "compared", "differ"], rows)
        print()
        for line in dict.fromkeys(self.remarks + [f"FAILED: {f}" for f in self.failures]):
            print(f"- {line}")
        print(f"{len(self.failures)} checks failed." if self.failures else "All checks pass.")
        return not self.failures
