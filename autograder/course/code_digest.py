"""A digest of the installed code that can change a grade. Its comments and layout cannot."""

import ast
import hashlib
from functools import cache, lru_cache
from pathlib import Path

import lmcourse
from lmcourse.corpora.cache import cached_json

_PACKAGES = (Path(lmcourse.__file__).parent, Path(__file__).parents[1])
_NO_PART_IN_A_GRADE = {
    *("widgets", "lecture", "student", "browser", "bundled", "website"),
    *("cli", "simulation", "reports", "shipping", "lms", "students", "bridge", "upgrading"),
    *("marking", "quizzes", "templating.py"),
}


@cache
def code_digest() -> str:
    sources = [
        path.read_bytes()
        for package in _PACKAGES
        for path in sorted(package.rglob("*.py"))
        if path.relative_to(package).parts[0] not in _NO_PART_IN_A_GRADE
    ]
    # Parsing takes a second, so its outcome is kept.
    name = f"code-{_hashed(sources)[:20]}.json"
    return str(cached_json(name, lambda: _hashed([meaning_of(each).encode() for each in sources])))


def _hashed(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


@lru_cache(maxsize=32)
def meaning_of(source: bytes) -> str:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return repr(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.dump(tree)
