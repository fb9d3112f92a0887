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

<!-- lecture: opening -->
Here is a sentence with a word that you have never met: *We are busy glorping ___*. You can still make a good guess
at what comes next. *The*, *our* or *on* would do, and *has* would not. You used the ending *-ing*, and the *we* four
words back. A trigram model can use neither. To it a context is a label on a row of a table, and two rows that differ in
one letter have nothing to do with each other.

In this notebook we throw the table away. We describe a history by a list of facts, give each fact a say, and let the
model **learn** how much each should count. The method that does the learning, gradient descent, is the one that trains
every model from here to the end of the course, and every large language model too.

By the end of this notebook you will be able to

- turn a history into features, and scores into probabilities;
- compute with numpy arrays, and work out the gradient of a model's loss;
- train a model on real text, with your own stochastic gradient descent;
- steer generation with temperature, top-k and top-p.

**Time:** about two and a half hours, and half an hour more for the optional parts. The end of section 4 is a good
place for a break. **You need:** notebooks 05 and 06, and the idea of a derivative as a slope. We teach the numpy as we go.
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

from lmcourse import decoding, features, log_linear, vocabulary, widgets
from lmcourse.exercises.stand_ins import yours
from lmcourse.student.own_models import keep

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

One feature, called the **bias**, is active for every history. It lets the model learn which words are common whatever
came before, as a unigram model does. The picture shows a few of each history's features.
"""

# %% [markdown]
r"""
<!-- lecture: shared -->
![The histories "we are working" and "they keep fighting" each have features of their own, such as last=working and last=fighting. They share the features bias and ending=ng.](diagram:shared_features)
"""

# %% [markdown]
r"""
### Exercise 1 · Features

Write `history_features(history)`, which takes a list of words (never a tuple), and returns a list with the name of each active feature, once, in any order. The history may be empty.

| Name | Active |
|---|---|
| `"bias"` | always |
| `"last=w"` | for the last word *w*. If there is none, *w* is `BOS`, which gives `"last=<s>"` |
| `"second=w"` | for the word before that, again padded with `BOS` |
| `"ending=xy"` | for the last two letters of the last word, if it has five or more |
| `"recent=w"` | for each word among the history's last four, or all if it has fewer. Do not pad with `BOS` here |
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
below. The weights are the model's parameters.

Here is a toy with two features and three words, which we will use throughout. Its weights are $\log 2 \approx 0.69$
and $\log 3 \approx 1.10$, to keep the arithmetic easy. Say that both features are active. We add up the votes for each
word, apply $\exp$ to make each sum positive, and divide by the total.
"""

# %% [markdown]
r"""
<!-- lecture: votes -->
![Feature 0 has the weights log 2, 0 and 0, and feature 1 has 0, log 3 and 0. Their sums are log 2, log 3 and 0. exp turns those into 2, 3 and 1, and dividing by 6 gives the probabilities 2/6, 3/6 and 1/6.](diagram:votes_to_probabilities)
"""

# %% [markdown]
r"""
The weights form a matrix $W$, with a row for each feature $j$ and a column for each word $w$. (From here on $W$ is a
matrix, and no longer the random word of notebooks 01 and 02.) A word's sum of votes is a score, called its **logit**:

<!-- lecture: logit -->
$$z_w = \sum_{j \text{ active}} W_{j, w}.$$

The last two steps in the picture, which turn logits into probabilities, are called the **softmax**:

<!-- lecture: softmax -->
$$p_w = P(w \mid h) = \frac{\exp(z_w)}{\sum_u \exp(z_u)},$$

where $h$ is the history, and $u$ runs over the vocabulary.

With only feature 0 active, the probabilities are 2/4, 1/4 and 1/4. So each feature *multiplies* the share of some words, before the total is scaled back to 1, and the
log of a probability is a sum of weights, less a constant. That gives the **log-linear** model its name. Since $\exp$ is never 0,
no word is ever impossible, and there is nothing to smooth.
"""

# %% tags=["demo"]
widgets.ask("shifted_logits")

# %% [markdown]
r"""
<!-- lecture: overflow -->
Adding the same number to every logit changes nothing, and that rescues us from a real problem. `np.exp(1000)` overflows
to `inf`, and `inf / inf` is `nan`. So we first subtract the largest logit $m$ from them all.
The logits $(1000, 999)$ become $(0, -1)$, the largest term is $\exp(0) = 1$, and nothing overflows.

A very low logit can still underflow to probability 0, whose log is `-inf`. So when we want logs, we never leave log space:

<!-- lecture: log_softmax -->
$$\log p_w = (z_w - m) - \log \sum_u \exp(z_u - m).$$

### Numpy: working on every row at once

