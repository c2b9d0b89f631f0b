"""From coded attempts to strategies: the check, the search, the choice, and those in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr

from analytics.coding.attempts import FOR_STRATEGIES, Attempts
from analytics.lasting import persistence
from analytics.lasting.associations import associations
from analytics.lasting.carrying import KEPT, KEPT_IF_SPLIT, Before
from analytics.lasting.choosing import WORTHWHILE, choose
from analytics.lasting.covariates import covariates
from analytics.lasting.extras import lasting_extras
from analytics.lasting.find_questions import find_questions
from analytics.lasting.fitting import Fit, row_shares
from analytics.lasting.model import constant, decode, scorer_for
from analytics.lasting.panel import NEW_LEVEL, Panel, make_panel, spans
from analytics.lasting.questions import Questions
from analytics.lasting.resampling import resample
from analytics.lasting.results import Association, Members, Model, Strategies, StrategyFit
from analytics.lasting.search import Search, finished
from analytics.lasting.trust import judge, with_ranks
from analytics.strategies.settings import Settings
from analytics.tasks import task_seed
from analytics.wording import count, p_text

NONE_LASTS = "No strategy lasts across levels"
FEWEST_STUDENTS = 10
_ORDER_ERRORS = 3.0
"""What came first and what follows what repeat the counts. They are used only if what lasts is
this many standard errors more with them."""
_MOST_TESTED = 60_000  # attempts, for associations
_CARRIED = (
    "The strategies go on from those of an earlier export, and keep their numbers: the usual "
    "search "
    "was run, and if it lost one of them, the fit was started from the earlier strategies instead."
)


@dataclass(frozen=True, eq=False)
class Earlier:
    """The strategies of a study that had the `known` attempts of this one."""

    found: Strategies
    known: np.ndarray


@dataclass(frozen=True, eq=False)
class Game:
    """All that finding strategies needs. `holdout` marks students, in the order of their codes."""

    attempts: Attempts
    holdout: np.ndarray
    settings: Settings
    left_out: Mapping[str, str]
    telling: Sequence[Sequence[str]] = ()
    earlier: Earlier | None = None

    def seed(self, name: str) -> int:
        return task_seed(self.settings.seed, "strategies", name)


def find_strategies(game: Game) -> Strategies:
    """Learn from the training students alone, then give every attempt a strategy."""
    attempts, settings = game.attempts, game.settings
    if settings.max_strategies < 2:
        return Strategies()
    if game.earlier and game.earlier.known.all():
        same = scored(game.earlier.found, attempts, game.telling)
        return with_ranks(same, attempts, game.holdout)
    training = attempts.table[~game.holdout[attempts.table["student"].cat.codes]]
    travellers = (training.groupby("student", observed=True)["level"].nunique() > 1).sum()
    if travellers < FEWEST_STUDENTS:
        return Strategies(
            f"Strategies cannot be followed: {count(travellers, 'student')} to learn from played "
            f"more than one level, and it takes {FEWEST_STUDENTS}."
        )
    usable = [v for v in attempts.variables if v.in_strategies and v.name not in game.left_out]
    tried = [_Trial(game, [variable.name for variable in usable])]
    if not len(tried[0].panel.cell):
        return Strategies("Strategies cannot be followed: no variable varies between attempts.")
    p_value = tried[0].search.persistence_p()
    if p_value > persistence.ALPHA and not settings.strategies:
        reason = (
            f"{NONE_LASTS}: students are no more like themselves from level to level than when "
            f"each level's attempts are dealt to others ({p_text(p_value)})."
        )
        return Strategies(reason, p_value)
    tried = _without_idle_extras(tried[0])
    for trial in tried:
        trial.choose()
    error = np.sqrt(sum(trial.lasting.var() * len(trial.lasting) for trial in tried))
    rise = tried[-1].lasting.sum() - tried[0].lasting.sum()
    best = tried[-1] if rise > _ORDER_ERRORS * error else tried[0]
    return best.strategies(p_value)


def _without_idle_extras(whole: "_Trial") -> list["_Trial"]:
    """Return the search without orders of actions, and one with them if some of those last."""
    attempts = whole.game.attempts
    variables = [attempts.variables[attempts.columns[name]] for name in whole.variables]
    extra = np.array([v.left_out == FOR_STRATEGIES and v.kind != "count" for v in variables])
    kept = ~extra
    kept[lasting_extras(whole.search.starts, extra)] = True
    useful = [variable for variable, keep in zip(variables, kept, strict=True) if keep]
    sets = ([v.name for v in useful if not v.of_order], [v.name for v in useful])
    trials = [
        whole if names == whole.variables else _Trial(whole.game, names)
        for names in dict.fromkeys(map(tuple, sets))
        if names
    ]
    return [trial for trial in trials if len(trial.panel.cell)] or [whole]


def scored(frozen: Strategies, attempts: Attempts, telling: Sequence[Sequence[str]]) -> Strategies:
    """Give other students' attempts the frozen strategies. Variables and levels go by name."""
    if not frozen.k or frozen.questions is None:
        return frozen
    panel = _panel(attempts, frozen.variables, frozen.levels, frozen.questions)
    found = _associations(frozen.model, frozen.questions, panel, attempts, telling)
    return replace(
        frozen, members=_members(frozen.model, frozen.questions, panel), associations=found
    )


