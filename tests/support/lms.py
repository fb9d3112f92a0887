"""One simulated class, as each LMS would hand over its files and its grade sheet."""

import csv
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import Gradebook

from autograder.simulation.damage import FILE
from tests.support.grading import NAME


@dataclass(frozen=True)
class Student:
    first: str
    last: str
    login: str
    id: int

    @property
    def name(self):
        return f"{self.first} {self.last}"


ZOE = Student("Zoë", "Müller-Ríos", "zmuller", 4821)
ANN, OTHER_ANN = Student("Ann", "Lee", "a_lee", 4822), Student("Ann", "Lee", "alee2", 4823)
TARDY, ABSENT = Student("Tom", "O'Neil", "toneil", 4824), Student("Abe", "Sent", "asent", 4825)
CLASS = [ZOE, ANN, OTHER_ANN, TARDY, ABSENT]
DUE = datetime(2026, 9, 1, 23, 59)


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def mark(course, student, cell, points, comment=None):
    """As the formgrader does."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        grade = book.find_grade(cell, NAME, NAME, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            book.find_comment(cell, NAME, NAME, student).manual_comment = comment
        book.db.commit()


class Canvas:
    def prefix(self, who, when):
        name = "".join(filter(str.isalpha, who.last + who.first)).lower()
        return f"{name}_{'LATE_' * (when > DUE)}{who.id}_{when:%m%d%H}_"

    def files(self, who, when, content, again):
        return {self.prefix(who, when) + FILE.replace(".", "-1." if again else "."): content}

    def sheet(self, scores, times):
        rows = [
            f'"{s.last}, {s.first}",{s.id},00{s.id + 100},{s.login},A,7.50,{scores.get(s, "")}'
            for s in CLASS
        ]
        head = "Student,ID,SIS User ID,SIS Login ID,Section,Essay (5511),N-grams (5512)"
        return "\n".join([head, "    Points Possible,,,,,10,31", *rows, ""]).encode()


class Moodle:
    """In German, and saved by Excel."""

    def prefix(self, who, when):
        return f"{who.name}_{who.id + 3000}_assignsubmission_file/"

    def files(self, who, when, content, again):
        return {self.prefix(who, when) + FILE: content}

    def sheet(self, scores, times):
        head = (
            "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann "
            "geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback"
        )
        rows = [
            f"Teilnehmer/in{s.id + 3000};{s.name};{s.login}@example.edu;Abgegeben;"
            f"{str(scores.get(s, '')).replace('.', ',')};31,00;Ja;"
            + (f"{times[s].day}. September {times[s]:%Y, %H:%M};-;" if s in times else "-;-;")
            for s in CLASS
        ]
        return "\r\n".join([head, *rows, ""]).encode("cp1252")


class Blackboard:
    def prefix(self, who, when):
        return f"HW_3_{who.login}_attempt_{when:%Y-%m-%d-%H-%M-%S}_"

    def files(self, who, when, content, again):
        receipt = f"Name: {who.name} ({who.login})\nAssignment: HW_3\n"
        return {
            self.prefix(who, when) + FILE: content,
            self.prefix(who, when)[:-1] + ".txt": receipt,
        }

    def sheet(self, scores, times):
        head = ["Last Name", "First Name", "Username", "HW_3 [Total Pts: 31 Score] |660463"]
        rows = [head, *([s.last, s.first, s.login, scores.get(s, "")] for s in CLASS)]
        return "".join("\t".join(f'"{c}"' for c in row) + "\r\n" for row in rows).encode("utf-16")


class Brightspace:
    def prefix(self, who, when):
        clock = f"{when:%I%M %p}".lstrip("0")
        return f"{who.id}-77 - {who.name} - Sep {when.day}, 2026 {clock} - "

    def files(self, who, when, content, again):
        return {self.prefix(who, when) + FILE: content, "index.html": "<html>"}

    def sheet(self, scores, times):
        head = (
            "OrgDefinedId,Username,Last Name,First Name,"
            "N-grams Points Grade <Numeric MaxPoints:31>,End-of-Line Indicator"
        )
        rows = [
            f"#00{s.id + 100},#{s.login},{s.last},{s.first},{scores.get(s, '')},#" for s in CLASS
        ]
        return "\r\n".join([head, *rows, ""]).encode("utf-8-sig")


SYSTEMS = {type(lms).__name__: lms for lms in (Canvas(), Moodle(), Blackboard(), Brightspace())}
