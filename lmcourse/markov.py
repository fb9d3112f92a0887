"""N-gram models in plain dictionaries. `NGramLM` is the same model in arrays, for speed."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral

from lmcourse.categorical import normalised
from lmcourse.chain_rule import History, steps
from lmcourse.model import UnseenHistoryError
from lmcourse.tokens import BOS, EOS, Sentence, as_sentences, as_words

Counts = dict[History, dict[str, int]]


def checked_order(order: int) -> int:
    """The N of an N-gram model, if it is one."""
    if isinstance(order, bool) or not isinstance(order, Integral) or order < 1:
        raise ValueError(f"The order must be a whole number from 1 (a unigram) up, not {order!r}.")
    return int(order)


def truncate(history: Sentence, order: int) -> History:
    """The context: the last `order - 1` words of a history, padded on the left with BOS."""
    padded = (BOS,) * (checked_order(order) - 1) + as_words(history)
    return padded[len(padded) - (order - 1) :]


def count_ngrams(sentences: Iterable[Sentence], order: int) -> Counts:
    """How often each word, and EOS, follows each context."""
    counts: Counts = {}
    start = truncate([], order)
    for sentence in as_sentences(sentences):
        context = start
        for word in (*sentence, EOS):
            row = counts.setdefault(context, {})
            row[word] = row.get(word, 0) + 1
            context = (*context, word)[1:]  # the oldest word drops out
    return counts


def _row_after(history: Sentence, counts: Counts, order: int) -> dict[str, int]:
    context = truncate(history, order)
    if context not in counts:
        raise UnseenHistoryError.after(context)
    return counts[context]


def ngram_prob(word: str, history: Sentence, counts: Counts, order: int) -> float:
    """The maximum likelihood estimate of P(word | history)."""
    row = _row_after(history, counts, order)
    return row.get(word, 0) / sum(row.values())


def ngram_log_prob(sentence: Sentence, counts: Counts, order: int) -> float:
    """The log probability of a sentence under those estimates."""
    total = 0.0
    for history, word in steps(sentence):
        probability = ngram_prob(word, history, counts, order)
        if probability == 0:
            return -math.inf
        total += math.log(probability)
    return total


def ngram_generate(
    counts: Counts, order: int, choose: Callable[[Mapping[str, float]], str], max_length: int
) -> list[str]:
    """Let `choose` pick each word from its pmf, until EOS or `max_length` words."""
    sentence: list[str] = []
    while len(sentence) < max_length:
        word = choose(normalised(_row_after(sentence, counts, order)))
        if word == EOS:
            break
        sentence.append(word)
    return sentence


def prune(counts: Counts, min_count: int) -> Counts:
    """A new table without the n-grams seen fewer than `min_count` times, or any empty row."""
    rows = {
        context: {word: count for word, count in row.items() if count >= min_count}
        for context, row in counts.items()
    }
    return {context: row for context, row in rows.items() if row}
