# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 13 · Train a GPT: from random numbers to a writer

<!-- lecture: opening -->
In notebook 12 you wrote a Transformer, and we lent you its weights. This time nothing is lent. You start from random numbers and a pile of speeches, and a few minutes later a GPT of your own is writing. The recipe is the one that trains the largest models, with smaller numbers in it.

By the end of this notebook you will be able to

- turn any text into ids and back, with no unknown word;
- write a GPT, its optimiser and its training loop;
- compare it fairly with models that have other tokens;
- forecast what more text would buy, and say how far to trust the forecast.

This notebook and the next two **go beyond the main course**, which follows two university lectures and is whole at notebook 12.

**Time:** two to three hours, with natural breaks after section 3 and while your model trains, and a little more for the optional parts. **You need:** notebooks 09 and 12, and the idea of byte-pair encoding from the end of 04. Nothing is downloaded.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse.neural  # says how to install torch, if it is missing
import math

import numpy as np
import torch
from torch import nn

import lmcourse as lm
from lmcourse.exercises import check
from lmcourse.neural.attention import block  # which you wrote in notebook 12
from lmcourse.neural.by_hand import clip_gradients  # which you wrote in notebook 09

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import characters, scaling, widgets
from lmcourse.byte_pieces import Tokeniser
from lmcourse.exercises.stand_ins import yours
from lmcourse.neural.drafts import Drafts
from lmcourse.neural.gpt_training import pretrain
from lmcourse.neural.small_gpt import GPT
from lmcourse.student.own_models import keep, kept

widgets.use_course_style()
corpus = lm.load_corpus("sotu")

# %% [markdown]
r"""
## 1. Pieces, and no more UNK

<!-- lecture: bytes -->
Our word models could neither read nor write a word outside their vocabulary. A GPT has no such words, because it starts from what all text is made of. A computer stores text as **bytes**, which are numbers from 0 to 255. In the usual code, UTF-8, *a* is the byte 97, *é* is the two bytes 195 and 169, and a Chinese character takes three. So 256 ids can spell anything.

<!-- lecture: merges -->
One byte at a time is a slow way to read. So we add **merges**, learnt by the byte-pair encoding of notebook 04. Each joins two ids into a new one, and whatever an id spells is called a **piece**. Here are three merges, in the order in which they were learnt:

```python
merges = {(97, 110): 256, (98, 97): 257, (256, 256): 258}  # a n, then b a, then an an
```

To **encode** a word, take its bytes, and make each merge in turn wherever its pair occurs. The order matters. *Banana* begins with *b a*, but by the time of that merge its first *a* has been taken.
"""

# %% [markdown]
r"""
<!-- lecture: banana -->
![The six bytes of 'banana' are 98, 97, 110, 97, 110 and 97. The first merge joins both pairs 97, 110 into 256. The second finds no pair. The third joins the two 256s into 258. The ids are 98, 258 and 97.](diagram:merges)
"""

# %% [markdown]
r"""
### Exercise 1 · Encode

Write `encode_word(word, merges)`, which returns a list of ids. `word` is a string, perhaps empty. `merges` is a dictionary from a pair of ids to their new id, in the order learnt. The new ids rise, but may skip numbers. Each merge works from the left, so with `{(97, 97): 256}` the word `"aaa"` becomes `[256, 97]`.

For example, this returns `[98, 258, 97]`:

```python
encode_word("banana", {(97, 110): 256, (98, 97): 257, (256, 256): 258})
```

<details><summary>Hint</summary>

`list(word.encode("utf-8"))` gives the bytes. For each merge, walk along the ids and build a new list, taking two steps where the pair is and one elsewhere.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "encode_word", "locked": false, "schema_version": 3, "solution": true, "task": false}
def encode_word(word, merges):
    ### BEGIN SOLUTION
    ids = list(word.encode("utf-8"))
    for pair, new_id in merges.items():
        at = 0
        while at < len(ids):
            if tuple(ids[at : at + 2]) == pair:
                ids[at : at + 2] = [new_id]
            at += 1
    return ids
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "encode_word-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("encode_word", encode_word)

# %% nbgrader={"grade": true, "grade_id": "encode_word-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `encode_word` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_gpts import some_merges

words = [" " + word for word in hidden.real_sentences(1)[0]]
learnt = some_merges(hidden.rng("merges"), words, 30)
hidden.compare(
    "encode_word",
    encode_word,
    edge_cases=[
        ("语", {}),
        ("zzzzz", {(122, 122): 270}),
        ("zzzz", {(122, 122): 270, (270, 270): 280}),
        ("xyz", {(121, 122): 260, (120, 121): 261}),
    ],
    random_cases=hidden.random_cases("encode_word", 8),
    real_text=[(word, learnt) for word in words],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
To **decode** ids, undo the merges until only bytes are left, and read those as UTF-8. (This is not the decoding of notebook 07, which chooses what to say.) There is one catch. Merges know nothing of letters, so a piece may end in the middle of *é*, and a model may write half a letter and never finish it. So join all the bytes first, and let a broken letter become the replacement character, �.

### Exercise 2 · Decode (optional)

Write `decode_ids(ids, merges)`, which returns the string that a list of ids spells. Each id is a byte or comes from a merge, and there may be none. End with `bytes(...).decode("utf-8", errors="replace")`, which takes a list of bytes and deals with broken letters.

For example, these return `"café"` and `"caf�!"`:

```python
merges = {(99, 97): 256, (256, 102): 260, (260, 195): 300}
decode_ids([300, 169], merges), decode_ids([300, 33], merges)
```

<details><summary>Hint</summary>

Turn the dictionary round, so that an id gives its pair. The bytes of a merged id are those of its left half, followed by those of its right half.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "decode_ids", "locked": false, "schema_version": 3, "solution": true, "task": false}
def decode_ids(ids, merges):
    ### BEGIN SOLUTION
    halves = {new_id: pair for pair, new_id in merges.items()}

    def spell(token):
        if token not in halves:
            return [token]
        left, right = halves[token]
        return spell(left) + spell(right)

    raw = [byte for token in ids for byte in spell(token)]
    return bytes(raw).decode("utf-8", errors="replace")
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "decode_ids-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("decode_ids", decode_ids)

# %% nbgrader={"grade": true, "grade_id": "decode_ids-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `decode_ids` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "decode_ids",
    decode_ids,
    edge_cases=[
        ([0, 255, 120], {}),
        ([232, 175, 173, 232], {}),
        ([400, 256], {(120, 121): 256, (256, 122): 300, (300, 256): 400}),
    ],
    random_cases=hidden.random_cases("decode_ids", 8),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Now we learn merges from the training speeches, with the `learn_merges` of notebook 04, until there are $V = 4{,}096$ ids. Each word is encoded with a space in front, shown here as `·`, so that the pieces say where words begin. No text holds the byte 0, so that id can be EOS.

A real GPT reads text as it was written. Ours reads the same lower-case, tokenised text as our other models, so that we can compare them.
"""

