"""The manual's pages, from a checkout or from an installed wheel."""

import posixpath
import re
from collections.abc import Collection
from functools import partial

from autograder.shipping.zips import Files
from autograder.website.prose import Page
from lmcourse.support.locations import ROOT
from lmcourse.support.text_files import MEGABYTE, read_text

# A handout has no manual. These pages say nothing of grading, and credit the text.
_FOR_A_CLASS = ["docs/student.md", "docs/data.md"]


def manual(chapters: Collection[str], is_whole: bool) -> tuple[dict[str, Page], Files]:
    """Its pages, in the order of the README's table, and their pictures."""
    listed = re.findall(r"\]\((docs/[\w-]+\.md)\)", _text("README.md").rpartition("\n## ")[2])
    others = sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
    whole = ["README.md", *listed, *others, "CHANGELOG.md"]
    sources = list(dict.fromkeys(whole)) if is_whole else _FOR_A_CLASS
    places = {source: f"manual/{_stem(source)}.html" for source in sources}
    places |= {f"notebooks/{name}.ipynb": f"{name}.html" for name in chapters}
    files = {"licence.txt": (ROOT / "LICENSE").read_bytes()}
    places["LICENSE"] = "licence.txt"

    def address_of(source: str, link: str) -> str | None:
        path, mark, anchor = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(source), path))
        if target.startswith("docs/pictures/") and (ROOT / target).is_file():
            places[target] = target.replace("docs", "manual", 1)
            files[places[target]] = (ROOT / target).read_bytes()
        place = places.get(target if path else source)
        return place and f"../{place}{mark}{anchor}"

    pages = {}
    for source in sources:
        page = pages[places[source]] = Page("Overview")
        page.html = page.prose(_text(source), partial(address_of, source))
        if source != "README.md":
            page.title = page.headings[0]["name"]
    return pages, files


def _text(source: str) -> str:
    return read_text(ROOT / source, MEGABYTE)


def _stem(source: str) -> str:
    return posixpath.basename(source).removesuffix(".md").lower()
