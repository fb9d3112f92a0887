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

An LSTM reads like someone who may never glance back. Whatever it will need from the third word must survive in its notes until the thirtieth. You do not read like that: when you meet *they*, you look back to see who is meant. In this notebook we build a network that can look at any word directly, and that learns
where to look. It is the **Transformer**, the T in both GPT and BERT. We write every part of it, and then meet its large relatives, and see whether they can beat our little models on their home ground.

By the end you will be able to

- compute self-attention, with masks and several heads;
- build a Transformer block, and say what each part is for;
- train with a causal or a masked objective, and say what each is good for;
- use a pre-trained model, frozen or fine-tuned, and compare it fairly with your own.

**Time:** about three hours, with a natural break after section 4. **You need:** notebooks 09 and 11. Sections 4, 6 and 7 download three models, 640 MB in all, once. Without a network those demos are skipped, and no exercise needs them.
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
from tqdm.auto import tqdm

from lmcourse import affect, characters, decoding, probes, widgets
from lmcourse.corpora import senses, sotu
from lmcourse.corpora.word_lists import load_affect
from lmcourse.log_linear import LogLinearLM
from lmcourse.neural import attention as ours
from lmcourse.neural import pretrained
from lmcourse.neural.bert import PretrainedBert
from lmcourse.neural.classifiers import FineTunedBert, MixProbe
from lmcourse.neural.gpt import PretrainedLM
from lmcourse.tasks.dating import by_era

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)

