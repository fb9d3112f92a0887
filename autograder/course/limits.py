"""What a submission may use. A course sets these in its config: `c.Limits.call_seconds = 5`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Limits:
    """Seconds are those spent computing or sleeping, and not those spent waiting for a core."""

    call_seconds: float = 3
    statement_seconds: float = 10
    exercise_seconds: float = 20
    submission_seconds: float = 300
    memory_megabytes: float = 1000
    disk_megabytes: float = 100
    result_megabytes: float = 20
    output_characters: float = 10_000
    shown_megabytes: float = 10
    code_megabytes: float = 1
    file_megabytes: float = 250
    download_megabytes: float = 2000

    @classmethod
    def from_config(cls, settings: Mapping[str, Any]) -> "Limits":
        known = [field.name for field in fields(cls)]
        for name, value in settings.items():
            if name not in known:
                raise ValueError(f"There is no c.Limits.{name}. Use one of: {', '.join(known)}.")
            if type(value) not in (int, float) or not 0 < value < math.inf:
                raise ValueError(f"c.Limits.{name} must be a number above 0, not {value!r}.")
        return cls(**settings)

    def time_limit(self, scope: str) -> str:
        """The limit on a call, statement, exercise or submission, as feedback names it."""
        return f"the time limit of {getattr(self, f'{scope}_seconds'):g} s for one {scope}"

    def size_limit(self, kind: str) -> str:
        return f"the {kind} limit of {getattr(self, f'{kind}_megabytes'):g} MB"

    def bytes_of(self, kind: str) -> int:
        return int(getattr(self, f"{kind}_megabytes") * 1_000_000)
