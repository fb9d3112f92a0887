"""Derive from a course's contracts what `check` needs on a student's machine."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple
from pathlib import Path

from autograder.course.folders import Course
from autograder.course.probes import probe_of
from lmcourse.exercises.checking import visible_suite
from lmcourse.exercises.contract import Points
from lmcourse.exercises.contract_files import ContractFile, files_in
from lmcourse.exercises.recordings import recorded
from lmcourse.exercises.registry import points_in
from lmcourse.support.locations import CHAPTERS
from lmcourse.support.records import load_record, save_record
from lmcourse.support.torch_use import needs_torch


def recording(course: Course, names: Iterable[str], also: Collection[str] = ()) -> bytes:
    """Of these assignments' exercises, and of those in `also` that can be run here."""
    points = {id: p for name in names for id, p in points_in(course.assignment(name).cells).items()}
    return recording_of(course.contracts, points, also)


def recording_of(
    contracts: Mapping[str, ContractFile], points: Mapping[str, Points], also: Collection[str]
) -> bytes:
    exercises = {}
    for exercise in sorted({*points, *also}):
        if (file := contracts.get(exercise)) is None:
            raise ValueError(f"`{exercise}` has no contract. Write one, or test it with `assert`.")
        try:
            sealed = stored_recordings(file).get(exercise) or _derived(file, exercise)
        except (ValueError, ImportError) as error:
            if exercise in points:
                cure = "Mend its contract, or install what it needs, such as torch."
                raise ValueError(f"`{exercise}` cannot be checked: {error}. {cure}") from error
            continue  # of another notebook, which may need torch or be half written
        stated = points.get(exercise, Points(0, 0))
        exercises[exercise] = {"points": astuple(stated), "sealed": sealed}
    return json.dumps({"format": 1, "exercises": exercises}, indent=1).encode()


def stored_recordings(file: ContractFile) -> dict[str, str]:
    """Of our chapters that need torch, so that they can be handed out where it is missing."""
    stored = load_record(_stored_path(file))
    return dict(stored["exercises"]) if stored.get("contracts") == _digest(file) else {}


def store_recordings(*, write: bool) -> list[str]:
    """The stored recordings that are out of date. `write` mends them."""
    with_torch = (file for file in files_in(CHAPTERS) if needs_torch(file.text))
    stale = [file for file in with_torch if not stored_recordings(file)]
    for file in stale if write else []:
        exercises = {exercise: _derived(file, exercise) for exercise in file.ids}
        save_record(_stored_path(file), {"contracts": _digest(file), "exercises": exercises})
    return [f"the recording of {file.name}" for file in stale]


def _derived(file: ContractFile, exercise: str) -> str:
    return recorded(visible_suite(file.contract(exercise)), probe_of(file, exercise))


def _stored_path(file: ContractFile) -> Path:
    return (CHAPTERS / file.name).with_name("recorded.json")


def _digest(file: ContractFile) -> str:
    return hashlib.sha256(file.text.encode()).hexdigest()[:12]


def is_as_we_wrote_it(file: ContractFile) -> bool:
    return any(file.text == ours.text for ours in files_in(CHAPTERS))
