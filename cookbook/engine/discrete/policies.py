"""The set of policies, the posterior over them (4.7, 4.14, B.9), and choosing among them."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import whole_number
from cookbook.engine.discrete._reading import Variables
from cookbook.engine.probability import Array, logsumexp, softmax

MAX_POLICIES = 2**22
MAX_SCORES = 2**24  # policies times agents
MAX_DEPTH = 200
TIE = 1e-10  # scores this close, for their size, are equal on every platform


class Policies:
    """Sequences of moves, where a move is one action for each factor.

    Attributes:
        moves: The moves that the policies use, `[move, factor]`.
        given: `[policy, step]`, each a move's index. None stands for every sequence, in
            lexicographic order.
    """

    def __init__(self, actions: Variables, depth: int | None, given: Any, agents: int) -> None:
        self.given: Array | None = None
        if given is None:
            self.depth = whole_number("depth", 1 if depth is None else depth, 1, MAX_DEPTH)
            self.count = _count(math.prod(actions.sizes), self.depth, agents)
            choices = [f for f, size in enumerate(actions.sizes) if size > 1]
            self.moves = np.zeros((math.prod(actions.sizes), len(actions)), dtype=int)
            if choices:
                grid = np.indices([actions.sizes[f] for f in choices])
                self.moves[:, choices] = grid.reshape(len(choices), -1).T
        else:
            table = _read(given, actions)
            self.count, self.depth = _count(len(table), 1, agents), table.shape[1]
            if depth is not None and depth != self.depth:
                raise ValueError(f"depth is {depth!r}, but the policies have {self.depth} steps")
            self.moves, which = np.unique(np.concatenate(table), axis=0, return_inverse=True)
            self.given = which.reshape(table.shape[:2])
        self.moves.flags.writeable = False

    def move(self, policy: Any, step: int) -> Any:
        """The index of the move that a policy makes at a step."""
        if self.given is not None:
            return self.given[policy, step]
        return policy // len(self.moves) ** (self.depth - 1 - step) % len(self.moves)

    @cached_property
    def sequences(self) -> Array:
        """`[policy, step]`, each a move's index."""
        return np.stack([self.move(np.arange(self.count), t) for t in range(self.depth)], axis=1)

    @cached_property
    def table(self) -> Array:
        """`[policy, step, factor]`, each an action."""
        compact = self.count > 2**16 and self.moves.max() < 2**15
        shape = self.count, self.depth, self.moves.shape[1]
        table = np.empty(shape, dtype=np.int16 if compact else int)
        for step in range(self.depth):
            table[:, step] = self.moves[self.move(np.arange(self.count), step)]
        table.flags.writeable = False
        return table

    def log_marginal(self, log_p: Array, step: int) -> Array:
        """Sum `log_p[policy, ...]` over the policies that make each move at a step, in logs."""
        count, rest = len(self.moves), log_p.shape[1:]
        if self.given is None:
            if self.depth == 1:
                return log_p
            return logsumexp(log_p.reshape(count**step, count, -1, *rest), axis=(0, 2))
        total = np.full((count, *rest), -np.inf)
        np.logaddexp.at(total, self.given[:, step], log_p)
        return total


def _count(moves: int, depth: int, agents: int) -> int:
    """The number of policies, in Python's integers, which cannot overflow."""
    advice = "lower the depth, give `policies`, or use planner=Sophisticated()"
    count = moves**depth
    if count > MAX_POLICIES:
        shown = f"{count:,}" if count < 10**18 else f"{moves}^{depth}"
        raise ValueError(
            f"{moves:,} actions over {depth} steps make {shown} policies, and the limit is "
            f"{MAX_POLICIES:,}; {advice}"
        )
    if count * agents > MAX_SCORES:
        raise ValueError(
            f"{agents:,} agents with {count:,} policies each make {count * agents:,} scores, and "
            f"the limit is {MAX_SCORES:,}; run smaller batches, {advice}"
        )
    return count


def _read(given: Any, actions: Variables) -> Array:
    """`[policy, step, factor]`, where the last axis is optional if only one factor has a choice."""
    table = given if isinstance(given, np.ndarray) else np.array(given, dtype=object)
    controlled = [f for f, size in enumerate(actions.sizes) if size > 1] or [0]
    if table.ndim == 2 and len(controlled) == 1:
        kind = int if table.dtype.kind == "i" else object
        table, own = np.zeros((*table.shape, len(actions)), dtype=kind), table
        table[..., controlled[0]] = own
    if table.ndim != 3 or not table.size or table.shape[2] != len(actions):
        raise ValueError(
            f"policies has shape {table.shape}, but needs [policy, step, factor], "
            f"with {len(actions)} factors and the same number of steps in each policy"
        )
    rows = table.reshape(-1, len(actions))
    try:
        return actions.read(rows, len(rows)).T.reshape(table.shape)
    except ValueError as error:
        raise ValueError(f"in policies, {error}") from None


def policy_scores(G: Array, gamma: Any = 1.0, log_E: Any = None, F: Any = None) -> Array:
    """ln E - F - γG, whose softmax is the posterior over policies (4.7, 4.14, B.9)."""
    scores = G * -gamma
    if log_E is not None:
        scores = scores + log_E
    return scores if F is None else scores - F


def policy_posterior(
    G: ArrayLike, gamma: ArrayLike = 1.0, log_E: ArrayLike = 0.0, F: ArrayLike = 0.0
) -> Array:
    """σ(ln E - F - γG), with policies along the last axis and `gamma` over the leading ones.

    A policy with an infinite G has no probability, even at a precision of 0.
    """
    G, precision = np.asarray(G, dtype=float), np.asarray(gamma, dtype=float)[..., None]
    allowed = np.isfinite(G)
    scores = policy_scores(np.where(allowed, G, 0.0), precision, np.asarray(log_E), np.asarray(F))
    return softmax(np.where(allowed, scores, -np.inf))


def least_forbidden(forbidden: Array, allowed: Any, axis: int = 0) -> Array:
    """0 for the allowed policies that are least likely to meet something forbidden, else -inf.

    This is the limit of an ever stronger aversion, so there is a choice even when none is safe.
    """
    least = np.where(allowed, forbidden, np.inf).min(axis=axis, keepdims=True)
    return np.where(forbidden <= least * (1 + TIE), 0.0, -np.inf)


def are_best(scores: Array, axis: int = 0) -> Array:
    """Where the scores tie for the highest."""
    top = scores.item(scores.argmax()) if scores.ndim == 1 else scores.max(axis, keepdims=True)
    return scores >= top - TIE * (1 + abs(top))


def draw(weights: Array, uniform: Any) -> Any:
    """An index along the first axis, in proportion to `weights`, from a number in [0, 1)."""
    if weights.ndim == 1 and weights.dtype.kind == "b":
        (tied,) = weights.nonzero()
        return tied.item(int(uniform * len(tied)))
    cumulative = weights.cumsum(0)
    return (cumulative > uniform * cumulative[-1]).argmax(0)
