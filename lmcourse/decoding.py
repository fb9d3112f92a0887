"""Decoding: reshape a model's distribution before drawing from it."""

import math
from collections.abc import Callable

import numpy as np

from lmcourse.evaluation import checked_model
from lmcourse.model import Floats, LanguageModel, logs_of
from lmcourse.softmax import softmax
from lmcourse.support.settings import checked_count, checked_number
from lmcourse.tokens import Sentence
from lmcourse.vocabulary import Ids


def temper(probs: Floats, temperature: float = 1.0, k: int | None = None) -> Floats:
    """Keep the k likeliest, raise each to the power 1 / temperature, and scale to sum to 1.

    Of equally likely entries, the earlier is kept.
    """
    rule = "The temperature must be a number above 0"
    temperature = checked_number(temperature, rule, lambda t: 0 < t < math.inf)
    logits = logs_of(probs) / temperature  # the power, taken in logs so that it cannot underflow
    if k is not None and checked_count(k, "k", 1) < len(probs):
        kept = np.zeros(len(probs), bool)
        kept[_likeliest(probs, k)] = True
        logits[~kept] = -np.inf  # the log of 0
    return softmax(logits)


def _likeliest(probs: Floats, k: int) -> Ids:
    """The ids of the k likeliest entries. Only those that could be among them are sorted."""
    kth_highest = np.partition(probs, -k)[-k]
    ids = np.flatnonzero(probs >= kth_highest)  # more than k, if there is a tie
    ranking = np.argsort(-probs[ids], kind="stable")  # stable: ties keep their order
    return ids[ranking[:k]]


class Reshaped(LanguageModel):
    """Another model, with `reshape` applied to each of its distributions."""

    def __init__(self, model: LanguageModel, reshape: Callable[[Floats], Floats]) -> None:
        self.vocab = checked_model(model).vocab
        self.model = model
        self.reshape = reshape

    def next_distribution(self, history: Sentence) -> Floats:
        return np.asarray(self.reshape(self.model.next_distribution(history)), np.float64)
