"""Simulated clips and logs for the detectors' tests."""

import numpy as np
import pandas as pd

import analytics as pl
from analytics.detectors import detect, read_clips

QUICK = {"models": ("logistic", "bayes")}


def table(students=40, each=10, features=12, signal=1.5, seed=0):
    """Clips whose label `y` depends on f3 and f7. Students differ on every feature."""
    rng = np.random.default_rng(seed)
    student = np.repeat(np.arange(students), each)
    X = rng.normal(size=(len(student), features)) + rng.normal(size=(students, features))[student]
    y = signal * (X[:, 3] - X[:, 7]) + rng.logistic(size=len(X)) > 1
    frame = pd.DataFrame(X.round(4)).add_prefix("f")
    return frame.assign(who=[f"kid{n:03}" for n in student], y=y.astype(int))


def detected(frame, **options):
    return detect(read_clips(frame, "who", "y"), **QUICK | options)


def log(*rows):
    """Rows of "student class second problem skill answer outcome"; _ is an empty cell."""
    names = ["student", "class", "time", "problem", "skill", "answer", "outcome"]
    frame = pd.DataFrame([row.split() for row in rows], columns=names).replace("_", "")
    frame["action"] = np.where(frame["outcome"] == "", "hint", "answer")
    roles = {name: name for name in ("student", "time", "outcome", "action")}
    return pl.read_log(frame, level="problem", group="class", attempt=[], **roles)
