# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 00 · Start here

<!-- lecture: opening -->
Your phone guesses your next word. A chatbot does the same thing, over and over, until it has
written a page. Both run on a **language model**, and in this course you build one from nothing:
first by counting, and later by learning.

This notebook takes **ten minutes** and is not graded. It shows you how the others work: how to
run a cell, how to find out what is wrong with an answer, and how to hand in.

## 1. Cells

A notebook is a column of cells, some of text and some of code. Click the code cell below and
press **Shift+Enter** to run it. Every notebook begins with a set-up cell like this one.
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse as lm
from lmcourse.exercises import check

# %% [markdown]
r"""
It prints nothing, but the `[ ]` beside it now holds a number. While a cell is running you see
`[*]` there.

All the cells share one running Python, called the **kernel**. The kernel remembers what you have
run, in the order in which you ran it, and it forgets everything when you close JupyterLab. When
you come back, just run the cell that you want: the set-up and your answers above it are run first.
If you ever meet a `NameError` that makes no sense, choose *Run ▸ Run All Cells*. To stop a cell that runs for ever, press the ■ button in the toolbar.

## 2. The text that we will model

<!-- lecture: corpus -->
Most years since 1790, the president of the United States has reported to Congress on the state of
the union. The addresses from 1946 to 2016 are our **corpus**: our collection of text. The first
run of this cell takes a few seconds to prepare them.
"""

# %% tags=["demo"]
from lmcourse import widgets

corpus = lm.load_corpus("sotu")
print(corpus)
print(corpus.train[12020])

# %% [markdown]
r"""
A sentence is a list of lower-case words and punctuation marks. The speeches are divided in three.
Models learn from `corpus.train`. We try them out on `corpus.dev`, short for "development", which they
have not seen, and we keep `corpus.test` for final results.

<!-- lecture: content -->
> **A note on the content.** These are political speeches by a dozen men from one country. They
> argue for wars and policies that you may find wrong. In places, above all in the older addresses
> that some notebooks load for comparison, they are racist.
> A model repeats and recombines what it was trained on, so it may generate sentences that are
> offensive or false, and that nobody ever said. We use this text because it is real, in the public
> domain, and small enough for a laptop.

Here is a first taste: a model that guesses the next word by counting what the presidents said. You
will have built it yourself by the end of notebook 03.
"""

# %% tags=["demo"]
widgets.next_word_bars(corpus.train)

# %% [markdown]
r"""
## 3. A failure, on purpose

An exercise asks you for a function, and `check` tells you whether it is right. Here is a task:

> `relative_frequency(word, words)` returns the share of the list `words` that is `word`. In
> `["to", "be", "or", "not", "to", "be"]` the word `"be"` has relative frequency 2/6. If the list
> is empty, return `0.0`.

And here is a wrong answer. Run it, and read what comes back.
"""


# %% tags=["demo"]
def first_try(word, words):
    return words.count(word) / len(set(words)) if words else 0.0


check("relative_frequency", first_try)

# %% [markdown]
r"""
`check` tried the function on several inputs. It shows the smallest one that went wrong, what it
expected and what it got. If it recognises the mistake, it names it. If not, it tries small changes to
a copy of your code, and where one of them works it tells you which line to look at, and for what.
The mending is left to you. If your function loops for ever, `check` stops it after a few seconds.
Anything that you `print` during the failing call is shown too, which helps with debugging.

### Exercise · Relative frequency (practice)

Your turn. Replace the two placeholder lines below with a right answer, and leave the `def` line as
it is. Run your cell, and then the `check` cell after it. Each time you change your answer, run
both again.

<details><summary>Hint</summary>

Hints are folded away like this one, so that you can try without them first. What does `set` do
to a word that occurs twice?

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "relative_frequency", "locked": false, "schema_version": 3, "solution": true, "task": false}
def relative_frequency(word, words):
    ### BEGIN SOLUTION
    if not words:
        return 0.0
    return sum(1 for other in words if other == word) / len(words)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "relative_frequency-visible", "locked": true, "points": 0, "schema_version": 3, "solution": false, "task": false}
check("relative_frequency", relative_frequency)

# %% [markdown]
r"""
## 4. What else you will meet

