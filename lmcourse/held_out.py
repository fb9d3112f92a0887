"""Choose a smoother's settings on held-out text: look it up once, and score it many times."""

from collections.abc import Iterable

from lmcourse.evaluation import perplexity_of
from lmcourse.model import Floats, logs_of
from lmcourse.ngram import NGramLM
from lmcourse.smoothing import Interpolation, Smoothing
from lmcourse.smoothing.interpolation import components, em_weights
from lmcourse.tokens import Sentence, as_sentences


class HeldOut:
    """Sentences found in a model's counts. A smoothing or order left out is the model's own."""

    def __init__(self, model: NGramLM, sentences: Iterable[Sentence]) -> None:
        if not isinstance(model, NGramLM):
            raise TypeError("Give the model first: HeldOut(lm.NGramLM(train, 3), dev).")
        sentences = as_sentences(sentences)
        if not sentences:
            raise ValueError("There is nothing to score: give at least one held-out sentence.")
        self.model = model
        self.lookup = model.table.look_up(sentences)

    def token_probs(self, smoothing: Smoothing | None = None, order: int | None = None) -> Floats:
        """The probability of every predicted token, as the refitted model would give it."""
        unchanged = smoothing is None and order is None
        model = self.model if unchanged else self.model.refit(order=order, smoothing=smoothing)
        return model.probs_at(self.lookup.up_to(model.order))

    def perplexity(self, smoothing: Smoothing | None = None, order: int | None = None) -> float:
        """The perplexity that the refitted model would have."""
        return perplexity_of(logs_of(self.token_probs(smoothing, order)))

    def best_interpolation(self, order: int | None = None) -> Interpolation:
        """The interpolation whose weights, found by EM, make these sentences likeliest."""
        table = self.model.counts_up_to(order)
        return Interpolation(em_weights(components(table, self.lookup.up_to(table.order))))
