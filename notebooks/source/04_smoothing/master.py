# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 04 · Smoothing: what is the chance of something that has never happened?

<!-- lecture: opening -->
No president in our training text ever said *help our farmers*. Would you bet your life that none ever
will? Our trigram model would: it gives the phrase probability 0, and it calls 98% of new sentences
impossible. To do better we must put a number on events that we have never seen, and the right number
turns out to be surprisingly large. This notebook goes from the first idea that everybody has, which
fails, to Kneser-Ney smoothing, which dates from 1995 and is still the standard among counting models.

By the end of this notebook you will be able to

- tell an unknown word from an unseen N-gram, and give each its own cure;
- smooth a model by adding counts, by interpolation and by discounting, and keep it summing to 1;
- judge a smoothed model on held-out text;
- build a Kneser-Ney model, and explain why it counts contexts instead of words.

**Time:** two to two and a half hours. The optional exercise 4 and section 7 add about 45 minutes.
**You need:** notebook 03.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import math
from collections import Counter, defaultdict

import numpy as np

import lmcourse as lm
from lmcourse import BOS, EOS, UNK, markov
from lmcourse.exercises import check
from lmcourse.smoothing import by_hand

# %% tags=["demo"]
import matplotlib.pyplot as plt
from tqdm.auto import tqdm

from lmcourse import bpe, vocabulary, widgets
from lmcourse.exercises import yours
from lmcourse.held_out import HeldOut

widgets.use_course_style()
corpus = lm.load_corpus("sotu")

# %% [markdown]
r"""
## 1. Two kinds of zero

Two quite different things can go wrong in a new sentence. *Help our farmers* is an **unseen N-gram**: each word
is familiar, and only the combination is new. *Help our podcasters* has an **unknown word**, which no sharing out
of probability among the known words can reach.
"""

# %% [markdown]
r"""
<!-- lecture: two_zeros -->
![Part of the row of help our. Farmers has a place in it, which holds 0. Podcasters has no place at all, and is sent to the place of UNK.](diagram:two_zeros)
"""

# %% [markdown]
r"""
The second has a quick cure. We add one token, **UNK**, which stands for every word outside the
vocabulary. In code it is the constant `UNK`, the string `"<unk>"`. Before we score a sentence, we put UNK
in place of each unknown word. But how likely should UNK be? Every word of the training text is known,
so its count would be 0.

The trick is to forget some words on purpose. A word that occurred only once in training very nearly
did not occur, so it is a good stand-in for the words that really did not. We keep the words that occur
at least `min_count` times, as in notebook 01, and turn the rest into UNK *in the training text too*. The
model then learns where new words tend to appear: often after *the*, and seldom after *united*.

### Exercise 1 · Mark the unknown words

Write `mark_unknown(train, held_out, min_count)`. Both texts are lists of sentences. A word is known
if it occurs at least `min_count` times in `train`. Return a pair of new texts, the training one first, in
which every other word is replaced by `UNK`. Any list may be empty.

For example, `mark_unknown([["a", "b", "a"]], [["b", "a", "c"]], 2)` is
`([["a", UNK, "a"]], [[UNK, "a", UNK]])`.
"""


# %% nbgrader={"grade": false, "grade_id": "mark_unknown", "locked": false, "schema_version": 3, "solution": true, "task": false}
def mark_unknown(train, held_out, min_count):
    ### BEGIN SOLUTION
    counts = Counter(word for sentence in train for word in sentence)

    def marked(text):
        return [[w if counts[w] >= min_count else UNK for w in sentence] for sentence in text]

    return marked(train), marked(held_out)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "mark_unknown-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("mark_unknown", mark_unknown)

