"""`lmgrade import`: file a download under submitted/, and list what could not be placed."""

import shlex
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path, PurePosixPath

from autograder.folders import Course
from autograder.intake.files import TIMESTAMP_FILE
from autograder.lms.attempts import Attempt, latest_attempt
from autograder.lms.downloads import Entry, open_download
from autograder.lms.ledger import Filed, Ledger
from autograder.lms.listing import Listing, read_listing
from autograder.lms.uploads import Recognised, System, Upload, recognise, with_usernames
from autograder.people import Identity, Key, Match, People, Person
from autograder.roster import enrol, load_people, save_people
from lmcourse.student.records import replace_file, set_aside

_NO_TIMES = {
    "canvas": "Canvas gives no times, only which submissions were late.",
    "moodle": "Moodle's zip gives no times. For those, add --roster with its grading worksheet.",
}


def import_download(
    course: Course,
    name: str,
    source: Path,
    roster: Path | None = None,
    matches: Mapping[str, str] | None = None,
    system: System | None = None,
) -> list[str]:
    """Return what there is to tell. Nothing is written until all has been read."""
    if source.is_dir() and course.folder("submitted").is_relative_to(source.resolve()):
        raise ValueError(f"{source} holds the course's own submissions. Name the download.")
    listing = read_listing(roster) if roster else None
    with ExitStack() as held:
        entries = held.enter_context(open_download(source, course.limits))
        found = recognise(entries, name, course.names, system)
        held.enter_context(course.locked())  # only now, since even the lock writes a file
        people = load_people(course)
        said = enrol(people, list(listing.students().values())) if listing else []
        found = with_usernames(found, lambda text: _is_known(people, text))
        importer = _Importer(course, name, people, _worksheet_times(course, listing))
        attempts = importer.attempts(importer.place(found, matches or {}))
        save_people(course, people)
        try:
            for student, (attempt, digest) in attempts.items():
                importer.file(student, attempt, digest)
        finally:
            importer.close_ledger(entries)
    return said + importer.account(found.system, attempts)


