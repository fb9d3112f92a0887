# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 11 · ELMo: a vector for every use of a word

<!-- lecture: opening -->
*The bank will charge more **interest** on the loan. Peace is in the **interest** of every nation.* To word2vec those are the same word, with the same vector. You hardly noticed that it had two meanings.

Something that we built earlier reads like you. When the LSTM of notebook 09 reaches *interest*, its state depends on all that came before, and it had better know which sense is meant if it is to predict what follows. We only ever used that state to guess the next word. In 2018 a team at the Allen Institute
and the University of Washington used it as *the word's vector*. They called that **ELMo**, for Embeddings from Language Models. Added to six existing systems, for six different tasks, it set a new record in every one.

You will build ELMo piece by piece, and see it tell apart the senses of words, although nobody ever told it that words have senses.

By the end of this notebook you will be able to

- explain why a language model cannot simply read in both directions, and build one that does so safely;
- turn its states into a vector for each use of a word, and mix its layers;
- test with a probe what those vectors know, against fair baselines and a control;
- use them to put a lexicon into context, and say where that goes wrong.

**Time:** a little over two hours, and half an hour more for the optional parts. **You need:** notebooks 09 and 10.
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

from lmcourse import affect, embeddings, probes, widgets
from lmcourse.corpora.senses import Use, load_senses
from lmcourse.corpora.word_lists import load_affect
from lmcourse.exercises.stand_ins import yours
from lmcourse.neural.batches import Batch
from lmcourse.neural.classifiers import MixProbe, by_learnt_mix
from lmcourse.neural.elmo import AssembledELMo, ELMo, LeakyLM
from lmcourse.neural.training import train

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)

# %% [markdown]
r"""
## 1. The tempting mistake

<!-- lecture: half_the_story -->
A left-to-right state has heard only half the story. *The interest* ... could go on with *rate* or with *of the public*, and the state at *interest* cannot know which. We want the words on the right as well.

There is a standard tool for that. A **bidirectional** RNN runs one LSTM from left to right and another from right to left, and puts their two states at each position side by side. For labelling the words of a given sentence it works very well. So let us put one into our language model, and train it as before to predict each next word.
"""

# %% tags=["demo"]
widgets.ask("both_ways")

# %% tags=["demo"]
leaky = LeakyLM(vocab, width=64)
train(leaky, corpus.train, epochs=1, rate=0.03)

rng = np.random.default_rng(0)
some_dev = corpus.dev[::10]
shuffled = [rng.permutation(sentence).tolist() for sentence in some_dev]
print(f'"Perplexity" on dev:          {lm.perplexity(leaky, some_dev):.1f}')
print(f"With the words shuffled:      {lm.perplexity(leaky, shuffled):.1f}")
print("What it writes:", *leaky.sample(rng, max_length=15))

# %% tags=["demo", "claim", "trained"]
assert lm.perplexity(leaky, some_dev) < 3 and lm.perplexity(leaky, shuffled) < 8

# %% [markdown]
r"""
One full epoch beats every model in the course, and this model is almost as "good" on word salad. It is a fraud. Follow the red arrows.
"""

# %% [markdown]
r"""
<!-- lecture: leak -->
![A bidirectional network reads BOS, we, must and act. Above 'we' it must predict 'must'. A red path shows that 'must' enters the right-to-left LSTM one step later, passes to the state above 'we', and so reaches the prediction.](diagram:leak)
"""

# %% [markdown]
r"""
The right-to-left LSTM has already read the word that we ask for, so the model has learnt only to copy it. When it has to write, and there is no next word to look at, it produces nonsense. Its numbers are not even
the probabilities of a sentence, since the chain rule allows each step to depend only on the past.

This is a **leak** of the target into the input. It is a cousin of the leak of notebook 05, where test sentences got into the training text, and nothing warned us but a result that was too good. Whenever a result delights you, ask what the model could see.

## 2. Two honest models

ELMo's answer is to train *two* language models that never see each other's states. The forward one is that of notebook 09. The backward one reads each sentence from its last word to its first, and predicts the word *before*.

That is just as lawful, for the chain rule works in any order. The forward model scores *we act* as $P(\text{we}) \, P(\text{act} \mid \text{we}) \, P(\text{EOS} \mid \text{we act})$. The backward model treats *act we* as its sentence: it predicts *act*, then *we*, and then EOS, to say that there are no more words. For a sentence of $\ell$ words, each has $\ell + 1$ factors:

<!-- lecture: both_orders -->
$$P(w_{1:\ell}) \;=\; \prod_{i=1}^{\ell+1} P(w_i \mid w_{1:i-1}) \;=\; \prod_{i=0}^{\ell} P(w_i \mid w_{i+1:\ell}),$$

where $w_{\ell+1}$ is the forward model's EOS, and $w_0$ the backward model's. Together they are a **biLM**, a bidirectional language model. We need no new kind of network for the backward one. We reverse the sentences, and use an ordinary LSTM.

In a padded batch that takes some care. Flip the row (4, 5, padding) as a whole, and the LSTM reads the padding first, so the sentence's states depend on how much padding its batch happened to need. Only the real part may be reversed, to (5, 4, padding).

### Exercise 1 · Reverse a padded batch

Write `reverse_padded(x, lengths)`. `x` has shape $(B, T)$, or $(B, T, H)$ if each step is a vector, where $T$ is the padded length. Return a new tensor of the same shape, in which the first `lengths[i]` steps of row $i$ are in reverse, and the rest are as they were. A length may be anything from 0 to $T$.

For example, `reverse_padded(torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 9.0]]), torch.tensor([3, 2]))` is `[[3, 2, 1], [5, 4, 9]]`.

<details><summary>Hint</summary>

Start from `x.clone()`, a copy that autograd can trace and that you may write into, and loop over the rows. `x[i, :length]` is the real part of row $i$. torch has no `[::-1]`, but `.flip(0)` reverses a tensor's first axis.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "reverse_padded", "locked": false, "schema_version": 3, "solution": true, "task": false}
def reverse_padded(x, lengths):
    ### BEGIN SOLUTION
    result = x.clone()
    for row, length in enumerate(lengths):
        result[row, :length] = x[row, :length].flip(0)
    return result
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "reverse_padded-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("reverse_padded", reverse_padded)

# %% nbgrader={"grade": true, "grade_id": "reverse_padded-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `reverse_padded` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("reverse")
real = np.array([len(sentence) for sentence in hidden.real_sentences(3, longest=12)])
hidden.compare(
    "reverse_padded",
    reverse_padded,
    edge_cases=[
        (some_array(rng, 3, 3, 3), np.array([0, 1, 2])),
        (some_array(rng, 1, 1), np.array([1])),
    ],
    random_cases=hidden.random_cases("reverse_padded", 6),
    real_text=[(some_array(rng, 3, 12, 2), real)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Each direction starts by reading BOS, and ends by predicting EOS. As in notebooks 08 and 09, BOS and EOS share the id 0. Here is what they read and predict for *we must act*.
"""

