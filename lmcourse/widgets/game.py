"""The guessing game: the reader and a model bet on the next word."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from statistics import fmean

import numpy as np

from lmcourse.categorical import normalised
from lmcourse.model import LanguageModel
from lmcourse.tokens import Sentence
from lmcourse.widgets.frame import Demo, button, choice
from lmcourse.widgets.markup import clipped, code, counted, notice, paragraph

_OPTIONS = 4
_ROUNDS = 100
_FLOOR = 1e-12  # an unsmoothed model may rule out every option
_BETS = {"A hunch: 40%": 0.4, "Fairly sure: 70%": 0.7, "Certain: 97%": 0.97}


@dataclass(frozen=True)
class Round:
    history: list[str]
    truth: str
    model_bets: dict[str, float]  # over the options, in alphabetical order


def guessing_game(model: LanguageModel, sentences: Sequence[Sentence], seed: int = 0) -> Demo:
    """Rounds from held-out sentences. The wrong options are drawn from the rest of that text."""
    rounds = _rounds(model, sentences, np.random.default_rng(seed))
    played: list[tuple[Round, float]] = []
    bet = choice(list(_BETS))

    def current() -> Round:
        return rounds[len(played) % len(rounds)]

    def pick(index: int) -> None:
        stake = _BETS[bet.value]
        is_right = list(current().model_bets)[index] == current().truth
        played.append((current(), stake if is_right else (1 - stake) / (_OPTIONS - 1)))
        demo.redraw()

    buttons = [button("", partial(pick, n)) for n in range(_OPTIONS)]

    def draw(bet: str) -> str:
        for each, word in zip(buttons, current().model_bets):
            each.description = clipped(word, 20)
        return _score(played) + _question(current(), _BETS[bet])

    demo = Demo(
        "You against the model",
        "say how sure you are, then press the word that you think comes next. Play ten rounds. "
        "Is it wise to be certain?",
        draw,
        {"bet": bet},
        below=buttons,
    )
    return demo


def _rounds(
    model: LanguageModel, sentences: Sequence[Sentence], rng: np.random.Generator
) -> list[Round]:
    places = [
        (sentence, at)
        for sentence in sentences
        for at, word in enumerate(sentence[:30])
        if at >= 3 and word.isalpha() and word in model.vocab
    ]
    if len({sentence[at] for sentence, at in places}) < _OPTIONS:
        raise ValueError("There are too few known words to play with. Give more sentences.")
    frequency = Counter(sentence[at] for sentence, at in places)
    rounds = []
    for index in rng.permutation(len(places))[:_ROUNDS]:
        sentence, at = places[index]
        history = list(sentence[:at])
        likely = model.next_distribution(sentence[:at])
        options = {sentence[at]}
        while len(options) < _OPTIONS:
            other, position = places[rng.integers(len(places))]
            options.add(other[position])
        # The wrong options were drawn by their frequency, so merely being common is no evidence.
        bets = {w: (likely[model.vocab.index(w)] + _FLOOR) / frequency[w] for w in sorted(options)}
        rounds.append(Round(history, sentence[at], normalised(bets)))
    return rounds


def _score(played: list[tuple[Round, float]]) -> str:
    if not played:
        return paragraph("A blind guess among four words has perplexity 4.", "lm-quiet")
    last, yours = played[-1]
    you = math.exp(-fmean(math.log(p) for _, p in played))
    model = math.exp(-fmean(math.log(each.model_bets[each.truth]) for each, _ in played))
    return notice(
        f"It was {code(['…', *last.history[-3:], last.truth])}. You gave that word {yours:.0%}, "
        f"and the model {last.model_bets[last.truth]:.0%}.<br>Perplexity after "
        f"{counted(len(played), 'round')}: <b>you {you:.2f}</b>, <b>the model {model:.2f}</b>, "
        "a blind guess 4."
    )


def _question(current: Round, stake: float) -> str:
    return paragraph(
        f"Your word gets {stake:.0%}, and each of the others {(1 - stake) / (_OPTIONS - 1):.0%}.",
        "lm-quiet",
    ) + paragraph(f"{escape(' '.join(current.history))} ____", "lm-title")
