"""A gated recurrent unit that is small enough to set by hand: one unit, and one-hot inputs."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def gru_states(W_x: ArrayLike, W_h: ArrayLike, ids: Iterable[int], h: float = 0.0) -> list[float]:
    """The state after each id. `W_x` is (V, 3) and `W_h` is (1, 3): reset, update, candidate."""
    rows = np.asarray(W_x).tolist()
    [(h_reset, h_update, h_candidate)] = np.asarray(W_h).tolist()
    states = []
    for word in ids:
        x_reset, x_update, x_candidate = rows[word]  # a one-hot input picks a row of W_x
        r = _sigmoid(x_reset + h * h_reset)  # reset: how much of h the candidate may read
        u = _sigmoid(x_update + h * h_update)  # update: how much of h is kept
        candidate = math.tanh(x_candidate + r * h * h_candidate)
        h = u * h + (1 - u) * candidate  # with u near 1, h passes through unchanged
        states.append(h)
    return states


def _sigmoid(a: float) -> float:
    return (1 + math.tanh(a / 2)) / 2  # unlike exp, this cannot overflow
