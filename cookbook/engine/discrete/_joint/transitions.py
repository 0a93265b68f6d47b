"""Carry beliefs forward through B (4.6), one factor at a time where the joint B would be large."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np

from cookbook.engine.discrete._joint.blocks import Beliefs, Blocks, outer
from cookbook.engine.discrete._joint.products import Labelled, contract, transform
from cookbook.engine.probability import Array, log

BAND = 300.0  # nats: a range of probabilities that floats can multiply without underflow
SMALL_KERNEL = 2**15  # entries


class Transition:
    """How one block's next state depends on the previous state of its `sources`, and on action."""

    def __init__(
        self, blocks: Blocks, block: int, B: Sequence[Array], parents: Sequence[Sequence[int]]
    ) -> None:
        self.blocks, self.B, self.parents = blocks, B, parents
        self.own = blocks.factors[block]
        self.sources = blocks.holding(g for f in self.own for g in parents[f])
        self.before = blocks.members(self.sources)
        self.after: list[Hashable] = [("next", f) for f in self.own]
        self.choices = [B[f].shape[-1] for f in self.own]
        self.shared = all(B[f].ndim == 2 + len(parents[f]) for f in self.own)
        self.size, self.source_size = blocks.count(self.own), blocks.count(self.before)

    def _factor(self, f: int, array: Array, *more: Hashable) -> Labelled:
        return array, (("next", f), *self.parents[f], *more)

    @cached_property
    def kernel(self) -> Array | None:
        """The joint B as `[joint action, previous, next]`, if it is small or is one factor's."""
        entries = math.prod(self.choices) * self.size * self.source_size
        if len(self.own) > 1 and entries > SMALL_KERNEL:
            return None
        factors = [self._factor(f, self.B[f], ("action", f)) for f in self.own]
        labels = [*(("action", f) for f in self.own), *self.before, *self.after]
        joint = contract(factors, labels)
        return np.ascontiguousarray(
            joint.reshape(*joint.shape[: -len(labels)], -1, self.source_size, self.size)
        )

    def code(self, action: Sequence[Array] | Array) -> Array:
        """The index of the block's joint action, given each factor's."""
        code = action[self.own[0]]
        for f, choices in zip(self.own[1:], self.choices[1:], strict=True):
            code = code * choices + action[f]
        return code

    def _chosen(self, f: int, action: Array) -> Labelled:
        """One factor's B under an action, which may differ between agents."""
        by_action = np.moveaxis(self.B[f], -1, 0)
        if self.B[f].ndim == 2 + len(self.parents[f]):
            return self._factor(f, by_action[action])
        return self._factor(f, by_action[action, np.arange(len(self.B[f]))])

    def under(self, moves: Array) -> tuple[list[Labelled], list[Hashable]]:
        """Each factor's B for `moves[move, factor]`, and the labels that together index a move.

        Where the moves are every combination of actions, each factor keeps its own axis of them, so
        that the work on one is shared by all the actions of the next.
        """
        order = sorted(self.own, key=lambda f: self.B[f].shape[-1])
        if np.array_equal(self.code(moves.T), np.arange(math.prod(self.choices))):
            factors = [self._factor(f, self.B[f], ("action", f)) for f in order]
            return factors, [("action", f) for f in self.own]
        return [self._factor(f, self.B[f][..., moves[:, f]], "move") for f in order], ["move"]

    def forward(self, source: Array, action: Sequence[Array] | Array) -> Array:
        """`source[..., previous]` to `[..., next]`, under one action for each factor."""
        kernel, code = self.kernel, self.code(action)
        if kernel is None:
            start = self.blocks.unflatten(source, self.before), self.before
            result = contract([start, *(self._chosen(f, action[f]) for f in self.own)], self.after)
            return result.reshape(*result.shape[: -len(self.own)], self.size)
        if np.ndim(code) == 0:
            return transform(source, kernel[..., code, :, :])
        if not self.shared:
            return np.einsum("...s,...st->...t", source, kernel[np.arange(len(kernel)), code])
        code = np.broadcast_to(code, source.shape[:-1])
        result = np.empty((*code.shape, self.size))
        for taken in np.flatnonzero(np.bincount(code.ravel())):
            rows = code == taken
            result[rows] = transform(source[rows], kernel[taken])
        return result

    def predict(self, log_beliefs: Beliefs, action: Sequence[Array] | Array) -> Array:
        """The block's next belief, in logs, however unlikely some states have become."""
        result = None
        for weights, scale in bands(outer([log_beliefs[b] for b in self.sources], np.add)):
            part = log(self.forward(weights, action)) + scale
            result = part if result is None else np.logaddexp(result, part)
        assert result is not None
        return result

    def pairs(
        self, f: int, log_beliefs: Beliefs, action: Sequence[Array] | Array, log_ratio: Array
    ) -> Array:
        """The posterior over factor f's next state and the previous states that it depends on.

        `log_ratio` is the block's log posterior minus its log prior, after the step.
        """
        own, labels = self._chosen(f, action[f])
        others = [self._chosen(g, action[g]) for g in self.own if g != f]
        total = np.zeros(())
        for weights, scale in bands(outer([log_beliefs[b] for b in self.sources], np.add)):
            # A ratio above the cap belongs to a state that this band cannot reach.
            ratio = np.exp(np.minimum(log_ratio + scale, 2 * BAND))
            start = self.blocks.unflatten(weights, self.before), self.before
            end = self.blocks.unflatten(ratio, self.own), self.after
            total = total + own * contract([start, *others, end], labels)
        return total


def bands(log_p: Array) -> Iterator[tuple[Array, Array | float]]:
    """Split log-probabilities into parts `weights × exp(scale)`, none of which underflows.

    A linear map of the whole is the sum of the maps of its parts. There is nearly always one part.
    """
    if not ((log_p < -BAND) & (log_p > -np.inf)).any():
        yield np.exp(log_p), 0.0
        return
    while (log_p > -np.inf).any():
        top = log_p.max(axis=-1, keepdims=True)
        scale = np.where(top > -np.inf, top, 0.0)
        inside = log_p >= scale - BAND
        yield np.exp(np.where(inside, log_p - scale, -np.inf)), scale
        log_p = np.where(inside, -np.inf, log_p)
