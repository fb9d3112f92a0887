import heapq
import math
from collections import Counter
from itertools import chain

import numpy as np

from lmcourse import EOS, UNK


def rerank(candidates, log_prob, weight):
    ranked = []
    for words, channel in candidates:
        score = channel + weight * log_prob(words)
        place = sum(other >= score for _, other in ranked)
        ranked.insert(place, (words, score))
    return ranked


def correct_word(sentence, position, edits, log_prob, edit_prob):
    best, best_score = None, None
    for word in sorted(edits):
        attempt = list(sentence)
        attempt[position] = word
        score = math.log(edit_prob ** edits[word]) + log_prob(attempt)
        if best is None or score > best_score:
            best, best_score = word, score
    return best


def top_completions(next_words, prefix, k):
    allowed = [
        (-p, word)
        for word, p in next_words.items()
        if p > 0 and word not in (EOS, UNK) and word.startswith(prefix)
    ]
    return [word for _, word in heapq.nsmallest(k, allowed)]


def keystrokes(sentence, suggest):
    keys = 0
    history = ()
    for word in sentence:
        typed = ""
        for letter in word:
            if word in suggest(history, typed):
                break
            typed += letter
        keys += len(typed) + 1
        history += (word,)
    return keys


def length_distance(first, second):
    size = 1 + max(len(sentence) for sentence in chain(first, second))
    p = np.bincount([len(sentence) for sentence in first], minlength=size) / len(first)
    q = np.bincount([len(sentence) for sentence in second], minlength=size) / len(second)
    return 1 - np.minimum(p, q).sum()


def type_token_curve(sentences):
    counts = Counter()
    curve = []
    types = 0
    for word in chain.from_iterable(sentences):
        counts[word] += 1
        types += counts[word] == 1
        curve.append(types)
    return curve


def repeated_share(sentences, order):
    G = [[tuple(s[i : i + order]) for i in range(len(s) - order + 1)] for s in sentences]
    n = sum(map(len, G))
    return sum(len(g) - len(set(g)) for g in G) / n if n else 0


def who_said_it(sentences, models, prior):
    names = list(prior)
    belief = np.log([prior[name] for name in names])
    for sentence in sentences:
        belief = belief + np.array([models[name](sentence) for name in names])
        belief -= np.logaddexp.reduce(belief)
    return dict(zip(names, np.exp(belief)))
