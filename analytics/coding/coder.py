"""`code`: a log's events to attempts x variables."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.coding import order
from analytics.coding.attempts import FOR_STRATEGIES, Attempts, Variable
from analytics.coding.marks import Marks
from analytics.coding.measures import Measures
from analytics.coding.puzzles import grid_of
from analytics.coding.rules import Coded
from analytics.coding.tallies import Tallies
from analytics.coding.traits import with_traits
from analytics.errors import InputError
from analytics.logs import Log, limits
from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.segment import natural_ranks
from analytics.recipe import VariableRule
from analytics.recipe.labels import name_fits
from analytics.recipe.variables import picked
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
    rules = log.recipe.variables or ()
    marks = Marks(log.events["attempt_id"].to_numpy(), len(table))
    coded = [_coded(rule, log, marks, notes) for rule in rules if rule.kind != "student"]
    variables = _checked(log, [variable for part in coded for variable in part.variables], notes)
    trials = [sparse.csr_array(c.values.shape) if c.trials is None else c.trials for c in coded]
    free = fit < order.FREE_BELOW if log.recipe.free_order is None else log.recipe.free_order
    return Attempts(
        table=table,
        values=_side_by_side([part.values for part in coded], len(table)),
        variables=variables,
        students=with_traits(log, [rule for rule in rules if rule.kind == "student"], notes),
        levels=levels,
        order_fit=fit,
        free_order=free,
        grids=tuple(grid_of(rule, log, notes) for rule in rules if rule.grid),
        notes=tuple(notes),
        events=marks.events(),
        trials=_side_by_side(trials, len(table)),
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


def _coded(rule: VariableRule, log: Log, marks: Marks, notes: list[str]) -> Coded:
    """Apply one rule, and say of each variable why it is left out, if it is."""
    coder = Tallies if hasattr(Tallies, f"code_{rule.kind}") else Measures
    coded = coder(rule, log, marks, notes).code()
    if not coded.values.nnz and not any(variable.numeric for variable in coded.variables):
        notes.append(f'No event fits the variables "{rule.name}".')
    picks, circular = log.recipe.picks, _circular(rule, log, coded.from_outcome)
    for j, variable in enumerate(coded.variables):
        reasons = {
            CIRCULAR: circular[j],
            LABELS_ONLY: rule.labels_only,
            NOT_PICKED: picks.leaves_out(variable.name),
        }
        reason = next((why for why, applies in reasons.items() if applies), "")
        reason = reason or (FOR_STRATEGIES if rule.used_for == "strategies" else "")
        if picks.keeps(variable.name):
            reason = ""
        lasting = reason in ("", FOR_STRATEGIES) and rule.used_for != "clusters"
        coded.variables[j] = replace(variable, left_out=reason, in_strategies=lasting)
    return coded


def _checked(log: Log, variables: list[Variable], notes: list[str]) -> tuple[Variable, ...]:
    """Refuse a name that is given twice, and note the recipe's names that fit no variable."""
    limits.check(len(variables), limits.MAX_VARIABLES, "The recipe", "variables", "Make fewer.")
    named: dict[str, Variable] = {}
    for variable in variables:
        if (first := named.setdefault(variable.name, variable)) is not variable:
            raise InputError(
                f'Two variables would be named "{variable.name}", from "{first.rule}" and '
                f'"{variable.rule}". Give them templates that differ, using {{value}} and {{n}}.'
            )
    recipe = log.recipe
    picks = (*recipe.picks.leave_out, *recipe.picks.keep)
    if idle := [p for p in picks if p not in named and not any(picked(n, [p]) for n in named)]:
        notes.append(f"The recipe's picks list {listing(idle)}, but no variable has such a name.")
    used = dict.fromkeys(name for rule in recipe.labels for name in (*rule.uses, *rule.avoids))
    if idle := [p for p in used if not any(name_fits(name, p) for name in named)]:
        notes.append(f"The label rules use {listing(idle)}, but no variable has such a name.")
    return tuple(variables)


def _side_by_side(blocks: list[sparse.csr_array], attempts: int) -> sparse.csr_array:
    nothing = sparse.csr_array((attempts, 0))
    whole = sparse.csr_array(sparse.hstack([nothing, *blocks], format="csr", dtype=np.float32))
    whole.sort_indices()
    return whole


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
    if rule.kind in ("values", "first") or (rule.kind == "sequence" and not rule.then):
        read += rule.columns or action
    else:
        read += rule.columns
    sources = {field.name: field.column for field in log.recipe.fields}
    if column not in {log.table.find(n) for name in read for n in (name, *sources.get(name, ()))}:
        return np.zeros(len(from_outcome), bool)
    return (
        from_outcome if column in map(log.table.find, action) else np.ones(len(from_outcome), bool)
    )
