import inspect
import itertools
import random

import pytest

from autograder.reports import likeness
from autograder.reports.likeness import Group, alike, code_shape, prose_shape, reference_source
from lmcourse.exercises.contract_files import files_in
from lmcourse.exercises.registry import find_contract
from lmcourse.support.locations import CHAPTERS
from tests.support.notebooks import EXERCISES, GRADED, cell_named, master, second_solution


def reference_of(exercise):
    [file] = (file for file in files_in(CHAPTERS) if exercise in file.ids)
    return reference_source(file, exercise)


@pytest.mark.parametrize("exercise", [e for e in GRADED if find_contract(e).is_reference_shipped])
def test_a_pasted_reference_is_flagged_and_an_independent_answer_is_not(exercise):
    ours = reference_of(exercise)
    assert likeness.is_pasted(f"# my own work\n{ours}", ours)
    assert not likeness.is_pasted(inspect.getsource(second_solution(exercise)), ours)


def test_no_independent_solution_is_taken_for_a_copy_of_ours():
    long_enough = 0
    for name in GRADED:
        ours = [cell_named(master(EXERCISES[name]), name).source, reference_of(name)]
        theirs = code_shape(inspect.getsource(second_solution(name)))
        long_enough += bool(theirs)
        assert alike({"solver": theirs}, dict(enumerate(map(code_shape, ours), start=1))) == [], (
            name
        )
    assert long_enough > len(GRADED) / 3


def test_a_copy_of_the_reference_is_found_under_other_names_and_comments():
    source = reference_of("learn_merges")
    disguised = source.replace("merges", "rules").replace("):\n", "):  # my own idea\n")
    groups = alike({"a": code_shape(disguised)}, {"the reference": code_shape(source)})
    assert disguised != source and groups == [Group(["a"], "the reference")]


def test_short_answers_are_never_flagged():
    code = code_shape("def mean(values):\n    return sum(values) / len(values)")
    assert alike({"a": code, "b": code}, {"ours": code}) == []
    assert not prose_shape("Because the data is sparse.") and not code_shape("def f(:")


def test_the_shortcut_finds_what_comparing_every_pair_finds():
    rng = random.Random(0)
    bases = [rng.sample(range(300), 50) for _ in range(30)]
    shapes = {
        str(n): frozenset(rng.sample(rng.choice(bases), rng.randint(40, 48))) for n in range(90)
    }
    in_a_pair = {
        student
        for pair in itertools.combinations(shapes, 2)
        if len(shapes[pair[0]] & shapes[pair[1]]) / len(shapes[pair[0]] | shapes[pair[1]])
        >= likeness.NEARLY_THE_SAME
        for student in pair
    }
    assert 20 < len(in_a_pair) < 90
    assert {student for group in alike(shapes, {}) for student in group.students} == in_a_pair
