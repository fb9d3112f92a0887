"""Keep what a model learns from apart from what it is judged on."""

from collections.abc import Container, Sequence

import numpy as np

from lmcourse.model import Floats
from lmcourse.tokens import Sentence

Sentences = list[Sentence]


def split_without_leaks(
    speeches: Sequence[tuple[int, Sequence[Sentence]]], test_years: Container[int]
) -> tuple[Sentences, Sentences]:
    """Train and test sentences, by whole speeches. A sentence that is in both leaves train."""
    test = [sentence for year, text in speeches if year in test_years for sentence in text]
    held_out = set(map(tuple, test))
    rest = (sentence for year, text in speeches if year not in test_years for sentence in text)
    return [sentence for sentence in rest if tuple(sentence) not in held_out], test


def winners_curse(dev: Floats, test: Floats) -> list[float]:
    """For m = 1, 2, ..., the mean of test minus dev for the best on dev of the first m settings.

    Both hold perplexities, with a row for each trial and a column for each setting. Of settings
    that tie on dev, the earlier wins.
    """
    gaps = test - dev
    trials = np.arange(len(dev))
    winners = (dev[:, :m].argmin(axis=1) for m in range(1, dev.shape[1] + 1))
    return [float(gaps[trials, columns].mean()) for columns in winners]