# %% tags=["demo"]
mine = yours(encode_word=encode_word, decode_ids=decode_ids)
tokeniser = Tokeniser(Tokeniser.learn(corpus.train, 4096).pairs, mine.encode_word, mine.decode_ids)

for line in ["We must cut the deficit.", "Podcasters unfriend Zoë.", "语言"]:
    ids = tokeniser.encode(lm.tokenise(line))
    pieces = [tokeniser.text([token]).replace(" ", "·") for token in ids]
    print(*pieces, "  decodes to:" + tokeniser.text(ids))

stream = tokeniser.stream(corpus.train)
words = sum(map(len, corpus.train))
print(f"\nThe {words:,} training words make a stream of {len(stream):,} ids ({mine.whose}).")

# %% tags=["demo", "claim"]
assert len(tokeniser.vocab) == 4096 and len(tokeniser.encode(["语"])) == 4
assert len(tokeniser.encode(lm.tokenise("We must cut the deficit."))) == 6
assert round(len(stream), -4) == 610_000

# %% [markdown]
r"""
A word that presidents often use is one piece. A new one costs several, and a script that the merges never met costs a piece for each byte. (A byte that is no letter by itself prints as �.) Nothing is unknown, but what is foreign to the training text is expensive.

## 2. From sentences to a stream

Until now each sentence stood alone, and a batch was padded to its longest. A GPT joins the whole text into one **stream**, with EOS between the sentences, and cuts that into **windows** of $T$ pieces. So no work is spent on padding, and the model can learn from the sentence before. $T$ is its **context length**: it never sees further back than that.

Each position of a window predicts the next id of the stream. With a causal mask, one window is $T$ training examples.
"""

# %% [markdown]
r"""
<!-- lecture: windows -->
![A stream of ten ids: EOS, we, must, act, full stop, EOS, it, is, time, full stop. From offset 1 with T = 3, the first window has the inputs 'we must act' and the targets 'must act full stop'. The second has the inputs 'full stop EOS it' and the targets 'EOS it is'. The last three ids make no window, because the last has no target.](diagram:windows)
"""

# %% [markdown]
r"""
A piece at the start of a window has little to go on. So each epoch begins at a new random **offset**, and the cuts fall in other places. Then the windows are shuffled, and dealt into batches.

### Exercise 3 · Cut the windows

Write `cut_windows(stream, T, offset)`, which returns the pair `(inputs, targets)`, two tensors of ids of shape $(n, T)$. `stream` is a tensor with one axis. The first window's inputs start at position `offset`, and each later window starts $T$ positions after the one before. Make as many windows as have all their targets, and drop what is left. There is always room for one.

For example, this has the picture's shape, and returns `[[11, 12, 13], [14, 15, 16]]` and `[[12, 13, 14], [15, 16, 17]]`:

```python
cut_windows(torch.arange(10, 20), 3, 1)
```

<details><summary>Hint</summary>

Work out $n$ first: how many ids from `offset` on have another after them? Then each result is one slice of the stream, reshaped.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "cut_windows", "locked": false, "schema_version": 3, "solution": true, "task": false}
def cut_windows(stream, T, offset):
    ### BEGIN SOLUTION
    rest = stream[offset:]
    n = (len(rest) - 1) // T
    return rest[: n * T].reshape(n, T), rest[1 : n * T + 1].reshape(n, T)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "cut_windows-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("cut_windows", cut_windows)

# %% nbgrader={"grade": true, "grade_id": "cut_windows-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `cut_windows` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered

real = np.array(sum(numbered(hidden.real_sentences(6)), []))
hidden.compare(
    "cut_windows",
    cut_windows,
    edge_cases=[(np.array([7, 3]), 1, 0), (np.arange(9) * 3, 4, 0), (np.arange(9) * 2, 2, 5)],
    random_cases=hidden.random_cases("cut_windows", 6),
    real_text=[(real, 8, 3)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The model

A GPT is the causal Transformer of notebook 12. Ours has 2 blocks of width $d = 128$, with 4 heads and a context length of 64. Three things are new.

**The positions are learnt.** $P$ is a table with a row for each position. We start it from the clock hands of notebook 12, and training may change it.

**The output layer is one matrix,** $U$. It is not tied to $E$, and neither it nor the last LayerNorm has a bias. With so few ids we can afford to score them all, which the output layer of notebook 09 avoided.
"""

# %% [markdown]
r"""
<!-- lecture: gpt -->
![From the bottom up: ids of shape (B, T) become rows of E times the square root of d, and the first T rows of P are added. Then come two causal blocks, a LayerNorm with a gain, and the product with U, which gives logits of shape (B, T, V). E and U have 524,288 weights each, the blocks 393,216, P 8,192 and the gain 128.](diagram:gpt)
"""

