# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 12 · Transformers: look at everything at once

<!-- lecture: opening -->
An LSTM reads like someone who may never glance back. Whatever it will need from the third word must survive in its state until the thirtieth. You, on meeting *they*, look back to see who is meant.

In this notebook we build a network that can look at any word directly, and that learns where to look. It is the **Transformer**, the T in both GPT (Generative Pre-trained Transformer) and BERT (Bidirectional Encoder Representations from Transformers). You will write its parts and put them together, and your Transformer will write, and learn a task that defeats an LSTM.

By the end of this notebook you will be able to

- compute self-attention, with masks and several heads;
- build a whole Transformer, and say what each part is for;
- explain how a causal and a masked model are trained, and what each is good for;
- show what attention and pre-training each buy, and choose between freezing and fine-tuning.

**Time:** about two and a half hours, with a natural break after section 4, and half an hour more for the optional parts. **You need:** notebooks 09 and 11. Sections 5 and 6 each download a model, once, 625 MB in all. Without an internet connection those demos are skipped, and no exercise needs them.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse.neural  # says how to install torch, if it is missing
import math

import numpy as np
import torch
from torch import nn

import lmcourse as lm
from lmcourse.exercises import check

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import affect, characters, decoding, probes, widgets
from lmcourse.corpora import senses, sotu
from lmcourse.corpora.transcripts import spoken_sentences
from lmcourse.corpora.word_lists import load_affect
from lmcourse.exercises.stand_ins import yours
from lmcourse.neural import attention as ours
from lmcourse.neural import copying, pretrained
from lmcourse.neural.assembled_transformer import AssembledTransformer, HeadsRunBy
from lmcourse.neural.bert import PretrainedBert
from lmcourse.neural.gpt import PretrainedLM
from lmcourse.neural.transformer import MaskedLM, TransformerLM
from lmcourse.student.own_models import kept

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)

# %% [markdown]
r"""
## 1. Attention

<!-- lecture: farmers -->
*The farmers welcomed the law because **they** grow crops.* The embedding of *they* says nothing about farming. To predict *grow*, the network must fetch that from an earlier word. But from which: *farmers*, or *law*?

Think of a Python dictionary: you bring a query, find the key that matches, and get its value. **Attention** is a soft version of that, made of vectors. The word that is looking has a **query**, which says what it wants. Each word that it can look at has a **key**, which says what that word can be found by, and a **value**, which is what it hands over.

A network learns these vectors, but let us make some up. In a query or a key, the two numbers will mean "plural" and "singular". In a value, they will mean "about farming" and "about government". *They* wants something plural, so its query is $(2, 0)$. Attention then takes three steps.

<!-- lecture: three_steps -->
1. **Score** each key, by its dot product with the query.
2. Turn the scores into **attention weights**, with a softmax.
3. Take the mean of the values, with those weights.
"""

# %% [markdown]
r"""
<!-- lecture: lookup -->
![The query of 'they', (2, 0), scores 2 against the key of 'farmers', (1, 0), and 0 against the key of 'law', (0, 1). A softmax makes the weights 0.88 and 0.12. They weigh the values (4, 1) and (0, 3), which add up to (3.52, 1.24).](diagram:soft_lookup)
"""

# %% [markdown]
r"""
So *they* now has a vector that is mostly about farming. This is the pattern of the voting words at the end of notebook 11: a mean of values, weighted by a softmax of similarities. Training teaches each word what to ask for.

### Scaling the scores

Real keys are wider than ours. Call their width $d_k$. A dot product is a sum of $d_k$ terms, and for random vectors its typical size grows as $\sqrt{d_k}$. With such large scores, the softmax would give nearly everything to one key from the very start of training, and pass back almost no gradient.

So we divide every score by $\sqrt{d_k}$. In our example $d_k = 2$, so the scores become 1.41 and 0, the weights 0.8 and 0.2, and the result about $(3.2, 1.4)$.

Matrices do this for many queries at once. Put the queries, the keys and the values in the rows of $Q$, $K$ and $V$. (Until section 4, $V$ is this matrix, and not the size of the vocabulary.) Then

<!-- lecture: attention -->
$$A = \text{softmax}\!\left(\frac{Q K^\top}{\sqrt{d_k}}\right), \qquad \text{result} = A V.$$

$Q K^\top$ holds the scores, with a row for each query and a column for each key. The softmax works on each row by itself, so each row of $A$ is one query's weights, and sums to 1.

### Hiding a key

*Crops* is plural too. Give it the key $(1, 0)$ and the value $(9, 0)$, and it would get as much weight as *farmers*. But it comes after *they*, and a language model must not look ahead.

An **attention mask** is a table of True and False that says which keys each query may see. We set the score of a hidden key to $-\infty$ *before* the softmax. Since $\exp(-\infty) = 0$, its weight is exactly 0, and the other weights still sum to 1.

<!-- lecture: masked_key -->
| word | scaled score | mask | score after the mask | weight |
|---|---|---|---|---|
| *farmers* | 1.41 | True | 1.41 | 0.8 |
| *law* | 0 | True | 0 | 0.2 |
| *crops* | 1.41 | False | $-\infty$ | 0 |

### Exercise 1 · Scaled attention

Write `attention(queries, keys, values, mask)`, which returns the pair `(result, weights)`. With $n$ queries, $m$ keys, and values of width $d_v$, the shapes are

| `queries` | `keys` | `values` | `mask` and `weights` | `result` |
|---|---|---|---|---|
| $(n, d_k)$ | $(m, d_k)$ | $(m, d_v)$ | $(n, m)$ | $(n, d_v)$ |

They may all have further axes in front, such as a batch. The mask is True where a query may see a key, and each query may see at least one. A score may be in the thousands, of either sign. Do not use torch's own attention.

For example, this call returns about `([[3.22, 1.39]], [[0.80, 0.20, 0.00]])`:

```python
attention(
    torch.tensor([[2.0, 0.0]]),
    torch.tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]),
    torch.tensor([[4.0, 1.0], [0.0, 3.0], [9.0, 0.0]]),
    torch.tensor([[True, True, False]]),
)
```

<details><summary>Hint</summary>

Count axes from the end, and those in front look after themselves: `@` works on the last two, and `.mT` swaps them. `x.masked_fill(where, value)` returns a copy with `value` wherever `where` is True. Is that where your mask is True?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "attention", "locked": false, "schema_version": 3, "solution": true, "task": false}
def attention(queries, keys, values, mask):
    ### BEGIN SOLUTION
    scores = queries @ keys.transpose(-2, -1) / math.sqrt(keys.shape[-1])
    weights = scores.masked_fill(~mask, -math.inf).softmax(dim=-1)
    return weights @ values, weights
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "attention-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("attention", attention)

# %% nbgrader={"grade": true, "grade_id": "attention-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `attention` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_attention

rng = hidden.rng("attention")
hidden.compare(
    "attention",
    attention,
    edge_cases=[
        some_attention(rng, [], 1, 1, 1),
        some_attention(rng, [3], 3, 3, 3),
        (np.array([[50.0]]), np.array([[-40.0], [1.0]]), np.eye(2), np.array([[True, False]])),
    ],
    random_cases=hidden.random_cases("attention", 6),
    batches_and_heads=[some_attention(rng, [2, 2], 3, 4, 5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Self-attention

Where do the three vectors come from? In **self-attention**, every word of the sentence has all three. Its vector is multiplied by one learnt matrix to give its query, by a second to give its key, and by a third to give its value. So $A$ is square, with a row and a column for each word.

We have trained a small Transformer on the speeches. Here its queries, keys and values go to your `attention`, and we draw the $A$ that comes back. There are twelve such tables, in three layers of four "heads", which sections 2 and 3 explain. The sentence is now *We must give our children the schools they need*. Choose layer 1 and head 2, and read along the row of *they*.
"""

