"""Add-alpha: pretend that every word followed every context alpha more times than it did.

P(w | h) = (count(h, w) + alpha(h)) / (count(h) + alpha(h) V)
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.smoothing.base import Estimator, Smoothing
from lmcourse.support.settings import checked_number
from lmcourse.vocabulary import Ids

_RULE = "alpha must be a finite number above 0, such as 0.1 (for no smoothing, use lm.MLE())"


@dataclass(frozen=True)
class AddAlpha(Smoothing):
    """`alpha` is a number, or a function alpha(count, followers) of a seen context.

    The function gets two ints: how often the context occurred, and how many distinct words
    followed it. An unseen context gives 1/V whatever alpha is, so it is not asked about those.
    """

    alpha: float | Callable[[int, int], float] = 1.0
    backs_off = True  # to the uniform distribution

    def __post_init__(self) -> None:
        if not callable(self.alpha):
            object.__setattr__(self, "alpha", checked_number(self.alpha, _RULE, _allowed))
        elif not _takes_two(self.alpha):
            raise TypeError(
                "A function for alpha is called as alpha(count, followers), with two numbers "
                "that describe the context. Give it those two parameters."
            )

    def __repr__(self) -> str:
        return f"AddAlpha(alpha={getattr(self.alpha, '__name__', self.alpha)})"

    def fit(self, table: CountTable) -> Estimator:
        self._estimate(table, table.look_up_next([]))  # so that a bad function fails at once
        return partial(self._estimate, table)

    def _estimate(self, table: CountTable, lookup: Lookup) -> Floats:
        counts, totals = table.longest_counts(lookup)
        alpha = self._alphas(table, lookup, totals)
        return np.asarray((counts + alpha) / (totals + alpha * len(table.vocab)))

    def _alphas(self, table: CountTable, lookup: Lookup, totals: Ids) -> float | Floats:
        if not callable(self.alpha):
            return self.alpha
        followers = lookup.longest(lookup.contexts, [level.followers for level in table.levels])
        # Many contexts have the same two numbers, and one call does for them all.
        kinds, kind_of = np.unique(totals * table.base + followers, return_inverse=True)
        alphas = np.ones(len(kinds))
        for index in np.flatnonzero(kinds):
            pair = divmod(int(kinds[index]), table.base)
            rule = f"alpha{pair} must return a finite number above 0"
            alphas[index] = checked_number(self.alpha(*pair), rule, _allowed)
        return alphas[kind_of]


def _takes_two(function: Callable[..., float]) -> bool:
    try:
        inspect.signature(function).bind(1, 1)
    except TypeError:
        return False
    except ValueError:  # some built-in functions, such as min, do not tell
        pass
    return True


def _allowed(alpha: float) -> bool:
    return 0 < alpha < 1e290  # beyond that, alpha V could overflow
