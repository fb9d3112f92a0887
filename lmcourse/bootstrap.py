"""The paired bootstrap: would one model still beat another on a different sample of sentences?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lmcourse.evaluation import pooled_perplexity
from lmcourse.model import Floats
from lmcourse.support.settings import checked_count, checked_number

LogProbs = Sequence[Sequence[float]]  # by sentence, the natural log probability of each token

_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Comparison:
    """The perplexities of two models. A negative difference favours the first."""

    first: float
    second: float
    difference: float  # first - second
    interval: tuple[float, float]
    ratio: float  # first / second
    ratio_interval: tuple[float, float]
    share_won: float  # of the resamples, those where the first is strictly lower
    differences: Floats = field(repr=False, compare=False)  # one for each resample


def resampled_perplexities(log_probs: LogProbs, draws: ArrayLike) -> Floats:
    """The pooled perplexity of each resample: a row of `draws`, which lists sentence numbers."""
    totals = np.array([sum(sentence) for sentence in log_probs], np.float64)
    lengths = np.array([len(sentence) for sentence in log_probs])
    rows = np.asarray(draws)
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(-totals[rows].sum(axis=1) / lengths[rows].sum(axis=1)))


def bootstrap_differences(
    first: LogProbs, second: LogProbs, draws: Iterable[Sequence[int]]
) -> list[float]:
    """The first model's perplexity minus the second's, on each draw of sentence numbers."""
    return [
        pooled_perplexity(first[i] for i in draw) - pooled_perplexity(second[i] for i in draw)
        for draw in draws
    ]


def paired_bootstrap(
    first: LogProbs,
    second: LogProbs,
    rng: "np.random.Generator",
    n_resamples: int = 1000,
    confidence: float = 0.95,
) -> Comparison:
    """Compare two results of `model.log_probs_by_sentence`, with percentile intervals.

    A resample draws as many sentences as there are, with replacement, the same for both models.
    """
    if not isinstance(rng, np.random.Generator):
        raise TypeError("The bootstrap needs a numpy Generator, such as np.random.default_rng(0).")
    n_resamples = checked_count(n_resamples, "n_resamples", 1)
    rule = "confidence must be a number above 0 and below 1, such as 0.95"
    tail = (1 - checked_number(confidence, rule, lambda c: 0 < c < 1)) / 2
    whole_first, whole_second = _checked_perplexities(first, second)

    size = len(first)
    batch = max(_DRAWS_AT_ONCE // size, 1)
    parts = []
    for done in range(0, n_resamples, batch):
        draws = rng.integers(size, size=(min(batch, n_resamples - done), size))
        parts.append([resampled_perplexities(model, draws) for model in (first, second)])
    ones, others = np.concatenate(parts, axis=1)

    def interval(values: Floats) -> tuple[float, float]:
        return float(np.quantile(values, tail)), float(np.quantile(values, 1 - tail))

    return Comparison(
        first=whole_first,
        second=whole_second,
        difference=whole_first - whole_second,
        interval=interval(ones - others),
        ratio=whole_first / whole_second,
        ratio_interval=interval(ones / others),
        share_won=float(np.mean(ones < others)),
        differences=ones - others,
    )


def _checked_perplexities(first: LogProbs, second: LogProbs) -> tuple[float, float]:
    try:
        lengths = [[len(sentence) for sentence in model] for model in (first, second)]
    except TypeError:
        raise TypeError(
            "Expected a list of log probabilities for each sentence. "
            "Get them with model.log_probs_by_sentence(sentences)."
        ) from None
    if lengths[0] != lengths[1] or 0 in lengths[0]:
        raise ValueError(
            "The results are not paired: both models must score the same sentences, in the same "
            "order and with the same tokens, EOS included."
        )
    perplexities = pooled_perplexity(first), pooled_perplexity(second)
    if not np.isfinite(perplexities).all():
        raise ValueError("A perplexity is not finite, so there is no difference. Smooth the model.")
    return perplexities
