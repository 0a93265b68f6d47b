"""Take a belief out of logs, for a matrix product, however unlikely some states have become."""

from collections.abc import Iterator

import numpy as np

from cookbook.engine.probability import Array

BAND = 300.0  # nats: a range of probabilities that floats can multiply without underflow


def bands(
    log_p: Array, sizes: tuple[int, ...] = (-1,), mixed: tuple[int, ...] = (-1,)
) -> Iterator[tuple[Array, Array | float]]:
    """Split log-probabilities into parts `weights × exp(scale)`, none of which underflows.

    A linear map of the whole is the sum of the maps of its parts. There is nearly always one part.

    Args:
        log_p: `[..., joint state]`.
        sizes: The number of states of each factor.
        mixed: The factors that the map sums over, counted from the last. Each state of the others
            gets a scale of its own, so evidence that piles up about them adds no parts.
    """
    if not ((log_p < -BAND) & (log_p > -np.inf)).any():
        yield np.exp(log_p), 0.0
        return
    while (log_p > -np.inf).any():
        joint = log_p.reshape(*log_p.shape[:-1], *sizes)
        top = joint.max(axis=mixed, keepdims=True)
        if len(mixed) < len(sizes):
            top = np.broadcast_to(top, joint.shape)
        scale = np.where(top > -np.inf, top, 0.0).reshape(*log_p.shape[:-1], -1)
        inside = log_p >= scale - BAND
        yield np.exp(np.where(inside, log_p - scale, -np.inf)), scale
        log_p = np.where(inside, -np.inf, log_p)
