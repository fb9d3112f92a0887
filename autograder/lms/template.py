"""Fill one column of the instructor's own grade sheet, and leave the rest of it alone."""

import re
from pathlib import Path

from autograder.export import final_score
from autograder.lms.listing import Listing, read_listing
from autograder.lms.sheets import Place
from autograder.people import squeeze
from autograder.spreadsheet_text import number_text
from autograder.standings import Standings, some_of

# Canvas, Blackboard, Brightspace, and a sheet of one's own.
_GRADE_HEADING = re.compile(r"(?i)\(\d+\)$|\|\s*\d+$|points grade\b|^(grade|score|mark|points)$")
_NUMBER = r"\d+(?:[.,]\d+)?"
_EXCUSED = {"ex", "excused", "exempt"}


def fill_template(
    standings: Standings, path: Path, heading: str | None, scale: bool | None, missing_as_zero: bool
) -> tuple[bytes, list[str]]:
    """The filled sheet, and what there is to tell about it."""
    listing = read_listing(path)
    column = _named_column(listing, heading) if heading else _grade_column(listing, standings.name)
    factor, listed = _factor(listing, column, standings.max_score, scale), listing.students()
    scores = {s.person.id: final_score(s, missing_as_zero) for s in standings.students}
    filled: dict[Place, float] = {}
    placed, strangers, excused, changed = set(), [], [], []
    for (row, who), match in zip(listed.items(), standings.people.match_all([*listed.values()])):
        if match.person is None:
            strangers.append(str(who))
            continue
        placed.add(student := match.person.id)
        old, score = listing.cell(row, column), scores[student]
        if old.casefold() in _EXCUSED:
            excused.append(student)
        elif score is not None:
            filled[row, column] = new = round(score * factor, 2)
            changed += [student] * (re.fullmatch(_NUMBER, old) is not None and _number(old) != new)
    if not placed:
        raise ValueError(
            f"No row of {path.name} is a student of this course. Check the file, or link its ids "
            "to your students with `lmgrade roster`."
        )
    rowless = [s.person.id for s in standings.students if s.grades and s.person.id not in placed]
    remarks = {
        "Replaced a different score": changed,
        "Left as excused": excused,
        "Left alone, as the row is no one student of this course": strangers,
        "Have a grade, but no row in the sheet": rowless,
        "Made text of a formula": [f"row {row + 1}" for row, _ in listing.sheet.formulas],
    }
    return listing.sheet.filled(filled), [
        f"Filled {len(filled)} of {len(listed)} rows of the column {listing.headings[column]!r}.",
        *(f"{remark}. {some_of(whom)}" for remark, whom in remarks.items() if whom),
    ]


def _named_column(listing: Listing, heading: str) -> int:
    headings, typed = [text.casefold() for text in listing.headings], heading.strip().casefold()
    found = [at for at, text in enumerate(headings) if text == typed]
    found = found or [at for at, text in enumerate(headings) if typed in text]
    if len(found) != 1:
        raise _which_column(listing, found)
    if listing.roles.get(found[0], "grade") != "grade":
        raise ValueError(f"The column {listing.headings[found[0]]!r} is not for grades.")
    return found[0]


def _grade_column(listing: Listing, name: str) -> int:
    """The only one for grades, or the one that has most words of the assignment's name."""
    if (moodles := listing.column_of("grade")) is not None:
        return moodles
    words = [word for word in name.split("_") if len(word) > 3]
    free = {at: text for at, text in enumerate(listing.headings) if at not in listing.roles}
    shared = {
        at: sum(squeeze(word) in squeeze(text) for word in words) for at, text in free.items()
    }
    found = [at for at, text in free.items() if _GRADE_HEADING.search(text)]
    found = found or [at for at in free if shared[at]]
    best = [at for at in found if shared[at] == max(shared[other] for other in found)]
    if len(best) != 1:
        raise _which_column(listing, found)
    return best[0]


def _which_column(listing: Listing, found: list[int]) -> ValueError:
    headings = [listing.headings[at] for at in found] or filter(None, listing.headings)
    return ValueError(
        f"Say with --column which column of {listing.file} to fill. It has: "
        f"{'; '.join(headings)}. If the assignment has none, make it in the LMS and export again."
    )


def _factor(listing: Listing, column: int, ours: float, scale: bool | None) -> float:
    theirs = _maximum(listing, column)
    if scale and not (theirs and ours):
        raise ValueError(f"{listing.file} does not say what the column is out of. Drop --scale.")
    if theirs and theirs != ours and scale is None:
        raise ValueError(
            f"The column {listing.headings[column]!r} is out of {number_text(theirs)}, and the "
            f"assignment out of {number_text(ours)}. Add --scale to convert the scores, or "
            "--no-scale to write them as they are."
        )
    return theirs / ours if scale and theirs else 1


def _maximum(listing: Listing, column: int) -> float | None:
    if (moodles := listing.column_of("maximum")) is not None:
        cell = listing.cell(min(listing.students()), moodles)
        return _number(cell) if re.fullmatch(_NUMBER, cell) else None
    stated = rf"(?i)(?:Total Pts|MaxPoints): ?(?:up to )?({_NUMBER})"
    if found := re.search(stated, listing.headings[column]):
        return _number(found[1])
    for row in range(listing.header + 1, min(listing.students())):  # Canvas's Points Possible
        if re.fullmatch(_NUMBER, listing.cell(row, column)):
            return _number(listing.cell(row, column))
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
