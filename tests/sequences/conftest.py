import pytest

from analytics.samples import sample_file, teams
from analytics.sequences import find_patterns, read_activity


@pytest.fixture(scope="session")
def found():
    """The simulated teams, with every setting left to the log."""
    return find_patterns(read_activity(sample_file(teams.FILE)))
