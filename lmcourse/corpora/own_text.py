"""A person's own text file as a corpus."""

import re
import warnings
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Literal

from lmcourse.corpora.sentences import count_stops, ends_a_sentence, split_sentences
from lmcourse.support.text_files import MEGABYTE, WESTERN, decode_text, encoding_of, read_bytes
from lmcourse.tokens import normalise

MAX_BYTES = 20 * MEGABYTE
_NARROWEST_WRAP = 30
_UNSPACED = r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"


def read_corpus(
    path: str | PathLike[str],
    *,
    layout: Literal["auto", "lines", "paragraphs"] = "auto",
    encoding: str | None = None,
) -> list[list[str]]:
    """The tokenised sentences of a plain text file of up to 20 MB.

    With `layout="lines"` a line end always ends a sentence, and with "paragraphs" only a blank
    line does. The layout and the encoding are worked out from the file unless they are given.
    """
    if layout not in ("auto", "lines", "paragraphs"):
        raise ValueError(f"layout must be 'auto', 'lines' or 'paragraphs', not {layout!r}.")
    file = Path(path).expanduser()
    text = normalise(_read(file, encoding))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    if layout == "paragraphs" or (layout == "auto" and _is_wrapped(lines)):
        lines = [_unwrap(block) for block in "\n".join(lines).split("\n\n")]
    sentences = [sentence for line in lines for sentence in split_sentences(line)]
    if not sentences:
        raise ValueError(f"{file.name} holds no words. Check that it is the right file.")
    return sentences


def _read(file: Path, stated: str | None) -> str:
    raw = read_bytes(file, MAX_BYTES)
    encoding = stated or encoding_of(raw, file.name)
    text = decode_text(raw, file.name, encoding)
    if encoding == WESTERN and not stated:
        sample = next((word for word in text.split() if not word.isascii()), "")
        warnings.warn(
            f"Read {file.name} as Windows-1252, with words such as {sample[:40]!r}. If that is "
            'wrong, state the encoding, as in encoding="cp1251".',
            stacklevel=3,
        )
    return text


def _unwrap(paragraph: str) -> str:
    return re.sub(rf"(?<={_UNSPACED})\n(?={_UNSPACED})", "", paragraph).replace("\n", " ")


def _is_wrapped(lines: list[str]) -> bool:
    """Whether the text is punctuated, and most lines that end with no stop seem to run on."""
    lines = lines[:20_000]
    filled = [line for line in lines if line]
    text = " ".join(filled)
    if not filled or count_stops(text) < len(filled) / 12:
        return False
    width = sorted(map(len, filled))[len(filled) * 9 // 10]
    uses_capitals = any(line[0].isupper() for line in filled)

    def runs_on(line: str, following: str) -> bool:
        no_room = len(line) + 1 + len(following.split()[0]) > 0.85 * width
        return (uses_capitals and following[0].islower()) or (no_room and width >= _NARROWEST_WRAP)

    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    votes = [runs_on(*pair) for pair in breaks if not ends_a_sentence(pair[0])]
    return sum(votes) > len(votes) / 2
