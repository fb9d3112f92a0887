# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 05 · Perplexity: how good is a model, and how would you know?

<!-- lecture: opening -->
A friend tells you that her language model has a perplexity of 13, where our trigram has 106. Should you be
impressed? You will soon see how she got that 13 with a
much worse model. Perplexity is the standard measure of a language model, and a good one. It is
also easy to get wrong, and most of the ways of getting it wrong make you look better.

By the end of this notebook you will be able to

- compute surprisal and perplexity, and say what the numbers mean;
- split data and tune a model without fooling yourself;
- tell a real difference between two models from luck;
- spot an unfair comparison, and replace it with a fair one.

**Time:** a little over two hours. **You need:** notebook 04. One exercise uses numpy arrays, which we
teach first.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import math
from collections import Counter

import numpy as np

import lmcourse as lm
from lmcourse import EOS, evaluation
from lmcourse.chain_rule import steps
from lmcourse.exercises import check

# %% tags=["demo"]
import matplotlib.pyplot as plt
from tqdm.auto import tqdm

from lmcourse import bootstrap, vocabulary, widgets
from lmcourse.exercises.stand_ins import yours
from lmcourse.held_out import HeldOut

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
five_gram = lm.NGramLM(corpus.train, order=5, smoothing=lm.KneserNey(), vocab=vocab)
trigram, bigram, unigram = (five_gram.refit(order=order) for order in (3, 2, 1))

# %% [markdown]
r"""
## 1. Surprise, in bits

We have no table of true probabilities to check a model against. What we have is
text that people really produced, and a good model should have seen it coming. So we judge a model as we would a weather
forecaster: by the probability that it gave to what then happened.

<!-- lecture: bits -->
Say that the model gave the next token probability 1/2. That is as surprising as the toss of a coin, and we
call it 1 **bit**. Probability 1/8 is like three tosses, or 3 bits. Each halving adds one, and a certain event costs 0.

<!-- lecture: bits_table -->
| probability | 1 | 1/2 | 1/4 | 1/8 | 1/1024 |
|---|---|---|---|---|---|
| bits | 0 | 1 | 2 | 3 | 10 |

<!-- lecture: surprisal_symbols -->
In general, the **surprisal** of a token $w$ after a history $h$ is minus its log probability. In bits it is

<!-- lecture: surprisal -->
$$-\log_2 P(w \mid h).$$

<!-- lecture: surprisals_add -->
Since probabilities multiply, surprisals add: if *go* has probability 1/2 and then EOS has 1/8, the sentence
*go* has probability 1/16, and costs 1 + 3 = 4 bits.

The bits are real. Given the model, a text can be compressed to within a couple of bits of its total surprisal,
so a better predictor is exactly a better compressor.

With the natural log, the same surprisal comes out in nats, the unit of notebook 02. To turn nats into bits,
divide by $\log 2 \approx 0.693$. In this course a log is natural unless we say "bits".

### Exercise 1 · Surprisal

Write `surprisals(sentence, prob)`, which returns a list with the surprisal in bits of each word and then of EOS.
In notebook 02 a model was a function that returned a whole distribution. Here we need one entry at a time, so
call `prob(word, history)` for the probability. The history is the words so far, as a list or a tuple, with no BOS. A step of probability 0 has
surprisal `math.inf`, and the later steps are scored as usual. The sentence may be empty.

For example, `surprisals(["go"], lambda word, history: 1/2 if word == "go" else 1/8)` is `[1.0, 3.0]`.
"""


# %% nbgrader={"grade": false, "grade_id": "surprisals", "locked": false, "schema_version": 3, "solution": true, "task": false}
def surprisals(sentence, prob):
    ### BEGIN SOLUTION
    probs = [prob(word, history) for history, word in steps(sentence)]
    return [-math.log2(p) if p > 0 else math.inf for p in probs]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "surprisals-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("surprisals", surprisals)

