"""What every smoother is: a recipe that makes probabilities of a table of counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from lmcourse.model import Floats
from lmcourse.ngrams.counts import CountTable, Lookup

Estimator = Callable[[Lookup], Floats]


class Smoothing(ABC):
    """A recipe that holds only its settings, so one object can serve several models."""

    # True if the words never seen after a context share what is left in proportion to their
    # probabilities one order down. A `BackoffTable`, and so an ARPA file, can hold such a model.
    backs_off: ClassVar[bool] = False

    @abstractmethod
    def fit(self, table: CountTable) -> Estimator:
        """A function that gives P(word | history) for looked-up pairs, or nan where undefined."""

    def notes(self, table: CountTable) -> list[str]:
        """Anything unusual about the fit to this table, for the model to show."""
        return []
