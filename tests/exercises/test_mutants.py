"""The mutator and its judge. The full run is benchmarks/mutation_score.py."""

import pytest

from benchmarks import mutation_score
from benchmarks.mutants import Mutant, mutants
from lmcourse.exercises.watchdog import CallLimits
from tests.support.notebooks import model_solution

CELL = """\
def f(xs, n=1):
    ### BEGIN SOLUTION
    total = 0
    for i in range(n):
        if xs[i] > 0 and i:
            total += max(xs[:i], default=-1)
    return total
    ### END SOLUTION
"""


@pytest.mark.parametrize(
    "line",
    [
        "total = 1",
        "pass",
        "for i in range(n - 1):",
        "for i in range(1, n):",
        "if xs[i] >= 0 and i:",
        "if xs[i] > 0 or i:",
        "if xs[i + 1] > 0 and i:",
        "if not (xs[i] > 0 and i):",
        "total -= max(xs[:i], default=-1)",
        "total += min(xs[:i], default=-1)",
        "total += max(xs[:i + 1], default=-1)",
        "total += max(xs[:i], default=1)",
        "total += max(xs[:i])",
    ],
)
def test_each_kind_of_change_is_made(line):
    assert line in [mutant.after for mutant in mutants(CELL)]


def test_mutants_are_distinct_and_leave_the_given_line_alone():
    sources = [mutant.source for mutant in mutants(CELL)]
    assert len(set(sources)) == len(sources)
    for source in sources:
        assert source.startswith("def f(xs, n=1):\n")
        compile(source, "<mutant>", "exec")


def test_layout_and_comments_do_not_rename_a_mutant():
    assert mutants(CELL.replace("total = 0", "total = (0)  # so far\n")) == mutants(CELL)


def test_like_changes_to_like_lines_have_different_names():
    twice = mutants(CELL.replace("total = 0", "total = 0\n    total = 0"))
    assert len({(mutant.before, mutant.after) for mutant in twice}) == len(twice)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return E[contexts].reshape(len(contexts), -1)", "survived"),
        ("return E[contexts]", "wrong"),
        ("return missing", "only raised"),
    ],
)
def test_the_verdict_agrees_with_the_hidden_cell(body, verdict):
    answer, suite = embedding(body), mutation_score.hidden_suite("embed", seed=0)
    assert mutation_score.verdict(suite, answer, CallLimits()) == verdict
    assert mutation_score.passes("embed", answer, seed=0) == (verdict == "survived")


def test_a_mutant_that_never_ends_is_counted_apart():
    answer, suite = embedding("while True: pass"), mutation_score.hidden_suite("embed", seed=0)
    assert mutation_score.verdict(suite, answer, CallLimits(seconds=0.1)) == "only hung"


def embedding(body):
    return mutation_score.defined("embed", Mutant("", "", f"def embed(E, contexts):\n {body}"))


def test_survivors_and_entries_that_are_out_of_date_are_reported(monkeypatch, capsys):
    listed = {("if kept:", "if True:"), ("gone", "pass")}
    monkeypatch.setattr(mutation_score, "equivalents", lambda: {"prune": listed})
    assert mutation_score.examine("prune", seeds=1)["equivalent"] == 0
    assert mutation_score.examine("truncate", seeds=1)["survived"] > 0
    printed = capsys.readouterr().out
    assert "but caught\n  - if kept:\n  + if True:" in printed
    assert "no such mutant\n  - gone" in printed
    assert (
        "truncate: survived under 1 of 1 seeds\n  - if order == 1:\n  + if order <= 1:" in printed
    )


def test_pseudo_log_likelihood_must_show_the_pieces_that_it_does_not_hide():
    exercise = "pseudo_log_likelihood"

    def garbled(words, log_prob):
        def ask(pieces, position, piece):
            return log_prob([p if p == "[MASK]" else "?" for p in pieces], position, piece)

        return model_solution(exercise)(words, ask)

    assert not mutation_score.passes(exercise, garbled, seed=0)


def test_each_listed_equivalent_is_a_mutant_and_has_a_reason():
    for exercise, entries in mutation_score.listed_entries().items():
        changes = {(mutant.before, mutant.after) for mutant in mutation_score.mutants_of(exercise)}
        for entry in entries:
            assert (entry["before"], entry["after"]) in changes and entry["reason"], entry
