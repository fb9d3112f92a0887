"""Derive from a course's contracts what `check` needs on a student's machine."""

import json
from collections.abc import Collection, Iterable
from dataclasses import astuple

from autograder.course.folders import Course
from autograder.course.probes import probe_of
from lmcourse.exercises.checking import visible_suite
from lmcourse.exercises.contract import Points
from lmcourse.exercises.contract_files import ContractFile, files_in
from lmcourse.exercises.recordings import recorded
from lmcourse.exercises.registry import points_in
from lmcourse.support.locations import CHAPTERS


def recording(course: Course, names: Iterable[str], also: Collection[str] = ()) -> bytes:
    """Of these assignments' exercises, and of those in `also` that can be run here."""
    points = {id: p for name in names for id, p in points_in(course.assignment(name).cells).items()}
    exercises = {}
    for exercise in sorted({*points, *also}):
        if (file := course.contracts.get(exercise)) is None:
            raise ValueError(f"`{exercise}` has no contract. Write one, or test it with `assert`.")
        try:
            sealed = recorded(visible_suite(file.contract(exercise)), probe_of(file, exercise))
        except (ValueError, ImportError) as error:
            if exercise in points:
                raise ValueError(f"`{exercise}` cannot be checked: {error}.") from error
            continue  # of another notebook, which may need torch or be half written
        stated = points.get(exercise, Points(0, 0))
        exercises[exercise] = {"points": astuple(stated), "sealed": sealed}
    return json.dumps({"format": 1, "exercises": exercises}, indent=1).encode()


def is_as_we_wrote_it(file: ContractFile) -> bool:
    return any(file.text == ours.text for ours in files_in(CHAPTERS))
