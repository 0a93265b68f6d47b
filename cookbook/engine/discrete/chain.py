"""What inference over a sequence works on: a model, with what was seen and done filled in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.checks import as_distribution, as_weights
from cookbook.engine.discrete._reading import Variables, certain_part, is_soft, never_moves
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.perception import soft_log_likelihood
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
        B_dependencies: As in `Model`. By default, each factor depends on itself alone.
        still: Factors whose B is known to leave every state as it is.
    """

    D: Sequence[Array]
    B: Sequence[Array]
    log_likelihoods: Sequence[Array]
    actions: Array
    B_dependencies: Sequence[Sequence[int]] = ()
    still: Collection[int] = ()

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
    def parents(self) -> Sequence[Sequence[int]]:
        """For each factor, the factors whose previous states its B has axes for."""
        return self.B_dependencies or [[f] for f in range(len(self.D))]

    def transition(self, factor: int, move: int) -> Array:
        """One factor's `B[..., next, previous]` under the action of this move."""
        return np.moveaxis(self.B[factor], -1, 0)[self.actions[..., move, factor][()]]

    def log_likelihood(self) -> Array:
        """All the modalities together, as a new array `[..., step, s1, s2, ...]`."""
        total = np.zeros((*self.batch, self.steps, *self.states))
        for table in self.log_likelihoods:
            total += table
        return total


def chain_of(
    model: Model,
    observations: Sequence[Any] | Array,
    actions: Any = None,
    *,
    batch: int | None = None,
) -> Chain:
    """The chain for one recorded sequence, or for a batch of them.

    Args:
        model: The generative model. Counts are read as their means.
        observations: For each step, what `Agent.perceive` takes: an outcome for each modality, by
            index or name, with None for one that is missing.
        actions: For each move between two steps, what `Agent.act` takes. A model with no choice of
            action needs none.
        batch: The number of sequences, where a step's outcomes or actions are given for each.
    """
    if model.batch is not None:
        raise ValueError("a chain takes one model, but this one has PerAgent arrays")
    if not (steps := len(observations)):
        raise ValueError("a sequence needs at least one step")
    if actions is None and (steps == 1 or max(model.actions.sizes) == 1):
        actions = [[0] * len(model.actions)] * (steps - 1)
    if actions is None or len(actions) != steps - 1:
        given = "none" if actions is None else len(actions)
        raise ValueError(f"{steps} observations need {steps - 1} actions between them, not {given}")
    lead = () if batch is None else (checks.whole_number("batch", batch, 1),)
    seen = _read(model.outcomes, observations, batch, optional=True)
    certain, tables = _table(seen, lead, len(model.outcomes)), []
    for m, (A, parents) in enumerate(zip(model.A, model.A_dependencies, strict=True)):
        shape = [n if f in parents else 1 for f, n in enumerate(model.states.sizes)]
        log_A = log(A).transpose(0, *(1 + np.argsort(parents))).reshape(len(A), -1)
        log_A = np.concatenate([log_A, np.zeros_like(log_A[:1])])  # MISSING is the last row
        table = log_A[certain[..., m]]
        for t in (t for t, step in enumerate(seen) if is_soft(step[m])):
            table[..., t, :] = soft_log_likelihood(log_A, seen[t][m])
        tables.append(table.reshape(*lead, steps, *shape))
    taken = _table(_read(model.actions, actions, batch, optional=False), lead, len(model.actions))
    taken = np.moveaxis(model.factor_actions(np.moveaxis(taken, -1, 0)), 0, -1)
    B = [model.by_joint_action(f, x) for f, x in enumerate(model.B)]
    return Chain(model.D, B, tables, taken, model.B_dependencies, model.still)


def _read(variables: Variables, steps: Any, batch: int | None, *, optional: bool) -> list[Any]:
    """Each step's values, checked."""
    found = []
    for t, given in enumerate(steps):
        try:
            found.append(variables.read(given, batch, optional=optional))
        except ValueError as error:
            raise ValueError(f"at step {t}: {error}") from None
    return found


def _table(steps: Sequence[Any], lead: tuple[int, ...], count: int) -> Array:
    """Their indices, as `[..., step, variable]`."""
    indices = np.empty((*lead, len(steps), count), dtype=np.intp)
    for t, step in enumerate(steps):
        indices[..., t, :] = certain_part(step)
    return indices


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
    still = [0] if never_moves(B[..., None]) else []
    return Chain([D], [B[..., None]], [log(likelihoods)], actions, still=still)
