"""Spelling correction in context, by the noisy channel.

The channel is as simple as can be: P(typed | meant) is proportional to edit_prob ** distance.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmcourse.characters import SpellingModel, UnknownWords
from lmcourse.evaluation import checked_model
from lmcourse.model import LanguageModel
from lmcourse.ngram import NGramLM
from lmcourse.support.settings import checked_count, checked_number
from lmcourse.tasks.edits import Lexicon
from lmcourse.tasks.reranking import LogProb, best_word, checked_weight, with_word, word_at
from lmcourse.tokens import Sentence, as_sentences, as_words


class Typo(NamedTuple):
    """A sentence as typed, where its one mistake is, and the word that was meant."""

    sentence: list[str]
    position: int
    meant: str


def correct_word(
    sentence: Sentence, position: int, edits: Mapping[str, int], log_prob: LogProb, edit_prob: float
) -> str:
    """The best of some candidates, given each one's number of edits. Ties go alphabetically."""
    channel = {word: count * math.log(edit_prob) for word, count in edits.items()}
    return best_word(sentence, position, channel, log_prob)


class Corrector:
    """Weighs a typed word against the words of a model's vocabulary that lie near it.

    An unknown word may be right as it stands. It then gets UNK's probability times that of its
    spelling, for otherwise every typo would enjoy the mass of all unknown words together.
    """

    def __init__(
        self,
        model: LanguageModel,
        edit_prob: float = 0.001,
        max_distance: int = 2,
        weight: float = 1.0,
        spelling: SpellingModel | None = None,
    ) -> None:
        rule = "edit_prob must be a number above 0 and at most 1, such as 0.001"
        self.edit_prob = checked_number(edit_prob, rule, lambda p: 0 < p <= 1)
        self.max_distance = checked_count(max_distance, "max_distance", 0)
        self.model = checked_model(model)
        self.weight = checked_weight(weight)
        self._lexicon = Lexicon(filter(_is_word, model.vocab))
        self._unknown = UnknownWords(model.vocab, spelling)
        self._near: dict[str, dict[str, int]] = {}

    def candidates(self, typed: str) -> dict[str, float]:
        """The typed word and those near it, each with its channel log probability."""
        if typed not in self._near:
            near = self._lexicon.near(typed, self.max_distance) if _is_word(typed) else {}
            self._near[typed] = {typed: 0, **near}
        return {word: edits * math.log(self.edit_prob) for word, edits in self._near[typed].items()}

    def posterior(self, sentence: Sentence, position: int) -> dict[str, float]:
        """P(meant | sentence) for each candidate, likeliest first; ties go alphabetically."""
        typed = word_at(sentence, position)
        channel = self.candidates(typed)
        words = sorted(channel)
        scores = np.array([channel[word] for word in words])
        if self.weight > 0:
            fits = np.array(self._fits(sentence, position, words))
            if typed not in self.model.vocab:
                fits[words.index(typed)] += self._unknown.log_probs([typed])[0]
            if np.isfinite(fits).any():  # an unsmoothed model may rule them all out
                scores += self.weight * fits
        probs = np.exp(scores - np.logaddexp.reduce(scores))
        return {words[i]: float(probs[i]) for i in np.argsort(-scores, kind="stable")}

    def correct_word(self, sentence: Sentence, position: int) -> str:
        """The likeliest word for one position."""
        return next(iter(self.posterior(sentence, position)))

    def correct(self, sentence: Sentence, real_words: bool = False) -> list[str]:
        """Correct each unknown word from left to right, or with `real_words` every word."""
        words = list(as_words(sentence))
        for position, word in enumerate(words):
            if _is_word(word) and (real_words or word not in self.model.vocab):
                words[position] = self.correct_word(words, position)
        return words

    def _fits(self, sentence: Sentence, position: int, words: list[str]) -> list[float]:
        """The sentence's log probability with each word in place, give or take one constant."""
        if isinstance(self.model, NGramLM):
            # Words out of the model's reach add the same to every candidate.
            start = max(position - self.model.order + 1, 0)
            sentence = sentence[start : position + self.model.order]
            position -= start
        variants = [with_word(sentence, position, word) for word in words]
        return [sum(log_probs) for log_probs in self.model.log_probs_by_sentence(variants)]


def plant_typos(
    sentences: Iterable[Sentence],
    misspellings: Mapping[str, Sequence[str]],
    rng: "np.random.Generator",
) -> list[Typo]:
    """Misspell one random word in each sentence that has a word with a listed misspelling."""
    typos = []
    for sentence in as_sentences(sentences):
        if positions := [i for i, word in enumerate(sentence) if misspellings.get(word)]:
            position = positions[rng.integers(len(positions))]
            wrong = misspellings[sentence[position]]
            typed = with_word(sentence, position, wrong[int(rng.integers(len(wrong)))])
            typos.append(Typo(typed, position, sentence[position]))
    return typos


def correction_accuracy(corrector: Corrector, typos: Sequence[Typo]) -> float:
    """The share of the typos that become the word that was meant."""
    if not typos:
        raise ValueError("There is nothing to correct: give at least one typo.")
    right = [corrector.correct_word(typo.sentence, typo.position) == typo.meant for typo in typos]
    return sum(right) / len(right)


def _is_word(token: str) -> bool:
    return token.replace("'", "").isalpha()
