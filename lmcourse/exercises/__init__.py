"""`check` for students, and what an exercise is written with. Chapters hold the exercises."""

from lmcourse.exercises.checking import check
from lmcourse.exercises.contract import Contract, Example, Pitfall

__all__ = ["Contract", "Example", "Pitfall", "check"]
