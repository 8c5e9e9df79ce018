"""Draws the README's chart from the table of function reuse in docs/benchmarks.md:

python3 -m bench.chart >docs/edits.svg
"""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

FIGURES = Path(__file__).resolve().parents[1] / "docs/benchmarks.md"
ROW = re.compile(r"(?m)^\| (\S+) `-O2 -g` \| ([\d.]+ m?s) \| ([\d.]+ m?s) \| ([\d.]+)x")

WIDTH, LEFT, LONGEST_BAR, TOP, ROW_HEIGHT = 680, 110, 380, 62, 28


@dataclass(frozen=True)
class Edit:
    project: str
    plain: str
    cairn: str
    gain: str


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def draw(edits: list[Edit]) -> str:
    edits = sorted(edits, key=lambda edit: -float(edit.gain))
    scale = LONGEST_BAR / float(edits[0].gain)
    bottom = TOP + ROW_HEIGHT * len(edits)
    title = "Recompiling a file after a function is edited: times faster than clang 22"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 26}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(12, 22, title, ' font-weight="bold"'),
        _text(12, 42, "-O2 -g, CAIRN_MODE=functions; medians of random edits", ' fill="#555"'),
    ]
    for number, edit in enumerate(edits):
        y, length = TOP + ROW_HEIGHT * number, scale * float(edit.gain)
        lines += [
            _text(LEFT - 8, y + 14, edit.project, ' text-anchor="end"'),
            f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="19" fill="#3572a5"/>',
            _text(LEFT + length + 8, y + 14, f"{edit.gain}x  ({edit.plain} to {edit.cairn})"),
        ]
    lines += [
        f'<path d="M{LEFT + scale:.0f} {TOP - 6}V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        _text(LEFT + scale, bottom + 15, "clang", ' text-anchor="middle"'),
        "</svg>",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(draw([Edit(*row) for row in ROW.findall(FIGURES.read_text())]))
