"""What each strategy looks like: everywhere, on one level, and in real attempts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from analytics.coding.attempts import Attempts
from analytics.lasting.results import Strategies
from analytics.recipe.labels import StrategyRule
from analytics.strategies.profiles import CLEAR_GAP, Profile, profile

MOST_VARIABLES = 200
_LEAST_SPREAD = 0.25  # of a log count, or one that hardly varies would seem to mark a strategy
_ENOUGH = 15  # attempts, to show a strategy on a level
_FEWEST_TO_TELL = 5  # attempts of each of two strategies on a level
_LEAST_PAYOFF = 0.05  # so that a level on which neither does better can still be chosen


def everywhere(attempts: Attempts, names: Sequence[str], labels: np.ndarray, k: int) -> Profile:
    """Describe the strategies over the whole game, on the variables `names`.

    Each attempt is measured against its level, so a strategy of late levels is not described by
    what those levels ask for.
    """
    values = attempts.on(names)[0].tocsc()
    kept = [j for j, name in enumerate(names) if name in attempts.columns]
    kept = sorted(
        sorted(kept, key=lambda j: values.indptr[j] - values.indptr[j + 1])[:MOST_VARIABLES]
    )
    variables = [attempts.variables[attempts.columns[names[j]]] for j in kept]
    level = attempts.table["level"].cat.codes.to_numpy()
    rates, base, contrast = np.zeros((k, len(kept))), np.zeros(len(kept)), np.zeros((k, len(kept)))
    for place, (j, variable) in enumerate(zip(kept, variables, strict=True)):
        cells = values[:, [j]].toarray().ravel().astype(float)
        known = np.isfinite(cells)
        cells, on, label = cells[known], level[known], labels[known]
        sizes = np.bincount(label, minlength=k)
        with np.errstate(all="ignore"):
            rates[:, place], base[place] = (
                np.bincount(label, cells, k) / sizes,
                cells.sum() / len(cells),
            )
            skewed = variable.kind in ("count", "number") and variable.numeric
            cells = np.log1p(cells) if skewed and cells.min(initial=0) >= 0 else cells
            left = cells - (np.bincount(on, cells) / np.bincount(on))[on]
            sums = np.bincount(label, left, k)
            least = _LEAST_SPREAD if variable.kind == "count" else 0.0
            scale = 2 * max(np.sqrt((left**2).sum() / len(left)), least) if variable.numeric else 1
            contrast[:, place] = (sums / sizes + sums / (len(left) - sizes)) / scale
    shown = tuple(replace(variable, left_out="", cell=None) for variable in variables)
    return Profile("", shown, rates, base, np.nan_to_num(contrast, posinf=0, neginf=0), None)


def on_level(attempts: Attempts, found: Strategies, labels: np.ndarray, level: str) -> Profile:
    """Describe the strategies on one level, by first tries: a retry often departs from them."""
    rows = attempts.rows[level]
    first = attempts.table["attempt"].to_numpy()[rows] == 1
    return profile(attempts, level, np.where(first, labels[rows], -1), found.k, found.variables)


def is_marked(shape: Profile) -> np.ndarray:
    """Which strategies do something clearly more, or less, than the others on all levels."""
    return np.abs(shape.contrast).max(axis=1, initial=0) >= CLEAR_GAP


def default_names(everywhere: Profile, showcase: Profile) -> list[str]:
    """Name the strategies by what marks them: everywhere if most have a mark, else on one level."""
    k = len(everywhere.rates)
    local = is_marked(everywhere).sum() < min(is_marked(showcase).sum(), k - 1)
    shape = showcase if local else everywhere
    marked = np.abs(shape.contrast).max(axis=1, initial=0) >= CLEAR_GAP / 2
    for most in (2, 3, 4):
        names = [shape.short_name(j, most) if marked[j] else "" for j in range(k)]
        if len(set(names)) == k:
            break
    where = f" (on {shape.level})" if local else ""
    return [
        f"{name[0].upper()}{name[1:]}{where}"
        if name and names.count(name) == 1
        else f"Strategy {j}"
        for j, name in enumerate(names, 1)
    ]


def summaries(everywhere: Profile) -> list[str]:
    return [
        everywhere.sentence(j) if marked else "No one move marks it on every level."
        for j, marked in enumerate(is_marked(everywhere))
    ]


def named_by_rules(
    attempts: Attempts, labels: np.ndarray, k: int, rules: Sequence[StrategyRule]
) -> dict[int, StrategyRule]:
    """Give each rule the strategy that fits it best, of those that no earlier rule took."""
    found: dict[int, StrategyRule] = {}
    first = attempts.table["attempt"].to_numpy() == 1
    for rule in (rule for rule in rules if rule.uses or rule.avoids):
        rows = (
            attempts.rows.get(rule.level, np.zeros(0, int))
            if rule.level
            else np.arange(len(labels))
        )
        rows = rows[first[rows]]
        cells = attempts.on([*rule.uses, *rule.avoids])[0][rows].toarray()
        wanted = np.arange(cells.shape[1]) < len(rule.uses)
        agrees = np.where(wanted, cells > 0.5, cells <= 0.5).all(axis=1)
        known = ~np.isnan(cells).all(axis=1)
        shares = np.bincount(labels[rows], agrees, k) / np.bincount(labels[rows], known, k).clip(1)
        shares[list(found)] = 0.0
        if shares.max() > 0.5:
            found[int(shares.argmax())] = rule
    return found


def typical_attempts(
    attempts: Attempts, found: Strategies, rows: np.ndarray, j: int, count: int
) -> np.ndarray:
    """Of `rows`, on one level, the `count` unlike attempts nearest the middle of strategy j's."""
    assert found.members
    chances = found.members.chances[rows]
    own = rows[chances.argmax(axis=1) == j]
    first = own[attempts.table["attempt"].to_numpy()[own] == 1]
    own = first if len(first) else own
    values = sparse.csr_array(attempts.on(found.variables)[0][own])
    cells = values[:, np.unique(values.indices)].toarray()
    present = ~np.isnan(cells).all(axis=1) | (not cells.shape[1])
    own, cells = own[present], cells[present]
    if not len(own):
        return own
    cells = np.where(np.isnan(cells), np.inf, np.sign(cells) * np.log1p(np.abs(cells)))
    known = np.ma.masked_invalid(cells)
    middle, spread = np.ma.median(known, axis=0).filled(0), known.std(axis=0).filled(0)
    distance = (np.abs(cells - middle) / np.maximum(spread, 0.5)).clip(max=3).sum(axis=1)
    _, distinct, times = np.unique(cells, axis=0, return_index=True, return_counts=True)
    return own[distinct[np.lexsort((distance[distinct], -times * (times > 2)))][:count]]


