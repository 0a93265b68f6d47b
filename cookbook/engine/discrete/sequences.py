"""Exact beliefs about a whole sequence of states: filtering and smoothing, in logs.

The joint state has one axis for each factor, after the axis of time. Any axes before time are a
batch of sequences. Between steps the joint state is flat, and the joint B is never built.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import product
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.discrete._joint import Blocks, Labelled, contract
from cookbook.engine.discrete._transitions import Transition, bands
from cookbook.engine.discrete.chain import Chain
from cookbook.engine.discrete.perception import update
from cookbook.engine.probability import Array, log, log_softmax
from cookbook.engine.trace import emit, locate, tracing

MAX_JOINT_ENTRIES = 50_000_000


def _require_room(chain: Chain, numbers_each: int) -> None:
    if (size := prod(chain.batch) * numbers_each) > MAX_JOINT_ENTRIES:
        raise ValueError(
            f"exact inference over {chain.steps:,} steps and {prod(chain.states):,} joint states "
            f"needs {size:,} numbers, and the limit is {MAX_JOINT_ENTRIES:,}: "
            "shorten the sequence, or use variational_messages or marginal_messages"
        )


def _labels(chain: Chain, when: str) -> list[Hashable]:
    return [(when, f) for f in range(len(chain.D))]


def _labelled(chain: Chain, flat: Array, when: str) -> Labelled:
    return flat.reshape(*flat.shape[:-1], *chain.states), _labels(chain, when)


def _transitions(chain: Chain, move: int) -> list[Labelled]:
    return [
        (chain.transition(f, move), [("next", f), *(("previous", g) for g in parents)])
        for f, parents in enumerate(chain.parents)
    ]


def _stepper(chain: Chain) -> Callable[..., Array]:
    """A function that takes a flat joint log belief through one move (4.6), or back through it."""
    blocks = Blocks(chain.states, [range(len(chain.D))])
    step = Transition(blocks, 0, chain.B, chain.parents, chain.still)
    actions = np.moveaxis(chain.actions, (-2, -1), (0, 1))
    return lambda move, log_p, **way: step.carry([log_p], actions[move], **way)


def carry(chain: Chain, move: int, log_belief: Array, *, backwards: bool = False) -> Array:
    """Take a flat joint log belief through one move: ln Σ B[next, previous] Q(previous) (4.6).

    Backwards, the sum is over the next state.
    """
    return _stepper(chain)(move, log_belief, backwards=backwards)


def _by_step(chain: Chain, joint: Array) -> Array:
    """A view of `[..., step, s1, s2, ...]` as `[step, ..., joint state]`."""
    return np.moveaxis(joint.reshape(*chain.batch, chain.steps, -1), -2, 0)


def _marginals(log_joint: Array, factors: int) -> list[Array]:
    joint, axes = np.exp(log_joint), set(range(-factors, 0))
    return [joint.sum(axis=tuple(axes - {axis})) for axis in sorted(axes)]


@dataclass(frozen=True)
class Filtered:
    """Beliefs about each step, given the observations up to that step.

    Attributes:
        chain: What was inferred from.
        log_joint: `[..., step, s1, s2, ...]`: the log of the belief about all factors together.
        surprises: `[..., step]`: -ln P(this step's observations | those before).
    """

    chain: Chain
    log_joint: Array
    surprises: Array

    @property
    def surprise(self) -> Array:
        """-ln P(all the observations)."""
        return self.surprises.sum(axis=-1)

    @cached_property
    def marginals(self) -> list[Array]:
        """For each factor, `[..., step, s]`."""
        return _marginals(self.log_joint, len(self.chain.D))

    def loss(self, *states: ArrayLike) -> Array:
        """The log score, -ln Q(true state), given each factor's true `states[..., step]`."""
        truth = np.ravel_multi_index(tuple(map(np.asarray, states)), self.chain.states)
        flat = self.log_joint.reshape(*self.surprises.shape, -1)
        places = np.broadcast_to(truth, self.surprises.shape)[..., None]
        return 0.0 - np.take_along_axis(flat, places, axis=-1)[..., 0]


@dataclass(frozen=True)
class Smoothed(Filtered):
    """Beliefs about each step, given all the observations.

    Attributes:
        filtered: The beliefs that were held at the time.
    """

    filtered: Filtered
    _log_later: Array  # [step, ..., joint state]: ln P(this and later observations | s), scaled

    @cached_property
    def pairs(self) -> list[Array]:
        """For each factor, the posterior over each move's states: `[..., move, next, previous]`.

        These are the counts that the move adds to B, so there is a previous state for each factor
        that B depends on.
        """
        chain, time = self.chain, len(self.chain.batch)
        _require_room(chain, chain.steps * sum(B[..., 0].size for B in chain.B))
        pairs = [np.empty((chain.steps - 1, *chain.batch, *B.shape[:-1])) for B in chain.B]
        before = _by_step(chain, self.filtered.log_joint)
        for t, f in product(range(chain.steps - 1), range(len(pairs))):
            pairs[f][t] = _pair(chain, t, f, before[t], self._log_later[t + 1])
        return [np.moveaxis(each, 0, time) for each in pairs]


def _pair(chain: Chain, move: int, f: int, log_before: Array, log_after: Array) -> Array:
    others = _transitions(chain, move)
    B, labels = others.pop(f)
    parts = []
    for (before, scale), (after, rescale) in product(bands(log_before), bands(log_after)):
        ends = _labelled(chain, before, "previous"), _labelled(chain, after, "next")
        part = log(contract([ends[0], *others, ends[1]], labels)) + log(B)
        parts.append(part.reshape(*chain.batch, -1) + scale + rescale)
    return np.exp(log_softmax(reduce(np.logaddexp, parts))).reshape(part.shape)


def _forward(chain: Chain, traced: bool = False) -> Filtered:
    _require_room(chain, prod(chain.states) * chain.steps)
    log_joint, surprises = chain.log_likelihood(), np.empty((*chain.batch, chain.steps))
    expected = reduce(np.add.outer, map(log, chain.D)).ravel()
    carry = _stepper(chain)
    for t, belief in enumerate(_by_step(chain, log_joint)):
        belief[...], surprise = update(expected, belief)
        if surprise.max() == np.inf:
            raise ValueError(f"the observation at step {t} is impossible after those before it")
        surprises[..., t] = 0.0 + surprise
        if traced:
            _emit_step(chain, t, (expected, belief), surprises[..., t])
        if t < chain.steps - 1:
            expected = carry(t, belief)
    return Filtered(chain, log_joint, surprises)


def _emit_step(chain: Chain, step: int, logs: Sequence[Array], surprise: Array) -> None:
    prior, posterior = (_marginals(_labelled(chain, x, "now")[0], len(chain.D)) for x in logs)
    locate(step)
    emit("filtering", prior=prior, posterior=posterior, F=surprise)


def filter_states(chain: Chain) -> Filtered:
    """Predict, then apply Bayes' rule, at each step in turn."""
    return _forward(chain, tracing())


def look_back(
    log_filtered: Array, log_likelihoods: Array, back_through: Callable[[int, Array], Array]
) -> tuple[Array, Array]:
    """The backward pass of smoothing, on logs laid out as `[step, ..., state]`.

    Args:
        log_filtered: The belief held at each step.
        log_likelihoods: What was seen at each step.
        back_through: Given a move and the logs of some weights on its next states, the log of
            their mean from each previous state.

    Returns:
        The smoothed beliefs, and the likelihood of each step's observation with all the later ones,
        up to a constant.
    """
    log_beta, later = np.zeros_like(log_filtered), log_likelihoods.copy()
    for t in reversed(range(len(log_filtered) - 1)):
        later[t + 1] = log_softmax(later[t + 1])
        log_beta[t] = back_through(t, later[t + 1])
        later[t] += log_beta[t]
    return log_softmax(log_filtered + log_beta), later


def smooth_states(chain: Chain) -> Smoothed:
    """Forward-backward: weigh each filtered belief by how well it explains what came later."""
    filtered = _forward(chain)
    beliefs, seen = (_by_step(chain, x) for x in (filtered.log_joint, chain.log_likelihood()))
    beliefs, later = look_back(beliefs, seen, partial(_stepper(chain), backwards=True))
    log_joint = np.moveaxis(beliefs, 0, -2).reshape(filtered.log_joint.shape)
    smoothed = Smoothed(chain, log_joint, filtered.surprises, filtered, later)
    if tracing():
        emit(
            "smoothing",
            filtered=filtered.marginals,
            smoothed=smoothed.marginals,
            F=filtered.surprise,
        )
    return smoothed
