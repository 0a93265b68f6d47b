"""The parts of G, and the weights that make them from the columns of a prediction."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cookbook.engine.discrete import efe
from cookbook.engine.discrete._joint import Blocks
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array

# The last axis of `Lookahead.parts`. The first six are the arguments of `efe.split`.
PARTS = range(8)
ENTROPY, AMBIGUITY, PRAGMATIC, NOVELTY, STATE_VALUE, STATE_ENTROPY, BAD_OUTCOME, BAD_STATE = PARTS


def join(arrays: Sequence[Array], axis: int) -> Array:
    """Concatenate, where only some of the arrays may have an axis of agents."""
    lead = max((x.shape[:axis] for x in arrays), key=len)
    full = [
        x if x.shape[:axis] == lead else np.broadcast_to(x, lead + x.shape[axis:]) for x in arrays
    ]
    return np.concatenate(full, axis=axis)


class Objective:
    """How the columns of a prediction add up to G. Learning does not change it.

    A forbidden outcome or state is kept out of the sums, and its probability is counted apart.
    """

    def __init__(self, model: Model, blocks: Blocks, weights: Mapping[str, Any]) -> None:
        self.model = model
        homes = [blocks.holding(factors) for factors in model.A_dependencies]
        self.valued = [f for f, x in enumerate(model.state_log_C) if x is not None]
        self.groups = {home: [m for m, h in enumerate(homes) if h == home] for home in homes}
        for f in self.valued:
            self.groups.setdefault(blocks.holding([f]), [])
        self.outcomes = sum(model.outcomes.sizes)
        unit = np.eye(len(PARTS))[: STATE_ENTROPY + 1]
        by_agent = {name: np.asarray(weight)[..., None] for name, weight in weights.items()}
        self.coefficients = efe.total(efe.split(*unit), by_agent) + np.zeros(len(PARTS))
        self.barring = np.zeros_like(self.coefficients)
        self.barring[..., [BAD_OUTCOME, BAD_STATE]] = (
            self.coefficients[..., [PRAGMATIC, STATE_VALUE]] < 0
        )
        wanted = [*model.log_C, *(x for x in model.state_log_C if x is not None)]
        self.forbids = any(np.isinf(x).any() for x in wanted)
        self.entropy_weight = None
        if (self.coefficients[..., ENTROPY] != -1).any():
            self.entropy_weight = -self.coefficients[..., ENTROPY]
        self.needs_states = bool(self.valued and self.coefficients[..., STATE_ENTROPY].any())
        self.learns = any(x is not None for x in model.a + model.b)
        self.state_rows = self._state_rows()
        self.extras = [AMBIGUITY] + [NOVELTY] * self.learns
        self.first_state_column = self.outcomes + len(self.extras)
        self._weights: dict[int, tuple[Array, Array]] = {}

    def _state_rows(self) -> dict[int, Array]:
        """For each factor with preferences, their values and then what they forbid, by time."""
        steps = range(self.model.preference_steps or 1) if self.valued else ()
        by_time: list[Any] = [self.model.preferences_at(time)[1] for time in steps]
        if all(np.array_equal(x[f], by_time[0][f]) for x in by_time for f in self.valued):
            by_time = by_time[:1]
        self.state_steps = len(by_time)
        rows = {f: np.stack([x[f] for x in by_time], axis=-2) for f in self.valued}
        return {f: join([np.nan_to_num(x, neginf=0), np.isinf(x)], -2) for f, x in rows.items()}

    def weights(self, time: int) -> tuple[Array, Array]:
        """From columns to parts, `[column, part]`, and from columns to G, `[column]`."""
        time = time if self.model.preference_steps else 0
        if time not in self._weights:
            log_C = self.model.preferences_at(time)[0]
            wanted = join([log_C[m] for group in self.groups.values() for m in group], -1)
            columns = self.first_state_column + 2 * self.state_steps
            W = np.zeros((*wanted.shape[:-1], columns, len(PARTS)))
            W[..., : self.outcomes, PRAGMATIC] = np.nan_to_num(wanted, neginf=0)
            W[..., : self.outcomes, BAD_OUTCOME] = np.isinf(wanted)
            W[..., range(self.outcomes, self.first_state_column), self.extras] = 1
            if self.valued:
                now = self.first_state_column + min(time, self.state_steps - 1)
                W[..., [now, now + self.state_steps], [STATE_VALUE, BAD_STATE]] = 1
            if len(self._weights) > 64:
                self._weights.clear()
            self._weights[time] = W, np.vecdot(W, self.coefficients[..., None, :])
        return self._weights[time]
