"""A student who is quicker than the page keeps the place, and keeps what they type."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    TOKEN,
    cell_with,
    chromium_page,
    retype,
    serving,
    use_menu,
    wait_for_kernel,
)
from tests.support.commands import command

pytestmark = pytest.mark.full

NGRAMS = "03_markov_ngrams.ipynb"
# JupyterLab draws cells when the browser is idle. This browser is busy after the first thirty.
HOLD_THE_LATER_CELLS = """
window.requestIdleCallback = function whenFree(draw) {
  const drawn = document.querySelectorAll(".jp-Cell .jp-InputArea").length;
  if (drawn >= 30 && !window.isFree) return setTimeout(whenFree, 50, draw);
  return setTimeout(draw, 0, { didTimeout: false, timeRemaining: () => 5 });
};
"""
SLOW_FRAMES = "() => { window.requestAnimationFrame = (draw) => setTimeout(draw, 200); }"


@pytest.fixture
def ngrams(tmp_path):
    lab = command("lmcourse", "lab", tmp_path / "work")
    with serving(lab, tmp_path / "home") as address:
        yield f"{address}/lab/tree/{NGRAMS}?token={TOKEN}"


def open_with_an_error(page, address):
    page.goto(address)
    wait_for_kernel(page)
    retype(page, "def count_ngrams", "def count_ngrams(sentences, order):\n    for s in")


def run_into_the_error(page):
    use_menu(page, "Run", "Run All Cells")
    expect(page.get_by_text("The run stopped at this error")).to_be_in_viewport()


def test_typing_goes_on_when_the_last_cell_is_drawn(ngrams, tmp_path):
    with chromium_page() as page:
        page.add_init_script(HOLD_THE_LATER_CELLS)
        open_with_an_error(page, ngrams)
        run_into_the_error(page)
        editor = cell_with(page, "def count_ngrams").locator(".cm-content")
        editor.click()
        page.keyboard.press("ControlOrMeta+End")
        page.keyboard.type(" sent")
        last_index = len(nbformat.read(tmp_path / "work" / NGRAMS, 4).cells) - 1
        last = page.locator(f".jp-Cell[data-windowed-list-index='{last_index}'] .jp-InputArea")
        expect(last).to_have_count(0)

        page.evaluate("window.isFree = true")
        expect(last).to_be_attached()
        page.keyboard.type("ences:")
        expect(editor).to_contain_text("for s in sentences:")


def test_the_page_is_not_pulled_back_to_the_error_once_the_student_scrolls(ngrams):
    with chromium_page() as page:
        open_with_an_error(page, ngrams)
        page.evaluate(SLOW_FRAMES)
        run_into_the_error(page)
        note = page.get_by_text("The run stopped at this error")
        page.mouse.move(700, 450)
        page.mouse.wheel(0, 3000)
        page.wait_for_timeout(1000)  # five frames, in which nothing is to happen
        expect(note).not_to_be_in_viewport()
