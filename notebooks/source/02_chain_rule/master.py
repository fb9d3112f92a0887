# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 02 · The chain rule: a sentence, one word at a time

<!-- lecture: opening -->
A chatbot writes its answer word by word. At no point does it choose among whole sentences: it only
ever decides what comes *next*. How can a machine that predicts one word be a distribution over all
the infinitely many sentences? And does it lose anything by working that way?

By the end of this notebook you will be able to

- break the probability of any sentence into next-word probabilities, and put it together again;
- explain why a model needs a token for "the end", and what goes wrong without one;
- score and generate sentences with *any* next-word model, with the same few lines of code;
- compute with probabilities far too small for a float.

**Time:** about two hours. **You need:** notebook 01, conditional probability and logarithms.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import math
from collections import Counter, defaultdict

import numpy as np

import lmcourse as lm
from lmcourse import EOS, chain_rule
from lmcourse.categorical import draw
from lmcourse.exercises import check

# %% tags=["demo"]
import matplotlib.pyplot as plt

from lmcourse import widgets
from lmcourse.exercises import yours

widgets.use_course_style()
corpus = lm.load_corpus("sotu")

# %% [markdown]
r"""
## 1. A sentence is a sequence of choices

Notebook 01 treated a sentence as one indivisible outcome, a row in a table, and the table learnt
nothing from one row about another. But a sentence has parts. Imagine writing *he went home* from
left to right. At each step you look at what you have so far, the **history**, and choose what comes
next.

<!-- lecture: steps -->
| step | history | choice |
|---|---|---|
| 1 | ⟨⟩ | he |
| 2 | ⟨he⟩ | went |
| 3 | ⟨he, went⟩ | home |
| 4 | ⟨he, went, home⟩ | *stop* |

<!-- lecture: eos -->
The fourth step is easy to overlook, but it is a real choice: you might have gone on with *early*.
To treat it like the others, we add a special token to the things that can be chosen. It is called
**EOS**, for "end of sentence", and in code it is the constant `EOS`, the string `"</s>"`. It is
never part of a sentence or of a history. It is only ever the last choice. From now on, $V$ counts
everything that can be chosen: the words, and EOS too.

So a sentence of $\ell$ words has exactly one **derivation**, of $\ell + 1$ steps. The empty sentence
has a single step: EOS, straight away.

### Exercise 1 · The steps of a sentence

Write `steps(sentence)`, which takes a list of words and returns the list of its `(history, word)`
pairs, in order. Each history is a **tuple**, so that it can be a dictionary's key later on.

For example, `steps(["he", "went"])` is `[((), "he"), (("he",), "went"), (("he", "went"), EOS)]`, and
`steps([])` is `[((), EOS)]`.

<details><summary>Hint</summary>

`sentence + [EOS]` is a new list of all the choices. The history of the choice at index `i` is a
slice of it, passed through `tuple`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "steps", "locked": false, "schema_version": 3, "solution": true, "task": false}
def steps(sentence):
    ### BEGIN SOLUTION
    choices = sentence + [EOS]
    return [(tuple(choices[:i]), word) for i, word in enumerate(choices)]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "steps-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("steps", steps)

# %% nbgrader={"grade": true, "grade_id": "steps-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `steps` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "steps",
    steps,
    edge_cases=[([],), (["x", "y", "x", "y", "x"],)],
    random_cases=hidden.random_cases("steps", 10),
    real_text=[(sentence,) for sentence in hidden.real_sentences(4)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 2. Multiply along the way

Now give each choice a probability, which may depend on the history. Here is a small model:

<!-- lecture: small_model -->
| history | what comes next |
|---|---|
| ⟨⟩ | dogs 0.8, EOS 0.2 |
| ⟨dogs⟩ | bark 0.75, EOS 0.25 |
| ⟨dogs, bark⟩ | EOS 1 |

Its histories form a tree, and each sentence is a path from the root to an EOS.
"""

# %% [markdown]
r"""
<!-- lecture: tree -->
![The tree of histories. From the empty history, dogs has 0.8 and EOS 0.2. From dogs, bark has 0.75 and EOS 0.25. From dogs bark, EOS has 1. The three paths end in the empty sentence with 0.2, dogs with 0.2, and dogs bark with 0.6.](diagram:tree_of_histories)
"""

