"""`lmgrade import`: whose file is whose, which attempt counts, and what is refused."""

import stat
import zipfile

import pytest

from autograder.simulation.damage import FILE
from tests.support.grading import NAME, configure
from tests.support.lms import rows_of, zipped


@pytest.fixture
def take(lmgrade, tmp_path):
    def take(files, *options, roster=None, code=0):
        if roster:
            (tmp_path / "roster.csv").write_text(roster, "utf-8")
            options = (*options, "--roster", tmp_path / "roster.csv")
        download = zipped(tmp_path / "download.zip", files)
        return lmgrade("import", "03", download, *options, code=code).output

    return take


def filed(course):
    """Each file's text, by student and name."""
    files = (path for path in course.glob("submitted/*/**/[!.]*") if path.is_file())
    return {
        path.relative_to(course / "submitted")
        .as_posix()
        .replace(f"/{NAME}", "", 1): path.read_text()
        for path in files
    }


def everything(course):
    return {p: p.read_bytes() for p in course.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("name", "where", "time"),
    [
        ("doejane_LATE_4821_99173_04_1_a.ipynb", "doejane-4821/04_1_a.ipynb", None),
        ("de_la_peñajosé_7_99173_a.ipynb", "de_la_peñajosé-7/a.ipynb", None),
        ("LATE_anon_x9Yz1_99173_a.ipynb", "anon-x9Yz1/a.ipynb", None),
        ("Jane Doe_7731_assignsubmission_file/a.ipynb", "jane-doe-7731/a.ipynb", None),
        ("Jane Doe_7731_assignsubmission_file_/b/a.ipynb", "jane-doe-7731/b/a.ipynb", None),
        ("Jane Doe_7731_assignsubmission_file_a.ipynb", "jane-doe-7731/a.ipynb", None),
        ("week 3\\Jane Doe_7731_assignsubmission_file\\a.ipynb", "jane-doe-7731/a.ipynb", None),
        ("HW_3_jdoe_attempt_2026-09-01-23-59-07_a.ipynb", "jdoe/a.ipynb", "23:59:07"),
        ("12-77 - Jane Doe - Sep 1, 2026 905 PM - a - b.ipynb", "jane-doe-12/a - b.ipynb", "21:05"),
        ("12-77 - Jane Doe - 1 September 2026 23_59/a.ipynb", "jane-doe-12/a.ipynb", "23:59"),
        ("jdoe/a.ipynb", "jdoe/a.ipynb", None),
        (f"submitted/jdoe/{NAME}/a.ipynb", "jdoe/a.ipynb", None),
        (f"jdoe_{FILE}", f"jdoe/jdoe_{FILE}", None),
        ("=cmd|' x'!A0/a.ipynb", "cmd-x-A0/a.ipynb", None),
        ("jdoe/" + "é" * 200 + ".ipynb", "jdoe/" + "é" * 50 + ".ipynb", None),
    ],
)
def test_each_way_of_naming_a_file_is_read_without_a_roster(take, course, name, where, time):
    said = take({name: "work", "__MACOSX/._a": "", ".DS_Store": ""})
    found = filed(course)
    stamp = found.pop(f"{where.split('/')[0]}/timestamp.txt", None)
    assert found == {where: "work"} and "Not placed" not in said
    assert stamp.startswith(f"2026-09-01 {time}") if time else stamp is None


def test_a_folder_is_read_as_its_zip_would_be_and_links_are_left(lmgrade, course, tmp_path):
    for student in ("a", "Jose\u0301"):
        (tmp_path / "in" / "class" / student).mkdir(parents=True)
        (tmp_path / "in" / "class" / student / FILE).write_text(student)
    (tmp_path / "in" / "class" / "a" / "link.ipynb").symlink_to(course / "source" / NAME / FILE)
    lmgrade("import", "3", tmp_path / "in")
    assert filed(course).keys() == {f"a/{FILE}", f"Jos\xe9/{FILE}"}
    assert "own submissions" in lmgrade("import", "3", course / "submitted", code=2).stderr


