"""The gradient on its way back through time."""

import numpy as np

from lmcourse.model import Floats
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, slider
from lmcourse.widgets.look import BLUE, ORANGE
from lmcourse.widgets.markup import paragraph

_STEPS = 40
_LOWEST, _HIGHEST = -9, 6


def gradient_through_time() -> Demo:
    """How strongly an untrained RNN's and LSTM's last state depends on each earlier input."""
    from lmcourse.neural.inspection import gradient_norms

    return Demo(
        "How far back does the gradient reach?",
        "find a weight scale at which the RNN's gradient neither vanishes nor explodes, and see "
        "how narrow that range is. Then see what the forget bias does for the LSTM.",
        lambda scale, bias: _draw(gradient_norms(_STEPS, scale, bias)),
        {
            "scale": slider("Scale of the weights", 0.6, 0.2, 3.0, 0.1),
            "bias": slider("LSTM's forget bias", 2.0, -1.0, 5.0, 0.5),
        },
    )


def _draw(norms: dict[str, Floats]) -> str:
    axes = svg.Axes(70, 34, 640, 210, (0, _STEPS), (_LOWEST, _HIGHEST))
    parts = axes.frame(
        {n: str(n) for n in range(0, _STEPS + 1, 10)},
        {power: svg.power_of_ten(power) for power in range(_LOWEST, _HIGHEST + 1, 3)},
        "steps back from the last word",
        "Size of the gradient, relative to that for the last word",
    )
    parts.append(axes.level(0, opacity=0.5))
    for n, ((name, values), colour) in enumerate(zip(norms.items(), (ORANGE, BLUE))):
        powers = np.log10(values.clip(10.0**_LOWEST, 10.0**_HIGHEST))
        style = {"stroke": colour, "stroke_dasharray": "7 3" if name == "RNN" else "none"}
        points = [(axes.x(step), axes.y(power)) for step, power in enumerate(powers)]
        parts += [
            svg.polyline(points, stroke_width=3, **style),
            svg.line(560 + 110 * n, 18, 590 + 110 * n, 18, stroke_width=3, **style),
            svg.text(596 + 110 * n, 18, name, "start"),
        ]
    rnn, lstm = (f"<b>{values[20]:.2g}</b>" for values in norms.values())
    return svg.picture(290, "The gradient's norm by distance", parts) + paragraph(
        f"Twenty words back, the gradient has been multiplied by {rnn} in the RNN, and by {lstm} "
        "in the LSTM. Neither network has been trained."
    )