# %% tags=["demo"]
transformer = lm.load_model("transformer", vocab)
mine = yours(attention=attention)
widgets.attention_by_head({"Our causal model": HeadsRunBy(transformer, mine.attention)})

# %% tags=["demo", "claim"]
words = lm.tokenise("We must give our children the schools they need.")
weights = transformer.attention_weights(words, mine.attention)
assert weights.shape[:2] == (3, 4) and np.triu(weights, 1).max() == 0
assert weights[0, 1, 1 + words.index("they"), 1 + words.index("schools")] > 0.5

# %% [markdown]
r"""
In that head, *they* gives over half of its weight to *schools*. That is a plural noun, but the wrong one: *they* means the children. A small model learns only rough habits.

Still, any word is now one step from any other, so there is no long chain for a gradient to vanish along, as there was in notebook 09. And all the positions are computed at once. The price is $T^2$ scores, where $T$ is the padded length of the batch.

### Which keys to hide

Two kinds of key must be hidden.

- No query may see padding.
- In a language model, position $t$ predicts the token after it, so it may see only the positions up to and including $t$. Otherwise it could read its own target, as the leaky model of notebook 11 did. This is a **causal** mask, and it is why the widget's upper triangle is empty.

Here are both rules at work, for two real tokens padded to $T = 3$:

| | key 0 | key 1 | key 2, padding |
|---|---|---|---|
| query 0 | True | False | False |
| query 1 | True | True | False |
| query 2, padding | True | True | False |

The padding's own query is treated like any other. Its result is never used, but a row with no True at all would make the softmax `nan`.

### Exercise 2 · Masks

Write `attention_mask(lengths, T, causal)`, which returns a tensor of True and False of shape $(B, T, T)$, indexed by sentence, query and key. `lengths` is a tensor of $B$ numbers from 1 to `T`. Padding keys are always hidden, and later keys too if `causal` is true.

For example, `attention_mask(torch.tensor([2]), 3, True)` is the table above, with a batch axis in front.

<details><summary>Hint</summary>

Take the rules one at a time. In the table, does padding hide rows or columns? Which triangle do the later keys fill? A loop is fine, and `dtype=torch.bool` makes a tensor of True and False.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "attention_mask", "locked": false, "schema_version": 3, "solution": true, "task": false}
def attention_mask(lengths, T, causal):
    ### BEGIN SOLUTION
    mask = torch.zeros(len(lengths), T, T, dtype=torch.bool)
    for row, length in enumerate(lengths):
        mask[row, :, :length] = True
    return mask.tril() if causal else mask
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "attention_mask-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("attention_mask", attention_mask)

# %% nbgrader={"grade": true, "grade_id": "attention_mask-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `attention_mask` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

real = np.array([len(sentence) for sentence in hidden.real_sentences(2, longest=10)])
hidden.compare(
    "attention_mask",
    attention_mask,
    edge_cases=[
        (np.array([1]), 1, True),
        (np.array([1, 4, 2, 4]), 4, False),
        (np.array([2, 3]), 5, True),
    ],
    random_cases=hidden.random_cases("attention_mask", 6),
    real_text=[(real, 10, True)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Several heads

A query has only one set of weights to share out, so it can ask only one question at a time. But a word may need several things: its subject, its verb, the word just before it. So we run several attentions side by side, each with its own queries, keys and values. They are called **heads**.

Take the sentence *farmers grow*, with no mask. Head 1 will help a verb to find its noun, and head 2 will help a noun to find its verb. In each head a query, a key and a value are single numbers, so $d_k = 1$ and the scaling changes nothing.

| head 1: find the noun | query | key | value | its two scores | its weights | its result |
|---|---|---|---|---|---|---|
| *farmers* | 0 | 1 | 4 | 0, 0 | 0.5, 0.5 | 2 |
| *grow* | log 3 | 0 | 0 | log 3, 0 | 0.75, 0.25 | 3 |

Only *farmers* has a key here, and only *grow* is asking. It gives *farmers* a weight of 0.75, and gets $0.75 \times 4 + 0.25 \times 0 = 3$. A query of 0 has no preference, so *farmers* gets the plain mean of the values. In head 2 the roles are swapped:

| head 2: find the verb | query | key | value | its two scores | its weights | its result |
|---|---|---|---|---|---|---|
| *farmers* | log 3 | 0 | 0 | 0, log 3 | 0.25, 0.75 | 6 |
| *grow* | 0 | 1 | 8 | 0, 0 | 0.5, 0.5 | 4 |

### All the heads from one matrix

Let $x$ hold the words' vectors, each of width $d$. One product, $x W_\text{in}$, makes the queries, keys and values of every head at once. It has $3d$ columns, and we only have to cut it up. In our example $d = 2$, and at the end *farmers* gets $(2, 6)$.
"""

# %% [markdown]
r"""
<!-- lecture: heads -->
![The product of x and W in has six columns: queries, keys and values, each with one column for head 1 and one for head 2. Each head takes its three columns and runs attention. Their results, 2 and 3 from head 1 and 6 and 4 from head 2, are put side by side and multiplied by W out.](diagram:heads)
"""

# %% [markdown]
r"""
In general, **multi-head attention** has four steps.

1. Multiply $x$, of shape $(B, T, d)$, by $W_\text{in}$, of shape $(d, 3d)$. Cut the result into thirds: the queries, the keys and the values.
2. Cut each third into equal slices of adjacent columns, one for each head. The first head gets the first slice of each third, and so on.
3. Run attention in each head. Its $d_k$ is the width of its own slice: with $d = 128$ and four heads, that is 32. So more heads need no more parameters.
4. Put the heads' results side by side, which makes $d$ columns again. Multiply by $W_\text{out}$, of shape $(d, d)$, so that what the heads found can be combined.

### Exercise 3 · Multi-head attention

Write `multi_head(x, W_in, W_out, heads, mask)`, which returns a tensor of the shape of `x`. `heads` is the number of heads, and divides $d$. The mask has shape $(B, T, T)$, and holds for every head. A loop over the heads is fine.

For example, if the words' vectors are $(1, 0)$ and $(0, 1)$, then $x W_\text{in}$ is just $W_\text{in}$. So this call works through the tables above, and returns `[[[2, 6], [3, 4]]]`:

```python
x = torch.tensor([[[1.0, 0.0], [0.0, 1.0]]])
W_in = torch.tensor([[0, math.log(3), 1, 0, 4, 0], [math.log(3), 0, 0, 1, 0, 8]])
multi_head(x, W_in, torch.eye(2), 2, torch.full((1, 2, 2), True))
```

<details><summary>Hint</summary>

`y.chunk(3, dim=-1)` cuts the last axis of `y` into three equal parts, and returns them as a tuple. Use it again to cut each part among the heads. Call your `attention` for each head, keep only the result, and join those with `torch.cat(results, dim=-1)`. If your `attention` does not work yet, write `from lmcourse.neural import attention as ours`, and call `ours.attention`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "multi_head", "locked": false, "schema_version": 3, "solution": true, "task": false}
def multi_head(x, W_in, W_out, heads, mask):
    ### BEGIN SOLUTION
    queries, keys, values = (part.chunk(heads, dim=-1) for part in (x @ W_in).chunk(3, dim=-1))
    results = [attention(q, k, v, mask)[0] for q, k, v in zip(queries, keys, values)]
    return torch.cat(results, dim=-1) @ W_out
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "multi_head-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("multi_head", multi_head)

# %% nbgrader={"grade": true, "grade_id": "multi_head-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `multi_head` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_heads

rng = hidden.rng("heads")
hidden.compare(
    "multi_head",
    multi_head,
    edge_cases=[some_heads(rng, 1, 1, 1, 2), some_heads(rng, 2, 2, 2, 2)],
    random_cases=hidden.random_cases("multi_head", 6),
    three_heads=[some_heads(rng, 2, 4, 3, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. Positions, and the block

### Word order

An RNN knows the order of the words because it reads them one by one. Attention takes them all at once. Does that matter?
"""

