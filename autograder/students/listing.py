"""Find the students in a roster or a grade sheet: its headings, and who each row is."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.students.people import Identity, Key, People, squeeze
from autograder.students.sheets import Sheet, readings
from lmcourse.support.text_files import WESTERN

_HEADINGS = {
    "login": "username login loginid sisloginid netid user benutzername anmeldename gebruikersnaam",
    "email": "email emailaddress mail emailadresse emailadres courriel",
    "number": "id sid studentid studentnumber studentno idnumber orgdefinedid sisuserid sisid",
    "lms": "userid lmsuserid canvasid canvasuserid",
    "name": "name fullname student studentname naam",
    "first": "firstname givenname forename vorname voornaam prenom nombre",
    "last": "lastname surname familyname nachname achternaam nom apellidos",
    "maximum": "maximumgrade",
    "time": "lastmodifiedsubmission time timestamp handedin submitted submittedat submitteddate "
    "submissiondate submissiontime datesubmitted",
    "team": "group groupname team teamname gruppe groep groupe grupo gruppo equipe",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_KINDS = ("login", "email", "number", "lms", "participant", "other")
# Any other heading of an id, such as Integration ID or Matrikelnummer, unless it is of no person.
_OTHER_ID = re.compile(
    r"(?i)(\bid|_id|(?-i:[a-z]I[Dd])|number|nummer|\bn[or]\.?|login|upn)$|matri[ck]"
)
_NOT_OF_A_PERSON = re.compile(r"(?i)group|team|section|course|class|seat|room|phone|attempt|row")
_NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "total", "average", "mean"}
# Moodle translates its headings and the word "Participant".
_PARTICIPANT = re.compile(r"([^\W\d_][^\d@]{2,30}?) ?(\d+)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Listing:
    file: str
    sheet: Sheet
    header: int  # the row of the headings
    roles: dict[int, str]  # by column
    is_encoding_stated: bool
    saved_at: float

    @property
    def headings(self) -> list[str]:
        return self.sheet.rows[self.header]

    def cell(self, row: int, column: int) -> str:
        cells = self.sheet.rows[row]
        return cells[column] if column < len(cells) else ""

    def column_of(self, role: str) -> int | None:
        return next((column for column, its in self.roles.items() if its == role), None)

    @cached_property
    def students(self) -> dict[int, Identity]:
        """By row. Blank rows, repeated headings, totals and Canvas's own rows are left out."""
        rows = range(self.header + 1, len(self.sheet.rows))
        found = {row: self._identity(row) for row in rows if self._may_be_student(row)}
        # A value that several have, such as N/A, is nobody's id.
        holders = Counter(key for identity in set(found.values()) for key in set(identity.keys))
        found = {
            row: Identity(who.name, tuple(key for key in who.keys if holders[key] == 1))
            for row, who in found.items()
        }
        if any(identity.keys for identity in found.values()):  # a lone cell is then a remark
            return {r: i for r, i in found.items() if i.keys or self._width(r) > 1 and i.name}
        return {row: identity for row, identity in found.items() if identity.name}

    def values_of(self, role: str, people: People) -> dict[str, str]:
        """What a column holds for each student of the course, where it holds anything."""
        column = self.column_of(role)
        listed = self.students
        values: dict[str, str] = {}
        for row, match in zip(listed, people.match_all(list(listed.values()))):
            if column is None or not match.person or self.cell(row, column) in ("", "-"):
                continue
            value = self.cell(row, column)
            if values.setdefault(match.person.id, value) != value:
                raise ValueError(
                    f"{self.file} has two rows for {match.person.id}, which differ under "
                    f"{self.headings[column]!r}. Keep only the one for this assignment."
                )
        return values

    def encoding_notice(self) -> list[str]:
        """Bytes cannot tell Western Europe's letters from those of other regions."""
        if self.sheet.encoding != WESTERN or self.is_encoding_stated:
            return []
        names = [who.name for who in self.students.values()]
        cells = [*names, *(cell for row in self.sheet.rows for cell in row)]
        accented = list(dict.fromkeys(text for text in cells if not text.isascii()))
        names = [text for text in accented if text in names] or accented
        # A letter that was misread is most often a sign, as in £ukasz.
        names.sort(key=lambda name: all(letter.isascii() or letter.isalpha() for letter in name))
        return [
            f"{self.file} was read as Windows-1252, which gives {', '.join(names[:3])}. If that is "
            "misspelt, run this again with --encoding, such as cp1250, cp1251 or mac-roman."
        ]

    def _width(self, row: int) -> int:
        return sum(map(bool, self.sheet.rows[row]))

    def _may_be_student(self, row: int) -> bool:
        cells = [cell for cell in self.sheet.rows[row] if cell]
        if not cells or self.sheet.rows[row] == self.headings:
            return False
        is_remark = len(cells) == 1 < self._width(self.header) and " " in cells[0]
        return not is_remark and squeeze(cells[0]) not in _NOT_STUDENTS

    def _identity(self, row: int) -> Identity:
        cells = [(role, self.cell(row, column)) for column, role in self.roles.items()]
        keys = [self._key(row, role, cell) for role, cell in cells if role in _KINDS]
        named = {role: " ".join(cell.split()) for role, cell in cells}
        name = f"{named.get('first', '')} {named.get('last') or named.get('name', '')}".strip()
        if "first" not in named or "last" not in named and named["first"] in named.get("name", ""):
            name = named.get("name") or name
        if name.count(",") == 1:
            name = " ".join(part.strip() for part in reversed(name.split(",")))
        return Identity(name, tuple(key for key in keys if key[1] not in ("", "-")))

    def _key(self, row: int, kind: str, cell: str) -> Key:
        """Without what Brightspace and Excel put around an id."""
        if kind == "participant":
            return kind, match[2] if (match := _PARTICIPANT.fullmatch(cell)) else ""
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
            raise ValueError(
                f"Row {row + 1} of {self.file} has the id {cell}, which a spreadsheet has rounded. "
                "Export the file again, and use it without saving it in Excel."
            )
        return kind, re.sub(r"""^[#']|^="|"$|(?<=\d)[.,]0+$""", "", cell).strip()


