"""Factors that never move."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cookbook.engine.probability import Array


def never_moves(B: Array) -> bool:
    """Whether `B[..., next, previous, action]` leaves every state as it is, under every action."""
    return bool(np.diagonal(B, 0, -3, -2).all()) and np.count_nonzero(B) == B.size // B.shape[-2]


def identity(size: int) -> Array:
    """The B of a factor that never moves. Its rows are views of one vector, so it takes no room."""
    one_hot = np.eye(1, 2 * size - 1, size - 1)[0]
    return sliding_window_view(one_hot, size)[::-1, :, None]
