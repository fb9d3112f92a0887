"""AdamW in numpy: each weight steps by its recent gradient, over that gradient's usual size."""

from collections.abc import Mapping

import numpy as np

from lmcourse.softmax import Array

_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.99
_TINY = 1e-8


class AdamW:
    """Changes `params` in place. Matrices also shrink by `rate * weight_decay` at each step."""

    def __init__(self, params: Mapping[str, Array], weight_decay: float = 0.0) -> None:
        self.params = params
        self.weight_decay = weight_decay
        self.steps = 0
        self._means = {name: np.zeros_like(value) for name, value in params.items()}
        self._squares = {name: np.zeros_like(value) for name, value in params.items()}

    def step(self, gradients: Mapping[str, Array], rate: float) -> None:
        self.steps += 1
        # Both averages start at 0, so at first they are too small by these factors.
        mean_share = 1 - _MEAN_MEMORY**self.steps
        square_share = 1 - _SQUARE_MEMORY**self.steps
        for name, value in self.params.items():
            gradient = gradients[name]
            mean = self._means[name]
            square = self._squares[name]
            mean += (1 - _MEAN_MEMORY) * (gradient - mean)
            square += (1 - _SQUARE_MEMORY) * (gradient * gradient - square)
            if value.ndim > 1:
                value *= 1 - rate * self.weight_decay
            value -= rate / mean_share * mean / (np.sqrt(square / square_share) + _TINY)
