"""A masked model fills a gap, from the words on both sides."""

import re
from collections.abc import Mapping
from html import escape
from typing import Protocol

from lmcourse.tokens import Sentence
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, choice, text_box
from lmcourse.widgets.markup import MAX_TYPED, notice, paragraph, typed_tokens

_BARS = 6
_REACH = 12  # words on each side: even at a piece a letter, BERT has room


class Filling(Protocol):
    def fill(self, sentence: Sentence, position: int, k: int) -> dict[str, float]: ...


def fill_the_mask(
    models: Mapping[str, Filling], text: str = "We must reduce the _ of health care."
) -> Demo:
    """The likeliest words for the first underscore."""
    return Demo(
        "Fill the gap",
        "change only the words after the gap, to `of nuclear war.` say, and watch the answer "
        "change. No left-to-right model could do that.",
        lambda text, model: _draw(model, models[model], text),
        {"text": text_box("Sentence", text), "model": choice(list(models))},
        slow=True,
    )


def _draw(name: str, model: Filling, text: str) -> str:
    sides = re.split(r"_+|\[MASK\]", text[:MAX_TYPED], maxsplit=1)
    if len(sides) < 2:
        return notice("Type an underscore, <code>_</code>, where the gap is.")
    before, after = ([word[:20] for word in typed_tokens(side)] for side in sides)
    before, after = before[-_REACH:], after[:_REACH]
    best = model.fill([*before, "the", *after], len(before), _BARS)
    rows = [(word, p, f"{p:.1%}") for word, p in best.items()]
    return svg.labelled_bars(rows, _BARS, "The likeliest words for the gap") + paragraph(
        f"{escape(name)} gives these {sum(best.values()):.0%} in all."
    )
