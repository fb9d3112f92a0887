# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 16 · The project: how few bits can you get away with?

Until now we have told you which model to build. This time you choose. You get a text to learn from, a small
budget, and one aim: to predict text that your model has never seen. Then you defend what you built in a short report.

There is no right answer to find. Most good ideas gain a little, some gain nothing, and the work lies in finding out which.

By the end you will have

- built a whole language model of your own design, within a budget;
- measured what each of its parts is worth, with a confidence interval;
- passed an audit of the kind that any published score should get.

**Time:** eight to twelve hours, over several sittings. **You need:** notebooks 01 to 08. numpy is enough for full points,
and you may use torch if you have it.

The set-up cell states your course's budget. Changing your copy of it changes nothing for the grader.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
from collections import Counter, defaultdict

import numpy as np

import lmcourse as lm
from lmcourse import project

rules = project.Rules(
    seconds=30,  # of processor time on one core, to train and to predict
    megabytes=400,  # of memory, beyond Python and its packages
    weights=20_000_000,  # numbers in the trained model, counts included
    kilobytes=20,  # of code and files, compressed
    characters=20_000,  # how many are scored
    corpus="project_corpus.json",  # your course's own text, if it has one
)

# %% [markdown]
r"""
## 1. The task

The text is one long string. Unless your course has its own, it is about a third of our usual training text, so do not compare these scores with those of earlier notebooks. It is in lower case, with a space between tokens and a line end after each sentence. The **alphabet** is
a string of every character that can occur. Some of them may never occur in the training text.
"""

# %% tags=["demo"]
texts = project.load_texts(rules)
print("The corpus:", texts.title)
print(f"Characters: {len(texts.train):,} of train, and {len(texts.dev):,} of dev")
print("The alphabet:", repr(texts.alphabet))
print(texts.dev[:400])

# %% [markdown]
r"""
Your model is scored on a series of passages, each of about 2,000 characters, from different places. Here they come from dev. The grader's come from a **test text**
that is in neither train nor dev, and are picked by your course's secret seed.

You write one function, `entry(text, alphabet)`. It trains a model on `text`, and returns a function `predict(history)`.

- `history` is a string: a line end, and then all of the scored text so far. Each call gets one more character than the last. Nothing marks where one passage ends and the next begins.
- `predict` returns the distribution of the next character: a list or array with one probability for each character of `alphabet`, in
  that order. Each must be above 0, and they must sum to 1.
"""

# %% [markdown]
r"""
![Your entry is given the text and the alphabet, and returns predict. The grader sends predict the history, gets back a probability for every character, and only then looks at the next character and charges for it.](diagram:one_character_at_a_time)
"""

# %% [markdown]
r"""
Your score is the mean surprisal of the $T$ characters $x_1, \dots, x_T$ of the scored text, in **bits per character**. Lower is better.

$$\frac{1}{T} \sum_{t=1}^{T} -\log_2 P(x_t \mid x_1, \dots, x_{t-1})$$

If the text is `go` and a line end, and you give those three 1/8, 1/2 and 1/4, you score (3 + 1 + 2) / 3 = 2. As notebook 05 showed, this is the one measure
that is fair between models of characters, of word pieces and of words.

## 2. A working entry

Here is a whole entry. It predicts each character from the three before it, with the add-alpha smoothing of notebook 04.
"""


# %% nbgrader={"grade": false, "grade_id": "setup-starter", "locked": true, "schema_version": 3, "solution": false, "task": false}
def starter(text, alphabet, length=3, alpha=0.1):
    ids = {character: index for index, character in enumerate(alphabet)}
    grams = Counter(text[end - length : end + 1] for end in range(length, len(text)))
    counts = defaultdict(lambda: np.full(len(alphabet), alpha))  # a row for each context
    for gram, count in grams.items():
        counts[gram[:-1]][ids[gram[-1]]] += count

    def predict(history):
        row = counts[history[len(history) - length :]]
        return row / row.sum()

    return predict


# %% [markdown]
r"""
`project.score` trains an entry and scores it on dev. It is the tool for your experiments.
"""

# %% tags=["demo"]
first = project.score(starter, rules)
first

# %% [markdown]
r"""
Would a longer context help? `project.compare` subtracts the second score from the first, and puts the paired bootstrap's interval around the
difference. If the whole interval is below 0, the first is better by more than the luck of the sentences.
"""

