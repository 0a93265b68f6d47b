"""Markov blankets among jointly Gaussian variables (box 3.1).

A system is its precision matrix, and a group of variables is a list of places in that matrix.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import finite
from cookbook.engine.estimation.gaussian import log_determinant
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit

Group = Sequence[int]

# A partial correlation this small is rounding error, such as inverting a covariance leaves.
NEGLIGIBLE = 1e-10


def markov_blanket(precision: ArrayLike, inside: Group) -> list[int]:
    """The fewest variables that, once known, leave `inside` independent of all the rest."""
    matrix = _system(precision, inside=inside)
    if matrix.ndim != 2:
        raise ValueError(f"a blanket belongs to one system, but precision has shape {matrix.shape}")
    scale = np.sqrt(matrix.diagonal())
    coupled = np.abs(matrix / np.outer(scale, scale))[list(inside)] > NEGLIGIBLE
    return [int(i) for i in np.flatnonzero(coupled.any(axis=0)) if i not in inside]


def mutual_information(
    precision: ArrayLike, inside: Group, outside: Group, given: Group = ()
) -> Array:
    """What `inside` says about `outside`, in nats, to someone who already knows `given`.

    It is 0 exactly where `given` is a blanket between the two. Leading axes are a batch.
    """
    covariance = np.linalg.inv(_system(precision, inside=inside, outside=outside, given=given))

    def spread(*group: int) -> Array:
        """The joint entropy of these and the given variables, less a constant that cancels."""
        return log_determinant(_block(covariance, [*group, *given], [*group, *given])) / 2

    nats = spread(*inside) + spread(*outside) - spread(*inside, *outside) - spread()
    emit("markov-blanket", inside=inside, outside=outside, blanket=given, information=nats)
    return nats


def best_guess(precision: ArrayLike, of: Group, given: Group) -> Array:
    """The matrix `[..., of, given]` that turns values of `given` into the expected values of `of`.

    Both are measured from their means.
    """
    covariance = np.linalg.inv(_system(precision, of=of, given=given))
    return np.linalg.solve(_block(covariance, given, given), _block(covariance, given, of)).mT


def _block(matrix: Array, rows: Group, columns: Group) -> Array:
    return matrix[..., list(rows), :][..., list(columns)]


def _system(precision: ArrayLike, **groups: Group) -> Array:
    """The precision as an array, once it and the groups have been checked."""
    matrix = finite("precision", precision)
    if matrix.ndim < 2 or matrix.shape[-1] != matrix.shape[-2]:
        raise ValueError(f"precision must be a square matrix, but has shape {matrix.shape}")
    if np.abs(matrix - matrix.mT).max() > NEGLIGIBLE * np.abs(matrix).max():
        raise ValueError("precision must be symmetric: it is not the matrix of a flow")
    log_determinant(matrix)
    size = matrix.shape[-1]
    owner: dict[int, str] = {}
    for name, group in groups.items():
        if np.ndim(group) != 1:
            raise ValueError(f"{name} must be a list of variables, not {group!r}")
        for i in group:
            if not isinstance(i, int | np.integer) or isinstance(i, bool) or not 0 <= i < size:
                raise ValueError(f"{name} holds {i!r}, but the variables are 0 to {size - 1}")
            if i in owner:
                raise ValueError(f"variable {i} is in {owner[i]}, and again in {name}")
            owner[i] = name
    return matrix