# %% [markdown]
r"""
**All the heads run at once.** This function will be called thousands of times, so speed now matters. torch has attention built in:

```python
nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
```

It scales the scores, masks the later keys, and returns the result alone. It wants the heads as one more batch axis, before the positions. Getting them there takes two moves, and getting back takes the same two in reverse:

| a third of $x W_\text{in}$ | `.reshape(B, T, heads, -1)` | `.transpose(1, 2)` |
|---|---|---|
| $(B, T, d)$ | $(B, T, \text{heads}, d_k)$ | $(B, \text{heads}, T, d_k)$ |

Why not reshape straight to the last shape? Because `reshape` never changes the order of the numbers. Say that two positions have the vectors $(1, 2)$ and $(3, 4)$, and there are two heads. The first head should get the first column, 1 and 3. A bare `reshape` would give it 1 and 2.

### Exercise 4 · A GPT

Write `gpt_logits(ids, E, P, blocks, heads, gain, U)`. From `ids` of shape $(B, T)$ it returns logits of shape $(B, T, V)$.

1. Look up the rows of `E`, of width $d$, and multiply them by $\sqrt d$. Add the first $T$ rows of `P`, which may have more.
2. `blocks` is a list, perhaps empty, with a list `[W_in, W_out, W_up, W_down]` for each block. Pass $x$ through each with `block(x, attend, W_up, W_down)`, which you wrote in notebook 12 and we have imported. It does its own normalising, and adds its results to $x$. `attend` is causal multi-head attention, as it was there: the thirds of $x W_\text{in}$ are the queries, keys and values, each of the `heads` heads gets a slice of adjacent columns, and their results, side by side, are multiplied by $W_\text{out}$.
3. Apply `nn.functional.layer_norm(x, [d])`. Multiply by `gain`, of shape $(d,)$, and then by the matrix `U`, of shape $(d, V)$.

In this example the queries are 0, so each position takes the plain mean of the values that it may see. The result is about `[[[-1, 1], [-3, 7]]]`. Without the causal mask, its first row would be `[3, -7]`.

```python
E = torch.tensor([[0, 0, 0, 0], [2, 1.5, 0, -0.5]])
P = torch.tensor([[0.0, 1, 0, 1], [0, 0, 4, 4], [9, 0, 0, 0]])
W_in = torch.cat([torch.zeros(4, 8), torch.eye(4)], dim=1)
blocks = [[W_in, torch.tensor([0.0, -4, 0, -4]).diag(), torch.zeros(4, 1), torch.zeros(1, 4)]]
U = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
gpt_logits(torch.tensor([[1, 0]]), E, P, blocks, 2, torch.tensor([1.0, 2, 3, 4]), U)
```

<details><summary>Hint</summary>

Write the attention first, as a function of `x`, `W_in` and `W_out`. `(x @ W_in).chunk(3, dim=-1)` gives the thirds. In the loop, hand `block` a `lambda` of one tensor that calls it.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "gpt_logits", "locked": false, "schema_version": 3, "solution": true, "task": false}
def gpt_logits(ids, E, P, blocks, heads, gain, U):
    ### BEGIN SOLUTION
    B, T = ids.shape
    d = E.shape[1]

    def attend(x, W_in, W_out):
        thirds = (x @ W_in).chunk(3, dim=-1)
        q, k, v = (third.reshape(B, T, heads, -1).transpose(1, 2) for third in thirds)
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return mixed.transpose(1, 2).reshape(B, T, d) @ W_out

    def attending(W_in, W_out):
        return lambda y: attend(y, W_in, W_out)

    x = E[ids] * math.sqrt(d) + P[:T]
    for W_in, W_out, W_up, W_down in blocks:
        x = block(x, attending(W_in, W_out), W_up, W_down)
    return (nn.functional.layer_norm(x, [d]) * gain) @ U
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "gpt_logits-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("gpt_logits", gpt_logits)

# %% nbgrader={"grade": true, "grade_id": "gpt_logits-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `gpt_logits` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered
from lmcourse.exercises.toy_gpts import some_gpt

rng = hidden.rng("gpt")
real = np.array(numbered(hidden.real_sentences(1, longest=10)))
hidden.compare(
    "gpt_logits",
    gpt_logits,
    edge_cases=[
        some_gpt(rng, np.array([[0, 1, 0]]), 6, 0, 1),
        some_gpt(rng, np.array([[2], [0], [1]]), 6, 1, 1),
    ],
    random_cases=hidden.random_cases("gpt_logits", 6),
    real_text=[some_gpt(rng, real, 6, 3, 3)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
`GPT` makes the random starting weights, and hands them to your function. Before any long run, it pays to test the model on one batch.
"""

# %% tags=["demo"]
widgets.ask("first_loss")

# %% tags=["demo"]
mine = yours(cut_windows=cut_windows, gpt_logits=gpt_logits)
untrained = GPT(tokeniser, width=128, layers=2, heads=4, context=64, run=mine.gpt_logits)

inputs, targets = map(torch.as_tensor, mine.cut_windows(torch.tensor(stream), 64, 0))
logits = untrained(inputs[:16])
first_loss = nn.functional.cross_entropy(logits.flatten(0, 1), targets[:16].flatten()).item()
print(f"{len(inputs):,} windows, and {untrained.size:,} weights ({mine.whose}).")
print(f"A batch of 16 gives logits of shape {tuple(logits.shape)}, and a loss of {first_loss:.2f}.")

# %% tags=["demo", "claim"]
assert abs(first_loss - math.log(4096)) < 0.1 and untrained.size == 2 * 524_288 + 393_216 + 8_320

# %% [markdown]
r"""
## 4. The optimiser

Since notebook 08 we have lent you Adam. Now you write it.

Its job is to let one learning rate suit every weight. The embedding of a rare piece gets tiny gradients, and a matrix that every piece passes through gets large ones. So Adam divides each weight's gradient $g$ by that weight's own usual size of gradient. It keeps two running means for each weight, both starting at 0:

<!-- lecture: running_means -->
$$m \leftarrow 0.9\, m + 0.1\, g, \qquad v \leftarrow 0.99\, v + 0.01\, g^2.$$

$m$ says which way the last ten or so gradients pointed, and $\sqrt v$ says how large the last hundred or so were.

Because they start at 0, both are too small at first. If the first gradient is 2, then $m$ is only 0.2. After $t$ steps the gradients have a share of $1 - 0.9^t$ in $m$, and the rest is still that 0. So we **correct** each mean, by dividing by its share:

<!-- lecture: corrected -->
$$\hat m = \frac{m}{1 - 0.9^t}, \qquad \hat v = \frac{v}{1 - 0.99^t}.$$

The step is their ratio. Beside it, weight decay shrinks the old weight a little towards 0:

<!-- lecture: adamw -->
$$w \leftarrow (1 - \text{rate} \times \text{decay})\, w - \text{rate} \times \frac{\hat m}{\sqrt{\hat v} + 10^{-8}}.$$

The $10^{-8}$ only keeps us from dividing by 0. Here is a first step for two weights, with a rate of 0.1 and a decay of 0.5.
"""

# %% [markdown]
r"""
<!-- lecture: first_step -->
![Two weights of 1 have the gradients 2 and −0.02. Then m is (0.2, −0.002) and v is (0.04, 0.000004). Corrected, m is (2, −0.02) and the root of v is (2, 0.02), so their ratio is (1, −1). The weights shrink to 0.95, and move by minus the rate times that ratio, to 0.85 and 1.05.](diagram:adam)
"""

