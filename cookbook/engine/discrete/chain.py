"""What inference over a sequence works on: a model, with what was seen and done filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.bayes import as_distribution, as_weights
from cookbook.engine.probability import Array, log


@dataclass(frozen=True)
class Chain:
    """Hidden states in a row, each with its evidence. Build one with `chain_of` or `hidden_markov`.

    Attributes:
        D: For each factor, the prior over its first state.
        B: For each factor, `B[next, previous, action]`.
        log_likelihoods: For each modality, ln P(what was seen | s) as `[..., step, s1, s2, ...]`.
            A factor that the modality ignores has an axis of length 1; a missing observation is 0.
        actions: `[..., move, factor]`. Move t leads from step t to step t + 1.
    """

    D: Sequence[Array]
    B: Sequence[Array]
    log_likelihoods: Sequence[Array]
    actions: Array

    @property
    def states(self) -> tuple[int, ...]:
        return tuple(len(D) for D in self.D)

    @cached_property
    def steps(self) -> int:
        return self.actions.shape[-2] + 1

    @cached_property
    def batch(self) -> tuple[int, ...]:
        seen = (table.shape[: -len(self.D) - 1] for table in self.log_likelihoods)
        return np.broadcast_shapes(self.actions.shape[:-2], *seen)

    @cached_property
    def _log_B(self) -> list[Array]:
        return [log(np.moveaxis(B, -1, 0).copy()) for B in self.B]

    def log_transitions(self, move: int) -> list[Array]:
        """For each factor, ln B[..., next, previous] under the action of this move."""
        return [log_B[self.actions[..., move, f]] for f, log_B in enumerate(self._log_B)]

    def log_likelihood(self) -> Array:
        """All the modalities together, as a new array `[..., step, s1, s2, ...]`."""
        return sum(self.log_likelihoods, np.zeros((*self.batch, self.steps, *self.states)))


def hidden_markov(D: ArrayLike, B: ArrayLike, likelihoods: ArrayLike) -> Chain:
    """A chain of one factor and no actions, from `B[next, previous]` and `likelihoods[..., t, s]`.

    With outcomes `seen[..., t]`, the likelihoods are `A[seen]`. A row of ones is a missing outcome.
    """
    D, B = as_distribution("D", D), as_distribution("each column of B", B, axis=0)
    likelihoods = as_weights("the likelihoods", likelihoods)
    n = len(D)
    if D.ndim != 1 or B.shape != (n, n) or likelihoods.ndim < 2 or likelihoods.shape[-1] != n:
        raise ValueError(
            "D[s], B[next, previous] and likelihoods[..., step, s] must agree on the states, "
            f"but their shapes are {D.shape}, {B.shape} and {likelihoods.shape}"
        )
    if not likelihoods.size:
        raise ValueError("a sequence needs at least one step")
    actions = np.zeros((likelihoods.shape[-2] - 1, 1), dtype=int)
    return Chain([D], [B[..., None]], [log(likelihoods)], actions)
