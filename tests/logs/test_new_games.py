"""One simulated play, logged the ways that games log it, gives the same attempts with no recipe."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.coding import code
from analytics.logs import read_log
from analytics.logs.trees import events_in
from analytics.recipe import Recipe
from tests.logs.samples import assert_same, coded, rows, to_cluster, wide, write


def _play():
    rng, lines = np.random.default_rng(0), []
    for player in ("p1", "p2", "p3", "p4"):
        for level in "123":
            for attempt in (1, 2, 3):
                won = rng.random() < 0.5
                moves = rng.choice(["hint", "jump", "push", "undo"], rng.integers(2, 5))
                for event in ("level_start", *moves, "level_complete" if won else "level_fail"):
                    lines.append((player, level, attempt, event, won))
                if won:
                    break
    frame = pd.DataFrame(lines, columns=["player", "level", "attempt", "event", "won"])
    return frame.assign(time=pd.date_range("2024-03-14 09:58", periods=len(frame), freq="7s"))


PLAY = _play()
LOG = PLAY.drop(columns=["attempt", "won"])
TRUTH = coded(PLAY.drop(columns="won"))
STARTS, ENDS = LOG["event"] == "level_start", LOG["event"].str.contains("complete|fail")
AGAIN = STARTS & (PLAY["attempt"] > 1)
TRIES = PLAY.groupby(["player", "level", "attempt"])


def before(marks, event, **cells):
    """Add an event just before each marked one."""
    early = LOG["time"] - pd.Timedelta(seconds=1)
    return pd.concat([LOG, LOG.assign(event=event, time=early, **cells)[marks]])


def assert_true_attempts(attempts):
    columns = ["student", "attempt", "outcome"]
    pd.testing.assert_frame_equal(attempts.table[columns], TRUTH.table[columns])
    assert attempts.table["level"].cat.codes.equals(TRUTH.table["level"].cat.codes)
    assert wide(attempts)["hint"].equals(wide(TRUTH)["hint"])


TIMED = {
    "results but no starts": LOG[~STARTS],
    "stars and an exit after results": pd.concat(
        [
            LOG[~STARTS],
            LOG[ENDS].assign(event="stars", time=LOG["time"] + pd.Timedelta(seconds=1)),
            LOG.groupby(["player", "level"])
            .tail(1)
            .assign(event="exit", time=LOG["time"] + pd.Timedelta(seconds=2)),
        ]
    ),
    "a level named NA": LOG.assign(level=LOG["level"].replace("3", "NA")),
    "succeeded for a win": LOG.replace("level_complete", "level_succeeded"),
    "retry for a start": LOG.assign(event=LOG["event"].mask(AGAIN, "retry")),
    "restart before a start": before(AGAIN, "restart"),
    "loading before a start": before(STARTS & ~AGAIN, "scene_loaded"),
    "a start button": before(ENDS, "start"),
    "a move in the start's second": LOG.assign(
        time=LOG["time"].mask(STARTS, LOG["time"].shift(-1))
    ),
    "a start in the end's second": LOG.assign(time=LOG["time"].mask(AGAIN, LOG["time"].shift())),
    "levels numbered in each world": LOG.assign(
        world=np.where(LOG["level"] == "3", "B", "A"), level=LOG["level"].replace("3", "1")
    ),
    "NULL for no level": before(STARTS, "menu", level="NULL"),
    "a failed formula for no level": before(STARTS, "menu", level="#REF!"),
    "levels through a float": LOG.assign(level=LOG["level"] + np.where(ENDS, ".0", "")),
    "attempts spelt in several ways": LOG.assign(
        attempt=PLAY["attempt"].astype(str).mask(STARTS & ~AGAIN, "１").mask(ENDS, "NA")
    ),
    "attempts from a formula that failed": LOG.assign(
        attempt=PLAY["attempt"].astype(str).mask(LOG.index == 0, "#DIV/0!").mask(ENDS, "inf")
    ),
    "events sent twice": LOG.assign(event_id=LOG.index).iloc[[*LOG.index, *range(30)]],
    "moves marked correct": LOG.assign(correct=np.where(STARTS | ENDS, "", LOG.index % 2)),
    "a status that is always ok": LOG.assign(status="ok"),
    "a full-width outcome": LOG.assign(won=np.where(PLAY["won"], "ｙｅｓ", "no")),
}


@pytest.mark.parametrize("form", TIMED)
def test_attempts_are_found_in_any_row_order_and_again_from_the_recipe(form):
    frame = TIMED[form].reset_index(drop=True)
    log = read_log(frame)
    assert_true_attempts(code(log))
    shuffled = frame.sample(frac=1, random_state=0)
    assert_same(coded(shuffled), code(log))
    assert_same(code(read_log(shuffled, log.recipe)), code(log))


def test_a_part_that_succeeds_is_neither_a_win_nor_a_variable():
    attempts = code(read_log(before(ENDS & (PLAY["attempt"] < 3), "succeed")))
    assert_true_attempts(attempts)
    assert [v.name for v in attempts.variables] == [v.name for v in TRUTH.variables]
    assert "are not variables: succeed." in " ".join(attempts.notes)


@pytest.mark.parametrize(("typed", "noted"), [(LOG.index == 2, True), (LOG.index >= 0, False)])
def test_text_among_numbered_attempts_is_kept_and_named_with_its_line(tmp_path, typed, noted):
    numbers = PLAY["attempt"].astype(str)
    LOG.assign(attempt=numbers.mask(typed, "try " + numbers)).to_csv(
        tmp_path / "log.csv", index=False
    )
    log = read_log(tmp_path / "log.csv")
    assert len(log.events) == len(LOG)
    assert ('Line 4 has "try 1"' in " ".join(code(log).notes)) == noted


def test_a_failed_formula_among_medals_is_unknown_and_not_a_failure():
    medals = ["gold", "NA", "#REF!", "silver"]
    frame = pd.DataFrame({"student": list("abcd"), "level": "1", "action": "go", "medal": medals})
    outcomes = code(read_log(frame, outcome="medal")).table["outcome"]
    np.testing.assert_array_equal(outcomes, [1, 0, np.nan, 1])


def test_a_class_typed_in_two_ways_is_still_the_group():
    log = read_log(LOG.assign(**{"class": np.where(LOG.index % 3, "Team 1", "team 1")}))
    assert set(log.students["group"]) == {"Team 1"}


def test_a_label_rule_that_names_no_variable_gets_a_note():
    recipe = Recipe(labels=[{"name": "Helped", "uses": ["hnit", "h*"]}])
    assert "The label rules use hnit, but" in " ".join(code(read_log(LOG, recipe)).notes)


@pytest.mark.parametrize(
    "clock",
    [{"step": TRIES.cumcount()}, {"time": TRIES.cumcount() * 5 + 1 / (1 + PLAY["attempt"])}],
)
def test_a_clock_that_restarts_does_not_interleave_attempts(clock):
    assert_true_attempts(coded(LOG.drop(columns="time").assign(**clock)))


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d_%H-%M-%S-000", "%Y.%m.%d-%H.%M.%S", "%Y%m%dT%H%M%SZ", "%d/%b/%Y:%H:%M:%S +0000"],
)
def test_stamps_without_the_usual_separators(layout):
    assert_same(coded(LOG.assign(time=LOG["time"].dt.strftime(layout))), TRUTH)


def test_epoch_seconds_beside_milliseconds():
    seconds = LOG["time"].dt.as_unit("s").astype(int)
    assert_same(coded(LOG.assign(time=seconds.mask(LOG["player"] == "p2", seconds * 1000))), TRUTH)


def test_a_log_of_results_alone_has_an_attempt_for_each():
    assert coded(LOG[ENDS]).table["outcome"].equals(TRUTH.table["outcome"])


def test_a_winning_event_alone_leaves_the_other_actions_to_cluster():
    attempts = coded(LOG, '[outcome]\nsuccess = "level_complete"', outcome="event")
    left_out = {v.name for v in attempts.variables if v.left_out}
    assert left_out & {"level_complete", "hint", "jump", "push", "undo"} == {"level_complete"}
    assert not any(v.in_strategies for v in attempts.variables if "level_complete" in v.name)


def test_a_misspelt_pick_is_named():
    notes = coded(LOG, '[picks]\nleave_out = ["hnt", "jump", "u*"]').notes
    assert notes == ("The recipe's picks list hnt, but no variable has such a name.",)


def test_dotnet_ticks():
    ticks = LOG["time"].dt.as_unit("ns").astype(int) // 100 + 621_355_968_000_000_000
    assert_same(coded(LOG.assign(time=ticks)), TRUTH)


@pytest.mark.parametrize(
    ("frame", "note"),
    [
        (LOG.assign(time=LOG["time"].dt.strftime("%M:%S.0")), "falls back"),
        (LOG.assign(time="1.71041E+12"), "rounded"),
        (LOG.assign(time=LOG["time"].dt.strftime("day %j at %Hh%M")), "cannot be read as a time"),
        (LOG.drop(columns="level"), "No level was found"),
    ],
)
def test_what_cannot_be_recovered_is_said(frame, note):
    assert any(note in text for text in read_log(frame).notes)


def test_events_that_repeat_the_outcome_column_are_not_clustered():
    assert to_cluster(coded(PLAY)) == ["hint", "jump", "level_start", "push", "undo"]


def test_a_student_column_may_hold_decimals():
    log = read_log(rows("student_id,action", "3.1,x", "3.10,y"))
    assert list(log.students.index) == ["3.1", "3.10"]


def test_overlapping_exports_are_read_once_but_a_double_click_twice(tmp_path):
    def files(*parts):
        return [write(tmp_path, p.to_csv(index=False), f"{n}.csv") for n, p in enumerate(parts)]

    assert_same(coded(files(LOG[:70], LOG[40:])), TRUTH)
    assert len(read_log(files(LOG[:43], LOG[42:])).events) == len(LOG) + 1


def records(frame, *without):
    return frame.drop(columns=list(without)).astype(str).to_dict("records")


def keyed(items):
    return {f"-N{n:03}": item for n, item in enumerate(items)}


PLAYERS = list(LOG.groupby("player"))
TREES = {
    "events in players": [{"player": p, "events": records(g, "player")} for p, g in PLAYERS],
    "moves in levels in players": {
        "players": [
            {
                "player": {"id": p},
                "levels": [
                    {"level": level, "moves": records(h, "player", "level")}
                    for level, h in g.groupby("level")
                ],
            }
            for p, g in PLAYERS
        ]
    },
    "lists under ids": {p: records(g, "player") for p, g in PLAYERS},
    "events under ids": {"events": keyed(records(LOG))},
    "ids under ids": {"users": {p: keyed(records(g, "player")) for p, g in PLAYERS}},
    "a wrapper with other lists": {"action": "export", "by": [{"x": 1}], "data": records(LOG)},
    "detail in events": [{**e, "actions": [{"n": 1}, {"n": 2}]} for e in records(LOG)],
}


@pytest.mark.parametrize("form", TREES)
def test_json_that_groups_its_events(form, tmp_path):
    assert_same(coded(write(tmp_path, json.dumps(TREES[form], indent=1))), TRUTH)


def test_a_json_line_or_file_for_each_player(tmp_path):
    texts = [json.dumps(player) for player in TREES["events in players"]]
    assert_same(coded(write(tmp_path, "\n".join(texts))), TRUTH)
    assert_same(coded([write(tmp_path, t, f"{n}.json") for n, t in enumerate(texts)]), TRUTH)


def test_an_event_keeps_its_own_field_and_its_parents():
    assert list(events_in({"id": "a", "log": [{"id": "1"}]})) == [{"id": "1", "parent.id": "a"}]


_KEYS = st.sampled_from(["events", "event", "users", "a", "0"])


@given(
    st.recursive(st.none() | _KEYS, lambda v: st.lists(v) | st.dictionaries(_KEYS, v)),
    st.booleans(),
)
def test_any_json_value_yields_something(value, whole_file):
    assert list(events_in(value, whole_file))
