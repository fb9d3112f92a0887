"""Misspellings, homophones and affect, from the data files of three other packages."""

import importlib.util
import re
import tomllib
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

from lmcourse.support.locations import DATA

_WORD = r"[a-z]+(?:'[a-z]+)?"


def load_misspellings(known: Container[str] | None = None) -> dict[str, list[str]]:
    """Each word's misspellings, sorted. With `known`, such as a vocabulary, only its words'.

    An entry with several corrections is listed under each of them.
    """
    misspellings = defaultdict(set)
    for wrong, corrections in re.findall(rf"(?m)^({_WORD})->(.+)$", _read("codespell")):
        for right in map(str.strip, corrections.split(",")):
            if (known is None or right in known) and re.fullmatch(_WORD, right):
                misspellings[right].add(wrong)
    return {word: sorted(misspellings[word]) for word in sorted(misspellings)}


def load_homophones(known: Container[str] | None = None) -> list[tuple[str, ...]]:
    """Sorted sets of two or more words that sound the same. With `known`, only among its words.

    Only a word's first pronunciation counts, stress included, so no two sets overlap.
    Give a vocabulary: most of the whole dictionary's sets are spellings of one surname.
    """
    by_sound = defaultdict(set)
    # A later pronunciation is written word(2), and so does not match.
    for word, sound in re.findall(rf"(?m)^({_WORD}) ([^#\n]+)", _read("cmudict")):
        if known is None or word in known:
            by_sound[sound.strip()].add(word)
    return sorted(tuple(sorted(words)) for words in by_sound.values() if len(words) > 1)


def load_affect(known: Container[str] | None = None) -> dict[str, float]:
    """VADER's ratings of words, from -4 (most negative) to 4. With `known`, only its words'."""
    rated = re.findall(rf"(?m)^({_WORD})\t(\S+)", _read("vaderSentiment"))
    return {word: float(score) for word, score in rated if known is None or word in known}


def _read(name: str) -> str:
    entry = tomllib.loads((DATA / "catalogue.toml").read_text("utf-8"))["word_lists"][name]
    # Finding a package does not import it: only its data is wanted.
    spec = importlib.util.find_spec(entry["module"])
    path = Path(spec.origin).parent / str(entry["file"]) if spec and spec.origin else None
    if path is None or not path.is_file():
        raise FileNotFoundError(
            f"The word list of the package {name} is missing. "
            f"Install it with: pip install --force-reinstall --no-deps {entry['package']}"
        )
    return path.read_text("utf-8")
