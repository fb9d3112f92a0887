"""Work that several students hand in together."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping

from autograder.students.people import Identity, squeeze

_LARGEST_TEAM = 6  # a larger group is likelier a tutorial's
_WORD_FOR_TEAM = re.compile(r"^(team|group)")


class Teams:
    def __init__(self, team_of: Mapping[str, str]) -> None:
        self.members: dict[str, list[str]] = defaultdict(list)
        first_spelling: dict[str, str] = {}
        for student, team in team_of.items():
            if words := re.findall(r"\w+", unicodedata.normalize("NFKC", team).casefold()):
                self.members[first_spelling.setdefault(" ".join(words), team)].append(student)

    def named(self, name: str) -> str | None:
        """Canvas writes Red Team as redteam, and a folder for group 7 may be called Group 7."""
        for form in (squeeze, lambda text: _WORD_FOR_TEAM.sub("", squeeze(text))):
            found = [team for team in self.members if form(team) == form(name) != ""]
            if len(found) == 1:
                return found[0]
        return None

    def named_by(self, who: Identity) -> str | None:
        """Every LMS puts the team's name where a student's would be."""
        logins = [value for kind, value in who.keys if kind == "login"]
        return next(filter(None, map(self.named, [who.name, *logins])), None)

    def work_together(self, uploaders: Collection[str]) -> bool:
        """Whether the groups are small, and in most of them one member has handed in for all."""
        counts = [
            sum(student in uploaders for student in members)
            for members in self.members.values()
            if len(members) > 1
        ]
        is_small = max(map(len, self.members.values()), default=0) <= _LARGEST_TEAM
        return is_small and counts.count(1) > sum(count > 1 for count in counts)
