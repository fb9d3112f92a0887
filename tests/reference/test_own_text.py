import random
import textwrap
import unicodedata

import pytest

import lmcourse as lm
from lmcourse.corpora import own_text

LINES = [
    "Dr. Müller didn’t pay €2.50 for the café’s crème brûlée.",
    "“Why not?” asked Zoë, who had come from the U.S. to see it all for herself.",
    "It was naïve!",
    "They walked home along the river, and Mr. Brown followed them at a distance.",
]
TOKENS = [
    "dr . müller didn't pay € 2.50 for the café's crème brûlée .",
    '" why not ? " asked zoë , who had come from the u . s . to see it all for herself .',
    "it was naïve !",
    "they walked home along the river , and mr . brown followed them at a distance .",
]
CLEAN = "\n".join(LINES) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "my text.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [" ".join(sentence) for sentence in lm.read_corpus(str(path), **options)]

    return read


@pytest.mark.filterwarnings("ignore:Read my text")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n", "\n\n", " \t\n \n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_encoding_and_line_end_reads_the_same(read, encoding, line_end):
    assert read(CLEAN.replace("\n", line_end).encode(encoding)) == TOKENS


@pytest.mark.parametrize(
    "content",
    [
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace(" ", "\u00a0").replace("river", "ri\u00adver"),
        CLEAN.strip() + "\x1a",
        " ".join(LINES),
        "\n\n" + CLEAN.replace("\n", "\n\ufeff"),
        *(textwrap.fill(" ".join(LINES), width) for width in (20, 33, 40, 60, 72, 80)),
        "\n\n".join(textwrap.fill(line, 45, initial_indent="    ") for line in LINES),
    ],
)
def test_any_layout_reads_the_same(read, content):
    assert read(content) == TOKENS


@pytest.mark.parametrize(
    "lines",
    [
        ["I am Sam", "Sam I am", "I do not like green eggs and ham"],
        ["the cat sat on the mat by the door", "a dog ran across the road to the park", "we left"],
        ["A title", "It has a first sentence.", "Do you like it?", "Thanks"],
        ["no capitals here.", "and none here?"],
    ],
)
def test_a_sentence_a_line_needs_no_full_stops(read, lines):
    assert read("\n".join(lines)) == [" ".join(lm.tokenise(line)) for line in lines]


def test_an_encoding_that_bytes_cannot_settle_is_said(read):
    with pytest.warns(UserWarning, match="as Windows-1252, with words such as '£ukasz'"):
        read("Our friend Łukasz is here.".encode("cp1250"))


def test_terminal_colours_and_a_stray_nul_are_dropped(read):
    assert read("It is \x1b[1;31mred\x1b[0m here.\x00 Yes.") == ["it is red here .", "yes ."]


def test_the_layout_and_the_encoding_can_be_stated(read):
    assert read("one\ntwo", layout="paragraphs") == ["one two"]
    assert read("It ran\non and on.", layout="lines") == ["it ran", "on and on ."]
    assert read("Привет мир".encode("cp1251"), encoding="cp1251") == ["привет мир"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Привет, мир! Как дела?", ["привет , мир !", "как дела ?"]),
        ("मैं हिंदी बोलता हूँ। तुम कैसे हो?", ["मैं हिंदी बोलता हूँ ।", "तुम कैसे हो ?"]),
        ("我爱你。你好吗？", ["我 爱 你 。", "你 好 吗 ？"]),
        ("كيف حالك؟ أنا بخير.", ["كيف حالك ؟", "أنا بخير ."]),
        ("Nice 👍🏽 <s> job", ["nice 👍🏽 < s > job"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_other_scripts(read, text, sentences, encoding):
    assert read(text.encode(encoding)) == sentences


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        ("\u200b", "holds no words"),
        (random.Random(0).randbytes(5000), "binary file"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01", "binary file"),
        (b"%PDF-1.7 text", "is a PDF"),
        (b"PK\x03\x04", "Word document"),
        ("Привет, как дела".encode("cp1251"), "Save it again as UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_text_gets_a_clear_error(read, content, said):
    with pytest.raises(ValueError, match=f"my text.txt .*{said}"):
        read(content)


def test_a_large_missing_or_folder_path_is_refused(tmp_path):
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(own_text.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 20 MB"):
        lm.read_corpus(tmp_path / "large.txt")
    with pytest.raises(FileNotFoundError, match="Check its name"):
        lm.read_corpus(tmp_path / "missing.txt")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        lm.read_corpus(tmp_path)
