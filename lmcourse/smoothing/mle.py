"""The maximum likelihood estimate, which every smoother sets out to mend."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.smoothing.base import Estimator, Smoothing


@dataclass(frozen=True)
class MLE(Smoothing):
    """No smoothing at all: count(context, word) / count(context)."""

    def fit(self, table: CountTable) -> Estimator:
        return partial(_relative_frequency, table)


def _relative_frequency(table: CountTable, lookup: Lookup) -> Floats:
    counts, totals = table.longest_counts(lookup)
    with np.errstate(invalid="ignore"):
        return np.true_divide(counts, totals, dtype=np.float64)
