"""Look inside recurrent networks: gradients back through time, and an LSTM's gates."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from lmcourse.model import Floats
from lmcourse.neural.by_hand import lstm_cell, lstm_gates
from lmcourse.neural.recurrent import RecurrentLM
from lmcourse.tokens import Sentence, as_sentences

_WIDTH = 32
_INPUT_SIZE = 0.1


def gradient_norms(steps: int, scale: float, forget_bias: float) -> dict[str, Floats]:
    """For an untrained RNN and LSTM: how much the last state depends on the input n steps back.

    That is the norm of a gradient, over its norm for the last input. Each recurrent matrix
    stretches a typical vector by `scale`.
    """
    random = torch.Generator().manual_seed(0)

    def matrix(blocks: int) -> Tensor:
        return torch.randn(_WIDTH, blocks * _WIDTH, generator=random).double() / math.sqrt(_WIDTH)

    inputs = (_INPUT_SIZE * torch.randn(steps + 1, 8, _WIDTH, generator=random)).double()
    plain = (matrix(1), scale * matrix(1))
    gated = (matrix(4), scale * matrix(4))
    bias = torch.tensor([0, forget_bias, 0, 0]).repeat_interleave(_WIDTH)  # only the forget gate's
    norms = {}
    for name in ("RNN", "LSTM"):
        xs = inputs.clone().requires_grad_()  # (steps + 1, B, width)
        h = c = torch.zeros_like(xs[0])  # (B, width)
        for x in xs:
            if name == "RNN":
                h = torch.tanh(x @ plain[0] + h @ plain[1])
            else:
                h, c = lstm_cell(x, h, c, *gated, bias)
        (gradient,) = torch.autograd.grad(h.sum(), xs)  # of the last state, by every input
        by_age = gradient.flatten(1).norm(dim=1).flip(0)  # (steps + 1,): the newest first
        norms[name] = (by_age / by_age[0]).numpy()
    return norms


def gate_values(model: RecurrentLM, sentence: Sentence) -> dict[str, Floats]:
    """The first layer's gates and memory on reading each word, each (words, width)."""
    if model.settings["cell"] != "lstm":
        raise ValueError("A plain RNN has no gates. Give a model with cell='lstm'.")
    W_x, W_h, b_x, b_h = model.layers[0].parameters()
    steps = []
    with model.predicting():
        weights = W_x.T, W_h.T, b_x + b_h  # torch stores them transposed, with two biases
        xs = model.embedding(model.batch_of(sentence).inputs[0])  # (T, width)
        h = c = torch.zeros_like(xs[:1])
        for x in xs.split(1):
            i, f, g, o = lstm_gates(x, h, *weights)
            c = f * c + i * g
            h = o * c.tanh()
            steps.append(torch.cat([i, f, c, o]))  # (4, width)
    values = torch.stack(steps, 1)[:, 1:].double().numpy()  # the first step reads the start marker
    return dict(zip(["input gate", "forget gate", "memory", "output gate"], values))


def unit_that_tracks(
    model: RecurrentLM, sentences: Iterable[Sentence], fact: Callable[[Sentence], float]
) -> tuple[int, float]:
    """The unit whose memory best follows a fact about the words so far, and their correlation."""
    sentences = as_sentences(sentences)
    facts = np.array([fact(s[:end]) for s in sentences for end in range(1, len(s) + 1)], float)
    if len(set(facts.tolist())) < 2:
        raise ValueError("The fact never changes in these sentences. Give some in which it does.")
    memory = np.concatenate([gate_values(model, sentence)["memory"] for sentence in sentences])
    scores = (facts - facts.mean()) @ (memory - memory.mean(0)) / len(facts)
    correlations = scores / facts.std() / np.maximum(memory.std(0), 1e-12)
    best = int(np.abs(correlations).argmax())
    return best, float(correlations[best])
