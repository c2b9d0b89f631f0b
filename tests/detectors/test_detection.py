import numpy as np
import pandas as pd
import pytest

from analytics.detectors import apply_detectors, detect, findings, read_clips
from analytics.detectors.training import student_folds
from analytics.errors import InputError
from tests.detectors import made


@pytest.mark.parametrize("kind", ["noise", "constant per student"])
def test_labels_unrelated_to_200_features_are_not_detected(kind):
    frame, rng = made.table(students=150, each=4, features=200), np.random.default_rng(5)
    frame["y"] = (
        rng.integers(2, size=600) if kind == "noise" else rng.integers(2, size=150).repeat(4)
    )
    result = detect(read_clips(frame, "who", "y"))
    row = result.quality.iloc[0]
    assert row["a_prime"] == pytest.approx(0.5, abs=0.08)
    assert row["paper_kappa"] > row["kappa"] + 0.15
    assert findings.finding(result).startswith("No detector clearly beats chance")


def test_a_planted_signal_is_found_among_200_features():
    result = made.detected(made.table(features=200))
    assert set(result.detectors["y"].features[:2]) == {"f3", "f7"}
    assert result.quality["a_prime_low"][0] > 0.85
    assert result.trusted == ["y"]


def test_a_held_out_student_has_no_part_in_their_folds_detector():
    frame = made.table()
    before = made.detected(frame).predictions
    fold = before.loc[before["student"] == "kid000", "fold"].iloc[0]
    own = frame["who"] == "kid000"
    frame.loc[own, "y"] = frame.loc[own, "y"].to_numpy()[::-1]
    frame.loc[own, ["f3", "f7"]] = [1e4, np.nan]
    after = made.detected(frame).predictions
    mates = (before["fold"] == fold) & (before["student"] != "kid000")
    pd.testing.assert_frame_equal(before[mates], after[mates], check_exact=True)
    assert not np.allclose(*(p.loc[p["fold"] != fold, "score"] for p in (before, after)))


def test_rows_and_columns_in_any_order_give_the_same_result():
    frame = made.table()
    first, second = map(made.detected, (frame, frame.sample(frac=1, random_state=1).iloc[:, ::-1]))
    pd.testing.assert_frame_equal(first.quality, second.quality, check_exact=True)
    assert not first.quality.equals(made.detected(frame, seed=1).quality)


@pytest.mark.parametrize("seed", range(5))
def test_every_fold_has_both_classes_and_whole_students(seed):
    students = np.arange(12).repeat(2)
    y = np.array([1, 1] * 3 + [1, 0] * 2 + [0, 0] * 7) == 1
    folds = student_folds(students, y, seed)
    assert (folds[::2] == folds[1::2]).all()
    assert set(folds[y]) == set(folds[~y]) == set(range(5))


def test_the_smallest_table_that_is_allowed_runs_with_every_classifier():
    frame = pd.DataFrame({"who": list("aabbccddee"), "y": [0, 1] * 5, "f": [0] * 9 + [1]})
    assert detect(read_clips(frame, "who", "y"), thorough=True, repeats=1).trusted == []


def test_feature_sets_are_compared_on_identical_folds():
    frame = made.table(students=60)
    added = {"signal": ["f3", "f7"], "noise": ["f1*"]}
    result = detect(read_clips(frame, "who", "y", added=added), compare=True, **made.QUICK)
    table = result.comparison.set_index("feature_set")
    assert list(table.index) == ["Original", "With signal", "With noise", "All features"]
    assert (table["kappa_gain_low"] > 0).tolist() == [False, True, False, True]
    alone = made.detected(frame.drop(columns=["f3", "f7", "f1", "f10", "f11"])).quality
    assert table.loc["Original", "a_prime"] == pytest.approx(alone["a_prime"][0])
    assert "Better than the original features: with signal" in findings.comparison_finding(result)


