"""`lmgrade feedback`: a page for each student, made from results that name no hidden input."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.lms.ledger import Filed
from autograder.outline import Part
from autograder.pages.rendering import render
from autograder.result import Mark, Result
from autograder.shipping.project import write_zip
from autograder.standings import Standing, Standings
from lmcourse.exercises.report import Report
from lmcourse.student.records import replace_file


@dataclass(frozen=True)
class Section:
    """What a student is told about one exercise or written question."""

    part: Part
    score: float | None
    worth: float
    state: str  # passed, partly, failed, blank or waiting
    answer: str
    mistakes: list[str]
    reports: list[Report]
    comments: list[str]
    tests_gave: float | None  # only where the marker has given something else


def write_feedback(standings: Standings, zipped: Path | None) -> list[Path]:
    """A page that no longer matches its submission is removed."""
    written, to_upload, name = [], {}, standings.name
    for standing in standings.students:
        student = standing.person.id
        path = standings.course.folder("feedback") / student / name / f"{name}.html"
        if (result := standings.result(standing)) is None:
            if standings.course.autograded(student, name).joinpath("result.json").exists():
                path.unlink(missing_ok=True)
            continue
        replace_file(path, page := _page(standings, standing, result))
        written.append(path)
        prefix = standings.ledger.filed.get(student, Filed()).prefix or f"{student}_"
        to_upload[f"{prefix}{name}_feedback.html"] = page
    if zipped and to_upload:
        write_zip(zipped, to_upload)
    return written


def title_of(standings: Standings) -> str:
    heading = re.match(r"# (.*)", standings.assignment.cells[0].source)
    return heading[1] if heading else standings.name


def _page(standings: Standings, standing: Standing, result: Result) -> bytes:
    parts = standings.parts if standing.grades else []
    calendar, deadline = standings.course.calendar, standings.deadline
    return render(
        "feedback.html",
        title=title_of(standings),
        standing=standing,
        result=result,
        max_score=standings.max_score,
        sections=[_section(standings, standing, result, part) for part in parts],
        handed_in=calendar.show(standing.time),
        due=calendar.show(deadline.extensions.get(standing.person.id, deadline.due)),
    )


def _section(standings: Standings, standing: Standing, result: Result, part: Part) -> Section:
    marks = [mark for mark in result.marks if mark.cell in part.cells]
    score, worth = standing.score_of(part), standings.worth(part)
    tested = round(sum(mark.points or 0 for mark in marks), 6)
    return Section(
        part,
        score,
        worth,
        _state(marks, score, worth),
        result.answers.get(part.id, ""),
        list(dict.fromkeys(mistake for mark in marks for mistake in mark.mistakes)),
        _reports(marks),
        [
            standing.comments[c]
            for c in dict.fromkeys([part.id, *part.cells])
            if c in standing.comments
        ],
        tested if marks and not part.is_written and tested != score else None,
    )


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
    reports = [Report(**m.report) for m in marks if m.report and m.state in ("passed", "failed")]
    reports = list({repr((r.headline, r.call, r.rows, r.notes)): r for r in reports}.values())
    return [
        replace(
            report,
            notes=[n for n in report.notes if not any(n in r.notes for r in reports[at + 1 :])],
        )
        for at, report in enumerate(reports)
    ]
