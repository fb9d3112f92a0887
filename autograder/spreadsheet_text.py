"""Values as they are written into a CSV file."""


def number_text(number: float) -> str:
    return f"{number:.10g}"


def cell_text(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, int | float):
        return number_text(value)
    text = "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
