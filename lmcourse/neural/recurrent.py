"""A recurrent language model: embed, read from left to right, predict."""

from typing import Literal

from torch import Tensor, nn

from lmcourse.neural.network import NeuralLM, seeded
from lmcourse.support.settings import checked_count, checked_dropout
from lmcourse.vocabulary import Vocabulary

_CELLS = {"rnn": nn.RNN, "lstm": nn.LSTM}


class RecurrentLM(NeuralLM):
    """`layers` of LSTMs or plain RNNs, all of one width. Each sentence starts from a zero state."""

    def __init__(
        self,
        vocab: Vocabulary,
        width: int = 256,
        layers: int = 1,
        cell: Literal["rnn", "lstm"] = "lstm",
        dropout: float = 0.0,
        seed: int = 0,
    ) -> None:
        if cell not in _CELLS:
            raise ValueError(f"cell must be 'lstm' or 'rnn', not {cell!r}.")
        width = checked_count(width, "width", 1)
        layers = checked_count(layers, "layers", 1)
        with seeded(seed):
            super().__init__(
                vocab, width, layers=layers, cell=cell, dropout=checked_dropout(dropout)
            )
            self.layers = nn.ModuleList(
                _CELLS[cell](width, width, batch_first=True) for _ in range(layers)
            )
        self.dropout = nn.Dropout(dropout)

    def states(self, inputs: Tensor) -> Tensor:
        x: Tensor = self.dropout(self.embedding(inputs))  # (B, T, width)
        for layer in self.layers:
            x = self.dropout(layer(x)[0])  # (B, T, width): each layer reads the states below
        return x
