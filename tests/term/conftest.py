from functools import partial

import pytest

from tests.support.commands import lmgrade_in


@pytest.fixture
def lmgrade(course):
    return partial(lmgrade_in, course)
