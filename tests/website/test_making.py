"""What `lmcourse site` writes, and what it must never write or replace."""

import base64
import hashlib
import io
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from html import unescape

import pytest

from autograder.course.handed_out_text import ever_handed_out
from autograder.website import downloads, site_folder
from autograder.website.chapters import our_chapters
from autograder.website.outputs import digest_of, refresh_outputs, stored_outputs
from autograder.website.widget_calls import NotKept, WidgetCall, call_from
from lmcourse.answers.layout import text_digests
from lmcourse.browser.live_widgets import for_the_page
from lmcourse.exercises.recordings import SUFFIX
from lmcourse.support.locations import ROOT
from lmcourse.support.notebook_file import Cell, cells_of, read_notebook
from lmcourse.support.sealing import unsealed
from tests.support.notebooks import cells
from tests.support.site import faulty_links, hosting
from tests.website.conftest import EDITED, PICTURE, site_command


def contents_of(name, content):
    """Also of what is inside an archive or a recording."""
    yield name, content
    if name.endswith(".zip") and content:
        archive = zipfile.ZipFile(io.BytesIO(content))
        for inner in archive.namelist():
            yield from contents_of(inner, archive.read(inner))
    if name.endswith(SUFFIX):
        yield from ((name, unsealed(t)) for t in re.findall(r'"sealed": "(.*)"', content.decode()))
    with suppress(zlib.error):
        yield name, zlib.decompress(content)


def test_an_instructors_site_holds_no_more_than_a_handout(class_site, edited_course):
    paths = (path for path in class_site.rglob("*") if path.is_file())
    files = [each for path in paths for each in contents_of(path.name, path.read_bytes())]
    names = " ".join(name for name, _ in files)
    assert not re.search(
        r"autograder|contracts\.py|master|notes\.txt|03_markov_ngrams\.[hic]", names
    )
    assert not re.search(r"grading\.html|lecture\.md|outputs\.json|recorded\.json", names)
    pages = (unescape(re.sub("<[^<>]*>", "", c.decode())) for n, c in files if n.endswith(".html"))
    text = " ".join(" ".join([*pages, *(c.decode("latin-1") for _, c in files)]).split())
    secrets = [
        "a fixed seed",
        "only for the instructor",
        "Solved: [",
        str(edited_course),
        str(ROOT),
    ]
    for cell in (*cells("00_start_here"), *cells(EDITED)):
        hidden = re.findall(r"(?s)### BEGIN [A-Z ]+\n(.*?)### END", cell.source)
        secrets += [" ".join(each.split()) for each in hidden]
        secrets += re.findall(r"(?m)^- \d points?: (.*)", cell.source)
    assert len(secrets) > 20 and "Its cell ends here" in text
    assert [secret for secret in secrets if secret in text] == []
    assert b"a handout does not show it" in dict(files)["lmcourse/chain_rule.py"]


def test_the_grader_knows_the_text_that_went_out_on_the_site(class_site, edited_course):
    published = cells_of(read_notebook(class_site / "notebooks" / f"{EDITED}.ipynb"))
    assert text_digests(published) <= ever_handed_out(edited_course, EDITED)


def test_the_instructors_edits_are_shown_and_only_their_code_is_run(class_site):
    page = (class_site / f"{EDITED}.html").read_text("utf-8")
    assert "GIVEN WORDS" in page and "The &lt;result&gt;" in page
    assert (class_site / "notebooks" / EDITED / "map.png").read_bytes() == PICTURE
    assert f'src="notebooks/{EDITED}/map.png"' in page and 'href="00_start_here.html"' in page
    assert "example.org" not in page and "alert(1)" not in page and "<me>" not in page
    assert "21,927 train" in (class_site / "00_start_here.html").read_text("utf-8")
    assert faulty_links(class_site) == []


def test_the_stored_outputs_are_fresh_and_say_nothing_false_or_private():
    assert refresh_outputs(print, write=False) == [], "Run `lmgrade build --outputs`."
    for chapter in our_chapters():
        stored = stored_outputs(digest_of(chapter.cells, {}))
        for output in (output for cell in stored for output in cell["outputs"]):
            said = " ".join(output.get(kind, "") for kind in ("text", "html", "description"))
            litter = r"your code|for yours|by you\b|it/s|/tmp|/home|site-packages|is not here"
            assert not re.search(litter, said + output.get("widget", "")), chapter.name


