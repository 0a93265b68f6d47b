"""Grow the tree of sophisticated inference, and carry its scores back from the leaves."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from cookbook.engine.discrete._joint import matvec
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.merging import merge, roots
from cookbook.engine.discrete.options import Sophisticated
from cookbook.engine.discrete.plan import Scores
from cookbook.engine.discrete.policies import TIE, are_best, least_forbidden, policy_scores
from cookbook.engine.discrete.sophisticated import Branches, Level, Tree, back_up
from cookbook.engine.probability import Array, normalise, softmax

MAX_ENTRIES = 2**23  # in any one of a level's arrays


def score_branches(
    ahead: Lookahead,
    belief: Array,
    time: int,
    steps: int,
    options: Sophisticated,
    gamma: Any,
    log_E: Array | None,
) -> Scores:
    """Score each first move by the recursion over what may then be seen."""
    nodes, which = [belief[None]], None
    same_habits = log_E is None or log_E.size == len(log_E)
    if belief.ndim > 1 and ahead.objective.shares_tree and same_habits and np.ndim(gamma) == 0:
        nodes, which = roots([belief])
        log_E = None if log_E is None else log_E[:, 0]

    tree, parts, cost, forbidden = Search(ahead, options, gamma, log_E).run(nodes[0], time, steps)
    forbidden = None if forbidden is None else _by_agent(forbidden, which)
    terms = partial(_by_agent, parts, which)
    return Scores(_by_agent(cost, which), forbidden, terms, tree._replace(roots=which))


def _by_agent(by_root: Array, which: Array | None) -> Array:
    """`[root, move, ...]` as `[move, agent, ...]`."""
    return by_root[0] if which is None else by_root.swapaxes(0, 1).take(which, axis=1)


def joint_outcomes(ahead: Lookahead) -> tuple[Array, Array]:
    """Every combination of outcomes that can occur: `[joint, modality]`, and `[state, joint]`."""
    parents = ahead.objective.model.A_dependencies
    outcomes, table = np.zeros((1, 0), dtype=int), np.ones((1, 1))
    for A, factors in zip(ahead.A, parents, strict=True):
        _require_room(A.size // ahead.blocks.count(factors) * ahead.steps[0].size)
        own = ahead.blocks.spread(A, factors, ahead.blocks.factors[0])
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
        p = matvec(likelihood.mT, predicted)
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
            _require_room(
                beliefs.size // beliefs.shape[-1] * self.ahead.count * self.ahead.outcomes
            )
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

    def run(self, nodes: Array, time: int, depth: int) -> tuple[Tree, Array, Array, Array | None]:
        """The tree; and for each root and move, G's parts, its finite sum and what is forbidden."""
        levels: list[Level] = []
        total = choice = np.empty(0)
        grown = self._grow(nodes, range(time + 1, time + depth + 1))
        for beliefs, parts, kept, branches in reversed(grown):
            total = back_up(parts, branches, choice, total)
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
