"""Search for a small edit of an answer's own code that makes it right."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmcourse.diagnosis.slips import Slip
from lmcourse.exercises.running import Editor, EditPath, Outcome
from lmcourse.exercises.suite import Suite

_BATCH = 15
# These put in new code, which as one of two edits too often only papers over the mistake.
_PATCHES = {Slip.NO_UPDATE, Slip.END_TOKEN, Slip.MISSING_STEP, Slip.MISSING_TERM}
_PATCHES |= {Slip.UNBOUNDED, Slip.FIXED, Slip.COMPLEMENT, Slip.UNUSED_ARGUMENT}
_FIRST_STEPS = 2  # edits that help, from which to look for a second one


@dataclass(frozen=True)
class Repair:
    slip: Slip
    places: list[str]  # an edit of any one of these lines would do
    is_whole: bool  # or else it takes one more edit


def find_repair(suite: Suite, failed: list[int], editor: Editor) -> Repair | None:
    search = _Search(suite, editor)
    edits = editor.edits(())
    paths: list[EditPath] = [(number,) for number in range(len(edits))]
    likely = _count_likely(edits)
    path = search.mending(paths[:likely], failed)
    for first in [] if path else search.first_steps(edits):
        following = enumerate(editor.edits(first))
        second_steps = [(*first, n) for n, (slip, _) in following if Slip[slip] not in _PATCHES]
        if path := search.mending(second_steps, search.still_failed[first]):
            break
    path = path or search.mending(paths[likely:], failed)
    if not path:
        return None
    slip, place = edits[path[0]]
    # A slip can often be made up for on another line, and there is no telling which is which.
    rivals = [each for each in paths[path[0] :] if edits[each[0]][0] == slip]
    rival = search.mending([each for each in rivals if edits[each[0]][1] != place], failed)
    places = [place, edits[rival[0]][1]] if rival else [place]
    return Repair(Slip[slip], places, len(path) == 1)


def _count_likely(edits: Sequence[tuple[str, str]]) -> int:
    """Those that put in some term are many, and come last."""
    return sum(slip != Slip.MISSING_TERM.name for slip, _ in edits)


class _Search:
    def __init__(self, suite: Suite, editor: Editor) -> None:
        self._suite = suite
        self._editor = editor
        self._deadline = time.monotonic() + editor.seconds
        self.still_failed: dict[EditPath, list[int]] = {}  # after an edit that seems to help

    def mending(self, candidates: list[EditPath], failed: list[int]) -> EditPath | None:
        """Each edit meets one case that fails, and only those that do well there meet the rest."""
        suite = self._suite
        index = _most_telling(suite, failed)
        hopes = [suite.expected[index]]
        if not self.still_failed:  # with one of two mistakes mended, it may be a pitfall
            runs = (run[index] for _, run, wrong in suite.pitfall_runs if index in wrong)
            hopes += [outcome for outcome in runs if not outcome.failure]
        for paths in self._batches(candidates):
            for path, [outcome] in zip(paths, self._editor.outcomes(paths, [suite.cases[index]])):
                is_hopeful = any(suite.difference(hope, outcome) is None for hope in hopes)
                if is_hopeful and self._has_time() and self._mends(path, failed):
                    return path
        return None

    def first_steps(self, edits: Sequence[tuple[str, str]]) -> Iterator[EditPath]:
        paths = [path for path in self.still_failed if Slip[edits[path[0]][0]] not in _PATCHES]
        paths.sort(key=lambda path: len(self.still_failed[path]))
        return (path for path in paths[:_FIRST_STEPS] if self._has_time())

    def _mends(self, path: EditPath, failed_before: list[int]) -> bool:
        suite = self._suite
        [outcomes] = self._editor.outcomes([path], suite.cases)
        failed = suite.failed(outcomes)
        if not failed:
            # The few visible cases could be passed by luck.
            further = suite.further
            return not further.failed(self._editor.outcomes([path], further.cases)[0])
        if len(path) == 1 and (set(failed) < set(failed_before) or _is_listed(suite, outcomes)):
            self.still_failed[path] = failed
        return False

    def _batches(self, paths: list[EditPath]) -> Iterator[list[EditPath]]:
        for start in range(0, len(paths), _BATCH):
            if self._has_time():
                yield paths[start : start + _BATCH]

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline


def _most_telling(suite: Suite, failed: list[int]) -> int:
    """The smallest with a result that few edits will hit by chance, as they do 0 or `[]`."""
    return next((i for i in failed if len(repr(suite.expected[i].value)) > 6), failed[0])


def _is_listed(suite: Suite, outcomes: Sequence[Outcome]) -> bool:
    return any(suite.is_alike(theirs, outcomes) for _, theirs, _ in suite.pitfall_runs)
