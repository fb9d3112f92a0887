"""Count pruning: forget the rare n-grams, which are most of the table."""

from copy import copy

import numpy as np

from lmcourse.ngrams.counts import CountTable
from lmcourse.ngrams.level import Level
from lmcourse.vocabulary import Ids


def pruned_table(table: CountTable, min_count: int) -> tuple[CountTable, list[Ids]]:
    """The table without the n-grams seen fewer than `min_count` times, and the rows it kept.

    Every word stays. The parts of an n-gram are at least as common as it is, so they stay with it.
    """
    levels = [table.levels[0]]
    kept = [np.arange(table.base)]
    for level in table.levels[1:]:
        rows = np.flatnonzero(level.counts >= min_count)
        # The level below has closed its gaps, so every row that points there gets a new number.
        contexts = kept[-1].searchsorted(level.contexts[rows])
        suffixes = kept[-1].searchsorted(level.suffixes[rows])
        keys = contexts * table.base + level.keys[rows] % table.base
        levels.append(Level(keys, level.counts[rows], suffixes, table.base, levels[-1]))
        kept.append(rows)
    smaller = copy(table)
    smaller.levels = levels
    return smaller, kept
