"""Put a pre-trained model to work on labelled examples: with its weights frozen, or fine-tuned."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from lmcourse.model import Floats
from lmcourse.neural.batches import group_by_length
from lmcourse.neural.bert import PretrainedBert
from lmcourse.neural.bidirectional import ScalarMix
from lmcourse.neural.network import seeded
from lmcourse.neural.training import optimise
from lmcourse.softmax import Array
from lmcourse.tokens import Sentence, as_sentences
from lmcourse.training import Run, Watcher, shuffled_batches
from lmcourse.vocabulary import Ids

_BATCH_EXAMPLES = 64
_BATCH_TOKENS = 800


def _numbered(labels: Sequence[str], examples: int) -> tuple[list[str], Tensor]:
    names = sorted(set(labels))
    if len(labels) != examples or len(names) < 2:
        raise ValueError("Give one label for each example, and at least two different ones.")
    return names, torch.tensor([names.index(label) for label in labels])


class MixProbe(nn.Module):
    """ELMo's way: the vectors stay as they are, and we learn a scalar mix and a linear layer."""

    def __init__(self, levels: Array, labels: Sequence[str], epochs: float = 30) -> None:
        """Learn from `levels`, of shape (levels, examples, width)."""
        super().__init__()
        self.names, targets = _numbered(labels, levels.shape[1])
        vectors = torch.tensor(levels, dtype=torch.float32)
        with seeded(0):
            self.mix = ScalarMix(len(levels))
            self.head = nn.Linear(levels.shape[2], len(self.names))

        def loss(rows: Ids) -> Tensor:
            return nn.functional.cross_entropy(self(vectors[:, rows]), targets[rows])

        def batches(rng: np.random.Generator) -> list[Ids]:
            return shuffled_batches(len(targets), _BATCH_EXAMPLES, rng)

        optimise(self, loss, batches, epochs=epochs, rate=0.01, weight_decay=1.0, device="cpu")

    def forward(self, levels: Tensor) -> Tensor:
        # Levels differ in scale, and unless that is removed the weights would say little.
        levels = nn.functional.layer_norm(levels, levels.shape[-1:])  # (levels, B, width)
        logits: Tensor = self.head(self.mix(levels))  # (B, width), then (B, classes)
        return logits

    @property
    def weights(self) -> Floats:
        """Each level's share of the mix."""
        return self.mix.scores.detach().double().softmax(0).numpy()

    def predict(self, levels: Array) -> list[str]:
        with torch.no_grad():
            return [
                self.names[i] for i in self(torch.tensor(levels, dtype=torch.float32)).argmax(1)
            ]


def by_learnt_mix(train: Array, labels: Sequence[str], test: Array) -> list[str]:
    """A `classify` for `probes.sense_hits`, on vectors of shape (levels, examples, width)."""
    return MixProbe(train, labels, epochs=60).predict(test)


class FineTunedBert(nn.Module):
    """BERT's way: a linear layer on the mean of the top vectors, and every weight learns.

    It trains a copy, and leaves the `bert` that it is given as it was. With `forget`, the copy
    starts from random weights, which shows what pre-training is worth.
    """

    def __init__(self, bert: PretrainedBert, classes: int = 2, forget: bool = False) -> None:
        super().__init__()
        self.bert = bert
        self.names = [str(number) for number in range(classes)]
        with seeded(0):
            self.body = type(bert.body)(bert.body.config) if forget else deepcopy(bert.body)
            self.head = nn.Linear(bert.body.config.hidden_size, classes)

    def forward(self, rows: Sequence[Sequence[str]]) -> Tensor:
        inputs = {k: v.to(self.head.weight.device) for k, v in self.bert.inputs(rows).items()}
        real = inputs["attention_mask"][..., None]  # (B, T, 1)
        states = self.body(**inputs)[0]  # (B, T, width): the top layer
        mean = (states * real).sum(1) / real.sum(1)  # (B, width): padding has no say
        logits: Tensor = self.head(mean)  # (B, classes)
        return logits

    def fit(
        self,
        sentences: Sequence[Sentence],
        labels: Sequence[str],
        epochs: float = 2,
        rate: float = 0.0005,
        watch: Watcher | None = None,
    ) -> Run:
        rows = self._rows(sentences)
        self.names, targets = _numbered(labels, len(rows))
        if len(self.names) != self.head.out_features:
            raise ValueError(f"There are {len(self.names)} labels. Make the model with that many.")

        def loss(group: list[int]) -> Tensor:
            logits = self([rows[index] for index in group])
            return nn.functional.cross_entropy(logits, targets[group].to(logits.device))

        def batches(rng: np.random.Generator) -> list[list[int]]:
            return group_by_length(rows, _BATCH_TOKENS, rng)

        return optimise(self, loss, batches, epochs=epochs, rate=rate, watch=watch)

    def predict(self, sentences: Sequence[Sentence]) -> list[str]:
        rows = self._rows(sentences)
        best: dict[int, int] = {}
        self.eval()
        with torch.no_grad():
            for group in group_by_length(rows, _BATCH_TOKENS):
                best |= dict(zip(group, self([rows[i] for i in group]).argmax(1).tolist()))
        return [self.names[best[index]] for index in sorted(best)]

    def _rows(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        return [sum(self.bert.pieces(sentence), []) for sentence in as_sentences(sentences)]
