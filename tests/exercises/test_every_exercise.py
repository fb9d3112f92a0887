"""What must hold for every exercise, with the hidden cells of the masters as they stand."""

from dataclasses import replace

import pytest

from autograder.authoring.recorded_checks import stored_recordings
from autograder.course.probes import probe_of
from autograder.hidden import SEED_VARIABLE
from autograder.shipping.course_check import faults_of
from lmcourse.exercises.checking import visible_report, visible_suite
from lmcourse.exercises.contract_files import files_in
from lmcourse.exercises.recordings import Recording, recorded
from lmcourse.exercises.registry import find_contract, using
from lmcourse.exercises.running import Outcome, RemoteAnswer, observe
from lmcourse.exercises.suite import Suite
from lmcourse.support.locations import CHAPTERS
from tests.support.notebooks import (
    EXERCISES,
    GRADED,
    NAMES,
    RETIRED,
    contracts_of,
    hidden_report,
    model_solution,
    second_solution,
)
from tests.support.written_answers import as_in_a_cell, written

every_exercise = pytest.mark.parametrize("exercise", EXERCISES)
every_graded_exercise = pytest.mark.parametrize("exercise", GRADED)


@pytest.fixture
def seeds(pytestconfig):
    return range(20 if pytestconfig.getoption("--full") else 2)


class Unguarded(RemoteAnswer):
    """Pitfalls are often the reference with a twist, which a student's answer may not be."""

    def __init__(self, solution):
        self.solution = solution

    def observe(self, contract, cases):
        return observe(contract, self.solution, cases, guarded=False)


class HardCoded(RemoteAnswer):
    """Knows the outcome of each visible case, and nothing else."""

    def observe(self, contract, cases):
        suite = visible_suite(find_contract(contract.id))
        known = {repr(case): outcome for case, outcome in zip(suite.cases, suite.expected)}
        return [known.get(repr(case), Outcome(suite.expected[0].value)) for case in cases]


def test_ids_are_unique():
    assert len(EXERCISES) == sum(len(contracts_of(name)) for name in NAMES)


@pytest.mark.parametrize("exercise", RETIRED)
def test_a_retired_exercise_can_still_be_checked(exercise):
    assert visible_report(exercise, second_solution(exercise)).passed
    assert list(faults_of(find_contract(exercise))) == []


@every_exercise
def test_the_reference_gives_the_results_worked_by_hand(exercise):
    contract = find_contract(exercise)
    suite = Suite(contract, examples=contract.examples)
    assert suite.failed(observe(contract, Unguarded(contract.reference), suite.cases)) == []


@every_exercise
def test_the_model_and_the_second_solution_pass_on_every_seed(exercise, seeds, monkeypatch):
    for answer in (model_solution(exercise), second_solution(exercise)):
        report = visible_report(exercise, answer)
        assert report.passed, str(report)
        for seed in seeds if exercise in GRADED else ():
            monkeypatch.setenv(SEED_VARIABLE, str(seed))
            report = hidden_report(exercise, answer)
            assert report.passed, f"seed {seed}: {report}"


@pytest.mark.full
@pytest.mark.parametrize("first", written("first_tries"), ids=lambda each: each.exercise)
def test_a_first_try_that_passes_check_passes_on_every_seed(first, seeds, monkeypatch):
    answer = as_in_a_cell(first.exercise, first.code)
    assert visible_report(first.exercise, answer).passed
    for seed in seeds if first.exercise in GRADED else ():
        monkeypatch.setenv(SEED_VARIABLE, str(seed))
        report = hidden_report(first.exercise, answer)
        assert report.passed, f"seed {seed}: {report}"


@every_exercise
def test_the_check_of_a_course_finds_no_fault_in_a_contract_of_ours(exercise):
    assert list(faults_of(find_contract(exercise))) == []


@every_exercise
def test_check_rejects_and_names_each_pitfall(exercise):
    pitfalls = find_contract(exercise).pitfalls
    assert len({pitfall.mistake for pitfall in pitfalls}) == len(pitfalls) >= 3
    for pitfall in pitfalls:
        report = visible_report(exercise, Unguarded(pitfall.solution))
        assert report.mistakes == [pitfall.mistake], str(report)
        assert report.share < 1


@every_exercise
def test_a_handouts_recording_says_what_the_contract_says(exercise):
    [file] = (file for file in files_in(CHAPTERS) if exercise in file.ids)
    contract, probe = find_contract(exercise), probe_of(file, exercise)
    sealed = stored_recordings(file).get(exercise) or recorded(visible_suite(contract), probe)
    recording = Recording("course.checks", {exercise: {"sealed": sealed}})
    mistaken = [Unguarded(pitfall.solution) for pitfall in contract.pitfalls]
    for answer in [model_solution(exercise), *mistaken]:
        with using([recording]):
            from_handout = visible_report(exercise, answer)
        ours = visible_report(exercise, answer)
        for part in ("headline", "call", "mistakes"):
            assert getattr(from_handout, part) == getattr(ours, part)
    assert "Pitfall(" not in probe.text and "Example(" not in probe.text
    assert bool(recording.contract(exercise).reference) == contract.is_reference_shipped


@every_graded_exercise
def test_the_hidden_tests_reject_and_name_each_pitfall_on_every_seed(exercise, seeds, monkeypatch):
    for seed in seeds:
        monkeypatch.setenv(SEED_VARIABLE, str(seed))
        for pitfall in find_contract(exercise).pitfalls:
            report = hidden_report(exercise, Unguarded(pitfall.solution))
            assert report.mistakes == [pitfall.mistake], f"seed {seed}: {pitfall.mistake} {report}"
            assert report.points < report.max_points


@every_graded_exercise
def test_hard_coding_the_visible_cases_earns_only_the_visible_points(exercise, seeds, monkeypatch):
    assert visible_report(exercise, HardCoded()).passed
    for seed in seeds:
        monkeypatch.setenv(SEED_VARIABLE, str(seed))
        assert hidden_report(exercise, HardCoded()).points == 0, f"seed {seed}"


@pytest.mark.parametrize(
    "exercise", [name for name in GRADED if find_contract(name).is_reference_shipped]
)
def test_calling_the_reference_earns_nothing(exercise):
    alias = find_contract(exercise).reference
    for judge in (visible_report, hidden_report):
        report = judge(exercise, lambda *arguments: alias(*arguments))
        assert (report.points, report.headline) == (0, "not your own answer")


@pytest.mark.parametrize("name", NAMES)
def test_no_earlier_reference_is_or_calls_what_a_later_exercise_forbids(name):
    contracts = [find_contract(contract.id) for contract in contracts_of(name)]
    for index, earlier in enumerate(contracts):
        later = [item for contract in contracts[index + 1 :] for item in contract.forbidden]
        watched = replace(earlier, reference=None, also_forbidden=later)
        outcomes = observe(watched, earlier.reference, [e.case for e in earlier.examples])
        assert not [o for o in outcomes if o.failure and o.failure.kind == "forbidden"]