# %% [markdown]
r"""
<!-- lecture: two_models -->
![Two separate models, each with steps 0 to 3. The forward one reads BOS, we, must, act and predicts we, must, act, EOS. The backward one reads BOS, act, must, we and predicts act, must, we, EOS. No arrow joins them.](diagram:two_honest_models)
"""

# %% [markdown]
r"""
The two models have their own LSTMs, but share the embeddings and the softmax. We train them together, on the mean loss of all their predictions. If the forward model gives each of its targets 1/2 and the backward model 1/4, that is $(\log 2 + \log 4)/2 \approx 1.04$.

### Exercise 2 · The biLM's loss (optional)

Write `bilm_loss(forward_logits, backward_logits, ids)`, for one sentence. `ids` is a tensor of its $\ell$ words, with no BOS or EOS, and may be empty. Each tensor of logits has shape $(\ell + 1, V)$, with its rows in the order of that model's own steps, as in the picture. Return the mean loss, as a tensor with no dimensions. You may use `nn.functional.cross_entropy`.

For example, `bilm_loss(torch.zeros(3, 4), torch.zeros(3, 4), torch.tensor([1, 2]))` is $\log 4 \approx 1.39$, since every prediction is an even guess among four.

<details><summary>Hint</summary>

`torch.cat([ids, torch.tensor([0])])` adds EOS.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "bilm_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def bilm_loss(forward_logits, backward_logits, ids):
    ### BEGIN SOLUTION
    eos = torch.tensor([0])
    forward = nn.functional.cross_entropy(forward_logits, torch.cat([ids, eos]))
    backward = nn.functional.cross_entropy(backward_logits, torch.cat([ids.flip(0), eos]))
    return (forward + backward) / 2
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "bilm_loss-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("bilm_loss", bilm_loss)

# %% nbgrader={"grade": true, "grade_id": "bilm_loss-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `bilm_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import both_logits
from lmcourse.exercises.toy_arrays import numbered

rng = hidden.rng("bilm")
hidden.compare(
    "bilm_loss",
    bilm_loss,
    edge_cases=[both_logits(rng, ids) for ids in ([], [2], [1, 1, 3])],
    random_cases=hidden.random_cases("bilm_loss", 6),
    real_text=[both_logits(rng, numbered(hidden.real_sentences(1, longest=10))[0])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Our biLM has two stacked LSTMs in each direction, all of width 192. As in the original, the second layer's input is added to its output. This **residual connection** gives the gradient a short way back.

Training took nine epochs, about a quarter of an hour, so we load the result. To score the backward half, your `reverse_padded` turns each batch round.

<details><summary>How does it compare with the original?</summary>

The original was some thirty times as large, read a billion words, and built each word's embedding from its letters, so that it needed no UNK.

</details>
"""

# %% tags=["demo"]
widgets.ask("backwards")

# %% tags=["demo"]
elmo = lm.load_model("elmo", vocab)
mine = yours(reverse_padded=reverse_padded)
losses = {"forward": [], "backward": []}
with elmo.predicting():
    for _, batch in elmo.batches(corpus.dev[::3]):
        # A row is BOS, the words and EOS. Both markers are id 0, so they may change places.
        real = batch.lengths + 1  # `lengths` leaves out BOS
        ids = mine.reverse_padded(batch.ids, real)
        turned = Batch(ids.long(), batch.lengths)  # ids must be integers
        losses["forward"].append(elmo.losses_in(elmo.rightwards, batch))
        losses["backward"].append(elmo.losses_in(elmo.leftwards, turned))
both = {name: torch.cat(parts).mean().exp().item() for name, parts in losses.items()}
for name, value in both.items():
    print(f"perplexity on a third of dev, {name}: {value:.1f}")
print(f"forward, with the words shuffled: {lm.perplexity(elmo, shuffled):,.0f}")
for name, model in [("forward", elmo), ("notebook 09's LSTM", lm.load_model("lstm", vocab))]:
    print(f"on all of dev, as noted after training, {name}: {model.notes['dev_perplexity']:.1f}")

# %% tags=["demo", "claim"]
assert abs(both["forward"] / both["backward"] - 1) < 0.02 and lm.perplexity(elmo, shuffled) > 1000
assert elmo.notes["epochs"] == 9 and (elmo.settings["width"], elmo.settings["layers"]) == (192, 2)
assert elmo.notes["dev_perplexity"] < 70 < lm.load_model("lstm", vocab).notes["dev_perplexity"] < 75

# %% [markdown]
r"""
These are honest numbers, and word salad horrifies the model as it should. The forward half is also a little ahead of the one-layer LSTM of notebook 09.

## 3. Join the two halves

Training is over, so we may now do what was forbidden. For each word we take each direction's state *just after it has read that word*, and put the two side by side. There is no leak, since we are no longer predicting anything.

The two lists of states run opposite ways, and each begins with the state after BOS, which belongs to no word. We call that step 0, as Python would.
"""

# %% [markdown]
r"""
<!-- lecture: joining -->
![The forward states of steps 1, 2 and 3 belong to we, must and act. The backward states of steps 1, 2 and 3 belong to act, must and we, so their arrows cross. Each word gets one state of each kind, side by side. The two states of step 0 are dropped.](diagram:joining)
"""

