"""Simulated raw logs of one population, or of three planted groups, for each kind of family."""

import numpy as np
import pandas as pd

import analytics as pl

ACTIONS = list("abcdefghij")
TIMES = '[[variables]]\nname = "did"\ntimes = [1, 2, 3, 4]\n'
EVERY_RULE = f"""{TIMES}
[[variables]]
name = "all"
kind = "count"
[[variables]]
name = "took"
kind = "duration"
[[variables]]
name = "first"
kind = "first"
[[variables]]
name = "energy"
kind = "number"
columns = "energy"
summary = "sum"
[[variables]]
name = "early"
kind = "event"
when = {{ one_of = ["a", "b"] }}
"""


def _gaps(rng, table, blank=""):
    """Some attempts lose most of their cells, and the rest a few."""
    chance = np.where(rng.random(len(table)) < 0.2, 0.7, 0.05)[:, None]
    return table.astype(object).mask(rng.random(table.shape) < chance, blank)


def choices(rng, n):
    sizes = {"tool": 5, "target": 4, "colour": 3}
    return pd.DataFrame(
        {c: rng.choice(ACTIONS[:m], n, p=rng.dirichlet([4] * m)) for c, m in sizes.items()}
    )


def flags(rng, n):
    names = ["hinted", "drew", "undid", "zoomed", "paused"]
    return pd.DataFrame((rng.random((n, 5)) < rng.uniform(0.2, 0.8, 5)).astype(int), columns=names)


def numbers(rng, n):
    drawn = [rng.lognormal(size=n), rng.normal(size=n), rng.negative_binomial(1, 0.2, n)]
    return pd.DataFrame(dict(zip(["speed", "angle", "clicks"], drawn, strict=True))).round(2)


def correct(rng, n):
    shown, table = rng.integers(0, 9, n), {}
    for topic in ("adding", "sharing", "halving"):
        asked = shown + rng.integers(2, size=n)
        table[f"{topic} right"] = rng.binomial(asked, rng.beta(3, 2, n))
        table[f"{topic} items"] = asked
    return pd.DataFrame(table)


def every_column(rng, n):
    return pd.concat([kind(rng, n) for kind in (choices, flags, numbers, correct)], axis=1)


def _events(plays):
    attempt = np.repeat(np.arange(len(plays)), [len(play) for play in plays])
    return pd.DataFrame({"action": np.concatenate(plays)}, index=attempt)


def _from_counts(rng, counts):
    plays = [rng.permutation(np.repeat(ACTIONS[: len(row)], row)) for row in counts]
    return _events([["start", *play] for play in plays])


def lengths(rng, n, actions=10):
    shares = rng.dirichlet([5] * actions)
    return _events([rng.choice(ACTIONS[:actions], 1 + m, p=shares) for m in rng.geometric(0.15, n)])


def counts(rng, n):
    return _from_counts(rng, rng.poisson(rng.uniform(1, 3, 3), (n, 3)))


def bursts(rng, n):
    return _from_counts(rng, rng.negative_binomial(1, 0.3, (n, 4)))


def bursts_and_lengths(rng, n):
    return _from_counts(rng, rng.poisson(rng.gamma(2, 1, (n, 1)) * rng.gamma(1, 1, (n, 5))))


def once_each(rng, n):
    keen = rng.beta(2, 2, (n, 1))
    return _from_counts(rng, (rng.random((n, 8)) < keen ** rng.uniform(0.5, 2, 8)).astype(int))


def chosen_events(rng, n):
    """Three unrelated choices logged as events, among any number of others."""
    picks = choices(rng, n).radd(["tool ", "target ", "colour "]).to_numpy()
    return _events([[*own, *rng.choice(["look", "wait"], rng.poisson(2))] for own in picks])


def mixed_events(rng, n):
    events = lengths(rng, n, 5)
    return events.assign(energy=rng.exponential(size=len(events)).round(2))


def columns_and_events(rng, n):
    return lengths(rng, n, 6).join(_gaps(rng, choices(rng, n)))


def _rules(kind, *columns):
    return "".join(
        f'[[variables]]\nname = "{c}"\nkind = "{kind}"\ncolumns = "{c}"\n' for c in columns
    )


