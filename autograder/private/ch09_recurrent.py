"""Weights for a one-unit GRU that stores, keeps or flips its state, as each word demands."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from lmcourse.exercises import ch09_recurrent as public
from lmcourse.exercises.contract import Answer, Case, Pitfall

_BIG = 30.0

Rows = list[list[float]]


def _weights(
    keep: float = _BIG, reset: float = -_BIG, feedback: float = -_BIG, inverse: Answer = math.atanh
) -> Answer:
    def weights(effects: Sequence[float | str]) -> tuple[Rows, Rows]:
        named = {"keep": [-_BIG, keep, 0], "flip": [_BIG, -keep, 0]}
        rows = [named[e] if isinstance(e, str) else [reset, -keep, inverse(e)] for e in effects]
        return rows, [[0, 0, feedback]]

    return weights


def _some_language(rng: Random, size: int) -> Case:
    values = [rng.choice([-1, 1]) * rng.randint(20, 90) / 100 for _ in range(2 + size // 4)]
    effects: list[float | str] = [*values, "keep", "flip", *rng.choices(["keep", "flip"], k=2)]
    rng.shuffle(effects)
    words = list(range(len(effects)))
    ids = words + rng.choices(words, k=3 * size)
    rng.shuffle(ids)
    return effects, [effects.index(values[0]), *ids]


CONTRACT = replace(
    public.GRU_WEIGHTS,
    reference=_weights(),
    generate=_some_language,
    pitfalls=[
        Pitfall(public.UPDATE_REVERSED, _weights(keep=-_BIG)),
        Pitfall(public.VALUE_SQUASHED, _weights(inverse=float)),
        Pitfall(public.RESET_OPEN, _weights(reset=_BIG)),
        Pitfall(public.NO_FEEDBACK, _weights(feedback=0)),
        Pitfall(public.WEAK_FEEDBACK, _weights(feedback=-1)),
    ],
)
