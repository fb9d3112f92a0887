# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 09 · Recurrent networks: a model with a memory

<!-- lecture: opening -->
*The keys to the cabinet behind the old desk ___ missing.* Is it *is* or *are*? You know at once, because you kept one fact in mind
for eight words. Notebook 03 showed that no N-gram model can do that, and the network of notebook 08 is no better: whatever falls
out of its window is gone.

In this notebook we build a model that reads a sentence word by word, and learns for itself what is worth remembering. It is the
first to beat Kneser-Ney by a wide margin.

By the end of this notebook you will be able to

- let torch work out gradients for you;
- write a recurrent network and an LSTM, and explain why the second remembers better;
- use the tools that make training work: padding, clipping and dropout;
- assemble a model as a torch module, and write the loop that trains it;
- set a network's gates by hand, so that it remembers what you want.

**Time:** about three hours without the optional parts, so take it in two sittings, with a break after section 4. **You need:** notebook 08, and torch. If the next cell says that torch is missing, close JupyterLab and run `python3 start.py` again, without `--light`.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse.neural  # says how to install torch, if it is missing
import numpy as np
import torch
from torch import nn

import lmcourse as lm
from lmcourse.exercises import check

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import agreement, decoding, feed_forward, widgets
from lmcourse.exercises.stand_ins import yours
from lmcourse.gru import gru_states
from lmcourse.neural import inspection
from lmcourse.neural.assembled import AssembledLM
from lmcourse.neural.recurrent import RecurrentLM
from lmcourse.neural.training import train
from lmcourse.student.own_models import keep, kept_models

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)

# %% [markdown]
r"""
## 1. Gradients for free

The backward pass of notebook 08 was mechanical, so a program can do it. A torch **tensor** is like a numpy array, but if you mark it with `requires_grad`, torch records everything that is computed from it. Then
`loss.backward()` replays the record in reverse, and leaves each gradient in that tensor's `.grad`. This is **autograd**. Here it is on the network of notebook 08, beside our own gradients.
"""

# %% tags=["demo"]
rng = np.random.default_rng(0)
arrays = {
    name: rng.normal(size=shape)
    for name, shape in {"W": (6, 4), "b": 4, "U": (4, 5), "c": 5}.items()
}
x, targets = rng.normal(size=(3, 6)), np.array([3, 0, 2])
ours = feed_forward.backward(arrays, x, *feed_forward.forward(arrays, x), targets)

W, b, U, c = (torch.tensor(array, requires_grad=True) for array in arrays.values())
logits = torch.tanh(torch.tensor(x) @ W + b) @ U + c
loss = nn.functional.cross_entropy(logits, torch.tensor(targets))  # softmax, then the mean loss
loss.backward()

print("by hand: ", ours["b"])
print("autograd:", b.grad.numpy())

# %% tags=["demo", "claim"]
for name, tensor in zip(arrays, (W, b, U, c)):
    assert np.allclose(ours[name], tensor.grad.numpy(), atol=1e-12)

# %% [markdown]
r"""
From now on we write only the forward pass. Indexing, `@`, `*`, `.shape`, `.sum()` and `.reshape()` work as in numpy, and this is most of what else you need:

| numpy | torch |
|---|---|
| `axis=1` | `dim=1` |
| `np.tanh(x)`, `np.arange(n)` | `torch.tanh(x)`, `torch.arange(n)` |
| `np.stack(arrays, axis=1)` | `torch.stack(tensors, dim=1)` |
| `np.split(x, 4, axis=1)` | `x.chunk(4, dim=1)` |
| `log_softmax(z)` | `z.log_softmax(dim=-1)` |
| `rng.random(x.shape)` | `torch.rand_like(x)` |

There is one rule. Whatever passes through numpy, `.item()` or `torch.tensor(...)` drops out of the record, and no gradient gets back through it. The `check` cells watch for that.

## 2. The recurrent network

A **recurrent neural network** (RNN) has a **state** $h$, a vector of $H$ numbers, which sums up the sentence so far. At step $t$ it reads one word's embedding $x_t$, and makes a new state from that and the old one:

<!-- lecture: rnn -->
$$h_t = \tanh(x_t W_x + h_{t-1} W_h + b).$$

$W_x$ has shape $(d, H)$, $W_h$ has shape $(H, H)$ and $b$ has length $H$. The first state $h_0$ is usually all zeros. The function that takes one such step is called a **cell**, which has nothing to do with the cells of a notebook.

Each state then predicts the next word, through logits and a softmax, just as the hidden layer of notebook 08 did.

The *same* weights serve at every step. So the model's size does not depend on the length of the sentence, what it learns at one position holds at all, and $h_t$ can depend on every word so far. We have dropped the Markov assumption.

<!-- lecture: smallest -->
Take the smallest case, with $d = H = 1$, $W_x = 1$, $W_h = 0.5$ and $b = 0$, and feed it 1, 0, 0. The states are $\tanh(1) = 0.76$, then $\tanh(0.38) = 0.36$, then $\tanh(0.18) = 0.18$. The first input is still there after two more steps, though it is fading.

Running the cell along a sentence is called **unrolling** it. In the picture, each column is one step.
"""

# %% [markdown]
r"""
<!-- lecture: unrolled -->
![An RNN unrolled over "BOS we must act". At each step the token's embedding and the last state make a new state, which predicts the next token.](diagram:unrolled_rnn)
"""

# %% [markdown]
r"""
A batch has three axes: $B$ sentences, $T$ steps and $d$ numbers. Here we take one apart by steps, and put it together again.
"""

# %% tags=["demo"]
batch = torch.arange(24).reshape(2, 3, 4)  # B = 2, T = 3, d = 4
print("the first step of both sentences:", batch[:, 0], sep="\n")

by_step = [batch[:, t] for t in range(3)]  # T tensors of shape (B, d)
print("stacked again:", torch.stack(by_step, dim=1).shape)

# %% [markdown]
r"""
### Exercise 1 · Unroll an RNN

Write `unroll(inputs, h, W_x, W_h, b)`. `inputs` has shape $(B, T, d)$: a batch of $B$ sentences of $T$ steps each, with $T$ at least 1. `h` is the first state, of shape $(B, H)$. Return the states $h_1, \dots, h_T$ as one tensor of shape $(B, T, H)$. Do not use `nn.RNN`.

For example, this is the smallest case above, and the result is about `[[[0.76], [0.36], [0.18]]]`:

```python
inputs = torch.tensor([[[1.0], [0.0], [0.0]]])
unroll(inputs, torch.zeros(1, 1), torch.ones(1, 1), torch.tensor([[0.5]]), torch.zeros(1))
```
"""


