"""Uses of words that have several senses. `data/senses/README.md` says how they were labelled."""

import csv
import hashlib
from dataclasses import dataclass

from lmcourse.corpora.sotu import load_corpus
from lmcourse.support.locations import DATA
from lmcourse.tokens import tokenise

_YEARS = (1913, 2026)


@dataclass(frozen=True)
class Use:
    """A sentence that holds the word once, and the sense that it has there."""

    sentence: list[str]
    word: str
    sense: str

    def __post_init__(self) -> None:
        if self.word not in self.sentence:
            raise ValueError(
                f"{self.word!r} is not in the sentence. Give its exact, lower-case form."
            )

    @property
    def position(self) -> int:
        return self.sentence.index(self.word)

    def in_context(self, reach: int = 6) -> str:
        """The word in brackets, with so many words on each side."""
        at = self.position
        before, after = self.sentence[max(at - reach, 0) : at], self.sentence[at + 1 :][:reach]
        return " ".join([*before, f"[{self.word}]", *after])


def load_senses() -> tuple[list[Use], list[Use]]:
    """Model-labelled sentences of the corpus, for training a probe and for testing it.

    The test sentences come from speeches that no shipped model was trained on.
    """
    rows = _rows("sotu.csv")
    words = {row["word"] for row in rows}
    sentences = {
        hashlib.sha256(" ".join(sentence).encode()).hexdigest()[:12]: sentence
        for speech in load_corpus(era=_YEARS).speeches
        for sentence in speech.sentences
        if not words.isdisjoint(sentence)
    }
    if any(row["sentence"] not in sentences for row in rows):
        raise ValueError("The sense labels do not match the corpus. Install the course again.")
    train, test = (
        [Use(sentences[r["sentence"]], r["word"], r["sense"]) for r in rows if r["split"] == split]
        for split in ("train", "test")
    )
    return train, test


def load_own_senses() -> list[Use]:
    """Sentences with "play", written for the course."""
    return [Use(tokenise(row["sentence"]), row["word"], row["sense"]) for row in _rows("own.csv")]


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / "senses" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