# %% [markdown]
r"""
<!-- lecture: agreeing -->
A weight whose gradients agree moves by about the rate at each step, whatever their size. One whose gradients keep changing sign has a small $m$, and hardly moves.

In notebook 07 the decay was a part of the gradient. Here that would get it divided by $\sqrt{\hat v}$ too, so that weights with large gradients would hardly decay. Keeping it apart is the W in **AdamW**.

### Exercise 5 · An AdamW step

Write `adamw_step(w, g, m, v, t, rate, decay)`, which returns the new `(w, m, v)`. The first four are tensors of one shape, and `t` is the number of this step, counted from 1. Return `m` and `v` uncorrected, as the next step needs them. Leave the given tensors unchanged, and do not use torch's own Adam.

For example, this is the picture's step, and returns about `([0.85, 1.05], [0.2, -0.002], [0.04, 0.000004])`:

```python
adamw_step(torch.ones(2), torch.tensor([2, -0.02]), torch.zeros(2), torch.zeros(2), 1, 0.1, 0.5)
```
"""


# %% nbgrader={"grade": false, "grade_id": "adamw_step", "locked": false, "schema_version": 3, "solution": true, "task": false}
def adamw_step(w, g, m, v, t, rate, decay):
    ### BEGIN SOLUTION
    m = 0.9 * m + 0.1 * g
    v = 0.99 * v + 0.01 * g**2
    m_hat = m / (1 - 0.9**t)
    v_hat = v / (1 - 0.99**t)
    return (1 - rate * decay) * w - rate * m_hat / (v_hat.sqrt() + 1e-8), m, v
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "adamw_step-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("adamw_step", adamw_step)

# %% nbgrader={"grade": true, "grade_id": "adamw_step-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `adamw_step` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_gpts import some_step

rng = hidden.rng("adamw")
faint = np.array([0, 1e-8, -3e-4])
hidden.compare(
    "adamw_step",
    adamw_step,
    edge_cases=[(np.full(3, 2.0), faint, np.zeros(3), np.zeros(3), 1, 0.25, 0.5)],
    random_cases=hidden.random_cases("adamw_step", 6),
    late_in_a_run=[some_step(rng, 150, 3, 2), some_step(rng, 5000, 4)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Warm up, then cool down

The rate itself follows a **schedule**. At the start, $v$ rests on only a few gradients, and full steps can throw the network somewhere that it is slow to leave. So the rate climbs from 0 to its **peak** in a straight line, which is the **warm-up**. Later, each batch pulls the weights its own way, and only smaller steps let them settle. So the rate falls again, along half a cosine.

In a run of $S$ steps, of which the first $R$ warm up, step $t$ has

<!-- lecture: schedule -->
$$\text{rate} = \begin{cases}
\text{peak} \times t / R & \text{if } t \le R, \\[1ex]
\text{peak} \times \dfrac{1 + \cos(\pi s)}{2}, \quad \text{with } s = \dfrac{t - R}{S - R} & \text{after that.}
\end{cases}$$

$s$ is the share of the way down. With $S = 10$ and $R = 4$, step 6 has $s = 1/3$. As $\cos(\pi/3) = 0.5$, its rate is three quarters of the peak.

### Exercise 6 · The schedule

Write `warmup_cosine(t, steps, warmup, peak)`, which returns the rate of step `t`, from 1 to `steps`. `warmup` is less than `steps`, and may be 0.

For example, `[warmup_cosine(t, 10, 4, 2.0) for t in (1, 4, 6, 10)]` is `[0.5, 2.0, 1.5, 0.0]`.
"""


# %% nbgrader={"grade": false, "grade_id": "warmup_cosine", "locked": false, "schema_version": 3, "solution": true, "task": false}
def warmup_cosine(t, steps, warmup, peak):
    ### BEGIN SOLUTION
    if t <= warmup:
        return t / warmup * peak
    angle = math.pi * (t - warmup) / (steps - warmup)
    return (1 + math.cos(angle)) / 2 * peak
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "warmup_cosine-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("warmup_cosine", warmup_cosine)

# %% nbgrader={"grade": true, "grade_id": "warmup_cosine-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `warmup_cosine` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "warmup_cosine",
    warmup_cosine,
    edge_cases=[(1, 1, 0, 3.0), (1, 5, 0, 3.0), (1, 2, 1, 3.0), (8, 20, 7, 3.0), (6, 20, 7, 3.0)],
    random_cases=hidden.random_cases("warmup_cosine", 8),
    a_long_run=[(t, 2400, 240, 0.5) for t in (1, 239, 241, 900, 2400)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. The loop

In notebook 09 your loop called an optimiser that looked after itself. This one does everything: it keeps $m$ and $v$, counts the steps, and writes the new weights into the model.
"""

# %% [markdown]
r"""
<!-- lecture: loop -->
![One training step. The stream, made by encode_word, is cut into a batch by cut_windows. gpt_logits gives the logits and so the mean loss. Its gradients are clipped to a norm of 1 and go to adamw_step, with the rate that warmup_cosine gives for step t, and with m and v, which are kept for the next step. The update changes the weights.](diagram:loop)
"""

# %% [markdown]
r"""
### Exercise 7 · Train

Write `train_gpt(model, batches, rate_at, update, decay, report)`, which trains a module in place, and returns nothing. Each of the `batches` is a pair `(inputs, targets)` of shape $(B, T)$. They come one at a time, and cannot be counted or indexed. For step $t$, counted from 1:

1. `model(inputs)` gives the logits. The loss is the mean cross-entropy over all $B \times T$ targets, and depends on every parameter.
2. Find this batch's gradients, and clip them all together to a norm of at most 1. We have imported `clip_gradients(gradients, max_norm)`, which you wrote in notebook 09. It returns a new list, and changes nothing in place. torch's own clipping is fine too.
3. `update` works like your `adamw_step`. Call it for each of `model.parameters()`, with the rate `rate_at(t)`, and put the new weights into the model. Each parameter has its own $m$ and $v$, which start as zeros of its shape. A matrix gets `decay`. A vector, such as the gain, gets a decay of 0: it has too few weights to overfit with.
4. Call `report` with the batch's loss from before the update, as a Python float.

For example, a table of logits is a bigram model. This one learns that 1 follows 0. It prints about 0.693 and 0.313, and its first row ends near `[-0.71, 0.71]`.

```python
from lmcourse.neural import adamw as ours

bigram = nn.Embedding.from_pretrained(torch.zeros(2, 2), freeze=False)
batch = torch.tensor([[0, 0]]), torch.tensor([[1, 1]])
train_gpt(bigram, iter([batch, batch]), lambda t: 0.5 / t, ours.adamw_step, 0.2, print)
bigram.weight
```

<details><summary>Hint</summary>

`nn.functional.cross_entropy` wants logits of shape $(N, V)$ and $N$ targets, so flatten both. Call `model.zero_grad()` before `loss.backward()`. `w.dim()` is 2 for a matrix. `w = new_w` would only move a name: write `w.copy_(new_w)`, inside `with torch.no_grad():`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "train_gpt", "locked": false, "schema_version": 3, "solution": true, "task": false}
def train_gpt(model, batches, rate_at, update, decay, report):
    ### BEGIN SOLUTION
    weights = list(model.parameters())
    means = {w: (torch.zeros_like(w), torch.zeros_like(w)) for w in weights}
    for t, (inputs, targets) in enumerate(batches, 1):
        loss = nn.functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
        model.zero_grad()
        loss.backward()
        gradients = clip_gradients([w.grad for w in weights], 1)
        with torch.no_grad():
            for w, g in zip(weights, gradients):
                new_w, m, v = update(w, g, *means[w], t, rate_at(t), decay if w.dim() > 1 else 0)
                means[w] = m, v
                w.copy_(new_w)
        report(loss.item())
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "train_gpt-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("train_gpt", train_gpt)

# %% nbgrader={"grade": true, "grade_id": "train_gpt-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `train_gpt` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_gpts import some_training

rng = hidden.rng("training")
hidden.compare(
    "train_gpt",
    train_gpt,
    edge_cases=[some_training(rng, 2, 1, 1, 1), some_training(rng, 3, 2, 3, 3)],
    random_cases=hidden.random_cases("train_gpt", 4),
    a_longer_run=[some_training(rng, 4, 5, 2, 6)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Is all that worth it?

A long run is no place to try things out, so we first train a very small GPT on a quarter of the text, for a few seconds at a time. `pretrain` cuts and shuffles the windows, and calls your loop, with a tenth of the steps as the warm-up.

There are two controls: AdamW at a steady rate, and the plain SGD of notebook 07, with your schedule. A method can lose just because its rate is badly chosen, so each gets three. The cell takes most of a minute.
"""

# %% tags=["demo"]
my_answers = {
    "cut_windows": cut_windows,
    "gpt_logits": gpt_logits,
    "adamw_step": adamw_step,
    "warmup_cosine": warmup_cosine,
    "train_gpt": train_gpt,
}


def recipe_of(mine):
    return {
        "cut": mine.cut_windows,
        "update": mine.adamw_step,
        "schedule": mine.warmup_cosine,
        "loop": mine.train_gpt,
    }


def sgd_step(w, g, m, v, t, rate, decay):
    return w - rate * g, m, v


def steady(t, steps, warmup, peak):
    return peak


# %% tags=["demo", "trained"]
mine = yours(**my_answers, seconds=120)
methods = {
    "AdamW, with the schedule": ({}, [0.003, 0.01, 0.1]),
    "AdamW, at a steady rate": ({"schedule": steady}, [0.003, 0.01, 0.1]),
    "SGD, with the schedule": ({"update": sgd_step}, [1, 3, 10]),
}
some_dev = corpus.dev[::5]
tried = {name: {} for name in methods}
for name, (change, rates) in methods.items():
    for rate in rates:
        small = GPT(tokeniser, width=32, layers=1, heads=1, context=32, run=mine.gpt_logits)
        pretrain(small, corpus.train[::4], epochs=1, rate=rate, **recipe_of(mine) | change)
        tried[name][rate] = small.running_bits(some_dev) / characters.count_characters(some_dev)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.5), width_ratios=[2, 3])
