"""Sentences and readable tables about detectors, shared by the page, the report and the command."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from analytics.detectors.features import meaning
from analytics.detectors.quality import ALPHA, confusion, standard_error
from analytics.detectors.results import Detection, flag_column
from analytics.validity.claims import holm
from analytics.wording import count, listing

MEASURES = (
    "A′ is the chance that a clip with the state gets a higher score than a clip without it: 0.5 "
    "is guessing and 1 is perfect. Kappa is agreement with the observers beyond chance: 0 is "
    "guessing and 1 is perfect. Ranges are 95% intervals over students."
)
GUESSES = "A flag is a guess from behaviour, not a reading of what a child feels."
SIMULATED = "These detectors were built on simulated data. They say nothing about real affect."
TRANSFERRED = (
    "These detectors were built and tested on other data. They may do worse on these students, "
    "and only new observations can show by how much."
)
_SHORT = 12


def cautions(detection: Detection) -> list[str]:
    return [SIMULATED] * detection.simulated + [TRANSFERRED] * detection.transferred


def finding(detection: Detection) -> str:
    table, good = detection.measured, detection.trusted
    poor = [f"“{label}”" for label in table.index if label not in good]
    basis = f"{count(table['clips'].max(), 'clip')} of {count(table['students'].max(), 'student')}"
    if not good:
        return (
            f"No detector clearly beats chance on students it has not seen ({basis}). These "
            f"clips do not show that {listing(poor, joiner='or')} can be read from the log."
        )
    if len(good) == 1:
        row = table.loc[good[0]]
        how = f"A′ {_spanned(row, 'a_prime')}, kappa {_spanned(row, 'kappa')}"
    else:
        ends = table.loc[good, ["a_prime", "kappa"]].agg(["min", "max"])
        a_prime, kappa = (f"{low:.2f} to {high:.2f}" for low, high in ends.T.to_numpy())
        how = f"their A′ runs from {a_prime} and their kappa from {kappa}"
    named = listing((f"“{label}”" for label in good), _SHORT)
    subject = f"detector for {named} beats" if len(good) == 1 else f"detectors for {named} beat"
    weak = bool(table.loc[good, "kappa"].max() < 0.4)
    return (
        f"On new students, the {subject} chance: {how}, from {basis}."
        + weak * " That is too weak to judge one student or one moment."
        + bool(poor) * f" For {listing(poor, _SHORT)}, no detector clearly does."
    )


def flags_finding(detection: Detection) -> str:
    """How many of the unobserved clips each detector flagged; "" if there were none."""
    clips = detection.applied
    if not len(clips):
        return ""
    flags = (f"{clips[flag_column(label)].sum():,} as “{label}”" for label in detection.detectors)
    unobserved = count(len(clips), "unobserved clip")
    return f"Of {unobserved}, the detectors flagged {listing(flags, _SHORT)}."


def record(detection: Detection, label: str) -> str:
    """How a detector did on held-out students, for a reader who knows neither kappa nor A'."""
    (hits, misses), (alarms, rest) = confusion(detection.held_out(label))
    usual = f"Observers saw “{label}” in {(hits + misses) / (hits + misses + alarms + rest):.0%}"
    if not hits + alarms:
        return f"{usual} of clips. On new students its detector flagged none."
    return (
        f"{usual} of clips. On new students its detector caught {hits / (hits + misses):.0%} of "
        f"those, and the observers agreed with {hits / (hits + alarms):.0%} of its flags."
    )


def measured_record(detection: Detection, label: str) -> str:
    row = detection.measured.loc[label]
    figures = f"A′ {_spanned(row, 'a_prime')}, kappa {_spanned(row, 'kappa')}"
    return f"{record(detection, label)} {figures}."


def against_plain(detection: Detection, label: str) -> str:
    row = detection.measured.loc[label]
    return (
        f"Plain logistic regression on the same folds gets A′ {row['plain_a_prime']:.2f} and kappa "
        f"{row['plain_kappa']:.2f}. This detector differs by {_spanned(row, 'a_prime_gain')} in A′ "
        f"and {_spanned(row, 'kappa_gain')} in kappa."
    )


