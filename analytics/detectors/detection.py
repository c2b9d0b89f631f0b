"""`detect`: nested cross-validation by student, then one detector per label."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analytics.detectors.actions import read_actions
from analytics.detectors.clips import Clips, Unobserved, state_key, table_clips
from analytics.detectors.models import MODELS
from analytics.detectors.observations import tiled_clips
from analytics.detectors.quality import a_prime, bootstrap, gain_intervals, intervals
from analytics.detectors.results import FOLDS, Detection, Detector, Options, flag_column
from analytics.detectors.training import Trainer, student_folds
from analytics.errors import InputError
from analytics.logs import Log
from analytics.logs.files import Source
from analytics.tasks import Progress, task_seed
from analytics.wording import count, listing

FEW_STUDENTS = 20
_BATCH = 20_000  # clips flagged at once, which bounds memory
_PLAIN = "\0plain"


def detect(
    clips: Clips, states: Sequence[str] = (), progress: Progress | None = None, **options: Any
) -> Detection:
    """Build a detector for each label, and measure it on students that it has not seen.

    The detectors are then applied to the clips that nobody observed.

    Parameters
    ----------
    clips : what `read_clips` or `observed_clips` gave.
    states : the labels to detect; by default all.
    progress : called with the work done and the total; raise from it to cancel.
    options : fields of `analytics.detectors.Options`: `seed`, `repeats`, `most_features`, `models`,
        `thorough` and `compare`.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> table = pd.DataFrame({"who": [f"s{n // 4}" for n in range(80)], "idle": range(80)})
    >>> table["bored"] = ["no", "no", "no", "yes"] * 20
    >>> table["idle"] += 60 * (table["bored"] == "yes")
    >>> found = pl.detect(pl.read_clips(table, "who", "bored"), models=["logistic"], repeats=1)
    >>> bool(found.quality.at[0, "a_prime"] > 0.9)
    True
    """
    chosen = Options(**options)
    labels, notes = _usable(clips, states)
    sets = clips.sets if chosen.compare else dict([*clips.sets.items()][-1:])
    if chosen.compare and len(sets) < 2:
        notes.append("There is only one set of features, so nothing was compared.")
    meter = _Meter(progress, sum(chosen.deals(clips.labels[n]) * FOLDS + 1 for n in labels))
    with _lean():
        runs = {label: _run(clips, label, sets, chosen, meter) for label in labels}

    def stacked(part: str) -> pd.DataFrame:
        frames = {label: getattr(run, part) for label, run in runs.items()}
        return pd.concat(frames, names=["label"]).reset_index(0).reset_index(drop=True)

    for label, run in runs.items():
        perfect = run.features["feature"][(run.features["a_prime_alone"] - 0.5).abs() > 0.499]
        if len(perfect):
            notes.append(
                f'{listing(perfect)} alone gives "{label}" away. If that is made from the label, '
                "leave it out of the features."
            )
    detectors = {label: run.detector for label, run in runs.items()}
    comparison = stacked("comparison")
    return Detection(
        options=chosen,
        detectors=detectors,
        quality=stacked("quality"),
        predictions=stacked("predictions"),
        features=stacked("features"),
        candidates=stacked("candidates"),
        comparison=comparison if len(sets) > 1 else comparison[:0],
        unmatched=clips.unmatched,
        applied=_flagged(detectors, clips.unobserved, meter.tick),
        fields=clips.fields,
        key_column=clips.key_column,
        simulated=clips.simulated,
        notes=(*clips.notes, *notes),
    )


def apply_detectors(
    detection: Detection, source: Log | Source, tags: Source | None = None
) -> Detection:
    """Return `detection` with `applied` made from another log, or another table of clips.

    The ids of the students that it was built from stay behind.

    Parameters
    ----------
    detection : what `detect` gave.
    source : a log or a table of clips, whichever the detectors were built from.
    tags : a table of problems and their skills, for where the log names none.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> table = pd.DataFrame({"who": [f"s{n // 4}" for n in range(80)], "idle": range(80)})
    >>> table["bored"] = ["no", "no", "no", "yes"] * 20
    >>> table["idle"] += 60 * (table["bored"] == "yes")
    >>> found = pl.detect(pl.read_clips(table, "who", "bored"), models=["logistic"], repeats=1)
    >>> len(pl.apply_detectors(found, pd.DataFrame({"who": ["x", "y"], "idle": [3, 130]})).applied)
    2
    """
    if (detection.fields is not None) != isinstance(source, Log):
        kind = "a table of clips" if detection.fields is None else "a log"
        raise InputError(f"These detectors were built from {kind}, so they apply only to {kind}.")
    if isinstance(source, Log):
        actions = read_actions(source, detection.fields, tags)
        clips, notes = tiled_clips(actions), actions.notes
    else:
        clips, notes = table_clips(source, detection.key_column), ()
    return replace(
        detection,
        applied=_flagged(detection.detectors, clips),
        predictions=detection.predictions.drop(columns=["student", "line"], errors="ignore"),
        unmatched=detection.unmatched[:0],
        transferred=True,
        notes=notes,
    )


def _flagged(
    detectors: dict[str, Detector], clips: Unobserved, tick: Callable[[], None] = lambda: None
) -> pd.DataFrame:
    flags = {flag_column(label): np.zeros(len(clips.table), bool) for label in detectors}
    for start in range(0, len(clips.table), _BATCH):
        part = slice(start, start + _BATCH)
        for label, detector in detectors.items():
            features = clips.features(detector.features, part)
            flags[flag_column(label)][part] = detector.predict(features)
        tick()
    return clips.table.assign(**flags)


def _usable(clips: Clips, states: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the labels that five folds can measure, and notes on the others."""
    students = clips.table["student"]
    if (found := students.nunique()) < FOLDS:
        raise InputError(
            f"The observed clips come from {count(found, 'student')}. Five folds by student need "
            f"at least {FOLDS}: add students, or check that the student column is the right one."
        )
    known = {state_key(label): label for label in clips.labels}
    if unknown := [state for state in states if state_key(state) not in known]:
        raise InputError(f'There is no state "{unknown[0]}". There is {listing(clips.labels, 12)}.')
    usable, refused, notes = [], [], []
    for label in dict.fromkeys(known[state_key(state)] for state in states) or clips.usual_labels:
        yes, no = (students[clips.labels[label] == value].nunique() for value in (1, 0))
        if not yes or not no:
            refused.append(
                f'{"Every" if yes else "No"} clip is "{label}", so there is only one class. '
                "A detector needs clips both with and without the state. An empty label means "
                '"not observed", so write no where the state was absent.'
            )
        elif min(yes, no) < FOLDS:
            refused.append(
                f'Clips {"with" if yes < no else "without"} "{label}" come from only '
                f"{count(min(yes, no), 'student')}. Five folds by student need at least {FOLDS}: "
                "observe more students, or merge this state with another."
            )
        else:
            usable.append(label)
            if min(yes, no) < FEW_STUDENTS:
                notes.append(
                    f'Clips {"with" if yes < no else "without"} "{label}" come from only '
                    f"{min(yes, no)} students, so even its intervals are rough."
                )
    if not usable:
        raise InputError(refused[0])
    return usable, [*(f"No detector was built: {reason}" for reason in refused), *notes]


