"""A lecture that is ready to show: its screens as HTML, and its demos, running."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup, escape

from lmcourse.lecture.chapter import Chapter, with_pictures
from lmcourse.lecture.demos import Shown, run_in_order
from lmcourse.lecture.quotes import Quote
from lmcourse.lecture.script import Screen, read_script
from lmcourse.support.prose import course_prose
from lmcourse.support.text_files import MEGABYTE, read_text
from lmcourse.widgets.hands import ShowOfHands

_FORMULA_AND_STOP = re.compile(r'<math display="inline">(?:(?!</math>).)*</math>[.,;:?]')


@dataclass(frozen=True)
class Slide:
    heading: Markup
    steps: list[Markup]
    shown: Shown
    notes: Markup

    @property
    def kind(self) -> str:
        if isinstance(self.shown.value, ShowOfHands):
            return "vote"
        return "demo" if self.shown.is_live or self.shown.fault else "text"

    @property
    def title(self) -> Markup:
        """What the overview calls it."""
        own = getattr(self.shown.value, "title", "Hands up" if self.kind == "vote" else "")
        first_words = " ".join(Markup(" ").join(self.steps).striptags().split()[:6])
        return self.heading or escape(own if own and isinstance(own, str) else f"{first_words} …")


class Lecture:
    def __init__(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self.name = chapter.name
        self.title = self.question = ""
        self.slides: list[Slide] = []
        self.remarks: list[str] = []
        self._read_at: list[int] = []
        self._codes: list[str] = []
        self._shown: list[Shown] = []
        self.refresh()

    def refresh(self) -> None:
        """Take up edits of the script and the notebook. Demos run again only if code changed."""
        changed_at = self.chapter.changed_at()
        if changed_at == self._read_at:
            return
        try:
            screens = read_script(read_text(self.chapter.script, MEGABYTE))
            heading, blocks = self.chapter.read()
            self._lay_out(screens, blocks)
        except ValueError as error:
            raise ValueError(f"In the lecture {self.name}: {error}") from error
        self.title, _, question = (screens[0].title or heading or self.name).partition(": ")
        self.question = question[:1].upper() + question[1:]
        self._read_at = changed_at

    def _lay_out(self, screens: list[Screen], blocks: Mapping[str, str]) -> None:
        slides: list[Slide] = []
        remarks = [self.chapter.remark]
        for screen, shown in zip(screens, self._run(screens)):
            quoted, lacks = _look_up(screen, blocks)
            remarks += [*lacks, shown.fault]
            is_title = not slides
            if is_title or shown.html() or screen.has_words_among(quoted):
                slides.append(self._slide(screen, shown, quoted))
        self.slides = slides
        self.remarks = list(dict.fromkeys(filter(None, remarks)))

    def _slide(self, screen: Screen, shown: Shown, quoted: Mapping[Quote, str]) -> Slide:
        heading = Markup(str(course_prose(screen.title)).strip()[len("<p>") : -len("</p>")])
        steps = [self._step(step, quoted) for step in screen.steps]
        return Slide(heading, list(filter(None, steps)), shown, course_prose(screen.notes))

    def _run(self, screens: list[Screen]) -> list[Shown]:
        codes = [screen.code for screen in screens if screen.code]
        if codes != self._codes:
            for each in self._shown:
                each.close()
            self._codes, self._shown = codes, run_in_order(codes)
        running = iter(self._shown)
        return [next(running) if screen.code else Shown("", {}) for screen in screens]

    def _step(self, parts: list[str | Quote], quoted: Mapping[Quote, str]) -> Markup:
        html = "".join(self._part(part, quoted) for part in parts)
        return Markup(_FORMULA_AND_STOP.sub(r'<span class="unbroken">\g<0></span>', html))

    def _part(self, part: str | Quote, quoted: Mapping[Quote, str]) -> Markup:
        if isinstance(part, str):
            return course_prose(with_pictures(part, self.chapter.script.parent))
        if part not in quoted:
            return Markup()
        kind = "quote by-rows" if part.by_rows else "quote"
        return Markup('<div class="{}">{}</div>').format(kind, course_prose(quoted[part]))


def _look_up(screen: Screen, blocks: Mapping[str, str]) -> tuple[dict[Quote, str], list[str]]:
    """The text of each quotation that the notebook has, and a remark on each of the others."""
    quoted, remarks = {}, []
    where = f"“{screen.title}”" if screen.title else "A screen"
    for quote in screen.quotes:
        try:
            quoted[quote] = quote.text_in(blocks)
        except LookupError as error:
            remarks.append(f"{where} lacks `@{quote.label}`. {error}")
    return quoted, remarks
