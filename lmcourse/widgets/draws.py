"""Draws converging on a pmf."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

import numpy as np

from lmcourse import categorical
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, PressCounter, stops
from lmcourse.widgets.look import SERIES
from lmcourse.widgets.markup import clipped, counted, paragraph

_PETS = {"dog": 0.5, "cat": 0.3, "fox": 0.15, "yak": 0.05}
_MOST_DOTS = 300


def draws_converging(
    pmf: Mapping[str, float] | None = None,
    draw: Callable[[Mapping[str, float], float], str] = categorical.draw,
) -> Demo:
    """Uniform numbers falling on a pmf's stretches. `draw` may be your own function."""
    table = dict(categorical.Categorical(_PETS if pmf is None else pmf))
    if len(table) > len(SERIES):
        raise ValueError(f"This picture has room for {len(SERIES)} outcomes: give it fewer.")

    def redraw(count: int, repeat: int) -> str:
        points = np.random.default_rng(repeat).random(count).tolist()
        outcomes = [draw(table, u) for u in points]
        colours = dict(zip(table, SERIES))
        shares = {x: n / count for x, n in Counter(outcomes).items()}
        gap = max(abs(shares.get(x, 0) - p) for x, p in table.items())
        parts = _ruler(table, colours, points, outcomes) + _frequencies(table, colours, shares)
        return svg.picture(345, "Draws and their relative frequencies", parts) + paragraph(
            f"After {counted(count, 'draw')}, the largest gap between a frequency and its "
            f"probability is <b>{gap:.3f}</b>."
        )

    return Demo(
        "Draws settle on the pmf",
        "draw again a few times, and watch the rarest outcome come and go. "
        "Then take 100 times as many draws. By what factor does the gap shrink?",
        redraw,
        {
            "count": stops("Draws", 20, [1, 2, 5, 10, 20, 50, 100, 200, 500, 2000, 10_000]),
            "repeat": PressCounter("Draw again"),
        },
        borrowed=draw is not categorical.draw,
    )


def _ruler(
    pmf: Mapping[str, float], colours: dict[str, str], points: Sequence[float], drawn: Sequence[str]
) -> list[str]:
    left, width = 50, 720
    title = "Where each u fell"
    if len(points) > _MOST_DOTS:
        title += f" (the first {_MOST_DOTS})"
    parts = [svg.text(left, 10, title, "start", font_weight=600), svg.text(left, 102, "0")]
    for (outcome, mass), edge in zip(pmf.items(), accumulate(pmf.values())):
        start = left + width * (edge - mass)
        parts += [
            svg.rect(start, 68, width * mass - 1, 24, colours[outcome], opacity=0.5),
            svg.text(start + width * mass / 2, 80, clipped(str(outcome), 3 + int(mass * 60))),
            svg.text(left + width * edge, 102, f"{edge:.2g}"),
        ]
    for index, (u, outcome) in enumerate(zip(points[:_MOST_DOTS], drawn)):
        parts.append(svg.dot(left + width * u, 60 - index * 13 % 34, 3, colours[outcome]))
    return parts


def _frequencies(
    pmf: Mapping[str, float], colours: dict[str, str], shares: Mapping[str, float]
) -> list[str]:
    axes = svg.Axes(50, 150, 720, 150, (-0.5, len(pmf) - 0.5), (0, 1))
    parts = axes.frame(
        {i: f"{clipped(str(x), 8)}: {shares.get(x, 0):.3f}" for i, x in enumerate(pmf)},
        {0: "0", 0.5: "0.5", 1: "1"},
        "outcome",
        "Share of the draws (bar) and probability (line)",
    )
    for index, (outcome, mass) in enumerate(pmf.items()):
        y = axes.y(mass)
        parts.append(axes.bar(index, shares.get(outcome, 0), colours[outcome], width=0.5))
        parts.append(svg.line(axes.x(index - 0.32), y, axes.x(index + 0.32), y, stroke_width=2))
    return parts
