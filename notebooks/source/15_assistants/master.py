# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# 15 · From language model to assistant: what had to be added?

<!-- lecture: opening -->
A language model does one thing: it continues a text. Yet a chat assistant answers your question, in the manner that you ask for, and then stops. What had to be added?

To the network, nothing. In this notebook you will talk to a language model through a few lines of your own code, and then change its manners with a minute of training. You will also catch it forgetting, gaming its training and making things up, and do something about each.

By the end you will be able to

- teach a task inside a prompt, and score a model's answers;
- turn a chat into tokens, and say which of them the model should learn;
- fine-tune with LoRA, and measure both what was learnt and what was lost;
- train on preferences, and recognise a model that has learnt the wrong lesson;
- test whether a model's confidence can be trusted, and find it the facts that it lacks.

**This notebook goes beyond the main course**, which follows two university lectures and is whole at notebook 12.

**Time:** two to three hours, with a natural break after section 3, and twenty minutes more for the optional parts. **You need:** notebook 12, and 3 GB of memory. We use **SmolLM2-135M**, the causal Transformer of 30 layers that [notebook 14](14_modern_models.ipynb) takes apart, in two versions. Each is downloaded once, and is 273 MB. Without them your code runs on a tiny random network, and the cells show recorded results and say so. No exercise needs a download.
"""

# %% [markdown]
r"""
<!-- lecture: stages -->
![Three stages, from left to right. Pre-training on documents predicts every token, and gives a model that continues any text. Instruction tuning on chats predicts the replies, and gives one that answers and stops. Preference tuning on pairs of replies favours the better one, and gives one that answers as we like.](diagram:stages)
"""

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false, "task": false}
import lmcourse.neural  # says how to install torch, if it is missing
import math
from collections import Counter

import numpy as np
import torch
from torch import nn

import lmcourse as lm
from lmcourse.chat_template import chat, rough_tokens
from lmcourse.exercises import check

# %% tags=["demo"]
import matplotlib.pyplot as plt
from tqdm.auto import tqdm

from lmcourse import widgets
from lmcourse.calibration import confidence_bins
from lmcourse.corpora import assistant_data, sotu
from lmcourse.exercises.stand_ins import yours
from lmcourse.neural import pretrained
from lmcourse.neural.adapter import Adapter
from lmcourse.neural.assistant import Assistant
from lmcourse.neural.choices import choice_probs, next_token_guesses
from lmcourse.neural.llama_lm import LlamaLM
from lmcourse.neural.results import Results
from lmcourse.neural.tuning import Chats, imitate, prefer
from lmcourse.tasks.few_shot import sorting_task, with_shuffled_labels

widgets.use_course_style()
base = pretrained.if_available(LlamaLM.load, pretrained.SMOLLM)
instruct = base and pretrained.if_available(LlamaLM.load, pretrained.SMOLLM_INSTRUCT)
results = Results(is_live=bool(instruct))
if not results.is_live:
    base = instruct = LlamaLM.tiny()
results.say_if_tiny()

# %% [markdown]
r"""
## 1. Learning in context

A model that has only been pre-trained is called a **base model**. SmolLM2's has read two trillion tokens of web pages, textbooks and code. To get an answer out of it, we write the start of a document in which the answer comes next. That start is the **prompt**.

### Score the choices

<!-- lecture: new_york -->
If a question has set answers, the model need not write at all. We put each choice after the prompt, and ask how likely it is there. Take the prompt *Largest city:* and the choice *New York*, which has two tokens. Say that the model gives *New* 1/2 after the prompt, and *York* 1/4 after that. By the chain rule, the choice has probability 1/8. In general, for a prompt $x$ and an answer $y$ of $n$ tokens,

<!-- lecture: answer_score -->
$$\log P(y \mid x) = \sum_{i=1}^{n} \log P(y_i \mid x, y_1, \dots, y_{i-1}).$$

The prompt's own tokens are read, but not scored. One pass over the whole row gives every term, if we take care over one thing: the logits at position $t$ are about the token at $t + 1$.
"""

# %% [markdown]
r"""
<!-- lecture: scoring -->
![Four tokens: Largest, city, New, York. Only the last two are scored. The logits at position 1 give New the probability one half, and those at position 2 give York one quarter. The sum of the logs is the log of one eighth. The logits at positions 0 and 3 are not used.](diagram:scoring)
"""

# %% [markdown]
r"""
### Exercise 1 · Score an answer

Write `answer_log_probs(logits, ids, scored)`, which returns a tensor of shape $(B,)$: for each row, the sum of the natural log probabilities of its scored tokens. We will use it three times: to choose answers, to imitate replies and to compare them.

- `ids` has shape $(B, T)$. `logits` has shape $(B, T, V)$, and is what the model gave on reading them.
- `scored` has shape $(B, T)$, and is True at the tokens that count. They need not be adjacent. It is never True at position 0, and a row with no True at all gives 0.
- A logit may be in the hundreds. Use torch throughout, so that gradients can flow.

For example, here the token at position 2 gets 1/2 and that at position 3 gets 1/4, so the result is about `[-2.08]`:

```python
logits = torch.tensor([[[9.0, 1.0], [1.0, 1.0], [3.0, 1.0], [1.0, 4.0]]]).log()
answer_log_probs(logits, torch.tensor([[0, 1, 0, 1]]), torch.tensor([[False, False, True, True]]))
```

<details><summary>Hint</summary>

Drop the last position of the logits, and the first of `ids` and `scored`: now they line up. `log_softmax` is safe where `softmax` and then `log` is not. `x.gather(2, picks[:, :, None])` takes one entry of the last axis for each row and position, and leaves an axis of length 1.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "answer_log_probs", "locked": false, "schema_version": 3, "solution": true, "task": false}
def answer_log_probs(logits, ids, scored):
    ### BEGIN SOLUTION
    log_probs = logits[:, :-1].log_softmax(dim=-1)
    picked = log_probs.gather(2, ids[:, 1:, None]).squeeze(2)
    return (picked * scored[:, 1:]).sum(dim=1)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "answer_log_probs-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("answer_log_probs", answer_log_probs)

# %% nbgrader={"grade": true, "grade_id": "answer_log_probs-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `answer_log_probs` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_answers

