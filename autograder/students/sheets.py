"""A spreadsheet as rows of text, and the same file again with some cells filled in."""

import codecs
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.spreadsheet_text import number_text
from lmcourse.support.text_files import MEGABYTE, decode_text, encoding_of, read_bytes

MAX_BYTES = 10 * MEGABYTE
MAX_ROWS = 20_000
MAX_CELLS = 2_000_000
_SEPARATORS = ",;\t|"
# Not every cell that starts with a sign: Moodle writes "-" for no date, and comments hold lists.
_FORMULA = re.compile(r"""\s*(=(?!"[\w@. -]*"$)|@|[+-].*(\w\(|\||!\w))""")

Place = tuple[int, int]  # a row and a column
Span = tuple[int, int]


@dataclass(frozen=True)
class TextSheet:
    """A CSV file, read with one separator. The csv module could not put it back byte for byte."""

    raw: bytes
    text: str
    separator: str
    encoding: str

    @cached_property
    def rows(self) -> list[list[str]]:
        spans = _fields(self.text, self.separator)
        return [[_unquoted(self.text[start:end]) for start, end in row] for row in spans]

    @cached_property
    def formulas(self) -> list[Place]:
        cells = ((r, c, cell) for r, row in enumerate(self.rows) for c, cell in enumerate(row))
        return [(r, c) for r, c, cell in cells if _FORMULA.match(cell)]

    def filled(self, scores: Mapping[Place, float]) -> bytes:
        """All else stays as it was, except that a formula becomes text."""
        encoding = _keeping_the_mark(self.encoding, self.raw)
        text = self.raw.decode(encoding)
        spans = list(_fields(text, self.separator))
        edits = {}
        for row, column in self.formulas:
            start, end = spans[row][column]
            edits[row, column] = start, end, re.sub(r'^( *"|)', r"\1'", text[start:end])
        for (row, column), score in scores.items():
            lacking = column + 1 - len(spans[row])
            start, end = [spans[row][-1][1]] * 2 if lacking > 0 else spans[row][column]
            number = number_text(score).replace(".", self._decimal_mark)
            if self.separator in number or text[start:end].startswith('"'):
                number = f'"{number}"'
            edits[row, column] = start, end, self.separator * lacking + number
        pieces, done = [], 0
        for start, end, new in sorted(edits.values()):
            pieces += [text[done:start], new]
            done = end
        return "".join([*pieces, text[done:]]).encode(encoding)

    @cached_property
    def _decimal_mark(self) -> str:
        numbers = (re.fullmatch(r"\d+([.,])\d\d?", cell) for row in self.rows for cell in row)
        marks = [number[1] for number in numbers if number]
        return max(".,", key=marks.count) if marks else "," if self.separator == ";" else "."


@dataclass(frozen=True)
class Worksheet:
    """One tab of an Excel workbook."""

    raw: bytes
    title: str
    rows: list[list[str]]
    formulas: tuple[Place, ...] = ()  # a workbook knows text from a formula
    encoding: str = ""

    def filled(self, scores: Mapping[Place, float]) -> bytes:
        workbook = _workbook(self.raw)
        output = io.BytesIO()
        for (row, column), score in scores.items():
            workbook[self.title].cell(row + 1, column + 1, score)
        workbook.save(output)
        return output.getvalue()


Sheet = TextSheet | Worksheet


def readings(path: Path, encoding: str | None = None) -> list[Sheet]:
    """Each tab of a workbook, or a CSV under each separator. Headings tell which is right."""
    raw = read_bytes(path, MAX_BYTES)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"{path.name} is an old or locked Excel file. Save it as .xlsx or CSV.")
    sheets: list[Sheet]
    if raw.startswith(b"PK\x03\x04"):
        sheets = [*_worksheets(raw, path.name)]
    else:
        encoding = encoding or _encoding(raw, path.name)
        text = decode_text(raw, path.name, encoding)
        is_long = text.count("\n") > MAX_ROWS or sum(map(text.count, _SEPARATORS)) > MAX_CELLS
        used = [separator for separator in _SEPARATORS if separator in text] or [","]
        sheets = [] if is_long else [TextSheet(raw, text, each, encoding) for each in used]
    if not sheets:
        raise ValueError(
            f"{path.name} has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
            "Keep only this class in it."
        )
    return sheets


def _encoding(raw: bytes, name: str) -> str:
    try:
        return encoding_of(raw, name)
    except ValueError as error:
        cure = "If it is text, --encoding can also name its encoding, such as cp1250 or mac-roman."
        raise ValueError(f"{error} {cure}") from error


def _keeping_the_mark(encoding: str, raw: bytes) -> str:
    """These codecs would drop a byte order mark, and write their own."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32"):
        return f"{name}-be" if raw[:1] in (b"\xfe", b"\x00") else f"{name}-le"
    return name.removesuffix("-sig")


def _fields(text: str, separator: str) -> Iterator[list[Span]]:
    plain = rf"[^{separator}\r\n\x00\x1a]*"
    field = re.compile(rf'( *"(?:[^"]|"")*+"{plain}|{plain})[\x00\x1a]*([{separator}]|\r*\n|\r|)')
    row: list[Span] = []
    for match in field.finditer(text, len(text) - len(text.lstrip("\ufeff"))):
        row.append(match.span(1))
        if match[2] != separator:
            yield row
            row = []


def _unquoted(field: str) -> str:
    field = field.strip()
    is_quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"').strip() if is_quoted else field


def _worksheets(raw: bytes, name: str) -> Iterator[Worksheet]:
    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        fits = unpacked <= 5 * MAX_BYTES
        for tab in _workbook(raw, read_only=True, data_only=True).worksheets if fits else []:
            tab.reset_dimensions()  # some programs state a wrong size
            rows, cells = [], 0
            for row in tab.iter_rows():
                if (cells := cells + len(row) + 1) > MAX_CELLS:
                    break
                rows.append([_cell_text(cell) for cell in row])
            else:
                if not any(map(any, rows[MAX_ROWS:])):
                    yield Worksheet(raw, tab.title, rows[:MAX_ROWS])
    except Exception as error:  # a damaged workbook raises errors of many kinds
        raise ValueError(f"{name} is no Excel workbook. Save it as .xlsx or CSV.") from error


def _workbook(raw: bytes, **how: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles that it does not know
        return openpyxl.load_workbook(io.BytesIO(raw), **how)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, int | float) and value % 1 == 0:
        zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value).strip()
