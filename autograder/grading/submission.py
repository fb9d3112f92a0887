"""Grade one submission: intake, the judge, and the marker's copy. Nothing in it can raise."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.books.result import Mark, Result, Status
from autograder.course.assignment import Assignment
from autograder.course.folder_contents import folder_digest
from autograder.course.folders import Course
from autograder.course.instructions import Instructions
from autograder.grading.intake.choosing import Submission, take_in
from autograder.grading.intake.files import IntakeError
from autograder.grading.intake.fingerprints import answer_digests, notes_digest
from autograder.grading.judge import Judge
from autograder.grading.marker_copy import marker_cells, marker_notebook
from autograder.grading.newer_python import beyond_this_python
from autograder.grading.retired import replacements, was_required
from autograder.grading.sanitising import Sanitiser, without_pictures
from lmcourse.exercises.report import Report
from lmcourse.support.atomic_files import replace_file

Notebook = dict[str, Any]

PENDING_COPY = ".pending"
_MAX_ANSWER = 20_000  # characters in the feedback


@dataclass(frozen=True)
class Job:
    student: str
    submitted: Path
    autograded: Path
    digest: str
    timestamp: datetime | None = None


def job_for(course: Course, student: str, name: str, submitted: Path) -> Job:
    digest = folder_digest(submitted, course.limits)
    time = course.time_of(submitted)
    return Job(student, submitted, course.autograded(student, name), digest, time)


def grade_submission(job: Job, judge: Judge) -> tuple[Result, Notebook]:
    try:
        return _graded(job, judge)
    except IntakeError as error:
        return ungraded(job, judge.instructions, error.status, str(error))
    except Exception as error:
        judge.close()
        cause = f"The grader failed ({type(error).__name__}: {error}). Grade again."
        return ungraded(job, judge.instructions, Status.COURSE_FAULT, cause)


def ungraded(
    job: Job, instructions: Instructions, status: Status, cause: str
) -> tuple[Result, Notebook]:
    result = replace(_begun(job, instructions), status=status, cause=cause)
    cells = marker_cells(instructions.assignment, None, {}, Sanitiser(instructions.limits, {}))
    return result, marker_notebook(instructions.assignment, cells, result)


def save_notebook(job: Job, notebook: Notebook) -> None:
    """Out of the marker's sight, until the gradebook is ready for the answers in it."""
    content = json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")
    replace_file(job.autograded / PENDING_COPY, content)


def _begun(job: Job, instructions: Instructions) -> Result:
    return Result(
        job.student,
        instructions.assignment.name,
        Status.GRADED,
        submission_digest=job.digest,
        grader_digest=instructions.digest,
        tests_digest=instructions.tests_digest,
        max_score=instructions.assignment.max_score,
    )


def _graded(job: Job, judge: Judge) -> tuple[Result, Notebook]:
    assignment, limits = judge.assignment, judge.instructions.limits
    submission = take_in(job.submitted, assignment, limits)
    sanitiser = Sanitiser(limits, submission.files)
    reports = judge.judge(submission.work, submission.files)
    unscored = beyond_this_python(submission.work, reports)
    reports = {test: report for test, report in reports.items() if test not in unscored}
    cells = marker_cells(assignment, submission.work, reports, sanitiser)
    cuts = [f"Cut what is shown to the marker at {limit}." for limit in sorted(sanitiser.cuts)]
    replaced = replacements(submission.work, reports)
    result = replace(
        _begun(job, judge.instructions),
        file=submission.work.candidate.file,
        repairs=[*dict.fromkeys(unscored.values()), *submission.repairs, *replaced, *cuts],
        marks=_marks(assignment, submission, reports),
        protections=judge.protections,
        answers={
            assignment.cells[source_index].grade_id: without_pictures(cell.source)[:_MAX_ANSWER]
            for source_index, cell in submission.work.answers.items()
        },
        answer_digests=answer_digests(submission.work, submission.files),
        notes_digest=notes_digest(
            submission.work, submission.files, job.digest if submission.documents else ""
        ),
        not_asked=submission.work.not_asked,
    )
    if faulty := [mark.cell for mark in result.marks if mark.state == "fault"]:
        cause = f"The course's own test failed: {', '.join(faulty)}. Mend it, and grade again."
        result = replace(result, status=Status.COURSE_FAULT, cause=cause)
    return result, marker_notebook(assignment, cells, result)


def _marks(
    assignment: Assignment, submission: Submission, reports: Mapping[int, Report]
) -> list[Mark]:
    work = submission.work
    marks = []
    for source_index in assignment.graded:
        cell = assignment.cells[source_index]
        answer = assignment.cells[assignment.answer_of[source_index]]
        mark = Mark(cell.grade_id, "manual", None, cell.points or 0)
        report = reports.get(source_index)
        is_judged = report is not None and (report.passed or was_required(report.exercise, work))
        is_unasked = answer.grade_id in work.not_asked and not is_judged
        if is_unasked and cell.grade_id not in assignment.optional:
            pass  # what a question that was never put is worth, only a person can say
        elif report is not None:
            points = None if report.state in ("fault", "held") else report.points
            told: dict[str, Any] = {"feedback": str(report), "mistakes": list(report.mistakes)}
            mark = replace(mark, state=report.state, points=points, report=vars(report), **told)
        elif cell.is_answer and not (work.may_be_answered(source_index) or submission.documents):
            mark = replace(mark, state="blank", points=0.0)
        marks.append(mark)
    return marks
