"""Facts about a history, each with a name. A log-linear model knows a history only by these."""

from collections.abc import Callable

from lmcourse.markov import truncate
from lmcourse.tokens import Sentence

Features = Callable[[Sentence], list[str]]

_RECENT = 4
_ENDING = 2


def last_word_only(history: Sentence) -> list[str]:
    """One feature for each history: a one-hot code of its last word."""
    return [f"last={truncate(history, 2)[0]}"]


def history_features(history: Sentence) -> list[str]:
    """The last two words, the last one's ending, the recent words, and an open quotation."""
    second, last = truncate(history, 3)
    names = ["bias", f"last={last}", f"second={second}"]
    if history and len(last) > 2 * _ENDING:
        names.append(f"ending={last[-_ENDING:]}")
    names += [f"recent={word}" for word in dict.fromkeys(history[-_RECENT:])]
    if history.count('"') % 2:
        names.append("in quotes")
    return names
