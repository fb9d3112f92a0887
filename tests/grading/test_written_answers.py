"""Whatever a student put in a written answer, in any editor, reaches the marker."""

import base64

import pytest

from autograder.simulation.damage import as_saved
from tests.support.grading import WRITTEN, cell, inserted, solved

DATA = base64.b64encode(b"a picture").decode()


@pytest.mark.parametrize(
    ("text", "attachments"),
    [
        ("![](attachment:Screenshot%202026.png)", {"Screenshot 2026.png": {"image/png": DATA}}),
        ("![](<attachment:plot (1).png>)", {"plot (1).png": {"image/png": DATA}}),
        ('![a](attachment:a.png "My plot")', {"a.png": {"image/png": [DATA]}}),
        ('<img src="attachment:a.png" width=300>', {"a.png": {"image/png": DATA}}),
        ("![a][1]\n\n[1]: attachment:a.webp", {"a.webp": {"image/webp": DATA}}),
        ("![](attachment:a.svg)", {"a.svg": {"image/svg+xml": DATA}}),
        (f'<img src="data:image/jpeg;base64,{DATA}">', {}),
        ("![](figures/my%20plot.png)", {}),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_picture_is_shown_however_it_was_put_in(grade, text, attachments):
    notebook = solved(**{WRITTEN: f"As this shows: {text}"})
    cell(notebook, WRITTEN)["attachments"] = attachments
    graded = grade(as_saved(notebook) | {"figures/my plot.png": b"a picture"})
    shown = graded.shown(WRITTEN)
    assert shown.count('<img alt="figure" src="data:image/') == 1 and f';base64,{DATA}">' in shown
    assert "As this shows" in shown and DATA not in graded.result.answers[WRITTEN]


def test_an_answer_that_may_be_in_another_file_or_a_comment_is_not_given_0(grade):
    blank = as_saved(solved(**{WRITTEN: ""}))
    assert grade(blank | {"requirements.txt": b"numpy"}).mark(WRITTEN).points == 0
    with_document = grade(blank | {"Answers.docx": b"PK"})
    assert with_document.mark(WRITTEN).points is None and "Answers.docx" in with_document.repairs
    remark = (
        "# Question 1: the first failure comes from sparse data, and the second from truncation"
    )
    assert grade(inserted(solved(**{WRITTEN: ""}), "setup", remark)).mark(WRITTEN).points is None