def comparison_finding(detection: Detection) -> str:
    table, clauses = detection.comparison, []
    table = table[table["label"].duplicated()]  # each state's first row is the original
    gains = ("kappa_gain", "a_prime_gain")
    z = np.array([table[gain] / standard_error(table, gain).clip(lower=1e-9) for gain in gains])
    clear = holm(2 * ndtr(-np.abs(z)).ravel()).reshape(z.shape) <= ALPHA
    better, worse = (clear & (z > 0)).any(axis=0), (clear & (z < 0)).any(axis=0)
    for word, rows in (("Better", better & ~worse), ("Worse", worse & ~better)):
        if rows.any():
            named = (f"{r.feature_set.lower()} for “{r.label}”" for r in table[rows].itertuples())
            clauses.append(f"{word} than the original features: {listing(named, _SHORT)}.")
    if not clauses:
        return "No set of features does clearly better or worse than the original one."
    return " ".join([*clauses, "This allows for the number of comparisons."])


def quality_table(detection: Detection) -> pd.DataFrame:
    rows = [
        {
            "State": label,
            "Clips with it": f"{row['clips_with_state']:,} of {row['clips']:,}",
            "A′": _spanned(row, "a_prime"),
            "Kappa": _spanned(row, "kappa"),
            "Beats chance": "yes" if row["beats_chance"] else "not clearly",
            "Classifier": row["model"],
        }
        for label, row in detection.measured.iterrows()
    ]
    return pd.DataFrame(rows)


def comparison_table(detection: Detection) -> pd.DataFrame:
    first = ~detection.comparison["label"].duplicated()
    rows = [
        {
            "State": row["label"],
            "Features": f"{row['feature_set']} ({row['features']:,})",
            "A′": row["a_prime"],
            "Kappa": row["kappa"],
            "Change in A′": "" if first[at] else _spanned(row, "a_prime_gain"),
            "Change in kappa": "" if first[at] else _spanned(row, "kappa_gain"),
        }
        for at, row in detection.comparison.iterrows()
    ]
    return pd.DataFrame(rows)


def confusion_table(detection: Detection, label: str) -> pd.DataFrame:
    counts = confusion(detection.held_out(label))
    return pd.DataFrame(counts, ["Seen", "Not seen"], ["Flagged", "Not flagged"])


def feature_table(detection: Detection, label: str) -> pd.DataFrame:
    """The detector's features; of one that uses them all, the dozen with the most weight."""
    own = detection.features[detection.features["label"] == label]
    own = own[:_SHORT] if detection.detectors[label].model.kind == "shrunk" else own
    lean = own["a_prime_alone"] - 0.5
    table = pd.DataFrame(
        {
            "Feature": own["feature"],
            "Meaning": own["feature"].map(meaning),
            "With the state": lean.gt(0).map({True: "higher", False: "lower"}),
            "Selected in": own["selected_in"].map("{:.0%} of folds".format),
        }
    )
    table.loc[lean.abs() < 0.05, "With the state"] = "much the same"
    return table if table["Meaning"].ne("").any() else table.drop(columns="Meaning")


def feature_finding(detection: Detection, label: str) -> str:
    detector = detection.detectors[label]
    used, model = count(len(detector.features), "feature"), detection.measured.loc[label, "model"]
    if detector.model.kind == "shrunk":
        return f"{model} on all {used} that vary did best. Those with the most weight come first."
    return f"{model} on {used} did best, listed in the order selected."


def paper_sentence(detection: Detection, label: str) -> str:
    row = detection.measured.loc[label]
    return (
        f"Measured the paper's way, on the same folds that chose the features, classifier and "
        f"threshold, it gets A′ {row['paper_a_prime']:.2f} and kappa {row['paper_kappa']:.2f}. "
        "That way tends to flatter; use it only to compare with studies that did the same."
    )


def method(detection: Detection) -> str:
    options, repeats = detection.options, detection.quality["repeats"]
    rare = " for rare states" * (repeats.nunique() > 1)
    repeated = f", {repeats.max()} times over{rare}" if repeats.max() > 1 else ""
    return (
        f"Students were dealt into five folds{repeated} (seed {options.seed}). Each fold was "
        "predicted by a detector whose features, classifier and threshold were chosen from the "
        "other four alone. The stored detector was then built the same way from all students."
    )


def _spanned(row: pd.Series, name: str) -> str:
    form = "+z.2f" if name.endswith("gain") else "z.2f"
    return f"{row[name]:{form}} ({row[f'{name}_low']:{form}} to {row[f'{name}_high']:{form}})"
