"""Which earlier words each word depends on, by the order of the model."""

from itertools import accumulate

from lmcourse.markov import truncate
from lmcourse.tokens import EOS
from lmcourse.widgets import svg
from lmcourse.widgets.frame import Demo, slider, text_box
from lmcourse.widgets.look import BLUE, GREY, ORANGE
from lmcourse.widgets.markup import clipped, code, counted, paragraph, typed_words

_MOST_WORDS = 11
_BASELINE = 110


def dependency_graph(sentence: str = "the keys to the old wooden cabinet are missing") -> Demo:
    """An arc for each dependence that an N-gram model keeps."""
    return Demo(
        "What can the model see?",
        "it is `are`, and not `is`, because of `keys`. How large must N be before the model "
        "can know that? Then add an adjective.",
        _draw,
        {
            "text": text_box("Sentence", sentence),
            "order": slider("Order N", 3, 1, _MOST_WORDS + 1),
            "position": slider("Predicted word", 8, 1, _MOST_WORDS + 1),
        },
    )


def _arc(start: float, end: float, **style: float | str) -> str:
    rise = min(210, 50 + (end - start) * 0.3)
    curve = f"M{start:.1f} {_BASELINE}Q{(start + end) / 2:.1f} {_BASELINE - rise:.1f} {end:.1f}"
    return svg.path(f"{curve} {_BASELINE}", **style)


def _draw(text: str, order: int, position: int) -> str:
    typed = typed_words(text)
    words = [clipped(word, 12) for word in typed[:_MOST_WORDS]] + [EOS]
    target = min(position, len(words)) - 1
    first_seen = max(target - order + 1, 0)
    widths = [svg.text_width(word, 15) + 18 for word in words]
    page = max(svg.WIDTH, sum(widths))
    centres = [(page - sum(widths)) / 2 + end - w / 2 for end, w in zip(accumulate(widths), widths)]
    parts = [
        _arc(centres[source], centres[index], opacity=0.16)
        for index in range(len(words))
        for source in range(max(index - order + 1, 0), index)
    ]
    for index, (word, centre, width) in enumerate(zip(words, centres, widths)):
        seen = first_seen <= index < target
        if seen:
            parts.append(_arc(centre, centres[target], stroke=BLUE, stroke_width=2.5))
        colour = ORANGE if index == target else BLUE if seen else GREY
        box = (centre - width / 2 + 3, _BASELINE, width - 6, 32)
        parts.append(svg.rect(*box, colour, rx=6, opacity=0.15 if colour == GREY else 0.5))
        parts.append(svg.text(centre, _BASELINE + 16, word, font_size=15))
    context = truncate(words[:target], order)
    factor = f"P({code([words[target]])}{f' | {code(context)}' if context else ''})"
    forgotten = (
        f"It has forgotten {counted(first_seen, 'word')}: {code(words[:first_seen])}."
        if first_seen
        else "It sees the whole history."
    )
    cut = f" Only the first {_MOST_WORDS} words are drawn." if len(typed) > _MOST_WORDS else ""
    picture = svg.picture(_BASELINE + 40, "Arcs from context words to the next word", parts, page)
    return picture + paragraph(f"The model uses {factor}. {forgotten}{cut}")
