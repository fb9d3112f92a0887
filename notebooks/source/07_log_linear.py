# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 07 · Log-linear models: don't count, predict

Here is a sentence with a word that you have never met: *We are busy glorping ___*. You can still make a good guess
at what comes next. *The*, *our* or *on* would do, and *has* would not. You used the ending *-ing*, and the *we* three
words back. An N-gram model can use neither. To it a context is a label on a row of a table, and two rows that differ in
one letter have nothing to do with each other.

In this notebook we throw the table away. We describe a history by a list of facts, give each fact a say, and let the
model **learn** how much each should count. The method that does the learning, gradient descent, is the one that trains
every model from here to the end of the course, and every large language model too.

By the end you will be able to

- turn a history into features, and scores into probabilities;
- work out the gradient of a model's loss, and prove to yourself that it is right;
- train a model by stochastic gradient descent;
- steer generation with temperature, top-k and top-p.

**Time:** a little over two hours. **You need:** notebook 05, numpy's indexing, and the idea of a derivative.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import math

import numpy as np

import lmcourse as lm
from lmcourse import BOS, markov
from lmcourse.exercises import check
from lmcourse.softmax import softmax

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import decoding, features, finite_differences, log_linear, vocabulary, widgets

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary(vocabulary.frequent_words(corpus.train)[:2000])

# %% [markdown]
r"""
To keep training short, this notebook knows only the 2,000 commonest words. So its perplexities may be compared with each
other, but not with those of other notebooks.

## 1. Describe the history

A **feature** is a fact about the history that is either true or false, such as "the last word is *working*" or "we are
inside a quotation". The true ones are **active**. There may be thousands of features, but only a handful are active at
a time, so we simply list their names.

The point of features is that histories *share* them. *We are working* and *they keep fighting* have no word in common,
yet both have a last word that ends in *ng*. Whatever the model learns about that ending from one, it can use for the other.

### Exercise 1 · Features (2 points)

Write `history_features(history)`, which returns a list with the name of each active feature, once, in any order.

| Name | Active |
|---|---|
| `"bias"` | always |
| `"last=w"` | for the last word *w*, which is `BOS` if there is none |
| `"second=w"` | for the word before that, again padded with `BOS` |
| `"ending=xy"` | for the last two letters of the last word, if it has five or more |
| `"recent=w"` | for each word among the last four of the history, which never includes `BOS` |
| `"in quotes"` | if the history holds an odd number of the token `'"'` |

For example, `history_features(["we", "are", "working"])` is `["bias", "last=working", "second=are", "ending=ng", "recent=we",
"recent=are", "recent=working"]`.
"""


# %% nbgrader={"grade": false, "grade_id": "history_features", "locked": false, "schema_version": 3, "solution": true, "task": false}
def history_features(history):
    ### BEGIN SOLUTION
    second, last = ([BOS, BOS] + list(history))[-2:]
    names = ["bias", "last=" + last, "second=" + second]
    if len(last) >= 5:
        names.append("ending=" + last[-2:])
    for word in set(history[-4:]):
        names.append("recent=" + word)
    if history.count('"') % 2 == 1:
        names.append("in quotes")
    return names
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "history_features-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("history_features", history_features)

