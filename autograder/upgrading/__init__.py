"""Bring a course folder of an earlier format up to date, and say whose grade that moves."""

from pathlib import Path

from autograder.course.folders import Course
from autograder.course.settings import COURSE_FILE, COURSE_FORMAT, load_config
from lmcourse.support.records import load_with_format


def bring_up_to_date(root: Path, asking: bool = True) -> list[str]:
    """Upgrade a course if need be. Return what its instructor must be told before anything else."""
    said = []
    if is_outdated(root):
        from autograder.upgrading.steps import upgrade

        said = upgrade(root)
    if asking and (course := Course(load_config(root))).is_zone_in_doubt:
        from autograder.students.zones import zone_question

        said.append(zone_question(course))
    return said


def is_outdated(root: Path) -> bool:
    return load_with_format(root / COURSE_FILE, COURSE_FORMAT)[1] < COURSE_FORMAT