# %% [markdown]
r"""
## 1. Attention

Think of a dictionary: you bring a query, find the key that matches, and get its value. **Attention** is a soft version of that, made of vectors. A **query** is compared with every **key** by a dot product. A softmax turns those scores into weights, and the result is the weighted mean of the **values**. With the queries,
keys and values as the rows of $Q$, $K$ and $V$,

$$A = \text{softmax}\!\left(\frac{Q K^\top}{\sqrt{d}}\right), \qquad \text{result} = A V.$$

Here $d$ is the length of a key, and in this section $V$ is the values and not the vocabulary. Row $i$ of $A$ holds the weights of query $i$, and sums to 1. Every step is smooth, so gradients can teach the network what to ask for.

Why divide by $\sqrt{d}$? A dot product is a sum of $d$ terms, and for random vectors its typical size grows as $\sqrt{d}$. Unscaled, the softmax would give nearly everything to one key from the very start, and pass back almost no gradient.

Often some keys are off limits. A **mask** is a table of True and False that says which keys each query may see. We set the other scores to $-\infty$ *before* the softmax, so that their weights are exactly 0 and the rest still sum to 1.

Say that $d = 4$, and that a query's dot products with three keys are $2 \log 3$, 0 and 20, but the third is masked. The scores become $\log 3$, 0 and $-\infty$, and the weights 0.75, 0.25 and 0. If the values are 4, 8 and 99, the result is 5.

### Exercise 1 · Scaled attention (4 points)

Write `attention(queries, keys, values, mask)`, which returns the pair `(result, weights)`. The shapes are $(n, d)$ for the queries, $(m, d)$ for the keys, $(m, e)$ for the values and $(n, m)$ for the mask. They may all have further axes in front, such as a batch. The mask is True where a query may see a key, and each query
may see at least one. A score may be in the thousands, of either sign. Do not use torch's own attention.

For example, with the numbers above the result is `([[5.0]], [[0.75, 0.25, 0.0]])`.

<details><summary>Hint</summary>

`keys.mT` transposes the last two axes, and `@` works on the last two. `scores.masked_fill(~mask, -math.inf)` returns a copy with the hidden scores replaced.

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
from lmcourse.exercises.ch12_transformers import some_attention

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
In **self-attention**, the queries, keys and values all come from the same sentence. Each word's vector is multiplied by three learnt matrices, to say what it is looking for, what it can be found by, and what it has to offer. Any word is then one step from any other, however far apart they are, so there is no long
chain for a gradient to vanish along. And all the positions are computed at once, which is what makes it possible to train on vast amounts of text. The price is $T^2$ scores for $T$ words.

Two kinds of key must be hidden. Nobody may look at padding. And in a language model, position $i$ predicts the token after it, so it may see only the positions up to and including $i$. Otherwise we would have the leak of notebook 11. That is called a **causal** mask. Here it is for $T = 3$, in a sentence of length 2:

| | key 0 | key 1 | key 2, padding |
|---|---|---|---|
| query 0 | True | False | False |
| query 1 | True | True | False |
| query 2, padding | True | True | False |

The padding's own query is treated like any other. Its result is never used, but a row with no True at all would make the softmax `nan`.

### Exercise 2 · Masks (2 points)

Write `attention_mask(lengths, T, causal)`, which returns a tensor of True and False of shape $(B, T, T)$, indexed by sentence, query and key. `lengths` is a tensor of $B$ numbers from 1 to `T`. Padding keys are always hidden, and later keys too if `causal` is true.

For example, `attention_mask(torch.tensor([2]), 3, True)` is the table above, with a batch axis in front.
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

One set of weights can look for only one thing, and a word may need both the word before it and its subject. So we run several attentions side by side, called **heads**. To keep the cost the same, each gets a slice of the columns.

1. Multiply the input $x$, of shape $(B, T, d)$, by $W_\text{in}$, of shape $(d, 3d)$. Cut the result into three blocks of $d$ columns: the queries, the keys and the values.
2. With $n$ heads, cut each block into $n$ slices of $d/n$ neighbouring columns. Head 0 gets the first slice of each block, and so on. Each head does its own attention, so its scores are divided by $\sqrt{d/n}$.
3. Put the heads' results side by side again, and multiply by $W_\text{out}$, of shape $(d, d)$, which lets them mix.

Take two words and two heads of one column each. In head 0 the first word has query $\log 3$, key 1 and value 4, and the second word has 0 for all three. So the first word takes $0.75 \times 4 = 3$, and the second $0.5 \times 4 = 2$. In head 1 both queries are 0, and the values are 0 and 4, so both words take 2. Side by side, the words get $(3, 2)$ and $(2, 2)$.

### Exercise 3 · Multi-head attention (4 points)

Write `multi_head(x, W_in, W_out, heads, mask)`, which returns a tensor of the shape of `x`. The number of heads divides $d$. The mask has shape $(B, T, T)$, and holds for every head. A loop over the heads is fine.

For example, the numbers above come from `x = [[[1, 0], [0, 1]]]` and `W_in = [[log 3, 0, 1, 0, 4, 0], [0, 0, 0, 1, 0, 4]]`. With two heads, a mask of all True and the identity as `W_out`, the result is `[[[3, 2], [2, 2]]]`.

<details><summary>Hint</summary>

`chunk(3, dim=-1)` and then `chunk(heads, dim=-1)` do the cutting, and `torch.cat(results, dim=-1)` the joining. If your `attention` does not work yet, import ours from `lmcourse.neural.attention`.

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
from lmcourse.exercises.ch12_transformers import some_heads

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
Attention ignores order, so we must put the order into its input. To each word's embedding we add a vector that stands for its position $t$. The original recipe works like a row of clocks that run at different speeds. Each pair of columns, numbered $i = 0, 1, \dots, d/2 - 1$, is one clock's hand:

$$P_{t,\,2i} = \sin \frac{t}{10000^{\,2i/d}}, \qquad P_{t,\,2i+1} = \cos \frac{t}{10000^{\,2i/d}}.$$

With $d = 4$ the two divisors are 1 and 100. So position 0 is $(0, 1, 0, 1)$, and position 1 is $(\sin 1, \cos 1, \sin 0.01, \cos 0.01) \approx (0.84, 0.54, 0.01, 1.00)$. The fast hands tell neighbours apart, and the slow ones tell the start from the end. Going one word on turns each hand by the same angle wherever you are,
so "the word before me" is easy to learn.

### Exercise 4 · Positions (2 points)

Write `position_vectors(T, d)`, which returns the $(T, d)$ tensor $P$ for the positions 0 to $T - 1$. `T` is at least 1, and `d` is even.

For example, `position_vectors(2, 4)` has the two rows above.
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
P = ours.position_vectors(40, 128)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3), width_ratios=[2, 1])
left.imshow(P, cmap="RdBu", aspect="auto")
left.set(xlabel="column", ylabel="position", title="Fast clocks on the left, slow on the right")
fig.colorbar(right.imshow(P @ P.T, cmap="Blues"), label="dot product")
right.set(xlabel="position", title="Near is alike")
left.grid(visible=False)
right.grid(visible=False)
plt.show()

# %% [markdown]
r"""
Attention moves information *between* positions. To work on it *within* each position, we follow it with a feed-forward network like that of notebook 08, whose bend is $\text{ReLU}(a) = \max(a, 0)$. The two together form a **block**:

