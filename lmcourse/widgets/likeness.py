"""Generated text beside observed text, in their statistics."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lmcourse.text_statistics import rank_frequency, type_token_curve
from lmcourse.tokens import Sentence
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, choice
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import clipped, code, paragraph

Text = Sequence[Sentence]
Curve = list[tuple[float, float]]

_BIN, _LAST_BIN = 5, 14
_POINTS = 150


@dataclass(frozen=True)
class Statistic:
    curve: Callable[[Text], Curve]
    x_label: str
    title: str
    tick: Callable[[float], str]


def _lengths(text: Text) -> Curve:
    bins = Counter(min(len(sentence) // _BIN, _LAST_BIN) for sentence in text)
    return [(_BIN * (n + 0.5), 100 * bins[n] / len(text)) for n in range(_LAST_BIN + 1)]


def _types(text: Text) -> Curve:
    curve = [0, *type_token_curve(text)]
    return [(n, curve[n]) for n in range(0, len(curve), len(curve) // _POINTS + 1)]


def _ranks(text: Text) -> Curve:
    shares = rank_frequency(text) or [1.0]
    ranks = sorted({round(len(shares) ** (n / _POINTS)) for n in range(_POINTS + 1)})
    return [(math.log10(rank), math.log10(shares[rank - 1])) for rank in ranks]


_STATISTICS = {
    "Sentence length": Statistic(
        _lengths, "tokens (the last point holds all longer ones)", "% of sentences", "{:g}".format
    ),
    "Types and tokens": Statistic(_types, "tokens so far", "Types so far", "{:,.0f}".format),
    "Rank and frequency": Statistic(_ranks, "rank", "Relative frequency", lambda x: f"{10**x:g}"),
}


def generated_against_observed(observed: Text, generated: Mapping[str, Text]) -> Demo:
    """Each statistic of each named sample, drawn over that of the observed text."""
    if not (observed and generated and all(generated.values())):
        raise ValueError("Give some observed sentences, and at least one sample that has some.")
    curves = {
        name: (statistic.curve(observed), {who: statistic.curve(t) for who, t in generated.items()})
        for name, statistic in _STATISTICS.items()
    }

    def draw(statistic: str, model: str) -> str:
        example = min(generated[model][:20], key=lambda sentence: abs(len(sentence) - 14))
        return _picture(_STATISTICS[statistic], *curves[statistic], model) + paragraph(
            f"One of its sentences: {code(example[:40])}"
        )

    return Demo(
        "Does it look like the real thing?",
        "for each statistic, find a model that matches the real text and one that does not. Then "
        "read the sentences. Can a model match a curve and still write nonsense?",
        draw,
        {"statistic": choice(list(_STATISTICS)), "model": choice(list(generated))},
    )


def _picture(statistic: Statistic, real: Curve, samples: Mapping[str, Curve], model: str) -> str:
    xs, ys = zip(*real, *(point for curve in samples.values() for point in curve))
    x_ticks, y_ticks = _ticks(0, max(xs)), _ticks(min(*ys, 0), max(*ys, 0))
    axes = svg.Axes(70, 34, 690, 210, (0, x_ticks[-1]), (y_ticks[0], y_ticks[-1]))
    labels = ({tick: statistic.tick(tick) for tick in ticks} for ticks in (x_ticks, y_ticks))
    parts = axes.frame(next(labels), next(labels), statistic.x_label, statistic.title)
    lines = [("real text", real, BLUE, "none"), (model, samples[model], ORANGE, "7 4")]
    for left, (name, curve, colour, dashes) in zip((380, 520), lines):
        style: dict[str, float | str] = {
            "stroke": colour,
            "stroke_dasharray": dashes,
            "stroke_width": 2.5,
        }
        parts += [
            svg.polyline(((axes.x(x), axes.y(y)) for x, y in curve), **style),
            svg.line(left, 18, left + 30, 18, **style),
            svg.text(left + 36, 18, clipped(name, 28), "start"),
        ]
    return svg.picture(290, f"{statistic.title}, in real and in generated text", parts)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span a range."""
    steps = (base * 10**power for power in range(9) for base in (1, 2, 5))
    step = next(step for step in steps if high - low <= 8 * step)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