@contextmanager
def _lean() -> Iterator[None]:
    """Skip checks of our own arrays, and keep to one thread: on small fits more only slow it."""
    from sklearn import config_context
    from threadpoolctl import threadpool_limits

    with config_context(assume_finite=True, skip_parameter_validation=True), threadpool_limits(1):
        yield


@dataclass
class _Meter:
    """Reports between folds too, since a report is the caller's only chance to cancel."""

    progress: Progress | None
    total: int
    done: int = 0
    reported: float = 0.0

    def tick(self) -> None:
        if self.progress and time.monotonic() - self.reported > 0.3:
            self.reported = time.monotonic()
            self.progress(self.done, self.total)

    def advance(self) -> None:
        self.done, self.reported = self.done + 1, 0.0
        self.tick()


@dataclass(frozen=True, eq=False)
class _Run:
    detector: Detector
    quality: pd.DataFrame
    predictions: pd.DataFrame
    features: pd.DataFrame
    candidates: pd.DataFrame
    comparison: pd.DataFrame


def _run(
    clips: Clips, label: str, sets: dict[str, tuple[str, ...]], options: Options, meter: _Meter
) -> _Run:
    labelled = clips.labels[label].notna().to_numpy()
    table, values = clips.table[labelled], clips.features[labelled]
    X, y = values.to_numpy(dtype=float), (clips.labels[label][labelled] == 1).to_numpy()
    columns = {name: values.columns.get_indexer(names).tolist() for name, names in sets.items()}
    main, student = [*sets][-1], pd.factorize(table["student"], sort=True)[0]
    seeds = (task_seed(options.seed, n) for n in range(options.deals(clips.labels[label])))
    dealt = [student_folds(student, y, seed) for seed in seeds]

    def trainer(rows: np.ndarray, folds: np.ndarray) -> Trainer:
        return Trainer(X[rows], y[rows], folds[rows], list(values), options, meter.tick)

    held, used = _held_out(table.assign(observed=y), values, dealt, columns, trainer, meter)
    whole = trainer(np.ones(len(y), bool), dealt[0])
    tried = whole.candidates(columns[main])
    detector = whole.fit(tried[0])
    meter.advance()

    draws = {name: bootstrap(frame, task_seed(options.seed)) for name, frame in held.items()}
    quality = {
        "model": MODELS[tried[0].kind],
        "clips": len(y),
        "students": int(student.max()) + 1,
        "clips_with_state": int(y.sum()),
        "repeats": len(dealt),
        **intervals(draws[main]),
        "paper_kappa": tried[0].kappa,
        "paper_a_prime": tried[0].a_prime,
        **{f"plain_{name}": value for name, value in intervals(draws[_PLAIN]).items()},
        **intervals(draws[main] - draws[_PLAIN], "_gain"),
    }
    base = next(iter(sets))
    comparison = [
        {"feature_set": name, "features": len(names)}
        | intervals(draws[name])
        | gain_intervals(draws[name] - draws[base], held[name], held[base])
        for name, names in sets.items()
    ]
    candidates = [(MODELS[c.kind], len(c.columns), c.kappa, c.a_prime) for c in tried]
    return _Run(
        detector,
        pd.DataFrame([quality]),
        held[main],
        _features(whole, tried[0].columns, detector, used),
        pd.DataFrame(candidates, columns=["model", "features", "kappa", "a_prime"]),
        pd.DataFrame(comparison),
    )


