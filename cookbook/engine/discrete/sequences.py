"""Exact beliefs about a whole sequence of states: filtering and smoothing, in logs.

The joint state has one axis for each factor, after the axis of time. Any axes before time are a
batch of sequences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod

import numpy as np

from cookbook.engine.discrete.chain import Chain
from cookbook.engine.probability import Array, log, logsumexp
from cookbook.engine.trace import emit, tracing

MAX_JOINT_ENTRIES = 50_000_000


def _require_room(chain: Chain, numbers_each: int) -> None:
    if (size := prod(chain.batch) * numbers_each) > MAX_JOINT_ENTRIES:
        raise ValueError(
            f"exact inference over {chain.steps:,} steps and {prod(chain.states):,} joint states "
            f"needs {size:,} numbers, and the limit is {MAX_JOINT_ENTRIES:,}: "
            "shorten the sequence, or use variational_messages or marginal_messages"
        )


def carry(log_belief: Array, log_B: Array, axis: int, factors: int) -> Array:
    """Move one factor of a joint log belief a step on: ln Σ B[next, previous] Q(previous) (4.6).

    The last `factors` axes of `log_belief` are states, and `axis` counts back from the end.
    """
    lined_up = np.expand_dims(log_B, tuple(range(-factors - 1, -2)))
    moved = logsumexp(lined_up + log_belief.swapaxes(axis, -1)[..., None, :])
    return moved.swapaxes(axis, -1)


def _carry_all(log_belief: Array, log_Bs: Sequence[Array], but: int | None = None) -> Array:
    for f, log_B in enumerate(log_Bs):
        if f != but:
            log_belief = carry(log_belief, log_B, f - len(log_Bs), len(log_Bs))
    return log_belief


def _normalised(log_weights: Array, factors: int) -> Array:
    return log_weights - logsumexp(log_weights, tuple(range(-factors, 0)), keepdims=True)


@dataclass(frozen=True)
class Filtered:
    """Beliefs about each step, given the observations up to that step."""

    log_joint: Array  # [..., step, s1, s2, ...]
    surprises: Array  # [..., step]: -ln P(this step's observations | those before)

    @property
    def surprise(self) -> Array:
        """-ln P(all the observations)."""
        return self.surprises.sum(axis=-1)

    @cached_property
    def marginals(self) -> list[Array]:
        """For each factor, [..., step, s]."""
        joint = np.exp(self.log_joint)
        axes = set(range(self.surprises.ndim, joint.ndim))
        return [joint.sum(axis=tuple(axes - {axis})) for axis in sorted(axes)]


@dataclass(frozen=True)
class Smoothed(Filtered):
    """Beliefs about each step, given all the observations. `filtered` has those of the time."""

    filtered: Filtered
    chain: Chain
    log_backward: Array  # [..., step, s1, s2, ...]: ln P(later observations | s), plus a constant

    @cached_property
    def pairs(self) -> list[Array]:
        """For each factor, the posterior over each move's two states: [..., move, next, previous].

        These are the counts that each move adds to B.
        """
        chain, factors = self.chain, len(self.chain.D)
        _require_room(chain, chain.steps * sum(n * n for n in chain.states))
        time = len(chain.batch)
        before = np.moveaxis(self.filtered.log_joint, time, 0)
        after = np.moveaxis(chain.log_likelihood() + self.log_backward, time, 0)
        pairs = [np.empty((*chain.batch, chain.steps - 1, n, n)) for n in chain.states]
        for t in range(chain.steps - 1):
            log_Bs = chain.log_transitions(t)
            for f in range(factors):
                previous = _carry_all(before[t], log_Bs, but=f).swapaxes(f - factors, -1)
                both = after[t + 1].swapaxes(f - factors, -1)[..., None] + previous[..., None, :]
                log_pair = logsumexp(both, tuple(range(-factors - 1, -2))) + log_Bs[f]
                pairs[f][..., t, :, :] = np.exp(_normalised(log_pair, 2))
        return pairs


def _forward(chain: Chain) -> Filtered:
    _require_room(chain, prod(chain.states) * max(chain.steps, *chain.states))
    axes, time = tuple(range(-len(chain.D), 0)), len(chain.batch)
    log_joint = chain.log_likelihood()
    log_evidence = np.empty((*chain.batch, chain.steps))
    expected = reduce(np.add.outer, map(log, chain.D))
    for t, belief in enumerate(np.moveaxis(log_joint, time, 0)):
        belief += expected
        total = logsumexp(belief, axes, keepdims=True)
        if total.min() == -np.inf:
            raise ValueError(f"the observation at step {t} is impossible after those before it")
        belief -= total
        log_evidence[..., t] = total.reshape(chain.batch)
        if t < chain.steps - 1:
            expected = _carry_all(belief, chain.log_transitions(t))
    return Filtered(log_joint, 0.0 - log_evidence)


def filter_states(chain: Chain) -> Filtered:
    """Predict, then apply Bayes' rule, at each step in turn."""
    filtered = _forward(chain)
    if tracing():
        emit("filtering", posterior=filtered.marginals, F=filtered.surprise)
    return filtered


def smooth_states(chain: Chain) -> Smoothed:
    """Forward-backward: weigh each filtered belief by how well it explains what came later."""
    filtered, factors, time = _forward(chain), len(chain.D), len(chain.batch)
    seen = np.moveaxis(chain.log_likelihood(), time, 0)
    log_backward = np.zeros_like(filtered.log_joint)
    later = np.moveaxis(log_backward, time, 0)
    for t in reversed(range(chain.steps - 1)):
        backwards = [log_B.mT for log_B in chain.log_transitions(t)]
        later[t] = _normalised(_carry_all(seen[t + 1] + later[t + 1], backwards), factors)
    log_joint = _normalised(filtered.log_joint + log_backward, factors)
    smoothed = Smoothed(log_joint, filtered.surprises, filtered, chain, log_backward)
    if tracing():
        beliefs = {"filtered": filtered.marginals, "smoothed": smoothed.marginals}
        emit("smoothing", **beliefs, F=filtered.surprise)
    return smoothed
