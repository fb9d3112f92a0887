"""A chapter's page: its prose, a box for each answer, and what its cells show."""

import base64
import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote, unquote

import nh3
from markupsafe import Markup

from autograder.shipping.zips import Files
from autograder.website.chapters import Chapter
from autograder.website.prose import Page, coloured
from autograder.website.running import is_progress
from autograder.website.templating import render
from lmcourse.support.notebook_file import TEXT_STUB, Cell, joined_text

Shown = Mapping[int, Sequence[Mapping[str, Any]]]  # each cell's outputs, by its position

_PLAIN_CHECK = re.compile(r"""check\(["'](\w+)["'], \1\)""")
_PLAIN_QUESTION = re.compile(r"widgets\.ask\(.*\)")
_LINES_LEFT_OPEN = 8
_STYLED = nh3.Cleaner(attributes=nh3.ALLOWED_ATTRIBUTES | {"*": {"style", "class"}})


def chapter_page(
    chapter: Chapter, shown: Shown, others: Collection[str], setup: Mapping[str, Any]
) -> tuple[Page, Files]:
    """`setup` is for the page's script."""
    page = Page(escape(chapter.title))
    folder = f"notebooks/{chapter.name}"
    files = {f"{folder}.ipynb": chapter.notebook}
    files |= {f"{folder}/{name}": content for name, content in chapter.files.items()}

    def address_of(cell: Cell, link: str) -> str | None:
        path, mark, anchor = unquote(link).removeprefix("./").partition("#")
        if not path:
            return f"#{anchor.lower()}"
        if (name := path.removesuffix(".ipynb").rpartition("/")[2]) in others:
            return f"{quote(name)}.html{mark}{anchor.lower()}"
        for kind, data in cell.attachments.get(path.removeprefix("attachment:"), {}).items():
            return f"data:{kind};base64,{joined_text(data)}"
        return quote(f"{folder}/{path}") if path in chapter.files else None

    parts: list[dict[str, Any]] = []
    for at, cell in enumerate(chapter.cells):
        part = {"kind": _kind_of(chapter, at), "cell": cell, "at": at}
        if part["kind"] == "prose":
            part["html"] = Markup(page.prose(_text_of(chapter, at), partial(address_of, cell)))
        elif part["kind"] == "answer":
            part["has_tests"] = bool(chapter.layout.visible_tests(at))
        elif part["kind"] == "code":
            part["html"] = Markup(coloured(cell.source))
            part["is_folded"] = cell.is_demo and cell.source.count("\n") >= _LINES_LEFT_OPEN
            part["is_question"] = bool(_PLAIN_QUESTION.fullmatch(cell.source))
            part["outputs"] = [_for_the_page(each, files) for each in shown.get(at, ())]
        parts.append(part)
    _hide_what_questions_ask(parts)
    given = {name: quote(f"{folder}/{name}") for name in chapter.files}
    notebook = quote(f"{folder}.ipynb")
    optional = map(chapter.layout.index_by_id.__getitem__, chapter.layout.optional)
    page.html = render(
        "chapter.html",
        chapter=chapter,
        parts=parts,
        notebook=notebook,
        given=given,
        stub=TEXT_STUB,
        optional={chapter.cells[chapter.layout.answer_of[at]].grade_id for at in optional},
        setup={**setup, "name": chapter.name, "notebook": notebook},
    )
    return page, files


def _kind_of(chapter: Chapter, at: int) -> str:
    cell = chapter.cells[at]
    if cell.is_answer and chapter.is_answerable:
        return "answer" if cell.kind == "code" else "written"
    if cell.kind != "code":
        return "prose" if cell.kind == "markdown" and not cell.is_answer else ""
    is_empty = is_progress(cell) or not chapter.layout.statements[at]
    return "" if is_empty or (cell.is_test and _PLAIN_CHECK.fullmatch(cell.source)) else "code"


def _text_of(chapter: Chapter, at: int) -> str:
    """The page has its own account of where a reader stands, so of ours only the heading stays."""
    text = chapter.cells[at].source
    is_about_progress = any(map(is_progress, chapter.cells[at + 1 : at + 2]))
    return re.sub(r"(?m)^Run this cell\b.*", "", text) if is_about_progress else text


def _for_the_page(output: Mapping[str, Any], files: Files) -> Mapping[str, Any]:
    if "text" in output:  # the columns of a table must not wrap, and a model's sentences must
        return {**output, "is_prose": not re.search(r"\S {3}|\d  +-?\d", output["text"])}
    if "html" in output:
        return {"html": Markup(_STYLED.clean(output["html"]))}
    for kind, decode in (("svg", str.encode), ("png", base64.b64decode)):
        if kind in output:
            content = decode(output[kind])
            path = f"figures/{hashlib.sha256(content).hexdigest()[:12]}.{kind}"
            files[path] = content
            size = re.search(r'viewBox="0 0 (\d+)\S* (\d+)', output[kind][:1000])
            return {**output, "figure": path, "size": size and size.groups()}
    return output


def _hide_what_questions_ask(parts: Sequence[dict[str, Any]]) -> None:
    """A notebook's next cell has not run when its reader is asked to predict the result."""
    for before, part in zip(parts, parts[1:]):
        is_result = part.get("outputs") and not any("widget" in each for each in part["outputs"])
        part["waits"] = bool(before.get("is_question") and is_result)
