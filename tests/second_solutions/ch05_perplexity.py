import math
from statistics import fmean

import numpy as np

from lmcourse import EOS


def surprisals(sentence, prob):
    history, bits = [], []
    for word in [*sentence, EOS]:
        p = prob(word, list(history))
        bits.append(math.log2(1 / p) if p > 0 else math.inf)
        history.append(word)
    return bits


def perplexity(log_probs):
    return math.exp(-fmean(lp for sentence in log_probs for lp in sentence))


def split_without_leaks(speeches, test_years):
    train, test = [], []
    for year, sentences in speeches:
        (test if year in test_years else train).extend(sentences)
    held_out = set(map(tuple, test))
    return [s for s in train if tuple(s) not in held_out], test


def winners_curse(dev, test):
    r = np.arange(len(dev))
    return [(test - dev)[r, dev[:, :m].argmin(axis=1)].mean() for m in range(1, dev.shape[1] + 1)]


def bootstrap_differences(first, second, draws):
    def on_draw(model, draw):
        times = np.bincount(draw, minlength=len(model))
        return np.exp(-(times @ [sum(s) for s in model]) / (times @ [len(s) for s in model]))

    return [on_draw(first, draw) - on_draw(second, draw) for draw in draws]


def bits_per_character(sentences, log_probs, known, letter_bits):
    known = set(known)
    text = "".join(" ".join(s) + "\n" for s in sentences)
    letters = sum(len(w) + 1 for s in sentences for w in s if w not in known)
    nats = -sum(map(sum, log_probs))
    return (nats / math.log(2) + letter_bits * letters) / len(text)


def best_mixture(first, second):
    weights = np.linspace(0, 1, 101)
    mixed = np.outer(weights, first) + np.outer(1 - weights, second)
    with np.errstate(divide="ignore"):
        scores = np.exp(-np.log(mixed).mean(axis=1))
    best = scores.argmin()
    return weights[best], scores[best]