def _held_out(
    table: pd.DataFrame,
    values: pd.DataFrame,
    dealt: list[np.ndarray],
    columns: dict[str, list[int]],
    trainer: Callable[[np.ndarray, np.ndarray], Trainer],
    meter: _Meter,
) -> tuple[dict[str, pd.DataFrame], list[tuple[str, ...]]]:
    """Predict each fold from the other four, with each feature set and with the plain model.

    Also return the features that the best selection from the last set had in each run.
    """
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in (*columns, _PLAIN)}
    used = []
    for repeat, folds in enumerate(dealt, start=1):
        for fold in range(FOLDS):
            test, inner = folds == fold, trainer(folds != fold, folds)
            tried = {name: inner.candidates(among) for name, among in columns.items()}
            detectors = {name: inner.fit(found[0]) for name, found in tried.items()}
            main = [*columns][-1]
            detectors[_PLAIN] = inner.plain(columns[main])
            picks = next((c.columns for c in tried[main] if c.kind != "shrunk"), ())
            used.append(tuple(inner.names[j] for j in picks))
            for name, detector in detectors.items():
                score = detector.score(values[test])
                said = {"score": score, "flagged": score > detector.threshold}
                parts[name].append(table[test].assign(repeat=repeat, fold=fold + 1, **said))
            meter.advance()
    return {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}, used


def _features(
    whole: Trainer, columns: Sequence[int], detector: Detector, used: list[tuple[str, ...]]
) -> pd.DataFrame:
    """A detector's features in the order chosen or, where it has them all, by their weight."""
    times = Counter(name for names in used for name in names)
    one_fold = np.zeros(len(whole.y))
    table = pd.DataFrame(
        {
            "feature": detector.features,
            "a_prime_alone": [a_prime(whole.y, whole.X[:, j], one_fold)[0] for j in columns],
            "selected_in": [times[name] / len(used) for name in detector.features],
        }
    )
    if detector.model.kind == "shrunk":
        return table.iloc[np.argsort(-np.abs(detector.model.arrays["slopes"]), kind="stable")]
    return table
