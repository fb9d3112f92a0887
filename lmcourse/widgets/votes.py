"""A log-linear model's features vote: weights, then logits, then probabilities."""

from collections.abc import Sequence
from html import escape

import numpy as np

from lmcourse.log_linear import LogLinearLM
from lmcourse.softmax import softmax
from lmcourse.widgets.frame import Demo, text_box, tick_box
from lmcourse.widgets.markup import clipped, paragraph, shaded_cell, table, typed_tokens

_WORDS = 7
_MOST_ROWS = 12
_DARKEST = 6.0


def feature_votes(model: LogLinearLM, text: str = "we must keep working") -> Demo:
    """The weights of the active features, for the words that they favour most."""
    kinds = list(dict.fromkeys(map(_kind, model.rows)))[:_MOST_ROWS]
    return Demo(
        "Features cast their votes",
        "untick the features one at a time, and watch the likeliest words change. Then type "
        '`we are busy glorping`, and `he said, "we will win.` with no closing mark.',
        lambda text, **ticks: _draw(
            model, typed_tokens(text), [kind for kind, on in zip(kinds, ticks.values()) if on]
        ),
        {"text": text_box("So far", text)} | {f"use {kind}": tick_box(kind) for kind in kinds},
    )


def _kind(feature: str) -> str:
    return feature.partition("=")[0]


def _draw(model: LogLinearLM, history: list[str], kinds: Sequence[str]) -> str:
    active = {name: row for name, row in model.active(history).items() if _kind(name) in kinds}
    votes = model.weights[list(active.values())].astype(np.float64)
    logits = votes.sum(0)
    probs = softmax(logits)
    top = np.argsort(-probs, kind="stable")[:_WORDS]
    rows = {
        escape(clipped(name, 24)): [shaded_cell(f"{v:+.1f}", v / _DARKEST) for v in row[top]]
        for name, row in zip(list(active)[:_MOST_ROWS], votes)
    }
    rows["<b>sum: the logit</b>"] = [shaded_cell(f"{z:.1f}", 0) for z in logits[top]]
    rows["<b>probability</b>"] = [shaded_cell(f"{p:.3f}", 0) for p in probs[top]]
    return table([clipped(word, 12) for word in model.vocab.decode(top)], rows) + paragraph(
        f"Blue is a vote for a word and orange a vote against. The other "
        f"{len(probs) - len(top):,} words share {max(1 - probs[top].sum(), 0):.0%}."
    )
