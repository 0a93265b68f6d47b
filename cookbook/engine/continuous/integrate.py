"""One step of a differential equation, and the matrix exponential that it needs."""

import math
from typing import Literal

import numpy as np

from cookbook.engine.probability import Array

Method = Literal["local-linearisation", "euler"]

# The (7, 7) Padé approximant of exp is good to rounding error for matrices of norm up to 0.95
# (Higham 2005). Rows: the coefficients of its even and its odd powers.
_PADE = np.array([[17297280.0, 1995840, 25200, 56], [8648640, 277200, 1512, 1]])
_PADE_NORM = 0.95


def expm1(matrix: Array) -> Array:
    """exp(M) - I for `matrix[..., n, n]`, by scaling and squaring.

    Leaving out the identity keeps slow modes accurate beside modes that are e^16 times faster.
    """
    norm = float(np.abs(matrix).sum(axis=-2).max())
    if not math.isfinite(norm):
        return np.full(matrix.shape, np.nan)
    squarings = max(0, math.frexp(norm / _PADE_NORM)[1])
    scaled = matrix * 0.5**squarings
    powers = np.empty((4, *matrix.shape))
    powers[0] = identity = np.eye(matrix.shape[-1])
    powers[1] = scaled @ scaled
    powers[2] = powers[1] @ powers[1]
    powers[3] = powers[2] @ powers[1]
    even, odd = np.dot(_PADE, powers.reshape(4, -1)).reshape(2, *matrix.shape)
    odd = scaled @ odd
    result = np.linalg.solve(even - odd, 2 * odd)
    twice = 2 * identity
    for _ in range(squarings):
        result = result @ (result + twice)
    return result


def expm(matrix: Array) -> Array:
    """exp(M) for `matrix[..., n, n]`."""
    return expm1(matrix) + np.eye(matrix.shape[-1])


def local_linearisation(jacobian: Array, flow: Array, dt: float) -> Array:
    """The change (exp(J dt) - I) J⁻¹ f over one step: exact for a linear flow, however stiff.

    It is the last column of exp([[J, f], [0, 0]] dt), so J need not have an inverse.
    """
    size = flow.shape[-1]
    bordered = np.zeros((*flow.shape[:-1], size + 1, size + 1))
    bordered[..., :size, :size] = jacobian
    bordered[..., :size, size] = flow
    return expm1(bordered * dt)[..., :size, size]


def is_euler(method: str) -> bool:
    """Whether `method` asks for Euler steps and not for local linearisation."""
    if method not in ("local-linearisation", "euler"):
        raise ValueError(f"method must be 'local-linearisation' or 'euler', not {method!r}")
    return method == "euler"
