"""Affect in context: learn a lexicon's scores from word vectors, and apply that to single uses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from lmcourse.embeddings import unit_length
from lmcourse.probes import Encoder
from lmcourse.softmax import Array
from lmcourse.tokens import Sentence, as_sentences, as_words

_FOLDS = 5
_L2 = 0.3


def mean_vectors(
    encoder: Encoder, sentences: Iterable[Sentence], words: Iterable[str], level: int
) -> dict[str, Array]:
    """Each word's vector at a level, averaged over its uses, if it has any."""
    wanted = set(words)
    uses = defaultdict(list)
    relevant = [s for s in as_sentences(sentences) if not wanted.isdisjoint(s)]
    for start in range(0, len(relevant), 500):
        some = relevant[start : start + 500]
        for sentence, levels in zip(some, encoder.encode(some)):
            for word, vector in zip(sentence, levels[level]):
                if word in wanted:
                    uses[word].append(vector.copy())
    return {word: np.mean(vectors, axis=0) for word, vectors in uses.items()}


class AffectScorer:
    """A linear map from a vector to a score, fitted on the lexicon's words by ridge regression."""

    def __init__(
        self,
        encoder: Encoder,
        sentences: Iterable[Sentence],
        lexicon: Mapping[str, float],
        level: int = 1,
    ) -> None:
        self.encoder = encoder
        self.level = level
        self.vectors = mean_vectors(encoder, sentences, lexicon, level)
        if len(self.vectors) < 2 * _FOLDS:
            raise ValueError("Too few of the lexicon's words occur in these sentences. Give more.")
        self._x = unit_length(np.array(list(self.vectors.values()), np.float64))
        self._y = np.array([lexicon[word] for word in self.vectors])
        self._weights, self._bias = _ridge(self._x, self._y)

    def scores(self, sentence: Sentence) -> list[float]:
        """The score of each word, as it is used in this sentence."""
        vectors = self.encoder.encode([as_words(sentence)])[0][self.level]
        return [float(score) for score in unit_length(vectors) @ self._weights + self._bias]

    def held_out_correlation(self) -> float:
        """How well it predicts the scores of lexicon words that it was not fitted on."""
        predicted = np.zeros(len(self._y))
        folds = np.arange(len(self._y)) % _FOLDS
        for fold in range(_FOLDS):
            weights, bias = _ridge(self._x[folds != fold], self._y[folds != fold])
            predicted[folds == fold] = self._x[folds == fold] @ weights + bias
        return float(np.corrcoef(predicted, self._y)[0, 1])


def _ridge(x: Array, y: Array) -> tuple[Array, float]:
    centred = x - x.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + _L2 * np.eye(x.shape[1]), centred.T @ y)
    return weights, float(y.mean() - x.mean(axis=0) @ weights)
