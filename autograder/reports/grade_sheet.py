"""Fill one column of the instructor's own grade sheet, and leave the rest of it alone."""

import re

from autograder.books.standings import Standing, Standings
from autograder.course.spreadsheet_text import number_text, some_of
from autograder.reports.columns import column_for, maximum_of, named_column, number_in
from autograder.reports.export import final_score
from autograder.students.listing import Listing
from autograder.students.people import Identity
from autograder.students.sheets import Place

_EXCUSED = {"ex", "excused", "exempt"}
_MAX_NAMED = 50


def fill_sheet(
    standings: Standings,
    listing: Listing,
    heading: str | None,
    scale: bool | None,
    missing_as_zero: bool,
) -> tuple[bytes, list[str]]:
    """The filled sheet, and what there is to tell about it."""
    if heading:
        column = named_column(listing, heading)
    else:
        column = column_for(listing, standings.course, standings.name, standings.max_score)
    factor = _factor(listing, column, standings.max_score, scale)
    listed = listing.students
    by_id = {standing.person.id: standing for standing in standings.students}
    filled: dict[Place, float] = {}
    placed: dict[int, str] = {}
    strangers, excused, changed, held = [], [], [], []
    for (row, who), match in zip(listed.items(), standings.people.match_all([*listed.values()])):
        if match.person is None:
            strangers.append(str(who))
            continue
        placed[row] = student = match.person.id
        _check_worksheet(listing, who, by_id[student])
        old = listing.cell(row, column)
        score = final_score(by_id[student], missing_as_zero)
        if old.casefold() in _EXCUSED:
            excused.append(student)
        elif score is not None:
            filled[row, column] = new = round(score * factor, 2)
            if number_in(old) not in (None, new):
                changed.append(student)
        elif not by_id[student].handed_in_nothing:
            held.append(student)
    if not placed:
        raise ValueError(
            f"No row of {listing.file} is a student of this course. Check the file, or link its "
            "ids to your students with `lmgrade roster`."
        )
    _check_maximum(
        listing, column, {placed[row]: score for (row, _), score in filled.items()}, scale
    )
    rowless = [s for s in by_id.keys() - set(placed.values()) if by_id[s].grades]
    remarks = {
        "Left alone, as there is no final score yet": held,
        "Replaced a different score": changed,
        "Left as excused": excused,
        "Left alone, as the row is no one student of this course": strangers,
        "Have a grade, but no row in the sheet": sorted(rowless),
        "Made text of a formula": [f"row {row + 1}" for row, _ in listing.sheet.formulas],
    }
    return listing.sheet.filled(filled), [
        f"Filled {len(filled)} of {len(listed)} rows of the column {listing.headings[column]!r}.",
        *(f"{remark}. {some_of(whom, _MAX_NAMED)}" for remark, whom in remarks.items() if whom),
    ]


def _factor(listing: Listing, column: int, ours: float, scale: bool | None) -> float:
    theirs = maximum_of(listing, column)
    if scale and not (theirs and ours):
        raise ValueError(f"{listing.file} does not say what the column is out of. Drop --scale.")
    if theirs and theirs != ours and scale is None:
        raise ValueError(
            f"The column {listing.headings[column]!r} is out of {number_text(theirs)}, and the "
            f"assignment out of {number_text(ours)}. Add --scale to convert the scores, or "
            "--no-scale to write them as they are."
        )
    return theirs / ours if scale and theirs else 1


def _check_maximum(
    listing: Listing, column: int, scores: dict[str, float], scale: bool | None
) -> None:
    if listing.column_of("participant") is None or not (most := maximum_of(listing, column)):
        return
    if over := [student for student, score in scores.items() if score > most]:
        cure = "Use --scale" if scale is False else "Give less extra credit"
        raise ValueError(
            f"Moodle would skip the scores above its maximum of {number_text(most)} "
            f"{some_of(over)}. {cure}, or raise the maximum in Moodle. Nothing was written."
        )


def _check_worksheet(listing: Listing, who: Identity, standing: Standing) -> None:
    """Moodle's worksheet does not name its assignment, but each has participant ids of its own."""
    listed = dict(who.keys).get("participant")
    prefixes = [each.receipt.prefix for each in standing.attempts if not each.receipt.team]
    filed = re.findall(r"_(\d+)_assignsubmission_", " ".join(prefixes))
    if listed and filed and listed not in filed:
        raise ValueError(
            f"{listing.file} is the worksheet of another assignment: it has {who.name} as "
            f"participant {listed}, and this one's download as {filed[-1]}. Export this one's."
        )
