"""The manual's examples run, and its links lead somewhere."""

import doctest
import re

import pytest

import lmcourse as lm
from lmcourse.training import STEP_LIMIT_VARIABLE
from tests.support.commands import ROOT

DOCS = ROOT / "docs"


def test_the_references_examples_give_what_they_show():
    failed, tried = doctest.testfile(str(DOCS / "reference.md"), False, encoding="utf-8")
    assert failed == 0 and tried > 20


def test_the_reference_names_all_that_lmcourse_exports():
    page = (DOCS / "reference.md").read_text("utf-8")
    assert [name for name in lm.__all__ if not re.search(rf"(`|lm\.){name}\b", page)] == []


@pytest.mark.parametrize(("page", "made"), [("ngram-models", "model.arpa"), ("models", "mine.npz")])
def test_a_pages_opening_example_runs(page, made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(STEP_LIMIT_VARIABLE, "2")
    exec(re.search(r"(?s)```python\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"))[1], {})
    assert (tmp_path / made).stat().st_size > 10_000


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")]), ids=lambda p: p.name
)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        anchors = [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
        broken += [(file, anchor)] * (not target.exists() or anchor not in ["", *anchors])
    assert not broken