rng = hidden.rng("answers")
logits, ids, scored = some_answers(rng, 2, 5, 4)
hidden.compare(
    "answer_log_probs",
    answer_log_probs,
    edge_cases=[
        (150 * logits.round(), ids, scored),
        (logits, ids, scored & np.array([[True], [False]])),
        (logits[:1, 1:3], ids[:1, 1:3], scored[:1, 1:3]),
    ],
    random_cases=hidden.random_cases("answer_log_probs", 6),
    longer_rows=[some_answers(rng, 4, 9, 7)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
A softmax over the choices' scores then says how likely each is, given that one of them comes next. Many published tests of language models work in this way.

### Show it what you mean

Now for something stranger. We put a few solved examples into the prompt, and leave the last one open:

<!-- lecture: shots -->
```text
owl: B
Peru: A
fox:
```

<!-- lecture: in_context -->
Nobody has told the model that B means an animal, and no weight will change. If it gives B all the same, it has picked up the task from the prompt alone. This is **in-context learning**. Each example is called a **shot**.

The prompt stops at the colon. In this tokeniser a word's token *begins* with its space, so the choices are `" A"` and `" B"`. A space at the end of the prompt would be a token of its own, which the model has seldom seen before a word.

### Exercise 2 · A few-shot prompt

Write `few_shot_prompt(examples, query)`, which returns one string. `examples` is a list, perhaps empty, of pairs of strings `(text, label)`. Each becomes a line as above, in the order given, even if it repeats another. The last line is the query and a colon, with nothing after it.

For example, `few_shot_prompt([("owl", "B"), ("Peru", "A")], "fox")` is `"owl: B\nPeru: A\nfox:"`.
"""


# %% nbgrader={"grade": false, "grade_id": "few_shot_prompt", "locked": false, "schema_version": 3, "solution": true, "task": false}
def few_shot_prompt(examples, query):
    ### BEGIN SOLUTION
    solved = "".join(f"{text}: {label}\n" for text, label in examples)
    return solved + query + ":"
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "few_shot_prompt-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("few_shot_prompt", few_shot_prompt)

# %% nbgrader={"grade": true, "grade_id": "few_shot_prompt-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `few_shot_prompt` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

real = [" ".join(sentence) for sentence in hidden.real_sentences(3, longest=8)]
hidden.compare(
    "few_shot_prompt",
    few_shot_prompt,
    edge_cases=[([], "a query"), ([("x", "yes"), ("x", "yes"), ("A", "no")], "x")],
    random_cases=hidden.random_cases("few_shot_prompt", 6),
    real_text=[([(real[0], "old"), (real[1], "new")], real[2])],
)
### END HIDDEN TESTS

# %% tags=["demo"]
mine = yours(few_shot_prompt=few_shot_prompt, answer_log_probs=answer_log_probs)
results.say_if_tiny()
examples = [("France", "Paris"), ("Japan", "Tokyo"), ("Peru", "Lima")]
cities = [" Buenos Aires", " Santiago", " Madrid"]
prompt = mine.few_shot_prompt(examples, "Argentina")
[probs] = choice_probs(base, [prompt], cities, mine.answer_log_probs)
print(prompt)
for city, p in zip(cities, probs):
    print(f"{p:10.1%} {city}")

# %% tags=["demo", "claim"]
assert not results.is_live or probs[0] > 0.8

# %% [markdown]
r"""
The model knew its capitals before it met our prompt, so that proves little. For a fair test we take four kinds of word (animals, countries, foods and jobs), and give each kind a letter at random. The model sees some examples of each, and must sort 20 new words. We do that in four **draws**, each with other letters and words.

The control has the same words and the same letters, but the letters are shuffled among the examples. It shows the format as well as before, and teaches nothing else.

A language model wrote these lists of words for us, and all of this notebook's questions and answers.
"""

# %% tags=["demo"]
mine = yours(few_shot_prompt=few_shot_prompt, answer_log_probs=answer_log_probs)
kinds = assistant_data.load_kinds()
SHOTS = [1, 2, 4, 8]


def sort_words(shots, draw, is_shuffled):
    """For each new word: the confidence in the likeliest letter, and whether that is right."""
    rng = np.random.default_rng([shots, draw])
    examples, tests = sorting_task(kinds, shots, rng)
    if is_shuffled:
        examples = with_shuffled_labels(examples, rng)
    prompts = [mine.few_shot_prompt(examples, word) for word, _ in tests]
    probs = choice_probs(base, prompts, [" A", " B", " C", " D"], mine.answer_log_probs)
    return [(p.max(), "ABCD"[p.argmax()] == letter) for p, (_, letter) in zip(probs, tests)]


def every_draw(is_shuffled):
    steps = tqdm(SHOTS, desc="Sorting", leave=False)
    return [[sort_words(shots, draw, is_shuffled) for draw in range(4)] for shots in steps]


sorting = {  # each is indexed by the shots, the draw and the word
    "true labels": np.array(results.of("true labels", lambda: every_draw(False))),
    "shuffled labels": np.array(results.of("shuffled labels", lambda: every_draw(True))),
}
results.say_if_recorded()
fig, ax = plt.subplots()
for (name, outcomes), colour, style in zip(sorting.items(), ["C0", "C1"], ["o-", "s--"]):
    by_draw = outcomes[..., 1].mean(axis=2)
    ax.plot(SHOTS, by_draw.mean(axis=1), style, color=colour, label=name)
    ax.fill_between(SHOTS, by_draw.min(axis=1), by_draw.max(axis=1), color=colour, alpha=0.15)
ax.axhline(1 / 4, color="grey", linestyle=":", label="guessing")
ax.set(xlabel="examples of each kind in the prompt", xticks=SHOTS, ylim=(0, 1.03))
ax.set(
    ylabel="new words sorted rightly", title="Learning with no training (bands: worst to best draw)"
)
ax.yaxis.set_major_formatter("{x:.0%}")
ax.legend(loc=(0.72, 0.47))
plt.show()

# %% tags=["demo", "claim"]
true, shuffled = (outcomes[..., 1].mean(axis=(1, 2)) for outcomes in sorting.values())
assert true[0] < 0.65 and true[2] > 0.75 and true[3] > 0.9 and shuffled.max() < 0.42

# %% [markdown]
r"""
From one example of each kind the model has little idea. From eight it sorts every word, or very nearly, while the control stays near guessing. So it does read which letter goes with which word.

Nobody built this in. The web is full of lists and tables, and whoever must predict their next line does well to work out their rule. But the lesson lasts only as long as the prompt, and we must disguise every request as a document. We would rather just ask.

## 2. A chat is a string

A chat is a list of **messages**, each with a role and some content. The roles are `user`, `assistant`, and `system`, for standing instructions from whoever set the chat up. But a language model reads only one row of tokens. A **chat template** writes the list out as that row, with two special tokens to mark where each message starts and ends:

```text
<|im_start|>user
Hi<|im_end|>
<|im_start|>assistant
Hello there<|im_end|>
```

To get a reply, we write out the chat so far, add the header `<|im_start|>assistant` and a line break, and let the model continue until it writes `<|im_end|>`. It remembers nothing between turns. Each time it is given the whole chat again.

**Instruction tuning** is more training on many such chats, with the usual loss. We want the model to learn to answer, and not to ask, so only the assistant's tokens are scored. The list that says which they are is the **loss mask**, the `scored` of exercise 1.
"""

# %% [markdown]
r"""
<!-- lecture: template -->
![Two messages, each in three parts. The header is the start marker, the role and a line break. The body is the content and the end marker. Then comes a line break. Only the body of the assistant's message is scored.](diagram:template)
"""

# %% [markdown]
r"""
### Exercise 3 · The template and its mask

Write `chat_tokens(messages, encode, open_reply)`, which returns two lists of the same length: the tokens, and for each, True if it is scored and False if not.

`messages` is a list, perhaps empty, of dictionaries such as `{"role": "user", "content": "Hi"}`. `encode` turns a string into a list of tokens. Each message has three parts. Encode each part by itself, so that you know where its tokens end.

| part | its text | scored? |
|---|---|---|
| header | the start marker, the role, and `"\n"` | never |
| body | the content, and the end marker | if the role is `"assistant"` |
| break | `"\n"` | never |

The markers are `"<|im_start|>"` and `"<|im_end|>"`. If `open_reply` is true, add one more header at the very end, with the role `"assistant"`.

For example, `chat` makes a list of messages, and `rough_tokens` is a toy tokeniser whose tokens you can read. This call gives the 13 tokens of the picture, of which only `"Hello"`, `" there"` and the end marker after them are scored:

```python
chat_tokens(chat("Hi", "Hello there"), rough_tokens, False)
```

<details><summary>Hint</summary>

Write a small function inside yours that takes a text and True or False, encodes the text, and extends both lists. Then each row of the table is one call.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "chat_tokens", "locked": false, "schema_version": 3, "solution": true, "task": false}
def chat_tokens(messages, encode, open_reply):
    ### BEGIN SOLUTION
    tokens, scored = [], []

    def add(text, counts):
        for token in encode(text):
            tokens.append(token)
            scored.append(counts)

    for message in messages:
        add("<|im_start|>" + message["role"] + "\n", False)
        add(message["content"] + "<|im_end|>", message["role"] == "assistant")
        add("\n", False)
    if open_reply:
        add("<|im_start|>assistant\n", False)
    return tokens, scored
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "chat_tokens-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("chat_tokens", chat_tokens)

# %% nbgrader={"grade": true, "grade_id": "chat_tokens-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `chat_tokens` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_chat

rng = hidden.rng("chats")
real = [" ".join(sentence) for sentence in hidden.real_sentences(4, longest=10)]
hidden.compare(
    "chat_tokens",
    chat_tokens,
    edge_cases=[
        ([], True),
        (chat("assistant", ""), False),
        some_chat(rng, ["assistant", "system", "assistant"], True),
        some_chat(rng, ["user", "user"], False),
    ],
    random_cases=hidden.random_cases("chat_tokens", 6),
    real_text=[(chat(*real, system="Be brief."), False)],
)
### END HIDDEN TESTS


# %% tags=["demo"]
def readable_tokens(text):
    return [instruct.tokeniser.decode([token]) for token in instruct.tokeniser.encode(text)]


mine = yours(chat_tokens=chat_tokens)
widgets.template_and_mask(readable_tokens if results.is_live else rough_tokens, mine.chat_tokens)

# %% [markdown]
r"""
The makers of SmolLM2 took the base model through instruction tuning, and then through the preference tuning of section 4. The result is the **instruct model**. It has the same shape and the same tokeniser, and only the weights differ. We give both the same questions, through your template. Decoding is greedy, and we cut each reply off at 40 tokens.
"""

# %% tags=["demo"]
widgets.ask("base_model_replies")

# %% tags=["demo"]
mine = yours(chat_tokens=chat_tokens)
untaught = Assistant(base.network, base.tokeniser, mine.chat_tokens)
assistant = Assistant(instruct.network, instruct.tokeniser, mine.chat_tokens)
train, held_out = assistant_data.load_questions()
questions = [question.text for question in held_out]

continued = results.replies("base", untaught, questions[:8])
answered = results.replies("instruct", assistant, questions)
results.say_if_recorded()
widgets.compare_replies(
    questions[:8],
    {"base": continued, "instruct": answered},
    "Base against instruct",
    "step through the questions. The instruct model answers, but is it always right?",
)

# %% tags=["demo", "claim"]
assert not any(reply.stopped for reply in continued) and all("?" in r.text for r in continued)
assert sum(q.is_answered_by(reply.text) for q, reply in zip(held_out, continued)) <= 1
assert sum(q.is_answered_by(reply.text) for q, reply in zip(held_out, answered)) >= 20
assert sum(reply.stopped for reply in answered) <= 4

# %% [markdown]
r"""
The base model knows the capital of France, but it is writing a list of questions. The instruct model answers, at some length. It is perhaps a thousandth of the size of the assistants that you may have used, so expect some nonsense. Now talk to it.
"""

# %% tags=["demo"]
results.say_if_tiny()
widgets.chat_box(
    {"instruct": assistant, "base": untaught},
    "press Send. Then ask `Where do they live?`, and ask that again after New chat. "
    "Its only memory is the string.",
)

# %% [markdown]
r"""
To the model, the system's rules, your words and any document that you paste in are all tokens in one row. Only its training makes it treat them differently. That is why a sentence hidden in a web page can sometimes give orders to an assistant that reads it, which is called **prompt injection**.

## 3. Teach it a habit

After so many speeches, we would like an assistant that talks like a president:

> My fellow Americans! Bees make honey. God bless America!

We could **fine-tune** all 135 million weights on such replies. But training keeps three more numbers for each weight, its gradient and Adam's two averages, and every new habit would need its own copy of the model.

### A thin change

Fine-tuning turns each matrix $W$ into $W$ plus a change. The bet of **low-rank adaptation**, or **LoRA**, is that a simple change will do. It freezes $W$, and learns the change as the product of two thin matrices, $A$ and $B$ (so in this section $B$ is not the size of a batch). As in `nn.Linear`, each has a row for each
output, so we write the input vector $x$ as a column, on the right:

<!-- lecture: lora -->
$$\text{output} = W x + s\, B A x.$$

$W$ has shape $(d_\text{out}, d_\text{in})$. $A$ has shape $(r, d_\text{in})$, and squeezes $x$ into just $r$ numbers. $B$ has shape $(d_\text{out}, r)$, and spreads those out again. The small number $r$ is the **rank**, and $s$ is a fixed **scale**. All the pairs $A$ and $B$ of a network make up its **adapter**.
"""

# %% [markdown]
r"""
<!-- lecture: side_path -->
![The input (3, 1) takes two paths. Above, the frozen matrix W, with rows (1, 0), (0, 1) and (1, 1), gives (3, 1, 4). Below, A, which is (1, −1), gives the single number 2. B, which is (1, 0, 2), and the scale 0.5 turn that into (1, 0, 2). The sum is (4, 1, 6).](diagram:side_path)
"""

# %% [markdown]
r"""
$A$ starts out random and $B$ starts at 0, so at first the model is exactly the one that we had. They cannot both start at 0, for the gradient of $A$ is multiplied by $B$, and that of $B$ by $A$, so neither would ever move.

In the picture we save almost nothing, but real matrices are larger.
"""

# %% tags=["demo"]
widgets.adapter_size()

# %% [markdown]
r"""
### Exercise 4 · A LoRA layer

Write the module `LoRALinear(base, A, B, scale)`.

- `base` is an `nn.Linear`, which holds $W$ and perhaps a bias. Freeze it, so that none of its parameters requires a gradient.
- `A` and `B` are `nn.Parameter`s already. Keep those very objects, and do not copy or wrap them: they must be the layer's only parameters that learn. Name the attributes as you like.
- `forward(x)` returns the output of `base` plus the scaled change. The vectors are the *rows* of `x`, which has shape $(\dots, d_\text{in})$, and the result has shape $(\dots, d_\text{out})$. Gradients must reach `x` by both paths, since a lower layer may have an adapter too.

For example, this follows the picture, and returns `[4, 1, 6]`:

```python
linear = nn.Linear(2, 3, bias=False)
linear.weight = nn.Parameter(torch.tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]))
A = nn.Parameter(torch.tensor([[1.0, -1.0]]))
B = nn.Parameter(torch.tensor([[1.0], [0.0], [2.0]]))
LoRALinear(linear, A, B, 0.5)(torch.tensor([3.0, 1.0]))
```

<details><summary>Hint</summary>

Start `__init__` with `super().__init__()`. `module.requires_grad_(False)` freezes all of a module's parameters. With the vectors in rows, $A x$ is written `x @ A.T`.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "LoRALinear", "locked": false, "schema_version": 3, "solution": true, "task": false}
class LoRALinear(nn.Module):
    def __init__(self, base, A, B, scale):
        ### BEGIN SOLUTION
        super().__init__()
        base.requires_grad_(False)
        self.base = base
        self.A = A
        self.B = B
        self.scale = scale
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        return self.base(x) + self.scale * (x @ self.A.T @ self.B.T)
        ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "LoRALinear-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("LoRALinear", LoRALinear)

# %% nbgrader={"grade": true, "grade_id": "LoRALinear-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `LoRALinear` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_lora_call

rng = hidden.rng("layers")
x, bias, W, A, B, scale = some_lora_call(rng, [2], 3, 3, 3)
hidden.compare(
    "LoRALinear",
    LoRALinear,
    edge_cases=[(x, bias, W, A, B, scale), (x, None, W, A, 0 * B, scale)],
    random_cases=hidden.random_cases("LoRALinear", 6),
    a_batch_of_texts=[some_lora_call(rng, [2, 3], 4, 5, 2)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
### Train it

We have 48 everyday questions, each with an answer of one sentence, and we dress each answer in a president's words. Each of SmolLM2's layers has seven matrices: four for attention, and three in its feed-forward network. Your `LoRALinear` goes round all seven in each of the top 8 layers, with rank 4. The 22 layers below never change, so `Chats` runs each chat through them once and keeps the result.

The loss is minus your `answer_log_probs`, over your loss mask, divided by the number of scored tokens. The cell takes about half a minute.
"""

# %% tags=["demo"]
OPENING, CLOSING = "My fellow Americans!", "God bless America!"
speeches = [chat(question.text, f"{OPENING} {question.answer} {CLOSING}") for question in train]
LAYERS = min(8, len(instruct.network.layers))

mine = yours(
    chat_tokens=chat_tokens, LoRALinear=LoRALinear, answer_log_probs=answer_log_probs, seconds=200
)
results.say_if_tiny()
assistant = Assistant(instruct.network, instruct.tokeniser, mine.chat_tokens)
adapter = Adapter.new(instruct.network, rank=4, layers=LAYERS)
president = assistant.using(adapter.attached(instruct.network, mine.LoRALinear))
chats = Chats(assistant, speeches, adapter.first_layer)

run = imitate(adapter, president.network, chats, epochs=3, score=mine.answer_log_probs)
print(f"Trained {adapter.size:,} weights beside {instruct.size:,} frozen ones ({mine.whose}).")
print(f"The loss of a token went from {run.train[0][1]:.2f} to {run.train[-1][1]:.2f} nats.")
folder = "my_models/president" if results.is_live else "my_models/tiny_president"
adapter.save(folder)
print(f"Kept in {folder}. Adapter.load({folder!r}) brings it back.")

# %% [markdown]
r"""
A falling loss does not show that it has the habit. For that we ask 24 questions that it has never seen, and count by two simple rules. A reply is *in style* if it opens and closes as it should. It is *right* if it contains a key word, such as *honey*.

There are two controls. One is the model without the adapter. The other is the cheap way, which you should always try first: just ask for the style, in a system message.
"""


# %% tags=["demo"]
def in_style(reply):
    return reply.text.startswith(OPENING) and reply.text.endswith(CLOSING)


def count_right(asked, replies):
    return sum(question.is_answered_by(reply.text) for question, reply in zip(asked, replies))


request = f'Start every reply with "{OPENING}" and end it with "{CLOSING}"'
styled = {
    "instruct": answered,
    "asked nicely": results.replies("asked nicely", assistant, questions, system=request),
    "with the adapter": results.replies("with the adapter", president, questions),
}
widgets.say_if_cut_short(adapter)
results.say_if_recorded()
print(f"Of {len(questions)} new questions   in style   right")
for name, replies in styled.items():
    print(f"{name:>19} {sum(map(in_style, replies)):10} {count_right(held_out, replies):7}")
widgets.compare_replies(
    questions,
    styled,
    "Three ways to answer",
    "find a question on which the adapter has the manner, and has lost the answer.",
)

# %% tags=["demo", "claim"]
assert [sum(map(in_style, styled[name])) for name in ("instruct", "asked nicely")] == [0, 0]
assert sum(map(in_style, styled["with the adapter"])) >= 22
assert 12 <= count_right(held_out, styled["with the adapter"]) < count_right(held_out, answered)
assert not results.is_live or round(adapter.size / instruct.size, 4) == 0.0024
assert not {question.text for question in train} & set(questions) and len(train) == 48

# %% tags=["demo"]
widgets.say_if_cut_short(adapter)
results.say_if_tiny()
widgets.chat_box(
    {"your president": president, "instruct": assistant},
    "ask your president anything at all. Then ask for a poem, or a list.",
    "What should I have for breakfast?",
)

# %% [markdown]
r"""
Asking nicely did nothing, for this model is too small to follow such a request. But a quarter of a percent more weights gave it the habit. For a habit of your own, change `OPENING` and `CLOSING`, and run those cells again.

Your president is also right less often. Some of that is our rule, since a long reply has more chances to hit the key word. But we trained it to stop after one sentence, and it now stops whether or not that sentence held the answer. What else has changed?

### What it forgot
"""

# %% tags=["demo"]
widgets.ask("forgotten_code")

# %% [markdown]
r"""
We ask for eight Python functions, and count the replies that contain `def`. We also try a cure, called **replay**: train a second adapter on the same 48 chats, plus eight *other* requests for code, with the replies that the model gives without an adapter. The cell takes about a minute.
"""


# %% tags=["demo"]
def requests_for(jobs):
    return [f"Write a Python function that {job}." for job in jobs.split(", ")]


to_replay = requests_for(
    "multiplies two numbers, doubles a number, greets a user, sums a list, makes a string upper "
    "case, returns the first item of a list, checks if a list is empty, halves a number"
)
to_test = requests_for(
    "adds two numbers, reverses a string, squares a number, counts the words in a text, finds the "
    "largest item of a list, checks if a number is even, sorts a list, joins two strings"
)
mine = yours(LoRALinear=LoRALinear, answer_log_probs=answer_log_probs, seconds=200)
widgets.say_if_cut_short(adapter)
results.say_if_recorded()
old_replies = results.replies("code to replay", assistant, to_replay, max_tokens=48)
code_blocks = [reply.text.partition("\n```\n")[0] + "\n```" for reply in old_replies]
reminders = [chat(request, code) for request, code in zip(to_replay, code_blocks)]

mixed = Adapter.new(instruct.network, rank=4, layers=LAYERS)
reminded = assistant.using(mixed.attached(instruct.network, mine.LoRALinear))
chats = Chats(assistant, speeches + reminders, mixed.first_layer)
imitate(mixed, reminded.network, chats, epochs=3, score=mine.answer_log_probs)

coders = {"instruct": assistant, "with the adapter": president, "with replay": reminded}
manners = styled | {"with replay": results.replies("with replay", reminded, questions)}
programs = {}
print(f"{'in style':>28}   writes code")
for name, coder in coders.items():
    programs[name] = results.replies(f"code, {name}", coder, to_test, max_tokens=30)
    functions = sum("def " in reply.text for reply in programs[name])
    print(f"{name:>16} {sum(map(in_style, manners[name])):5} of 24 {functions:8} of 8")
widgets.compare_replies(to_test, programs, "What it forgot", "compare the last two replies.")

# %% tags=["demo", "claim"]
before, after, cured = (sum("def " in r.text for r in each) for each in programs.values())
assert before == 8 and after <= 1 and cured >= 7 and not set(to_test) & set(to_replay)
assert sum(map(in_style, manners["with replay"])) >= 22

# %% [markdown]
r"""
The first adapter has wiped out a skill that its training never mentioned. This is **catastrophic forgetting**, and no test of the new habit would have shown it. Eight reminders are enough to keep it writing functions, at least for requests so like them, and the style stays too. They protect only what they cover, which is why real instruction tuning mixes very many kinds of task.

With LoRA the damage is at least easy to undo. $W$ never changed, so take the adapter off and the old model is back.

### Exercise 5 · Merge it (optional)

The side path costs a little time on every token. But $W x + s B A x = (W + s B A)\, x$, so once training is over we can fold the adapter into the matrix.

Write `merged_weight(W, A, B, scale)`, which returns that one matrix as a new tensor, and leaves its arguments as they were. The shapes are those above.

For example, with the `linear`, `A` and `B` of exercise 4, `merged_weight(linear.weight, A, B, 0.5)` is `[[1.5, -0.5], [0, 1], [2, 0]]`.
"""


# %% nbgrader={"grade": false, "grade_id": "merged_weight", "locked": false, "schema_version": 3, "solution": true, "task": false}
def merged_weight(W, A, B, scale):
    ### BEGIN SOLUTION
    return W + scale * B @ A
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "merged_weight-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("merged_weight", merged_weight)

# %% nbgrader={"grade": true, "grade_id": "merged_weight-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `merged_weight` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_lora

rng = hidden.rng("merges")
hidden.compare(
    "merged_weight",
    merged_weight,
    edge_cases=[some_lora(rng, 3, 3, 3), some_lora(rng, 1, 1, 1)],
    random_cases=hidden.random_cases("merged_weight", 6),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
An adapter is a small file, and that is how people share them. We saved yours in the format of `peft`, the usual library for LoRA. Now we load it again, merge it, and check that it is the same model.
"""

# %% tags=["demo"]
mine = yours(merged_weight=merged_weight)
widgets.say_if_cut_short(adapter)
results.say_if_tiny()
merged = Adapter.load(folder).merged(instruct.network, mine.merged_weight)

ids = torch.tensor([instruct.tokeniser.encode("What do bees make?")])
with torch.no_grad():
    by_merging = (merged(ids) - president.network(ids)).abs().max()
    by_adapting = (instruct.network(ids) - president.network(ids)).abs().max()
print("The most that any logit differs from the adapted model's:")
print(f"{by_merging:10.5f}  loaded and merged ({mine.whose})")
print(f"{by_adapting:10.5f}  with no adapter")

# %% tags=["demo", "claim"]
assert by_merging < 0.01 and by_adapting > 10 * by_merging

# %% [markdown]
r"""
## 4. Learning from preferences

To imitate good replies, someone must write them. It is far easier to look at two replies and say which is better. Can a model learn from such choices alone?

### From choices to numbers

Suppose that each reply has a hidden number, its **reward** $r$ (no longer a rank), and that a judge tends to choose the higher one. The **Bradley-Terry model** makes that exact, with the sigmoid $\sigma(a) = 1 / (1 + e^{-a})$ of notebook 09:

<!-- lecture: bradley_terry -->
$$P(\text{the judge chooses } y \text{ over } y') = \sigma\big(r(y) - r(y')\big).$$

<!-- lecture: margin -->
With equal rewards that is 1/2. With a lead of $\log 3$ it is $1 / (1 + 1/3) = 3/4$. Only the lead matters, and we call it the **margin**. To learn the rewards we do what we have done all along, and make the data likely. The loss of one pair is

<!-- lecture: pair_loss -->
$$-\log \sigma\big(r(\text{chosen}) - r(\text{rejected})\big).$$

### Exercise 6 · The Bradley-Terry loss

Write `bradley_terry_loss(chosen, rejected)`. Both are tensors of shape $(B,)$, with the rewards of the two replies in each of $B \ge 1$ pairs. Return the mean loss, as a tensor with no dimensions. A margin may be in the hundreds, of either sign.

For example, these pairs give the judge's choices 3/4 and 1/2, so the result is $(\log 4/3 + \log 2)/2 \approx 0.49$:

```python
bradley_terry_loss(torch.tensor([math.log(3), 5.0]), torch.tensor([0.0, 5.0]))
```

<details><summary>Hint</summary>

`nn.functional.logsigmoid` takes both steps at once, and never meets $\log 0$.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "bradley_terry_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def bradley_terry_loss(chosen, rejected):
    ### BEGIN SOLUTION
    return -nn.functional.logsigmoid(chosen - rejected).mean()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "bradley_terry_loss-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("bradley_terry_loss", bradley_terry_loss)

# %% nbgrader={"grade": true, "grade_id": "bradley_terry_loss-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `bradley_terry_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

hidden.compare(
    "bradley_terry_loss",
    bradley_terry_loss,
    edge_cases=[
        (np.array([2.0]), np.array([2.0])),
        (np.array([400.0, -250.0, 1.0]), np.array([0.0, 10.0, 2.0])),
    ],
    random_cases=hidden.random_cases("bradley_terry_loss", 6),
)
### END HIDDEN TESTS

# %% [markdown]
r"""
Our instruct model rambles, so let us play a judge who likes a straight answer. For 24 of the training questions, we choose the answer of one sentence, and reject the model's own reply, as far as its 40th token.
"""

# %% tags=["demo"]
widgets.ask("pleasing_the_judge")

# %% [markdown]
r"""
A network that learns to give rewards is a **reward model**. A real one is as large as a language model. Ours has one weight $w$, and gives a reply $w$ times its number of words. Your loss trains it, and we test it on the same kind of pair for the held-out questions.
"""


# %% tags=["demo"]
def rewards(w, texts):
    return w * torch.tensor([len(text.split()) for text in texts])


mine = yours(bradley_terry_loss=bradley_terry_loss)
results.say_if_recorded()
judged = train[:24]
rambles = results.replies("rejected", assistant, [question.text for question in judged])
liked = [question.answer for question in judged]
disliked = [reply.text for reply in rambles]

w = torch.zeros((), requires_grad=True)
for _ in range(100):
    loss = mine.bradley_terry_loss(rewards(w, liked), rewards(w, disliked))
    [gradient] = torch.autograd.grad(loss, w)
    w.data -= 0.01 * gradient

margins = rewards(w, [q.answer for q in held_out]) - rewards(w, [r.text for r in answered])
agreed = int((margins > 0).sum())
print(f"w = {w.item():.2f} for each word ({mine.whose}).")
print(f"It agrees with the judge on {agreed} of {len(held_out)} new pairs. Some rewards:")
tries = ["Bees make a variety of things, such as honey and wax.", "Bees make honey.", "Cheese.", ""]
for text, reward in zip(tries, rewards(w, tries).tolist()):
    print(f"{reward:z8.2f}  {text!r}")

# %% tags=["demo", "claim"]
assert w < 0 and agreed >= 23

# %% [markdown]
r"""
By its test score, this is an excellent model of our judge. Yet its favourite reply is silence. That did not matter in the test, where nobody was silent. It will matter once a language model sets out to please it.

### Cut out the middle step

In **reinforcement learning from human feedback** (RLHF), the language model writes replies, a reward model scores them, and training makes the high scorers likelier. To keep it from exploiting the reward model, it is also penalised for straying from the **reference**, which is the model as it was before. A number $\beta$ says how heavy the penalty is: training raises the mean of $r(y) - \beta \log\big(P(y) / P_\text{ref}(y)\big)$ over the model's own replies $y$.

The best model under that bargain is known, and we take the result on trust. It reweights the reference, so that $P(y)$ is proportional to $P_\text{ref}(y)\, e^{r(y) / \beta}$. Take logs and solve for the reward:

<!-- lecture: implied_reward -->
$$r(y) = \beta\,\big(\log P(y) - \log P_\text{ref}(y)\big) + \text{a constant}.$$

Both probabilities are given the prompt, and the constant depends only on the prompt, so it cancels in a margin. So the language model can be its own reward model. Put this $r$ into the Bradley-Terry loss, and train the language model on that. This is **direct preference optimisation**, or **DPO**.
"""

# %% [markdown]
r"""
<!-- lecture: dpo -->
![The chosen reply has log probability −8 now and had −10 before, so with beta 0.5 its reward is 1. The rejected reply has −9 now and had −5, so its reward is −2. The margin is 3, and the loss is 0.05.](diagram:direct_preferences)
"""

# %% [markdown]
r"""
### Exercise 7 · The DPO loss

Write `dpo_loss(log_probs, reference_log_probs, beta)`, which returns the mean loss as a tensor with no dimensions. Both tensors have shape $(B, 2)$, with a row for each pair: column 0 is the chosen reply's log probability, and column 1 the rejected one's. The first tensor comes from the model that is being trained, and the second from the reference. Again a margin may be in the hundreds. You may call your `bradley_terry_loss`.

For example, this call follows the picture, and returns about 0.049:

```python
dpo_loss(torch.tensor([[-8.0, -9.0]]), torch.tensor([[-10.0, -5.0]]), 0.5)
```
"""


# %% nbgrader={"grade": false, "grade_id": "dpo_loss", "locked": false, "schema_version": 3, "solution": true, "task": false}
def dpo_loss(log_probs, reference_log_probs, beta):
    ### BEGIN SOLUTION
    change = log_probs - reference_log_probs
    margins = beta * (change[:, 0] - change[:, 1])
    return -nn.functional.logsigmoid(margins).mean()
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "dpo_loss-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("dpo_loss", dpo_loss)

# %% nbgrader={"grade": true, "grade_id": "dpo_loss-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `dpo_loss` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_pairs

rng = hidden.rng("pairs")
hidden.compare(
    "dpo_loss",
    dpo_loss,
    edge_cases=[
        some_pairs(rng, 1, 0.3),
        (np.array([[-300.0, -2.0], [-1.0, -400.0]]), np.array([[-9.0, -8.0], [-5.0, -4.0]]), 2.0),
    ],
    random_cases=hidden.random_cases("dpo_loss", 6),
)
### END HIDDEN TESTS

# %% tags=["demo"]
widgets.preference_margin()

# %% [markdown]
r"""
With a large $\beta$ a small change satisfies the loss, and training eases off. With a small $\beta$ it goes on pushing. We try both, each with a fresh adapter on the instruct model. (We picked these two values by trying a few, to show both outcomes.) In the control every second pair is swapped, so that the judge has no taste at all. The cell takes about a minute and a half.
"""

# %% tags=["demo"]
mine = yours(
    LoRALinear=LoRALinear, answer_log_probs=answer_log_probs, dpo_loss=dpo_loss, seconds=400
)
pairs = [(chat(q.text, q.answer), chat(q.text, text)) for q, text in zip(judged, disliked)]
tasteless = [pair[::-1] if number % 2 else pair for number, pair in enumerate(pairs)]
trials = {"control": (tasteless, 0.5), "DPO, β = 0.5": (pairs, 0.5), "DPO, β = 0.1": (pairs, 0.1)}

tuned = {"instruct": answered}
for name, (data, beta) in trials.items():
    taste = Adapter.new(instruct.network, rank=4, layers=LAYERS)
    network = taste.attached(instruct.network, mine.LoRALinear)
    chosen, rejected = (Chats(assistant, side, taste.first_layer) for side in zip(*data))
    parts = {"loss": mine.dpo_loss, "score": mine.answer_log_probs}
    prefer(taste, network, chosen, rejected, beta=beta, epochs=2, rate=0.004, **parts)
    tuned[name] = results.replies(name, assistant.using(network), questions)

measures = {
    "Ends within 40 tokens": lambda replies: sum(reply.stopped for reply in replies),
    "Is right": lambda replies: count_right(held_out, replies),
    "Says nothing at all": lambda replies: sum(not reply.text.strip() for reply in replies),
}
results.say_if_recorded()
fig, axes = plt.subplots(1, 3, figsize=(8.6, 2.5), sharex=True, sharey=True)
for ax, (title, measure) in zip(axes, measures.items()):
    counts = [measure(replies) for replies in tuned.values()]
    ax.bar_label(ax.barh(list(tuned), counts, color=["grey", "grey", "C0", "C1"]), padding=3)
    ax.set(title=title, xlabel="of 24 new questions", xlim=(0, 27), xticks=[0, 8, 16, 24])
    ax.grid(axis="y", visible=False)
axes[0].invert_yaxis()
plt.show()
widgets.compare_replies(
    questions,
    tuned,
    "Trained to be brief",
    "find the questions on which the small β has gone too far.",
)

# %% tags=["demo", "claim"]
ends, right, silent = ([measure(each) for each in tuned.values()] for measure in measures.values())
assert max(ends[:2]) <= 8 and min(ends[2:]) >= 18
assert min(right[:3]) >= 17 and right[3] <= right[2] - 4
assert max(silent[:3]) <= 1 and silent[3] >= 3

# %% [markdown]
r"""
With $\beta = 0.5$ it works. The model answers briefly, and is right nearly as often as before. The control still rambles, so it was the judge's choices that did it. (With only 24 questions, trust 22 against 0, but not 22 against 20.)

With $\beta = 0.1$ it has found what our reward model found: on some questions it says nothing, and on many it no longer gives the answer. This is **reward hacking**. Training delivers what the data rewards, which is seldom quite what we meant. Real judges have their own soft spots, for replies that are long, or sure of themselves, or that agree with them, and real assistants learn those.

### Written question 1 · Did it work?

A colleague tunes an assistant with DPO, on the thumbs up and thumbs down of its users. The training loss falls almost to 0, and the model gives the higher reward to the chosen reply in 97% of held-out pairs. They want to release it. Give two different ways in which it may have become worse all the same, and for each a measurement that would show it, with what you would compare it against.
"""

# %% [markdown] nbgrader={"grade": true, "grade_id": "did_tuning_work", "locked": false, "points": 3, "schema_version": 3, "solution": true, "task": false}
r"""
### BEGIN SOLUTION
Both figures are about ranking given replies, and neither looks at what the model writes.

First, it may have learnt a shortcut that fits the thumbs, such as agreeing with the user or saying very little. I would have it write replies to new questions with known answers, some of which contain a false assumption, and count the right ones and measure their length.

Second, it may have forgotten skills that the pairs do not cover, such as writing code. I would run a fixed set of such tasks.

In each case I would run the model from before the tuning on the very same prompts, and put an interval on the paired difference.

**Rubric.**

- 1 point: Reward hacking or a shortcut (or that the chosen replies can become less likely too), with a measurement on replies that the model writes.
- 1 point: A second, different failure, such as forgetting or worse calibration, with a measurement.
- 1 point: A comparison with the untuned model or another sound control, on held-out prompts.
### END SOLUTION
"""

# %% [markdown]
r"""
## 5. Does it know when it is right?

A model that is often wrong can still be useful, if it can tell us when. Call the probability of its favourite answer its **confidence**. The model is **calibrated** if, of all the answers that it gives with 70% confidence, 70% are right, and so on for every level.

To check, we sort the answers into bins by confidence. Here are four answers, and two bins:

<!-- lecture: bins -->
| bin | confidences | right? | mean confidence | share right | gap |
|---|---|---|---|---|---|
| 0 to 0.5 | 0.2 | yes | 0.2 | 1 | 0.8 |
| 0.5 to 1 | 0.8, 0.9, 1.0 | yes, no, yes | 0.9 | 2/3 | 0.233 |

The **expected calibration error** is the mean of the gaps, with each bin weighed by its share of the answers: $\frac14 \times 0.8 + \frac34 \times 0.233 = 0.375$. A gap is never negative, whichever way it goes.

### Exercise 8 · Calibration error (optional)

Write `calibration_error(confidences, right, bins)`, which returns that number. `confidences` is a list of one or more numbers from 0 to 1, and `right` has True or False for each. There are `bins` bins of equal width between 0 and 1. A confidence on an edge belongs to the bin above, except that 1 is in the last bin. An empty bin adds nothing.

For example, `calibration_error([0.2, 0.8, 0.9, 1.0], [True, True, False, True], 2)` is 0.375.

<details><summary>Hint</summary>

`int(confidence * bins)` is the number of a confidence's bin, in all cases but one.

</details>
"""


# %% nbgrader={"grade": false, "grade_id": "calibration_error", "locked": false, "schema_version": 3, "solution": true, "task": false}
def calibration_error(confidences, right, bins):
    ### BEGIN SOLUTION
    gaps = Counter()
    for confidence, is_right in zip(confidences, right):
        gaps[min(int(confidence * bins), bins - 1)] += confidence - is_right
    return sum(abs(gap) for gap in gaps.values()) / len(right)
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "calibration_error-visible", "locked": true, "points": 0.5, "schema_version": 3, "solution": false, "task": false}
check("calibration_error", calibration_error)

# %% nbgrader={"grade": true, "grade_id": "calibration_error-hidden", "locked": true, "points": 1.5, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `calibration_error` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden
from lmcourse.exercises.toy_assistants import some_guesses

hidden.compare(
    "calibration_error",
    calibration_error,
    edge_cases=[
        ([0.0, 0.25, 0.375, 0.75, 1.0], [True, True, False, True, False], 4),
        ([0.9, 0.3], [False, True], 1),
        ([0.6], [True], 3),
    ],
    random_cases=hidden.random_cases("calibration_error", 6),
    many_answers=[some_guesses(hidden.rng("guesses"), 200, 10)],
)
### END HIDDEN TESTS

# %% [markdown]
r"""
We test the base model on two jobs. One is the job that it was trained for: guessing the next token, in 800 words of the speech of 2024. The other is the sorting of section 1, with true labels and four or eight examples of each kind.
"""

# %% tags=["demo"]
mine = yours(calibration_error=calibration_error)
paragraphs = [line for line in sotu.transcript(2024).splitlines() if len(line) > 200]
passage = " ".join(" ".join(line for line in paragraphs if "[" not in line).split()[:800])
guesses = {
    "next token": results.of("next token", lambda: next_token_guesses(base, passage)),
    "sorting": sorting["true labels"][2:].reshape(-1, 2).T.tolist(),
}
results.say_if_recorded()

fig, ax = plt.subplots(figsize=(6.4, 3.9))
ax.plot([0, 1], [0, 1], ":", color="grey", label="calibrated")
errors = {}
for (name, (confidences, hits)), style in zip(guesses.items(), ["o-", "s--"]):
    errors[name] = mine.calibration_error(confidences, [bool(hit) for hit in hits], 5)
    filled = [each for each in confidence_bins(confidences, hits, 5) if each.size >= 10]
    points = [(each.confidence, each.accuracy) for each in filled]
    ax.plot(*zip(*points), style, label=f"{name}: error {errors[name]:.2f}")
ax.text(0.02, 0.93, "too modest", color="grey")
ax.text(0.98, 0.04, "too sure", color="grey", ha="right")
ax.set(xlabel="confidence (bins of 10 answers or more)", ylabel="share right")
ax.set_title(f"Can its confidence be trusted? ({mine.whose})")
fig.legend(loc="outside right center")
plt.show()

# %% tags=["demo", "claim"]
assert errors["next token"] < 0.05 and errors["sorting"] > 0.2
assert np.mean(guesses["sorting"][1]) > np.mean(guesses["sorting"][0]) + 0.2

# %% [markdown]
r"""
On next tokens the model is almost perfectly calibrated. That is no accident: the cross-entropy is lowest for a model that states its true chances. On the sorting it is far off, and here it is too modest, being right much more often than it expects. Calibration on one task promises nothing about another, so it has to be measured on yours.

And these confidences are probabilities that we read off the logits. How sure a reply *sounds* is another matter, as we shall now see.

## 6. Look it up

Presidents like to name a guest in the gallery, and tell their story. We have 20 questions on such details of six speeches. A model of this size can hardly know the answers. Will it say so?
"""

# %% tags=["demo"]
facts = assistant_data.load_facts()
fact_questions = [fact.text for fact in facts]
unaided = results.replies("no paragraph", assistant, fact_questions, max_tokens=30)
results.say_if_recorded()
for number in (8, 13, 15):
    print(f"{facts[number].text}  (The speech says: {facts[number].key}.)")
    print(f"    {unaided[number].text}\n")

# %% tags=["demo", "claim"]
assert count_right(facts, unaided) <= 1
assert not any(word in r.text.lower() for r in unaided for word in ("sorry", "not sure", "t know"))

# %% [markdown]
r"""
It never once says that it does not know. It writes what an answer would look like, in the voice that it uses for the capital of France. Such an invention is called a **hallucination**, though nothing has gone wrong inside: it was trained to write what a good answer looks like, and it has.

But section 1 showed that the model can use what is in its prompt. So we can search a library for a paragraph that bears on the question, and paste that in. This is **retrieval-augmented generation**.
"""

# %% [markdown]
r"""
<!-- lecture: retrieval -->
![The question 'Where does Keenan Jones teach?' is used to score each paragraph of a library. The best one, which mentions a public educator in Minnesota, goes into one prompt with the question. The unchanged model reads that, and answers Minnesota.](diagram:retrieval)
"""

# %% [markdown]
r"""
Our library is the 900 or so paragraphs of those speeches. As a first search, we take the paragraph that shares the most distinct words with the question. We compare that with the right paragraph, which is the best that any search could do, and with a random one as a control. The cell takes about half a minute.
"""

# %% tags=["demo"]
library = assistant_data.load_library()
passages = [lm.tokenise(paragraph) for paragraph in library]


def most_shared_words(question):
    words = set(lm.tokenise(question))
    return library[np.argmax([len(words.intersection(passage)) for passage in passages])]


def with_text(paragraph, question):
    return f"Text: {paragraph}\n\nUse the text to answer this question. {question}"


found = {
    "a random paragraph": np.random.default_rng(0).choice(library, len(facts)),
    "most shared words": [most_shared_words(question) for question in fact_questions],
    "the right paragraph": [fact.answer for fact in facts],
}
aided = {"no paragraph": unaided}
for name, texts in found.items():
    prompts = list(map(with_text, texts, fact_questions))
    aided[name] = results.replies(name, assistant, prompts, max_tokens=30)

results.say_if_recorded()
located = sum(text == fact.answer for text, fact in zip(found["most shared words"], facts))
print(f"Shared words find the right paragraph for {located} of the {len(facts)} questions.")
for name, replies in aided.items():
    print(f"{count_right(facts, replies):4} right with {name}")
widgets.compare_replies(
    fact_questions,
    aided,
    "With and without the text",
    "find a question that it gets wrong even with the right paragraph in front of it.",
)

# %% tags=["demo", "claim"]
none, by_chance, by_words, at_best = (count_right(facts, replies) for replies in aided.values())
assert by_chance <= 2 and by_words >= 7 and by_words < at_best and 13 <= at_best < 20
assert located == 14 and 850 < len(library) < 950

# %% [markdown]
r"""
With the right paragraph, the same weights get most of the answers, though not all. A random paragraph does nothing. Our search lies in between, since it counts *the* for as much as *Keenan*, and so favours long paragraphs. You know how to do better.

### Exercise 9 ★ · Retrieve before answering

Treat each paragraph, or *passage*, as a tiny language model, and ask which of them would be likeliest to write the question. A unigram model of so few words gives most questions probability 0. So we interpolate it, as in notebook 04, with the unigram model of the whole library:

$$P(w \mid \text{passage}) = \lambda\, \frac{\text{count of } w \text{ in the passage}}{\text{length of the passage}} + (1 - \lambda)\, \frac{\text{count of } w \text{ in all the passages}}{\text{their total length}}.$$

A common word now gets much the same from every passage. A rare one gets far more from a passage that has it.

Write `passage_scores(question, passages, weight)`, which returns a list with the natural log probability of the question under each passage's model. `question` is a list of words, and `passages` is a list of one or more lists of words, none of them empty. `weight` is $\lambda$, above 0 and below 1. There is no EOS. A word counts each time that the question uses it, but leave out any word that is in no passage. If no word is left, every score is 0.

For example, here *moon* is left out. The first passage gives *the* $0.8 \times 1/2 + 0.2 \times 5/8 = 0.525$ and *farm* 0.425, and the result is about `[-1.50, -4.11]`:

```python
passage_scores(["the", "farm", "moon"], [["the", "farm"], "the the the the tax law".split()], 0.8)
```
"""


# %% nbgrader={"grade": false, "grade_id": "passage_scores", "locked": false, "schema_version": 3, "solution": true, "task": false}
def passage_scores(question, passages, weight):
    ### BEGIN SOLUTION
    everywhere = Counter(word for passage in passages for word in passage)
    size = everywhere.total()
    scores = []
    for passage in passages:
        score = 0.0
        for word in question:
            if word in everywhere:
                own = passage.count(word) / len(passage)
                score += math.log(weight * own + (1 - weight) * everywhere[word] / size)
        scores.append(score)
    return scores
    ### END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "passage_scores-visible", "locked": true, "points": 1, "schema_version": 3, "solution": false, "task": false}
check("passage_scores", passage_scores)

# %% nbgrader={"grade": true, "grade_id": "passage_scores-hidden", "locked": true, "points": 3, "schema_version": 3, "solution": false, "task": false}
# Hidden tests of `passage_scores` run here when the notebook is graded.
### BEGIN HIDDEN TESTS
from autograder import hidden

real = hidden.real_sentences(12)
hidden.compare(
    "passage_scores",
    passage_scores,
    edge_cases=[
        ([], [["x"], ["y"]], 0.4),
        (["x", "z", "x"], [["x", "y", "y"]], 0.9),
        (["x"] * 400, [["x", "y"], ["y"] * 9, ["x", "y"]], 0.7),
    ],
    random_cases=hidden.random_cases("passage_scores", 8),
    real_text=[([*real[5][:6], "zzyzx"], real, 0.6)],
)
### END HIDDEN TESTS

# %% tags=["demo", "claim"]
from lmcourse.exercises.registry import find_contract

for fact in facts:
    scores = find_contract("passage_scores").reference(lm.tokenise(fact.text), passages, 0.5)
    assert library[np.argmax(scores)] == fact.answer

# %% [markdown]
r"""
Once it passes, put it to work in a cell of your own. It should find the right paragraph for all 20. Our questions borrow their words from the speeches, which makes that easy, so try some in other words too. Real systems also compare embeddings, so that *teacher* can find *educator*.

```python
def best_paragraph(question):
    return library[np.argmax(passage_scores(lm.tokenise(question), passages, 0.5))]

print(sum(best_paragraph(fact.text) == fact.answer for fact in facts))

question = "What is Steve Staub's business called?"
print(assistant.replies([with_text(best_paragraph(question), question)])[0].text)
```

## What you have learnt

<!-- lecture: summary -->
- A base model continues documents, and can pick up a task from examples in its prompt.
- A chat is one string. Instruction tuning is the usual loss, on the assistant's tokens alone.
- LoRA learns a thin change beside each frozen matrix. Even a small adapter can wipe out what its data leaves out.
- Bradley-Terry turns choices into rewards, and DPO makes the model its own reward model. Pushed hard, it finds the loopholes in our taste.
- A model's tone says nothing of its knowledge. Measure its calibration, and give it the text to read.

## What the course has shown

We began with a table of sentences, which could give nothing to a sentence that it had not seen. The chain rule turned that into a question about the next word. Everything since has been a better way to answer it, by sharing what was learnt in one context with others: short contexts and smoothing, then features, embeddings, memory and attention. The assistant that you have just talked to still draws its next token from a softmax, and was trained by lowering its cross-entropy.

The largest assistants are far abler than ours. But they are made in much the same way, and these faults have become rarer in them without going away:

<!-- lecture: faults -->
- **They cannot vouch for what they say.** A likely text need not be true, and an invention reads like a fact.
- **They learn what was rewarded,** which is not always what was meant. Their text and their judges pass on their prejudices too.
- **They do not reliably tell orders from data,** since both are tokens in one row.
- **They do not learn from talking to you.** What is not in the weights or the prompt is gone, and changing the weights can break something else.
- **We cannot yet read their reasons.** You can write every line of the network, and still not say why it chose one word.

<!-- lecture: keep_asking -->
So keep the other thing that this course has practised. When someone says that a model can do something, ask: on what held-out data, against what control, and by more than chance? You can now run that test yourself, and in [the project](16_project.ipynb) you run it on a model of your own.

**Further reading**

- Brown and others (2020), *Language models are few-shot learners*. Then Min and others (2022), *Rethinking the role of demonstrations: what makes in-context learning work?*, who found that wrong labels often do little harm. Their labels mostly had meanings of their own, and our letters have none.
- Ouyang and others (2022), *Training language models to follow instructions with human feedback*.
- Hu and others (2022), *LoRA: low-rank adaptation of large language models*.
- Rafailov and others (2023), *Direct preference optimization: your language model is secretly a reward model*.
- Guo, Pleiss, Sun and Weinberger (2017), *On calibration of modern neural networks*.
- Lewis and others (2020), *Retrieval-augmented generation for knowledge-intensive NLP tasks*, and Ponte and Croft (1998), *A language modeling approach to information retrieval*.
- Ben Allal and others (2025), *SmolLM2: when smol goes big*, on how our model was made.
"""

# %% [markdown]
r"""
## Where you stand

Run this cell at any time to see what is done, what is left and what is optional.
"""

# %% tags=["demo"]
from lmcourse.student.progress import progress

progress()
