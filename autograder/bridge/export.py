"""`nbgrader export`: its own columns, with the final scores of `lmgrade export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from autograder.books.standings import Standings, load_standings
from autograder.bridge.commands import course_of
from autograder.course.spreadsheet_text import csv_text
from autograder.reports.cautions import cautions
from autograder.upgrading import bring_up_to_date
from lmcourse.support.atomic_files import replace_file

_COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]


class FinalScores(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        target = Path(self.to or "grades.csv")
        try:
            said = bring_up_to_date(course_of(self).root)
            course = course_of(self)
            names = course.names_like(list(map(str, self.assignment))) or course.names
            assignments = load_standings(course, names)
            rows = [row for standings in assignments for row in self._rows(standings)]
            self._keep_a_sheet_of_another_kind(target)
            replace_file(target, csv_text([_COLUMNS, *rows]).encode())
        except (OSError, ValueError) as error:
            self.parent.fail("%s", error)
        for line in [*said, *cautions(*assignments)]:
            self.log.warning("%s", line)
        self.log.info("Wrote %s. A score that is not final is left empty.", target)

    def _keep_a_sheet_of_another_kind(self, target: Path) -> None:
        if (
            not self.to
            and target.exists()
            and not target.read_bytes().startswith(b"assignment,due")
        ):
            raise ValueError(f"{target} is no earlier export. Name the file to write with --to.")

    def _rows(self, standings: Standings) -> Iterator[list[object]]:
        for standing in standings.students:
            person, is_final = standing.person, standing.final is not None
            if not self.student or person.id in map(str, self.student):
                first_name, _, last_name = person.name.rpartition(" ")
                times = standings.deadline.due_for(person.id), standing.time
                who = person.id, last_name, first_name, dict(person.keys).get("email")
                scores = standing.earned, standing.penalty, standing.final
                shown = scores if is_final else (None, None, None)
                yield [standings.name, *times, *who, *shown, standings.max_score]