def members_of(found: Strategies, attempts: Attempts) -> Members:
    """Decode attempts under the model in use."""
    assert found.questions
    panel = _panel(attempts, found.variables, found.levels, found.questions)
    return _members(found.model, found.questions, panel)


class _Trial:
    """The search with one set of variables."""

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        attempts, self.game = game.attempts, game
        rows = np.flatnonzero(~game.holdout[attempts.table["student"].cat.codes])
        values = attempts.values[rows]
        # What only holdout students did or played, and the order that they suggest, plays no part.
        seen = {attempts.variables[j].name for j in np.unique(values.indices[abs(values.data) > 0])}
        self.variables = tuple(name for name in names if name in seen)
        self.levels = _training_levels(attempts, rows)
        columns = [attempts.columns[name] for name in self.variables]
        level = _level_numbers(attempts, self.levels)[rows]
        variables = [attempts.variables[j] for j in columns]
        self.questions = find_questions(values[:, columns], variables, level, len(self.levels))
        self.everyone = _panel(attempts, self.variables, self.levels, self.questions)
        training = np.flatnonzero(~game.holdout)
        self.students = training[self.everyone.of(training).own_order()]
        self.panel = self.everyone.of(self.students)
        if len(self.panel.cell):
            self.search = Search(self.panel, self.questions, game.seed("search"))

    def choose(self) -> None:
        self.chosen, self.verdicts = choose(self.search, self.game.settings.max_strategies)
        self.lasting = self.search.at(self.chosen).lasting()

    def strategies(self, p_value: float) -> Strategies:
        game, questions = self.game, self.questions
        before = self._before()
        k = self._carry_on(before) if before else game.settings.strategies or self.chosen
        self.search.at(k)
        held = self.everyone.of(np.flatnonzero(game.holdout)) if game.holdout.any() else None
        fits, verdicts = [], [*self.verdicts, *["not tried by the rule"] * len(self.search.fits)]
        for found, verdict in zip(self.search.fits, verdicts, strict=False):
            fit = finished(found, self.panel, roughly=found.k not in (k, self.chosen))
            order = before.matched(fit)[0] if before and fit.k == k else _in_order_of_play(fit)
            gain = float(found.lasting().sum() / len(found.panel.pattern))
            fits.append(_figures(fit, fit.model().reordered(order), gain, held, verdict))
            if fit.k == k:
                used, used_order = fit, order
        result = Strategies(
            "", p_value, self.variables, self.levels, questions, tuple(fits), self.chosen
        )
        if k == 1:
            by_rule = (
                f"{NONE_LASTS}: no two strategies foretell a student's next level better than one."
            )
            return replace(
                result, reason=by_rule if self.chosen == 1 else "Strategies are turned off."
            )
        model = fits[k - 1].model
        again = resample(used, game.seed("resample"))
        both = (slice(None), used_order[:, None], used_order)
        members = _members(model, questions, self.everyone)
        passed = p_value <= persistence.ALPHA
        result = replace(
            result,
            reason=_CARRIED if before else self._reason(k),
            carried=bool(before),
            strategies=judge(
                fits[k - 1], questions, self.panel, held, again.stability[used_order], passed
            ),
            members=members,
            low=again.low[both],
            high=again.high[both],
            associations=_associations(
                model, questions, self.everyone, game.attempts, game.telling
            ),
        )
        return with_ranks(result, game.attempts, game.holdout)

    def _before(self) -> Before | None:
        """What the earlier strategies, if any, make of the training students' attempts."""
        if (earlier := self.game.earlier) is None:
            return None
        rows = spans(self.everyone.starts, self.students)[1]
        chances = members_of(earlier.found, self.game.attempts).chances[rows].astype(float)
        known = earlier.known[rows]
        return Before(earlier.found.model, self.panel, chances, known) if known.any() else None

    def _carry_on(self, before: Before) -> int:
        """Return a k whose fit has all the earlier strategies. More play may have added to them."""
        least = before.model.k
        for k in range(max(self.game.settings.strategies or self.chosen, least), least - 1, -1):
            fit = finished(self.search.at(k), self.panel, roughly=True)
            if before.matched(fit)[1] >= (KEPT if k == least else KEPT_IF_SPLIT):
                return k
        self.search.fits[least - 1] = before.carried(self.questions, self.search.loads)
        return least

    def _reason(self, k: int) -> str:
        if k != self.chosen:
            ruled = count(self.chosen, "strategy", "strategies") if self.chosen > 1 else "none"
            return f"The number of strategies was set by the user; the rule chooses {ruled}."
        return (
            f"{k} strategies hold what lasts from level to level: a further one would have to add "
            f"{WORTHWHILE:.1%} to that, by more than chance, and last itself."
        )


