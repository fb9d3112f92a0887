"""Statistics on which generated text can be held against observed text. EOS is never counted."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from lmcourse.categorical import Outcome, normalised
from lmcourse.support.settings import checked_count
from lmcourse.tokens import Sentence, as_sentences


def length_distribution(sentences: Iterable[Sentence]) -> dict[int, float]:
    """The share of the sentences that have each length that occurs, shortest first."""
    return normalised(Counter(sorted(map(len, as_sentences(sentences)))))


def total_variation(p: Mapping[Outcome, float], q: Mapping[Outcome, float]) -> float:
    """Half the sum of |p(x) - q(x)|, where an outcome that a table lacks has probability 0."""
    return math.fsum(abs(p.get(x, 0.0) - q.get(x, 0.0)) for x in p.keys() | q.keys()) / 2


def length_distance(first: Iterable[Sentence], second: Iterable[Sentence]) -> float:
    """The total variation between two texts' distributions of sentence length."""
    return total_variation(length_distribution(first), length_distribution(second))


def repeated_share(sentences: Iterable[Sentence], order: int) -> float:
    """The share of all N-grams that occurred earlier in their own sentence, or 0 if there are none.

    There is no padding, and N-grams may overlap.
    """
    order = checked_count(order, "order", 1)
    total = distinct = 0
    for sentence in as_sentences(sentences):
        ngrams = [tuple(sentence[end - order : end]) for end in range(order, len(sentence) + 1)]
        total += len(ngrams)
        distinct += len(set(ngrams))
    return (total - distinct) / total if total else 0.0


def type_token_curve(sentences: Iterable[Sentence]) -> list[int]:
    """The number of distinct words so far, after each running word of the text."""
    seen = set()
    curve = []
    for word in chain.from_iterable(as_sentences(sentences)):
        seen.add(word)
        curve.append(len(seen))
    return curve


def rank_frequency(sentences: Iterable[Sentence]) -> list[float]:
    """The relative frequency of each distinct word, commonest first."""
    counts = Counter(chain.from_iterable(as_sentences(sentences)))
    return sorted(normalised(counts).values(), reverse=True)
