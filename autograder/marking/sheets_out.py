"""Answers that wait, as a spreadsheet for a marker elsewhere."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from autograder.books.rubrics import Rubric, write_rubric
from autograder.course.spreadsheet_text import csv_text, number_text
from autograder.marking.answer_book import Answer
from autograder.marking.claims import SHEET
from autograder.marking.desk import Desk
from autograder.marking.notebook_work import MarkersCopy
from autograder.marking.questions import Question
from autograder.marking.queue import Queue
from lmcourse.support.atomic_files import replace_file

ANSWER, MARK, COMMENT, MARKER, KEY, ITEM = "answer", "mark", "comment", "marker", "key", "item "
_MAX_CELL = 32_000  # characters: what Excel holds

Row = dict[str, str]  # by heading


def write_sheet(
    desk: Desk, path: Path, marker: str, questions: Sequence[Question], most: int | None
) -> list[str]:
    """The answers in it are the marker's until it comes back. It takes the place of their last."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise ValueError(f"End {path.name} in .xlsx or .csv.")
    if path.exists():
        raise FileExistsError(f"{path} exists, and may hold marks. Name another file.")
    rows: list[Row] = []
    ids: set[int] = set()
    unfit: list[Answer] = []
    with desk.writing():
        marker = desk.markers.known_as(marker)
        desk.claims.release(SHEET + marker)
        for question in filter(desk.answers.waiting, questions):
            room = None if most is None else most - sum(KEY in row for row in rows)
            chosen = list(islice(_answers(desk, question, unfit), room))
            if not chosen:
                continue
            rubric = desk.rubric(question)
            write_rubric(desk.book, desk.name, question.id, rubric)  # fixes the items' numbers
            ids |= {item.id for item in rubric.items}
            rows += _introduction(question, rubric, desk.worth(question))
            rows += [_row(desk, question, answer, text, marker) for answer, text in chosen]
            identities = {answer.identity for answer, _ in chosen}
            desk.claims.take(SHEET + marker, marker, question.id, identities)
        said = (
            [f"Left for the page, as they have pictures or files: {len(unfit)}."] if unfit else []
        )
        if not rows:
            raise ValueError(" ".join(["No answer is free to go into a sheet.", *said]))
        headings = [ANSWER, *(f"{ITEM}{id}" for id in sorted(ids)), MARK, COMMENT, MARKER, KEY]
        table = [headings, *([row.get(heading, "") for heading in headings] for row in rows)]
        is_csv = path.suffix.lower() == ".csv"
        replace_file(
            path, csv_text(table).encode("utf-8-sig", "replace") if is_csv else _book(table)
        )
    return [f"Wrote {path}. Answers for {marker}: {sum(KEY in row for row in rows)}.", *said]


def _answers(desk: Desk, question: Question, unfit: list[Answer]) -> Iterator[tuple[Answer, str]]:
    """One of each that are identical, with its text. What a cell cannot hold goes to `unfit`."""
    queue = Queue.of(desk, question, holder="")
    seen = set()
    answers = desk.answers.read(question, None)
    for answer in (answers[student] for student in queue.free if student in answers):
        if (alike := (answer.identity, answer.given.judgement, answer.tested)) in seen:
            continue
        seen.add(alike)
        copy = MarkersCopy(desk.work.folder(answer.student))
        work = copy.work_on(question, answer.result)
        parts = [f"{piece.text}\n{piece.printed}".strip() for piece in work.answer]
        if notes := [piece.text for piece in work.elsewhere if not piece.is_code]:
            parts += ["[Elsewhere in the notebook:]", *notes]
        text = "\n\n".join(parts) or "[Nothing is in the answer's cell.]"
        has_pictures = any(piece.pictures for piece in work.answer + work.elsewhere)
        has_files = bool(desk.work.documents(answer.student))
        if has_pictures or has_files or work.problem or len(text) > _MAX_CELL:
            unfit.append(answer)
        else:
            yield answer, text


def _introduction(question: Question, rubric: Rubric, worth: float) -> list[Row]:
    items = [f"{ITEM}{item.id} ({item.points:+g}): {item.text}" for item in rubric.items]
    how = f"Type a mark from 0 to {number_text(worth)}"
    how += ", or put an x under each item that applies." if items else "."
    texts = [
        f"{question.part.title.upper()}\n{question.wording}",
        f"MODEL ANSWER\n{question.model_answer}",
        "\n".join(filter(None, ["RUBRIC", question.rubric_prose, *items, how])),
    ]
    return [{ANSWER: text[:_MAX_CELL]} for text in texts]


def _row(desk: Desk, question: Question, answer: Answer, text: str, marker: str) -> Row:
    key = f"{desk.work.alias(answer.student)}/{answer.version}/{question.id}"
    return {ANSWER: text, COMMENT: answer.given.comment, MARKER: marker, KEY: key}


def _book(table: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill

    workbook = Workbook()
    output = io.BytesIO()
    tab = workbook.active
    tab.freeze_panes = "B2"
    for number, row in enumerate(table, start=1):
        for column, text in enumerate(row, start=1):
            legal = ILLEGAL_CHARACTERS_RE.sub("", text.encode(errors="replace").decode())
            cell = tab.cell(number, column, legal)
            cell.data_type, cell.number_format = "s", "@"  # never a formula, and 1,5 is no date
            cell.alignment = Alignment(wrap_text=table[0][column - 1] != KEY, vertical="top")
            if number == 1:
                cell.font = Font(bold=True)
                tab.column_dimensions[cell.column_letter].width = {ANSWER: 90, COMMENT: 45}.get(
                    text, 10
                )
            elif not row[-1]:
                cell.fill = PatternFill("solid", fgColor="E8F1F8")
    workbook.save(output)
    return output.getvalue()
