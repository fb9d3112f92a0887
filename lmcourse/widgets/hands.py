"""A predict-first question for a room: ask, count the hands, then reveal."""

from string import ascii_uppercase

import ipywidgets

from lmcourse.widgets.frame import Card, button
from lmcourse.widgets.markup import prose
from lmcourse.widgets.question import Option, find_question


class ShowOfHands(Card):
    def __init__(self, setting: str, question: str, options: list[Option]) -> None:
        self.options = options
        self.is_revealed = False
        self.picture = ipywidgets.HTML()
        self.toggle = button("", self._flip)
        heading = prose("Hands up", "lm-title") + prose(f"{setting} {question}".strip())
        super().__init__(heading, self.picture, ipywidgets.HBox([self.toggle]))
        self.add_class("lm-hands")
        self._draw()

    def _flip(self) -> None:
        self.is_revealed = not self.is_revealed
        self._draw()

    def _draw(self) -> None:
        self.toggle.description = "Hide the answer" if self.is_revealed else "Reveal"
        self.picture.value = "".join(map(self._option, ascii_uppercase, self.options))

    def _option(self, letter: str, option: Option) -> str:
        is_marked = self.is_revealed and option.right
        label = f"{letter} ✓" if is_marked else letter
        classes = "lm-option lm-right" if is_marked else "lm-option"
        body = prose(f"**{label}**\u2003{option.text}")
        why = prose(option.why, "lm-why") if self.is_revealed else ""
        return f'<div class="{classes}">{body}{why}</div>'


def show_of_hands(name: str, setting: str = "") -> ShowOfHands:
    """The question of this name, after a sentence that stands in for its notebook's context."""
    return ShowOfHands(setting, *find_question(name))
