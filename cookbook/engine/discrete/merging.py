"""Find equal beliefs, so that the work on them is done once."""

from functools import cache

import numpy as np

from cookbook.engine.discrete.blocks import Beliefs
from cookbook.engine.probability import Array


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


def merge_agents(nodes: Beliefs) -> tuple[Beliefs, Array | None]:
    """The same for the agents of `[node, agent, state]`, which must agree at every node."""
    distinct, which = merge([x.swapaxes(0, 1) for x in nodes])
    return [x.swapaxes(0, 1) for x in distinct], which
