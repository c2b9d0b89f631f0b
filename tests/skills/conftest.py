import pytest

from analytics.samples import dialogue, physics
from analytics.skills import read_responses, score_skills, trace


@pytest.fixture(scope="session")
def made():
    return physics.simulate()


@pytest.fixture(scope="session")
def scored(made):
    return score_skills(made["results"], made["levels"], made["skills"])


@pytest.fixture(scope="session")
def traced():
    log, tags, _ = dialogue.simulate()
    return trace(read_responses(log, dialogue.TEST_USERS), tags).grouped()


@pytest.fixture
def csv(tmp_path):
    """Writes a file from lines, with "/" between them."""

    def write(name, lines):
        path = tmp_path / f"{name}.csv"
        path.write_text(lines.replace("/", "\n") + "\n", encoding="utf-8")
        return path

    return write