# %% nbgrader={"grade": true, "grade_id": "history_features-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `history_features` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "history_features",
    history_features,
    edge_cases=[
        (["x"],),
        (["fifth", "x", "y", "y", "four"],),
        (['"', "x", '"', "seven"],),
        (['"'] * 3 + ["x"] * 9,),
    ],
    random_cases=hidden.random_cases("history_features", 10),
    real_text=[(sentence[:-1],) for sentence in hidden.real_sentences(5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. From votes to probabilities

Each feature has a **weight** for every word of the vocabulary: a vote for that word if it is above 0, and against if it is
below. The weights form a matrix $W$, with a row for each feature and a column for each word. A word's score, called its
**logit**, is the sum of the active features' votes:

$$z_w = \sum_{f \text{ active}} W_{f, w}.$$

A logit can be any number, so the logits are not yet a distribution. The **softmax** makes them one. It uses $\exp$ to make each
positive, and divides by the total:

$$P(w \mid h) = \frac{\exp(z_w)}{\sum_u \exp(z_u)},$$

where $u$ runs over the vocabulary. Here is a toy with two features and three words, which we will use throughout. Its
weights are $\log 2 \approx 0.69$ and $\log 3 \approx 1.10$, to keep the arithmetic easy.

| | word 0 | word 1 | word 2 |
|---|---|---|---|
| feature 0 | log 2 | 0 | 0 |
| feature 1 | 0 | log 3 | 0 |
| logit, with both active | log 2 | log 3 | 0 |
| exp | 2 | 3 | 1 |
| probability | 2/6 | 3/6 | 1/6 |

With only feature 0 active, the probabilities are 2/4, 1/4 and 1/4. So each feature *multiplies* the share of some words, before the total is scaled back to 1, and the
log of a probability is a sum of weights, less a constant. That gives the **log-linear** model its name. Since $\exp$ is never 0,
no word is ever impossible, and there is nothing to smooth.
"""

# %% tags=["demo"]
widgets.ask("shifted_logits")

# %% [markdown]
r"""
That fact rescues us from a real problem. `np.exp(1000)` overflows to `inf`, and `inf / inf` is `nan`. But we may subtract the
largest logit $m$ from them all first. Then the largest term is $\exp(0) = 1$, and nothing overflows. A very low logit can still
underflow to probability 0, whose log is `-inf`, so when we want logs we never leave log space:

$$\log P(w \mid h) = (z_w - m) - \log \sum_u \exp(z_u - m).$$

### Exercise 2 · A softmax that cannot overflow (4 points)

Write `log_softmax(logits)`, which returns an array of log probabilities of the same shape. `logits` is an array of finite
floats, however large or small. It is either one row, or a matrix in which each row is a distribution of its own. Do not call the course's `softmax` here.

For example, `log_softmax(np.array([1000.0, 1000.0]))` is about `[-0.693, -0.693]`.

<details><summary>Hint</summary>

`logits.max(axis=-1, keepdims=True)` is the maximum of each row, in a shape that can be subtracted from `logits`. `sum` takes the same arguments.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "log_softmax", "locked": false, "schema_version": 3, "solution": true, "task": false}
def log_softmax(logits):
    ### BEGIN SOLUTION
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "log_softmax-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("log_softmax", log_softmax)

# %% nbgrader={"grade": true, "grade_id": "log_softmax-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `log_softmax` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

words = hidden.real_sentences(1)[0]
hidden.compare(
    "log_softmax",
    log_softmax,
    edge_cases=[
        (np.array([7.0]),),
        (np.array([900.0, -900.0, 899.0]),),
        (np.array([[-5000.0, -5001.0], [2.0, 1.0]]),),
    ],
    random_cases=hidden.random_cases("log_softmax", 8),
    real_text=[(np.array([float(len(word)) for word in words]),)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. How wrong are we?

With a table, the best parameters were a matter of counting and dividing. Now there is no such formula, and we have to search. For that we need
one number that says how bad some weights are: the **loss**. We already have it. An **example** is one step of the training text, with its active
features and its **target**, the word that really came next. The loss is the mean surprisal of $T$ such examples, in nats:

$$L(W) = -\frac{1}{T} \sum_{t=1}^{T} \log P(w_t \mid h_t).$$

This is the cross-entropy of notebook 05, so $\exp(L)$ is the perplexity, and to make $L$ small is to make the text likely. It is still maximum
likelihood. In the toy, an example with both features and target 1 has loss $-\log \frac36 = 0.69$. One with only feature 0 and target 2 has
$-\log \frac14 = 1.39$. Their mean is 1.04.

### Exercise 3 · The loss (2 points)

Write `log_linear_loss(weights, examples)`. `weights` is the matrix $W$. Each example is a pair `(active, target)`: a list of distinct row
numbers, which may be empty, and a column number. There is at least one example.

For example, with the toy weights, `log_linear_loss(weights, [([0, 1], 1), ([0], 2)])` is about 1.04.

<details><summary>Hint</summary>

`weights[active]` is the matrix of the active rows. From here on you may use the course's `softmax(logits)`, which gives probabilities.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "log_linear_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def log_linear_loss(weights, examples):
    ### BEGIN SOLUTION
    total = 0
    for active, target in examples:
        total -= log_softmax(weights[active].sum(axis=0))[target]
    return total / len(examples)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "log_linear_loss-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("log_linear_loss", log_linear_loss)

# %% nbgrader={"grade": true, "grade_id": "log_linear_loss-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `log_linear_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array

ids = numbered(hidden.real_sentences(1, longest=12))[0]
real = [([0, before], word) for before, word in zip(ids, ids[1:])]
hidden.compare(
    "log_linear_loss",
    log_linear_loss,
    edge_cases=[(np.ones((2, 5)), [([], 4)]), (np.eye(3), [([2, 0, 1], 0), ([1], 1), ([1], 1)])],
    random_cases=hidden.random_cases("log_linear_loss", 8),
    real_text=[(some_array(hidden.rng("loss"), max(ids) + 1, max(ids) + 1), real)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Which way is down?

We cannot try all the settings of millions of weights. But we can ask of each weight: if it grew a little, how fast would the loss change? That is its partial
derivative, and the matrix of them all is the **gradient**. It has the shape of $W$ and points uphill, so a small step the other way lowers the loss.

Take one example, with target $y$. Its loss is $-z_y + \log \sum_u \exp(z_u)$. Differentiate that by one logit $z_w$. The first term gives $-1$ if $w$ is the
target, and 0 if not. The second gives $\exp(z_w) / \sum_u \exp(z_u)$, which is just the probability $p_w$. So

$$\frac{\partial\, \text{loss}}{\partial z_w} = p_w - [w = y],$$

where $[w = y]$ is 1 for the target and 0 for every other word. This vector is the **error**: what we predicted, minus what happened. It is worth remembering, because it stands
at the top of every model that follows.

A logit is the sum of its active weights, so raising one of them raises the logit by as much. Hence each active row of the gradient is the error, and
every other row is 0. The loss is a mean over examples, and so is its gradient.

In the toy, take feature 0 alone with target 2. The probabilities are $(0.5, 0.25, 0.25)$, so the error is $(0.5, 0.25, -0.75)$. That is row 0 of the gradient.
Stepping against it raises the target's weight, and lowers each other word's in proportion to how much we believed in it.

### Exercise 4 · The gradient (4 points)

Write `log_linear_gradient(weights, examples)`, which returns the gradient of the loss of exercise 3, as a new array of the shape of `weights`.

For example, with the toy weights, `log_linear_gradient(weights, [([0], 2)])` is `[[0.5, 0.25, -0.75], [0, 0, 0]]`.
"""


# %% nbgrader={"grade": false, "grade_id": "log_linear_gradient", "locked": false, "schema_version": 3, "solution": true, "task": false}
def log_linear_gradient(weights, examples):
    ### BEGIN SOLUTION
    gradient = np.zeros(weights.shape)
    for active, target in examples:
        error = softmax(weights[active].sum(axis=0))
        error[target] -= 1
        for row in active:
            gradient[row] += error
    return gradient / len(examples)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "log_linear_gradient-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("log_linear_gradient", log_linear_gradient)

# %% nbgrader={"grade": true, "grade_id": "log_linear_gradient-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `log_linear_gradient` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array

ids = numbered(hidden.real_sentences(1, longest=12))[0]
real = [([0, before], word) for before, word in zip(ids, ids[1:])]
hidden.compare(
    "log_linear_gradient",
    log_linear_gradient,
    edge_cases=[
        (np.ones((2, 4)), [([], 3)]),
        (np.eye(3), [([2, 0], 0), ([], 1), ([0], 2), ([0], 2)]),
    ],
    random_cases=hidden.random_cases("log_linear_gradient", 8),
    real_text=[(some_array(hidden.rng("gradient"), max(ids) + 1, max(ids) + 1), real)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
A wrong gradient is a nasty bug. Nothing crashes, and often the model still learns a little. Outside this course there is no `check`, so you need a way to test your own
calculus. Go back to what a derivative means: nudge one number by a small step $s$, both ways, and see how the result moves. For a function $f$ of an array $x$,

$$\frac{\partial f}{\partial x_i} \approx \frac{f(x \text{ with } x_i + s) - f(x \text{ with } x_i - s)}{2s}.$$

This is a **finite difference**. For $f(x) = x^3$ at $x = 1$, a step of 0.5 gives $(3.375 - 0.125)/1 = 3.25$, and a step of 0.01 gives 3.0001. The true answer is 3.

### Exercise 5 · Check a gradient (4 points)

Write `numerical_gradient(f, x, step)`, which returns an array of the shape of `x` with that estimate for each entry. `x` is an array of floats of any shape, and `f` takes
such an array and returns a number. When you return, `x` must be as it was.

For example, `numerical_gradient(lambda x: (x ** 2).sum(), np.array([3.0, -1.0]), 0.1)` is `[6, -2]`.

<details><summary>Hint</summary>

`for index in np.ndindex(x.shape)` visits every position, and `x[index]` is the entry there.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "numerical_gradient", "locked": false, "schema_version": 3, "solution": true, "task": false}
def numerical_gradient(f, x, step):
    ### BEGIN SOLUTION
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        higher, lower = x.copy(), x.copy()
        higher[index] += step
        lower[index] -= step
        gradient[index] = (f(higher) - f(lower)) / (2 * step)
    return gradient
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "numerical_gradient-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("numerical_gradient", numerical_gradient)

# %% nbgrader={"grade": true, "grade_id": "numerical_gradient-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `numerical_gradient` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "numerical_gradient",
    numerical_gradient,
    edge_cases=[("(x ** 3).sum()", np.zeros(1), 2.0), ("x.sum() ** 3", np.ones((2, 1, 3)), 0.25)],
    random_cases=hidden.random_cases("numerical_gradient", 8),
    a_small_step=[("np.exp(x).sum() * x.sum()", np.array([[0.5, -1.0, 2.0]]), 1e-5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Here the formula meets the definition, on random weights. Which step is best?
"""

# %% tags=["demo"]
weights = np.random.default_rng(0).normal(size=(4, 5))
examples = [([0, 1], 2), ([0, 3], 4), ([2], 2)]
by_formula = log_linear.log_linear_gradient(weights, examples)


def disagreement(step):
    by_nudging = finite_differences.numerical_gradient(
        lambda w: log_linear.log_linear_loss(w, examples), weights, step
    )
    return np.abs(by_nudging - by_formula).max()


sizes = np.logspace(-14, 0, 29)
gaps = [disagreement(step) for step in sizes]
fig, ax = plt.subplots(figsize=(7.2, 3))
ax.loglog(sizes, gaps, "o-")
ax.set(
    xlabel="step",
    ylabel="largest disagreement",
    title="A step can be too small as well as too large",
)
plt.show()

# %% tags=["demo", "claim"]
assert min(gaps) < 1e-9 and 1e-6 <= sizes[np.argmin(gaps)] <= 1e-4 and min(gaps[0], gaps[-1]) > 1e-3

# %% [markdown]
r"""
On the right, the step is so large that the loss curves within it. On the left, the two losses are so close that their difference is mostly rounding. In between, at a step near
$10^{-5}$, the two methods agree to nine decimals or more. So why bother with calculus? Because nudging needs two runs of the model for *each weight*, and we are about to have over ten million.

## 5. Learning, one example at a time

To compute the true gradient we would have to read half a million examples, and all for one small step. **Stochastic gradient descent** (SGD) does not wait. It takes one example, in a random order, steps against
that example's gradient, and goes on to the next. Each step is a rough guess, but they are right on average, and we get half a million of them for the same price. One pass over the text is called an **epoch**.

The size of the steps is set by the **learning rate** $\eta$. Too low a rate crawls, and too high a rate overshoots. There is one more thing to guard against. If a feature was seen only once, its best weight for
that one target is infinite: the zeros of the MLE again, in a new form. **L2 regularisation** adds $\frac{\lambda}{2}$ times each squared weight to the loss, whose gradient, $\lambda$ times the weight,
pulls it back towards 0. To keep a step quick we apply it to the active rows only. So for each active row $f$,

$$W_f \leftarrow W_f - \eta\, (\text{error} + \lambda W_f).$$

Say that the one active row is $(1, 1)$ and the target is word 1, so that the error is $(0.5, -0.5)$. With $\eta = 0.5$ and $\lambda = 0.2$, the row becomes
$(1 - 0.5 \times 0.7,\; 1 + 0.5 \times 0.3) = (0.65, 1.15)$.

### Exercise 6 · Descend (4 points)

Write `sgd_pass(weights, examples, rate, l2)`, which takes one such step for each example, in the order given, and returns the final weights. Work out an example's error once, before you change any
of its rows. There may be no examples. Do not change the array that you are given.

For example, `sgd_pass(np.array([[1.0, 1.0], [2.0, 2.0]]), [([0], 1)], 0.5, 0.2)` is `[[0.65, 1.15], [2, 2]]`.
"""


# %% nbgrader={"grade": false, "grade_id": "sgd_pass", "locked": false, "schema_version": 3, "solution": true, "task": false}
def sgd_pass(weights, examples, rate, l2):
    ### BEGIN SOLUTION
    weights = weights.copy()
    for active, target in examples:
        error = softmax(weights[active].sum(axis=0))
        error[target] -= 1
        for row in active:
            weights[row] -= rate * (error + l2 * weights[row])
    return weights
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "sgd_pass-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("sgd_pass", sgd_pass)

# %% nbgrader={"grade": true, "grade_id": "sgd_pass-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `sgd_pass` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered

ids = numbered(hidden.real_sentences(1, longest=12))[0]
real = [([0, before], word) for before, word in zip(ids, ids[1:])]
hidden.compare(
    "sgd_pass",
    sgd_pass,
    edge_cases=[(np.eye(2), [], 1, 0.5), (np.eye(3), [([], 0), ([2, 0, 1], 1)], 3, 0)],
    random_cases=hidden.random_cases("sgd_pass", 8),
    real_text=[(np.zeros((max(ids) + 1, max(ids) + 1)), real * 2, 0.5, 0.01)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Before we trust it with real text, here is a test whose answer we know. We give the model one feature for each history, its last word. Such a code, with one of many features on, is called **one-hot**.
"""

# %% tags=["demo"]
widgets.ask("one_hot")

# %% tags=["demo"]
sam = [text.split() for text in ["I am Sam", "Sam I am", "I do not like green eggs and ham"]]
counted = lm.NGramLM(sam, order=2)
learnt = log_linear.LogLinearLM(sam, counted.vocab, features.last_word_only)
learnt.fit(sam, epochs=500, rate=1)

print(f"{'':16} counted   learnt")
for word, history in [("I", []), ("Sam", []), ("am", ["I"]), ("do", ["I"]), ("ham", ["I"])]:
    name = f"P({word} | {markov.truncate(history, 2)[0]})"
    print(f"{name:16} {counted.prob(word, history):7.3f}  {learnt.prob(word, history):7.3f}")

# %% tags=["demo", "claim", "trained"]
for history in [[], ["I"], ["am"], ["green"]]:
    assert (
        np.abs(counted.next_distribution(history) - learnt.next_distribution(history)).max() < 0.02
    )
assert learnt.prob("ham", ["I"]) > 0

# %% [markdown]
r"""
Descent has found the bigram table of notebook 03 without counting anything. So a table is a special case of our model, the one in which histories share nothing. Now let them share.

The next cell trains on the presidents for one epoch, with the features of exercise 1, in about half a minute. `fit` works like your `sgd_pass`, with a rate that starts high and falls to 0. It uses no L2: in
a single epoch no weight has time to grow huge, so stopping early does that job. The features see an unknown word as UNK with its last two letters, so its ending survives.
"""

# %% tags=["demo"]
trigram = lm.NGramLM(corpus.train, 3, lm.KneserNey(), vocab)
curve = widgets.training_curve({"Kneser-Ney trigram": lm.perplexity(trigram, corpus.dev[::4])})
display(curve)

model = log_linear.LogLinearLM(corpus.train, vocab, features.history_features)
model.fit(corpus.train, epochs=1, dev=corpus.dev[::4], rate=0.3, watch=curve.follow)

# %% [markdown]
r"""
Now we can read the model's mind. Each row below is an active feature's row of $W$, cut down to the likeliest few words.
"""

# %% tags=["demo"]
widgets.feature_votes(model)

# %% [markdown]
r"""
Nobody told the model that *working* likes to be followed by *together*, that a new word in *-ing* is often followed by *the*, or that an open quotation must be closed. Each vote was built up from small steps against errors. Was the sharing worth it? We train
the one-hot model in the same way, with the higher rate that suits it, and compare.
"""

# %% tags=["demo"]
one_hot = log_linear.LogLinearLM(corpus.train, vocab, features.last_word_only)
one_hot.fit(corpus.train, epochs=1, rate=2)

entries = {
    "log-linear, last word only": one_hot,
    "Kneser-Ney bigram": trigram.refit(order=2),
    "log-linear, all features": model,
    "Kneser-Ney trigram": trigram,
    "those two, mixed evenly": lm.Mixture(model, trigram),
}
scores = {name: lm.perplexity(entry, corpus.dev) for name, entry in entries.items()}

fig, ax = plt.subplots(figsize=(7.2, 2.8))
bars = ax.barh(list(scores), list(scores.values()), color=["C0", "grey", "C0", "grey", "C2"])
ax.bar_label(bars, fmt="%.1f", padding=3)
ax.set(xlabel="dev perplexity, with 2,000 words", title="Features help, but not enough")
ax.grid(axis="y", visible=False)
ax.invert_yaxis()
plt.show()

# %% tags=["demo", "claim", "trained"]
assert list(scores.values()) == sorted(scores.values(), reverse=True)
assert scores["log-linear, all features"] < 0.85 * scores["log-linear, last word only"]
assert 10e6 < model.size < 20e6
assert model.weights[model.rows["last=working"], vocab.index("together")] > 1
assert model.prob("the", ["we", "are", "busy", "glorping"]) > 2 * model.prob(
    "the", ["we", "are", "busy", "glorp"]
)
assert model.weights[model.rows["in quotes"]].argmax() == vocab.index('"')

# %% [markdown]
r"""
With the last word alone, we lose to the Kneser-Ney bigram. After a rare word our row has hardly been trained, and it has nothing like a shorter context to fall back on. With shared features it has, and it beats the bigram. But the Kneser-Ney trigram still wins, though it sees only two words. It knows something that our model cannot express. A trigram has a row for each
*pair* of words, while our features vote separately: `second=as` casts the same vote whether the last word is *well* or *a*. And since the two models know different things, their mixture beats both.

### Written question 1 · Design a feature (3 points)

Suppose that *we* is followed by *are* and *he* by *is*, even when a word comes in between, as in *we too are* and *he too is*. Can a model with only the `last=` and `second=` features learn that? Now suppose that, in
another language, the next word is *yes* when the last two words are the same (*a a* or *b b*), and *no* when they differ (*a b* or *b a*). Explain why no weights for those features can get all four cases right. Which feature
would mend that, and what would it cost with a real vocabulary?
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "design_a_feature", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
Yes: `second=we` votes for *are* and `second=he` for *is*, whatever the last word is. In the other language, look at the logit of *yes* minus that of *no*. It is a sum of one number for the second last word and one for the last. Added over *a a* and
*b b*, it has the same four terms as when added over *a b* and *b a*. But the first total would have to be above 0 and the second below, which is impossible. The effect of one word depends on the other, and separate votes cannot express that.
A feature for the pair, such as `pair=a b`, mends it. There are up to $V^2$ of those, each with $V$ weights, and most are rare or unseen, so the size and the sparsity of the trigram table come back. (A feature "the last two words are equal" is
cheap, but somebody has to think of it.)

**Rubric.** 1 point: yes, through the `second=` features. 1 point: votes only add, so one word's effect cannot depend on the other. 1 point: a feature of both words together (a pair, or "they are equal"), with its cost in size, in sparsity or in design by hand.
### END SOLUTION
"""

# %% [markdown]
r"""
## 6. Decoding: choosing what to say

Every model gives a distribution. Turning it into text is a separate decision, called **decoding**, and we have seen both extremes. Always taking the likeliest word gives dull loops. Honest sampling goes off the rails,
since the thousands of unlikely words add up to a likely event, and the model knows least about those. There are two common dials in between.

**Top-k** keeps the $k$ likeliest words and gives the rest 0. **Temperature** divides every logit by a number $\tau$ above 0, which is the same as raising each probability to the power $1/\tau$. After either, we scale the result to sum to 1:

$$q_w = \frac{p_w^{1/\tau}}{\sum_{u \text{ kept}} p_u^{1/\tau}} \quad \text{for each kept word } w.$$

At $\tau = 0.5$ the probabilities $(0.2, 0.4, 0.4)$ are squared, to $(0.04, 0.16, 0.16)$, and become $(1/9, 4/9, 4/9)$. So a temperature below 1 sharpens, one above 1 flattens, and 1 changes nothing.

### Exercise 7 · Temperature and top-k (4 points)

Write `temper(probs, temperature, k)`, which takes an array of probabilities and returns the new distribution as a new array, in the same order. If words tie for the last place, keep the earlier ones. `k` is at least 1, and may
exceed the number of words. Some probabilities may be 0, and the temperature may be as low as 0.0001, where every $p_w^{1/\tau}$ underflows.

For example, `temper(np.array([0.1, 0.6, 0.3]), 1, 2)` is `[0, 2/3, 1/3]`.

<details><summary>Hint</summary>

`np.argsort(-probs, kind="stable")` lists the positions from the likeliest down, with ties in their order. Against underflow, divide by the largest probability before you take the power. Then the largest term is 1, as in exercise 2.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "temper", "locked": false, "schema_version": 3, "solution": true, "task": false}
def temper(probs, temperature, k):
    ### BEGIN SOLUTION
    kept = np.argsort(-probs, kind="stable")[:k]
    result = np.zeros(len(probs))
    result[kept] = (probs[kept] / probs.max()) ** (1 / temperature)
    return result / result.sum()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "temper-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("temper", temper)

# %% nbgrader={"grade": true, "grade_id": "temper-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `temper` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

real = lm.NGramLM(hidden.real_sentences(4), 1).next_distribution([])
hidden.compare(
    "temper",
    temper,
    edge_cases=[
        (np.array([1.0]), 3, 1),
        (np.array([0.2, 0.2, 0.4, 0.2]), 0.5, 3),
        (np.array([0.0, 0.3, 0.35, 0.35]), 0.001, 7),
        *[(np.tile([1, 3, 2, 2], 16) / 128, 2, k) for k in (5, 27, 55)],  # ties need a stable sort
    ],
    random_cases=hidden.random_cases("temper", 8),
    real_text=[(real, 0.7, 10)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Decoding works on any model. The widget uses a Kneser-Ney trigram that knows every training word, since our small model would say little but UNK. To drive it with your own function, add `reshape=temper`.
"""

# %% tags=["demo"]
writer = lm.NGramLM(corpus.train, 3, lm.KneserNey())
widgets.decoding_dials(writer)

# %% [markdown]
r"""
Cooler text makes fewer wild turns. Does that make it a better model? We try it on our log-linear one.
"""

# %% tags=["demo"]
temperatures = [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5]
tempered = [
    lm.perplexity(decoding.Reshaped(model, lambda p, t=t: decoding.temper(p, t)), corpus.dev[::20])
    for t in temperatures
]
fig, ax = plt.subplots(figsize=(7.2, 2.8))
ax.plot(temperatures, tempered, "o-")
ax.set(
    xlabel="temperature",
    ylabel="dev perplexity",
    ylim=(0, None),
    title="The best predictor is not the best writer",
)
plt.show()

# %% tags=["demo", "claim", "trained"]
assert temperatures[np.argmin(tempered)] in (1, 1.1)

# %% [markdown]
r"""
No. Perplexity is lowest at a temperature of about 1, where training left it, and with top-k it is infinite as soon as one real word is cut. People do say unlikely things. Decoding gives up some of that variety on purpose, to make fewer blunders.

A fixed $k$ has a weakness. After *the united* one or two words deserve a chance, and after *the* hundreds do. **Top-p**, or nucleus sampling, lets the distribution decide. It takes words from the likeliest down until their total reaches $p$, and drops the rest.
With $(0.125, 0.5, 0.375)$ and $p = 0.7$, the first word taken brings 0.5, which is not enough, and the second brings the total to 0.875.

### Exercise 8 ★ · Top-p (4 points)

Write `top_p(probs, p)`, which keeps the fewest likeliest words whose total is at least `p`, gives the others 0, and scales the result to sum to 1. Return a new array, in the same order. Of equally likely words, the earlier is taken first. `p` is above 0 and at
most 1. In the tests every sum is exact, so you need not allow for rounding.

For example, `top_p(np.array([0.125, 0.5, 0.375]), 0.7)` is `[0, 4/7, 3/7]`.
"""


# %% nbgrader={"grade": false, "grade_id": "top_p", "locked": false, "schema_version": 3, "solution": true, "task": false}
def top_p(probs, p):
    ### BEGIN SOLUTION
    result = np.zeros(len(probs))
    for word in np.argsort(-probs, kind="stable"):
        result[word] = probs[word]
        if result.sum() >= p:
            break
    return result / result.sum()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "top_p-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("top_p", top_p)

# %% nbgrader={"grade": true, "grade_id": "top_p-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `top_p` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import some_shares

hidden.compare(
    "top_p",
    top_p,
    edge_cases=[
        (np.array([1.0]), 1),
        (np.full(8, 0.125), 0.375),
        (np.array([0.0, 0.125, 0.875]), 0.01),
        (np.array([0.25, 0.25, 0.5]), 0.5),
        *[(np.tile([1, 3, 2, 2], 16) / 128, p) for p in (0.125, 0.625)],  # ties need a stable sort
    ],
    random_cases=hidden.random_cases("top_p", 8),
    many_words=[(some_shares(hidden.rng("top_p"), 40), 0.9)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, hear it speak, in a cell of your own. Then count the words that it keeps after `["the", "united"]` and after `["the"]`.

```python
nucleus = decoding.Reshaped(writer, lambda probs: top_p(probs, 0.8))
print(*nucleus.sample(np.random.default_rng()))
len(nucleus.next_words(["the", "united"])), len(nucleus.next_words(["the"]))
```

## What you have learnt

- Features let histories share what is learnt. Their votes add up to logits, and the softmax turns logits into probabilities.
- The loss is the mean surprisal. Its gradient by the logits is the prediction minus what happened.
- A finite difference checks any gradient, slowly.
- SGD learns from one example at a time. L2, or stopping early, keeps the weights from fitting chance.
- Decoding is a choice made after training, and trades variety for safety.

**The flaw.** We had to invent the features ourselves, they cannot work together, and every one costs $V$ weights. With the full vocabulary, this model would have over a quarter of a billion. And `last=farmers` still has nothing in common with
`last=growers`. In notebook 08 the model invents its own features, and needs under a million weights to do it.

**Further reading**

- Rosenfeld (1996), *A maximum entropy approach to adaptive statistical language modelling*. "Maximum entropy" is the older name for these models.
- Holtzman, Buys, Du, Forbes and Choi (2020), *The curious case of neural text degeneration*, which introduced top-p.
- Jurafsky and Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/), 3rd edition, the chapter on logistic regression.
"""

# %% tags=["demo", "claim"]
full = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
assert 3 * (len(full) - 2) * len(full) > 250e6  # last, second and recent, for every word
