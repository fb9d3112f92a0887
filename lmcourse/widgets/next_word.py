"""What an n-gram model expects next."""

from collections.abc import Iterable

import numpy as np

from lmcourse.markov import truncate
from lmcourse.model import UnseenHistoryError
from lmcourse.ngram import NGramLM
from lmcourse.tokens import Sentence
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, button, slider, text_box
from lmcourse.widgets.markup import code, counted, notice, paragraph, typed_tokens

_HIGHEST_ORDER = 5
_BARS = 8


def next_word_bars(sentences: Iterable[Sentence], text: str = "we must work with the") -> Demo:
    """The likeliest next words after any text, by the order of the model."""
    highest = NGramLM(sentences, _HIGHEST_ORDER)
    models = {order: highest.refit(order=order) for order in range(1, _HIGHEST_ORDER + 1)}
    typed = text_box("So far", text)
    order = slider("Order N", 3, 1, _HIGHEST_ORDER)
    rng = np.random.default_rng(0)

    def add_a_word() -> None:
        history = typed_tokens(typed.value)
        try:
            longer = models[order.value].sample(rng, prefix=history, max_length=len(history) + 1)
        except UnseenHistoryError:
            return  # the picture already says why
        typed.value = " ".join(longer) if len(longer) > len(history) else ""

    return Demo(
        "What comes next?",
        "move N from 1 to 5. The model sees the last N − 1 words, so its guesses sharpen, "
        "while its evidence dwindles. Then type a beginning of your own.",
        lambda text, order: _draw(models[order], typed_tokens(text)),
        {"text": typed, "order": order},
        extras=[button("Draw the next word", add_a_word)],
    )


def _draw(model: NGramLM, history: list[str]) -> str:
    context = truncate(history, model.order)
    counts, (total,) = model.table.longest_counts(model.table.look_up_next(history))
    if not total:
        return notice(
            f"The context {code(context)} never occurs in the training text, so the model has "
            "no distribution to offer: every estimate is 0/0. Try a lower N."
        )
    top = [index for index in np.argsort(-counts, kind="stable")[:_BARS] if counts[index]]
    rows = [
        (
            model.vocab.words[i],
            counts[i] / total,
            f"{counts[i] / total:.3f}  ({counts[i]:,} of {total:,})",
        )
        for i in top
    ]
    possible = int(np.count_nonzero(counts))
    evidence = (
        f"The context {code(context)} occurs <b>{counted(total, 'time')}</b>."
        if context
        else "With no context, every token of the training text is evidence."
    )
    return svg.labelled_bars(rows, _BARS, "The likeliest next words") + paragraph(
        f"{evidence} The model allows {counted(possible, 'continuation')}, and gives "
        "every other word probability 0."
    )
