"""Random edits of every sort, valid and broken. They know nothing but the text of one file."""

import random
import re
from collections.abc import Callable, Sequence

from bench.edits import text as places
from bench.edits.text import insert

Mutation = Callable[[str, random.Random], str]
Places = Callable[[str], Sequence[int]]

# In each line, @ stands for a random number.
STATEMENTS = (
    "{ volatile int v@ = @; (void)v@; }",
    "{ int unused@; }",
    "{ int unset@; volatile int v@ = unset@; (void)v@; }",
    "{ volatile char narrowed@ = 1@000; (void)narrowed@; }",
    "{ static volatile int calls@; calls@ = calls@ + 1; }",
    "{ volatile int v@ = __LINE__ + __COUNTER__; (void)v@; }",
    "{ const char* volatile s@ = __FILE__; s@ = __func__; (void)s@; }",
    '__asm__ volatile("nop # @");',
    '__asm__ volatile(".warning \\"from the assembler @\\"");',
    "// note @",
)
DECLARATIONS = (
    "static int unused@(void) { return @; }",
    "__attribute__((used)) static int kept@(int x) { return x * @ + __LINE__; }",
    "struct Shape@ { char tag; long size[@ % 7 + 1]; };",
    "typedef unsigned Count@;",
    "int declared@(int);",
    "enum { constant@ = __COUNTER__ };",
    "/* note @ */",
    "\n\n",
    "#ifdef __cplusplus\ntemplate <class T> static T twice@(T x) { return x + x; }\n"
    "__attribute__((used)) static long use@() { return twice@(1) + twice@(2L); }\n#endif",
)
DIRECTIVES = (
    "#define MACRO@ @",
    "#undef NDEBUG",
    "#define NDEBUG",
    "#include <stddef.h>",
    "#include <assert.h>",
    "#include <limits.h>",
    "#if 0\nskipped ' @\n#endif",
    '#if __has_include("absent@.h")\n#error found\n#endif',
    "#line @",
    '#line @ "renamed@.c"',
    "#warning number @",
    '#pragma message("number @")',
    "#pragma once",
    "#pragma pack(2)",
    "#pragma GCC system_header",
    '#pragma GCC diagnostic ignored "-Wunused-function"',
    '#pragma GCC diagnostic warning "-Wconversion"',
    "#pragma unknown@",
)
FAULTS = (
    "undeclared@ = 1;",
    "int missing_semicolon@",
    "}",
    "{",
    "(",
    '"unterminated @',
    "/* unterminated @",
    "#if 1",
    "#endif",
    "#else",
    "#error number @",
    '#include "absent@.h"',
    '__asm__("no_such_instruction@");',
    "\\",
    "\0\xff",
)


def _line(choices: Sequence[str], rng: random.Random) -> str:
    return rng.choice(choices).replace("@", str(rng.randrange(1, 10**6)))


def _add(choices: Sequence[str], find: Places) -> Mutation:
    def mutate(text: str, rng: random.Random) -> str:
        return insert(text, rng.choice(find(text) or [len(text)]), _line(choices, rng) + "\n")

    return mutate


def _replace(pattern: str, replacement: Callable[[str, random.Random], str]) -> Mutation:
    """Replaces one match in the code, as against comments, literals and directives."""

    def mutate(text: str, rng: random.Random) -> str:
        matches = list(re.finditer(pattern, places.code_only(text)))
        if not matches:
            return text
        start, end = rng.choice(matches).span()
        return text[:start] + replacement(text[start:end], rng) + text[end:]

    return mutate


def _drop_line(pattern: str) -> Mutation:
    def mutate(text: str, rng: random.Random) -> str:
        start, end = rng.choice([m.span() for m in re.finditer(pattern, text)] or [(0, 0)])
        return text[:start] + text[end:]

    return mutate


def _after_includes(text: str) -> list[int]:
    return [places.after_includes(text)]


def _first_line_ends(text: str) -> list[int]:
    """The ends of the first declarations, where a checkpoint is likely to stand."""
    start = places.after_includes(text)
    return [place - 1 for place in places.declaration_places(text) if place > start][:3]


def _reword_comment(text: str, rng: random.Random) -> str:
    word = rng.choice(places.comment_words(text) or [range(0)])
    return text[: word.start] + "w" * rng.randrange(len(word) * 2 + 1) + text[word.stop :]


def _empty_body(text: str, rng: random.Random) -> str:
    body = rng.choice(places.bodies(places.code_only(text)) or [range(0)])
    return text[: body.start] + text[body.stop :]


def _grow(text: str, rng: random.Random) -> str:
    padding = f"// {'padding ' * 9}\n" * rng.choice((50, 1000, 15000))
    return insert(text, rng.choice(places.declaration_places(text) or [len(text)]), padding)


def _change_ending(text: str, rng: random.Random) -> str:
    return text.rstrip("\n") + rng.choice(("", "\n\n", "\r\n", "\n// no newline"))


# name: (weight, mutation). Those from "add a fault" on mostly break the file.
MUTATIONS: dict[str, tuple[int, Mutation]] = {
    "add a statement": (24, _add(STATEMENTS, places.statement_places)),
    "add a declaration": (10, _add(DECLARATIONS, places.declaration_places)),
    "add a directive": (8, _add(DIRECTIVES, places.line_starts)),
    "add after the includes": (9, _add(DECLARATIONS + DIRECTIVES, _after_includes)),
    "extend an early line": (4, _add(DECLARATIONS[:-1], _first_line_ends)),
    "add at the top": (1, _add(DECLARATIONS + DIRECTIVES, lambda text: [0])),
    "add at the end": (3, _add(DECLARATIONS + DIRECTIVES, lambda text: [len(text)])),
    "change a digit": (6, _replace(r"\b\d\b", lambda old, rng: str(rng.randrange(1, 10)))),
    "change white space": (3, _replace(r";\n", lambda old, rng: rng.choice(("; ", ";\r\n")))),
    "reword a comment": (5, _reword_comment),
    "empty a body": (4, _empty_body),
    "grow a lot": (2, _grow),
    "change the ending": (2, _change_ending),
    "add a fault": (4, _add(FAULTS, places.line_starts)),
    "add a fault after the includes": (2, _add(FAULTS, _after_includes)),
    "misspell a name": (4, _replace(r"[A-Za-z_]\w{3,}", lambda old, rng: old[:-1])),
    "drop punctuation": (2, _replace(r"[;{}(),]", lambda old, rng: "")),
    "drop a line": (3, _drop_line(r".+\n")),
    "drop a directive": (2, _drop_line(r"(?m)^#.*\n")),
    "truncate": (1, lambda text, rng: text[: rng.randrange(len(text) + 1)]),
}


def mutate(text: str, rng: random.Random) -> tuple[str, str]:
    """The name of a random mutation, and the changed text."""
    weights = [weight for weight, _ in MUTATIONS.values()]
    while True:
        (name,) = rng.choices(list(MUTATIONS), weights)
        if (changed := MUTATIONS[name][1](text, rng)) != text:
            return name, changed