left.plot(range(1, 301), [mine.warmup_cosine(t, 300, 30, 1.0) for t in range(1, 301)])
left.set(xlabel="step", ylabel="share of the peak rate", title="The schedule")
for (name, bits), style in zip(tried.items(), ["o-", "s--", "^:"]):
    right.semilogx(list(bits), list(bits.values()), style, label=name)
right.set(xlabel="peak rate", ylabel="bits per character on dev", title=f"Nine runs ({mine.whose})")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% tags=["demo", "claim", "trained"]
scheduled, at_steady, by_sgd = (list(bits.values()) for bits in tried.values())
assert all(min(bits) == bits[1] for bits in (scheduled, at_steady, by_sgd)), tried
assert min(at_steady) < min(scheduled) < min(by_sgd) - 0.04, tried
assert scheduled[-1] + 0.05 < at_steady[-1], tried

# %% [markdown]
r"""
With each at its best rate, AdamW beats SGD clearly. But the schedule loses to the steady rate! These runs have only 300 steps, and are still learning fast when they end, so slowing down costs more than settling gains.

Now look at the right ends of the two AdamW lines, where the rate is ten times too high. The steady run suffers badly, and the scheduled one much less. That is worth having in a long run, where you cannot try three rates. It is also a warning: what wins in a small trial need not win in a large one.

### The real run

Now the whole model gets the whole text: 4 epochs, in batches of 16 windows, with a peak rate of 0.005 and a decay of 0.3. Every part that you have written is at work. It takes a few minutes, so this is a good time for a break.

Now and then training pauses, and the model writes on from *we must*. The curve shows its perplexity for each *piece*. The dashed line is the mark to beat: a GPT on that line would spend as many bits on the dev text as the Kneser-Ney 5-gram does.
"""

# %% tags=["demo"]
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
five_gram = lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab)
spelling = characters.SpellingModel(corpus.train)
dev = corpus.dev[:600]
bits_per_piece = sum(characters.code_length(five_gram, dev, spelling)) / len(tokeniser.stream(dev))

curve = widgets.training_curve({"Kneser-Ney 5-gram": 2**bits_per_piece})
curve

# %% tags=["demo"]
mine = yours(**my_answers, seconds=1200)
gpt = GPT(tokeniser, width=128, layers=2, heads=4, context=64, run=mine.gpt_logits)
drafts = Drafts(gpt, "we must")


def watch(run):
    curve.follow(run)
    drafts.follow(run)


pretrain(gpt, corpus.train, 4, dev=dev, rate=0.005, decay=0.3, watch=watch, **recipe_of(mine))
keep(gpt, "gpt", f"GPT, trained by you ({mine.whose})")

# %% tags=["demo", "claim", "trained"]
losses = [loss / math.log(2) for _, loss in gpt.runs[-1].dev]
assert losses[2] > bits_per_piece > losses[-1] and len(drafts.written) == 8, losses

