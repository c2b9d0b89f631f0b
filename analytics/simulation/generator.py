"""Simulated 0/1 data with known clusters, after Fossey (2017), Chapters 3 and 4."""

from dataclasses import astuple, dataclass
from itertools import product
from numbers import Integral, Real

import numpy as np

from analytics.errors import InputError
from analytics.tasks import task_seed
from analytics.validity import kappa

OUTLIER = -1
MOST_CLUSTERS = 100
MOST_ROWS = 20_000
MOST_VARIABLES = 5_000
MOST_VALUES = 20_000_000
"""Rows times variables. The dissertation's largest cell has 2,450,000."""


def check_number(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    kind = Integral if whole else Real
    if isinstance(value, bool) or not isinstance(value, kind) or not low <= float(value) <= high:
        noun = "whole number" if whole else "number"
        raise InputError(f"{name} must be a {noun} from {low:,} to {high:,}, not {value!r}.")


def _check_size(rows: float, variables: int) -> None:
    if rows > MOST_ROWS or rows * variables > MOST_VALUES:
        raise InputError(
            f"A data set of {rows:,.0f} rows and {variables:,} variables is past the limit of "
            f"{MOST_ROWS:,} rows and {MOST_VALUES:,} values. Ask for fewer or smaller clusters."
        )


@dataclass(frozen=True, eq=False)
class DataSet:
    """`X` (rows x variables, 0/1), each row's cluster or OUTLIER, and what generated them."""

    X: np.ndarray
    truth: np.ndarray
    rates: np.ndarray
    shares: np.ndarray

    def recovery(self, labels: np.ndarray) -> float:
        """Return kappa with the truth. Outliers have no right answer, so they are not scored."""
        scored = self.truth != OUTLIER
        return kappa(np.asarray(labels)[scored], self.truth[scored])

    def best_labels(self) -> np.ndarray:
        """Return each row's most probable cluster, given the true rates and shares."""
        rates = self.rates.clip(1e-12, 1 - 1e-12)
        on, off = np.log(rates), np.log1p(-rates)
        # einsum, not BLAS, whose rounding can differ between machines and break ties differently
        scores = np.einsum("ij,cj->ic", self.X.astype(np.float64), on - off)
        return (scores + off.sum(axis=1) + np.log(self.shares)).round(9).argmax(axis=1)

    def ceiling(self) -> float:
        """Return the kappa of `best_labels`, which no algorithm can expect to beat."""
        return self.recovery(self.best_labels())

    def rmsd(self) -> float:
        """Return the root mean square distance of the clusters' rates from their mean."""
        return float(np.sqrt(self.rates.var(axis=0).sum()))


@dataclass(frozen=True)
class Cell:
    """Conditions under which every data set draws its own sizes and relevant variables.

    Each of the k clusters has `relevant` variables at rate `p` (or a number drawn evenly from
    `relevant` to `most_relevant`), picked from `variables` (by default 20 k). The rest are at
    `base_rate`. `outliers` adds that share of rows, each with relevant variables of its own.
    """

    k: int
    mean_size: int = 50
    size_variance: float = 9
    p: float = 0.6
    relevant: int = 20
    most_relevant: int = 0
    variables: int = 0
    base_rate: float = 0.05
    outliers: float = 0.0

    def __post_init__(self) -> None:
        check_number("k", self.k, 2, MOST_CLUSTERS, whole=True)
        check_number("mean_size", self.mean_size, 2, MOST_ROWS, whole=True)
        check_number("size_variance", self.size_variance, 0, self.mean_size**2)
        check_number("p", self.p, 0, 1)
        check_number("base_rate", self.base_rate, 0, 1)
        check_number("outliers", self.outliers, 0, 0.5)
        self._settle("variables", self.variables or 20 * self.k)
        self._settle("most_relevant", self.most_relevant or self.relevant)
        check_number("variables", self.variables, 1, MOST_VARIABLES, whole=True)
        check_number("relevant", self.relevant, 1, self.variables, whole=True)
        check_number("most_relevant", self.most_relevant, self.relevant, self.variables, whole=True)
        _check_size(self.rows, self.variables)
        # One spelling for each value, since the seeds are made from their text.
        for name, kind in self.__annotations__.items():
            self._settle(name, kind(getattr(self, name)))

    def _settle(self, name: str, value: float) -> None:
        object.__setattr__(self, name, value)

    @property
    def rows(self) -> int:
        """The expected number of rows."""
        return round(self.k * self.mean_size * (1 + self.outliers))

    @property
    def name(self) -> str:
        spread = f" to {self.most_relevant}" * (self.most_relevant > self.relevant)
        parts = [f"k = {self.k}", f"N({self.mean_size}, {self.size_variance:g})", f"p = {self.p:g}"]
        parts += [f"{self.relevant}{spread} relevant"] * bool(spread or self.relevant != 20)
        parts += [f"{self.variables} variables"] * (self.variables != 20 * self.k)
        parts += [f"base rate {self.base_rate:g}"] * (self.base_rate != 0.05)
        parts += [f"{100 * self.outliers:g}% outliers"] * (self.outliers > 0)
        return ", ".join(parts)

    def draw(self, rng: np.random.Generator) -> DataSet:
        sizes = np.maximum(rng.normal(self.mean_size, self.size_variance**0.5, self.k).round(), 1)
        n, shares = int(sizes.sum()), sizes / sizes.sum()
        rates = self._rates(self.k, rng)
        truth = rng.choice(self.k, n, p=shares)
        strays = self._rates(round(self.outliers * n), rng)
        X = _responses(np.concatenate([rates[truth], strays], dtype=np.float32), rng)
        return DataSet(X, np.append(truth, np.full(len(strays), OUTLIER)), rates, shares)

    def _rates(self, n: int, rng: np.random.Generator) -> np.ndarray:
        rates = np.full((n, self.variables), self.base_rate)
        counts = rng.integers(self.relevant, self.most_relevant + 1, n)
        for row, count in zip(rates, counts, strict=True):
            row[rng.choice(self.variables, count, replace=False)] = self.p
        return rates


@dataclass(frozen=True)
class Population:
    """Clusters with given `rates` (clusters x variables) and `sizes`.

    With `exact`, every data set has just these sizes; otherwise they are its expected sizes.
    """

    name: str
    rates: tuple[tuple[float, ...], ...]
    sizes: tuple[float, ...]
    exact: bool = True

    def __post_init__(self) -> None:
        check_number("The number of clusters", self.k, 2, MOST_CLUSTERS)
        if len(self.rates) != self.k or len({len(row) for row in self.rates}) != 1:
            raise InputError("Give each cluster one size and one rate for every variable.")
        check_number("The number of variables", self.variables, 1, MOST_VARIABLES)
        rates, sizes = np.array(self.rates, dtype=float), np.array(self.sizes, dtype=float)
        if not (((rates >= 0) & (rates <= 1)).all() and (sizes > 0).all()):
            raise InputError("Rates must lie from 0 to 1, and sizes above 0.")
        if self.exact and (sizes % 1).any():
            raise InputError("Exact sizes must be whole numbers.")
        _check_size(sizes.sum(), self.variables)
        object.__setattr__(self, "rates", tuple(map(tuple, rates.tolist())))
        object.__setattr__(self, "sizes", tuple(sizes.tolist()))

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def rows(self) -> int:
        return max(round(sum(self.sizes)), 1)

    @property
    def variables(self) -> int:
        return len(self.rates[0])

    def draw(self, rng: np.random.Generator) -> DataSet:
        rates, sizes = np.array(self.rates), np.array(self.sizes)
        shares = sizes / sizes.sum()
        if self.exact:
            truth = np.repeat(np.arange(self.k), sizes.astype(np.int64))
        else:
            truth = rng.choice(self.k, self.rows, p=shares)
        return DataSet(_responses(rates[truth], rng), truth, rates, shares)


def _responses(rates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(rates.shape, dtype=np.float32) < rates).view(np.uint8)


def generate(cell: Cell | Population, seed: int = 0, replicate: int = 0) -> DataSet:
    """Return one data set. It depends on the three arguments alone."""
    return cell.draw(np.random.default_rng(task_seed(seed, "data", *astuple(cell), replicate)))


CELLS = tuple(Cell(*c) for c in product((4, 10, 20, 35), (50, 100), (9, 100), (0.3, 0.6, 0.9)))
"""The 48 cells of Table 17, in the order of Table 20."""

S1 = Population("S1", ((0.9, 0.05, 0.05), (0.05, 0.9, 0.05), (0.05, 0.05, 0.9)), (15, 15, 20))
S2 = Population(
    "S2",
    (
        (0.9, 0.5, 0.05, 0.05, 0.05, 0.05),
        (0.05, 0.05, 0.9, 0.5, 0.05, 0.05),
        (0.05, 0.05, 0.05, 0.05, 0.9, 0.5),
    ),
    (15, 15, 20),
)
