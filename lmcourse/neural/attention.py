"""The parts of a Transformer, written out. Our own Transformers are built from these.

Shapes: B sentences, T positions, width d. A mask is True where a query may look at a key.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

Layer = Callable[[Tensor], Tensor]


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Each query's mean of the values, weighted by how well it matches their keys; the weights."""
    scores = queries @ keys.mT / math.sqrt(queries.shape[-1])  # (..., T, T), scaled to stay small
    weights = scores.masked_fill(~mask, -math.inf).softmax(-1)  # (..., T, T): exp(-inf) is 0
    return weights @ values, weights  # (..., T, width of a value)


def attention_mask(lengths: Tensor, T: int, causal: bool) -> Tensor:
    """(B, T, T): no query sees padding, and with `causal`, none sees a later position."""
    places = torch.arange(T, device=lengths.device)
    is_real = places < lengths[:, None]  # (B, T): which keys are not padding
    mask = is_real[:, None, :].expand(-1, T, -1)  # (B, T, T): the same row for every query
    if causal:
        mask = mask & (places[None, :] <= places[:, None])  # key (column) <= query (row)
    return mask


def attend_by_head(x: Tensor, W_in: Tensor, heads: int, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The heads' results side by side (B, T, d), and their weights (B, heads, T, T)."""

    def by_head(part: Tensor) -> Tensor:
        part = part.unflatten(2, (heads, -1))  # (B, T, heads, d / heads): a slice for each head
        return part.transpose(1, 2)  # (B, heads, T, d / heads): heads are one more batch axis

    queries, keys, values = (x @ W_in).chunk(3, dim=2)  # each (B, T, d), from one product
    mask = mask[:, None]  # (B, 1, T, T): the same for every head
    mixed, weights = attention(by_head(queries), by_head(keys), by_head(values), mask)
    return mixed.transpose(1, 2).flatten(2), weights  # `by_head` undone


def multi_head(x: Tensor, W_in: Tensor, W_out: Tensor, heads: int, mask: Tensor) -> Tensor:
    """Self-attention. `W_in` (d, 3d) makes queries, keys and values; `W_out` mixes the heads."""
    side_by_side, _ = attend_by_head(x, W_in, heads, mask)  # (B, T, d)
    return side_by_side @ W_out  # (B, T, d)


def position_vectors(T: int, d: int) -> Tensor:
    """(T, d): a sine and a cosine of the position for each of d / 2 ever lower frequencies."""
    slowness = 10_000 ** (torch.arange(0, d, 2) / d)  # (d / 2,): from 1 towards 10,000
    angles = torch.arange(T)[:, None] / slowness  # (T, d / 2)
    pairs = torch.stack([angles.sin(), angles.cos()], dim=2)  # (T, d / 2, 2)
    return pairs.flatten(1)  # (T, d): sine, cosine, sine, cosine, ...


def layer_norm(x: Tensor) -> Tensor:
    """Each vector shifted and scaled to mean 0 and variance 1, with nothing to learn."""
    return nn.functional.layer_norm(x, x.shape[-1:])


def block(x: Tensor, attend: Layer, W_up: Tensor, W_down: Tensor) -> Tensor:
    """Attention and then a feed-forward network. Each reads a normalised x and adds to x."""
    x = x + attend(layer_norm(x))  # (B, T, d): the only step at which positions meet
    hidden = (layer_norm(x) @ W_up).relu()  # (B, T, wider): each position on its own
    return x + hidden @ W_down  # (B, T, d): adding leaves the gradient a straight way back
