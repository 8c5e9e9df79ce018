"""A project's history: revisions that edit function bodies, and now and then a common header."""

import functools
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.edits import real, text
from bench.harness.build import DEBUG, Build, inputs_of
from bench.harness.process import BenchError
from bench.harness.tools import Tool
from bench.projects.project import Compile, Project

# Fewer would mean a header of macros alone, or edits that are all in one place.
LEAST_DECLARATIONS = 8
BODIES_PER_REVISION = 3
REVISIONS_PER_HEADER_EDIT = 3


@dataclass(frozen=True)
class Revision:
    texts: dict[Path, str]
    compiles: tuple[Compile, ...]
    """Those that a build tool would run again."""

    def apply(self) -> None:
        for file, contents in self.texts.items():
            text.write(file, contents)


def common_header(project: Project) -> tuple[Path, Project]:
    """The most included header, and the project cut down to its includers."""
    includers = defaultdict(list)
    for compile_ in project.compiles:
        for file in inputs_of(compile_)[1:]:
            if file.is_relative_to(project.root / "source"):
                includers[file].append(compile_)
    for header in sorted(includers, key=lambda file: -len(includers[file])):
        contents = text.read(header)
        places = text.declaration_places(contents)
        if len(places) >= LEAST_DECLARATIONS and text.comment_words(contents):
            return header, Project(project.name, project.root, tuple(includers[header]))
    raise BenchError(f"{project.name} has no header to edit. Leave it out of --projects.")


def _compile(build: Build, compile_: Compile) -> bytes:
    build.time_command(Tool(), compile_)
    return build.object_file(compile_).read_bytes()


def invent(project: Project, count: int, rng: random.Random) -> list[Revision]:
    """The project as it is, and `count` revisions. The files are left as they were."""
    build = Build(project, DEBUG)
    header, includers = common_header(project)
    witness = min(includers.compiles, key=lambda compile_: compile_.source.stat().st_size)
    files = [header, *(compile_.source for compile_ in project.compiles)]
    revisions = [Revision({file: text.read(file) for file in files}, project.compiles)]
    for number in range(1, count + 1):
        chosen = rng.sample(project.compiles, min(BODIES_PER_REVISION, len(project.compiles)))
        compiles = [
            c
            for c in chosen
            if real.add(real.STATEMENT, c.source, rng, functools.partial(_compile, build, c))
        ]
        edited = [compile_.source for compile_ in compiles]
        if number % REVISIONS_PER_HEADER_EDIT == 0:
            if not real.add(real.FUNCTION, header, rng, lambda: _compile(build, witness)):
                raise BenchError(f"found no place for a function in {header}. Try another --seed.")
            edited.append(header)
            compiles += includers.compiles
        texts = {file: text.read(file) for file in edited}
        revisions.append(Revision(texts, tuple(dict.fromkeys(compiles))))
    revisions[0].apply()
    return [revision for revision in revisions if revision.compiles]
