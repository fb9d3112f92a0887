"""How far apart two spellings are, and which words lie near a given one."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lmcourse.support.settings import checked_count
from lmcourse.tokens import as_words

_BINS = 32


def edit_distance(a: str, b: str) -> int:
    """The fewest insertions, deletions, substitutions and swaps of neighbours from a to b.

    This is the restricted Damerau distance: no letter is edited twice, so "ca" to "abc" takes 3.
    """
    # row[j] is the distance from a[:i] to b[:j]; `above` and `two_above` are the rows before it.
    above = row = list(range(len(b) + 1))
    for i in range(1, len(a) + 1):
        two_above, above, row = above, row, [i]
        for j in range(1, len(b) + 1):
            cost = min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                cost = min(cost, two_above[j - 2] + 1)
            row.append(cost)
    return row[-1]


class Lexicon:
    """Words that can be searched by edit distance."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(set(as_words(words)))
        self._letters = np.array([*map(_letter_counts, self.words)], np.int32).reshape(-1, _BINS)
        self._lengths = self._letters.sum(axis=1)

    def near(self, typed: str, max_distance: int = 2) -> dict[str, int]:
        """The words within `max_distance` edits, with their distances, in alphabetical order."""
        max_distance = checked_count(max_distance, "max_distance", 0)
        # An edit adds at most one letter and removes at most one, which rules out most words.
        shared = np.minimum(self._letters, _letter_counts(typed)).sum(axis=1)
        possible = np.flatnonzero(np.maximum(self._lengths, len(typed)) - shared <= max_distance)
        distances = {self.words[i]: edit_distance(typed, self.words[i]) for i in possible}
        return {word: distance for word, distance in distances.items() if distance <= max_distance}


def _letter_counts(word: str) -> NDArray[np.int32]:
    bins = np.array([ord(letter) % _BINS for letter in word], np.int64)
    return np.bincount(bins, minlength=_BINS).astype(np.int32)