def _training_levels(attempts: Attempts, rows: np.ndarray) -> tuple[str, ...]:
    """The levels that training students played, by when they usually did."""
    table = attempts.table.iloc[rows]
    turn = table.drop_duplicates(["student", "level"]).groupby("student", observed=True).cumcount()
    usual = turn.groupby(table["level"].astype(str)).mean().round(9)
    return tuple(usual.sort_values(kind="stable").index)


def _level_numbers(attempts: Attempts, levels: Sequence[str]) -> np.ndarray:
    place = {name: number for number, name in enumerate(levels)}
    numbers = np.array([place.get(name, len(levels)) for name in attempts.levels], np.int64)
    return numbers[attempts.table["level"].cat.codes]


def _panel(
    attempts: Attempts, variables: Sequence[str], levels: Sequence[str], questions: Questions
) -> Panel:
    student, level = (attempts.table[name].cat.codes.to_numpy() for name in ("student", "level"))
    retry = np.append(False, (np.diff(student) == 0) & (np.diff(level) == 0))
    starts = np.searchsorted(student, np.arange(int(student.max()) + 2))
    values, trials = attempts.on(variables)
    return make_panel(questions, values, trials, starts, _level_numbers(attempts, levels), retry)


def _in_order_of_play(fit: Fit) -> np.ndarray:
    """Number strategies by how early in a student's play they come, whatever their outcomes."""
    panel, student = fit.panel, fit.panel.student
    turn = (np.arange(len(student)) - panel.starts[student] + 0.5) / np.diff(panel.starts)[student]
    return np.argsort(turn @ fit.members / (fit.members.sum(axis=0) + 1e-9), kind="stable")


def _figures(fit: Fit, model: Model, gain: float, held: Panel | None, verdict: str) -> StrategyFit:
    panel, questions = fit.panel, fit.questions
    decoded, n = decode(model, questions, panel), len(panel.pattern)
    entropy = 1 - entr(decoded.members).sum() / (n * np.log(model.k)) if model.k > 1 else np.nan
    held_out = afresh = np.nan
    if held is not None:
        scorer, fixed = scorer_for(model, questions, held), constant(questions, held)
        shares = row_shares(
            np.array([decoded.members[panel.step == s].sum(axis=0) + 1e-9 for s in (0, 1)])
        )
        anew = (
            np.log((scorer.emitted[:, : model.k] * shares[held.retry]).sum(axis=1)) + scorer.scale
        )
        held_out = (scorer.log_chance.sum() + fixed) / len(held.pattern)
        afresh = (anew[held.pattern].sum() + fixed) / len(held.pattern)
    likelihood = decoded.log_chance.sum() + constant(questions, panel)
    return StrategyFit(
        model=model,
        attempts=n,
        log_likelihood=float(likelihood),
        parameters=fit.parameters(),
        entropy=float(entropy),
        gain=gain,
        held_out=float(held_out),
        held_out_afresh=float(afresh),
        shares=decoded.members[panel.step == NEW_LEVEL].mean(axis=0),
        verdict=verdict,
    )


def _members(model: Model, questions: Questions, panel: Panel) -> Members:
    decoded = decode(model, questions, panel)
    so_far, sure = decoded.so_far.argmax(axis=1), decoded.so_far.max(axis=1)
    return Members(
        decoded.members.astype(np.float32), so_far.astype(np.int8), sure.astype(np.float32)
    )


def _associations(
    model: Model,
    questions: Questions,
    panel: Panel,
    attempts: Attempts,
    telling: Sequence[Sequence[str]],
) -> tuple[Association, ...]:
    """Test all students, or as many of a very large study as `_MOST_TESTED` allows."""
    order = panel.own_order()
    order = order[
        np.diff(panel.starts)[order].cumsum() <= max(_MOST_TESTED, np.diff(panel.starts).max())
    ]
    rows = spans(panel.starts, order)[1]
    return associations(model, questions, panel.of(order), covariates(attempts, rows, telling))
