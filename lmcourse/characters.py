"""Bits per character: one yardstick for models whose vocabularies or tokens differ.

Every model must encode the same string, from which the words can be read back. UNK alone does not
say which word was meant, so each one also pays for its spelling.
"""

import math
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain

import numpy as np

from lmcourse.evaluation import checked_model
from lmcourse.model import Floats, LanguageModel
from lmcourse.ngram import NGramLM
from lmcourse.smoothing import KneserNey
from lmcourse.tokens import EOS, UNK, Sentence, as_sentences, as_words
from lmcourse.vocabulary import Vocabulary


def count_characters(sentences: Iterable[Sentence]) -> int:
    """The length of the text with one space between words and a line end after each sentence."""
    return sum(len(" ".join(sentence)) + 1 for sentence in as_sentences(sentences))


def flat_bits_per_character(
    sentences: Sequence[Sentence],
    log_probs: Iterable[Iterable[float]],
    known: Container[str],
    letter_bits: float,
) -> float:
    """With the simplest speller: each letter of an unknown word, and its end, costs the same."""
    token_bits = -math.fsum(chain.from_iterable(log_probs)) / math.log(2)  # from nats
    unknown = [word for sentence in sentences for word in sentence if word not in known]
    spelling_bits = letter_bits * sum(len(word) + 1 for word in unknown)
    return (token_bits + spelling_bits) / count_characters(sentences)


class SpellingModel:
    """A pmf over all strings: an n-gram model of the letters of the distinct words of a text.

    Its letters are UTF-8 bytes, so it can spell anything and needs no UNK of its own.
    """

    def __init__(self, sentences: Iterable[Sentence], order: int = 5) -> None:
        # Each word counts once, as unknown words look like the rare ones and not like "the".
        words = set(chain.from_iterable(as_sentences(sentences))) - {EOS, UNK}
        every_byte = Vocabulary(map(chr, range(256)), unk=False)
        self.letters = NGramLM([*map(_bytes_of, words)] or [[]], order, KneserNey(), every_byte)

    def log_probs(self, words: Iterable[str]) -> Floats:
        """The natural log probability of each word's letters and of its end."""
        spelt = self.letters.log_probs_by_sentence(map(_bytes_of, as_words(words)))
        return np.array([sum(letters) for letters in spelt], np.float64)


class UnknownWords:
    """P(word | UNK): a spelling model, given that the word is not in the vocabulary.

    With no spelling model given, one is learnt from the vocabulary's own words.
    """

    def __init__(self, vocab: Vocabulary, spelling: SpellingModel | None = None) -> None:
        _check_spelling(spelling)
        known = [word for word in vocab if word not in (EOS, UNK)]
        self._spelling = SpellingModel([known]) if spelling is None else spelling
        self._log_share = math.log1p(-np.exp(self._spelling.log_probs(known)).sum())

    def log_probs(self, words: Iterable[str]) -> Floats:
        """The natural log probability of each of these unknown words."""
        return self._spelling.log_probs(words) - self._log_share


def code_length(
    model: LanguageModel, sentences: Iterable[Sentence], spelling: SpellingModel | None = None
) -> tuple[float, float]:
    """The bits that the model spends on its tokens, and the bits that spell the unknown ones."""
    sentences = as_sentences(sentences)
    log_prob = checked_model(model).token_log_probs(sentences).sum()
    tokens = list(chain.from_iterable(sentences))
    if UNK in tokens:
        raise ValueError(f"The text holds {UNK}, which hides a spelling. Give the original words.")
    unknown = [token for token in tokens if token not in model.vocab]
    _check_spelling(spelling)
    spelt = UnknownWords(model.vocab, spelling).log_probs(unknown).sum() if unknown else 0
    return float(0.0 - log_prob / math.log(2)), float(0.0 - spelt / math.log(2))


def bits_per_character(
    model: LanguageModel,
    sentences: Iterable[Sentence],
    spelling: SpellingModel | None = None,
    *,
    split: Callable[[Sentence], Sentence] | None = None,
) -> float:
    """The code length of the sentences, spellings included, over their number of characters.

    Give all the models that you compare one `SpellingModel(train)`. For a model of word pieces,
    `split` turns a sentence into its tokens, and must lose nothing. A `bpe.Segmenter` will do.
    """
    sentences = as_sentences(sentences)
    if not sentences:
        raise ValueError("There is nothing to score: give at least one sentence.")
    tokenised = sentences if split is None else [split(sentence) for sentence in sentences]
    return sum(code_length(model, tokenised, spelling)) / count_characters(sentences)


def _check_spelling(spelling: object) -> None:
    if not isinstance(spelling, SpellingModel | None):
        raise TypeError("spelling must be a SpellingModel: make one from the training text.")


def _bytes_of(word: str) -> list[str]:
    return list(word.encode("utf-8", "surrogatepass").decode("latin-1"))
