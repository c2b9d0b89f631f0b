"""The settings of an analysis. Importing this loads nothing heavy."""

from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from analytics.clustering import ALGORITHMS
from analytics.errors import InputError
from analytics.wording import count, listing

RULES = ("evidence", "dbi")


def _setting(default: Any, title: str, help: str, low: float, high: float) -> Any:
    return field(default=default, metadata={"title": title, "help": help, "min": low, "max": high})


@dataclass(frozen=True)
class Settings:
    """How levels are clustered, and strategies followed across them.

    Each field's metadata has a `title` and a `help` sentence; a number's has a `min` and a `max`,
    and a word's has its `choices`.

    Parameters
    ----------
    seed : the same data and seed give the same result.
    algorithms : any of "kmeans", "som", "rock", "latent", "gaussian", "ward" and "bisecting".
    rule : what picks a level's k: "evidence", or "dbi" as in Fossey (2017).
    k_min, k_max : the fewest and the most clusters tried on a level.
    theta : ROCK's similarity for neighbours. None takes the highest that reaches each k.
    min_attempts, min_students, min_variables : a level with fewer in training is skipped.
    rare : a level drops a variable that at most this many attempts have, or lack.
    pattern_share : k stops at this share of a level's distinct patterns.
    min_kappa : the agreement that a solution needs with another algorithm's.
    holdout_share, min_students_for_holdout : the share of students kept out of every fit, in a log
        that has at least so many.
    null_copies, null_alpha : the copies that each level must beat (0 for no check), and at what p.
    resamples : how often students are redrawn to measure a cluster's stability.
    strategies, max_strategies : how many strategies to follow (0 lets the data say), and the most
        that are tried (1 looks for none).

    Examples
    --------
    >>> import analytics as pl
    >>> pl.Settings(rule="dbi", algorithms=("rock", "kmeans")).algorithms
    ('kmeans', 'rock')
    """

    seed: int = _setting(0, "Seed", "The same data and seed give the same result.", 0, 2**53 - 1)
    algorithms: tuple[str, ...] = field(
        default=("kmeans", "som", "rock", "latent"),
        metadata={
            "title": "Algorithms",
            "help": "Their agreement confirms a solution. On a level with numeric variables, "
            "Ward stands in for ROCK.",
        },
    )
    rule: str = field(
        default="evidence",
        metadata={
            "title": "Rule for k",
            "help": "With “evidence”, a latent class model picks k, then DBI and agreement pick "
            "the solution. With “dbi”, they pick both, as in Fossey (2017).",
            "choices": RULES,
        },
    )
    k_min: int = _setting(2, "Smallest k", "The fewest clusters tried on a level.", 2, 100)
    k_max: int = _setting(10, "Largest k", "The most clusters tried on a level.", 2, 100)
    theta: float | None = _setting(
        None,
        "Theta",
        "The similarity at which ROCK calls two attempts neighbours. "
        "Without one, each k takes the highest theta that reaches it.",
        0,
        1,
    )
    min_attempts: int = _setting(
        25, "Fewest attempts", "A level with fewer training attempts is skipped.", 1, 10**9
    )
    min_students: int = _setting(
        15, "Fewest students", "A level with fewer training students is skipped.", 1, 10**9
    )
    min_variables: int = _setting(
        3, "Fewest variables", "A level with fewer usable variables is skipped.", 1, 10**9
    )
    rare: int = _setting(
        5,
        "Rare variables",
        "A variable is dropped on a level where at most this many attempts have it, or lack it.",
        0,
        10**9,
    )
    pattern_share: float = _setting(
        0.5, "Limit on k", "k stops at this share of a level's distinct patterns.", 0.01, 1
    )
    min_kappa: float = _setting(
        0.8, "Least kappa", "The agreement that a solution needs with another algorithm's.", 0, 1
    )
    holdout_share: float = _setting(
        1 / 3, "Holdout share", "The share of students kept out of every fit, to test it.", 0, 0.9
    )
    min_students_for_holdout: int = _setting(
        60, "Fewest students for a holdout", "A log with fewer students has no holdout.", 2, 10**9
    )
    null_copies: int = _setting(
        199,
        "Shuffled copies",
        "How many shuffled copies each level is compared with. 0 turns the check off.",
        0,
        9999,
    )
    null_alpha: float = _setting(
        0.02,
        "Chance level",
        "The share of levels of pure noise that may pass the comparison with shuffled copies.",
        0.0001,
        1,
    )
    resamples: int = _setting(
        20, "Resamples", "How often students are redrawn to measure stability.", 1, 1000
    )
    strategies: int = _setting(
        0, "Strategies", "How many strategies to follow across levels. 0 lets the data say.", 0, 16
    )
    max_strategies: int = _setting(
        8, "Most strategies", "The most strategies that are tried. 1 looks for none.", 1, 16
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if "min" in setting.metadata and not (value is None and setting.default is None):
                object.__setattr__(self, setting.name, _number(setting, value))
        object.__setattr__(self, "algorithms", _algorithms(self.algorithms))
        if not isinstance(self.rule, str) or self.rule not in RULES:
            raise InputError(f"There is no rule {self.rule!r}. Choose from {listing(RULES)}.")
        if self.k_min > self.k_max:
            raise InputError(
                f"The smallest k ({self.k_min}) must not be above the largest ({self.k_max}).",
                hint="The setting k_min is above k_max.",
            )
        if self.null_copies and 1 / (self.null_copies + 1) > self.null_alpha:
            copies = count(self.null_copies, "shuffled copy", "shuffled copies")
            raise InputError(
                f"With {copies} no level could pass at a chance level of {self.null_alpha:g}. "
                "Raise one of them, or ask for 0 copies to turn the check off.",
                hint="The settings are null_copies and null_alpha.",
            )


def _number(setting: Field, value: Any) -> float:
    low, high, whole = setting.metadata["min"], setting.metadata["max"], setting.type is int
    right_kind = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not right_kind or not low <= value <= high:
        raise InputError(
            f"{setting.metadata['title']} must be a {'whole number' if whole else 'number'} "
            f"from {low:,} to {high:,}, not {value!r}.",
            hint=f"The setting is {setting.name}.",
        )
    return int(value) if whole else float(value)


def _algorithms(given: Any) -> tuple[str, ...]:
    """Return the names once each in the registry's order, so that theirs changes no result."""
    names = list(given) if isinstance(given, list | tuple | set) else [given]
    known = listing(ALGORITHMS, most=20)
    for name in names:
        if not isinstance(name, str) or name not in ALGORITHMS:
            raise InputError(f"There is no algorithm {name!r}. Choose from {known}.")
    if not names:
        raise InputError(f"No algorithm is chosen. Choose from {known}.")
    return tuple(name for name in ALGORITHMS if name in names)
