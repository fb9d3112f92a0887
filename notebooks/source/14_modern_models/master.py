# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 14 · Inside a modern model: what has changed since GPT-2?

<!-- lecture: opening -->
A published language model is a file of numbers. It has no code in it. If you have understood how such a model works, you should be able to take that file, write the code yourself, and get the very same answers as everybody else.

In this notebook you will. The model is **SmolLM2-135M**, of 2024, which learnt from two trillion tokens. It is small, but it is built as Meta's Llama models are, and most open models are close relatives. Then you will make it write, and find out why that is slow, and what can be done.

By the end of this notebook you will be able to

- say what has changed in the Transformer since GPT-2, and why;
- run a published model in your own code, and prove that you have it right;
- speed it up with a key-value cache, and work out what a token costs;
- search with a beam, and let an N-gram guess ahead without changing what the model writes.

**This notebook goes beyond the main course**, which follows two university lectures and is whole at notebook 12.

**Time:** about three hours, in two sittings with a natural break after section 5, and a quarter of an hour more for the optional part. **You need:** notebook 12 ([13](13_train_a_gpt.ipynb) helps, but is not needed), and 3 GB of memory. The model is downloaded once, 273 MB. Without an internet connection the same cells run on a tiny random network, and no exercise needs the download. Everything here runs on the CPU.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse.neural  # says how to install torch, if it is missing
import math

import numpy as np
import torch

import lmcourse as lm
from lmcourse.exercises import check

# %% tags=["demo"]
import time
from dataclasses import replace

import matplotlib.pyplot as plt
from tqdm.auto import tqdm

from lmcourse import widgets
from lmcourse.corpora import sotu
from lmcourse.exercises.stand_ins import yours
from lmcourse.neural import costs, generation, llama_parts, pretrained
from lmcourse.neural.assembled_llama import Weights, parts_of
from lmcourse.neural.beams import Continuations
from lmcourse.neural.llama_lm import LlamaLM
from lmcourse.neural.speculation import NGramDraft, speculate

widgets.use_course_style()

# %% [markdown]
r"""
## 1. A model is a file

The download has three things that matter: a tokeniser, which does byte-pair encoding as in notebook 04; a few lines of settings; and the tensors, each under a name. From here on, a token is one of that tokeniser's pieces. Let us look inside.
"""

# %% tags=["demo"]
instead = "A tiny random network stands in. Your code will run, but it will write nonsense."
smollm = pretrained.if_available(LlamaLM.load, pretrained.SMOLLM, otherwise=instead)
loaded = smollm or LlamaLM.tiny()
name = "SmolLM2" if smollm else "A tiny random network"
network = loaded.network.requires_grad_(False)  # nothing is trained in this notebook
tokeniser = loaded.tokeniser
config = network.config
model = Weights.of(network)

print(f"{name}: {loaded.size:,} weights, in {len(model.layers)} layers.\n")
print(f"{'E, the embeddings':28}{tuple(model.E.shape)}\n\nEach layer has")
for tensor_name, tensor in model.layers[0].items():
    print(f"  {tensor_name:26}{tuple(tensor.shape)}")

# Our test text: the first 200 tokens of the speech of 2024.
paragraphs = [line for line in sotu.transcript(2024).splitlines() if len(line) > 200]
passage = tokeniser.encode("\n".join(line for line in paragraphs[:9] if "[" not in line))[:200]
ids = torch.tensor([passage])

# %% tags=["demo", "claim"]
assert len(passage) == 200 and len(model.layers[0]) == 9
if smollm:
    assert config == costs.SHAPES["SmolLM2-135M"] and round(loaded.size / 1e6) == 135
    assert model.layers[0]["k_proj"].shape == (192, 576) and model.head_width == 64

# %% [markdown]
r"""
(If you got the tiny network, read on all the same. The text describes what SmolLM2 does, and your numbers will differ.)

Much of this is the block of notebook 12. `q_proj`, `k_proj` and `v_proj` are the three parts of $W_\text{in}$, and `o_proj` is $W_\text{out}$. But some things are odd. There is no table of positions. The matrices of the keys and the values have only 192 rows, where that of the queries has 576. And the feed-forward network has three matrices. Behind them are four changes:

<!-- lecture: changes -->
| | GPT-2 (2019) | a Llama (2023 on) | to get |
|---|---|---|---|
| normalisation | LayerNorm | RMSNorm | less work |
| feed-forward network | two matrices | three, with a gate: SwiGLU | a lower loss for the same size |
| positions | added to the embeddings | turn the queries and keys | scores that depend on distance |
| keys and values | a set for each head | shared among heads | less to keep while writing |

You will write each of the four, and then put them together. Mind one convention. **A published matrix has a row for each output**, so where notebook 12 had `x @ W`, we now write `x @ W.T`.

## 2. Two small changes

### RMSNorm

Every layer adds to a token's vector $x$, so $x$ grows on its way up. That is why each part reads a normalised copy. LayerNorm does two things to it: it subtracts the mean of the entries, and it divides by their size. Are both needed? Here are the two quantities inside the real network. We measure size by the **root mean square** (RMS): square the entries, take the mean, and take the root.
"""

# %% tags=["demo"]
x = network.embed_tokens(ids)
sizes, means = [], []
for number in range(len(model.layers) + 1):
    sizes.append(float(x.square().mean(-1).sqrt().median()))
    means.append(float(x.mean(-1).abs().median()))
    x = network.run_layers(x, number, number + 1)

fig, ax = plt.subplots(figsize=(7, 3.2))
ax.semilogy(sizes, "o-", label="the RMS of its entries")
ax.semilogy(means, "s--", label="their mean, without its sign")
ax.set(xlabel="layers passed", ylabel="median over 200 tokens", title=f"{name}: a token's vector")
ax.legend(loc="lower right")
plt.show()

# %% tags=["demo", "claim"]
if smollm:
    assert 250 < sizes[-1] / sizes[0] < 350 and max(np.divide(means, sizes)) < 0.05

# %% [markdown]
r"""
The size grows some 300 times, so it must be divided out. But at every layer the typical mean is under a twentieth of the size: hundreds of entries of either sign nearly cancel. There is little to subtract, and **RMSNorm** saves the trouble:

<!-- lecture: rms_norm -->
$$\text{RMSNorm}(x) = \frac{x}{\sqrt{\text{mean}(x^2) + \varepsilon}} \odot g.$$

The small number $\varepsilon$ keeps us from dividing by 0. The **gain** $g$ is a learnt vector, and $\odot$ multiplies entry by entry. There is no bias.

<!-- lecture: rms_example -->
Take $x = (1, 3, 3, 9)$. The mean of its squares is $100 / 4 = 25$, so we divide by 5 and get $(0.2, 0.6, 0.6, 1.8)$. A gain of $(10, 10, 5, 1)$ makes that $(2, 6, 3, 1.8)$.

### Exercise 1 · RMSNorm

Write `rms_norm(x, gain, eps)`, which returns a tensor of the shape of `x`. The vectors lie along the last axis of `x`, which may have any axes in front, and each is normalised by itself. `gain` is one such vector. Do not use torch's own RMSNorm. Here and in every exercise, leave the arguments as they were.

For example, this call returns `[2, 6, 3, 1.8]`:

```python
rms_norm(torch.tensor([1.0, 3.0, 3.0, 9.0]), torch.tensor([10.0, 10.0, 5.0, 1.0]), 0.0)
```
"""


# %% nbgrader={"grade": false, "grade_id": "rms_norm", "locked": false, "schema_version": 3, "solution": true, "task": false}
def rms_norm(x, gain, eps):
    ### BEGIN SOLUTION
    return x / torch.sqrt((x**2).mean(dim=-1, keepdim=True) + eps) * gain
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "rms_norm-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("rms_norm", rms_norm)

