"""The pieces of a bidirectional language model, written out.

A batch has B rows, each with `lengths[i]` real steps and then padding.
"""

import torch
from torch import Tensor, nn


def reverse_padded(x: Tensor, lengths: Tensor) -> Tensor:
    """Each row's real steps in reverse, with its padding where it was."""
    steps = torch.arange(x.shape[1], device=x.device)
    source = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    return x[torch.arange(len(x), device=x.device)[:, None], source]


def align_directions(forward: Tensor, backward: Tensor, lengths: Tensor) -> Tensor:
    """(B, T, 2H): for each word, the state of each direction just after reading it.

    Both inputs are (B, T + 1, H), in their own order of reading, from the start marker on.
    `lengths` counts words. Padding becomes 0.
    """
    joined = torch.cat([forward[:, 1:], reverse_padded(backward[:, 1:], lengths)], dim=2)
    real = torch.arange(joined.shape[1], device=joined.device) < lengths[:, None]
    return joined * real[..., None]


def bilm_loss(forward_logits: Tensor, backward_logits: Tensor, ids: Tensor) -> Tensor:
    """The mean loss of one sentence's T words and closing marker, read in both directions.

    Each set of logits is (T + 1, V), in its own order of reading.
    """
    marker = ids.new_zeros(1)
    targets = torch.cat([ids, marker, ids.flip(0), marker])
    return nn.functional.cross_entropy(torch.cat([forward_logits, backward_logits]), targets)


def scalar_mix(layers: Tensor, scores: Tensor, gamma: Tensor) -> Tensor:
    """gamma times the mean of the layers on the first axis, weighted by softmax(scores)."""
    return gamma * torch.einsum("l,l...->...", scores.softmax(0), layers)


class ScalarMix(nn.Module):
    """`scalar_mix`, with scores and a gamma that a task learns."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.scores = nn.Parameter(torch.zeros(layers))
        self.gamma = nn.Parameter(torch.ones(()))

    def forward(self, layers: Tensor) -> Tensor:
        return scalar_mix(layers, self.scores, self.gamma)
