"""Sophisticated inference: score a move by what the agent would believe, and do, after it.

The tree alternates between moves and outcomes. It is grown a level at a time, with equal beliefs
sharing a node, and then its scores are carried back from the leaves.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete._joint import Blocks, transform
from cookbook.engine.discrete._search import Lookahead, merge
from cookbook.engine.discrete.options import Sophisticated
from cookbook.engine.discrete.policies import TIE, are_best, least_forbidden, policy_scores
from cookbook.engine.probability import Array, normalise, softmax

MAX_ENTRIES = 2**23  # in any one of a level's arrays


class Branches(NamedTuple):
    """What can follow the nodes of a level: one entry for each node, move and outcome.

    Attributes:
        node: The node that the branch leaves.
        move: The move made there, as an index into `plan.moves`.
        outcome: `[branch, modality]`: what is then seen.
        probability: The chance of that outcome, given the node and the move.
        child: The node of the next level that it leads to.
    """

    node: Array
    move: Array
    outcome: Array
    probability: Array
    child: Array


class Level(NamedTuple):
    """The distinct beliefs that the agent may hold some steps from now.

    Attributes:
        beliefs: `[node, state]`, over the joint states.
        step_G: `[node, move]`: the expected free energy of the next step alone.
        G: The same, with everything that follows. It is inf for a pruned move.
        choice: `[node, move]`: the probability with which the agent expects to make each move.
        branches: What follows. None at the last level.
    """

    beliefs: Array
    step_G: Array
    G: Array
    choice: Array
    branches: Branches | None


class Tree(NamedTuple):
    """A search tree.

    Attributes:
        levels: The present, and then each later step.
        roots: Where a batch shares one tree, the node of the first level that is each agent's.
            Agents that differ in parameters cannot share: then this is None, and arrays have an
            axis of agents after those of nodes, moves or branches.
    """

    levels: list[Level]
    blocks: Blocks
    roots: Array | None = None

    @property
    def nodes(self) -> int:
        """The number of beliefs at which moves were scored."""
        return sum(len(level.beliefs) for level in self.levels)

    def marginals(self, level: int) -> list[Array]:
        """For each factor, `[node, state]` at one level."""
        return self.blocks.marginals([self.levels[level].beliefs])


def joint_outcomes(ahead: Lookahead) -> tuple[Array, Array]:
    """Every combination of outcomes that can occur: `[joint, modality]`, and `[state, joint]`."""
    parents = ahead.objective.model.A_dependencies
    outcomes, table = np.zeros((1, 0), dtype=int), np.ones((1, 1))
    for A, factors in zip(ahead.A, parents, strict=True):
        own = ahead.blocks.spread(A, factors, [0])
        _require_room(table.shape[-2] * max(own.size, table[..., 0, :].size * own.shape[-2]))
        table = table[..., :, None, :] * own[..., None, :, :]
        i, j = np.nonzero(table.any(axis=(*range(table.ndim - 3), -1)))
        outcomes, table = np.column_stack([outcomes[i], j]), table[..., i, j, :]
    return outcomes, np.ascontiguousarray(table.swapaxes(-1, -2))


def _require_room(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise ValueError(
            f"a level of the search tree needs {entries:,} numbers, and the limit is "
            f"{MAX_ENTRIES:,}; lower the depth or the batch, or prune"
        )


def _likely(p: Array, threshold: float, axis: int) -> Array:
    """What reaches the threshold, or else is the likeliest."""
    return p >= np.minimum(threshold, p.max(axis=axis, keepdims=True)) * (1 - TIE)


def back_up(step: Array, branches: Branches, later_choice: Array, later: Array) -> Array:
    """The recursion: a move's own score, plus the expected score of what the agent does next.

    Args:
        step: `[node, move, ..., part]` for this step alone.
        branches: The outcomes of each move.
        later_choice: `[node, move, ...]` at the next level.
        later: `[node, move, ..., part]` at the next level, with all that follows it.
    """
    value = (later_choice[..., None] * later).sum(axis=1)
    total = step.copy()
    expected = branches.probability[..., None] * value[branches.child]
    np.add.at(total, (branches.node, branches.move), expected)
    return total


class Search:
    """One agent's way of searching, under its current A and B."""

    def __init__(
        self, ahead: Lookahead, options: Sophisticated, gamma: Any, log_E: Array | None
    ) -> None:
        self.ahead, self.options, self.gamma, self.log_E = ahead, options, gamma, log_E

    def _scores(self, parts: Array, kept: Array | None) -> tuple[Array, Array, Array | None]:
        """The log-weight of each move, its G without what is forbidden, and what is forbidden."""
        objective = self.ahead.objective
        cost = np.vecdot(parts, objective.coefficients)
        scores = policy_scores(cost, self.gamma, self.log_E)
        if kept is None and not objective.forbids:
            return scores, cost, None
        forbidden = np.vecdot(parts, objective.barring)
        forbidden = forbidden if kept is None else np.where(kept, forbidden, np.inf)
        return scores + least_forbidden(forbidden, scores > -np.inf, axis=1), cost, forbidden

    def _branch(
        self, beliefs: Array, kept: Array | None, outcomes: Array, likelihood: Array
    ) -> tuple[Branches, Array]:
        """Imagine each outcome of each move, and the belief that it would lead to."""
        moves, rows = self.ahead.count, beliefs.size // beliefs.shape[-1]
        _require_room(rows * moves * max(len(outcomes), self.ahead.width))
        predicted = self.ahead.children([beliefs])[0]
        p = transform(predicted, likelihood)
        if self.options.prune_outcomes:
            p = normalise(p * _likely(p, self.options.prune_outcomes, -1))
        if kept is not None:
            p = p * kept.reshape(*p.shape[:-1], 1)
        edge, seen = np.nonzero(p if p.ndim == 2 else p.any(axis=1))
        _require_room(len(edge) * beliefs[0].size)
        probability, columns = p[edge, ..., seen], np.moveaxis(likelihood, -1, 0)[seen]
        joint = predicted[edge] * (columns if columns.ndim == p.ndim else columns[:, None])
        # In a batch, a branch that only other agents can reach holds a flat belief.
        children, which = merge([normalise(np.where(probability[..., None] > 0, joint, 1.0))])
        child = np.arange(len(edge)) if which is None else which
        return Branches(*np.divmod(edge, moves), outcomes[seen], probability, child), children[0]

    def _grow(self, beliefs: Array, times: Sequence[int]) -> list[tuple[Any, ...]]:
        grown: list[tuple[Any, ...]] = []
        table = joint_outcomes(self.ahead) if len(times) > 1 else None
        for time in times:
            _require_room(beliefs.size // beliefs.shape[-1] * self.ahead.count * self.ahead.columns)
            parts, kept = self.ahead.parts([beliefs], time), None
            if table is None or time == times[-1]:
                grown.append((beliefs, parts, None, None))
                break
            if self.options.prune_moves:
                kept = _likely(
                    softmax(self._scores(parts, None)[0], 1), self.options.prune_moves, 1
                )
            branches, children = self._branch(beliefs, kept, *table)
            grown.append((beliefs, parts, kept, branches))
            beliefs = children
        return grown

    def run(self, roots: Array, time: int, depth: int) -> tuple[Tree, Array, Array, Array | None]:
        """The tree; and for each root and move, G's parts, its finite sum and what is forbidden."""
        levels: list[Level] = []
        total = np.empty(0)
        for beliefs, parts, kept, branches in self._grow(roots, range(time + 1, time + depth + 1))[
            ::-1
        ]:
            total = back_up(parts, branches, levels[0].choice, total) if levels else parts
            scores, cost, forbidden = self._scores(total, kept)
            best = self.options.backup == "min"
            choice = normalise(are_best(scores, 1), 1) if best else softmax(scores, 1)
            step_G = _with_forbidden(*self._scores(parts, None)[1:])
            levels.insert(
                0, Level(beliefs, step_G, _with_forbidden(cost, forbidden), choice, branches)
            )
        return Tree(levels, self.ahead.blocks), total, cost, forbidden


def _with_forbidden(cost: Array, forbidden: Array | None) -> Array:
    return cost if forbidden is None else np.where(forbidden > 0, np.inf, cost)