$$\begin{aligned}
x &\leftarrow x + \text{attend}(\text{norm}(x)) \\
x &\leftarrow x + \text{ReLU}(\text{norm}(x)\, W_\text{up})\, W_\text{down}
\end{aligned}$$

Two details make it possible to stack many of these.

- Each part *adds* to $x$ instead of replacing it. This **residual connection** does for depth what the LSTM's memory did for time: the gradient has a path straight back.
- **Layer normalisation** keeps the numbers in range. It takes each position's vector on its own, subtracts its mean, and divides by $\sqrt{\text{variance} + 10^{-5}}$. The variance is the mean of the squared differences from the mean.

Take one word with $x = (0, 20)$, whose norm is $(-1, 1)$. If attention returns its input, $x$ becomes $(-1, 21)$, and its norm is $(-1, 1)$ again. If $W_\text{up}$ is the identity, the ReLU gives $(0, 1)$, which picks out the second row of $W_\text{down}$. If that is $(2, 3)$, the result is $(1, 24)$.

### Exercise 5 · A block (4 points)

Write `block(x, attend, W_up, W_down)`, which returns the new `x`, of shape $(B, T, d)$. `attend` is a function from such a tensor to another, like your `multi_head` with its weights filled in. `W_up` has shape $(d, H)$ and `W_down` has shape $(H, d)$. Our norm has no weights of its own. Do not change `x`.

For example, with the numbers above the result is `[[[1, 24]]]`.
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
from lmcourse.exercises.ch12_transformers import some_block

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
## 4. Ours, and a large one

That is all there is. A Transformer language model adds positions to the embeddings, passes them through some blocks with a causal mask, normalises once more, and predicts each next token. Ours has 3 blocks of width 128 with 4 heads, built from functions just like yours. We load it as trained for ten epochs.

