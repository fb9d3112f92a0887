"""The contracts of notebook 09."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from lmcourse.exercises.comparing import same_arrays
from lmcourse.exercises.contract import Answer, Case, Contract, Deferred, Example, Pitfall
from lmcourse.exercises.plain import Opaque, brief, to_plain
from lmcourse.exercises.tensors import Tensor, cat, one_thread, stack, with_gradients, with_tensors
from lmcourse.exercises.toy_arrays import by_name, floats, some_array, some_ids
from lmcourse.exercises.toy_networks import padded_batch, some_stack
from lmcourse.gru import gru_states

_ours = partial(Deferred, "lmcourse.neural.by_hand")
_StackedLM = _ours("StackedLM")
_unroll, _padded_loss, _clip = _ours("unroll"), _ours("padded_loss"), _ours("clip_gradients")
_lstm_cell, _gates, _dropout = _ours("lstm_cell"), _ours("lstm_gates"), _ours("dropout")
_train_module = _ours("train_module")
_tensor = Deferred("torch", "tensor")
_two_levels = Deferred("lmcourse.neural.output", "two_level_log_probs")

_LOG_2, _LOG_3 = math.log(2), math.log(3)


def _torchs(*names: str) -> list[Deferred]:
    return [Deferred("torch.nn", name) for name in names]


def _some_cell(rng: Random, size: int, states: int, blocks: int) -> Case:
    """An input, so many states, and weights with so many blocks of H columns."""
    batch, d, H = 1 + size // 4, 1 + size // 3, 2 + size // 6
    shapes = [(batch, d), *[(batch, H)] * states, (d, blocks * H), (H, blocks * H), (blocks * H,)]
    return tuple(some_array(rng, *shape) for shape in shapes)


def _some_sequence(rng: Random, size: int) -> Case:
    x, *rest = _some_cell(rng, size, states=1, blocks=1)
    return some_array(rng, len(x), 2 + size // 3, x.shape[1]), *rest


def _forgetting(inputs: Tensor, h: Tensor, *weights: Tensor) -> Tensor:
    return cat([_unroll(x, h, *weights) for x in inputs.split(1, dim=1)], 1)


_FADING = [math.tanh(1), math.tanh(math.tanh(1) / 2), math.tanh(math.tanh(math.tanh(1) / 2) / 2)]

UNROLL = Contract(
    "unroll",
    reference=_unroll,
    also_forbidden=_torchs("RNN", "RNNCell"),
    probe=with_gradients,
    compare=same_arrays,
    show=by_name("unroll", "inputs, h, W_x, W_h, b"),
    examples=[
        Example(
            *map(floats, [[[[1], [0], [0]]], [[0]], [[1]], [[0.5]], [0]]),
            gives=floats(_FADING).reshape(1, 3, 1),
        ),
        Example(
            *map(floats, [[[[0]]], [[1, 0]], [[1, 1]], [[0, _LOG_2], [0, 0]], [_LOG_3, 0]]),
            gives=floats([[[0.8, 0.6]]]),
            hint="The first step starts from the `h` that is given, and adds `b`.",
        ),
    ],
    generate=_some_sequence,
    pitfalls=[
        Pitfall("Every step starts from the first state. Pass the new one on.", _forgetting),
        Pitfall(
            "This is only the last state. Return them all.", lambda *case: _unroll(*case)[:, -1]
        ),
        Pitfall(
            "Time is on the first axis. Stack the states with `dim=1`.",
            lambda *case: _unroll(*case).transpose(0, 1),
        ),
        Pitfall(
            "The first state is taken to be 0. Start from the `h` that is given.",
            lambda inputs, h, *weights: _unroll(inputs, 0 * h, *weights),
        ),
        Pitfall(
            "The result is cut off from autograd. Join the states with `torch.stack`, and not "
            "through numpy, lists of numbers or `torch.tensor`.",
            lambda *case: _unroll(*case).detach(),
        ),
    ],
)


def _some_batch(rng: Random, size: int) -> Case:
    V, lengths = 2 + size // 3, rng.sample(range(1, 4 + size // 2), 2 + size // 5)
    return padded_batch(rng, [[*rng.choices(range(1, V), k=n - 1), 0] for n in lengths], V)


def _token_losses(logits: Tensor, targets: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, targets[..., None])[..., 0]


def _mean_of_rows(logits: Tensor, targets: Tensor, lengths: Tensor) -> Tensor:
    rows = zip(_token_losses(logits, targets), lengths)
    return stack([losses[:length].mean() for losses, length in rows]).mean()


PADDED_LOSS = Contract(
    "padded_loss",
    reference=_padded_loss,
    probe=with_gradients,
    compare=same_arrays,
    show=by_name("padded_loss", "logits, targets, lengths"),
    examples=[
        Example(
            np.log([[[1, 1], [1, 1], [1, 1]], [[1, 7], [1, 3], [1, 3]]]),
            np.array([[1, 1, 0], [0, 0, 0]]),
            np.array([3, 1]),
            gives=1.5 * _LOG_2,
        ),
        Example(np.log([[[1, 3]]]), np.array([[1]]), np.array([1]), gives=math.log(4 / 3)),
    ],
    generate=_some_batch,
    pitfalls=[
        Pitfall(
            "The padding is scored too. Keep only the first `lengths[row]` targets of a row.",
            lambda logits, targets, lengths: _token_losses(logits, targets).mean(),
        ),
        Pitfall(
            "Every target with id 0 is left out, but 0 is also EOS. Go by `lengths`.",
            lambda logits, targets, lengths: _token_losses(logits, targets)[targets != 0].mean(),
        ),
        Pitfall("This is the mean of the sentences' means. Pool all real tokens.", _mean_of_rows),
        Pitfall(
            "The sum is divided by the size of the rectangle. Divide by the number of real tokens.",
            lambda z, targets, n: _padded_loss(z, targets, n) * n.sum() / targets.numel(),
        ),
        Pitfall(
            "The loss is cut off from autograd. Return the tensor, without `.item()`.",
            lambda *case: _padded_loss(*case).item(),
        ),
    ],
)


def _some_gradients(rng: Random, size: int) -> Case:
    gradients = [3 * some_array(rng, *[2] * rng.randint(1, 2)) for _ in range(2 + size // 4)]
    return gradients, rng.choice([0.5, 1, 1.5])


def _scaled_by(factor: Callable[[list[Tensor], float], Tensor]) -> Answer:
    return lambda gradients, limit: [g * factor(gradients, limit) for g in gradients]


def _clipping_in_place(gradients: list[Tensor], limit: float) -> list[Tensor]:
    return [old.copy_(new) for old, new in zip(gradients, _clip(gradients, limit))]


CLIP_GRADIENTS = Contract(
    "clip_gradients",
    reference=_clip,
    also_forbidden=[Deferred("torch.nn.utils", "clip_grad_norm_")],
    probe=with_tensors,
    compare=same_arrays,
    examples=[
        Example([floats([3]), floats([[0, -4]])], 1, gives=[floats([0.6]), floats([[0, -0.8]])]),
        Example([floats([3]), floats([4])], 10, gives=[floats([3]), floats([4])]),
        Example([floats([0, 0])], 1, gives=[floats([0, 0])], hint="Here the norm is 0."),
    ],
    generate=_some_gradients,
    pitfalls=[
        Pitfall(
            "Each tensor is clipped on its own, which changes the direction. Use one norm for all.",
            lambda gradients, limit: [_clip([g], limit)[0] for g in gradients],
        ),
        Pitfall(
            "Each entry is cut at the limit, which changes the direction. Scale them all alike.",
            lambda gradients, limit: [g.clamp(-limit, limit) for g in gradients],
        ),
        Pitfall(
            "A short gradient is stretched. Leave it alone if its norm is within the limit.",
            _scaled_by(lambda gs, limit: limit / cat([g.flatten() for g in gs]).norm()),
        ),
        Pitfall(
            "The tensors' norms are added. Add their squares, and take the root of that.",
            _scaled_by(lambda gs, limit: limit / max(limit, sum(g.norm() for g in gs))),
        ),
        Pitfall("This changes the caller's tensors. Return new ones.", _clipping_in_place),
    ],
)


def _stepping(step: Answer) -> Answer:
    """`step` takes the four gates and the old memory."""
    return lambda x, h, c, *weights: step(*_gates(x, h, *weights), c)


def _showing(o: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    return o * c.tanh(), c


# These sums give i = 0.25, f = 0.9, g = 0.8 and o = 0.5.
_SUMS = floats([-_LOG_3, 2 * _LOG_3, _LOG_3, 0])
_NEW = (floats([[0.5 * math.tanh(1.1)]]), floats([[1.1]]))

LSTM_CELL = Contract(
    "lstm_cell",
    reference=_lstm_cell,
    also_forbidden=[_gates, *_torchs("LSTM", "LSTMCell")],
    probe=with_gradients,
    compare=same_arrays,
    show=by_name("lstm_cell", "x, h, c, W_x, W_h, b"),
    examples=[
        Example(*map(floats, [[[1]], [[0]], [[1]], [_SUMS], [[1] * 4], [0] * 4]), gives=_NEW),
        Example(
            *map(floats, [[[0]], [[1]], [[1]], [[1] * 4], [_SUMS / 2], _SUMS / 2]),
            gives=_NEW,
            hint="The gates read the old state `h`, and add `b`.",
        ),
    ],
    generate=partial(_some_cell, states=2, blocks=4),
    pitfalls=[
        Pitfall(
            "The input and forget gates are swapped. The blocks are in the order i, f, g, o.",
            _stepping(lambda i, f, g, o, c: _showing(o, i * c + f * g)),
        ),
        Pitfall(
            "The new state is made from the old memory. Update `c` first.",
            _stepping(lambda i, f, g, o, c: (o * c.tanh(), f * c + i * g)),
        ),
        Pitfall(
            "The memory goes through tanh on its way to `h`.",
            _stepping(lambda i, f, g, o, c: (o * (f * c + i * g), f * c + i * g)),
        ),
        Pitfall(
            "The candidate g is not a gate: it may be negative, so it uses tanh.",
            _stepping(lambda i, f, g, o, c: _showing(o, f * c + i * g.atanh().sigmoid())),
        ),
        Pitfall("Return the state first, then the memory.", lambda *case: _lstm_cell(*case)[::-1]),
    ],
)

_ROWS, _COLUMNS, _SHARE_LEEWAY = 100, 80, 0.05  # a false alarm is 9 standard deviations away
_ZEROS, _FACTOR = "share set to 0", "factor on the rest"
_FRESH, _INTACT = "a new mask for each row, column and call", "x is unchanged"


@one_thread()
def _watch_dropout(answer: Answer, case: Case) -> Any:
    import torch

    original = torch.linspace(-2, 2, _ROWS * _COLUMNS).reshape(_ROWS, _COLUMNS)
    x = original.clone()
    first = answer(x, *case)
    if not isinstance(first, torch.Tensor) or first.shape != x.shape:
        return None if first is None else "not a tensor of the shape of x"
    gone, intact = first == 0, torch.equal(x, original)
    again = answer(original.clone(), *case) == 0
    repeats = [torch.equal(gone, other.expand_as(gone)) for other in (again, gone[:1], gone[:, :1])]
    factors = (first / original)[~gone]
    is_even = len(factors) > 0 and factors.max() - factors.min() < 1e-3
    if gone.any() and any(repeats):
        return {_FRESH: False}
    return {
        _ZEROS: gone.float().mean().item(),
        _FACTOR: factors[0].item() if is_even else "not one number",
        _FRESH: True,
        _INTACT: intact,
    }


def _dropping(p: float, training: bool) -> dict[str, Any]:
    p = float(p * training)
    return {_ZEROS: p, _FACTOR: 1 / (1 - p), _FRESH: True, _INTACT: True}


def _same_dropout(expected: Any, observed: Any) -> str | None:
    if observed == {_FRESH: False} != expected:
        return "The same entries are dropped in each row, in each column, or at each call."
    share = observed.get(_ZEROS) if isinstance(observed, dict) else None
    if isinstance(share, float) and abs(share - expected.get(_ZEROS, -1)) < _SHARE_LEEWAY:
        observed = observed | {_ZEROS: expected[_ZEROS]}
    return same_arrays(expected, observed)


DROPOUT = Contract(
    "dropout",
    reference=_dropout,
    also_forbidden=[Deferred("torch.nn.functional", "dropout")],
    probe=_watch_dropout,
    exact=lambda case: _dropping(*case),
    compare=_same_dropout,
    show=lambda case: f"dropout(x, {case[0]}, {case[1]})\n  where x is {_ROWS} by {_COLUMNS}",
    label="we measured",
    examples=[
        Example(0.2, True, gives={_ZEROS: 0.2, _FACTOR: 1.25, _FRESH: True, _INTACT: True}),
        Example(0.2, False, gives={_ZEROS: 0.0, _FACTOR: 1.0, _FRESH: True, _INTACT: True}),
    ],
    generate=lambda rng, size: (rng.choice([rng.randint(10, 35), rng.randint(65, 85)]) / 100, True),
    pitfalls=[
        Pitfall(
            "The entries that are kept must be divided by 1 - p.",
            lambda x, p, training: _dropout(x, p, training) * (1 - p * training),
        ),
        Pitfall(
            "An entry is kept with probability p. It should be dropped with that probability.",
            lambda x, p, training: x * (_dropout(x, p, True) == 0) / (1 - p) if training else x,
        ),
        Pitfall(
            "Entries are dropped outside training too. There, return `x` as it is.",
            lambda x, p, training: _dropout(x, p, True),
        ),
        Pitfall(
            "All the rows share one mask. Draw a number for every entry.",
            lambda x, p, training: x * _dropout(1 + 0 * x[:1], p, training),
        ),
    ],
)

_LOGITS, _PARTS = "logits", "parts in parameters()"
_DROPPED = "dropout before each layer and the output"


_COPIES, _LEEWAY = 300, 0.2  # at least 600 entries, so a false alarm is 9 deviations away


def _part(weights: Any, forward: Answer) -> Any:
    """Stands for one part of the model, and notes what goes in and what comes out."""
    import torch

    part: Any = torch.nn.Module()
    part.weight = torch.nn.Parameter(torch.from_numpy(weights).float())
    part.forward = partial(forward, part)
    part.seen = None
    part.made = torch.zeros(0)
    part.checks_dropout = False
    return part


def _embedding(part: Any, ids: Tensor) -> Tensor:
    part.made = part.weight[ids]
    return part.made.clone()


def _layer(part: Any, x: Tensor, state: Tensor = None) -> tuple[Tensor, Tensor]:
    """A recurrent layer that can be worked by hand: the running sum of `x @ weight`."""
    part.seen = x
    part.made = (x @ part.weight).cumsum(1)
    if part.checks_dropout:  # so that every 0 which the next part sees is dropout's
        part.made = part.made + 1
    if state is not None:
        part.made = part.made + state[:, None]
    return part.made.clone(), part.made[:, -1]


def _output(part: Any, x: Tensor) -> Tensor:
    part.seen = x
    return x @ part.weight


@one_thread()
def _probe_stack(answer: Answer, case: Case) -> dict[str, Any]:
    import torch

    ids, table, layers, output, p = case
    parts = [_part(table, _embedding), *(_part(w, _layer) for w in layers), _part(output, _output)]
    model = answer(parts[0], parts[1:-1], parts[-1], p)
    once = torch.from_numpy(ids)
    many = once.repeat(_COPIES, 1)
    with torch.no_grad():
        model.eval()
        logits = model(once)
        if logits is not None and not torch.equal(model(many), model(many)):
            logits = Opaque("random, even after `eval()`")
        model.train()
        for part in parts:
            part.checks_dropout = True
        model(many)
    found = {id(parameter) for parameter in model.parameters()}
    dropped = [_is_dropped(before, after, p) for before, after in pairwise(parts)]
    return {
        "logits": logits,
        "parts in parameters()": sum(id(part.weight) in found for part in parts),
        "dropout before each layer and the output": dropped,
    }


def _is_dropped(before: Any, after: Any, p: float) -> bool:
    if after.seen is None or after.seen.shape != before.made.shape:
        return False
    return bool(abs((after.seen == 0).float().mean().item() - p) < _LEEWAY)


def _in_a_plain_list(embedding: Any, layers: Any, output: Any, p: float) -> Any:
    model = _StackedLM(embedding, [], output, p)
    del model.layers
    model.layers = list(layers)
    return model


def _stack_with(forward: Answer) -> Answer:
    def make(*parts: Any) -> Any:
        model = _StackedLM(*parts)
        model.forward = partial(forward, model)
        return model

    return make


def _with_dropout_held(model: Any, ids: Tensor, is_on: bool) -> Tensor:
    model.dropout.train(is_on)
    return type(model).forward(model, ids)


def _passing_the_state(model: Any, ids: Tensor) -> Tensor:
    x, state = model.embedding(ids), None
    for layer in model.layers:
        x, state = layer(model.dropout(x), state)
    return model.output(model.dropout(x))


def _dropping_only_for_layers(model: Any, ids: Tensor) -> Tensor:
    x = model.embedding(ids)
    for layer in model.layers:
        x, _ = layer(model.dropout(x))
    return model.output(x)


def _dropping_only_after_layers(model: Any, ids: Tensor) -> Tensor:
    x = model.embedding(ids)
    for layer in model.layers:
        x = model.dropout(layer(x)[0])
    return model.output(x)


def _show_stack(case: Case) -> str:
    ids, table, layers, output, p = case
    return (
        f"StackedLM(embedding, layers, output, {p})({brief(ids)})\n"
        f"  where the embedding's table is {brief(table)},\n"
        f"  each layer gives the running sum of x @ W, for W in {brief(layers)},\n"
        f"  and the output gives x @ {brief(output)}"
    )


_ONES = floats([[1, -1]])

STACKED_LM = Contract(
    "StackedLM",
    reference=_StackedLM,
    probe=_probe_stack,
    compare=same_arrays,
    show=_show_stack,
    label="we found",
    examples=[
        Example(
            *(np.array([[0, 1]]), floats([[1], [2]]), [floats([[1]])], _ONES, 0.5),
            gives={_LOGITS: floats([[[1, -1], [3, -3]]]), _PARTS: 3, _DROPPED: [True] * 2},
        ),
        Example(
            *(np.array([[0, 1]]), floats([[1], [2]]), [floats([[1]]), floats([[2]])], _ONES, 0.25),
            gives={_LOGITS: floats([[[2, -2], [8, -8]]]), _PARTS: 4, _DROPPED: [True] * 3},
            hint="Each layer reads the outputs of the one below.",
        ),
    ],
    generate=lambda rng, size: some_stack(
        rng, some_ids(rng, 3, 1 + size // 5, 2 + size // 4), 1 + size % 3, 1 + size // 4
    ),
    pitfalls=[
        Pitfall(
            "Layers in a plain list are hidden from `parameters()`, so they would never learn. "
            "Use `nn.ModuleList`.",
            _in_a_plain_list,
        ),
        Pitfall(
            "Dropout stays on after `eval()`. Use an `nn.Dropout` made in `__init__`, or pass "
            "`self.training`.",
            _stack_with(partial(_with_dropout_held, is_on=True)),
        ),
        Pitfall(
            "There is no dropout in training.",
            _stack_with(partial(_with_dropout_held, is_on=False)),
        ),
        Pitfall(
            "The last layer's states reach the output whole. They need dropout too.",
            _stack_with(_dropping_only_for_layers),
        ),
        Pitfall(
            "The embeddings reach the first layer whole. They need dropout too.",
            _stack_with(_dropping_only_after_layers),
        ),
        Pitfall(
            "Return the logits. The loss applies the softmax.",
            _stack_with(lambda model, ids: type(model).forward(model, ids).softmax(-1)),
        ),
        Pitfall(
            "A layer starts from the last state of the one below, which has seen the whole "
            "sentence. Pass it only the outputs.",
            _stack_with(_passing_the_state),
        ),
    ],
)


_REPORTED, _WEIGHTS = "reported", "final weights"
_ON, _OFF = "in training mode for every batch", "in eval mode at the end"


class _SGD:
    """Making one of torch's own optimisers imports its compiler, which takes seconds."""

    def __init__(self, model: Any, rate: float) -> None:
        self.zero_grad = model.zero_grad
        self.param_groups = [{"params": list(model.parameters()), "lr": rate}]

    def step(self) -> None:
        group: Any = self.param_groups[0]
        for weight in group["params"]:
            if weight.grad is not None:
                weight.data -= group["lr"] * weight.grad


