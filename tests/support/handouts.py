"""Use a handout as a student does."""

import os
import zipfile

from tests.support.commands import run


def unpack(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            os.chmod(opened.extract(entry, folder), entry.external_attr >> 16)
    return folder


def as_student(handout, *arguments, program="lmcourse", **environment):
    """With this environment's libraries, but the handout's package and no grader."""
    (handout / "autograder.py").write_text("raise ImportError('students do not have it')")
    return run(program, *arguments, PYTHONPATH=str(handout), **environment)
