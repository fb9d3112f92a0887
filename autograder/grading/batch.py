"""`lmgrade grade`: grade what has changed in an assignment, and say how it went."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from tqdm import tqdm

from autograder.books.mark_history import read_histories
from autograder.books.marks import read_grades
from autograder.books.result import Result, Status, load_result
from autograder.books.score_changes import ScoreChanges
from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook, record_times
from autograder.course.instructions import DEFAULT_ENGINE, Engine, Instructions, instructions_for
from autograder.grading.engine.confinement import FILES, PROCESSES
from autograder.grading.judge import Judge
from autograder.grading.recording import Recorder
from autograder.grading.submission import Job, job_for
from autograder.grading.workers import Finished, judge_for, run_jobs, usable_cores

_SAVE_SECONDS = 0.5
_MAX_LISTED = 30


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    force: bool = False
    engine: str | None = None
    dry_run: bool = False
    students: Collection[str] = ()  # by default, all


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    unchanged: int = 0
    repaired: int = 0
    to_look_at: list[str] = field(default_factory=list)

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.repaired += bool(result.repairs)
        if result.status != Status.GRADED:
            self.to_look_at.append(f"{result.student}: {result.status}. {result.cause}")

    def lines(self) -> list[str]:
        total = self.statuses.total()
        graded = self.statuses[Status.GRADED]
        counts = (
            f"{graded} of {total} submissions have a grade, {self.repaired} after repairs. "
            f"Graded now: {total - self.unchanged}. Unchanged: {self.unchanged}."
        )
        listed = [f"  {line}" for line in sorted(self.to_look_at)[:_MAX_LISTED]]
        if len(self.to_look_at) > _MAX_LISTED:
            listed.append("  `lmgrade export` lists the rest.")
        return [counts, "No grade:", *listed] if listed else [counts]


def grade_course(
    course: Course, name: str | None, options: Options, say: Callable[[str], None]
) -> bool:
    """Grade one assignment or all, and return whether the course itself was free of faults."""
    wanted = [course.name_like(name)] if name else list(filter(course.is_ours, course.names))
    faults = 0
    if not options.dry_run:
        for each in wanted:
            course.adopt(each)
    with course.locked(lambda: say("Waiting for another run that is grading this course.")):
        names = list(filter(course.submissions, wanted))
        for each in names:
            say(each)
            faults += _grade_assignment(course, each, options, say).statuses[Status.COURSE_FAULT]
    if not names:
        where = course.folder("submitted") / "STUDENT" / (wanted[0] if name else "NAME")
        say(f"There is nothing to grade. Use `lmgrade import`, or put each in a folder {where}")
    for other in (n for n in course.names if not (name or n in wanted) and course.submissions(n)):
        say(f"Left {other} to nbgrader. To grade it here, name it: `lmgrade grade {other}`")
    if strays := course.strays():
        say(f"Not graded, as they are in no folder STUDENT/NAME ({len(strays)}):")
        for path in strays[:_MAX_LISTED]:
            say(f"  {path}")
    return not faults


def _grade_assignment(
    course: Course, name: str, options: Options, say: Callable[[str], None]
) -> Tally:
    instructions = instructions_for(course, name, Engine(options.engine or DEFAULT_ENGINE))
    tally = Tally()
    with open_gradebook(course) as book, TemporaryDirectory() as scratch:
        moves = ScoreChanges(read_grades(book, name), read_histories(book, name))
        recorder = None if options.dry_run else Recorder(book, instructions.assignment)
        jobs, times = [], {}
        for student, folder in course.submissions(name).items():
            if options.students and student not in options.students:
                continue
            job = job_for(course, student, name, folder)
            times[student] = job.timestamp
            result = None if options.force else load_result(job.autograded)
            if result and recorder and _still_holds(result, job, instructions, recorder):
                tally.add(result)
                tally.unchanged += 1
            else:
                jobs.append(job if recorder else replace(job, autograded=Path(scratch, student)))
        if recorder:
            record_times(book, name, times)
        if jobs:
            judge = judge_for(instructions)
            judge.close()  # each worker starts its own children
            for line in [*_introduction(judge), *_kept_back(course, instructions)]:
                say(line)
        for finished in _grade(jobs, instructions, options.jobs or usable_cores()):
            for job, result in finished:
                tally.add(result)
                moves.add(load_result(course.autograded(job.student, name)), result)
            if recorder:
                recorder.record(finished)
    for line in [*tally.lines(), *moves.lines()]:
        say(line)
    if options.dry_run:
        say("Nothing was saved.")
    return tally


def _still_holds(result: Result, job: Job, instructions: Instructions, recorder: Recorder) -> bool:
    return (
        (result.submission_digest, result.grader_digest) == (job.digest, instructions.digest)
        and result.status != Status.COURSE_FAULT
        and (not result.marks or job.student in recorder.submissions)
        and (job.autograded / f"{result.assignment}.ipynb").exists()
    )


def _introduction(judge: Judge) -> list[str]:
    on = ["time", "memory", "disk", *judge.protections]
    off = [protection for protection in (FILES, PROCESSES) if protection not in on]
    warning = f" By Python alone, and not by the system: {', '.join(off)}." if off else ""
    faults = [
        f"The test {judge.assignment.cells[source_index].grade_id} is faulty, and gives no score:\n"
        + indent("\n".join(report.notes), "  ")
        for source_index, report in judge.faults.items()
    ]
    return [f"Protections on: {', '.join(on)}.{warning}", *faults]


def _kept_back(course: Course, instructions: Instructions) -> list[str]:
    unnamed = sorted(
        course.files_beside(instructions.assignment.name).keys() - instructions.files.keys()
    )
    said = f"Kept from students' code, as their notebook does not name it: {', '.join(unnamed)}"
    return [said] if unnamed else []


def _grade(jobs: list[Job], instructions: Instructions, processes: int) -> Iterator[Finished]:
    """In batches that are worth a transaction."""
    tqdm.monitor_interval = 0  # its thread would be running when the workers are forked
    unsaved: Finished = []
    saved_at = time.monotonic()
    is_hidden = not (jobs and sys.stderr.isatty())
    bar = tqdm(
        total=len(jobs), unit=" submissions", leave=False, mininterval=0.5, disable=is_hidden
    )
    with bar as progress:
        for finished in run_jobs(jobs, instructions, processes):
            unsaved += finished
            progress.update(len(finished))
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                yield unsaved
                unsaved = []
                saved_at = time.monotonic()
    yield unsaved
