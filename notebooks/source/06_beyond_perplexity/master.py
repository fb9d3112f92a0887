# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 06 · Beyond perplexity: is it any use?

<!-- lecture: opening -->
You type *teh*, and your phone writes *the*. You say *recognise speech*, and it does not write *wreck a nice beach*. Behind both stands a language model, and
nobody who uses one has ever asked for its perplexity. In this notebook you will build a spelling corrector and a predictive keyboard, and see whether the
model with the best number really does the best job. Then we turn the question round, and ask whether what a model *writes* looks like what people write.

By the end of this notebook you will be able to

- combine a language model with other evidence, by Bayes' rule;
- measure a model by a task, against a baseline;
- compare generated text with real text, and tell a real gap from chance;
- say what predicting text does not teach a model.

**Time:** a little over two hours, and a quarter of an hour more for the optional end of section 5. **You need:** notebook 05.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import math
from collections import Counter

import numpy as np

import lmcourse as lm
from lmcourse import EOS, UNK
from lmcourse.exercises import check
from lmcourse.tasks import reranking

# %% tags=["demo"]
from functools import cache, partial

import matplotlib.pyplot as plt
from tqdm.auto import tqdm

from lmcourse import characters, text_statistics, vocabulary, widgets
from lmcourse.corpora.word_lists import load_homophones, load_misspellings
from lmcourse.exercises.stand_ins import yours
from lmcourse.tasks import autocomplete, homophones, spelling
from lmcourse.tasks.edits import Lexicon

widgets.use_course_style()
corpus = lm.load_corpus("sotu")
vocab = lm.Vocabulary.from_sentences(corpus.train, min_count=2)
trigram = lm.NGramLM(corpus.train, order=3, smoothing=lm.KneserNey(), vocab=vocab)
models = {
    "unigram": trigram.refit(order=1, smoothing=lm.MLE()),
    "add-one bigram": trigram.refit(order=2, smoothing=lm.AddAlpha(1)),
    "add-one trigram": trigram.refit(smoothing=lm.AddAlpha(1)),
    "Kneser-Ney trigram": trigram,
}

# %% [markdown]
r"""
## 1. The noisy channel

<!-- lecture: by_or_buy -->
A speech recogniser hears something that could be *by it* or *buy it*. The sound fits *by it* slightly better, but
*buy it* is far likelier as a sentence. How should it weigh the two kinds of evidence?

Somebody means a sentence $w_{1:\ell}$. It passes through a **channel** that garbles it, such as a microphone or a pair of clumsy thumbs, and we observe $o$.
"""

# %% [markdown]
r"""
<!-- lecture: noisy_channel -->
![The language model produces the meant sentence, buy it. The channel turns that into the observed sound. We work backwards from the sound: each candidate gets a channel log probability and a language model log probability, by it −1 and −6, buy it −2 and −3. The sums are −7 and −5, so buy it wins.](diagram:noisy_channel)
"""

# %% [markdown]
r"""
The top row is what happened, and the bottom row is how we undo it. Which sentence was meant? By Bayes' rule,

<!-- lecture: bayes -->
$$P(w_{1:\ell} \mid o) = \frac{P(o \mid w_{1:\ell})\; P(w_{1:\ell})}{P(o)}.$$

$P(o \mid w_{1:\ell})$ is the **channel model**: if they meant this sentence, how likely is this sound, or this typing? $P(w_{1:\ell})$ is the language model: how likely are they to have meant it at all? The denominator is
the same for every candidate sentence, so we can rank them without it. The split is useful because the two models learn from different data. Recordings with transcripts are scarce, and plain text is not.

In practice we work with logs, and give the language model a weight $\lambda$, tuned on dev, because neither model is as reliable as it believes. Unlike the mixture weight of notebook 05, this $\lambda$ may exceed 1.

<!-- lecture: score -->
$$\text{score}(w_{1:\ell}) = \log P(o \mid w_{1:\ell}) + \lambda \log P(w_{1:\ell}).$$

The picture has $\lambda = 1$, and the language model overrules the ear. With $\lambda = 0.25$, the ear wins.

<!-- lecture: weight_table -->
| | *by it* | *buy it* |
|---|---|---|
| channel | −1 | −2 |
| language model | −6 | −3 |
| score, with $\lambda = 1$ | −7 | **−5** |
| score, with $\lambda = 0.25$ | **−2.5** | −2.75 |

Sorting another system's candidates in this way is called **reranking**.

### Exercise 1 · Rerank

Write `rerank(candidates, log_prob, weight)`. Each candidate is a pair of a list of words and its channel log probability, and `weight` is $\lambda$. In this notebook we score whole sentences, so the
language model is passed in as `log_prob(words)`, which returns a sentence's log probability. It is finite. Return a new list of pairs
`(words, score)`, with the highest score first. Candidates with equal scores keep their order. The list may be empty.

For example, this is `[(["buy", "it"], -5.0), (["by", "it"], -7.0)]`:

```python
rerank([(["by", "it"], -1.0), (["buy", "it"], -2.0)], lambda words: -3 if "buy" in words else -6, 1)
```
"""


# %% nbgrader={"grade": false, "grade_id": "rerank", "locked": false, "schema_version": 3, "solution": true, "task": false}
def rerank(candidates, log_prob, weight):
    ### BEGIN SOLUTION
    scored = [(words, channel + weight * log_prob(words)) for words, channel in candidates]
    return sorted(scored, key=lambda pair: pair[1], reverse=True)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "rerank-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("rerank", rerank)

