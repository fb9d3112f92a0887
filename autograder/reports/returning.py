"""Feedback on its way back: each page under the name, and in the form, that its LMS needs."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from html import unescape
from pathlib import PurePosixPath

from autograder.books.standings import Standing
from autograder.shipping.zips import zip_bytes
from autograder.students.attempts import Receipt


def upload_files(
    name: str,
    standings: Sequence[Standing],
    page_for: Callable[[Standing], bytes],
    whole_class: Sequence[Standing],
) -> tuple[dict[str, bytes], list[str]]:
    """The files to upload, and the students for whom the LMS would take none."""
    offered: dict[str, dict[str, bytes]] = defaultdict(dict)
    by_hand = []
    is_for_an_lms = any(map(_upload_in_lms, whole_class))
    for standing in standings:
        student = standing.person.id
        receipt = _upload_in_lms(standing)
        if is_for_an_lms and not receipt:  # it came by e-mail, say
            by_hand.append(student)
        elif receipt and _is_canvas(receipt):
            # Canvas shows it under the name of the student's own file, and takes none for a link.
            convert = _FORMS.get(PurePosixPath(receipt.file).suffix.lower())
            if convert and receipt.serial:
                offered[receipt.prefix + receipt.file][student] = convert(page_for(standing))
            else:
                by_hand.append(student)
        else:
            prefix = receipt.prefix if receipt else f"{student}_"
            offered[f"{prefix}{name}_feedback.html"][student] = page_for(standing)
    files = {}
    for file, pages in offered.items():
        if len(set(pages.values())) == 1:
            files[file] = next(iter(pages.values()))
        else:  # a team gets one file, which must not show one member's grade to another
            by_hand += pages
    return files, sorted(by_hand)


def _upload_in_lms(standing: Standing) -> Receipt | None:
    """The LMS knows only the latest, whichever attempt counts."""
    return next((a.receipt for a in reversed(standing.attempts) if a.receipt.prefix), None)


def _is_canvas(receipt: Receipt) -> bool:
    is_link = receipt.file in ("link.html", "text.html") and "_assignsub" not in receipt.prefix
    return bool(receipt.serial) or is_link


def _body(page: bytes) -> str:
    return page.decode().partition("<body>")[2].rpartition("</body>")[0].strip()


def _as_notebook(page: bytes) -> bytes:
    """One block of HTML on one line, so that nothing in it is taken for Markdown or maths."""
    body = re.sub(r"</?(header|main)>", "", _body(page))
    body = body.replace('class="typed"', 'style="white-space:pre-wrap"')
    body = re.sub(r"[\n$\\`]", lambda found: f"&#{ord(found[0])};", body)
    source = f'<div class="mathjax_ignore tex2jax_ignore">{body}</div>'
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _as_text(page: bytes) -> bytes:
    spaced = re.sub(r"</t[dh]>\n?|</dt>|</span>\n", "  ", _body(page))
    text = unescape(re.sub(r"<[^>]*>", "", re.sub(r"<h2|</dd>", r"\n\g<0>", spaced)))
    return re.sub(r"\n{3,}", "\n\n", text).strip().encode() + b"\n"


def _as_script(page: bytes) -> bytes:
    return b"".join(b"# " + line + b"\n" for line in _as_text(page).splitlines())


_FORMS: dict[str, Callable[[bytes], bytes]] = {
    ".ipynb": _as_notebook,
    ".py": _as_script,
    ".zip": lambda page: zip_bytes({"feedback.html": page}),
    **dict.fromkeys([".html", ".htm"], lambda page: page),
    **dict.fromkeys([".txt", ".md"], _as_text),
}
