"""Sum a score along every policy (B.30), in a tree where equal beliefs share a node."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cookbook.engine.discrete.blocks import Beliefs
from cookbook.engine.discrete.lookahead import Lookahead
from cookbook.engine.probability import Array

CHUNK = 2**19  # entries in one step's arrays: a larger level is searched in pieces
WORTH_MERGING = 400_000  # multiplications below a level

Score = Callable[[Beliefs, int], Array]  # nodes and time, to `[node, move, ...]`


@cache
def _probe(size: int) -> Array:
    return np.sin(np.arange(1.0, size + 1) ** 2) + 2


def merge(nodes: Beliefs) -> tuple[Beliefs, Array | None]:
    """The distinct nodes, and which of them each node is. None if all are distinct.

    A hash proposes which nodes are equal, and then every entry is compared, to within rounding.
    """
    rows = [x.reshape(len(x), -1) for x in nodes]
    flat = rows[0] if len(rows) == 1 else np.concatenate(rows, axis=1)
    keys = np.einsum("ns,s->n", flat, _probe(flat.shape[1]))
    order = keys.argsort(kind="stable")
    keys, fresh = keys[order], np.ones(len(keys), dtype=bool)
    np.greater(keys[1:], keys[:-1] * (1 + 1e-14), out=fresh[1:])
    if fresh.all():
        return nodes, None
    like = np.empty_like(order)
    like[order] = order[fresh][fresh.cumsum() - 1]
    own, theirs = np.arange(len(like)), flat[like]
    if not (flat == theirs).all():
        like = np.where((np.abs(flat - theirs) <= 1e-14 * theirs).all(axis=1), like, own)
    kept = like == own
    return [x[kept] for x in nodes], (kept.cumsum() - 1)[like]


def add_step(now: Array, later: Array) -> Array:
    """One term of B.30: add each move's score to that of every sequence that can follow it.

    `now[node, move]` and `later[node and move, sequence]` give `[node, move and sequence]`.
    `later` is overwritten, as it may hold millions of scores.
    """
    rest = now.shape[2:]
    later += now.reshape((-1, 1, *rest))
    return later.reshape((len(now), -1, *rest))


def every_sequence(ahead: Lookahead, score: Score, nodes: Beliefs, time: int, depth: int) -> Array:
    """`[node, sequence of moves, ...]`: the sum of `depth` steps' scores, starting after `time`."""
    count, first = len(nodes[0]), nodes[0]
    rows = first.size // first.shape[-1]
    width = ahead.columns if depth == 1 and ahead.folds else ahead.width
    if count > 1 and rows * ahead.count * width > CHUNK:
        halves = [x[: count // 2] for x in nodes], [x[count // 2 :] for x in nodes]
        return np.concatenate([every_sequence(ahead, score, x, time, depth) for x in halves])
    now = score(nodes, time + 1)
    if depth == 1:
        return now
    children, which = ahead.children(nodes), None
    if rows * ahead.work * ahead.count ** (depth - 1) > WORTH_MERGING and count > 1:
        children, which = merge(children)
    later = every_sequence(ahead, score, children, time + 1, depth - 1)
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
