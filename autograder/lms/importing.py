"""`lmgrade import`: file a download under submitted/, and list what could not be placed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from autograder.course.folders import Course
from autograder.lms.deliveries import Delivery, deliveries_of
from autograder.lms.downloads import Entry, open_download
from autograder.lms.filing import file_deliveries
from autograder.lms.hand_in_times import times_in
from autograder.lms.placing import Placement
from autograder.lms.teams import Teams
from autograder.lms.uploads import Recognised, System, recognise, with_usernames
from autograder.students.attempts import attempts_of
from autograder.students.ledger import Ledger, Unplaced
from autograder.students.listing import Listing
from autograder.students.people import Identity, People
from autograder.students.roster import enrol, load_people, save_people
from autograder.students.zones import note_zone

_TOGETHER_SECONDS = 600  # between a worksheet and a zip that were downloaded together
_NO_TIMES = {
    "canvas": "Canvas gives no times, only which submissions were late.",
    "moodle": "Moodle's zip gives no times. For those, add --roster with its grading worksheet.",
}


@dataclass(frozen=True)
class Directions:
    """What the instructor says about a download."""

    roster: Listing | None = None
    matches: Mapping[str, str] = field(default_factory=dict)
    ignored: Sequence[str] = ()
    system: System | None = None
    in_teams: bool | None = None


def import_download(course: Course, name: str, source: Path, told: Directions) -> list[str]:
    """Return what there is to tell. Nothing is written until all has been read."""
    if source.is_dir() and course.folder("submitted").is_relative_to(source.resolve()):
        raise ValueError(f"{source} holds the course's own submissions. Name the download.")
    with ExitStack() as held:
        entries = held.enter_context(open_download(source, course.limits))
        found = recognise(entries, name, course.names, told.system)
        held.enter_context(course.locked())  # only now, since even the lock writes a file
        importer = _Importer(course, name, source, told)
        importer.read(found)
        importer.write(entries)
    return importer.account(found.system)


class _Importer:
    def __init__(self, course: Course, name: str, source: Path, told: Directions) -> None:
        self.course, self.name, self.source, self.told = course, name, source, told
        self.people = load_people(course)
        self.ledger = Ledger.load(course.root, name)
        self.said = enrol(self.people, told.roster) if told.roster else []
        self.placement = Placement(self.people, self._teams())
        self.deliveries: dict[str, list[Delivery]] = {}
        self.outcomes: Counter[str] = Counter()
        self.remarks: dict[str, list[str]] = {}

    def read(self, found: Recognised) -> None:
        placement = self.placement
        found = with_usernames(found, lambda text: _is_known(self.people, placement.teams, text))
        placement.place(found, self.told.matches)
        if self._is_teamwork():
            placement.share_within_teams()
        labels = {each.label for each in (self.ledger.unplaced | placement.unplaced).values()}
        if unknown := set(self.told.ignored) - labels - set(self.ledger.ignored):
            raise ValueError(f"--ignore names {min(unknown)!r}, which is not among the unplaced.")
        times = self._times_on_roster()
        read_time = cache(self.course.calendar.as_written)
        for student, uploads in placement.uploads.items():
            uploads = [replace(each, time=each.time or times.get(student, "")) for each in uploads]
            try:
                team = placement.team_of.get(student, "")
                self.deliveries[student] = deliveries_of(uploads, read_time, team)
            except ValueError as error:
                self._leave(student, str(error))

    def write(self, entries: Sequence[Entry]) -> None:
        """Until all is in place, the ledger holds back the scores of those who are in it."""
        save_people(self.course, self.people)
        for entry in entries:
            self.ledger.unplaced.pop(entry.path, None)
        self.ledger.ignored.extend(set(self.told.ignored) - set(self.ledger.ignored))
        if self._has_times():
            note_zone(self.course)
        cut_short = Unplaced("It was cut short. Run it again.", "", list(self.deliveries))
        self._save_ledger({f"The import of {self.source.name}": cut_short})
        for student, deliveries in self.deliveries.items():
            self._file(student, deliveries)
        self._save_ledger({})

    def account(self, system: str) -> list[str]:
        placement, course = self.placement, self.course
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
        kind = "plain folders" if system == "folders" else f"a {system.title()} download"
        lines = [*self.said, f"Read {kind} for {self.name}. Submissions: {counts or 'none'}."]
        lines += [f"  {who}: {' '.join(said)}" for who, said in self.remarks.items() if said]
        for team in dict.fromkeys(placement.team_of.values()):
            lines.append(f"  The work of {team} is for {', '.join(placement.teams.members[team])}.")
        here = {*course.submissions(self.name), *placement.uploads}
        absent = [p.id for p in self.people.by_id.values() if p.enrolled and p.id not in here]
        if system in _NO_TIMES and not self._has_times():
            lines.append(_NO_TIMES[system])
        for heading, students in {
            "Known by their name alone": placement.by_name,
            "Under another name, which may be a team's": placement.under_other_names,
            "Nothing from": absent,
        }.items():
            if students:
                lines.append(f"{heading}: {', '.join(students)}")
        if unplaced := self._not_ignored(placement.unplaced):
            lines.append(f"Not placed ({len(unplaced)}):")
            lines += [f"  {path}\n    {each.reason}" for path, each in unplaced.items()]
        return lines

    def _has_times(self) -> bool:
        return any(d.written_time for each in self.deliveries.values() for d in each)

    def _teams(self) -> Teams:
        """Those of this assignment's own roster, or else the course's."""
        if self.told.roster and self.told.roster.column_of("team") is not None:
            self.ledger.teams.clear()
            self.ledger.teams.update(self.told.roster.values_of("team", self.people))
        usual = {person.id: person.team for person in self.people.by_id.values()}
        teams = Teams({} if self.told.in_teams is False else self.ledger.teams or usual)
        if self.told.in_teams and not teams.members:
            raise ValueError("--teams needs a roster with a column `group` or `team`.")
        return teams

    def _is_teamwork(self) -> bool:
        """Whether an upload under one member's name is for the whole team."""
        if self.told.in_teams is not None or not self.ledger.teams:
            return bool(self.told.in_teams)
        alone = {
            student
            for student in self.course.submissions(self.name)
            if not any(a.receipt.team for a in attempts_of(self.course, student, self.name))
        }
        uploaders = self.placement.uploads.keys() - self.placement.team_of.keys()
        return self.placement.teams.work_together(uploaders | alone)

    def _times_on_roster(self) -> dict[str, str]:
        """Moodle's worksheet has them, unless it is another assignment's, or out of date."""
        roster, calendar = self.told.roster, self.course.calendar
        if roster is None or roster.column_of("participant") is None:
            return {}
        times = times_in(roster, self.people, calendar)
        listed = {key for who in roster.students.values() for key in who.keys}
        is_old = roster.saved_at < self.source.stat().st_mtime - _TOGETHER_SECONDS
        for student in times.keys() & self.placement.uploads.keys():
            keys = {key for upload in self.placement.uploads[student] for key in upload.who.keys}
            is_theirs = student in self.placement.team_of or not listed.isdisjoint(keys)
            earlier = attempts_of(self.course, student, self.name) if is_old else []
            if not is_theirs or calendar.read(times[student]) in [each.time for each in earlier]:
                del times[student]
        return times

    def _file(self, student: str, deliveries: list[Delivery]) -> None:
        try:
            filing = file_deliveries(self.course, student, self.name, deliveries)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            self._leave(student, "A file and a folder share a name.")
            return
        self.outcomes[filing.outcome] += 1
        self.remarks[student] = filing.remarks
        for path, each in list(self.ledger.unplaced.items()):
            has_come_whole = filing.has_new and each.owners == [student]
            if has_come_whole or (not each.label and student in each.owners):
                each.owners.remove(student)
                if not each.owners:
                    del self.ledger.unplaced[path]

    def _leave(self, student: str, reason: str) -> None:
        entries = [upload.entry for upload in self.placement.uploads[student]]
        self.placement.leave(entries, reason, owners=[student])

    def _save_ledger(self, pending: dict[str, Unplaced]) -> None:
        unplaced = self.ledger.unplaced | self.placement.unplaced | pending
        replace(self.ledger, unplaced=self._not_ignored(unplaced)).save()

    def _not_ignored(self, unplaced: Mapping[str, Unplaced]) -> dict[str, Unplaced]:
        return {path: u for path, u in unplaced.items() if u.label not in self.ledger.ignored}


def _is_known(people: People, teams: Teams, login: str) -> bool:
    match = people.match(Identity("", (("login", login),)))
    return match.person is not None or teams.named(login) is not None
