"""Take a new edition of a source notebook, and keep the instructor's edits.

It is a merge of three: the edition that they were given, of which only digests are kept; theirs;
and ours. Prose is merged by paragraph, however its cells were split or joined, and code by cell.
"""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import groupby
from typing import Any

from autograder.authoring.paragraphs import (
    Piece,
    RawCell,
    digest_of,
    key_of,
    paragraphs_of,
    pieces_of,
)
from autograder.authoring.piece_merge import PieceMerge, quoted
from lmcourse.support.notebook_file import as_cell, id_from_text

Notebook = Mapping[str, Any]


def cell_digests(notebook: Notebook) -> dict[str, str]:
    """Kept of the edition that a course was given: each cell's digest, then its paragraphs'."""
    digests = {}
    for raw in notebook["cells"]:
        parts = [digest_of(as_cell(raw)), *(piece.key for piece in paragraphs_of(raw))]
        digests[key_of(as_cell(raw))] = " ".join(parts)
    return digests


def merged(
    given: Mapping[str, str], theirs: Notebook, ours: Notebook
) -> tuple[Notebook, list[str]]:
    """The new source, and what to tell the instructor of edits that are not as they left them."""
    editions = _Editions(given, theirs, ours)
    return {**ours, "cells": editions.cells()}, editions.remarks


class _Editions:
    def __init__(self, given: Mapping[str, str], theirs: Notebook, ours: Notebook) -> None:
        self._digests = {key: entry.split()[0] for key, entry in given.items()}
        self._paragraphs = {key: entry.split()[1:] for key, entry in given.items()}
        self._their_raws, self._our_raws = theirs["cells"], ours["cells"]
        self._theirs: dict[str, RawCell] = {key_of(as_cell(raw)): raw for raw in theirs["cells"]}
        self._ours: dict[str, RawCell] = {key_of(as_cell(raw)): raw for raw in ours["cells"]}
        self.remarks: list[str] = []

    def cells(self) -> list[RawCell]:
        base = [piece for key in self._digests for piece in self._as_given(key)]
        theirs = [piece for raw in self._their_raws for piece in pieces_of(raw)]
        ours = [piece for raw in self._our_raws for piece in pieces_of(raw)]
        edited = set(filter(self._is_edited, self._theirs))
        merge = PieceMerge(base, theirs, ours, edited, self.remarks)
        for piece in theirs:
            if not piece.is_paragraph and piece.key in edited and piece.key not in self._ours:
                self._lose(piece.raw, "we have rewritten or removed that cell")
        cells: list[RawCell] = []
        ids = set()
        for _, group in groupby(merge.pieces(), lambda piece: piece.home):
            cell = dict(self._cell_of(list(group)))
            while cell.get("id") in ids or "id" not in cell:  # an addition has split it
                cell["id"] = id_from_text(f"{cell.get('id', '')}{cell['source']}")
            ids.add(cell["id"])
            cells.append(cell)
        return cells

    def _as_given(self, key: str) -> list[Piece]:
        raw = self._theirs.get(key) or self._ours.get(key)
        if self._paragraphs[key] and not (raw and as_cell(raw).grade_id):
            return self._paragraphs_as_given(key)
        if raw is None or not pieces_of(raw)[0].is_paragraph:
            return [Piece(key, key, False, {})]
        # Only the cell's digest was kept. Our cell of that id has its text, which gave it the id.
        if key not in self._ours and self._is_edited(key):
            self._lose(raw, "we changed it too, and nothing says which paragraphs are yours")
        return pieces_of(self._ours.get(key, raw))

    def _paragraphs_as_given(self, key: str) -> list[Piece]:
        return [Piece(digest, key, True, {}) for digest in self._paragraphs[key]]

    def _is_edited(self, key: str) -> bool:
        if key not in self._digests or key not in self._theirs:
            return False
        return digest_of(as_cell(self._theirs[key])) != self._digests[key]

    def _cell_of(self, pieces: Sequence[Piece]) -> RawCell:
        key = pieces[0].home
        if not pieces[0].is_paragraph:
            return self._whole_cell(key) if key in self._ours else pieces[0].raw
        side = self._theirs if self._is_edited(key) else self._ours
        return _with_text(side.get(key, pieces[0].raw), pieces)

    def _whole_cell(self, key: str) -> RawCell:
        ours, theirs = self._ours[key], self._theirs.get(key)
        if theirs is None or digest_of(as_cell(theirs)) == self._digests.get(key):
            return ours
        our_cell, their_cell = as_cell(ours), as_cell(theirs)
        if digest_of(our_cell) in (self._digests.get(key), digest_of(their_cell)):
            return theirs
        if self._paragraphs.get(key):  # a written answer, with its rubric
            sides = list(paragraphs_of(theirs)), list(paragraphs_of(ours))
            merge = PieceMerge(self._paragraphs_as_given(key), *sides, {key}, self.remarks)
            return _with_text(theirs, merge.pieces())
        if digest_of(replace(their_cell, points=our_cell.points)) != self._digests.get(key):
            self._lose(theirs, "we changed that cell too")
        cell = deepcopy(dict(ours))
        if None not in (our_cell.points, their_cell.points):
            cell["metadata"]["nbgrader"]["points"] = their_cell.points
        return cell

    def _lose(self, raw: RawCell, cause: str) -> None:
        cell = as_cell(raw)
        our_lines = {line for each in self._our_raws for line in as_cell(each).source.split("\n")}
        lost = [line for line in cell.source.split("\n") if line not in our_lines]
        gone = f" Gone: {quoted(' '.join(lost))}" if lost else ""
        self.remarks.append(f"Could not keep your edit of {cell.label}, as {cause}.{gone}")


def _with_text(raw: RawCell, pieces: Sequence[Piece]) -> RawCell:
    # A piece that began a cell has no blank line above it.
    leads = (p.lead if re.match(r"[ \t]*\n", p.lead) else f"\n\n{p.lead}" for p in pieces)
    text = "".join(lead + piece.text for lead, piece in zip(leads, pieces)).lstrip("\n")
    if text == as_cell(raw).source.strip():
        return raw
    attached = {name: each for p in pieces for name, each in as_cell(p.raw).attachments.items()}
    return {**raw, "source": text} | ({"attachments": attached} if attached else {})