# %% nbgrader={"grade": true, "grade_id": "rms_norm-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `rms_norm` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("rms_norm")
hidden.compare(
    "rms_norm",
    rms_norm,
    edge_cases=[
        (np.array([-2.0]), np.array([3.0]), 0.0),
        (np.array([[0.0, 0.0, 0.0], [0.004, -0.003, 0.0]]), some_array(rng, 3), 1e-5),
    ],
    random_cases=hidden.random_cases("rms_norm", 6),
    a_batch=[(30 * some_array(rng, 2, 3, 8), some_array(rng, 8), 1e-5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### SwiGLU

A hidden unit of notebook 12 computes one number $z$ from $x$, and passes on $\text{ReLU}(z)$. That one number has two jobs. It decides *whether* the unit speaks, and it is also *what* the unit says. So a unit cannot say "if this is a verb, pass on its tense". It cannot even say something negative.

The LSTM had a cure: a gate. Compute *two* numbers from $x$ for each unit, a gate and a content, and multiply them. Unlike the LSTM's, this gate is not held between 0 and 1.

<!-- lecture: swiglu -->
$$\begin{aligned}
\text{SwiGLU}(x) &= \big(\,\text{SiLU}(x W_\text{gate}^\top) \odot x W_\text{up}^\top\,\big)\, W_\text{down}^\top, \\
\text{SiLU}(z) &= z\, \sigma(z).
\end{aligned}$$

Here $\sigma$ is the sigmoid. SiLU is a ReLU with its corner rounded: near $z$ for a large $z$, near 0 for a very negative one, and a little below 0 on the way. (Its other name is Swish, and GLU is "gated linear unit".) Here are three units:

<!-- lecture: gated_units -->
| unit | $z$, from $W_\text{gate}$ | the gate, $\text{SiLU}(z)$ | content, from $W_\text{up}$ | product |
|---|---|---|---|---|
| 0 | 1 | 0.73 | 2 | 1.46 |
| 1, nearly shut | −2 | −0.24 | 1 | −0.24 |
| 2, wide open | 4 | 3.93 | 3 | 11.78 |

To pay for the third matrix, the hidden layer is made narrower: SmolLM2's is $\frac{8}{3}$ times as wide as $x$, where GPT-2's is 4 times. Our story about verbs is only a story. The real reason for SwiGLU is that Shazeer (2020) tried many variants of one size, and gated ones reached a lower loss.

### Exercise 2 · SwiGLU

Write `swiglu(x, W_gate, W_up, W_down)`. Each matrix has a row for each of its outputs, and `x` may have any axes in front of its last. You may use `torch.sigmoid` or `torch.nn.functional.silu`.

For example, this call has the three units of the table. `W_down` adds the first two, and it returns about `[1.22, 11.78]`:

```python
W_gate = torch.tensor([[1.0, 0.0], [0.0, -1.0], [0.0, 2.0]])
W_up = torch.tensor([[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
W_down = torch.tensor([[1.0, 1.0, 0.0], [0.0, 0.0, 1.0]])
swiglu(torch.tensor([1.0, 2.0]), W_gate, W_up, W_down)
```
"""


# %% nbgrader={"grade": false, "grade_id": "swiglu", "locked": false, "schema_version": 3, "solution": true, "task": false}
def swiglu(x, W_gate, W_up, W_down):
    ### BEGIN SOLUTION
    z = x @ W_gate.T
    return (z * torch.sigmoid(z) * (x @ W_up.T)) @ W_down.T
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "swiglu-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("swiglu", swiglu)

# %% nbgrader={"grade": true, "grade_id": "swiglu-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `swiglu` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_swiglu

rng = hidden.rng("swiglu")
hidden.compare(
    "swiglu",
    swiglu,
    edge_cases=[some_swiglu(rng, [], 1, 1), some_swiglu(rng, [3], 3, 3)],
    random_cases=hidden.random_cases("swiglu", 6),
    a_batch=[some_swiglu(rng, [2, 3], 3, 8)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Rotary positions

*The* is followed by a noun on page 1 just as on page 300. What matters in language is mostly how far apart two words are. But GPT-2 adds a vector for each position to the embeddings, so the same two words, side by side, get another query and another key at every place in the text. It must learn what "next to" means at each of its 1,024 positions, and it has no vector at all for the next one.

We would like a score that depends on the two words and their distance, and on nothing else. Think of a query and a key of two numbers each, as two hands on a clock. Their dot product depends only on their lengths and on the angle between them. So **turn each by an angle in proportion to its position**, say 10° a token:

<!-- lecture: turning -->
| the key stands at | the query at | they turn by | so the angle between them changes by |
|---|---|---|---|
| 1 | 3 | 10° and 30° | 20° |
| 7 | 9 | 70° and 90° | 20° |
| 7 | 12 | 70° and 120° | 50° |

Move both words along, and the score stays. Move them apart, and it changes. To turn the point $(a, b)$ anticlockwise by an angle $\varphi$:

<!-- lecture: rotation -->
$$(a,\ b) \;\mapsto\; (a \cos\varphi - b \sin\varphi,\ \ a \sin\varphi + b \cos\varphi).$$

One hand comes full circle, and would confuse a distance of 1 with one of 37. But a head's vectors have $d$ numbers, which is enough for $d/2$ hands. (Notebook 12 called this width $d_k$. Here $d$ is not the width of the whole model.) As in notebook 12, each hand turns more slowly than the last. There a hand was two adjacent entries. Here pair $i$, counted from 0, is made of the entries $i$ and $i + d/2$. At position $t$ it turns by

<!-- lecture: angle -->
$$\varphi = t \cdot \text{base}^{-2i/d} \ \text{ radians}.$$

These are **rotary positions**. SmolLM2 has $d = 64$ and a base of 100,000. With $d = 4$ and a base of 100, the two speeds are 1 and 0.1:
"""

# %% [markdown]
r"""
<!-- lecture: turned_pairs -->
![The vector (1, 0, 0, 2) at position 3. Entries 0 and 2 form the point (1, 0), which turns by 3 radians to (−0.99, 0.14). Entries 1 and 3 form the point (0, 2), which turns by 0.3 radians to (−0.59, 1.91). Put back in their places, they make (−0.99, −0.59, 0.14, 1.91).](diagram:turned_pairs)
"""

# %% [markdown]
r"""
### Exercise 3 · Rotary positions

Write `rotary(x, positions, base)`, which returns `x` with every vector turned. `x` has shape $(T, d)$, perhaps with further axes in front, and $d$ is even. `positions` is a tensor of $T$ whole numbers, the position of each row. They need not start at 0, or be in order.

For example, this call follows the picture, and returns about `[[-0.99, -0.59, 0.14, 1.91]]`:

```python
rotary(torch.tensor([[1.0, 0.0, 0.0, 2.0]]), torch.tensor([3]), 100.0)
```

It will run 60 times for each token that is written, so try to do without loops.

<details><summary>Hint</summary>

Make the $d/2$ speeds from `torch.arange(d // 2)`. Then `positions[:, None] * speeds` is a $(T, d/2)$ table of angles. `x[..., : d // 2]` holds every $a$, and the other half every $b$. Work out both new halves from the old ones, and join them with `torch.cat`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "rotary", "locked": false, "schema_version": 3, "solution": true, "task": false}
def rotary(x, positions, base):
    ### BEGIN SOLUTION
    d = x.shape[-1]
    angles = positions[:, None] * base ** (-2 * torch.arange(d // 2) / d)
    a, b = x[..., : d // 2], x[..., d // 2 :]
    new_a = a * angles.cos() - b * angles.sin()
    new_b = a * angles.sin() + b * angles.cos()
    return torch.cat([new_a, new_b], dim=-1)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "rotary-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("rotary", rotary)

# %% nbgrader={"grade": true, "grade_id": "rotary-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `rotary` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_rotary

rng = hidden.rng("rotary")
hidden.compare(
    "rotary",
    rotary,
    edge_cases=[some_rotary(rng, [], 1, 2), some_rotary(rng, [], 3, 6)],
    random_cases=hidden.random_cases("rotary", 6),
    batches_and_heads=[some_rotary(rng, [2, 3], 3, 8)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Here your function turns a made-up query and key, of four pairs each. As a control, the dashed line scores the same two vectors with the position vectors of notebook 12 added to them.
"""

# %% tags=["demo"]
mine = yours(rotary=rotary)
widgets.turning_pairs(mine.rotary)

# %% [markdown]
r"""
The fast pair tells near neighbours apart, and the slow ones tell near from far. The slowest hardly turns at all, so it can match a word by its meaning, wherever it stands.

Only queries and keys are turned, and in every layer afresh. The values are left alone: position helps to decide where to look, and is no part of what is fetched.

## 4. Sharing keys and values

A model writes one token at a time, and each new token looks at the keys and values of all the earlier ones. So those are kept in memory, as you will do in section 6. Queries are not: each is used once.

It adds up. With 30 layers of 9 heads, a key and a value of 64 numbers, and 4 bytes a number, one token leaves $30 \times 9 \times 2 \times 64 \times 4$ bytes behind. For 4,096 tokens that is 566 MB, which is more than the model's own weights take in memory, and a server needs as much again for every other user.

**Grouped-query attention** keeps all $H$ heads of queries, but has only $G$ heads of keys and values. (In this notebook $H$ counts heads, and is not a hidden width.) Each is shared by $H / G$ neighbouring query heads. They still ask different questions, and so get different answers. SmolLM2 has $H = 9$ and $G = 3$, which is why `k_proj` has $3 \times 64 = 192$ rows.
"""

# %% [markdown]
r"""
<!-- lecture: shared_heads -->
![Nine query heads, three times. In multi-head attention each has its own keys and values, and 4,096 tokens take 566 MB. In grouped-query attention, heads 0 to 2, 3 to 5 and 6 to 8 each share one set, and take 189 MB. In multi-query attention all nine share one, and take 63 MB.](diagram:shared_heads)
"""

# %% tags=["demo", "claim"]
shape = costs.SHAPES["SmolLM2-135M"]
kept_bytes = [
    4 * 4096 * costs.numbers_kept(replace(shape, num_key_value_heads=G)) for G in (9, 3, 1)
]
assert [round(n / 1e6) for n in kept_bytes] == [566, 189, 63]
assert kept_bytes[0] > 4 * costs.weights_read(shape)

# %% [markdown]
r"""
Ainslie and others (2023) found that a few groups keep nearly the quality of the top row, at nearly the speed of the bottom one.

Within a head, nothing has changed since notebook 12: score, divide by $\sqrt d$, mask, softmax, and take the weighted mean of the values. Here are $H = 4$ heads in $G = 2$ groups, with $d = 1$, one query and two keys:

| query head | its query | its group | that group's keys | weights | that group's values | result |
|---|---|---|---|---|---|---|
| 0 | 0 | 0 | 1, 0 | 0.5, 0.5 | 4, 0 | 2 |
| 1 | log 3 | 0 | 1, 0 | 0.75, 0.25 | 4, 0 | 3 |
| 2 | 0 | 1 | 0, 1 | 0.5, 0.5 | 0, 8 | 4 |
| 3 | log 3 | 1 | 0, 1 | 0.25, 0.75 | 0, 8 | 6 |

### Exercise 4 · Grouped-query attention

Write `grouped_attention(queries, keys, values, mask)`, which returns the result alone, without the weights. For $B$ texts, $T$ queries and $S$ keys, the shapes are

| `queries` and the result | `keys` and `values` | `mask` |
|---|---|---|
| $(B, H, T, d)$ | $(B, G, S, d)$ | $(T, S)$ |

$G$ divides $H$. The mask is True where a query may see a key, each query may see at least one, and the mask holds for every text and head. A score may be in the thousands, of either sign. Do not use torch's own attention.

For example, this call follows the table, and returns 2, 3, 4 and 6, in the shape $(1, 4, 1, 1)$:

```python
queries = torch.tensor([0, math.log(3), 0, math.log(3)]).reshape(1, 4, 1, 1)
keys = torch.tensor([1.0, 0.0, 0.0, 1.0]).reshape(1, 2, 2, 1)
values = torch.tensor([4.0, 0.0, 0.0, 8.0]).reshape(1, 2, 2, 1)
grouped_attention(queries, keys, values, torch.tensor([[True, True]]))
```

<details><summary>Hint</summary>

Which group does query head `h` belong to? If `groups` lists that for every head, then `keys[:, groups]` has shape $(B, H, S, d)$, and the rest is the `attention` that you wrote in notebook 12. You may call our copy of that: `from lmcourse.neural.attention import attention`. `attention(queries, keys, values, mask)` returns the result and the weights.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "grouped_attention", "locked": false, "schema_version": 3, "solution": true, "task": false}
def grouped_attention(queries, keys, values, mask):
    ### BEGIN SOLUTION
    share = queries.shape[1] // keys.shape[1]
    keys = keys.repeat_interleave(share, dim=1)
    values = values.repeat_interleave(share, dim=1)
    scores = queries @ keys.mT / math.sqrt(queries.shape[-1])
    return scores.masked_fill(~mask, -math.inf).softmax(dim=-1) @ values
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "grouped_attention-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("grouped_attention", grouped_attention)

# %% nbgrader={"grade": true, "grade_id": "grouped_attention-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `grouped_attention` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_groups

rng = hidden.rng("grouped_attention")
far_apart = np.array([[[[-40.0], [1.0]]]])
hidden.compare(
    "grouped_attention",
    grouped_attention,
    edge_cases=[
        some_groups(rng, 1, 3, 1, 1, 4, 2),
        some_groups(rng, 2, 2, 2, 2, 3, 3),
        (np.full((1, 2, 1, 1), 50.0), far_apart, far_apart, np.array([[True, False]])),
    ],
    random_cases=hidden.random_cases("grouped_attention", 6),
    nine_heads_in_three_groups=[some_groups(rng, 2, 9, 3, 3, 5, 4)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. The whole model

Here is one layer. It has the outline of notebook 12's block: two parts, each of which reads a normalised copy of $x$ and adds to $x$.
"""

# %% [markdown]
r"""
<!-- lecture: layer -->
![One layer. First, x is normalised with input layernorm, and q proj, k proj and v proj make 9, 3 and 3 heads of 64 numbers. They go to attend, which turns queries and keys and runs attention. Its result passes through o proj and is added to x. Second, x is normalised with post attention layernorm. SiLU of gate proj is multiplied by up proj, passes through down proj, and is added to x.](diagram:llama_layer)
"""

# %% [markdown]
r"""
Tokens meet in only one place, the box called `attend`. We keep it as a function of its own, since section 6 will swap it for a faster one. This one is made of your exercises 3 and 4, which it finds in `parts`. (`llama_parts` holds ours, under the same names, and `config.rope_theta` is the base of the rotations.) It is told the `number` of its layer, but has no use for it yet.
"""


# %% tags=["demo"]
def plain(parts):
    def attend(number, queries, keys, values):
        positions = torch.arange(queries.shape[2])
        queries = parts.rotary(queries, positions, config.rope_theta)
        keys = parts.rotary(keys, positions, config.rope_theta)
        causal = positions[None, :] <= positions[:, None]
        return parts.grouped_attention(queries, keys, values, causal)

    return attend


# %% [markdown]
r"""
### Exercise 5 · Assemble it

Write `llama_logits(ids, model, parts, attend)`. `ids` has shape $(B, T)$, and the logits that you return have shape $(B, T, V)$.

1. Let $x$ be the tokens' rows of `model.E`. They are not scaled, and nothing is added.
2. `model.layers` is a list, perhaps empty, of dictionaries with the nine tensors of section 1, such as `layer["q_proj"]`. For each layer, follow the picture:
   - Normalise $x$ with the gain `input_layernorm`, and multiply by `q_proj`, `k_proj` and `v_proj`.
   - Cut each product into heads of `model.head_width` adjacent columns, in the shape $(B, \text{heads}, T, d)$.
   - Call `attend(number, queries, keys, values)`, with the layers numbered from 0. It returns $(B, H, T, d)$.
   - Put those heads side by side again, multiply by `o_proj`, and add the result to $x$.
   - Normalise the new $x$ with the gain `post_attention_layernorm`, pass it through SwiGLU, and add that to $x$.
3. Normalise once more, with `model.gain`. A token's logit is the dot product of the result with its row of `model.E`: the weights are tied, as in notebook 08.

Call `parts.rms_norm`, always with `model.eps`, and `parts.swiglu`. The check hands you ours, and the demos your own. Remember that every matrix has a row for each output.

For example, this compares your logits with those of the course's `network`. It prints a number below 0.001:

```python
few = ids[:, :5]
print((llama_logits(few, model, llama_parts, plain(llama_parts)) - network(few)).abs().max())
```

<details><summary>Hint</summary>

Cutting into heads takes two steps: `y.reshape(B, T, -1, d)` splits the columns, and `.transpose(1, 2)` brings the heads in front of the positions. The `-1` lets one helper serve for 9 heads and for 3. To join them, undo the two steps in the opposite order.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "llama_logits", "locked": false, "schema_version": 3, "solution": true, "task": false}
def llama_logits(ids, model, parts, attend):
    ### BEGIN SOLUTION
    B, T = ids.shape
    x = model.E[ids]
    for number, layer in enumerate(model.layers):
        h = parts.rms_norm(x, layer["input_layernorm"], model.eps)
        q, k, v = (
            (h @ layer[matrix].T).reshape(B, T, -1, model.head_width).transpose(1, 2)
            for matrix in ("q_proj", "k_proj", "v_proj")
        )
        x = x + attend(number, q, k, v).transpose(1, 2).reshape(B, T, -1) @ layer["o_proj"].T
        h = parts.rms_norm(x, layer["post_attention_layernorm"], model.eps)
        x = x + parts.swiglu(h, layer["gate_proj"], layer["up_proj"], layer["down_proj"])
    return parts.rms_norm(x, model.gain, model.eps) @ model.E.T
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "llama_logits-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("llama_logits", llama_logits)

# %% nbgrader={"grade": true, "grade_id": "llama_logits-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `llama_logits` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered
from lmcourse.exercises.toy_llamas import some_llama

rng = hidden.rng("llama_logits")
real = np.array(numbered(hidden.real_sentences(1, longest=8)))
hidden.compare(
    "llama_logits",
    llama_logits,
    edge_cases=[
        some_llama(rng, np.array([[0, 1, 0]]), 0, 2, 1, 2),
        some_llama(rng, np.array([[2], [0], [1]]), 1, 1, 1, 3),
    ],
    random_cases=hidden.random_cases("llama_logits", 5),
    real_text=[some_llama(rng, real, 2, 4, 2, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Switch it on

Most people run this model with the package `transformers`. We give the same 200 tokens to it and to your five functions, and compare all the logits: nearly ten million numbers.
"""

# %% tags=["demo"]
my_answers = {
    "rms_norm": rms_norm,
    "swiglu": swiglu,
    "rotary": rotary,
    "grouped_attention": grouped_attention,
    "llama_logits": llama_logits,
}
mine = yours(**my_answers, seconds=90)
parts = parts_of(mine)
my_logits = mine.llama_logits(ids, model, parts, plain(parts))


@torch.no_grad()
def logits_by_transformers(model_name):
    print("Loading transformers, which takes a while…\n")
    _, theirs = pretrained.load(model_name, "AutoModelForCausalLM")
    return theirs.float()(ids).logits  # their copy of the weights is freed on return


instead = "We compare with the course's own network."
expected = (
    pretrained.if_available(logits_by_transformers, pretrained.SMOLLM, instead) if smollm else None
)
judge = "the course's network" if expected is None else "transformers"
expected = network(ids) if expected is None else expected
difference = float((my_logits - expected).abs().max())
print(f"{name} ({mine.whose}) against {judge}, on {my_logits.numel():,} logits")
print(
    f"from {expected.min():.0f} to {expected.max():.0f}. The largest difference is {difference:.5f}.\n"
)

for start in ["Romeo and Juliet was written by William", "Water boils at 100 degrees", "for i in"]:
    logits = mine.llama_logits(torch.tensor([tokeniser.encode(start)]), model, parts, plain(parts))
    best = logits[0, -1].softmax(0).topk(3)
    guesses = [f"{tokeniser.decode([i])!r} {p:.2f}" for p, i in zip(best.values, best.indices)]
    print(f"{start:>40} →", ",  ".join(guesses))

# %% tags=["demo", "claim"]
assert difference < 1e-3
if smollm:
    assert judge == "transformers" and 9.5e6 < my_logits.numel() < 1e7
    assert guesses[0].startswith("' range'")

# %% [markdown]
r"""
They differ only by rounding. There is nothing more to this model than what you have written: everything that it knows about Shakespeare, water and Python is in the numbers.

### Take it apart

Since the code is yours, you can change it. We swap one part at a time, and measure the loss on the passage.
"""

# %% tags=["demo"]
widgets.ask("shifted_text")


# %% tags=["demo"]
def bits_per_token(model, parts):
    logits = mine.llama_logits(ids, model, parts, plain(parts))
    return float(torch.nn.functional.cross_entropy(logits[0, :-1], ids[0, 1:])) / math.log(2)


def centred_norm(x, gain, eps):
    return parts.rms_norm(x - x.mean(-1, keepdim=True), gain, eps)


def relu_gate(x, W_gate, W_up, W_down):
    return ((x @ W_gate.T).relu() * (x @ W_up.T)) @ W_down.T


def one_group(queries, keys, values, mask):
    return parts.grouped_attention(queries, keys.mean(1, True), values.mean(1, True), mask)


changes = {
    "as published": {},
    "every position plus 1,000": {"rotary": lambda x, at, base: parts.rotary(x, at + 1000, base)},
    "the mean subtracted in each norm": {"rms_norm": centred_norm},
    "every position doubled": {"rotary": lambda x, at, base: parts.rotary(x, 2 * at, base)},
    "no positions": {"rotary": lambda x, at, base: x},
    "ReLU in place of SiLU": {"swiglu": relu_gate},
    "the key-value heads averaged into one": {"grouped_attention": one_group},
}
losses = {
    label: bits_per_token(model, parts_of(mine, **change))
    for label, change in tqdm(changes.items(), "Scoring", leave=False)
}

fig, ax = plt.subplots(figsize=(8, 3.3))
bars = ax.barh(list(losses), list(losses.values()), color=["C1"] + ["C0"] * (len(losses) - 1))
ax.bar_label(bars, fmt="%.2f", padding=3)
ax.axvline(math.log2(config.vocab_size), color="grey", linestyle=":", label="guessing evenly")
ax.set(xlabel="bits per token (lower is better)", title=f"{name} ({mine.whose})")
ax.margins(x=0.1)
ax.invert_yaxis()
ax.grid(axis="y", visible=False)
fig.legend(loc="outside lower right")
plt.show()

# %% tags=["demo", "claim"]
published, shifted, centred, doubled, unplaced, with_relu, averaged = losses.values()
assert abs(shifted - published) < 1e-3
if smollm:
    assert published < centred < published + 0.2 and doubled > published + 0.3
    assert 1.8 < unplaced / published < 2 and with_relu > unplaced
    assert abs(averaged - math.log2(config.vocab_size)) < 0.5

# %% [markdown]
r"""
Shifting the text changes nothing, while doubling the distances does harm, and with no positions the loss nearly doubles. Subtracting the mean matters little, as the small means of section 2 led us to expect.

The last two bars are a warning. ReLU is never more than 0.28 from SiLU, yet it wrecks the model, and with its heads averaged the model does no better than a guess. Nothing crashed in any of these runs. A slip in a model's code gives no error, only a worse model, which is why we compared logits.

### Written question 1 · What do the bars show?

A friend looks at this chart and says: "So SiLU is far better than ReLU, and a model with one head of keys and values cannot work." Does the chart show that? Say what it does show, and describe an experiment that would test one of the two claims fairly.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "what_the_bars_show", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
No. The weights were trained with SiLU and with three heads, and every layer has come to rely on exactly what those parts give it. The chart shows only that these weights do not survive a change of part. A network trained with ReLU would probably be hurt just as much by being given SiLU.

A fair test trains two networks from the start, one with each part, of the same size, on the same tokens for the same number of steps, and with the learning rate tuned for each. Then compare their losses on held-out text. The difference is likely to be small, so use several seeds, to see whether it is more than noise.

**Rubric.**

- 1 point: The weights were fitted to the published parts, so the chart shows dependence, and not which part is better.
- 1 point: A fair test trains a model with each part, and compares them on held-out text.
- 1 point: Something that makes it fair or sure, such as equal size, data or tuning, or several seeds.
### END SOLUTION
"""

# %% [markdown]
r"""
## 6. The key-value cache

To write, we run the model on the text so far, choose a token from the last position's logits, add it to the text, and run the model again. The hundredth token then costs a pass over a hundred tokens, and we throw away the logits of 99.

That is waste. Under a causal mask no token sees a later one, so a new token changes nothing at the earlier positions, in any layer. And all that it needs from them is their keys and values. So keep those, in a **key-value cache** for each layer, and run the model on the new tokens alone.
"""

# %% [markdown]
r"""
<!-- lecture: cache -->
![On the left, without a cache, the five tokens 'We must act now to' make five queries and five keys, and a triangle of scores. On the right, the keys and values of the first three are kept. Only 'now' and 'to', at positions 3 and 4, make queries. 'Now' sees the three kept keys and its own, and 'to' sees all five.](diagram:cache)
"""

# %% [markdown]
r"""
Two things need care. The new tokens do not stand at position 0: they go on from the kept ones. And their mask is the *bottom* rows of the triangle. A key's position never changes, so we turn it once, and keep it turned.

### Exercise 6 · Attention with a cache

Write `cached_attention(queries, keys, values, kept, base, parts)`, for one layer.

- `queries` $(B, H, T, d)$, `keys` and `values` $(B, G, T, d)$ belong to $T \ge 1$ new tokens, and are not turned yet.
- `kept` is `None` at the start of a text. Later it is a pair: the turned keys and the values of the $P$ earlier tokens, each $(B, G, P, d)$.
- Each new token sees all the kept tokens, and the new ones up to and including itself.

Return `(result, (all_keys, all_values))`. The result has the shape of `queries`. The pair is the next call's `kept`, with the new tokens after the old. Use `parts.rotary`, with this `base`, and `parts.grouped_attention`.

For example, here one token is kept, so the new query and key turn by 1 radian. The result is about `[4.19, 5.81]`, all the keys are about `[[1, 0], [0.54, 0.84]]`, and all the values `[[10, 0], [0, 10]]`, each with further axes in front:

```python
east, north = torch.tensor([[[[1.0, 0.0]]]]), torch.tensor([[[[0.0, 1.0]]]])
cached_attention(east, east, 10 * north, (east, 10 * east), 100.0, llama_parts)
```

<details><summary>Hint</summary>

Start from `plain` in section 5. Find $P$ first, which is 0 if nothing is kept. The new tokens' positions are `torch.arange(P, P + T)`, and all the keys' positions are `torch.arange(P + T)`. The mask compares the two.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "cached_attention", "locked": false, "schema_version": 3, "solution": true, "task": false}
def cached_attention(queries, keys, values, kept, base, parts):
    ### BEGIN SOLUTION
    P = 0 if kept is None else kept[0].shape[2]
    T = queries.shape[2]
    positions = torch.arange(P, P + T)
    keys = parts.rotary(keys, positions, base)
    if kept is not None:
        keys, values = (torch.cat(both, dim=2) for both in zip(kept, (keys, values)))
    mask = torch.ones(T, P + T, dtype=torch.bool).tril(P)
    result = parts.grouped_attention(parts.rotary(queries, positions, base), keys, values, mask)
    return result, (keys, values)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "cached_attention-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("cached_attention", cached_attention)

# %% nbgrader={"grade": true, "grade_id": "cached_attention-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `cached_attention` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_step

rng = hidden.rng("cached_attention")
hidden.compare(
    "cached_attention",
    cached_attention,
    at_the_start=[some_step(rng, 1, 1, 1, 1, 0, 2), some_step(rng, 2, 4, 2, 3, 0, 4)],
    random_cases=hidden.random_cases("cached_attention", 6),
    several_after_several=[some_step(rng, 2, 6, 2, 3, 5, 4)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Your `llama_logits` needs no change. It only gets another `attend`, which remembers, and which uses the layer's number to find that layer's cache. Now for a race: both go on greedily from the same 64 tokens.
"""

# %% tags=["demo"]
mine = yours(**my_answers, cached_attention=cached_attention, seconds=90)
parts = parts_of(mine)


def remembering(parts):
    cache = {}

    def attend(number, queries, keys, values):
        kept = cache.get(number)
        result, cache[number] = mine.cached_attention(
            queries, keys, values, kept, config.rope_theta, parts
        )
        return result

    return attend


def write(prompt, count, with_cache=True, rng=None, temperature=1.0, k=None):
    """Yields each new token: the likeliest, or with an `rng` a drawn one."""
    attend = remembering(parts) if with_cache else plain(parts)
    unread = list(prompt)
    for _ in range(count):
        logits = mine.llama_logits(torch.tensor([unread]), model, parts, attend)
        token = generation.choose(logits[0, -1], rng, temperature, k)
        yield token
        unread = [token] if with_cache else [*unread, token]


written, seconds = {}, {}
for label, with_cache in [("without a cache", False), ("with a cache", True)]:
    written[label], seconds[label] = [], []
    start = time.perf_counter()
    for token in tqdm(write(passage[:64], 32, with_cache), label, total=32, leave=False):
        written[label].append(token)
        seconds[label].append(time.perf_counter() - start)
    print(f"{label:>15}, {seconds[label][-1]:5.2f} s: {tokeniser.decode(written[label])!r}")

fig, ax = plt.subplots(figsize=(7, 3.2))
for (label, times), style in zip(seconds.items(), ["s--", "o-"]):
    ax.plot(range(1, 33), times, style, label=label)
gain = seconds["without a cache"][-1] / seconds["with a cache"][-1]
ax.set(xlabel="tokens written", ylabel="seconds so far")
ax.set_title(f"{name} ({mine.whose}): {gain:.1f} times as fast")
ax.legend()
plt.show()

# %% tags=["demo", "claim"]
assert written["with a cache"] == written["without a cache"]
assert written["with a cache"] == list(generation.generate(network, passage[:64], 32))
assert (sum(range(64, 96)), 64 + 31) == (2544, 95)

# %% [markdown]
r"""
The text is the same, token for token: a cache is no approximation. Both pay alike for the first token, when they read the whole **prompt**, the text that they are to go on from. After that, the longer the text grows, the more the cache saves.

Now let it write freely, with the temperature and top-k of notebook 07. Try openings of your own.
"""

# %% tags=["demo"]
opening = "The most surprising thing about the octopus is"
tokens = write(tokeniser.encode(opening), 60, rng=np.random.default_rng(0), temperature=0.7, k=40)
print(opening, end="")
for text in tokeniser.stream(tokens):
    print(text, end="", flush=True)

# %% [markdown]
r"""
It is fluent, and you should not believe a word of it. This is a small model, and it was trained to write what is likely.

## 7. What a token costs

Something in the race does not add up. Without the cache, the model read $64 + 65 + \dots + 95 = 2{,}544$ tokens, and with it only 95. That is 27 times less work, and the clock showed a far smaller gain.
"""

# %% tags=["demo"]
widgets.ask("sixteen_tokens")


# %% tags=["demo"]
def seconds_for(count):
    start = time.perf_counter()
    network(ids[:, :count])
    return time.perf_counter() - start


print("tokens in one pass    time of the pass    time for each token")
for count in tqdm([1, 4, 16, 64], "Timing", leave=False):
    taken = 1000 * min(seconds_for(count) for _ in range(3))
    print(f"{count:18}{taken:17.0f} ms{taken / count:20.1f} ms")

# %% [markdown]
r"""
A token has three costs.

<!-- lecture: costs -->
| cost | rule | SmolLM2, at 4 bytes a number |
|---|---|---|
| arithmetic | a multiplication and an addition for each weight | 270 million operations |
| fetching the weights | all of them, once in each pass, however many tokens it has | 538 MB |
| the cache | 2 × layers × $G$ × $d$ numbers, which every later token reads | 46 kB |

(The download was half that size, as the file has 2 bytes a number. Attention's own arithmetic comes on top. It grows with the text, and equals the rest at about 4,000 tokens.)

The weights are far too many to stay inside the processor, so each pass fetches them from memory. On one token, each weight makes that journey to be used just once, and the processor mostly waits. With many tokens it is used many times. (The time may jump between 1 token and 4, as torch changes from one routine to another. Watch the last column.) **Writing a token is limited by memory, and reading a long prompt by arithmetic.** That is one reason why services charge more for a token that is written than for one of your prompt, and it is why they write many people's texts in one batch.
"""

# %% tags=["demo", "claim"]
assert (
    round(costs.operations(shape, 0) / 1e7) == 27
    and round(4 * costs.weights_read(shape) / 1e6) == 538
)
assert round(4 * costs.numbers_kept(shape) / 1e3) == 46
assert (
    costs.operations(shape, 3800) < 2 * costs.operations(shape, 0) < costs.operations(shape, 4000)
)

# %% tags=["demo"]
widgets.cost_of_a_token()

# %% [markdown]
r"""
### Optional: fewer bits

If bytes are the cost, use fewer. A weight has 32 bits here, but does it need seven digits? To **quantise** a row of a matrix, choose a step, called its **scale**, and store each weight as the nearest whole number of steps.

With $b$ bits, we use the whole numbers from $-m$ to $m$, where $m = 2^{b-1} - 1$. The scale is chosen so that the weight that is largest in size just fits. With 3 bits, $m = 3$:

| row | scale | in steps | stored | stands for |
|---|---|---|---|---|
| 0.9, −0.5, 0.1 | 0.9 / 3 = 0.3 | 3, −1.67, 0.33 | 3, −2, 0 | 0.9, −0.6, 0 |
| −6, 3.2, 1.4 | 6 / 3 = 2 | −3, 1.6, 0.7 | −3, 2, 1 | −6, 4, 2 |

Had both rows shared the scale 2, the first would have become all zeros.

### Exercise 7 · Quantise (optional)

Write `quantise(W, bits)`, which returns the pair `(whole, scales)` for a matrix `W`, with `bits` from 2 to 8. `whole` has the shape of `W` and the dtype `torch.int8`. `scales` has shape (rows, 1), so that `whole * scales` is close to `W`. A row of zeros gets the scale 1. An exact half may be rounded either way.

For example, `quantise(torch.tensor([[0.9, -0.5, 0.1], [-6.0, 3.2, 1.4]]), 3)` follows the table, and returns `([[3, -2, 0], [-3, 2, 1]], [[0.3], [2.0]])`.

<details><summary>Hint</summary>

`.amax(dim=1, keepdim=True)` gives each row's maximum. `.to(torch.int8)` cuts fractions off, so round before it. The demo has 106 million weights for you, so avoid a loop over them.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "quantise", "locked": false, "schema_version": 3, "solution": true, "task": false}
def quantise(W, bits):
    ### BEGIN SOLUTION
    scales = W.abs().max(dim=1, keepdim=True).values / (2 ** (bits - 1) - 1)
    scales[scales == 0] = 1
    return torch.round(W / scales).to(torch.int8), scales
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "quantise-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("quantise", quantise)

# %% nbgrader={"grade": true, "grade_id": "quantise-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `quantise` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_rounding

rng = hidden.rng("quantise")
hidden.compare(
    "quantise",
    quantise,
    edge_cases=[
        (np.array([[-0.7, 0.2, 0.5], [0.0, 0.0, 0.0], [0.1, 4.0, -2.9]]), 2),
        (np.array([[0.003]]), 4),
    ],
    random_cases=hidden.random_cases("quantise", 6),
    eight_bits=[some_rounding(rng, 4, 4, 8)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
We round every matrix of every layer, and score the passage again. The control has one scale for each whole matrix.
"""

# %% tags=["demo"]
rounder = yours(quantise=quantise, seconds=30)


def rounded(W, bits, by_row):
    if W.ndim == 1:  # a gain: there are too few to matter
        return W
    whole, scales = rounder.quantise(W if by_row else W.reshape(1, -1), bits)
    return (whole * scales).float().reshape(W.shape)


def loss_with(bits, by_row):
    layers = [{key: rounded(W, bits, by_row) for key, W in layer.items()} for layer in model.layers]
    return bits_per_token(replace(model, layers=layers), parts)


by_bits = {
    bits: (loss_with(bits, True), loss_with(bits, False))
    for bits in tqdm([8, 6, 4], "Rounding", leave=False)
}
print(
    f"{name}, rounded by {rounder.whose}. Unrounded, the loss is {losses['as published']:.2f} bits per token.\n"
)
print("bits a weight    a scale for each row    one for the matrix")
for bits, (each_row, one_scale) in by_bits.items():
    print(f"{bits:13}{each_row:24.2f}{one_scale:22.2f}")

# %% tags=["demo", "claim"]
if smollm:
    assert round(sum(W.numel() for layer in model.layers for W in layer.values()) / 1e6) == 106
    assert abs(by_bits[8][0] - published) < 0.03 and 1 < by_bits[4][0] - published < 1.5
    zeros = [(rounded(W, 4, False) == 0).float().mean() for W in model.layers[15].values()]
    assert np.median(zeros) > 0.5
    assert all(row < one for row, one in by_bits.values()) and by_bits[4][1] > math.log2(49152)

# %% [markdown]
r"""
At 8 bits, a quarter of the bytes, next to nothing is lost. At 4 bits the model is clearly worse, and with one scale it is destroyed: a few large weights set the step, and most of the others round to 0. So real 4-bit formats have a scale for every few dozen weights.

We turned the whole numbers back into floats, so we measured the damage, and saved no time. The gain needs a matrix product that reads the small numbers directly.

## 8. Beam search

Greedy decoding takes the likeliest token at each step, but that need not lead to the likeliest *text*. A good first token may have only poor continuations. We cannot try every text, as there are 49,152 ways to go on at each step.

**Beam search** is the compromise. Keep a few texts, the **beam**. At each step, extend every one of them by every token, and of all those longer texts keep the likeliest few. Here it is with three tokens, called 0, 1 and 2, and a beam of width 2:
"""

# %% [markdown]
r"""
<!-- lecture: beams -->
![From the start, tokens 0, 1 and 2 have probabilities 0.5, 0.4 and 0.1, and token 2 is dropped. After 0, the three longer texts have 0.15, 0.18 and 0.17. After 1, they have 0.2, 0.008 and 0.192. Greedy decoding ends at the text 0, 1 with 0.18. The beam keeps 1, 0 with 0.2 and 1, 2 with 0.192.](diagram:beams)
"""

# %% [markdown]
r"""
Both survivors come from the same parent. A width of 1 is greedy decoding, and a wider beam may still miss the best text. As always, we add log probabilities in place of multiplying.

### Exercise 8 · Beam search

Write `beam_search(next_log_probs, width, steps)`, which starts from the empty text and takes `steps` steps, perhaps none. A text is a list of ids. `next_log_probs(texts)` takes a list of texts of one length, and returns a tensor of shape (number of texts, $V$), with the log probability of each next token after each text.

Return the last beam: a list of pairs `(text, log probability)`, best first. It has `width` pairs, or all the texts if there are fewer. No token ends a text, and there are no ties.

For example, this call follows the picture, and returns about `[([1, 0], -1.61), ([1, 2], -1.65)]`:

```python
table = {(): [0.5, 0.4, 0.1], (0,): [0.3, 0.36, 0.34], (1,): [0.5, 0.02, 0.48]}
beam_search(lambda texts: torch.tensor([table[tuple(text)] for text in texts]).log(), 2, 2)
```

<details><summary>Hint</summary>

Start from `[([], 0.0)]`. Ask about all the beam's texts in one call, so that they share one reading of the weights. No text can have more than `width` children among the winners, so `row.topk(min(width, len(row)))` finds all that are worth listing. It returns their values and their ids, and `.tolist()` makes plain numbers of those.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "beam_search", "locked": false, "schema_version": 3, "solution": true, "task": false}
def beam_search(next_log_probs, width, steps):
    ### BEGIN SOLUTION
    beam = [([], 0.0)]
    for _ in range(steps):
        longer = []
        for (text, total), row in zip(beam, next_log_probs([text for text, _ in beam])):
            values, tokens = row.topk(min(width, len(row)))
            for value, token in zip(values.tolist(), tokens.tolist()):
                longer.append((text + [token], total + value))
        beam = sorted(longer, key=lambda pair: pair[1], reverse=True)[:width]
    return beam
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "beam_search-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("beam_search", beam_search)

# %% nbgrader={"grade": true, "grade_id": "beam_search-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `beam_search` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_tree

rng = hidden.rng("beam_search")
# A beam of 2 drops token 0, which begins the best text. Both its winners begin with token 1.
trap = {(): [0.3, 0.34, 0.36], (0,): [0.97, 0.02, 0.01], (1,): [0.04, 0.45, 0.51]}
trap[(2,)] = [0.31, 0.33, 0.36]
hidden.compare(
    "beam_search",
    beam_search,
    edge_cases=[({}, 2, 0), (some_tree(rng, 2, 2), 5, 2), (some_tree(rng, 3, 3), 1, 3)],
    random_cases=hidden.random_cases("beam_search", 6),
    a_narrow_beam=[(trap, 2, 2), (some_tree(rng, 4, 2), 3, 2)],
)
### END HIDDEN TESTS

# %% tags=["demo"]
widgets.ask("wider_beam")

# %% [markdown]
r"""
From here on we use the course's `network`. It is the model that you wrote, with a cache that can follow the texts of a beam. The control is what the president really said next.
"""

# %% tags=["demo"]
searcher = yours(beam_search=beam_search, seconds=45)
speech = sotu.transcript(2024)
sentence = "Tonight I come to the same Chamber to address the Nation."
prompt = tokeniser.encode(sentence)
said = tokeniser.encode(speech.partition(sentence)[2][:300])[:24]

found = {}
for width in tqdm([1, 4, 16], "Searching", leave=False):
    found[f"width {width}"] = searcher.beam_search(Continuations(network, prompt), width, 24)[0]
log_probs = network(torch.tensor([prompt + said]))[0, len(prompt) - 1 : -1].log_softmax(1)
found["the president"] = said, log_probs[range(24), said].sum()

print(f"{name}, searched by {searcher.whose}, with each text's log probability.\n\n{sentence}")
for label, (text, log_prob) in found.items():
    print(f"{label:>14} {float(log_prob):6.1f}  {tokeniser.decode(text)!r}")

# %% tags=["demo", "claim"]
greedy, middling, wide, real = (float(log_prob) for _, log_prob in found.values())
assert list(found["width 1"][0]) == list(generation.generate(network, prompt, 24))
if smollm:
    assert real + 20 < greedy < middling < wide and wide > greedy + 10
    assert found["width 16"][1] - found["width 1"][1] > math.log(200_000)
    assert tokeniser.decode(found["width 16"][0]).count("I come to the same Chamber") == 2

# %% [markdown]
r"""
The search works: the widest beam finds a text that is hundreds of thousands of times as likely as the greedy one. And that text is useless. The likeliest thing to say is what has just been said, and the real speech is far less likely than any of the three.

So beam search is for tasks where the input pins the answer down, such as translating or transcribing speech. For open writing, models draw their tokens.

## 9. Let an N-gram guess

Section 7 showed that one pass on several tokens is cheaper than a pass for each. But a writer has only one new token at a time, unless somebody guesses the next few.

In **speculative decoding**, a cheap model writes a **draft** of a few tokens. The network reads them all in one pass, which gives its own choice at each of those places. We keep the guesses for as long as they were right. At the first wrong one we take the network's token, and cut the rest out of the cache.
"""

# %% [markdown]
r"""
<!-- lecture: draft -->
![The text ends in 'of', and the N-gram guesses 'the United States'. One pass of the network reads all four tokens. Its own choices after them are 'the', 'United', 'Nations' and 'of'. The first two match the guesses, and the third does not, so the text gains 'the United Nations'. The fourth follows a wrong guess and is dropped.](diagram:draft)
"""

# %% [markdown]
r"""
Every pass yields at least one token, and the text is exactly what the network would have written alone. A bad draft can only waste time.

Our cheap model is a trigram table like the one that you wrote in notebook 03, counted on the network's tokens. It makes up to three guesses, and stops at a context that it has never seen. We try it twice: counted on seven speeches, to go on with a speech, and counted on nothing but the prompt, for a task that is mostly copying. In the output, a bar `|` ends each pass.
"""

# %% tags=["demo"]
speeches = [tokeniser.encode(sotu.transcript(year)) for year in range(2010, 2017)]
code = '''def mean(numbers):
    """Return the mean of a list, or None if the list is empty."""
    if len(numbers) == 0:
        return None
    return sum(numbers) / len(numbers)

# The same function, with type hints:
def mean(numbers: list[float]) ->'''
tasks = {
    "A speech, with a draft from other speeches": (prompt, speeches),
    "Code, with a draft from the prompt itself": (tokeniser.encode(code), [tokeniser.encode(code)]),
}

passes = {}
for task, (opening, texts) in tqdm(tasks.items(), "Writing", leave=False):
    drafter = NGramDraft(texts, order=3, V=config.vocab_size)
    start = time.perf_counter()
    alone = list(generation.generate(network, opening, 40))
    halfway = time.perf_counter()
    passes[task] = list(speculate(network, drafter, opening, 40, guesses=3))
    end = time.perf_counter()
    print(f"{task} ({name})\n\n" + "|".join(map(tokeniser.decode, passes[task])).strip())
    print(f"\n    alone: 40 passes, {halfway - start:.2f} s")
    print(f"    with the draft: {len(passes[task])} passes, {end - halfway:.2f} s")
    print(f"    the same tokens: {sum(passes[task], []) == alone}\n")

# %% tags=["demo", "claim"]
for task, (opening, _) in tasks.items():
    assert sum(passes[task], []) == list(generation.generate(network, opening, 40))
if smollm:
    on_speech, on_code = map(len, passes.values())
    assert on_speech > 30 and on_code < 20

# %% [markdown]
r"""
On the speech the trigram is seldom right, and it saves few passes. Each pass now has up to four tokens, which on a CPU is not free, so on our machine this was *slower* than writing alone. On the code it saves over half of the passes, and there it was faster. Speculation pays when the draft is often right, and most where there is arithmetic to spare, as on a GPU.

### When the tokens are drawn

So far both models were greedy. Now let the draft be drawn from the N-gram's distribution $q$, while the text must follow the network's distribution $p$. We could draw from $p$ too, and keep the guess if the two agree. That is correct, but wasteful: in the table below they agree only 38% of the time.

There is a better rule. **Keep a guess $x$ with probability $p(x) / q(x)$**, or always if that is 1 or more. See what that delivers:

<!-- lecture: owed -->
| token | $p$: wanted | $q$: guessed | kept with probability | so guessed and kept | still owed |
|---|---|---|---|---|---|
| 0 | 0.4 | 0.1 | 1 | 0.1 | 0.3 |
| 1 | 0.4 | 0.8 | 0.5 | 0.4 | 0 |
| 2 | 0.2 | 0.1 | 1 | 0.1 | 0.1 |

Now 60% of the guesses are kept, and no token gets more than its due. The other 40% of the time we refuse the guess, and that is exactly the total of what is still owed, which for each token is $\max(p - q, 0)$. So we then **draw from what is owed**, scaled to sum to 1: here $(0.75, 0, 0.25)$. In all, token 0 comes out with probability $0.1 + 0.4 \times 0.75 = 0.4$. Every token gets just its $p$, whatever $q$ was.

### Exercise 9 ★ · Verify a draft

Write `verify_draft(draft, q, p, draws)`, which returns the list of ids that the text gains.

- `draft` is a list of $k$ guesses, perhaps none. Guess $i$ was drawn from `q[i]`, and `p[i]` is the network's distribution for the same place. `q` is a numpy array of shape $(k, V)$. `p` has one row more, for the place after the whole draft.
- `draws` is a list of $k + 1$ random numbers in $[0, 1)$, and your only source of chance.

Go through the guesses in order. Guess $i$ is kept if `draws[i]` is strictly below its ratio of $p$ to $q$. At the first that is refused, draw one token from what is owed at that place, and stop. If none is refused, draw one more token from the last row of `p`.

Either way, that one token is picked by the *last* of the `draws`, as in notebook 01: it is the first id at which the running total of the probabilities is above the draw. After `from lmcourse.categorical import draw`, the call `draw(dict(enumerate(probs)), u)` does that for the draw `u`.

For example, here the first guess is kept. The second is refused, as 0.8 is not below 0.5. Then 0.7 picks token 0 from $(0.75, 0, 0.25)$, and the call returns `[0, 0]`:

```python
q = np.array([[0.1, 0.8, 0.1], [0.1, 0.8, 0.1]])
p = np.array([[0.4, 0.4, 0.2], [0.4, 0.4, 0.2], [0.1, 0.1, 0.8]])
verify_draft([0, 1], q, p, [0.9, 0.8, 0.7])
```
"""


# %% nbgrader={"grade": false, "grade_id": "verify_draft", "locked": false, "schema_version": 3, "solution": true, "task": false}
def verify_draft(draft, q, p, draws):
    ### BEGIN SOLUTION
    gained, owed = [], p[-1]
    for i, guess in enumerate(draft):
        if draws[i] >= p[i, guess] / q[i, guess]:
            owed = np.maximum(p[i] - q[i], 0)
            break
        gained.append(guess)
    totals = np.cumsum(owed / owed.sum())
    return gained + [int(np.sum(totals <= draws[-1]))]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "verify_draft-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("verify_draft", verify_draft)

# %% nbgrader={"grade": true, "grade_id": "verify_draft-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `verify_draft` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_llamas import some_draft

rng = hidden.rng("verify_draft")
q = np.array([[0.125, 0.125, 0.625, 0.125]] * 2)
p = np.array([[0.375, 0.25, 0.25, 0.125], [0.0, 0.5, 0.0, 0.5], [0.25, 0.25, 0.25, 0.25]])
hidden.compare(
    "verify_draft",
    verify_draft,
    edge_cases=[
        some_draft(rng, 0, 5, sure=0),
        ([0, 2], q, p, [0.99, 0.0, 0.0]),  # a token of probability 0 never comes out
        ([3, 1], q, p, [0.99, 0.99, 0.8]),
    ],
    random_cases=hidden.random_cases("verify_draft", 10),
    every_outcome_of_a_guess=[
        ([2], q[:1], p[::2], [test / 100, last / 100])
        for test in (17, 37, 43, 97)
        for last in range(3, 100, 10)
    ],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, put it to work in a cell of your own. Leave out `verify=`, and you get the wasteful rule to compare with. The texts will differ, so count the passes over several seeds.

```python
drafter = NGramDraft(speeches, order=3, V=config.vocab_size)
rng = np.random.default_rng(0)
gains = list(speculate(network, drafter, prompt, 40, verify=verify_draft, rng=rng))
print(len(gains), "passes:", "|".join(map(tokeniser.decode, gains)))
```

## What you have learnt

<!-- lecture: summary -->
- A modern model is the Transformer of notebook 12 with four parts changed: RMSNorm, a gated feed-forward network, rotary positions, and keys and values that heads share.
- Published weights work only with exactly their own code, and a slip raises no error. Compare logits with a trusted program.
- A key-value cache lets a model read each token once. It changes no output, and it costs memory for every token of every text.
- Writing is slow because each pass reads all the weights for one token. Batches, fewer bits and drafts all get more from each byte that is read.
- Beam search finds likelier text, which is not the same as better text.

<!-- lecture: what_is_left -->
**What is left.** Ask this model a question, and it may well reply with another question, since that is how many web pages go on. It continues documents, and nothing has taught it to be of use to you. In [notebook 15](15_assistants.ipynb) you give it the further training that makes an assistant.

**Further reading**

- Ben Allal and others (2025), *SmolLM2: when smol goes big*, on this model's family and what it was trained on.
- Zhang and Sennrich (2019), *Root mean square layer normalization*, and Shazeer (2020), *GLU variants improve Transformer*.
- Su and others (2021), *RoFormer: enhanced Transformer with rotary position embedding*.
- Ainslie and others (2023), *GQA: training generalized multi-query Transformer models from multi-head checkpoints*.
- Holtzman, Buys, Du, Forbes and Choi (2020), *The curious case of neural text degeneration*, on why the likeliest text is bad.
- Leviathan, Kalman and Matias (2023), *Fast inference from Transformers via speculative decoding*.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