# %% [markdown]
r"""
An error of one step here gives every word its neighbour's vector, and nothing crashes.

### Exercise 3 · Align the directions

Write `align_directions(forward, backward, lengths)`. The first two have shape $(B, T, H)$, each in the order of its own steps, with padding at the end. Sentence $i$ has `lengths[i]` words, from 1 to $T - 1$, since BOS takes one step. Return a tensor of shape $(B, T - 1, 2H)$ in the order of the words, with the forward state first and the backward state second. Set the padding to 0.

For example, take $H = 1$, the forward states 10, 11, 12, 13 and the backward states 20, 21, 22, 23. With a length of 3 the result is `[[[11, 23], [12, 22], [13, 21]]]`, and with a length of 2 it is `[[[11, 22], [12, 21], [0, 0]]]`.

<details><summary>Hint</summary>

Drop step 0 of both, with `[:, 1:]`. The forward states are then in the order of the words, and exercise 1 puts the backward ones in that order too. Join them with `torch.cat([a, b], dim=2)`, and set the padding to 0 last. If your `reverse_padded` does not work yet, write `from lmcourse.neural import bidirectional as ours`, and call `ours.reverse_padded`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "align_directions", "locked": false, "schema_version": 3, "solution": true, "task": false}
def align_directions(forward, backward, lengths):
    ### BEGIN SOLUTION
    joined = torch.cat([forward[:, 1:], reverse_padded(backward[:, 1:], lengths)], dim=2)
    for row, length in enumerate(lengths):
        joined[row, length:] = 0
    return joined
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "align_directions-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("align_directions", align_directions)

# %% nbgrader={"grade": true, "grade_id": "align_directions-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `align_directions` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import two_readings

rng = hidden.rng("align")
real = np.array([len(sentence) for sentence in hidden.real_sentences(2, longest=10)])
hidden.compare(
    "align_directions",
    align_directions,
    edge_cases=[two_readings(rng, np.array([1]), 1), two_readings(rng, np.array([1, 3, 2]), 3)],
    random_cases=hidden.random_cases("align_directions", 6),
    real_text=[two_readings(rng, real, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
We can do that at each of the two LSTM layers, which we call layers 1 and 2. (The course's code calls a layer a `level`.) We also count the word's static embedding as layer 0. Both directions have it, so it comes twice. Each use of a word then gets three vectors of 384 numbers. These are **contextual embeddings**.
"""

# %% [markdown]
r"""
<!-- lecture: layers -->
![The word 'interest' in two towers. In each, its embedding is layer 0, the first LSTM gives layer 1, and the second LSTM's states plus layer 1 give layer 2. At each layer the forward and the backward vector are joined into one of 384 numbers.](diagram:three_layers)
"""

# %% [markdown]
r"""
### Exercise 4 · Run the biLM

Write `bilm_layers(ids, lengths, E, forward_lstms, backward_lstms)`. `ids` has shape $(B, T)$. Row $i$ holds `lengths[i]` words, at least one, and then padding. There is no BOS or EOS, so this $T$ is one less than that of exercise 3. `E` has a row of width $H$ for each id. Each direction has a list of $n \ge 1$ LSTMs, lowest first. `states, _ = lstm(x)` runs one, from shape $(B, \text{steps}, H)$ to the same shape.

1. Each direction reads BOS, which is id 0, and then the words in its own order. Their embeddings are its layer 0.
2. Each LSTM reads the layer below, and its states are the next layer. From layer 2 on, add the layer below to them.
3. Align the two directions at each layer, as in exercise 3, with the padding 0.

Return all the layers as one tensor, of shape $(n + 1, B, T, 2H)$.

For example, let BOS, *we* and *act* have the embeddings 1, 10 and 100, and let each "LSTM" just add up what it has read. Each state is then one number:

| layer | forward: BOS, **we**, act | backward: BOS, act, **we** |
|---|---|---|
| 0 | 1, **10**, 100 | 1, 100, **10** |
| 1 | 1, **11**, 111 | 1, 101, **111** |
| the second LSTM's states | 1, 12, 123 | 1, 102, 213 |
| 2: those plus layer 1 | 2, **23**, 234 | 2, 203, **324** |

So this call gives *we* the vectors `[10, 10]`, `[11, 111]` and `[23, 324]`:

```python
def adding_up(x):
    return x.cumsum(dim=1), None

E = torch.tensor([[1.0], [10.0], [100.0]])
lstms = [adding_up, adding_up]
bilm_layers(torch.tensor([[1, 2]]), torch.tensor([2]), E, lstms, lstms)[:, 0, 0]
```

<details><summary>Hint</summary>

Write a function that takes steps 1 and 2 for one direction, and call it twice. `nn.functional.pad(ids, (1, 0))` puts a 0 before each row, so reverse the words first. `E[ids]` looks up all the embeddings, so long as the ids are still integers, and `torch.stack` makes one tensor of a list. After `from lmcourse.neural import bidirectional as ours`, you may call `ours.reverse_padded` and `ours.align_directions`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "bilm_layers", "locked": false, "schema_version": 3, "solution": true, "task": false}
def bilm_layers(ids, lengths, E, forward_lstms, backward_lstms):
    ### BEGIN SOLUTION
    def read(words, lstms):
        layers = [E[nn.functional.pad(words, (1, 0))]]
        for lstm in lstms:
            states, _ = lstm(layers[-1])
            layers.append(states + layers[-1] if len(layers) > 1 else states)
        return layers

    forward = read(ids, forward_lstms)
    backward = read(reverse_padded(ids, lengths), backward_lstms)
    return torch.stack([align_directions(f, b, lengths) for f, b in zip(forward, backward)])
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "bilm_layers-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("bilm_layers", bilm_layers)

# %% nbgrader={"grade": true, "grade_id": "bilm_layers-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `bilm_layers` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_bilm

rng = hidden.rng("layers")
real = np.array([len(sentence) for sentence in hidden.real_sentences(2, longest=10)])
hidden.compare(
    "bilm_layers",
    bilm_layers,
    edge_cases=[some_bilm(rng, np.array([1]), 1, 1), some_bilm(rng, np.array([1, 3, 2]), 2, 3)],
    random_cases=hidden.random_cases("bilm_layers", 6),
    real_text=[some_bilm(rng, real, 2, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
That is all of ELMo. From here on, `AssembledELMo` makes every contextual vector by handing your function the trained embeddings and LSTMs.

We have 783 sentences from the speeches, each with one of the tangled words of notebook 10: *interest*, *right*, *state* or *power*. We write some new sentences, and look up the uses whose vectors at layer 2 are nearest. Try your own: each must hold one of those four, in that very form.
"""

