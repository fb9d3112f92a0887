"""Which answer a marker is given next."""

from dataclasses import dataclass

from autograder.marking.desk import Desk
from autograder.marking.questions import Question


@dataclass(frozen=True)
class Queue:
    """One question's answers, as they stand for one window or sheet."""

    question: Question
    identities: dict[str, str]  # by student, in the order of marking
    waiting: list[str]  # students, in that order
    held: dict[str, str]  # by identity, who else has it

    @classmethod
    def of(cls, desk: Desk, question: Question, holder: str) -> "Queue":
        waits = desk.answers.waiting(question)
        identities = desk.work.lineup(question, waits).identities
        waiting = [student for student in identities if student in waits]
        return cls(question, identities, waiting, desk.claims.of_others(question.id, holder))

    @property
    def free(self) -> list[str]:
        return [student for student in self.waiting if self.identities[student] not in self.held]

    @property
    def different(self) -> int:
        return len({self.identities[student] for student in self.waiting})

    def next_waiting(self, after: str | None) -> str | None:
        """The neighbour, if it is free. Else one well away from the other markers."""
        free = self.free
        waiting = set(self.waiting)
        following = (student for student in self._from(after) if student in waiting)
        neighbour = next(following, None)
        if neighbour is not None and self.identities[neighbour] not in self.held:
            return neighbour
        if not free:
            return None
        is_alone = len(free) == len(waiting)
        return free[0 if is_alone else len(free) // 2]

    def next_of_all(self, after: str | None) -> str | None:
        """The next different answer that nobody else has, marked or not."""
        passed = {self.identities.get(after or ""), *self.held}
        students = self._from(after) or self.identities
        return next((each for each in students if self.identities[each] not in passed), None)

    def _from(self, student: str | None) -> list[str]:
        """Everybody, from the one after this student round to this student."""
        if student not in self.identities:
            return []
        order = list(self.identities)
        at = order.index(student) + 1
        return order[at:] + order[:at]


def waiting_queues(desk: Desk, holder: str) -> list[Queue]:
    """Of the questions in which any answer waits."""
    questions = filter(desk.answers.waiting, desk.questions.values())
    queues = (Queue.of(desk, question, holder) for question in questions)
    return [queue for queue in queues if queue.waiting]


def next_waiting(
    desk: Desk, holder: str, question: Question | None = None, after: str | None = None
) -> tuple[Question, str] | None:
    """In this question, or else in the first that has any. Written questions come first."""
    others = sorted(desk.questions.values(), key=lambda each: not each.part.is_written)
    for each in [question, *others] if question else others:
        if each is not question and not desk.answers.waiting(each):
            continue  # which spares lining its answers up
        while student := Queue.of(desk, each, holder).next_waiting(
            after if each is question else None
        ):
            result = desk.work.result(student)  # if it has gone, so has their place in the line
            if result and result.marks:
                return each, student
    return None
