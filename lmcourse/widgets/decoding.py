"""Temperature and top-k: what they do to one distribution, and to whole sentences."""

from collections.abc import Callable

import numpy as np

from lmcourse.decoding import Reshaped, temper
from lmcourse.model import Floats, LanguageModel
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, PressCounter, stops, text_box
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import code, paragraph, typed_tokens

_TEMPERATURES = (0.05, 0.3, 0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3)
_WORDS = 6
_SAMPLES = 2
_NEW_WORDS = 20

Reshape = Callable[[Floats, float, int], Floats]


def decoding_dials(
    model: LanguageModel, text: str = "we will", reshape: Reshape | None = None
) -> Demo:
    """`reshape(probs, temperature, k)` may be a student's own `temper`."""
    V = len(model.vocab)
    sizes = [k for k in (1, 2, 3, 5, 10, 40, 200) if k < V] + [V]
    return Demo(
        "Safe, or surprising?",
        "lower the temperature until the sentences are dull, and raise it until they are "
        "nonsense. Then see whether a small k can rescue a high temperature.",
        lambda text, temperature, k, again: _draw(
            Reshaped(model, lambda probs: (reshape or temper)(probs, temperature, k)),
            typed_tokens(text)[-30:],
            np.random.default_rng(again),
        ),
        {
            "text": text_box("So far", text),
            "temperature": stops("Temperature", 0.7, _TEMPERATURES),
            "k": stops("k", V, sizes),
            "again": PressCounter("Draw again"),
        },
        borrowed=reshape is not None,
    )


def _draw(reshaped: Reshaped, history: list[str], rng: np.random.Generator) -> str:
    before = reshaped.model.next_distribution(history)
    after = reshaped.next_distribution(history)
    order = np.argsort(-before, kind="stable")
    groups = [(reshaped.vocab.words[index], [index], BLUE) for index in order[:_WORDS]]
    groups.append((f"{len(order[_WORDS:]):,} other words", list(order[_WORDS:]), ORANGE))
    rows = [(label, before[ids].sum(), after[ids].sum(), colour) for label, ids, colour in groups]
    longest = len(history) + _NEW_WORDS
    samples = [reshaped.sample(rng, prefix=history, max_length=longest) for _ in range(_SAMPLES)]
    return (
        svg.before_and_after(rows, _WORDS + 1, "The next word, before and after reshaping")
        + paragraph("Thin grey bars are the model's own probabilities. Two draws:")
        + "".join(paragraph(code([*s, "…"] if len(s) == longest else s)) for s in samples)
    )
