"""From a state to a distribution over the vocabulary, in two levels."""

from itertools import pairwise

import torch
from torch import Tensor, nn

_CUTS = (500, 2000, 5000)


def two_level_log_probs(class_logits: Tensor, word_logits: Tensor, classes: Tensor) -> Tensor:
    """log P(class of w) + log P(w | its class) for each word w, whose class is `classes[w]`."""
    of_class = class_logits.log_softmax(0)  # (C,)
    within_class = torch.zeros_like(word_logits)  # (V,)
    for c in range(len(class_logits)):
        within_class[classes == c] = word_logits[classes == c].log_softmax(0)  # its only rivals
    return of_class[classes] + within_class  # (V,)


class AdaptiveSoftmax(nn.Module):
    """First choose a common word or a class of rarer ones, and only then a word in that class.

    Words are scored with the embedding table that is passed in, so the weights are tied. It is
    quick because a vocabulary lists its commonest words first.
    """

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        cuts = [cut for cut in _CUTS if cut < size] + [size]
        self.common = cuts[0]
        self.classes = list(pairwise(cuts))
        self.class_vectors = nn.Parameter(torch.zeros(len(self.classes), width))
        self.class_bias = nn.Parameter(torch.zeros(len(self.classes)))
        self.bias = nn.Parameter(torch.zeros(size))

    def log_probs(self, states: Tensor, table: Tensor) -> Tensor:
        """(N, V): every word's log probability, after each of N states."""
        logits = (states @ table.T + self.bias).double()  # (N, V)
        class_logits = (states @ self.class_vectors.T + self.class_bias).double()  # (N, classes)
        head = torch.cat([logits[:, : self.common], class_logits], 1).log_softmax(1)  # first choice
        tails = [
            head[:, self.common + c, None] + logits[:, low:high].log_softmax(1)  # class, then word
            for c, (low, high) in enumerate(self.classes)
        ]
        return torch.cat([head[:, : self.common], *tails], 1)

    def losses(self, states: Tensor, table: Tensor, targets: Tensor) -> Tensor:
        """(N,): minus the log probability of each target, scoring only the words that it needs."""
        sizes = [self.common, *(high - low for low, high in self.classes)]
        tables = table.split(sizes)
        biases = self.bias.split(sizes)
        first_choice = targets.clone()  # (N,): a common word is its own first choice
        losses = states.new_zeros(len(targets))
        for c, (low, high) in enumerate(self.classes):
            rows = ((low <= targets) & (targets < high)).nonzero()[:, 0]  # the targets in class c
            first_choice[rows] = self.common + c  # a rare word's is its class
            within = _losses(states[rows], tables[c + 1], biases[c + 1], targets[rows] - low)
            losses = losses.index_add(0, rows, within)  # -log P(word | class)
        head = torch.cat([tables[0], self.class_vectors])  # (common + classes, width)
        return losses + _losses(states, head, torch.cat([biases[0], self.class_bias]), first_choice)


def _losses(states: Tensor, table: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    logits = nn.functional.linear(states, table, bias)  # (N, rows of the table)
    return nn.functional.cross_entropy(logits, targets, reduction="none")