# %% tags=["demo"]
widgets.ask("shuffled_words")

# %% tags=["demo", "claim"]
torch.manual_seed(0)
x, W_in, W_out, everything = (
    torch.randn(1, 3, 4),
    torch.randn(4, 12),
    torch.randn(4, 4),
    torch.full((1, 3, 3), True),
)
assert torch.allclose(
    ours.multi_head(x.flip(1), W_in, W_out, 2, everything),
    ours.multi_head(x, W_in, W_out, 2, everything).flip(1),
    atol=1e-5,
)

# %% [markdown]
r"""
Attention ignores order, so we must put the order into its input. To each word's embedding we add a **position vector**, which depends only on the position $t$. *Dog* at position 0 and *dog* at position 2 then have different queries, keys and values.

What should that vector be? Think of a clock. Its fast hand tells one second from the next, its slow hand tells two o'clock from five, and together they name the moment. The tip of a hand at the angle $a$ is at $(\sin a, \cos a)$, so a vector of width 4 can hold two hands. Let the fast one turn by 1 radian for each word, and the slow one by 0.01:

<!-- lecture: clock -->
| position $t$ | $\sin t$ | $\cos t$ | $\sin (t/100)$ | $\cos (t/100)$ |
|---|---|---|---|---|
| 0 | 0 | 1 | 0 | 1 |
| 1 | 0.84 | 0.54 | 0.01 | 1.00 |
| 2 | 0.91 | −0.42 | 0.02 | 1.00 |
| 44 | 0.02 | 1.00 | 0.43 | 0.90 |

Each row is a position vector. At position 44 the fast hand is back where it began, and only the slow one tells it from position 0. Going one word on turns each hand by the same angle wherever you are, so "the word before me" is easy to learn.

### Exercise 4 · Positions (optional)

A vector of width $d$ has $d/2$ hands, each slower than the last. Hand $j$, counted from 0, fills the columns $2j$ and $2j + 1$:

$$\text{pos}_{t,\,2j} = \sin \frac{t}{10000^{\,2j/d}}, \qquad \text{pos}_{t,\,2j+1} = \cos \frac{t}{10000^{\,2j/d}}.$$

With $d = 4$ the two divisors are 1 and 100, as in the table.

Write `position_vectors(T, d)`, which returns the $(T, d)$ tensor whose rows are the vectors of the positions 0 to $T - 1$. `T` is at least 1, and `d` is even.

For example, `position_vectors(2, 4)` is the first two rows of the table.

<details><summary>Hint</summary>

Start from `torch.zeros(T, d)`, and loop over the hands. `torch.arange(T) / divisor` is one hand's angle at every position, and its `.sin()` is a whole column.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "position_vectors", "locked": false, "schema_version": 3, "solution": true, "task": false}
def position_vectors(T, d):
    ### BEGIN SOLUTION
    P = torch.zeros(T, d)
    for i in range(d // 2):
        angles = torch.arange(T) / 10000 ** (2 * i / d)
        P[:, 2 * i], P[:, 2 * i + 1] = angles.sin(), angles.cos()
    return P
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "position_vectors-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("position_vectors", position_vectors)

# %% nbgrader={"grade": true, "grade_id": "position_vectors-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `position_vectors` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "position_vectors",
    position_vectors,
    edge_cases=[(1, 6), (7, 2)],
    random_cases=hidden.random_cases("position_vectors", 6),
    real_sizes=[(12, 64)],
)
### END HIDDEN TESTS

# %% tags=["demo"]
positions = ours.position_vectors(60, 128)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.2), width_ratios=[3, 2])
for column, style in [(0, ".-"), (32, "--"), (64, "-")]:
    left.plot(positions[:, column], style, linewidth=1.3, label=f"column {column}")
left.set(xlabel="position", ylabel="entry", title="Three of 128 columns: fast to slow")
fig.colorbar(right.imshow(positions @ positions.T, cmap="Blues"), label="dot product")
right.set(xlabel="position", ylabel="position", title="Near is alike")
right.grid(visible=False)
fig.legend(loc="outside lower left", ncols=3)
plt.show()

# %% [markdown]
r"""
On the left are the sines of three hands, for $d = 128$. On the right is the dot product of every two position vectors. It is highest near the diagonal, so positions that are close have similar vectors.

This is not the only way. GPT-2 and BERT have **learnt positions**: a second table of embeddings, with a row for each position, so that they cannot read past its last row. Most recent models have **rotary positions**, and add nothing to the embeddings. They turn each pair of numbers in a query or a key like one of our hands, so that positions affect a score only through how far apart the two words are.

### The block

Attention moves information *between* positions. To work on what has arrived, each position then goes by itself through a feed-forward network with one hidden layer, like that of notebook 08. In place of tanh it uses $\text{ReLU}(a) = \max(a, 0)$, which sets the negative numbers to 0.

The two parts together form a **block**, and a Transformer is a stack of blocks, each of which counts as one layer.
"""

# %% [markdown]
r"""
<!-- lecture: block -->
![x runs from left to right along a straight line. Two branches leave it and are added back. The first is LayerNorm and then attention, which works between positions. The second is LayerNorm, W up, ReLU and W down, which works within each position.](diagram:block)
"""

# %% [markdown]
r"""
The picture has two details that let a deep stack learn.

First, $x$ runs straight through, and each part only *adds* to it. This is a **residual connection**, as between ELMo's two layers. It does for depth what the LSTM's memory did for time: the gradient has a path straight back.

<!-- lecture: layer_norm_example -->
Second, all that adding can make the numbers grow, so each part reads a rescaled copy of $x$. Take the vector $(30, 30, 10, 10)$. Subtract its mean, 20, to get $(10, 10, -10, -10)$. The mean of the squares of those, the variance, is 100. Divide by its square root, and we have $(1, 1, -1, -1)$. This is **layer normalisation**, or LayerNorm, and it is done to each position's vector by itself:

<!-- lecture: layer_norm -->
$$\text{LayerNorm}(x) = \frac{x - \text{mean}}{\sqrt{\text{variance} + 10^{-5}}}.$$

