"""The judge runs the tests, in a process that never runs a student's code."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment
from autograder.course.instructions import Instructions
from autograder.course.probes import probe_of
from autograder.grading.engine.child import Plan
from autograder.grading.engine.handles import Handle
from autograder.grading.engine.launchers import launcher_for
from autograder.grading.engine.sandbox import Sandbox
from autograder.grading.intake.answers import SubmittedWork
from autograder.grading.intake.files import Candidate
from autograder.grading.project_entries import Arena
from autograder.grading.retired import as_asked, forerunner, older_test
from autograder.grading.scoring import Scorer
from autograder.grading.surroundings import in_course, quietly, run_set_up
from autograder.hidden import SEED_VARIABLE
from lmcourse.answers.layout import Exercise
from lmcourse.answers.program import Program
from lmcourse.exercises.contract import ContractError
from lmcourse.exercises.contract_files import ContractFile
from lmcourse.exercises.loading import trouble_notes
from lmcourse.exercises.mistakes import ENDLESS
from lmcourse.exercises.patrol import Stopped
from lmcourse.exercises.registry import find_contract
from lmcourse.exercises.report import Report
from lmcourse.exercises.watchdog import CallLimits, Watchdog
from lmcourse.project.entries import NAME, saved_entry

_MAX_SECONDS = 60  # for one test cell
_LIMITS = CallLimits(_MAX_SECONDS, math.inf, math.inf)

Reports = dict[int, Report]  # by the test cell's position in the source


@dataclass(frozen=True)
class Trial:
    """One reading of an answer, and how it did."""

    program: Program
    reports: Reports

    @property
    def points(self) -> float:
        return sum(report.points for report in self.reports.values())

    @property
    def is_full(self) -> bool:
        return all(report.passed for report in self.reports.values())


class Judge:
    def __init__(self, instructions: Instructions) -> None:
        self.instructions, self.assignment = instructions, instructions.assignment
        probes = tuple(_probes(instructions))
        plan = Plan(
            instructions.limits, instructions.secret_paths, _modules_of(self.assignment), probes
        )
        self._launcher = launcher_for(instructions.engine, plan)
        self._arena = Arena(instructions)
        self._scorers = {
            test: Scorer(self.assignment.cells[test], self._title(exercise, test))
            for exercise in self.assignment.exercises
            for test in exercise.tests
        }
        with in_course(self.instructions):
            self._names = run_set_up(self.assignment)
            self._older_scorers: dict[tuple[int, tuple[str, ...]], Scorer] = {
                (test, (retired.id,)): Scorer(
                    older_test(self.assignment, test, retired), retired.id
                )
                for exercise in self.assignment.exercises
                if (retired := forerunner(exercise))
                for test in exercise.tests
            }
        self.protections: list[str] = []
        self.faults: Reports = {}
        try:
            self.faults = self._try_the_model_solutions()
        except BaseException:
            self.close()
            raise

    def judge(self, work: SubmittedWork, files: Mapping[str, bytes]) -> Reports:
        os.environ[SEED_VARIABLE] = self.instructions.seed
        reports = self._on_the_entry(work, files)
        files = {**files, **self.instructions.files}
        with in_course(self.instructions), quietly(), Watchdog(_LIMITS) as watchdog:
            with Sandbox(self._launcher, files) as sandbox:
                trials = self._best_of_each(work, sandbox, watchdog)
                if not (trials or self.protections):  # a project: only a child can tell
                    sandbox.load(Program((), ()))
            self.protections = sandbox.protections or self.protections
            with Sandbox(self._launcher, files) as sandbox:
                for trial in trials:
                    reports |= self._explained(trial, sandbox, watchdog)
        return reports | self.faults

    def close(self) -> None:
        self._launcher.close()
        self._arena.close()

    def _on_the_entry(self, work: SubmittedWork, files: Mapping[str, bytes]) -> Reports:
        """It has a budget of its own, and one reading, since each would spend that again."""
        test = self.assignment.entry_test
        if test is None or test in self.faults:
            return {}
        names = self._names | {NAME: (saved_entry(work, files), self._arena.start)}
        with in_course(self.instructions), quietly():
            return {test: self._scorers[test].score(names)}

    def _best_of_each(
        self, work: SubmittedWork, sandbox: Sandbox, watchdog: Watchdog
    ) -> list[Trial]:
        best = {}
        earlier: dict[str, bool] = {}  # those with a public reference, and whether they passed
        givable = {}
        usual = (e for e in self.assignment.exercises if self.assignment.entry_test not in e.tests)
        for exercise in (as_asked(each, work) for each in usual):
            givable[exercise] = [name for name, passed in earlier.items() if not passed]
            programs = work.readings(exercise, earlier)
            best[exercise] = self._best(exercise, programs, sandbox, watchdog)
            earlier |= dict.fromkeys(filter(_is_shipped, exercise.names), best[exercise].is_full)
        # Last, so that the time which a student's experiments take can cost no point.
        for exercise in (each for each in best if not best[each].is_full):
            if programs := work.wide_readings(exercise, givable[exercise]):
                wide = self._best(exercise, programs, sandbox, watchdog)
                best[exercise] = max(best[exercise], wide, key=lambda trial: trial.points)
        return list(best.values())

    def _best(
        self, exercise: Exercise, programs: Sequence[Program], sandbox: Sandbox, watchdog: Watchdog
    ) -> Trial:
        trials = []
        for program in programs:
            reports = self._run(exercise.tests, program, sandbox, watchdog)
            if any(map(_is_unexplained, reports.values())) and sandbox.has_used_old_child:
                sandbox.retire()  # nothing that an earlier answer left behind may cost a point
                reports = self._run(exercise.tests, program, sandbox, watchdog)
            trials.append(Trial(program, reports))
            if trials[-1].is_full:
                break
        if self.instructions.isolated:
            sandbox.retire()
        return max(trials, key=lambda trial: trial.points)

    def _explained(self, trial: Trial, sandbox: Sandbox, watchdog: Watchdog) -> Reports:
        """Look for the mistakes that nobody listed. This can change the feedback, and no point."""
        reports = dict(trial.reports)
        for test, report in trial.reports.items():
            if report.call and not report.mistakes and not self.assignment.is_hidden(test):
                studied = self._run([test], trial.program, sandbox, watchdog, study=True)[test]
                sandbox.retire()
                reports[test] = studied if studied.share == report.share else report
        return reports

    def _run(
        self,
        tests: Sequence[int],
        program: Program,
        sandbox: Sandbox,
        watchdog: Watchdog,
        study: bool = False,
    ) -> Reports:
        handles = {name: Handle(sandbox, name, study) for name in program.wanted}
        names = self._names | handles | sandbox.load(program)
        undefined = next(filter(None, map(sandbox.failure_to_define, program.wanted)), None)
        reports = {}
        for test in (test for test in tests if test not in self.faults):
            scorer = self._older_scorers.get((test, program.wanted), self._scorers[test])
            try:
                with watchdog.timing():
                    report = scorer.failed_call(undefined) if undefined else scorer.score(names)
            except Stopped:
                sandbox.retire()
                report = scorer.fault(f"the test did not end within {_MAX_SECONDS} s")
            reports[test] = replace(
                report, notes=[*report.notes, *_notes(report, program, sandbox)]
            )
        return reports

    def _try_the_model_solutions(self) -> Reports:
        """A test that the source's own solution fails cannot be held against a student."""
        pairs = zip(self.assignment.cells, self.assignment.released)
        cells = [ours if ours.is_answer else theirs for ours, theirs in pairs]
        entry_test = self.assignment.entry_test
        if entry_test is not None:
            # On another corpus, ours need not beat every baseline. A blank one tries the rest.
            at = self.assignment.answer_of[entry_test]
            cells[at] = self.assignment.released[at]
        model = Candidate("", cells, [])
        reports = self.judge(SubmittedWork(model, self.assignment, self.instructions.limits), {})
        return {
            test: report
            if report.state == "fault"
            else self._scorers[test].fault(f"the model solution fails it ({_gist(report)})")
            for test, report in reports.items()
            if not report.passed and (test != entry_test or report.state == "fault")
        }

    def _title(self, exercise: Exercise, test: int) -> str:
        return self.assignment.cells[test if exercise.answer is None else exercise.answer].grade_id


def _notes(report: Report, program: Program, sandbox: Sandbox) -> Iterator[str]:
    if program.given and report.state != "blank":
        names = ", ".join(f"`{name}`" for name in program.given)
        yield f"Tested with the course's {names} in place of yours."
    if not report.passed:
        yield from trouble_notes(program, sandbox.troubles)


def _is_unexplained(report: Report) -> bool:
    return report.state not in ("passed", "blank") and set(report.mistakes) <= {ENDLESS}


def _is_shipped(name: str) -> bool:
    try:
        return find_contract(name).is_reference_shipped
    except ValueError:
        return False


def _gist(report: Report) -> str:
    parts: Sequence[str] = [report.headline, *report.notes[:1]]
    return ": ".join(parts).rstrip(".")


def _modules_of(assignment: Assignment) -> tuple[str, ...]:
    """What every child will need."""
    setup = (s for source_index in assignment.setup for s in assignment.statements[source_index])
    return tuple(module for statement in setup for module in statement.imports)


def _probes(instructions: Instructions) -> Iterator[ContractFile]:
    for exercise, file in instructions.contracts.items():
        try:
            yield probe_of(file, exercise)
        except ContractError as error:
            raise ValueError(f"{error}. Mend it, and run this again.") from error
