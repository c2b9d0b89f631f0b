"""Attempts in words, as they were played."""

from itertools import groupby

import numpy as np

from analytics.coding.attempts import FOR_STRATEGIES, Attempts, Variable

MOST_STEPS = 12


def as_played(attempts: Attempts, rows: np.ndarray) -> list[str]:
    """What was done in each of `rows`: its events in order, then what else is known of it."""
    steps: dict[tuple[int, float], Variable] = {}
    for variable in attempts.variables:
        plain = variable.tally and variable.tally.after < 0 and variable.tally.high == np.inf
        if variable.tally and plain and variable.left_out != FOR_STRATEGIES:
            steps.setdefault((variable.tally.mark, variable.tally.low), variable)
    told = {mark for mark, times in steps if times == 1}
    events = attempts.events.take(rows)
    values, trials = attempts.values[rows], attempts.trials[rows]
    values.sort_indices()
    marks, bounds, found = events.marks.indices.tolist(), events.marks.indptr.tolist(), []
    for i in range(len(rows)):
        each = (marks[bounds[e] : bounds[e + 1]] for e in range(*events.starts[i : i + 2]))
        # An event may have several marks. The first tells it; the others follow as facts.
        order = [own[0] for own in ([m for m in own if m in told] for own in each) if own]
        said = [_run(steps, mark, len(list(run))) for mark, run in groupby(order)]
        if len(said) > MOST_STEPS:
            said[MOST_STEPS - 1 :] = [f"and {len(said) - MOST_STEPS + 1:,} more steps"]
        cells = dict.fromkeys(trials.indices[trials.indptr[i] : trials.indptr[i + 1]].tolist(), 0.0)
        own = slice(values.indptr[i], values.indptr[i + 1])
        cells |= dict(zip(values.indices[own].tolist(), values.data[own].tolist(), strict=True))
        named = {steps[mark, 1].said for mark in order}
        facts = [
            _fact(variable, value, trials[i, j] if variable.kind == "correct" else 0)
            for j, value in sorted(cells.items())
            if (variable := attempts.variables[j]).left_out != FOR_STRATEGIES
            and not (variable.tally and (variable.tally.mark in order or variable.said in named))
            and not variable.of_order
            and not np.isnan(value)
        ]
        found.append("; ".join(filter(None, [" → ".join(said), *facts])))
    return found


def _run(steps: dict[tuple[int, float], Variable], mark: int, times: int) -> str:
    if (mark, times) in steps and not steps[mark, times].numeric:
        return steps[mark, times].said
    return f"{steps[mark, 1].said} ×{times}" if times > 1 else steps[mark, 1].said


def _fact(variable: Variable, value: float, shown: float) -> str:
    if variable.kind == "correct":
        return f"{variable.said}: {round(value * shown, 2):g} of {shown:g} right"
    return f"{variable.said} = {value:.4g}" if variable.numeric else variable.said