# %% tags=["demo"]
longer = project.score(lambda text, alphabet: starter(text, alphabet, length=4), rules)
project.compare(longer, first)

# %% tags=["demo", "claim"]
assert project.compare(longer, first).interval[1] < 0
longest = project.score(lambda text, alphabet: starter(text, alphabet, length=7), rules)
assert project.compare(longest, first).interval[0] > 0

# %% [markdown]
r"""
## 3. Points

Your entry earns an equal share of its points for each **baseline** that it beats on the test passages. To beat one, spend at least 0.5% fewer bits than it does.

| Baseline | Is |
|---|---|
| 4-gram of characters | `project.character_ngram(text, alphabet, 4)`, which uses Kneser-Ney |
| 7-gram of characters | The same, of order 7 |
| Trigram of words | Kneser-Ney on the words seen at least twice, which spells the others |
| 7-gram and word trigram, mixed | Half of each |

They are trained on the same text as your entry, and the audit shows their scores. To beat the last one you will need more than one idea. Test passages are easier or harder than
dev for every model, so watch your lead and not your score, and leave some room: a lead that only just counts on dev may not count there.

Your course may also show a leaderboard. Your rank earns nothing, so helping a classmate to understand something costs you nothing either.

## 4. Routes

You may use all of `lmcourse`, apart from its trained models and its corpus. Four parts in `project` save you the plumbing. Each gives a `predict` function.

| Part | Gives |
|---|---|
| `character_ngram(text, alphabet, order, smoothing=None)` | An N-gram model of characters. `by_character(model, alphabet)` does the same for any of the course's models whose tokens are characters |
| `Spelt(model, alphabet)` | Any of the course's models of words or word pieces, one character at a time. Train that on `project.sentences_of(text)` |
| `mixture(parts, weights)` | The weighted mean of several `predict` functions |
| `with_cache(base, alphabet, length, strength)` | `base`, with a cache added. Start from a length of 12 and a strength of 5 |

A **cache** counts what the scored text has said so far, since a passage about Korea will say *korea* again. This one counts what has followed the last `length` characters in the history.
It smooths those counts as add-alpha does, but with `strength` imagined counts that are shared out as `base` says. (It has nothing to do with the key-value cache of notebook 14.)

How can a model of words predict a character? Say that it gives *the* 0.3, *this* 0.1 and *we* 0.6. Then `t` has probability 0.4. After `th`, the letter `e` has 0.3 / 0.4.
`Spelt` does those sums, and shares the probability of UNK among all the words that could be spelt. Here it is at work.
"""


# %% tags=["demo"]
def word_bigram(text, alphabet):
    sentences = project.sentences_of(text)
    vocab = lm.Vocabulary.from_sentences(sentences, min_count=2)
    return project.Spelt(lm.NGramLM(sentences, 2, lm.KneserNey(), vocab), alphabet)


project.score(word_bigram, rules)

