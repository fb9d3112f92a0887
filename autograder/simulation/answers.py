"""Simulated students' notebooks: the model solutions, reworded and with typical mistakes."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any

from autograder.course.releasing import without_marker_lines
from lmcourse.support.notebook_file import as_cell, joined_text

Notebook = dict[str, Any]

NAME = "03_markov_ngrams"
# For each exercise, edits that turn its model solution into a typical wrong one.
MISTAKES = {
    "truncate": [
        ("    if order == 1:\n        return ()\n", ""),
        ("[BOS] * (order - 1) + list(history)", "list(history)"),
    ],
    "count_ngrams": [("in steps(sentence)", "in steps(sentence)[:-1]"), ("+= 1", "= 1")],
    "ngram_prob": [
        ('raise ValueError(f"the context {context} was never seen")', "return 0.0"),
        ("sum(row.values())", "len(row)"),
    ],
    "ngram_log_prob": [
        ("math.log(p)", "math.log2(p)"),
        ("in steps(sentence)", "in steps(sentence)[:-1]"),
    ],
    "ngram_generate": [("< max_length", "<= max_length"), ("count / total", "count")],
    "prune": [(">= min_count", "> min_count"), ("if kept:", "if True:")],
    "longest_copied_span": [
        ("copied[0]", "copied[-1]"),
        ("len(s) - length + 1", "len(s) - length"),
    ],
    # Notebook 09, for the benchmark of answers that use torch.
    "unroll": [("dim=1", "dim=0"), (" + b)", ")")],
    "padded_loss": [("lengths.sum()", "targets.numel()"), ("total - ", "total + ")],
    "clip_gradients": [(" if norm > max_norm else 1", ""), (" ** 0.5", "")],
    "lstm_cell": [("i, f, g, o", "f, i, g, o"), ("torch.tanh(g)", "torch.sigmoid(g)")],
    "dropout": [(" / (1 - p)", ""), (">= p", "< p")],
    "StackedLM": [("nn.ModuleList(layers)", "layers"), ("self.dropout(states)", "states")],
    "train_module": [("        optimiser.zero_grad()\n", ""), ("loss.item()", "loss")],
    "gru_weights": [("np.arctanh(effect)", "effect"), ("[[0, 0, -big]]", "[[0, 0, -1]]")],
}
# A right but roundabout answer, which two simulated students have in common.
SHARED = {
    "prune": """def prune(counts, min_count):
    pairs = []
    for context in list(counts.keys()):
        for word in list(counts[context].keys()):
            pairs.append([context, word, counts[context][word]])
    result = dict()
    for i in range(0, len(pairs)):
        if not pairs[i][2] < min_count:
            if pairs[i][0] not in result.keys():
                result[pairs[i][0]] = Counter()
            result[pairs[i][0]][pairs[i][1]] = pairs[i][2]
    return result"""
}
_WRITTEN = [
    "The zero comes from sparse data: a trigram such as *keys are missing* never occurred, and "
    "more text would cure that. The second comes from truncation: both histories become *the "
    "cabinet*, whatever the amount of text. With $N = 6$ the subject is in view, but zeros get far "
    "more common.",
    "Both happen because the model has seen too little text. With $N = 6$ it has more context, so "
    "it should do better on both.",
    "The first is an unseen trigram, so more data helps. The second is the Markov assumption, so "
    "it does not.",
]


def read_notebook(path: Path) -> Notebook:
    notebook: Notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = joined_text(cell["source"])
    return notebook


def model_answers(source: Notebook) -> dict[str, str]:
    cells = [cell for cell in map(as_cell, source["cells"]) if cell.is_answer]
    return {c.grade_id: without_marker_lines(c.source).rstrip() for c in cells}


def filled_in(released: Notebook, answers: Mapping[str, str]) -> Notebook:
    cells = [
        {**cell, "source": answers.get(as_cell(cell).grade_id, cell["source"])}
        for cell in released["cells"]
    ]
    return {**released, "cells": cells}


def simulated_answers(model: Mapping[str, str], rng: Random, skill: float) -> dict[str, str]:
    """Each answer is right with probability `skill`, and otherwise mistaken or left out."""
    answers = {}
    for name, text in model.items():
        is_right = rng.random() < skill
        if not is_right and rng.random() < 0.25:
            continue
        if not text.startswith(("def ", "class ")):
            answers[name] = _WRITTEN[0] if is_right else rng.choice(_WRITTEN[1:])
        elif is_right or name in MISTAKES:
            code = text if is_right else text.replace(*rng.choice(MISTAKES[name]))
            answers[name] = _reworded(code, rng)
    return answers


def _reworded(code: str, rng: Random) -> str:
    """With variables of the student's own, so that no two submissions hold the same code."""
    tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own = sorted({node.id for node in names if isinstance(node.ctx, ast.Store)} - parameters)
    forms = ("{}", "my_{}", "the_{}", "{}_", "this_{}", "{}1")
    renamed = {name: rng.choice(forms).format(name) for name in own}
    for node in names:
        node.id = renamed.get(node.id, node.id)
    return ast.unparse(tree)
