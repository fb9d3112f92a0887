from contextlib import chdir

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.hidden import SEED_VARIABLE
from tests.support.commands import run


@pytest.fixture
def lmgrade(course, monkeypatch):
    """Run a command in the course: in this process, which is quicker, unless it must fork."""
    monkeypatch.setenv(SEED_VARIABLE, "")  # so that the course's seed does not outlive the test

    def lmgrade(*arguments, code=0):
        if arguments[0] in ("grade", "regrade"):
            return run("lmgrade", *arguments, cwd=course, code=code)
        with chdir(course):
            done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    return lmgrade