# %% [markdown]
r"""
<!-- lecture: multiply -->
Run it many times in your head. In 80% of the runs it starts with *dogs*. In 75% *of those* it goes
on to *bark*, and all of those then stop. So the sentence *dogs bark* has probability
0.8 × 0.75 × 1 = 0.6. In the same way *dogs* has 0.8 × 0.25 = 0.2, and the empty sentence has 0.2.
The three add up to 1, though all that we arranged was for each row to do so.

This is the **chain rule** of probability, $P(A, B) = P(A)\,P(B \mid A)$, applied once for every step:

<!-- lecture: chain_rule -->
$$P_X(w_{1:\ell}) \;=\; \prod_{i=1}^{\ell+1} P_{W \mid H}(w_i \mid w_{1:i-1}), \qquad w_{\ell+1} = \text{EOS}.$$

On the left is the probability of the sentence $w_{1:\ell}$. On the right, $W$ is the random next
token, $H$ is the random history, and $w_{1:i-1}$ is the words before position $i$, which for $i = 1$
is no words at all. When there is no risk of confusion we just write $P(w \mid h)$. A model of this
form is called **autoregressive**: it predicts each part of its output from its own earlier output.

See what we have gained. A distribution over an infinite set has become a product of distributions
over a *finite* one, and each of those is a Categorical, which we know how to store and to draw from.
"""

# %% [markdown]
r"""
## 3. Work with logarithms

The formula is ready to be turned into code, but there is a trap in it. Let us score real text with
a crude model, which gives each word its relative frequency in the training text, whatever the
history. We will multiply our way through the first 200 tokens of a speech.
"""

# %% tags=["demo"]
widgets.ask("underflow")

# %% tags=["demo"]
crude = lm.NGramLM(corpus.train, order=1)  # the crude model: notebook 03 builds it
speech = next(speech for speech in corpus.speeches if speech.year == 1962)
factors = crude.token_probs(speech.sentences)[:200]  # the probabilities of its first 200 tokens

products = np.cumprod(factors)
first_zero = int(np.argmax(products == 0)) + 1
for n in (1, 10, 50, 100, first_zero - 1, first_zero):
    print(
        f"after {n:3} tokens: product {products[n - 1]:<10.2g} sum of logs {np.log(factors[:n]).sum():.1f}"
    )

fig, ax = plt.subplots()
ax.plot(np.arange(1, 201), np.cumsum(np.log(factors)), label="sum of the logs")
ax.plot(
    np.arange(1, first_zero), np.log(products[: first_zero - 1]), "--", label="log of the product"
)
ax.axhline(np.log(5e-324), color="grey", linewidth=1)
ax.annotate("the smallest positive float", (2, np.log(5e-324) + 20), color="dimgrey")
ax.plot(first_zero, np.log(5e-324), "X", color="C1", markersize=11, label="the product becomes 0")
ax.set(xlabel="tokens scored", ylabel="log probability")
ax.set_title("The product runs out of floats; the sum of logs does not")
ax.legend()
plt.show()

# %% tags=["demo", "claim"]
assert factors.min() > 0 and 100 < first_zero < 140

# %% [markdown]
r"""
None of the factors is 0, but their product falls below the smallest number that a float can hold,
about $10^{-324}$, and is rounded to 0 without any warning. This is **underflow**. From there on, good
text and gibberish both get 0.

The cure is never to form the product. The log of a product is the sum of the logs:

<!-- lecture: log_chain_rule -->
$$\log P_X(w_{1:\ell}) \;=\; \sum_{i=1}^{\ell+1} \log P(w_i \mid w_{1:i-1}).$$

<!-- lecture: log_example -->
For *dogs bark* that is $-0.223 - 0.288 + 0 = -0.511$, which is $\log 0.6$. A log probability is never
positive, and nearer to 0 means likelier, so we can compare sentences without ever converting back.
An impossible sentence has log probability $-\infty$. Our logs are natural ones, `math.log`, and
their unit is called the **nat**.

### Models as functions

In this notebook's exercises, a **model** is a function. You call it with a history, as a tuple of
words, and it returns a dictionary of next-token probabilities. Two rules apply throughout:

- A token of probability 0 may be listed in the dictionary, or may be missing from it.
- Ask only about histories that the model can reach. After a step of probability 0 there is no
  "next", and the model may raise an error.

Here is the small model from section 2, for you to experiment with.
"""


# %% nbgrader={"grade": false, "grade_id": "setup-dogs", "locked": true, "schema_version": 3, "solution": false, "task": false}
def dogs_model(history):
    return {
        (): {"dogs": 0.8, EOS: 0.2},
        ("dogs",): {"bark": 0.75, EOS: 0.25},
        ("dogs", "bark"): {EOS: 1.0},
    }[tuple(history)]


