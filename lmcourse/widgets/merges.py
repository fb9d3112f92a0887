"""Byte-pair encoding, one merge at a time."""

from collections.abc import Sequence
from html import escape

from lmcourse.bpe import Pair, segment
from lmcourse.widgets.frame import Demo, stops, text_box
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import code, counted, paragraph, typed_tokens

_STOPS = (*range(21), 30, 50, 100, 200, 300, 500, 1000, 1500, 2000)
_MAX_WORDS, _MAX_LETTERS = 14, 40


def merge_by_merge(
    merges: Sequence[Pair], text: str = "the nation is unfriending cryptocurrencies"
) -> Demo:
    """Any text, cut into pieces by the first so many of some learnt merges."""
    counts = sorted({min(stop, len(merges)) for stop in _STOPS})
    return Demo(
        "From letters to words",
        "step through the first merges with the arrow keys, then go to the far end. Common words "
        "become one piece, and new ones stay in several. Then type your own name.",
        lambda text, count: _draw(typed_tokens(text)[:_MAX_WORDS], merges[:count]),
        {
            "text": text_box("Text", text),
            "count": stops("Merges", counts[min(3, len(counts) - 1)], counts),
        },
    )


def _draw(words: list[str], merges: Sequence[Pair]) -> str:
    newest = "".join(merges[-1]) if merges else ""
    words = [word[:_MAX_LETTERS] for word in words]
    pieces = [segment(word, (pair for pair in merges if "".join(pair) in word)) for word in words]
    boxes = ("".join(_box(piece, piece == newest) for piece in word) for word in pieces)
    shown = "".join(f'<span style="margin:3px 14px 3px 0">{word}</span>' for word in boxes)
    latest = (
        f"The last merge joined {code(merges[-1][:1])} and {code(merges[-1][1:])}. "
        if merges
        else ""
    )
    return f'<div class="lm-sample lm-large">{shown}</div>' + paragraph(
        f"{latest}This text has {counted(len(words), 'word')}, and is now "
        f"<b>{counted(sum(map(len, pieces)), 'piece')}</b>."
    )


def _box(piece: str, is_newest: bool) -> str:
    colour, width = (ORANGE, 3) if is_newest else (BLUE, 1)
    style = f"border:{width}px solid {colour};background:{colour}22;border-radius:4px"
    style += ";display:inline-block;padding:1px 4px;margin:1px"
    return f'<span style="{style}">{escape(piece)}</span>'
