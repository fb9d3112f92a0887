"""Where the course's own files lie, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
CHAPTERS = NOTEBOOKS / "source"  # which a handout lacks