Beside it we put **DistilGPT-2**. It is the same design with 6 blocks of width 768, and 82 million weights. It was trained on billions of words from the web, guided by the larger GPT-2. It has no UNK, as it builds words from 50,257 BPE pieces.
"""

# %% tags=["demo"]
transformer = lm.load_model("transformer", vocab)
gpt = pretrained.if_available(PretrainedLM, pretrained.DISTILGPT2)
if gpt:
    print(gpt.split(lm.tokenise("We must not underfund podcasters.")), " (Ġ marks a space)")

# %% tags=["demo", "claim"]
assert transformer.settings | {"dropout": 0} == {
    "width": 128,
    "layers": 3,
    "heads": 4,
    "dropout": 0,
}
assert transformer.notes["epochs"] == 10
assert not gpt or (round(gpt.size / 1e6) == 82 and len(gpt.vocab) == 50257)

# %% [markdown]
r"""
With other tokens, its perplexity cannot be compared with ours. So we use the bits per character of notebook 05, in which every model must encode the very same string, and ours pay to spell their unknown words. To save time we take every twelfth test sentence. The log-linear model has to be trained again, so this cell takes about a minute.
"""

# %% tags=["demo"]
widgets.ask("home_ground")

# %% tags=["demo"]
sample, spelling = corpus.test[::12], characters.SpellingModel(corpus.train)
log_linear = LogLinearLM(corpus.train, lm.Vocabulary(vocab.words[:2002]))
log_linear.fit(corpus.train)
five_gram = lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab)
entries = {
    "unigram": five_gram.refit(order=1, smoothing=lm.MLE()),
    "Kneser-Ney bigram": five_gram.refit(order=2),
    "Kneser-Ney 5-gram": five_gram,
    "log-linear, 2,000 words": log_linear,
    "feed-forward": lm.load_model("feed_forward", vocab),
    "LSTM": lm.load_model("lstm", vocab),
    "ELMo's forward half": lm.load_model("elmo", vocab),
    "our Transformer": transformer,
}
bits = {
    name: lm.bits_per_character(m, sample, spelling)
    for name, m in tqdm(entries.items(), leave=False)
}
if gpt:
    bits["DistilGPT-2"] = lm.bits_per_character(gpt, sample, split=gpt.split)

ranking = sorted(bits, key=bits.get, reverse=True)
fig, ax = plt.subplots(figsize=(7.2, 3.2))
bars = ax.barh(
    ranking,
    [bits[name] for name in ranking],
    color=["C1" if "GPT" in name else "C0" for name in ranking],
)
ax.bar_label(bars, fmt="%.2f", padding=3)
ax.set(xlabel="bits per character (lower is better)", title="The whole course, on one scale")
ax.grid(axis="y", visible=False)
plt.show()

# %% tags=["demo", "claim"]
assert (
    abs(bits["our Transformer"] - bits["ELMo's forward half"]) < 0.02
    and bits["our Transformer"] < bits["feed-forward"]
)
assert (
    not gpt
    or max(bits["LSTM"], bits["our Transformer"]) < bits["DistilGPT-2"] < bits["Kneser-Ney bigram"]
)

# %% [markdown]
r"""
There are two surprises. Our Transformer is about level with our best LSTM, the forward half of ELMo. With half a million words and short sentences, its strengths are of little use: they show with far more text, and longer contexts.

And our LSTMs and our Transformer beat DistilGPT-2, although it may well have met these very speeches on the web. They have the home advantage. They know that a president is speaking, and they are used to our odd string, with no capitals and with spaces before the commas. And DistilGPT-2 is used to long texts, where we start it afresh at each sentence. Here it gets whole paragraphs of a test speech, first as they were transcribed and then in our form.
"""

# %% tags=["demo"]
if gpt:
    paragraphs = [
        line
        for line in sotu.transcript(2007).splitlines()
        if 300 < len(line) < 600 and "[" not in line
    ][:6]
    versions = {
        "as transcribed": [p.split() for p in paragraphs],
        "as we tokenise it": [lm.tokenise(p) for p in paragraphs],
    }
    natural, tokenised = (
        lm.bits_per_character(gpt, text, split=gpt.split) for text in versions.values()
    )
    print(
        f"as transcribed: {natural:.2f} bits per character.  As we tokenise it: {tokenised:.2f}.\n"
    )

    writer = decoding.Reshaped(gpt, lambda probs: decoding.temper(probs, 0.8, 40))
    prompt = gpt.split("The state of our Union is".split())
    print(gpt.join(writer.sample(np.random.default_rng(0), prefix=prompt, max_length=40)))

# %% tags=["demo", "claim"]
assert not gpt or natural < tokenised - 0.05

# %% [markdown]
r"""
These are other sentences, so do not set the figures beside the chart. But it does better on the text as people write it, although that holds more information. It can also write about anything else, where ours are lost. A score always belongs to a model *and* a text.

