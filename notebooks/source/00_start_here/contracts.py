"""The practice exercise of notebook 00."""

from collections.abc import Sequence
from random import Random

from lmcourse.exercises.contract import Case, Contract, Example, Pitfall
from lmcourse.exercises.toy_text import some_sentence, some_words


def relative_frequency(word: str, words: Sequence[str]) -> float:
    return words.count(word) / len(words) if words else 0.0


def _word_and_text(rng: Random, size: int) -> Case:
    words = some_words(rng, size)
    return words[0], some_sentence(rng, words, 4 + size, shortest=4)


RELATIVE_FREQUENCY = Contract(
    "relative_frequency",
    reference=relative_frequency,
    examples=[
        Example("be", ["to", "be", "or", "not", "to", "be"], gives=1 / 3),
        Example("a", ["a", "a", "b"], gives=2 / 3),
        Example("cat", ["a", "dog"], gives=0.0),
        Example("cat", [], gives=0.0),
    ],
    generate=_word_and_text,
    pitfalls=[
        Pitfall(
            "This looks like the count itself. Divide it by the number of words.",
            lambda word, words: words.count(word),
        ),
        Pitfall(
            "This divides by the number of distinct words. Count the repeats too.",
            lambda word, words: words.count(word) / max(len(set(words)), 1),
        ),
        Pitfall(
            "An empty list makes you divide by zero. The task asks for 0.0 there.",
            lambda word, words: words.count(word) / len(words),
        ),
    ],
)
