"""Release, Collect and Release Feedback, where a course uses nbgrader's exchange."""

import glob
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.exchange import default
from nbgrader.utils import temp_attrs

from autograder.bridge.commands import (
    assignments_of,
    course_of,
    lmgrade,
    refusal,
    release,
    students_of,
)
from autograder.course.folder_contents import TIMESTAMP_FILE
from autograder.students.attempts import attempts_of
from lmcourse.support.atomic_files import replace_file

_SECRET_FILE = "submission_secret.txt"  # by which a student finds their feedback in the exchange


def _need_an_exchange(caller: Any, instead: str) -> None:
    if not caller.coursedir.course_id:
        cause = "This course has no exchange, as it has no CourseDirectory.course_id."
        raise refusal(caller, f"{cause} Use `lmgrade {instead}`.")


class ReleaseAssignment(default.ExchangeReleaseAssignment):  # type: ignore[misc]
    def start(self) -> None:
        _need_an_exchange(self, "handout")
        super().start()

    def init_src(self) -> None:
        course = course_of(self)
        for name in filter(course.is_ours, assignments_of(self, course)):
            release(self, course, name)
        super().init_src()


class Collect(default.ExchangeCollect):  # type: ignore[misc]
    src_records: list[dict[str, Any]]

    def start(self) -> None:
        _need_an_exchange(self, "import")
        super().start()

    def copy_files(self) -> None:
        """nbgrader copies each attempt to a folder apart, and `lmgrade import` files it."""
        name = self.coursedir.assignment_id
        if not (self.src_records and course_of(self).is_ours(name)):
            super().copy_files()
            return
        waiting = [self._attempts_up_to(record) for record in self.src_records]
        while waiting := [attempts for attempts in waiting if attempts]:
            self.src_records = [attempts.pop(0) for attempts in waiting]
            with TemporaryDirectory() as scratch:
                download = Path(scratch, "submitted")
                with temp_attrs(self.coursedir, root=scratch, submitted_directory=download.name):
                    super().copy_files()
                lmgrade(self, "import", name, str(download), "--lms", "folders")

    def _attempts_up_to(self, last: dict[str, Any]) -> list[dict[str, Any]]:
        start = glob.escape(f"{last['username']}+{self.coursedir.assignment_id}+")
        records = map(self._path_to_record, glob.glob(f"{start}*", root_dir=self.inbound_path))
        wanted = (record for record in records if record["timestamp"] <= last["timestamp"])
        return sorted(wanted, key=lambda record: record["timestamp"])


class ReleaseFeedback(default.ExchangeReleaseFeedback):  # type: ignore[misc]
    def start(self) -> None:
        _need_an_exchange(self, "feedback --zip")
        super().start()

    def copy_files(self) -> None:
        """With pages that are made now, for the last attempt that came through the exchange."""
        course, name = course_of(self), self.coursedir.assignment_id
        if not course.is_ours(name):
            super().copy_files()
            return
        options = students_of(self, course, name)
        lmgrade(self, "feedback", name, *options)
        released = 0
        for student in [each.partition("=")[2] for each in options] or course.submissions(name):
            pages = course.folder("feedback") / student / name
            folders = [attempt.folder for attempt in attempts_of(course, student, name)]
            needed = (_SECRET_FILE, TIMESTAMP_FILE)
            collected = [f for f in folders if all((f / file).exists() for file in needed)]
            if not (collected and (pages / f"{name}.html").exists()):
                self.log.warning("%s has no page, or did not use the exchange.", student)
                continue
            for file in needed:
                replace_file(pages / file, (collected[-1] / file).read_bytes())
            with temp_attrs(self, src_path=glob.escape(str(pages))):
                super().copy_files()
            released += 1
        if not released:
            raise refusal(
                self, "No feedback was released. For an LMS, use `lmgrade feedback --zip`."
            )