# %% [markdown]
r"""
Read the drafts from the top. First it learns which pieces are common, then which go together, and then how a sentence runs. Nobody told it any of that: all it ever did was guess the next piece.

Here is a longer speech, drawn with the temperature and top-k of notebook 07. After an EOS it simply carries on.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(gpt)
print(gpt.write("Tonight I", pieces=150, temperature=0.7, k=40, seed=0), "…")
widgets.gpt_writes(gpt)

# %% [markdown]
r"""
It sounds like a president, and it means very little. (If you come back another day, `gpt = kept("gpt")` fetches your model without training it again.)

## 6. How good is it?

Its perplexity cannot be set beside our others, because a piece is easier to guess than a word. So we count bits per character, as in notebook 05. Every model encodes the same test speeches, and its bits are divided by the same number of characters. The word models pay to spell their unknown words, and the GPT has none.

One difference is left. The others read each sentence by itself, and a GPT can read on from the one before. So we score it both ways, and only the first is like for like.
"""

# %% [markdown]
r"""
<!-- lecture: readings -->
![Two ways to predict 'them' in 'taxes rose. We must cut them'. Sentence by sentence, only 'EOS we must cut' is in view. Reading on, 'taxes rose' is in view too.](diagram:readings)
"""

# %% [markdown]
r"""
To read on, we slide its window along by half of its length at a time, and score only the pieces that are new. As a control, a 5-gram gets the GPT's own pieces, which shows what the tokeniser does by itself.

The course's earlier models are in the chart too, with any that you kept in notebooks 07 to 09. Its log-linear model knows only 1,000 words, half as many as that of notebook 07, and must spell the rest.
"""

# %% tags=["demo"]
widgets.ask("gpt_in_the_table")

# %% tags=["demo", "trained"]
widgets.say_if_cut_short(gpt)
models = {
    "unigram": five_gram.refit(order=1),
    "Kneser-Ney trigram": five_gram.refit(order=3),
    "Kneser-Ney 5-gram": five_gram,
    "log-linear, of only 1,000 words": lm.load_model("log_linear"),
    "feed-forward": lm.load_model("feed_forward", vocab),
    "LSTM": lm.load_model("lstm", vocab),
    "ELMo's forward half": lm.load_model("elmo", vocab),
    "the Transformer of notebook 12": lm.load_model("transformer", vocab),
}
for model in filter(None, map(kept, ["log_linear", "feed_forward", "lstm"])):
    models[model.notes["label"]] = model
table = {name: lm.bits_per_character(m, corpus.test, spelling) for name, m in models.items()}

of_pieces = lm.NGramLM(map(tokeniser.split, corpus.train), 5, lm.KneserNey(), tokeniser.vocab)
control = lm.bits_per_character(of_pieces, corpus.test, split=tokeniser.split)
alone = lm.bits_per_character(gpt, corpus.test, split=tokeniser.split)
reading_on = gpt.running_bits(corpus.test) / characters.count_characters(corpus.test)
table["Kneser-Ney 5-gram of pieces"] = control
table[f"GPT, sentence by sentence ({mine.whose})"] = alone
table["GPT, reading on: a longer context"] = reading_on

names = sorted(table, key=table.get)
fig, ax = plt.subplots(figsize=(8.2, 0.9 + 0.3 * len(names)))
colours = ["C1" if name.startswith("GPT") else "C0" for name in names]
ax.bar_label(ax.barh(names, [table[name] for name in names], color=colours), fmt="%.3f", padding=3)
ax.set(xlabel="bits per character (lower is better)", title="Every model, on the test speeches")
ax.margins(x=0.12, y=0.02)
ax.grid(axis="y", visible=False)
plt.show()

# %% tags=["demo", "claim", "trained"]
counted = table["Kneser-Ney 5-gram"]
assert table["LSTM"] + 0.03 < alone < counted - 0.01 and abs(control - counted) < 0.02, table
assert 0 < alone - reading_on < 0.03 and abs(alone - table["feed-forward"]) < 0.015, table
assert min(model.notes["seconds"] for model in list(models.values())[5:8]) > 600

# %% [markdown]
r"""
Your GPT beats counting, and the control shows that the pieces are not the reason. It ties with the feed-forward network. And it **loses** to the course's LSTM, to ELMo and to the Transformer of notebook 12. Each of those had over twice the training time, with dropout, and left the spelling of rare words to a separate model. But time is not the whole excuse. If you kept the LSTM that you trained yourself in notebook 09, it is in the chart: it had no longer than this GPT, and it wins too.

Reading on helps only a little. In notebook 12 it helped DistilGPT-2 a great deal, but using the sentences before is a skill, and half a million words are too few to teach much of it.

So why is this the design that won? Not for what it does with a little text, but for what happens when it gets more.

### Optional: a text of your own

Nothing here is special to speeches. Put a plain text file beside this notebook, in any language, and give its name below. It gets merges of its own, and its last tenth is held out. Our text is as long as five ordinary novels. With much less, watch the dev dots for overfitting. We take at most 25,000 sentences, so that the run stays short.
"""

# %% tags=["demo"]
my_file = None  # such as "novel.txt"

if my_file:
    text = lm.read_corpus(my_file)[:25_000]
    cut = len(text) * 9 // 10
    mine = yours(**my_answers, seconds=1200)
    own = GPT(Tokeniser.learn(text[:cut], 4096), run=mine.gpt_logits)
    own_curve = widgets.training_curve()
    display(own_curve)
    pretrain(own, text[:cut], 4, dev=text[cut:], watch=own_curve.follow, **recipe_of(mine))
    keep(own, "own_gpt", f"GPT of {my_file} ({mine.whose})")
    display(widgets.gpt_writes(own, " ".join(text[0][:2])))

# %% [markdown]
r"""
## 7. What would more buy?

A large model is trained once, at great cost. How can its makers know that it will be worth it? They train small ones, and find that the loss falls with a surprising regularity: each doubling of the text, or of the weights, multiplies it by about the same factor. That is a **power law**:

<!-- lecture: power_law -->
$$y = a\, x^{-b}.$$

<!-- lecture: power_example -->
Here $x$ is the amount, $y$ is the loss, and the **exponent** $b$ says how fast it falls. Say that $x$ = 1, 4 and 16 give $y$ = 8, 4 and 2. Four times the amount halves the loss, so $b = 0.5$, and $a = 8$. Take logarithms, and the law is a straight line:

<!-- lecture: straight_line -->
$$\log y = \log a - b \log x.$$

