"""An outcome is settled at an attempt's end. After a success a student moves on, not back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analytics.errors import InputError
from analytics.logs import defaults
from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.notes import Report
from analytics.logs.outcomes import attempt_outcomes, outcomes_of
from analytics.logs.profile import Profile
from analytics.logs.proposing import CLOSE
from analytics.logs.proposing.attempts import judges_steps
from analytics.logs.proposing.hints import LOOSE, WEAK, Hints, name_points
from analytics.logs.proposing.play import Runs
from analytics.logs.proposing.visits import Visits
from analytics.logs.values import FORMULA_ERRORS, MEDALS, MISSING, among
from analytics.recipe import OutcomeRule
from analytics.wording import listing

UNLIKELY = -3.0  # most columns are not the outcome
RESULT_WORDS, YES_OR_NO, NAMED_WIN = 6.5, 0.5, 8.0
AT_THE_END, SETTLED, UNSETTLED = 3.0, 1.5, -1.0
MOVES_ON = 6.0
ONE_OF_MANY = -1.5  # with no levels or events, a yes/no column is most likely a variable
STEPS = "Outcomes judge single steps, so an attempt counts as solved only if no step was wrong."
_BEYOND_CHANCE = 3.5  # standard errors; many columns and values are tried
_FEWEST_RETRIES = 5
_MOST_VALUES = 6
_MOST_CLOSING_EVENTS = 3
_MANY_FLAGS = 4  # so many yes/no columns with nothing to choose between them are variables


@dataclass(frozen=True, eq=False)
class Verdict:
    """A way to read the outcome, and what it makes of each attempt."""

    columns: tuple[str, ...]
    rule: OutcomeRule
    reason: str
    outcomes: np.ndarray
    points: float = 0.0
    named: bool = False


class Tries:
    """Attempts, and what each one's student did next."""

    def __init__(self, visits: Visits, opens: np.ndarray) -> None:
        self.visits, self.table = visits, visits.line.table
        self.attempt, self.closes = np.cumsum(opens) - 1, np.roll(opens, -1)
        self.student, level = visits.line.student.codes[opens], visits.line.level.codes[opens]
        self.stayed = ~run_ends(self.student, level)
        self.moved_on = run_ends(self.student, level) & ~run_ends(self.student)
        self.weight, self.several_levels = 1.0, bool(self.moved_on.any())
        if not self.several_levels:
            self.moved_on = ~self.stayed
        elif self.stayed.sum() < _FEWEST_RETRIES and visits.line.ordered:
            # With no retries to go by, those who stop short of the last level may have failed.
            self.stayed = run_ends(self.student) & np.isin(level, level[self.moved_on])
            self.weight = 0.5

    def read(self, name: str, rule: OutcomeRule) -> np.ndarray:
        return attempt_outcomes(self.attempt, outcomes_of(self.table, name, rule, Report()), rule)

    def moving_on(self, solved: np.ndarray) -> float:
        """From 0 to 1: how much more seldom these attempts are tried again than others are."""
        told = self.stayed | self.moved_on
        mine, stayed = solved[told], self.stayed[told]
        if min(mine.sum(), (~mine).sum(), stayed.sum(), (~stayed).sum()) < 3:
            return 0.0
        z = -np.corrcoef(mine, stayed)[0, 1] * np.sqrt(len(mine))
        if z < _BEYOND_CHANCE or mine[~stayed].mean() < 0.3:
            return 0.0
        spared = 1 - stayed[mine].mean() / stayed.mean()
        explained = min(1.0, mine[~stayed].mean() / 0.6)
        return self.weight * explained * float(np.clip((spared - 0.4) / 0.5, 0, 1))

    def settled(self, codes: np.ndarray) -> float:
        """Points for where in an attempt a column's value appears or changes."""
        filled = codes >= 0
        near_end = self.closes | np.roll(self.closes, -1)
        if filled.mean() < 0.7 and self.closes.mean() < 0.7 and self.closes[filled].mean() > 0.8:
            return AT_THE_END
        changes = ~run_starts(self.attempt[filled]) & run_starts(codes[filled])
        early = np.bincount(self.attempt[filled], changes & ~near_end[filled]) > 0
        return SETTLED if early.mean() < 0.05 else UNSETTLED

    def describes_students(self, codes: np.ndarray) -> bool:
        """Whether a column differs between students, but never between one's attempts."""
        filled = np.flatnonzero(codes >= 0)
        deciding = filled[run_ends(self.attempt[filled])]
        runs = Runs.of(self.student[self.attempt[deciding]], codes[deciding])
        return runs.constant and runs.by_chance > 0


