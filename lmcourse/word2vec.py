"""What word2vec learns from, one example at a time. `neural/word2vec.py` does it in batches."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from lmcourse.softmax import Array
from lmcourse.tokens import Sentence, as_words

NOISE_POWER = 0.75

Item = TypeVar("Item")


def training_pairs(sentence: Sentence, window: int) -> list[tuple[str, str]]:
    """(centre, neighbour) for every two words at most `window` apart, from left to right."""
    words = as_words(sentence)
    pairs = []
    for i, centre in enumerate(words):
        for neighbour in _around(words, i, window):
            pairs.append((centre, neighbour))
    return pairs


def _around(items: Sequence[Item], position: int, window: int) -> list[Item]:
    """Up to `window` items on each side of a position."""
    before = items[max(position - window, 0) : position]
    after = items[position + 1 : position + 1 + window]
    return [*before, *after]


def noise_distribution(counts: Array, power: float = NOISE_POWER) -> Array:
    """In proportion to count ** power, and 0 for a word that never occurs."""
    weights = np.where(counts > 0, counts.astype(float) ** power, 0)
    return np.asarray(weights / weights.sum())


def negative_sampling_loss(centre: Array, neighbour: Array, noise: Array) -> float:
    """-log sigmoid(centre . neighbour), and -log sigmoid(-centre . n) for each row n of noise."""
    # -log sigmoid(s) = log(1 + exp(-s)), which logaddexp(0, -s) finds without overflow.
    real = np.logaddexp(0, -centre @ neighbour)  # a number: small if the true pair scores high
    fake = np.logaddexp(0, noise @ centre)  # (k,): small if the k noise words score low
    return float(real + fake.sum())


def cbow_loss(
    E: Array, C: Array, ids: Sequence[int], position: int, window: int, noise: Sequence[int]
) -> float:
    """The same loss, for telling the word at `position` from noise by its neighbours' mean."""
    mean = E[_around(ids, position, window)].mean(axis=0)  # (d,): their order is forgotten
    return negative_sampling_loss(mean, C[ids[position]], C[list(noise)])
