"""What markers do to an assignment's marks: give them, change the rubric, and undo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from nbgrader.api import MissingEntry

from autograder.books.mark_history import rescore_earlier
from autograder.books.mark_log import Change, Given, Kind, Step, timestamp
from autograder.books.rubrics import MAX_ITEMS, Item, Rubric, items_from, read_rubric, write_rubric
from autograder.course.folders import Course
from autograder.course.gradebook import add_our_tables, begin_writing
from autograder.marking.answer_book import Answer, AnswerBook
from autograder.marking.claims import Claims
from autograder.marking.class_work import ClassWork
from autograder.marking.drafts import MAX_COMMENT, Draft, as_given, scored
from autograder.marking.markers import Markers
from autograder.marking.questions import Question, questions_of

MAX_KEPT = 30  # comments, for one question


class Clash(ValueError):
    """Something has changed since the marker saw it, and so nothing was written."""


class Desk:
    def __init__(self, course: Course, book: Any, name: str) -> None:
        if not course.is_graded_by_us(name):
            raise ValueError(f"nbgrader's own steps grade {name}. Mark it with `lmgrade open`.")
        add_our_tables(book)
        self.course = course
        self.book = book
        self.name = name
        self.title = course.title(name)
        self.work = ClassWork(course, name)
        self.claims = Claims(book, name)
        self.markers = Markers(book)
        not_graded = ValueError(f"Nothing in {name} has a grade yet. Run `lmgrade grade {name}`.")
        try:
            self.answers = AnswerBook(book, name, self.work)
        except MissingEntry:
            raise not_graded from None
        if not self.graded_students():
            raise not_graded
        asked = questions_of(course.assignment(name))
        self.questions = {id: each for id, each in asked.items() if self.answers.has(each)}

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All that is read in here stays true until all that is written is on disk."""
        try:
            begin_writing(self.book)
            yield
            self.book.db.commit()
        finally:
            self.book.db.rollback()

    def graded_students(self) -> list[str]:
        return [student for student in self.answers.students() if self.work.result(student)]

    def question(self, id: str) -> Question:
        if id not in self.questions:
            raise ValueError(f"There is no question {id[:60]!r}. Use: {', '.join(self.questions)}.")
        return self.questions[id]

    def worth(self, question: Question) -> float:
        return round(sum(self.answers.maxima(question)), 6)

    def rubric(self, question: Question) -> Rubric:
        return read_rubric(self.book, self.name, question.id) or question.rubric_in_source

    def twins(self, question: Question, student: str) -> list[Answer]:
        """This student's answer, and then the identical ones."""
        self.work.result(student)
        lineup = self.work.lineup(question)
        students = lineup.authors.get(lineup.identities.get(student, ""), [student])
        found = self.answers.read(question, students)
        if (own := found.pop(student, None)) is None:
            raise ValueError("This submission is being graded again. Try again in a moment.")
        return [own, *(each for each in found.values() if each.identity == own.identity)]

    def marked_together(self, twins: Sequence[Answer], alone: bool = False) -> list[Answer]:
        """Those that a mark for the first goes to. A team's work is never marked alone."""
        own = twins[0]
        alike = [each for each in twins if each.given.judgement == own.given.judgement]
        if not alone:
            return [each for each in alike if each.tested == own.tested]
        team = self.work.team(own.student)
        mates = (each for each in alike[1:] if team and self.work.team(each.student) == team)
        return [own, *mates]

    def mark(
        self,
        marker: str,
        question: Question,
        answers: Sequence[Answer],
        seen: str,
        draft: Draft,
        kind: Kind = Kind.MARK,
        alone: bool = False,
    ) -> Given:
        """`seen` is the version of the first answer that the marker had in front of them."""
        own = answers[0]
        rubric = self.rubric(question)
        given = as_given(draft, rubric, self.answers.maxima(question))
        if seen.partition("-")[0] != own.version.partition("-")[0]:
            raise Clash("The student has handed in another answer since.")
        if given.judgement == own.given.judgement:  # also a second try whose first got through
            return own.given
        if seen != own.version:
            raise Clash(f"It has been changed since, and now has {self.in_words(own)}.")
        if given.comment and own.comment_id is None:
            raise ValueError("This test has no answer cell, and so no room for a comment.")
        step = Step(question.id, marker, kind, timestamp(), {"alone": alone})
        given = replace(given, marker=marker, time=step.time)
        if given.items:  # from now on, an edit to the source cannot change what they meant
            write_rubric(self.book, self.name, question.id, rubric)
        self.answers.write(step, [(answer, given) for answer in answers])
        return given

    def in_words(self, answer: Answer) -> str:
        given = answer.given
        if not given.is_marked:
            return "a comment and no mark" if given.comment else "no mark"
        return f"{answer.score:g} from {given.marker or 'the formgrader'}"

    def change_rubric(
        self, marker: str, question: Question, items: Sequence[Item], kind: Kind = Kind.RUBRIC
    ) -> int:
        """An item with the id 0 is new. Returns how many students' marks have moved."""
        if len(items) > MAX_ITEMS:
            raise ValueError(f"A rubric can have {MAX_ITEMS} items, one for each number key.")
        old = self.rubric(question)
        numbered = []
        last_id = old.last_id
        for item in items:
            last_id += item.id == 0
            numbered.append(replace(item, id=item.id or last_id))
        rubric = Rubric(tuple(numbered), question.rubric_in_source.items, last_id, old.comments)
        write_rubric(self.book, self.name, question.id, rubric)
        if rubric.items == old.items:
            return 0
        details = {"before": asdict(old)["items"], "after": asdict(rubric)["items"]}
        return self._mark_again(Step(question.id, marker, kind, timestamp(), details), question)

    def keep_comment(self, question: Question, comment: str, is_wanted: bool = True) -> None:
        rubric = self.rubric(question)
        comment = comment.replace("\r\n", "\n").strip()
        kept = [each for each in rubric.comments if each != comment or is_wanted]
        if is_wanted and comment not in kept:
            if not 0 < len(comment) <= MAX_COMMENT:
                raise ValueError(f"Type a comment of up to {MAX_COMMENT:,} characters first.")
            if len(kept) == MAX_KEPT:
                raise ValueError(f"A question can keep {MAX_KEPT} comments. Remove one first.")
            kept.append(comment)
        write_rubric(self.book, self.name, question.id, replace(rubric, comments=tuple(kept)))

    def undo(self, marker: str, step: Step) -> int:
        """Returns how many of its changes stay, as somebody has changed those things again."""
        if step.marker != marker or step.kind == Kind.UNDO:
            raise ValueError("You can undo only what you did yourself.")
        if step.is_undone:
            return 0
        question = self.question(step.question)
        self.answers.log.close(step)
        if step.kind != Kind.RUBRIC:
            return self._undo_marks(step, question)
        if self.rubric(question).items != items_from(step.details["after"]):
            return 1
        self.change_rubric(marker, question, items_from(step.details["before"]), Kind.UNDO)
        return 0

    def _undo_marks(self, step: Step, question: Question) -> int:
        changes = self.answers.log.changes_of(step)
        marks = []
        answers = self.answers.read(question, [change.student for change in changes])
        rubric = self.rubric(question)
        maxima = self.answers.maxima(question)
        for change in changes:
            answer = answers.get(change.student)
            before = change.before
            # A change to the rubric may have moved the score, but it is still the same mark.
            if answer is None or replace(answer.given, scores=change.after.scores) != change.after:
                continue
            if before.is_marked and before.marker:
                before = scored(before, rubric, maxima)
            marks.append((answer, before))
        self.answers.write(Step(question.id, step.marker, Kind.UNDO, timestamp()), marks)
        return len(changes) - len(marks)

    def _mark_again(self, step: Step, question: Question) -> int:
        rubric = self.rubric(question)
        maxima = self.answers.maxima(question)
        answers = self.answers.read(question, None)
        marks = []
        shelved = []
        for (student, digest), logged in self.answers.log.latest(question.id).items():
            answer = answers.get(student)
            is_current = answer is not None and answer.digest == digest
            before = answer.given if answer and is_current else logged
            after = scored(before, rubric, maxima)
            if not before.items or after == before:
                continue
            if answer and is_current:
                marks.append((answer, after))
                continue
            moves = dict(zip(question.part.cells, zip(before.scores, after.scores)))
            if rescore_earlier(self.book, self.name, student, digest, moves):  # it may come back
                shelved.append(Change(student, digest, before, after))
        self.answers.write(step, marks, shelved)
        return len(marks)