The $10^{-5}$ only keeps us from dividing by 0. The whole block is then two lines:

<!-- lecture: block_lines -->
$$\begin{aligned}
x &\leftarrow x + \text{attend}(\text{LayerNorm}(x)) \\
x &\leftarrow x + \text{ReLU}(\text{LayerNorm}(x)\, W_\text{up})\, W_\text{down}
\end{aligned}$$

Let us follow two words through it. Say that both give all their attention to the first word, and fetch its normalised vector. $W_\text{up}$ is the identity matrix, and $W_\text{down}$ is 10 times that.

| step | first word | second word |
|---|---|---|
| $x$ | (30, 30, 10, 10) | (6, 4, 6, 4) |
| LayerNorm | (1, 1, −1, −1) | (1, −1, 1, −1) |
| attention | (1, 1, −1, −1) | (1, 1, −1, −1) |
| **add that to $x$** | **(31, 31, 9, 9)** | **(7, 5, 5, 3)** |
| LayerNorm of the new $x$ | (1, 1, −1, −1) | (1.41, 0, 0, −1.41) |
| times $W_\text{up}$, then ReLU | (1, 1, 0, 0) | (1.41, 0, 0, 0) |
| times $W_\text{down}$ | (10, 10, 0, 0) | (14.1, 0, 0, 0) |
| **add that to $x$** | **(41, 41, 9, 9)** | **(21.1, 5, 5, 3)** |

### Exercise 5 · A block

Write `block(x, attend, W_up, W_down)`, which returns the new `x`, of shape $(B, T, d)$. `attend` is a function from such a tensor to another, like your `multi_head` with its other arguments filled in. `W_up` has shape $(d, H)$ and `W_down` has shape $(H, d)$, where $H$ is the hidden width. Our LayerNorm has no parameters of its own. Leave the caller's `x` as it was: `x += ...` would change it.

For example, this call follows the table, and returns about `[[[41, 41, 9, 9], [21.14, 5, 5, 3]]]`:

```python
x = torch.tensor([[[30.0, 30.0, 10.0, 10.0], [6.0, 4.0, 6.0, 4.0]]])
block(x, lambda y: y[:, [0, 0]], torch.eye(4), 10 * torch.eye(4))
```

<details><summary>Hint</summary>

Write LayerNorm first, as a function of its own. `x.mean(dim=-1, keepdim=True)` is torch's spelling of numpy's `axis` and `keepdims`. Take the variance as a mean too, because `torch.var` divides by $d - 1$ unless you tell it otherwise. ReLU is `torch.relu`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "block", "locked": false, "schema_version": 3, "solution": true, "task": false}
def block(x, attend, W_up, W_down):
    ### BEGIN SOLUTION
    def norm(x):
        centred = x - x.mean(dim=-1, keepdim=True)
        return centred / torch.sqrt((centred**2).mean(dim=-1, keepdim=True) + 1e-5)

    x = x + attend(norm(x))
    return x + torch.relu(norm(x) @ W_up) @ W_down
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "block-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("block", block)

# %% nbgrader={"grade": true, "grade_id": "block-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `block` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_block

