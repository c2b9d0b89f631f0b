"""Exact inference for many students at once, by contracting tensors along an elimination order.

Skills are summed out one by one, in logs so that nothing underflows. That leaves each skill's
distribution given those that go after it, and one pass back gives every marginal.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analytics.errors import InputError

Scope = tuple[int, ...]
MOST_ENTANGLED = 13


class Plan:
    """The order of elimination for factors over `scopes`. `cells` is the memory per student."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        near: dict[int, set[int]] = {}
        for scope in scopes:
            for skill in scope:
                near.setdefault(skill, set()).update(set(scope) - {skill})

        def cost(skill: int) -> tuple[int, int, int]:
            added = sum(b not in near[a] for a, b in combinations(near[skill], 2))
            return added, len(near[skill]), skill

        left: dict[int, set[int]] = {}
        while near:
            if not (small := [skill for skill in near if len(near[skill]) < MOST_ENTANGLED]):
                raise InputError(
                    f"The Q-matrix ties over {MOST_ENTANGLED} skills to each other, too many to "
                    "score exactly. Drop some secondary skills, starting with those from another "
                    "branch of the hierarchy."
                )
            skill = min(small, key=cost)
            left[skill] = near.pop(skill)
            for other in left[skill]:
                near[other] = (near[other] | left[skill]) - {skill, other}
        self._rank = {skill: i for i, skill in enumerate(left)}
        self._cliques = {
            s: (s, *sorted(rest, key=self._rank.__getitem__)) for s, rest in left.items()
        }
        self.cells = sum(3 ** len(clique) for clique in self._cliques.values())

    def posteriors(self, logs: Sequence[np.ndarray], wanted: Sequence[Scope]) -> list[np.ndarray]:
        """Return the posterior over each wanted scope, which must lie within a factor's.

        Each log factor and posterior has an axis per skill of its scope, then one for students.
        """
        waiting: dict[int, list[tuple[Scope, np.ndarray]]] = {skill: [] for skill in self._cliques}
        for scope, factor in zip(self.scopes, logs, strict=True):
            waiting[self._home(scope)].append((scope, factor))
        beliefs = {}
        for skill, clique in self._cliques.items():
            parts = sorted((_spread(*part, clique) for part in waiting.pop(skill)), key=np.size)
            total = sum(parts[1:], parts[0])
            top = total.max(axis=0)
            weights = np.exp(total - top)
            mass = weights.sum(axis=0)
            beliefs[skill] = weights / mass
            if clique[1:]:
                waiting[clique[1]].append((clique[1:], top + np.log(mass)))

        def marginal(scope: Scope) -> np.ndarray:
            clique = self._cliques[self._home(scope)]
            axes = [*map(clique.index, scope), len(clique)]
            return np.einsum(beliefs[clique[0]], range(len(clique) + 1), axes)

        for skill, clique in reversed(self._cliques.items()):
            if clique[1:]:
                beliefs[skill] = beliefs[skill] * marginal(clique[1:])
        return [marginal(scope) for scope in wanted]

    def _home(self, scope: Scope) -> int:
        return min(scope, key=self._rank.__getitem__)


def _spread(scope: Scope, factor: np.ndarray, clique: Scope) -> np.ndarray:
    """Line a factor's axes up with a clique's."""
    ordered = factor.transpose(*np.argsort([clique.index(skill) for skill in scope]), len(scope))
    return np.expand_dims(ordered, [i for i, skill in enumerate(clique) if skill not in scope])
