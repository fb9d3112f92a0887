"""Rosters and grade sheets, as Excel and the LMSs save them."""

import io
import re
from datetime import datetime
from random import Random

import openpyxl
import pytest

from autograder.course.times import Calendar
from autograder.students.listing import read_listing
from autograder.students.people import Identity, People, Person

CLEAN = 'Name,Username,Student ID\n"Müller, Zoë",zm,007\nAl Bo,abo,12\n'
STUDENTS = [
    Identity("Zoë Müller", (("login", "zm"), ("number", "007"))),
    Identity("Al Bo", (("login", "abo"), ("number", "12"))),
]


def workbook(*tabs):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for rows in tabs:
        tab = book.create_sheet()
        for row in rows:
            tab.append(row)
    book.worksheets[-1]["C3"].number_format = "000"
    book.save(output)
    return output.getvalue()


ROWS = [
    ["Class list"],
    ["Name", "Username", "Student ID"],
    ["Müller, Zoë", "zm", 7],
    [],
    ["Al Bo", "abo", 12.0],
]
SAVED = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "tabs in utf-16": "Name\tUsername\tStudent ID\r\nMüller, Zoë\tzm\t007\r\nAl Bo\tabo\t12".encode(
        "utf-16"
    ),
    "semicolons": (
        "sep=;\nNAME; USERNAME; STUDENT_ID;;\nMüller, Zoë; zm; 007;;\nAl Bo;abo;12;;\n;;;;\n"
    ).encode(),
    "title and blank rows": (
        "NLP 1, autumn\nName: Dr X\n\n"
        + CLEAN.replace("\n", "\n,,\n")
        + "Total,,\nPrinted by the registry\n"
    ).encode(),
    "ids kept as text": CLEAN.replace("007", '"=""007"""').replace("12", "12.0").encode(),
    "two pages": (CLEAN.replace("Al Bo", "Name,Username,Student ID\nAl Bo")).encode(),
    "workbook": workbook([["notes"]], ROWS),
}


@pytest.fixture
def listing(tmp_path):
    def listing(raw):
        (tmp_path / "sheet").write_bytes(raw if isinstance(raw, bytes) else raw.encode())
        return read_listing(tmp_path / "sheet")

    return listing


@pytest.mark.parametrize("how", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(listing, how):
    assert list(listing(SAVED[how]).students.values()) == STUDENTS


@pytest.mark.parametrize("how", SAVED)
def test_filling_a_cell_changes_no_other(listing, how):
    before = listing(SAVED[how])
    row = max(before.students)
    after = listing(before.sheet.filled({(row, 6): 10.5}))
    assert after.cell(row, 6) == ("10,5" if how == "semicolons" else "10.5")
    assert after.students == before.students


@pytest.mark.parametrize("how", sorted(SAVED.keys() - {"workbook"}))
def test_a_text_sheet_with_nothing_to_fill_keeps_every_byte(listing, how):
    assert listing(SAVED[how]).sheet.filled({}) == SAVED[how]


def test_seeded_rosters_read_the_same_in_every_encoding(listing):
    first = re.findall(r"\S+", "Zoë José Åsa Çelik Émile Søren Ann Li Inês Þór Nguyễn 王伟 Łukasz")
    last = re.findall(r"\S+", "Müller Öberg Núñez O’Neil Lee Gonçalves Ærø Groß Šimek Côté Žižek")
    for rng in map(Random, range(150)):
        names = [f"{rng.choice(first)} {rng.choice(last)}" for _ in range(rng.choice([1, 2, 9]))]
        names = [name.upper() for name in names] if rng.random() < 0.3 else names
        rows = [["Name", "ID"], *([name, f'"{n + 1}"'] for n, name in enumerate(names))]
        text = "\r\n".join(map(rng.choice(",;\t").join, rows))
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"):
            if (raw := text.encode(encoding, "ignore")).decode(encoding) == text:
                assert [who.name for who in listing(raw).students.values()] == names, encoding


def test_a_workbook_that_is_all_empty_cells_is_refused(listing):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in range(1, 5000):
        book.active.cell(row, 16_000, "x")
    book.save(output)
    with pytest.raises(ValueError, match="2,000,000 cells"):
        listing(output.getvalue())


def test_moodles_english_worksheet_is_read_with_its_columns_in_any_order(listing):
    read = listing(
        "Maximum Grade,Full name,Last modified (submission),Grade,Identifier\n"
        "12.00,Al Bo,-,,Participant 7731\n"
    )
    assert list(read.students.values()) == [Identity("Al Bo", (("participant", "7731"),))]
    assert (read.column_of("maximum"), read.column_of("time")) == (0, 2)


def test_a_formula_in_the_sheet_becomes_text_and_a_dash_stays(listing):
    sheet = listing(
        'name,username,note\n=1+1,a,-\n"@SUM(1,2)",b,- good (mostly)\n-cmd|x,c,-2\n'
    ).sheet
    assert sheet.filled({}).decode().splitlines()[1:] == [
        "'=1+1,a,-",
        '"\'@SUM(1,2)",b,- good (mostly)',
        "'-cmd|x,c,-2",
    ]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "is empty"),
        (b"jdoe,Jane Doe\n", "no row of headings"),
        (b"name,username\n,\n", "no students"),
        (b"name,id\nA,1.23457E+11\n", "Row 2 of sheet has the id 1.23457E"),
        (b"\xd0\xcf\x11\xe0junk", "Save it as .xlsx or CSV"),
        (b"PK\x03\x04junk", "no Excel workbook"),
        (b"%PDF-1.7", "is a PDF"),
        (b"username\n" + b"a\n" * 20_001, "over 20,000 rows"),
        (b"name,username\n" + b"," * 9_900_000, "2,000,000 cells"),
        (b"name;username\nFran\x8dois;f\n", "--encoding"),
        (b"a" * 10_000_001, "limit of 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sheet_is_refused_with_its_cause(listing, raw, cause):
    with pytest.raises(ValueError, match=cause):
        listing(raw)


def test_lost_zeros_are_forgiven_unless_they_tell_two_students_apart():
    people = People(
        Person(id, "", [("number", n)]) for id, n in [("a", "007"), ("b", "07"), ("c", "012")]
    )
    found = {
        n: people.match(Identity("", (("number", n),))).person for n in ("007", "07", "7", "12")
    }
    assert {n: p and p.id for n, p in found.items()} == {
        "007": "a",
        "07": "b",
        "7": None,
        "12": "c",
    }


@pytest.mark.parametrize(
    "text",
    [
        "2026-09-13 23:59",
        "2026-09-13",
        "2026/09/13 23:59",
        "2026-09-13T21:59Z",
        "Sunday, 13 September 2026, 11:59 PM",
        "dimanche 13 septembre 2026, 23 h 59",
        "domingo, 13 de septiembre de 2026, 23:59",
        "13.09.2026",
        "13/09/2026 23:59",
        "9/13/26 11:59 PM",
    ],
)
def test_a_time_is_read_in_the_courses_zone(text):
    calendar = Calendar.from_config({"timezone": "Europe/Amsterdam"})
    assert calendar.read(text) == datetime(2026, 9, 13, 21, 59)
    assert calendar.read("2026-12-01 00:00") == datetime(2026, 11, 30, 23)


@pytest.mark.parametrize(
    ("text", "cause"), [("01/09/2026", "two ways"), ("soon", "no date"), ("46266.5", "no date")]
)
def test_a_time_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        Calendar().read(text)
