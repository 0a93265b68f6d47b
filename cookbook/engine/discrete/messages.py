"""Approximate beliefs about a sequence, by passing messages between its steps (4.13 and B.6).

Both schemes keep one belief for each factor at each step, and never build the joint state. Both
average logs of probabilities, so they read any probability below `floor` as `floor`: where the
model has zeros, F depends on it.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete.chain import Chain
from cookbook.engine.probability import Array, entropy, log, log_softmax, softmax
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
    parents: Sequence[Sequence[int]]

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
        chain.parents,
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
            before = [beliefs[g][..., t - 1, :] for g in logs.parents[f]]
            F[..., t] -= average(logs.transition(f, t - 1), [s[..., t, :], *before])
    return F


def policy_free_energy(beliefs: Sequence[Array], logs: Logs) -> Array:
    """F (B.4) of beliefs `[..., step, s]`, one array a factor, under the chain's actions."""
    first = sum(s[..., 0, :] @ log_D for s, log_D in zip(beliefs, logs.D, strict=True))
    return step_free_energies(beliefs, logs).sum(axis=-1) - first


class Neighbour(NamedTuple):
    """The belief about the step before or after, and the link between that step and this."""

    belief: Array  # [..., s]
    log_B: Array  # [..., next, previous]


def variational_target(seen: Array, past: Neighbour, future: Neighbour | None) -> Array:
    """Where 4.13 sends a log belief: the sum of the messages from senses, past and future."""
    forward = np.matvec(past.log_B, past.belief)
    if future is None:
        return seen + forward
    return seen + forward + np.vecmat(future.belief, future.log_B)


def marginal_target(seen: Array, past: Neighbour, future: Neighbour | None) -> Array:
    """Where B.6 sends it: past and future count half each, but the last step has only a past."""
    forward = log(np.matvec(np.exp(past.log_B), past.belief))
    if future is None:
        return seen + forward
    return seen + (forward + log(np.vecmat(future.belief, softmax(future.log_B)))) / 2


Target = Callable[[Array, Neighbour, Neighbour | None], Array]


def _link(logs: Logs, s: Sequence[Array], f: int, move: int) -> Array:
    """Factor f's ln B[..., next, previous], averaged over any other factors that it depends on."""
    log_B, parents = logs.transition(f, move), logs.parents[f]
    if len(parents) == 1:
        return log_B
    return average(log_B, [s[g][..., move, None, :] for g in parents], but=parents.index(f))


def _messages(
    logs: Logs, s: Sequence[Array], f: int, t: int
) -> tuple[Array, Neighbour, Neighbour | None]:
    """What bears on factor f at step t. The first step's past is one state, which leads to D."""
    now = [each[..., t, :] for each in s]
    seen = np.asarray(sum(average(A.take(t, -len(s) - 1), now, but=f) for A in logs.A))
    past = Neighbour(np.ones(1), logs.D[f][:, None])
    if t:
        past = Neighbour(s[f][..., t - 1, :], _link(logs, s, f, t - 1))
    if t == s[f].shape[-2] - 1:
        return seen, past, None
    for g, parents in enumerate(logs.parents):  # other factors that this one drives are evidence
        if g != f and f in parents:
            beliefs = [s[g][..., t + 1, :], *(now[h] for h in parents)]
            seen = seen + average(logs.transition(g, t), beliefs, but=1 + parents.index(f))
    return seen, past, Neighbour(s[f][..., t + 1, :], _link(logs, s, f, t))


def _iterate(
    equation_id: str, target: Target, chain: Chain, passes: int, rate: float, floor: float
) -> Passes:
    """Sweep from the first step to the last, updating one factor at a time."""
    passes = checks.whole_number("passes", passes, 0)
    if not 0 < rate <= 1:
        raise ValueError(f"rate must be above 0 and at most 1, not {rate}")
    logs, time = floored_logs(chain, floor), len(chain.batch)
    v = [np.full((*chain.batch, chain.steps, n), -log(n)) for n in chain.states]
    s = [np.exp(each) for each in v]
    kept = [[each.copy()] for each in s]
    for _ in range(passes):
        for t, f in product(range(chain.steps), range(len(s))):
            error = target(*_messages(logs, s, f, t)) - v[f][..., t, :]
            v[f][..., t, :] = log_softmax(v[f][..., t, :] + rate * error)
            s[f][..., t, :] = np.exp(v[f][..., t, :])
        for history, each in zip(kept, s, strict=True):
            history.append(each.copy())
    F = np.moveaxis(policy_free_energy([np.stack(history) for history in kept], logs), 0, -1)
    emit(equation_id, beliefs=s)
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
    if any(len(parents) > 1 for parents in chain.parents):
        raise ValueError("B.6 needs each factor's B to depend on that factor alone: use 4.13")
    return _iterate("marginal-message-passing", marginal_target, chain, passes, rate, floor)
