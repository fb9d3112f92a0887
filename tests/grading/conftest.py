import itertools

import pytest

from autograder.grading.submission import grade_submission, job_for
from autograder.simulation.damage import as_saved
from autograder.simulation.demo import hand_in
from tests.support.grading import NAME, Graded, make_judge, quick_copy


@pytest.fixture(scope="session")
def shared_course(new_course, tmp_path_factory):
    return quick_copy(new_course, tmp_path_factory.mktemp("shared") / "course")


@pytest.fixture(scope="session")
def judge(shared_course):
    with make_judge(shared_course) as judge:
        yield judge


@pytest.fixture(scope="session")
def grade(shared_course, judge):
    """Grade a notebook, or a dictionary of files, in this process."""
    numbers = itertools.count()

    def grade(handed_in, judge=judge, prepare=lambda folder: None):
        files = as_saved(handed_in) if "cells" in handed_in else handed_in
        folder = hand_in(shared_course, f"simulated-{next(numbers)}", NAME, files)
        prepare(folder)
        job = job_for(judge.course, folder.parent.name, NAME, folder)
        graded = Graded(*grade_submission(job, judge))
        assert all((folder / name).read_bytes() == content for name, content in files.items())
        return graded

    return grade
