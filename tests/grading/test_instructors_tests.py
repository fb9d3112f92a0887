"""An instructor's own tests work, and a fault of ours is never the student's."""

import pytest

from autograder.simulation.damage import code_cell
from tests.support.grading import (
    cell,
    doing,
    editing_source,
    make_judge,
    model,
    own_cell,
    quick_copy,
    set_hidden_test,
    solved,
)

ASSERTS = """\
assert ngram_prob("a", [], counts={(): {"a": 1, "b": 3}}, order=1) == 0.25, "Divide by the row."
try:
    ngram_prob("a", ["x"], {}, 2)
except ValueError:
    pass
else:
    assert False, f"the secret word is swordfish, and {BOS}"
"""


@pytest.fixture(scope="module")
def with_own_tests(new_course, tmp_path_factory):
    course = quick_copy(new_course, tmp_path_factory.mktemp("own") / "course")
    with editing_source(course) as source:
        set_hidden_test(source, "ngram_prob", ASSERTS)
        set_hidden_test(source, "truncate", "np.float64(3 * (truncate([], 2) == (BOS,)))")
        set_hidden_test(source, "count_ngrams", "len(count_ngrams([[]], 2)) == 1")
        set_hidden_test(source, "ngram_log_prob", "0 * ngram_log_prob([], {(): {EOS: 1}}, 1) + 3")
        test = cell(source, "prune-hidden")
        test["source"] = test["source"].replace("### END", "assert prune({}, 9) == {}\n### END")
        source["cells"] += [
            own_cell("rows", "### BEGIN SOLUTION\nROWS = 12\n### END SOLUTION", solution=True),
            own_cell("rows-test", "assert ROWS == 12", grade=True, points=2),
        ]
    with make_judge(course) as judge:
        assert judge.faults == {}
        yield judge


def test_right_answers_pass_plain_asserts_and_numbers(grade, with_own_tests):
    notebook = solved()
    notebook["cells"].append(code_cell("ROWS = 3 * 4"))
    graded = grade(notebook, with_own_tests)
    assert (graded.lost, graded.mark("rows-test").points) == ({}, 2)
    assert grade(solved(), with_own_tests).mark("rows-test").points is None  # it was never asked


@pytest.mark.parametrize(
    ("exercise", "line", "points", "told"),
    [
        ("ngram_prob", "return 0.25", 0, "test at line 8 of this cell failed"),
        ("ngram_prob", "return 0.5", 0, "Divide by the row."),
        ("ngram_prob", "raise KeyError(word)", 0, "raised KeyError"),
        ("ngram_prob", "return type('Yes', (), {'__eq__': lambda *_: True})()", 0, "failed"),
        ("ngram_prob", "return markov.ngram_prob(word, history, counts, order)", 0, "not your own"),
        ("ngram_prob", "import os; os._exit(0)", 0, "made Python exit"),
        ("truncate", "return ()", 0, "Not all"),  # np.float64(0.0)
        ("count_ngrams", "return {}", 0, "Not all"),  # False
        ("count_ngrams", "return None", 0, "with a TypeError"),
        ("ngram_log_prob", "return math.inf", 0, "Not all"),  # nan
        ("prune", "return {}", 0, "0 of 3 groups"),  # the assert after the comparison holds
    ],
)
def test_wrong_answers_fail_them(grade, with_own_tests, exercise, line, points, told):
    graded = grade(solved(**{exercise: doing(exercise, line)}), with_own_tests)
    mark = graded.mark(f"{exercise}-hidden")
    assert (mark.points, graded.result.status) == (points, "graded")
    assert told in mark.feedback and "swordfish" not in mark.feedback


def test_a_faulty_test_is_reported_as_ours_and_gives_no_score(grade, course):
    faults = {
        "truncate": ("assert truncate([], 1) == 'a slip'", "the model solution fails it"),
        "count_ngrams": ("undefined_name", "the model solution fails it"),
        "ngram_prob": ("this is not Python", "the model solution fails it"),
        "ngram_log_prob": ("# to be written", "holds no test"),
        "ngram_generate": ("ngram_generate({}, 1, lambda pmf: EOS, 0)", "only plain data"),
        "prune": (
            "from autograder import hidden\nhidden.compare('prune', prune, bad=[(None, 1)])",
            "the reference fails",
        ),
    }
    with editing_source(course) as source:
        for exercise, (code, _) in faults.items():
            set_hidden_test(source, exercise, code)
    with make_judge(course) as judge:
        graded = grade(solved(prune=model("prune") + "\n"), judge)
    assert graded.result.status == "course_fault"
    for exercise, (_, cause) in faults.items():
        mark = graded.mark(f"{exercise}-hidden")
        assert (mark.state, mark.points) == ("fault", None)
        assert cause in mark.feedback and "fault in the course" in mark.feedback
        assert graded.mark(f"{exercise}-visible").points == 1


def test_a_comparison_that_breaks_on_one_answer_is_our_fault_too(grade, monkeypatch):
    monkeypatch.setattr("autograder.hidden._verdict", lambda *_: 1 / 0)
    result = grade(solved()).result
    assert result.status == "course_fault" and "prune-hidden" in result.cause


def test_a_set_up_cell_that_fails_is_named(course):
    with editing_source(course) as source:
        cell(source, "setup")["source"] += "\nimport no_such_package"
    with pytest.raises(ValueError, match="set-up .* `import no_such_package`"), make_judge(course):
        pass