# %% [markdown]
r"""
### Exercise 2 · Score a sentence

Write `log_prob(sentence, model)`, which returns the natural log of the probability of a list of
words, its EOS step included. If any step has probability 0, return `-math.inf`. The sentence may be
empty, or hundreds of words long.

For example, `log_prob(["dogs"], dogs_model)` is $\log 0.2 \approx -1.609$, and
`log_prob(["cats", "bark"], dogs_model)` is `-math.inf`.

<details><summary>Hint</summary>

Loop over `steps(sentence)`, or over ours, `chain_rule.steps(sentence)`. A dictionary's `get`
method takes a default. `math.log(0)` raises an error, so look before you take the log.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "log_prob", "locked": false, "schema_version": 3, "solution": true, "task": false}
def log_prob(sentence, model):
    ### BEGIN SOLUTION
    total = 0.0
    for history, word in steps(sentence):
        p = model(history).get(word, 0)
        if p == 0:
            return -math.inf
        total += math.log(p)
    return total
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "log_prob-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("log_prob", log_prob)

# %% nbgrader={"grade": true, "grade_id": "log_prob-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `log_prob` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(8, longest=14)
coin = {"otherwise": {"x": 0.01, "y": 0.0, EOS: 0.99}}
hidden.compare(
    "log_prob",
    log_prob,
    edge_cases=[
        ([], coin),
        (["x"] * 250, coin),
        (["y"], coin),
        (["x"], {(): {"x": 1.0}, ("x",): {"x": 1.0}}),
        (["q", "q"], {(): {EOS: 1.0}}),
    ],
    random_cases=hidden.random_cases("log_prob", 12),
    real_text=[(sentence, chain_rule.history_mle(text)) for sentence in text[:3]],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 4. Why the end matters

EOS can look like bookkeeping. To see what it does, leave it out. Take a model with the two words *a*
and *b* and no EOS, which picks each with probability 1/2 whatever the history, and score a sentence by
multiplying the probabilities of its words.
"""

# %% tags=["demo"]
widgets.ask("without_eos")

# %% [markdown]
r"""
Now compare a model that has EOS. Let it stop with probability 1/2 at every step, and pick *a* and *b* with 1/4 each.
The empty sentence gets 1/2. The two sentences of length 1 get 1/4 × 1/2 each, which is 1/4 together. The four
of length 2 get 1/8 together, and so on: 1/2 + 1/4 + 1/8 + … = 1.
"""

# %% [markdown]
r"""
<!-- lecture: one_unit -->
![Without EOS, the sentences of each length fill a whole unit of mass. With EOS, the lengths 0, 1, 2 and so on take a half, a quarter and an eighth of one shared unit.](diagram:lengths_share_one_unit)
"""

# %% [markdown]
r"""
Without EOS, each length takes a whole unit for itself: two sentences of 1/2, four of 1/4, eight of 1/8. Even the
empty sentence, a product of no factors, scores 1. There is no longest length, so this is no pmf.

EOS makes the lengths share one unit. To go on, the model must spend mass that it could have spent
on stopping. The story at the end of notebook 01 needed a separate coin to choose the length. Here the
choices that pick the words settle it too.

### Sentences and prefixes

A product without the EOS factor is still useful, because it answers a different question. Go back to the
small model of section 2, where the first step gives *dogs* 0.8. That is not the probability of the sentence
*dogs*, which is 0.2. It is the mass of all the sentences that *begin* with *dogs*: 0.2 for *dogs*, and 0.6 for
*dogs bark*.

<!-- lecture: prefix -->
A beginning is called a **prefix**. For one of $n$ words, the **prefix probability** has $n$ factors, and no EOS:

<!-- lecture: prefix_formula -->
$$P(X \text{ begins with } w_{1:n}) \;=\; \prod_{i=1}^{n} P(w_i \mid w_{1:i-1}).$$

In the tree of section 2, prefixes are the histories along the top, and sentences are the leaves. The difference
matters in practice: *its water is so transparent that* is a fine beginning and a very poor sentence.
Autocomplete needs the probability of a prefix, and a translator needs that of a finished sentence.

### Exercise 3 · Score a beginning

Write `prefix_prob(prefix, model)`, which returns the probability that a sentence drawn from the
model begins with the list of words `prefix`. Return the probability itself and not its log: these
prefixes are short. A sentence counts as beginning with itself, and every sentence begins with the
empty prefix. An impossible prefix has probability 0.

For example, `prefix_prob(["dogs"], dogs_model)` is `0.8`.
"""


