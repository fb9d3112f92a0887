"""The piece of code that is sent to a child."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    """One top-level statement."""

    text: str
    line: int  # where it starts in its cell
    inner_imports: tuple[str, ...] = ()
