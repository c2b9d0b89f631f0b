"""`code`: a log's events to attempts x variables."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.coding import order
from analytics.coding.attempts import Attempts, Grid, Variable
from analytics.coding.families import Coder
from analytics.errors import InputError
from analytics.logs import Log, limits
from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.segment import natural_ranks
from analytics.recipe import VariableRule
from analytics.recipe.labels import name_fits
from analytics.wording import listing

CIRCULAR = "made from the outcome"
LABELS_ONLY = "for labels only"
NOT_PICKED = "not picked"


def code(log: Log) -> Attempts:
    """Apply the log's recipe. The result holds no raw column, only what the rules extract."""
    notes = list(log.notes)
    table = _attempt_table(log)
    levels, fit = _level_order(log, table, notes)
    table["level"] = table["level"].cat.reorder_categories(levels)
    values, variables = _variables(log, table["duration"].to_numpy(), notes)
    free = fit < order.FREE_BELOW if log.recipe.free_order is None else log.recipe.free_order
    return Attempts(
        table=table,
        values=values,
        variables=variables,
        students=log.students,
        levels=levels,
        order_fit=fit,
        free_order=free,
        grids=tuple(_grid(rule) for rule in log.recipe.variables or () if rule.grid),
        notes=tuple(notes),
    )


def _attempt_table(log: Log) -> pd.DataFrame:
    events = log.events
    attempt, time = events["attempt_id"].to_numpy(), events["time"].to_numpy()
    own = np.flatnonzero(~events["joined"].to_numpy())
    first, last = own[run_starts(attempt[own])], own[run_ends(attempt[own])]
    table = events[["student", "level"]].iloc[first].reset_index(drop=True)
    return table.assign(
        attempt=table.groupby(["student", "level"], observed=True).cumcount() + 1,
        outcome=log.outcomes,
        start=time[first],
        duration=time[last] - time[first],
        events=np.bincount(attempt),
    )


def _level_order(log: Log, table: pd.DataFrame, notes: list[str]) -> tuple[tuple[str, ...], float]:
    names, given = list(table["level"].cat.categories), log.recipe.level_order
    natural = natural_ranks(Column.of(names))
    student, level = order.first_visits(
        table["student"].cat.codes.to_numpy(), table["level"].cat.codes.to_numpy()
    )
    played = order.play_order(student, level, natural) if log.ordered else np.argsort(natural)
    played = order.with_given(played, names, given)
    known = {name.casefold() for name in names}
    if absent := [name for name in given if name.strip().casefold() not in known]:
        notes.append(f"The recipe's level order lists {listing(absent)}, which nobody played.")
    ranks = np.argsort(played)
    if not log.ordered and len(names) > 1 and not given:
        notes.append("Nothing says in what order levels were played, so they sort by name.")
    fit = order.order_fit(student, ranks[level]) if log.ordered else 1.0
    return tuple(names[i] for i in played), fit


def _picked(patterns: Sequence[str], names: Iterable[str]) -> list[bool]:
    exact, wild = set(patterns), [pattern for pattern in patterns if "*" in pattern]
    return [name in exact or any(name_fits(name, pattern) for pattern in wild) for name in names]


def _variables(
    log: Log, durations: np.ndarray, notes: list[str]
) -> tuple[sparse.csr_array, tuple[Variable, ...]]:
    recipe = log.recipe
    blocks = [sparse.csr_array((len(durations), 0), dtype=np.float32)]
    variables: dict[str, Variable] = {}
    for rule in recipe.variables or ():
        family = Coder(rule, log, durations).family()
        blocks.append(family.values)
        notes += family.notes
        if not family.values.nnz and not family.numeric:
            notes.append(f'No event fits the variables "{rule.name}".')
        circular = _circular(rule, log, family.from_outcome)
        kept = _picked(recipe.picks.keep, family.names)
        dropped = _picked(recipe.picks.leave_out, family.names)
        for j, name in enumerate(family.names):
            if name in variables:
                raise InputError(
                    f'Two variables would be named "{name}", from "{variables[name].family}" and '
                    f'"{rule.name}". Give them templates that differ, using {{value}} and {{n}}.'
                )
            reasons = {CIRCULAR: circular[j], LABELS_ONLY: rule.labels_only, NOT_PICKED: dropped[j]}
            reason = "" if kept[j] else next((why for why, so in reasons.items() if so), "")
            cell = family.cells[j] if family.cells else None
            variables[name] = Variable(name, rule.name, family.numeric, reason, cell)
        limits.check(len(variables), limits.MAX_VARIABLES, "The recipe", "variables", "Make fewer.")
    picks = (*recipe.picks.leave_out, *recipe.picks.keep)
    if idle := [p for p in picks if p not in variables and not any(_picked([p], variables))]:
        notes.append(f"The recipe's picks list {listing(idle)}, but no variable has such a name.")
    used = dict.fromkeys(name for rule in recipe.labels for name in (*rule.uses, *rule.avoids))
    if idle := [p for p in used if not any(name_fits(name, p) for name in variables)]:
        notes.append(f"The label rules use {listing(idle)}, but no variable has such a name.")
    values = sparse.csr_array(sparse.hstack(blocks, format="csr", dtype=np.float32))
    values.sort_indices()
    return values, tuple(variables.values())


def _circular(rule: VariableRule, log: Log, from_outcome: np.ndarray) -> np.ndarray:
    """Mark the variables that come from the outcome's own events, or else its own column."""
    roles, outcome = log.recipe.roles, log.recipe.outcome
    if not roles.outcome or outcome is None:
        return np.zeros(len(from_outcome), bool)
    column = log.table.find(roles.outcome[0])
    if outcome.from_event:
        return from_outcome
    action = roles.action or ()
    read = [name for c in (*rule.when, *rule.then) for name in c.column or action]
    if rule.kind == "values" or (rule.kind == "sequence" and not rule.then):
        read += rule.columns or action
    else:
        read += rule.columns
    sources = {field.name: field.column for field in log.recipe.fields}
    if column not in {log.table.find(n) for name in read for n in (name, *sources.get(name, ()))}:
        return np.zeros(len(from_outcome), bool)
    return (
        from_outcome if column in map(log.table.find, action) else np.ones(len(from_outcome), bool)
    )


def _grid(rule: VariableRule) -> Grid:
    assert rule.grid is not None
    x, y = (*(rule.columns or ("Action",)), "Times")[:2]
    return Grid(rule.name, rule.grid.x or x, rule.grid.y or y, rule.grid.pivot)
