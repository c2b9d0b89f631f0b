"""From a table of level results to one ordered outcome per student and level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import parse_numbers, parse_outcomes
from analytics.logs.column import Column
from analytics.logs.events import check_names
from analytics.logs.files import Source
from analytics.logs.segment import natural_ranks
from analytics.logs.values import FORMULA_ERRORS, MISSING, NO, YES, among, match_keys
from analytics.recipe import Recipe
from analytics.skills.reading import ID, Columns, Rows, merged, place
from analytics.skills.wide import one_row_each
from analytics.wording import count, listing

REPLAYS = ("first", "best", "last")
RESULT_ROLES = ("student", "level", "outcome", "time")
MOST_OUTCOMES = 12
LEVEL = (f"(game)?(level|task|puzzle|problem|item|question){ID}", "context")
NO_TROPHY = "none"
OUTCOME = ("(trophy|medal).*", "outcome|result|stars", "(is)?(correct|solved|success)|grade|score")
_MEDALS = ("platinum", "gold", "silver", "bronze", NO_TROPHY)
_BETWEEN = ("partial", "partly", "partially correct", "partial credit", "hint")


@dataclass(frozen=True, eq=False)
class Results:
    """`rows` has student, level and outcome, which is a position in `outcomes` (best first).

    `levels` are in the order in which students usually meet them.
    """

    rows: pd.DataFrame
    outcomes: tuple[str, ...]
    levels: tuple[str, ...]
    notes: tuple[str, ...] = ()
    from_attempts: bool = False


def read_results(
    source: Source,
    outcomes: Sequence[str] | None = None,
    replay: str = "first",
    columns: Columns | None = None,
    dates: str | None = None,
    study: Recipe | None = None,
) -> Results:
    """Read a row for each try at a level, keeping a student's first, best or last result there.

    `outcomes` lists them from best to worst; trophies, numbers and right or wrong need no list.
    `columns` may name the student, level, outcome and time.
    """
    if replay not in REPLAYS:
        raise InputError(f"replay must be {listing(REPLAYS, joiner='or')}, not {replay!r}.")
    rows_of = source if (columns or {}).get("outcome") else one_row_each(source)
    read = Rows(rows_of, columns, dates, study, ("time", "order", "attempt"))
    level = read.need("level", *LEVEL, like="level")
    check_names(Column.of([]), level, read.report)
    read.report.reject(read.table, read.keep, ~level.filled, "no level")
    outcome, names, notes = _ranked(read, read.need("outcome", *OUTCOME, like="outcome"), outcomes)
    read.report.reject(read.table, read.keep, outcome < 0, "no outcome")
    order, clocks = read.in_order(), read.log.recipe.roles.time or read.log.recipe.roles.order
    rows = pd.DataFrame(
        {
            "student": read.student.take(order).categorical(),
            "level": level.take(order).categorical(),
            "outcome": outcome[order].astype(np.int8),
        }
    )
    pair = ["student", "level"]
    first = ~rows.duplicated(pair).to_numpy()
    met = rows[first].assign(
        clock=read.log.events["step"].to_numpy()[order][first],
        natural=natural_ranks(level)[level.codes[order][first]],
    )
    met["clock"] = met.groupby("student")["clock"].rank(pct=True) if clocks else 0
    usual = met.groupby("level")[["clock", "natural"]].median().sort_values(["clock", "natural"])
    if replays := (~first).sum():
        how = " in the file" if not clocks and replay != "best" else ""
        notes.append(
            f"Each student's {replay} result{how} on a level counts; "
            f"{count(replays, 'other result')} set aside."
        )
    rows = rows.sort_values("outcome", kind="stable") if replay == "best" else rows
    rows = rows.drop_duplicates(pair, keep="last" if replay == "last" else "first")
    rows = rows.sort_values(pair, ignore_index=True)
    return Results(rows, names, tuple(usual.index), (*read.notes(), *notes))


def attempt_results(assignments: pd.DataFrame, replay: str = "first") -> Results:
    """Take the solved and unsolved attempts in `Study.assignments` as results."""
    if assignments["outcome"].nunique() < 2:
        raise InputError("The study's log does not have both solved and unsolved attempts.")
    table = assignments[["student", "level"]].assign(
        outcome=assignments["outcome"].map({1.0: "solved", 0.0: "unsolved"}),
        order=np.arange(len(assignments)),
    )
    return replace(read_results(table, replay=replay), from_attempts=True)


def _ranked(
    read: Rows, column: Column, given: Sequence[str] | None
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """Return each row's position among the outcomes or -1, their names, and notes."""
    column = column.renamed(match_keys(column.values))
    name, missing = read.used["outcome"], among(column, MISSING)
    if not given and (missing | among(column, YES + NO) | ~read.keep).all():
        # "Yes" and "TRUE" are one outcome, which no list from best to worst could say.
        said = zip(column.texts, parse_outcomes(column.texts), strict=True)
        column = merged(column, [text if np.isnan(yes) else str(yes) for text, yes in said])
    words = column.take(np.flatnonzero(read.keep & ~missing)).used().texts
    names = [word.strip() for word in given] if given else _proposed(words, read)
    keys = match_keys(tuple(names)).to_pylist()
    if len(set(keys)) < len(keys) or not 2 <= len(keys) <= MOST_OUTCOMES:
        raise InputError(
            f"Scoring needs from 2 to {MOST_OUTCOMES} different outcomes, but "
            f'"{name}" gives {listing(names) or "none"}. Choose another column or list them.'
        )
    rank = pd.Index(keys).get_indexer(column.texts)[column.codes]
    for row in np.flatnonzero(read.keep & (rank < 0) & ~missing)[:1]:
        raise InputError(
            f'{place(read.table, row)}: the outcome "{column.text(row)[:40]}" is not one of '
            f"{listing(names, 12)}. Correct it, or list all the outcomes from best to worst."
        )
    notes = [f"Outcomes, best first: {', '.join(names)}."]
    empty = read.keep & (rank < 0) & ~among(column, FORMULA_ERRORS)
    if NO_TROPHY in keys and empty.any():
        rank[empty] = keys.index(NO_TROPHY)
        notes.append(f'An empty or NA outcome ({count(empty.sum(), "row")}) counts as "none".')
    return rank, tuple(names), notes


def _proposed(words: list[str], read: Rows) -> list[str]:
    values = parse_numbers(words, read.table.decimal_comma)
    if np.isfinite(values).all():
        return [words[i] for i in np.argsort(-values)]
    if set(words) & set(_MEDALS):
        return [medal for medal in _MEDALS if medal in words or medal == NO_TROPHY]
    success = np.where(np.isin(words, _BETWEEN), 0.5, parse_outcomes(words))
    if np.isfinite(success).all() and len(set(success)) == len(words):
        return [words[i] for i in np.argsort(-success)]
    raise InputError(
        f'The order of the outcomes in "{read.used["outcome"]}" is not known: {listing(words, 12)}.'
        " List them from best to worst under Columns.",
        hint="On the command line, use --outcomes.",
    )
