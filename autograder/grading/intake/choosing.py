"""Of all that a student handed in, choose the notebook to grade, or say why there is none."""

import math
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.books.result import Status
from autograder.course.assignment import Assignment
from autograder.course.limits import Limits
from autograder.grading.intake.answers import SubmittedWork
from autograder.grading.intake.files import Candidate, Contents, IntakeError, read_folder
from lmcourse.exercises.contract_files import files_in
from lmcourse.exercises.patrol import Stopped
from lmcourse.exercises.watchdog import CallLimits, Watchdog
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.notebook_file import mentioned_exercises

_MAX_CANDIDATES = 20
_MAX_SECONDS = 60
_COPY_MARK = re.compile(r"(-\d+| ?\(\d+\))+(?=\.\w+$)")
_DOCUMENTS = {
    *(".doc", ".docx", ".htm", ".html", ".md", ".odt", ".pages", ".pdf", ".rtf", ".tex", ".txt"),
    *(".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg", ".webp"),
}
_NOT_ANSWERS = {"requirements.txt", "submission_secret.txt"}  # the second is nbgrader's


@dataclass(frozen=True)
class Submission:
    work: SubmittedWork
    files: dict[str, bytes]  # to lay beside the student's code
    repairs: list[str]
    documents: list[str]  # other files that were handed in, which may hold written answers


def take_in(folder: Path, assignment: Assignment, limits: Limits) -> Submission:
    try:
        with Watchdog(CallLimits(_MAX_SECONDS, math.inf, math.inf)) as watchdog, watchdog.timing():
            return _choose(read_folder(folder, limits), assignment, limits)
    except Stopped:
        cause = f"Reading the submission took over {_MAX_SECONDS} s. Leave only the answers in it."
        raise IntakeError(Status.TOO_LARGE, cause) from None


def _choose(contents: Contents, assignment: Assignment, limits: Limits) -> Submission:
    ours = [c for c in contents.candidates if _belongs_to(c, assignment) == assignment.name]
    ours = [candidate for candidate in ours if not _is_imported(candidate, ours)]
    if not ours:
        raise _why_none(contents, assignment)
    if len(ours) > _MAX_CANDIDATES:
        raise IntakeError(Status.AMBIGUOUS, f"There are {len(ours)} notebooks. Leave only one.")
    expected = f"{assignment.name}.ipynb"
    ours.sort(key=lambda candidate: (candidate.is_script, candidate.file != expected))
    works = [SubmittedWork(candidate, assignment, limits) for candidate in ours]
    answered = [work for work in works if work.answers]
    if not answered and contents.problems:
        raise contents.problems[0]  # the work is likelier to be in the damaged file than nowhere
    if len(answered) > 1 and len({work.essence() for work in answered}) > 1:
        raise _ambiguous(answered)
    work = (answered or works)[0]
    file = work.candidate.file
    repairs = [f"Graded the file {file}."] if file != expected else []
    if left := sorted(
        {c.file for c in contents.candidates if c in ours or not c.is_script} - {file}
    ):
        repairs.append(f"Left aside, as the same, blank or not this notebook: {', '.join(left)}.")
    repairs += [f"Left aside a file: {problem}" for problem in contents.problems[:5]]
    beside = _files_beside(file, contents.others)
    documents = [name for name in contents.names if _may_hold_answers(name)]
    if documents:
        repairs.append(f"Also handed in, for the marker to open: {', '.join(documents[:5])}.")
    return Submission(work, beside | work.written_files, repairs + work.repairs(), documents)


def _files_beside(file: str, others: dict[str, bytes]) -> dict[str, bytes]:
    """One that an LMS or a browser has numbered is also there by its own name: the latest copy."""
    folder = file[: file.rfind("/") + 1]
    beside = {n.removeprefix(folder): raw for n, raw in others.items() if n.startswith(folder)}
    in_order = sorted(beside, key=lambda name: (len(name), name))
    return {_without_copy_mark(name): beside[name] for name in in_order} | beside


def _without_copy_mark(name: str) -> str:
    return _COPY_MARK.sub("", name)


def _may_hold_answers(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.suffix in _DOCUMENTS and path.name not in _NOT_ANSWERS


def _belongs_to(candidate: Candidate, assignment: Assignment) -> str | None:
    """The notebook of which a file holds the greatest share of the exercises."""
    mentioned = mentioned_exercises(candidate.cells)
    names = set(assignment.answer_cells)
    marks = {cell.grade_id for cell in candidate.cells}
    present = mentioned | {
        n for n, at in assignment.answer_cells.items() if assignment.cells[at].grade_id in marks
    }
    shares = {assignment.name: len(present & names) / max(len(names), 1)}
    if shares[assignment.name] < 0.5:
        for file in files_in(CHAPTERS):
            chapter = file.name.partition("/")[0]
            ids = set(file.ids)
            shares.setdefault(chapter, len(mentioned & ids - names) / len(ids))
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] else None


def _is_imported(script: Candidate, candidates: list[Candidate]) -> bool:
    module = PurePosixPath(_without_copy_mark(script.file)).stem
    return script.is_script and any(
        f"import {module}" in cell.source or f"from {module} " in cell.source
        for candidate in candidates
        if not candidate.is_script
        for cell in candidate.cells
    )


def _why_none(contents: Contents, assignment: Assignment) -> IntakeError:
    if contents.problems:
        return contents.problems[0]
    for candidate in contents.candidates:
        other = _belongs_to(candidate, assignment)
        if other or (candidate.cells and not candidate.is_script):
            what = f"is the notebook {other}" if other else "holds none of the exercises"
            cause = f"{candidate.file} {what}. Ask for {assignment.name}."
            return IntakeError(Status.WRONG_ASSIGNMENT, cause)
    if any(map(bytes.strip, contents.others.values())):
        names = ", ".join(list(contents.others)[:5])
        return IntakeError(
            Status.UNREADABLE, f"There is no notebook, only {names}. Ask for the .ipynb."
        )
    return IntakeError(Status.EMPTY, "There is no notebook with any cells. Ask for it again.")


def _ambiguous(works: list[SubmittedWork]) -> IntakeError:
    files = sorted({work.candidate.file for work in works})
    if len(files) == 1:
        cause = f"{files[0]} has a merge conflict inside an answer. Ask which side is meant."
    else:
        cause = f"{' and '.join(files)} hold different answers. Leave only the one that counts."
    return IntakeError(Status.AMBIGUOUS, cause)
