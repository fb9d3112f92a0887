"""What a grader is told of a course."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from autograder.course.assignment import Assignment
from autograder.course.code_digest import code_digest, meaning_of
from autograder.course.given_files import given_files
from autograder.course.limits import Limits
from autograder.course.settings import read_seed
from lmcourse.exercises.contract_files import ContractFile
from lmcourse.support.notebook_file import Cell

if TYPE_CHECKING:  # a judge has no need of nbgrader
    from autograder.course.folders import Course


class Engine(StrEnum):
    FORK = "fork"
    SPAWN = "spawn"


DEFAULT_ENGINE = Engine.FORK if sys.platform == "linux" else Engine.SPAWN


@dataclass(frozen=True, eq=False)
class Instructions:
    """All that a judge needs to know of a course."""

    assignment: Assignment
    seed: str
    limits: Limits
    engine: Engine
    secret_paths: tuple[str, ...]
    files: Mapping[str, bytes]  # of those beside the source notebook, what students were given
    test_files: Mapping[str, bytes]  # and what the tests may read
    contracts: Mapping[str, ContractFile]  # by exercise
    tests_digest: str  # changes with anything in the course that could change a grade
    digest: str  # and this also with the installed package
    isolated: bool = False  # whether each exercise gets a child of its own


def instructions_for(course: "Course", name: str, engine: Engine = DEFAULT_ENGINE) -> Instructions:
    assignment = course.assignment(name)
    contracts = course.contracts_of(name)
    seed = read_seed(course.root)
    given = course.files_given(name)
    in_contracts = [Cell("code", file.text) for file in dict.fromkeys(contracts.values())]
    for_tests = given_files(course.files_beside(name), [*assignment.cells, *in_contracts])
    # Saving the source with outputs, or mending its prose or comments, changes no grade.
    tests = [cell for cell in assignment.cells if cell.grade_id or cell.kind == "code"]
    parts = [
        [(c.source, c.grade_id, c.points, c.tags) for c in tests],
        [meaning_of(cell.source.encode()) for cell in in_contracts],
        sorted(assignment.optional),
        seed,
        course.limits,
        given,
        for_tests,
    ]
    tests_digest = hashlib.sha256(repr(parts).encode()).hexdigest()
    steps = ("source", "solution", "submitted", "autograded", "feedback")
    return Instructions(
        assignment,
        seed,
        course.limits,
        engine,
        secret_paths=tuple(map(str, [course.root, *map(course.folder, steps), *course.exchanges])),
        files=given,
        test_files=for_tests,
        contracts=contracts,
        tests_digest=tests_digest,
        digest=hashlib.sha256((tests_digest + code_digest()).encode()).hexdigest(),
    )
