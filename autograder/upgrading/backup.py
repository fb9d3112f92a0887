"""A copy of what an upgrade rewrites, made before it changes anything."""

from pathlib import Path

from autograder.books.result import RESULT_FILE
from autograder.course.folders import Course
from autograder.course.settings import CONFIG_FILE
from autograder.shipping.zips import zip_bytes
from lmcourse.support.atomic_files import replace_file

_BACKUP_FILE = "before_upgrade.zip"


def keep_copy(course: Course) -> Path:
    """An upgrade that was killed has made it already. Submissions are never rewritten."""
    root = course.root
    path = course.root / _BACKUP_FILE
    if not path.exists():
        gradebook = root / course.directory.db_url.removeprefix("sqlite:///")
        paths = [
            *gradebook.parent.glob(f"{gradebook.name}*"),
            root / CONFIG_FILE,
            *root.glob("[!.]*.json"),
            *root.glob("imports/*.json"),
            *map(course.source, course.names),
            *course.folder("autograded").glob(f"*/*/{RESULT_FILE}"),
        ]
        files = {_name_in(root, each): each.read_bytes() for each in paths if each.is_file()}
        replace_file(path, zip_bytes(files), private=True)
    return path


def _name_in(root: Path, path: Path) -> str:
    """A config may put the gradebook or the graded work outside the course folder."""
    top = root if path.is_relative_to(root) else path.anchor
    return path.relative_to(top).as_posix()