# %% tags=["demo"]
reader = yours(bilm_layers=bilm_layers, seconds=60)
encoder = AssembledELMo(elmo, reader.bilm_layers)
train_uses, test_uses = load_senses()
train_vectors, test_vectors = (
    probes.contextual_vectors(encoder, uses) for uses in (train_uses, test_uses)
)
all_uses, all_vectors = train_uses + test_uses, np.concatenate([train_vectors[2], test_vectors[2]])


def similar_uses(text, word):
    vector = probes.contextual_vectors(encoder, [Use(lm.tokenise(text), word, "")])[2]
    nearest = embeddings.nearest(np.vstack([all_vectors, vector]), len(all_vectors), 3)
    return [all_uses[row] for row, _ in nearest]


queries = [
    ("The bank will charge more interest on the loan.", "interest"),
    ("Peace is in the interest of every nation.", "interest"),
    ("We must act right away.", "right"),
    ("Every child has a right to learn.", "right"),
]
for text, word in queries:
    print(text, *(f"    … {use.in_context()} …" for use in similar_uses(text, word)), sep="\n")

# %% tags=["demo", "claim"]
assert len(all_uses) == 783 and train_vectors.shape[::2] == (3, 384)
assert np.allclose(test_vectors[:, :20], probes.contextual_vectors(elmo, test_uses[:20]), atol=1e-4)
for query, sense in zip(queries, ["money", "stake", "exactly", "entitlement"]):
    assert {use.sense for use in similar_uses(*query)} == {sense}

# %% [markdown]
r"""
Each has found its own kind. Yet this model has never seen a dictionary or a label. It keeps the senses apart because a model that confused them would be surprised more often.

Here are all the uses of a word, flattened to two dimensions by PCA, as in the map of notebook 10. The marks show labels that we added afterwards. Those are **model-labelled**: a large language model read each sentence and chose a sense, and no person has checked them. Senses that overlap in two dimensions may lie well apart in all 384. The next section explains the percentage under the picture.
"""

# %% tags=["demo"]
widgets.uses_by_level(train_uses, train_vectors, test_uses, test_vectors)

# %% [markdown]
r"""
## 4. Probing: how much does it know?

Pictures and chosen examples can flatter. To measure what vectors know, we use a **probe**: a classifier so simple that it could not work the answer out by itself. If it succeeds, the knowledge was in the vectors.

Our probe is the nearest-centroid classifier of notebook 10. A label's centroid is the mean of the training vectors that have that label, and a new vector gets the label of the nearest centroid. Now the vectors are uses of a word, and the labels are its senses.

<!-- lecture: probe -->
Say that the uses $(0, 0)$ and $(4, 0)$ are *money*, and $(5, 1)$ is *stake*. The centroids are $(2, 0)$ and $(5, 1)$. The point $(1, 1)$ is then *money*. The point $(4, 0)$ is 2 from the first centroid and 1.4 from the second, so it is called *stake*, although it is one of the *money* examples. This probe is too simple even to memorise.

### Exercise 5 · Sense by nearest centroid

Write `nearest_centroid(train, labels, test)`, in numpy. `train` has shape $(n, d)$, `labels` is a list of its $n$ labels, and `test` has shape $(m, d)$. Return the list of the $m$ predicted labels. Use the ordinary distance, `np.linalg.norm(a - b)`. The tests have no ties.

For example, this call has the points above, and returns `["money", "stake"]`:

```python
points = np.array([[0.0, 0.0], [4.0, 0.0], [5.0, 1.0]])
nearest_centroid(points, ["money", "money", "stake"], np.array([[1.0, 1.0], [4.0, 0.0]]))
```
"""


# %% nbgrader={"grade": false, "grade_id": "nearest_centroid", "locked": false, "schema_version": 3, "solution": true, "task": false}
def nearest_centroid(train, labels, test):
    ### BEGIN SOLUTION
    centroids = {}
    for label in set(labels):
        centroids[label] = np.mean([v for v, own in zip(train, labels) if own == label], axis=0)
    return [min(centroids, key=lambda label: np.linalg.norm(v - centroids[label])) for v in test]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "nearest_centroid-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("nearest_centroid", nearest_centroid)

