"""A made-up language with one rule: the verb agrees with the first noun, however far back it is.

the key near the doors behind the desks is here .
"""

from collections.abc import Sequence

import numpy as np

from lmcourse.model import LanguageModel
from lmcourse.tokens import Sentence

_NOUNS = ("key", "door", "desk", "book", "lamp", "chair")
_PREPOSITIONS = ("near", "behind", "under")
_VERBS = ("is", "are")
_VERB_AT = -3


def agreement_sentence(phrases: int, rng: np.random.Generator) -> list[str]:
    """A sentence with so many phrases between subject and verb. Each noun is plural by chance."""
    plural = rng.integers(2, size=phrases + 1).tolist()
    stems = [_NOUNS[rng.integers(len(_NOUNS))] for _ in plural]
    nouns = [stem + "s" if is_plural else stem for stem, is_plural in zip(stems, plural)]
    words = ["the", nouns[0]]
    for noun in nouns[1:]:
        words += [_PREPOSITIONS[rng.integers(len(_PREPOSITIONS))], "the", noun]
    return [*words, _VERBS[plural[0]], "here", "."]


def agreement_accuracy(model: LanguageModel, sentences: Sequence[Sentence]) -> float:
    """How often the model prefers the right verb to the wrong one. A tie counts as half."""
    if not sentences:
        raise ValueError("There is nothing to score: give at least one sentence.")
    right = [list(sentence[: _VERB_AT + 1]) for sentence in sentences]
    wrong = [[*words[:-1], _VERBS[1 - _VERBS.index(words[-1])]] for words in right]
    ours = [log_probs[-2] for log_probs in model.log_probs_by_sentence(right)]  # -1 is EOS
    theirs = [log_probs[-2] for log_probs in model.log_probs_by_sentence(wrong)]
    return float(np.mean(np.sign(np.subtract(ours, theirs))) + 1) / 2
