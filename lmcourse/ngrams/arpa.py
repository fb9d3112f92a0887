"""Write a model as an ARPA file, the text format that KenLM, SRILM and speech decoders read.

A line is log10 P(last word | the others), the n-gram, and log10 of its weight as a context.
"""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from lmcourse.ngram import NGramLM
from lmcourse.ngrams.backoff_table import BackoffTable
from lmcourse.ngrams.counts import CountTable
from lmcourse.support.atomic_files import replacing
from lmcourse.tokens import BOS

_NEVER = 1e-99  # the format's custom for BOS, which is a context but is never predicted


def write_arpa(model: NGramLM, path: str | PathLike[str]) -> None:
    """Save an AddAlpha, Backoff, AbsoluteDiscounting or KneserNey model, pruned or not."""
    if not isinstance(model, NGramLM):
        raise TypeError(f"Only an NGramLM can be written as ARPA, not a {type(model).__name__}.")
    stored = BackoffTable(model.table, model.stored_probs())
    for word in model.vocab:
        if word.split() != [word]:
            raise ValueError(
                f"ARPA puts spaces between words, so it cannot hold the word {word!r}. "
                "Replace the white space in words, for instance with '_'."
            )
    with replacing(Path(path)) as file:
        file.writelines(map(str.encode, _lines(model.table, stored)))


def _lines(table: CountTable, stored: BackoffTable) -> Iterator[str]:
    yield "\\data\\\n"
    for n, level in enumerate(table.levels, start=1):
        yield f"ngram {n}={len(level)}\n"
    ngrams = words = [*table.vocab, BOS]
    for n, (level, probs) in enumerate(zip(table.levels, stored.probs), start=1):
        if n == 1:
            probs = np.append(probs[: table.bos], _NEVER)
        else:
            pairs = zip(level.contexts.tolist(), (level.keys % table.base).tolist())
            ngrams = [f"{ngrams[context]} {words[word]}" for context, word in pairs]
        yield f"\n\\{n}-grams:\n"
        # Rounding can leave a certainty a hair above 1, and readers refuse a positive log.
        logs = np.log10(np.clip(probs, _NEVER, 1)).tolist()
        if n < table.order:
            weights = np.log10(stored.weights[n - 1]).tolist()
            yield from map("{:.8g}\t{}\t{:.8g}\n".format, logs, ngrams, weights)
        else:
            yield from map("{:.8g}\t{}\n".format, logs, ngrams)
    yield "\n\\end\\\n"
