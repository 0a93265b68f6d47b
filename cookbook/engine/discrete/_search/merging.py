"""Find equal beliefs, so that the work on them is done once."""

from functools import cache

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.probability import Array


@cache
def _probe(size: int) -> Array:
    return np.sin(np.arange(1.0, size + 1) ** 2) + 2


def merge(nodes: Beliefs) -> tuple[Beliefs, Array | None]:
    """The distinct nodes, and which of them each node is. None if all are distinct."""
    flat = [x.reshape(len(x), -1) for x in nodes]
    rows = flat[0] if len(flat) == 1 else np.concatenate(flat, axis=1)
    # Sorting by a hash brings equal rows together. The first of each run stands for the rest.
    keys = np.einsum("ns,s->n", rows, _probe(rows.shape[1]))
    order = keys.argsort(kind="stable")
    keys, fresh = keys[order], np.ones(len(keys), dtype=bool)
    np.greater(keys[1:], keys[:-1] * (1 + 1e-14), out=fresh[1:])
    if fresh.all():
        return nodes, None
    own, like = np.arange(len(rows)), np.empty_like(order)
    like[order] = order[fresh][fresh.cumsum() - 1]
    # Rows that differ can share a hash, so every entry is compared, to within rounding.
    if not (rows == (theirs := rows[like])).all():
        like = np.where((np.abs(rows - theirs) <= 1e-14 * theirs).all(axis=1), like, own)
    kept = like == own
    return [x[kept] for x in nodes], (kept.cumsum() - 1)[like]


def roots(beliefs: Beliefs) -> tuple[Beliefs, Array]:
    """The distinct beliefs of a batch, and which of them is each agent's."""
    distinct, which = merge(beliefs)
    return distinct, np.arange(len(distinct[0])) if which is None else which