We will often have a matrix with one distribution in each row. Recall from notebook 05 that an array has a shape, that
arithmetic works on each entry, and that `sum` or `max` with an `axis` makes that axis disappear. `axis=-1` means the
last axis, so it works along each row of a matrix, and on a single row too. With `keepdims=True` the axis stays, with
length 1.
"""

# %% tags=["demo"]
table = np.array([[2.0, 3.0, 1.0], [2.0, 1.0, 1.0]])
totals = table.sum(axis=-1, keepdims=True)

print("the table has shape", table.shape)
print("axis=0, the column totals:", table.sum(axis=0), "with shape", table.sum(axis=0).shape)
print("axis=-1, the row totals:", table.sum(axis=-1), "with shape", table.sum(axis=-1).shape)
print("the same with keepdims:", totals, f"with shape {totals.shape}", sep="\n")

# %% [markdown]
r"""
Why keep it? When two arrays differ in shape, numpy lines the shapes up *from the right*, and repeats an array along any
axis where its length is 1, or which it lacks. This is called **broadcasting**.

| Shapes | What happens |
|---|---|
| `(2, 3)` and `(3,)` | The one row is used for every row |
| `(2, 3)` and `(2, 1)` | The one column is used for every column, so each row has its own number |
| `(2, 3)` and `(2,)` | An error, because 3 meets 2 |
"""

# %% tags=["demo"]
print("one row added to every row:", table + np.array([10, 20, 30]), sep="\n")
print("each row divided by its own total:", (table / totals).round(2), sep="\n")
print("None in an index also makes an axis of length 1:", table.sum(axis=-1)[:, None].shape)
try:
    table / table.sum(axis=-1)
except ValueError as error:
    print("without keepdims:", error)

# %% [markdown]
r"""
With a square matrix there would be no error: each *column* would silently be divided by a row's total.

### Exercise 2 · A softmax that cannot overflow

Write `log_softmax(logits)`, which returns an array of log probabilities of the same shape. `logits` is an array of finite
floats, however large or small. It is either one row, or a matrix in which each row is a distribution of its own. Do not call the course's `softmax` here.

For example, `log_softmax(np.array([1000.0, 1000.0]))` is about `[-0.693, -0.693]`.

<details><summary>Hint</summary>

Each row needs its own $m$ and its own sum, so use `axis=-1, keepdims=True` with both `max` and `sum`. `np.exp` and
`np.log` work on each entry.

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

With a table of counts, the best parameters were a matter of dividing. Now there is no such formula, and we have to
search. For that we need one number that says how bad some weights are: the **loss**.

An **example** is one token of the training text. It consists of the active features of the history, and the
**target**, the word that really came next. An example's loss is the surprisal of its target, in nats. In the toy:

<!-- lecture: losses -->
| active features | probabilities | target | loss |
|---|---|---|---|
| 0 and 1 | 2/6, 3/6, 1/6 | word 1 | −log(3/6) = 0.69 |
| 0 | 2/4, 1/4, 1/4 | word 2 | −log(1/4) = 1.39 |

The loss of the two together is their mean, 1.04. For $T$ examples, with histories $h_t$ and targets $y_t$, it is

<!-- lecture: loss -->
$$L = -\frac{1}{T} \sum_{t=1}^{T} \log P(y_t \mid h_t).$$

From here on $L$ is always a loss, and no longer a length. It is the cross-entropy of notebook 05, so $\exp(L)$ is the
perplexity. To make $L$ small is to make the text likely, so this is still maximum likelihood.

### Numpy: picking rows

An index that is a list or an array of numbers picks those rows, in that order. Here are the toy's weights.
"""

# %% tags=["demo"]
toy = np.array([[math.log(2), 0, 0], [0, math.log(3), 0]])

print("toy[1] is one row:", toy[1].round(2))
print("toy[[1, 0, 1]] is a matrix of three rows:", toy[[1, 0, 1]].round(2), sep="\n")
print("toy[[]] has no rows, and its column totals are", toy[[]].sum(axis=0))
print("two lists are read in pairs, as in notebook 05:", toy[[0, 1], [0, 1]].round(2))

# %% [markdown]
r"""
### Exercise 3 · The loss

Write `log_linear_loss(weights, examples)`. `weights` is the matrix $W$. Each example is a pair `(active, target)`: a list of distinct row
numbers, which may be empty, and a column number. There is at least one example. The weights are of modest size here and in exercises 4 and 6, so no probability underflows to 0.

For example, `log_linear_loss(toy, [([0, 1], 1), ([0], 2)])` is about 1.04.

<details><summary>Hint</summary>

`weights[active]` is the matrix of the active rows. Along which axis must you sum it to get one logit for each word? Then use your `log_softmax`. From here on you may also use the course's `softmax(logits)`, which gives probabilities.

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

We cannot try all the settings of millions of weights. But we can ask of each weight: if it grew a little, would the
loss go up or down, and how fast?