NOISE = {
    "choices": (choices, ""),
    "choices, missing cells": (lambda rng, n: _gaps(rng, choices(rng, n)), ""),
    "yes/no, missing cells": (lambda rng, n: _gaps(rng, flags(rng, n), "#NULL!"), ""),
    "numbers, missing cells": (lambda rng, n: _gaps(rng, numbers(rng, n), "NA"), ""),
    "numbers in bins": (
        numbers,
        _rules("number", "speed", "angle", "clicks").replace("kind", "bins = [0.5, 2]\nkind"),
    ),
    "correct out of unequal n": (correct, ""),
    "every column, missing cells": (lambda rng, n: _gaps(rng, every_column(rng, n)), ""),
    "unequal lengths": (lengths, ""),
    "counts, with times": (counts, TIMES),
    "counts as numbers, unequal lengths": (lengths, _rules("count", "action")),
    "bursts": (bursts, TIMES),
    "bursts, unequal lengths": (bursts_and_lengths, TIMES),
    "actions once each, unequal lengths": (once_each, ""),
    "choices as events": (chosen_events, ""),
    "pairs of actions, unequal lengths": (
        lambda rng, n: lengths(rng, n, 3),
        TIMES + '[[variables]]\nname = "then"\nkind = "sequence"\n',
    ),
    "every rule on the same events": (mixed_events, EVERY_RULE),
    "choices on each event, missing cells": (
        columns_and_events,
        TIMES + _rules("values", "tool", "target", "colour"),
    ),
}


def read(table, recipe=""):
    """Read a log whose `action`, if it has one, is the only role beside student and level."""
    events = "action" in table
    roles = {"action": "action" if events else [], "time": "second" if events else []}
    given = {"student": "student", "level": "level", "attempt": [], "outcome": [], "group": []}
    return pl.read_log(table.astype(str), pl.Recipe.from_toml(recipe), **given, **roles)


def log_of(make, levels, seed, students=(60, 300)):
    """Each level has its own rates, and a number of students in the range `students`."""
    rng, tables = np.random.default_rng(seed), []
    for level in range(levels):
        table = make(rng, int(rng.integers(*students)))
        tables.append(table.assign(student=[f"s{i}" for i in table.index], level=f"L{level}"))
    log = pd.concat(tables, ignore_index=True)
    if "action" in log:
        log["second"] = rng.integers(1, 20, len(log)).cumsum()
    return log


def noise_study(kind, levels, seed, **settings):
    make, recipe = NOISE[kind]
    return pl.analyze(read(log_of(make, levels, seed), recipe), **settings)


def _group(n):
    return np.arange(n) % 3


def planted_choices(rng, n):
    def column(m):
        own = rng.random(n) < 0.9
        return np.array(ACTIONS)[np.where(own, _group(n), rng.integers(m, size=n))]

    return pd.DataFrame({"tool": column(5), "target": column(4), "colour": column(3)})


def planted_counts(rng, n, width=3, amounts=1.0):
    rates = np.where(np.arange(width) % 3 == _group(n)[:, None], 5.0, 0.3)
    return _from_counts(rng, rng.poisson(rates * amounts))


def planted_correct(rng, n):
    table = {}
    for j, topic in enumerate(("adding", "sharing", "halving")):
        asked = rng.integers(5, 9, n)
        table[f"{topic} right"] = rng.binomial(asked, np.where(_group(n) == j, 0.9, 0.15))
        table[f"{topic} items"] = asked
    return pd.DataFrame(table)


PLANTED = {
    "choices": (planted_choices, ""),
    "counts, with times": (planted_counts, TIMES),
    "six counts, with times": (lambda rng, n: planted_counts(rng, n, 6), TIMES),
    "six counts, unequal lengths": (
        lambda rng, n: planted_counts(rng, n, 6, rng.gamma(4, 0.25, (n, 1))),
        TIMES,
    ),
    "counts as numbers": (planted_counts, _rules("count", "action")),
    "correct out of n": (planted_correct, ""),
}


def planted_rand(kind, levels, seed):
    """Each level's adjusted Rand index with the planted groups, 0 where it has no clusters."""
    from analytics.validity import adjusted_rand

    make, recipe = PLANTED[kind]
    found = pl.analyze(read(log_of(make, levels, seed, (150, 300)), recipe)).assignments
    truth = found["student"].astype(str).str[1:].astype(int) % 3
    return np.array(
        [
            adjusted_rand(truth[own.index], own["cluster"].fillna(0))
            for _, own in found.groupby("level", observed=True)
        ]
    )