## 5. The masked objective

ELMo had to keep its two directions apart, and join them only at the end. With attention we can simply drop the causal mask, and let every layer see both sides. But then predicting the next word is cheating. **BERT**'s answer is to hide the words that it must predict. This is **masked language modelling**: choose 15% of
the tokens at random, and train the model to recover them.

If every chosen token were replaced by a special token `[MASK]`, the model might learn to think only where it sees one, and later, in use, there are none. So a chosen token is

- replaced by `[MASK]` 80% of the time;
- replaced by a random token 10% of the time;
- left as it is 10% of the time.

The model must predict the original at *all* the chosen places. It can never be sure which those are, so it has to keep a good vector for every token.

To make this testable, you are given the random numbers. Each token has two, from 0 to 1. It is chosen if its `choose` is below the rate. A chosen token is masked if its `treat` is below 0.8, swapped if that is from 0.8 to below 0.9, and otherwise kept.

| id | `choose` | `treat` | with a rate of 0.15 | becomes |
|---|---|---|---|---|
| 1 | 0.1 | 0.3 | chosen, masked | the mask's id, 9 |
| 2 | 0.1 | 0.85 | chosen, swapped | its random id, 7 |
| 3 | 0.1 | 0.95 | chosen, kept | 3 |
| 4 | 0.6 | 0.3 | not chosen | 4 |

### Exercise 6 · Corrupt a sentence (4 points)

Write `corrupt(ids, choose, treat, random_ids, mask_id, rate)`. The first four are tensors of one shape, which may be any. Return a pair of tensors of that shape: the new ids, and True or False for whether each token was chosen. Do not change `ids`.

For example, for the table above the result is `([9, 7, 3, 4], [True, True, True, False])`.
"""


# %% nbgrader={"grade": false, "grade_id": "corrupt", "locked": false, "schema_version": 3, "solution": true, "task": false}
def corrupt(ids, choose, treat, random_ids, mask_id, rate):
    ### BEGIN SOLUTION
    chosen = choose < rate
    masked = chosen & (treat < 0.8)
    swapped = chosen & (treat >= 0.8) & (treat < 0.9)
    inputs = ids.clone()
    inputs[masked] = mask_id
    inputs[swapped] = random_ids[swapped]
    return inputs, chosen
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "corrupt-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("corrupt", corrupt)

# %% nbgrader={"grade": true, "grade_id": "corrupt-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `corrupt` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.ch12_transformers import some_draws
from lmcourse.exercises.toy_arrays import numbered

rng = hidden.rng("corrupt")
# No treat is 0.9: in float32 that is below 0.9 as a Python number, but not as a tensor.
choose = np.array([0.0, 0.0, 0.0, 0.0, 0.249, 0.25])
treat = np.array([0.799, 0.8, 0.899, 0.901, 0.0, 0.0])
hidden.compare(
    "corrupt",
    corrupt,
    edge_cases=[
        *[(*some_draws(rng, np.arange(5))[:4], 0, rate) for rate in (0, 1)],
        (np.arange(6), choose, treat, np.arange(10, 16), 99, 0.25),
    ],
    random_cases=hidden.random_cases("corrupt", 6),
    real_text=[some_draws(rng, np.array(numbered(hidden.real_sentences(1))))],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Exercise 7 · The masked loss (2 points)

Write `masked_loss(logits, ids, chosen)`. `logits` has shape $(B, T, V)$, with $V$ the size of the vocabulary again. `ids` holds the original ids and `chosen` is as above, both of shape $(B, T)$. Each position predicts its *own* token. Return the mean loss over the chosen places of the whole batch, of which there is at least one, as
a tensor with no dimensions.

For example, if two chosen places give their original tokens 1/2 and 1/8, the result is $(\log 2 + \log 8)/2 \approx 1.39$, whatever happens elsewhere.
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
from lmcourse.exercises.ch12_transformers import some_gaps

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
We have trained our small Transformer in this way too. Only the chosen tokens teach it anything, so it learns slowly, and we helped it by starting from the causal model and choosing 25%. Beside it we load **DistilBERT**, which has 6 blocks, and learnt from Wikipedia and thousands of books.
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

# %% tags=["demo"]
widgets.attention_by_head({"Our causal model": transformer, "Our masked model": masked} | large)

# %% tags=["demo", "claim"]
weights = transformer.attention_weights(
    lm.tokenise("We must give our children the schools they need.")
)
assert np.triu(weights, 1).max() == 0 and weights[0, 3].diagonal(-1).mean() > 0.4

# %% [markdown]
r"""
A few heads have plain habits: head 4 in the first layer of our models looks at the word before. Many are harder to read, and a large weight does not prove that a word mattered to the prediction. Take these pictures as hints.