Let us simply try. Take the toy's second example, with feature 0 alone and word 2 as the target. Its probabilities are
$(0.5, 0.25, 0.25)$, and its loss is 1.3863. We nudge one weight of feature 0 up by 0.01, and compute the loss again. If your function is missing or wrong, ours stands in.
"""

# %% tags=["demo"]
mine = yours(log_linear_loss=log_linear_loss)
example = ([0], 2)
before = mine.log_linear_loss(toy, [example])
slopes = np.zeros(3)
for word in range(3):
    nudged = toy.copy()
    nudged[0, word] += 0.01
    after = mine.log_linear_loss(nudged, [example])
    slopes[word] = (after - before) / 0.01
    print(f"weight for word {word}: loss {before:.4f} -> {after:.4f}, slope {slopes[word]:5.2f}")

# %% tags=["demo", "claim"]
assert slopes.round(2).tolist() == [0.5, 0.25, -0.75]

# %% [markdown]
r"""
<!-- lecture: slope -->
The slope is the change in the loss divided by the nudge. A vote for a wrong word raises the loss, and a vote for the
target lowers it. As the nudge shrinks, the slope becomes the **partial derivative** of the loss with respect to that
weight. The array of all the partial derivatives is the **gradient**. It has the shape of $W$ and points uphill, so a
small move the other way lowers the loss.

Now look at the slopes.

<!-- lecture: slopes -->
| | word 0 | word 1 | word 2, the target |
|---|---|---|---|
| probability | 0.5 | 0.25 | 0.25 |
| slope | 0.5 | 0.25 | −0.75 |

They are the model's three probabilities, with 1 taken off the target's.
That is no accident. For an example with target $y$,

<!-- lecture: error -->
$$\frac{\partial L}{\partial z_w} = p_w - [w = y],$$

where $[w = y]$ is 1 for the target and 0 for every other word. A vector with a single 1 among 0s is called **one-hot**.
So the gradient with respect to the logits is the probabilities minus the one-hot target: what we predicted, minus what
happened. We call this vector the **prediction error**, $\delta$. Every model in the rest of the course learns from it.

<details><summary>Where the formula comes from</summary>

Write $S = \sum_u \exp(z_u)$ for the total in the softmax. Then $p_y = \exp(z_y) / S$, and the example's loss is

$$L = -\log p_y = -z_y + \log S.$$

Now let one logit $z_w$ grow. The first term, $-z_y$, has slope −1 if $w$ is the target, and 0 if not.

In $S$, only the term $\exp(z_w)$ changes, and $\exp$ is its own derivative, so $S$ grows at the rate $\exp(z_w)$. The
derivative of $\log S$ with respect to $S$ is $1/S$. The two rates multiply, so the second term has slope
$\exp(z_w) / S$, which is $p_w$. Add the two slopes, and you have $p_w - [w = y]$.

</details>

### From the logits to the weights

A logit is the sum of the active features' weights, so raising one of those by 0.01 raises the logit by 0.01. Hence the
row of the gradient for each *active* feature is $\delta$. The weights of the other features play no part in this
example, so their rows are 0. Here is the example that we nudged, there and back.
"""

# %% [markdown]
r"""
<!-- lecture: there_and_back -->
![Forward, the active row of W gives the probabilities 0.5, 0.25 and 0.25. Less the one-hot target, that is the error 0.5, 0.25 and -0.75. Backward, the error becomes the active row of the gradient, and the other row is 0.](diagram:there_and_back)
"""

# %% [markdown]
r"""
The loss of several examples is their mean, and so is its gradient. Here are the two examples of section 3.

| | $\delta$ | row 0 of the gradient | row 1 |
|---|---|---|---|
| features 0 and 1, target 1 | (2/6, 3/6 − 1, 1/6) | (1/3, −1/2, 1/6) | (1/3, −1/2, 1/6) |
| feature 0, target 2 | (2/4, 1/4, 1/4 − 1) | (1/2, 1/4, −3/4) | (0, 0, 0) |
| mean | | (5/12, −1/8, −7/24) | (1/6, −1/4, 1/12) |

### Numpy: changing part of an array

To build a gradient, start from zeros and add to some of the rows. Beware that `b = a` does not copy an array, and nor
does `b = a[0]`: to change `b` is then to change `a`. That is why we nudged `toy.copy()` above.
"""

# %% tags=["demo"]
a = np.zeros((3, 2))
a[0] += np.array([1, 2])  # one row
a[[0, 2]] += np.array([10, 20])  # two rows, by broadcasting
a[1, 0] -= 1  # one entry
print(a)

shared, separate = a[0], a.copy()
shared[0], separate[0, 1] = 99, 99
print("only the first 99 reached a:", a[0])

# %% [markdown]
r"""
### Exercise 4 · The gradient

