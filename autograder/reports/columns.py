"""Which column of a grade sheet is an assignment's, and what it is out of."""

import re
from dataclasses import dataclass

from autograder.course.folders import Course
from autograder.students.listing import Listing
from autograder.students.people import squeeze

# What Canvas, Blackboard and Brightspace put after an assignment's title.
_LMS_SUFFIX = re.compile(r"(?i)\s*(\(\d+\)|(\[[^\[\]]*\]\s*)?\|\s*\d+|points grade\b.*)$")
_PLAIN_HEADING = re.compile(r"(?i)grade|score|mark|points")
_NUMBER = r"\d+(?:[.,]\d+)?"
_SAYS_NOTHING = {"model", "start", "here", "beyond"}


@dataclass(frozen=True)
class Chapter:
    """What a heading might call an assignment by."""

    number: int | None
    words: frozenset[str]

    def words_in(self, title: str) -> int:
        return len(self.words & _words(title))

    def is_numbered_in(self, title: str) -> bool:
        return self.number in [int(n) for n in re.findall(r"(?<![\d.])\d\d?(?!\d)", title)]

    def likeness(self, title: str) -> int:
        return self.words_in(title) + self.is_numbered_in(title)


def named_column(listing: Listing, heading: str) -> int:
    headings = [text.casefold() for text in listing.headings]
    typed = heading.strip().casefold()
    found = [at for at, text in enumerate(headings) if text == typed]
    found = found or [at for at, text in enumerate(headings) if typed in text]
    if len(found) != 1:
        raise _which_column(listing, found)
    if listing.roles.get(found[0], "grade") != "grade":
        raise ValueError(f"The column {listing.headings[found[0]]!r} is not for grades.")
    return found[0]


def column_for(listing: Listing, course: Course, name: str, max_score: float) -> int:
    """Only where no other column and no other assignment could be meant."""
    if (moodles := listing.column_of("grade")) is not None:
        return moodles
    others = {each: _chapter(course, each) for each in course.names}
    ours = others.pop(name)
    free = {at: text for at, text in enumerate(listing.headings) if at not in listing.roles}
    graded = [at for at, text in free.items() if _is_for_grades(text)]
    titles = {at: _LMS_SUFFIX.sub("", free[at]) for at in graded or free}
    rivals = {
        at: max((c.likeness(t) for c in others.values()), default=0) for at, t in titles.items()
    }
    fitting = [at for at, title in titles.items() if ours.likeness(title) > rivals[at]]
    by_words = [at for at in fitting if ours.words_in(titles[at])]
    by_both = [at for at in by_words if ours.is_numbered_in(titles[at])]
    if len(by_both) == 1:
        return by_both[0]
    if len(fitting) == 1 and (by_words or len(graded) == 1):
        return fitting[0]
    if len(graded) == 1 and not rivals[graded[0]] and _may_be_filled(listing, graded[0], max_score):
        return graded[0]
    raise _which_column(listing, graded)


def maximum_of(listing: Listing, column: int) -> float | None:
    if (moodles := listing.column_of("maximum")) is not None:
        return number_in(listing.cell(min(listing.students), moodles))
    stated = rf"(?i)(?:Total Pts|MaxPoints): ?(?:up to )?({_NUMBER})"
    if found := re.search(stated, listing.headings[column]):
        return number_in(found[1])
    above = range(listing.header + 1, min(listing.students))  # Canvas's Points Possible
    return next(filter(None, (number_in(listing.cell(row, column)) for row in above)), None)


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(_NUMBER, cell) else None


def _is_for_grades(heading: str) -> bool:
    return bool(_LMS_SUFFIX.search(heading) or _PLAIN_HEADING.fullmatch(heading))


def _may_be_filled(listing: Listing, column: int, max_score: float) -> bool:
    """A lone column with a title of its own may be for other work, whose grades it holds."""
    is_empty = all(number_in(listing.cell(row, column)) is None for row in listing.students)
    is_plain = _PLAIN_HEADING.fullmatch(listing.headings[column]) is not None
    return is_empty or is_plain or maximum_of(listing, column) == max_score


def _chapter(course: Course, name: str) -> Chapter:
    number = re.match(r"\d+", name)
    title = course.title(name).partition(":")[0]
    return Chapter(int(number[0]) if number else None, frozenset(_words(f"{name} {title}")))


def _words(text: str) -> set[str]:
    """N-grams is also ngram, and Feed-forward also feed and forward."""
    found = [*re.split(r"[\s_]+", text), *re.split(r"[\W_]+", text)]
    stems = {squeeze(word).removesuffix("s") for word in found}
    return {stem for stem in stems if len(stem) > 3 and stem.isalpha()} - _SAYS_NOTHING


def _which_column(listing: Listing, found: list[int]) -> ValueError:
    headings = [listing.headings[at] for at in found] or filter(None, listing.headings)
    return ValueError(
        f"Say with --column which column of {listing.file} to fill. It has: "
        f"{'; '.join(headings)}. If the assignment has none, make it in the LMS and export again."
    )