**Questions to predict.** Commit to a guess before you read on. They are not graded, and a wrong
guess is the best way to remember the right answer. Try one. A *token* is a word or a punctuation mark.
"""

# %% tags=["demo"]
widgets.ask("commonest_token")

# %% tags=["demo", "claim"]
assert lm.Vocabulary.from_sentences(corpus.train).words[2:5] == ("the", ".", ",")
assert 0.045 < relative_frequency("the", [w for s in corpus.train for w in s]) < 0.06
assert len({speech.president for speech in corpus.speeches}) == 12

# %% [markdown]
r"""
**Hidden tests.** `check` stands for a quarter of an exercise's points. The rest come from tests
that run when your notebook is graded, on other inputs: edge cases, random ones and a few dozen real
sentences. They ask for nothing that the task does not state. You may return a tuple for a list, or a
`Counter` for a dictionary.

**One rule for every exercise.** Your function must leave its arguments unchanged: if you need to alter a
list or a table, alter a copy. The tests check this even where a task does not repeat it. The few exercises that must change an argument, such as training loops, say so.

**Written questions.** Click the dashed box that says YOUR ANSWER HERE, type a few sentences in
its place, and press Shift+Enter. A person marks these.

<!-- lecture: own_code -->
**Your code does the work.** The demonstrations take your answers, build a model of them and set it to
work on the speeches. A banner says whose code is running. If an answer is blank, wrong or very slow,
ours stands in for it, so an exercise that defeats you breaks nothing further down.

**The `lmcourse` package.** In an answer you may call your earlier answers, or our
version of an *earlier* exercise. Calling our version of the *same* exercise earns nothing, and
`check` will say so. The package is written to be read, but you will learn more if you read it
afterwards. One exercise in each notebook, marked ★, has no version in it at all.

**Your own cells.** Add as many as you like, for helpers, imports and experiments. An answer may use
anything that a cell above it defines. If it passes here but would fail when graded, say because you
have deleted the cell with its helper, `check` tells you at once.

### What is coming

<!-- lecture: time -->
Each notebook takes two to three hours, without its optional parts, and each builds on the
last. To start, you need only Python and basic probability. Three more tools come in along the way.

<!-- lecture: course -->
| Notebooks | What you build | New tool |
|---|---|---|
| 01 to 04 | Models that count | |
| 05 and 06 | Ways to judge a model | **numpy** |
| 07 and 08 | Models that learn, up to a first neural network | **calculus** |
| 09 to 12 | Recurrent networks, word embeddings and Transformers | **torch** |
| 13 to 15 | A GPT of your own, a modern model from the inside, and an assistant | |
| 16 | A project: the best model that you can make, within a budget | |

Up to 04, your answers use only lists and dictionaries. numpy is the library for arrays of numbers. Of
calculus you need only derivatives, with vectors and matrices. torch, or PyTorch, works out derivatives
for you. Notebooks 12, 14 and 15 download small models, about 1.2 GB in all. You can start the project after 08.

Each tool is introduced where you first need it. If derivatives or matrix products have grown rusty, look them
over before notebook 07. Our demonstration cells use numpy from the start, but you only need to run those,
and to read what they show. If you installed the course with `--light`, run `python3 start.py` without it
before notebook 09, to add torch.

Notebooks 01 to 12 are a whole course, and yours may end there. Notebooks 13 to 15 carry it on to the present:
[train a GPT](13_train_a_gpt.ipynb), [look inside a modern model](14_modern_models.ipynb), and [make it an assistant](15_assistants.ipynb).

## 5. Handing in

1. Run the last cell of the notebook. It lists what is done, what is left and what is optional.
2. Save, with Ctrl+S (⌘S on a Mac).
3. Hand in the `.ipynb` file itself, and not a PDF.

Two commands work on your saved files, from a clean start, as the grader will. To run them, open
*File ▸ New ▸ Terminal*. The first tests one notebook, and the second sums up all of them.

```
lmcourse check 00_start_here.ipynb
lmcourse progress
```

That is all the machinery. Go on to [01 · Sample spaces](01_sample_spaces.ipynb), which asks what
it could even mean for a sentence to have a probability.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
