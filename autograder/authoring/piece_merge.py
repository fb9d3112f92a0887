"""Merge three runs of pieces: as they were given, as the instructor has them, and as we do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby

from autograder.authoring.paragraphs import Piece
from lmcourse.support.notebook_file import as_cell

_ALIKE = 0.5  # the share of their words that two wordings of one paragraph have in common
_QUOTED = 60  # characters


class PieceMerge:
    """It has our order, with their additions where they had them."""

    def __init__(
        self,
        base: Sequence[Piece],
        theirs: Sequence[Piece],
        ours: Sequence[Piece],
        edited: set[str],  # the keys of the cells that they changed
        remarks: list[str],
    ) -> None:
        self._base, self._theirs, self._ours = base, theirs, ours
        self._edited, self._remarks = edited, remarks
        self._their_copy, self._our_copy = _paired(base, theirs), _paired(base, ours)
        kept = set(self._our_copy.values())
        self._new = [piece for piece in ours if piece not in kept]
        # For each of their pieces, ours that stands for it.
        self._counterpart = {
            piece: self._our_copy[old]
            for old, piece in self._their_copy.items()
            if old in self._our_copy
        }
        as_given = set(self._their_copy.values())
        self._own = [piece for piece in theirs if piece not in as_given]
        self._reworded: dict[Piece, Piece] = {}  # by our piece, theirs

    def pieces(self) -> list[Piece]:
        self._note_moves()
        self._pair_what_both_added()
        for old in [old for old in self._base if old.is_paragraph and old not in self._their_copy]:
            self._find_rewording(old)
        dropped, additions = set(self._dropped()), self._additions()
        theirs_of = {ours: theirs for theirs, ours in self._counterpart.items()}
        pieces = additions[0]
        for at, piece in enumerate(self._ours, start=1):
            if piece not in dropped:
                pieces.append(self._with_their_edits(piece, theirs_of.get(piece)))
            pieces += additions[at]
        return pieces

    def _note_moves(self) -> None:
        in_order = set(_aligned(self._base, self._theirs).values())
        if moved := [piece for piece in self._their_copy.values() if piece not in in_order]:
            self._remarks.append(
                f"Could not keep your order, as the new edition has its own. Move "
                f"{quoted(moved[0].text)} again, with what else you had moved."
            )

    def _pair_what_both_added(self) -> None:
        """As after an update that was cut short."""
        new_cells = {piece.key: piece for piece in self._new if not piece.is_paragraph}
        aligned = _aligned(self._theirs, self._ours)
        for piece in list(self._own):
            if (ours := new_cells.get(piece.key, aligned.get(piece))) and ours in self._new:
                self._counterpart[piece] = ours
                self._own.remove(piece)

    def _find_rewording(self, old: Piece) -> None:
        """Of a paragraph that they no longer have as it was given."""
        near = [piece for piece in self._in_place_of(old) if piece in self._own]
        in_its_cell = [piece for piece in near if piece.home == old.home]
        if ours := self._our_copy.get(old):
            if piece := _most_alike(ours, near) or self._only_one(old, in_its_cell):
                self._reworded[ours] = piece
                self._pair(old, piece, ours)
            return
        for piece in in_its_cell:
            if ours := _most_alike(piece, self._new):
                self._pair(old, piece, ours)
                self._remarks.append(
                    f"Could not keep your edit of the paragraph {quoted(piece.text)}, as we "
                    f"changed it too. Gone: {quoted(_beyond(piece, ours))}"
                )
                return
        if in_its_cell:
            self._remarks.append(
                f"Kept your paragraph {quoted(in_its_cell[0].text)}, but we have rewritten or "
                "removed the one that it replaced. See that it still fits."
            )
        elif self._is_in_a_kept_section(old):
            before = self._theirs[: self._after(old)][-1:]
            where = f"after {quoted(before[0].text)}" if before else "at the start"
            self._remarks.append(
                f"You had deleted a paragraph {where}, which we have changed. It may be back."
            )

    def _pair(self, old: Piece, theirs: Piece, ours: Piece) -> None:
        self._their_copy[old], self._counterpart[theirs] = theirs, ours
        self._own.remove(theirs)

    def _only_one(self, old: Piece, candidates: Sequence[Piece]) -> Piece | None:
        """However unlike, if it alone stands where this paragraph alone stood."""
        following = self._base[self._base.index(old) + 1 :][:1]
        is_alone = all(piece in self._their_copy for piece in following)
        return candidates[0] if is_alone and len(candidates) == 1 else None

    def _after(self, old: Piece) -> int:
        """The position in theirs that follows the last piece which they kept before this one."""
        earlier = reversed(self._base[: self._base.index(old)])
        kept = next((self._their_copy[each] for each in earlier if each in self._their_copy), None)
        return self._theirs.index(kept) + 1 if kept else 0

    def _in_place_of(self, old: Piece) -> Iterator[Piece]:
        as_given = set(self._their_copy.values())
        for piece in self._theirs[self._after(old) :]:
            if piece in as_given:
                return
            if piece.is_paragraph:
                yield piece

    def _is_in_a_kept_section(self, old: Piece) -> bool:
        following = self._base[self._base.index(old) :]
        cell = next((piece for piece in following if not piece.is_paragraph), None)
        return cell is None or cell in self._their_copy

    def _dropped(self) -> Iterator[Piece]:
        """What they deleted or moved to another notebook, and our new words for such a task."""
        gone = {ours for old, ours in self._our_copy.items() if old not in self._their_copy}
        is_task = False
        for piece in reversed(self._ours):
            if not piece.is_paragraph:
                is_task = piece in gone and as_cell(piece.raw).is_answer
            if piece in gone or (is_task and piece in self._new):
                yield piece
            is_task = is_task and not piece.is_heading

    def _with_their_edits(self, ours: Piece, theirs: Piece | None) -> Piece:
        if theirs is None or not ours.is_paragraph:
            return ours
        lead = ours.lead
        if theirs.labels and theirs.home in self._edited:
            known = {label for piece in self._ours for label in piece.labels}
            lead += "".join(label for label in theirs.labels if label not in known)
        return replace(self._reworded.get(ours, ours), home=ours.home, lead=lead)

    def _additions(self) -> dict[int, list[Piece]]:
        """By the number of our pieces that come before them."""
        additions: dict[int, list[Piece]] = defaultdict(list)
        own = set(self._own)
        for is_own, group in groupby(enumerate(self._theirs), lambda pair: pair[1] in own):
            if is_own:
                positions, run = zip(*group)
                before, after = self._theirs[: positions[0]], self._theirs[positions[-1] + 1 :]
                at = self._place_between(before, after)
                additions[at] += [self._housed(piece, at, before, after) for piece in run]
        return additions

    def _place_between(self, before: Sequence[Piece], after: Sequence[Piece]) -> int:
        if not before:
            return 0
        if ours := self._standing_for(before[-1]):
            return self._ours.index(ours) + 1
        if not after:
            return len(self._ours)
        if ours := self._standing_for(after[0]):
            return max(1, self._ours.index(ours))
        # Both neighbours have gone, so it follows what took their place.
        ours = next(filter(None, map(self._standing_for, reversed(before))), self._ours[0])
        at = self._ours.index(ours) + 1
        while at < len(self._ours) and self._ours[at] in self._new:
            if self._ours[at].is_heading:
                break
            at += 1
        return at

    def _standing_for(self, theirs: Piece) -> Piece | None:
        return self._counterpart.get(theirs) or _most_alike(theirs, self._new)

    def _housed(
        self, piece: Piece, at: int, before: Sequence[Piece], after: Sequence[Piece]
    ) -> Piece:
        """A paragraph that shared a cell with a neighbour goes into our cell on that side."""
        sides = [(before[-1:], self._ours[:at][-1:]), (after[:1], self._ours[at:][:1])]
        for theirs, ours in sides:
            if theirs and ours and theirs[0].home == piece.home and ours[0].is_paragraph:
                return replace(piece, home=ours[0].home)
        return piece


def _aligned(one: Sequence[Piece], other: Sequence[Piece]) -> dict[Piece, Piece]:
    """Equal pieces that are in the same order in both."""
    keys, others = ([piece.key for piece in side] for side in (one, other))
    blocks = SequenceMatcher(None, keys, others, autojunk=False).get_matching_blocks()
    return {one[a + n]: other[b + n] for a, b, size in blocks for n in range(size)}


def _paired(one: Sequence[Piece], other: Sequence[Piece]) -> dict[Piece, Piece]:
    """With those that were moved."""
    pairs = _aligned(one, other)
    taken = set(pairs.values())
    left = {piece.key: piece for piece in other if piece not in taken}
    return pairs | {p: left.pop(p.key) for p in one if p not in pairs and p.key in left}


def _most_alike(piece: Piece, others: Sequence[Piece]) -> Piece | None:
    best = max(others, key=piece.likeness, default=None)
    return best if best and piece.likeness(best) >= _ALIKE else None


def _beyond(theirs: Piece, ours: Piece) -> str:
    """Their text, from the first word that differs."""
    words = theirs.text.split()
    differing = (at for at, pair in enumerate(zip(words, ours.text.split())) if len({*pair}) > 1)
    return " ".join(words[next(differing, len(ours.text.split())) :]) or theirs.text


def quoted(text: str) -> str:
    words = " ".join(text.split())
    return f'"{words[:_QUOTED]}…"' if len(words) > _QUOTED else f'"{words}"'