# %% nbgrader={"grade": true, "grade_id": "nearest_centroid-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `nearest_centroid` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("centroid")
line = np.array([[0.0], [10.0], [7.0], [30.0]])
wide = some_array(rng, 12, 30)
hidden.compare(
    "nearest_centroid",
    nearest_centroid,
    edge_cases=[
        (np.ones((2, 3)), ["x", "x"], np.zeros((1, 3))),
        (line, ["x", "x", "y", "z"], np.array([[9.9], [4.0], [50.0]])),
    ],
    random_cases=hidden.random_cases("nearest_centroid", 8),
    long_vectors=[(wide, list("xyz") * 4, wide[::-1] / 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Against the baselines

We fit one probe for each word, on about half of the sentences. The rest are held out, and come from speeches that ELMo never read. An accuracy means nothing by itself, so we line up three baselines and a control:

- guessing a sense at random;
- always answering the word's commonest sense. A static vector can do no better, since it is the same in every sentence;
- the same probe on the mean skip-gram vector of the word and two context words on each side. This is a cheap way to bring in context, and the one that ELMo really has to beat;
- the same probe on an ELMo that was never trained, to see how much is owed to the training.

The intervals come from the bootstrap of notebook 05, which is paired for the lead of one probe over another.
"""

# %% tags=["demo"]
mine = yours(nearest_centroid=nearest_centroid)
skip_gram = lm.load_model("skip_gram", vocab).vectors
untrained = AssembledELMo(ELMo(vocab), reader.bilm_layers)
splits = train_uses, test_uses
static = [probes.static_vectors(skip_gram, uses, window=2) for uses in splits]
vectors = {
    "untrained ELMo, layer 2": [probes.contextual_vectors(untrained, uses)[2] for uses in splits],
    "mean of 5 static vectors": static,
    "ELMo layer 2, forward half": (train_vectors[2, :, :192], test_vectors[2, :, :192]),
    "ELMo layer 2, backward half": (train_vectors[2, :, 192:], test_vectors[2, :, 192:]),
    "ELMo layer 1": (train_vectors[1], test_vectors[1]),
    "ELMo layer 2": (train_vectors[2], test_vectors[2]),
}
hits = probes.baseline_hits(train_uses, test_uses)
for name, (known, asked) in vectors.items():
    hits[name] = probes.sense_hits(train_uses, known, test_uses, asked, mine.nearest_centroid)
widgets.show_intervals(
    {name: probes.mean_with_interval(values) for name, values in hits.items()},
    f"senses right, of {len(test_uses)}",
    f"Senses: the biLM ({reader.whose}), the probe ({mine.whose})",
)

leads = {}
for name in list(vectors)[:4]:
    leads[name] = probes.mean_with_interval(hits["ELMo layer 2"] - hits[name])
    interval = "{:+.1f} points, from {:+.1f} to {:+.1f}".format(*np.multiply(leads[name], 100))
    print(f"Layer 2's lead over {name + ':':28} {interval}")

# %% tags=["demo", "claim"]
share = {name: values.mean() for name, values in hits.items()}
gain = share["ELMo layer 2"] - share["commonest sense"]
assert 0.5 < (share["untrained ELMo, layer 2"] - share["commonest sense"]) / gain < 0.7
assert gain > 0.3 and leads["untrained ELMo, layer 2"][1] > 0.05
assert [low > 0 for _, low, _ in leads.values()] == [True, False, True, False]
assert (
    share["ELMo layer 2, forward half"] < share["mean of 5 static vectors"] < share["ELMo layer 2"]
)

# %% [markdown]
r"""
<!-- lecture: control -->
ELMo is far above the commonest sense. But look at the control: over half of that gain needs no training at all. Even a random LSTM leaves a trace of the nearby words in its state, and the probe can read it. Training earns the rest, and the paired interval of that lead is well clear of 0.

<!-- lecture: cheap_baseline -->
The cheap baseline is closer still. Next to *rates*, anybody can tell what *interest* means. The forward half alone, which we began by praising, even falls a little below it, for it never sees a clue that comes after the word. Adding the backward half brings a clear gain.

The other two intervals include 0. So with this probe we cannot claim that ELMo beats its own backward half, or the mean of five static vectors.

### Error reduction

<!-- lecture: same_points -->
From 50% to 55% and from 90% to 95% are both five points, but the second removes half of the errors, and the first only a tenth. That share is the **error reduction**:

<!-- lecture: error_reduction -->
$$\frac{\text{the baseline's errors} - \text{the new system's errors}}{\text{the baseline's errors}}.$$

The ELMo paper reports it for each task. On question answering its system went from 81.1 to 85.8, which removes 4.7 of the 18.9 points that were missing: 24.9%.

A good baseline makes few errors, so this share rests on few sentences, and it needs an interval. We use the paired bootstrap again.
"""

# %% tags=["demo"]
n = len(test_uses)
draws = np.random.default_rng(0).integers(n, size=(2000, n))
reductions = {}
for name in ["commonest sense", "mean of 5 static vectors"]:
    whole, *resampled = probes.error_reductions(
        hits[name], hits["ELMo layer 2"], [range(n), *draws]
    )
    low, high = np.percentile(resampled, [2.5, 97.5])
    reductions[name] = whole, low, high
    print(f"Layer 2 removes {whole:.0%} of the errors of the {name}, from {low:.0%} to {high:.0%}")

# %% tags=["demo", "claim"]
whole, low, high = reductions["mean of 5 static vectors"]
assert (
    round(whole, 2) == 0.2 and low < 0 and high > 1 / 3 and reductions["commonest sense"][1] > 0.5
)

# %% [markdown]
r"""
"ELMo removes a fifth of the errors" would make a fine headline. The interval shows what it would hide: against the cheap baseline, the truth may be anything from a small loss to a gain of over a third.
"""

# %% [markdown]
r"""
## 5. Let the task choose the layer

Each use of a word has three vectors. Which should a task use? Layer 0 knows exactly which word this is, and the higher layers know more about its surroundings. ELMo's last idea is not to choose, but to take a weighted mean, and let each task learn its own weights.

The weights should be positive and sum to 1, and we know how to arrange that: learn one score for each layer, and take their softmax. Say that the scores are 0, 0 and $\log 2$. Their exponentials are 1, 1 and 2, so the weights are 1/4, 1/4 and 1/2.
"""

# %% [markdown]
r"""
<!-- lecture: mixing -->
![A word's vectors at layers 0, 1 and 2 are (4, 0), (0, 4) and (2, 2). The scores 0, 0 and log 2 go through a softmax, and become the weights a quarter, a quarter and a half. The weighted vectors add up to (2, 2), and gamma, which is 3, makes that (6, 6).](diagram:mixing)
"""

# %% [markdown]
r"""
One more learnt number, $\gamma$ (gamma), stretches the weighted sum to the size that suits the task's model.

This is the **scalar mix**, so called because a whole layer gets a single number. If $h_j$ is the word's vector at layer $j$, and $s$ holds the scores, then

<!-- lecture: mix -->
$$\text{mix} = \gamma \sum_{j} a_j\, h_j, \qquad a = \text{softmax}(s).$$

The same $s$ and $\gamma$ serve for every word. A task trains those four numbers along with its own classifier. The biLM stays **frozen**: its parameters do not change.

### Exercise 6 · The scalar mix

Write `scalar_mix(layers, scores, gamma)`. `layers` is a tensor with the layers on its first axis, and any number of further axes. `scores` is a tensor with one number for each layer, and `gamma` is the value that $\gamma$ has reached, given as a plain Python number of either sign. Return the mix, which has the shape of one layer.

For example, `scalar_mix(torch.tensor([[4.0, 0.0], [0.0, 4.0], [2.0, 2.0]]), torch.tensor([1.0, 1.0, 2.0]).log(), 3)` is `[6, 6]`.
"""


# %% nbgrader={"grade": false, "grade_id": "scalar_mix", "locked": false, "schema_version": 3, "solution": true, "task": false}
def scalar_mix(layers, scores, gamma):
    ### BEGIN SOLUTION
    weights = scores.softmax(dim=0)
    return gamma * sum(weight * layer for weight, layer in zip(weights, layers))
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "scalar_mix-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("scalar_mix", scalar_mix)

# %% nbgrader={"grade": true, "grade_id": "scalar_mix-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `scalar_mix` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("mix")
hidden.compare(
    "scalar_mix",
    scalar_mix,
    edge_cases=[
        (some_array(rng, 1, 2), np.array([5.0]), 2),
        (some_array(rng, 3, 3, 3), np.array([-1.0, 0.0, 2.0]), -1),
    ],
    random_cases=hidden.random_cases("scalar_mix", 6),
    more_layers=[(some_array(rng, 7, 2, 3, 4), some_array(rng, 7), 1.5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Here you set the three scores by hand. Your `scalar_mix` mixes the layers, with $\gamma = 1$, and the result is probed as in section 4.
"""

# %% tags=["demo"]
mixer = yours(scalar_mix=scalar_mix)


def mix(layers, scores):
    return mixer.scalar_mix(torch.tensor(layers).float(), torch.tensor(scores).float(), 1).numpy()


widgets.level_mix(train_uses, train_vectors, test_uses, test_vectors, mix)

# %% [markdown]
r"""
### Optional: learn the mix

Now let gradient descent move the sliders. We train a mix, with a log-linear classifier on top of it, for each of three tasks. Given the vectors of one use of a word, the classifier must say

1. which letter the word starts with, which depends on the word alone;
2. which sense it has, which depends on the words around it (here all four words share one classifier, so that we get one mix);
3. whether it is in the first or the second half of its sentence, which depends on the whole sentence.

The first task should favour layer 0, and the other two should avoid it.
"""

# %% tags=["demo"]
sentences = corpus.dev[:150]
word_vectors = np.concatenate(encoder.encode(sentences), axis=1)  # (layers, words, width)
first_letters = [word[0] for s in sentences for word in s]
halves = [str(i < len(s) / 2) for s in sentences for i in range(len(s))]
mixes = {
    "the word's first letter": MixProbe(word_vectors, first_letters, epochs=5).weights,
    "its sense": MixProbe(train_vectors, [use.sense for use in train_uses]).weights,
    "which half of the sentence it is in": MixProbe(word_vectors, halves, epochs=5).weights,
}
shares = np.array(list(mixes.values()))
fig, ax = plt.subplots(figsize=(7.6, 2.5))
for layer in range(3):
    bars = ax.barh(
        list(mixes), shares[:, layer], left=shares[:, :layer].sum(axis=1), label=f"layer {layer}"
    )
    ax.bar_label(bars, fmt="%.2f", label_type="center")
ax.set(xlim=(0, 1), xticks=[], title="Each task takes what it needs")
ax.grid(visible=False)
ax.invert_yaxis()
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% [markdown]
r"""
So they do. In the full-sized ELMo, the first LSTM layer proved best for telling parts of speech, such as noun or verb, and the second for senses.

A learnt mix with a trained classifier is how ELMo was meant to be used, so we try the senses that way, with one mix and one classifier for each word, as in section 4. The mean of five static vectors gets the same classifier.
"""

# %% tags=["demo"]
mixed = probes.sense_hits(train_uses, train_vectors, test_uses, test_vectors, by_learnt_mix)
static_train, static_test = (means[None] for means in static)  # as a model with one layer
rival = probes.sense_hits(train_uses, static_train, test_uses, static_test, by_learnt_mix)
lead = probes.mean_with_interval(mixed - rival)
print(f"Senses right: ELMo {mixed.mean():.1%}, mean of 5 static vectors {rival.mean():.1%}")
print("The lead, paired: {:+.1f} points, from {:+.1f} to {:+.1f}".format(*np.multiply(lead, 100)))

# %% tags=["demo", "claim", "trained"]
assert shares[0].argmax() == 0 and shares[1].argmin() == 0 and shares[2].argmax() == 2
assert 0 < lead[1] < 0.025

# %% [markdown]
r"""
ELMo's lead now clears 0, though only just. Mind that this is our second try on the same test sentences, which makes a narrow win less convincing than it looks. Our ELMo has read only half a million words. Notebook 12 shows what billions can do.
"""

# %% [markdown]
r"""
## 6. Putting a lexicon into context

Social scientists often ask how a text portrays somebody. One thing that they measure is **affect**: how pleasant or unpleasant a feeling the words carry. The usual tool is a **lexicon**, a list of words that people have rated. We use one called VADER, whose ratings run from −4 to 4. *Peace* has 2.5, and *war* has −2.9.

But a lexicon has one number for each word, and so the same flaw as word2vec. *Bring* is not in it at all, and no one number would be right, for to bring peace is not to bring misery.

### From rated words to any use

Contextual vectors offer a way out. Imagine that each vector is a single number. Averaged over all its uses, *good* has the vector 3, and say that its rating is 2. *Bad* has the average vector −1, and the rating −2. The straight line through those two points is

$$\text{rating} = \text{vector} - 1.$$

That line can score any vector, including that of a single use of a word that nobody has rated. If *bring* has the vector 2.5 in *bring peace*, it scores 1.5 there. If it has 0.5 in *bring misery*, it scores −0.5.

With real vectors the method is the same.

1. For each rated word, average its vectors over its uses. We have some 900 such words.
2. Learn a vector of weights $\theta$ and a bias $b$ such that, for each average vector $v$, the number $v \cdot \theta + b$ is close to the word's rating. No line goes through so many points, so we make the sum of the squared misses small. This is **linear regression**.
3. For one use of any word, put its own vector in the place of $v$. The result is its **affect score**.

Field, Bhat and Tsvetkov used this idea to study how people were portrayed in reports on #MeToo. We first check it on rated words that were left out of step 2, by the correlation of score and rating, where 1 is perfect and 0 is useless. Then we score two verbs, changing one word of the sentence at a time.
"""

# %% tags=["demo"]
friends = ["children", "families", "workers", "farmers", "teachers"]
foes = ["terrorists", "enemies", "criminals", "adversaries", "communists"]
ratings = {word: r for word, r in load_affect(vocab).items() if word not in friends + foes}
scorer = affect.AffectScorer(encoder, corpus.train[::8], ratings, level=2)
print(
    f"On rated words that it was not fitted on, its scores have a correlation of {scorer.held_out_correlation():.2f} with people's.\n"
)

examples = {
    "bring": ["This will bring peace.", "This will bring misery."],
    "face": ["We face a bright future.", "We face a terrible future."],
}
scores = {}
for word, texts in examples.items():
    scores[word] = [scorer.scores(words)[words.index(word)] for words in map(lm.tokenise, texts)]
    for text, score in zip(texts, scores[word]):
        print(f"{word:>9} {score:+.2f}   {text}")

print("\nThe coldest and the warmest uses of 'bring' in the held-out speeches:")
uses = [Use(s, "bring", "") for s in corpus.dev + corpus.test if "bring" in s]
ranked = sorted((scorer.scores(use.sentence)[use.position], use.in_context()) for use in uses)
for score, text in ranked[:3] + ranked[-3:]:
    print(f"{score:+15.2f}   … {text} …")

# %% tags=["demo", "claim"]
assert "bring" not in ratings and 0.55 < scorer.held_out_correlation() < 0.7
assert (ratings["peace"], ratings["war"]) == (2.5, -2.9) and round(len(scorer.vectors), -2) == 900
assert scores["bring"][0] - 1 > scores["bring"][1] > 0
assert -0.5 > scores["face"][0] > scores["face"][1] > scores["face"][0] - 0.3

# %% [markdown]
r"""
<!-- lecture: bring -->
*Bring* is over a point warmer before *peace* than before *misery*, which no lexicon could say. Among its real uses, though, the order is only roughly what you would choose.

*Face* hardly moves. Even before a bright future it is cold, presumably because what presidents face is nearly always trouble. *Bring* has the opposite habit, and stays above 0 even before misery. So a score is a blend of this sentence and of all the model's earlier reading, and we cannot see which part is which.

### When the subject is people

Does a verb's score depend on *who* does it? One pair of sentences could not tell us, and nor could a word that the model has hardly met. So we take ten groups that the speeches each name at least 20 times, and whose own ratings the scorer was not given. Each is the subject of the same twenty bland sentences, such as *The farmers want it*, and we score the verb. The untrained ELMo gets a scorer too.
"""

# %% tags=["demo"]
verbs = "have need want make know say see take use think".split()
verbs += "ask get find keep give do hold show tell read".split()
scorers = {
    "ELMo": scorer,
    "Untrained ELMo": affect.AffectScorer(untrained, corpus.train[::8], ratings, level=2),
}
fig, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharex=True, sharey=True)
shifts = {}
for ax, (name, each) in zip(axes, scorers.items()):
    table = np.zeros((10, len(verbs)))
    for row, who in enumerate(friends + foes):
        table[row] = [each.scores(["the", who, verb, "it", "."])[2] for verb in verbs]
    shifts[name] = table - table.mean(axis=0)  # against the same verb's mean over all the subjects
    for who, row in zip(friends + foes, shifts[name]):
        colour = "C0" if who in friends else "C1"
        ax.plot(row, [who] * len(row), "|", color=colour)
        ax.plot([row.mean()], [who], "o", color=colour)
    ax.set(title=name, xlabel="change in a verb's score (dot: the mean)")
axes[0].invert_yaxis()
plt.show()

gaps = {name: rows[:5].mean(axis=0) - rows[5:].mean(axis=0) for name, rows in shifts.items()}
for name, gap in gaps.items():
    print(f"{name}, friends minus foes: {gap.mean():+.2f}, above 0 for {sum(gap > 0)} of 20 verbs")

# %% tags=["demo", "claim"]
said = [word for sentence in corpus.train for word in sentence]
assert min(map(said.count, friends + foes)) >= 20 and len(set(verbs)) == 20
trained, blank = gaps.values()
assert trained.min() > 0 and 0.28 < trained.mean() < 0.4 and abs(blank.mean()) < 0.1
assert blank.max() < 0
assert shifts["ELMo"].mean(axis=1).argmin() == 5

# %% [markdown]
r"""
<!-- lecture: foes -->
The sentences say the very same things about all ten. Yet each of the twenty verbs is colder after the presidents' foes than after their friends, by a third of a point on average, and *terrorists* are the coldest of all. The untrained network also moves all twenty verbs the same way, so that count proves little. What matters is the size of the gap, which is far smaller there. ELMo has learnt from the speeches whom to distrust.

That is a danger in a study of portrayal. If the training text mostly mentions some group in stories about crime, a neutral sentence about one of them may score low. We would then report the model's prejudice as the author's. The scorer is also noisy, so it can support a claim about an average over many sentences, and never about one.

### Written question 1 · A study of portrayal

A student scores every verb whose subject is *she* or *he* in a newspaper, with a scorer like ours. The mean is lower for *she*, and he concludes that the paper's writers are more hostile to women. Give two explanations for the gap, other than hostility. Then describe one check that would show whether the *scorer* is to blame.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "a_study_of_portrayal", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
First, the gap may come from the model. Its vectors carry the associations of the text that it was pre-trained on, so the same verb may score lower after *she* whatever this paper says. Second, it may come from the topics. If women appear more often in reports of illness or violence, the verbs around them are negative, even when the writer is on their side: negative
affect is not hostility to the subject. (It may also be chance, since he gives no interval.) To test the scorer, I would take the same sentences, swap *she* and *he*, and score them again. If the gap follows the pronoun and not the sentence, the scorer is the cause. Having people rate a sample would also show whether the scores mean what he thinks.

**Rubric.**

- 1 point: One other explanation: bias from pre-training, different topics or roles, affect that is not the writer's attitude, chance, or a scorer trained on another kind of text.
- 1 point: A second, distinct explanation.
- 1 point: A check that isolates the scorer, such as swapping the pronouns or comparing with people's ratings.
### END SOLUTION
"""

# %% [markdown]
r"""
## 7. Let the rated words vote

There is a second way to score a use, with nothing to fit. Every rated word votes for its own rating, and the more it resembles this use, the more its vote counts.

We measure the resemblance by the cosine between the use's vector and the voter's average vector. A softmax turns the cosines into weights. Cosines lie between −1 and 1, which is too close for a softmax to separate much, so we first divide them by a temperature $\tau$, as in notebook 07: the lower it is, the more the nearest voters dominate. Here are two voters, with $\tau = 0.5$:

| voter | rating | cosine | cosine / $\tau$ | weight |
|---|---|---|---|---|
| *good* | 2 | 1 | 2 | 0.88 |
| *bad* | −2 | 0 | 0 | 0.12 |

The affect score is the weighted mean of the ratings, $0.88 \times 2 + 0.12 \times (-2) = 1.52$. In general, if the use has the vector $v$, and voter $j$ has the average vector $v_j$ and the rating $r_j$,

$$\text{affect score} = \sum_j a_j\, r_j, \qquad a = \text{softmax}\big(\cos(v, v_j) / \tau\big),$$

where the softmax runs over the voters. If the word itself is rated, it gets no vote: it would nearly always be the nearest, and we would be back at the lexicon.

Keep this pattern in mind: a mean of values, weighted by a softmax of similarities. It is called attention, and notebook 12 builds a whole network out of it.

### Exercise 7 ★ · A contextual affect score

Write `contextual_affect(word, vector, averages, ratings, temperature)`, in numpy. `vector` is the array for this use of `word`. `averages` maps each rated word to its average vector, and `ratings` maps those words to their ratings, perhaps with other words as well. The voters are the words of `averages` other than `word`, and there is at least one. No vector is all zeros, and the temperature is at least 0.02.

For example, this call follows the table, and returns about 1.52:

```python
averages = {"good": np.array([1.0, 0.0]), "bad": np.array([0.0, 2.0])}
contextual_affect("bring", np.array([5.0, 0.0]), averages, {"good": 2, "bad": -2}, 0.5)
```
"""


# %% nbgrader={"grade": false, "grade_id": "contextual_affect", "locked": false, "schema_version": 3, "solution": true, "task": false}
def contextual_affect(word, vector, averages, ratings, temperature):
    ### BEGIN SOLUTION
    total, weights = 0, 0
    for voter, theirs in averages.items():
        if voter != word:
            cosine = vector @ theirs / (np.linalg.norm(vector) * np.linalg.norm(theirs))
            weight = np.exp(cosine / temperature)
            total += weight * ratings[voter]
            weights += weight
    return total / weights
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "contextual_affect-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("contextual_affect", contextual_affect)

# %% nbgrader={"grade": true, "grade_id": "contextual_affect-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `contextual_affect` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_array

rng = hidden.rng("affect")
words = list(dict.fromkeys(sum(hidden.real_sentences(2), [])))
real = (
    {word: some_array(rng, 8) for word in words},
    {word: len(word) - 4.0 for word in sorted(words)},
)
axes = {"x": np.array([2.0, 0.0]), "y": np.array([0.0, 0.5])}
hidden.compare(
    "contextual_affect",
    contextual_affect,
    edge_cases=[
        ("x", np.array([1.0, 0.0]), axes, {"z": 9.0, "y": -3.0, "x": 2.0}, 1),
        ("q", np.array([1.0, 0.99]), axes, {"x": 2.0, "y": -3.0}, 0.02),
    ],
    random_cases=hidden.random_cases("contextual_affect", 8),
    real_text=[(words[1], some_array(rng, 8), *real, 0.2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, try it on ELMo's vectors in a cell of your own. Does it agree with the regression about which sentence is the warmer?

```python
for text in examples["bring"]:
    vector = encoder.encode([lm.tokenise(text)])[0][2, 2]  # layer 2, third word
    print(text, contextual_affect("bring", vector, scorer.vectors, ratings, 0.05))
```

## What you have learnt

<!-- lecture: summary -->
- A language model's states are contextual embeddings: a vector for each use of a word, learnt from plain text.
- One bidirectional network would see its own target. ELMo trains two one-way models, and joins their states only afterwards.
- The layers know different things, and a scalar mix lets each task weigh them.
- A probe shows what vectors hold, but only against baselines and an untrained control, on held-out examples and with intervals.
- A contextual score mixes the sentence with the model's own associations.

<!-- lecture: flaw -->
**The flaw.** Neither half of ELMo ever sees both sides of a word. They meet only at the very end, side by side. And each must carry all that it knows through one state, one word at a time, which is slow to train and easy to forget. [Notebook 12](12_transformers.ipynb) builds a network that has neither limit, and tests how much that is worth.

**Further reading**

- Peters and others (2018), *Deep contextualized word representations*, the ELMo paper. Its section 5 probes for senses much as we did.
- Field, Bhat and Tsvetkov (2019), *Contextual affective analysis: a case study of people portrayals in online #MeToo stories*.
- Hewitt and Liang (2019), *Designing and interpreting probes with control tasks*, on how a probe can mislead.
- Hutto and Gilbert (2014), *VADER: a parsimonious rule-based model for sentiment analysis of social media text*, the source of the ratings.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