Write `log_linear_gradient(weights, examples)`, which returns the gradient of the loss of exercise 3, as a new array of the shape of `weights`.

For example, `log_linear_gradient(toy, [([0], 2)])` is `[[0.5, 0.25, -0.75], [0, 0, 0]]`.

<details><summary>Hint</summary>

Start from `np.zeros(weights.shape)`. For each example, get the probabilities from `softmax`, take 1 off the target's,
and add the result to each active row. Divide once, at the end.

</details>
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
### Checking a gradient

<!-- lecture: finite_difference -->
With a wrong gradient nothing crashes, and often the model still learns a little. So people test their calculus: they nudge each weight, and compare the slope
with their formula. A slope measured in this way is called a **finite difference**.

Why bother with calculus, then? Because nudging needs another run of the model for *each weight*, and we are about to
have over ten million. The formula gives them all from one run. The rest of this section is optional.

### Exercise 5 · Finite differences (optional)

It is more accurate to nudge both ways. Take the function $f(x) = x^3$, whose slope at $x = 1$ is 3. Nudging by 0.5
gives $(1.5^3 - 0.5^3)/1 = 3.25$, and nudging by 0.01 gives 3.0001. If $x$ is an array, we nudge one entry $x_i$ at a
time, by a small amount $s$, which is `step` in the code:

$$\frac{\partial f}{\partial x_i} \approx \frac{f(x \text{ with } x_i + s) - f(x \text{ with } x_i - s)}{2s}.$$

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


# %% nbgrader={"grade": true, "grade_id": "numerical_gradient-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("numerical_gradient", numerical_gradient)

# %% nbgrader={"grade": true, "grade_id": "numerical_gradient-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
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
Here we check the gradient of exercise 4 against finite differences of the loss of exercise 3, on random weights. Which size of nudge is best?
"""

# %% tags=["demo"]
mine = yours(
    log_linear_loss=log_linear_loss,
    log_linear_gradient=log_linear_gradient,
    numerical_gradient=numerical_gradient,
)
weights = np.random.default_rng(0).normal(size=(4, 5))
examples = [([0, 1], 2), ([0, 3], 4), ([2], 2)]
by_formula = mine.log_linear_gradient(weights, examples)


def disagreement(step):
    by_nudging = mine.numerical_gradient(lambda w: mine.log_linear_loss(w, examples), weights, step)
    return np.abs(by_nudging - by_formula).max()


sizes = np.logspace(-14, 0, 29)
gaps = [disagreement(step) for step in sizes]
fig, ax = plt.subplots(figsize=(7.2, 3))
ax.loglog(sizes, gaps, "o-")
ax.set(
    xlabel="size of the nudge",
    ylabel="largest disagreement",
    title="A nudge can be too small as well as too large",
)
plt.show()

# %% tags=["demo", "claim"]
assert min(gaps) < 1e-9 and 1e-6 <= sizes[np.argmin(gaps)] <= 1e-4 and min(gaps[0], gaps[-1]) > 1e-3

# %% [markdown]
r"""
On the right, the nudge is so large that the loss curves within it. On the left, the two losses are so close that their
difference is mostly rounding. In between, near $10^{-5}$, the two methods agree to nine decimals or more.

## 5. Learning, one example at a time

The gradient points uphill, so to learn we move the weights a little the other way. Say that there are just two words,
that the one active row is $(1, 1)$, and that the target is word 1.

<!-- lecture: one_update -->
1. The probabilities are $(0.5, 0.5)$, so the prediction error is $\delta = (0.5, -0.5)$.
2. We choose how far to move, say half of $\delta$. That factor is the **learning rate** $\eta$, here 0.5.
3. We subtract: the row becomes $(1 - 0.25,\; 1 + 0.25) = (0.75, 1.25)$.

The target's probability has risen from 0.5 to 0.62. This is one **update**. In general, for each active row $W_j$,

<!-- lecture: update -->
$$W_j \leftarrow W_j - \eta\, \delta.$$

<!-- lecture: sgd -->
The gradient of the whole loss is a mean over half a million examples, which is a lot of reading for one update.
**Stochastic gradient descent** (SGD) does not wait. It goes through the examples in a random order, and makes an update
after each. One example gives only a rough idea of the whole gradient, but it is right on average.
One pass through all the examples is called an **epoch**.

### Keeping the weights small

<!-- lecture: zeros_again -->
Suppose that a feature occurs in only one example. Every epoch raises its vote for that example's target, and the other
words' probabilities sink towards 0. These are the zeros of the MLE again, in a new form.

<!-- lecture: l2 -->
The cure is to make large weights costly. **L2 regularisation** adds $\frac{\lambda}{2}$ times the square of each weight
to the loss. Here $\lambda$ is the strength of the penalty, a setting to tune on dev. The penalty's derivative is
$\lambda$ times the weight, so each update also pulls the weight towards 0, which is why it is also called **weight
decay**. To keep an update quick, we apply it to the active rows only:

