"""Whose each file of a download is. What cannot be placed is noted, with whose it may be."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.lms.downloads import Entry
from autograder.lms.teams import Teams
from autograder.lms.uploads import Recognised, Upload
from autograder.students.ledger import Unplaced, possible_owners
from autograder.students.people import Identity, Match, People, Person, could_be, looks_like


@dataclass
class Placement:
    people: People
    teams: Teams
    uploads: dict[str, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    team_of: dict[str, str] = field(default_factory=dict)  # of those who get their team's work
    unplaced: dict[str, Unplaced] = field(default_factory=dict)
    by_name: list[str] = field(default_factory=list)
    under_other_names: list[str] = field(default_factory=list)

    def place(self, found: Recognised, matches: Mapping[str, str]) -> None:
        theirs: dict[Identity, list[Upload]] = defaultdict(list)
        for upload in found.uploads:
            theirs[upload.who].append(upload)
        for entry in found.strays:
            if entry.path in matches:
                who = Identity(entry.path)
                theirs[who].append(Upload(entry, who, PurePosixPath(entry.path).name))
            else:
                maybe = possible_owners(self.people, entry.path)
                self.leave([entry], "Its name does not say whose it is.", entry.path, maybe=maybe)
        if unused := matches.keys() - set(map(_label, theirs)):
            raise ValueError(f"--match names {min(unused)!r}, which is not in this download.")
        for who in list(theirs):
            if self._place_by_word(who, theirs[who], matches.get(_label(who))):
                del theirs[who]
        has_roster = self.people.has_roster
        for (who, files), match in zip(theirs.items(), self.people.match_all(list(theirs))):
            if person := self._person(who, match, may_be_new=not has_roster or files[0].anonymous):
                self.uploads[person.id] += files
            else:
                self._leave_stranger(who, files, match)

    def share_within_teams(self) -> None:
        """Those who handed in nothing get what their team did."""
        for team, members in self.teams.members.items():
            uploaders = [student for student in members if student in self.uploads]
            if len(uploaders) == 1 and uploaders[0] not in self.team_of:
                self._give_to_team(team, self.uploads.pop(uploaders[0]))
            elif uploaders and (others := [s for s in members if s not in self.uploads]):
                reason = (
                    f"In the team {team}, {' and '.join(uploaders)} each handed in, and keep their "
                    f"own. For {', '.join(others)}, import the one that counts in a folder each."
                )
                self.unplaced[f"The work of {team}"] = Unplaced(reason, team, maybe=others)

    def leave(
        self,
        entries: Sequence[Entry],
        reason: str,
        label: str = "",
        owners: Collection[str] = (),
        maybe: Collection[str] = (),
    ) -> None:
        if label:
            reason += f" To place it, import again with --match {shlex.quote(f'{label}=STUDENT')}"
        if label and (owners or maybe):
            reason += f" (or, if it is nobody's, with --ignore {shlex.quote(label)})"
        for path in (entry.path for entry in entries):
            also = self.unplaced[path].owners if path in self.unplaced else []  # their team
            self.unplaced[path] = Unplaced(reason, label or path, [*also, *owners], [*maybe])

    def _place_by_word(self, who: Identity, files: list[Upload], told: str | None) -> bool:
        """As the instructor says, or by the name of a team."""
        if told:
            team = None if told in self.people.by_id else self.teams.named(told)
        else:
            is_students_id = not who.keys and not self.people.match(who).by_name
            team = None if is_students_id else self.teams.named_by(who)
        if team:
            self._give_to_team(team, files)
        elif told:
            person = self.people.find(told)
            self.people.learn(person, replace(who, name=""))
            self.uploads[person.id] += files
        return bool(team or told)

    def _give_to_team(self, team: str, files: list[Upload]) -> None:
        for student in self.teams.members[team]:
            self.uploads[student] += files
            self.team_of[student] = team

    def _person(self, who: Identity, match: Match, may_be_new: bool) -> Person | None:
        if (person := match.person) is None:
            return self.people.add(who) if may_be_new else None
        if match.by_name:
            self.by_name.append(person.id)
        elif who.keys and not looks_like(person, who):
            self.under_other_names.append(f"{person.id} as {who.name}")
        self.people.learn(person, who if who.keys else Identity(""))
        return person

    def _leave_stranger(self, who: Identity, files: list[Upload], match: Match) -> None:
        entries = [upload.entry for upload in files]
        if owners := list(dict.fromkeys(person.id for person in match.candidates)):
            self.leave(entries, f"{who} may be {' or '.join(owners)}.", _label(who), owners)
        else:
            reason = f"{who} is not on the roster. For a team, the roster needs a column `group`."
            maybe = [person.id for person in self.people.by_id.values() if could_be(person, who)]
            self.leave(entries, reason, _label(who), maybe=maybe)


def _label(who: Identity) -> str:
    return who.keys[0][1] if who.keys else who.name