# %% nbgrader={"grade": false, "grade_id": "prefix_prob", "locked": false, "schema_version": 3, "solution": true, "task": false}
def prefix_prob(prefix, model):
    ### BEGIN SOLUTION
    p = 1.0
    for i, word in enumerate(prefix):
        p *= model(tuple(prefix[:i])).get(word, 0)
        if p == 0:
            return 0.0
    return p
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "prefix_prob-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("prefix_prob", prefix_prob)

# %% nbgrader={"grade": true, "grade_id": "prefix_prob-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `prefix_prob` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(8, longest=14)
endless = {"otherwise": {"x": 0.5, "y": 0.5}}
hidden.compare(
    "prefix_prob",
    prefix_prob,
    edge_cases=[
        ([], endless),
        (["x", "y", "x"], endless),
        (["q", "x"], {(): {EOS: 1.0}}),
        (["y", "x"], {(): {"y": 0.0, EOS: 1.0}}),
    ],
    random_cases=hidden.random_cases("prefix_prob", 12),
    real_text=[(sentence[:3], chain_rule.history_mle(text)) for sentence in text[:3]],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. The chain rule loses nothing

We have gone from next-word distributions to a distribution over sentences. Can we always go back?
Take this table of sentences, a **joint** distribution, so called because it is about all the words
at once.

<!-- lecture: joint -->
| sentence | a cat | a cat sat | a dog | hi |
|---|---|---|---|---|
| probability | 0.4 | 0.1 | 0.3 | 0.2 |

<!-- lecture: after_a -->
What follows the history ⟨a⟩? Only the first three sentences begin that way, and together they have
mass 0.8. Of that, 0.5 goes on with *cat* and 0.3 with *dog*. So $P(\text{cat} \mid \text{a})$ is
0.5 / 0.8 = 0.625. After ⟨a, cat⟩ there is 0.5 left, and 0.4 of it ends right there, so
$P(\text{EOS} \mid \text{a cat})$ = 0.8. In general, for a history $h$ and a word $w$,

<!-- lecture: conditionals -->
$$\begin{aligned}
P(w \mid h) &= \frac{P(X \text{ begins with } h \text{ and then } w)}{P(X \text{ begins with } h)}, \\
P(\text{EOS} \mid h) &= \frac{P_X(h)}{P(X \text{ begins with } h)}.
\end{aligned}$$

Now multiply along *a cat*:

<!-- lecture: cancelling -->
$$\underbrace{\frac{0.8}{1}}_{\text{a}} \times \underbrace{\frac{0.5}{0.8}}_{\text{cat}} \times \underbrace{\frac{0.4}{0.5}}_{\text{EOS}} = 0.4.$$

<!-- lecture: loses_nothing -->
Each denominator cancels the numerator before it, and what is left is the number in the table. That
happens for every sentence and every table. So the chain rule is not an approximation, and it assumes
nothing: *every* distribution over sentences can be written as a next-word model.

### Exercise 4 · From a joint table to the next word

Write `conditional(joint, history)`. The dictionary `joint` maps sentences, as tuples, to their
probabilities, and `history` is a tuple of words. Return a dictionary with $P(w \mid \text{history})$
for each token $w$ that can come next, EOS included. You may leave out tokens of probability 0.

If the sentences that begin with `history` have no mass (there are none, or their probabilities are
0), the answer would be 0/0: raise a `ValueError`.

For example, `conditional({("a", "cat"): 0.4, ("a", "cat", "sat"): 0.1, ("hi",): 0.5}, ("a", "cat"))` is
`{EOS: 0.8, "sat": 0.2}`.

<details><summary>Hint</summary>

Go through the sentences once. For each one that begins with the history, ask which token it
would choose next, and add the sentence's probability to that token's total. Divide at the end.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "conditional", "locked": false, "schema_version": 3, "solution": true, "task": false}
def conditional(joint, history):
    ### BEGIN SOLUTION
    n = len(history)
    mass = Counter()
    for sentence, p in joint.items():
        if sentence[:n] == history:
            mass[sentence[n] if len(sentence) > n else EOS] += p
    total = sum(mass.values())
    if total == 0:
        raise ValueError(f"no sentence begins with {history}")
    return {word: p / total for word, p in mass.items()}
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "conditional-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("conditional", conditional)

