"""The scores that a course of format 1 gave out, and how today's differ from them."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from typing import Any

from autograder.books import holds
from autograder.books.marks import read_grades
from autograder.books.result import RESULT_FILE
from autograder.books.standings import Standing, Standings
from autograder.course.folder_contents import files_digest, list_files
from autograder.course.folders import Course
from autograder.course.spreadsheet_text import number_text
from autograder.students.deadlines import load_deadline
from autograder.students.ledger import Ledger

OldScores = dict[str, dict[str, Any]]  # by student: score and max_score


def old_json(course: Course, name: str, student: str | None = None) -> dict[str, Any]:
    """A student's result, or else the ledger. Empty unless it is whole, and of format 1."""
    ledger = Ledger.path_of(course.root, name)
    path = course.autograded(student, name) / RESULT_FILE if student else ledger
    try:
        saved: dict[str, Any] = json.loads(path.read_bytes())
        return saved if saved.pop("format") == 1 else {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def is_current(course: Course, name: str, student: str, result: dict[str, Any]) -> bool:
    """Format 1 counted `timestamp.txt` as part of the work."""
    if (folder := course.submission(student, name)) is None:
        return True
    return result.get("submission_digest") == files_digest(
        folder, list_files(folder), course.limits
    )


def old_scores(course: Course, book: Any, name: str) -> OldScores:
    deadline = load_deadline(course, book, name)
    filed = old_json(course, name).get("filed", {})
    cells = {
        cell.name: cell.max_score
        for entry in book.assignments
        if entry.name == name
        for notebook in entry.notebooks
        for cell in [*notebook.grade_cells, *notebook.task_cells]
    }
    calendar = course.calendar
    if "timezone" not in course.config.get("Calendar", {}):
        calendar = replace(calendar, zone=UTC)
    scores = {}
    for student, grades in read_grades(book, name).items():
        result = old_json(course, name, student)
        folder = course.submission(student, name)
        is_graded = result.get("status", "graded") == "graded"
        if result and not is_current(course, name, student, result):
            continue
        if not (any if is_graded else all)(grade.has_score for grade in grades):
            continue
        time = course.time_of(folder, calendar) if folder else None
        days = deadline.days_late(student, time)
        if not (time and deadline.due) and folder and filed.get(student, {}).get("late"):
            days = 0 if student in deadline.extensions else 1
        earned, max_score = sum(grade.score for grade in grades), sum(cells.values())
        penalty = deadline.penalty(days, earned, max_score)
        scores[student] = {"score": round(earned - penalty, 6), "max_score": round(max_score, 6)}
    return scores


def moves(standings: Standings, before: OldScores, causes: dict[str, str]) -> Iterator[str]:
    """A line for each student whose score, its maximum, or whether it is final has changed."""
    for standing in standings.students:
        student = standing.person.id
        old = before.get(standing.person.id)
        why = [causes[student]] if student in causes else []
        # Unmarked answers were listed before, too.
        why += [hold.to_instructor for hold in standing.holds if hold != holds.UNMARKED]
        if old and old["max_score"] != standings.max_score:
            why.insert(0, "Optional parts no longer count towards the maximum.")
        is_same = old and (old["score"], old["max_score"]) == (standing.score, standings.max_score)
        if student in causes or (old and (why or not is_same)):
            reason = " ".join(why) or standing.detail or "No score is above the maximum."
            yield f"  {student}: {_was(old)} -> {_is(standing, standings.max_score)}. {reason}"


def _was(old: dict[str, Any] | None) -> str:
    return f"{number_text(old['score'])} of {number_text(old['max_score'])}" if old else "no grade"


def _is(standing: Standing, max_score: float) -> str:
    if standing.score is None:
        return "no score yet"
    so_far = ", not final" if standing.holds else ""
    return f"{number_text(standing.score)} of {number_text(max_score)}{so_far}"
