"""Carry one block's belief through B (4.6), a factor at a time where the joint B would be large."""

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property, reduce

import numpy as np

from cookbook.engine.discrete._joint import Beliefs, Blocks, Labelled, contract, outer
from cookbook.engine.discrete._transitions.underflow import BAND, bands
from cookbook.engine.discrete.perception import predict
from cookbook.engine.probability import Array, log

SMALL_KERNEL = 2**15  # entries

Action = Sequence[Array] | Array  # one for each factor, which may differ between agents


class Transition:
    """How one block's next state depends on the previous state of its `sources`, and on action.

    An axis is labelled with its factor for the previous state, and with `("next", factor)` for the
    next. A factor that is `still` never moves. In a large block its B is kept as a diagonal, and
    one label serves for both of its states.
    """

    def __init__(
        self,
        blocks: Blocks,
        block: int,
        B: Sequence[Array],
        parents: Sequence[Sequence[int]],
        still: Collection[int],
    ) -> None:
        self.blocks, self.own = blocks, blocks.factors[block]
        self.sources = blocks.holding(g for f in self.own for g in parents[f])
        self.before = blocks.members(self.sources)
        self.size, self.source_size = blocks.count(self.own), blocks.count(self.before)
        self.choices = {f: B[f].shape[-1] for f in self.own}
        self.order = sorted(self.own, key=self.choices.__getitem__)  # most actions last
        self.moving = [f for f in self.own if f not in still]
        self.small = math.prod(self.choices.values()) * self.size * self.source_size <= SMALL_KERNEL
        self.B: dict[int, Array] = {}
        self.axes: dict[int, list[Hashable]] = {}
        for f in self.own:
            if f in still and not self.small:
                self.B[f], self.axes[f] = np.ones(B[f].shape[-2:]), [f]
            else:
                self.B[f], self.axes[f] = B[f], [("next", f), *parents[f]]
        self.after = [self.axes[f][0] for f in self.own]
        self.shared = all(self.B[f].ndim == 1 + len(self.axes[f]) for f in self.own)

    @property
    def width(self) -> int:
        """The most numbers that one belief becomes, part of the way through the factors."""
        widest = self.source_size
        for done in range(1, len(self.order)):
            waiting = {g for f in self.order[done:] for g in self.axes[f] if isinstance(g, int)}
            arrived = [f for f in self.order[:done] if self.axes[f][0] not in waiting]
            widest = max(widest, self.blocks.count([*arrived, *waiting]))
        return widest

    @cached_property
    def kernel(self) -> Array | None:
        """The joint B as `[joint action, next, previous]`, if it is small or is one factor's."""
        if not (self.small or len(self.own) == len(self.moving) == 1):
            return None
        factors = [(self.B[f], [*self.axes[f], ("action", f)]) for f in self.own]
        labels = [*(("action", f) for f in self.own), *self.after, *self.before]
        joint = contract(factors, labels)
        return joint.reshape(*joint.shape[: -len(labels)], -1, self.size, self.source_size).copy()

    def code(self, action: Action) -> Array:
        """The index of the block's joint action, given each factor's."""
        code = action[self.own[0]]
        for f in self.own[1:]:
            code = code * self.choices[f] + action[f]
        return code

    def _chosen(self, f: int, action: Action) -> Labelled:
        """One factor's B under an action."""
        B = self.B[f]
        by_action = B.transpose(-1, *range(B.ndim - 1))
        if B.ndim == 1 + len(self.axes[f]):
            return by_action[action[f]], self.axes[f]
        return by_action[action[f], np.arange(len(B))], self.axes[f]

    def under(self, moves: Array) -> tuple[list[Labelled], list[Hashable]]:
        """The block's B for `moves[move, factor]`, and the labels that together index a move.

        Where the moves are every combination of actions, each factor keeps its own axis of them, so
        that the work on one is shared by all the actions of the next.
        """
        B, axes = self.B, self.axes
        if np.array_equal(self.code(moves.T), np.arange(math.prod(self.choices.values()))):
            factors: list[Labelled] = [(B[f], [*axes[f], ("action", f)]) for f in self.order]
            return factors, [("action", f) for f in self.own]
        return [(B[f][..., moves[:, f]], [*axes[f], "move"]) for f in self.order], ["move"]

    def forward(self, source: Array, action: Action, *, backwards: bool = False) -> Array:
        """`source[..., previous]` to `[..., next]`. Backwards, the sum is over the next state."""
        kernel, code = self.kernel, self.code(action)
        if kernel is None:
            ends = (self.after, self.before) if backwards else (self.before, self.after)
            start = self.blocks.unflatten(source, self.own if backwards else self.before), ends[0]
            factors = [self._chosen(f, action) for f in self.order[:: -1 if backwards else 1]]
            result = contract([start, *factors], ends[1])
            return result.reshape(*result.shape[: -len(ends[1])], -1)
        B = kernel.mT if backwards else kernel
        if np.ndim(code) == 0:
            return predict(B[..., code, :, :], source)
        if B.shape[-3] == 1:
            return predict(B[..., 0, :, :], source)
        if not self.shared:
            return predict(B[np.arange(len(B)), code], source)
        if source.size * B.shape[-2] <= SMALL_KERNEL:  # few enough for each to have a copy
            return predict(B[code], source)
        code = np.broadcast_to(code, source.shape[:-1])
        result = np.empty((*code.shape, B.shape[-2]))
        for taken in np.flatnonzero(np.bincount(code.ravel())):
            rows = code == taken
            result[rows] = predict(B[taken], source[rows])
        return result

    def _bands(self, log_beliefs: Beliefs) -> Iterator[tuple[Array, Array | float]]:
        source = outer([log_beliefs[b] for b in self.sources], np.add)
        if len(self.moving) == len(self.own):
            return bands(source)
        sizes = tuple(self.blocks.states[f] for f in self.own)
        return bands(source, sizes, tuple(self.own.index(f) - len(sizes) for f in self.moving))

    def carry(self, log_beliefs: Beliefs, action: Action, *, backwards: bool = False) -> Array:
        """The same in logs, given every block's belief."""
        if not self.moving:
            return log_beliefs[self.sources[0]]
        parts = self._bands(log_beliefs)
        moved = (log(self.forward(p, action, backwards=backwards)) + scale for p, scale in parts)
        return reduce(np.logaddexp, moved)

    def pairs(self, f: int, log_beliefs: Beliefs, action: Action, log_ratio: Array) -> Array:
        """The posterior over factor f's next state and the previous states that it depends on.

        `log_ratio` is the block's log posterior minus its log prior, after the step.
        """
        own, labels = self._chosen(f, action)
        others = [self._chosen(g, action) for g in self.own if g != f]
        total = np.zeros(())
        for weights, scale in self._bands(log_beliefs):
            # A ratio above the cap belongs to a state that this band cannot reach.
            ratio = np.exp(np.minimum(log_ratio + scale, 2 * BAND))
            start = self.blocks.unflatten(weights, self.before), self.before
            end = self.blocks.unflatten(ratio, self.own), self.after
            total = total + own * contract([start, *others, end], labels)
        return total
