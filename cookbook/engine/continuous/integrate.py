"""One step of a differential equation, and the matrix exponential that it needs."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal, get_args

import numpy as np

from cookbook.engine.checks import one_of
from cookbook.engine.probability import Array

Method = Literal["local-linearisation", "euler"]

# 1/1! to 1/16!, in rows of four. The series is good to rounding error up to a norm of 0.75.
_SERIES = np.array([1 / math.factorial(k) for k in range(1, 17)]).reshape(4, 4)
_SERIES_NORM = 0.75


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
    single = matrix.ndim == 2
    norm = math.sqrt(np.vdot(matrix, matrix)) if single else np.abs(matrix).sum(axis=-2).max()
    if not math.isfinite(norm):
        return np.full(matrix.shape, np.nan)
    squarings = max(0, math.frexp(norm / _SERIES_NORM)[1])
    # Without BLAS, as in the page, `dot` is several times faster than `matmul`.
    times: Callable[..., Array] = np.dot if single else np.matmul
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


@cache
def _fractions() -> Array:
    """Weights on the powers 0 to 8 of M, for exp(M), its mean over the step, and Gauss's nodes."""
    nodes, weights = np.polynomial.legendre.leggauss(4)
    powers, factorials = np.arange(9), np.array([math.factorial(k) for k in range(10)])
    within = np.sqrt(weights / 2)[:, None] * ((nodes[:, None] + 1) / 2) ** powers / factorials[:-1]
    return np.vstack([1 / factorials[:-1], 1 / factorials[1:], within])


def noisy_step(
    jacobian: Array, flow: Array, diffusion: Array, dt: float, rough: bool = False
) -> tuple[Array, Array, Array]:
    """Follow ż = f + J (z - z₀) + B ξ for a time `dt`, where ξ is white noise.

    A short step is summed as a series, and then doubled until it is long enough. It is good to
    13 digits, or to 8 if `rough`.

    Returns:
        The change in the mean, the transition Φ = exp(J dt), and the covariance Q that is added.
    """
    norm = math.sqrt(np.vdot(jacobian, jacobian) if jacobian.ndim == 2 else _largest(jacobian))
    doublings = max(0, math.frexp(norm * dt * (2 if rough else 16))[1])
    dt = dt * 0.5**doublings
    powers = np.empty((9, *jacobian.shape))
    powers[0] = identity(jacobian.shape[-1])
    first = np.multiply(jacobian, dt, powers[1])
    np.matmul(first, first, powers[2])
    np.matmul(powers[1:3], powers[2], powers[3:5])
    np.matmul(powers[1:5], powers[4], powers[5:])
    sums = np.dot(_fractions(), powers.reshape(9, -1)).reshape(6, *jacobian.shape)
    transition, change, kicks = sums[0], np.matvec(sums[1], flow * dt), sums[2:] @ diffusion
    kicks = np.concatenate(kicks, axis=-1)
    added = kicks @ kicks.mT * dt
    for _ in range(doublings):
        change = change + np.matvec(transition, change)
        added = added + transition @ added @ transition.mT
        transition = transition @ transition
    return change, transition, added


def _largest(matrices: Array) -> float:
    """The largest sum of squares in a batch of matrices."""
    return float(np.einsum("...ij,...ij->...", matrices, matrices).max())


def is_euler(method: str) -> bool:
    """Whether `method` asks for Euler steps and not for local linearisation."""
    return one_of("method", method, get_args(Method)) == "euler"
