"""An editable toy corpus, with its n-gram table."""

import math
from collections.abc import Callable
from fractions import Fraction
from html import escape

from lmcourse import markov
from lmcourse.chain_rule import History, steps
from lmcourse.tokens import EOS
from lmcourse.widgets.frame import Demo, choice, slider, text_box
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import MAX_TYPED, clipped, code, notice, paragraph, typed_words

SAM = "I am Sam\nSam I am\nI do not like green eggs and ham"
_MOST_ROWS, _MOST_COLUMNS = 24, 20
_MOST_WORDS = 30


def count_table(count_ngrams: Callable[..., markov.Counts] = markov.count_ngrams) -> Demo:
    """Count a corpus as you type it, and score a sentence. `count_ngrams` may be your own."""

    def redraw(corpus: str, sentence: str, order: int, view: str) -> str:
        sentences = [
            words for line in corpus[:MAX_TYPED].splitlines() if (words := typed_words(line))
        ]
        if not sentences:
            return notice("The corpus is empty. Type a few sentences, one on each line.")
        counts = count_ngrams(sentences, order)
        words = typed_words(sentence)[:_MOST_WORDS]
        used = [(markov.truncate(history, order), word) for history, word in steps(words)]
        columns = [*dict.fromkeys(word for line in sentences for word in line), EOS]
        return _table(counts, columns, used, view == "Counts") + _score(counts, used)

    return Demo(
        "A whole model in one table",
        "score `Sam I do not like green eggs and ham`, which is not in the corpus, and then "
        "`I like ham`. Which one line could you add to the corpus to rescue the second?",
        redraw,
        {
            "corpus": text_box("Corpus", SAM, rows=4),
            "sentence": text_box("Score", "I am Sam"),
            "order": slider("Order N", 2, 1, 3),
            "view": choice(["Probabilities", "Counts"]),
        },
        borrowed=count_ngrams is not markov.count_ngrams,
    )


def _cell(count: int, total: int, used: bool, as_count: bool) -> str:
    outline = f"outline:3px solid {ORANGE};outline-offset:-2px" if used else ""
    shade = f"background:{BLUE}{round(150 * count / total):02x}"
    label = str(count) if as_count or not count else f"{count}/{total}"
    return f'<td style="{shade};{outline}">{label if count or used else ""}</td>'


def _table(
    counts: markov.Counts, columns: list[str], used: list[tuple[History, str]], as_counts: bool
) -> str:
    shown = columns[:-1][: _MOST_COLUMNS - 1] + [EOS]
    head = "".join(f"<th>{escape(clipped(word, 12))}</th>" for word in shown)
    rows = [f'<tr><td class="lm-quiet">context ↓ &nbsp; next →</td>{head}</tr>']
    for context, row in list(counts.items())[:_MOST_ROWS]:
        total = sum(row.values())
        cells = [_cell(row.get(w, 0), total, (context, w) in used, as_counts) for w in shown]
        name = escape(" ".join(clipped(word, 12) for word in context)) or "(none)"
        rows.append(f'<tr><th scope="row">{name}</th>{"".join(cells)}</tr>')
    note = "An empty cell is a zero."
    if len(counts) > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        note += " Only part of the table fits here."
    return (
        f'<div class="lm-scroll"><table>{"".join(rows)}</table></div>{paragraph(note, "lm-quiet")}'
    )


def _score(counts: markov.Counts, used: list[tuple[History, str]]) -> str:
    factors = []
    for context, word in used:
        row = counts[context]
        factors.append((row.get(word, 0), sum(row.values())))
        if not row.get(word):
            break
    written = " × ".join(f"{count}/{total}" for count, total in factors)
    product = math.prod(Fraction(*factor) for factor in factors)
    if not product:
        unseen = code([*context, word])
        return paragraph(f"The sentence gets {written} = <b>0</b>: {unseen} was never seen.")
    exact = f"{product} ≈ " if product.denominator < 10**6 else ""
    return paragraph(f"The sentence gets {written} = <b>{exact}{float(product):.3g}</b>")
