"""Choose the statements that an answer needs, so that nothing else in a notebook ever runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from autograder.course.statements import Statement
from autograder.grading.engine.sandbox import Program
from lmcourse.exercises.running import Failure

# What these do shows in no name.
_GLOBAL_EFFECTS = ("import *", "setrecursionlimit", "sys.path.", "globals()[")


class Code:
    """A notebook's statements, each with the position of its cell."""

    def __init__(
        self, statements: Iterable[tuple[int, Statement]], answers: Collection[str]
    ) -> None:
        self._answers = answers
        self._statements: list[Statement] = []
        self._positions: list[int] = []
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._always: list[int] = []
        self._changers: dict[str, set[int]] = {}
        for index, (position, statement) in enumerate(statements):
            self._statements.append(statement)
            self._positions.append(position)
            for name in statement.binds:
                self._binders[name].append(index)
            for name in statement.uses | statement.rebinds:
                self._users[name].append(index)
            is_run = statement.kind in ("import", "other")
            if is_run and any(effect in statement.text for effect in _GLOBAL_EFFECTS):
                self._always.append(index)

    def definition(self, name: str, checked_at: int) -> tuple[int, Statement] | None:
        """The statement that gives a name its meaning, and the position of its cell."""
        binders = self._best_binders(name)
        chosen = [i for i in binders if self._positions[i] <= checked_at] or binders
        return (self._positions[chosen[-1]], self._statements[chosen[-1]]) if chosen else None

    def program(
        self, wanted: Sequence[str], checked_at: int, givable: Collection[str] = ()
    ) -> Program:
        """What the cells up to `checked_at` make of some names. Later ones supply the rest."""
        chosen = set(self._always)
        waiting = [*wanted, *(name for index in chosen for name in self._statements[index].uses)]
        seen: set[str] = set()
        while waiting:
            name = waiting.pop()
            if name not in seen and name not in givable:
                new = self._making(name, checked_at) - chosen
                waiting += [used for index in new for used in self._statements[index].uses]
                chosen |= new
            seen.add(name)
        statements = [self._statements[index] for index in sorted(chosen)]
        return Program(
            tuple(wanted),
            tuple(s.snippet for s in statements if s.kind != "unreadable"),
            tuple(name for name in givable if name in seen),
            {
                name: Failure("unusable", f"`{name}` is not valid Python. {statement.error}")
                for statement in statements
                if statement.kind == "unreadable"
                for name in sorted(statement.binds & seen)
            },
        )

    def uses_later_cells(self, program: Program, checked_at: int) -> bool:
        pairs = list(zip(self._positions, self._statements))
        earlier = {statement.snippet for position, statement in pairs if position <= checked_at}
        return not earlier.issuperset(program.snippets)

    def _making(self, name: str, checked_at: int) -> set[int]:
        binders = self._best_binders(name)
        every = {*binders, *self._changing(name)}
        if any(self._positions[index] <= checked_at for index in binders):
            return {index for index in every if self._positions[index] <= checked_at}
        return every

    def _best_binders(self, name: str) -> list[int]:
        """A stub counts only if there is nothing else, and broken code only before a stub."""
        binders = self._binders.get(name, [])
        for kinds in (("import", "definition", "other"), ("unreadable",)):
            if found := [index for index in binders if self._statements[index].kind in kinds]:
                return found
        return binders

    def _changing(self, name: str) -> set[int]:
        """The statements that may change a value, themselves or through a helper that they call."""
        if name not in self._changers:
            kinds = {self._statements[index].kind for index in self._binders.get(name, ())}
            users = self._users.get(name, ())
            waiting = [i for i in users if self._changes(self._statements[i], name, kinds)]
            seen = set(waiting)
            while waiting:
                statement = self._statements[waiting.pop()]
                # Calls of an answer are experiments, even if it keeps a cache.
                if statement.kind == "definition" and statement.binds.isdisjoint(self._answers):
                    callers = {i for helper in statement.binds for i in self._users.get(helper, ())}
                    waiting += callers - seen
                    seen |= callers
            self._changers[name] = {i for i in seen if self._statements[i].kind == "other"}
        return self._changers[name]

    @staticmethod
    def _changes(statement: Statement, name: str, kinds: Collection[str]) -> bool:
        if name in statement.rebinds:
            return True
        if "other" in kinds:  # a variable, and not a module or a function
            return name in statement.may_change
        return statement.kind == "other" and name in statement.assigns_into
