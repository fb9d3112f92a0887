"""Before a notebook goes out: find what would fail later, and name the cell and the cure."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from textwrap import indent

from autograder.authoring.masters import master_paths, read_master, source_version
from autograder.authoring.recorded_checks import is_as_we_wrote_it
from autograder.course.assignment import Assignment
from autograder.course.dropped_exercises import stand_ins, undefined_names
from autograder.course.folders import Course
from autograder.course.instructions import instructions_for
from autograder.grading.judge import Judge
from lmcourse.exercises.checking import visible_suite
from lmcourse.exercises.contract import Contract
from lmcourse.exercises.plain import brief
from lmcourse.exercises.running import Failure, observe
from lmcourse.support.notebook_file import Cell, cells_of, read_notebook


def check_course(course: Course, names: Sequence[str]) -> None:
    found = [f"{name}: {problem}" for name in names for problem in _problems(course, name)]
    if found:
        raise ValueError("\n".join(["Nothing was made. Mend this first:", *found]))


def remarks_on(course: Course, names: Sequence[str]) -> Iterator[str]:
    """A stand-in is added to what goes out, and never to the instructor's own file."""
    for name in names:
        for function, _, line in stand_ins(cells_of(read_notebook(course.source(name)))):
            yield (
                f"{name} uses `{function}` and no longer asks for it, so students get ours. "
                f"To run the source yourself, add to its set-up: {line}"
            )


def _problems(course: Course, name: str) -> list[str]:
    try:
        assignment, files = course.assignment(name), course.contracts_of(name)
        assignment.refuse_unmarked_hidden_tests()
        if lacking := list(_lacking(course, assignment)) or list(_undefined(course, assignment)):
            return lacking
        edited = [file.contract(id) for id, file in files.items() if not is_as_we_wrote_it(file)]
        if faulty := [fault for contract in edited for fault in faults_of(contract)]:
            return faulty
        if not edited and _has_our_code(assignment):
            return []  # our own tests hold these, and they may need torch
        return list(_failing_tests(course, name))
    except (ValueError, ImportError) as error:
        return [str(error)]


def _lacking(course: Course, assignment: Assignment) -> Iterator[str]:
    for exercise, cell in assignment.checked.items():
        answer = assignment.answer_cells.get(exercise)
        if exercise not in course.contracts:
            alike = "".join(get_close_matches(exercise, course.contracts, n=1, cutoff=0.85))
            yield (
                f"The cell `{cell}` checks `{exercise}`, which has no contract. Write "
                f'`Contract("{exercise}", ...)` in a cell of its own, or test it with `assert`.'
            ) + (f" There is one for `{alike}`." if alike else "")
        elif (at := assignment.index_by_id[cell]) == assignment.answer_of[at]:
            yield (
                f"The cell `{cell}` checks `{exercise}`, but no answer cell above it defines that. "
                "Add one of the type Autograded answer, or delete this exercise's test cells."
            )
        elif answer is not None and exercise not in assignment.released[answer].source:
            yield (
                f"Students would not get the `def` line in {assignment.cells[answer].label}. Put "
                "the body between the lines `### BEGIN SOLUTION` and `### END SOLUTION`."
            )


def _undefined(course: Course, assignment: Assignment) -> Iterator[str]:
    for name, at in undefined_names(assignment.cells).items():
        is_exercise = name in course.contracts
        why = ", and students have no function of ours to stand in" if is_exercise else ""
        yield (
            f"No cell defines `{name}`{why}, so {assignment.cells[at].label} would fail. "
            f"Define `{name}` in a cell above it, or delete the code that uses it."
        )


def faults_of(contract: Contract) -> Iterator[str]:
    where = f"the contract of `{contract.id}`"
    if contract.reference is None:
        yield f"There is no function `{contract.id}` for {where}. Give it a `reference`."
        return
    suite = visible_suite(contract)
    if not suite.cases:
        yield f"There is nothing to try in {where}. Give it `examples`."
    outcomes = observe(contract, contract.reference, suite.cases, guarded=False)
    for index in suite.failed(outcomes):
        failure = outcomes[index].failure
        result = f"fails. {failure.detail}" if failure else f"gives {brief(outcomes[index].value)}"
        call, stated = contract.call_text(suite.cases[index]), brief(suite.expected[index].value)
        yield f"In {where}, an example says {stated}, but {call} {result}. Mend one of the two."
    for mistake, theirs, failed in suite.pitfall_runs:
        if all(outcome.failure for outcome in theirs) and _is_a_slip(theirs[0].failure):
            yield f'In {where}, the pitfall for "{mistake}" cannot run. Mend its code.'
        elif not failed:
            yield f'In {where}, no visible case shows "{mistake}" Add an example that does.'
        elif (named := suite.diagnose(theirs, failed)[1]) != mistake:
            yield (
                f'In {where}, "{mistake}" would be told as "{named}" '
                "Add an example on which the two differ."
            )


def _is_a_slip(failure: Failure | None) -> bool:
    """Some mistakes do raise on every case, but never these."""
    return failure is not None and failure.error_types[:1] in [("NameError",), ("AttributeError",)]


def _has_our_code(assignment: Assignment) -> bool:
    masters = (path for path in master_paths() if path.parent.name == assignment.name)
    ours = [cells_of(source_version(read_master(path))) for path in masters]
    return _code(assignment.cells) in map(_code, ours)


def _code(cells: Sequence[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code" and not cell.is_demo]


def _failing_tests(course: Course, name: str) -> Iterator[str]:
    judge = Judge(instructions_for(course, name))
    judge.close()
    for source_index, report in judge.faults.items():
        cause = report.notes[0].partition(": ")[2].removesuffix(" Tell your instructor.")
        cell = judge.assignment.cells[source_index].grade_id
        yield f"Mend the cell `{cell}` or the solution above it:\n{indent(cause, '  ')}"
