"""The n-gram language model: a table of counts, and a way to make probabilities of them."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from lmcourse.markov import checked_order, truncate
from lmcourse.model import Floats, LanguageModel, UnseenHistoryError
from lmcourse.ngrams.backoff_table import BackoffTable
from lmcourse.ngrams.counts import CountTable, Lookup
from lmcourse.pruning import pruned_table
from lmcourse.smoothing import MLE, Smoothing
from lmcourse.support.settings import checked_count
from lmcourse.tokens import Sentence, as_sentences, as_words
from lmcourse.vocabulary import Vocabulary, checked_vocabulary

MAX_ORDER = 100


class NGramLM(LanguageModel):
    """Predicts each word from the `order - 1` before it. Unknown words count as UNK.

    `notes` lists anything unusual about the fit, such as discounts that could not be estimated.
    """

    def __init__(
        self,
        sentences: Iterable[Sentence],
        order: int = 3,
        smoothing: Smoothing | None = None,
        vocab: Vocabulary | None = None,
    ) -> None:
        self.order = checked_order(order)
        if self.order > MAX_ORDER:
            raise ValueError(f"The order can be at most {MAX_ORDER}, not {order}.")
        sentences = as_sentences(sentences)
        if not sentences:
            raise ValueError("The corpus is empty: give at least one sentence to count.")
        self.vocab = (
            Vocabulary.from_sentences(sentences) if vocab is None else checked_vocabulary(vocab)
        )
        smoothing = MLE() if smoothing is None else _checked(smoothing)
        self._fit(CountTable(sentences, self.order, self.vocab), smoothing)
        self.pruned_below: int | None = None

    def _fit(self, table: CountTable, smoothing: Smoothing) -> None:
        self.order = table.order
        self.table = table
        self.smoothing = smoothing
        self._estimate = smoothing.fit(table)
        self.notes = smoothing.notes(table)

    def __repr__(self) -> str:
        pruned = [] if self.pruned_below is None else [f"pruned below {self.pruned_below}"]
        facts = f"NGramLM of order {self.order}, {self.smoothing}, V = {len(self.vocab):,}"
        return f"<{'; '.join([facts, *pruned, *self.notes])}>"

    def next_distribution(self, history: Sentence) -> Floats:
        history = as_words(history)
        distribution = self._estimate(self.table.look_up_next(history))
        if np.isnan(distribution[0]):
            raise UnseenHistoryError.after(truncate(history, self.order))
        return distribution

    def token_probs(self, sentences: Iterable[Sentence]) -> Floats:
        return self.probs_at(self.table.look_up(as_sentences(sentences)))

    def probs_at(self, lookup: Lookup) -> Floats:
        """The probabilities of pairs already found in `table`, with 0 where MLE is undefined."""
        return np.fmax(self._estimate(lookup), 0.0)

    def refit(self, *, order: int | None = None, smoothing: Smoothing | None = None) -> "NGramLM":
        """A new model on the same counts, with a lower order or another smoothing."""
        smoothing = self.smoothing if smoothing is None else _checked(smoothing)
        model = copy(self)
        model._fit(self.counts_up_to(order), smoothing)
        return model

    def counts_up_to(self, order: int | None) -> CountTable:
        """The counts from which a model of this order, or of the same one, can be fitted."""
        if self.pruned_below is not None:
            raise ValueError("A pruned model has lost counts that a fit needs. Refit, then prune.")
        order = self.order if order is None else checked_order(order)
        if order > self.order:
            raise ValueError(f"These counts go up to order {self.order}. Make a new NGramLM.")
        return self.table.up_to(order)

    def pruned(self, min_count: int) -> "NGramLM":
        """A smaller model, without the n-grams (n > 1) seen fewer than `min_count` times.

        If the smoothing backs off, the kept n-grams keep their probabilities and the rest back
        off. MLE and interpolation are estimated afresh from the counts that are left.
        """
        min_count = max(checked_count(min_count, "min_count", 1), self.pruned_below or 1)
        model = copy(self)
        model.table, kept = pruned_table(self.table, min_count)
        model.pruned_below = min_count
        if self.smoothing.backs_off:
            probs = [probs[rows] for probs, rows in zip(self.stored_probs(), kept)]
            model._estimate = BackoffTable(model.table, probs)
        else:
            model._estimate = self.smoothing.fit(model.table)
        return model

    def stored_probs(self) -> list[Floats]:
        """By level and row, the probabilities from which a `BackoffTable` gives this very model."""
        if not self.smoothing.backs_off:
            raise ValueError(
                f"{self.smoothing} does not back off, so ARPA's form cannot express it. Refit "
                "with KneserNey, AbsoluteDiscounting, Backoff or AddAlpha."
            )
        return [self._estimate(self.table.look_up_stored(n)) for n in range(1, self.order + 1)]


def _checked(smoothing: Smoothing) -> Smoothing:
    if not isinstance(smoothing, Smoothing):
        raise TypeError(f"smoothing must be an object such as lm.MLE(), not {smoothing!r}.")
    return smoothing
