"""Values as they are written into a CSV file or a message."""

import csv
import io
from collections.abc import Iterable, Sequence

_MAX_NAMED = 10


def number_text(number: float) -> str:
    return f"{number:.10g}"


def cell_text(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, int | float):
        return number_text(value)
    text = "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    return output.getvalue()


def some_of(students: Sequence[str], most: int = _MAX_NAMED) -> str:
    more = f" and {len(students) - most} more" if len(students) > most else ""
    return f"({len(students)}: {', '.join(students[:most])}{more})"
