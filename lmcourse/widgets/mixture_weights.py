"""Choose the weights of an interpolated trigram model by hand, and see EM do it."""

from lmcourse.corpora.sotu import Corpus
from lmcourse.held_out import HeldOut
from lmcourse.model import logs_of
from lmcourse.ngram import NGramLM
from lmcourse.smoothing import Interpolation
from lmcourse.vocabulary import Vocabulary
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, button, slider
from lmcourse.widgets.look import BLUE, GREEN, GREY, ORANGE
from lmcourse.widgets.markup import notice, paragraph

_ORDERS = {"uniform": GREY, "unigram": GREEN, "bigram": ORANGE, "trigram": BLUE}
_START = (0.05, 0.05, 0.1, 0.8)
_SCALE = (-7.0, -4.0)


def interpolation_weights(corpus: Corpus, vocab: Vocabulary | None = None) -> Demo:
    """The held-out log probability of a trigram model under any four weights."""
    held_out = HeldOut(NGramLM(corpus.train, 3, vocab=vocab), corpus.dev)
    best = held_out.best_interpolation()
    target = float(logs_of(held_out.token_probs(best)).mean())
    sliders = {name: slider(name, start, 0, 1, 0.01) for name, start in zip(_ORDERS, _START)}

    def show_the_best() -> None:
        with demo.changing():
            for control, weight in zip(sliders.values(), best.weights):
                control.value = round(weight, 2)

    demo = Demo(
        "How far should each order be trusted?",
        "bring your score up to the dashed line, which marks the best that any weights can do. "
        "Then set `uniform` and `unigram` to 0.",
        lambda **weights: _draw(held_out, list(weights.values()), target),
        sliders,
        extras=[button("Show the best weights", show_the_best)],
    )
    return demo


def _draw(held_out: HeldOut, amounts: list[float], target: float) -> str:
    if not any(amounts):
        return notice("Give at least one order some weight.")
    weights = [amount / sum(amounts) for amount in amounts]
    probs = held_out.token_probs(Interpolation(weights))
    score = float(logs_of(probs).mean())
    axes = svg.Axes(30, 100, 740, 30, _SCALE, (0, 1))
    parts = []
    left = 30.0
    for (name, colour), weight in zip(_ORDERS.items(), weights):
        parts.append(svg.rect(left, 26, 740 * weight - 1, 22, colour))
        if 740 * weight > svg.text_width(name):
            parts.append(svg.text(left + 370 * weight, 14, name))
        left += 740 * weight
    ticks = {tick / 2: f"{tick / 2:.1f}" for tick in range(-14, -7)}
    best, yours = (axes.x(min(max(value, _SCALE[0]), _SCALE[1])) for value in (target, score))
    parts += [
        *axes.frame(ticks, {}, "higher is better", "Held-out log probability per token"),
        svg.line(best, 96, best, 130, stroke_dasharray="5 4", stroke_width=2),
        svg.dot(yours, 115, 8, BLUE),
    ]
    shares = ", ".join(f"{name} {weight:.2f}" for name, weight in zip(_ORDERS, weights))
    zeros = int((probs == 0).sum())
    verdict = (
        f"<b>{zeros:,} held-out tokens get probability 0</b>, so the score is −∞."
        if zeros
        else f"Your score is <b>{score:.3f}</b>, and the best is {target:.3f}."
    )
    picture = svg.picture(180, "The weights, and their score beside the best one", parts)
    return picture + paragraph(f"Scaled to sum to 1, the weights are {shares}. {verdict}")
