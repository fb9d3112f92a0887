"""What the imports of an assignment have left open: `imports/NAME.json`."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.students.people import Identity, People
from lmcourse.support.records import load_record, save_record

LEDGER_FORMAT = 2


@dataclass(frozen=True)
class Unplaced:
    """A file of a download that was not filed."""

    reason: str
    label: str  # by which --match and --ignore know it. An import that was cut short has none
    owners: list[str] = field(default_factory=list)  # it is theirs, or one of theirs
    maybe: list[str] = field(default_factory=list)  # it could be theirs, if they have nothing else


@dataclass(frozen=True)
class Ledger:
    path: Path
    unplaced: dict[str, Unplaced] = field(default_factory=dict)  # by file
    ignored: list[str] = field(default_factory=list)  # labels
    teams: dict[str, str] = field(default_factory=dict)  # by student, for this assignment

    @staticmethod
    def path_of(root: Path, name: str) -> Path:
        return root / "imports" / f"{name}.json"

    @classmethod
    def load(cls, root: Path, name: str) -> "Ledger":
        saved = load_record(path := cls.path_of(root, name), LEDGER_FORMAT)
        unplaced = {file: Unplaced(**entry) for file, entry in saved.pop("unplaced", {}).items()}
        return cls(path, unplaced, **saved)

    def save(self) -> None:
        unplaced = {file: asdict(entry) for file, entry in self.unplaced.items()}
        record = {"unplaced": unplaced, "ignored": self.ignored, "teams": self.teams}
        save_record(self.path, record, LEDGER_FORMAT)


_WORK = (".ipynb", ".zip", ".py", ".pdf", ".html")


def possible_owners(people: People, file: str) -> list[str]:
    """Those whose id is in a file's name, or else anybody, if it looks like work."""
    words = (word for word in re.split(r"[\W_]+", file) if len(word) > 2)
    matches = (people.match(Identity(word)) for word in words)
    named = [person.id for match in matches for person in match.candidates]
    return named or (list(people.by_id) if file.lower().endswith(_WORK) else [])
