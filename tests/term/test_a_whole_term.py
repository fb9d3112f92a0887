"""From `lmgrade init` to the sheet that goes back, for each LMS."""

import json
import zipfile
from datetime import datetime

import pytest

from autograder.simulation.answers import filled_in, model_answers, read_notebook
from autograder.simulation.damage import FILE, as_saved
from tests.support.grading import NAME, WRITTEN, cell, configure, editing_source, set_hidden_test
from tests.support.lms import ABSENT, ANN, OTHER_ANN, SYSTEMS, TARDY, ZOE, mark, rows_of, zipped

EARLY, IN_TIME = datetime(2026, 9, 1, 9, 5), datetime(2026, 9, 1, 23, 59)
LATE = datetime(2026, 9, 2, 1, 30)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_term(system, course, lmgrade, tmp_path):
    lms = SYSTEMS[system]
    lmgrade("init", course)
    configure(course, 'c.Calendar.timezone = "Europe/Amsterdam"')
    with editing_source(course) as source:
        right_test = cell(source, "prune-hidden")["source"]
        set_hidden_test(source, "prune", "assert prune({}, 1) == {}")  # too weak
    lmgrade("handout", "03")
    lmgrade("due", "03", "2026-09-01 23:59", "--per-day", "10")

    handout = zipfile.ZipFile(course / "handouts" / "lmcourse-03.zip")
    released = json.loads(handout.read(f"lmcourse-03/lmcourse/bundled/notebooks/{FILE}"))
    model = model_answers(read_notebook(course / "source" / NAME / FILE))

    def work(**answers):
        answers = {name: text for name, text in (model | answers).items() if text}
        return as_saved(filled_in(released, answers))[FILE]

    uploads = [
        (ZOE, EARLY, work(truncate=None, prune=None), False),
        (ANN, EARLY, work(prune="def prune(counts, min_count):\n    return {}"), False),
        (OTHER_ANN, EARLY, work(count_ngrams=None, **{WRITTEN: None}), False),
        (ZOE, IN_TIME, work(), True),
        (TARDY, LATE, work(), False),
    ]
    times = {who: when for who, when, *_ in uploads}
    files = {name: raw for upload in uploads for name, raw in lms.files(*upload).items()}
    download = zipped(tmp_path / "download.zip", files | {"notes.txt": "a stray file"})
    sheet = tmp_path / "grades.csv"
    sheet.write_bytes(lms.sheet({}, times))
    if system == "Moodle":  # its download holds only the latest attempt, so two make two downloads
        first = zipped(tmp_path / "first.zip", lms.files(*uploads[0]))
        lmgrade("import", "03", first, "--roster", sheet)
    said = lmgrade("import", "03", download, "--roster", sheet).stdout
    assert f"a {system} download" in said and "notes.txt" in said
    if system == "Brightspace":  # its files and its sheet share nothing but the name
        assert "Not placed (3)" in said and "Ann Lee (4822) may be a_lee or alee2" in said
        said = lmgrade(
            "import", "03", download, "--match", "4822=a_lee", "--match=4823=alee2"
        ).stdout
    assert "Not placed (1)" in said and "Nothing from: asent" in said
    id = {who: who.login + "@example.edu" * (system == "Moodle") for who in [*times, ABSENT]}

    assert "4 of 4 submissions have a grade" in lmgrade("grade").stdout
    if system == "Canvas":
        (tmp_path / "times.csv").write_text(f"user id,time\n{TARDY.id},{LATE}\n")
        lmgrade("times", "03", tmp_path / "times.csv")
    assert "wait for your mark" in lmgrade("export").stderr
    mark(course, id[ZOE], WRITTEN, 2.5, "Clear, but say what N = 6 costs.")
    mark(course, id[ANN], WRITTEN, 3)
    mark(course, id[ANN], "prune-visible", 0.5)
    mark(course, id[TARDY], WRITTEN, 1)

    with editing_source(course) as source:
        cell(source, "prune-hidden")["source"] = right_test
    assert "Run `lmgrade regrade`" in lmgrade("export").stderr
    moves = lmgrade("regrade", "03").stdout
    assert "Of 4 that were graded before, 1 move" in moves
    assert f"{id[ANN]}: 30.5 -> 27.5  (prune-hidden -3)" in moves

    lmgrade("feedback", "03", "--zip")
    with zipfile.ZipFile(course / "uploads" / f"{NAME}_feedback.zip") as upload:
        pages = {
            who: upload.read(name).decode("unicode_escape" if system == "Canvas" else "utf-8")
            for who, when in times.items()
            for name in upload.namelist()
            if name.startswith(lms.prefix(who, when))
        }
        assert len(upload.namelist()) == 4
    assert "Zoë Müller-Ríos" in pages[ZOE] and "say what N = 6 costs" in pages[ZOE]
    assert "Late by 1 day" in pages[TARDY]

    scores = {
        ZOE: 30.5,  # 28 and 2.5, from the second attempt
        ANN: 27.5,  # 24, 0.5 by hand for prune, and 3
        OTHER_ANN: 24,  # one exercise and the written question are blank
        TARDY: 25.9,  # 28 and 1, less 10% of 31
    }
    assert all(f"<b>{score}</b> of 31" in pages[who] for who, score in scores.items())
    filled = lmgrade("export", "03", "--into", sheet)
    assert filled.stdout_bytes == lms.sheet(scores, times)
    assert "Filled 4 of 5 rows" in filled.stderr and "wait" not in filled.stderr
    rows = {row["student"]: row for row in rows_of(lmgrade("export", "--by", "exercise").stdout)}
    columns = ("status", "auto_score", "score", "late_penalty", "prune", "count_ngrams", WRITTEN)
    assert {who: [rows[id[who]][column] for column in columns] for who in id} == {
        ZOE: ["graded", "28", "30.5", "", "4", "4", "2.5"],
        ANN: ["graded", "24.14", "27.5", "", "0.5", "4", "3"],  # prune passed 1 check of 7
        OTHER_ANN: ["graded", "24", "24", "", "4", "0", "0"],
        TARDY: ["graded", "28", "25.9", "3.1", "4", "4", "1"],
        ABSENT: ["missing", "", "", "", "", "", ""],
    }
    assert rows[id[TARDY]]["handed_in"] == "2026-09-02 01:30"

    lmgrade("due", "03", "2026-09-03", "--student", "Tom O'Neil")
    extended = lmgrade("export", "03", "--into", sheet).stdout_bytes
    assert extended == lms.sheet(scores | {TARDY: 29}, times)