def find_verdicts(tries: Tries, names: Hints) -> list[Verdict]:
    """Score each way to read the outcome, the best first."""
    columns = [v for p in tries.visits.free for v in _in_column(tries, p, names)]
    flags = [v for v in columns if not v.named and v.points < 0]
    if len(flags) >= _MANY_FLAGS:
        columns = [v for v in columns if v not in flags]
    events = list(_in_events(tries))
    for event in (event for event in events if event.named):
        won = tries.visits.marks(event.rule.success)
        said = [outcomes_of(tries.table, v.columns[0], v.rule, Report())[won] for v in columns]
        # "Complete" is no win if a column says "failed" on it; a column blank on it judges moves.
        if any(
            v.points > CLOSE and (own == 0).mean() > 0.05 and v.rule.take != "all"
            for v, own in zip(columns, said, strict=True)
        ):
            events.remove(event)
        else:
            columns = [v for v in columns if v.rule.take != "all"]
    none = Verdict(
        (), OutcomeRule(), "The log has no outcome.", np.full(len(tries.student), np.nan)
    )
    kept: list[Verdict] = []
    for verdict in sorted([*columns, *events, none], key=lambda v: -v.points):
        same = next((i for i, other in enumerate(kept) if _same(verdict, other)), None)
        if same is None:
            kept.append(verdict)
        elif verdict.named and kept[same].rule.from_event and not verdict.rule.from_event:
            kept[same] = replace(verdict, points=kept[same].points)
    return kept


def _same(first: Verdict, second: Verdict) -> bool:
    if not (first.columns and second.columns):
        return False
    return bool(((first.outcomes == 1) == (second.outcomes == 1)).mean() >= 0.99)


def _in_column(tries: Tries, profile: Profile, names: Hints) -> Iterator[Verdict]:
    named = name_points("outcome", profile.name)
    spelt = profile.outcomes == 1 if profile.numeric else profile.outcomes >= 0.5
    if not 0 < profile.distinct <= (20 if spelt else _MOST_VALUES) or profile.prose:
        return
    # A "status" that is always "ok" reports on the logging, not on the level.
    if profile.distinct == 1 and named < LOOSE and not (profile.filled < 1 and spelt):
        return
    found = for_column(tries, profile.name, trust_spelling=named > 0 or profile.spells_results)
    points = (
        UNLIKELY + names.points("outcome", profile) + tries.settled(tries.visits.codes(profile))
    )
    if found is None:
        # Two words that nobody here knows: only the user can say which is good.
        if (
            profile.distinct == 2
            and not profile.numeric
            and (named >= LOOSE or not names.understood)
        ):
            yield from _either_way(tries, profile, points + YES_OR_NO)
        return
    if tries.describes_students(tries.visits.codes(profile)):
        return
    points += MOVES_ON * tries.moving_on(found.outcomes == 1)
    if profile.spells_results:
        points += RESULT_WORDS if profile.distinct > 1 else RESULT_WORDS / 2
    elif profile.numeric and profile.distinct > 2:
        # Where a score passes is for the user to say.
        points = min(points - SETTLED - CLOSE, CLOSE / 2) if named else min(points - MOVES_ON, 0)
    elif named:
        points += YES_OR_NO + (SETTLED if named == WEAK else 0)
    else:
        points += YES_OR_NO + ONE_OF_MANY * (tries.closes.all() and not tries.several_levels)
    yield replace(found, points=points, named=named >= LOOSE or profile.spells_results)


def _either_way(tries: Tries, profile: Profile, points: float) -> Iterator[Verdict]:
    words = profile.examples.texts
    for good, bad in (words, words[::-1]):
        rule = OutcomeRule(success=(good,), failure=(bad,))
        outcomes = tries.read(profile.name, rule)
        of_play = not tries.describes_students(tries.visits.codes(profile))
        if of_play and (tries.several_levels or points > 0):
            reason = f'An attempt is solved where "{profile.name}" is {good}.'
            yield Verdict((profile.name,), rule, reason, outcomes, points)


