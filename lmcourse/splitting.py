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
    train: Sentences = []
    test: Sentences = []
    for year, text in speeches:
        if year in test_years:
            test += text
        else:
            train += text
    in_test = set(map(tuple, test))
    return [sentence for sentence in train if tuple(sentence) not in in_test], test


def winners_curse(dev: Floats, test: Floats) -> list[float]:
    """For m = 1, 2, ..., the mean of test minus dev for the best on dev of the first m settings.

    Both hold perplexities, with a row for each trial and a column for each setting. Of settings
    that tie on dev, the earlier wins.
    """
    gaps = test - dev  # (trials, settings)
    every_trial = np.arange(len(dev))
    curse = []
    for m in range(1, dev.shape[1] + 1):
        chosen = dev[:, :m].argmin(axis=1)  # (trials,): the choice never looks at test
        curse.append(float(gaps[every_trial, chosen].mean()))
    return curse
