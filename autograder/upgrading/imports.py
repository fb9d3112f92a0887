"""Format 1's hidden tests took makers of cases from modules that were named for chapters."""

import re
from typing import Any

from nbgrader.api import SourceCell

from autograder.course.folders import Course
from lmcourse.support.atomic_files import replace_file

_OLD_MODULE = re.compile(r"lmcourse\.exercises\.ch(08|09|1[0-2])_[a-z_]+(?= import )")


def with_todays_imports(text: str) -> str:
    return _OLD_MODULE.sub("lmcourse.exercises.toy_networks", text)


def move_imports(course: Course, book: Any) -> None:
    """In the file's own text, so that nothing else in it changes."""
    for name in filter(course.has_notebook, course.names):
        raw = course.source(name).read_bytes()
        new = with_todays_imports(raw.decode("latin-1")).encode("latin-1")  # byte for byte
        if new != raw:
            replace_file(course.source(name), new)
    for cell in book.db.query(SourceCell):  # from which stock nbgrader restores a test
        cell.source = with_todays_imports(cell.source or "")
    book.db.commit()
