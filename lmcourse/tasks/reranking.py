"""The noisy channel: another system proposes sentences, and a language model helps to choose.

score(words) = log P(what was observed | words) + weight * log P(words)
"""

import math
from collections.abc import Callable, Iterable, Mapping

from lmcourse.support.settings import checked_number
from lmcourse.tokens import Sentence, as_words

Scored = tuple[Sentence, float]
LogProb = Callable[[Sentence], float]


def rerank(candidates: Iterable[Scored], log_prob: LogProb, weight: float = 1.0) -> list[Scored]:
    """From (words, channel log probability) to (words, score), best first.

    Ties keep their order. A weight of 0 ignores the model, even where it gives -inf.
    """
    weight = checked_weight(weight)
    scored = [
        (words, channel + (weight * log_prob(words) if weight else 0.0))
        for words, channel in candidates
    ]
    return sorted(scored, key=lambda candidate: -candidate[1])


def word_at(sentence: Sentence, position: int) -> str:
    """The word at a position, counted from 0."""
    words = as_words(sentence)
    if not 0 <= position < len(words):
        raise IndexError(f"A sentence of {len(words)} words has no position {position}.")
    return words[position]


def with_word(sentence: Sentence, position: int, word: str) -> list[str]:
    """A copy of the sentence with another word in place of the one at `position`."""
    word_at(sentence, position)
    return [*sentence[:position], word, *sentence[position + 1 :]]


def best_word(
    sentence: Sentence,
    position: int,
    options: Mapping[str, float],
    log_prob: LogProb,
    weight: float = 1.0,
) -> str:
    """The word that gives the best sentence. `options` holds each one's channel log probability.

    The whole sentence is scored, so the words after it count too. Ties go alphabetically.
    """
    if not options:
        raise ValueError("There is nothing to choose from: give at least one word.")
    candidates = [(with_word(sentence, position, word), options[word]) for word in sorted(options)]
    best, _ = rerank(candidates, log_prob, weight)[0]
    return best[position]


def checked_weight(weight: object) -> float:
    """The weight of a language model against a channel, if it can be one."""
    rule = "The weight must be a finite number from 0 up, such as 1"
    return checked_number(weight, rule, lambda w: 0 <= w < math.inf)