<!-- lecture: l2_update -->
$$W_j \leftarrow W_j - \eta\, (\delta + \lambda W_j).$$

Take the update above again, with $\lambda = 0.2$. The bracket is $(0.5, -0.5) + 0.2 \times (1, 1) = (0.7, -0.3)$. We
subtract half of that, and the row becomes $(0.65, 1.15)$.

### Exercise 6 · Descend

Write `sgd_pass(weights, examples, rate, l2)`, which makes one such update for each example, in the order given, and returns the final weights. `rate` is $\eta$ and
`l2` is $\lambda$. Work out an example's prediction error once, before you change any of its rows. There may be no examples.
Update a copy, and not the array that you are given. Your loop will soon make half a million updates, so let each touch only its active rows: `log_linear_gradient` fills a whole matrix, and would pass here, but be too slow there.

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
### Many rough steps, or one exact one?

Let your two functions race, on 40 sentences of the speeches. One makes a single update in each epoch, from the whole gradient. The other makes one for each example.
"""

# %% tags=["demo"]
mine = yours(
    log_linear_loss=log_linear_loss, log_linear_gradient=log_linear_gradient, sgd_pass=sgd_pass
)
few = corpus.train[-40:]
small = log_linear.LogLinearLM(few, lm.Vocabulary.from_sentences(few))
examples = small.examples(few)
np.random.default_rng(0).shuffle(examples)


def losses_of(epoch):
    versions = [small.weights]
    for _ in range(5):
        versions.append(epoch(versions[-1]))
    return [mine.log_linear_loss(w, examples) for w in versions]


def by_whole_gradient(rate):
    return losses_of(lambda w: w - rate * mine.log_linear_gradient(w, examples))


race = {
    "whole gradient, rate 150": by_whole_gradient(150),
    "whole gradient, rate 50": by_whole_gradient(50),
    "SGD, rate 0.5": losses_of(lambda w: mine.sgd_pass(w, examples, 0.5, 0)),
}
fig, ax = plt.subplots(figsize=(7.2, 3))
for (name, losses), style in zip(race.items(), ["C1x:", "C1s--", "C0o-"]):
    ax.plot(losses, style, label=name)
ax.set(xlabel="epochs", ylabel="loss on the training text", ylim=(0, None))
ax.set_title(f"One epoch of SGD does more than five exact steps ({mine.whose})")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% tags=["demo", "claim"]
too_high, whole, stochastic = race.values()
assert whole == sorted(whole, reverse=True) and too_high != sorted(too_high, reverse=True)
assert stochastic[1] < min(whole + too_high) and stochastic[-1] < 0.6

# %% tags=["demo", "claim", "trained"]
assert min(min(by_whole_gradient(rate)) for rate in (20, 35, 65, 80, 100)) > stochastic[1]

# %% [markdown]
r"""
The whole gradient is a mean in which most features seldom appear, so it needs a high rate. A still higher one only overshoots.
SGD's last loss is so low that it must have learnt these 40 sentences by heart.

### A test whose answer we know

Next we try SGD on the three sentences of notebook 03. Each history's only active
feature is its last word, so the features are one-hot. `LogLinearLM` holds the weights, and its method
`fit` shuffles the examples, and hands them to `sgd_pass`, up to 500 at a time. It also varies the learning rate: a quick rise to `rate`, and then a slow fall to 0, so that the weights can settle.
"""

# %% tags=["demo"]
widgets.ask("one_hot")

# %% tags=["demo"]
mine = yours(sgd_pass=sgd_pass, log_linear_loss=log_linear_loss)
sam = [text.split() for text in ["I am Sam", "Sam I am", "I do not like green eggs and ham"]]
counted = lm.NGramLM(sam, order=2)
learnt = log_linear.LogLinearLM(sam, counted.vocab, features.last_word_only)
learnt.fit(sam, epochs=500, rate=1, parts=mine)
with_l2 = log_linear.LogLinearLM(sam, counted.vocab, features.last_word_only)
with_l2.fit(sam, epochs=500, rate=1, l2=0.1, parts=mine)

print(f"{'':16} counted   learnt  with L2")
for word, history in [("I", []), ("Sam", []), ("am", ["I"]), ("do", ["I"]), ("ham", ["I"])]:
    name = f"P({word} | {markov.truncate(history, 2)[0]})"
    print(f"{name:15}", *(f"{m.prob(word, history):8.3f}" for m in (counted, learnt, with_l2)))

# %% tags=["demo", "claim", "trained"]
for history in [[], ["I"], ["am"], ["green"]]:
    assert (
        np.abs(counted.next_distribution(history) - learnt.next_distribution(history)).max() < 0.02
    )
assert 0 < learnt.prob("ham", ["I"]) < 0.001 and with_l2.prob("ham", ["I"]) > 0.02
assert with_l2.prob("am", ["I"]) < 0.6

# %% [markdown]
r"""
Without L2, SGD has found the bigram table of notebook 03 without counting anything. So a table is a special case of our
model, the one in which histories share no features. With L2, the seen words give up some probability to unseen ones such
as *ham*. L2 does for weights what smoothing did for counts.

