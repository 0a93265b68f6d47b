"""Sum a score along every policy (B.30), in a tree where equal beliefs share a node."""

from typing import Protocol

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.merging import merge
from cookbook.engine.probability import Array

CHUNK = 2**19  # entries in one step's arrays: a larger level is searched in pieces
SMALL_TREE = 2**16  # entries in the last level: up to here, all levels are scored together
WORTH_MERGING = 400_000  # multiplications below a level


class Score(Protocol):
    """`[node, sequence, ...]`: the score of the last of `steps` moves, which arrives at `time`."""

    def __call__(self, nodes: Beliefs, time: int, steps: int = 1) -> Array: ...


def add_step(now: Array, later: Array) -> Array:
    """One term of B.30: add each move's score to that of every sequence that can follow it.

    `now[node, move]` and `later[node and move, sequence]` give `[node, move and sequence]`.
    `later` is overwritten, as it may hold millions of scores.
    """
    rest = now.shape[2:]
    later += now.reshape((-1, 1, *rest))
    return later.reshape((len(now), -1, *rest))


def _at_once(ahead: Lookahead, score: Score, root: Beliefs, time: int, depth: int) -> Array:
    """Score all the nodes of a small tree in one call, since calls are most of its cost."""
    scores, moves = score(ahead.descendants(root, depth), time + 1), ahead.count
    # The children of node n begin at n × moves + 1, so each level's start gives the one above.
    start = (len(scores) - 1) // moves
    total = scores[start:]
    while start:
        start, end = (start - 1) // moves, start
        total = add_step(scores[start:end], total)
    return total


def _by_leaps(ahead: Lookahead, score: Score, roots: Beliefs, time: int, depth: int) -> Array:
    """Score each level straight from the roots, without the beliefs between."""
    total = score(roots, time + depth, depth)
    for steps in range(depth - 1, 0, -1):
        now = score(roots, time + steps, steps)
        total = add_step(now, total.reshape(-1, ahead.count ** (depth - steps), *now.shape[2:]))
    return total


def every_sequence(ahead: Lookahead, score: Score, nodes: Beliefs, time: int, depth: int) -> Array:
    """`[node, sequence of moves, ...]`: the sum of `depth` steps' scores, starting after `time`."""
    if depth > 1:
        first = nodes[0]
        last = first.size // first.shape[-1] * ahead.count ** (depth - 1)  # beliefs at that level
        fits = last * ahead.count * ahead.width <= SMALL_TREE
        small = fits and (depth == 2 or last * ahead.work <= WORTH_MERGING)
        if small and len(first) == 1 and not ahead.objective.model.preference_steps:
            return _at_once(ahead, score, nodes, time, depth)
        if first.ndim == 2 and ahead.leaps and ahead.leaps.pay(len(first), depth):
            return _by_leaps(ahead, score, nodes, time, depth)
    return _by_levels(ahead, score, nodes, time, depth)


def _by_levels(ahead: Lookahead, score: Score, nodes: Beliefs, time: int, depth: int) -> Array:
    """Score the nodes, and then their children, and so on down."""
    count, first = len(nodes[0]), nodes[0]
    rows = first.size // first.shape[-1]
    width = ahead.columns if depth == 1 and ahead.folds else ahead.width
    if count > 1 and rows * ahead.count * width > CHUNK:
        halves = [x[: count // 2] for x in nodes], [x[count // 2 :] for x in nodes]
        return np.concatenate([_by_levels(ahead, score, x, time, depth) for x in halves])
    now = score(nodes, time + 1)
    if depth == 1:
        return now
    children, which = ahead.children(nodes), None
    if rows * ahead.work * ahead.count ** (depth - 1) > WORTH_MERGING and count > 1:
        children, which = merge(children)
    later = _by_levels(ahead, score, children, time + 1, depth - 1)
    return add_step(now, later if which is None else later[which])


def given_sequences(
    ahead: Lookahead, nodes: Beliefs, time: int, sequences: Array, start: Array, score: Score
) -> Array:
    """`[sequence, ...]`: the same for `sequences[sequence, step]`, each from its `start` node."""
    rows = nodes[0][0].size // nodes[0].shape[-1]
    if len(sequences) > 1 and len(sequences) * rows * ahead.count * ahead.width > 8 * CHUNK:
        halves = zip(np.array_split(sequences, 2), np.array_split(start, 2), strict=True)
        return np.concatenate([given_sequences(ahead, nodes, time, x, y, score) for x, y in halves])
    total, at = np.zeros(()), start
    for step, moves in enumerate(sequences.T, 1):
        if len(nodes[0]) > 1:
            used, at = np.unique(at, return_inverse=True)
            nodes, which = merge([x[used] for x in nodes])
            at = at if which is None else which[at]
        total = total + score(nodes, time + step)[at, moves]
        if step < sequences.shape[1]:
            nodes, at = ahead.children(nodes), at * ahead.count + moves
    return total
