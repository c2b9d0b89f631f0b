"""What coding ties together on a level, as a plan for the copies that the checks compare with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.coding.attempts import Events, Tally, Variable
from analytics.strategies.families import Family
from analytics.strategies.level_data import LevelData
from analytics.strategies.results import LevelFit
from analytics.validity.copies import Copies, Deck

MOST_EVENTS = 50_000
"""Attempts are left out of a check once this many events are in it."""
FEWEST_ATTEMPTS = 60


@dataclass(frozen=True, eq=False)
class Plan:
    """`tied` (variables x variables) marks the pairs that vary together in any attempts."""

    copies: Copies
    tied: np.ndarray


def drawn(data: LevelData, most: int, seed: int, one_each: bool = True) -> np.ndarray:
    """Return the positions of at most `most` attempts, whatever the order of the rows.

    One is drawn for each student, who could otherwise make a cluster by repeating an attempt.
    """
    order = np.lexsort((*np.nan_to_num(data.X, nan=np.inf).T, data.students))
    order = order[np.random.default_rng(seed).permutation(len(order))]
    if one_each:
        order = order[np.sort(np.unique(data.students[order], return_index=True)[1])]
    room = np.diff(data.events.starts)[order].cumsum() <= MOST_EVENTS
    return order[: min(most, max(room.sum(), FEWEST_ATTEMPTS))]


def plan(fit: LevelFit, level: LevelData) -> Plan:
    """Plan copies of some of a level's attempts, on all the variables that occur there."""
    data = level.on(fit.variables)
    marks = _LocalMarks(data.events, level.variables, data.variables)
    family = np.zeros(len(fit.variables), np.intp)
    for number, own in enumerate(fit.families):
        family[list(own.columns)] = number
    dealt = np.array([marks.can_deal(own, data) for own in fit.families], bool)
    tied = _tied_families(fit.families, data.variables, marks, dealt)
    whole = sparse.csr_array(tied & ~dealt & ~dealt[:, None])
    sources = connected_components(whole, directed=False)[1][family]
    deck = _deck(fit, data, marks, dealt[family]) if dealt.any() else None
    rows, lengths = fit.filled(fit.scaled(data.X)), np.diff(data.events.starts)
    return Plan(Copies(rows, sources, data.trials, lengths, deck), tied[np.ix_(family, family)])


class _LocalMarks:
    """The marks of the rules in use that occur in some events, numbered from 0.

    Event `event[p]` has the mark `mark[p]`, and `attempt[e]` is event e's attempt.
    """

    def __init__(
        self, events: Events, occurring: Sequence[Variable], used: Sequence[Variable]
    ) -> None:
        rules = {variable.rule for variable in used}
        self.rule_of = {
            mark: variable.rule
            for variable in occurring
            if variable.rule in rules and variable.tally
            for mark in (variable.tally.mark, variable.tally.after, variable.tally.among)
            if mark >= 0
        }
        # A mark that these attempts lack must not shift the others' numbers.
        wanted = set(np.unique(events.marks.indices).tolist()) & self.rule_of.keys()
        self.place = {mark: j for j, mark in enumerate(sorted(wanted))}
        self.event, self.mark = events.marks[:, sorted(wanted)].nonzero()
        self.starts, self.lengths = events.starts, np.diff(events.starts)
        self.attempt = np.repeat(np.arange(len(self.lengths)), self.lengths)
        cells = self.mark.astype(np.int64) * len(self.lengths) + self.attempt[self.event]
        counts = np.bincount(cells, minlength=len(wanted) * len(self.lengths))
        self.counts = counts.reshape(len(wanted), len(self.lengths))
        self.steady = ((self.counts == 0) | (self.counts == self.lengths)).all(axis=1)

    def of(self, family: Family, variables: Sequence[Variable]) -> list[int]:
        tallies = [tally for j in family.columns if (tally := variables[j].tally)]
        return sorted({self.place[tally.mark] for tally in tallies if tally.mark in self.place})

    def events_with(self, marks: Sequence[int]) -> np.ndarray:
        chosen, found = np.zeros(len(self.place), bool), np.zeros(len(self.attempt), bool)
        chosen[marks] = True
        found[self.event[chosen[self.mark]]] = True
        return found

    def can_deal(self, family: Family, data: LevelData) -> bool:
        """Whether a family counts events, and does not describe an attempt as a whole."""
        own = self.of(family, data.variables)
        counted = all(data.variables[j].tally for j in family.columns)
        gaps = np.isnan(data.X[:, family.columns]).any()
        return counted and family.kind != "choice" and not gaps and not self.steady[own].all()