# %% nbgrader={"grade": true, "grade_id": "surprisals-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `surprisals` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(2)
words = list(dict.fromkeys([*text[0], *text[1], EOS]))
real = {"otherwise": {w: 2 * (n + 1) / len(words) / (len(words) + 1) for n, w in enumerate(words)}}
hidden.compare(
    "surprisals",
    surprisals,
    edge_cases=[
        ([], {"otherwise": {EOS: 1.0}}),
        (["q", "x"], {("q",): {"x": 0.6, EOS: 0.4}, "otherwise": {"x": 0.3, EOS: 0.7}}),
        (["x", "x"], {("x", "x"): {"x": 1.0}, "otherwise": {"x": 0.9, EOS: 0.1}}),
    ],
    random_cases=hidden.random_cases("surprisals", 10),
    real_text=[(sentence, real) for sentence in text],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
The widget hands `surprisals` the `prob` of two real models, and colours each token by the result.
"""

# %% tags=["demo"]
mine = yours(surprisals=surprisals)
widgets.surprisal_colours(
    {"Unigram": unigram, "Kneser-Ney trigram": trigram}, surprisals=mine.surprisals
)

# %% [markdown]
r"""
The unigram model charges for a word by its rarity alone. The trigram model gets *states* almost free after *the
united*, and pays dearly when a sentence takes a turn. Notice how cheap an unknown word can be: section 5 comes back to that.
Beside each total stands a perplexity, our next subject.

## 2. Perplexity

A long text costs more bits than a short one, so we take the mean per token. Then we undo the logarithm, and the result is the **perplexity**.
Here it is for a text of two sentences. The second is the empty sentence, whose only token is EOS.
"""

# %% [markdown]
r"""
<!-- lecture: levelling -->
![The tokens we, go and EOS have probability 1/2 and cost 1 bit each. The EOS of an empty sentence has probability 1/8 and costs 3 bits. Spread evenly, the 6 bits are 1.5 for each of the 4 tokens, and 2 to the power 1.5 is the perplexity, 2.83.](diagram:levelling_the_bits)
"""

# %% [markdown]
r"""
The base makes no difference as long as you undo the one that you used. With natural logs,

<!-- lecture: perplexity -->
$$\text{perplexity} = \exp\Big(-\frac{1}{T} \sum_{t=1}^{T} \log P(w_t \mid h_t)\Big).$$

The sum runs over all $T$ predicted tokens of the text: every word, and one EOS for each sentence. BOS is never
predicted, so it does not count. Token $w_t$ has the history $h_t$. The part in brackets, the mean surprisal in nats,
is called the **cross-entropy**. It is notebook 04's held-out log probability per token with its sign changed, so
now lower is better.

<!-- lecture: branching -->
Why undo the log? Suppose that a model always hesitates between $k$ tokens, and gives each $1/k$. Every surprisal is
$\log k$, and the perplexity is $k$. So a perplexity of 100 means that the model is, on average, as unsure as if
it had to choose among 100 equally likely tokens at each step. It is a **branching factor**. A model that knows nothing has
perplexity $V$, and one that is always certain and right has 1.

It is tempting to take the two sentences' own perplexities, 2 and 8, and average them to 5. But that lets one token
count as much as three. Always pool the tokens first.

### Exercise 2 · Perplexity

Write `perplexity(log_probs)`. Its argument has one list for each sentence, with the **natural** log probability of each
token, EOS already included. There is at least one sentence, and no list is empty. The text may be long enough for a product
to underflow. If any value is `-math.inf`, the result is `math.inf`.

For example, `perplexity([[-1.0], [-3.0, -3.0, -3.0]])` is $e^{10/4} \approx 12.18$.
"""


# %% nbgrader={"grade": false, "grade_id": "perplexity", "locked": false, "schema_version": 3, "solution": true, "task": false}
def perplexity(log_probs):
    ### BEGIN SOLUTION
    total = sum(sum(sentence) for sentence in log_probs)
    tokens = sum(len(sentence) for sentence in log_probs)
    return math.exp(-total / tokens)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "perplexity-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("perplexity", perplexity)

# %% nbgrader={"grade": true, "grade_id": "perplexity-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `perplexity` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(6)
hidden.compare(
    "perplexity",
    perplexity,
    edge_cases=[([[0.0]],), ([[-2.0], [-math.inf, -1.0]],), ([[-9.0] * 300, [-1.0]],)],
    random_cases=hidden.random_cases("perplexity", 10),
    real_text=[(lm.NGramLM(text, 1).log_probs_by_sentence(text),)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Your two functions can now measure any model that gives probabilities. Here they read the start of the dev text, token by token. The first model knows nothing, so it should get exactly $V$.
"""

# %% tags=["demo"]
mine = yours(surprisals=surprisals, perplexity=perplexity)
passage = corpus.dev[:20]


def measure(prob):
    in_bits = [mine.surprisals(sentence, prob) for sentence in passage]
    return mine.perplexity([[-bits * math.log(2) for bits in each] for each in in_bits])


probs = {
    "uniform": lambda word, history: 1 / len(vocab),
    "unigram": unigram.prob,
    "bigram": bigram.prob,
    "trigram": trigram.prob,
}
measured = {name: measure(prob) for name, prob in probs.items()}
for name, value in measured.items():
    print(f"{name:>8}: {value:7,.1f} ({mine.whose})")
print(
    f"V is {len(vocab):,}, and lm.perplexity gives the trigram {lm.perplexity(trigram, passage):.1f}."
)

# %% tags=["demo", "claim"]
assert math.isclose(measured["uniform"], len(vocab), rel_tol=1e-4)
assert math.isclose(measured["trigram"], lm.perplexity(trigram, passage), rel_tol=1e-4)
assert list(measured.values()) == sorted(measured.values(), reverse=True)

# %% tags=["demo"]
widgets.ask("one_zero")

# %% [markdown]
r"""
Now be measured yourself. In this game you and the trigram model see the start of a held-out sentence and four
words, and each of you spreads probability over the four. So a blind guess has perplexity 4, and these numbers are far lower than those
for a choice among $V$.
"""

# %% tags=["demo"]
widgets.guessing_game(trigram, corpus.dev)

# %% [markdown]
r"""
If you said *certain* and were wrong even once, you have felt what perplexity rewards. It is not enough to put the right word
first. You must also know how sure to be, and on average nothing beats reporting what you really believe.

## 3. Never test on what you trained on

Perplexity should tell us how a model will do on new text. On its own training text, it tells us only how
well the model remembers.
"""

# %% tags=["demo"]
widgets.train_and_dev(corpus, vocab)

# %% [markdown]
r"""
On the training text, less smoothing always looks better. Best of all looks a long context with hardly any smoothing: a model that recites. On held-out
text that same model is dreadful. The gap is called **overfitting**, and it is the reason for the three parts of the corpus that you met in notebook 00:

<!-- lecture: three_parts -->
| Part | Used to | How often |
|---|---|---|
| **train** | count, or learn the parameters | freely |
| **dev** (development) | choose the settings, such as $N$ and $\alpha$, and compare ideas | freely |
| **test** | report results, never to choose | after every choice is made |

How you split matters. The obvious way is to shuffle all the sentences and hold out a tenth. But the sentences of one speech share
its topics, names and pet phrases, so the model gets a preview of each test speech. Information that reaches the model from the test text is
a **leak** (unrelated to the leaking probability of notebook 02).
"""

# %% [markdown]
r"""
<!-- lecture: two_splits -->
![Six speeches, each a column of sentences. Split by sentence, every speech has test sentences among its training sentences. Split by speech, one whole speech is the test text, and none of it is in training.](diagram:two_splits)
"""

# %% [markdown]
r"""
How much is the leak worth? Here are the same held-out sentences, half of each dev speech, scored by two models with equally many training sentences.
"""

# %% tags=["demo"]
rng = np.random.default_rng(0)
is_scored = rng.random(len(corpus.dev)) < 0.5
scored = [s for s, chosen in zip(corpus.dev, is_scored) if chosen]
neighbours = [s for s, chosen in zip(corpus.dev, is_scored) if not chosen]
shuffled = [corpus.train[i] for i in rng.permutation(len(corpus.train))]
leaky = lm.NGramLM(neighbours + shuffled[len(neighbours) :], 3, lm.KneserNey(), vocab)

honest_score, leaky_score = lm.perplexity(trigram, scored), lm.perplexity(leaky, scored)
longer_score = lm.perplexity(five_gram, scored)
print(f"trigram, trained on other speeches only:         {honest_score:.1f}")
print(f"trigram, with the other halves of these as well: {leaky_score:.1f}")
print(f"5-gram, trained on other speeches only:          {longer_score:.1f}")

# %% tags=["demo", "claim"]
assert leaky_score < 0.97 * honest_score
assert abs(longer_score - leaky_score) < 1
assert trigram.prob("states", ["the", "united"]) > 0.6 and "broccoli" not in vocab

# %% [markdown]
r"""
The leak is worth about as much as going from a trigram to a 5-gram, and the model is no better at next year's speech. That is why
our corpus is split by whole speeches. A second kind of leak is the exact repeat. Text from the web is full of copies, and they must be removed.

### Exercise 3 · Split without leaks

Write `split_without_leaks(speeches, test_years)`. Each speech is a pair of a year and a list of sentences, and `test_years`
is a list. Return the pair `(train, test)`, two lists of sentences in their original order. `test` has every sentence of the
speeches from the test years. `train` has every sentence of the others, except those that are also in `test`. Other repeats stay.
Any list may be empty, and two speeches may share a year.

For example, `split_without_leaks([(1, [["a"], ["hi"]]), (2, [["hi"], ["b"]])], [2])` is `([["a"]], [["hi"], ["b"]])`.

<details><summary>Hint</summary>

A list cannot go into a set, but a tuple can.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "split_without_leaks", "locked": false, "schema_version": 3, "solution": true, "task": false}
def split_without_leaks(speeches, test_years):
    ### BEGIN SOLUTION
    train, test = [], []
    for year, sentences in speeches:
        (test if year in test_years else train).extend(sentences)
    held_out = {tuple(sentence) for sentence in test}
    return [sentence for sentence in train if tuple(sentence) not in held_out], test
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "split_without_leaks-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("split_without_leaks", split_without_leaks)

# %% nbgrader={"grade": true, "grade_id": "split_without_leaks-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `split_without_leaks` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(8, longest=15)
hidden.compare(
    "split_without_leaks",
    split_without_leaks,
    edge_cases=[
        ([], [1]),
        ([(5, [["x"], ["x"]]), (6, [])], []),
        ([(9, [["x"], ["x"]]), (3, [["x"], ["y"], ["x"], ["x"]]), (9, [["x", "y"]])], [9, 4]),
    ],
    random_cases=hidden.random_cases("split_without_leaks", 10),
    real_text=[([(1990, text[:4]), (1997, text[3:6]), (1991, text[5:])], [1997])],
)
### END HIDDEN TESTS

# %% tags=["demo"]
mine = yours(split_without_leaks=split_without_leaks)
latest = [(speech.year, speech.sentences) for speech in corpus.speeches if speech.year > 2000]
kept_text, _ = mine.split_without_leaks(latest, [2015, 2016])
earlier = Counter(" ".join(s) for year, text in latest if year < 2015 for s in text)
removed = earlier - Counter(" ".join(sentence) for sentence in kept_text)
print("To test on 2015 and 2016 after training on 2001 to 2014,", end=" ")
print(f"{removed.total()} of {earlier.total():,} sentences must go ({mine.whose}):")
for line, count in removed.most_common(4):
    print(f"{count:3} × {line}")

# %% tags=["demo", "claim"]
assert 0 < removed.total() < 0.02 * earlier.total()

# %% [markdown]
r"""
Presidents repeat only a few stock lines, so here this second leak is small.

### Why dev is not enough

Choosing a setting by trying several is called **tuning**, and you did it in notebook 04: fit on train, measure on
dev, keep the best. Why not simply report the winner's dev perplexity? Because a setting can win in two ways: by
being good, or by happening to suit those particular sentences. The luck does not come along to a new text. This is
called the **winner's curse**, and we can measure it.

Here are three settings in two **trials**. Each trial is a separate experiment, with a dev text and a test text of
its own. The entries are perplexities.

<!-- lecture: trials -->
| | setting 0 | setting 1 | setting 2 |
|---|---|---|---|
| dev, trial 0 | 100 | 96 | 98 |
| dev, trial 1 | 104 | 105 | 97 |
| test, trial 0 | 101 | 102 | 99 |
| test, trial 1 | 103 | 100 | 105 |

<!-- lecture: gaps -->
In trial 0, setting 1 wins on dev with 96, and then gets 102 on test. Its **gap**, test minus dev, is 6. In trial 1,
setting 2 wins, and its gap is 105 − 97 = 8. So on average dev flatters the winner by 7.

Had we tried only the first two settings, the winners would be 1 and 0, with gaps of 6 and −1, and a mean of 2.5.
With only the first there is no choice, and the gaps of 1 and −1 cancel.

### Tables in numpy

A table of numbers is best kept in a numpy **array**. Every model from notebook 07 on is made of arrays.
An array's **shape** is its number of rows and its number of columns. Arithmetic works on
each entry, with no loop. Run the next cell, and match each line of its output to the table.
"""

# %% tags=["demo"]
dev = np.array([[100, 96, 98], [104, 105, 97]])
test = np.array([[101, 102, 99], [103, 100, 105]])

print("shape:", dev.shape)
print("row 1:", dev[1])
print("row 1, column 2:", dev[1, 2])
print("every row, the first two columns:", dev[:, :2], sep="\n")
print("test minus dev:", test - dev, sep="\n")

# %% [markdown]
r"""
The methods `sum`, `mean`, `min` and `max` boil an array down to one number. Give them an **axis**, and they work
along that direction only. Axis 0 runs down the rows and axis 1 across the columns, and the axis that you name is the
one that disappears. `argmin` is like `min`, but says *where* the lowest entry is.

An index may itself be a list or an array. Two such indices are read in pairs, so `dev[[0, 1], [2, 0]]` holds
`dev[0, 2]` and `dev[1, 0]`. That is how to pick one entry from each row.
"""

# %% tags=["demo"]
print("mean of everything:", dev.mean())
print("lowest in each column:", dev.min(axis=0))
print("lowest in each row:", dev.min(axis=1))
print("its column:", dev.argmin(axis=1))

rows = np.arange(len(dev))  # 0, 1, ... for as many rows as there are
print("column 2 of row 0, and column 0 of row 1:", dev[rows, [2, 0]])

# %% [markdown]
r"""
### Exercise 4 · Tune, and measure the luck

Write `winners_curse(dev, test)`. The arguments are arrays of finite perplexities, of the same shape, with a row for
each trial and a column for each setting. There is at least one of each.

Return a list with one number for each $m$ from 1 to the number of settings. To get that number, let each trial
choose, among the first $m$ settings, the one with its lowest dev perplexity. If several tie, it takes the earliest.
Then take the mean, over the trials, of the chosen setting's test perplexity minus its dev perplexity.

For example, with the arrays above, `winners_curse(dev, test)` is `[0.0, 2.5, 7.0]`.

<details><summary>Hint</summary>

Loop over $m$, and let numpy deal with all the trials at once. Slice out the first $m$ columns of `dev`, find the
winning column of each row, and pick those entries from both arrays. `argmin` already takes the earliest of a tie.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "winners_curse", "locked": false, "schema_version": 3, "solution": true, "task": false}
def winners_curse(dev, test):
    ### BEGIN SOLUTION
    trials, settings = dev.shape
    rows = np.arange(trials)
    gaps = []
    for m in range(1, settings + 1):
        winners = dev[:, :m].argmin(axis=1)
        gaps.append((test[rows, winners] - dev[rows, winners]).mean())
    return gaps
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "winners_curse-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("winners_curse", winners_curse)