# %% nbgrader={"grade": false, "grade_id": "unroll", "locked": false, "schema_version": 3, "solution": true, "task": false}
def unroll(inputs, h, W_x, W_h, b):
    ### BEGIN SOLUTION
    states = []
    for t in range(inputs.shape[1]):
        h = torch.tanh(inputs[:, t] @ W_x + h @ W_h + b)
        states.append(h)
    return torch.stack(states, dim=1)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "unroll-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("unroll", unroll)

# %% nbgrader={"grade": true, "grade_id": "unroll-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `unroll` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("unroll")


def case(B, T, d, H):
    shapes = [(B, T, d), (B, H), (d, H), (H, H), (H,)]
    return tuple(some_array(rng, *shape) / 2 for shape in shapes)


hidden.compare(
    "unroll",
    unroll,
    edge_cases=[case(1, 1, 1, 1), case(3, 3, 3, 3)],
    random_cases=hidden.random_cases("unroll", 6),
    a_long_sentence=[case(2, 12, 3, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
A batch is a rectangle, but sentences differ in length. So we fill the short ones up with **padding**, and remember each one's true
length. In a tensor's shape, $T$ is the padded length, and not the number of tokens in the whole text, as it was in notebook 05.

The padding comes after the real tokens, where it cannot affect their states. But the model makes predictions there too, and those
must not count in the loss. Here is a batch of two sentences, with the probability that the model gave to each target. The second
sentence is empty, so its only real target is EOS.

| | step 1 | step 2 | step 3 | length |
|---|---|---|---|---|
| sentence 1 | 1/2 | 1/2 | 1/2 | 3 |
| sentence 2 | 1/8 | *1/4, padding* | *1/4, padding* | 1 |

The mean loss over the four real tokens is $(3 \log 2 + \log 8) / 4 = 1.04$. As with perplexity, we pool the tokens, so that the
result does not depend on how the sentences were put into batches.

To pick out the real tokens we can use a **mask**, a table of True and False. Indexing with a mask keeps the places that are True.
"""

# %% tags=["demo"]
lengths = torch.tensor([3, 1])
real = torch.arange(3) < lengths[:, None]  # None adds an axis, and (3,) broadcasts against (2, 1)
print(real)

target_probs = torch.tensor([[1 / 2, 1 / 2, 1 / 2], [1 / 8, 1 / 4, 1 / 4]])
print(target_probs[real], "have the mean loss", -target_probs[real].log().mean())

# %% [markdown]
r"""
### Exercise 2 · The loss of a padded batch

Write `padded_loss(logits, targets, lengths)`. `logits` has shape $(B, T, V)$, and `targets` has shape $(B, T)$. The first
`lengths[row]` targets of each row are real, and there is at least one. Return the mean loss of the real targets, as a tensor with
one number and no dimensions. The padding has the id 0, but so has EOS, so only `lengths` can tell them apart. You may use
`nn.functional.cross_entropy`, which takes logits of shape $(n, V)$ and $n$ targets, and returns their mean loss.

For example, this is the batch above, and the result is about 1.04:

```python
logits = torch.tensor([[[1, 1], [1, 1], [1, 1]], [[1, 7], [1, 3], [1, 3]]]).log()
padded_loss(logits, torch.tensor([[1, 1, 0], [0, 0, 0]]), torch.tensor([3, 1]))
```

<details><summary>Hint</summary>

A mask of shape $(B, T)$ can index the logits too. If it is True in $n$ places, then `logits[real]` has shape $(n, V)$.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "padded_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def padded_loss(logits, targets, lengths):
    ### BEGIN SOLUTION
    total = 0
    for row, length in enumerate(lengths):
        log_probs = logits[row, :length].log_softmax(dim=-1)
        total = total - log_probs[torch.arange(length), targets[row, :length]].sum()
    return total / lengths.sum()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "padded_loss-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("padded_loss", padded_loss)

# %% nbgrader={"grade": true, "grade_id": "padded_loss-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `padded_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import padded_batch
from lmcourse.exercises.toy_arrays import numbered

rng = hidden.rng("padded")
rows = [[*ids, 0] for ids in numbered(hidden.real_sentences(2, longest=10))]
hidden.compare(
    "padded_loss",
    padded_loss,
    edge_cases=[padded_batch(rng, [[0]], 3), padded_batch(rng, [[0], [2, 0, 1, 0], [1, 0]], 4)],
    random_cases=hidden.random_cases("padded_loss", 6),
    real_text=[padded_batch(rng, rows, max(map(max, rows)) + 1)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Gradients that vanish or explode

To learn that *keys* calls for *are*, the gradient of the loss at *are* has to travel back to *keys*, through every state in
between. How much of it arrives?

Take the one-unit RNN of section 2, with $W_h = 0.5$ and the states 0.76, 0.36 and 0.18. By the rules of notebook 08, a step back
from $h_t$ to $h_{t-1}$ multiplies the gradient by the slope of $\tanh$, which is $1 - h_t^2$, and then by $W_h$.
"""

# %% [markdown]
r"""
<!-- lecture: fading -->
![Three states, 0.76, 0.36 and 0.18, joined by forward arrows. A red gradient of 1 goes back from the third. It is multiplied by 0.97 and 0.5, leaving 0.48, and then by 0.87 and 0.5, leaving 0.21.](diagram:fading_gradient)
"""

# %% [markdown]
r"""
<!-- lecture: vanishes -->
The slope is never above 1, so every step takes away at least half. After ten steps, less than a thousandth is left. The gradient
**vanishes**, and the model never finds out that the distant word mattered.

<!-- lecture: explodes -->
So let us try a larger weight, $W_h = 3$. While the states stay near 0 the slope is about 1, and each step back triples the
gradient. After ten steps it is $3^{10}$, or about 59,000, times as large. The gradient **explodes**, and one huge update can wreck
an hour of training. Both faults come from multiplying by the same $W_h$ again and again.
"""

# %% tags=["demo"]
widgets.ask("twenty_steps")

# %% [markdown]
r"""
With many units $W_h$ is a matrix, and the same things happen. The widget measures them in an untrained network. Move the scale of
the weights, and follow the dashed line, which is the RNN's. The other line and the other slider belong to section 4.
"""

# %% tags=["demo"]
widgets.gradient_through_time()

# %% tags=["demo", "claim"]
assert (
    inspection.gradient_norms(40, 0.6, 0)["RNN"][20]
    < 1e-3
    < 100
    < inspection.gradient_norms(40, 3, 0)["RNN"][20]
)
assert 0.3 < inspection.gradient_norms(40, 0.6, 3)["LSTM"][20] < 3

# %% [markdown]
r"""
### Clipping

<!-- lecture: clipping -->
The cure for explosions is blunt: if the gradient is too long, shorten it. The gradient
$(3, -4)$ has the length $\sqrt{3^2 + 4^2} = 5$. With a limit of 1 we multiply it by 1/5, and get $(0.6, -0.8)$, which points the
same way.

In general, think of all the model's gradients as one long vector. Its length, or **norm**, is the square root of the sum of all its
squared entries. If the norm is above the limit, multiply every entry by the limit divided by the norm. Otherwise do nothing. This
is **gradient clipping**.

### Exercise 3 · Clip

Write `clip_gradients(gradients, max_norm)`, which takes a list of one or more tensors of any shapes, and returns the list of clipped tensors. They may be all zeros. `max_norm` is above 0. Leave the given tensors unchanged. If the norm is within the limit, you may return those very tensors or copies: either passes. Do not use torch's own `clip_grad_norm_`.

For example, `clip_gradients([torch.tensor([3.0]), torch.tensor([[0.0, -4.0]])], 1)` gives `[0.6]` and `[[0, -0.8]]`.
"""


# %% nbgrader={"grade": false, "grade_id": "clip_gradients", "locked": false, "schema_version": 3, "solution": true, "task": false}
def clip_gradients(gradients, max_norm):
    ### BEGIN SOLUTION
    norm = sum((gradient**2).sum() for gradient in gradients) ** 0.5
    factor = max_norm / norm if norm > max_norm else 1
    return [gradient * factor for gradient in gradients]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "clip_gradients-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("clip_gradients", clip_gradients)

# %% nbgrader={"grade": true, "grade_id": "clip_gradients-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `clip_gradients` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "clip_gradients",
    clip_gradients,
    edge_cases=[
        ([np.zeros((2, 2)), np.zeros(1)], 2),
        ([np.array([0.5]), np.array([-0.25, 1.0])], 3),
        ([np.array([0.9]), np.array([0.9])], 1),
    ],
    random_cases=hidden.random_cases("clip_gradients", 6),
    an_explosion=[([np.array([[1e6, -3e6], [2.0, 0.0]]), np.array([4e6])], 5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. The LSTM

Clipping does nothing for a gradient that vanishes. The trouble is that an RNN *rewrites* its
whole state at every step. Think of what you did with *the keys to the cabinet are*. At *keys* you **wrote** down "plural". Through
the next words you **kept** it, and ignored the singular *cabinet*. When a verb was due, you **showed** it.

The **long short-term memory** (LSTM) has a part for each of those actions. Beside the state $h$ it carries a second vector, the
**memory** $c$. (The letter is no longer a bias.) At each step it proposes something to write, the **candidate** $g$. Three
**gates**, which are numbers between 0 (shut) and 1 (open), decide what happens:

<!-- lecture: gates -->
- the **input gate** $i$ says how much of the candidate to write;
- the **forget gate** $f$ says how much of the old memory to *keep*, so despite its name, 1 means "forget nothing";
- the **output gate** $o$ says how much of the memory to show in the state, from which the next word is predicted.
"""

# %% [markdown]
r"""
<!-- lecture: lstm -->
![One step of an LSTM. Along the top, the old memory is multiplied by the forget gate, and the candidate times the input gate is added, which gives the new memory. Its tanh, times the output gate, is the new state. The gates and the candidate are computed from the word and the old state.](diagram:lstm_gates)
"""

# %% [markdown]
r"""
Here is one unit doing the job, with gates that we chose by hand, and with 1 for plural and −1 for singular.

<!-- lecture: one_unit -->
| word read | candidate $g$ | write $i$ | keep $f$ | memory $c$ | show $o$ | state $h$ |
|---|---|---|---|---|---|---|
| *keys* | 1 | 1 | 0 | 1 | 1 | 0.76 |
| *to* | 0 | 0 | 1 | 1 | 0 | 0 |
| *the* | 0 | 0 | 1 | 1 | 0 | 0 |
| *cabinet* | −1 | 0 | 1 | 1 | 1 | 0.76 |

*Cabinet* proposes "singular", but the input gate is shut, so the memory stays at 1. The output gate opens after each noun, where a
verb could come next, and the state is then $\tanh(1) = 0.76$. A real LSTM has $H$ such units, each with gates of its own. With
$\odot$ for multiplying entry by entry, the diagram says

<!-- lecture: lstm_update -->
$$c_t = f \odot c_{t-1} + i \odot g, \qquad h_t = o \odot \tanh(c_t).$$

<!-- lecture: road_back -->
Now follow the gradient from $c_t$ back to $c_{t-1}$, along the top of the diagram. It is multiplied by $f$, and by nothing else.
Where the network keeps $f$ near 1, both the memory and its gradient last. (Other paths lead through $h$, and those can still
explode, so we clip as well.)

### Where the gates come from

The network computes its own gates, from the word and the old state. It works out $x_t W_x + h_{t-1} W_h + b$ as an RNN does, but
with $4H$ columns, and cuts the result into four blocks of $H$, in the order $i$, $f$, $g$, $o$. The candidate's block goes through
$\tanh$. Each gate's block goes through the **sigmoid** $\sigma(a) = 1 / (1 + e^{-a})$, which bends any number into the range from 0
to 1: $\sigma(-3) = 0.05$, $\sigma(0) = 0.5$ and $\sigma(3) = 0.95$.

<!-- lecture: computed_gates -->
Say that one unit's four numbers are −1.1, 2.2, 1.1 and 0. Then $i = 0.25$, $f = 0.9$, $g = 0.8$ and $o = 0.5$. If its memory was 1,
the new memory is $0.9 \times 1 + 0.25 \times 0.8 = 1.1$, and the new state is $0.5 \times \tanh(1.1) = 0.40$.

The **forget bias** is the part of $b$ that belongs to $f$. In an untrained network, a forget bias of 3 makes $f$ about 0.95, and one
of 0 makes it about 0.5. Go back to the widget of section 3 and try both. At 0 the LSTM's gradient fades, much like the RNN's.

### Exercise 4 · The LSTM cell

Write `lstm_cell(x, h, c, W_x, W_h, b)`, which takes one step, and returns the pair of the new `h` and the new `c`. `x` has shape $(B, d)$, and `h` and `c` have shape $(B, H)$. The weights have shapes $(d, 4H)$, $(H, 4H)$ and $(4H,)$, with the blocks in the order $i$, $f$, $g$, $o$.
The sigmoid is `torch.sigmoid`, and `a.chunk(4, dim=1)` cuts the columns of `a` into a tuple of four equal blocks. Do not use torch's own LSTM.

For example, this is the unit above, and the result is about `([[0.40]], [[1.1]])`:

```python
x, h, c = torch.ones(1, 1), torch.zeros(1, 1), torch.ones(1, 1)
lstm_cell(x, h, c, torch.tensor([[-1.1, 2.2, 1.1, 0]]), torch.zeros(1, 4), torch.zeros(4))
```
"""


# %% nbgrader={"grade": false, "grade_id": "lstm_cell", "locked": false, "schema_version": 3, "solution": true, "task": false}
def lstm_cell(x, h, c, W_x, W_h, b):
    ### BEGIN SOLUTION
    i, f, g, o = (x @ W_x + h @ W_h + b).chunk(4, dim=1)
    c = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g)
    return torch.sigmoid(o) * torch.tanh(c), c
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "lstm_cell-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("lstm_cell", lstm_cell)

# %% nbgrader={"grade": true, "grade_id": "lstm_cell-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `lstm_cell` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("lstm")


def case(B, d, H, scale=1):
    shapes = [(B, d), (B, H), (B, H), (d, 4 * H), (H, 4 * H), (4 * H,)]
    return tuple(scale * some_array(rng, *shape) for shape in shapes)


hidden.compare(
    "lstm_cell",
    lstm_cell,
    edge_cases=[case(1, 1, 1), case(4, 4, 4)],
    random_cases=hidden.random_cases("lstm_cell", 6),
    a_larger_cell=[case(2, 5, 6, scale=0.5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Does it remember?

In real text, long dependencies are tangled up with everything else, so we test on a made-up language that has just one. The verb
agrees with the first noun. Between them come phrases of three words, whose nouns are singular or plural at random. We train on
sentences with up to 6 such phrases, and test on up to 12.

`RecurrentLM` is the course's model: embeddings, a recurrent layer and a softmax. We train a plain RNN and two LSTMs in the same
way. The LSTMs differ only in their forget bias at the start: about 0, which is torch's default, or 3. `train` uses Adam, here
without the weight decay of notebook 08, on batches of about `batch_tokens` tokens.
"""

# %% tags=["demo"]
rng = np.random.default_rng(0)
made_up = [agreement.agreement_sentence(phrases, rng) for phrases in rng.integers(0, 7, size=3000)]
print(*made_up[2])

learners = {"Kneser-Ney 5-gram": lm.NGramLM(made_up, 5, lm.KneserNey())}
for name, cell, forget_bias in [
    ("RNN", "rnn", None),
    ("LSTM, default forget bias", "lstm", None),
    ("LSTM, forget bias 3", "lstm", 3),
]:
    learner = RecurrentLM(lm.Vocabulary.from_sentences(made_up), width=32, cell=cell)
    if forget_bias:
        learner.layers[0].bias_ih_l0.data[32:64] = forget_bias  # the second of the four blocks
    train(learner, made_up, epochs=8, rate=0.03, weight_decay=0, batch_tokens=400)
    learners[name] = learner

tests = {
    n: [agreement.agreement_sentence(n, rng) for _ in range(300)] for n in (0, 1, 2, 4, 6, 9, 12)
}
right = {
    name: [agreement.agreement_accuracy(m, text) for text in tests.values()]
    for name, m in learners.items()
}

fig, ax = plt.subplots()
ax.axvspan(19, 38, color="grey", alpha=0.12, label="longer than any in training")
for (name, shares), style in zip(right.items(), ["C2^:", "C1s-", "kx--", "C0o-"]):
    ax.plot([3 * n for n in tests], shares, style, label=name)
ax.set(
    xlabel="words between the subject and the verb",
    ylabel="verbs right (0.5 is a guess)",
    ylim=(0.35, 1.03),
)
ax.set_title("An LSTM that starts with open forget gates learns the rule")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% tags=["demo", "claim"]
assert right["Kneser-Ney 5-gram"][0] == 1 and max(right["Kneser-Ney 5-gram"][2:]) < 0.6

# %% tags=["demo", "claim", "trained"]
assert min(right["LSTM, forget bias 3"]) > 0.97
by_nearest_noun = [
    np.mean([s[-4].endswith("s") == (s[-3] == "are") for s in text]) for text in tests.values()
]
for name in ("RNN", "LSTM, default forget bias"):
    assert np.allclose(right[name], by_nearest_noun, atol=0.08)

rng = np.random.default_rng(0)
short = [agreement.agreement_sentence(phrases, rng) for phrases in rng.integers(0, 2, size=3000)]
learner = RecurrentLM(lm.Vocabulary.from_sentences(short), width=32, cell="rnn")
train(learner, short, epochs=8, rate=0.03, weight_decay=0, batch_tokens=400)
assert agreement.agreement_accuracy(learner, tests[1]) > 0.97

# %% [markdown]
r"""
With one phrase in between, the 5-gram model can see the subject, but has met few of the combinations. With two, the subject has left
its window, and no amount of text would help.

<!-- lecture: rnn_fails -->
The plain RNN fails even across one phrase. It has settled for a simpler rule, "agree with the nearest noun", which is only a guess
once that noun is not the subject. In another run, trained only on sentences with at most one phrase, it does get that case right. But in
most of this run's sentences the subject is far back, where little of the gradient reaches.

<!-- lecture: open_gates -->
The default LSTM does no better, since a forget gate of 0.5 also halves the gradient at each step. Gates make a long memory
*possible*, and starting them open lets training find it. The LSTM with a forget bias of 3 gets the verb right even over distances that it has never seen.

## 5. Dropout, and a whole model

### Dropout

A network with millions of weights can learn its training text by heart. **Dropout** makes that harder, by setting some of the numbers
that pass between its layers to 0, at random and afresh for every batch. No unit can count on any other being there, so the network
has to spread its evidence over many units.

<!-- lecture: dropout -->
Say that we drop one number in five. An entry of 4 then becomes 0 one time in five, and is only 3.2 on average. But after training we
use all the units, and the next layer would get larger inputs than it is used to. So in training we divide the survivors by 0.8. Now
the entry is 0 one time in five and 5 otherwise, which is 4 on average.

In general, each entry is dropped with probability $p$, the **dropout rate**, and the survivors are divided by $1 - p$.

### Exercise 5 · Dropout

Write `dropout(x, p, training)`, for a tensor `x` and a `p` from 0 to below 1. If `training` is true, drop each entry independently, and scale the rest. If not, return `x` as it is. Do not use torch's own dropout. Any way of drawing will do, as `check` looks only at the statistics.

For example, `dropout(torch.tensor([4.0, 4.0, 4.0]), 0.2, True)` might be `[5, 0, 5]`.
"""


# %% nbgrader={"grade": false, "grade_id": "dropout", "locked": false, "schema_version": 3, "solution": true, "task": false}
def dropout(x, p, training):
    ### BEGIN SOLUTION
    if not training:
        return x
    kept = torch.rand_like(x) >= p
    return x * kept / (1 - p)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "dropout-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("dropout", dropout)

# %% nbgrader={"grade": true, "grade_id": "dropout-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `dropout` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "dropout",
    dropout,
    edge_cases=[(0, True), (0.9, True), (0.6, False)],
    random_cases=hidden.random_cases("dropout", 4),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Optional: dropout at work

We invite overfitting, with many epochs on only a thousand sentences. Their vocabulary has just 1,500 types or so, which makes
prediction easier, so do not compare these perplexities with any others in the course.
"""

# %% tags=["demo"]
few, few_dev = corpus.train[-1000:], corpus.dev[-200:]
runs = {
    p: train(
        RecurrentLM(lm.Vocabulary.from_sentences(few, 2), width=96, dropout=p),
        few,
        20,
        dev=few_dev,
        rate=0.015,
        weight_decay=0,
    )
    for p in (0, 0.4)
}

fig, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True)
for ax, (p, run) in zip(axes, runs.items()):
    epochs, dev_losses = np.transpose(run.dev)
    # Single batches are noisy, so take the mean over the epoch before each measurement on dev.
    train_losses = [
        np.mean([loss for e, loss in run.train if end - 1 < e <= end]) for end in epochs
    ]
    ax.plot(epochs, np.exp(train_losses), "C1s--", label="train")
    ax.plot(epochs, np.exp(dev_losses), "C0o-", label="dev")
    ax.set(xlabel="epochs", xticks=range(0, 21, 4), title=f"Dropout of {p}" if p else "No dropout")
axes[0].set(ylabel="perplexity", ylim=(0, None))
axes[1].legend()
plt.show()

# %% tags=["demo", "claim", "trained"]
plain, dropped = ([loss for _, loss in run.dev] for run in runs.values())
assert plain[-1] > min(plain) + 0.05 and dropped[-1] < min(plain)
assert runs[0].train[-1][1] < runs[0.4].train[-1][1]

# %% [markdown]
r"""
Without dropout, the model goes on improving on its training text while it gets *worse* on dev. With it, training looks poorer and the model is better.

### Modules

In torch, each part of a model is a **module**: an object that holds its own weights, and is called like a function. These three are
ready made, and together they make a language model. Follow the shapes.
"""

# %% tags=["demo"]
embedding = nn.Embedding(50, 8)  # the table E, with V = 50 and d = 8
layer = nn.LSTM(8, 8, batch_first=True)  # torch's own cell, unrolled over (B, T, d)
output = nn.Linear(8, 50)  # a matrix and a bias

ids = torch.zeros(2, 7, dtype=torch.long)
vectors = embedding(ids)
states, last = layer(vectors)  # the state at every step, and the last state and memory
print(ids.shape, vectors.shape, states.shape, output(states).shape, sep="\n")

# %% [markdown]
r"""
To make a module of your own, write a class that inherits from `nn.Module`. Its `__init__` stores the parts, and its `forward` says
what to do with them. Calling `model(x)` runs `forward`.
"""


# %% tags=["demo"]
class TwoSteps(nn.Module):
    def __init__(self, first, second):
        super().__init__()
        self.first, self.second = first, second
        self.dropout = nn.Dropout(0.5)

    def forward(self, x):
        return self.second(self.dropout(torch.tanh(self.first(x))))


model = TwoSteps(nn.Linear(3, 20), nn.Linear(20, 2))
for name, parameter in model.named_parameters():
    print(name, tuple(parameter.shape))

x = torch.ones(3)
model.train()
print("the same result twice, in training:", torch.equal(model(x), model(x)))
model.eval()
print("the same result twice, after eval():", torch.equal(model(x), model(x)))

# %% [markdown]
r"""
We never listed the parameters, and yet the model knows them. (`nn.Linear` stores its matrix transposed.) Every module that is stored as an attribute is **registered**, and
`model.parameters()` collects the weights of all the registered parts for the optimiser. In the same way, `model.train()` and
`model.eval()` tell every registered part whether it is in training. That is how `nn.Dropout` knows when to drop.

Modules in a plain Python list are *not* registered, so they would never learn. Store them as `nn.ModuleList(modules)`, which you can
loop over like a list.

Recurrent layers can be **stacked**. The first reads the embeddings. Each of the others reads the states of
the layer below as its inputs, starting from a zero state of its own. The states of the top layer predict the next word.

### Exercise 6 · A stacked language model

Complete the class `StackedLM`. It is given its parts, ready made:

- `embedding`, like `nn.Embedding`, turns ids of shape $(B, T)$ into vectors of shape $(B, T, d)$;
- `layers` is a list of one or more modules like `nn.LSTM`. Each takes such vectors, and returns a **pair**: its states at every step, in the same shape, and its final state, which you do not need;
- `output`, like `nn.Linear`, turns vectors into logits.

`forward(ids)` returns the logits, of shape $(B, T, V)$. In training only, apply dropout with probability `p` to the input of each layer, and to the input of `output`. You may use `nn.Dropout`. All the parts must be registered.

For example, `StackedLM(nn.Embedding(50, 8), [nn.LSTM(8, 8, batch_first=True)], nn.Linear(8, 50), 0.3)` turns ids of shape $(2, 7)$ into logits of shape $(2, 7, 50)$.
"""


# %% nbgrader={"grade": false, "grade_id": "StackedLM", "locked": false, "schema_version": 3, "solution": true, "task": false}
class StackedLM(nn.Module):
    def __init__(self, embedding, layers, output, p):
        super().__init__()
        ### BEGIN SOLUTION
        self.embedding = embedding
        self.layers = nn.ModuleList(layers)
        self.output = output
        self.dropout = nn.Dropout(p)
        ### END SOLUTION

    def forward(self, ids):
        ### BEGIN SOLUTION
        x = self.dropout(self.embedding(ids))
        for layer in self.layers:
            states, _ = layer(x)
            x = self.dropout(states)
        return self.output(x)
        ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "StackedLM-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("StackedLM", StackedLM)

# %% nbgrader={"grade": true, "grade_id": "StackedLM-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `StackedLM` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_stack
from lmcourse.exercises.toy_arrays import numbered

rng = hidden.rng("stack")
hidden.compare(
    "StackedLM",
    StackedLM,
    edge_cases=[some_stack(rng, np.array([[0], [2]]), 4, 1)],
    random_cases=hidden.random_cases("StackedLM", 3),
    real_text=[some_stack(rng, np.array(numbered(hidden.real_sentences(1, longest=8))), 2, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 6. Train it on the presidents

The loop has the same steps as in notebook 08. A torch **optimiser** moves each parameter by the gradient that it finds in its `.grad`.

| Call | What it does |
|---|---|
| `loss.backward()` | *Adds* the gradient of this loss to each parameter's `.grad` |
| `optimiser.zero_grad()` | Clears every `.grad` |
| `optimiser.step()` | Updates every parameter |

### Exercise 7 · The training loop

Write `train_module(model, batches, loss_of, optimiser, clip, report)`, which trains a module in place, and returns nothing. Put the model into training mode first, and into eval mode at the end. Make one update for each of the `batches`, which come one at a time, and cannot be counted or indexed.

- `loss_of(batch)` runs the model, and returns its loss as a tensor. The loss depends on every parameter.
- `clip` works like your `clip_gradients`. Use it to clip the gradients of all the parameters together, to a norm of 1, before the update.
- After each update, call `report` with that batch's loss from before the update, as a Python float. It draws the learning curve.

For example, this has one weight, which starts at 0. The first gradient, −6, is clipped to −1, and the second is −0.5. It prints 9.0 and 0.0625, and leaves the weight at 0.75.

```python
tiny = nn.ParameterList([torch.tensor(0.0)])
sgd = torch.optim.SGD(tiny.parameters(), lr=0.5)
train_module(tiny, [3, 0.75], lambda y: (tiny[0] - y) ** 2, sgd, clip_gradients, print)
```

<details><summary>Hint</summary>

`clip` returns new tensors, and the optimiser looks only at `.grad`. So go through `model.parameters()` and the clipped gradients together, and assign each `parameter.grad`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "train_module", "locked": false, "schema_version": 3, "solution": true, "task": false}
def train_module(model, batches, loss_of, optimiser, clip, report):
    ### BEGIN SOLUTION
    model.train()
    for batch in batches:
        loss = loss_of(batch)
        optimiser.zero_grad()
        loss.backward()
        gradients = clip([parameter.grad for parameter in model.parameters()], 1)
        for parameter, gradient in zip(model.parameters(), gradients):
            parameter.grad = gradient
        optimiser.step()
        report(loss.item())
    model.eval()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "train_module-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("train_module", train_module)

# %% nbgrader={"grade": true, "grade_id": "train_module-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `train_module` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "train_module",
    train_module,
    edge_cases=[([1, 2], [], 0.5), ([0, 0], [0.45], 1), ([2], [2, 2, -1], 0.25)],
    random_cases=hidden.random_cases("train_module", 6),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### All the parts together

Five of your answers, or ours where the banner says so, now become one model, with a single layer of 256 units.
"""

# %% [markdown]
r"""
![The training loop. A padded batch goes through your StackedLM, whose layer is your lstm_cell, then through the course's output layer and your padded_loss. The gradients come back by autograd, through your clip_gradients, to Adam, which updates the weights. Your train_module drives the whole circle.](diagram:whose_parts)
"""

# %% [markdown]
r"""
The course supplies the batches, the starting weights, Adam and its learning rate, and the few lines that call the cell at each step, as `unroll` did.
The course also supplies the output layer: a tied one, with a shortcut that the optional section 7 explains. That layer needs the targets, so it comes after your `StackedLM`, whose own `output` here just hands on the states.

Two epochs take three to five minutes. Meanwhile, make a prediction.
"""

# %% tags=["demo"]
widgets.ask("where_it_wins")

# %% tags=["demo"]
five_gram = lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab)
curve = widgets.training_curve({"Kneser-Ney 5-gram": lm.perplexity(five_gram, corpus.dev[::4])})
display(curve)

mine = yours(
    lstm_cell=lstm_cell,
    StackedLM=StackedLM,
    padded_loss=padded_loss,
    clip_gradients=clip_gradients,
    train_module=train_module,
    seconds=600,
)
brief = AssembledLM(vocab, mine, width=256, dropout=0.1)
settings = {"epochs": 2, "dev": corpus.dev[::4], "rate": 0.008, "watch": curve.follow}
train(brief, corpus.train, loop=mine.train_module, clip=mine.clip_gradients, **settings)
keep(brief.as_recurrent_lm(), "lstm", f"LSTM, trained by you ({mine.whose})")

# %% [markdown]
r"""
Here is what it writes, at a temperature of 0.8. Change the seed, or give `sample` a `prefix`, such as `["we", "must"]`.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(brief)
tempered = decoding.Reshaped(brief, lambda probs: decoding.temper(probs, 0.8))
rng = np.random.default_rng(0)
for _ in range(5):
    print("•", *tempered.sample(rng, max_length=40))
print(f"Written by the LSTM ({mine.whose}).")

# %% [markdown]
r"""
Phrase by phrase it is fluent, but the sense wanders: half a million words teach little about the world. Is it better than counting? We score it on test, alone and mixed evenly with Kneser-Ney.
Beside it are the course's LSTM, trained for longer with more dropout, and the networks of notebook 08, with yours if you kept one.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(brief)
longer = lm.load_model("lstm", vocab)
counted = five_gram.token_log_probs(corpus.test)
windowed = lm.load_model("feed_forward", vocab).token_log_probs(corpus.test)
fresh = brief.token_log_probs(corpus.test)
loaded = longer.token_log_probs(corpus.test)
mixed = np.logaddexp(fresh, counted) - np.log(2)  # log((p + q) / 2), from log p and log q
from_08 = {
    label: network.token_log_probs(corpus.test)
    for label, network in kept_models(vocab).items()
    if isinstance(network, feed_forward.FeedForwardLM)
}
log_probs = {
    "Kneser-Ney 5-gram": counted,
    **from_08,
    "feed-forward, 5 epochs (loaded)": windowed,
    f"LSTM, {widgets.epochs_trained(brief)} ({mine.whose})": fresh,
    "that LSTM, mixed with Kneser-Ney": mixed,
    "LSTM, 10 epochs (loaded)": loaded,
}
perplexities = {name: np.exp(-values.mean()) for name, values in log_probs.items()}

tokens = [(word, word in s[:i]) for s in corpus.test for i, word in enumerate([*s, lm.EOS])]
is_rare = np.array([vocab.index(word) > 500 for word, _ in tokens])
is_repeat = np.array([repeat for _, repeat in tokens])
kinds = {
    "the 500 commonest": ~is_rare,
    "rarer, new to the sentence": is_rare & ~is_repeat,
    "rarer, said before in it": is_rare & is_repeat,
}
lead = (loaded - counted) / np.log(2)
leads = [lead[chosen].mean() for chosen in kinds.values()]
window_leads = [(windowed - counted)[chosen].mean() / np.log(2) for chosen in kinds.values()]

fig, (top, bottom) = plt.subplots(
    2, figsize=(7.2, 5.4), height_ratios=[5, 5], gridspec_kw={"hspace": 0.15}
)
colours = ["grey", *["C1"] * len(from_08), "C1", "C0", "C2", "C0"]
bars = top.barh(list(perplexities), list(perplexities.values()), color=colours)
top.bar_label(bars, fmt="%.1f", padding=3)
top.set(xlabel="test perplexity", title="A trained LSTM beats both earlier models")
for shift, bits, colour, name in [
    (-0.2, window_leads, "C1", "feed-forward"),
    (0.2, leads, "C0", "LSTM"),
]:
    bars = bottom.barh(np.arange(3) + shift, bits, height=0.4, color=colour, label=name)
    bottom.bar_label(bars, fmt="%.1f", padding=3)
bottom.set_yticks(range(3), [f"{kind} ({chosen.mean():.1%})" for kind, chosen in kinds.items()])
bottom.set(
    xlabel="bits saved on a token, against Kneser-Ney", title="Where the loaded networks gain"
)
bottom.legend(loc="upper right")
for ax in (top, bottom):
    ax.grid(axis="y", visible=False)
    ax.invert_yaxis()
plt.show()

# %% tags=["demo", "claim"]
assert perplexities["LSTM, 10 epochs (loaded)"] < 0.75 * perplexities["Kneser-Ney 5-gram"]
assert 0 < leads[0] < leads[1] < leads[2] / 1.5 and longer.notes["epochs"] == 10
assert longer.size == brief.size and lead[~is_rare].sum() > lead.sum() / 2
assert leads[2] - window_leads[2] > 1.5 * (leads[1] - window_leads[1]) > 0

# %% tags=["demo", "claim", "trained"]
by_counts, *_, by_window, by_lstm, by_both, _ = perplexities.values()
assert by_both < by_lstm < by_window < by_counts and by_lstm < 0.87 * by_counts
assert np.allclose(brief.as_recurrent_lm().token_log_probs(corpus.test), fresh, atol=1e-3)

# %% [markdown]
r"""
Two full epochs beat both Kneser-Ney and the loaded feed-forward network, and mixing helps further. The
longer run takes more than a quarter off Kneser-Ney's perplexity.

<!-- lecture: where_it_gains -->
The lower panel sorts the test tokens into three kinds, with their shares in brackets. The LSTM's gain is largest on a rare word that
the sentence has used before. That may be memory: the feed-forward network, which sees only four words, trails it most on those.
Such tokens are few, though, and most of the total comes from small gains on common words.

### Optional: what is in its memory?

Most of the loaded model's 256 units have no meaning that we could name. But for three facts about the sentence so far, we find the unit whose memory $c$ follows that fact most closely.
"""


# %% tags=["demo"]
def waiting(words):
    return words[0] in ("if", "when") and "," not in words


opening = [s for s in corpus.train if waiting(s[:1])][:150]
quoting = [s for s in corpus.train if s.count('"') == 2][:100]
searches = {
    "still in the if-clause": (opening, waiting),
    "words so far": (opening, len),
    "inside a quotation": (quoting, lambda words: words.count('"') % 2),
}
found = {name: inspection.unit_that_tracks(longer, *search) for name, search in searches.items()}
for name, (unit, correlation) in found.items():
    print(f"{name}: unit {unit}, with a correlation of {correlation:+.2f}")
widgets.gates_along(longer, {name: unit for name, (unit, _) in found.items()})

# %% tags=["demo", "claim"]
(clause, by_clause), (_, by_length), (_, by_quotes) = found.values()
assert abs(by_quotes) < 0.35 and min(by_clause, abs(by_length)) > 0.5
words = lm.tokenise("If we work together for the good of our children, we will win the future.")
memory = inspection.gate_values(longer, words)["memory"][:, clause]
assert memory[: words.index(",")].min() > 1 > 0.7 > memory[words.index(",") :].max()

# %% [markdown]
r"""
One unit is switched on by *if*, holds its value through the whole clause, and lets go at the comma. Another drifts, unsteadily, as the sentence goes on, like a rough clock. Nobody asked for either: they are there because they help to predict what comes next. For quotations, which we had to write as a feature in notebook 07,
the search finds only a weak match. The fact may be spread over many units, or hardly learnt from so few examples. And among 256 units, one will always fit a little by chance.

### Written question 1 · Diagnose the run

Three friends each train a plain RNN. Ana's loss falls nicely, then leaps up within a single batch and never recovers. Ben's model gets agreement right when the subject is next to the verb, and is at chance when it is ten words away, on the training text too. Cleo's training
loss keeps falling while her dev loss rises. For each, name the likely cause and a cure from this notebook. Why would Ana's cure not help Ben?
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "diagnose_the_run", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
Ana met an exploding gradient: one huge step threw the weights far away. She should clip the gradient's norm, or lower the rate. Ben's gradient vanishes on its way back to the subject, so the link is never learnt. He needs a gated cell such as the LSTM, whose memory passes the gradient
back multiplied only by the forget gate. Clipping cannot help him: it only ever shortens a gradient, and it scales the near and the far parts alike. Cleo is overfitting, and should use dropout, or stop at the best dev loss.

**Rubric.**

- 1 point: Ana has exploding gradients, and needs clipping.
- 1 point: Ben has vanishing gradients, and needs gates, with why clipping does not help.
- 1 point: Cleo has overfitting, and needs dropout, weight decay or an earlier stop.
### END SOLUTION
"""

# %% [markdown]
r"""
## 7. Optional: a cheaper softmax

To get one word's probability, a softmax must score all $V$ words. A **hierarchical softmax** chooses in two steps: first a class of words, and then a word within that class. For a token $w$ and the state $h$ that predicts it,

$$P(w \mid h) = P(\text{class of } w \mid h) \times P(w \mid \text{class of } w, h).$$

Each factor is a softmax of its own, so the result sums to 1. In training we know the target, so we need to score only the classes and the words of *its* class. With 100 classes of 100 words, that is 200 scores in place of 10,000.

That is how the output layer of section 6 saved time. It also used Zipf's law: each of the 500 commonest
words is a class by itself, so most tokens need no second step.
"""

# %% [markdown]
r"""
## 8. A leaner cell

In the table of section 4, the input and forget gates were always opposites: the unit either wrote or kept. So one gate could do both
jobs. That is the idea of the **gated recurrent unit** (GRU), which is smaller than the LSTM and often about as good. It has no separate
memory, only the state $h$, and it has two gates.

- The **update gate** $u$ is the share of the old state that is kept. The rest, $1 - u$, is taken from the candidate $g$.
- The **reset gate** $r$ says how much of the old state the candidate may see. At 0, the candidate depends on the new word alone.

We will work with the smallest GRU, which has one unit, so its state is one number. It has no embeddings or biases. Each word simply has a
row of three weights in $W_x$, which we call $(a_r, a_u, a_g)$. $W_h$ is one more row, $(v_r, v_u, v_g)$, which all the words share.

Say that the state is $h = 0.5$, that the word's row is $(0, 1.1, 0.6)$, and that $W_h$ is $(0, 0, 2)$.

<!-- lecture: gru -->
| | formula | in the example |
|---|---|---|
| reset gate | $r = \sigma(a_r + h v_r)$ | $\sigma(0) = 0.5$ |
| update gate | $u = \sigma(a_u + h v_u)$ | $\sigma(1.1) = 0.75$ |
| candidate | $g = \tanh(a_g + r h v_g)$ | $\tanh(0.6 + 0.5 \times 0.5 \times 2) = 0.8$ |
| new state | $u h + (1 - u) g$ | $0.75 \times 0.5 + 0.25 \times 0.8 = 0.575$ |

A full GRU, such as torch's `nn.GRU`, does the same with vectors and matrices. The course's `gru_states(W_x, W_h, ids)` runs our small one
along a list of ids, from a state of 0 unless you give another. Here is the example, and then the same word with each gate pushed to one end.
"""

# %% tags=["demo"]
word_rows = {
    "the example": [0, 1.1, 0.6],
    "reset gate at 0": [-20, 1.1, 0.6],
    "update gate at 1": [0, 20, 0.6],
    "update gate at 0": [0, -20, 0.6],
}
after = {name: gru_states([row], [[0, 0, 2]], [0], h=0.5)[0] for name, row in word_rows.items()}
for name, state in after.items():
    print(f"{name:>16}: the state goes from 0.5 to {state:.3f}")

# %% tags=["demo", "claim"]
assert np.allclose(list(after.values()), [0.575, 0.509, 0.5, 0.8], atol=1e-3)

# %% [markdown]
r"""
### Exercise 8 ★ · Set the gates by hand

Now you choose the gates. Make the one-unit GRU follow the verdict of a film review, such as *superb
acting ... not! dull*. Each word of the vocabulary has one of three effects on the state:

| effect | for a word like | the new state |
|---|---|---|
| a number | *superb* (0.8), *dull* (−0.5) | is that number, whatever the old state was |
| `"keep"` | *acting* | is the old state |
| `"flip"` | *not!* | is −1 if the old state was above 0, and 1 if it was below |

Write `gru_weights(effects)`, where `effects[w]` is the effect of the word with id `w`. Return the pair `(W_x, W_h)`, of shapes $(V, 3)$
and $(1, 3)$, as lists, arrays or tensors. The columns are in the order $r$, $u$, $g$.

Any weights that work will pass. The tests run them through `gru_states`, on texts of up to 60 words, and every state must be within 0.05
of the right one. Each number in `effects` is from 0.2 to 0.9, or from −0.9 to −0.2, and every text begins with a word that has a number.

For example, with the weights from `gru_weights([0.8, -0.5, "keep", "flip"])`, the ids `[0, 2, 3, 1]` must give states of about
`[0.8, 0.8, -1, -0.5]`.

<details><summary>Hint</summary>

For each effect, decide first what $u$ should be, then $g$, and then $r$. A gate is never exactly 0 or 1, but a weight of −20 or 20 brings
it very close. A flip needs the candidate to see the old state, and since all the words share $W_h$, the numbers then need protecting from
it. The inverse of $\tanh$ is `np.arctanh`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "gru_weights", "locked": false, "schema_version": 3, "solution": true, "task": false}
def gru_weights(effects):
    ### BEGIN SOLUTION
    big = 30
    W_x = []
    for effect in effects:
        if effect == "keep":
            W_x.append([0, big, 0])
        elif effect == "flip":
            W_x.append([big, -big, 0])
        else:
            W_x.append([-big, -big, np.arctanh(effect)])
    return W_x, [[0, 0, -big]]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "gru_weights-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("gru_weights", gru_weights)

# %% nbgrader={"grade": true, "grade_id": "gru_weights-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `gru_weights` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "gru_weights",
    gru_weights,
    edge_cases=[([-0.9], [0, 0]), ([0.2, "flip", -0.9, 0.9], [0, 1, 3, 2, 0, 0, 1, 1, 2, 1])],
    random_cases=hidden.random_cases("gru_weights", 6),
    long_texts=[
        ([-0.9, "keep", "flip"], [0, *[1] * 58, 2]),
        (["flip", "keep", 0.25], [2, *[1] * 20, *[0] * 19, *[1] * 20]),
    ],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## What you have learnt

<!-- lecture: summary -->
- Autograd applies the rules of backpropagation for you, to whatever stays inside torch.
- An RNN carries a state from word to word, with the same weights at every step, and needs no Markov assumption.
- Its gradients explode, which clipping cures, or vanish, which gates cure. An LSTM's memory is changed only through gates, and so is a GRU's state.
- A training loop clears the gradients, computes the loss, goes backward, clips, and steps.
- Padding must stay out of the loss. Dropout holds overfitting back, and is switched off outside training.

<!-- lecture: flaw -->
**The flaw.** Our networks have learnt a great deal about words, and we use it only to guess the next one. Yet they needed no labels, just text, of which there is no end. Could that knowledge be taken out and used for other tasks, where labelled examples are few? [Notebook 10](10_word_embeddings.ipynb) starts with the embeddings.

**Further reading**

- Mikolov, Karafiát, Burget, Černocký and Khudanpur (2010), *Recurrent neural network based language model*.
- Hochreiter and Schmidhuber (1997), *Long short-term memory*. The forget gate was added by Gers, Schmidhuber and Cummins (2000).
- Linzen, Dupoux and Goldberg (2016), *Assessing the ability of LSTMs to learn syntax-sensitive dependencies*, for agreement in real English.
- Karpathy, Johnson and Fei-Fei (2015), *Visualizing and understanding recurrent networks*, for more units that can be read.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