def for_column(tries: Tries, name: str, trust_spelling: bool = True) -> Verdict | None:
    """Find how to read a column: by its spellings, or by where students move on."""
    column = tries.table.column(name).used()
    if name in tries.visits.column and (found := _named_events(tries)):
        return found
    rule, reason = _by_spelling(column), f'"{name}" says whether an attempt was solved.'
    outcomes = None
    with suppress(InputError):
        if judges_steps(tries.attempt, outcomes_of(tries.table, name, rule, Report())):
            rule, reason = rule.replace(take="all"), STEPS
        outcomes = tries.read(name, rule)
    if outcomes is not None and (trust_spelling or tries.moving_on(outcomes == 1)):
        return Verdict((name,), rule, reason, outcomes)
    if learned := _by_moving_on(tries, column):
        reason = f'An attempt is solved where "{name}" is {listing(learned.success, joiner="or")}.'
        return Verdict((name,), learned, reason, tries.read(name, learned))
    return None if outcomes is None else Verdict((name,), rule, reason, outcomes)


def _by_spelling(column: Column) -> OutcomeRule:
    each = column.each
    medals = among(each, MEDALS)
    if medals.any() and (medals | among(each, MISSING)).all():
        texts = np.array(column.texts, object)
        none = ~medals & ~among(each, FORMULA_ERRORS)  # no medal is a result, not a gap
        return OutcomeRule(success=tuple(texts[medals]), failure=tuple(texts[none]))
    return OutcomeRule()


def _by_moving_on(tries: Tries, column: Column) -> OutcomeRule | None:
    filled = np.flatnonzero(~among(column, MISSING))
    if not len(filled) or len(column.values) > _MOST_VALUES + 2:
        return None
    deciding = filled[run_ends(tries.attempt[filled])]
    value = np.full(len(tries.student), -1)
    value[tries.attempt[deciding]] = column.codes[deciding]
    seen = np.unique(value[value >= 0])
    good = [code for code in seen if _seldom_retried(tries, value == code)]
    if not tries.moving_on(np.isin(value, good)) or len(good) == len(seen):
        return None
    failure = tuple(column.texts[code] for code in seen if code not in good)
    return OutcomeRule(success=tuple(column.texts[code] for code in good), failure=failure)


def _seldom_retried(tries: Tries, chosen: np.ndarray) -> bool:
    told = tries.stayed | tries.moved_on
    return bool(
        (chosen & told).any()
        and tries.stayed[chosen & told].mean() < 0.4 * tries.stayed[told].mean()
    )


def _event_verdict(tries: Tries, wins: tuple[str, ...], losses: tuple[str, ...]) -> Verdict:
    rule = OutcomeRule(success=wins, failure=losses, take="any", from_event=True)
    reason = f"An attempt with a {listing(wins, joiner='or')} event counts as solved."
    [name] = tries.visits.column
    return Verdict((name,), rule, reason, tries.read(name, rule))


def _named_events(tries: Tries) -> Verdict | None:
    action = tries.visits.whole_action
    wins = tries.visits.wins
    losses = defaults.events_named(action, defaults.LOSSES)
    return replace(_event_verdict(tries, wins, losses), named=True) if wins else None


def _closing_actions(tries: Tries) -> np.ndarray:
    """Mark the actions that no play follows. A good move is often last, but not always."""
    action, closing = tries.visits.action, tries.closes
    for _ in range(_MOST_CLOSING_EVENTS):
        late = action.take(np.flatnonzero(closing)).counts >= 0.97 * np.maximum(action.counts, 1)
        closing = tries.closes | np.roll(late[action.codes], -1)
    return late


def _in_events(tries: Tries) -> Iterator[Verdict]:
    """An event that is named as a win, or one at the end after which students move on."""
    action = tries.visits.action
    if not tries.visits.column:
        return
    if found := _named_events(tries):
        yield replace(
            found, points=UNLIKELY + NAMED_WIN + MOVES_ON * tries.moving_on(found.outcomes == 1)
        )
        return
    late = _closing_actions(tries)
    wins, losses = [], []
    for code in np.flatnonzero(late & (defaults.phases(action.each) == 0))[: 4 * _MOST_VALUES]:
        has = np.bincount(tries.attempt, action.codes == code) > 0
        if has.sum() >= 0.9 * action.counts[code] and _seldom_retried(tries, has):
            wins.append(action.texts[code])
        elif tries.closes[action.codes == code].mean() > 0.9 and has.mean() < 0.9:
            losses.append(action.texts[code])
    if wins:
        found = _event_verdict(tries, tuple(wins), tuple(losses))
        if moving_on := tries.moving_on(found.outcomes == 1):
            yield replace(found, points=UNLIKELY + SETTLED + MOVES_ON * moving_on)