# %% [markdown]
r"""
Predicting comes out of your budget too, and can cost far more than training. On our machine, scoring takes about 5 s with a 7-gram or with `Spelt` on words, 13 s with `Spelt` on word pieces, and next to nothing for a cache.

Pick two or three of these routes, and follow them with care. None is sure to pay.

| Route | From | Try |
|---|---|---|
| Smoothing | 04 | A fourth character helped the starter, but go on lengthening its context and it falls apart. Back off or interpolate, and tune the order |
| Words | 03, 04 | Which order, and which `min_count`? What becomes of a word that was seen once? |
| Word pieces | 04, 13 | Learn merges with `lmcourse.bpe.learn_merges`, cut the sentences with a `bpe.Segmenter`, and give the model to `Spelt` |
| Mixtures | 05 | Models that make different mistakes insure each other. Should the weights be the same at the start of a word as at its end? Could they follow whichever part has predicted this word best so far? |
| A cache | Above | `with_cache` is one of many. You may learn anything from the history: its words, its long repeats, or your mixture's weights |
| Features | 07 | Take the log probabilities of several models as the features of a softmax, and learn their weights by gradient descent |
| A network | 08, 09, 12 | On this budget a network alone will lose to the counts. But it makes other mistakes, so try it in a mixture |

<details><summary>How to begin with word pieces</summary>

```python
from lmcourse import bpe

cut = bpe.Segmenter(bpe.learn_merges(Counter(text.split()), 1000))
pieces = [cut(sentence) for sentence in project.sentences_of(text)]
predict = project.Spelt(lm.NGramLM(pieces, 3, lm.KneserNey()), alphabet)
```

</details>

<details><summary>How to begin with a network</summary>

```python
from lmcourse.feed_forward import FeedForwardLM

model = FeedForwardLM(lm.Vocabulary(list(alphabet)), width=32)
model.fit([list(line) for line in text.splitlines()], epochs=1)
predict = project.by_character(model, alphabet)
```

Or write your own, in numpy or torch. `predict` is called once for every character, so keep it under half a millisecond: a recurrent network should carry its state
from call to call. A `predict` may return a tensor.

</details>

### Two rules

**Learn only from what you are given.** An entry learns from `text` and from the history, and from nothing else: not from dev, a file, `lm.load_corpus`, `lm.load_model` or a download. A handful of numbers that you
tuned on dev and typed in are fine, such as an order or a mixture's weights. So is a little general knowledge, such as which letters are vowels. Anything larger must be fitted inside `entry`, on `text` or a held-out part of it.

**Count steps, not seconds.** Never train until a timer runs out. Your time is measured from outside, but `time.time()` and its like stand still for an entry, and its random numbers are seeded, so it gets the same score however busy the grader is. It has one core.

## 5. Your entry

### Exercise · Your entry

Write `entry(text, alphabet)`, which returns `predict`. To begin, make its body `return starter(text, alphabet)`, and run the audit below. Then improve it, one idea at a time.

Helpers can go in this cell, in cells above it, or in a `.py` file that you hand in too. Do all of the training inside `entry`. Give your settings default values, as `starter` does, so
that you can switch each part off for the report.
"""


# %% nbgrader={"grade": false, "grade_id": "entry", "locked": false, "schema_version": 3, "solution": true, "task": false}
def entry(text, alphabet):
    ### BEGIN SOLUTION
    sentences = project.sentences_of(text)
    vocab = lm.Vocabulary.from_sentences(sentences, min_count=2)
    words = project.Spelt(lm.NGramLM(sentences, 4, lm.KneserNey(), vocab), alphabet)
    characters = project.character_ngram(text, alphabet, 7)
    recent = defaultdict(lambda: np.zeros(len(alphabet)))  # what followed each start of a word
    prior = np.array([0.6, 0.34, 0.06])
    weights, parts, word = prior, None, ""

    def predict(history):
        nonlocal weights, parts, word
        if parts is not None:
            came = alphabet.index(history[-1])
            recent[word][came] += 1
            # Within a word, trust each part as far as it has been right. Then start afresh.
            weights = weights * parts[:, came] / (weights @ parts[:, came]) + 1e-12
            word += history[-1]
            if word[-1] in " \n":
                weights, word = prior, ""
        spelt, counted = words(history), characters(history)
        cached = (recent[word] + 0.15 * (spelt + counted)) / (recent[word].sum() + 0.3)
        parts = np.array([spelt, counted, cached])
        return weights @ parts

    return project.with_cache(predict, alphabet, length=12, strength=5)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "entry-hidden", "locked": true, "points": 16, "schema_version": 3, "solution": false, "task": false}
# When the notebook is graded, your entry is audited and scored here, on the test text.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.score_entry(entry, rules, "project_test.json")
### END HIDDEN TESTS

# %% [markdown]
r"""
## 6. The audit

A score that looks too good usually is, and seldom because anyone meant to cheat. The grader audits every entry, and this cell runs the same audit on dev. It trains your entry in a fresh
Python, and then once more for a control, so give it a minute. The first run also trains the baselines.
"""

# %% tags=["demo"]
audited = project.audit(entry, rules)
audited

# %% tags=["demo", "claim"]
assert audited.report.passed and audited.report.share == 1, audited

# %% [markdown]
r"""
| The audit asks | How it can tell |
|---|---|
| Do the probabilities sum to 1? | It adds up every prediction. A model that gives everything 1 would score 0 bits |
| Does it hide behind UNK? | Every character must get more than 0, and nothing else may get any |
| Does it look ahead? | The next character is kept in another process. Reaching past the end of the history, or searching Python's memory, is noticed |
| Does it read the corpus, or load a trained model? | Those files are closed to it, and trying them is noticed |
| Has it memorised the text? | It has too little room for much. The audit looks for held-out text in the code, and for sentences that cost next to nothing |
| Was it trained beforehand? | In the control, the letters are swapped about in all of the text. A model that learns scores as before, and one that already knew the language does not |
| Does it fit the budget? | Time and memory are measured from outside, and the weights are counted |

An entry that clearly breaks a rule earns no points. Where the audit only has a doubt, a person reads the evidence and decides.

The grader's machine may be slower than yours, so the audit tells you your margin. Aim to use no more than two thirds of the time. If you go over the budget of time or memory, a person decides your points.
At twice the budget your entry is stopped.

To choose your name on the leaderboard, put it between the quotation marks. Everybody in the class can read it. If you leave it empty you get a code, and you can find your row by your score.
"""

