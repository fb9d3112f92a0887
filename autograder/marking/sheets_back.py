"""Take the marks from a sheet that has come back. A row that clashes is named, and not taken."""

from collections import defaultdict
from pathlib import Path

from autograder.books.mark_log import Kind
from autograder.marking.claims import SHEET
from autograder.marking.desk import Clash, Desk
from autograder.marking.drafts import Draft
from autograder.marking.sheets_out import COMMENT, ITEM, KEY, MARK, MARKER, Row
from autograder.students.sheets import readings

_TICKED = {"x", "1", "y", "yes", "true", "✓", "✔"}
_NOT_TICKED = {"", "0", "n", "no", "false", "-"}


def read_sheet(desk: Desk, path: Path, encoding: str | None) -> tuple[list[str], bool]:
    """What to tell the instructor, and whether every row that has a mark was taken."""
    rows = _rows(path, encoding)
    numbers = defaultdict(list)
    for number, row in rows.items():
        numbers[row[KEY].casefold()].append(number)
    refused, taken, blank = [], 0, 0
    with desk.writing():
        for number, row in rows.items():
            try:
                draft = _draft(row)
                if draft.comment and not draft.has_mark:
                    raise ValueError("It has a comment, but no mark. Give one, even if it is 0.")
                if not draft.has_mark:
                    blank += 1
                    continue
                repeats = numbers[row[KEY].casefold()]
                if any(_draft(rows[other]) != draft for other in repeats):
                    listed = " and ".join(map(str, repeats))
                    raise ValueError(f"Rows {listed} are one answer, and differ. Keep one.")
                _take(desk, row, draft)
                taken += 1
            except Clash as clash:
                refused.append(f"  Row {number} clashes. {clash} {_where(row)}")
            except ValueError as error:
                refused.append(f"  Row {number}: {error}")
        for marker in {row.get(MARKER, "") for row in rows.values()} - {""}:
            desk.claims.release(SHEET + desk.markers.known_as(marker))
    said = f"Marks taken: {taken}. Rows with no mark: {blank}. Not taken: {len(refused)}."
    return [said, *refused], not refused


def _take(desk: Desk, row: Row, draft: Draft) -> None:
    if row[KEY].count("/") < 2:
        raise ValueError("Its key is missing or damaged. Copy it from the sheet as it went out.")
    alias, version, id = row[KEY].split("/", 2)
    question = desk.question(id)
    marker = desk.markers.known_as(row.get(MARKER, ""))
    answers = desk.marked_together(desk.twins(question, desk.work.student(alias)))
    desk.mark(marker, question, answers, version, draft, Kind.SHEET)


def _where(row: Row) -> str:
    alias, _, question = row[KEY].split("/", 2)
    return f"It is the answer #{alias[:6]} to {question}."


def _draft(row: Row) -> Draft:
    items = []
    for heading, cell in row.items():
        if not heading.startswith(ITEM) or cell.casefold() in _NOT_TICKED:
            continue
        if cell.casefold() not in _TICKED:
            raise ValueError(f"{cell[:20]!r} is under {heading}. Put an x there, or nothing.")
        items.append(int(heading.removeprefix(ITEM)))
    comment = row.get(COMMENT, "")
    # A sheet guards text that starts like a formula with an apostrophe.
    is_guarded = comment.startswith(("'=", "'+", "'-", "'@"))
    return Draft(tuple(items), row[MARK], comment[1:] if is_guarded else comment)


def _rows(path: Path, encoding: str | None) -> dict[int, Row]:
    """By their number in a spreadsheet. Titles, blank rows and repeated headings are left out."""
    for sheet in readings(path, encoding):
        tidied = ([" ".join(cell.casefold().split()) for cell in row] for row in sheet.rows)
        headed = {at: row for at, row in enumerate(tidied) if {KEY, MARK} <= set(row)}
        if headed:
            headings = headed[min(headed)]
            return {
                at + 1: dict(zip(headings, [*cells, *[""] * len(headings)]))
                for at, cells in enumerate(sheet.rows)
                if at > min(headed) and at not in headed and _is_an_answer(headings, cells)
            }
    raise ValueError(
        f"{path.name} has no row with the headings `{MARK}` and `{KEY}`. Give the sheet that "
        "--to-sheet wrote, with its first row."
    )


def _is_an_answer(headings: list[str], cells: list[str]) -> bool:
    return any(cell for heading, cell in zip(headings, cells) if heading in (KEY, MARKER))
