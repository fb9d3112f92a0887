"""The chain rule, for a model given as a function from a history to a table of next words."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from lmcourse.categorical import draw, normalised
from lmcourse.model import UnseenHistoryError
from lmcourse.tokens import EOS, Sentence, as_words

History = tuple[str, ...]
NextWords = Callable[[History], Mapping[str, float]]


def steps(sentence: Sentence) -> list[tuple[History, str]]:
    """The (history, word) choices that derive a sentence. The last one chooses EOS."""
    words = as_words(sentence)
    return [(words[:position], word) for position, word in enumerate((*words, EOS))]


def log_prob(sentence: Sentence, model: NextWords) -> float:
    """The sum of the log probabilities of a sentence's steps."""
    total = 0.0
    for history, word in steps(sentence):
        probability = model(history).get(word, 0.0)
        if probability == 0:
            return -math.inf
        total += math.log(probability)
    return total


def prefix_prob(prefix: Sentence, model: NextWords) -> float:
    """The probability that a sentence starts with these words: every step but the last."""
    product = 1.0
    for history, word in steps(prefix)[:-1]:
        product *= model(history).get(word, 0.0)
        if product == 0:
            break
    return product


def conditional(joint: Mapping[History, float], history: Sentence) -> dict[str, float]:
    """P(w | history) under a table of whole sentences."""
    history = as_words(history)
    mass: dict[str, float] = defaultdict(float)
    for sentence, probability in joint.items():
        if probability > 0 and sentence[: len(history)] == history:
            next_word = (*sentence, EOS)[len(history)]
            mass[next_word] += probability
    if not mass:
        raise UnseenHistoryError.after(history)
    return normalised(mass)


def generate(model: NextWords, rng: "np.random.Generator") -> list[str]:
    """The generative story: draw a word, extend the history, and stop at EOS."""
    sentence: list[str] = []
    while (word := draw(model(tuple(sentence)), rng.random())) != EOS:
        sentence.append(word)
    return sentence


def history_mle(sentences: Iterable[Sentence]) -> dict[History, dict[str, float]]:
    """The relative frequency of each word after each whole history."""
    counts: dict[History, dict[str, int]] = {}
    for sentence in sentences:
        for history, word in steps(sentence):
            row = counts.setdefault(history, {})
            row[word] = row.get(word, 0) + 1
    return {history: normalised(row) for history, row in counts.items()}
