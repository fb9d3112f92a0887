"""How well a model predicts text: surprisal and perplexity."""

import math
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from lmcourse.chain_rule import History, steps
from lmcourse.model import Floats, LanguageModel, UnseenHistoryError
from lmcourse.tokens import Sentence


def surprisals(sentence: Sentence, prob: Callable[[str, History], float]) -> list[float]:
    """-log2 prob(word, history) for each word and then EOS, and inf for a probability of 0."""
    bits = []
    for history, word in steps(sentence):
        try:
            probability = prob(word, history)
        except UnseenHistoryError:  # reached only through a step of probability 0
            probability = 0.0
        bits.append(0.0 - math.log2(probability) if probability > 0 else math.inf)  # never -0.0
    return bits


def perplexity_of(log_probs: Floats) -> float:
    """exp(-mean) of some tokens' natural log probabilities. A zero or an overflow gives inf."""
    if len(log_probs) == 0:
        raise ValueError("There is nothing to score: give at least one sentence.")
    with np.errstate(over="ignore"):
        return float(np.exp(-log_probs.mean()))


def pooled_perplexity(log_probs: Iterable[Iterable[float]]) -> float:
    """The perplexity of all tokens together, from a list of natural logs for each sentence."""
    return perplexity_of(np.fromiter(chain.from_iterable(log_probs), np.float64))


def perplexity(model: LanguageModel, sentences: Iterable[Sentence]) -> float:
    """exp(-total log probability / T), over all T predicted tokens, EOS included."""
    return perplexity_of(checked_model(model).token_log_probs(sentences))


def checked_model(model: LanguageModel) -> LanguageModel:
    """The model, if it gives probabilities."""
    if not isinstance(model, LanguageModel):
        raise TypeError(
            f"Expected a LanguageModel, such as an lm.NGramLM, but got a {type(model).__name__}. "
            "Only probabilities that sum to 1 can be measured in this way."
        )
    return model
