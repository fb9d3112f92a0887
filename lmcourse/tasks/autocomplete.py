"""Autocomplete: offer the likeliest words that start with what has been typed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from lmcourse.chain_rule import History
from lmcourse.model import Floats, LanguageModel
from lmcourse.support.settings import checked_count
from lmcourse.tokens import EOS, UNK, Sentence, as_sentences, as_words
from lmcourse.vocabulary import Vocabulary

Suggest = Callable[[History, str], Sequence[str]]


def top_completions(next_words: Mapping[str, float], prefix: str, k: int) -> list[str]:
    """Up to k words that start with `prefix`, likeliest first; ties go alphabetically.

    EOS, UNK and words of probability 0 are never offered.
    """
    fitting = [w for w, p in next_words.items() if p > 0 and w.startswith(prefix)]
    offered = [word for word in fitting if word not in (EOS, UNK)]
    return sorted(offered, key=lambda word: (-next_words[word], word))[: checked_count(k, "k", 0)]


def completions(model: LanguageModel, history: Sentence, prefix: str = "", k: int = 3) -> list[str]:
    """`top_completions` of the model's next words after `history`."""
    return _likeliest(model.vocab, model.next_distribution(as_words(history)), prefix, k)


def suggester(model: LanguageModel, k: int = 3) -> Suggest:
    """`completions` as a function of (history, prefix), which asks the model once for each word."""
    distribution_after = lru_cache(maxsize=1)(model.next_distribution)

    def suggest(history: Sentence, prefix: str) -> list[str]:
        return _likeliest(model.vocab, distribution_after(as_words(history)), prefix, k)

    return suggest


def keystrokes(sentence: Sentence, suggest: Suggest) -> int:
    """The keys pressed by someone who takes the right suggestion as soon as it is offered.

    Suggestions show before each letter. A word costs the letters typed and then one more key,
    which either accepts it or is the space after it.
    """
    words = as_words(sentence)
    pressed = 0
    for position, word in enumerate(words):
        typed = 0
        while typed < len(word) and word not in suggest(words[:position], word[:typed]):
            typed += 1
        pressed += typed + 1
    return pressed


def keystrokes_saved(sentences: Iterable[Sentence], suggest: Suggest) -> float:
    """The share of all keys, pooled over the sentences, that the suggestions save. 0 if no keys."""
    sentences = as_sentences(sentences)
    unaided = sum(len(word) + 1 for sentence in sentences for word in sentence)
    aided = sum(keystrokes(sentence, suggest) for sentence in sentences)
    return 1 - aided / unaided if unaided else 0.0


def _likeliest(vocab: Vocabulary, distribution: Floats, prefix: str, k: int) -> list[str]:
    if not isinstance(prefix, str):
        raise TypeError(f"The prefix is the letters typed so far, such as 'eco', not {prefix!r}.")
    k = checked_count(k, "k", 0)
    ids = vocab.starting_with(prefix)
    ids = ids[distribution[ids] > 0]
    if 0 < k < len(ids):  # only those as likely as the k-th need sorting
        ids = ids[distribution[ids] >= np.partition(distribution[ids], -k)[-k]]
    return vocab.decode(ids[np.argsort(-distribution[ids], kind="stable")[:k]])
