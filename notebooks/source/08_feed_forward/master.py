# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 08 · Feed-forward networks: a model that invents its own features

<!-- lecture: opening -->
Suppose that you have read *we will spend two billion dollars*, and never *we shall invest three million dollars*. You would still find the second quite natural, because you know that
*shall* is like *will*, and *three* like *two*. None of our models knows that. In this notebook we build one that works it out by itself, with no help but the task of predicting the next word.

It is a neural network. You will write its two passes and its training loop in numpy, with the gradients worked by hand.

By the end of this notebook you will be able to

- turn words into vectors, and pass them through a network, with every shape right;
- work out the gradient of every parameter, by backpropagation;
- put your functions together in a training loop, and train them on real text;
- say what a network does better than counting, and what it does not.

**Time:** about two hours for sections 1 to 6, and twenty minutes for section 7. **You need:** notebook 07, and matrix multiplication.

Networks have their own customary letters. From here on $h$ is no longer a history, but a hidden vector of width $H$, and in this notebook $c$ is a bias, and not a context.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import numpy as np

import lmcourse as lm
from lmcourse.exercises import check
from lmcourse.softmax import softmax

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import decoding, feed_forward, finite_differences, widgets
from lmcourse.exercises.stand_ins import yours
from lmcourse.student.own_models import keep

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)

# %% [markdown]
r"""
## 1. A window of words

The network takes an input of a fixed size, so we make the Markov assumption of notebook 03 again. The context is the last
$k = N - 1$ tokens, so with $k = 4$ the network sees as much as a 5-gram model. It works with the tokens' numbers in the
vocabulary, their **ids**.

Slide a window of $k$ ids along a sentence. At each place, the window is the context and the token after it is the target. For the ids 5, 7, with $k = 2$, and for now with 0 for BOS and 1 for EOS:

<!-- lecture: windows -->
| context | target |
|---|---|
| 0, 0 | 5 |
| 0, 5 | 7 |
| 5, 7 | 1 |

### Exercise 1 · Windows

Write `windows(ids, k, bos, eos)`, where `ids` is the list of one sentence's ids, and `bos` and `eos` are the ids of BOS and EOS. Return the pair `(contexts, targets)`, as arrays or as lists. There is one example for each word and one for EOS,
and each context has `k` ids, the oldest first. `k` is at least 1, and the sentence may be empty.

For example, `windows([5, 7], 2, 0, 1)` is `([[0, 0], [0, 5], [5, 7]], [5, 7, 1])`.
"""


# %% nbgrader={"grade": false, "grade_id": "windows", "locked": false, "schema_version": 3, "solution": true, "task": false}
def windows(ids, k, bos, eos):
    ### BEGIN SOLUTION
    padded = [bos] * k + ids + [eos]
    contexts = [padded[start : start + k] for start in range(len(ids) + 1)]
    return np.array(contexts), np.array(padded[k:])
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "windows-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("windows", windows)

# %% nbgrader={"grade": true, "grade_id": "windows-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `windows` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered

hidden.compare(
    "windows",
    windows,
    edge_cases=[([], 1, 0, 0), ([4], 5, 3, 2), ([0, 0, 6], 1, 9, 8)],
    random_cases=hidden.random_cases("windows", 8),
    real_text=[(ids, 4, 0, 0) for ids in numbered(hidden.real_sentences(2))],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
BOS is only ever read, and EOS is only ever
predicted, so one id can serve for both. The course's models use 0, and so need just $V$ ids in all.

## 2. Words as vectors

<!-- lecture: embedding -->
An id says nothing about a word: 571 is not "nearly" 572. In notebook 07 each word of the history had a row of $V$ weights, its votes. Now we give it a short row instead, of $d$ numbers, called its **embedding**. The rows form a table $E$ of shape $(V, d)$.

<!-- lecture: thrifty -->
Nobody says what the $d$ numbers mean. They start random, and are learnt like any other weight. But $d$ is only about 100, and with so few numbers to describe each of nine thousand words, the model has to be thrifty. Words that
predict the same things end up with similar rows, and then whatever the model learns about one of them holds for the others.

<!-- lecture: side_by_side -->
To describe a context, look up its $k$ rows and put them side by side, in one vector $x$ of length $kd$. Say that $E$ has the three rows $(0, 0)$, $(1, 0)$ and $(0.5, -1)$. Then the context 1, 2 becomes $x = (1, 0, 0.5, -1)$. Adding the rows would be
shorter, but then *man bites* and *bites man* would look the same.

<!-- lecture: batch -->
We handle $B$ examples at once, as a **batch**, with one row for each. One large matrix product is far quicker than many small ones, and the mean gradient of a batch is steadier than that of one example.

To put rows side by side we use the method `reshape`, which regroups an array's numbers and keeps their order:
`np.arange(6).reshape(2, 3)` is `[[0, 1, 2], [3, 4, 5]]`.

### Exercise 2 · Look up and concatenate

Write `embed(E, contexts)`. `contexts` is an array of ids of shape $(B, k)$. Return $x$, an array of shape $(B, kd)$.

For example, with the table above, `embed(np.array([[0, 0], [1, 0], [0.5, -1]]), np.array([[1, 2]]))` is `[[1, 0, 0.5, -1]]`.

<details><summary>Hint</summary>

No loop is needed. As in notebook 07, an array of row numbers picks rows, so `E[contexts]` has shape $(B, k, d)$. A
`reshape` then joins the last two axes.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "embed", "locked": false, "schema_version": 3, "solution": true, "task": false}
def embed(E, contexts):
    ### BEGIN SOLUTION
    B, k = contexts.shape
    return E[contexts].reshape(B, k * E.shape[1])
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "embed-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("embed", embed)

