"""Find a course folder, and read its config and its seed."""

from pathlib import Path
from typing import Any

from lmcourse.support.records import load_record

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "secret_seed.txt"
COURSE_FILE = "lmcourse.json"  # its format, and the editions of the notebooks that it was given
COURSE_FORMAT = 2
DEADLINES_FILE = "deadlines.json"
CONFIG_TEMPLATE = Path(__file__).with_name("nbgrader_config.template")


def has_seed(root: Path) -> bool:
    return (root / SEED_FILE).is_file() and bool((root / SEED_FILE).read_bytes().strip())


def read_seed(root: Path) -> str:
    path = root / SEED_FILE
    if not has_seed(root):
        raise FileNotFoundError(
            f"{path} is missing. Restore it from a backup: with another seed the hidden tests "
            "get other inputs. Before any grading, `lmgrade init` on this folder makes a new one."
        )
    return path.read_text("utf-8-sig").strip()


def course_root(start: Path) -> Path:
    """The course folder that holds `start`."""
    for folder in (start.resolve(), *start.resolve().parents):
        if (folder / CONFIG_FILE).is_file():
            return folder
    raise FileNotFoundError(
        f"{start.resolve()} is not in a course folder: there is no {CONFIG_FILE}. "
        "Change to your course's folder, or make one with `lmgrade init DIR`."
    )


def load_config(root: Path) -> Any:
    """The course's nbgrader settings."""
    from traitlets.config.loader import PyFileConfigLoader

    load_record(root / COURSE_FILE, COURSE_FORMAT)  # which refuses a newer format
    try:
        config = PyFileConfigLoader(CONFIG_FILE, path=str(root)).load_config()
    except OSError:
        raise
    except Exception as error:
        raise ValueError(f"{root / CONFIG_FILE} fails ({error!r}). Mend it.") from error
    config.CourseDirectory.root = str(root)
    return config