def test_unlabelled_rows_and_other_tables_get_the_detectors_guess(monkeypatch):
    monkeypatch.setattr("analytics.detectors.detection._BATCH", 30)
    frame = made.table().astype({"y": object})
    truth, frame.loc[300:, "y"] = frame["y"][300:].to_numpy(copy=True), ""
    result = made.detected(frame)
    assert (result.applied["flagged (y)"] == truth).mean() > 0.75
    moved = apply_detectors(result, frame[300:].iloc[:, ::-1])
    assert moved.applied["flagged (y)"].equals(result.applied["flagged (y)"])
    assert "student" not in moved.predictions
    assert findings.TRANSFERRED in findings.cautions(moved)
    with pytest.raises(InputError, match='no column "f3"'):
        apply_detectors(result, frame.drop(columns="f3"))


def test_other_observations_are_no_features_and_a_copy_of_the_label_is_pointed_out():
    frame = made.table()
    result = made.detected(frame.assign(Confused=1 - frame["y"], copy=frame["y"]))
    assert result.detectors["y"].features == ("copy",)
    assert "new clips will not have: Confused" in result.notes[0]
    assert 'copy alone gives "y" away' in result.notes[1]


def test_a_rare_state_is_dealt_into_folds_five_times():
    frame = made.table()
    result = made.detected(frame.assign(y=(frame["f3"] + frame["f0"] > 3) * 1))
    assert result.predictions.groupby("student")["fold"].nunique().max() > 1
    assert result.predictions["repeat"].value_counts().tolist() == [400] * 5


def test_each_state_gets_a_detector_and_a_rare_one_a_note():
    frame = made.table()
    frame["y"] = np.where(frame["y"] == 1, "Bored", np.where(frame["f0"] > 0, "none", "keen"))
    frame.loc[:3, "y"] = ["bored", "?", "angry", "angry"]
    result = made.detected(frame)
    assert list(result.detectors) == ["Bored", "keen", "none"]
    assert result.quality["clips"].tolist() == [399] * 3
    assert any('"angry" come from only 1 student' in note for note in result.notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(y=0), "only one class"),
        (lambda f: f.assign(y="bored"), 'Every clip is "bored", so there is only one class'),
        (lambda f: f[:40], "from 4 students. Five folds"),
        (lambda f: f.assign(y=(f.index < 30) * 1), "from only 3 students"),
        (lambda f: f.assign(y=""), "empty in every row"),
        (lambda f: f.assign(y=f["f0"]), "different values"),
        (lambda f: f.assign(y=["yse", *f["y"][1:].map({0: "no", 1: "yes"})]), 'has "yse"'),
        (lambda f: f.assign(f2=["1O", *f["f2"][1:].astype(str)]), 'has "1O"'),
        (lambda f: f[["who", "y"]].assign(clip_id=f.index), "no features"),
    ],
)
def test_bad_tables_get_one_clear_message(change, message):
    with pytest.raises(InputError, match=message):
        made.detected(change(made.table()))


def test_progress_reaches_the_end_and_raising_from_it_cancels():
    clips, seen = read_clips(made.table(), "who", "y"), []
    detect(clips, progress=lambda *step: seen.append(step), **made.QUICK)
    assert (seen[0], seen[-1]) == ((0, 6), (6, 6))

    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        detect(clips, progress=cancel, thorough=True)


def test_offtask_is_no_worse_than_plain_logistic_regression(shared):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import cohen_kappa_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    path = shared / "logs/offtask.csv"
    result = detect(read_clips(path, "namea", "OffTask"))
    row, held = result.quality.iloc[0], result.predictions
    assert (row["clips"], row["students"], row["clips_with_state"]) == (763, 89, 34)
    assert min(row["kappa_gain_high"], row["a_prime_gain_high"]) > 0
    assert row["a_prime_low"] > 0.5
    plain, kappas = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), []
    for _, deal in held.groupby("repeat"):
        X, y = pd.read_csv(path).iloc[deal["line"] - 2, 3:], deal["observed"]
        said = cross_val_predict(plain, X, y, cv=PredefinedSplit(deal["fold"]))
        kappas.append([cohen_kappa_score(y, flags) for flags in (said, deal["flagged"])])
    assert [row["plain_kappa"], row["kappa"]] == pytest.approx(np.mean(kappas, axis=0))
