"""What a grader is told of a course."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from autograder.course.assignment import Assignment
from autograder.course.limits import Limits
from lmcourse.exercises.contract_files import ContractFile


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
