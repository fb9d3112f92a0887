"""One marker's window: what each of its keys does, and which answer it shows next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.books.mark_log import Given, Kind
from autograder.books.rubrics import Item
from autograder.marking.answer_book import Answer
from autograder.marking.desk import Clash, Desk
from autograder.marking.drafts import Draft, as_given
from autograder.marking.questions import Question
from autograder.marking.queue import Queue, next_waiting


@dataclass(frozen=True)
class Place:
    question: Question
    student: str
    alone: bool = False  # whether identical answers are left as they are


@dataclass(frozen=True)
class Outcome:
    """What the window shows next."""

    place: Place | None  # None when nothing is left for it
    said: str = ""
    is_trouble: bool = False
    draft: Draft | None = None  # what the marker has entered, and not saved
    is_clash: bool = False
    seen: str = ""  # the version that the draft is for, if the marker has not been told of a later


class Sitting:
    def __init__(self, desk: Desk, marker: str, window: str) -> None:
        self.desk, self.marker, self.window = desk, marker, window

    def first(self, question: Question | None) -> Outcome:
        """Of a question that has nothing waiting, the first answer is shown all the same."""
        if question is None:
            return Outcome(self._next_waiting(None, None))
        queue = Queue.of(self.desk, question, self.window)
        if queue.waiting and not queue.free:
            self._take_back()
            queue = Queue.of(self.desk, question, self.window)
        student = queue.next_waiting(None) or queue.next_of_all(None)
        return Outcome(Place(question, student) if student else None)

    def skip(self, place: Place) -> Outcome:
        queue = Queue.of(self.desk, place.question, self.window)
        student = queue.next_waiting(place.student) if place.student in queue.waiting else None
        if student is None or queue.identities[student] == queue.identities.get(place.student):
            student = queue.next_of_all(place.student)
        if student is None:
            return Outcome(place, "This question has no other answer that is free.")
        return Outcome(Place(place.question, student))

    def save(self, place: Place, seen: str, draft: Draft, shown_score: float | None) -> Outcome:
        desk, question = self.desk, place.question
        answers = desk.marked_together(desk.twins(question, place.student), place.alone)
        own = answers[0]
        if seen == own.version and own.is_waiting and not (draft.has_mark or own.given.is_marked):
            raise ValueError("There is no mark yet. Press 0 for no points.")
        if moved := self._rubric_moved(place, draft, shown_score):
            return replace(moved, seen=seen)
        try:
            given = desk.mark(self.marker, question, answers, seen, draft, alone=place.alone)
        except Clash as clash:
            return Outcome(place, f"Not saved. {clash}", True, draft, is_clash=True)
        said = self._saved(question, answers, given)
        if place.alone:
            return Outcome(place, said)
        if not own.is_waiting and not desk.answers.waiting(question):
            return replace(self.skip(place), said=said)  # the marker is reading through old marks
        following = self._next_waiting(question, place.student)
        if following and following.question is not question:
            said += " Now on to another question."
        return Outcome(following, said)

    def undo(self, step_id: int) -> Outcome:
        log = self.desk.answers.log
        step = log.step(step_id)
        staying = self.desk.undo(self.marker, step)
        question = self.desk.question(step.question)
        changes = log.changes_of(step)
        if step.kind == Kind.RUBRIC:
            said = "Not undone: the rubric has been changed again." if staying else ""
            said = said or "Undone: the rubric and its marks are as they were."
            return replace(self.first(question), said=said, is_trouble=bool(staying))
        place = Place(question, changes[0].student, step.details["alone"])
        if staying:
            said = f"Not undone for {staying} of {len(changes)}: the mark has been changed again."
            return Outcome(place, said, True)
        score = self.desk.twins(question, place.student)[0].score_with(changes[0].after)
        return Outcome(place, "Undone." if score is None else f"Undone: you had given {score:g}.")

    def change_rubric(
        self, place: Place, seen: str, items: Sequence[Item], draft: Draft | None
    ) -> Outcome:
        rubric = self.desk.rubric(place.question)
        if seen != rubric.version:
            if [(i.text, i.points) for i in items] == [(i.text, i.points) for i in rubric.items]:
                return Outcome(place, "The rubric is saved.", draft=draft)
            said = "Not saved. Somebody changed the rubric meanwhile. Here is theirs."
            return Outcome(place, said, True, draft)
        moved = self.desk.change_rubric(self.marker, place.question, items)
        return Outcome(place, f"The rubric is saved. Marks that moved: {moved}.", draft=draft)

    def hold(self, place: Place | None) -> None:
        """This answer and no other, unless somebody else has it."""
        self.desk.claims.release(self.window)
        if place:
            identity = self.desk.twins(place.question, place.student)[0].identity
            self.desk.claims.take(self.window, self.marker, place.question.id, [identity])

    def _next_waiting(self, question: Question | None, after: str | None) -> Place | None:
        found = next_waiting(self.desk, self.window, question, after)
        if found is None:
            self._take_back()
            found = next_waiting(self.desk, self.window, question, after)
        return Place(*found) if found else None

    def _take_back(self) -> None:
        """Nothing else is free, and a window of the marker's own may be one that has crashed."""
        self.desk.claims.release_windows_of(self.marker)

    def _rubric_moved(self, place: Place, draft: Draft, shown: float | None) -> Outcome | None:
        """No mark is saved as another number than its marker saw."""
        rubric = self.desk.rubric(place.question)
        maxima = self.desk.answers.maxima(place.question)
        known = replace(draft, items=tuple(item.id for item in rubric.among(draft.items)))
        scores = as_given(known, rubric, maxima).scores
        is_as_shown = shown is None or abs(sum(score or 0 for score in scores) - shown) < 1e-4
        if is_as_shown and len(known.items) == len(draft.items):
            return None
        said = "Not saved. The rubric has just been changed. Check the total, and save again."
        return Outcome(place, said, True, known)

    def _saved(self, question: Question, answers: Sequence[Answer], given: Given) -> str:
        score = answers[0].score_with(given)
        worth = self.desk.worth(question)
        mark = "no mark" if score is None else f"{score:g} of {worth:g}"
        whom = f", for {len(answers)} students" if len(answers) > 1 else ""
        return f"Saved: {mark}{whom}."
