"""One sentence, scored and continued by several models side by side."""

import math
from collections.abc import Mapping
from functools import partial
from html import escape

import numpy as np

from lmcourse.characters import SpellingModel, UnknownWords, count_characters
from lmcourse.decoding import Reshaped, temper
from lmcourse.model import Floats, LanguageModel
from lmcourse.tokens import UNK
from lmcourse.widgets.frame import Demo, PressCounter, text_box
from lmcourse.widgets.look import BLUE, GREEN
from lmcourse.widgets.markup import clipped, notice, paragraph, typed_tokens

_MOST_WORDS = 20
_NEW_WORDS = 4
_TEMPERATURE = 0.6


def side_by_side(
    models: Mapping[str, LanguageModel], text: str = "If we want our children to succeed, we must"
) -> Demo:
    """The bits that each model spends on the words so far, and how it would go on."""
    spelling = SpellingModel([sorted({word for model in models.values() for word in model.vocab})])
    vocabs = {model.vocab.words: model.vocab for model in models.values()}
    spellers = {words: UnknownWords(vocab, spelling) for words, vocab in vocabs.items()}
    speller_of = {name: spellers[model.vocab.words] for name, model in models.items()}

    def draw(text: str, again: int) -> str:
        words = [word[:30] for word in typed_tokens(text)[-_MOST_WORDS:]]
        if not words:
            return notice("Type the start of a sentence.")
        costs = {name: _bits(model, speller_of[name], words) for name, model in models.items()}
        rows = (_row(name, costs, _ending(model, words, again)) for name, model in models.items())
        return f'<div class="lm-contest lm-large">{"".join(rows)}</div>' + paragraph(
            "Bars are bits per character for the words so far: shorter is better. Unknown words "
            "pay for their spelling."
        )

    return Demo(
        "Every model, side by side",
        "ask the room for the start of a sentence. Then ask for one that no president would say.",
        draw,
        {"text": text_box("So far", text), "again": PressCounter("Draw again")},
    )


def _bits(model: LanguageModel, speller: UnknownWords, words: list[str]) -> float:
    spelt = speller.log_probs([word for word in words if word not in model.vocab]).sum()
    nats = -model.token_log_probs([words])[:-1].sum() - spelt  # the sentence has not ended
    return float(nats / math.log(2) / count_characters([words]))


def _without_unk(unk: int, probs: Floats) -> Floats:
    return temper(np.where(np.arange(len(probs)) == unk, 0, probs), _TEMPERATURE)


def _ending(model: LanguageModel, words: list[str], seed: int) -> list[str]:
    writer = Reshaped(model, partial(_without_unk, model.vocab.index(UNK)))
    longest = len(words) + _NEW_WORDS
    return writer.sample(np.random.default_rng(seed), prefix=words, max_length=longest)[
        len(words) :
    ]


def _row(name: str, costs: Mapping[str, float], ending: list[str]) -> str:
    colour = GREEN if costs[name] == min(costs.values()) else BLUE
    width = 75 * min(costs[name] / max(*costs.values(), 1e-9), 1)
    bar = f'<i style="width:{width:.0f}%;background:{colour}"></i>{costs[name]:.2f}'
    words = escape(clipped(" ".join(ending), 60)) or "(ends here)"
    return f"<b>{escape(name)}</b><span>{bar}</span><span>… {words}</span>"