# %% nbgrader={"grade": true, "grade_id": "conditional-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `conditional` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = list(dict.fromkeys(map(tuple, hidden.real_sentences(25))))
hidden.compare(
    "conditional",
    conditional,
    edge_cases=[
        ({(): 0.25, ("x",): 0.75}, ()),
        ({("x",): 1.0}, ("x", "x")),
        ({("x",): 1.0, ("y", "x"): 0.0}, ("y",)),
        ({("x", "x"): 0.5, ("y", "x", "z"): 0.5}, ("x",)),
    ],
    random_cases=hidden.random_cases("conditional", 12),
    real_text=[(dict.fromkeys(text, 1 / len(text)), text[0][:n]) for n in (0, 1, 40)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
The widget grows a whole tree from a list of sentences, with one call of `conditional` at each history. The full height
is one unit of mass. A box's *number* is the probability of that choice, and its *height* is the product so far.
"""

# %% tags=["demo"]
outings = {
    ("he", "went"): 0.06,
    ("he", "went", "home"): 0.18,
    ("he", "went", "to", "the", "store"): 0.18,
    ("he", "went", "to", "the", "park"): 0.06,
    ("he", "ran"): 0.12,
    ("she", "ran", "home"): 0.1,
    ("she", "went", "home"): 0.12,
    ("she", "went", "to", "the", "park"): 0.18,
}
widgets.probability_tree(outings, yours(conditional=conditional).conditional)

# %% [markdown]
r"""
## 6. The generative story

The same steps that score a sentence can make one.

<!-- lecture: story -->
1. Start with the empty history.
2. Draw a token from $P(\cdot \mid h)$, the model's distribution after the current history $h$.
3. If it is EOS, stop: the history is the sentence. Otherwise add it to the history, and go back to 2.

Here it runs on the small model, with the uniform numbers 0.31 and 0.90.
"""

# %% [markdown]
r"""
<!-- lecture: one_run -->
![After the empty history, the number 0.31 falls in the stretch of dogs, from 0 to 0.8. Dogs joins the history. Then 0.90 falls in the stretch of EOS, from 0.75 to 1, so the sentence is dogs.](diagram:one_run_of_the_story)
"""

# %% [markdown]
r"""
The story produces a sentence only by making every choice of its derivation, so it produces it with
exactly the probability that the chain rule gives. Scoring and generating agree. This loop is also how a
chatbot writes. It has a far better model inside, and it usually reshapes each distribution a little before it
draws, in ways that you will meet in notebook 07.

### Exercise 5 · Generate

Write `generate(model, rng)`, which draws one sentence and returns it as a list of words, without
EOS. Take your randomness from `rng`, a numpy random generator: `rng.random()` gives a new uniform
number at each call. The set-up cell has imported `draw(pmf, u)` from notebook 01. You may assume that
the model stops.

For example, `generate(dogs_model, np.random.default_rng())` is `["dogs", "bark"]` about 60% of the
time. The tests call your function 1,000 times and compare frequencies, so any right way of drawing
passes.
"""


# %% nbgrader={"grade": false, "grade_id": "generate", "locked": false, "schema_version": 3, "solution": true, "task": false}
def generate(model, rng):
    ### BEGIN SOLUTION
    sentence = []
    while True:
        word = draw(model(tuple(sentence)), rng.random())
        if word == EOS:
            return sentence
        sentence.append(word)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "generate-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("generate", generate)

# %% nbgrader={"grade": true, "grade_id": "generate-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `generate` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = [sentence[:3] for sentence in hidden.real_sentences(3)]
long_way = ["x"] * 12
hidden.compare(
    "generate",
    generate,
    edge_cases=[
        ({(): {"never": 0.0, EOS: 1.0}},),
        (chain_rule.history_mle([[]] * 6 + [long_way, ["y"]]),),
        (chain_rule.history_mle([["1", ",", "x", "."]]),),
    ],
    random_cases=hidden.random_cases("generate", 2),
    real_text=[(chain_rule.history_mle(text + text[:1] * 5),)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Let us see the two directions agree. We run the story 2,000 times on the tree of outings, and compare what
comes out with the chain rule's probabilities.
"""

# %% tags=["demo"]
mine = yours(conditional=conditional, generate=generate, log_prob=log_prob)


def outings_model(history):
    return mine.conditional(outings, history)


rng = np.random.default_rng(0)
drawn = Counter(tuple(mine.generate(outings_model, rng)) for _ in range(2000))
scored = [math.exp(mine.log_prob(list(sentence), outings_model)) for sentence in outings]
labels = [" ".join(sentence) for sentence in outings]

fig, ax = plt.subplots()
ax.barh(labels, [drawn[sentence] / 2000 for sentence in outings], label="share of the draws")
ax.plot(scored, labels, "D", color="C1", markeredgecolor="black", label="chain rule")
ax.invert_yaxis()
ax.set(xlabel="probability", xlim=(0, 0.29))
ax.set_title(f"Each sentence is drawn as often as it should be ({mine.whose})")
ax.legend(loc="center right")
plt.show()

# %% tags=["demo", "claim"]
assert np.allclose(scored, list(outings.values()))
assert np.allclose([drawn[sentence] / 2000 for sentence in outings], scored, atol=0.02)

# %% [markdown]
r"""
## 7. Where do the next-word probabilities come from?

<!-- lecture: counting -->
So far we have made them up. To learn them, we can do what we did in notebook 01, once for each
history. Take a corpus of three sentences: *go*, *go* and *go on*. The history ⟨go⟩ occurs three
times. Twice the sentence ends there, and once it goes on. So we estimate
$P(\text{EOS} \mid \text{go}) = 2/3$ and $P(\text{on} \mid \text{go}) = 1/3$. In general the maximum
likelihood estimate is again a relative frequency:

<!-- lecture: mle -->
$$P(w \mid h) = \frac{\text{count}(h, w)}{\text{count}(h)}, \qquad \text{count}(h) = \sum_{w'} \text{count}(h, w').$$

Here $\text{count}(h, w)$ is the number of steps in the corpus that choose $w$ after the whole history
$h$, and $w'$ runs over all $V$ tokens that can be chosen.

### Exercise 6 · Estimate from whole histories

Write `history_mle(sentences)`, which takes a list of sentences. Return a dictionary with a key for
each history that occurs, as a tuple. Its value is a dictionary with the estimated probability of each
token that follows that history. With no sentences there are no histories.

For example, `history_mle([["go"], ["go"], ["go", "on"]])` is

```python
{(): {"go": 1.0}, ("go",): {EOS: 2/3, "on": 1/3}, ("go", "on"): {EOS: 1.0}}
```

<details><summary>Hint</summary>

Count first and divide afterwards. With `counts = defaultdict(Counter)`, the statement
`counts[history][word] += 1` works even the first time.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "history_mle", "locked": false, "schema_version": 3, "solution": true, "task": false}
def history_mle(sentences):
    ### BEGIN SOLUTION
    table = defaultdict(dict)
    for sentence in sentences:
        for history, word in steps(sentence):
            row = table[history]
            row[word] = row.get(word, 0) + 1
    for row in table.values():
        total = sum(row.values())
        for word in row:
            row[word] /= total
    return dict(table)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "history_mle-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("history_mle", history_mle)

# %% nbgrader={"grade": true, "grade_id": "history_mle-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `history_mle` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "history_mle",
    history_mle,
    edge_cases=[([],), ([[]],), ([[], ["x"], ["x", "x"], ["x", "x"]],)],
    random_cases=hidden.random_cases("history_mle", 10),
    real_text=[(hidden.real_sentences(12, longest=14),)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
That was the last piece: you can now learn a model from text, and make it write and score. Here it learns from
all 22,000 training sentences.
"""

# %% tags=["demo"]
mine = yours(history_mle=history_mle, generate=generate, log_prob=log_prob)
by_history = mine.history_mle(corpus.train)

rng = np.random.default_rng(0)
written = [mine.generate(by_history.get, rng) for _ in range(4)]
scores = [mine.log_prob(sentence, by_history.get) for sentence in written]
print(f"Written one word at a time, with log probabilities ({mine.whose}):")
for sentence, score in zip(written, scores):
    print(f"{score:6.1f}  ", " ".join(sentence))

# %% [markdown]
r"""
It writes like a president. But so did the table of notebook 01, which gave probability 0 to 99% of the held-out
sentences. This model works word by word, and nearly all the held-out *words* occur in training.
"""

# %% tags=["demo"]
widgets.ask("whole_histories")

# %% tags=["demo"]
mine = yours(steps=steps, log_prob=log_prob, prefix_prob=prefix_prob)
possible = [s for s in corpus.dev if mine.log_prob(s, by_history.get) > -math.inf]
print(f"{len(possible)} of {len(corpus.dev):,} held-out sentences get more than 0.\n")

example = lm.tokenise("We must also do more to help our children.")
print(f"{'history':>42}   {'P(prefix)':9}   next word and its estimate")
for history, word in mine.steps(example):
    reached = mine.prefix_prob(list(history), by_history.get)
    row = by_history.get(tuple(history))
    estimate = f"{row.get(word, 0):.3f}" if row else "0/0: this history never occurs"
    print(f"{' '.join(history):>42}   {reached:<9.2g}   {word:8} {estimate}")

# %% tags=["demo"]
lengths = range(11)
seen_share = [
    100 * np.mean([tuple(s[:n]) in by_history for s in corpus.dev if len(s) >= n]) for n in lengths
]

fig, ax = plt.subplots()
ax.bar_label(ax.bar(lengths, seen_share), fmt="%.0f")
ax.set(xlabel="words in the history", ylabel="% seen in training", xticks=lengths, ylim=(0, 110))
ax.set_title("A few words into a held-out sentence, its history is new")
plt.show()

# %% tags=["demo", "claim"]
in_training = {tuple(sentence) for sentence in corpus.train}
assert possible == [sentence for sentence in corpus.dev if tuple(sentence) in in_training]
assert all(tuple(sentence) in in_training for sentence in written)
assert np.allclose(scores, -math.log(len(corpus.train)))
assert seen_share[2] > 50 > seen_share[3] and seen_share[6] < 3
assert tuple(example) not in by_history and tuple(example[:3]) in by_history

# %% [markdown]
r"""
The model meets two kinds of trouble. First comes a word that never followed this history, and its
estimate is 0. After that it is somewhere that it has never been, and its estimate is not even 0: it
is 0/0, undefined. Most held-out sentences are lost by their third word, and the average one has
twenty more to go. As for the fluent samples, each is a training sentence: the model can only follow its tree.
That is also why the four samples scored the same, long or short: each occurs once in the training text.
"""

# %% [markdown]
r"""
<!-- lecture: off_the_tree -->
![The tree learnt from go, go and go on. The new sentence go home now leaves it: home has the estimate 0 out of 3, and the history go home has no counts, so its estimates are 0/0.](diagram:falling_off_the_tree)
"""

# %% [markdown]
r"""
### Written question 1 · The same model in disguise

Show that `history_mle` gives every training sentence exactly the probability that `tabular_mle` gave
it. Work through *go on* in the three-sentence corpus above, keeping the fractions, and then say why
the same thing happens for any sentence. If the two models are the same, what has the chain rule
bought us?
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "disguise", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
For *go on* the steps give 3/3 × 1/3 × 1/1 = 1/3, and the table gives 1/3 too. In general, the number
of times that $w$ follows $h$ is the number of times that the longer history ⟨$h$, $w$⟩ occurs, so each
numerator cancels the next denominator. What is left is the last numerator, the number of sentences
that end there, which is count($x$), over the first denominator, the count of the empty history, which
is the number of sentences. The chain rule alone therefore brings no generalisation. It has changed
the problem into predicting one of $V$ tokens from a history, and in that form we can make *different*
histories share their evidence, which a table of sentences gave us no way to do.

**Rubric.**

- 1 point: The product is worked out, with its EOS step.
- 1 point: The general cancellation, ending in count($x$) over the number of sentences.
- 1 point: The gain is the form, and not better estimates: small, finite distributions that can be simplified or shared between histories.
### END SOLUTION
"""

# %% [markdown]
r"""
## 8. A leak detector

<!-- lecture: reluctant -->
Section 4 showed that a model needs EOS for its sentences to sum to 1. Is having EOS enough? Take a model
that grows less and less willing to stop. Its chance of EOS is 1/4 at the first step, 1/8 at the second, 1/16
at the third, and so on. Every one of its next-token distributions is a valid pmf. How many of its runs are
still going after each step?

<!-- lecture: still_going -->
| step | chance of going on | share still going |
|---|---|---|
| 1 | 3/4 | 0.75 |
| 2 | 7/8 | 3/4 × 7/8 ≈ 0.656 |
| 3 | 15/16 | 3/4 × 7/8 × 15/16 ≈ 0.615 |
| 10 | 2047/2048 | about 0.578 |

The factors get so close to 1 that the product all but stops falling. It never goes below 0.577, so about 58%
of the runs never meet EOS at all. That mass has **leaked** to endless sequences, which are not in
$\mathcal{W}^*$, and the sentences are left with only 42% between them.
"""

# %% tags=["demo"]
widgets.mass_by_length()

# %% tags=["demo", "claim"]
still_going = np.cumprod([1 - 2.0 ** -(i + 1) for i in range(1, 60)])
assert list(still_going[[1, 2, 9, -1]].round(3)) == [0.656, 0.615, 0.578, 0.578]

# %% [markdown]
r"""
<!-- lecture: tight -->
A model that does not leak is called **tight**. There is a simple guarantee. If the chance of EOS never falls
below some fixed $\varepsilon > 0$, then the chance of surviving $n$ steps is at most $(1 - \varepsilon)^n$, which
goes to 0.

What if we are given a model as a black box? We cannot add up all of $\mathcal{W}^*$, but we can add up all
the sentences up to some length, and watch whether the total heads for 1.

Take the model that says *ha* with probability 0.6 and stops with probability 0.4, whatever the
history. Up to length 2 it has three sentences, ⟨⟩, *ha* and *ha ha*, with mass
0.4 + 0.24 + 0.144 = 0.784.

### Exercise 7 ★ · The mass up to a length

Write `mass_up_to(model, max_length)`, which returns the total probability of all the sentences of at
most `max_length` words, where `max_length` is from 0 to 100. You are not given the vocabulary: the model's
dictionaries tell you which words can come next. As before, a token of probability 0 may be listed in a
dictionary or missing from it, and that goes for EOS too. Do not ask the model about a history that it cannot
reach. The tests' models have at most a few thousand reachable histories up to that length.

For example, `mass_up_to(dogs_model, 1)` is `0.4`.

<details><summary>Hint</summary>

Walk the tree one level at a time. Keep the reachable histories of the current length, each with
its prefix probability. Each of them pays something into the total, and passes the rest of its mass on
to the next level. At these lengths, a recursive function works just as well.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "mass_up_to", "locked": false, "schema_version": 3, "solution": true, "task": false}
def mass_up_to(model, max_length):
    ### BEGIN SOLUTION
    total = 0.0
    level = {(): 1.0}
    for _ in range(max_length + 1):
        next_level = {}
        for history, mass in level.items():
            for word, p in model(history).items():
                if word == EOS:
                    total += mass * p
                elif p > 0:
                    next_level[history + (word,)] = mass * p
        level = next_level
    return total
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "mass_up_to-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("mass_up_to", mass_up_to)

# %% nbgrader={"grade": true, "grade_id": "mass_up_to-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `mass_up_to` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(10, longest=14)
fading = {("x",) * n: {"x": 1 - 2.0 ** -(n + 2), EOS: 2.0 ** -(n + 2)} for n in range(22)}
hidden.compare(
    "mass_up_to",
    mass_up_to,
    edge_cases=[
        ({"otherwise": {"x": 1.0}}, 4),
        ({(): {"x": 0.0, EOS: 1.0}}, 3),
        ({"otherwise": {"x": 0.3, "y": 0.4, EOS: 0.3}}, 0),
        ({"otherwise": {"x": 0.3, "y": 0.4, EOS: 0.3}}, 6),
        (fading, 20),
    ],
    random_cases=hidden.random_cases("mass_up_to", 12),
    real_text=[(chain_rule.history_mle(text), len(sentence)) for sentence in text[:3]],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, try it in a cell of your own on the leaking model. With lengths of 5, 10
and 50, the total should creep up to 0.422, and stall there.

```python
def leaky_model(history):
    stop = 1 / 2 ** (len(history) + 2)
    return {"ha": 1 - stop, EOS: stop}
```

## What you have learnt

<!-- lecture: summary -->
- A sentence of $\ell$ words is $\ell + 1$ choices, and its probability is their product. Any
  distribution over sentences can be written this way.
- The EOS factor is the difference between a sentence and a prefix. It is needed for the total to be
  1, and even then mass can leak.
- Add logs, and never multiply a long run of probabilities.
- One function, the next-token distribution, is enough to score and to generate. Nearly every model in this course is just another way to compute it.

<!-- lecture: flaw -->
**The flaw.** There are as many histories as there are sentences, so a table of histories is as
helpless as a table of sentences. The training text does contain *help our children*, but the model
cannot use that, because it insists on matching the *whole* history.
[Notebook 03](03_markov_ngrams.ipynb) teaches it to forget.

**Further reading**

- Jurafsky and Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/),
  3rd edition, section 3.1.
- Du and others (2023), [*A measure-theoretic characterization of tight language
  models*](https://aclanthology.org/2023.acl-long.543/), on which families of models can leak.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
