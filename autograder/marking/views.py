"""What each of the marking pages shows. A student's name is in none unless it was asked for."""

import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from autograder.books.mark_history import EarlierMark, read_history
from autograder.books.mark_log import Given, Kind
from autograder.books.rubrics import Rubric
from autograder.course.spreadsheet_text import number_text
from autograder.marking.answer_book import Answer
from autograder.marking.desk import Desk
from autograder.marking.drafts import Draft
from autograder.marking.notebook_work import MarkersCopy
from autograder.marking.questions import Question
from autograder.marking.queue import Queue, waiting_queues
from autograder.marking.sitting import Outcome
from autograder.students.roster import load_people
from lmcourse.exercises.report import Report

Values = dict[str, Any]

_FORMGRADER = "the formgrader"
_MAX_COMPARED = 600  # words, as the time to compare grows with the square
_HOW = {Kind.MARK: "", Kind.SHEET: "in a sheet", Kind.RUBRIC: "by a change to the rubric"}


@dataclass(frozen=True)
class Event:
    """A line in the history of a mark."""

    time: str
    marker: str
    how: str
    score: float | None
    given: Given
    is_of_earlier_answer: bool


class Views:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def screen(self, outcome: Outcome, marker: str, window: str) -> Values:
        desk, place = self._desk, outcome.place
        values = {"outcome": outcome, "to_undo": desk.answers.log.last_to_undo(marker)}
        if place is None:
            return values | {"queues": waiting_queues(desk, window)}
        question = place.question
        twins = desk.twins(place.question, place.student)
        answer = twins[0]
        rubric = desk.rubric(question)
        queue = Queue.of(desk, question, window)
        marked_twin = next((twin for twin in twins if not twin.is_waiting), None)
        model = marked_twin if answer.is_waiting and not answer.given.is_marked else None
        return values | {
            **self._answer(question, answer, MarkersCopy(desk.work.folder(answer.student))),
            "together": desk.marked_together(twins, place.alone),
            "marked_twin": model,
            "draft": outcome.draft or _draft_of(model or answer, rubric),
            "queue": queue,
            "holder": queue.held.get(answer.identity),
            "documents": desk.work.documents(answer.student),
        }

    def whole_work(self, student: str) -> Values:
        copy = MarkersCopy(self._desk.work.folder(student))
        parts = [
            self._answer(question, answer, copy)
            for question in self._desk.questions.values()
            for answer in self._desk.answers.read(question, [student]).values()
        ]
        return {
            "student": student,
            "result": self._desk.work.result(student),
            "parts": parts,
            "own_cells": copy.own_cells,
            "documents": self._desk.work.documents(student),
        }

    def all_answers(self, question: Question) -> Values:
        """Those that are identical, and have the same mark, are one row."""
        answers = self._desk.answers.read(question, None)
        rows = defaultdict(list)
        for student in self._desk.work.lineup(question).identities:
            if answer := answers.get(student):
                rows[answer.identity, answer.given.judgement, answer.tested].append(answer)
        ticks = Counter(id for answer in answers.values() for id in answer.given.items)
        rubric = self._desk.rubric(question)
        worth = self._desk.worth(question)
        values = {"question": question, "rubric": rubric, "worth": worth}
        return values | {"rows": list(rows.values()), "ticks": ticks}

    def overview(self) -> Values:
        desk = self._desk
        rows = []
        for question in desk.questions.values():
            answers = [a for a in desk.answers.read(question, None).values() if a.result.marks]
            scores = [answer.score or 0 for answer in answers if not answer.is_waiting]
            by_marker = defaultdict(list)
            for answer in (each for each in answers if each.given.is_marked):
                by_marker[answer.given.marker or _FORMGRADER].append(answer.score or 0)
            row = {"question": question, "worth": desk.worth(question), "count": len(answers)}
            markers = {name: _Spread(given) for name, given in sorted(by_marker.items())}
            rows.append(row | {"done": _Spread(scores), "markers": markers})
        return {"rows": rows, "tokens": desk.markers.tokens(), "sheets": desk.claims.in_sheets()}

    def class_list(self) -> Values:
        self.__dict__.pop("_names", None)  # the roster may have changed
        return {"students": sorted(self._desk.graded_students(), key=self.name_of)}

    def name_of(self, student: str) -> str:
        name = self._names.get(student)
        return f"{name} ({student})" if name else student

    @cached_property
    def _names(self) -> dict[str, str]:
        return {id: person.name for id, person in load_people(self._desk.course).by_id.items()}

    def _answer(self, question: Question, answer: Answer, copy: MarkersCopy) -> Values:
        marks = [mark for mark in answer.result.marks if mark.cell in question.part.cells]
        text = answer.result.answers.get(question.id)
        earlier = self._earlier(question, answer)
        return {
            "question": question,
            "answer": answer,
            "worth": self._desk.worth(question),
            "rubric": self._desk.rubric(question),
            "work": copy.work_on(question, answer.result),
            "reports": [Report(**mark.report) for mark in marks if mark.report],
            "earlier": earlier,
            "differences": _differences(earlier.answer, text or "") if earlier else [],
            "history": self._history(question, answer),
        }

    def _earlier(self, question: Question, answer: Answer) -> EarlierMark | None:
        """The last mark that was for another answer, or out of other points."""
        history = read_history(self._desk.book, self._desk.name, answer.student)
        cells = {question.id, *question.part.cells}
        marks = [mark for mark in (history.out_of_date if history else []) if mark.cell in cells]
        return marks[-1] if marks else None

    def _history(self, question: Question, answer: Answer) -> list[Event]:
        events: list[Event] = []
        last: dict[str, Given] = {}  # by the answer's digest

        def note_unlogged(found: Given, digest: str) -> None:
            known = last.get(digest, Given((None,) * len(found.scores)))
            if (found.scores, found.comment) != (known.scores, known.comment):
                by = "a regrade" if found.is_flagged else _FORMGRADER
                is_earlier = digest != answer.digest
                events.append(Event("", by, "", answer.score_with(found), found, is_earlier))

        for step, change in self._desk.answers.log.history(question.id, answer.student):
            note_unlogged(change.before, change.digest)
            last[change.digest] = after = change.after
            how = _HOW.get(step.kind, "by undo")
            is_earlier = change.digest != answer.digest
            score = answer.score_with(after)
            events.append(Event(step.time, step.marker, how, score, after, is_earlier))
        note_unlogged(answer.given, answer.digest)
        return events


@dataclass(frozen=True)
class _Spread:
    scores: list[float]

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.scores) if self.scores else None


def _draft_of(answer: Answer, rubric: Rubric) -> Draft:
    given = answer.given
    items = tuple(item.id for item in rubric.among(given.items))
    is_typed = given.is_marked and (bool(given.adjustment) or not items)
    return Draft(items, number_text(answer.score or 0) if is_typed else "", given.comment)


def _differences(old: str, new: str) -> list[tuple[str, str]]:
    """Runs of words, each with its tag: `del`, `ins`, or `span` for what both have."""
    before, after = (re.findall(r"\S+\s*", f"{text} ") for text in (old, new))
    if max(len(before), len(after)) > _MAX_COMPARED:
        return [("del", old)]
    old_words, new_words = (list(map(str.strip, each)) for each in (before, after))
    runs = []
    for kind, i, j, k, m in SequenceMatcher(
        None, old_words, new_words, autojunk=False
    ).get_opcodes():
        gone, come = "".join(before[i:j]), "".join(after[k:m])
        runs += [("span", come)] if kind == "equal" else [("del", gone), ("ins", come)]
    return [(tag, text) for tag, text in runs if text]