def test_only_a_change_of_code_or_data_makes_outputs_stale():
    before = cells(EDITED)
    digest = digest_of(before, {})
    reworded = [replace(c, source=f"# More.\n\n{c.source}") for c in before]
    recoded = [replace(c, source=c.source.replace("0.06", "0.07")) for c in before]
    assert digest == digest_of(reworded, {}) != digest_of(recoded, {})
    assert digest == digest_of(before, {"map.png": b"a picture in the prose"})
    reading = [Cell("code", "open('words.txt')")]
    assert digest_of(reading, {"words.txt": b"old"}) != digest_of(reading, {"words.txt": b"new"})


def test_a_kept_call_draws_without_its_model_and_invents_no_reply():
    class Model:
        def fill(self, sentence, position, k):
            return {f"after-{sentence[position - 1]}": 0.5}

    call = WidgetCall("fill_the_mask", ({"ours": Model()}, "we _ it"), {})
    call.widget()
    widget = call_from(call.as_text()).widget()
    assert "after-we" in for_the_page(widget)
    with pytest.raises(NotKept):
        widget.controls["text"].value = "they _ it"


def files_in(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and p.name != site_folder.RECORD)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_new_edition_replaces_and_removes_only_what_the_last_one_wrote(tmp_path):
    (tmp_path / "CNAME").write_bytes(b"theirs")
    site_folder.write_site(tmp_path, {"index.html": b"1", "a/old.js": b"1", "b/edited.js": b"1"})
    (tmp_path / "b" / "edited.js").write_bytes(b"theirs")
    site_folder.write_site(tmp_path, {"index.html": b"2"})
    assert files_in(tmp_path) == {"CNAME": b"theirs", "b/edited.js": b"theirs", "index.html": b"2"}
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("theirs", ["index.html", "manual", "manual/data.html"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_bytes(b"theirs")
    with pytest.raises(FileExistsError, match="Nothing was changed"):
        site_folder.write_site(tmp_path, {"a.js": b"", "index.html": b"", "manual/data.html": b""})
    assert files_in(tmp_path) == {theirs: b"theirs"}


def test_a_run_that_was_cut_short_is_finished_by_the_next(tmp_path, monkeypatch):
    site_folder.write_site(tmp_path, {"index.html": b"1", "a.js": b"1"})
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(site_folder, "_remove", lambda *_: 1 / 0)
        site_folder.write_site(tmp_path, {"index.html": b"2", "b.js": b"2"})
    site_folder.write_site(tmp_path, {"index.html": b"3"})
    assert files_in(tmp_path) == {"index.html": b"3"}


def test_bad_requests_are_refused_at_once(edited_course, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for arguments, said in [
        ([tmp_path / "file"], "is a file"),
        ([edited_course], "a host would then serve"),
        ([edited_course.parent, "--course", edited_course], "a host would then serve"),
        ([edited_course / "source" / "web", "--course", edited_course], "students' or your own"),
        ([tmp_path / "new", "--course", tmp_path], "not in a course folder"),
        ([tmp_path / "new", "--only", "77"], "There is no assignment '77'"),
    ]:
        assert said in site_command(*arguments, code=2)
    monkeypatch.setattr("lmcourse.student.cli.find_spec", lambda name: name != "material")
    assert "pip install" in site_command(tmp_path / "new", code=2)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("file", "served"), [("tool-1.tgz", "npm/tool/-/tool-1.tgz"), ("tool-1.whl", "tool-1.whl")]
)
def test_a_download_is_from_the_users_registry_verified_and_kept(
    file, served, tmp_path, monkeypatch
):
    digest = base64.b64encode(hashlib.sha512(b"right").digest()).decode()
    pin, host = downloads.Pin("tool", file, f"sha512-{digest}"), tmp_path / "host"
    for name in ("npm/tool/-", "simple/tool"):
        (host / name).mkdir(parents=True)
    (host / "simple/tool/index.html").write_text('<a href="../../tool-1.whl#sha256=0">')
    with hosting(host) as address:
        (tmp_path / "npmrc").write_text(f"registry = {address}/npm/\n")
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "npm_config_userconfig"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
        monkeypatch.setenv("PIP_INDEX_URL", address.replace("//", "//ada:secret@") + "/simple")
        monkeypatch.setenv("LMCOURSE_CACHE", str(tmp_path / "cache"))
        with pytest.raises(OSError, match="could not be fetched.*put that file at") as raised:
            downloads.downloaded(pin)
        assert "ada:" not in str(raised.value)
        (host / served).write_bytes(b"wrong")
        with pytest.raises(ValueError, match="checksum"):
            downloads.downloaded(pin)
        (host / served).write_bytes(b"right")
        assert downloads.downloaded(pin) == b"right"
        (tmp_path / "cache" / "site" / file).write_bytes(b"damaged")
        assert downloads.downloaded(pin) == b"right"
        (host / served).unlink()
        assert downloads.downloaded(pin) == b"right"