@one_thread()
def _probe_loop(answer: Answer, case: Case) -> dict[str, Any]:
    import torch

    weights, batches, rate = case
    model = torch.nn.ParameterList(torch.tensor(float(weight)) for weight in weights).eval()
    modes, reported = [], []

    def loss_of(y: float) -> Tensor:
        modes.append(model.training)
        return stack([(weight - y) ** 2 for weight in model]).sum()

    def report(loss: Any) -> None:
        reported.append(Opaque("a tensor") if isinstance(loss, torch.Tensor) else loss)

    with torch.enable_grad():
        answer(model, iter(batches), loss_of, _SGD(model, rate), _clip, report)
    final = [weight.item() for weight in model]
    return {_REPORTED: reported, _WEIGHTS: final, _ON: all(modes), _OFF: not model.training}


def _show_loop(case: Case) -> str:
    weights, batches, rate = case
    return (
        f"train_module(model, iter({batches}), loss_of, optimiser, clip, report)\n"
        f"  where the model's parameters start at {weights},\n"
        f"  loss_of(y) is the sum of (w - y) ** 2 over them, and SGD has the rate {rate}"
    )


def _some_descent(rng: Random, size: int) -> Case:
    """The first batch is far from the weights, and the last is near, so one of them is clipped."""
    weights = [rng.randint(-10, 10) / 100 for _ in range(2 + size // 5)]
    near = [rng.randint(0, 20) / 100 for _ in range(1 + size // 3)]
    return weights, [rng.randint(2, 9), *near], rng.choice([0.05, 0.1, 0.2])


def _looping_without(holder: int, method: str) -> Answer:
    """The right loop, but one method of one of its arguments does nothing."""

    def loop(*arguments: Any) -> None:
        setattr(arguments[holder], method, lambda: None)
        _train_module(*arguments)

    return loop


def _looping_with(place: int, change: Answer) -> Answer:
    return lambda *given: _train_module(*given[:place], change(given[place]), *given[place + 1 :])


def _never_in_training(model: Any, *rest: Any) -> None:
    model.train = lambda mode=True: None
    _train_module(model, *rest)


TRAIN_MODULE = Contract(
    "train_module",
    reference=_train_module,
    replaces="two_level_log_probs",
    also_forbidden=[Deferred("torch.nn.utils", "clip_grad_norm_")],
    probe=_probe_loop,
    compare=same_arrays,
    show=_show_loop,
    label="we found",
    examples=[
        Example(
            [0], [0.25], 0.5, gives={_REPORTED: [0.0625], _WEIGHTS: [0.25], _ON: True, _OFF: True}
        ),
        Example(
            *([0], [3, 0.75], 0.5),
            gives={_REPORTED: [9.0, 0.0625], _WEIGHTS: [0.75], _ON: True, _OFF: True},
            hint="The first gradient is -6, which is over the limit. The second is -0.5.",
        ),
        Example(
            *([3, -4], [0], 1),
            gives={_REPORTED: [25.0], _WEIGHTS: [2.4, -3.2], _ON: True, _OFF: True},
            hint="There are two parameters here, and their gradients together have the norm 10.",
        ),
    ],
    generate=_some_descent,
    pitfalls=[
        Pitfall(
            "Each batch's gradients are added to the last one's. Call `optimiser.zero_grad()`.",
            _looping_without(3, "zero_grad"),
        ),
        Pitfall(
            "The weights never move. `optimiser.step()` must come after `backward()`, and before "
            "the gradients are cleared.",
            _looping_without(3, "step"),
        ),
        Pitfall(
            "The step uses gradients that are not clipped. `clip` returns new tensors: store each "
            "in its parameter's `.grad` before the step.",
            _looping_with(4, lambda clip: lambda gradients, limit: gradients),
        ),
        Pitfall(
            "Each gradient is clipped on its own. Give `clip` all of them in one list.",
            _looping_with(4, lambda clip: lambda gs, limit: [clip([g], limit)[0] for g in gs]),
        ),
        Pitfall(
            "`report` is given a tensor. Give it the number, `loss.item()`.",
            _looping_with(5, lambda report: lambda loss: report(_tensor(loss))),
        ),
        Pitfall("Dropout would be off. Call `model.train()` first.", _never_in_training),
        Pitfall("Dropout would stay on. End with `model.eval()`.", _looping_without(0, "eval")),
    ],
)


# Older editions ask this one.


def _some_classes(rng: Random, size: int) -> Case:
    count = 2 + size // 4
    classes = [*range(count), *rng.choices(range(count), k=1 + size // 2)]
    rng.shuffle(classes)
    return some_array(rng, count), some_array(rng, len(classes)), np.array(classes)


TWO_LEVEL_LOG_PROBS = Contract(
    "two_level_log_probs",
    reference=_two_levels,
    probe=with_gradients,
    compare=same_arrays,
    show=by_name("two_level_log_probs", "class_logits, word_logits, classes"),
    examples=[
        Example(
            np.log([4, 1]), np.log([5, 3, 1]), np.array([0, 1, 1]), gives=np.log([0.8, 0.15, 0.05])
        ),
        Example(
            np.log([1, 1]),
            np.log([1, 2, 3]),
            np.array([1, 0, 1]),
            gives=np.log([0.125, 0.5, 0.375]),
            hint="The words of a class need not be next to each other.",
        ),
    ],
    generate=_some_classes,
    pitfalls=[
        Pitfall(
            "The word logits share one softmax. Each class needs its own.",
            lambda by_class, words, classes: (
                by_class.log_softmax(0)[classes] + words.log_softmax(0)
            ),
        ),
        Pitfall(
            "This is one softmax of the two logits added. Normalise each level, and then add.",
            lambda by_class, words, classes: (by_class[classes] + words).log_softmax(0),
        ),
        Pitfall(
            "The class logits are not normalised. They need a `log_softmax` too.",
            lambda by_class, *rest: _two_levels(by_class, *rest) + by_class.logsumexp(0),
        ),
    ],
)

_STATE_LEEWAY = 0.05


def _run_gru(answer: Answer, case: Case) -> Any:
    """The states that the answer's weights lead to, so that any sound weights pass."""
    effects, ids = case
    weights = to_plain(answer(effects))
    try:
        W_x, W_h = map(floats, weights)
    except (TypeError, ValueError):
        return "none: the result is not a pair of tables of numbers"
    if (W_x.shape, W_h.shape) != ((len(effects), 3), (1, 3)):
        return f"none: the shapes are {W_x.shape} and {W_h.shape}"
    return [round(state, 4) + 0.0 for state in gru_states(W_x, W_h, ids)]  # + 0.0 clears a -0.0


def _same_states(expected: Any, observed: Any) -> str | None:
    if not isinstance(expected, list) or not isinstance(observed, list):
        return "Return the pair `(W_x, W_h)`, with the shapes (V, 3) and (1, 3)."
    if len(expected) != len(observed) or not all(isinstance(h, int | float) for h in observed):
        return ""
    for step, (wanted, state) in enumerate(zip(expected, observed), 1):
        if not abs(state - wanted) <= _STATE_LEEWAY:
            return f"After step {step} the state should be {wanted:g}, but it is {state:g}."
    return None


# ★ Weights for a one-unit GRU that stores, keeps or flips its state, as each word demands.

_BIG = 30.0

Rows = list[list[float]]


def _weights(
    keep: float = _BIG, reset: float = -_BIG, feedback: float = -_BIG, inverse: Answer = math.atanh
) -> Answer:
    def weights(effects: Sequence[float | str]) -> tuple[Rows, Rows]:
        named = {"keep": [-_BIG, keep, 0], "flip": [_BIG, -keep, 0]}
        rows = [named[e] if isinstance(e, str) else [reset, -keep, inverse(e)] for e in effects]
        return rows, [[0, 0, feedback]]

    return weights


def _some_language(rng: Random, size: int) -> Case:
    values = [rng.choice([-1, 1]) * rng.randint(20, 90) / 100 for _ in range(2 + size // 4)]
    effects: list[float | str] = [*values, "keep", "flip", *rng.choices(["keep", "flip"], k=2)]
    rng.shuffle(effects)
    words = list(range(len(effects)))
    ids = words + rng.choices(words, k=3 * size)
    rng.shuffle(ids)
    return effects, [effects.index(values[0]), *ids]


GRU_WEIGHTS = Contract(
    "gru_weights",
    reference=_weights(),
    probe=_run_gru,
    compare=_same_states,
    show=lambda case: f"gru_weights({brief(case[0])})\n  and the GRU reads the ids {case[1]}",
    label="its states",
    examples=[
        Example([0.8, -0.5, "keep", "flip"], [0, 2, 3, 1], gives=[0.8, 0.8, -1.0, -0.5]),
        Example(
            ["flip", -0.2],
            [1, 0, 0],
            gives=[-0.2, 1.0, -1.0],
            hint="Both words write, so both need u near 0. Even -0.2 must flip all the way to 1.",
        ),
        Example(
            ["keep", 0.9],
            [1] + [0] * 59,
            gives=[0.9] * 60,
            hint="To keep the state, u must be very near 1: even 0.99 loses 1% at every step.",
        ),
    ],
    generate=_some_language,
    visible_random_cases=0,
    pitfalls=[
        Pitfall(
            "Nothing is ever stored. The update gate is the share of the old state that is kept, "
            "so a word that writes needs it near 0.",
            _weights(keep=-_BIG),
        ),
        Pitfall(
            "The number is stored as its tanh. Which input to tanh gives the number itself?",
            _weights(inverse=float),
        ),
        Pitfall(
            "The old state disturbs a number that is being stored. Which gate can shut it out?",
            _weights(reset=_BIG),
        ),
        Pitfall(
            "A flip gives 0, so its candidate does not see the old state. That takes r and W_h.",
            _weights(feedback=0),
        ),
        Pitfall(
            "A flip has the right sign, but falls short. Only a large input takes tanh near 1.",
            _weights(feedback=-1),
        ),
    ],
)
