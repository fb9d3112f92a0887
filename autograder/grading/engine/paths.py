"""The files that a child may read: Python, its packages and the system's libraries."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import lmcourse
from lmcourse.corpora.cache import cache_folder
from lmcourse.support.locations import CHAPTERS, DATA

_SYSTEM = [
    *("/usr", "/lib", "/lib64", "/nix/store", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
]
_AUTOGRADER = Path(__file__).resolve().parents[2]


def readable_paths(secret: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """The paths to read whole, and the folders that may only be listed."""
    kept_out = _kept_out(secret)
    imports = {Path(entry).resolve() for entry in sys.path if entry}
    wanted = [sys.prefix, sys.base_prefix, *lmcourse.__path__, *_SYSTEM]
    roots = imports | {Path(path).resolve() for path in wanted} | {DATA, cache_folder().resolve()}
    whole = sorted({path for root in roots for path in _around(root, kept_out)})
    return whole, [path for path in imports - kept_out - set(whole) if path.is_dir()]


def private_paths(secret: Iterable[str]) -> list[Path]:
    """Where the solutions, the class's work and the instructor's own files may lie."""
    return [*_kept_out(secret), Path.home().resolve(), Path(tempfile.gettempdir()).resolve()]


def _kept_out(secret: Iterable[str]) -> set[Path]:
    kept_out = {_AUTOGRADER, CHAPTERS, *(Path(path).resolve() for path in secret)}
    if (_AUTOGRADER.parent / "pyproject.toml").exists():
        kept_out.add(_AUTOGRADER.parent)  # a checkout's tests and history hold solutions too
    return kept_out


def _around(root: Path, kept_out: set[Path]) -> Iterator[Path]:
    """Landlock cannot leave a path out, so allow all of its neighbours instead."""
    if root in kept_out:
        return
    if not any(path.is_relative_to(root) for path in kept_out):
        with suppress(OSError):
            root.stat()
            yield root
        return
    with suppress(OSError):
        for entry in root.iterdir():
            if not entry.is_symlink():
                yield from _around(entry, kept_out)