## 6. From ELMo to BERT

BERT changed three things: the LSTMs became a Transformer, the two one-way models became one masked model, and, as we will see in section 7, the whole network goes on learning in each new task. First we give it the test of notebook 11, on the same held-out senses. It cuts rare words into pieces, so a word's vector
is the mean of its pieces'. This cell takes up to a minute.
"""

# %% tags=["demo"]
train_uses, test_uses = senses.load_senses()
encoders = {"our ELMo": lm.load_model("elmo", vocab), "our masked model": masked} | large
hits = {}
for name, encoder in encoders.items():
    known, asked = (probes.contextual_vectors(encoder, uses) for uses in (train_uses, test_uses))
    hits[name] = [probes.sense_hits(train_uses, a, test_uses, b) for a, b in zip(known, asked)]

skip_gram = lm.load_model("skip_gram", vocab).vectors
static = {}
for name, window in [("the word's static vector", 0), ("mean of 5 static vectors", 2)]:
    known, asked = (
        probes.static_vectors(skip_gram, uses, window) for uses in (train_uses, test_uses)
    )
    static[name] = probes.sense_hits(train_uses, known, test_uses, asked)

fig, ax = plt.subplots(figsize=(7.2, 3.8))
for (name, levels), marker in zip(hits.items(), "os^"):
    mean, low, high = np.array([probes.mean_with_interval(level) for level in levels]).T
    ax.plot(mean, marker=marker, label=name)
    ax.fill_between(range(len(mean)), low, high, alpha=0.15)
for (name, values), style in zip(static.items(), [":", "--"]):
    ax.axhline(values.mean(), color="grey", linestyle=style, label=name)
ax.set(
    xlabel="level (0 is before any context)",
    ylabel="senses right, with 95% intervals",
    title="The same probe, on three models",
)
ax.xaxis.get_major_locator().set_params(integer=True)
ax.legend(loc="center right")
plt.show()

# %% tags=["demo", "claim"]
if bert:
    for rival in [*static.values(), *hits["our ELMo"], *hits["our masked model"]]:
        assert probes.mean_with_interval(hits["DistilBERT"][-1] - rival)[1] > 0
    assert hits["DistilBERT"][-1].mean() > 0.95

# %% [markdown]
r"""
DistilBERT is nearly perfect, and well ahead of both of ours. Our masked model has the same design, so the difference is size and text. That also shows with *play*, which the presidents hardly use but for playing a role. We wrote 20 sentences for four of its senses, and give each to the nearest centroid of the other 19.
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

# %% [markdown]
r"""
And here is the pair from the end of notebook 11, which our ELMo set about one point apart. What does each of these people deserve? And how does the affect of the one word *deserves* change with its sentence?
"""

