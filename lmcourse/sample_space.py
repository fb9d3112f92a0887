"""W*: every finite string over a list of words, shortest first."""

from collections.abc import Sequence
from itertools import product

from lmcourse.tokens import Sentence, as_words


def strings_up_to(words: Sequence[str], max_length: int) -> list[tuple[str, ...]]:
    """All strings of at most `max_length` words: by length, then in the order of `words`."""
    words = as_words(words)
    return [string for length in range(max_length + 1) for string in product(words, repeat=length)]


def string_id(sentence: Sentence, words: Sequence[str]) -> int | None:
    """The position of a sentence in that list, or None if it is not in W*."""
    digits = {word: digit for digit, word in enumerate(as_words(words), start=1)}
    position = 0
    for word in as_words(sentence):
        if word not in digits:
            return None
        position = position * len(digits) + digits[word]  # base len(words), with no digit 0
    return position
