"""Which factors share a joint belief.

A belief is a product of blocks, each a distribution over the joint states of some factors, kept
flat along its last axis. Before that axis comes the axis of agents, if there is a batch, and
before that any others, such as the nodes of a tree.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from cookbook.engine.probability import Array

MAX_JOINT_STATES = 2**22
SMALL_JOINT = 64  # up to here, one block is quicker than several

Beliefs = list[Array]


class Blocks:
    """A partition of a model's factors.

    Factors that no likelihood or transition links stay independent, so giving them separate blocks
    is exact. Splitting a linked group into single factors is the mean-field approximation.

    Args:
        states: The number of states of each factor.
        links: The factors that each likelihood or transition has axes for.
        split_above: The most joint states that a linked group may have and not be split.
    """

    def __init__(
        self, states: Sequence[int], links: Sequence[Sequence[int]], split_above: float = np.inf
    ) -> None:
        self.states, every = states, tuple(range(len(states)))
        together = self.count(every) <= min(SMALL_JOINT, split_above or np.inf)
        self.factors: list[tuple[int, ...]] = []
        for group in [every] if together else linked(len(states), links):
            whole = self.count(group) <= split_above
            self.factors += [group] if whole else [(f,) for f in group]
        self.home = {f: b for b, factors in enumerate(self.factors) for f in factors}
        self.exact = all(len(self.holding(link)) == 1 for link in links)

    def __len__(self) -> int:
        return len(self.factors)

    def count(self, factors: Iterable[int]) -> int:
        """The number of joint states of some factors."""
        return math.prod([self.states[f] for f in factors])

    def holding(self, factors: Iterable[int]) -> tuple[int, ...]:
        """The blocks that these factors are in."""
        return tuple(sorted({self.home[f] for f in factors}))

    def members(self, blocks: Iterable[int]) -> list[int]:
        """The factors of some blocks, in the order of their joint's axes."""
        return [f for b in blocks for f in self.factors[b]]

    def unflatten(self, x: Array, factors: Sequence[int]) -> Array:
        """Give each factor its own axis."""
        return x.reshape(x.shape[:-1] + tuple(self.states[f] for f in factors))

    def spread(self, table: Array, factors: Sequence[int], members: Sequence[int]) -> Array:
        """`table[..., state of each factor]` as a function of the joint state of more factors."""
        lead = table.shape[: table.ndim - len(factors)]
        if list(members) != list(factors):
            order = [len(lead) + factors.index(f) for f in members if f in factors]
            shape = [self.states[f] if f in factors else 1 for f in members]
            table = table.transpose(*range(len(lead)), *order).reshape(*lead, *shape)
            whole = np.empty((*lead, *(self.states[f] for f in members)), table.dtype)
            whole[...] = table
            table = whole
        return table.reshape(*lead, -1)

    def marginal(self, beliefs: Beliefs, factors: Sequence[int]) -> Array:
        """The joint belief about some factors, with an axis for each, in the order given."""
        parts, order = [], []
        for b in self.holding(factors):
            own = self.factors[b]
            others = tuple(i - len(own) for i, f in enumerate(own) if f not in factors)
            part = self.unflatten(beliefs[b], own).sum(axis=others) if others else beliefs[b]
            parts.append(part.reshape(*beliefs[b].shape[:-1], -1))
            order += [f for f in own if f in factors]
        joint = self.unflatten(outer(parts), order)
        lead = joint.ndim - len(order)
        return joint.transpose(*range(lead), *(lead + order.index(f) for f in factors))

    def flat_marginal(self, beliefs: Beliefs, factors: tuple[int, ...]) -> Array:
        """The same, with one axis for their joint state."""
        if factors in self.factors:
            return beliefs[self.home[factors[0]]]
        joint = self.marginal(beliefs, factors)
        return joint.reshape(*joint.shape[: -len(factors)], -1)

    def marginals(self, beliefs: Beliefs) -> list[Array]:
        """The belief about each factor."""
        found = {}
        for belief, own in zip(beliefs, self.factors, strict=True):
            joint, axes = self.unflatten(belief, own), range(-len(own), 0)
            for f, axis in zip(own, axes, strict=True):
                found[f] = joint.sum(axis=tuple(other for other in axes if other != axis))
        return [found[f] for f in range(len(self.states))]


def outer(parts: Sequence[Array], combine: np.ufunc = np.multiply) -> Array:
    """The flat joint of independent beliefs. For beliefs in logs, combine with `np.add`."""
    joint = parts[0]
    for part in parts[1:]:
        joint = combine(joint[..., :, None], part[..., None, :])
        joint = joint.reshape(*joint.shape[:-2], -1)
    return joint


def linked(count: int, links: Iterable[Sequence[int]]) -> list[tuple[int, ...]]:
    """The groups of factors that are joined by a chain of links."""
    groups = [{f} for f in range(count)]
    for link in links:
        touched = [group for group in groups if not group.isdisjoint(link)]
        groups = [group for group in groups if group.isdisjoint(link)] + [set().union(*touched)]
    return sorted(tuple(sorted(group)) for group in groups)