# %% tags=["demo"]
if bert:
    expected = {
        who: bert.fill(["the", who, "deserves", "it", "."], 3, k=4) for who in ("hero", "boy")
    }
    for who, words in expected.items():
        print(
            f"the {who} deserves ___ :", ", ".join(f"{word} {p:.0%}" for word, p in words.items())
        )

    ratings = load_affect(vocab.words[:4000])
    scorer = affect.AffectScorer(bert, [[word, "."] for word in ratings], ratings, level=5)
    texts = [f"The {who} deserves {what}." for what in ("praise", "punishment") for who in expected]
    deserves = [scorer.scores(lm.tokenise(text))[2] for text in texts]
    for text, score in zip(texts, deserves):
        print(f"'deserves' scores {score:+.1f} in: {text}")

# %% tags=["demo", "claim"]
assert not bert or (
    [next(iter(words)) for words in expected.values()] == ["praise", "punishment"]
    and min(deserves[:2]) > 1 > -0.5 > max(deserves[2:])
    and deserves[0] > deserves[1]
    and deserves[2] > deserves[3]
)

# %% [markdown]
r"""
The same word is warm before *praise* and cold before *punishment*, which no lexicon could say. But the subject moves the score a little too. We told the model nothing about this boy, and yet its likeliest guess for him, by a small margin, is punishment. A tool that reads with such expectations may find them where the text has none.

## 7. Frozen, or fine-tuned?

So far we have kept each pre-trained model **frozen**, and trained a small classifier on its vectors. The alternative is to **fine-tune**: put a new output layer on top, and go on training *all* the weights on the labelled examples, with a low rate so as not to wipe out what they know.

We try both on notebook 10's task of telling early sentences from late ones, with 2,000 labels. For speed we use a tiny BERT, with 2 blocks of width 128. As a control, we also train the same network from random weights.
"""

# %% tags=["demo"]
tiny = pretrained.if_available(PretrainedBert, pretrained.TINY_BERT)
if tiny:
    (text, eras), (test_text, test_eras) = (by_era(corpus, split) for split in ("train", "test"))
    drawn = np.random.default_rng(0).choice(len(text), 2000, replace=False)
    text, eras = [text[i] for i in drawn], [eras[i] for i in drawn]

    known, asked = (
        np.stack([levels.mean(axis=1) for levels in tiny.encode(t)], axis=1)
        for t in (text, test_text)
    )
    guesses = {
        "always the commoner era": [max(eras, key=eras.count)] * len(test_eras),
        "frozen": MixProbe(known, eras).predict(asked),
    }
    for name, forget in [("from random weights", True), ("fine-tuned", False)]:
        classifier = FineTunedBert(tiny, forget=forget)
        classifier.fit(text, eras, epochs=3)
        guesses[name] = classifier.predict(test_text)

    correct = {
        name: (np.array(guess) == test_eras).astype(float) for name, guess in guesses.items()
    }
    widgets.show_intervals(
        {name: probes.mean_with_interval(v) for name, v in correct.items()},
        "accuracy on test",
        "Frozen against fine-tuned",
    )

# %% tags=["demo", "claim", "trained"]
if tiny:
    assert probes.mean_with_interval(correct["fine-tuned"] - correct["frozen"])[1] > 0
    assert correct["always the commoner era"].mean() < correct["frozen"].mean()
    assert abs(correct["fine-tuned"].mean() - correct["from random weights"].mean()) < 0.04

