import pytest

from analytics.errors import InputError
from analytics.skills.files import sort_files

LOG = "student,level,trophy/a,x,gold/a,y,/b,x,silver/b,y,"


def test_files_are_known_by_their_columns(csv):
    kinds = {
        "log": LOG,
        "tags": "Response ID,Skills/a-1,EN.3",
        "probabilities": "state,High,Med,Low/High,.4,.3,.3",
        "hierarchy": "skill,part of/a,b",
        "q_matrix": "Level,Primary skill/x,a",
        "forms": "student,A: x,x (A),x (B)/a,1,1,2/b,1,2,2",
        "tests": "student,pretest/a,1/b,2",
    }
    found = sort_files(csv(kind, lines) for kind, lines in kinds.items())
    assert {kind: table.name for kind, table in found.items()} == {k: f"{k}.csv" for k in kinds}


def test_logs_are_joined_only_when_their_columns_agree(csv):
    more = LOG.replace("/a,", "/c,")
    assert len(sort_files([csv("a", LOG), csv("b", more)])["log"]) == 8
    with pytest.raises(InputError, match="columns differ"):
        sort_files([csv("a", LOG), csv("b", LOG.replace("trophy", "support"))])
    with pytest.raises(InputError, match=r"not clear what b\.csv is"):
        sort_files([csv("a", LOG), csv("b", "topic,under/x,y")])
