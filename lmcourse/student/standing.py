"""Where a student stands in one notebook: what is done, what is left, and what is optional."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import takewhile

from lmcourse.answers.layout import Exercise
from lmcourse.answers.work import Work
from lmcourse.exercises.report import Report

# Given an exercise, the name of one of its visible tests and that test's code.
Tester = Callable[[Exercise, str, str], Report]


@dataclass(frozen=True)
class Item:
    """A visible test, or a question that a person will mark."""

    name: str
    is_optional: bool
    is_begun: bool
    report: Report | None = None
    is_code: bool = False  # with no visible test, such as the project's entry

    @property
    def is_done(self) -> bool:
        return self.is_begun if self.report is None else self.report.passed


@dataclass(frozen=True)
class Standing:
    items: list[Item]

    @property
    def tested(self) -> list[Item]:
        return [item for item in self.items if item.report is not None]

    @property
    def written(self) -> list[Item]:
        return [item for item in self.items if item.report is None and not item.is_code]

    @property
    def passed(self) -> bool:
        """Whether every test passes, apart from optional ones that were not begun."""
        return all(item.is_done for item in self.tested if item.is_begun or not item.is_optional)

    @property
    def is_begun(self) -> bool:
        return any(item.is_begun for item in self.items)

    @property
    def is_done(self) -> bool:
        return all(item.is_done or item.is_optional for item in self.items)

    def headline(self) -> str:
        required = [item for item in self.items if not item.is_optional]
        return f"{sum(item.is_done for item in required)} of {len(required)} done"

    def rows(self) -> list[tuple[str, str]]:
        undone = [item for item in self.items if not item.is_done]
        required = [item for item in undone if not item.is_optional]
        groups = {
            "done": [item for item in self.items if item.is_done],
            "to mend": [item for item in required if item.is_begun],
            "left": [item for item in required if not item.is_begun],
            "optional": [item for item in undone if item.is_optional],
        }
        return [
            (name, ", ".join(map(self._label, items))) for name, items in groups.items() if items
        ]

    def text(self) -> str:
        """With the report on each answer."""
        reports = [str(item.report) for item in self.tested if item.is_begun]
        passed = sum(item.is_done for item in self.tested)
        totals = [f"{passed} of {len(self.tested)} exercises pass their visible tests."]
        if not self.tested:
            totals = ["This notebook has no visible tests. For a project, run `lmcourse audit`."]
        code = (item for item in self.items if item not in self.written)
        blank = [item.name + _optional(item) for item in code if not item.is_begun]
        if blank:
            totals.append(f"Unanswered exercises: {', '.join(blank)}")
        numbered = enumerate(self.written, start=1)
        unwritten = [f"{n} ({q.name}){_optional(q)}" for n, q in numbered if not q.is_begun]
        if unwritten:
            totals.append(f"Unanswered written questions: {', '.join(unwritten)}")
        return "\n\n".join("\n".join(part) for part in (reports, totals) if part)

    def _label(self, item: Item) -> str:
        name = f"question {self.written.index(item) + 1}" if item in self.written else item.name
        return name + _optional(item) if item.is_done else name  # the headline leaves those out


def standing_in(work: Work, test: Tester) -> Standing:
    layout = work.layout
    items = {}
    for exercise in layout.exercises:
        for at, name in _named_tests(work, exercise):
            report = test(exercise, name, layout.released[at].source)
            is_optional = layout.released[at].grade_id in layout.optional
            items[at] = Item(name, is_optional, report.state != "blank", report)
    for at, cell in enumerate(layout.released):
        if cell.is_answer and cell.points is not None:
            items[at] = Item(cell.grade_id, cell.grade_id in layout.optional, at in work.answers)
        elif cell.is_answer and _has_only_hidden_tests(work, at, items):
            is_begun = at in work.answers and "NotImplementedError" not in work.answers[at].source
            is_optional = layout.released[at + 1].grade_id in layout.optional
            items[at] = Item(cell.grade_id, is_optional, is_begun, is_code=True)
    return Standing([items[at] for at in sorted(items)])


def _has_only_hidden_tests(work: Work, answer: int, visible: Container[int]) -> bool:
    following = takewhile(lambda cell: cell.is_test, work.layout.released[answer + 1 :])
    tests = [at for at, _ in enumerate(following, start=answer + 1)]
    return bool(tests) and not any(at in visible for at in tests)


def _named_tests(work: Work, exercise: Exercise) -> Iterator[tuple[int, str]]:
    """The first goes by the name of its answer, and any other by its own."""
    cells = work.layout.released
    name = "" if exercise.answer is None else cells[exercise.answer].grade_id
    for at in work.layout.visible_tests(exercise.answer):
        yield at, name or cells[at].grade_id
        name = ""


def _optional(item: Item) -> str:
    return " (optional)" if item.is_optional else ""