def _tied_families(
    families: Sequence[Family], variables: Sequence[Variable], marks: _LocalMarks, dealt: np.ndarray
) -> np.ndarray:
    """Mark the pairs of families that read the same cells, unless dealing repeats their tie."""
    members = [[variables[j] for j in family.columns] for family in families]
    reads = [{name for v in own for name in v.reads} for own in members]
    selectors = [{name for v in own for name in v.selected_by} for own in members]
    names = sorted(set().union(*reads))
    read, selects = (
        np.array([[name in own for name in names] for own in sets], np.float32)
        for sets in (reads, selectors)
    )
    counted = np.array([own[0].tally is not None for own in members])
    ordered = np.array([bool(own[0].tally and own[0].tally.after >= 0) for own in members]) & dealt
    events = sparse.csr_array(
        np.array([marks.events_with(marks.of(f, variables)) for f in families]), dtype=np.float32
    )
    same_events = (events @ events.T).toarray() > 0
    tied = (read @ read.T > 0) & (same_events | ~counted | ~counted[:, None])
    tied &= ~(np.outer(ordered, dealt) | np.outer(dealt, ordered))
    # A sum over some events grows with their number.
    grows = (selects @ read.T > 0) & np.outer(~counted, dealt)
    return tied | grows | grows.T | np.eye(len(families), dtype=bool)


def _deck(fit: LevelFit, data: LevelData, marks: _LocalMarks, dealt: np.ndarray) -> Deck:
    """Gather the events to deal. Each rule and each choice adds a mark, to keep its total."""
    columns = np.flatnonzero(dealt)
    tallies: list[Tally] = [tally for j in columns if (tally := data.variables[j].tally)]
    rules = sorted({data.variables[j].rule for j in columns})
    by_rule = [[j for m, j in marks.place.items() if marks.rule_of[m] == rule] for rule in rules]
    choices = [marks.of(f, data.variables) for f in fit.families if f.kind == "choice"]
    totals = [marks.events_with(own) for own in (*by_rule, *choices)]
    event = np.concatenate([marks.event, *map(np.flatnonzero, totals)])
    extra = np.repeat(np.arange(len(totals)), [own.sum() for own in totals]) + len(marks.place)
    mark = np.concatenate([marks.mark, extra])
    movable = np.any(totals[: len(rules)], axis=0)
    if any(tally.after >= 0 for tally in tallies):
        movable &= ~_at_the_ends(marks)
    else:
        # Order plays no part, so the file's order must play none either.
        weights = np.random.default_rng(0).random(len(marks.place) + len(totals))
        key = np.bincount(event, weights[mark], len(movable))
        order = np.lexsort((key, marks.attempt))
        event = np.argsort(order)[event]
        movable = (movable & ~marks.events_with(_fixed(marks)))[order]
    by_event = np.lexsort((mark, event))
    never = len(marks.place) + len(totals)

    def local(number: int) -> int:
        return -1 if number < 0 else marks.place.get(number, never)

    center, scale = fit.center, fit.scale
    steps = [
        (np.nan, np.nan, center[j], scale[j])
        if data.variables[j].numeric and center is not None and scale is not None
        else (tally.low, tally.high, 0.0, 1.0)
        for j, tally in zip(columns, tallies, strict=True)
    ]
    return Deck(
        marks.starts,
        np.searchsorted(event[by_event], np.arange(len(movable) + 1)),
        mark[by_event].astype(np.int64),
        np.flatnonzero(movable),
        np.array(
            [
                (j, local(t.mark), local(t.after), local(t.among))
                for j, t in zip(columns, tallies, strict=True)
            ],
            np.int64,
        ),
        np.array(steps, np.float64),
    )


def _fixed(marks: _LocalMarks) -> list[int]:
    """The marks that every attempt has equally often, whose events could never change hands."""
    return np.flatnonzero(np.ptp(marks.counts, axis=1) == 0).tolist()


def _at_the_ends(marks: _LocalMarks) -> np.ndarray:
    """Mark the events of a kind that only ever opens an attempt, or only ever closes one."""
    pinned = np.zeros(len(marks.attempt), bool)
    for ends in (marks.starts[:-1], marks.starts[1:] - 1):
        inside = np.ones(len(pinned), bool)
        inside[ends] = False
        elsewhere = np.bincount(marks.mark, inside[marks.event], len(marks.place))
        pinned |= marks.events_with(np.flatnonzero(elsewhere == 0).tolist())
    return pinned
