"""Approximate beliefs about a sequence, by passing messages between its steps (4.13 and B.6).

Both schemes keep one belief for each factor at each step, and never build the joint state. Both
average logs of probabilities, so they read any probability below `floor` as `floor`: where the
model has zeros, F depends on it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete.chain import Chain
from cookbook.engine.probability import Array, entropy, log, log_softmax
from cookbook.engine.trace import emit

FLOOR = 1e-16


class Passes(NamedTuple):
    """The course of message passing. Pass 0 is the flat belief that it starts from."""

    history: list[Array]  # for each factor, [..., pass, step, s]
    F: Array  # [..., pass]: the free energy (B.4)

    @property
    def marginals(self) -> list[Array]:
        """For each factor, the final beliefs, [..., step, s]."""
        return [beliefs[..., -1, :, :] for beliefs in self.history]


class Logs(NamedTuple):
    """A chain's probabilities as floored logs."""

    D: list[Array]  # for each factor, [s]
    B: list[Array]  # for each factor, [action, next, previous]
    A: list[Array]  # for each modality, [..., step, s1, s2, ...]
    actions: Array  # [..., move, factor]

    def transition(self, factor: int, move: int) -> Array:
        return self.B[factor][self.actions[..., move, factor]]


def floored_logs(chain: Chain, floor: float = FLOOR) -> Logs:
    """The logs that the schemes and their free energy read."""
    if not 0 < floor < 1:
        raise ValueError(f"floor must lie between 0 and 1, not {floor}")
    return Logs(
        [log(np.maximum(D, floor)) for D in chain.D],
        [log(np.maximum(np.moveaxis(B, -1, 0), floor)) for B in chain.B],
        [np.maximum(table, log(floor)) for table in chain.log_likelihoods],
        chain.actions,
    )


def average(table: Array, beliefs: Sequence[Array], but: int | None = None) -> Array:
    """The mean of `table[..., s1, s2, ...]` when the states are independent (4.12).

    The state numbered `but` is left free, as the last axis.
    """
    for f, belief in enumerate(beliefs):
        axis = f - len(beliefs)
        if f != but and table.shape[axis] > 1:
            others = tuple(a for a in range(-len(beliefs), 0) if a != axis)
            table = (table * np.expand_dims(belief, others)).sum(axis=axis, keepdims=True)
    return table.squeeze(tuple(f - len(beliefs) for f in range(len(beliefs)) if f != but))


def step_free_energies(beliefs: Sequence[Array], logs: Logs) -> Array:
    """Each step's share of F (4.11), `[..., step]`, less the first step's term for D."""
    F = np.asarray(-sum(map(entropy, beliefs)) - sum(average(A, beliefs) for A in logs.A))
    for f, s in enumerate(beliefs):
        for t in range(1, s.shape[-2]):
            F[..., t] -= average(logs.transition(f, t - 1), [s[..., t, :], s[..., t - 1, :]])
    return F


def policy_free_energy(beliefs: Sequence[Array], logs: Logs) -> Array:
    """F (B.4) of beliefs `[..., step, s]`, one array a factor, under the chain's actions."""
    first = sum(s[..., 0, :] @ log_D for s, log_D in zip(beliefs, logs.D, strict=True))
    return step_free_energies(beliefs, logs).sum(axis=-1) - first


def variational_target(s: Array, seen: Array, logs: Logs, f: int, t: int) -> Array:
    """Where 4.13 sends the log belief about factor f at step t: the sum of three messages."""
    past = np.matvec(logs.transition(f, t - 1), s[..., t - 1, :]) if t else logs.D[f]
    if t == s.shape[-2] - 1:
        return seen + past
    return seen + past + np.vecmat(s[..., t + 1, :], logs.transition(f, t))


def marginal_target(s: Array, seen: Array, logs: Logs, f: int, t: int) -> Array:
    """Where B.6 sends it: past and future count half each, but the last step has only a past."""
    past = log(np.matvec(np.exp(logs.transition(f, t - 1)), s[..., t - 1, :])) if t else logs.D[f]
    if t == s.shape[-2] - 1:
        return seen + past
    reverse = np.exp(log_softmax(logs.transition(f, t)))
    return seen + (past + log(np.vecmat(s[..., t + 1, :], reverse))) / 2


Target = Callable[[Array, Array, Logs, int, int], Array]


def _iterate(
    equation_id: str, target: Target, chain: Chain, passes: int, rate: float, floor: float
) -> Passes:
    """Sweep from the first step to the last, updating one factor at a time."""
    if not isinstance(passes, int | np.integer) or passes < 0:
        raise ValueError(f"passes must be a whole number, 0 or more, not {passes}")
    if not 0 < rate <= 1:
        raise ValueError(f"rate must be above 0 and at most 1, not {rate}")
    logs, time = floored_logs(chain, floor), len(chain.batch)
    tables = [np.moveaxis(table, -len(chain.D) - 1, 0) for table in logs.A]
    v = [np.full((*chain.batch, chain.steps, n), -log(n)) for n in chain.states]
    s = [np.exp(each) for each in v]
    kept = [[each.copy()] for each in s]
    for _ in range(passes):
        for t in range(chain.steps):
            now = [each[..., t, :] for each in s]
            for f, belief in enumerate(now):
                seen = np.asarray(sum(average(table[t], now, but=f) for table in tables))
                error = target(s[f], seen, logs, f, t) - v[f][..., t, :]
                v[f][..., t, :] = log_softmax(v[f][..., t, :] + rate * error)
                belief[...] = np.exp(v[f][..., t, :])
        for history, each in zip(kept, s, strict=True):
            history.append(each.copy())
    F = np.moveaxis(policy_free_energy([np.stack(history) for history in kept], logs), 0, -1)
    emit(equation_id, beliefs=s, passes=passes)
    emit("policy-free-energy", beliefs=s, F=F[..., -1])
    return Passes([np.stack(history, axis=time) for history in kept], F)


def variational_messages(
    chain: Chain, *, passes: int = 16, rate: float = 1.0, floor: float = FLOOR
) -> Passes:
    """Variational message passing (4.13). No pass raises F; the result tends to be overconfident.

    Args:
        chain: The model, observations and actions.
        passes: How many times to visit every step.
        rate: The fraction of its error that each update removes.
        floor: The least probability that is read from the model.
    """
    return _iterate("state-update", variational_target, chain, passes, rate, floor)


def marginal_messages(
    chain: Chain, *, passes: int = 16, rate: float = 1.0, floor: float = FLOOR
) -> Passes:
    """Marginal message passing (B.6), with the arguments of `variational_messages`.

    It is less confident than 4.13. Its F still bounds surprise, but a pass may raise it.
    """
    return _iterate("marginal-message-passing", marginal_target, chain, passes, rate, floor)
