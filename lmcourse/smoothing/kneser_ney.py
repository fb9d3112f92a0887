"""Kneser-Ney: absolute discounting, with lower orders that count contexts and not occurrences.

A lower order matters most where the longer n-gram is new. So it should say how readily a word
follows new things: "francisco" is common, but only ever after "san".
"""

from dataclasses import dataclass

from lmcourse.ngrams.counts import CountTable
from lmcourse.ngrams.level import Level
from lmcourse.smoothing.absolute_discounting import Discounted, Discounts, checked_discount
from lmcourse.smoothing.base import Estimator, Smoothing

FALLBACK = Discounts(0.5, 1.0, 1.5)


@dataclass(frozen=True)
class KneserNey(Smoothing):
    """With a `discount`, plain Kneser-Ney. Without, the modified kind: three for each order."""

    discount: float | None = None
    backs_off = True

    def __post_init__(self) -> None:
        if self.discount is not None:
            object.__setattr__(self, "discount", checked_discount(self.discount))

    def __repr__(self) -> str:
        return "KneserNey()" if self.discount is None else f"KneserNey(discount={self.discount})"

    def fit(self, table: CountTable) -> Estimator:
        return Discounted(adjusted_levels(table), self.discounts(table), len(table.vocab))

    def discounts(self, table: CountTable) -> list[Discounts]:
        """The discounts in use at each order, from unigrams up."""
        if self.discount is not None:
            return [Discounts(self.discount, self.discount, self.discount)] * table.order
        return [estimated_discounts(level) or FALLBACK for level in adjusted_levels(table)]

    def notes(self, table: CountTable) -> list[str]:
        orders = [str(n) for n, d in enumerate(self.discounts(table), start=1) if d is FALLBACK]
        where = ("orders " if len(orders) > 1 else "order ") + ", ".join(orders)
        return [f"fallback discounts {tuple(FALLBACK)} at {where}"] if orders else []


def adjusted_levels(table: CountTable) -> list[Level]:
    """Continuation counts at the lower orders, and raw counts at the top."""
    return [level.continuations for level in table.levels[1:]] + [table.levels[-1]]


def estimated_discounts(level: Level) -> Discounts | None:
    """Chen and Goodman's estimates, or None if the counts leave one undefined or not positive."""
    t = level.counts_of_counts
    if 0 in (t[1], t[2], t[3]):
        return None
    # Dk = k - (k + 1) Y t(k+1) / tk with Y = t1 / (t1 + 2 t2). One division keeps a zero exact.
    discounts = [k - (k + 1) * t[1] * t[k + 1] / ((t[1] + 2 * t[2]) * t[k]) for k in (1, 2, 3)]
    return Discounts(*discounts) if min(discounts) > 0 else None
