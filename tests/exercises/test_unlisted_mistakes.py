"""The ways in which `check` names a mistake that no contract lists."""

import linecache
from dataclasses import replace

import numpy as np
import pytest

from lmcourse.diagnosis.inputs import feature_of
from lmcourse.diagnosis.patterns import pattern_in
from lmcourse.diagnosis.slips import Slip
from lmcourse.exercises import checking
from lmcourse.exercises.comparing import same_table
from lmcourse.exercises.registry import find_contract
from tests.support.written_answers import as_in_a_cell

PRACTICE = "relative_frequency"
HEAD = "def relative_frequency(word, words):\n    if not words:\n        return 0.0\n"

pytestmark = pytest.mark.usefixtures("patient_search")


@pytest.fixture
def report_on(monkeypatch):
    """As for an instructor's exercise, which has no pitfalls."""
    monkeypatch.setattr(
        checking, "find_contract", lambda id: replace(find_contract(id), pitfalls=())
    )
    return lambda code, id=PRACTICE: checking.visible_report(id, as_in_a_cell(id, code))


@pytest.mark.parametrize(
    ("body", "slip", "line"),
    [
        ("return words.count(word) // len(words)", Slip.FLOOR, 4),
        ("words.count(word) / len(words)", Slip.NO_RETURN, 4),
        ("return words.count(word) / (len(words) + 1)", Slip.OFF_BY_ONE, 4),
        ("return len(words) / max(words.count(word), 1e-99)", Slip.SWAPPED, 4),
        (
            "n = 0\nfor w in words:\n  n += w == word\n  return n / len(words)",
            Slip.RETURN_IN_LOOP,
            7,
        ),
        ("n = 0\nfor w in words:\n  n = w == word\nreturn n / len(words)", Slip.OVERWRITTEN, 6),
        ("λ = len(words)\nreturn -words.count(word) / λ", Slip.SIGN, 5),
    ],
)
def test_one_edit_points_at_the_line_and_never_shows_the_mend(report_on, body, slip, line):
    code = HEAD + "".join(f"    {each}\n" for each in body.split("\n"))
    report = report_on(code)
    assert report.mistakes == [slip.value]
    written = code.split("\n")[line - 1].strip()
    assert dict(report.rows)["look at"] == f"line {line} of its cell, in {PRACTICE}: {written}"


def test_an_argument_that_is_left_out_of_a_formula_is_named(report_on):
    pytest.importorskip("torch")
    code = """import torch
def unroll(inputs, h, W_x, W_h, b):
    states = []
    for x in inputs.unbind(1):
        h = torch.tanh(x @ W_x + h @ W_h)
        states.append(h)
    return torch.stack(states, dim=1)"""
    report = report_on(code, "unroll")
    assert report.mistakes == [Slip.UNUSED_ARGUMENT.value]
    assert dict(report.rows)["look at"].startswith("line 5 ")


def test_a_slip_in_a_helper_is_found_there(report_on):
    helper = "def share(part, whole):\n    return part * whole\n"
    report = report_on(f"{helper}{HEAD}    return share(words.count(word), len(words))")
    assert "in share: return part * whole" in dict(report.rows)["look at"]


@pytest.mark.parametrize(
    "start", ["def f(word, words, seen=[]):", "seen = []\ndef f(word, words):"]
)
def test_memory_of_earlier_calls_is_named(report_on, start):
    body = "\n    seen.extend(words)\n    return seen.count(word) / max(len(seen), 1)"
    assert report_on(f"{start}{body}\n{PRACTICE} = f").mistakes == [Slip.STATE.value]


def test_the_search_leaves_the_students_variables_and_files_alone(report_on, tmp_path):
    code = f"calls = []\n{HEAD}    calls.append(word)\n    return words.count(word) // len(words)"
    answer = as_in_a_cell(PRACTICE, code)
    report = checking.visible_report(PRACTICE, answer)
    assert report.mistakes == [Slip.FLOOR.value] and len(answer.__globals__["calls"]) <= 8
    writing = f"{HEAD}    open({str(tmp_path)!r} + '/' + 'log', 'w').close()\n    return 2"
    assert "look at" not in dict(report_on(writing).rows)
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def test_edits_that_never_end_do_not_hold_the_search_up(report_on):
    loop = "    i = n = 0\n    while words[i:]:\n        n += words[i] == word\n        i += 1\n"
    assert report_on(f"{HEAD}{loop}    return n").mistakes == [Slip.MISSING_TERM.value]