def test_plain_folders_match_a_roster_by_any_id_or_by_name(take, course):
    roster = "Name,Username,Student ID\nJane Doe,jdoe,007\nZoë Ng,zng,008\nAl Bo,abo,009\n"
    files = {f"{folder}/a.ipynb": folder for folder in ("7", "Ng, Zoe", "ABO", "nobody")}
    said = take(files, roster=roster)
    assert filed(course) == {"jdoe/a.ipynb": "7", "zng/a.ipynb": "Ng, Zoe", "abo/a.ipynb": "ABO"}
    assert "nobody is not on the roster" in said and "name alone: zng" in said


def test_two_of_one_name_are_never_taken_for_the_one_on_the_roster(take, course):
    files = {f"{n}-7 - Ann Lee - Sep 1, 2026 900 AM - a.ipynb": "" for n in (1, 2)}
    assert "Not placed (2)" in take(files, roster="name,username\nAnn Lee,alee\n")
    assert not filed(course)


def test_a_placeholder_that_rows_share_does_not_make_them_one_student(take, course):
    roster = "username,student id,section\na,N/A,1\nb,N/A,1\nb,N/A,2\n"
    assert "lists 2 students" in take({"a/x.ipynb": "a", "b/x.ipynb": "b"}, roster=roster)
    assert filed(course) == {"a/x.ipynb": "a", "b/x.ipynb": "b"}


def test_students_own_names_for_files_are_not_taken_for_canvass(take, course):
    assert "plain folders" in take({f"{who}/lab_2026_3_final.ipynb": "" for who in "ab"})
    assert "plain folders" in take({f"{who}_2026_3_final.ipynb": "" for who in "cd"})


def test_an_id_that_is_equal_by_chance_places_nothing(take, course):
    said = take({"doejane_4821_1_a.ipynb": ""}, roster="name,student id\nAl Bo,4821\n")
    assert "is not on the roster" in said and not filed(course)


def test_a_roster_that_comes_later_finds_the_students_again(take, lmgrade, course, tmp_path):
    take({"leeann_1_5_a.ipynb": "one", "leeann_2_6_a.ipynb": "two"})
    roster = 'Student,ID,SIS Login ID\n"Lee, Ann",2,alee2\n"Lee, Ann",1,alee\n"Bo, Al",3,abo\n'
    assert "of whom 1 are new" in take({"leeann_1_9_a.ipynb": "three"}, roster=roster)
    assert filed(course) == {"leeann-1/a.ipynb": "three", "leeann-2/a.ipynb": "two"}
    assert "leeann-2 has until" in lmgrade("due", "03", "2026-09-09", "--student", "alee2").stdout
    unclear = lmgrade("due", "03", "2026-09-09", "--student", "Ann Lee", code=2).stderr
    assert "could be any of leeann-1, leeann-2" in unclear


def test_the_latest_attempt_counts_and_no_earlier_one_is_lost(take, course):
    def attempt(day, file="a.ipynb"):
        return {f"HW_jdoe_attempt_2026-09-0{day}-10-00-00_{file}": f"day {day}"}

    said = take(attempt(2) | attempt(1) | attempt(3, "sorry.pdf"))
    assert "Attempt 2 of 3 counts" in said
    assert "1 kept, but not counted" in take(attempt(1))
    assert filed(course)["jdoe/a.ipynb"] == "day 2"
    (course / "submitted" / "jdoe" / NAME / "a.ipynb").write_text("mended")
    assert "1 unchanged" in take(attempt(2)) and filed(course)["jdoe/a.ipynb"] == "mended"
    assert "1 replaced" in take(attempt(4, "b.ipynb"))
    assert filed(course) == {
        "jdoe/b.ipynb": "day 4",
        "jdoe/timestamp.txt": "2026-09-04 10:00:00 UTC",
    }
    kept = course.glob(f"superseded/jdoe/{NAME}/*/[as]*")
    assert sorted(path.read_text() for path in kept) == ["day 1", "day 3", "mended"]