class _Importer:
    def __init__(
        self, course: Course, name: str, people: People, times: Mapping[Key, datetime]
    ) -> None:
        self.course, self.name, self.people, self.times = course, name, people, times
        self.ledger = Ledger.load(course.root, name)
        self.unplaced: dict[str, str] = {}
        self.remarks: dict[str, list[str]] = defaultdict(list)
        self.outcomes: Counter[str] = Counter()
        self.by_name: list[str] = []

    def place(self, found: Recognised, matches: Mapping[str, str]) -> dict[str, list[Upload]]:
        uploads, told = list(found.uploads), {k: self.people.find(v) for k, v in matches.items()}
        for entry in found.strays:
            if entry.path in told:
                uploads.append(Upload(entry, Identity(entry.path), PurePosixPath(entry.path).name))
            else:
                self._leave([entry], "Its name does not say whose it is.", entry.path)
        theirs: dict[Identity, list[Upload]] = defaultdict(list)
        for upload in uploads:
            theirs[upload.who].append(upload)
        if unused := told.keys() - set(map(_label, theirs)):
            raise ValueError(f"--match names {min(unused)!r}, which is not in this download.")
        for who in (who for who in theirs if _label(who) in told):
            self.people.learn(told[_label(who)], replace(who, name=""))
        has_roster = self.people.has_roster
        placed: dict[str, list[Upload]] = defaultdict(list)
        for (who, files), match in zip(theirs.items(), self.people.match_all(list(theirs))):
            may_be_new = not has_roster or files[0].anonymous
            if person := told.get(_label(who)) or self._person(who, match, may_be_new):
                placed[person.id] += files
            else:
                ids = " or ".join(dict.fromkeys(person.id for person in match.candidates))
                reason = f"{who} may be {ids}." if ids else f"{who} is not on the roster."
                self._leave([upload.entry for upload in files], reason, _label(who))
        return placed

    def attempts(self, placed: Mapping[str, list[Upload]]) -> dict[str, tuple[Attempt, str]]:
        attempts, read_time = {}, cache(self.course.calendar.read)
        for student, uploads in placed.items():
            entries = [upload.entry for upload in uploads]
            try:
                attempt = latest_attempt(uploads, read_time)
            except ValueError as error:
                self._leave(entries, str(error))
                continue
            times = (self.times.get(key) for upload in uploads for key in upload.who.keys)
            attempt = replace(attempt, time=attempt.time or next(filter(None, times), None))
            try:
                attempts[student] = attempt, attempt.digest()
            except Exception:  # a damaged zip raises errors of many kinds
                self._leave(entries, "It is damaged. Download it again.")
        return attempts

    def file(self, student: str, attempt: Attempt, digest: str) -> None:
        folder = self.course.submission(student, self.name)
        filed = self.ledger.filed.get(student, Filed())
        if folder and _is_older(attempt, filed, self.course.time_of(folder)):
            self.outcomes["older than what is filed"] += 1
            return
        self.remarks[student] += attempt.remarks
        if folder and filed.digest == digest:  # and any mending by the instructor stays
            self.outcomes["unchanged"] += 1
        else:
            try:
                self._unpack(student, attempt, folder)
            except (FileExistsError, NotADirectoryError, IsADirectoryError):
                self._leave(list(attempt.files.values()), "A file and a folder share a name.")
                return
            self.outcomes["replaced" if folder else "new"] += 1
            folder = self.course.folder("submitted") / student / self.name
        if attempt.time and self.course.time_of(folder) != attempt.time:
            replace_file(folder / TIMESTAMP_FILE, f"{attempt.time} UTC".encode())
        self.ledger.filed[student] = Filed(digest, attempt.prefix, attempt.serial, attempt.late)

    def close_ledger(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            self.ledger.unplaced.pop(entry.path, None)
        self.ledger.unplaced.update(self.unplaced)
        self.ledger.save()

    def account(self, system: str, attempts: Mapping[str, tuple[Attempt, str]]) -> list[str]:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
        kind = "plain folders" if system == "folders" else f"a {system.title()} download"
        lines = [f"Read {kind} for {self.name}. Submissions: {counts or 'none'}."]
        lines += [f"  {who}: {'; '.join(said)}." for who, said in self.remarks.items() if said]
        if system in _NO_TIMES and not any(attempt.time for attempt, _ in attempts.values()):
            lines.append(_NO_TIMES[system])
        if self.by_name:
            lines.append(f"Known by their name alone: {', '.join(self.by_name)}")
        here = {*self.course.submissions(self.name), *self.ledger.filed}
        if absent := [p.id for p in self.people.by_id.values() if p.enrolled and p.id not in here]:
            lines.append(f"Nothing from: {', '.join(absent)}")
        if self.unplaced:
            lines.append(f"Not placed ({len(self.unplaced)}):")
            lines += [f"  {path}\n    {reason}" for path, reason in self.unplaced.items()]
        return lines

    def _person(self, who: Identity, match: Match, may_be_new: bool) -> Person | None:
        if match.person is None:
            return self.people.add(who) if may_be_new else None
        self.by_name += [match.person.id] * match.by_name
        self.people.learn(match.person, who if who.keys else Identity(""))
        return match.person

    def _leave(self, entries: Sequence[Entry], reason: str, label: str = "") -> None:
        cure = f" To place it, import again with --match {shlex.quote(f'{label}=STUDENT')}"
        self.unplaced |= dict.fromkeys((e.path for e in entries), reason + cure * bool(label))

    def _unpack(self, student: str, attempt: Attempt, earlier: Path | None) -> None:
        home = self.course.folder("submitted") / student
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import-", dir=home) as scratch:
            folder = Path(scratch, self.name)
            for name, entry in attempt.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with entry.open() as content, (folder / name).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
            if earlier:
                kept = set_aside(earlier, self.course.root / "superseded" / student / self.name)
                self.remarks[student].append(f"the earlier one is now in {kept}")
            folder.rename(home / self.name)


def _label(who: Identity) -> str:
    return who.keys[0][1] if who.keys else who.name


def _is_known(people: People, login: str) -> bool:
    match = people.match(Identity("", (("login", login),)))
    return match.person is not None


def _is_older(attempt: Attempt, filed: Filed, filed_time: datetime | None) -> bool:
    is_earlier = attempt.time is not None and filed_time is not None and attempt.time < filed_time
    return is_earlier or 0 < attempt.serial < filed.serial


def _worksheet_times(course: Course, listing: Listing | None) -> dict[Key, datetime]:
    """When each of Moodle's participants last changed their submission."""
    times: dict[Key, datetime] = {}
    if listing is None or (column := listing.column_of("time")) is None:
        return times
    for row, who in listing.students().items():
        if (text := listing.cell(row, column)) not in ("", "-"):
            try:
                times |= dict.fromkeys(who.keys, course.calendar.read(text))
            except ValueError as error:
                raise ValueError(f"Row {row + 1} of {listing.file}: {error}") from error
    return times
