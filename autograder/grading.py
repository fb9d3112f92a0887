"""Grade one submission: intake, the judge, and the marker's copy. Nothing in it can raise."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment
from autograder.intake.answers import Work
from autograder.intake.choosing import Submission, take_in
from autograder.intake.files import TIMESTAMP_FILE, IntakeError
from autograder.judge import OUR_LIMITS, OUR_SECONDS, Brief, Judge
from autograder.marker_copy import marker_cells, marker_notebook
from autograder.result import Mark, Result, Status
from autograder.sanitising import Sanitiser
from lmcourse.exercises.report import Report
from lmcourse.exercises.watchdog import Stopped, Watchdog
from lmcourse.student.records import replace_file

Notebook = dict[str, Any]

_MAX_ANSWER = 20_000  # characters in the feedback


@dataclass(frozen=True)
class Job:
    student: str
    submitted: Path
    autograded: Path
    digest: str
    timestamp: datetime | None = None
    repairs: tuple[str, ...] = ()


def grade_submission(job: Job, judge: Judge) -> tuple[Result, Notebook]:
    try:
        return _graded(job, judge)
    except IntakeError as error:
        return ungraded(job, judge.brief, error.status, str(error))
    except Exception as error:
        judge.close()
        cause = f"The grader failed ({type(error).__name__}: {error}). Grade again."
        return ungraded(job, judge.brief, Status.COURSE_FAULT, cause)


def ungraded(job: Job, brief: Brief, status: Status, cause: str) -> tuple[Result, Notebook]:
    result = replace(_begun(job, brief), status=status, cause=cause)
    cells = marker_cells(brief.assignment, None, {}, Sanitiser(brief.limits))
    return result, marker_notebook(brief.assignment, cells, result)


def save_notebook(job: Job, result: Result, notebook: Notebook) -> None:
    content = json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")
    replace_file(job.autograded / f"{result.assignment}.ipynb", content)
    if job.timestamp:  # nbgrader's feedback and its own autograde look for it here
        replace_file(job.autograded / TIMESTAMP_FILE, str(job.timestamp).encode())


def _begun(job: Job, brief: Brief) -> Result:
    digests: dict[str, Any] = {"submission_digest": job.digest, "grader_digest": brief.digest}
    return Result(job.student, brief.assignment.name, Status.GRADED, **digests)


def _graded(job: Job, judge: Judge) -> tuple[Result, Notebook]:
    assignment, sanitiser = judge.assignment, Sanitiser(judge.brief.limits)
    submission = _taken_in(job, judge.brief)
    reports = judge.judge(submission.work, submission.files)
    cells = marker_cells(assignment, submission.work, reports, sanitiser)
    cuts = [f"Cut what is shown to the marker at {limit}." for limit in sorted(sanitiser.cuts)]
    result = replace(
        _begun(job, judge.brief),
        file=submission.work.candidate.file,
        repairs=[*submission.repairs, *job.repairs, *cuts],
        marks=_marks(assignment, submission.work, reports),
        protections=judge.protections,
        answers={
            assignment.cells[home].grade_id: cell.source[:_MAX_ANSWER]
            for home, cell in submission.work.answers.items()
        },
        not_asked=submission.work.not_asked,
    )
    if faulty := [mark.cell for mark in result.marks if mark.state == "fault"]:
        cause = f"The course's own test failed: {', '.join(faulty)}. Mend it, and grade again."
        result = replace(result, status=Status.COURSE_FAULT, cause=cause)
    return result, marker_notebook(assignment, cells, result)


def _taken_in(job: Job, brief: Brief) -> Submission:
    try:
        with Watchdog(OUR_LIMITS) as watchdog, watchdog.timing():
            return take_in(job.submitted, brief.assignment, brief.limits)
    except Stopped:
        cause = f"Reading the submission took over {OUR_SECONDS} s. Leave only the answers in it."
        raise IntakeError(Status.TOO_LARGE, cause) from None


def _marks(assignment: Assignment, work: Work, reports: Mapping[int, Report]) -> list[Mark]:
    answer_of = {test: e.answer for e in assignment.exercises for test in e.tests}
    marks = []
    for home in assignment.graded:
        cell, answer = assignment.cells[home], answer_of.get(home, home)
        text = work.answers[answer].source if answer in work.answers else ""
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        mark = Mark(cell.grade_id, "manual", None, cell.points or 0, digest)
        if (report := reports.get(home)) is not None:
            points = None if report.state == "fault" else report.points
            told: dict[str, Any] = {"feedback": str(report), "mistakes": list(report.mistakes)}
            mark = replace(mark, state=report.state, points=points, report=asdict(report), **told)
        elif cell.is_answer and not work.may_be_answered(home):
            mark = replace(mark, state="blank", points=0.0)
        marks.append(mark)
    return marks