@pytest.mark.parametrize(
    ("exercise", "code", "said"),
    [
        (
            "attention",
            "def attention(q, k, v, mask):\n"
            "    s = (q @ k.mT / q.shape[-1] ** 0.5).masked_fill(~mask, -torch.inf)\n"
            "    s = s.softmax(dim=1)\n"
            "    return s @ v, s",
            "along the wrong axis",
        ),
        (
            "corrupt",
            "def corrupt(ids, choose, treat, random_ids, mask_id, rate):\n"
            "    return torch.where(choose < rate and treat < 0.8, mask_id, ids), choose < rate",
            "A whole array is asked to be true or false",
        ),
        (
            "log_softmax",
            "def log_softmax(z):\n"
            "    z = z - z.max(axis=-1, keepdims=True)\n"
            "    return z - np.log(np.exp(z).sum(axis=-1))",
            "lacks an axis of length 1",
        ),
        (
            "frequent_words",
            "def frequent_words(sentences, min_count):\n"
            "    n = Counter(w for s in sentences for w in s)\n"
            "    return [w for w in n if n[w] >= min_count].sort(key=lambda w: (-n[w], w))",
            "changes its list in place",
        ),
    ],
)
def test_common_misuses_of_python_numpy_and_torch(report_on, exercise, code, said):
    report = report_on(code, exercise)
    assert said in report.mistakes[0] and "missing?" not in str(report)


def test_an_answer_with_no_source_is_known_by_its_results(report_on):
    answer = as_in_a_cell(PRACTICE, f"{HEAD}    return 100 * words.count(word) / len(words)")
    del linecache.cache[answer.__code__.co_filename]
    assert "one constant factor" in checking.visible_report(PRACTICE, answer).mistakes[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda a: -a, "but for their sign"),
        (lambda a: a / np.log(2), "base of a logarithm"),
        (lambda a: 3 * a, "one constant factor"),
        (lambda a: np.exp(a), "logarithms of these"),
        (lambda a: a.T, "transpose"),
        (lambda a: a.ravel(), "nested or shaped"),
        (lambda a: a[:1], "Only the first item"),
        (lambda a: a[::-1], "reverse order"),
        (lambda a: a * np.nan, "holds nan"),
    ],
)
def test_results_that_are_right_up_to_something(change, said):
    arrays = [np.random.default_rng(seed).random((3, 2)) for seed in range(3)]
    assert said in pattern_in([(array, change(array)) for array in arrays])


def test_a_part_is_called_wrong_only_if_the_contract_finds_it_so(report_on):
    code = "def dropout(x, p, training):\n    return x * (torch.rand_like(x) >= p * training)"
    [said] = report_on(code + " if open else x", "dropout").mistakes  # `open` rules out edits
    assert said.startswith("The mistake is in `result['factor on the rest']`: the rest is right")


def test_unrelated_results_have_no_pattern():
    rng = np.random.default_rng(0)
    assert {pattern_in(list(rng.random((3, 2, 4)))) for _ in range(50)} == {""}


def test_only_a_feature_that_parts_the_wrong_inputs_from_the_right_is_named():
    right = [(["a", "b"],), (["c"],), (["a", "c"],), (["d"],)]
    assert "a word occurs twice" in feature_of([(["a", "a"],)], right)
    assert feature_of([(["a", "a"],)], [*right, (["b", "b"],)]) == ""


def test_a_key_that_is_there_with_0_is_not_called_missing():
    assert "should be 0.5, but it is 0.0" in same_table({"<unk>": 0.5}, {"<unk>": 0.0})
    assert same_table({"a": 1.0}, {"a": 1.0, "<unk>": 0.0}) is None


def test_printing_does_not_bury_the_diagnosis(report_on):
    report = report_on(f"{HEAD}    for _ in range(99):\n        print(word)\n    return 2")
    assert len(str(report).splitlines()) < 16
