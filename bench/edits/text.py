"""Finds places in C and C++ text, by heuristics. The compiler has the last word on an edit."""

import re
from pathlib import Path

COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
DIRECTIVE = r"(?m:^[ \t]*#(?:\\\n|/\*(?s:.*?)\*/|[^\n])*)"
NOT_CODE = re.compile(f"{DIRECTIVE}|{COMMENT}|{LITERAL}")
BODY_OR_BRACE = re.compile(r"(?P<body>\)(?:\s*(?:const|noexcept|override|final))*\s*\{)|[{}]")


def read(path: Path) -> str:
    """Latin-1 keeps every byte as it is."""
    return path.read_bytes().decode("latin-1")


def write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("latin-1"))


def insert(text: str, offset: int, addition: str) -> str:
    return text[:offset] + addition + text[offset:]


def code_only(text: str) -> str:
    """The text with comments, literals and directives blanked, and every offset unchanged."""
    return NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def bodies(code: str) -> list[range]:
    """What lies between the braces of each outermost function body, given `code_only` text."""
    found = []
    start = depth = 0
    for match in BODY_OR_BRACE.finditer(code):
        if depth > 0:
            depth += -1 if match[0] == "}" else 1
            if depth == 0:
                found.append(range(start, match.start()))
        elif match["body"]:
            start, depth = match.end(), 1
    return found


def statement_places(text: str) -> list[int]:
    """In each function body, where its first line starts, or just after the brace if none does."""
    code = code_only(text)
    places = []
    for body in bodies(code):
        rest_of_line = re.compile(r"[ \t\r]*\n").match(code, body.start)
        places.append(rest_of_line.end() if rest_of_line else body.start)
    return places


def declaration_places(text: str) -> list[int]:
    """The starts of lines that follow a declaration, outside function bodies."""
    code = code_only(text)
    inside = bytearray(len(code) + 1)
    for body in bodies(code):
        inside[body.start : body.stop + 1] = b"\1" * (len(body) + 1)
    return [m.end() for m in re.finditer(r"[;}][ \t\r]*\n", code) if not inside[m.end()]]


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def after_includes(text: str) -> int:
    """The start of the line after the last #include that precedes every function body."""
    first_body = next((body.start for body in bodies(code_only(text))), len(text))
    ends = [match.end() for match in re.finditer(r"(?m)^\s*#\s*include.*\n", text[:first_body])]
    return ends[-1] if ends else 0


def comment_words(text: str) -> list[range]:
    """Words in comments that end their line, so that changing one moves no code."""
    words = []
    for match in NOT_CODE.finditer(text):
        if match[0].startswith("/") and text[match.end() : match.end() + 1] == "\n":
            inner = re.compile(r"[A-Za-z]{3,}").finditer(text, match.start(), match.end())
            words += [range(*word.span()) for word in inner]
    return words
