"""Times as people and LMSs write them. Inside, as in nbgrader, a time is UTC without a zone."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import tzlocal

_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r"\d[:.]\d\d(?!\.?\d)|\d ?[ap]m\b", re.IGNORECASE)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def machine_zone() -> str:
    """UTC where the system names none."""
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        return "UTC"


def zone_named(name: str, setting: str = "The zone") -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, TypeError, OSError) as error:
        raise ValueError(
            f"{setting} is {name!r}, which is no time zone. Write one such as 'Europe/Amsterdam'."
        ) from error


@dataclass(frozen=True)
class Calendar:
    """A course sets these in its config: `c.Calendar.timezone = "Europe/Amsterdam"`."""

    zone: tzinfo = UTC  # of every time that names none
    day_first: bool | None = None  # whether 01/09/2026 is in September

    @classmethod
    def from_config(cls, settings: Mapping[str, Any]) -> "Calendar":
        if unknown := settings.keys() - {"timezone", "day_first"}:
            raise ValueError(f"There is no c.Calendar.{min(unknown)}. Use timezone or day_first.")
        name = settings["timezone"] if "timezone" in settings else machine_zone()
        return cls(zone_named(name, "c.Calendar.timezone"), settings.get("day_first"))

    def read(self, text: str) -> datetime:
        return self.instant(self.as_written(text))

    def as_written(self, text: str) -> datetime:
        """In any language, and with a zone only if it names one. A date alone means its end."""
        plain = re.sub(r"(?<=\d) ?UTC$", "+00:00", " ".join(text.split()))
        plain = re.sub(r" (?=[+-]\d)", "", plain)
        moment = self._parse(re.sub(r"(?<=\d) ?h ?(?=\d\d$)", ":", plain))
        if moment is None or not 1990 < moment.year < 2200:
            raise ValueError(f"{text!r} is no date and time. Write it as in 2026-09-01 23:59.")
        if moment.time() == time() and not _CLOCK.search(_NUMERIC.sub("", text)):
            return moment.replace(hour=23, minute=59)
        return moment

    def instant(self, written: datetime) -> datetime:
        aware = written if written.tzinfo else written.replace(tzinfo=self.zone)
        return aware.astimezone(UTC).replace(tzinfo=None)

    def clock(self, instant: datetime) -> datetime:
        """What a clock in this zone shows."""
        return instant.replace(tzinfo=UTC).astimezone(self.zone).replace(tzinfo=None)

    def show(self, instant: datetime | None) -> str:
        return f"{self.clock(instant):%Y-%m-%d %H:%M}" if instant else ""

    def agrees_with(self, other: "Calendar") -> bool:
        """A zone may have several names."""
        days = [datetime(now().year, month, 15) for month in range(1, 13)]
        return all(self.clock(day) == other.clock(day) for day in days)

    def _parse(self, text: str) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) > 100 or not re.search(r"\d", text):
            return None
        import dateparser

        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        if numeric := _NUMERIC.search(text):
            settings["DATE_ORDER"] = "DMY" if self._is_day_first(numeric) else "MDY"
        elif re.match(r"\d{4}\D", text):
            settings["DATE_ORDER"] = "YMD"
        found: datetime | None = dateparser.parse(text, settings=settings)
        return found

    def _is_day_first(self, date: re.Match[str]) -> bool:
        first, second = int(date[1]), int(date[3])
        if max(first, second) > 12 or first == second:
            return first >= second
        if self.day_first is None and date[2] != ".":
            raise ValueError(
                f"The date {date[0]} can be read in two ways. Put `c.Calendar.day_first = True` "
                "(or False) in nbgrader_config.py."
            )
        return self.day_first is not False