# %% nbgrader={"grade": true, "grade_id": "rerank-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `rerank` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(4, longest=12)
real = {" ".join(sentence): -3.0 * len(sentence) for sentence in text}
hidden.compare(
    "rerank",
    rerank,
    edge_cases=[
        ([], {}, 1),
        ([(["x"], -3.0), ([], -1.0)], {"x": -1.0, "": -9.0}, 0),
        ([(["y"], -1.0), (["z"], -3.0), (["x"], -1.0)], {"x": -2.0, "y": -2.0, "z": -1.0}, 2),
    ],
    random_cases=hidden.random_cases("rerank", 10),
    real_text=[([(sentence, -1 - n / 8) for n, sentence in enumerate(text)], real, 0.5)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Here is the trigram model at work on three lists. We made up the candidates and their channel log probabilities: two lists from a speech recogniser, and one from a word-by-word
translator, for the Dutch *wij moeten onze kinderen helpen*. Each channel prefers the wrong sentence.
"""

# %% tags=["demo"]
mine = yours(rerank=rerank)
lists = [
    {
        "we need piece in the middle east .": -2.0,
        "we need peace in the middle east .": -2.3,
        "we knead peas in the middle east .": -2.6,
    },
    {
        "we must our children help .": -1.0,
        "we must help our children .": -2.5,
        "we have to help our children .": -3.5,
    },
    {"i ask you to night .": -1.5, "i ask you tonight .": -1.8, "eye ask you tonight .": -1.9},
]


def show_ranking(offered, log_prob):
    candidates = [(text.split(), channel) for text, channel in offered.items()]
    print("  score  channel")
    for words, total in mine.rerank(candidates, log_prob, 1):
        print(f"{total:7.1f}  {offered[' '.join(words)]:7.1f}   {' '.join(words)}")
    print()


for offered in lists:
    show_ranking(offered, trigram.log_prob)

# %% [markdown]
r"""
The model knows nothing about sound or about Dutch. It only knows what English tends to look like, and that is enough to mend the word order of the second list and the spelling of the third.

But look at the first: *we knead peas*! Neither *knead* nor *peas* is in the vocabulary, so the model scores them as UNK UNK. That is the probability of *any* two unknown words, and it beats that of *these* two known ones. It is the
cheat of notebook 05, and here it gives a wrong answer. The cure is the same: an unknown word must pay for its spelling.
"""

# %% tags=["demo"]
mine = yours(rerank=rerank)
unknown_words = characters.UnknownWords(vocab)


@cache
def spelling_log_prob(word):
    return 0 if word in vocab else unknown_words.log_probs([word])[0]


def with_spelling(words, model=trigram):
    return model.log_prob(words) + sum(map(spelling_log_prob, words))


show_ranking(lists[0], with_spelling)


# %% tags=["demo", "claim"]
def winner(offered, log_prob):
    best = reranking.rerank([(t.split(), c) for t, c in offered.items()], log_prob)[0][0]
    return list(offered).index(" ".join(best))


assert [winner(offered, trigram.log_prob) for offered in lists] == [2, 1, 1]
assert [winner(offered, with_spelling) for offered in lists] == [1, 1, 1]
assert "knead" not in vocab and "peas" not in vocab

# %% [markdown]
r"""
## 2. A spelling corrector

<!-- lecture: edits -->
For typing we can write the channel model ourselves. An **edit** inserts, deletes or changes one letter, or swaps two neighbours. Suppose that each edit happens with a small probability $\varepsilon$,
such as 0.001. Then a word that is $n$ edits away from what was typed has a channel probability in proportion to $\varepsilon^n$. We keep $\lambda = 1$, so its score is

<!-- lecture: typo_score -->
$$n \log \varepsilon + \log P(\text{the sentence with that word in place}).$$

Take *on teh mat*. Both *the* and *ten* are one edit from *teh*, so the channel cannot choose, and the language model decides. *They* is two edits away, so it starts $\log 1000 \approx 6.9$
nats behind, and wins only if it makes the sentence a thousand times as likely.
"""

# %% [markdown]
r"""
<!-- lecture: mending -->
![Three candidates for teh in on teh mat, with made-up log probabilities. The: one edit, −6.9, and language model −9, for a total of −15.9. Ten: −6.9 and −14, for −20.9. They: two edits, −13.8, and −13, for −26.8. The wins.](diagram:mending_a_typo)
"""

# %% [markdown]
r"""
We score the *whole* sentence. An N-gram model looks only to the left, but the candidate is the context of the
words after it, so they have a say too.

### Exercise 2 · Correct a word

Write `correct_word(sentence, position, edits, log_prob, edit_prob)`. The typo is `sentence[position]`, and `edits` is a dictionary from each candidate word to its number of edits, with at least one entry. `log_prob`
takes a whole sentence as a list of words and gives a natural log, and `edit_prob` is $\varepsilon$. Return the candidate with the highest score. If several tie, return the first in alphabetical order. Put each candidate into a copy of `sentence`, and not into the list that you were given.

For example, `correct_word(["on", "teh", "table"], 1, {"ten": 1, "the": 1}, trigram.log_prob, 0.001)` is `"the"`.
"""


# %% nbgrader={"grade": false, "grade_id": "correct_word", "locked": false, "schema_version": 3, "solution": true, "task": false}
def correct_word(sentence, position, edits, log_prob, edit_prob):
    ### BEGIN SOLUTION
    def score(word):
        mended = sentence[:position] + [word] + sentence[position + 1 :]
        return edits[word] * math.log(edit_prob) + log_prob(mended)

    return max(sorted(edits), key=score)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "correct_word-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("correct_word", correct_word)

# %% nbgrader={"grade": true, "grade_id": "correct_word-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `correct_word` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(3)
hidden.compare(
    "correct_word",
    correct_word,
    edge_cases=[
        (["q"], 0, {"z": 1, "y": 1, "x": 2}, [], 0.5),
        (["q", "w"], 0, {"x": 1, "y": 1}, ["y w"], 0.001),
        (["q", "w", "q"], 2, {"x": 1, "y": 1, "z": 1}, ["w y", "z w"], 0.001),
        (["w", "q"], 1, {"q": 0, "x": 1}, ["w x"], 0.01),
        (["w", "q"], 1, {"q": 0, "x": 1}, ["w x"], 0.05),
    ],
    random_cases=hidden.random_cases("correct_word", 12),
    real_text=[
        ([*s[:2], "qq", *s[3:]], 2, {"!!": 1, s[2]: 2}, [" ".join(s[1:3]), " ".join(s[2:4])], 0.001)
        for s in text
    ],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Add a search for candidates, and that is a spelling corrector. We offer it the ten nearest known words, up to two edits away, with the commonest first among equals. The typed word is a candidate too, as it might be a real word that we lack. Put your own clumsiest typing into the last line. Only unknown words are checked, so *form* for *from* slips through.
"""

# %% tags=["demo"]
mine = yours(correct_word=correct_word)
lexicon = Lexicon(word for word in vocab if word.replace("'", "").isalpha())


@cache
def candidates_for(typed):
    edits = lexicon.near(typed, 2)
    best = sorted(edits, key=lambda word: (edits[word], vocab.index(word)))[:10]
    return {typed: 0} | {word: edits[word] for word in best}


def autocorrect(text):
    words = lm.tokenise(text)
    for at, word in enumerate(words):
        if word.isalpha() and word not in vocab:
            words[at] = mine.correct_word(words, at, candidates_for(word), with_spelling, 0.001)
    print(f"{text}\n→ {' '.join(words)}   ({mine.whose})\n")


autocorrect("We need a new wat of life.")
autocorrect("We fought a world wat.")
autocorrect("We must protcet our chidren and ther futrue.")

# %% tags=["demo", "claim"]
for context, meant in [("we need a new wat of life .", "way"), ("we fought a world wat .", "war")]:
    words = context.split()
    assert mine.correct_word(words, 4, candidates_for("wat"), with_spelling, 0.001) == meant
example = ["on", "teh", "table"], 1, {"ten": 1, "the": 1}, trigram.log_prob, 0.001
assert mine.correct_word(*example) == "the"
assert "form" in vocab

# %% [markdown]
r"""
One typo became two different words, because the sentence had a say. Now a real test, on mistakes that people make, from the list that the `codespell` tool has collected. We plant one in each of some held-out
sentences. The corrector is told where it is, so this measures choosing and not detecting.
"""

# %% tags=["demo"]
mine = yours(correct_word=correct_word)
typos = spelling.plant_typos(corpus.dev[::6], load_misspellings(vocab), np.random.default_rng(0))


def mend(typo, model):
    edits = candidates_for(typo.sentence[typo.position])
    log_prob = partial(with_spelling, model=model)
    return mine.correct_word(typo.sentence, typo.position, edits, log_prob, 0.001)


guesses = {
    name: [mend(typo, model) for typo in typos]
    for name, model in tqdm(models.items(), "Correcting", leave=False)
}
mended = {name: np.mean([g == t.meant for g, t in zip(guesses[name], typos)]) for name in models}
mended_by = mine.whose
for name in ("unigram", "Kneser-Ney trigram"):
    print(f"With the {name}, {mended_by} mends {mended[name]:.0%} of {len(typos)} typos.")
print()

print(f"{'typed, in context':>42}   {'unigram':12} {'trigram':12} meant")
pairs = zip(typos, guesses["unigram"], guesses["Kneser-Ney trigram"])
for typo, by_unigram, by_trigram in [row for row in pairs if row[1] != row[2]][:8]:
    around = " ".join(typo.sentence[max(typo.position - 2, 0) : typo.position + 3])
    print(f"{around:>42}   {by_unigram:12} {by_trigram:12} {typo.meant}")

# %% [markdown]
r"""
Those are the first cases on which the two disagree. The unigram model weighs only how common a word is and how many edits it needs. Now and then it leaves a typo standing, as an unknown word.

## 3. A predictive keyboard

Autocomplete is the next-word distribution with one more piece of evidence: the letters typed so far. They rule out every word that starts differently, and leave the order of the rest as it was.

### Exercise 3 · Complete a word

Write `top_completions(next_words, prefix, k)`, where `next_words` is a dictionary from tokens to probabilities. Return a list of the `k` likeliest words that start with `prefix`, likeliest first, or
of all of them if there are fewer. Equally likely words go in alphabetical order. Never offer EOS, UNK or a word of probability 0. The prefix may be empty, and `k` may be 0.

For example, `top_completions({"we": 0.4, "to": 0.1, "the": 0.4, "that": 0.1}, "t", 2)` is `["the", "that"]`.
"""


# %% nbgrader={"grade": false, "grade_id": "top_completions", "locked": false, "schema_version": 3, "solution": true, "task": false}
def top_completions(next_words, prefix, k):
    ### BEGIN SOLUTION
    words = [
        word
        for word, p in next_words.items()
        if word.startswith(prefix) and p > 0 and word not in (EOS, UNK)
    ]
    return sorted(words, key=lambda word: (-next_words[word], word))[:k]
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "top_completions-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("top_completions", top_completions)

# %% nbgrader={"grade": true, "grade_id": "top_completions-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `top_completions` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(10)
real = lm.NGramLM(text, 1).next_words()
hidden.compare(
    "top_completions",
    top_completions,
    edge_cases=[
        ({"x": 1.0}, "x", 0),
        ({EOS: 0.4, UNK: 0.4, "<": 0.2}, "<", 2),
        ({"xz": 0.25, "yx": 0.5, "xy": 0.25, "x": 0.0}, "x", 5),
    ],
    random_cases=hidden.random_cases("top_completions", 12),
    real_text=[(real, prefix, 3) for prefix in ("", "t", text[0][1][:2])],
)
### END HIDDEN TESTS

# %% tags=["demo"]
mine = yours(top_completions=top_completions)
keyboards = {name: models[name] for name in ("Kneser-Ney trigram", "unigram")}
widgets.live_autocomplete(keyboards, top_completions=mine.top_completions)

# %% [markdown]
r"""
How good is a keyboard? Ask what it is for: count the keys. Imagine a typist who looks at the suggestions before every letter, and takes the right word as soon as it is among them. Taking it costs one
key, which also adds the space. If it never comes, she types all the letters and then the space. Either way, a word costs the letters that she typed, plus one.
"""

# %% [markdown]
r"""
<!-- lecture: typing -->
![Typing we must. We is on offer at once, and costs one key. Must is not on offer, so she types m. Then it is, and she takes it. That is 3 keys, against 8 without help.](diagram:typing_with_help)
"""

# %% [markdown]
r"""
Here *we must* costs 3 keys in place of 8, so she has saved 5/8 of the work.

### Exercise 4 · Count the keystrokes

Write `keystrokes(sentence, suggest)`, which returns the number of keys that this typist presses. `suggest(history, prefix)` returns the list of words on offer, where `history` is the list or tuple of the words before this one,
and `prefix` is the part of this word that she has typed, `""` at first. There is no key for EOS, so the empty sentence costs 0.

For example, `keystrokes(["we", "must"], lambda history, prefix: ["must"] if prefix == "m" else ["we"])` is 3.
"""


# %% nbgrader={"grade": false, "grade_id": "keystrokes", "locked": false, "schema_version": 3, "solution": true, "task": false}
def keystrokes(sentence, suggest):
    ### BEGIN SOLUTION
    keys = 0
    for i, word in enumerate(sentence):
        typed = 0
        while typed < len(word) and word not in suggest(sentence[:i], word[:typed]):
            typed += 1
        keys += typed + 1
    return keys
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "keystrokes-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("keystrokes", keystrokes)

# %% nbgrader={"grade": true, "grade_id": "keystrokes-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `keystrokes` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(3, longest=15)
hidden.compare(
    "keystrokes",
    keystrokes,
    edge_cases=[
        (["xyz"], {"xyz": ["xyz"]}),
        (["xyz", "xyz"], {"xyz ": ["q", "xyz"], "xy": ["xyz"]}),
        (["xyzw"], {"x": ["xyzw"], "xyz": ["xyzw"]}),
        (["x", "yy"], {"": ["x"], "x ": ["y", "yyy"]}),
    ],
    random_cases=hidden.random_cases("keystrokes", 10),
    real_text=[
        (s, {" ".join([*s[:n], s[n][:1]]): [s[n]] for n in range(0, len(s), 2)}) for s in text
    ],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Together, your two functions are a keyboard with three suggestions, and its typist. The next cell shows in capitals the letters that she has to type.
"""

# %% tags=["demo"]
mine = yours(top_completions=top_completions, keystrokes=keystrokes)
message = lm.tokenise("The state of our union is strong, but my homework is late.")


def cost_of(word, next_words):
    def suggest(history, prefix):
        return mine.top_completions(next_words, prefix, 3)

    return int(mine.keystrokes([word], suggest))


for name, model in keyboards.items():
    costs = [cost_of(word, model.next_words(message[:at])) for at, word in enumerate(message)]
    typed = [word[: cost - 1].upper() + word[cost - 1 :] for word, cost in zip(message, costs)]
    print(f"{name:>18}: {' '.join(typed)}   {sum(costs)} keys ({mine.whose})")
print(f"{'no help':>18}: {' '.join(message).upper()}   {len(' '.join(message)) + 1} keys")

# %% [markdown]
r"""
## 4. Does lower perplexity win?

We now have two jobs for the extrinsic evaluation that notebook 05 asked for, and a third comes cheap. Words such as *to*, *too* and *two* sound alike, so a speech recogniser must leave the choice entirely to its language model. We take such sets from
the CMU Pronouncing Dictionary, and ask the model to choose each time that one occurs in held-out text. For speed, the keyboard's suggestions now come from our code.
"""

# %% tags=["demo"]
widgets.ask("worse_but_better")

# %% tags=["demo"]
mine = yours(keystrokes=keystrokes)
sound_alikes = load_homophones(vocab)


def keys_saved(model, text):
    suggest = autocomplete.suggester(model, 3)  # a quicker `top_completions`, on arrays
    pressed = sum(mine.keystrokes(sentence, suggest) for sentence in text)
    return 1 - pressed / sum(len(word) + 1 for sentence in text for word in sentence)


results = {}
for name, model in tqdm(models.items(), "Measuring", leave=False):
    results[name] = {
        "perplexity": lm.perplexity(model, corpus.dev),
        "% of typos mended": 100 * mended[name],
        "% of sound-alikes right": 100
        * homophones.homophone_accuracy(model, corpus.dev[::4], sound_alikes),
        "% of keys saved": 100 * keys_saved(model, corpus.dev[::40]),
    }

ranking = sorted(results, key=lambda name: -results[name]["perplexity"])
fig, axes = plt.subplots(1, 4, figsize=(9.2, 2.9), sharey=True)
for ax, measure, colour in zip(axes, results["unigram"], ["C1", "C0", "C0", "C0"]):
    values = [results[name][measure] for name in ranking]
    ax.bar_label(ax.barh(ranking, values, color=colour), fmt="%.0f", padding=2)
    ax.set(xlim=(0, 1.3 * max(values)), xticks=[], xlabel=measure)
    ax.grid(visible=False)
axes[0].set_title("Lower is better")
axes[1].set_title("Higher is better")
axes[1].set_xlabel(f"% of typos mended\n({mended_by})")
axes[3].set_xlabel(f"% of keys saved\n(our suggestions,\ncounted by {mine.whose})")
plt.show()

# %% tags=["demo", "claim"]
from tests.support.stated import assert_table

assert_table("06", "results", {name: row.values() for name, row in results.items()})
assert ranking == ["add-one trigram", "add-one bigram", "unigram", "Kneser-Ney trigram"]
assert (
    450 < results["unigram"]["perplexity"] < 550
    and 650 < results["add-one bigram"]["perplexity"] < 750
)
for task in list(results["unigram"])[1:]:
    assert max(results, key=lambda name: results[name][task]) == "Kneser-Ney trigram", task
    assert results["add-one bigram"][task] > results["unigram"][task], task
assert results["add-one bigram"]["% of typos mended"] > results["unigram"]["% of typos mended"] + 8
assert results["unigram"]["% of sound-alikes right"] > 90
assert results["add-one trigram"]["perplexity"] > 6 * results["unigram"]["perplexity"]
beats_unigram = [results["add-one trigram"][task] > low for task, low in results["unigram"].items()]
assert beats_unigram[1:] == [True, False, False]

# %% [markdown]
r"""
<!-- lecture: results -->
| model | perplexity | typos mended | sound-alikes right | keys saved |
|---|---|---|---|---|
| unigram | 496 | 75% | 94% | 44% |
| add-one bigram | 688 | 88% | 95% | 49% |
| add-one trigram | 3,372 | 83% | 79% | 39% |
| Kneser-Ney trigram | 106 | 91% | 99% | 54% |

There are four lessons here.

<!-- lecture: lessons -->
- **Perplexity is a good guide.** The model with the lowest does best at all three tasks. And it is cheap: one number, with no system to build.
- **It is not the task.** The add-one bigram has a worse perplexity than the unigram, and yet mends far more typos and saves more keys. Perplexity asks for the right *probabilities*. These tasks mostly need the right *order* among a few words.
- **Tasks can disagree.** The add-one trigram has by far the worst perplexity, over six times the unigram's. It still mends more typos than the unigram, but it loses at the other two tasks. So measure the task that you care about.
- **Always have a baseline.** An accuracy in the high nineties on sound-alikes seems superb, until you see that the unigram model, which always picks the commonest spelling, gets over 90.

These are small samples, of a few hundred typos and a few dozen typed sentences, so do not trust a gap of a point or two. You know from notebook 05 how to find out.

## 5. Does it write like a president?

<!-- lecture: variability -->
So far the model has only judged text that we gave it. A good model should also *produce* text like the real thing.
How do we check that? We cannot compare a sample with the right answer, because there is none. Ask ten people to finish
*we must*, and you get ten good sentences. This **variability** is part of language, and a good model has it too.

<!-- lecture: statistic -->
So we compare many generated sentences with many real ones. We pick a **statistic**, a number that can be computed
from a text, and see whether it comes out alike in both.

### Are the sentences the right length?

The simplest statistic of a sentence is its length.
"""

# %% tags=["demo"]
widgets.ask("unigram_lengths")

# %% [markdown]
r"""
We draw 400 sentences from each of three models, and plot their lengths over those of the training text. The
question is whether each model has captured the text that it learnt from.
"""

# %% tags=["demo"]
SIZE = 400
rng = np.random.default_rng(0)
generators = {
    "unigram": models["unigram"],
    "MLE trigram": trigram.refit(smoothing=lm.MLE()),
    "Kneser-Ney trigram": trigram,
}
generated = {
    name: [model.sample(rng) for _ in tqdm(range(SIZE), name, leave=False)]
    for name, model in generators.items()
}
for name, text in generated.items():
    print(f"{name:>18}:", " ".join(next(s for s in text if 10 <= len(s) <= 16)))
train = vocabulary.replace_unknown(corpus.train, vocab)

edges = np.arange(0, 80, 5)


def percent_by_length(text):
    lengths = np.array([len(sentence) for sentence in text])
    return 100 * np.histogram(np.minimum(lengths, 70), edges)[0] / len(text)


fig, axes = plt.subplots(1, 3, figsize=(9.2, 3), sharey=True)
for ax, (name, text) in zip(axes, generated.items()):
    ax.stairs(percent_by_length(text), edges, fill=True, label="generated")
    ax.stairs(percent_by_length(train), edges, color="black", linewidth=1.5, label="training text")
    ax.set(title=name, xlabel="length", xticks=[0, 20, 40, 70], xticklabels=[0, 20, 40, "70+"])
axes[0].set_ylabel("% of sentences")
axes[-1].legend()
plt.show()

# %% tags=["demo", "claim"]
assert percent_by_length(generated["unigram"]).argmax() == 0
assert edges[percent_by_length(train).argmax()] == 15
for text in generated.values():
    assert percent_by_length(text)[:2].sum() > 2 * percent_by_length(train)[:2].sum()
    assert percent_by_length(text)[10:].sum() > 2 * percent_by_length(train)[10:].sum()

# %% [markdown]
r"""
Real lengths rise to a hump at 15 to 20 tokens, and then fall. The unigram model's are highest at the very start. The
trigram models do better, but they too write too many very short sentences and too many very long ones. They cannot
count: they stop when the last two tokens sound like an ending, whether five tokens have gone by or fifty.

Let us put a number on such a mismatch. Say that one text has sentences of lengths 1 and 2, and another of lengths
1, 1, 1 and 3.
"""

# %% [markdown]
r"""
<!-- lecture: moving -->
![The first text has shares of 1/2, 1/2 and 0 for the lengths 1, 2 and 3. The second has 3/4, 0 and 1/4. To turn one into the other, a quarter moves from length 2 to length 1, and a quarter to length 3.](diagram:moving_the_mass)
"""

# %% [markdown]
r"""
To turn the first text's shares into the second's, we must move half of the mass. The shares differ by 1/4, 1/2 and 1/4, which add up to 1. That is
twice what moves, because mass is counted both where it leaves and where it arrives. The mass that
must move is the **total variation distance**,

<!-- lecture: total_variation -->
$$\text{TV}(p, q) = \tfrac12 \sum_\ell |p(\ell) - q(\ell)|,$$

where $p(\ell)$ and $q(\ell)$ are the two texts' shares of the length $\ell$. It is 0 if the distributions are equal,
and 1 if they have nothing in common.

### Exercise 5 · The distance between lengths

Write `length_distance(first, second)`, which takes two texts and returns the total variation distance between their distributions of sentence length. Each text has at least one sentence, and they need not have equally many. A sentence's
length is its number of tokens, without EOS, and may be 0.

For example, `length_distance([["a"], ["a", "a"]], [["a"], ["a"], ["a"], ["a", "a", "a"]])` is 0.5.
"""


# %% nbgrader={"grade": false, "grade_id": "length_distance", "locked": false, "schema_version": 3, "solution": true, "task": false}
def length_distance(first, second):
    ### BEGIN SOLUTION
    p, q = Counter(map(len, first)), Counter(map(len, second))
    return sum(abs(p[n] / len(first) - q[n] / len(second)) for n in set(p) | set(q)) / 2
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "length_distance-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("length_distance", length_distance)

# %% nbgrader={"grade": true, "grade_id": "length_distance-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `length_distance` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(30, longest=20)
hidden.compare(
    "length_distance",
    length_distance,
    edge_cases=[([[]], [[], []]), ([[]], [["x"]]), ([["x"], [], ["y"]], [["x"] * 300, ["z"], []])],
    random_cases=hidden.random_cases("length_distance", 10),
    real_text=[(text[:13], text[13:])],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
<!-- lecture: chance -->
Two samples differ even when they come from the same source, so a distance means nothing by itself. Once more we need
a baseline. We draw 400 *real* sentences, measure their distance from the whole training text, and repeat that a
hundred times. The grey band is the range of the results.
"""

# %% tags=["demo"]
mine = yours(length_distance=length_distance)
real_samples = [[train[i] for i in rng.integers(len(train), size=SIZE)] for _ in range(100)]
by_chance = [mine.length_distance(sample, train) for sample in real_samples]
distances = {name: mine.length_distance(text, train) for name, text in generated.items()}

fig, ax = plt.subplots(figsize=(7.2, 2.8))
ax.axvspan(
    min(by_chance), max(by_chance), color="grey", alpha=0.25, label="100 samples of real text"
)
ax.plot(list(distances.values()), list(distances), "o", markersize=9)
ax.set(xlim=(0, 0.4), ylim=(-0.6, 2.6), xlabel="distance from the training text's lengths")
ax.set_title(f"How much of the gap is chance? ({mine.whose})")
fig.legend(loc="outside lower right")
plt.show()

# %% tags=["demo", "claim"]
assert min(by_chance) > 0.08 and 0.4 > distances["unigram"] > max(by_chance) + 0.05
assert all(
    distances["unigram"] > distances[name] > max(by_chance) for name in generators if "tri" in name
)
assert distances["Kneser-Ney trigram"] > distances["MLE trigram"] - 0.02
assert 23 < 1 / models["unigram"].prob(EOS) < 25

# %% [markdown]
r"""
A perfect model would land in the grey band, and not at 0. All three are well outside it, the unigram furthest. And
Kneser-Ney, our best model by perplexity, does no better here than the unsmoothed trigram. Smoothing helps a model to
score new text, and is not meant to make its samples more like the old.

### Does it repeat itself?

In notebook 03, greedy decoding, which always takes the likeliest next token, went round in circles. Here it is with
the Kneser-Ney trigram. We start it from the first words of 400 real sentences, and cut it off at 40 tokens.
"""


# %% tags=["demo"]
def greedy_sentence(first_word):
    words = [first_word]
    while len(words) < 40:
        word = vocab.words[trigram.next_distribution(words).argmax()]
        if word == EOS:
            break
        words.append(word)
    return words


first_words = [sentence[0] for sentence in real_samples[1]]
from_word = {word: greedy_sentence(word) for word in set(first_words)}
generated["greedy trigram"] = [from_word[word] for word in first_words]
print("•", *greedy_sentence("we"))
print("•", *max(generated["greedy trigram"], key=len), "...")

# %% [markdown]
r"""
The second sentence is stuck in a loop, and its length alone would not tell us so. We need a statistic that looks for
repeats. The sentence *on and on and on* has four bigrams:

<!-- lecture: repeats -->
| bigram | *on and* | *and on* | *on and* | *and on* |
|---|---|---|---|---|
| met earlier? | no | no | yes | yes |

<!-- lecture: repeated_share -->
So its **repeated share** is 2/4. Add the sentence *on and off*, and there are two more bigrams. Neither is a repeat,
since each sentence starts afresh. As with perplexity we pool the sentences, so the text's share is 2/6.

### Exercise 6 · Catch the loops

Write `repeated_share(sentences, order)`, which returns the share of all the text's N-grams that have already occurred
earlier in their own sentence. Here an N-gram is a run of `order` words within a sentence, with no BOS or EOS, and
N-grams may overlap. The order is 1 or more. A sentence with fewer words than that has no N-grams. If the whole text
has none, return 0.

For example, `repeated_share([["on", "and", "on", "and", "on"], ["on", "and", "off"]], 2)` is `2/6`.

<details><summary>Hint</summary>

Use a set of tuples. If a sentence has four N-grams and two distinct ones, how many are repeats?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "repeated_share", "locked": false, "schema_version": 3, "solution": true, "task": false}
def repeated_share(sentences, order):
    ### BEGIN SOLUTION
    repeats = total = 0
    for sentence in sentences:
        ngrams = [tuple(sentence[i : i + order]) for i in range(len(sentence) - order + 1)]
        total += len(ngrams)
        repeats += len(ngrams) - len(set(ngrams))
    return repeats / total if total else 0.0
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "repeated_share-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("repeated_share", repeated_share)

# %% nbgrader={"grade": true, "grade_id": "repeated_share-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `repeated_share` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(8)
hidden.compare(
    "repeated_share",
    repeated_share,
    edge_cases=[
        ([], 1),
        ([["x"] * 7, [], ["x"], ["x"] * 4], 4),
        ([["x", "y"], ["x", "y"], ["y", "x"]], 2),
        ([["x", "yz", "xy", "z"]], 2),
    ],
    random_cases=hidden.random_cases("repeated_share", 10),
    real_text=[([*text, text[0] * 3], order) for order in (1, 3)],
)
### END HIDDEN TESTS

# %% tags=["demo"]
mine = yours(repeated_share=repeated_share)
repeats = {name: mine.repeated_share(text, 3) for name, text in generated.items()}
real_repeats = [mine.repeated_share(sample, 3) for sample in real_samples]

print(f"Trigrams that are repeats ({mine.whose})")
print(f"{'100 real samples':>18}: {min(real_repeats):6.2%} to {max(real_repeats):.2%}")
for name, share in repeats.items():
    print(f"{name:>18}: {share:6.2%}")

# %% tags=["demo", "claim"]
assert 0.3 < repeats["greedy trigram"] < 0.4 and max(real_repeats) < 0.01
assert all(repeats[name] < min(real_repeats) for name in generators)

# %% [markdown]
r"""
<!-- lecture: greedy -->
About a third of the greedy trigrams are repeats, against under 1% of the real ones. The three models that draw at
random miss in the other direction: they repeat *less* than the presidents do. A speaker may come back to a phrase on
purpose, and an N-gram model has forgotten that it used one.

Each statistic catches only some faults. The unigram model has the right mean length and never loops, and it writes
word salad. So a statistic can show that a model is wrong, but never that it is right.

### Optional: does it use the right words?

Two curves describe a text's choice of words. Both count types, the distinct words of notebook 01. The
**rank-frequency curve** gives the relative frequency of the commonest type, the second commonest, and so on. It is
the one that showed Zipf's law. The **type-token curve** shows how fast new types keep arriving as we read on. For
*we can we* it goes 1, 2, 2.

### Exercise 7 · The type-token curve (optional)

Write `type_token_curve(sentences)`. Read the text from its start, running on from each sentence into the next, and return a list with one entry for each token: the number of types so far, that token included. Do not add an EOS. The text, or any sentence, may be empty.

For example, `type_token_curve([["we", "can", "we"], ["we", "will"]])` is `[1, 2, 2, 2, 3]`.
"""


# %% nbgrader={"grade": false, "grade_id": "type_token_curve", "locked": false, "schema_version": 3, "solution": true, "task": false}
def type_token_curve(sentences):
    ### BEGIN SOLUTION
    seen, curve = set(), []
    for sentence in sentences:
        for word in sentence:
            seen.add(word)
            curve.append(len(seen))
    return curve
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "type_token_curve-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("type_token_curve", type_token_curve)

# %% nbgrader={"grade": true, "grade_id": "type_token_curve-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `type_token_curve` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "type_token_curve",
    type_token_curve,
    edge_cases=[([[], []],), ([["x"], ["x"], [], ["y", "x"]],)],
    random_cases=hidden.random_cases("type_token_curve", 8),
    real_text=[(hidden.real_sentences(8),)],
)
### END HIDDEN TESTS

# %% tags=["demo"]
mine = yours(type_token_curve=type_token_curve)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.4))
for name, text, style in [
    ("real text", real_samples[0], "k-"),
    ("unigram", generated["unigram"], "C0--"),
    ("greedy trigram", generated["greedy trigram"], "C1-."),
]:
    left.plot(mine.type_token_curve(text), style, label=name)
    shares = text_statistics.rank_frequency(text)
    right.loglog(range(1, len(shares) + 1), shares, style)
left.set(xlabel="tokens so far", ylabel="types so far", title=f"Type-token curve ({mine.whose})")
right.set(xlabel="rank", ylabel="relative frequency", title="Rank-frequency curve")
left.legend()
plt.show()


# %% tags=["demo", "claim"]
def types_after(text, tokens=3000):
    return text_statistics.type_token_curve(text)[tokens]


assert abs(types_after(generated["unigram"]) / types_after(real_samples[0]) - 1) < 0.1
assert types_after(generated["greedy trigram"]) < 0.4 * types_after(real_samples[0])

# %% [markdown]
r"""
Greedy decoding soon stops finding new types: it says the same few things again and again. The unigram model
follows both curves closely, since word frequencies are the one thing that it knows. The widget has the other models too.
"""

# %% tags=["demo"]
widgets.generated_against_observed(real_samples[0], generated)

# %% [markdown]
r"""
## 6. What the text does not teach

<!-- lecture: objective -->
Everything that our models know comes from one objective: to give the training text a high probability. What does that
leave out? We can find out with **minimal pairs**, two sentences that differ in just one word. They are equally long,
and all the words below are in the vocabulary, so any gap in log probability comes from that one change. We picked these
pairs to show what can go wrong. They do not measure how often it does.

### Likely is not true

<!-- lecture: texas -->
Which will the trigram model prefer, *Texas is a nation* or *Texas is a state*?
"""


# %% tags=["demo"]
def compare(first, second):
    """Print two sentences' log probabilities, and the lead of the first."""
    one, other = (trigram.log_prob(lm.tokenise(text)) for text in (first, second))
    print(f"{one:6.1f}   {first}\n{other:6.1f}   {second}")
    print(f"The first leads by {one - other:.2f} nats.\n")


compare("Texas is a nation.", "Texas is a state.")

# %% [markdown]
r"""
<!-- lecture: not_true -->
The false sentence wins. Presidents often say *a nation*, and by then the trigram model has forgotten *Texas*. A larger
model would get this pair right, but only because people write the truth about Texas more often than not. Nothing in
the objective mentions the world.

### Predicting is not understanding

<!-- lecture: taxes -->
Does *we raised taxes, and now they are* end in *higher* or in *lower*? And what about *we cut taxes, and now they are*?
Anybody who understands these sentences knows that the last word depends on the verb.
"""

# %% tags=["demo"]
compare("We raised taxes, and now they are higher.", "We raised taxes, and now they are lower.")
compare("We cut taxes, and now they are higher.", "We cut taxes, and now they are lower.")

# %% [markdown]
r"""
<!-- lecture: not_understanding -->
The model prefers *higher* both times, and by exactly the same amount, since the verb is outside its context. It gets
the first pair right with no idea of what a tax is. And yet it mends nine typos in ten. So doing well at a task does
not show understanding. Whether far better prediction comes to *require* understanding is an open argument.

### A corpus is not a language

Our corpus is twelve men on one formal occasion. In the first pair below, only the person changes. In the second, *we
was* is the ordinary form in many dialects of English.
"""

# %% tags=["demo"]
compare("He is a doctor.", "She is a doctor.")
compare("We were there.", "We was there.")
counts = Counter(word for sentence in corpus.train for word in sentence)
print(f"In the training text, 'he' occurs {counts['he']} times and 'she' {counts['she']}.")


# %% tags=["demo", "claim"]
def lead(frame, first, second):
    one, other = (lm.tokenise(frame.format(word)) for word in (first, second))
    assert all(word in vocab for word in one + other)
    return trigram.log_prob(one) - trigram.log_prob(other)


assert lead("Texas is a {}.", "nation", "state") > 0
raised = lead("We raised taxes, and now they are {}.", "higher", "lower")
assert raised > 0 and math.isclose(
    raised, lead("We cut taxes, and now they are {}.", "higher", "lower")
)
assert 18 < math.exp(lead("{} is a doctor.", "He", "She")) < 25
assert 60 < math.exp(lead("We {} there.", "were", "was")) < 80
assert round(results["Kneser-Ney trigram"]["% of typos mended"], -1) == 90
assert counts["he"] > 2 * counts["she"]
assert len({speech.president for speech in corpus.speeches}) == 12

# %% [markdown]
r"""
<!-- lecture: corpus -->
The model finds *he is a doctor* about 20 times as likely as *she is a doctor*, and *we were there* about 70 times as
likely as *we was there*. Those are facts about what presidents say, and not about doctors or about English.

Put such a model in a keyboard or a recogniser, and it will work worse for the people who are least like its training
text, and "correct" them towards the others. An average over held-out text from the same source cannot reveal that.

### Written question 1 · Would you ship it?

A company wants to put our Kneser-Ney trigram model in a phone keyboard for teenagers. Its evidence is the share of keys saved in section 4. Give two reasons why that figure may mislead them, one about the text and one about the way in which we counted keys. Then
describe an evaluation that would tell them more.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "would_you_ship_it", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
The figure was measured on presidents' speeches, the same kind of text as the model was trained on. Teenagers' messages have other words, spellings and languages, many of them outside the vocabulary and so never offered, and the saving would be much smaller.
Also, our typist is ideal: she never mistypes, reads every suggestion before every letter at no cost, and always takes the right one. Real people spend time looking, and miss suggestions. The company should measure on messages from its intended users, collected with
consent and held out by person, against a baseline such as its present keyboard or a unigram model. It should report the result for different groups of users and not only the mean, and ideally time real people as they type.

**Rubric.**

- 1 point: The test text is unlike the users' text.
- 1 point: An idealisation in the count of keys, such as free attention or no typos.
- 1 point: An evaluation on the intended users or their text, with a baseline, an interval or a breakdown by group.
### END SOLUTION
"""

# %% [markdown]
r"""
## 7. Who said it?

That a model takes on the voice of its training text can also be put to use. Train one model for each speaker, and
Bayes' rule tells us who is likeliest to have said something.

Say that speaker A's model gives *hi* probability 0.3, and B's gives it 0.1. Before we hear anything, we think the two
speakers equally likely. That belief is the **prior**. After one *hi*, we multiply the two, and divide by the total. That is our new belief, the **posterior**.

<!-- lecture: posterior_table -->
| | speaker A | speaker B |
|---|---|---|
| prior | 0.5 | 0.5 |
| probability of *hi* | 0.3 | 0.1 |
| their product | 0.15 | 0.05 |
| posterior: the product, over 0.2 | 0.75 | 0.25 |

With a prior of 0.1 for
A and 0.9 for B, it would take two *hi*s just to draw level. In general, for a speaker $a$,

<!-- lecture: posterior -->
$$P(a \mid \text{text}) = \frac{P(a)\; P_a(\text{text})}{\sum_b P(b)\; P_b(\text{text})},$$

where $P(a)$ is the prior, and $b$ runs over all the speakers. $P_a(\text{text})$ is the product of the probabilities
that the model of $a$ gives to the sentences of the text.

This time we want real probabilities and not only a ranking, so we must leave log space. But a page of text has a log probability in the thousands below 0, and `math.exp(-2000)` is 0. Finding the way round that is part of the exercise.

### Exercise 8 ★ · Who said it?

Write `who_said_it(sentences, models, prior)`. `models` maps each speaker to a function that takes one sentence and returns its natural log probability, which is finite. `prior` maps the same speakers to probabilities above 0. Return the
posterior, as a dictionary from speakers to probabilities. It must be right however low the log probabilities are. With no sentences, it equals the prior.

For example, this is about `{"A": 0.75, "B": 0.25}`:

```python
voices = {"A": lambda sentence: math.log(0.3), "B": lambda sentence: math.log(0.1)}
who_said_it([["hi"]], voices, {"A": 0.5, "B": 0.5})
```

<details><summary>Hint</summary>

Multiplying the top and the bottom of a fraction by the same number changes nothing. In log space, that is subtracting the same number from every speaker's score. Which number makes the largest term exactly 1?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "who_said_it", "locked": false, "schema_version": 3, "solution": true, "task": false}
def who_said_it(sentences, models, prior):
    ### BEGIN SOLUTION
    scores = {
        speaker: math.log(prior[speaker]) + sum(log_prob(sentence) for sentence in sentences)
        for speaker, log_prob in models.items()
    }
    highest = max(scores.values())
    weights = {speaker: math.exp(score - highest) for speaker, score in scores.items()}
    total = sum(weights.values())
    return {speaker: weight / total for speaker, weight in weights.items()}
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "who_said_it-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("who_said_it", who_said_it)

# %% nbgrader={"grade": true, "grade_id": "who_said_it-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `who_said_it` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

text = hidden.real_sentences(12)
real = {
    who: {" ".join(s): -cost * len(s) for s in text} for who, cost in [("A", 5.0), ("B", 5.004)]
}
hidden.compare(
    "who_said_it",
    who_said_it,
    edge_cases=[
        ([], {"A": {}, "B": {}}, {"B": 0.3, "A": 0.7}),
        ([["x"]], {"A": {"x": -3.0}}, {"A": 1.0}),
        (
            [["x"], []],
            {"A": {"x": -9000.0, "": -1.0}, "B": {"x": -10.0, "": -1.0}},
            {"A": 0.9, "B": 0.1},
        ),
        ([["x"]] * 3, {"A": {"x": -900.0}, "B": {"x": -900.5}}, {"B": 0.8, "A": 0.2}),
    ],
    random_cases=hidden.random_cases("who_said_it", 10),
    real_text=[(text, real, {"A": 0.4, "B": 0.6})],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
The next cell trains a bigram model for each of four presidents, on equally many sentences, and picks some lines from a held-out speech.
"""

# %% tags=["demo"]
speakers, held_out = {}, {}
for name in ["Dwight D. Eisenhower", "Ronald Reagan", "William J. Clinton", "Barack Obama"]:
    theirs = [speech for speech in corpus.speeches if speech.president == name]
    text = [s for speech in theirs if speech.split == "train" for s in speech.sentences]
    speakers[name] = lm.NGramLM(text[:1000], 2, lm.KneserNey(), vocab).log_prob
    held_out[name] = [s for speech in theirs if speech.split != "train" for s in speech.sentences]

even = {name: 1 / len(speakers) for name in speakers}
mystery = held_out["Ronald Reagan"][40:45]
for sentence in mystery:
    print("•", " ".join(sentence))

# %% tags=["demo", "claim"]
assert len(text) >= 1000
fives = [(name, lines[i : i + 5]) for name, lines in held_out.items() for i in range(0, 100, 5)]
scores = [(name, {who: sum(map(speakers[who], five)) for who in speakers}) for name, five in fives]
assert any(max(score.values()) > score[name] + 5 for name, score in scores)
for name, lines in held_out.items():
    assert max(speakers, key=lambda who: sum(map(speakers[who], lines[:60]))) == name

# %% [markdown]
r"""
Once your function passes, call `who_said_it(mystery, speakers, even)` in a cell of your own. Then give it other stretches of five sentences, from any speaker in `held_out`. Five often make it almost certain. Can you catch it being certain and wrong? The formula treats each
sentence as fresh evidence, though the sentences of one speech share their topic. And is it recognising the man, or his decade?

## What you have learnt

<!-- lecture: summary -->
- The noisy channel splits a problem in two: what was observed given what was meant, and what is likely to be meant. One language model then serves speech, translation and spelling.
- An extrinsic measure asks how well a job is done, and needs a baseline. It usually agrees with perplexity, but not always.
- Generated text is judged by its statistics, against the differences that chance alone gives. Matching one statistic proves little.
- A model learns what is likely in its corpus. That is not the same as what is true, or as how everybody speaks.

<!-- lecture: flaw -->
**The flaw.** To every model so far, two contexts share nothing unless they end in the same word. What it has learnt
about *are working* tells it nothing about *keep fighting*, though both end in *-ing*. All that smoothing can do is to
forget part of the context. [Notebook 07](07_log_linear.ipynb) stops counting, and starts to learn which features of a
history matter.

**Further reading**

- Kernighan, Church and Gale (1990), *A spelling correction program based on a noisy channel model*.
- Meister and Cotterell (2021), *Language model evaluation beyond perplexity*, on the statistics of generated text.
- Bender and Koller (2020), *Climbing towards NLU: on meaning, form, and understanding in the age of data*, for one side of the argument about understanding.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
