"""One unit of an LSTM, word by word."""

import math
from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

from lmcourse.model import Floats
from lmcourse.widgets.frame import Demo, choice, text_box
from lmcourse.widgets.markup import clipped, notice, paragraph, shaded_cell, table, typed_tokens

if TYPE_CHECKING:
    from lmcourse.neural.recurrent import RecurrentLM

_MOST_WORDS = 33
_PER_LINE = 11


def gates_along(
    model: "RecurrentLM",
    units: Mapping[str, int],
    text: str = "If we work together for the good of our children, we will win the future.",
) -> Demo:
    """The gates and the memory of some named units."""
    from lmcourse.neural.inspection import gate_values

    def draw(text: str, unit: str) -> str:
        words = typed_tokens(text)[:_MOST_WORDS]
        if not words:
            return notice("Type a sentence for the model to read.")
        values = {name: rows[:, units[unit]] for name, rows in gate_values(model, words).items()}
        return f'<div class="lm-large">{_tables(words, values)}</div>' + paragraph(
            f"Unit {units[unit]} ({escape(unit)}), on reading each word. A gate at 1 is wide open."
        )

    return Demo(
        "Inside one memory cell",
        "find the words at which the memory jumps, and see which gate did it. Then change the "
        "sentence, and see how long the unit can hold on.",
        draw,
        {"text": text_box("Sentence", text), "unit": choice(list(units))},
    )


def _tables(words: list[str], values: Mapping[str, Floats]) -> str:
    scales = {name: max(abs(row).max(), 1) for name, row in values.items()}
    each = math.ceil(len(words) / math.ceil(len(words) / _PER_LINE))
    lines = (slice(start, start + each) for start in range(0, len(words), each))
    return "".join(
        table(
            [clipped(word, 9) for word in words[line]],
            {
                name: [shaded_cell(f"{value:.1f}", value / scales[name]) for value in row[line]]
                for name, row in values.items()
            },
        )
        for line in lines
    )