So we fit it as a line, by least squares. With $u = \log x$ and $z = \log y$, and a bar for a mean, the best line passes through $(\bar u, \bar z)$, and its slope is

$$\frac{\sum_i (u_i - \bar u)(z_i - \bar z)}{\sum_i (u_i - \bar u)^2}.$$

### Exercise 8 · Fit a power law

Write `fit_power_law(xs, ys)`, which returns the pair `(a, b)` of the least-squares line through the logarithms. The two lists hold equally many numbers above 0, in any order, and the `xs` are not all the same. You may use `np.polyfit`.

For example, `fit_power_law([1, 4, 16], [8, 4, 2])` is `(8, 0.5)`. So is `fit_power_law([1, 4, 16], [4, 16, 1])`, where the best line passes through none of the points.
"""


# %% nbgrader={"grade": false, "grade_id": "fit_power_law", "locked": false, "schema_version": 3, "solution": true, "task": false}
def fit_power_law(xs, ys):
    ### BEGIN SOLUTION
    slope, intercept = np.polyfit(np.log(xs), np.log(ys), 1)
    return math.exp(intercept), -slope
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "fit_power_law-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("fit_power_law", fit_power_law)

# %% nbgrader={"grade": true, "grade_id": "fit_power_law-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `fit_power_law` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "fit_power_law",
    fit_power_law,
    edge_cases=[([0.5, 8], [3.0, 3.0]), ([2, 2, 50, 7], [1.0, 3.0, 40.0, 2.0])],
    random_cases=hidden.random_cases("fit_power_law", 6),
    real_sizes=[([80_000, 150_000, 300_000, 600_000], [1.9, 1.6, 1.5, 1.38])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
We have recorded twelve runs of your recipe: three widths, each on an eighth, a quarter, a half and all of the training text. All took 4 epochs, so more text also means more steps, and all are scored on dev, reading on. The script that made them is `data/scaling/record.py`, in the course's repository.

A law is worth having only if it predicts. So for each width we fit the three smaller runs, and keep the largest back as a test. The control is the lazy forecast, that twice the text changes nothing.
"""

# %% tags=["demo"]
mine = yours(fit_power_law=fit_power_law)
runs = scaling.recorded_runs()
forecasts = {}
fig, ax = plt.subplots(figsize=(7.6, 4))
for (width, of_width), colour, marker in zip(runs.items(), ["C0", "C2", "C1"], "os^"):
    sizes = np.array([run.pieces for run in of_width])
    bits = [run.dev_bits for run in of_width]
    a, b = map(float, mine.fit_power_law(sizes[:3].tolist(), bits[:3]))
    forecasts[width] = a * sizes[3] ** -b
    label = f"width {width}: {of_width[0].weights:,} weights"
    ax.loglog(sizes, a * sizes**-b, "--", color=colour, linewidth=1.2)
    ax.loglog(sizes, bits, marker, color=colour, label=label)
    print(
        f"Width {width:3}: b = {b:.3f}. For all the text the law says {forecasts[width]:.3f}, "
        f"and the lazy forecast {bits[2]:.3f}. The run gave {bits[3]:.3f}."
    )
ax.minorticks_off()
ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
ax.set_yticks(ticks := np.arange(1.3, 2, 0.1), [f"{tick:.1f}" for tick in ticks])
ax.set(xlabel="pieces of training text", ylabel="bits per character on dev")
ax.set_title(f"Lines fitted to the first three runs ({mine.whose}), on logarithmic axes")
ax.legend()
plt.show()

# %% tags=["demo", "claim"]
for width, of_width in runs.items():
    *_, lazy, actual = (run.dev_bits for run in of_width)
    assert 0 < actual - forecasts[width] < lazy - actual
narrow, middle, wide = ([run.dev_bits for run in of_width] for of_width in runs.values())
assert 0 < wide[3] - forecasts[128] < middle[3] - forecasts[64] < narrow[3] - forecasts[32]
assert all(a > b > c for a, b, c in zip(narrow, middle, wide))
assert round((wide[2] - wide[3]) / (middle[3] - wide[3])) == 2 and runs[128][0].weights == 1_450_112

# %% [markdown]
r"""
More text helps at every width, and more width helps on every amount of text.

The law beats the lazy forecast each time, and for your model it is very close. But it is always too hopeful, and most of all for the narrowest. A small model runs out of room for what more text could teach it.

<!-- lecture: floor -->
A pure power law falls to 0, and no model can: some of any text is a surprise even to a perfect model. So a better law has a **floor**, $y = \text{floor} + a\, x^{-b}$. We do not know the floor. But for any guess at it, your function can fit what is left above it. Here are the four runs of your model's width.
"""

# %% tags=["demo"]
best_so_far = {"the Transformer of notebook 12": 1.29}  # on dev
widgets.scaling_forecast(runs[128], best_so_far, mine.fit_power_law)

# %% tags=["demo", "claim"]
far = []
for floor in (0, 0.3, 0.6, 0.8, 1):
    a, b = scaling.fit_power_law(sizes.tolist(), [loss - floor for loss in wide])
    assert np.abs(floor + a * sizes**-b - wide).max() < 0.01
    assert floor + a * (2 * sizes[3]) ** -b < 1.29 and floor + a * (4 * sizes[3]) ** -b < 1.24
    far.append(floor + a * (1000 * sizes[3]) ** -b)
assert max(far) - min(far) > 0.35

# %% tags=["demo", "claim", "trained"]
for name, stated in best_so_far.items():
    assert round(lm.bits_per_character(models[name], corpus.dev, spelling), 2) == stated
assert abs(gpt.running_bits(corpus.dev) / characters.count_characters(corpus.dev) - bits[3]) < 0.015

