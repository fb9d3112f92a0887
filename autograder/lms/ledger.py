"""What has been imported for an assignment: `imports/NAME.json`."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from lmcourse.student.records import load_record, save_record


@dataclass(frozen=True)
class Filed:
    """One student's attempt."""

    digest: str = ""
    prefix: str = ""  # of the LMS's name for it, which feedback needs on its way back
    serial: int = 0
    late: bool = False  # all that Canvas says about its time


@dataclass(frozen=True)
class Ledger:
    path: Path
    filed: dict[str, Filed] = field(default_factory=dict)  # by student
    unplaced: dict[str, str] = field(default_factory=dict)  # the reason, by file

    @classmethod
    def load(cls, root: Path, name: str) -> "Ledger":
        path = root / "imports" / f"{name}.json"
        saved = load_record(path)
        filed = {student: Filed(**entry) for student, entry in saved.get("filed", {}).items()}
        return cls(path, filed, saved.get("unplaced", {}))

    def save(self) -> None:
        filed = {student: asdict(entry) for student, entry in self.filed.items()}
        save_record(self.path, {"filed": filed, "unplaced": self.unplaced})