### On real text

Now we let histories share, with all the features of exercise 1. (They see an unknown word as UNK plus its last two
letters, so *glorping* becomes `<unk>ng`, and its ending survives.) One epoch on the presidents may take a minute or two. Unless the banner says that ours stands in, your `history_features` describes each history, your `sgd_pass` makes every update, and your `log_linear_loss` gives the falling line. At the end, `keep` saves the model, so that later notebooks can put it in their charts.

This run uses no L2. We stop after a single epoch, in which a rare feature gets too few updates for its weights to grow huge.
To end training before the model overfits is called **early stopping**, and it is the other common form of regularisation.
"""

# %% tags=["demo"]
trigram = lm.NGramLM(corpus.train, 3, lm.KneserNey(), vocab)
curve = widgets.training_curve({"Kneser-Ney trigram": lm.perplexity(trigram, corpus.dev[::4])})
display(curve)

mine = yours(
    history_features=history_features,
    log_linear_loss=log_linear_loss,
    sgd_pass=sgd_pass,
    seconds=180,
)
model = log_linear.LogLinearLM(corpus.train, vocab, mine.history_features)
model.fit(corpus.train, epochs=1, dev=corpus.dev[::4], rate=0.3, watch=curve.follow, parts=mine)

# A file holds weights but no code, so the saved copy uses our function for the same features.
saveable = model.with_features(features.history_features)
keep(saveable, "log_linear", f"log-linear, trained by you ({mine.whose})")

# %% [markdown]
r"""
Each row below is an active feature's row of $W$, cut down to the likeliest few words.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(model)
widgets.feature_votes(model)

# %% [markdown]
r"""
Nobody told the model that *working* likes to be followed by *together*, that a new word in *-ing* is often followed by *the*, or that an open quotation must be closed.

Was the sharing worth it? We let the course's code train a model with the last word as its only feature, at the higher learning rate that suits
it, and compare both with Kneser-Ney. The last bar averages two models' probabilities, as in section 6 of notebook 05.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(model)
one_hot = log_linear.LogLinearLM(corpus.train, vocab, features.last_word_only)
one_hot.fit(corpus.train, epochs=1, rate=2)

by_features = model.token_probs(corpus.dev)
by_trigram = trigram.token_probs(corpus.dev)
entries = {
    "log-linear, last word only": one_hot.token_probs(corpus.dev),
    "Kneser-Ney bigram": trigram.refit(order=2).token_probs(corpus.dev),
    f"log-linear, all features ({mine.whose})": by_features,
    "Kneser-Ney trigram": by_trigram,
    "all features + trigram, mixed evenly": (by_features + by_trigram) / 2,
}
scores = {name: np.exp(-np.log(probs).mean()) for name, probs in entries.items()}

fig, ax = plt.subplots(figsize=(7.2, 2.8))
for kind, rows, colour in [
    ("learnt", [0, 2], "C0"),
    ("counted", [1, 3], "grey"),
    ("both", [4], "C2"),
]:
    bars = ax.barh(rows, np.array(list(scores.values()))[rows], color=colour, label=kind)
    ax.bar_label(bars, fmt="%.1f", padding=3)
ax.set_yticks(range(len(scores)), list(scores))
ax.legend(loc="lower right")
ax.set_xlabel("dev perplexity, with 2,000 words")
if widgets.is_cut_short(model):
    ax.set_title(f"The model with all features had only {widgets.epochs_trained(model)}")
else:
    ax.set_title("Features help, but not enough")
ax.grid(axis="y", visible=False)
ax.invert_yaxis()
plt.show()

# %% tags=["demo", "claim", "trained"]
assert list(scores.values()) == sorted(scores.values(), reverse=True)
last_only, _, all_features, _, _ = scores.values()
assert all_features < 0.85 * last_only
assert 10e6 < model.size < 20e6
assert model.weights[model.rows["last=working"], vocab.index("together")] > 1
assert model.prob("the", ["we", "are", "busy", "glorping"]) > 2 * model.prob(
    "the", ["we", "are", "busy", "glorp"]
)
assert model.weights[model.rows["in quotes"]].argmax() == vocab.index('"')

# %% [markdown]
r"""
With the last word alone, the log-linear model loses to the Kneser-Ney bigram. The row of a
rare word has had very few updates, and the model has nothing else to go on, while Kneser-Ney falls back on a shorter
context.

