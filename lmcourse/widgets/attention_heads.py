"""Who looks at whom, in each head of a Transformer."""

import math
from collections.abc import Mapping
from typing import Protocol

from lmcourse.softmax import Array
from lmcourse.tokens import Sentence
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, choice, slider, text_box
from lmcourse.widgets.look import BLUE, GREY, ORANGE
from lmcourse.widgets.markup import clipped, paragraph, typed_tokens

_MOST_WORDS = 14
_LEFT, _TOP, _SIDE = 120, 76, 250
_THUMBNAILS_LEFT, _THUMBNAILS_WIDTH = 430, 360


class Attending(Protocol):
    def attention_weights(self, sentence: Sentence) -> Array:
        """(layers, heads, T, T), over a start marker, the words and perhaps an end marker."""


def attention_by_head(
    models: Mapping[str, Attending], text: str = "We must give our children the schools they need."
) -> Demo:
    """One head's weights in full, beside the other heads of its layer."""
    shapes = {name: model.attention_weights([]).shape for name, model in models.items()}
    chosen = choice(list(models))
    layer = slider("Layer", 1, 1, 2)
    head = slider("Head", 1, 1, 2)

    def fit_sliders(_change: object = None) -> None:
        layer.max, head.max = shapes[chosen.value][:2]

    def draw(text: str, model: str, layer: int, head: int) -> str:
        words = [word[:20] for word in typed_tokens(text)[:_MOST_WORDS]]
        weights = models[model].attention_weights(words)
        heads = weights[min(layer, len(weights)) - 1]
        return _draw(
            ["(start)", *words, "(end)"][: heads.shape[1]], heads, min(head, len(heads)) - 1
        )

    fit_sliders()
    chosen.observe(fit_sliders, "value")
    return Demo(
        "Who looks at whom?",
        "each row is one word's attention, and sums to 1. Find a head that looks at the word "
        "before, and one that rests on the start."
        + (" Then switch models, and watch the upper triangle." if len(models) > 1 else ""),
        draw,
        {"text": text_box("Sentence", text), "model": chosen, "layer": layer, "head": head},
        slow=True,
    )


def _grid(weights: Array, left: float, top: float, side: float, outline: str) -> list[str]:
    cell = side / len(weights)
    return [
        *(
            svg.rect(
                left + j * cell, top + i * cell, cell, cell, BLUE, opacity=float(weight) ** 0.7
            )
            for i, row in enumerate(weights.tolist())
            for j, weight in enumerate(row)
            if weight > 0.02
        ),
        svg.rect(left, top, side, side, "none", stroke=outline, stroke_width=1.5),
    ]


def _draw(tokens: list[str], heads: Array, head: int) -> str:
    cell = _SIDE / len(tokens)
    parts = _grid(heads[head], _LEFT, _TOP, _SIDE, GREY)
    for n, token in enumerate(clipped(token, 11) for token in tokens):
        x = _LEFT + (n + 0.5) * cell
        parts += [
            svg.text(_LEFT - 6, _TOP + (n + 0.5) * cell, token, "end", font_size=14),
            svg.text(
                x,
                _TOP - 8,
                token,
                "start",
                font_size=14,
                transform=f"rotate(-50 {x:.0f} {_TOP - 8})",
            ),
        ]
    parts.append(
        svg.text(_THUMBNAILS_LEFT, _TOP - 12, "The heads of this layer", "start", font_weight=600)
    )
    rows = math.ceil(math.sqrt(len(heads)) / 1.2)
    columns = math.ceil(len(heads) / rows)
    side = min(_SIDE / rows - 22, _THUMBNAILS_WIDTH / columns - 10)
    for n, weights in enumerate(heads):
        left, top = _THUMBNAILS_LEFT + n % columns * (side + 10), _TOP + n // columns * (side + 24)
        parts += _grid(weights, left, top, side, ORANGE if n == head else GREY)
        parts.append(svg.text(left + side / 2, top + side + 11, str(n + 1)))
    return svg.picture(_TOP + _SIDE + 6, "The attention weights of one head", parts) + paragraph(
        "A row is a query and a column is a key. More colour is more weight."
    )