# %% nbgrader={"grade": true, "grade_id": "embed-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `embed` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array

ids = numbered(hidden.real_sentences(1, longest=15))[0]
hidden.compare(
    "embed",
    embed,
    edge_cases=[
        (np.array([[3.0]]), np.zeros((2, 3), int)),
        (np.arange(12.0).reshape(4, 3), np.array([[3, 1, 3]])),
    ],
    random_cases=hidden.random_cases("embed", 8),
    real_text=[(some_array(hidden.rng("embed"), max(ids) + 1, 4), np.array([ids[:-1], ids[1:]]).T)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 3. The forward pass

<!-- lecture: same_or_not -->
Recall the written question of notebook 07. In a toy language, the next word is *yes* if the last two words are the same,
and *no* if they differ. Separate votes from the two words cannot express that. Let us solve it in two stages.

<!-- lecture: ping_pong -->
Call the language's two words *ping* and *pong*, and give them the one-number embeddings 1 and −1. A context is then a pair
$x = (x_1, x_2)$. In the first stage we make two new features, each of which looks at *both* words:

<!-- lecture: two_features -->
$$\begin{aligned}
h_1 &= \tanh(2x_1 + 2x_2 - 2), \\
h_2 &= \tanh(-2x_1 - 2x_2 - 2).
\end{aligned}$$

<!-- lecture: tanh -->
The function $\tanh$ bends any number smoothly into the range from −1 to 1. Read a result near 1 as "on", and one near −1 as
"off". So $h_1$ is on only for *ping ping*, and $h_2$ only for *pong pong*.

<!-- lecture: second_stage -->
In the second stage the new features vote, as in notebook 07. We give *yes* the logit $3h_1 + 3h_2 + 3$, and *no* the logit 0.

<!-- lecture: four_cases -->
| context | $x$ | $h_1$ | $h_2$ | logit | $P(\text{yes})$ |
|---|---|---|---|---|---|
| *ping ping* | (1, 1) | 0.96 | −1.00 | 2.9 | 0.95 |
| *ping pong* | (1, −1) | −0.96 | −0.96 | −2.8 | 0.06 |
| *pong ping* | (−1, 1) | −0.96 | −0.96 | −2.8 | 0.06 |
| *pong pong* | (−1, −1) | −1.00 | 0.96 | 2.9 | 0.95 |

All four cases are right. The new features are called **hidden units**, because the data never says what their values should
be, and together they form a **hidden layer**. We chose their weights by hand, but gradient descent can find such weights by
itself. That is how a network invents its own features.

### The same with matrices

A real network has $H$ hidden units and $V$ logits. Information flows one way, from the context to the prediction, which is why
the network is called **feed-forward**. Computing the prediction is the **forward pass**. Here it is for one context. A batch has $B$ such rows.
"""

# %% [markdown]
r"""
<!-- lecture: network -->
![The forward pass. The four words of "we will spend two" each pick a row of E. Side by side they are x. W, b and tanh give the hidden layer h. U and c give the logits z, and the softmax gives the probabilities p.](diagram:the_network)
"""

# %% [markdown]
r"""
<!-- lecture: forward -->
$$\begin{aligned}
a &= xW + b, \\
h &= \tanh(a), \\
z &= hU + c, \\
p &= \text{softmax}(z).
\end{aligned}$$

$W$ has shape $(kd, H)$, with a column of weights for each hidden unit. $U$ has shape $(H, V)$, with a row of votes for each
hidden unit. The **biases** $b$ and $c$ are vectors of length $H$ and $V$, which are added to every row. They are the constants
−2 and 3 of our example, and they do the job of the `"bias"` feature of notebook 07, which was always active.
"""

# %% tags=["demo", "claim"]
pairs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
by_hand = {"W": [[2, -2], [2, -2]], "b": [-2, -2], "U": [[3, 0], [3, 0]], "c": [3, 0]}
assert feed_forward.forward(by_hand, pairs)[1][:, 0].round(2).tolist() == [0.95, 0.06, 0.06, 0.95]

# %% tags=["demo"]
widgets.ask("no_tanh")

# %% [markdown]
r"""
<!-- lecture: tiny -->
For the exercises we use an even smaller network, with two inputs, one hidden unit and three words. Let $x = (1, 2)$, let $W$
be the column $(0.3, 0.2)$, let $U$ be the row $(2, 0, -1)$, and let the biases be close to 0.

<!-- lecture: tiny_forward -->
| step | working | roughly |
|---|---|---|
| $a = xW + b$ | 1 × 0.3 + 2 × 0.2 | 0.7 |
| $h = \tanh(a)$ | tanh(0.7) | 0.6 |
| $z = hU + c$ | 0.6 × (2, 0, −1) | (1.2, 0, −0.6) |
| $p = \text{softmax}(z)$ | exp, then divide | (0.7, 0.2, 0.1) |

Here it is as `tiny`, with the small biases that make $h$ and the probabilities exact.
"""

# %% tags=["demo"]
tiny = {
    "W": np.array([[0.3], [0.2]]),
    "b": np.log([2]) - 0.7,  # about -0.007
    "U": np.array([[2.0, 0.0, -1.0]]),
    "c": np.log([3.5, 1, 0.5]) - [1.2, 0, -0.6],  # about (0.05, 0, -0.09)
}

# %% [markdown]
r"""
### Exercise 3 · Forward

Write `forward(params, x)`, where `params` is a dictionary of arrays with the keys `"W"`, `"b"`, `"U"` and `"c"`. Return the pair `(h, probs)`. We will need $h$ again on the way back. The course's `softmax` works row by row, and `@` multiplies matrices.

For example, `forward(tiny, np.array([[1.0, 2.0]]))` is `([[0.6]], [[0.7, 0.2, 0.1]])`.
"""


# %% nbgrader={"grade": false, "grade_id": "forward", "locked": false, "schema_version": 3, "solution": true, "task": false}
def forward(params, x):
    ### BEGIN SOLUTION
    h = np.tanh(x @ params["W"] + params["b"])
    return h, softmax(h @ params["U"] + params["c"])
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "forward-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("forward", forward)

# %% nbgrader={"grade": true, "grade_id": "forward-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `forward` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import some_network

rng = hidden.rng("forward")
hidden.compare(
    "forward",
    forward,
    edge_cases=[some_network(rng, 1, 1, 1, 2), some_network(rng, 3, 3, 3, 3)],
    random_cases=hidden.random_cases("forward", 8),
    a_larger_network=[some_network(rng, 5, 12, 6, 20)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. The backward pass

To learn, we need the gradient of the loss $L$ with respect to every parameter. Start with just one. In the tiny network, let
the target be word 1, counting from 0, and raise the second weight of $W$ by 0.01, from 0.2 to 0.21. The change travels
along a chain.

<!-- lecture: chain -->
| link | its rate | it rises by |
|---|---|---|
| $a$ | the input: 2 | 0.02 |
| $h$ | the slope of tanh: 1 − 0.6² = 0.64 | 0.0128 |
| the loss | 2 × 0.7 + 0 × (−0.8) − 1 × 0.1 = 1.3 | 0.0166 |

The weight multiplies the input 2, so $a$ rises twice as much as it does. The slope of $\tanh$ is $1 - h^2$. The logits move by
$U = (2, 0, -1)$ times as much as $h$. From notebook 07, the gradient with respect to the logits is $p$ with 1 subtracted at the
target: $(0.7, -0.8, 0.1)$. The last rate adds up the effects on $L$ through all three logits.

<!-- lecture: product_of_rates -->
The gradient with respect to that weight is therefore $2 \times 0.64 \times 1.3 = 1.664$. Rates of change along a chain
multiply: this is the chain rule of calculus, which shares only its name with the chain rule of notebook 02.

The other weight of $W$ has the gradient $1 \times 0.64 \times 1.3$, with the same last two factors. So we save work if we
start at the loss, walk backwards, and keep each product as we go. This is **backpropagation**, or the **backward pass**.

### Three rules

<!-- lecture: bars -->
Write $\bar{z}$, "z bar", for the gradient of $L$ with respect to $z$, and likewise for the others. In code it is `dz`. A
gradient always has the same shape as the thing itself. The forward pass has three kinds of step, and each has its rule.

<!-- lecture: rule_one -->
**Rule 1, softmax and loss.** In each row of $p$, subtract 1 at that row's target. The loss is a mean over $B$ examples, so
divide by $B$. The result is $\bar{z}$. For one example, it is the prediction error $\delta$ of notebook 07.

<!-- lecture: linear_layer -->
**Rule 2, a linear layer.** Both $a = xW + b$ and $z = hU + c$ have the form $Y = XM + \text{bias}$. Given $\bar{Y}$,

<!-- lecture: rule_two -->
$$\begin{aligned}
\bar{M} &= X^\top \bar{Y}, \\
\overline{\text{bias}} &= \text{the sum of the rows of } \bar{Y}, \\
\bar{X} &= \bar{Y} M^\top,
\end{aligned}$$

where $\top$ is the transpose, `.T` in numpy. To see why, take a batch of two examples, with two inputs and one output:

<!-- lecture: rule_two_example -->
$$X = \begin{pmatrix} 1 & 2 \\ 3 & 0 \end{pmatrix}, \qquad M = \begin{pmatrix} 0.3 \\ 0.2 \end{pmatrix}, \qquad \bar{Y} = \begin{pmatrix} 1 \\ 10 \end{pmatrix}.$$

<!-- lecture: rule_two_reasons -->
- The first weight multiplies 1 in the first example and 3 in the second. Its effects on the loss add up, to
  $1 \times 1 + 3 \times 10 = 31$. That is the first entry of $X^\top \bar{Y}$, and the other is $2 \times 1 + 0 \times 10 = 2$.
- The bias is added to both outputs, so its gradient is $1 + 10 = 11$.
- An input moves only its own example's output, at the rate of its weight. So the rows of $\bar{X}$ are $1 \times (0.3, 0.2)$
  and $10 \times (0.3, 0.2)$.

<!-- lecture: rule_three -->
**Rule 3, tanh.** Multiply by the slope: $\bar{a} = \bar{h} \odot (1 - h^2)$, where $\odot$ multiplies entry by entry.

Here are both passes of the tiny network, with word 1 as the target and $B = 1$. The table gives the working.
"""

# %% [markdown]
r"""
<!-- lecture: both_passes -->
![The forward pass runs to the right: x is (1, 2), a is 0.7, h is 0.6, and p is (0.7, 0.2, 0.1). The backward pass runs to the left: the gradient of z is (0.7, -0.8, 0.1), of h 1.3, of a 0.832 and of x (0.25, 0.17). The gradients of U and W branch off on the way.](diagram:both_passes)
"""

# %% [markdown]
r"""
| step | rule | gradients |
|---|---|---|
| the loss | 1 | $\bar{z} = (0.7, -0.8, 0.1)$ |
| $z = hU + c$ | 2 | $\bar{U} = 0.6\,\bar{z} = (0.42, -0.48, 0.06)$, $\;\bar{c} = \bar{z}$, $\;\bar{h} = \bar{z} U^\top = 1.3$ |
| $h = \tanh(a)$ | 3 | $\bar{a} = 1.3 \times 0.64 = 0.832$ |
| $a = xW + b$ | 2 | $\bar{W} = (0.832, 1.664)$ as a column, $\;\bar{b} = 0.832$, $\;\bar{x} = 0.832 \times (0.3, 0.2) \approx (0.250, 0.166)$ |

There is our 1.664 again. The signs make sense too. The hidden unit was voting for word 0, which was wrong, so $\bar{h}$ is above
0, and a step against the gradient turns that unit down.

For rule 1, recall from notebook 07 that indexing with *two* arrays pairs them up, and so can reach one entry in each row.
"""

# %% tags=["demo"]
table = np.zeros((3, 4))
table[np.arange(3), np.array([2, 0, 2])] -= 1  # the entries (0, 2), (1, 0) and (2, 2)
print(table)

# %% [markdown]
r"""
### Exercise 4 · Backward

Write `backward(params, x, h, probs, targets)`. `h` and `probs` are what `forward(params, x)` returned, and `targets` is an array of $B$ ids. Return a dictionary with the gradients of the **mean** loss, under the keys `"U"`, `"c"`, `"W"`, `"b"` and `"x"`. Leave `probs` as it is: rule 1 must work on a copy.

For example, this gives the numbers of the table above:

```python
x = np.array([[1.0, 2.0]])
backward(tiny, x, np.array([[0.6]]), np.array([[0.7, 0.2, 0.1]]), np.array([1]))
```

<details><summary>Hint</summary>

First write rule 2 as a helper, `linear_backward(X, M, dY)`, which returns the three gradients, and try it on the batch of two
above. Then follow the table: rule 1, your helper, rule 3, and your helper again. The only division by $B$ is in rule 1. If you
forget where a transpose goes, let the shapes tell you.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "backward", "locked": false, "schema_version": 3, "solution": true, "task": false}
def backward(params, x, h, probs, targets):
    ### BEGIN SOLUTION
    B = len(targets)
    dz = probs.copy()
    dz[np.arange(B), targets] -= 1
    dz /= B
    dh = dz @ params["U"].T
    da = dh * (1 - h**2)
    return {
        "U": h.T @ dz,
        "c": dz.sum(axis=0),
        "W": x.T @ da,
        "b": da.sum(axis=0),
        "x": da @ params["W"].T,
    }
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "backward-visible", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
check("backward", backward)

# %% nbgrader={"grade": true, "grade_id": "backward-hidden", "locked": true, "points": 4.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `backward` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_networks import after_forward, some_network

rng = hidden.rng("backward")
hidden.compare(
    "backward",
    backward,
    edge_cases=[
        after_forward(rng, *some_network(rng, *sizes)) for sizes in [(1, 1, 1, 2), (3, 3, 3, 3)]
    ],
    random_cases=hidden.random_cases("backward", 8),
    a_larger_network=[after_forward(rng, *some_network(rng, 5, 8, 4, 12))],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Back to the embeddings

One step is left. The input $x$ is not a parameter, but it was copied from rows of $E$. So we cut each row of $\bar{x}$ back into its $k$ pieces, and hand each piece to the word that it came from. A word that was looked up in several places affected the loss through all of them, so it gets the
**sum** of their pieces. A word that is not in the batch gets 0.

Say that $d = 1$, that the contexts are (1, 0) and (1, 1), and that the rows of $\bar{x}$ are (1, 2) and (10, 20). Word 0 gets 2. Word 1 gets 1 + 10 + 20 = 31.
"""

# %% [markdown]
r"""
<!-- lecture: back_to_the_table -->
![Four pieces of gradient go back to the rows that were looked up. The piece 2 goes to word 0. The pieces 1, 10 and 20 go to word 1, and add up to 31. Word 2 gets 0.](diagram:back_to_the_table)
"""

# %% [markdown]
r"""
Take care: `gradient[ids] += pieces`, which served us in notebook 07, silently keeps only the last piece of an id that is repeated.

### Exercise 5 · The embeddings' gradient

Write `embedding_gradient(dx, contexts, V)`. `dx` is $\bar{x}$, of shape $(B, kd)$, and `contexts` has shape $(B, k)$. Return $\bar{E}$, of shape $(V, d)$.

For example, `embedding_gradient(np.array([[1.0, 2.0], [10.0, 20.0]]), np.array([[1, 0], [1, 1]]), 3)` is `[[2], [31], [0]]`.

<details><summary>Hint</summary>

Reshape `dx` into $Bk$ pieces of length $d$, and `contexts` into $Bk$ ids. Then add them up in a loop, or with
`np.add.at(gradient, ids, pieces)`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "embedding_gradient", "locked": false, "schema_version": 3, "solution": true, "task": false}
def embedding_gradient(dx, contexts, V):
    ### BEGIN SOLUTION
    B, k = contexts.shape
    pieces = dx.reshape(B * k, -1)
    gradient = np.zeros((V, pieces.shape[1]))
    for word, piece in zip(contexts.reshape(B * k), pieces):
        gradient[word] += piece
    return gradient
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "embedding_gradient-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("embedding_gradient", embedding_gradient)

# %% nbgrader={"grade": true, "grade_id": "embedding_gradient-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `embedding_gradient` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array

ids = numbered(hidden.real_sentences(1, longest=15))[0]
real = np.array([ids[:-1], ids[1:]]).T
hidden.compare(
    "embedding_gradient",
    embedding_gradient,
    edge_cases=[
        (np.array([[1.0, 2.0, 4.0]]), np.array([[0, 0, 0]]), 1),
        (np.array([[1.0, 2.0, 4.0]]), np.array([[4]]), 6),
    ],
    random_cases=hidden.random_cases("embedding_gradient", 8),
    real_text=[(some_array(hidden.rng("dx"), len(real), 6), real, max(ids) + 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
That is the whole network. We check every gradient against finite differences. The banner says whose code runs.
"""

# %% tags=["demo"]
mine = yours(embed=embed, forward=forward, backward=backward, embedding_gradient=embedding_gradient)
rng = np.random.default_rng(0)
shapes = {"E": (6, 3), "W": (2 * 3, 4), "b": (4,), "U": (4, 6), "c": (6,)}
params = {name: rng.normal(size=shape) for name, shape in shapes.items()}
contexts, targets = np.array([[1, 2], [2, 2], [0, 5]]), np.array([3, 0, 2])


def loss(params):
    _, probs = mine.forward(params, mine.embed(params["E"], contexts))
    return -np.log(probs[np.arange(len(targets)), targets]).mean()


x = mine.embed(params["E"], contexts)
gradients = mine.backward(params, x, *mine.forward(params, x), targets)
gradients["E"] = mine.embedding_gradient(gradients["x"], contexts, V=6)

gaps = {}
for name, value in params.items():
    nudged = finite_differences.numerical_gradient(
        lambda v, name=name: loss(params | {name: v}), value
    )
    gaps[name] = np.abs(nudged - gradients[name]).max()
    print(f"{name}: the largest disagreement is {gaps[name]:.0e}")

# %% tags=["demo", "claim"]
assert max(gaps.values()) < 1e-8

# %% [markdown]
r"""
## 5. How big is it?

A full table of N-grams has $V^N$ entries. The network has those of $E$, $W$, $b$, $U$ and $c$. Here they are for our $V = 9{,}427$, with $k = 4$ and $d = H = 96$.

<!-- lecture: sizes -->
| part | shape | parameters |
|---|---|---|
| $E$ | 9,427 × 96 | 904,992 |
| $W$ and $b$ | 384 × 96, and 96 | 36,960 |
| $U$ and $c$ | 96 × 9,427, and 9,427 | 914,419 |
| the whole network | | 1,856,371 |
| a full table of 5-grams | $V^5$ | about $7 \times 10^{19}$ |

The network grows in step with $V$, and not as a power of it. A fifth word of context would cost only another 96 × 96 block of
$W$, which is half a per cent more.

### Tied weights

<!-- lecture: tying -->
Nearly all the parameters are in $E$ and $U$, and those two do related jobs. $E$ has a row for each word, which is used to read
it. $U$ has a column for each word, which is used to predict it. If $H = d$, these vectors have the same length, and we can use
one for both jobs by setting $U = E^\top$.

<!-- lecture: tied -->
With such **tied weights**, $U$ costs nothing, and our network shrinks to 951,379 parameters. A rare word's vector also gets
more to learn from, since it is trained in both of its roles.
"""

# %% tags=["demo", "claim"]
assert len(vocab) == 9427 and feed_forward.count_parameters(9427, 4, 96, 96) == 1_856_371
assert feed_forward.FeedForwardLM(vocab, context=4, width=96).size == 951_379

# %% tags=["demo"]
widgets.network_shapes()

# %% [markdown]
r"""
## 6. Train it

<!-- lecture: optimiser -->
An **optimiser** turns gradients into steps. In notebook 07 it was SGD, whose step is the learning rate times the gradient. That suits a network poorly. If one
weight's gradients are about 1 and another's about 0.001, then a rate that is safe for the first hardly moves the second. The
embeddings of rare words are like the second.

<!-- lecture: adam -->
So we use **Adam**. For each weight it keeps a running mean of the recent gradients, and divides that by their typical size. If
our two weights' gradients keep their signs, both ratios are about 1, and both weights move at the same pace. Each step also
shrinks the matrices a little towards 0. This is the weight decay of notebook 07, applied here as a step of its own.

### Exercise 6 · The training loop

Write `train_network(params, batches, parts, update, report)`, which joins your four functions into one network, and trains it. It returns nothing. `params` has the keys `"E"`, `"W"`, `"b"`, `"U"` and `"c"`.
Each of the `batches` is a pair of arrays, `(contexts, targets)`. They come one at a time, and cannot be counted or indexed. For each batch:

1. Run both passes. `parts` is an object that holds the four functions, yours or ours. Call them as `parts.embed`, `parts.forward`, `parts.backward` and `parts.embedding_gradient`.
2. Call `update(gradients)`, with a dictionary that has the gradient of the mean loss under each of the five keys. Any other key is ignored. This is the optimiser, and it changes the arrays of `params` in place.
3. Call `report(loss)`, with the batch's mean loss from before the update, in nats. It draws the learning curve.

For example, here `parts` is the course's module `feed_forward`, and the context looks up $x = (1, 2)$. So this prints the gradients of section 4, with about `[[0.25], [0.166], [0]]` for `"E"`, and then $-\log 0.2 = 1.61$.

```python
E = np.array([[1.0], [2.0], [0.0]])
batch = np.array([[0, 1]]), np.array([1])
train_network(tiny | {"E": E}, [batch], feed_forward, print, print)
```
"""


# %% nbgrader={"grade": false, "grade_id": "train_network", "locked": false, "schema_version": 3, "solution": true, "task": false}
def train_network(params, batches, parts, update, report):
    ### BEGIN SOLUTION
    V = len(params["E"])
    for contexts, targets in batches:
        x = parts.embed(params["E"], contexts)
        h, probs = parts.forward(params, x)
        gradients = parts.backward(params, x, h, probs, targets)
        gradients["E"] = parts.embedding_gradient(gradients["x"], contexts, V)
        update(gradients)
        report(-np.log(probs[np.arange(len(targets)), targets]).mean())
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "train_network-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("train_network", train_network)

# %% nbgrader={"grade": true, "grade_id": "train_network-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `train_network` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array
from lmcourse.exercises.toy_networks import some_network

rng = hidden.rng("train")
ids = numbered(hidden.real_sentences(1, longest=12))[0]
real = np.array([ids[:-2], ids[1:-1]]).T, np.array(ids[2:])
network = some_network(rng, 1, 4, 3, max(ids) + 1)[0] | {"E": some_array(rng, max(ids) + 1, 2)}
hidden.compare(
    "train_network",
    train_network,
    edge_cases=[(network, [])],
    random_cases=hidden.random_cases("train_network", 6),
    real_text=[(network, [real, (real[0][:1], real[1][:1]), real])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### On the presidents

Now your six answers, or ours where the banner says so, train the tied network of section 5, with $k = 4$ (`context` in the code) and $d = H = 96$ (`width`). `windows` cuts up the speeches, and the loop learns from them, 512 examples at a time.
`fit` supplies the random starting weights, the shuffling and Adam. Since the weights are tied, it adds the transpose of $\bar{U}$ to $\bar{E}$.

One epoch takes one to three minutes. While it runs, make a prediction.
"""

# %% tags=["demo"]
widgets.ask("network_or_counts")

# %% tags=["demo"]
five_gram = lm.NGramLM(corpus.train, 5, lm.KneserNey(), vocab)
curve = widgets.training_curve({"Kneser-Ney 5-gram": lm.perplexity(five_gram, corpus.dev[::4])})
display(curve)

mine = yours(
    windows=windows,
    embed=embed,
    forward=forward,
    backward=backward,
    embedding_gradient=embedding_gradient,
    train_network=train_network,
    seconds=400,
)
brief = feed_forward.FeedForwardLM(vocab, context=4, width=96)
brief.fit(corpus.train, epochs=1, dev=corpus.dev[::4], rate=0.01, watch=curve.follow, parts=mine)
keep(brief, "feed_forward", f"feed-forward, trained by you ({mine.whose})")

# %% [markdown]
r"""
Here is what the network has learnt to say, at a temperature of 0.8.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(brief)
tempered = decoding.Reshaped(brief, lambda probs: decoding.temper(probs, 0.8))
rng = np.random.default_rng(0)
for _ in range(4):
    print("•", *tempered.sample(rng, max_length=25))

# %% [markdown]
r"""
We now load `longer`, the same network trained for five epochs. The settings of both were chosen on dev, so we report on test. The networks are in blue. In green, each is mixed evenly with the 5-gram model, as in notebook 05.
"""

# %% tags=["demo"]
widgets.say_if_cut_short(brief)
longer = lm.load_model("feed_forward", vocab)
fresh = brief.token_probs(corpus.test)
loaded = longer.token_probs(corpus.test)
counted = five_gram.token_probs(corpus.test)
entries = {
    f"network, {widgets.epochs_trained(brief)} ({mine.whose})": fresh,
    "network, 5 epochs (loaded)": loaded,
    "Kneser-Ney 5-gram": counted,
    "the first, mixed with Kneser-Ney": (fresh + counted) / 2,
    "loaded, mixed with Kneser-Ney": (loaded + counted) / 2,
}
perplexities = {name: np.exp(-np.log(probs).mean()) for name, probs in entries.items()}

fig, ax = plt.subplots(figsize=(7.2, 2.8))
bars = ax.barh(
    list(perplexities), list(perplexities.values()), color=["C0", "C0", "grey", "C2", "C2"]
)
ax.bar_label(bars, fmt="%.1f", padding=3)
ax.set_xlabel("test perplexity")
if not widgets.is_cut_short(brief):
    ax.set_title("A mixture beats both of its parts")
ax.grid(axis="y", visible=False)
ax.invert_yaxis()
plt.show()

# %% tags=["demo", "claim"]
counting = perplexities["Kneser-Ney 5-gram"]
assert 0.85 * counting < perplexities["network, 5 epochs (loaded)"] < counting
assert (
    perplexities["loaded, mixed with Kneser-Ney"]
    < 0.92 * perplexities["network, 5 epochs (loaded)"]
)
assert longer.size == brief.size < 1e6 and longer.notes["epochs"] == 5

# %% tags=["demo", "claim", "trained"]
alone, _, _, mixed, _ = perplexities.values()
assert 1.2 * counting > alone > counting > 1.1 * mixed

# %% [markdown]
r"""
<!-- lecture: results -->
After one full epoch the network loses to counting, which took a second. After five it is ahead, though not by a great deal. Yet even
one epoch improves on Kneser-Ney by a wide margin when the two models are mixed, so they must be good at different things.

### What has it learnt?

A table can use only as much of a context as it saw in training: all of *of the united states*, but perhaps just the last word of a new one. We sort the test tokens by that length. On the left, each bar shows the bits of surprisal that the loaded network saves on
a token, compared with Kneser-Ney.

Perhaps any model would beat the table in a new context? So we add a **control**: the same test, on something that lacks what we think is the cause. Ours is a unigram,
which should lose in every group.

On the right, we swap the two oldest words of a context for two from elsewhere, and see how much each model minds.
"""

# %% tags=["demo"]
known, _ = longer.examples(corpus.train)
asked, _ = longer.examples(corpus.test)
seen = np.zeros(len(asked), int)
for n in range(1, 5):
    place_values = len(vocab) ** np.arange(n)  # to read the last n ids as one number
    seen += np.isin(asked[:, -n:] @ place_values, known[:, -n:] @ place_values)


def bits_saved(probs):
    return [np.log2(probs / counted)[seen == n].mean() for n in range(1, 5)]


leads = bits_saved(loaded)
unigram = five_gram.refit(order=1).token_probs(corpus.test)
print("The control: in these groups a unigram saves", np.round(bits_saved(unigram), 1), "bits.")

# Each phrase is four words of context and a target.
phrases = [s[i : i + 5] for s in corpus.test for i in range(len(s) - 4)][::24]
others = np.random.default_rng(0).permutation(len(phrases))
swapped = [phrases[other][:2] + phrase[2:] for phrase, other in zip(phrases, others)]
costs = {}
for name, model in {"network": longer, "Kneser-Ney": five_gram}.items():
    ratios = model.token_probs(phrases) / model.token_probs(swapped)
    by_phrase = ratios.reshape(-1, 6)  # five words, and the EOS that scoring adds
    costs[name] = np.log2(by_phrase[:, 4]).mean()

fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.2), width_ratios=[2, 1])
labels = [f"{n}\n{np.mean(seen == n):.0%} of tokens" for n in range(1, 5)]
colours = ["C0" if bits > 0 else "grey" for bits in leads]
left.bar_label(left.bar(labels, leads, color=colours), fmt="%+.2f", padding=2)
left.axhline(0, color="black", linewidth=1)
left.set(xlabel="words of the context that were seen together", ylabel="bits saved by the network")
left.set_title("The network wins where the counts run out")
right.bar_label(right.bar(list(costs), list(costs.values()), color=["C0", "grey"]), fmt="%.2f")
right.set(ylabel="bits lost by the swap", title="It uses the oldest words")
for ax in (left, right):
    ax.margins(y=0.15)
    ax.grid(axis="x", visible=False)
plt.show()

# %% tags=["demo", "claim"]
assert leads == sorted(leads, reverse=True) and leads[0] > 0.3 and leads[3] < 0
assert max(bits_saved(unigram)) < -1 and seen.min() == 1
assert costs["network"] > 2 * costs["Kneser-Ney"] > 0
assert (known == vocab.encode(["of", "the", "united", "states"])).all(axis=1).sum() > 50

# %% [markdown]
r"""
<!-- lecture: remembers -->
In a context that it has seen whole, the table is hard to beat, because it remembers exactly. In a newer context the table is weaker, so any rival gains on it, even the unigram. But the unigram never gets ahead, and the network does.
The swap shows one reason. The table has mostly dropped the oldest words already, so it hardly notices. The network still uses them, because it has seen similar words in their places.

To see that similarity, scale each embedding to length 1. The dot product of two of them is then the cosine of
the angle between them, which is 1 when they point the same way. A word's **nearest neighbours** are the words with the highest
such **cosine similarity** to it.
"""

# %% tags=["demo"]
E = longer.params["E"]
directions = E / np.linalg.norm(E, axis=1, keepdims=True)


def neighbours(word):
    return vocab.decode(np.argsort(-directions @ directions[vocab.index(word)])[1:7])


for word in ["will", "two", "billion", "reduce", "europe", "children"]:
    print(f"{word:>9}:", ", ".join(neighbours(word)))

# %% tags=["demo", "claim"]
assert (
    "shall" in neighbours("will")
    and "three" in neighbours("two")
    and "million" in neighbours("billion")
)

# %% [markdown]
r"""
There are *shall*, *three* and *million*. These words are close only because treating them alike lowers the loss.

Switch between the two models here, and look for *million*. The presidents never said *spend two million*, so only the network expects it.
"""

# %% tags=["demo"]
widgets.live_autocomplete({"network": longer, "Kneser-Ney 5-gram": five_gram}, "we will spend two ")

# %% tags=["demo", "claim"]
unsmoothed = five_gram.refit(order=3, smoothing=lm.MLE())
assert unsmoothed.token_probs([["spend", "two", "million"]])[2] == 0
spending, helping = ["we", "will", "spend", "two"], ["we", "must", "help", "our"]
assert longer.prob("million", spending) > 3 * five_gram.prob("million", spending)
assert unsmoothed.prob("families", helping) > 0 == unsmoothed.prob("farmers", helping)
assert longer.prob("farmers", helping) > 2 * five_gram.prob("farmers", helping)

# %% [markdown]
r"""
### Written question 1 · What is shared?

The training text has *help our families*, and *farmers* in many other places, but never *help our farmers*. How can *help our families* make *help our farmers* likelier for the network? Why can interpolation not do the same?

Now suppose that the network has learnt what *not* means one word before the target. Which parameters carry over to *not* three words before it, and which do not? What about five words before?
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "what_is_shared", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
If *families* and *farmers* occur in similar contexts elsewhere, they get similar vectors. The hidden state for *help our* gives a high logit to the vector of *families*, and so to any vector near it. Interpolation can only shorten the context and use the counts of
*our farmers* or *farmers*: what it knows about *families* plays no part. For *not*, its row of $E$ carries over, since all the positions share one table. But each position is multiplied by its own block of $W$, so what to do with that vector has to be learnt again for each.
As the fifth last word it is outside the window, and has no effect at all.

**Rubric.**

- 1 point: Similar words get similar vectors and so similar logits, while interpolation only drops context.
- 1 point: $E$ is shared across positions, and the blocks of $W$ are not.
- 1 point: A word more than $k$ places back is invisible.
### END SOLUTION
"""

# %% [markdown]
r"""
## 7. One table, two jobs

Tying changes the backward pass. When a parameter is used in two places, the loss depends on it along two routes, and its gradient
is the sum of what comes back along each. You have met that rule already, for a word that is looked up twice.

We practise it on the simplest model with tied weights, the **log-bilinear** model, which has no $\tanh$ and no biases. From the
context it computes a vector $r$, its guess at the next word's embedding. The logit of each word is the dot product of that
guess with the word's row of $E$, so the words that match the guess get most of the probability.

Take two words, with $k = d = 1$. Let $E$ be the column $(0, 1)$, and let $W = \log 3 \approx 1.099$. The context is word 1, and
the target is word 0. The forward pass uses $E$ in its first step and again in its third.

| step | shape | in the example |
|---|---|---|
| $x = \text{embed}(E, \text{contexts})$ | $(B, kd)$ | 1 |
| $r = xW$ | $(B, d)$ | 1.099 |
| $z = rE^\top$ | $(B, V)$ | (0, 1.099) |
| $p = \text{softmax}(z)$ | $(B, V)$ | (0.25, 0.75) |

Now walk back, with the rules of section 4. The gradient reaches $E$ along both red routes.
"""

# %% [markdown]
r"""
<!-- lecture: two_routes -->
![The table E feeds the look-up at the start of the forward pass, and the logits at its end. A gradient comes back along each route: (0, 0.824) through the look-up, and (-0.824, 0.824) through the output. They are added.](diagram:two_routes)
"""

# %% [markdown]
r"""
1. Rule 1 gives $\bar{z} = (-0.75, 0.75)$.
2. The step $z = rE^\top$ is a linear layer whose matrix is $E^\top$. By rule 2, that matrix gets
   $1.099 \times \bar{z} = (-0.824, 0.824)$. This is the first route to $E$, through the output.
3. The same rule gives $\bar{r} = -0.75 \times 0 + 0.75 \times 1 = 0.75$.
4. Rule 2, on $r = xW$, gives $\bar{x} = 0.75 \times 1.099 = 0.824$.
5. That goes to the row that was looked up, which is word 1's: $(0, 0.824)$. This is the second route, through the lookup.
6. Add the two routes. $\bar{E}$ is the column $(-0.824 + 0,\; 0.824 + 0.824) = (-0.824, 1.648)$.

### Exercise 7 ★ · The gradient of tied weights

Write `tied_gradient(E, W, contexts, targets)`, which returns the gradient of that model's mean loss with respect to $E$. `E` and
the result have shape $(V, d)$, `W` has shape $(kd, d)$, `contexts` has shape $(B, k)$, and `targets` has $B$ ids. You may use
your earlier functions.

For example, `tied_gradient(np.array([[0.0], [1.0]]), np.log([[3.0]]), np.array([[1]]), np.array([0]))` is about `[[-0.824], [1.648]]`.

<details><summary>Hint</summary>

Write one line for each step of the example. In step 2, rule 2 gives the gradient with respect to $E^\top$, of shape $(d, V)$, so
transpose it. In step 4, $\bar{x}$ has shape $(B, kd)$, and exercise 5 turns it into the second array of shape $(V, d)$.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "tied_gradient", "locked": false, "schema_version": 3, "solution": true, "task": false}
def tied_gradient(E, W, contexts, targets):
    ### BEGIN SOLUTION
    r = embed(E, contexts) @ W
    dz = softmax(r @ E.T)
    dz[np.arange(len(targets)), targets] -= 1
    dz /= len(targets)
    dx = dz @ E @ W.T
    return dz.T @ r + embedding_gradient(dx, contexts, len(E))
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "tied_gradient-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("tied_gradient", tied_gradient)

# %% nbgrader={"grade": true, "grade_id": "tied_gradient-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `tied_gradient` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_arrays import numbered, some_array

rng = hidden.rng("tied")
ids = numbered(hidden.real_sentences(1, longest=12))[0]
real = np.array([ids[:-2], ids[1:-1]]).T, np.array(ids[2:])
hidden.compare(
    "tied_gradient",
    tied_gradient,
    edge_cases=[
        (
            some_array(rng, 2, 2),
            some_array(rng, 6, 2),
            np.array([[1, 1, 1], [1, 0, 1]]),
            np.array([1, 1]),
        )
    ],
    random_cases=hidden.random_cases("tied_gradient", 8),
    real_text=[(some_array(rng, max(ids) + 1, 3), some_array(rng, 6, 3), *real)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## What you have learnt

<!-- lecture: summary -->
- An embedding is a short, learnt vector for a word. Similar words get similar ones, so evidence about one counts for the others.
- A hidden layer, with a bend such as $\tanh$, lets the words of a context work together.
- Backpropagation applies one rule for each line of the forward pass, in reverse. Where a value was used twice, its gradients add.
- Training is a loop: look up, forward, backward, update.
- The network's size grows in step with $V$, and a longer context adds little to it.
- Counts remember and networks generalise, so a mixture beats both.

<!-- lecture: flaw -->
**The flaw.** The window is still a wall: the fifth last word might as well not be there. We can widen it, but each position has its own block of $W$, and must learn from scratch what the others already know. [Notebook 09](09_recurrent.ipynb) uses one set of weights at every
position, and has no window at all.

**Further reading**

- Bengio, Ducharme, Vincent and Jauvin (2003), *A neural probabilistic language model*, which is this notebook's model. They too found that it pays to mix it with an N-gram model.
- Mnih and Hinton (2007), *Three new graphical models for statistical language modelling*, for the log-bilinear model.
- Press and Wolf (2017), *Using the output embedding to improve language models*, on tying.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
