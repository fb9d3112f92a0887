"""The smoothers on plain dictionaries, one context at a time. The classes do the same in arrays.

A row holds the counts after one context. `tables[k]` is the table whose contexts have k words.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from lmcourse.categorical import normalised
from lmcourse.chain_rule import History
from lmcourse.markov import Counts

Pmf = dict[str, float]
Row = Mapping[str, int]


def uniform(vocab: Sequence[str]) -> Pmf:
    return dict.fromkeys(vocab, 1 / len(vocab))


def add_alpha(
    context: History, counts: Counts, vocab: Sequence[str], alpha: Callable[[int, int], float]
) -> Pmf:
    """Add alpha(count, followers) to the count of every word."""
    if context not in counts:
        return uniform(vocab)
    row = counts[context]
    extra = alpha(sum(row.values()), len(row))
    return normalised({word: row.get(word, 0) + extra for word in vocab})


def interpolate(
    context: History, tables: Sequence[Counts], vocab: Sequence[str], weights: Sequence[float]
) -> Pmf:
    """A weighted mean of the uniform pmf and each order's. An unseen context repeats the last."""
    pmfs = [uniform(vocab)]
    for length, counts in enumerate(tables):
        row = counts.get(context[len(context) - length :])  # after the last `length` words
        pmfs.append(normalised(row) if row else pmfs[-1])
    mixed = {}
    for word in vocab:
        mixed[word] = sum(weight * pmf.get(word, 0) for weight, pmf in zip(weights, pmfs))
    return mixed


def back_off(row: Row, lower: Mapping[str, float], discount: float) -> Pmf:
    """Discount the seen words, and share what that frees among the unseen ones only."""
    total = sum(row.values())
    unseen_mass = sum(p for word, p in lower.items() if word not in row)
    if total == 0:  # an unseen context
        return normalised(row or lower)
    if unseen_mass == 0:  # nobody to give to, so nothing is taken
        return normalised(row)
    freed = discount * len(row) / total
    pmf = {}
    for word, p in lower.items():
        if word in row:
            pmf[word] = (row[word] - discount) / total
        else:
            pmf[word] = freed / unseen_mass * p
    return pmf


def continuation_counts(bigrams: Counts) -> dict[str, int]:
    """The number of distinct contexts that each word follows."""
    return dict(Counter(word for row in bigrams.values() for word in row))


def discounted(row: Row, lower: Mapping[str, float], discount: float) -> Pmf:
    """Absolute discounting: what the discount frees is shared among all words."""
    if not row:
        return dict(lower)
    total = sum(row.values())
    freed = discount * len(row)
    return {w: (max(row.get(w, 0) - discount, 0) + freed * p) / total for w, p in lower.items()}


def kneser_ney(context: History, bigrams: Counts, vocab: Sequence[str], discount: float) -> Pmf:
    """Absolute discounting of the bigrams, over that of the continuation counts."""
    lower = discounted(continuation_counts(bigrams), uniform(vocab), discount)
    return discounted(bigrams.get(context, {}), lower, discount)
