"""Categorical distributions, in nats, with zeros treated exactly.

A distribution lies along `axis` (the last, unless said), and every other axis broadcasts.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@np.errstate(divide="ignore")
def log(p: ArrayLike) -> Array:
    """ln p, where ln 0 is -inf and no cause for a warning."""
    return np.log(p)


def expectation(p: ArrayLike, values: ArrayLike, axis: int = -1) -> Array:
    """E_p[values]. What has probability 0 adds nothing, even where its value is infinite."""
    p = np.asarray(p)
    return (p * np.where(p > 0, values, 0.0)).sum(axis=axis)


def normalise(weights: ArrayLike, axis: int = -1) -> Array:
    """Scale non-negative weights to sum to 1."""
    weights = np.asarray(weights, dtype=float)
    return weights / weights.sum(axis=axis, keepdims=True)


def logsumexp(x: ArrayLike, axis: int | tuple[int, ...] = -1, keepdims: bool = False) -> Array:
    """ln Σ exp(x), without overflow. It is -inf where every entry is."""
    x = np.asarray(x, dtype=float)
    top = x.max(axis=axis, keepdims=True)
    top = np.where(np.isfinite(top), top, 0.0)
    total = log(np.exp(x - top).sum(axis=axis, keepdims=True)) + top
    return total if keepdims else total.squeeze(axis)[()]


def log_softmax(x: ArrayLike, axis: int = -1) -> Array:
    """ln σ(x): log-weights shifted so that the weights sum to 1."""
    x = np.asarray(x, dtype=float)
    shifted = x - x.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


def softmax(x: ArrayLike, axis: int = -1) -> Array:
    """σ(x) = exp(x) / Σ exp(x)."""
    x = np.asarray(x, dtype=float)
    weights = np.exp(x - x.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def entropy(p: ArrayLike, axis: int = -1) -> Array:
    """H[p] = -E_p[ln p] (3.1), with 0 ln 0 = 0."""
    p = np.asarray(p)
    return 0.0 - (p * np.log(np.where(p > 0, p, 1.0))).sum(axis=axis)


def kl_divergence(q: ArrayLike, p: ArrayLike, axis: int = -1) -> Array:
    """D_KL[q || p] = E_q[ln q - ln p] (2.3). Infinite where q allows what p rules out."""
    q = np.asarray(q)
    return expectation(q, np.log(np.where(q > 0, q, 1.0)) - log(p), axis)