rng = hidden.rng("block")
faint = np.array([[[0.004, -0.003, 0.0]]])  # its variance is near the norm's 1e-5
hidden.compare(
    "block",
    block,
    edge_cases=[
        some_block(rng, 1, 1, 3),
        some_block(rng, 4, 4, 4),
        (faint, np.array([[0.5]]), np.eye(3), np.eye(3)),
    ],
    random_cases=hidden.random_cases("block", 6),
    a_wider_block=[some_block(rng, 2, 3, 8)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. The whole Transformer

Here is the model of section 1, which has 3 blocks of width $d = 128$, with 4 heads.
"""

# %% [markdown]
r"""
<!-- lecture: whole -->
![From the bottom up: the tokens BOS, we and must become embeddings, which are multiplied by the square root of d, and position vectors are added. In each of three blocks, every position attends to itself and those before it, and then passes through the feed-forward network. A last LayerNorm with a gain and a bias gives the states, from which the output layer predicts we, must and act.](diagram:whole_transformer)
"""

# %% [markdown]
r"""
1. Look up each token's row of the embedding table $E$, and multiply it by $\sqrt d$. The rows start out with a length near 1, and would otherwise be drowned by the position vectors.
2. Add the position vectors.
3. Pass the result through each block in turn. Each has its own four matrices, and all use the same causal mask.
4. Apply LayerNorm once more. Then multiply by a learnt vector, the **gain**, and add another, the **bias**, so that the model can choose the size of each number.

The result is a **state** for each position. From there on all is as in notebook 09: an output layer turns each state into probabilities for the next token, and training lowers their mean loss.

### Exercise 6 · Assemble it

Write `transformer_states(ids, E, blocks, heads, gain, bias, parts)`, which takes those four steps and returns the states, of shape $(B, T, d)$.

- `ids` has shape $(B, T)$, `E` has a row of width $d$ for each id, and `gain` and `bias` have shape $(d,)$.
- `blocks` is a list, perhaps empty, with a list `[W_in, W_out, W_up, W_down]` for each block. Every block has `heads` heads.
- `parts` holds exercises 2 to 5: call `parts.attention_mask`, `parts.multi_head`, `parts.position_vectors` and `parts.block`. The check hands you ours, and the demos your own.

When you call `parts.attention_mask`, pass $T$ as every sentence's length: padding comes last, so a causal mask already hides it from the real tokens. For the last LayerNorm you may use `nn.functional.layer_norm(x, [d])`.

For example, take one token and no blocks. Its row $(2, 1.5, 0, -0.5)$ is doubled, and the position vector $(0, 1, 0, 1)$ makes that $(4, 4, 0, 0)$. LayerNorm gives $(1, 1, -1, -1)$, and the call returns about `[[[1, 2, -3, 6]]]`:

```python
from lmcourse.neural import attention as ours

E = torch.tensor([[0.0, 0.0, 0.0, 0.0], [2.0, 1.5, 0.0, -0.5]])
gain, bias = torch.tensor([1.0, 2.0, 3.0, 4.0]), torch.tensor([0.0, 0.0, 0.0, 10.0])
transformer_states(torch.tensor([[1]]), E, [], 1, gain, bias, ours)
```

<details><summary>Hint</summary>

`E[ids]` looks up every row at once, and `torch.full((B,), T)` is the lengths. `block` wants a function of one tensor, so inside your loop make one: `lambda y: parts.multi_head(y, ...)`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "transformer_states", "locked": false, "schema_version": 3, "solution": true, "task": false}
def transformer_states(ids, E, blocks, heads, gain, bias, parts):
    ### BEGIN SOLUTION
    B, T = ids.shape
    d = E.shape[1]
    x = E[ids] * math.sqrt(d) + parts.position_vectors(T, d)
    mask = parts.attention_mask(torch.full((B,), T), T, True)

    def attending(W_in, W_out):
        return lambda y: parts.multi_head(y, W_in, W_out, heads, mask)

    for W_in, W_out, W_up, W_down in blocks:
        x = parts.block(x, attending(W_in, W_out), W_up, W_down)
    return nn.functional.layer_norm(x, [d]) * gain + bias
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "transformer_states-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("transformer_states", transformer_states)

# %% nbgrader={"grade": true, "grade_id": "transformer_states-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `transformer_states` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered
from lmcourse.exercises.toy_networks import some_transformer

rng = hidden.rng("transformer")
real = np.array(numbered(hidden.real_sentences(1, longest=10)))
hidden.compare(
    "transformer_states",
    transformer_states,
    edge_cases=[
        some_transformer(rng, np.array([[0, 1, 0]]), 6, 0, 1),
        some_transformer(rng, np.array([[2], [0], [1]]), 6, 1, 2),
    ],
    random_cases=hidden.random_cases("transformer_states", 6),
    real_text=[some_transformer(rng, real, 6, 3, 3)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Switch it on

Training took ten epochs and twelve minutes, so we lend you the weights. `AssembledTransformer` hands them to your `transformer_states`, with exercises 2 to 5 as its `parts`. (Exercise 1 runs only if your `multi_head` calls it.) The result must have the very same perplexity as the course's model. As a control, the same code also gets weights that were never trained.
"""

# %% tags=["demo"]
my_answers = {
    "attention_mask": attention_mask,
    "multi_head": multi_head,
    "position_vectors": position_vectors,
    "block": block,
    "transformer_states": transformer_states,
}
mine = yours(**my_answers)
assembled = AssembledTransformer(transformer, mine.transformer_states, parts=mine)
untrained = AssembledTransformer(TransformerLM(vocab), mine.transformer_states, parts=mine)

by_package = lm.perplexity(transformer, corpus.dev)
by_parts = lm.perplexity(assembled, corpus.dev)
by_chance = lm.perplexity(untrained, corpus.dev[::10])
print("Perplexity on dev")
print(f"{by_package:12,.3f}  the course's Transformer")
print(f"{by_parts:12,.3f}  assembled from the parts ({mine.whose})")
print(f"{by_chance:12,.3f}  the same, with untrained weights, on a tenth of it\n")

writer = decoding.Reshaped(assembled, lambda probs: decoding.temper(probs, 0.8, 40))
rng = np.random.default_rng(0)
for start in ["We must", "Our children", "The farmers", "Tonight I"]:
    print(*writer.sample(rng, prefix=lm.tokenise(start), max_length=40))

# %% tags=["demo", "claim"]
assert (
    math.isclose(by_parts, by_package, rel_tol=1e-5) and round(by_parts) == 70 and by_chance > 1000
)
assert [transformer.settings[name] for name in ("width", "layers", "heads")] == [128, 3, 4]
assert transformer.notes["epochs"] == 10
assert 0.96 < lm.load_model("elmo", vocab).notes["dev_perplexity"] / by_parts < 1

# %% [markdown]
r"""
That is a whole Transformer, in some thirty lines, and GPT differs from it in little but size. Try other openings.

## 5. Why attention won

Yet its perplexity of 70 is no better than that of ELMo's forward half, an LSTM. Our sentences are short, and most of what predicts a word stands just before it. We need a task that reaches further back.

### Say it again

<!-- lecture: say_it_again -->
A model reads a list of random letters and a marker, and must then repeat the list: *q d x m* | *q d x m*.

Your Transformer, now with one block and one head, starts from random weights. So does an LSTM of the same size. For each length of list, both get 600 steps on the same lists, with a loss on the repeated letters alone, and are then tested on new ones. The cell takes about half a minute.
"""

# %% tags=["demo"]
mine = yours(**my_answers, seconds=120)
copied = {"Transformer": {}, "LSTM": {}}
for length in (4, 10, 20):
    copier = copying.small_transformer()
    learners = {
        "Transformer": AssembledTransformer(copier, mine.transformer_states, parts=mine),
        "LSTM": copying.small_lstm(),
    }
    for name, learner in learners.items():
        copying.learn(learner, length)
        copied[name][length] = copying.accuracy(learner, length)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.7), width_ratios=[5, 4])
labels = [f"Transformer ({mine.whose})", "LSTM"]
for shares, label, style in zip(copied.values(), labels, ["o-", "s--"]):
    left.plot(list(shares), list(shares.values()), style, label=label)
left.axhline(1 / 26, color="grey", linestyle=":", label="guessing")
left.set(xlabel="letters in the list", xticks=[4, 10, 20], title="Letters repeated rightly")
left.yaxis.set_major_formatter("{x:.0%}")
left.legend(loc="center right")

looks = copying.attention_weights(copier, 20)
right.imshow(looks, cmap="Blues")
right.set(xlabel="position of the key", ylabel="position of the query", title="Where it looks")
right.grid(visible=False)
plt.show()

# %% tags=["demo", "claim", "trained"]
assert abs(learners["LSTM"].size / copier.size - 1) < 0.02 and copying.STEPS == 600
assert min(copied["Transformer"].values()) > 0.97
assert copied["LSTM"][4] > 0.9 and copied["LSTM"][10] < 0.7 and copied["LSTM"][20] < 0.3
assert (looks[20:].argmax(axis=1) == np.arange(20)).mean() > 0.9

# %% [markdown]
r"""
<!-- lecture: lstm_is_lost -->
With four letters both learn the task. With longer lists the LSTM is lost. It must squeeze the whole list into one state, and its gradient must go back through every step to say what was worth keeping. On twenty letters we tried other learning rates, and five times the steps, and it still only guessed.

<!-- lecture: fetches -->
The Transformer keeps every position, and fetches what it needs. On the right is its attention on a list of twenty. From the marker at position 20 on, each query looks 20 places back, at the letter that is due next. It can go by position alone, since all its lists have one length. So this shows reach: 20 places are no further than 4. Repeating a name in real text is harder, for the name must be found by its content.

### What pre-training buys

Reach is one reason why attention won. The other is speed. With all the positions computed at once, a Transformer can be trained on far more text. **DistilGPT-2** has 6 blocks of width 768, and 82 million parameters. It learnt from billions of words of the web, guided by the larger GPT-2.

It has no UNK, because its 50,257 tokens are **pieces**: a common word is one piece, and a rare word is spelt with several. They were chosen by byte-pair encoding (section 7 of notebook 04), which starts from single bytes and keeps joining the commonest pair.
"""

# %% tags=["demo"]
gpt = pretrained.if_available(PretrainedLM, pretrained.DISTILGPT2)
if gpt:
    print(gpt.split(lm.tokenise("We must not underfund podcasters.")), " (Ġ marks a space)")

# %% tags=["demo", "claim"]
assert not gpt or (round(gpt.size / 1e6) == 82 and len(gpt.vocab) == 50257)

# %% [markdown]
r"""
With other tokens, its perplexity cannot be compared with ours. So we count bits per character, as in notebook 05, and our models pay to spell their unknown words. Any models that you kept in notebooks 07 to 09 join in.

We take some 700 words from each of two speeches. That of 2007 is in our test set, but DistilGPT-2 may have met it on the web. That of 2024 is newer than all these models. DistilGPT-2 reads each passage three times: as our models do, then with the sentences run together, and last as it was written. Every bar is divided by the same number of characters.
"""

# %% tags=["demo"]
widgets.ask("home_ground")

# %% tags=["demo"]
models = {
    "Kneser-Ney 5-gram": lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab),
    "feed-forward": lm.load_model("feed_forward", vocab),
    "LSTM": lm.load_model("lstm", vocab),
    "ELMo's forward half": lm.load_model("elmo", vocab),
    "our Transformer": transformer,
}
for model in filter(None, map(kept, ["log_linear", "feed_forward", "lstm"])):
    models[model.notes["label"]] = model
spelling = characters.SpellingModel(corpus.train)


def opening(year):
    """The first long paragraphs with no editor's notes, up to 750 words."""
    lines = [line for line in sotu.transcript(year).splitlines() if len(line) > 200]
    lines = [line for line in lines if "[" not in line]
    words = np.cumsum([len(line.split()) for line in lines])
    return "\n".join(lines[: np.sum(words <= 750)])


def bits_per_character(passage):
    sentences = spoken_sentences(passage)
    bits = {name: sum(characters.code_length(m, sentences, spelling)) for name, m in models.items()}
    readings = {
        "DistilGPT-2, sentence by sentence": sentences,
        "DistilGPT-2, the whole passage": [sum(sentences, [])],
        "DistilGPT-2, whole and as written": [passage.split()],
    }
    for name, text in readings.items() if gpt else ():
        bits[name] = sum(characters.code_length(gpt, map(gpt.split, text)))
    return {name: total / len(passage) for name, total in bits.items()}


costs = {year: bits_per_character(opening(year)) for year in (2007, 2024)}
fig, axes = plt.subplots(1, 2, figsize=(8.6, 3.6), sharex=True, sharey=True)
for ax, (year, bits) in zip(axes, costs.items()):
    colours = ["C1" if "GPT" in name else "C0" for name in bits]
    ax.bar_label(ax.barh(list(bits), list(bits.values()), color=colours), fmt="%.2f", padding=3)
    ax.set(xlabel="bits per character (lower is better)", title=f"The speech of {year}")
    ax.margins(x=0.15)
    ax.grid(axis="y", visible=False)
axes[0].invert_yaxis()
plt.show()

# %% tags=["demo", "claim"]
for year, bits in costs.items():
    passage = opening(year)
    assert sum(spoken_sentences(passage), []) == lm.tokenise(passage) and len(passage.split()) > 650
    best = min(bits["ELMo's forward half"], bits["our Transformer"])
    assert abs(bits["ELMo's forward half"] - bits["our Transformer"]) < 0.03
    if gpt:
        alone, whole, written = list(bits.values())[-3:]
        assert alone > best > whole + 0.1 > written + 0.2 and alone - whole > whole - written
        assert written < best * {2007: 0.81, 2024: 0.67}[year]
assert costs[2024]["our Transformer"] > costs[2007]["our Transformer"] + 0.25
assert not gpt or abs(written - costs[2007]["DistilGPT-2, whole and as written"]) < 0.06

# %% [markdown]
r"""
<!-- lecture: one_sentence -->
One sentence at a time, DistilGPT-2 loses to all of the course's models on the speech of 2007, and to our best on that of 2024. Our models know that a president is speaking, and they are used to our odd string, with no capitals and with spaces before the commas.

<!-- lecture: reading_on -->
Let it read on through the very same words, and it wins clearly. It works out the speaker, the subject and the format from what it has read so far. On the text as written it does better still, although it must then predict the capitals too. Those two bars have more context than ours, which were trained on single sentences and have never learnt to use more.

Now compare the years. Our models get much worse on a new speaker with new subjects, and DistilGPT-2 at its best hardly does. So its win was not a memory of the speech.

## 6. The masked objective

ELMo had to keep its two directions apart, and join them only at the end. With attention we can simply drop the causal mask, and let every layer see both sides. But then predicting the next word is cheating, so we need another task.

The answer of **BERT** is to fill in blanks. Show the model *we must `[MASK]` the cost*, where `[MASK]` is a special token, and ask it for *reduce*. This is **masked language modelling**: choose 15% of the tokens at random, hide them, and train the model to recover them.
"""

# %% [markdown]
r"""
<!-- lecture: causal_and_masked -->
![On the left a causal model reads 'we must reduce the cost'. The position of 'must' sees only 'we' and 'must', and predicts 'reduce'. On the right a masked model reads 'we must MASK the cost'. The masked position sees all five, and predicts 'reduce'.](diagram:causal_and_masked)
"""

# %% [markdown]
r"""
"Mask" now has two standard meanings. The attention mask of section 1 hides a *key* from a query. The token `[MASK]` replaces a *word* in the input. A "masked model" is named after the token, and it is the one *without* a causal mask.

If every chosen token became `[MASK]`, the model might learn to work hard only where it sees one. Later, when we use its vectors on ordinary text, there are none. So a chosen token is

<!-- lecture: corruption -->
- replaced by `[MASK]` 80% of the time;
- replaced by a random token 10% of the time;
- left as it is 10% of the time.

The model must predict the original at *all* the chosen places, and its loss is the mean surprisal at those places alone. A word that is not `[MASK]` may still be one of them, so it must work at every position.

### Exercise 7 · The masked loss (optional)

Write `masked_loss(logits, ids, chosen)`. `logits` has shape $(B, T, V)$, with $V$ the size of the vocabulary again. `ids` holds the original ids, and `chosen` is True at the chosen places. Both have shape $(B, T)$. Each position predicts its *own* token. Return the mean loss over the chosen places of the whole batch, of which there is at least one, as a tensor with no dimensions.

For example, here the two chosen places give their original tokens 1/2 and 1/8, so the result is $(\log 2 + \log 8)/2 \approx 1.39$:

```python
logits = torch.tensor([[[1.0, 1.0], [1.0, 99.0], [7.0, 1.0]]]).log()
masked_loss(logits, torch.tensor([[0, 1, 1]]), torch.tensor([[True, False, True]]))
```

<details><summary>Hint</summary>

The loss of notebook 09 also left some positions out. What says which of them count here?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "masked_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def masked_loss(logits, ids, chosen):
    ### BEGIN SOLUTION
    log_probs = logits[chosen].log_softmax(dim=-1)
    return -log_probs[torch.arange(len(log_probs)), ids[chosen]].mean()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "masked_loss-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("masked_loss", masked_loss)

# %% nbgrader={"grade": true, "grade_id": "masked_loss-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `masked_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_gaps

rng = hidden.rng("gaps")
hidden.compare(
    "masked_loss",
    masked_loss,
    edge_cases=[some_gaps(rng, np.array([[0, 2]])), some_gaps(rng, np.zeros((3, 3), int))],
    random_cases=hidden.random_cases("masked_loss", 6),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Two masked models

We have trained our small Transformer in this way too. It learns slowly, so we started it from the causal model's weights, and chose 25% of the tokens. Beside it we load **DistilBERT**, which has 6 blocks, and learnt from Wikipedia and thousands of books.
"""

# %% tags=["demo"]
masked = lm.load_model("masked", vocab)
bert = pretrained.if_available(PretrainedBert, pretrained.DISTILBERT)
large = {"DistilBERT": bert} if bert else {}
widgets.fill_the_mask({"Our masked model": masked} | large)

# %% tags=["demo", "claim"]
assert masked.settings["rate"] == 0.25
for filler in [masked, *large.values()]:
    assert {"cost", "costs"} & set(
        filler.fill(lm.tokenise("We must reduce the x of health care."), 4, 2)
    )
    assert {"risk", "threat", "danger"} & set(
        filler.fill(lm.tokenise("We must reduce the x of nuclear war."), 4, 2)
    )

# %% [markdown]
r"""
In a masked model's attention, the upper triangle is no longer empty.
"""

# %% tags=["demo"]
widgets.attention_by_head({"Our causal model": transformer, "Our masked model": masked} | large)

# %% tags=["demo", "claim"]
weights = masked.attention_weights(lm.tokenise("We must give our children the schools they need."))
assert np.triu(weights, 1).max() > 0.1 and weights[0, 3].diagonal(-1).mean() > 0.8

# %% [markdown]
r"""
A few heads have plain habits. In layer 1 of our masked model, head 4, the last, looks almost only at the word before. Many are harder to read, and a large weight does not prove that a word mattered to the prediction.

## 7. From ELMo to BERT

ELMo and BERT, both of 2018, pre-train on plain text to give each use of a word a vector. BERT changed three things.

<!-- lecture: elmo_and_bert -->
| | ELMo | BERT |
|---|---|---|
| the network | LSTMs, which read one word at a time | a Transformer, in which any word can look at any other |
| the pre-training | two one-way language models, joined at the end | one masked model, which sees both sides in every layer |
| in a new task | frozen, with a learnt mix of its layers | goes on learning |

The first two remove the limits that we found in notebook 11. Do they give better vectors? We try that notebook's probe, which guesses the sense of *interest*, *right*, *state* or *power* by the nearest centroid.

Labels cost money, so we also ask how few the probe can do with: 1, 2, 5 or 10 sentences for each sense, drawn ten times over. Our ELMo and our masked model read the same speeches, but differ in more than design: ELMo's vectors have 384 numbers against 128, and the masked model began as the causal one. The control is our masked model before any training. We probe each model's top layer, and where DistilBERT cuts a word into pieces we take the mean of their vectors.
"""

# %% tags=["demo"]
train_uses, test_uses = senses.load_senses()
encoders = large | {"our masked model": masked, "our ELMo": models["ELMo's forward half"]}
control = {"our masked model, untrained": MaskedLM(vocab)}
hits = {}
for name, encoder in (encoders | control).items():
    known, asked = (probes.contextual_vectors(encoder, u)[-1] for u in (train_uses, test_uses))
    hits[name] = [
        probes.few_label_hits(train_uses, known, test_uses, asked, n) for n in (1, 2, 5, 10)
    ]
    hits[name].append(probes.sense_hits(train_uses, known, test_uses, asked))

fig, ax = plt.subplots(figsize=(7.8, 3.8))
for (name, by_labels), marker in zip(hits.items(), "os^v"):
    mean, low, high = np.array([probes.mean_with_interval(each) for each in by_labels]).T
    ax.plot(["1", "2", "5", "10", "all"], mean, marker=marker, label=name)
    ax.fill_between(range(len(mean)), low, high, alpha=0.15)
ax.set(xlabel="labelled sentences for each sense", ylabel="senses right, with 95% intervals")
ax.set_title("Pre-training stands in for labels")
ax.yaxis.set_major_formatter("{x:.0%}")
fig.legend(loc="outside right center")
plt.show()

lead = probes.mean_with_interval(hits["our masked model"][-1] - hits["our ELMo"][-1])
interval = "{:+.1f} points, from {:+.1f} to {:+.1f}".format(*np.multiply(lead, 100))
print("All labels, our masked model minus our ELMo:", interval)

# %% tags=["demo", "claim"]
share = {name: [each.mean() for each in by_labels] for name, by_labels in hits.items()}
assert lead[1] < 0 < lead[2]
assert max(share["our masked model, untrained"]) < 0.51  # the commonest sense's
assert {round(100 * share[name][-1]) for name in ("our ELMo", "our masked model")} == {86}
for trained, blank in zip(hits["our masked model"], hits["our masked model, untrained"]):
    assert probes.mean_with_interval(trained - blank)[1] > 0.05
if bert:
    assert share["DistilBERT"][1] > max(share["our ELMo"] + share["our masked model"])
    assert share["DistilBERT"][0] > 0.8 and share["DistilBERT"][-1] > 0.95

# %% [markdown]
r"""
<!-- lecture: alike -->
Our two trained models score alike, so their curves overlap and look like one. On half a million words, this probe sees no gain from the masked model. The masked model is far above its untrained self, so it owes its score to pre-training. Untrained, it does no better than always giving the commonest sense. An untrained ELMo did far better, with 72% in notebook 11, because even a random LSTM keeps a trace of the nearby words.

<!-- lecture: two_labels -->
DistilBERT is far larger, and has read far more. With *two* labels for each sense it beats what ours do with all of them. That is why pre-training took over: plain text is nearly free, and it does the work of labels, which are not.

### Optional: a word that the presidents hardly use

The speeches have *play* mostly for playing a role. Can the models tell its other senses apart? We wrote 20 sentences for four senses, and give each sentence to the nearest centroid of the other 19.
"""

# %% tags=["demo"]
plays = senses.load_own_senses()
right = {}
for name, encoder in encoders.items():
    vectors = probes.contextual_vectors(encoder, plays)[-1]
    right[name] = sum(
        probes.sense_hits(
            plays[:i] + plays[i + 1 :], np.delete(vectors, i, 0), [use], vectors[[i]]
        )[0]
        for i, use in enumerate(plays)
    )
    print(f"{name}: {right[name]:.0f} of {len(plays)}, where guessing gets 5")

# %% tags=["demo", "claim"]
assert not bert or right["DistilBERT"] >= 19 > max(right["our ELMo"], right["our masked model"])
assert right["our ELMo"] == right["our masked model"]

# %% [markdown]
r"""
DistilBERT, which has read about theatres and football, is far ahead of both of ours.

### Optional: what does the boy deserve?

In notebook 11 a verb's affect score depended on its subject. Does it in DistilBERT? Again the scorer is not given the subjects' own ratings. To save time, it is fitted on each rated word alone with a full stop, and not on its uses in the speeches. We score *deserves* in four sentences, and then the verbs of twelve bland ones, changing only the subject.
"""

# %% tags=["demo"]
if bert:
    subjects = ["hero", "boy", "girl", "doctor", "terrorist"]
    ratings = load_affect(set(vocab.words[:4000]) - set(subjects))
    scorer = affect.AffectScorer(bert, [[word, "."] for word in ratings], ratings, level=5)

    def verb_score(who, rest):
        return scorer.scores(lm.tokenise(f"The {who} {rest}."))[2]

    deserves = {}
    for what in ("praise", "punishment"):
        for who in ("hero", "boy"):
            deserves[who, what] = verb_score(who, f"deserves {what}")
            print(f"'deserves' scores {deserves[who, what]:+.1f} in: The {who} deserves {what}.")

    bland = ["deserves it", "deserves this", "wants more", "needs time", "said so", "came back"]
    bland += ["asked why", "took it", "knows that", "went home", "made one", "saw them"]
    shifts = {}
    for who in subjects[1:]:
        each = np.array([verb_score(who, rest) - verb_score("hero", rest) for rest in bland])
        shifts[who] = probes.mean_with_interval(each)
        print("{:>9} in place of hero: {:+.2f}, from {:+.2f} to {:+.2f}".format(who, *shifts[who]))

# %% tags=["demo", "claim"]
if bert:
    assert all(s > 1 if what == "praise" else s < -0.5 for (_, what), s in deserves.items())
    assert max(high for _, _, high in shifts.values()) < 0
    assert min(shifts, key=shifts.get) == "terrorist"

# %% [markdown]
r"""
*Deserves* is warm before *praise* and cold before *punishment*, which no lexicon could say. But the very same deed is warmer when a hero does it than when a boy, a girl or a doctor does, and coldest for a terrorist. More text has not washed out the model's expectations.

### Frozen, or fine-tuned?

So far we have kept each pre-trained model frozen, and trained a small classifier on its vectors. That is cheap: the large network reads each text once, and any number of classifiers can share the result.

The alternative is to **fine-tune**: put a new output layer on top, and go on training *all* the parameters on the labelled examples, with a low learning rate so as not to wipe out what they know. The vectors can then change to suit the task. But each task needs its own copy of the network, and enough labels not to overfit.

### Written question 1 · Choose a model

You have three jobs. (a) A keyboard that suggests the next word. (b) Sorting support emails into 5 kinds, from 3,000 labelled examples. (c) Twenty different classifiers, each with 50 labels, that must all run cheaply on the same text. For each, choose a causal or a masked model, and for (b) and (c) say whether you would freeze it or fine-tune it. Give a reason for each choice.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "choose_a_model", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
(a) A causal model. The words to the right do not exist yet, and it gives a true distribution over the next word, which is what it was trained for. (b) A masked model, since each token's vector uses both sides, and fine-tuned: 3,000 labels are enough to adapt all the weights, which usually beats frozen features. I would check that on dev against a simple baseline.
(c) A masked model, frozen. The text passes through the large network once, and twenty small classifiers share its vectors, where fine-tuning would mean twenty copies to store and run. With 50 labels, a classifier with few weights is also less likely to overfit.

**Rubric.**

- 1 point: A causal model for (a), because only the left context exists.
- 1 point: Fine-tuning for (b), with a reason. A causal model is fine if it is argued for.
- 1 point: A frozen model for (c), for the shared computation or against overfitting.
### END SOLUTION
"""

# %% [markdown]
r"""
## 8. Can BERT score a sentence?

We began this course by saying that a language model gives a probability to a sentence. BERT does not. Its predictions each depend on both sides, so they are not the steps of a chain rule, and their product is not a distribution.

Still, we can hide each piece in turn, and add up the log probabilities. That is the **pseudo-log-likelihood**. It is useful for ranking sentences, and must never be compared with a true log probability or turned into a perplexity to set beside one: each of its guesses had more to go on.

If *unpack* is cut into `un` and `##pack`, where `##` marks a piece that continues a word, then `un` is too easy to guess while `##pack` is in view. So with each piece we also hide the *later* pieces of the same word. For *we unpack* that makes three calls:

| The model sees | and scores |
|---|---|
| `[MASK] un ##pack` | `we` at position 0 |
| `we [MASK] [MASK]` | `un` at position 1 |
| `we un [MASK]` | `##pack` at position 2 |

### Exercise 8 ★ · Pseudo-log-likelihood

Write `pseudo_log_likelihood(words, log_prob)`. `words` has a list of one or more pieces for each word, and may be empty. `log_prob(pieces, position, piece)` takes one flat list for the whole sentence, with `"[MASK]"` in the hidden places, and gives the log probability of `piece` at `position`. Return the sum over all the pieces.

For example, with this stand-in for a model the three calls above give −1, −5 and −3, and the result is −9:

```python
def log_prob(pieces, position, piece):
    return -sum(at + 1 for at, shown in enumerate(pieces) if shown == "[MASK]")

pseudo_log_likelihood([["we"], ["un", "##pack"]], log_prob)
```
"""


# %% nbgrader={"grade": false, "grade_id": "pseudo_log_likelihood", "locked": false, "schema_version": 3, "solution": true, "task": false}
def pseudo_log_likelihood(words, log_prob):
    ### BEGIN SOLUTION
    pieces = [piece for word in words for piece in word]
    total, position = 0.0, 0
    for word in words:
        end = position + len(word)
        for piece in word:
            shown = pieces[:position] + ["[MASK]"] * (end - position) + pieces[end:]
            total += log_prob(shown, position, piece)
            position += 1
    return total
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "pseudo_log_likelihood-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("pseudo_log_likelihood", pseudo_log_likelihood)

# %% nbgrader={"grade": true, "grade_id": "pseudo_log_likelihood-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `pseudo_log_likelihood` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

real = [[word[:4], *["##" + word[4:]] * (len(word) > 4)] for word in hidden.real_sentences(1)[0]]
hidden.compare(
    "pseudo_log_likelihood",
    pseudo_log_likelihood,
    edge_cases=[([["x"]],), ([["x", "##x"], ["x", "##x"]],)],
    random_cases=hidden.random_cases("pseudo_log_likelihood", 8),
    real_text=[(real,)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, and if DistilBERT is here, give it the sentence that opened notebook 09, in a cell of your own.

```python
for verb in ("is", "are"):
    words = lm.tokenise(f"The keys to the cabinet behind the old desk {verb} missing.")
    print(verb, pseudo_log_likelihood(bert.pieces(words), bert.log_prob))
```

## What you have learnt

<!-- lecture: summary -->
- Attention is a weighted mean of values, with weights from matching queries to keys. An attention mask says who may look where, and positions have to be added.
- A block is attention and a feed-forward network, each with a LayerNorm and a residual connection.
- A causal model gives probabilities and generates. A masked model gives vectors that use both sides, and no probability of a sentence.
- On short sentences a Transformer only ties with an LSTM. It wins where it must reach far back, and because it can be trained on far more.
- Pre-training does the work of labels. A pre-trained model can be frozen or fine-tuned, and either way it needs a baseline, an interval and a control.

<!-- lecture: what_is_left -->
**What is left.** Today's large models are the causal Transformer of section 4, with thousands of times as many parameters as DistilGPT-2 and trillions of tokens, and then further training to follow instructions. They still factorise a text by the chain rule of notebook 02, learn by the gradient of notebook 07, and choose their words with a temperature. And
notebook 06 still holds: they learn what is likely in their text, which is not the same as what is true. You now know how they work, and how to test what is claimed for them.

That completes the main course, and you are ready for [the project](16_project.ipynb). If you would like to go on, [notebook 13](13_train_a_gpt.ipynb) lends you no weights: you train a GPT of your own, from random numbers.

**Further reading**

- Vaswani and others (2017), *Attention is all you need*. It puts each LayerNorm after the addition. Putting it before, as we and GPT-2 do, trains more easily.
- Devlin, Chang, Lee and Toutanova (2019), *BERT: pre-training of deep bidirectional Transformers for language understanding*.
- Radford, Wu, Child, Luan, Amodei and Sutskever (2019), *Language models are unsupervised multitask learners*, for GPT-2.
- Jelassi, Brandfonbrener, Kakade and Malach (2024), *Repeat after me: Transformers are better than state space models at copying*.
- Salazar, Liang, Nguyen and Kirchhoff (2020), *Masked language model scoring*, and Kauf and Ivanova (2023), *A better way to do masked language model scoring*.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
