"""Find long answers that are nearly the same. A hint for a person, and never a deduction."""

import ast
import inspect
import re
import textwrap
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lmcourse.exercises.contract import Deferred
from lmcourse.exercises.contract_files import ContractFile

MIN_TOKENS, MIN_WORDS = 60, 40  # under these, people write the same thing by themselves
MIN_PASTED = 25  # tokens, where even the names are the reference's
NEARLY_THE_SAME = 0.8  # the share of all their runs of tokens that two answers have in common
_RUN = 5
_NAME = "_"
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)

Shape = frozenset[int]  # hashes of the runs of tokens


@dataclass(frozen=True)
class Group:
    students: list[str]
    like: str = ""  # the course's own solution that they resemble, if any


def code_shape(source: str) -> Shape:
    """Blind to names, comments, docstrings and layout. Empty for a short answer."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        definitions = [node for node in tree.body if isinstance(node, _DEFINITIONS)]
        own = _own_names(definitions)
        text = "\n".join(ast.unparse(_body(definition)) for definition in definitions)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset()
    tokens = [_NAME if token in own else token for token in re.findall(r"\w+|\S", text)]
    return _runs(tokens, MIN_TOKENS)


def prose_shape(text: str) -> Shape:
    return _runs(re.findall(r"\w+", text.casefold()), MIN_WORDS, run=3)


def reference_source(file: ContractFile, exercise: str) -> str:
    """The code of an exercise's reference, or nothing."""
    try:
        reference = file.contract(exercise).reference
        target = reference.target if isinstance(reference, Deferred) else reference
        return textwrap.dedent(inspect.getsource(target))  # type: ignore[arg-type]
    except (ValueError, ImportError, TypeError, OSError):
        return ""


def is_pasted(answer: str, reference: str) -> bool:
    """However short: it has the reference's docstring, or its very statements and names."""
    theirs, ours = _as_written(answer), _as_written(reference)
    return not theirs.isdisjoint(ours)


@lru_cache(maxsize=64)
def _as_written(source: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            definitions = [n for n in ast.parse(source).body if isinstance(n, _DEFINITIONS)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    docstrings = [ast.get_docstring(definition) or "" for definition in definitions]
    bodies = [ast.unparse(_body(definition)) for definition in definitions]
    long_enough = (body for body in bodies if len(re.findall(r"\w+|\S", body)) >= MIN_PASTED)
    return {*filter(None, docstrings), *long_enough}


def alike(answers: Mapping[str, Shape], references: Mapping[str, Shape]) -> list[Group]:
    """Those who resemble a reference are one group, however they resemble each other."""
    authors: dict[Shape, list[str]] = defaultdict(list)
    like: dict[str, list[str]] = defaultdict(list)
    for student, shape in answers.items():
        if shape:
            near = (label for label, ours in references.items() if _are_alike(shape, ours))
            (like[label] if (label := next(near, "")) else authors[shape]).append(student)
    clusters = [
        sorted(s for shape in shapes for s in authors[shape]) for shapes in _linked(authors)
    ]
    groups = [Group(students) for students in sorted(clusters) if len(students) > 1]
    return groups + [Group(students, label) for label, students in like.items()]


def _linked(shapes: Iterable[Shape]) -> list[list[Shape]]:
    """Two that are alike must share one of their rarest runs, so few pairs are ever compared."""
    cluster = {shape: [shape] for shape in shapes}
    counts = Counter(run for shape in cluster for run in shape)
    holders: dict[int, list[Shape]] = defaultdict(list)
    for shape in cluster:
        rarest = sorted(shape, key=lambda run: (counts[run], run))
        rarest = rarest[: len(shape) - int(NEARLY_THE_SAME * len(shape)) + 1]
        for other in {other for run in rarest for other in holders[run]}:
            if cluster[other] is not cluster[shape] and _are_alike(shape, other):
                merged = cluster[other] + cluster[shape]
                cluster.update(dict.fromkeys(merged, merged))
        for run in rarest:
            holders[run].append(shape)
    return list({id(members): members for members in cluster.values()}.values())


def _are_alike(one: Shape, other: Shape) -> bool:
    return len(one & other) >= NEARLY_THE_SAME * len(one | other)


def _runs(tokens: Sequence[str], fewest: int, run: int = _RUN) -> Shape:
    starts = range(len(tokens) - run + 1) if len(tokens) >= fewest else ()
    return frozenset(hash(tuple(tokens[start : start + run])) for start in starts)


def _own_names(definitions: Sequence[ast.AST]) -> set[str]:
    names = set()
    for node in (node for definition in definitions for node in ast.walk(definition)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
            node.annotation = None
        elif isinstance(node, _DEFINITIONS):
            names.add(node.name)
    return names


def _body(definition: ast.FunctionDef | ast.ClassDef) -> ast.Module:
    """Without the `def` line, which everybody was given, and without docstrings."""
    for node in ast.walk(definition):
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return ast.Module(definition.body, [])