# %% [markdown]
r"""
Every floor fits the four runs well. Near at hand they agree: two to four times our text should bring this GPT level with the Transformer of notebook 12, or past it. (That one would gain from more text too.) For a thousand times the text they disagree widely, and none of them knows that the model would run out of room. Far from the data, a forecast is mostly its assumptions.

With more weights *and* more text, the trend goes a very long way. Hoffmann and others trained over 400 models, and found that a fixed budget of computing is best spent by growing the weights and the text in step. Their Chinchilla has 70 billion weights, and read 1.4 trillion tokens: 20 for each weight. Yours has less than half a piece of text for each weight.

### Written question 1 · Spend a budget

Your team can afford one run with up to four times the computing of yours. Ana wants a GPT of twice the width, on the same speeches. Ben wants the same GPT on four times as much text of the same kind. Cleo has fitted a power law with no floor, and says that a million times the text would bring this very model down to 0.3 bits per character.

(a) Using the recorded runs, whose plan would you back, Ana's or Ben's? (b) Give two separate reasons to doubt Cleo's forecast.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "spend_a_budget", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
(a) Ben's. On all the text, the last doubling of the width gained much less than the last doubling of the text, and he gets two doublings. The model already has more weights than pieces to learn from, so a wider one would mostly memorise more.
(b) Text has an entropy that no model can get below, and a law with no floor ignores it. The four runs fit very different floors about equally well, so they cannot say where the curve levels off. Also, a model of this size has only so much room: the narrowest already gains less from more text, and this one would too, unless its weights grew as well.

**Rubric.**

- 1 point: Backs Ben, with evidence from the runs that text gains more than width here.
- 1 point: One reason to doubt Cleo: the floor (the entropy of text), the fixed size of the model, a fit over a factor of 8 stretched to a million, or the lack of so much such text.
- 1 point: A second, separate reason.
### END SOLUTION
"""

# %% [markdown]
r"""
## 8. Has the test leaked?

More text has a danger of its own. We split our speeches by year, and know what is on each side. But a model that has read much of the web has probably read the test too, quoted in some page. That is called **contamination**. A model does far better on text that it was trained on:
"""

# %% tags=["demo"]
widgets.say_if_cut_short(gpt)
scores = {}
for name, part in {"training": corpus.train[::60], "test": corpus.test[::5]}.items():
    scores[name] = lm.bits_per_character(gpt, part, split=tokeniser.split)
    print(f"{scores[name]:.2f} bits per character on sentences from the {name} speeches")

# %% tags=["demo", "claim", "trained"]
assert scores["test"] - scores["training"] > alone - min(table.values()), scores

# %% [markdown]
r"""
That gap is wider than the one between your GPT and our best model. So a leaked test could put the wrong model first.

In notebook 05 you removed whole sentences that were on both sides. But a quotation may start anywhere, and one changed word would hide it. The usual check looks for long N-grams that the test shares with the training text. A test position has **leaked** if it lies within some run of $n$ consecutive test ids that also occurs in the training stream. Here $n = 3$, and the training stream is 1 2 3 4 5 6:

<!-- lecture: leaks -->
| position | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 |
|---|---|---|---|---|---|---|---|---|---|---|---|---|
| test id | 9 | **1** | **2** | **3** | **4** | 9 | 2 | 3 | 9 | **4** | **5** | **6** |

The second 2 3 is clean, because that match is too short.

### Exercise 9 ★ · Find the leaks

Write `leaked_spans(train, test, n)`, which returns the stretches of leaked positions, as a list of pairs `(start, end)` from left to right. As in a slice, `end` is one past the last position. Make each stretch as long as it can be, so that no two overlap or touch. `train` and `test` are lists of ids, perhaps shorter than `n`, which is at least 1. EOS is an id like any other.

For example, this returns `[(1, 5), (9, 12)]`:

```python
leaked_spans([1, 2, 3, 4, 5, 6], [9, 1, 2, 3, 4, 9, 2, 3, 9, 4, 5, 6], 3)
```
"""


# %% nbgrader={"grade": false, "grade_id": "leaked_spans", "locked": false, "schema_version": 3, "solution": true, "task": false}
def leaked_spans(train, test, n):
    ### BEGIN SOLUTION
    def grams(ids):
        return [tuple(ids[end - n : end]) for end in range(n, len(ids) + 1)]

    seen = set(grams(train))
    leaked = {at + k for at, gram in enumerate(grams(test)) if gram in seen for k in range(n)}
    starts = sorted(at for at in leaked if at - 1 not in leaked)
    ends = sorted(at + 1 for at in leaked if at + 1 not in leaked)
    return list(zip(starts, ends))
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "leaked_spans-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("leaked_spans", leaked_spans)

# %% nbgrader={"grade": true, "grade_id": "leaked_spans-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `leaked_spans` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered

sentences = numbered(hidden.real_sentences(8))
real = sum(sentences[:5], []), sum([sentences[5], sentences[1], *sentences[6:]], []), 4
hidden.compare(
    "leaked_spans",
    leaked_spans,
    edge_cases=[
        ([], [4], 1),
        ([4], [], 2),
        ([7, 0], [0, 7, 3, 0], 1),
        ([5, 6, 7], [5, 6, 7], 3),
        ([1, 2, 8, 3, 4], [3, 4, 1, 2, 0, 1, 2, 0], 2),
        ([1, 2], [0] * 6 + [1, 2] + [0] * 24 + [1, 2], 2),
        ([1, 23, 4], [12, 3, 0, 23, 4], 2),
    ],
    random_cases=hidden.random_cases("leaked_spans", 8),
    real_text=[real],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, audit our own test speeches, in a cell of your own. If this takes more than a few seconds, think about how you look an N-gram up. Is what you find a leak, or just the way that presidents talk? Try a smaller $n$ too.

```python
test = tokeniser.stream(corpus.test).tolist()
spans = leaked_spans(stream.tolist(), test, 13)
print(f"{sum(end - start for start, end in spans) / len(test):.1%} of the test has leaked")
for start, end in spans:
    print(repr(tokeniser.text(test[start:end])))
```

## What you have learnt

<!-- lecture: summary -->
- Pieces built on bytes can spell any text. A GPT learns from windows of one long stream of them.
- AdamW gives each weight a step of about the same size, and a schedule warms the rate up and cools it down.
- Models with different tokens are compared in bits per character, on the same text, with any longer context labelled.
- On half a million words a GPT is nothing special. Its loss falls by a regular law as it gets more, and such a law forecasts near at hand far better than far away.
- The more text a model has read, the more its test needs checking for leaks.

**What is left.** Your GPT has the design of 2019, and it is wasteful: to write one more piece, it works through its whole window again. [Notebook 14](14_modern_models.ipynb) opens a model of today, sees what has changed and why, and runs its published weights in your own code.

**Further reading**

- Kingma and Ba (2015), *Adam: a method for stochastic optimization*, and Loshchilov and Hutter (2019), *Decoupled weight decay regularization*, for AdamW.
- Kaplan and others (2020), *Scaling laws for neural language models*, and Hoffmann and others (2022), *Training compute-optimal large language models*.
- Muennighoff and others (2023), *Scaling data-constrained language models*. In their runs, up to 4 epochs of the same text were nearly as good as new text.
- Brown and others (2020), *Language models are few-shot learners*, for GPT-3 and its search for contamination.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