# %% nbgrader={"grade": true, "grade_id": "winners_curse-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `winners_curse` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(12, longest=20)
tried = [lm.NGramLM(text[:6], 1, lm.AddAlpha(alpha)) for alpha in (10, 0.01, 1, 0.1)]
real = np.array([[lm.perplexity(model, [sentence]) for model in tried] for sentence in text[6:]])
hidden.compare(
    "winners_curse",
    winners_curse,
    edge_cases=[
        (np.array([[7.5]]), np.array([[4.25]])),
        (np.array([[9.0], [3.0], [5.0]]), np.array([[2.0], [8.0], [11.0]])),
        (
            np.array([[8.0, 6.0, 6.0], [4.0, 9.0, 4.0]]),
            np.array([[9.0, 7.0, 2.0], [6.5, 3.0, 1.0]]),
        ),
    ],
    random_cases=hidden.random_cases("winners_curse", 8),
    real_text=[(real[:3], real[3:])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Now on real text. The settings are 20 sets of interpolation weights for a trigram model. Each trial draws two small
texts from dev, one to play the part of test, and tries the settings in a random order. We run it twice, with the texts swapping roles, so that
neither role gets the easier sentences. You need not follow the code.
"""

# %% tags=["demo"]
mine = yours(winners_curse=winners_curse)
rng = np.random.default_rng(0)
settings = [lm.Interpolation(weights) for weights in rng.dirichlet([1, 6, 14, 7], size=20)]
by_setting = [
    trigram.refit(smoothing=setting).log_probs_by_sentence(corpus.dev)
    for setting in tqdm(settings, "Scoring", leave=False)
]


def perplexities_of_draws(size):
    """A row for each of 1,000 random texts of `size` sentences, and a column for each setting."""
    draws = rng.integers(len(corpus.dev), size=(1000, size))
    return np.column_stack([bootstrap.resampled_perplexities(one, draws) for one in by_setting])


curse = {}
fig, ax = plt.subplots(figsize=(7.2, 3.2))
for size, style in [(5, "o-"), (20, "s-"), (100, "^-")]:
    shuffle = rng.random((1000, len(settings))).argsort(axis=1)
    one, other = (np.take_along_axis(perplexities_of_draws(size), shuffle, 1) for _ in range(2))
    curse[size] = mine.winners_curse(np.vstack([one, other]), np.vstack([other, one]))
    ax.plot(range(1, 21), curse[size], style, markersize=4, label=f"{size} dev sentences")
ax.set(xlabel="settings tried", ylabel="gap in perplexity", xticks=[1, 5, 10, 15, 20])
ax.set_title(f"The more you try, the more dev flatters the winner ({mine.whose})")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

# %% tags=["demo", "claim"]
assert all(abs(gaps[0]) < 1e-9 and 0 < gaps[1] < gaps[4] < gaps[19] for gaps in curse.values())
assert curse[5][-1] > curse[20][-1] > curse[100][-1] and curse[100][-1] < 0.5
assert len(corpus.dev) > 2000

# %% [markdown]
r"""
With one setting the swap makes the gap exactly 0, so any gap comes from choosing. It grows with the number of settings, and shrinks with the size
of dev. Our whole dev text has over 2,000 sentences, so a little tuning does it little harm. But with a tiny dev text,
the luck can be as large as the gain that you hoped to report. That is why we report on a text
that had no say in the choice.

### Every model so far

Every setting below is chosen on dev, and only then is the model scored on test. (`HeldOut` makes it quick to try many settings.)
"""

# %% tags=["demo"]
mine = yours(perplexity=perplexity)
on_dev = HeldOut(five_gram, corpus.dev)
alphas = [lm.AddAlpha(alpha) for alpha in np.logspace(-4, 0, 13)]
backoffs = [lm.Backoff(discount) for discount in (0.5, 0.6, 0.7, 0.8, 0.9)]
entries = {
    "unigram": (lm.MLE(), 1),
    "add-one bigram": (lm.AddAlpha(1), 2),
    "add-alpha bigram": (min(alphas, key=lambda s: on_dev.perplexity(s, 2)), 2),
    "interpolated trigram": (on_dev.best_interpolation(3), 3),
    "backoff trigram": (min(backoffs, key=lambda s: on_dev.perplexity(s, 3)), 3),
    "Kneser-Ney bigram": (lm.KneserNey(), 2),
    "Kneser-Ney trigram": (lm.KneserNey(), 3),
    "Kneser-Ney 5-gram": (lm.KneserNey(), 5),
}
on_test = {
    name: five_gram.refit(order=order, smoothing=smoothing).log_probs_by_sentence(corpus.test)
    for name, (smoothing, order) in entries.items()
}
table = {name: mine.perplexity(log_probs) for name, log_probs in on_test.items()}
ranking = sorted(table, key=table.get, reverse=True)

fig, ax = plt.subplots()
ax.bar_label(ax.barh(ranking, [table[name] for name in ranking]), fmt="%.0f", padding=3)
ax.set(xlabel=f"test perplexity (a uniform guess has {len(vocab):,})")
ax.set_title(f"Every model so far, measured by {mine.whose}")
ax.grid(axis="y", visible=False)
plt.show()

# %% tags=["demo", "claim"]
from tests.support.stated import assert_table

assert_table("05", "results", {name: [value] for name, value in table.items()})
assert ranking[0] == "add-one bigram" and ranking[-2:] == [
    "Kneser-Ney trigram",
    "Kneser-Ney 5-gram",
]
assert 1 < table["Kneser-Ney trigram"] - table["Kneser-Ney 5-gram"] < 5

# %% [markdown]
r"""
The add-one bigram loses even to the unigram: context is no use to a model that gives most of its probability away. At the other end, the race is close.

<!-- lecture: results -->
| model | test perplexity |
|---|---|
| add-one bigram | 676 |
| unigram | 486 |
| interpolated trigram | 123 |
| Kneser-Ney trigram | 106 |
| Kneser-Ney 5-gram | 103 |

## 4. Is the difference real?

<!-- lecture: lead -->
The 5-gram model leads the trigram by a few points of perplexity. That is about 0.03 nats per token, as small as the gain that notebook 04 ended by doubting. The test text is only a sample of what presidents say. With other sentences, would it still lead?

<!-- lecture: bootstrap -->
We cannot get more test texts, but we can imitate them. Draw as many sentences as the test text has, at random from that same text and **with
replacement**, so that some come twice and some not at all. Measure both models on the draw, and note the difference. Do that a thousand times,
and see how much the difference moves. This is the **bootstrap**. We draw whole sentences because the tokens within one are far from independent.

The two models must be scored on the *same* draw, which makes it a **paired** bootstrap. Some sentences are hard for every model, and a draw with many of
them raises both perplexities together. Pairing cancels that, and leaves the part that is about the models.

<!-- lecture: two_sentences -->
Say that there are two sentences of one token each. The first model has perplexity 2 on sentence 0 and 4 on sentence 1, and the second model has it the other way round.
"""

# %% [markdown]
r"""
<!-- lecture: paired_draws -->
![Three draws from two sentences, each scored by both models. The draw 0, 0 gives 2 minus 4, or −2. The draw 1, 0 gives 2.83 minus 2.83, or 0. The draw 1, 1 gives 4 minus 2, or +2.](diagram:paired_draws)
"""

# %% [markdown]
r"""
The sign of the difference depends on the draw, so this test settles nothing.

### Exercise 5 · The paired bootstrap

Write `bootstrap_differences(first, second, draws)`. `first` and `second` are two models' log probabilities for the same text, each in the form of
exercise 2. `draws` is a list of draws, and each draw is a list of sentence numbers, counted from 0. Return a list with one number for each draw: the first
model's perplexity on the drawn sentences, minus the second's. A sentence counts as often as it is drawn. All the log probabilities are finite.

For example, this is about `[-2.0, 0.0, 2.0]`:

```python
half, quarter = [math.log(1 / 2)], [math.log(1 / 4)]
bootstrap_differences([half, quarter], [quarter, half], [[0, 0], [1, 0], [1, 1]])
```

<details><summary>Hint</summary>

Build the list of drawn sentences, and call your `perplexity`, or ours, which is `evaluation.pooled_perplexity`. Or
practise numpy: if `totals` is an array with each sentence's total log probability, then `totals[[0, 0, 1]]` holds
those of the sentences 0, 0 and 1. Do the same with their numbers of tokens.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "bootstrap_differences", "locked": false, "schema_version": 3, "solution": true, "task": false}
def bootstrap_differences(first, second, draws):
    ### BEGIN SOLUTION
    return [
        perplexity([first[i] for i in draw]) - perplexity([second[i] for i in draw])
        for draw in draws
    ]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "bootstrap_differences-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("bootstrap_differences", bootstrap_differences)

# %% nbgrader={"grade": true, "grade_id": "bootstrap_differences-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `bootstrap_differences` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4)
ones, others = (lm.NGramLM(text, n, lm.AddAlpha(0.1)).log_probs_by_sentence(text) for n in (1, 2))
hidden.compare(
    "bootstrap_differences",
    bootstrap_differences,
    edge_cases=[([[-1.0]], [[-2.0]], [[0]]), (ones, ones, [[0, 1, 1, 3]]), (ones, others, [])],
    random_cases=hidden.random_cases("bootstrap_differences", 10),
    real_text=[(ones, others, [[3, 3, 0, 1], [2, 0, 1, 3], [2, 2, 2, 2]])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Now to settle the race. The first panel is the paired bootstrap on the whole test text, with 200 draws. The second drops the pairing. The third keeps it, but has only 20 sentences.
"""

# %% tags=["demo"]
mine = yours(bootstrap_differences=bootstrap_differences)
rivals = "Kneser-Ney 5-gram", "Kneser-Ney trigram"
first, second = (on_test[name] for name in rivals)
rng = np.random.default_rng(0)


def draws_from(size):
    return rng.integers(size, size=(200, size)).tolist()


paired = mine.bootstrap_differences(first, second, draws_from(len(first)))
on_a_few = mine.bootstrap_differences(first[:20], second[:20], draws_from(20))
one, other = (bootstrap.resampled_perplexities(m, draws_from(len(m))) for m in (first, second))
panels = {
    f"Paired, on {len(first):,} sentences ({mine.whose})": paired,
    "Not paired: each model gets its own draw": one - other,
    f"Paired, on only 20 sentences ({mine.whose})": on_a_few,
}

fig, axes = plt.subplots(3, 1, figsize=(7.2, 4.8), sharex=True)
for ax, (title, differences) in zip(axes, panels.items()):
    low, high = np.percentile(differences, [2.5, 97.5])
    ax.hist(differences, 12, label=f"95% are from\n{low:.1f} to {high:.1f}")
    ax.axvline(0, color="black", linewidth=1)
    ax.set(ylabel="draws", title=title)
    ax.legend(handlelength=0, loc="upper right")
axes[-1].set_xlabel("perplexity of the {} minus that of the {}".format(*rivals))
plt.show()

# %% tags=["demo", "claim"]
assert max(paired) < 0 and np.mean(one > other) > 0.05
assert np.std(on_a_few) > 5 * np.std(paired)
assert round(math.log(table[rivals[1]] / table[rivals[0]]), 2) == 0.03

# %% [markdown]
r"""
<!-- lecture: interval -->
The 5-gram wins every paired draw on the whole text, so its lead is small but real. Without the pairing we could not have told, and a short text gives only a rough idea of its size. The range that holds the middle 95% of the draws is a **confidence interval**, and
it belongs beside any difference that you report. Put two other names from the chart into `rivals`: is their gap real too? (We may use test again for this, since we are checking reported scores, and not choosing a model.)

<details><summary>What the interval leaves out</summary>

It covers only luck in the choice of sentences, and says nothing about another kind of text. Strictly we should draw whole
speeches, since their sentences are related too, but the test text has only seven. So take the interval as somewhat too narrow.

</details>

## 5. Perplexity of what?

Two perplexities can be compared only if the two models sat the same exam. That takes three conditions.

### The same text

Our trigram model learnt from the years 1946 to 2016. Let us send it back in time. For comparison, a second
model learns from as many words from before 1900, with the same vocabulary. We choose nothing here, so we score both dev and test speeches.
"""

# %% tags=["demo"]
speeches = lm.load_corpus("sotu", era="all").speeches
old_text = [s for sp in speeches if sp.year < 1900 and sp.split == "train" for s in sp.sentences]
old_text = [old_text[i] for i in np.random.default_rng(0).permutation(len(old_text))]
enough = np.cumsum([len(s) for s in old_text]).searchsorted(sum(map(len, corpus.train)))
old_model = lm.NGramLM(old_text[:enough], 3, lm.KneserNey(), vocab)

texts = {}
for speech in speeches:
    if speech.split != "train" and speech.year <= 2016:
        texts.setdefault(speech.year, []).extend(speech.sentences)
years = sorted(texts)
modern, old = ([lm.perplexity(m, texts[year]) for year in years] for m in (trigram, old_model))

fig, ax = plt.subplots()
ax.plot(years, modern, "o-", markersize=4, label="trained on 1946-2016")
ax.plot(years, old, "s-", markersize=4, label="trained on 1790-1899")
ax.set(xlabel="year of the held-out speech", ylabel="perplexity", ylim=(0, None))
ax.set_title("Each model is at home in its own time")
ax.legend()
plt.show()

old_held_out = [sentence for year in years if year < 1900 for sentence in texts[year]]
old_unknown, new_unknown = (vocabulary.unknown_rate(t, vocab) for t in (old_held_out, corpus.dev))
print(f"UNK is {old_unknown:.0%} of the held-out words before 1900, and {new_unknown:.0%} of dev.")

# %% tags=["demo", "claim"]
assert 2.5 * new_unknown < old_unknown < 4 * new_unknown
assert enough < len(old_text) and max(modern) > 2 * min(modern)
assert all(a > b for year, a, b in zip(years, modern, old) if year < 1900)
assert all(a < b for year, a, b in zip(years, modern, old) if year > 1946)

# %% [markdown]
r"""
Neither model is simply better, and one model's perplexity can more than double from one speech to another. A
perplexity belongs to a model *and a text*.

Do not conclude that the old speeches are the easier ones, though. Our vocabulary is a modern one, so they have about
three times as many unknown words. That flatters the old model, as we see next.

### The same tokens
"""

# %% tags=["demo"]
widgets.ask("tiny_vocabulary")

# %% tags=["demo"]
ranked = [word for word, _ in Counter(w for s in corpus.train for w in s).most_common()]
models = {
    size: lm.NGramLM(corpus.train, 3, lm.KneserNey(), lm.Vocabulary(ranked[:size]))
    for size in tqdm([20, 200, 2000], "Fitting", leave=False)
}
models[len(vocab) - 2] = trigram  # its vocabulary also has EOS and UNK
print("known words   UNK in dev   perplexity")
for size, model in models.items():
    unknown = vocabulary.unknown_rate(corpus.dev, model.vocab)
    print(f"{size:11,}   {unknown:10.0%}   {lm.perplexity(model, corpus.dev):10.1f}")

# %% tags=["demo", "claim"]
assert round(lm.perplexity(models[200], corpus.dev)) == 13
assert round(lm.perplexity(trigram, corpus.dev)) == 106
assert 0.28 < vocabulary.unknown_rate(corpus.dev, models[200].vocab) < 0.38

# %% [markdown]
r"""
There is your friend's 13. Her model is answering an easier question: where ours must say *which* rare word comes next, hers says only "some rare word".

<!-- lecture: pieces -->
Cutting words into pieces lowers perplexity too. If *farmers* costs 10 bits as one token, its perplexity is
$2^{10} = 1024$. As the two tokens *farm* and *ers*, at the same 10 bits in all, it is $2^5 = 32$. So the two models
must have the same vocabulary, and cut the text into the same tokens.

### The same history

Our models start each sentence afresh. Other models may read the sentences before it as well. If the last sentence
was about taxes, such a model expects *taxes* again, and ours cannot. Its lower perplexity may then come from what it
was shown, and not from being a better model. So give both models the same history, or say that you did not.

### Bits per character: a fair exam for different tokens

Sometimes we do want to compare models with different vocabularies. Then we go back to compression, and ask each
model how many bits it needs to reproduce the *exact text*.

Take the sentence *we hop*, and a model that does not know *hop*. It predicts *we*, UNK and EOS, say at 1 bit each.
But UNK does not tell us which word was meant, so the model must also spell the word out. The simplest way is to
charge a fixed price, say 5 bits, for each letter, and the same again for a mark that ends the word.
"""

# %% [markdown]
r"""
<!-- lecture: whole_bill -->
![The sentence we hop costs 1 bit for the token we, 1 for UNK, 5 each for the letters h, o and p and the end of the word, and 1 for EOS: 23 bits. Written out it has 7 characters, with the space and the end of the line.](diagram:the_whole_bill)
"""

# %% [markdown]
r"""
We divide by the number of characters, since that is the same for every model, however it cuts the text. The result
is 23/7 ≈ 3.29 **bits per character**. In general we write a sentence with single spaces and a line end, so that it
has `len(" ".join(sentence)) + 1` characters.

### Exercise 6 · Bits per character

Write `bits_per_character(sentences, log_probs, known, letter_bits)`. `log_probs` holds the model's **natural** log probabilities for the sentences, as
in exercise 2, with each unknown word scored as UNK. `known` is the list of known words. Each occurrence of any other word costs a further
`letter_bits * (len(word) + 1)` bits. Return all the bits divided by all the characters. There is at least one sentence, and a sentence may be empty.

For example, `bits_per_character([["we", "hop"]], [[math.log(0.5)] * 3], ["we", "go"], 5)` is about 3.29.
"""


# %% nbgrader={"grade": false, "grade_id": "bits_per_character", "locked": false, "schema_version": 3, "solution": true, "task": false}
def bits_per_character(sentences, log_probs, known, letter_bits):
    ### BEGIN SOLUTION
    bits = -sum(sum(sentence) for sentence in log_probs) / math.log(2)
    for sentence in sentences:
        bits += sum(letter_bits * (len(word) + 1) for word in sentence if word not in known)
    return bits / sum(len(" ".join(sentence)) + 1 for sentence in sentences)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "bits_per_character-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("bits_per_character", bits_per_character)

# %% nbgrader={"grade": true, "grade_id": "bits_per_character-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `bits_per_character` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(6)
real = lm.NGramLM(text[:4], 1, lm.AddAlpha(1)).log_probs_by_sentence(text[3:])
hidden.compare(
    "bits_per_character",
    bits_per_character,
    edge_cases=[
        ([[]], [[-2.0]], [], 5),
        ([["xyz", "x", "xyz"], ["xyz"]], [[-1.0] * 4, [-3.0] * 2], ["x"], 4.5),
        ([["x", "y"]], [[0.0] * 3], ["y"], 8),
    ],
    random_cases=hidden.random_cases("bits_per_character", 10),
    real_text=[(text[3:], real, sorted(set(sum(text[:4], []))), 5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Here are our four vocabularies on a part of the dev text, each measured twice: with letters for free, and at 5 bits a letter.
"""

# %% tags=["demo"]
mine = yours(bits_per_character=bits_per_character)
text = corpus.dev[::8]
costs = []
for size, model in models.items():
    log_probs = model.log_probs_by_sentence(text)
    free, whole = (mine.bits_per_character(text, log_probs, ranked[:size], bits) for bits in (0, 5))
    costs.append([free, whole - free])
costs = np.array(costs)
labels = [f"{size:,}" for size in models]

fig, ax = plt.subplots()
ax.barh(labels, costs[:, 0], label="tokens, UNK included")
top = ax.barh(labels, costs[:, 1], left=costs[:, 0], label="spelling the unknown words")
ax.bar_label(top, [f"{total:.2f}" for total in costs.sum(axis=1)], padding=3)
ax.set(xlabel="bits per character", ylabel="known words", title=f"The whole bill ({mine.whose})")
ax.grid(axis="y", visible=False)
fig.legend(loc="outside lower center", ncols=2)
plt.show()

# %% tags=["demo", "claim"]
assert list(costs[:, 0]) == sorted(costs[:, 0])
assert list(costs.sum(axis=1)) == sorted(costs.sum(axis=1), reverse=True)

# %% tags=["demo", "claim", "trained"]
spelt_well = [lm.bits_per_character(model, text) for model in models.values()]
assert spelt_well == sorted(spelt_well, reverse=True)

# %% [markdown]
r"""
Look only at the blue bars, and the worst model wins. With the spelling paid for, the order is reversed, and right. It stays so with `lm.bits_per_character`, which spells more cheaply, by an N-gram model of letters. Notebook 12 uses this measure to set our
models beside one with quite different tokens.

### Written question 1 · Review a claim

A report says: *"Our model is a clear advance. It has perplexity 61, against 103 for the course's 5-gram. We kept the 2,000 commonest words, shuffled all the
sentences of the corpus and held out a tenth, and report the best of our 300 settings on that tenth."* Name three separate reasons why 61 may be too flattering. For each, say
what the authors should do instead.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "review_a_claim", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
First, the vocabularies differ. With 2,000 words many more tokens are UNK, which is easy to predict, so the two perplexities answer different questions. They should
use the same vocabulary, or report bits per character with the unknown words spelt out. Second, shuffling sentences leaks each test speech into training, and it
also makes their test text different from ours. They should hold out whole speeches, the same ones as we do. Third, the best of 300 settings was chosen on the
text that they report, so part of its score is luck. They should choose on dev and score on test once, with a paired bootstrap for the difference.

**Rubric.** Three distinct faults earn full marks.

- 1 point: The vocabularies differ, with a remedy.
- 1 point: Shuffling leaks the test text into training, with a remedy.
- 1 point: The test texts differ, with a remedy.
- 1 point: The model was tuned on the test text, with a remedy.
- 1 point: There is no interval, with a remedy.
- 0.5 points: A fault is named without a fitting remedy.
- 0.5 points: A second fault is named without one.
- 0.5 points: A third fault is named without one.
### END SOLUTION
"""

# %% [markdown]
r"""
## 6. Two models are better than one

The model from before 1900 is far worse than ours on modern speeches. Is it therefore useless? Interpolation works between any two models that share a vocabulary. Their
**mixture** with weight $\lambda$ gives each token

<!-- lecture: mixture -->
$$P(w \mid h) = \lambda\, P_\text{first}(w \mid h) + (1 - \lambda)\, P_\text{second}(w \mid h).$$

Here are the probabilities that two models give to a text of two tokens.

<!-- lecture: mixture_table -->
| | one token | the other | perplexity |
|---|---|---|---|
| first model | 0.5 | 0.1 | 4.47 |
| second model | 0.1 | 0.5 | 4.47 |
| even mixture | 0.3 | 0.3 | 3.33 |

Each model has perplexity $1/\sqrt{0.05}$, and the mixture is better than either. Perplexity punishes a bad miss more than it rewards a good hit, so it pays to insure each model with another that
makes *different* mistakes.

### Exercise 7 ★ · The best mixture

Write `best_mixture(first, second)`. Each argument is a flat list with one model's **probability**, not its log, for every token of the same text. Try the 101 weights
0, 0.01, …, 1 for $\lambda$, and return a pair: the weight with the lowest perplexity, and that perplexity. There is at least one token, and there may be enough for a product to underflow. A model may give a token 0,
but never both models the same token. The tests have no ties.

For example, `best_mixture([0.5, 0.1], [0.1, 0.5])` is about `(0.5, 3.33)`. Do not round.

<details><summary>Hint</summary>

With `p = np.array(first)` and `q = np.array(second)`, the array `0.3 * p + 0.7 * q` is the mixture for every token at
once, and `np.log` takes the log of each entry. Pass over a weight that leaves some token with probability 0.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "best_mixture", "locked": false, "schema_version": 3, "solution": true, "task": false}
def best_mixture(first, second):
    ### BEGIN SOLUTION
    results = {}
    for step in range(101):
        weight = step / 100
        mixed = [weight * p + (1 - weight) * q for p, q in zip(first, second)]
        if min(mixed) > 0:
            results[weight] = math.exp(-sum(map(math.log, mixed)) / len(mixed))
    best = min(results, key=results.get)
    return best, results[best]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "best_mixture-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("best_mixture", best_mixture)

# %% nbgrader={"grade": true, "grade_id": "best_mixture-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `best_mixture` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(5, longest=15)
ones, others = (lm.NGramLM(text[:4], n, lm.AddAlpha(0.01)).token_probs(text[3:]) for n in (1, 2))
hidden.compare(
    "best_mixture",
    best_mixture,
    edge_cases=[
        ([0.2], [0.7]),
        ([0.9, 0.3], [0.2, 0.1]),
        ([0.0, 0.4, 0.4, 0.4, 0.4], [0.3, 0.0, 0.0, 0.0, 0.0]),
        ([1e-9, 3e-9] * 25, [4e-9, 1e-9] * 25),
    ],
    random_cases=hidden.random_cases("best_mixture", 6),
    real_text=[(ones.tolist(), others.tolist())],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Once it passes, find out in a cell of your own whether the nineteenth century has anything to teach a modern model.

```python
best_mixture(trigram.token_probs(corpus.dev).tolist(), old_model.token_probs(corpus.dev).tolist())
```

Compare the result with `lm.perplexity(trigram, corpus.dev)`. On which text should you now report the mixture's perplexity?

## What you have learnt

<!-- lecture: summary -->
- Surprisal is minus the log probability of what happened. Perplexity is the exponential of its mean over all tokens, EOS included: a branching factor.
- Fit on train, choose on dev, and report on test, with whole documents held out. Dev flatters whatever was chosen on it.
- A paired bootstrap tells a real lead from a lucky one.
- Perplexities are comparable only on the same text, with the same tokens and the same history. If only the tokens differ, use bits per character, and make UNK pay for its spelling.

<!-- lecture: flaw -->
**The flaw.** Perplexity is an **intrinsic** measure: it looks at the model alone. Nobody wants a low perplexity for its own sake. They want fewer typos, or better subtitles, and a measure of
that is **extrinsic**. [Notebook 06](06_beyond_perplexity.ipynb) puts our models to work, and asks whether the two kinds of measure agree.

**Further reading**

- Shannon (1951), *Prediction and entropy of printed English*, the original guessing game. He put English at roughly one bit per letter.
- Koehn (2004), *Statistical significance tests for machine translation evaluation*, which brought the paired bootstrap to the field.
- Jurafsky and Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/), 3rd edition, chapter 3.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
