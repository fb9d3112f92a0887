"""Words and boxes that wrap: as large as their room allows, and cut only when they must be.

Lengths are in ems of the prose. A projector's screen is `WIDTH` wide, and has 29 under a
title, of which a row of controls takes 2 and a line of a caption 1.3.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from lmcourse.tokens import tokenise
from lmcourse.widgets import lettering
from lmcourse.widgets.markup import aside, part_of

WIDTH = 47
LINE = 1.3
_SIZES = (2.4, 2.0, 1.8, 1.6, 1.45, 1.3, 1.15, 1.0)
_LONGEST_PIECE = 8  # characters, in text that has no spaces
_NOTE = 14  # the width of what is said of a cut


@dataclass(frozen=True)
class Fit:
    size: float
    count: int  # no row shows more items than this
    height: float

    def block(self, html: str) -> str:
        """At the projector it is as high as its room, so that nothing under it moves."""
        sizes = f"--lm-size:{self.size};--lm-room:{self.height}"
        return f'<div class="lm-room" style="{sizes}"><div>{html}</div></div>'


def fit(
    rows: Sequence[Sequence[float]],
    height: float,
    *,
    line: float = LINE,
    gap: float = 0,
    indent: float = 0,
    note: float = 0,
    largest: float = 2,
) -> Fit:
    """For rows of items of these widths, each of which starts a new line.

    `gap` is the further height of each row, and `note` the width of what ends one that is cut.
    """
    longest = max(map(len, rows), default=0)

    def overflows(size: float, count: int) -> bool:
        shown = [row if len(row) <= count else [*row[:count], note] for row in rows]
        heights = [gap + line * len(lines(row, WIDTH / size - indent)) for row in shown]
        return size * sum(heights) > height

    widest = max((width for row in rows for width in row), default=0)
    for size in _SIZES:
        if size <= largest and size * (widest + indent) <= WIDTH and not overflows(size, longest):
            return Fit(size, longest, height)
    too_many = bisect_left(range(longest + 1), True, key=lambda count: overflows(1, count))
    return Fit(1, max(too_many - 1, 1), height)


def lines(widths: Sequence[float], room: float) -> list[range]:
    """The places of the items on each line. No items still take one line."""
    starts = [0]
    used = 0.0
    for at, width in enumerate(widths):
        if used and used + width > room:
            starts.append(at)
            used = 0
        used += width
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(widths)])]


def in_reading_order(words: Sequence[str], boxes: Sequence[str], note: str = "") -> str:
    """The box of each word, wrapped as the words would be."""
    stretches = (
        f'<span dir="{way}">{"".join(boxes[at] for at in places)}</span>'
        for way, places in lettering.runs(words)
    )
    return f'<div dir="{lettering.direction(words)}">{"".join(stretches)}{note}</div>'


def passages(
    texts: Sequence[str],
    height: float,
    *,
    gap: float = 0,
    indent: float = 0,
    leads: Sequence[float] = (),
    largest: float = 2,
) -> tuple[Fit, list[str]]:
    """Texts that share a room, as HTML. One that is cut ends by saying so.

    `leads` has the width of what stands before each, on its first line.
    """
    pieces = [list(_pieces(text)) for text in texts]
    widths = [list(map(lettering.width, each)) for each in pieces]
    for row, lead in zip(widths, leads):
        row[:1] = [lead + sum(row[:1])]
    room = fit(widths, height, gap=gap, indent=indent, note=_NOTE, largest=largest)
    return room, [_cut(text, "".join(each[: room.count])) for text, each in zip(texts, pieces)]


def _pieces(text: str) -> Iterator[str]:
    for word in re.findall(r"\s*\S+\s*|\s+", text):
        if lettering.width(word) < _NOTE:
            yield word
            continue
        signs = list(lettering.characters(word))
        for n in range(math.ceil(len(signs) / _LONGEST_PIECE)):
            yield "".join(signs[n * _LONGEST_PIECE : (n + 1) * _LONGEST_PIECE])


def _cut(text: str, start: str) -> str:
    if start == text:
        return escape(text)
    shown, whole = len(tokenise(start)), len(tokenise(text))
    said = part_of(shown, whole) if shown < whole else part_of(len(start), len(text), "character")
    return f"{escape(start)}…{aside(said)}"
