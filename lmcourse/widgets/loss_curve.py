"""A training run's loss, drawn as it happens."""

import math
from collections.abc import Mapping

from lmcourse.training import Point, Run
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, choice
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import clipped, notice, paragraph

_TICKS = [step * 10**power for power in range(6) for step in (1, 2, 3, 5, 7)]


class TrainingCurve(Demo):
    """Pass its `follow` to a training function as `watch`."""

    def __init__(self, to_beat: Mapping[str, float]) -> None:
        self.run = Run(epochs=1)
        super().__init__(
            "Learning, live",
            "watch whether dev keeps up with train. To stop early, press JupyterLab's ■ button: "
            "the model keeps what it has learnt.",
            lambda unit: _draw(self.run, to_beat, unit == "Perplexity"),
            {"unit": choice(["Perplexity", "Loss in nats"])},
        )

    def follow(self, run: Run) -> None:
        self.run = run
        self.redraw()


def training_curve(to_beat: Mapping[str, float] | None = None) -> TrainingCurve:
    """An empty plot, with a dashed line for each named perplexity."""
    return TrainingCurve(to_beat or {})


def _draw(run: Run, to_beat: Mapping[str, float], as_perplexity: bool) -> str:
    if not run.train:
        return notice("The curve appears here once training starts.")

    def shown(loss: float) -> str:
        return f"{math.exp(min(loss, 30)):,.1f}" if as_perplexity else f"{loss:.2f}"

    levels = {name: math.log(value) for name, value in to_beat.items() if 0 < value < math.inf}
    losses = [*levels.values(), *(loss for _, loss in run.train + run.dev)]
    low = min(losses) - 0.15
    high = max([min(max(losses), low + 2.5), *levels.values()]) + 0.1
    axes = svg.Axes(60, 34, 560, 200, (0, max(run.epochs, run.train[-1][0])), (low, high))
    ticks = {math.log(t): f"{t:,}" for t in _TICKS} if as_perplexity else _halves(low)
    parts = axes.frame(
        {run.epochs * n / 4: f"{run.epochs * n / 4:g}" for n in range(5)},
        {value: label for value, label in ticks.items() if low <= value <= high},
        "epochs: passes over the training text",
        "Perplexity, on a logarithmic scale" if as_perplexity else "Mean loss of a token",
    )
    for name, loss in levels.items():
        parts += [axes.level(loss), svg.text(628, axes.y(loss), clipped(name, 22), "start")]

    def placed(points: list[Point]) -> list[Point]:
        return [(axes.x(epoch), axes.y(loss)) for epoch, loss in points if loss <= high]

    parts.append(svg.polyline(placed(run.train), stroke=ORANGE, stroke_width=2))
    parts += [svg.dot(x, y, 5, BLUE) for x, y in placed(run.dev)]
    dev = f", and on dev (dots) it is <b>{shown(run.dev[-1][1])}</b>" if run.dev else ""
    return svg.picture(280, "The loss as training goes on", parts) + paragraph(
        f"{'Interrupted after' if run.interrupted else 'After'} {run.seconds:.0f} s, the figure "
        f"on the latest training text (line) is <b>{shown(run.train[-1][1])}</b>{dev}."
    )


def _halves(low: float) -> dict[float, str]:
    return {n / 2: f"{n / 2:.1f}" for n in range(int(2 * low), int(2 * low) + 12)}
