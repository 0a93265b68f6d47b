"""One step of a differential equation, and the matrix exponential that it needs."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, get_args

import numpy as np

from cookbook.engine.checks import one_of
from cookbook.engine.probability import Array

Method = Literal["local-linearisation", "euler"]

# 1/1! to 1/16!, in rows of four. The series is good to rounding error up to a norm of 0.75.
_SERIES = np.array([1 / math.factorial(k) for k in range(1, 17)]).reshape(4, 4)
_SERIES_NORM = 0.75

# A noise is integrated over a step at Gauss's four nodes.
_POWERS, (_NODES, _SHARES) = np.arange(9), np.polynomial.legendre.leggauss(4)
_PARTS = np.vstack(
    [
        np.ones(9),
        1 / (_POWERS + 1),
        np.sqrt(_SHARES / 2)[:, None] * ((_NODES[:, None] + 1) / 2) ** _POWERS,
    ]
) / [math.factorial(k) for k in range(9)]


@cache
def identity(size: int) -> Array:
    """A shared identity matrix, which cannot be written to."""
    matrix = np.eye(size)
    matrix.flags.writeable = False
    return matrix


def expm1(matrix: Array) -> Array:
    """exp(M) - I for `matrix[..., n, n]`: a Taylor series for M / 2ᵏ, squared k times.

    Leaving out the identity keeps slow modes accurate beside modes that are e^16 times faster.
    """
    size = norm(matrix) if matrix.ndim == 2 else np.abs(matrix).sum(axis=-2).max()
    if not math.isfinite(size):
        return np.full(matrix.shape, np.nan)
    squarings = max(0, math.frexp(size / _SERIES_NORM)[1])
    times = product_of(matrix)
    powers = np.empty((4, *matrix.shape))
    first = np.multiply(matrix, 0.5**squarings, powers[0])
    second = times(first, first, powers[1])
    times(second, first, powers[2])
    fourth = times(second, second, powers[3])
    terms = np.dot(_SERIES, powers.reshape(4, -1)).reshape(powers.shape)
    result = terms[3]
    for k in (2, 1, 0):
        result = terms[k] + times(fourth, result)
    twice = 2 * identity(matrix.shape[-1])
    for _ in range(squarings):
        result = times(result, result + twice)
    return result


def expm(matrix: Array) -> Array:
    """exp(M) for `matrix[..., n, n]`."""
    return expm1(matrix) + identity(matrix.shape[-1])


def local_linearisation(jacobian: Array, flow: Array, dt: float) -> Array:
    """The change (exp(J dt) - I) J⁻¹ f over one step: exact for a linear flow, however stiff.

    It is the last column of exp([[J, f], [0, 0]] dt), so J need not have an inverse.
    """
    size = flow.shape[-1]
    bordered = np.zeros((*flow.shape[:-1], size + 1, size + 1))
    bordered[..., :size, :size] = jacobian
    bordered[..., :size, size] = flow
    return expm1(bordered * dt)[..., :size, size]


@lru_cache(maxsize=32)
def _weights(size: int, dt: float) -> tuple[Array, Array]:
    """The series for exp(J dt), for its integral, and for its weighted value at each node.

    Each has weights on the powers 1 to 8 of J, and a first term.
    """
    series = _PARTS * dt ** (_POWERS + np.array([[0], [1], [0.5], [0.5], [0.5], [0.5]]))
    return series[:, 1:].copy(), series[:, :1] * identity(size).ravel()


def noisy_step(
    jacobian: Array, flow: Array, diffusion: Array, dt: float, rough: bool = False
) -> tuple[Array, Array, Array]:
    """Follow ż = f + J (z - z₀) + B ξ for a time `dt`, where ξ is white noise.

    A short step is summed as a series, and then doubled until it is long enough. It is good to
    13 digits, or to 8 if `rough`.

    Returns:
        The change in the mean, the transition Φ = exp(J dt), and the covariance Q that is added.
    """
    if diffusion.ndim > jacobian.ndim:  # one flow, with several versions of its noise
        jacobian = np.broadcast_to(jacobian, (*diffusion.shape[:-2], *jacobian.shape[-2:]))
    lead, size, times = jacobian.shape[:-2], jacobian.shape[-1], product_of(jacobian)
    doublings = max(0, math.frexp(norm(jacobian) * dt * (2 if rough else 16))[1])
    weights, start = _weights(size, dt * 0.5**doublings)
    # The powers 1 to 8 of J lie one above another. Each product doubles their number.
    powers = np.empty((*lead, 8 * size, size))
    powers[..., :size, :] = last = jacobian
    for n in size, 2 * size, 4 * size:
        last = times(powers[..., :n, :], last, powers[..., n : 2 * n, :])[..., -size:, :]
    sums = (start + times(weights, powers.reshape(*lead, 8, -1))).reshape(*lead, -1, size)
    transition, change = sums[..., :size, :], np.matvec(sums[..., size : 2 * size, :], flow)
    kicks = times(sums[..., 2 * size :, :], diffusion).reshape(*lead, 4, size, -1)
    kicks = kicks.swapaxes(-2, -3).reshape(*lead, size, -1)
    added = times(kicks.copy(), kicks.mT)  # without the copy, BLAS takes a slower path
    for _ in range(doublings):
        change = change + np.matvec(transition, change)
        added = added + times(times(transition, added), transition.mT)
        transition = times(transition, transition)
    return change, transition, added


def norm(matrices: Array) -> float:
    """The largest Frobenius norm in a batch of matrices."""
    if matrices.ndim == 2:
        flat = matrices.ravel()
        return math.sqrt(flat.dot(flat))
    return math.sqrt(np.einsum("...ij,...ij->...", matrices, matrices).max())


def product_of(matrix: Array) -> Callable[..., Array]:
    """The matrix product for arrays with as many axes as this. Without a batch, `dot` is faster."""
    return np.ndarray.dot if matrix.ndim == 2 else np.matmul


def is_euler(method: str) -> bool:
    """Whether `method` asks for Euler steps and not for local linearisation."""
    return one_of("method", method, get_args(Method)) == "euler"
