"""Students' ids in actions, traits and resources."""

import numpy as np

import analytics as pl
from analytics.samples import teams
from analytics.sequences import find_patterns, read_activity
from analytics.sequences.naming import Ids


def test_codes_leave_no_id_in_an_action_or_a_trait():
    table = teams.simulate()[:3000]
    captain = table["team"].map(table.groupby("team")["author"].first())
    table["action"] = np.where(table["action"] == "comment", "reply to " + captain, table["action"])
    activity = read_activity(table.assign(captain=captain))
    assert "name students cannot be compared: captain" in " ".join(activity.notes)
    assert activity.events["action"].nunique() == table["action"].nunique()
    coded = pl.with_codes(pl.Study().with_evidence("patterns", find_patterns(activity)))[0]
    kept = coded.evidence["patterns"].activity
    frames = [*pl.study_tables(coded).values(), kept.events, kept.traits]
    assert "sim_" not in "".join(frame.to_csv() for frame in frames).lower()


def test_texts_are_renamed_one_to_one_as_first_used():
    ids = Ids(["ann", "bo.li", "Strauß"])
    assert list(ids.actions(["to Bo Li", "open", "to ann", "to ANN", "to Strauß"]).values()) == [
        "to (person 1)",
        "to (person 2)",
        "(personal action 3)",
        "(personal action 4)",
    ]
    assert ids.resources(["bo_li.txt", "annual", "ann.txt"]) == {
        "bo_li.txt": "(personal resource 1)",
        "ann.txt": "(personal resource 2)",
    }


def test_a_chance_match_renames_no_action():
    assert not Ids(["mark", "2010", "4020"]).actions(["mark read", "event 2010", "event 4020"])
