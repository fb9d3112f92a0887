"""How many mutants of the model solutions the hidden tests catch.

Run: OMP_NUM_THREADS=1 python benchmarks/mutation_score.py [chapters or exercises] [--seeds N]

A mutant is caught if it loses hidden points under every seed. One that is not must be listed in
equivalent_mutants/, with its two lines as printed here and a reason. Those are model-judged.
The exit status is 1 if under 98% of the rest are caught.
"""

import argparse
import os
import sys
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal
from unittest.mock import patch

from autograder import hidden
from benchmarks.mutants import Mutant, mutants
from lmcourse.exercises.registry import find_contract
from lmcourse.exercises.running import observe
from lmcourse.exercises.suite import Suite
from lmcourse.exercises.watchdog import CallLimits, Watchdog
from tests.support import notebooks

TARGET = 0.98
EQUIVALENTS = Path(__file__).with_name("equivalent_mutants")
COLUMNS = ("mutants", "caught", "only raised", "only hung", "equivalent", "survived")

Verdict = Literal["wrong", "only raised", "only hung", "survived"]


def listed_entries() -> dict[str, list[dict[str, str]]]:
    chapters = (tomllib.loads(path.read_text("utf-8")) for path in EQUIVALENTS.glob("*.toml"))
    return {exercise: entries for chapter in chapters for exercise, entries in chapter.items()}


def equivalents() -> dict[str, set[tuple[str, str]]]:
    """For each exercise, the listed mutants as a line before and after."""
    listed = listed_entries()
    return {name: {(e["before"], e["after"]) for e in entries} for name, entries in listed.items()}


def mutants_of(exercise: str) -> list[Mutant]:
    master = notebooks.master(notebooks.EXERCISES[exercise])
    return mutants(notebooks.cell_named(master, exercise).source)


def defined(exercise: str, mutant: Mutant) -> Any:
    """The mutant as an answer, beside the chapter's other model solutions."""
    names = dict(notebooks.namespace(notebooks.EXERCISES[exercise]))
    exec(mutant.source, names)
    return names[exercise]


def passes(exercise: str, answer: Any, seed: int) -> bool:
    with patch.dict(os.environ, {hidden.SEED_VARIABLE: str(seed)}):
        return bool(notebooks.hidden_report(exercise, answer).passed)


def hidden_suite(exercise: str, seed: int) -> Suite:
    """The cases that the hidden cell compares on, so that a mutant can stop at its first miss."""
    with patch.object(hidden, "compare") as compare:
        passes(exercise, notebooks.model_solution(exercise), seed)
    cases = [case for group in compare.call_args.kwargs.values() for case in group]
    return Suite(find_contract(exercise), cases)


def verdict(suite: Suite, answer: Any, limits: CallLimits) -> Verdict:
    found: Verdict = "survived"
    with Watchdog(limits) as watchdog:
        for case, expected in zip(suite.cases, suite.expected):
            [outcome] = observe(suite.contract, answer, [case], running_watchdog=watchdog)
            if suite.difference(expected, outcome) is None:
                continue
            if outcome.failure is None:
                return "wrong"
            if outcome.failure.kind == "stopped":
                return "only hung"
            found = "only raised"
    return found


def call_limits(exercise: str, suite: Suite) -> CallLimits:
    """A call has hung if it takes several times as long as the model solution on all the cases."""
    start = time.process_time()
    observe(suite.contract, notebooks.model_solution(exercise), suite.cases)
    return CallLimits(seconds=min(CallLimits.seconds, 0.2 + 5 * (time.process_time() - start)))


def judged(exercise: str, seeds: int) -> Iterator[tuple[Mutant, list[Verdict]]]:
    for seed in range(seeds):
        if not passes(exercise, notebooks.model_solution(exercise), seed):
            sys.exit(f"The model solution of {exercise} fails under seed {seed}.")
    suites = [hidden_suite(exercise, seed) for seed in range(seeds)]
    limits = call_limits(exercise, suites[0])
    for mutant in mutants_of(exercise):
        answer = defined(exercise, mutant)
        yield mutant, [verdict(suite, answer, limits) for suite in suites]


def examine(exercise: str, seeds: int) -> Counter[str]:
    """Count the verdicts, and print the survivors and the entries that are out of date."""
    counts: Counter[str] = Counter()
    listed = equivalents().get(exercise, set())

    def show(remark: str, before: str, after: str) -> None:
        print(f"{exercise}: {remark}\n  - {before}\n  + {after}", flush=True)

    for mutant, verdicts in judged(exercise, seeds):
        change, escapes = (mutant.before, mutant.after), verdicts.count("survived")
        counts["mutants"] += 1
        if change in listed and escapes < seeds:
            show("listed as equivalent, but caught", *change)
        if not escapes:
            counts.update(["caught", "wrong" if "wrong" in verdicts else verdicts[0]])
        elif change in listed and escapes == seeds:
            counts["equivalent"] += 1
        else:
            counts["survived"] += 1
            show(f"survived under {escapes} of {seeds} seeds", *change)
        listed.discard(change)
    for change in sorted(listed):
        show("listed as equivalent, but there is no such mutant", *change)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="*", help="chapter numbers, such as 03, or exercise ids")
    parser.add_argument("--seeds", type=int, default=3, help="how many course seeds (default 3)")
    options = parser.parse_args()
    chapters = {exercise: notebooks.EXERCISES[exercise][:2] for exercise in notebooks.GRADED}
    if unknown := set(options.only) - {*chapters, *chapters.values()}:
        parser.error(f"no graded chapter or exercise: {', '.join(sorted(unknown))}")
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    rows: dict[str, Counter[str]] = {}
    for exercise, chapter in chapters.items():
        if not options.only or {exercise, chapter} & set(options.only):
            rows.setdefault(chapter, Counter()).update(examine(exercise, options.seeds))
    total = rows["all"] = sum(rows.values(), Counter[str]())
    print("chapter", *COLUMNS, sep="  ")
    for chapter, counts in rows.items():
        print(f"{chapter:7}", *(f"{counts[name]:{len(name)}}" for name in COLUMNS), sep="  ")
    score = total["caught"] / (total["mutants"] - total["equivalent"])
    seconds = time.perf_counter() - start
    print(f"Caught {score:.1%} of the mutants that are not equivalent, in {seconds:.0f} s.")
    sys.exit(score < TARGET)


if __name__ == "__main__":
    main()
