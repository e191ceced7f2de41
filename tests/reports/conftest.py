import pytest

from tests.reports.made import MadeLab


@pytest.fixture
def lab(tmp_path):
    """A lab in which the protocol `nfl` is frozen."""
    made = MadeLab(tmp_path)
    made.freeze()
    return made