def read_listing(path: Path, encoding: str | None = None) -> Listing:
    found = [
        Listing(path.name, sheet, row, roles, bool(encoding), path.stat().st_mtime)
        for sheet in readings(path, encoding)
        for row in range(min(len(sheet.rows), _TITLE_ROWS))
        if {*(roles := _roles(sheet.rows, row)).values()} - {"time", "team"}
    ]
    if not found:
        raise ValueError(
            f"{path.name} has no row of headings that name students. Use your LMS's export, or "
            "head the columns with some of: name, username, email, id."
        )
    listing = max(found, key=_fit)
    if not listing.students:
        raise ValueError(f"{path.name} has headings, but no students. Export it again.")
    return listing


def _fit(listing: Listing) -> tuple[int, int]:
    return sum(role != "other" for role in listing.roles.values()), len(listing.headings)


def _roles(rows: list[list[str]], header: int) -> dict[int, str]:
    headings = list(map(squeeze, rows[header]))
    roles = {at: _ROLES[heading] for at, heading in enumerate(headings) if heading in _ROLES}
    others = {
        at: "other"
        for at, heading in enumerate(rows[header])
        if at not in roles and _OTHER_ID.search(heading) and not _NOT_OF_A_PERSON.search(heading)
    }
    roles |= others
    if "canvasuserid" in headings and "userid" in headings:  # in Canvas's export of groups
        roles[headings.index("userid")] = "number"
    if "student" in headings and "id" in headings:  # Canvas's own id
        roles[headings.index("id")] = "lms"
    if "identifier" in headings and {"maximumgrade", "gradecanbechanged"} & {*headings}:
        return roles | {headings.index("identifier"): "participant"}
    body = [row for row in rows[header + 1 : header + 200] if sum(map(bool, row)) > 4]
    return roles | _moodle_roles(rows[header], body, roles)


def _moodle_roles(
    headings: list[str], body: list[list[str]], known: dict[int, str]
) -> dict[int, str]:
    """Its worksheet starts with participant and name. Later come grade, maximum, a flag, a time."""
    filled = [at for at, heading in enumerate(headings) if heading]
    body = [row + [""] * len(headings) for row in body if row != headings]
    if len(filled) < 5 or not body or any(re.search(r"\d", headings[at]) for at in filled[:2]):
        return {}
    matches = [_PARTICIPANT.fullmatch(row[filled[0]]) for row in body]
    words = Counter(match[1].casefold() for match in matches if match)
    if max(words.values(), default=0) < 0.6 * len(body):
        return {}
    body = [row for row, match in zip(body, matches) if match]
    columns = {at: {row[at] for row in body} for at in filled[1:]}
    roles = {filled[0]: "participant"} | ({} if filled[1] in known else {filled[1]: "name"})
    emails = [at for at, cells in columns.items() if any(_is_email(cell) for cell in cells)]
    roles |= dict.fromkeys(emails[:1], "email")
    same = [
        at for at, cells in columns.items() if len(cells) == 1 and _NUMBER.fullmatch(min(cells))
    ]
    if maximum := next((at for at in same if at + 1 not in same and at not in known), 0):
        roles |= {maximum - 1: "grade", maximum: "maximum"}
        later = (at for at in filled if at > maximum)
        timed = (at for at in later if any(re.search(r"\d|^-?$", cell) for cell in columns[at]))
        roles |= dict.fromkeys(list(timed)[:1], "time")
    # In German the first heading is ID, as in many a roster whose ids look like abc123.
    is_sure = filled[0] not in known or ("time" in roles.values() and len(filled) > 7)
    return roles if is_sure else {}


def _is_email(text: str) -> bool:
    return re.fullmatch(r"[^@\s]+@[^@\s]+", text) is not None
