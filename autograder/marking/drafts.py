"""A mark as it was ticked and typed, and the scores that it comes to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.books.mark_log import Given
from autograder.books.rubrics import Rubric, points_of

MAX_COMMENT = 10_000  # characters

_NUMBER = re.compile(r"[+-]?(\d{1,6}([.,]\d{0,6})?|[.,]\d{1,6})")


@dataclass(frozen=True)
class Draft:
    items: tuple[int, ...] = ()
    typed: str = ""  # a mark, which then counts in place of the items' total
    comment: str = ""

    @property
    def has_mark(self) -> bool:
        return bool(self.items or self.typed.strip())


def read_number(typed: str) -> float:
    """`1,5` is one and a half."""
    text = typed.strip().replace("−", "-")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{typed.strip()[:40]!r} is not a number. Write it as 2, 1.5 or 1,5.")
    return float(text.replace(",", "."))


def as_given(draft: Draft, rubric: Rubric, maxima: Sequence[float]) -> Given:
    comment = draft.comment.replace("\r\n", "\n").strip()
    if len(comment) > MAX_COMMENT:
        raise ValueError(f"A comment can have {MAX_COMMENT:,} characters. Shorten it.")
    if len(rubric.among(draft.items)) < len(set(draft.items)):
        raise ValueError("A ticked item is not in the rubric any more. Tick again.")
    given = Given((None,) * len(maxima), comment, items=tuple(sorted(set(draft.items))))
    if not draft.has_mark:
        return given
    if draft.typed.strip():
        score = read_number(draft.typed)
        worth = round(sum(maxima), 6)
        if not 0 <= score <= worth:
            raise ValueError(f"The mark {score:g} is not between 0 and {worth:g}.")
        ticked = points_of(rubric.among(given.items), worth)
        given = replace(given, adjustment=round(score - ticked, 6))
    return scored(given, rubric, maxima)


def scored(given: Given, rubric: Rubric, maxima: Sequence[float]) -> Given:
    """The items' points and the adjustment, shared out over the cells by what each is worth."""
    worth = round(sum(maxima), 6)
    ticked = points_of(rubric.among(given.items), worth)
    score = min(max(ticked + given.adjustment, 0), worth)
    shares = [round(score * most / (worth or 1), 6) for most in maxima[:-1]]
    return replace(given, scores=(*shares, float(round(score - sum(shares), 6))))
