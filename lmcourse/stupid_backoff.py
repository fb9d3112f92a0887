"""Stupid backoff: backoff with no discount and one fixed weight. It does not sum to 1.

S(w | h) = count(h, w) / count(h)    if w was seen after h
         = factor S(w | h')          if not; h' is h without its first word

It ranks words well and cheaply. But a score is no probability, so this is no `LanguageModel`,
and it has no perplexity and no samples.
"""

from collections.abc import Iterable

import numpy as np

from lmcourse.model import Floats, logs_of
from lmcourse.ngram import NGramLM
from lmcourse.ngrams.counts import Lookup
from lmcourse.ngrams.level import at
from lmcourse.support.settings import checked_number
from lmcourse.tokens import BOS, Sentence, as_sentences, as_words


class StupidBackoff:
    """Scores from the counts of an n-gram model, whose smoothing plays no part."""

    def __init__(self, model: NGramLM, factor: float = 0.4) -> None:
        if not isinstance(model, NGramLM):
            raise TypeError("Give the counts as a model: StupidBackoff(lm.NGramLM(sentences, 3)).")
        rule = "The factor must be a number above 0 and at most 1, such as 0.4"
        self.factor = checked_number(factor, rule, lambda f: 0 < f <= 1)
        self.table = model.table
        self.vocab = model.vocab

    def __repr__(self) -> str:
        return f"<StupidBackoff scores of order {self.table.order}, factor {self.factor}>"

    def next_scores(self, history: Sentence) -> Floats:
        """S(w | history) for each w of the vocabulary, in its order."""
        return self._scores(self.table.look_up_next(history))

    def score(self, word: str, history: Sentence = ()) -> float:
        """S(word | history), which is 0 for a word that was never counted."""
        return 0.0 if word == BOS else float(self.next_scores(history)[self.vocab.index(word)])

    def token_scores(self, sentences: Iterable[Sentence]) -> Floats:
        """The score of every predicted token, EOS included, sentence after sentence."""
        return self._scores(self.table.look_up(as_sentences(sentences)))

    def log_score(self, sentence: Sentence) -> float:
        """The sum of the natural logs of a sentence's scores."""
        return float(logs_of(self.token_scores([as_words(sentence)])).sum())

    def _scores(self, lookup: Lookup) -> Floats:
        scores = np.zeros(1)
        for index, level in enumerate(self.table.levels):
            counts = at(level.counts, lookup.ngrams[index])
            totals = at(level.totals, lookup.contexts[index])
            # An n-gram that would reach back past BOS does not exist, so it costs no factor.
            factors = np.where(index < lookup.lengths, self.factor, 1.0)
            scores = np.where(counts > 0, counts / np.maximum(totals, 1), factors * scores)
        return scores
