"""BERT's objective: spoil some tokens, and recover them from both sides."""

import torch
from torch import Tensor, nn

MASKED_SHARE = 0.8  # of the chosen tokens
SWAPPED_SHARE = 0.1  # the rest of them stay as they are


def corrupt(
    ids: Tensor, choose: Tensor, treat: Tensor, random_ids: Tensor, mask_id: int, rate: float
) -> tuple[Tensor, Tensor]:
    """The model's input, and which tokens were chosen. `choose` and `treat` are uniform draws."""
    chosen = choose < rate  # (B, T), as are all of these
    masked = chosen & (treat < MASKED_SHARE)
    swapped = chosen & ~masked & (treat < MASKED_SHARE + SWAPPED_SHARE)
    spoilt = torch.where(swapped, random_ids, ids)  # so that no word can be taken on trust
    spoilt = torch.where(masked, mask_id, spoilt)
    return spoilt, chosen


def masked_loss(logits: Tensor, ids: Tensor, chosen: Tensor) -> Tensor:
    """The mean loss of the original ids, at the chosen places only."""
    return nn.functional.cross_entropy(logits[chosen], ids[chosen])  # (N, V) and (N,)
