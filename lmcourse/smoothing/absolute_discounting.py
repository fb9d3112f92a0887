"""Absolute discounting: take a little from every count, and share it as the order below would.

P(w | h) = (max(count(h, w) - discount, 0) + freed(h) P(w | h')) / count(h)

freed(h) is all that was taken from h's counts, and h' is h without its first word. Below the
unigrams lies the uniform distribution. An unseen context passes to the order below.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.ngrams.level import UNSEEN, Level, at
from lmcourse.smoothing.base import Estimator, Smoothing
from lmcourse.support.settings import checked_number
from lmcourse.vocabulary import Ids


@dataclass(frozen=True)
class AbsoluteDiscounting(Smoothing):
    """One discount for every count at every order."""

    discount: float = 0.75
    backs_off = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "discount", checked_discount(self.discount))

    def fit(self, table: CountTable) -> Estimator:
        discounts = [Discounts(self.discount, self.discount, self.discount)] * table.order
        return Discounted(table.levels, discounts, len(table.vocab))


class Discounts(NamedTuple):
    """What is taken from a count of 1, of 2, and of 3 or more."""

    one: float
    two: float
    more: float

    def taken_from(self, counts: Ids) -> Floats:
        return np.array([0.0, *self]).take(counts, mode="clip")

    def freed(self, level: Level) -> Floats:
        """By context: the sum of what is taken from its counts."""
        if self.one == self.two == self.more:
            return self.one * level.followers.astype(np.float64)
        return level.sum_by_context(self.taken_from(level.counts))


class Discounted:
    """The formula above, for any counts and discounts. Kneser-Ney brings its own of both."""

    def __init__(self, levels: Sequence[Level], discounts: Sequence[Discounts], size: int) -> None:
        self.size = size
        self.orders = [(level, d, d.freed(level)) for level, d in zip(levels, discounts)]

    def __call__(self, lookup: Lookup) -> Floats:
        probs = np.full(len(lookup.ngrams[0]), 1 / self.size)
        for index, (level, discounts, freed) in enumerate(self.orders):
            contexts, ngrams = lookup.contexts[index], lookup.ngrams[index]
            totals = at(level.totals, contexts)
            probs *= np.where(totals > 0, at(freed, contexts) / np.maximum(totals, 1), 1.0)
            seen = (ngrams != UNSEEN).nonzero()
            counts = level.counts[ngrams[seen]]
            totals = np.broadcast_to(totals, probs.shape)[seen]
            probs[seen] += (counts - discounts.taken_from(counts)) / totals
        return probs


def checked_discount(discount: object) -> float:
    """The discount, if it frees some mass and takes no more than a count of 1 has."""
    rule = "The discount must be a number above 0 and at most 1, such as 0.75"
    return checked_number(discount, rule, lambda d: 0 < d <= 1)