<!-- lecture: beats_bigram -->
With all the features and a full epoch, the log-linear model beats the Kneser-Ney bigram. After a rare word it can now rely on features that are common,
such as the bias and the word's ending.

<!-- lecture: trigram_wins -->
But the Kneser-Ney trigram still wins, though it sees only two words. It has a row for each *pair* of words, while our
features vote separately: `second=as` casts the same vote whether the last word is *well* or *a*. Since the two models
know different things, their mixture beats both.

### Written question 1 · Design a feature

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

**Rubric.**

- 1 point: Yes, through the `second=` features.
- 1 point: Votes only add, so one word's effect cannot depend on the other.
- 1 point: A feature of both words together (a pair, or "they are equal"), with its cost in size, in sparsity or in design by hand.
### END SOLUTION
"""

# %% [markdown]
r"""
## 6. Decoding: choosing what to say

<!-- lecture: decoding -->
Notebook 06 showed both extremes of decoding. Greedy decoding gives dull loops. Plain sampling goes off the rails, since the thousands of unlikely words
add up to a likely event, and the model knows least about those. There are two common dials in between.

### Temperature

Take three words. Square the probability of each, and divide by the total.

<!-- lecture: squaring -->
| | word 0 | word 1 | word 2 | total |
|---|---|---|---|---|
| probability | 0.1 | 0.6 | 0.3 | 1 |
| its square | 0.01 | 0.36 | 0.09 | 0.46 |
| divided by 0.46 | 0.02 | 0.78 | 0.20 | 1 |

The order is the same, but the favourite has gained. Square roots do the opposite, and give $(0.19, 0.47, 0.33)$.

In general we choose a **temperature** $\tau$ above 0, and draw from the new probabilities

<!-- lecture: temperature -->
$$q_w = \frac{p_w^{1/\tau}}{\sum_u p_u^{1/\tau}}.$$

That is the same as dividing every logit by $\tau$ before the softmax. Squaring was $\tau = 0.5$, and the square root was
$\tau = 2$. A temperature of 1 changes nothing, and one near 0 is greedy decoding.

### Top-k

<!-- lecture: top_k -->
The second dial cuts the unlikely words off altogether. **Top-k** keeps the $k$ likeliest words, gives the rest 0, and
divides by the total that is left. With $k = 2$, our $(0.1, 0.6, 0.3)$ becomes $(0, 0.6, 0.3)$, and then $(0, 2/3, 1/3)$.

The dials can be combined. With $k = 2$ and $\tau = 0.5$, we square what was kept, to get $(0, 0.36, 0.09)$, and divide by
the total, to get $(0, 0.8, 0.2)$.
"""

# %% [markdown]
r"""
<!-- lecture: two_dials -->
![Five bar charts of three words. The model gives 0.1, 0.6 and 0.3. A temperature of 2 flattens them, and one of 0.5 sharpens them. k = 2 cuts off the first word. Both dials together give 0, 0.8 and 0.2.](diagram:two_dials)
"""

# %% [markdown]
r"""
### Numpy: sorting and selecting

`np.argsort` gives the *positions* of the entries, from the lowest entry to the highest. For the highest first, sort the
negated array. With `kind="stable"`, equal entries stay in their order. A comparison gives an array of `True` and `False`,
and as an index that picks the entries where it is `True`.
"""

# %% tags=["demo"]
probs = np.array([0.2, 0.5, 0.1, 0.2])
ranking = np.argsort(-probs, kind="stable")

print("positions, likeliest first:", ranking)
print("the entries at the first two of them:", probs[ranking[:2]])
print("probs > 0.15 is", probs > 0.15, "and picks", probs[probs > 0.15])

# %% [markdown]
r"""
### Exercise 7 · Temperature and top-k

Write `temper(probs, temperature, k)`, which takes an array of probabilities and applies both dials. Return the new distribution as a new array, in the same order. If words tie for the $k$-th place, keep the earlier ones. `k` is at least 1, and may
exceed the number of words. Some probabilities may be 0, and the temperature may be as low as 0.0001, where every $p_w^{1/\tau}$ underflows.

For example, `temper(np.array([0.1, 0.6, 0.3]), 1, 2)` is `[0, 2/3, 1/3]`.

<details><summary>Hint</summary>

