"""Make a student's prose and outputs safe to show: the formgrader renders them as they are."""

import base64
import binascii
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from autograder.course.limits import Limits
from lmcourse.support.notebook_file import Cell, joined_text

_MAX_PROSE = 100_000
_MAX_OUTPUTS = 200
_OUTPUT_TYPES = ("image/png", "image/jpeg")  # which nbconvert shows by itself
_DRAWING = "image/svg+xml"
_IMAGE_TYPES = (*_OUTPUT_TYPES, "image/gif", "image/webp", "image/bmp", "image/avif", _DRAWING)
# It has no width, and no tag, link or command can be spelt across it.
_BREAK = "\u2060"
_VERBATIM = re.compile(r"(```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$)", re.DOTALL)
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
_BREAK_AFTER = re.compile(
    r"!(?=\[)|\](?=:|\((?!https?://))|\\(?=href|style|class|cssId|require|unicode|mmlToken|bbox)"
)
_EMBEDDED = re.compile(r"data:(image/[\w+.-]{1,20});base64,([\w+/=]+)")
_OUR_TAG = re.compile(r'<img alt="figure" src="(data:image/[^"]+)">')
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\x1b")


def inert_markdown(text: str) -> str:
    """Markdown and maths still work, but HTML is shown as text, and nothing is fetched."""
    parts = _VERBATIM.split(text)
    # Entities are not read in code or maths. Either form is harmless if a part is misjudged.
    parts = [_TAG.sub(f"<{_BREAK}" if n % 2 else "&lt;", part) for n, part in enumerate(parts)]
    return _BREAK_AFTER.sub(rf"\g<0>{_BREAK}", "".join(parts))


def as_typed(prose: str) -> tuple[str, list[str]]:
    """`Sanitiser.prose` undone, for a page that escapes for itself: the text, and the pictures."""
    text = _OUR_TAG.sub("", prose).replace(_BREAK, "").replace("&lt;", "<")
    return text.rstrip(), _OUR_TAG.findall(prose)


def figure_in(output: Mapping[str, Any]) -> str | None:
    """The address of the figure in one of `Sanitiser.outputs`."""
    for kind, data in output.get("data", {}).items():
        return f"data:{kind};base64,{data}" if kind in _OUTPUT_TYPES else as_typed(data)[1][0]
    return None


def without_pictures(text: str) -> str:
    return _EMBEDDED.sub("picture", text)


class Sanitiser:
    """For one submission, whose cells share the room that the limits give."""

    def __init__(self, limits: Limits, files: Mapping[str, bytes]) -> None:
        self._limits = limits
        self._room = limits.bytes_of("shown")
        self._files = files
        self.cuts: set[str] = set()  # the limits that were reached

    def prose(self, cell: Cell) -> str:
        """Its text, and then every picture that it holds or names, however an editor wrote that."""
        text = without_pictures(cell.source)
        bundles = [
            *cell.attachments.values(),
            *({kind: data} for kind, data in _EMBEDDED.findall(cell.source)),
            *self._files_named(unquote(text)),
        ]
        shown = inert_markdown(self.text(text))
        images = filter(None, map(self._image, bundles))
        return "\n\n".join([shown, *(_as_tag(kind, data) for kind, data in images)])

    def text(self, text: str, longest: int = _MAX_PROSE) -> str:
        kept = text[: max(0, min(longest, self._room))]
        self._room -= len(kept)
        if len(kept) == len(text):
            return text
        own_limit = f"the limit of {longest:,} characters for one cell"
        limit = own_limit if len(kept) == longest else self._limits.size_limit("shown")
        self.cuts.add(limit)
        return f"{kept}\n[Cut at {limit}.]"

    def outputs(self, cell: Cell) -> list[dict[str, Any]]:
        """The saved text, as one stream, and then the saved figures."""
        texts, figures = [], []
        for output in (o for o in cell.outputs[:_MAX_OUTPUTS] if isinstance(o, dict)):
            bundle = output["data"] if isinstance(output.get("data"), dict) else {}
            if figure := self._figure(bundle):
                figures.append({"output_type": "display_data", "data": figure, "metadata": {}})
            elif "ename" in output:
                texts.append(
                    f"{joined_text(output['ename'])}: {joined_text(output.get('evalue'))}\n"
                )
            elif bundle:
                shown = bundle.get("text/plain") or next(iter(bundle.values()))
                texts.append(joined_text(shown) + "\n")
            else:
                texts.append(joined_text(output.get("text")))
        text = _TERMINAL_CODE.sub(
            "", self.text("".join(texts), int(self._limits.output_characters))
        )
        stream = {"output_type": "stream", "name": "stdout", "text": text}
        return [stream, *figures] if text.strip() else figures

    def _files_named(self, text: str) -> list[dict[str, str]]:
        return [
            {kind: base64.b64encode(raw).decode()}
            for name, raw in self._files.items()
            if (kind := mimetypes.guess_type(name)[0]) in _IMAGE_TYPES
            if kind and name.rpartition("/")[2] in text
        ]

    def _figure(self, bundle: Mapping[str, Any]) -> dict[str, str] | None:
        if (image := self._image(bundle)) is None:
            return None
        kind, data = image
        return {kind: data} if kind in _OUTPUT_TYPES else {"text/html": _as_tag(kind, data)}

    def _image(self, bundle: object) -> tuple[str, str] | None:
        """Its type, and its bytes in base 64."""
        for kind in _IMAGE_TYPES if isinstance(bundle, dict) else ():
            saved = joined_text(bundle.get(kind))  # type: ignore[attr-defined]
            if kind == _DRAWING and "<" in saved:
                saved = base64.b64encode(saved.encode()).decode()
            data = "".join(saved.split())
            try:
                if base64.b64decode(data, validate=True) and self._fits(len(data)):
                    return kind, data
            except (binascii.Error, ValueError):
                continue
        return None

    def _fits(self, size: int) -> bool:
        if size > self._room:
            self.cuts.add(self._limits.size_limit("shown"))
            return False
        self._room -= size
        return True


def _as_tag(kind: str, data: str) -> str:
    """As an image, and not as part of the page, a drawing can run no script."""
    return f'<img alt="figure" src="data:{kind};base64,{data}">'
