"""Give a user's arrays their batch and time axes, or say what is wrong with them and where."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import finite
from cookbook.engine.probability import Array

Shape = tuple[int, ...]

# A state beyond this size has diverged.
DIVERGED = 1e20


def shaped(name: str, value: ArrayLike, batch: Shape, *core: int) -> Array:
    """`value` as `[*batch, *core]`. It may leave out the batch, but its own axes must be whole."""
    array = finite(name, value)
    array = array.reshape(core) if array.shape == () and core == (1,) else array
    if array.shape == (*batch, *core):
        return array
    lead = array.shape[: -len(core)]
    fits = len(lead) <= len(batch) and all(
        n in (1, size) for n, size in zip(lead[::-1], batch[::-1], strict=False)
    )
    if array.shape[-len(core) :] != core or not fits:
        raise ValueError(f"{name} has shape {array.shape}, but needs {(*batch, *core)}")
    return np.broadcast_to(array, (*batch, *core))


def vector(name: str, value: ArrayLike, batch: Shape) -> Array:
    """A number, a vector or one vector for each member of the batch, as `[*batch, n]`."""
    array = np.atleast_1d(finite(name, value))
    return shaped(name, array, batch, array.shape[-1])


def per_component(name: str, value: ArrayLike, batch: Shape, size: int) -> Array:
    """A setting as `[*batch, size]`, where one number may stand for every component."""
    array = vector(name, value, batch)
    return shaped(name, array.repeat(size, -1) if array.shape[-1] == 1 else array, batch, size)


def series(name: str, value: ArrayLike, batch: Shape, *core: int, gaps: bool = False) -> Array:
    """A time series as `[time, *batch, *core]`. One component may do without its axis.

    With `gaps`, it may hold NaN.
    """
    array = finite(name, value, or_nan=gaps)
    array = array[:, None] if array.ndim == 1 and core == (1,) else array
    if array.ndim <= len(core) or not len(array):
        raise ValueError(f"{name} has shape {array.shape}, but needs time, then {(*batch, *core)}")
    whole = shaped(f"each step of {name}", np.zeros(array.shape[1:]), batch, *core).shape
    padded = array.reshape(len(array), *[1] * (len(whole) + 1 - array.ndim), *array.shape[1:])
    return np.broadcast_to(padded, (len(array), *whole))


def diagonal_precision(name: str, value: ArrayLike, batch: Shape, size: int) -> Array:
    """A precision for each component."""
    diagonal = per_component(name, value, batch, size)
    if (diagonal <= 0).any():
        raise ValueError(f"{name} must be above 0, but has {diagonal.min():g}")
    return diagonal


def precision_matrix(name: str, value: ArrayLike, batch: Shape, size: int) -> Array:
    """A precision matrix. Only a value with two axes beyond the batch's is read as one."""
    if finite(name, value).ndim < len(batch) + 2:
        return diagonal_precision(name, value, batch, size)[..., None] * np.eye(size)
    matrix = shaped(name, value, batch, size, size)
    if not np.allclose(matrix, matrix.mT, atol=0) or np.linalg.eigvalsh(matrix).min() <= 0:
        raise ValueError(f"{name} must be a symmetric, positive definite matrix")
    return matrix


def slices(sizes: Mapping[str, int]) -> dict[str, slice]:
    """Where each of these parts lies when they are laid end to end."""
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


@contextmanager
def at_step(index: int) -> Iterator[None]:
    """Add the step to any refusal. Overflow is reported by those refusals, not by warnings."""
    try:
        with np.errstate(all="ignore"):
            yield
    except ValueError as error:
        raise ValueError(f"at step {index}, {error}") from error
