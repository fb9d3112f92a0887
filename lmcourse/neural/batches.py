"""Sentences of different lengths, side by side in one rectangle."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lmcourse.vocabulary import MARKER_ID, Ids

_JITTER = 4  # words, so that the same sentences do not meet in every epoch


@dataclass(frozen=True)
class Batch:
    """Each row is a marker, a sentence's ids, a marker, and padding. Only `lengths` tells which."""

    ids: Tensor  # (B, T + 1)
    lengths: Tensor  # (B,): the words of each sentence, and 1 for its EOS

    @classmethod
    def of(cls, sentences: Sequence[Ids], device: torch.device | str = "cpu") -> "Batch":
        lengths = [len(sentence) + 1 for sentence in sentences]
        ids = np.full((len(sentences), max(lengths) + 1), MARKER_ID)
        for row, sentence in zip(ids, sentences):
            row[1 : len(sentence) + 1] = sentence
        return cls(torch.tensor(ids, device=device), torch.tensor(lengths, device=device))

    @property
    def inputs(self) -> Tensor:
        return self.ids[:, :-1]  # (B, T)

    @property
    def targets(self) -> Tensor:
        return self.ids[:, 1:]  # (B, T): the token after each input

    @property
    def real(self) -> Tensor:
        """(B, T): False where a target is padding."""
        return torch.arange(self.targets.shape[1], device=self.ids.device) < self.lengths[:, None]


def group_by_length(
    sentences: Sequence[Sized], tokens: int, rng: np.random.Generator | None = None
) -> list[list[int]]:
    """The sentences' numbers, in groups of like length that pad out to about `tokens` each.

    With `rng`, the groups are drawn afresh and come in a random order.
    """
    lengths = np.array([len(sentence) + 1 for sentence in sentences])
    keys = lengths + (_JITTER * rng.random(len(lengths)) if rng else 0)
    groups: list[list[int]] = []
    for index in np.argsort(keys, kind="stable").tolist():
        if not groups or (len(groups[-1]) + 1) * lengths[index] > tokens:
            groups.append([])
        groups[-1].append(index)
    return [groups[i] for i in rng.permutation(len(groups))] if rng else groups
