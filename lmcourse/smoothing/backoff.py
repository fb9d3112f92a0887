"""Backoff: trust the longest n-gram that was seen, and ask a shorter one only about the rest.

P(w | h) = (count(h, w) - discount) / count(h)    if w was seen after h
         = weight(h) P(w | h')                    if not; h' is h without its first word

weight(h) makes it sum to 1. Below the unigrams lies the uniform distribution.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.ngrams.level import at
from lmcourse.smoothing.base import Estimator, Smoothing
from lmcourse.support.settings import checked_number


@dataclass(frozen=True)
class Backoff(Smoothing):
    """Katz's backoff, with an absolute discount in place of his Good-Turing ones."""

    discount: float = 0.75
    backs_off = True

    def __post_init__(self) -> None:
        # At 1, a word seen once would get probability 0.
        rule = "The discount must be a number above 0 and below 1, such as 0.75"
        discount = checked_number(self.discount, rule, lambda d: 0 < d < 1)
        object.__setattr__(self, "discount", discount)

    def fit(self, table: CountTable) -> Estimator:
        return partial(self._estimate, table)

    def _estimate(self, table: CountTable, lookup: Lookup) -> Floats:
        size = len(table.vocab)
        # The uniform distribution is a count of 1 for each word, with no discount.
        probs = np.full(len(lookup.ngrams[0]), 1 / size)
        totals_below, discounts_below = np.array([size]), np.zeros(1)
        for level, contexts, ngrams in zip(table.levels, lookup.contexts, lookup.ngrams):
            totals = at(level.totals, contexts)
            followers = at(level.followers, contexts)
            # A context that every word has followed has nobody to give to, so it keeps its counts.
            discounts = np.where(followers < size, self.discount, 0.0)
            # What the order below gives to the words not seen here, in counts.
            rest = totals_below - at(level.suffix_totals, contexts) + discounts_below * followers
            with np.errstate(divide="ignore", invalid="ignore"):  # only where it is not used
                weights = (discounts * followers / totals) / (rest / totals_below)
                probs *= np.where(totals > 0, weights, 1.0)
                counts = at(level.counts, ngrams)
                probs = np.where(counts > 0, (counts - discounts) / totals, probs)
            totals_below, discounts_below = totals, discounts
        return probs