Start from zeros, and fill in only the positions that you keep: `result[kept] = ...`. Against underflow, divide by the largest probability before you take the power. Then the largest term is 1, as in exercise 2.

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
Decoding works on any model. In our small vocabulary about one token in ten is UNK, which spoils the reading, so here is a
Kneser-Ney trigram that knows every training word. Reshaped by `temper`, it continues *we will* for up to 20 tokens.
"""

# %% tags=["demo"]
dials = yours(temper=temper)
full_trigram = lm.NGramLM(corpus.train, 3, lm.KneserNey())
samples = {}
for temperature in (0.5, 1, 1.5):
    reshaped = decoding.Reshaped(full_trigram, lambda p, t=temperature: dials.temper(p, t, len(p)))
    rng = np.random.default_rng(0)
    samples[temperature] = [
        reshaped.sample(rng, prefix=["we", "will"], max_length=20) for _ in range(3)
    ]
    print(f"\ntemperature {temperature}")
    for sentence in samples[temperature]:
        print("•", *sentence)

# %% tags=["demo", "claim"]
cool, plain, hot = (lm.perplexity(full_trigram, text) for text in samples.values())
assert cool < plain < hot and 0.09 < vocabulary.unknown_rate(corpus.dev, vocab) < 0.12

# %% [markdown]
r"""
At 0.5 the model keeps to well-worn phrases. At 1 it often loses the thread, and at 1.5 it piles up rare words. Now try both dials yourself.
"""

# %% tags=["demo"]
widgets.decoding_dials(full_trigram, reshape=dials.temper)

# %% [markdown]
r"""
Text at a low temperature reads better. But does cooling help our log-linear model to *predict* dev?
"""

# %% tags=["demo"]
widgets.say_if_cut_short(model)
for temperature in (0.5, 1, 1.5):
    reshaped = decoding.Reshaped(model, lambda p, t=temperature: decoding.temper(p, t))
    print(f"temperature {temperature}: perplexity {lm.perplexity(reshaped, corpus.dev[::20]):.0f}")

# %% tags=["demo", "claim", "trained"]
tempered = {
    t: lm.perplexity(
        decoding.Reshaped(model, lambda p, t=t: decoding.temper(p, t)), corpus.dev[::20]
    )
    for t in (0.5, 0.8, 0.9, 1, 1.1, 1.25, 1.5)
}
assert min(tempered, key=tempered.get) in (1, 1.1)

# %% [markdown]
r"""
It predicts best at about 1, where training left it. With top-k, perplexity is infinite as soon as one real word is cut. Decoding gives up variety on purpose, to make fewer blunders.

## 7. Top-p: let the distribution decide

<!-- lecture: fixed_k -->
A fixed $k$ has a weakness. After *the united* only one or two words deserve a chance, and after *the* hundreds do. So
instead of a number of words, we can fix the share of the probability that we keep.

Say that the probabilities are $(0.125, 0.5, 0.375)$, and that we want to keep at least 0.7. We take words
from the likeliest down, until we have enough. We drop the rest, and divide by the total that we kept.

<!-- lecture: top_p_table -->
| | probability | total so far | new probability |
|---|---|---|---|
| word 1 | 0.5 | 0.5: not enough | 0.5 / 0.875 = 4/7 |
| word 2 | 0.375 | 0.875: stop | 0.375 / 0.875 = 3/7 |
| word 0 | 0.125 | | 0 |

In the words' own order, that is $(0, 4/7, 3/7)$.

This is **top-p**, or nucleus sampling. The `p` of its name is the threshold, here 0.7, and not a word's probability.

### Exercise 8 ★ · Top-p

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
nucleus = decoding.Reshaped(full_trigram, lambda probs: top_p(probs, 0.8))
print(*nucleus.sample(np.random.default_rng()))
len(nucleus.next_words(["the", "united"])), len(nucleus.next_words(["the"]))
```

## What you have learnt

<!-- lecture: summary -->
- Features let histories share what is learnt. Their votes add up to logits, and the softmax turns logits into probabilities.
- The loss is the mean surprisal. Its gradient with respect to the logits is the probabilities minus the one-hot target.
- A finite difference checks any gradient, slowly.
- SGD learns from one example at a time. L2, or early stopping, keeps the weights from fitting chance.
- Decoding is a choice made after training, and trades variety for safety.

<!-- lecture: flaw -->
**The flaw.** We had to invent the features ourselves, they cannot work together, and every one costs $V$ weights. With the full vocabulary, this model would have over a quarter of a billion. And the rows of `last=farmers` and
`last=workers` are learnt separately, however alike the two words are. In [notebook 08](08_feed_forward.ipynb) the model invents its own features, and needs under a million weights to do it.

**Further reading**

- Rosenfeld (1996), *A maximum entropy approach to adaptive statistical language modelling*. "Maximum entropy" is the older name for these models.
- Holtzman, Buys, Du, Forbes and Choi (2020), *The curious case of neural text degeneration*, which introduced top-p.
- Jurafsky and Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/), 3rd edition, the chapter on logistic regression.
"""

# %% tags=["demo", "claim"]
full = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
assert 3 * (len(full) - 2) * len(full) > 250e6  # last, second and recent, for every word
assert "last=farmers" in model.rows and "last=workers" in model.rows

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