def telling_level(
    attempts: Attempts, found: Strategies, labels: np.ndarray, j: int, other: int
) -> str | None:
    """The level on which two strategies do the most unlike things, of those that both played.

    Where `other` is the more successful, a level counts for more the more that shows on it.
    """
    questions = found.questions
    assert questions
    gaps = np.abs(found.model.rates[:, j] - found.model.rates[:, other])
    cell_level = np.repeat(np.arange(questions.levels + 1), np.diff(questions.starts))
    apart = np.bincount(cell_level, gaps**2, questions.levels + 1)
    better = bool(found.tiers) and found.tiers[other] > found.tiers[j]
    first = attempts.table["attempt"].to_numpy() == 1
    won = first & (attempts.table["outcome"].to_numpy() == 1)
    best, most = None, 0.0
    for level, size in zip(found.levels, apart, strict=False):
        rows = attempts.rows.get(level, np.zeros(0, int))
        played = np.bincount(labels[rows], first[rows], found.k)
        size *= min(played[j], played[other], _FEWEST_TO_TELL)
        solved = np.bincount(labels[rows], won[rows], found.k) / played.clip(1)
        size *= max(solved[other] - solved[j], _LEAST_PAYOFF) if better else 1.0
        if size > most:
            best, most = level, size
    return best


def showcase_level(attempts: Attempts, found: Strategies, labels: np.ndarray) -> str:
    """The level on which the strategies are easiest to see: each has enough attempts, unlike."""
    assert found.questions
    cells = attempts.table["level"].cat.codes.to_numpy().astype(np.int64) * found.k + labels
    sizes = np.bincount(cells, minlength=len(attempts.levels) * found.k).reshape(-1, found.k)
    rates, starts = found.model.rates, found.questions.starts
    gaps = np.square(rates[:, :, None] - rates[:, None]) + np.eye(found.k)
    closest = [gaps[a:b].sum(axis=0).min() if b > a else 0.0 for a, b in pairwise(starts[:-1])]
    apart = dict(zip(found.levels, closest, strict=True))
    clear = np.array([apart.get(level, 0.0) for level in attempts.levels]) + 0.01
    return attempts.levels[int(((sizes.min(axis=1).clip(max=_ENOUGH) + 0.01) * clear).argmax())]
