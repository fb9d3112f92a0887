"""What the imports of an assignment have left open: `imports/NAME.json`."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from lmcourse.student.records import load_record, save_record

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
