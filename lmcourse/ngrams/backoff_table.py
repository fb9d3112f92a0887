"""A model as the field stores it: a probability for each kept n-gram, a weight for each context.

P(w | h) = the stored probability     if (h, w) is stored
         = weight(h) P(w | h')        if not; h' is h without its first word
"""

import numpy as np

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.ngrams.level import UNSEEN, at

_ROUNDING = 1e-15


class BackoffTable:
    """Takes `probs` by level and row, and finds the weights that make each context sum to 1."""

    def __init__(self, table: CountTable, probs: list[Floats]) -> None:
        self.probs = probs
        self.weights: list[Floats] = []  # weights[n - 1] is by row of the n-grams, as contexts
        for level, here, below in zip(table.levels[1:], probs[1:], probs):
            # What the stored words leave over, here and one order down.
            spare = 1 - level.sum_by_context(here)
            spare_below = 1 - level.sum_by_context(below[level.suffixes])
            # Where every word is stored this is 0/0 but for rounding, and is never used.
            self.weights.append(np.maximum(spare, _ROUNDING) / np.maximum(spare_below, _ROUNDING))

    def __call__(self, lookup: Lookup) -> Floats:
        probs = self.probs[0][lookup.ngrams[0]]
        for index, weights in enumerate(self.weights, start=1):
            backed_off = at(weights, lookup.contexts[index], missing=1) * probs
            ngrams = lookup.ngrams[index]
            probs = np.where(ngrams == UNSEEN, backed_off, at(self.probs[index], ngrams))
        return probs
