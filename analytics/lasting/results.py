"""What is found about strategies. A study stores these as they are."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Model:
    """All that scoring needs, for k strategies.

    `rates` is cells x k, and `variance` questions x k. `first` has each strategy's chance at a
    student's first attempt. `moves` and `lapses` are k x k for a new level and then for a retry:
    from one attempt's strategy to the next one's, and from the strategy held to the one played.
    Without `lapses`, a strategy is always played as itself.
    """

    rates: np.ndarray
    variance: np.ndarray
    first: np.ndarray
    moves: np.ndarray
    lapses: np.ndarray | None = None

    @property
    def k(self) -> int:
        return len(self.first)

    def reordered(self, order: np.ndarray) -> "Model":
        both = (slice(None), order[:, None], order)
        lapses = None if self.lapses is None else self.lapses[both]
        rates, variance = self.rates[:, order], self.variance[:, order]
        return Model(rates, variance, self.first[order], self.moves[both], lapses)
