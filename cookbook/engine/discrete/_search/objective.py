"""What an agent wants, laid out for `Lookahead`. It is worked out once."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import Blocks
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.policies import Policies
from cookbook.engine.probability import Array, log

MAX_FOLDED = 2**22  # entries in A under every move

Factors = tuple[int, ...]


class Wanted(NamedTuple):
    """Preferences as `[time, agent, move, value]`, with one time where they do not change.

    What is forbidden is kept out of `log_C`, so that G stays finite, and is counted apart.
    """

    log_C: Array
    forbidden: Array  # 1 for each value that is forbidden, else 0


def join(arrays: Sequence[Array], axis: int) -> Array:
    """Concatenate along an axis counted from the end, broadcasting the axes before it."""
    if len(leads := {x.shape[:axis] for x in arrays}) > 1:
        lead = np.broadcast_shapes(*leads)
        arrays = [np.broadcast_to(x, lead + x.shape[axis:]) for x in arrays]
    return np.concatenate(arrays, axis=axis)


def for_moves(array: Array, own_axes: int) -> Array:
    """If an array is per agent, put an axis after the agent's that broadcasts over moves."""
    return array[:, None] if array.ndim > own_axes else array


def _wanted(by_time: Sequence[Array]) -> Wanted:
    log_C = np.moveaxis(for_moves(join(by_time, -1), 2), -2, 0)
    return Wanted(np.where(log_C > -np.inf, log_C, 0.0), 1.0 * np.isinf(log_C))


class Objective:
    """The preferences and weights of G, and how its modalities are grouped.

    Attributes:
        groups: The modalities that are scored together, under the factors that they depend on.
        folds: Whether B is multiplied into A ahead of time, which suits a small fixed model.
        shares_tree: Whether agents differ only in their beliefs, and so can share one tree.
        shares_predictions: Whether they differ at most in their preferred outcomes too.
    """

    def __init__(
        self, model: Model, blocks: Blocks, policies: Policies, weights: Mapping[str, Any] | None
    ) -> None:
        self.model, self.blocks, self.policies = model, blocks, policies
        self.learns = any(x is not None for x in model.a + model.b)
        self.changes = self.learns or any(c is not None for c in model.c)
        self._set_groups()
        self._log_C, state_log_C = model.preferences_by_time()
        self.outcomes = [_wanted([self._log_C[m] for m in group]) for group in self.groups.values()]
        self.states = {(f,): _wanted([x]) for f, x in enumerate(state_log_C) if x is not None}
        self.needed = [*self.groups, *self.states]
        self.forbids = any(x.forbidden.any() for x in [*self.outcomes, *self.states.values()])
        self._set_weights(weights)
        differ = model.per_agent - {"D", "d", "E", "e"}
        alike = not self.changes and self.coefficients.ndim == 1
        self.shares_tree = alike and not differ
        self.shares_predictions = alike and differ <= {"C", "log_C"}

    def preferring(self, C: Mapping[int, Array], lead: int) -> "Objective":
        """A copy with some modalities' learned preferences, `[agent, outcome, time]`."""
        log_C, steps, own = list(self._log_C), self.model.preference_steps, copy(self)
        for m, p in C.items():
            log_C[m] = log(p[..., None] if p.ndim == lead + 1 else p[..., :steps]).mT
        own.outcomes = [_wanted([log_C[m] for m in group]) for group in self.groups.values()]
        return own

    def _set_groups(self) -> None:
        model, blocks = self.model, self.blocks
        own_arrays = model.per_agent & {"A", "B", "a", "b"}
        agents = model.batch if model.batch and own_arrays else 1
        entries = agents * sum(model.outcomes.sizes) * blocks.count(blocks.factors[0])
        together = len(blocks) == 1 and entries <= MAX_FOLDED
        moves = len(self.policies.moves)
        self.folds = together and not self.changes and entries * moves <= MAX_FOLDED
        self.groups: dict[Factors, list[int]] = {}
        for m, parents in enumerate(model.A_dependencies):
            self.groups.setdefault(blocks.factors[0] if together else parents, []).append(m)

    def _set_weights(self, weights: Mapping[str, Any] | None) -> None:
        self.weights = None
        if weights is not None:
            # Ambiguity is there even at no weight, so that G is an array whatever else is chosen.
            by_agent = {name: x[:, None] if np.ndim(x) else x for name, x in weights.items()}
            self.weights = {"ambiguity": 0.0} | by_agent
        # The same for `Lookahead.parts`: the weight of each in G, and whether it rules a move out.
        parts = len(efe.Terms._fields) + 2
        self.coefficients = efe.total(efe.Terms(*np.eye(parts)[:-2]), self.weights)
        unit = efe.Terms(*np.moveaxis(self.coefficients[..., :-2], -1, 0))
        self.barring = np.zeros_like(self.coefficients)
        self.barring[..., -2] = unit.risk > unit.pragmatic_value
        self.barring[..., -1] = unit.state_risk > unit.state_value