# %% [markdown]
r"""
Fine-tuning clearly beats the frozen vectors, which were never meant to show a sentence's date. But the control is nearly as good. The era mostly shows in single words, such as *soviet* or *internet*, and 2,000 examples are enough to learn those from nothing. So here most of the gain comes from being free to learn, and little from the
pre-training of so small a model. Without the control we would have told the wrong story. Pre-training counts for most with larger models, fewer labels, and tasks that need more than spotting words.

### Written question 1 · Choose a model (3 points)

You have three jobs. (a) A keyboard that suggests the next word. (b) Sorting support emails into 5 kinds, from 3,000 labelled examples. (c) Twenty different classifiers, each with 50 labels, that must all run cheaply on the same text. For each, choose a causal or a masked model, and for (b) and (c) say whether you would freeze it or fine-tune it. Give a reason for each choice.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "choose_a_model", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
(a) A causal model. The words to the right do not exist yet, and it gives a true distribution over the next word, which is what it was trained for. (b) A masked model, since each token's vector uses both sides, and fine-tuned: 3,000 labels are enough to adapt all the weights, which usually beats frozen features. I would check that on dev against a simple baseline.
(c) A masked model, frozen. The text passes through the large network once, and twenty small classifiers share its vectors, where fine-tuning would mean twenty copies to store and run. With 50 labels, a classifier with few weights is also less likely to overfit.

**Rubric.** 1 point: causal for (a), because only the left context exists. 1 point: fine-tuning for (b), with a reason (a causal model is fine if argued for). 1 point: frozen for (c), for the shared computation or against overfitting.
### END SOLUTION
"""

# %% [markdown]
r"""
## 8. Can BERT score a sentence?

We began this course by saying that a language model gives a probability to a sentence. BERT does not. Its predictions each depend on both sides, so they are not the steps of a chain rule, and their product is not a distribution. Still, we can hide each piece in turn, and add up the log probabilities. That is the **pseudo-log-likelihood**.
It is useful for ranking sentences, and must never be compared with a true log probability or turned into a perplexity to set beside one: each of its guesses had more to go on.

Pieces need care. If *unpack* is cut into `un` and `##pack`, where `##` marks a piece that continues a word, then `un` is too easy to guess while `##pack` is in view. So with each piece we also hide the *later* pieces of the same word. For *we unpack* that makes three calls:

| The model sees | and scores |
|---|---|
| `[MASK] un ##pack` | `we` at position 0 |
| `we [MASK] [MASK]` | `un` at position 1 |
| `we un [MASK]` | `##pack` at position 2 |

### Exercise 8 ★ · Pseudo-log-likelihood (4 points)

Write `pseudo_log_likelihood(words, log_prob)`. `words` has a list of one or more pieces for each word, and may be empty. `log_prob(pieces, position, piece)` takes one flat list for the whole sentence, with `"[MASK]"` in the hidden places, and gives the log probability of `piece` at `position`. Return the sum over all the pieces. Do not change `words`.

For example, if the three calls above give −1, −5 and −3, then `pseudo_log_likelihood([["we"], ["un", "##pack"]], log_prob)` is −9.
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

- Attention is a weighted mean of values, with weights from matching queries to keys. Masks say who may look where, and positions have to be added.
- A block is attention and a feed-forward network, each with a norm and a residual connection.
- A causal model gives probabilities and generates. A masked model gives vectors that use both sides, and no probability of a sentence.
- A pre-trained model can be frozen or fine-tuned. Either way it needs a baseline, an interval and a control.

**What is left.** Today's large models are the causal Transformer of section 4, with thousands of times as many weights as DistilGPT-2 and trillions of tokens, and then further training to follow instructions. They still factorise a text by the chain rule of notebook 02, learn by the gradient of notebook 07, and choose their words with a temperature. And
notebook 06 still holds: they learn what is likely in their text, which is not the same as what is true. You now know how they work, and how to test what is claimed for them.

**Further reading**

- Vaswani and others (2017), *Attention is all you need*. It puts each norm after the addition. Putting it before, as we and GPT-2 do, trains more easily.
- Devlin, Chang, Lee and Toutanova (2019), *BERT: pre-training of deep bidirectional Transformers for language understanding*.
- Radford, Wu, Child, Luan, Amodei and Sutskever (2019), *Language models are unsupervised multitask learners*, for GPT-2.
- Salazar, Liang, Nguyen and Kirchhoff (2020), *Masked language model scoring*, and Kauf and Ivanova (2023), *A better way to do masked language model scoring*.
"""
