"""Linear interpolation: a weighted mean of the uniform, unigram, ..., N-gram estimates.

P(w | h) = weights[0] / V + weights[1] P_1(w) + ... + weights[N] P_N(w | h)

P_n is the relative frequency after the last n - 1 words. Where those were never seen it is 0/0,
and P_(n-1) stands in for it: an unseen context hands its weight to the order below.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lmcourse.categorical import TOLERANCE
from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.ngrams.level import at
from lmcourse.smoothing.base import Estimator, Smoothing
from lmcourse.support.settings import checked_number


@dataclass(frozen=True, init=False)
class Interpolation(Smoothing):
    """N + 1 weights that sum to 1: the uniform distribution's first, the N-gram's last."""

    weights: tuple[float, ...]

    def __init__(self, weights: Iterable[float]) -> None:
        object.__setattr__(self, "weights", _checked_weights(weights))

    def __repr__(self) -> str:
        return f"Interpolation([{', '.join(f'{weight:.3g}' for weight in self.weights)}])"

    def fit(self, table: CountTable) -> Estimator:
        if len(self.weights) != table.order + 1:
            raise ValueError(
                f"A model of order {table.order} needs {table.order + 1} weights, not "
                f"{len(self.weights)}: one for the uniform distribution, then one for each order."
            )
        return partial(self._estimate, table)

    def _estimate(self, table: CountTable, lookup: Lookup) -> Floats:
        return mix(self.weights, components(table, lookup))


def components(table: CountTable, lookup: Lookup) -> Floats:
    """The estimates to be mixed: a row for each of 1/V, P_1, ..., P_N, a column for each pair."""
    rows = [np.full(len(lookup.ngrams[0]), 1 / len(table.vocab))]
    for level, contexts, ngrams in zip(table.levels, lookup.contexts, lookup.ngrams):
        counts = at(level.counts, ngrams)
        totals = at(level.totals, contexts)
        rows.append(np.where(totals > 0, counts / np.maximum(totals, 1), rows[-1]))
    return np.array(rows)


def mix(weights: ArrayLike, estimates: Floats) -> Floats:
    """The weighted sum of the rows of `components`."""
    # Unlike `@`, this stays on one core, so a busy machine does not stall it.
    return np.asarray(np.einsum("n,nt->t", np.asarray(weights), estimates))


def em_weights(estimates: Floats, tolerance: float = 1e-9, max_steps: int = 1000) -> Floats:
    """The weights for the rows of `components` that make its columns likeliest, by EM."""
    weights = np.full(len(estimates), 1 / len(estimates))
    best = -math.inf
    for _ in range(max_steps):
        mixed = mix(weights, estimates)
        previous, best = best, np.log(mixed).mean()
        if best - previous < tolerance:
            break
        # Each order's share of the credit for each token (E), averaged over the tokens (M).
        weights = weights * np.einsum("nt,t->n", estimates, 1 / mixed) / len(mixed)
    return weights


def _checked_weights(weights: Iterable[float]) -> tuple[float, ...]:
    if isinstance(weights, str | bytes | dict | set) or not isinstance(weights, Iterable):
        raise TypeError(
            f"weights must be a list of numbers, such as [0.1, 0.3, 0.6], not {weights!r}."
        )
    rule = "Each weight must be a finite number from 0 up"
    numbers = [checked_number(weight, rule, lambda w: 0 <= w < math.inf) for weight in weights]
    total = math.fsum(numbers)
    if abs(total - 1) > TOLERANCE:
        raise ValueError(
            f"The weights must sum to 1, but these sum to {total:.8g}. Divide each by their sum."
        )
    return tuple(number / total for number in numbers)