# %% nbgrader={"grade": true, "grade_id": "mark_unknown-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `mark_unknown` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(12)
hidden.compare(
    "mark_unknown",
    mark_unknown,
    edge_cases=[
        ([], [["x"]], 1),
        ([["x"], ["x"]], [[], ["y", "y", "x"]], 2),
        ([["x", "x"]], [], 3),
    ],
    random_cases=hidden.random_cases("mark_unknown", 10),
    real_text=[(text[:9], text[9:], min_count) for min_count in (1, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
From here on we use `min_count=2`. `lm.NGramLM` marks unknown words itself when you give it a vocabulary.
As before, $V$ counts everything that can be predicted: the known words, UNK and EOS.
"""

# %% tags=["demo"]
mine = yours(mark_unknown=mark_unknown)
train, dev = mine.mark_unknown(corpus.train, corpus.dev, 2)
print("•", " ".join(next(s for s in dev if s.count(UNK) == 2 and len(s) < 20)), "\n")

vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
trigram = lm.NGramLM(corpus.train, order=3, vocab=vocab)
print(f"V = {len(vocab):,}")
print(f"UNK is {vocabulary.unknown_rate(corpus.train, vocab):.1%} of the training text", end=" ")
print(f"and {vocabulary.unknown_rate(corpus.dev, vocab):.1%} of the held-out text.")
for order in (1, 2, 3):
    zeros = np.mean(trigram.refit(order=order).token_probs(corpus.dev) == 0)
    print(f"N = {order}: {zeros:.0%} of held-out tokens still get probability 0.")

# %% tags=["demo", "claim"]
assert (
    0.005
    < vocabulary.unknown_rate(corpus.train, vocab)
    < vocabulary.unknown_rate(corpus.dev, vocab)
    < 0.03
)
assert trigram.refit(order=1).token_probs(corpus.dev).min() > 0 and zeros > 0.5
bigram_mle = trigram.refit(order=2)
assert bigram_mle.prob(UNK, ["the"]) > 3 * bigram_mle.prob(UNK, ["united"])
assert "podcasters" not in vocab and "farmers" in vocab

# %% [markdown]
r"""
The unigram model is cured. But unknown words were the small part of the problem: the trigram model
still gives 0 to more than half of the held-out tokens. Moving probability from the seen N-grams to the
unseen ones is called **smoothing**.

### A yardstick: held-out log probability

There are many ways to move it, so we need a way to compare them. The training text will not do, since
nothing in it is unseen, and the MLE always wins there. We use `corpus.dev`, speeches that the model has not
counted, and ask how much probability it gives them.

<!-- lecture: yardstick_example -->
Say that the held-out text is one word and its EOS, and that the model gives these two tokens 1/2 and 1/8.
Their logs are −0.69 and −2.08, and the mean of those is −1.39. This is the **held-out log probability**,
which we always give per token:

<!-- lecture: yardstick -->
$$\frac{1}{T} \sum_{t=1}^{T} \log P(w_t \mid c_t).$$

Here $w_t$ runs over all $T$ predicted tokens of the held-out text, EOS included. As in notebook 03, $c_t$
is the context of that token: the $N - 1$ tokens before it. The result is below 0, and higher is better. A
gain of 0.7 nats means that the right token typically gets twice the probability, because $\log 2 \approx 0.7$.
"""

# %% tags=["demo"]
held_out = HeldOut(trigram, corpus.dev)  # finds dev in the counts once, so that rescoring is quick


def dev_log_prob(smoothing, order):
    with np.errstate(divide="ignore"):
        return np.log(held_out.token_probs(smoothing, order)).mean()


print(f"every token equally likely: {-math.log(len(vocab)):.2f}")
for order in (1, 2, 3):
    print(f"MLE, N = {order}: {dev_log_prob(lm.MLE(), order):.2f}")

# %% [markdown]
r"""
A single token of probability 0 makes the mean $-\infty$. So the model to beat is the unigram model, which
knows nothing about word order.

## 2. Pretend to have seen everything

The first idea goes back to Laplace: add 1 to every count. We will work by hand on a corpus of four
sentences, *a b*, *a b*, *a* and *b*, with the vocabulary *a*, *b*, *z* and EOS. The word *z* never
occurs. Here is the bigram row for the context *a*:

<!-- lecture: add_one_table -->
| after *a* | a | b | z | EOS | total |
|---|---|---|---|---|---|
| count | 0 | 2 | 0 | 1 | 3 |
| count + 1 | 1 | 3 | 1 | 2 | 7 |
| probability | 1/7 | 3/7 | 1/7 | 2/7 | 1 |

The total has grown by $V = 4$, once for each entry, and no zeros are left. We will use this toy corpus all
through the notebook, so here are its counts, for you to try your answers on.
"""

# %% nbgrader={"grade": false, "grade_id": "setup-toy", "locked": true, "schema_version": 3, "solution": false, "task": false}
toy_vocab = ["a", "b", "z", EOS]
toy_unigrams = {(): {"a": 3, "b": 3, EOS: 4}}
toy_bigrams = {(BOS,): {"a": 3, "b": 1}, ("a",): {"b": 2, EOS: 1}, ("b",): {EOS: 3}}
toy_tables = [toy_unigrams, toy_bigrams]

# %% [markdown]
r"""
Will adding 1 work as well on real text?
"""

# %% tags=["demo"]
widgets.ask("add_one")

# %% [markdown]
r"""
The amount that we add need not be 1. Call it $\alpha$, and we have **add-alpha** smoothing:

<!-- lecture: add_alpha -->
$$P(w \mid c) = \frac{\text{count}(c, w) + \alpha}{\text{count}(c) + \alpha V}.$$

Here $c$ is the context, $\text{count}(c, w)$ is an entry of its row and $\text{count}(c)$ is the row's
total. A context with no row has all its counts 0, so every word gets $1/V$.

Contexts differ in how open they are. Call the distinct tokens in a context's row its **followers**, and
write $k(c)$ for their number. *United* and *would* each occur about 690 times. But *united* has only 17
followers, and *would* has 243. A new word is far likelier after *would*, so that row should give more away.

So we let $\alpha$ depend on the row's total and on its number of followers. With $\alpha = k(c) / V$, say,
the imagined counts add up to 17 after *united*, and to 243 after *would*. The formula still sums to 1, as
long as every word of one row gets the same $\alpha$.

### Exercise 2 · Add alpha

Write `add_alpha(context, counts, vocab, alpha)`, which returns the whole smoothed distribution: a
dictionary from **every** token of the list `vocab` to its probability. `context` is a tuple, and `counts`
is a table as in notebook 03, whose rows hold only tokens of `vocab`. `alpha` is a function, to be called
as `alpha(count, followers)` with the row's total and its number of entries. If the context has no row,
return the uniform distribution without calling `alpha`.

For example, `add_alpha(("a",), toy_bigrams, toy_vocab, lambda count, followers: 1)` is
`{"a": 1/7, "b": 3/7, "z": 1/7, EOS: 2/7}`.
"""


# %% nbgrader={"grade": false, "grade_id": "add_alpha", "locked": false, "schema_version": 3, "solution": true, "task": false}
def add_alpha(context, counts, vocab, alpha):
    ### BEGIN SOLUTION
    if context not in counts:
        return {word: 1 / len(vocab) for word in vocab}
    row = counts[context]
    total = sum(row.values())
    extra = alpha(total, len(row))
    return {word: (row.get(word, 0) + extra) / (total + extra * len(vocab)) for word in vocab}
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "add_alpha-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("add_alpha", add_alpha)

# %% nbgrader={"grade": true, "grade_id": "add_alpha-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `add_alpha` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4)
words = sorted({EOS, UNK, *sum(text, [])})
toy = markov.count_ngrams([["x", "x", "x", "y"], []], 3)
hidden.compare(
    "add_alpha",
    add_alpha,
    edge_cases=[
        (("y", "x"), toy, ["x", "y", EOS], "1 / count"),
        (("x", "x"), toy, [EOS, "y", "x", "q", "z"], "0.1"),
        ((), {(): {"x": 5, EOS: 1}}, ["x", EOS], "followers / 4"),
    ],
    random_cases=hidden.random_cases("add_alpha", 10),
    real_text=[((text[0][1],), markov.count_ngrams(text, 2), words, "followers / count")],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
The widget smooths the real bigram counts. We never store the smoothed probabilities. There
are $V^2$ of them, 89 million, and none is 0. We store the few counts that are not 0, and work a
probability out when somebody asks. That also lets us change $\alpha$ without counting again.
"""

# %% tags=["demo"]
widgets.moving_mass(corpus, vocab, add_alpha=yours(add_alpha=add_alpha).add_alpha)

# %% [markdown]
r"""
How much *should* go to unseen words? We can simply look. The share of the held-out tokens that are new
to their context is the mass that a good model would have set aside for them.
"""

# %% tags=["demo"]
bigrams, V = markov.count_ngrams(train, 2), len(vocab)

steps, new, given_away = 0, 0, 0.0
for context, dev_row in markov.count_ngrams(dev, 2).items():
    row, uses = bigrams[context], sum(dev_row.values())
    steps += uses
    new += sum(count for word, count in dev_row.items() if word not in row)
    given_away += uses * (V - len(row)) / (sum(row.values()) + V)
print(
    f"{new / steps:.0%} of held-out bigrams are new. Add-one sets aside {given_away / steps:.0%}."
)

alphas = np.logspace(-5, 0, 16)
curves = {order: [dev_log_prob(lm.AddAlpha(alpha), order) for alpha in alphas] for order in (2, 3)}
fig, ax = plt.subplots()
ax.semilogx(alphas, curves[2], "o-", label="bigram")
ax.semilogx(alphas, curves[3], "s-", label="trigram")
by_context = dev_log_prob(lm.AddAlpha(lambda count, followers: followers / V), 2)
ax.axhline(by_context, color="C0", linestyle=":", label="bigram, alpha = followers / V")
ax.axhline(dev_log_prob(lm.MLE(), 1), color="grey", linestyle="--", label="unigram, not smoothed")
ax.set(xlabel="alpha", ylabel="held-out log probability", ylim=(-8.3, -4.8))
ax.set_title("No constant alpha rescues the trigram model")
fig.legend(loc="outside lower center", ncols=2)
plt.show()

# %% tags=["demo", "claim"]
assert 0.15 < new / steps < 0.25 and 3.5 < given_away / new < 4
assert curves[2][-1] < dev_log_prob(lm.MLE(), 1) < max(curves[2]) and max(curves[3]) < dev_log_prob(
    lm.MLE(), 1
)
assert by_context > max(curves[2])
assert 510 < bigrams[("united",)]["states"] < 530 and 9350 < V < 9450
assert [len(bigrams[(word,)]) for word in ("united", "would")] == [17, 243]
assert [sum(bigrams[(word,)].values()) for word in ("united", "would")] == [692, 690]

# %% [markdown]
r"""
Add-one gives away nearly four times too much, and its bigram model, at the right-hand end of the upper
curve, loses to the unigram. A small $\alpha$ mends that. The dotted line shows that an $\alpha$ which depends
on the context does better than any constant. But no constant rescues the trigram model: it has the longest
context of the three models, and does the worst.

<!-- lecture: who_gets_it -->
The fault lies in *who* gets the mass. To add-alpha, all unseen words are alike. After *help our*, it
rates *farmers* exactly as high as *nevertheless*, though the corpus has plenty to say about that: *our
farmers* is in it many times. When a long context has nothing to offer, we should ask a shorter one.

## 3. Ask a shorter context: interpolation

A long context gives an estimate that is sharp, but full of zeros. A short one gives an estimate that is
blunt, but nearly always there. We do not have to choose. **Interpolation** takes a weighted mean of them.

In the toy corpus we have three opinions about what follows *a*. The bigram estimate uses the row of *a*. The
unigram estimate ignores the context, and uses the counts *a* 3, *b* 3 and EOS 4. The uniform distribution
ignores the corpus altogether, and is the only one to give *z* anything. Let us weight them 0.5, 0.3 and 0.2.

<!-- lecture: interpolation_table -->
| after *a* | weight | a | b | z | EOS |
|---|---|---|---|---|---|
| uniform | 0.2 | 1/4 | 1/4 | 1/4 | 1/4 |
| unigram | 0.3 | 3/10 | 3/10 | 0 | 4/10 |
| bigram | 0.5 | 0 | 2/3 | 0 | 1/3 |
| weighted mean | | 0.14 | 0.473 | 0.05 | 0.337 |

The column of *b*, for example, is $0.2 \times \frac14 + 0.3 \times \frac{3}{10} + 0.5 \times \frac23 \approx 0.473$.
Now look at *a* and *z*. Neither has ever followed *a*, so add-alpha would tie them. Here *a* gets almost three
times as much as *z*, because it is common elsewhere.
"""

# %% [markdown]
r"""
<!-- lecture: weighted_mean -->
![The uniform, unigram and bigram distributions after a, weighted 0.2, 0.3 and 0.5, add up to one distribution with no zeros.](diagram:weighted_mean)
"""

# %% [markdown]
r"""
A model of order $N$ has one such line for each order, and one for the uniform distribution:

<!-- lecture: interpolation -->
$$P(w \mid c) = \lambda_0 \frac{1}{V} + \lambda_1 P_1(w) + \lambda_2 P_2(w \mid c) + \dots + \lambda_N P_N(w \mid c).$$

<!-- lecture: interpolation_symbols -->
$P_n$ is the MLE of order $n$, which looks only at the last $n - 1$ tokens of the context $c$, and $\lambda_n$
is its weight. The weights are at least 0 and sum to 1. Each line of the table sums to 1, so their mean does too.

### When a context has no row

What follows *z*? That context never occurred, so its bigram estimate is 0/0. If we just left the bigram
line out, its weight of 0.5 would be lost, and the result would sum to 0.5. Our rule is that **the order below
stands in**: where a context has no row, $P_n$ is a copy of $P_{n-1}$.

| after *z* | weight | a | b | z | EOS |
|---|---|---|---|---|---|
| uniform | 0.2 | 1/4 | 1/4 | 1/4 | 1/4 |
| unigram | 0.3 | 3/10 | 3/10 | 0 | 4/10 |
| bigram: no row, so the unigram again | 0.5 | 3/10 | 3/10 | 0 | 4/10 |
| weighted mean | | 0.29 | 0.29 | 0.05 | 0.37 |

### Exercise 3 · Interpolate

Write `interpolate(context, tables, vocab, weights)`, which returns the distribution over `vocab` as a
dictionary. `context` is a tuple of $N - 1$ tokens, and may be `()`. `tables` is a list of $N$ count tables,
from the unigrams up. `weights` is the list $\lambda_0, \dots, \lambda_N$, so it is one longer than `tables`.
Where a context has no row, the order below stands in. The unigram row always exists.

For example, `interpolate(("a",), toy_tables, toy_vocab, [0.2, 0.3, 0.5])` is about
`{"a": 0.14, "b": 0.473, "z": 0.05, EOS: 0.337}`. With the context `("z",)` it is
`{"a": 0.29, "b": 0.29, "z": 0.05, EOS: 0.37}`.

<details><summary>Hint</summary>

Build the lines of the worked tables first, and take their weighted mean afterwards. For a trigram model and
the context `("help", "our")`, the pieces line up like this:

| estimate | its row of counts | its weight |
|---|---|---|
| uniform | | `weights[0]` |
| unigram | `tables[0][()]` | `weights[1]` |
| bigram | `tables[1][("our",)]` | `weights[2]` |
| trigram | `tables[2][("help", "our")]` | `weights[3]` |

Take care when you shorten the context: what is `context[-i:]` at `i = 0`?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "interpolate", "locked": false, "schema_version": 3, "solution": true, "task": false}
def interpolate(context, tables, vocab, weights):
    ### BEGIN SOLUTION
    estimate = {word: 1 / len(vocab) for word in vocab}
    mixed = {word: weights[0] * estimate[word] for word in vocab}
    for k, counts in enumerate(tables):
        row = counts.get(context[len(context) - k :])
        if row:
            total = sum(row.values())
            estimate = {word: row.get(word, 0) / total for word in vocab}
        for word in vocab:
            mixed[word] += weights[k + 1] * estimate[word]
    return mixed
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "interpolate-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("interpolate", interpolate)

# %% nbgrader={"grade": true, "grade_id": "interpolate-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `interpolate` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4)
words = sorted({EOS, UNK, *sum(text, [])})
real = [markov.count_ngrams(text, order) for order in (1, 2, 3)]
toy = [markov.count_ngrams([["x", "y", "y", "x"], ["y"]], order) for order in (1, 2, 3, 4)]
letters = ["x", "y", "q", EOS]
hidden.compare(
    "interpolate",
    interpolate,
    edge_cases=[
        ((), toy[:1], letters, [0.5, 0.5]),
        (("x", "q"), toy[:3], letters, [0.1, 0.2, 0.3, 0.4]),
        (("x", "x", "y"), toy, letters, [0.1, 0.1, 0.2, 0.2, 0.4]),
        ((BOS, BOS), toy[:3], letters, [0, 0, 0, 1]),
    ],
    random_cases=hidden.random_cases("interpolate", 10),
    real_text=[(tuple(text[0][1:3]), real, words, [0.1, 0.2, 0.4, 0.3])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Choosing the weights

The training text would put all the weight on the highest order, whose MLE fits it best. So again we ask the
held-out text. Try to find good weights for a trigram model by hand. The cell after the widget finds the best ones.
"""

# %% tags=["demo"]
widgets.interpolation_weights(corpus, vocab)

# %% tags=["demo"]
mixed = {order: held_out.best_interpolation(order) for order in (2, 3)}
for order, smoothing in mixed.items():
    names = ["uniform", "unigram", "bigram", "trigram"]
    shares = ", ".join(f"{name} {weight:.2f}" for name, weight in zip(names, smoothing.weights))
    print(f"N = {order}: {dev_log_prob(smoothing, order):.2f}, with the weights {shares}")

mine = yours(interpolate=interpolate)
about_help = [s for s in train if "help" in s]  # enough for the one trigram row that we need
tables = [markov.count_ngrams(train, 1), bigrams, markov.count_ngrams(about_help, 3)]
after = mine.interpolate(("help", "our"), tables, list(vocab), list(mixed[3].weights))
for word in ("farmers", "nevertheless"):
    print(f"P({word} | help our) = {after[word]:.6f} ({mine.whose})")

# %% tags=["demo", "claim"]
assert dev_log_prob(mixed[3], 3) > dev_log_prob(mixed[2], 2) > by_context
assert mixed[3].weights[3] < 1 / 3 and max(mixed[3].weights) == mixed[3].weights[2]
assert math.isclose(
    after["farmers"], trigram.refit(smoothing=mixed[3]).prob("farmers", ["help", "our"])
)
assert 80 < after["farmers"] / after["nevertheless"] < 95

# %% [markdown]
r"""
For the first time, a trigram model beats a bigram model. And *help our farmers* is possible at last, and
nearly ninety times as likely as *help our nevertheless*. Yet the trigram estimate earns less than a third of
the weight. In a corpus of this size, the bigram is still the one to trust most.

<details><summary>Optional: how the best weights are found</summary>

The method is called **EM**, for expectation-maximisation. Start with any weights above 0. In our first table,
*b* got 0.473, of which the bigram line supplied 0.333, or 70%. Work out such shares for every held-out token,
and average them. Those averages are the new weights. Repeat until they stop changing. No round can lower the
held-out log probability.

</details>

## 4. Take a little from every count: discounting and backoff

Interpolation uses the same weights for every context. It leans on the unigrams as much after *united*, where
little that is new ever happens, as after *would*. We would like each row to decide for itself how much to give away.

### How much too high is a count?

<!-- lecture: halves -->
Split the training text into two random halves. Take all the bigrams that occur
exactly 3 times in the first half, and see how often they occur, on average, in the second. If counts could be
taken at face value, the answer would be 3. The cell does this for each count from 1 to 8.
"""

# %% tags=["demo"]
order_of = np.random.default_rng(0).permutation(len(train))
halves = [markov.count_ngrams([train[i] for i in order_of[start::2]], 2) for start in (0, 1)]

later = defaultdict(list)
for context, row in halves[0].items():
    for word, count in row.items():
        later[count].append(halves[1].get(context, {}).get(word, 0))

print("count in one half   mean count in the other   difference")
for count in range(1, 9):
    print(f"{count:17}   {np.mean(later[count]):23.2f}   {count - np.mean(later[count]):10.2f}")

# %% tags=["demo", "claim"]
from tests.support.stated import assert_table

shown = np.array([1, 2, 3, 4, 8])
means = np.array([np.mean(later[count]) for count in shown])
assert_table("04", "excess", {"mean in the other": means, "too high by": shown - means})
assert all(0.59 < count - np.mean(later[count]) < 1 for count in range(1, 9))

# %% [markdown]
r"""
Every count is too high. The bigrams that we saw are partly the ones that had good luck in the first half, and
they do not have it again in the second. Strikingly, the excess does not grow in proportion to the
count. From a count of 1 to a count of 8, it stays between 0.6 and 1.

<!-- lecture: excess -->
| count in one half | 1 | 2 | 3 | 4 | 8 |
|---|---|---|---|---|---|
| mean in the other | 0.4 | 1.2 | 2.2 | 3.2 | 7.1 |
| too high by | 0.6 | 0.8 | 0.8 | 0.8 | 0.9 |

### Absolute discounting

That suggests a simple cure. Subtract one fixed amount, the **discount** $d$, from every count that is not 0.
Then share out the mass that this frees, as the next shorter context would. We call the shorter context's
distribution $P_\text{lower}$.

Here is a made-up row, with the counts *a* 3 and *b* 1, and with $d = 0.5$. The row's total is 4. Each of its two
followers gives up 0.5, which frees $2 \times 0.5 / 4 = 0.25$ of the mass.

<!-- lecture: discount_table -->
| | a | b | y | z | total |
|---|---|---|---|---|---|
| count | 3 | 1 | 0 | 0 | 4 |
| $P_\text{lower}$ | 0.4 | 0.1 | 0.3 | 0.2 | 1 |
| kept: the discounted count, over 4 | 0.625 | 0.125 | 0 | 0 | 0.75 |
| received: 0.25 × $P_\text{lower}$ | 0.1 | 0.025 | 0.075 | 0.05 | 0.25 |
| probability: kept + received | 0.725 | 0.15 | 0.075 | 0.05 | 1 |

This is **absolute discounting**. For a context $c$ with $k(c)$ followers,

<!-- lecture: absolute_discounting -->
$$P(w \mid c) = \underbrace{\frac{\max(\text{count}(c, w) - d,\; 0)}{\text{count}(c)}}_{\text{kept}}
\;+\; \underbrace{\frac{d \, k(c)}{\text{count}(c)}}_{\text{freed mass}} \times P_\text{lower}(w).$$

The max keeps an unseen word's count from going below 0. If $c$ has no row, we take $P_\text{lower}$ as it is.

<!-- lecture: freed_mass -->
The freed mass is the weight of the shorter context, and now each row sets its own. With the usual discount,
0.75, *united* frees $0.75 \times 17 / 692$, which is 2%, and *would* frees $0.75 \times 243 / 690$, which is 26%.

Where does $P_\text{lower}$ come from? From the same formula, one order down, until only the uniform
distribution is left. Here is how that rescues *help our farmers*.
"""

# %% [markdown]
r"""
<!-- lecture: ladder -->
![A ladder of four contexts: help our, our, no context, and uniform. With a discount of 0.75, the first three pass 56%, 13% and 1% of their mass down. Farmers has a count of 0 at the top and 15 one step down, and ends with probability 0.00115.](diagram:ladder_of_contexts)
"""

# %% tags=["demo", "claim"]
rungs = [tables[2]["help", "our"], bigrams[("our",)], tables[0][()]]
assert [(row.get("farmers", 0), sum(row.values()), len(row)) for row in rungs] == [
    (0, 16, 12),
    (15, 7060, 1242),
    (132, 528_928, 9427),
]
discounted_trigram = trigram.refit(smoothing=lm.AbsoluteDiscounting(0.75))
assert round(discounted_trigram.prob("farmers", ["help", "our"]), 5) == 0.00115 and V == 9427

# %% [markdown]
r"""
### Backoff

In the worked table, *a* and *b* gave mass away and then got some of it back. **Backoff** is a variant in which they do
not. A word that was seen keeps just its discounted count, and we "back off" to the shorter context only for the
words that were not seen.
"""

# %% [markdown]
r"""
<!-- lecture: backoff -->
![One unit of mass as three bars. The MLE gives it all to a and b. The discount frees a quarter. Absolute discounting shares that among a, b, y and z, and backoff among y and z only.](diagram:who_gets_the_freed_mass)
"""

# %% [markdown]
r"""
All of the freed 0.25 now goes to *y* and *z*. $P_\text{lower}$ gives them 0.3 and 0.2, which is 0.5
together. So *y* gets $0.25 \times 0.3 / 0.5 = 0.15$, and *z* gets $0.25 \times 0.2 / 0.5 = 0.1$. As a formula,

$$P(w \mid c) = \begin{cases}
\dfrac{\text{count}(c, w) - d}{\text{count}(c)} & \text{if } w \text{ was seen after } c, \\[2ex]
\dfrac{d \, k(c)}{\text{count}(c)} \times \dfrac{P_\text{lower}(w)}{\sum_{w' \text{ unseen after } c} P_\text{lower}(w')} & \text{otherwise.}
\end{cases}$$

<details><summary>Optional: stupid backoff</summary>

**Stupid backoff**, as its inventors named it, has no discount and no sum. A word that was seen gets its relative
frequency, and any other word gets 0.4 times what the shorter context gives it. With trillions of words, that ranks
sentences well. But the numbers do not sum to 1. They are scores and not probabilities, so such a model has no
held-out log probability to compare with the others.

</details>

### Exercise 4 · Back off (optional)

Write `back_off(row, lower, discount)`. `row` maps the seen words to their counts. `lower` is
$P_\text{lower}$, a dictionary with a probability above 0 for every token of the vocabulary. The discount is above 0 and
below 1. Return the backoff
distribution, with the same keys as `lower`. Two cases are special. If the row is empty, the result equals `lower`.
If every token is in the row, there is nobody to give to, so do not discount: return the MLE.

For example, `back_off({"a": 3, "b": 1}, {"a": 0.4, "b": 0.1, "y": 0.3, "z": 0.2}, 0.5)` is
`{"a": 0.625, "b": 0.125, "y": 0.15, "z": 0.1}`.
"""


# %% nbgrader={"grade": false, "grade_id": "back_off", "locked": false, "schema_version": 3, "solution": true, "task": false}
def back_off(row, lower, discount):
    ### BEGIN SOLUTION
    if not row:
        return dict(lower)
    total = sum(row.values())
    unseen = [word for word in lower if word not in row]
    if not unseen:
        return {word: count / total for word, count in row.items()}
    pmf = {word: (count - discount) / total for word, count in row.items()}
    freed = discount * len(row) / total
    rest = sum(lower[word] for word in unseen)
    for word in unseen:
        pmf[word] = freed * lower[word] / rest
    return pmf
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "back_off-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("back_off", back_off)

# %% nbgrader={"grade": true, "grade_id": "back_off-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `back_off` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4)
tokens = Counter([*sum(text, []), EOS])
shares = {word: count / tokens.total() for word, count in tokens.items()}
hidden.compare(
    "back_off",
    back_off,
    edge_cases=[
        ({}, {"x": 0.75, EOS: 0.25}, 0.75),
        ({"x": 1, "y": 4, EOS: 2}, {"x": 0.7, "y": 0.2, EOS: 0.1}, 0.9),
        ({EOS: 1}, {"x": 0.001, EOS: 0.999}, 0.1),
    ],
    random_cases=hidden.random_cases("back_off", 10),
    real_text=[(markov.count_ngrams(text, 2)[(BOS,)], shares, 0.75)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## 5. Kneser-Ney: a better question

So far, a bigram model that is stuck asks the unigram counts, which say how common each word is. Is that the
right thing to ask?
"""

# %% tags=["demo"]
widgets.ask("novel_context")

# %% [markdown]
r"""
*Bless* and *limited* each occur 42 times in the training text, so the unigram counts rate them alike. Here is
what comes before each.
"""

# %% [markdown]
r"""
<!-- lecture: contexts_not_counts -->
![Bless comes after god 40 times and after to twice: 2 contexts. Limited also occurs 42 times, but after 28 different contexts.](diagram:contexts_not_counts)
"""

# %% [markdown]
r"""
After a word that neither has ever followed, *limited* is surely the better bet. And after *god*, the bigram
count already speaks for *bless*. $P_\text{lower}$ matters most where the bigram is rare or
new. So it should not tell us how common a word is, but how likely the word is to turn up *somewhere new*.

The evidence for that is the number of different contexts that the word has followed so far, its **continuation
count**. That is 2 for *bless*, and 28 for *limited*. In the toy corpus, *a* and *b* both occur three times. But *a*
only ever follows BOS, while *b* follows both BOS and *a*, so their continuation counts are 1 and 2.

### Exercise 5 · Continuation counts

Write `continuation_counts(bigrams)`, which takes a bigram table and returns a dictionary from each token
that occurs in some row to the number of rows in which it occurs. BOS is a context like any other, and EOS a
token like any other.

For example, `continuation_counts(toy_bigrams)` is `{"a": 1, "b": 2, EOS: 2}`.
"""


# %% nbgrader={"grade": false, "grade_id": "continuation_counts", "locked": false, "schema_version": 3, "solution": true, "task": false}
def continuation_counts(bigrams):
    ### BEGIN SOLUTION
    counts = Counter()
    for row in bigrams.values():
        for word in row:
            counts[word] += 1
    return counts
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "continuation_counts-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("continuation_counts", continuation_counts)

# %% nbgrader={"grade": true, "grade_id": "continuation_counts-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `continuation_counts` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "continuation_counts",
    continuation_counts,
    edge_cases=[({("x",): {"x": 9}},), (markov.count_ngrams([[], ["x", "x", "y"], ["y"]], 2),)],
    random_cases=hidden.random_cases("continuation_counts", 10),
    real_text=[(markov.count_ngrams(hidden.real_sentences(12), 2),)],
)
### END HIDDEN TESTS

# %% tags=["demo"]
frequency = tables[0][()]
contexts = yours(continuation_counts=continuation_counts).continuation_counts(bigrams)
common = [word for word in frequency if word.isalpha() and frequency[word] >= 20]

fig, ax = plt.subplots(figsize=(7.2, 4.2))
ax.loglog([frequency[w] for w in common], [contexts[w] for w in common], ".", alpha=0.25)
for word in ["states", "united", "bless", "limited", "while", "and"]:
    ax.plot(frequency[word], contexts[word], "o", color="C1")
    card = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    ax.text(1.12 * frequency[word], contexts[word], word, va="center", bbox=card)
ax.set(xlabel="count", ylabel="continuation count", title="Common is not the same as versatile")
plt.show()

# %% tags=["demo", "claim"]
assert frequency["united"] > 2 * frequency["while"] and contexts["united"] < contexts["while"]
assert frequency["bless"] == frequency["limited"] == 42 and bigrams[("god",)]["bless"] == 40
assert bigrams[("the",)]["united"] > frequency["united"] / 2
assert (contexts["bless"], contexts["limited"], bigrams[("to",)]["bless"]) == (2, 28, 2)
assert [bigrams[(word,)]["limited"] for word in ("be", "is", "with", "not")] == [6, 4, 2, 2]

# %% [markdown]
r"""
Each dot is a word that occurs at least 20 times. Those that belong to a set phrase, such as *bless* and
*united*, lie well below the rest.

### The Kneser-Ney bigram model

**Kneser-Ney** smoothing is absolute discounting with one change: $P_\text{lower}$ is made from the continuation
counts. Let us work out what follows *a* in the toy corpus, with $d = 0.5$. It takes two steps, and each is the
table of absolute discounting in section 4 again.

<!-- lecture: step_one -->
**Step 1.** Treat the continuation counts as one row. Its total is 5 and it has 3 entries, so the discount frees
$3 \times 0.5 / 5 = 0.3$. There is no shorter context to ask, so the uniform distribution shares that out.

<!-- lecture: step_one_table -->
| | a | b | z | EOS | total |
|---|---|---|---|---|---|
| continuation count | 1 | 2 | 0 | 2 | 5 |
| kept: the discounted count, over 5 | 0.1 | 0.3 | 0 | 0.3 | 0.7 |
| received: 0.3 × 1/4 | 0.075 | 0.075 | 0.075 | 0.075 | 0.3 |
| $P_\text{lower}$: kept + received | 0.175 | 0.375 | 0.075 | 0.375 | 1 |

<!-- lecture: step_two -->
**Step 2.** Take the ordinary bigram counts after *a*. Their total is 3 and there are 2 followers, so the discount
frees $2 \times 0.5 / 3 = 1/3$. The result of step 1 shares that out.

<!-- lecture: step_two_table -->
| after *a* | a | b | z | EOS | total |
|---|---|---|---|---|---|
| count | 0 | 2 | 0 | 1 | 3 |
| kept: the discounted count, over 3 | 0 | 0.5 | 0 | 0.167 | 2/3 |
| received: 1/3 × $P_\text{lower}$ | 0.058 | 0.125 | 0.025 | 0.125 | 1/3 |
| probability: kept + received | 0.058 | 0.625 | 0.025 | 0.292 | 1 |

Write $m(w)$ for the continuation count of $w$, $M$ for their total, and $K$ for the number of tokens that have one.
Then the two steps are

<!-- lecture: kneser_ney -->
$$\begin{aligned}
P_\text{lower}(w) &= \frac{\max(m(w) - d,\; 0)}{M} + \frac{d \, K}{M} \times \frac{1}{V}, \\
P(w \mid c) &= \frac{\max(\text{count}(c, w) - d,\; 0)}{\text{count}(c)} + \frac{d \, k(c)}{\text{count}(c)} \times P_\text{lower}(w).
\end{aligned}$$

### Exercise 6 · Kneser-Ney

Write `kneser_ney(context, bigrams, vocab, discount)`, which follows these two steps and returns the distribution
over `vocab` as a dictionary. `context` is a tuple of one token. If it has no row, return the result of step 1. The
table is not empty, and the discount is above 0 and at most 1. Write the absolute discounting yourself.

For example, `kneser_ney(("a",), toy_bigrams, toy_vocab, 0.5)` is about
`{"a": 0.058, "b": 0.625, "z": 0.025, EOS: 0.292}`.

<details><summary>Hint</summary>

First write the formula of absolute discounting as a helper that takes a row, a dictionary `lower` and the
discount, and returns a dictionary with the keys of `lower`. Test it on the table of absolute discounting in section 4. Then call it
twice, and compare each result with the last line of its table above.

If your `continuation_counts` does not work yet, use ours, `by_hand.continuation_counts`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "kneser_ney", "locked": false, "schema_version": 3, "solution": true, "task": false}
def kneser_ney(context, bigrams, vocab, discount):
    ### BEGIN SOLUTION
    def discounted(row, lower):
        total = sum(row.values())
        weight = discount * len(row) / total
        return {w: max(row.get(w, 0) - discount, 0) / total + weight * lower[w] for w in vocab}

    lower = discounted(continuation_counts(bigrams), {w: 1 / len(vocab) for w in vocab})
    return discounted(bigrams[context], lower) if context in bigrams else lower
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "kneser_ney-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("kneser_ney", kneser_ney)

# %% nbgrader={"grade": true, "grade_id": "kneser_ney-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `kneser_ney` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4)
words = sorted({EOS, UNK, *sum(text, [])})
toy = markov.count_ngrams([["x", "x", "y"], ["y"], ["y"], []], 2)
hidden.compare(
    "kneser_ney",
    kneser_ney,
    edge_cases=[
        (("q",), toy, ["x", "y", "q", EOS], 0.25),
        ((BOS,), toy, ["x", "y", EOS], 0.5),
        (("x",), toy, ["x", "y", "q", EOS], 1.0),
    ],
    random_cases=hidden.random_cases("kneser_ney", 10),
    real_text=[((text[0][1],), markov.count_ngrams(text, 2), words, 0.75)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Neither *bless* nor *limited* has ever followed *rather*. Can the model tell them apart there?
"""

# %% tags=["demo"]
mine = yours(kneser_ney=kneser_ney)
by_contexts = mine.kneser_ney(("rather",), bigrams, list(vocab), 0.75)
by_counts = trigram.refit(order=2, smoothing=lm.AbsoluteDiscounting(0.75)).next_words(["rather"])

for name, pmf in [("Absolute discounting", by_counts), (f"Kneser-Ney ({mine.whose})", by_contexts)]:
    print(f"{name:24} bless {pmf['bless']:.7f}   limited {pmf['limited']:.7f}")

# %% tags=["demo", "claim"]
assert not {"bless", "limited"} & set(bigrams[("rather",)])
assert by_counts["bless"] == by_counts["limited"]
assert by_contexts["limited"] > 10 * by_contexts["bless"]

# %% [markdown]
r"""
### Your models, on text that they have not seen

Now let the three smoothers compete, with the unigram model and add-one as **baselines**: simple rivals that any good method should beat. Dictionaries are slow, so each
gets Obama's speeches of 2013, 2014 and 2016, and is scored on the end of his speech of 2015. We tuned the constant
$\alpha$, the weights and the discount on that text, as in sections 2 and 3.
"""

# %% tags=["demo", "trained"]
mine = yours(
    mark_unknown=mark_unknown, add_alpha=add_alpha, interpolate=interpolate, kneser_ney=kneser_ney
)
obama = [
    s for speech in corpus.speeches if speech.year in (2013, 2014, 2016) for s in speech.sentences
]
seen, unseen = mine.mark_unknown(obama, corpus.dev[-100:], 2)
ones, twos = (markov.count_ngrams(seen, order) for order in (1, 2))
words = list(ones[()])

models = {  # each is a function from a context to a distribution
    "unigram, not smoothed": lambda c: mine.interpolate((), [ones], words, [0, 1]),
    "add-one": lambda c: mine.add_alpha(c, twos, words, lambda count, followers: 1),
    "add-alpha": lambda c: mine.add_alpha(c, twos, words, lambda count, followers: 0.02),
    "interpolation": lambda c: mine.interpolate(c, [ones, twos], words, [0.03, 0.39, 0.58]),
    "Kneser-Ney": lambda c: mine.kneser_ney(c, twos, words, 0.8),
}
scores = {}
for name, model in tqdm(models.items(), "Scoring", leave=False):
    logs = []
    for context, row in markov.count_ngrams(unseen, 2).items():
        pmf = model(context)
        for word, count in row.items():
            logs += [math.log(pmf[word])] * count
    scores[name] = np.mean(logs)

print(f"Held-out log probability ({mine.whose}):")
for name, score in scores.items():
    print(f"{score:8.3f}   {name}")
packaged = lm.NGramLM(seen, order=2, smoothing=lm.KneserNey(0.8))
print(f"{packaged.token_log_probs(unseen).mean():8.3f}   Kneser-Ney by lm.NGramLM")

# %% tags=["demo", "claim", "trained"]
control, add_one, *better = scores.values()
assert add_one < control < better[0] < better[1] < better[2]
small = HeldOut(packaged, unseen)
same = [lm.AddAlpha(0.02), lm.Interpolation([0.03, 0.39, 0.58]), lm.KneserNey(0.8)]
assert np.allclose(better, [np.log(small.token_probs(smoothing)).mean() for smoothing in same])
rivals = [
    map(lm.AddAlpha, alphas),
    [small.best_interpolation()],
    map(lm.KneserNey, (0.7, 0.75, 0.85)),
]
for score, settings in zip(better, rivals):
    assert score > max(np.log(small.token_probs(each)).mean() for each in settings) - 0.005
assert corpus.dev[-100:] == next(s for s in corpus.speeches if s.year == 2015).sentences[-100:]

# %% [markdown]
r"""
Kneser-Ney wins, and the last line shows that the package gets the same number. So we can let its arrays take over, at full size.

### Longer contexts, and three discounts

A trigram model takes three steps. Each discounts one row, and the step before shares out the freed mass. Only the
last uses ordinary counts. For *help our farmers*:

| step | the row of | its entry for *farmers* counts | which is |
|---|---|---|---|
| 1 | no context | the different tokens before *farmers* | 43 |
| 2 | *our* | the different tokens before *our farmers* | 11 |
| 3 | *help our* | the occurrences of *help our farmers* | 0 |

One refinement is left. In the two halves of section 4, a count of 1 was too high by 0.6, and larger counts by about
0.8 or more. So **modified Kneser-Ney** has three discounts at each order: for counts of 1, of 2, and of 3 or more. It
estimates them from the training counts. This is the version in common use, and it is what `lm.KneserNey()` gives you
if you name no discount. In later notebooks, "Kneser-Ney" means this version.

Here are all our methods. At each order, each gets the best of the settings that the cell tries. For add-alpha, those include $\alpha = k(c) / V$.
"""

# %% tags=["demo"]
held_out = HeldOut(lm.NGramLM(corpus.train, order=5, vocab=vocab), corpus.dev)
orders = [2, 3, 4, 5]
discounts = [0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]


def tuned(method, settings):
    return [max(dev_log_prob(method(setting), n) for setting in settings) for n in orders]


results = {
    "add-alpha": tuned(lm.AddAlpha, [*alphas[:10:2], lambda count, followers: followers / V]),
    "interpolation": [dev_log_prob(held_out.best_interpolation(n), n) for n in orders],
    "backoff": tuned(lm.Backoff, discounts),
    "absolute discounting": tuned(lm.AbsoluteDiscounting, discounts),
    "Kneser-Ney": tuned(lm.KneserNey, discounts),
    "modified Kneser-Ney": [dev_log_prob(lm.KneserNey(), n) for n in orders],
}

fig, (left, right) = plt.subplots(1, 2, figsize=(9.2, 3.9))
colours = ["C4", "C1", "C2", "C3", "black", "C0"]
for (name, values), shape, colour in zip(results.items(), "Xs^vDo", colours):
    left.plot(values[1], name, shape, color=colour)
    left.annotate(f"{values[1]:.2f}", (values[1], name), (8, -3), textcoords="offset points")
    if not name.startswith("add"):
        right.plot(orders, values, marker=shape, color=colour, label=name)
left.set(xlabel="held-out log probability", xlim=(-6.8, -4.1), title="All six, at N = 3")
right.set(xlabel="order N", ylabel="held-out log probability", xticks=orders)
right.set_title("The best five, as N grows")
fig.legend(loc="outside lower center", ncols=5)
plt.show()

# %% tags=["demo", "claim"]
assert_table("04", "results", {name: np.take(row, [0, 1, 3]) for name, row in results.items()})
best = results["modified Kneser-Ney"]
assert all(min(row[-2:]) > max(row[:-2]) for row in zip(*results.values())) and best == sorted(best)
assert best[1] - best[0] > 5 * (best[3] - best[1])
assert all(results[name][3] < results[name][1] for name in ("backoff", "absolute discounting"))
assert (
    results["Kneser-Ney"] == sorted(results["Kneser-Ney"]) and round(best[3] - best[1], 2) == 0.03
)
assert max(curves[3]) < results["add-alpha"][1] < dev_log_prob(lm.MLE(), 1)
before_our_farmers = {
    [BOS, *s][i] for s in train for i in range(len(s)) if s[i : i + 2] == ["our", "farmers"]
}
assert (contexts["farmers"], len(before_our_farmers)) == (43, 11)
*_, absolute, plain, modified = (values[1] for values in results.values())
assert round(plain - absolute, 1) == 0.1 and round(modified - plain, 2) == 0.01
assert bigrams[("our",)]["farmers"] > 5 and "nevertheless" not in bigrams[("our",)]
assert "nevertheless" in vocab and "farmers" not in trigram.next_words(["help", "our"])
assert held_out.token_probs(lm.KneserNey(), 3).min() > 0

# %% [markdown]
r"""
Add-alpha is far behind, and the two kinds of Kneser-Ney lead at every order. At $N = 3$, the continuation counts gain
about 0.1 over absolute discounting. Three discounts gain only 0.01 more than one well-chosen discount, so the real
merit of modified Kneser-Ney is that it needs no tuning.

<!-- lecture: results -->
| held-out log probability | $N = 2$ | $N = 3$ | $N = 5$ |
|---|---|---|---|
| add-alpha | −5.17 | −6.48 | −8.25 |
| interpolation | −4.97 | −4.80 | −4.78 |
| absolute discounting | −4.92 | −4.76 | −4.77 |
| Kneser-Ney | −4.87 | −4.67 | −4.65 |
| modified Kneser-Ney | −4.87 | −4.66 | −4.63 |

<!-- lecture: longer_contexts -->
With either kind of Kneser-Ney, a longer context never hurts here. But look at how little is gained beyond $N = 3$. In half a
million words, few longer contexts ever occur twice, and no smoothing can supply evidence that is not there.

<details><summary>Optional: take your model elsewhere</summary>

Speech recognisers and the KenLM library read N-gram models from a text format called **ARPA**. It has a line for each
stored N-gram, with its log probability and, for a context, the weight that it gives to the shorter one. These
lines write such a file, which you can open in a text editor.

```python
model = lm.NGramLM(corpus.train, order=3, smoothing=lm.KneserNey(), vocab=vocab)
lm.write_arpa(model, "my_model.arpa")
```

</details>

### Written question 1 · Who gets the mass?

The trigrams *help our farmers* and *help our nevertheless* are both unseen, and the context *help our* was seen.
Compare the two probabilities under add-alpha and under interpolation, and explain the difference.

Then find *united* and *while* in the figure of continuation counts, and take a context that neither has ever
followed. Which of them does a bigram model prefer with absolute discounting, and which with Kneser-Ney? Why is
Kneser-Ney's choice sensible?
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "who_gets_the_mass", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
Add-alpha gives both $\alpha / (\text{count}(c) + \alpha V)$: it looks only at the row of *help our*, where both have
count 0. Under interpolation the trigram term is 0 for both, but the shorter contexts tell them apart. *Our
farmers* has been seen and *our nevertheless* has not, so *farmers* gets far more. With both bigrams unseen, only
$P_\text{lower}$ matters. Absolute discounting makes it from ordinary counts, and prefers *united*, which is over twice as
common. Kneser-Ney makes it from continuation counts, and prefers *while*, which follows more different words. Most
occurrences of *united* are already explained by the bigram *the united*, and are no evidence that it appears in new contexts.

**Rubric.**

- 1 point: Add-alpha ties them, because it treats all unseen words alike.
- 1 point: Interpolation separates them through the shorter contexts.
- 1 point: *United* leads by its count and *while* by its continuation count, with a reason why the second is what matters after a new context.
### END SOLUTION
"""

# %% [markdown]
r"""
## 6. Smoothing with nothing to tune

Here is one more way to let each context set its own weight, which comes from text compression. It needs no
$\alpha$ and no discount. It asks how often this context has surprised us so far.

Read through the toy corpus, and note what comes after *a* each time:

| sentence | after *a* comes | had it come after *a* before? |
|---|---|---|
| a b | b | no: it is new |
| a b | b | yes |
| a | EOS | no: it is new |

Something new came twice. That is the number of followers, and it always will be, since each follower is new exactly
once. **Witten-Bell** smoothing treats "something new" as one more outcome, with that count. So the row has 3 real
counts and 2 for "something new", which makes 5. The row's own relative frequencies get the weight 3/5, and the
shorter context gets the other 2/5.

The shorter context is here the empty one, and we smooth it in the same way. Its row has 10 counts and 3 followers,
so it keeps 10/13, and passes 3/13 to the uniform distribution. Working upwards, for the word *b*:

$$P(\text{b}) = \tfrac{10}{13} \times \tfrac{3}{10} + \tfrac{3}{13} \times \tfrac14 \approx 0.288, \qquad
P(\text{b} \mid \text{a}) = \tfrac35 \times \tfrac23 + \tfrac25 \times 0.288 \approx 0.515.$$

So this is interpolation, in which each row sets its own weight, $\lambda(c)$:

$$P(w \mid c) = \lambda(c) \, \frac{\text{count}(c, w)}{\text{count}(c)} + \big(1 - \lambda(c)\big) \, P(w \mid c'),
\qquad \lambda(c) = \frac{\text{count}(c)}{\text{count}(c) + k(c)}.$$

Here $k(c)$ is the number of followers, and $c'$ is $c$ without its first token. The rule is applied at every length,
down to the empty context, for which $P(w \mid c')$ is $1/V$. If $c$ has no row, then $P(w \mid c) = P(w \mid c')$.

Section 2's $\alpha = k(c) / V$ imagined the same $k(c)$ extra counts, and spread them evenly. Witten-Bell
spreads them as the shorter context would.

### Exercise 7 ★ · Witten-Bell

Write `witten_bell(word, context, tables, V)`, which returns the single probability $P(\text{word} \mid \text{context})$.
`context` and `tables` are as in exercise 3, for any order from 1 up, and `V` is the size of the vocabulary. The
word may never have occurred.

For example, `witten_bell("b", ("a",), toy_tables, 4)` is about 0.515.

<details><summary>Hint</summary>

Work upwards, as the example does. Keep one number, which starts as $1/V$, and let each table in turn improve it.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "witten_bell", "locked": false, "schema_version": 3, "solution": true, "task": false}
def witten_bell(word, context, tables, V):
    ### BEGIN SOLUTION
    p = 1 / V
    for k, counts in enumerate(tables):
        row = counts.get(context[len(context) - k :])
        if row:
            p = (row.get(word, 0) + len(row) * p) / (sum(row.values()) + len(row))
    return p
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "witten_bell-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("witten_bell", witten_bell)

# %% nbgrader={"grade": true, "grade_id": "witten_bell-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `witten_bell` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(6)
real = [markov.count_ngrams(text, order) for order in (1, 2, 3)]
toy = [markov.count_ngrams([["x", "y", "y", "x"], ["y"]], order) for order in (1, 2, 3, 4)]
hidden.compare(
    "witten_bell",
    witten_bell,
    edge_cases=[
        ("q", (), toy[:1], 1000),
        ("x", ("x", "q"), toy[:3], 5),
        ("y", ("x", "x", "y"), toy, 5),
        (EOS, (BOS, BOS), toy[:3], 3),
    ],
    random_cases=hidden.random_cases("witten_bell", 10),
    real_text=[(word, tuple(text[0][:2]), real, 9000) for word in (text[0][2], EOS)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, run this in a cell of your own. It takes about a quarter of a minute, and gives the held-out log
probability of your bigram model. Where would that fall in the last figure, at $N = 2$?

```python
tables = [markov.count_ngrams(train, order) for order in (1, 2)]
tokens = [(word, markov.truncate(s[:i], 2)) for s in dev for i, word in enumerate([*s, EOS])]
np.mean([math.log(witten_bell(word, context, tables, V)) for word, context in tokens])
```

## 7. Optional: no unknown words at all

(Notebooks 12 to 14 use this idea, so read the text even if you skip the exercise.) UNK is a poor cure. It makes *podcasters* and *xqzt* the same word, and a model that generates it has said nothing.
Today's large models avoid it by building rare words out of smaller pieces. **Byte-pair encoding** (BPE) learns the
pieces from the corpus. Split every word into letters. Find the pair of neighbouring symbols that is commonest, and merge it into one new
symbol wherever it occurs. Repeat, a few thousand times.

Take a corpus with *low* 5 times, *lower* 2 times, *newest* 6 times and *widest* 3 times. The pairs `e s` and `s t` both occur
6 + 3 = 9 times, more than any other. Of pairs that tie we take the later in alphabetical order, so `s t` becomes `st`. Next comes `e st`, with
9, and then `o w`, with 7. Here are the first 2,000 merges of the presidents.
"""

# %% tags=["demo", "trained"]
merges = bpe.learn_merges(Counter(word for sentence in corpus.train for word in sentence), 2000)
widgets.merge_by_merge(merges)

# %% tags=["demo", "claim"]
toy_merges = bpe.learn_merges({"low": 5, "lower": 2, "newest": 6, "widest": 3}, 3)
assert toy_merges == [("s", "t"), ("e", "st"), ("o", "w")]

# %% [markdown]
r"""
Any word that is made of known letters can now be spelt, so it gets a probability of its own. Real systems start from the 256 bytes
instead of letters, and then nothing at all is unknown. The price is that sentences get longer, so
a context of $N - 1$ pieces reaches less far back.

### Exercise 8 · Learn the merges (optional)

Write `learn_merges(word_counts, n_merges)`, which takes a dictionary from words to their counts, and returns the
list of merges in the order in which they are made, each as a tuple of two strings. Count every position of a pair,
so that `a a a` holds `a a` twice, and weigh it by the word's count. Of pairs that tie, take the greatest, as Python compares
tuples. Merge from the left, so that `a a a` becomes `aa a`. There is no end-of-word mark. Stop early if no pair is left.

For example, `learn_merges({"low": 5, "lot": 1}, 2)` is `[("l", "o"), ("lo", "w")]`.

<details><summary>Hint</summary>

Keep each word as a list of symbols, and count all the pairs afresh in each round. That is slow, but fast enough
here. `max(pairs, key=lambda pair: (pairs[pair], pair))` breaks the ties.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "learn_merges", "locked": false, "schema_version": 3, "solution": true, "task": false}
def learn_merges(word_counts, n_merges):
    ### BEGIN SOLUTION
    symbols = {word: list(word) for word in word_counts}
    merges = []
    for _ in range(n_merges):
        pairs = Counter()
        for word, pieces in symbols.items():
            for i in range(len(pieces) - 1):
                pairs[pieces[i], pieces[i + 1]] += word_counts[word]
        if not pairs:
            break
        best = max(pairs, key=lambda pair: (pairs[pair], pair))
        merges.append(best)
        for pieces in symbols.values():
            i = 0
            while i < len(pieces) - 1:
                if (pieces[i], pieces[i + 1]) == best:
                    pieces[i : i + 2] = [best[0] + best[1]]
                i += 1
    return merges
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "learn_merges-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("learn_merges", learn_merges)

# %% nbgrader={"grade": true, "grade_id": "learn_merges-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `learn_merges` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "learn_merges",
    learn_merges,
    edge_cases=[
        ({}, 3),
        ({"xy": 2}, 0),
        ({"xxxxx": 1, "y": 9}, 9),
        ({"xy": 5, "xyz": 1, "yz": 3, "xyw": 2}, 4),
        ({"xy": 1, "yz": 1}, 1),
    ],
    random_cases=hidden.random_cases("learn_merges", 8),
    real_text=[(dict(Counter(sum(hidden.real_sentences(4), []))), 12)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
## What you have learnt

<!-- lecture: summary -->
- An unknown word needs a place in the vocabulary: UNK, counted in training, or word pieces. An unseen N-gram needs smoothing.
- Smoothing moves probability from the seen to the unseen, and must leave a distribution for every context. We store counts,
  and compute probabilities when asked.
- Add-alpha treats all unseen words alike, and fails. Interpolation, absolute discounting and backoff ask a shorter context.
- A seen count is too high by a nearly constant amount, hence the discount.
- Kneser-Ney asks the shorter context the right question: in how many different places has this word been seen?

<!-- lecture: flaw -->
**The flaw.** We have trusted one number to judge all this, without asking what it means. Going from $N = 3$ to $N = 5$ gained
modified Kneser-Ney 0.03. Is that real, or luck in the choice of speeches? And we picked our settings on the very text
that we then scored. [Notebook 05](05_perplexity.ipynb) puts the yardstick itself to the test, and shows how to cheat it.

**Further reading**

- Jurafsky and Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/), 3rd edition, chapter 3.
- Chen and Goodman (1999), *An empirical study of smoothing techniques for language modeling*, the comparison
  that made modified Kneser-Ney the standard.
- Sennrich, Haddow and Birch (2016), *Neural machine translation of rare words with subword units*, which brought BPE to language.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
