"""`lmgrade feedback`: a page for each student, made from results that name no hidden input."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.books.mark_log import Given, MarkLog
from autograder.books.result import Mark, Result, Status
from autograder.books.rubrics import Item, points_of, read_rubric
from autograder.books.standings import Standing, Standings
from autograder.course.gradebook import add_our_tables, open_gradebook
from autograder.course.outline import Part
from autograder.course.spreadsheet_text import some_of
from autograder.marking.class_work import answer_digest
from autograder.marking.notebook_work import MarkersCopy, Piece
from autograder.marking.questions import Question, questions_of
from autograder.reports.returning import upload_files
from autograder.shipping.zips import write_zip
from autograder.templating import render
from lmcourse.exercises.report import Report
from lmcourse.support.atomic_files import replace_file

# The true cause is for the instructor, and may quote a hidden test.
_FAULT = "Something in the course's own tests failed. It is no fault of yours."
_SHOWN = ("passed", "failed", "held")


@dataclass(frozen=True)
class Section:
    """What a student is told about one exercise or written question."""

    part: Part
    score: float | None
    worth: float
    state: str  # passed, partly, failed, blank or waiting
    wording: str
    answer: list[Piece]
    items: list[Item]  # of the rubric, those that apply
    adjustment: float  # what the marker added to their points
    mistakes: list[str]
    reports: list[Report]
    comments: list[str]
    tests_gave: float | None  # only where the marker has given something else


class _Rubrics:
    """The questions of an assignment, and the items that each mark was given for."""

    def __init__(self, standings: Standings) -> None:
        self.questions = questions_of(standings.assignment)
        name = standings.name
        with open_gradebook(standings.course) as book:
            add_our_tables(book)
            self._logged = {id: MarkLog(book, name).latest(id) for id in self.questions}
            self._rubrics = {id: read_rubric(book, name, id) for id in self.questions}

    def applied(self, standing: Standing, result: Result, question: Question) -> list[Item]:
        """None, where the mark has been changed by other means or waits for another look."""
        by_hand = {grade.cell: grade.by_hand for grade in standing.grades if not grade.is_waiting}
        key = standing.person.id, answer_digest(result, question)
        given = self._logged[question.id].get(key, Given(()))
        rubric = self._rubrics[question.id]
        holds = given.scores == tuple(map(by_hand.get, question.part.cells))
        return rubric.among(given.items) if rubric and holds else []


def write_feedback(standings: Standings, students: Collection[str] = ()) -> list[Path]:
    """For these students, or all. A page that no longer matches its submission is removed."""
    written = []
    name = standings.name
    rubrics = _Rubrics(standings)
    for standing in standings.students:
        student = standing.person.id
        path = standings.course.folder("feedback") / student / name / f"{name}.html"
        if students and student not in students:
            continue
        if result := standings.result(standing):
            replace_file(path, _page(standings, rubrics, standing, result, for_team=False))
            written.append(path)
        else:
            path.unlink(missing_ok=True)
    return written


def zip_feedback(standings: Standings, students: Collection[str] = ()) -> list[str]:
    """Write what goes back to the LMS, and say where it is."""
    path = standings.course.root / "uploads" / f"{standings.name}_feedback.zip"
    wanted = (s for s in standings.students if not students or s.person.id in students)
    graded = [s for s in wanted if s.status not in (Status.NOT_GRADED, Status.MISSING)]
    rubrics = _Rubrics(standings)

    def page_for(standing: Standing) -> bytes:
        result = standings.result(standing)
        assert result
        return _page(standings, rubrics, standing, result, for_team=bool(standing.team))

    files, by_hand = upload_files(standings.name, graded, page_for, standings.students)
    if files:
        write_zip(path, files)
    else:
        path.unlink(missing_ok=True)
    said = [f"To upload: {path}"] if files else []
    if by_hand:
        said.append(f"Attach by hand, as no one file of the zip can reach them. {some_of(by_hand)}")
    return said


def _page(
    standings: Standings, rubrics: _Rubrics, standing: Standing, result: Result, for_team: bool
) -> bytes:
    parts = standings.parts if standing.grades else []
    calendar, person = standings.course.calendar, standing.person
    earned = sum(grade.score for grade in standing.grades)
    return render(
        "autograder.reports",
        "feedback.html",
        title=standings.title,
        reader=f"the team {standing.team}" if for_team else person.name or person.id,
        student=None if for_team else person.id,
        standing=standing,
        result=result,
        cause=_FAULT if result.status == Status.COURSE_FAULT else result.cause,
        total=standing.earned if standing.score is None else standing.score,
        beyond_maximum=round(earned - (standing.earned or 0), 6),
        max_score=standings.max_score,
        sections=[_section(standings, rubrics, standing, result, part) for part in parts],
        handed_in=calendar.show(standing.time),
        due=calendar.show(standings.deadline.due_for(person.id)),
    )


def _section(
    standings: Standings, rubrics: _Rubrics, standing: Standing, result: Result, part: Part
) -> Section:
    marks = [mark for mark in result.marks if mark.cell in part.cells]
    score = standing.score_of(part)
    worth = standings.worth(part)
    points = [mark.points for mark in marks if mark.points is not None]
    tested = round(sum(points), 6)
    question = rubrics.questions[part.id]
    items = rubrics.applied(standing, result, question)
    ticked = points_of(items, worth)
    by_hand = sum(grade.points for grade in standing.grades if grade.cell in part.cells)
    settled = (mark for mark in marks if mark.state != "held")  # a doubt is no mistake
    return Section(
        part,
        score,
        worth,
        "waiting" if standing.waits_in(part) else _state(marks, score, worth),
        question.wording,
        _answer(standings, result, question),
        items,
        round(by_hand - ticked, 6) if items else 0,
        list(dict.fromkeys(mistake for mark in settled for mistake in mark.mistakes)),
        _reports(marks),
        [
            standing.comments[c]
            for c in dict.fromkeys([part.id, *part.cells])
            if c in standing.comments
        ],
        tested if points and not part.is_written and tested != score else None,
    )


def _answer(standings: Standings, result: Result, question: Question) -> list[Piece]:
    """A written one comes as the marker saw it, with its pictures."""
    if question.part.is_written:
        copy = MarkersCopy(standings.course.autograded(result.student, standings.name))
        return copy.work_on(question, result).answer
    text = result.answers.get(question.id)
    return [Piece(text, question.is_code, [])] if text else []


def _state(marks: list[Mark], score: float | None, worth: float) -> str:
    if score is None:
        return "waiting"
    if not score and marks and all(mark.state == "blank" for mark in marks):
        return "blank"
    if score >= worth and (worth or all(mark.state != "failed" for mark in marks)):
        return "passed"
    return "partly" if score else "failed"


def _reports(marks: list[Mark]) -> list[Report]:
    """What both test cells say is said once."""
    reports = [Report(**m.report) for m in marks if m.report and m.state in _SHOWN]
    reports = list({repr((r.headline, r.call, r.rows, r.notes)): r for r in reports}.values())
    return [
        replace(
            report,
            notes=[n for n in report.notes if not any(n in r.notes for r in reports[at + 1 :])],
        )
        for at, report in enumerate(reports)
    ]
