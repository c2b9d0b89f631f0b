"""R's answers on simulated data; README.md describes the files."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
NAMES = ["s1", "s2", "level_a", "level_b", "k4_p30", "k4_p60"]


def load(name):
    """Return a data set's answers, with `rows` and `holdout` as 0/1 matrices."""
    answers = json.loads((FOLDER / f"{name}.json").read_text())
    for key in ("rows", "holdout"):
        answers[key] = np.array([[int(bit) for bit in row] for row in answers[key]])
    return answers


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def planted(n, width, k, seed, p=0.95):
    """Return simulated rows from k clusters that each own some variables, and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(k, size=n)
    rates = np.where(np.arange(width) % k == truth[:, None], p, 0.05)
    return (rng.random((n, width)) < rates).astype(np.float32), truth