# %% tags=["demo"]
NICKNAME = ""

# %% [markdown]
r"""
## 7. The report

An **ablation** takes one part out of a model, leaves everything else as it is, and measures what is lost. It is how you learn which of your ideas did the work. Add cells here for yours, and
leave their output in the notebook. If your entry has a setting `use_cache`, one row of your table would be:

```python
whole = project.score(entry, rules)
without = project.score(lambda text, alphabet: entry(text, alphabet, use_cache=False), rules)
project.compare(without, whole)
```

If your model draws random numbers, seed them, and try a second seed: the interval covers the luck of the sentences, but not the luck of training.

### Written question · Defend your entry

Write a report of 300 to 500 words, and a table. A classmate should be able to rebuild your entry from it. It is marked on its evidence and its honesty, and not on your score.

1. **The model.** What are its parts, how are they combined, and why did you choose them, given the budget?
2. **The ablation.** For the whole entry, and with each of at least two parts taken out in turn: the bits per character on dev, and the difference with its 95% interval.
3. **The verdict.** Which differences are more than luck? What does an interval here cover, and what does it leave out?
4. **A failure.** Describe one idea that did not pay, with its figure and your best explanation.
5. **A forecast.** Will your lead over the baselines be larger or smaller on the test text than on dev, and why?

Say what help you had, from people or from programs.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "report", "locked": false, "points": 14, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
Reports differ with their entries. A good one on the model entry would run as follows, with its figures in a table.

The entry mixes a 4-gram of words, a 7-gram of characters and a cache of the history's words. Words see far back for few counts, characters can spell what the
vocabulary lacks, and the cache knows the passage's topic. Within a word, each part's weight is multiplied by the probability that it gave the last character, so the
mixture is in effect one of whole words. A second cache catches long repeats. Counts were chosen over a network because they train in seconds.

The table takes out the characters, the updating of the weights and the caches in turn, and gives each difference from the whole with its paired interval. A part whose interval
includes 0 has not been shown to help, which is not to say that it does nothing. The intervals resample sentences. They leave out that sentences of one passage are
alike, and that the settings were chosen on these same sentences.

A cache of the last five characters made things worse: the training text already has far better counts for so short a context. The lead should shrink a little on test, since
the weights were tuned on dev and the baselines were not.

**Rubric.** Mark the evidence, and not the score. The saved cells should bear out the figures, and the model described should be the one handed in.

- 2 points: The model is described well enough to rebuild, and is the one handed in.
- 1 point: The choices are argued from the budget or from what each part can know.
- 3 points: An ablation takes out at least two parts, one at a time, with all else the same.
- 2 points: Each difference has a paired 95% interval, from code in the notebook.
- 2 points: The verdicts follow the intervals, and one thing that they leave out is named.
- 2 points: A failed idea is reported with its figure and a plausible cause.
- 2 points: The forecast reckons with having tuned on dev.
- -2 points: A figure or a claim is not borne out by the notebook.
### END SOLUTION
"""

# %% [markdown]
r"""
## 8. Handing in

Save the notebook, open *File ▸ New ▸ Terminal*, and audit the saved file. This reads it just as the grader will, so it also catches a helper whose cell you have deleted.

```
lmcourse audit 16_project.ipynb
```

Then hand in the `.ipynb` file, with any `.py` file that the audit names.

Whatever your score, you have now done what the field does: fixed a measure, built something, and tried hard to prove yourself wrong.

**Further reading**

- Kuhn and De Mori (1990), *A cache-based natural language model for speech recognition*.
- Goodman (2001), *A bit of progress in language modeling*, on how little of each trick's gain survives when they are combined.
- Mahoney (2005), *Adaptive weighing of context models for lossless data compression*. The best compressors are entries to this very contest.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done and what is left. It does not run the audit.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