def test_canvas_keeps_a_helper_and_the_last_copy_of_a_notebook(take, course):
    take({"a_1_10_x.ipynb": "old", "a_1_9_helpers.py": "help", "a_1_100_x-1.ipynb": "new"})
    assert filed(course) == {"a-1/helpers.py": "help", "a-1/x-1.ipynb": "new"}


def test_a_student_cannot_set_their_own_time(take, lmgrade):
    lmgrade("due", "03", "2026-09-01")
    take({"a_LATE_1_10_x.ipynb": "", "a_LATE_1_11_Timestamp.txt": "2026-01-01 00:00"})
    [row] = rows_of(lmgrade("export").stdout)
    assert row["handed_in"] == "" and "a-1,a," in lmgrade("times", "03").stdout


def test_blackboards_usernames_come_from_the_roster_where_there_is_no_receipt(take, course):
    files = {f"HW_3_s_{n}_attempt_2026-09-01-10-00-00_a.ipynb": "" for n in (1, 2)}
    take(files, roster="Username\ns_1\ns_2\n")
    assert {path.split("/")[0] for path in filed(course)} == {"s_1", "s_2"}


def test_a_stray_can_be_placed_by_hand(take, course):
    files = {"a_1_10_x.ipynb": "a's", "by email.ipynb": "b's"}
    assert "--match 'by email.ipynb=STUDENT'" in take(files, roster="user id,login\n1,a\n2,b\n")
    assert "not in this download" in take(files, "--match", "other=b", code=2)
    assert "Not placed" not in take(files, "--match", "by email.ipynb=b")
    assert filed(course) == {"a/x.ipynb": "a's", "b/by email.ipynb": "b's"}


def test_a_date_that_reads_two_ways_is_not_guessed(take, course):
    files = {"1-7 - Al Bo - 01-09-2026 1130 - a.ipynb": ""}
    assert "c.Calendar.day_first" in take(files) and not filed(course)
    configure(course, "c.Calendar.day_first = True; c.Calendar.timezone = 'America/New_York'")
    take(files)
    assert filed(course)["al-bo-1/timestamp.txt"] == "2026-09-01 15:30:00 UTC"


def link():
    entry = zipfile.ZipInfo("b/link")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize("name", ["../x", "b/../../x", "/x", "C:\\x", "b\\..\\..\\x", link()])
def test_an_unsafe_zip_is_refused_before_anything_is_written(take, course, name):
    before = everything(course)
    said = take({"a/a.ipynb": "fine", name: "x"}, roster="username\na\n", code=2)
    assert "unsafe path" in said and everything(course) == before


def test_other_bad_downloads_are_refused_with_the_cause(take, lmgrade, course, tmp_path):
    configure(course, "c.Limits.download_megabytes = 1")
    before = everything(course)
    assert "download limit of 1 MB" in take({"a/a.ipynb": "0" * 1_000_001}, code=2)
    assert "holds no files" in take({}, code=2)
    assert "named as moodle" in take({"a/a.ipynb": ""}, "--lms", "moodle", code=2)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "download.zip").read_bytes()[:40])
    assert "cut off" in lmgrade("import", "03", tmp_path / "cut.zip", code=2).stderr
    assert "There is no file" in lmgrade("import", "03", tmp_path / "none", code=2).stderr
    assert everything(course) == before


def test_one_damaged_file_does_not_stop_the_rest(lmgrade, course, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "d.zip", "w") as archive:
        archive.writestr("a/a.ipynb", "sound")
        archive.writestr("b/a.ipynb", "rotten")
    path.write_bytes(path.read_bytes().replace(b"rotten", b"ROTTEN"))
    assert "It is damaged" in lmgrade("import", "03", path).stdout
    assert filed(course) == {"a/a.ipynb": "sound"}
