"""A weighted mean of models is a model."""

from collections.abc import Iterable

from lmcourse.evaluation import checked_model
from lmcourse.model import Floats, LanguageModel
from lmcourse.support.settings import checked_number
from lmcourse.tokens import Sentence, as_sentences


class Mixture(LanguageModel):
    """weight × the first model's probability + (1 - weight) × the second's, token by token."""

    def __init__(self, first: LanguageModel, second: LanguageModel, weight: float = 0.5) -> None:
        if checked_model(first).vocab.words != checked_model(second).vocab.words:
            raise ValueError("The models' vocabularies differ. Give both the same `vocab`.")
        self.vocab = first.vocab
        self.first, self.second = first, second
        self.weight = checked_number(weight, "weight must be from 0 to 1", lambda w: 0 <= w <= 1)

    def next_distribution(self, history: Sentence) -> Floats:
        return self._mix(*(model.next_distribution(history) for model in (self.first, self.second)))

    def token_probs(self, sentences: Iterable[Sentence]) -> Floats:
        sentences = as_sentences(sentences)
        return self._mix(self.first.token_probs(sentences), self.second.token_probs(sentences))

    def _mix(self, first: Floats, second: Floats) -> Floats:
        return self.weight * first + (1 - self.weight) * second
