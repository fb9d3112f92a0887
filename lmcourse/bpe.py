"""Byte-pair encoding: start from characters, and keep joining the commonest neighbours.

There is no end-of-word mark. Of pairs that tie, the greatest wins, as Python compares tuples.
"""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from lmcourse.support.settings import checked_count
from lmcourse.tokens import Sentence, as_words

Pair = tuple[str, str]
Symbols = tuple[str, ...]

CONTINUES = "@@"


def pair_counts(words: Mapping[Symbols, int]) -> dict[Pair, int]:
    """How often two symbols are neighbours, given each word's count. `a a a` holds `a a` twice."""
    counts: dict[Pair, int] = {}
    for symbols, count in words.items():
        for pair in pairwise(symbols):
            counts[pair] = counts.get(pair, 0) + count
    return counts


def merge_pair(symbols: Sequence[str], pair: Pair) -> Symbols:
    """Join each occurrence of the pair, from the left: `a a a` becomes `aa a`."""
    left, right = pair
    merged: list[str] = []
    for symbol in symbols:
        if symbol == right and merged and merged[-1] == left:
            merged[-1] = left + right
        else:
            merged.append(symbol)
    return tuple(merged)


def learn_merges(word_counts: Mapping[str, int], n_merges: int) -> list[Pair]:
    """Merge the commonest pair in every word, `n_merges` times or until no pair is left."""
    n_merges = checked_count(n_merges, "n_merges", 0)
    words = _Words(word_counts)
    merges: list[Pair] = []
    for _ in range(n_merges):
        best = words.pop_commonest_pair()
        if best is None:  # every word is in one piece
            break
        words.merge(best)
        merges.append(best)
    return merges


class _Words:
    """Words in pieces. A merge changes few of them, so only those are counted again."""

    def __init__(self, word_counts: Mapping[str, int]) -> None:
        self.counts = {word: n for word, n in _checked_counts(word_counts).items() if n > 0}
        self.symbols = {word: tuple(word) for word in self.counts}
        self.pairs = Counter(pair_counts({tuple(word): n for word, n in self.counts.items()}))
        self.holders: dict[Pair, set[str]] = defaultdict(set)
        for word in self.counts:
            for pair in pairwise(word):
                self.holders[pair].add(word)
        self.queue = sorted((count, pair) for pair, count in self.pairs.items())  # the best is last

    def pop_commonest_pair(self) -> Pair | None:
        while self.queue:
            count, pair = self.queue.pop()
            if count == self.pairs[pair]:  # if not, a merge has changed its count since
                return pair
        return None

    def merge(self, best: Pair) -> None:
        """Merge a pair everywhere, and queue each pair that now has a new count above 0."""
        changes: dict[Pair, int] = defaultdict(int)
        for word in self.holders.pop(best):
            for pair in pairwise(self.symbols[word]):
                changes[pair] -= self.counts[word]
            self.symbols[word] = merge_pair(self.symbols[word], best)
            for pair in pairwise(self.symbols[word]):
                changes[pair] += self.counts[word]
                self.holders[pair].add(word)
        self.pairs.update(changes)
        for pair, change in changes.items():
            if change != 0 and self.pairs[pair] > 0:
                insort(self.queue, (self.pairs[pair], pair))


def segment(word: str, merges: Iterable[Pair]) -> list[str]:
    """A word's pieces: its characters, after each merge in turn."""
    symbols = tuple(word)
    for pair in merges:
        symbols = merge_pair(symbols, pair)
    return list(symbols)


class Segmenter:
    """Turns a sentence into pieces. One that does not end its word is marked: `low@@ est`."""

    def __init__(self, merges: Iterable[Pair]) -> None:
        self.merges = list(merges)
        self._ranks: dict[str, list[int]] = defaultdict(list)  # by the piece that a merge makes
        for rank, (left, right) in enumerate(self.merges):
            self._ranks[left + right].append(rank)
        self._longest = max(map(len, self._ranks), default=0)
        self._known: dict[str, list[str]] = {}

    def __call__(self, sentence: Sentence) -> list[str]:
        return [piece for word in as_words(sentence) for piece in self._marked(word)]

    def pieces(self, word: str) -> list[str]:
        """`segment(word, merges)`, trying only the merges that make some part of the word."""
        sizes = range(2, min(len(word), self._longest) + 1)
        parts = {word[i : i + size] for size in sizes for i in range(len(word) - size + 1)}
        ranks = sorted(rank for part in parts for rank in self._ranks.get(part, ()))
        return segment(word, [self.merges[rank] for rank in ranks])

    def _marked(self, word: str) -> list[str]:
        if word not in self._known:
            if not word or word.endswith(CONTINUES):
                raise ValueError(
                    f"The word {word!r} could not be told from its pieces, as it is empty or "
                    f"ends in {CONTINUES}. Split the text with lmcourse.tokenise."
                )
            *inner, last = self.pieces(word)
            self._known[word] = [piece + CONTINUES for piece in inner] + [last]
        return self._known[word]


def _checked_counts(word_counts: Mapping[str, int]) -> Mapping[str, int]:
    if not isinstance(word_counts, Mapping):
        raise TypeError("Expected each word's count, such as {'low': 5}: try Counter(words).")
    for word, count in word_counts.items():
        checked_count(count, f"The count of {word!r}", 0)
    return word_counts
