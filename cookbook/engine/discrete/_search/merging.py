"""Find equal beliefs, so that the work on them is done once."""

from functools import cache

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.probability import Array


@cache
def _probe(size: int) -> Array:
    return np.sin(np.arange(1.0, size + 1) ** 2) + 2


def _alike(rows: Array) -> Array | None:
    """For each row, one with the same hash that stands for them all. None if no two share one."""
    keys = np.einsum("ns,s->n", rows, _probe(rows.shape[1]))
    order = keys.argsort(kind="stable")
    keys, fresh = keys[order], np.ones(len(keys), dtype=bool)
    np.greater(keys[1:], keys[:-1] * (1 + 1e-14), out=fresh[1:])
    if fresh.all():
        return None
    like = np.empty_like(order)
    like[order] = order[fresh][fresh.cumsum() - 1]
    return like


def _confirm(rows: Array, like: Array) -> tuple[Array, Array]:
    """Compare every entry, to within rounding: a mask of rows to keep, and which each row is."""
    own, theirs = np.arange(len(like)), rows[like]
    if not (rows == theirs).all():
        like = np.where((np.abs(rows - theirs) <= 1e-14 * theirs).all(axis=1), like, own)
    kept = like == own
    return kept, (kept.cumsum() - 1)[like]


def merge(nodes: Beliefs) -> tuple[Beliefs, Array | None]:
    """The distinct nodes, and which of them each node is. None if all are distinct."""
    rows = [x.reshape(len(x), -1) for x in nodes]
    flat = rows[0] if len(rows) == 1 else np.concatenate(rows, axis=1)
    if (like := _alike(flat)) is None:
        return nodes, None
    kept, which = _confirm(flat, like)
    return [x[kept] for x in nodes], which


def merge_agents(nodes: Array) -> tuple[Array, Array | None]:
    """The same for the agents of `[node, agent, state]`, if that would at least halve them."""
    like = _alike(nodes[0])
    if like is None or 2 * np.count_nonzero(like == np.arange(len(like))) > len(like):
        return nodes, None
    kept, which = _confirm(nodes.swapaxes(0, 1).reshape(len(like), -1), like)
    return nodes[:, kept], which
