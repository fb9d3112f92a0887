"""Times as people and LMSs write them. Inside, as in nbgrader, a time is UTC without a zone."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r"\d[:.]\d\d(?!\.?\d)|\d ?[ap]m\b", re.IGNORECASE)


@dataclass(frozen=True)
class Calendar:
    """A course sets these in its config: `c.Calendar.timezone = "Europe/Amsterdam"`."""

    zone: tzinfo = UTC  # of every time that names none
    day_first: bool | None = None  # whether 01/09/2026 is in September

    @classmethod
    def from_config(cls, settings: Mapping[str, Any]) -> "Calendar":
        if unknown := settings.keys() - {"timezone", "day_first"}:
            raise ValueError(f"There is no c.Calendar.{min(unknown)}. Use timezone or day_first.")
        try:
            zone = ZoneInfo(settings["timezone"]) if "timezone" in settings else UTC
        except (LookupError, ValueError, TypeError, OSError) as error:
            raise ValueError(
                f"c.Calendar.timezone is {settings['timezone']!r}, which is no time zone. "
                "Write one such as 'Europe/Amsterdam'."
            ) from error
        return cls(zone, settings.get("day_first"))

    def read(self, text: str) -> datetime:
        """In any language. A date alone means the end of that day."""
        moment = self._parse(re.sub(r"(?<=\d) ?h ?(?=\d\d$)", ":", " ".join(text.split())))
        if moment is None or not 1990 < moment.year < 2200:
            raise ValueError(f"{text!r} is no date and time. Write it as in 2026-09-01 23:59.")
        if moment.time() == time() and not _CLOCK.search(_NUMERIC.sub("", text)):
            moment = moment.replace(hour=23, minute=59)
        aware = moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
        return aware.astimezone(UTC).replace(tzinfo=None)

    def show(self, moment: datetime | None) -> str:
        local = moment and moment.replace(tzinfo=UTC).astimezone(self.zone)
        return f"{local:%Y-%m-%d %H:%M}" if local else ""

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
