"""A chapter's `lecture.md`, read into screens. docs/lecturer.md describes the format."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from lmcourse.lecture.quotes import Quote, read_quote

_LINE_OR_FENCE = re.compile(r"(?m)^```(?s:.*?)^```[ \t]*$|^.*$")
_DEMO = re.compile(r"(?is)``` *python3? *\n(.*)```")


@dataclass
class Screen:
    title: str = ""
    steps: list[list[str | Quote]] = field(default_factory=lambda: [[]])
    code: str = ""
    notes: str = ""

    @property
    def parts(self) -> list[str | Quote]:
        return [part for step in self.steps for part in step]

    @property
    def quotes(self) -> list[Quote]:
        return [part for part in self.parts if isinstance(part, Quote)]

    def has_words_among(self, found: Container[Quote]) -> bool:
        """A title counts only if it was written to stand alone."""
        if not self.parts:
            return bool(self.title) and not self.code
        return any(isinstance(part, str) or part in found for part in self.parts)


def read_script(text: str) -> list[Screen]:
    """The first screen is the title's."""
    screens, is_in_notes = [Screen()], False
    for piece in _LINE_OR_FENCE.findall(text.replace("\r\n", "\n").replace("\xa0", " ")):
        screen, line = screens[-1], piece.strip()
        if re.fullmatch(r"-{3,}", line):
            screens.append(Screen())
            is_in_notes = False
        elif is_in_notes:
            screen.notes += f"\n{piece}"
        elif line.lower().startswith("notes:"):
            screen.notes = line[len("notes:") :].strip()
            is_in_notes = True
        else:
            _add(screen, piece)
    return screens


def _add(screen: Screen, piece: str) -> None:
    step, line = screen.steps[-1], piece.strip()
    if re.match(r"##? ", line) and not screen.title:
        screen.title = line.lstrip("# ")
    elif line.replace(" ", "") == "...":
        screen.steps.append([])
    elif demo := _DEMO.fullmatch(line):
        screen.code += demo[1]
    elif line.startswith("```") and "\n" not in line:
        raise ValueError(f"The block that starts {line} has no end. Close it with ```.")
    elif line.startswith("@"):
        step.append(read_quote(line))
    elif step and isinstance(step[-1], str):
        step[-1] += f"\n{piece}"
    elif line:
        step.append(piece)
