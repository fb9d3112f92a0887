"""A lecture's quotation of its notebook: a labelled block, or some of its sentences.

Sentences are named by their words, and not by number, so that adding one shifts no quotation.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_CUE = r'["“]([^"“”]+)["”]'
_QUOTE = re.compile(rf"@(\w+)(?: +{_CUE}(?: +to +{_CUE})?)?( +by rows)?")
_SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=[.?!][*)\"”])|(?<=[.?!]\*\*))\s+(?![a-z])")


@dataclass(frozen=True)
class Quote:
    label: str
    first: str = ""  # some words of the first sentence. With none, the whole block is meant
    last: str = ""
    by_rows: bool = False

    def text_in(self, blocks: Mapping[str, str]) -> str:
        """Raises a LookupError that gives the cure, if the notebook no longer has it."""
        if self.label not in blocks:
            raise LookupError("No block of the notebook has that label. Add it, or drop the line.")
        if not self.first:
            return blocks[self.label]
        sentences = _SENTENCE_END.split(blocks[self.label])
        start = _place(self.first, sentences)
        end = _place(self.last or self.first, sentences)
        if end < start:
            raise LookupError(f"“{self.last}” comes before “{self.first}” there. Swap them.")
        return " ".join(sentences[start : end + 1])


def read_quote(line: str) -> Quote:
    match = _QUOTE.fullmatch(line)
    if match is None:
        forms = '`@label`, `@label "some words"`, `@label "these" to "those"` and `@label by rows`'
        raise ValueError(f"`{line}` is none of {forms}.")
    label, first, last, by_rows = match.groups("")
    return Quote(label, first, last, bool(by_rows))


def _place(cue: str, sentences: list[str]) -> int:
    places = [i for i, sentence in enumerate(sentences) if _words(cue) in _words(sentence)]
    if len(places) != 1:
        found = f"{len(places)} of its sentences have" if places else "None of its sentences has"
        raise LookupError(f"{found} “{cue}”. Give words that only the one you mean has.")
    return places[0]


def _words(text: str) -> str:
    """Without case, punctuation and emphasis, and with a space at each end of each word."""
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
