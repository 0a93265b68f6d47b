"""The book's flows (chapter 8). Each accepts leading axes, so a level of them is `vectorised`."""

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array


def point_attractor(x: Array, v: Array) -> Array:
    """v - x (8.3): a pull towards the point v."""
    return v - x


def spring(
    x: Array, v: Array, stiffness: float | Array = 1.0, damping: float | Array = 0.0
) -> Array:
    """A unit mass, with position and velocity x, on a spring anchored at v (8.5)."""
    position, velocity = x[..., 0], x[..., 1]
    force = stiffness * (v[..., 0] - position) - damping * velocity
    return np.stack([velocity, force], axis=-1)


def lotka_volterra(x: Array, growth: ArrayLike, interaction: ArrayLike) -> Array:
    """x ∘ (v + A x) (8.6). `interaction[i, j]` is above 0 where species i feeds on j."""
    return x * (growth + np.matvec(interaction, x))


def lorenz(x: Array, rho: ArrayLike = 28.0, sigma: float = 10.0, beta: float = 8 / 3) -> Array:
    """The Lorenz system (8.7), which is chaotic at these defaults."""
    x1, x2, x3 = x[..., 0], x[..., 1], x[..., 2]
    flow = np.empty(x.shape)
    flow[..., 0] = sigma * (x2 - x1)
    flow[..., 1] = x1 * (rho - x3) - x2
    flow[..., 2] = x1 * x2 - beta * x3
    return flow


def lorenz_jacobian(
    x: Array, rho: ArrayLike = 28.0, sigma: float = 10.0, beta: float = 8 / 3
) -> Array:
    """The Jacobian of `lorenz`, `[..., 3, 3]`."""
    jacobian = np.empty((*x.shape, 3))
    jacobian[...] = [[-sigma, sigma, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -beta]]
    jacobian[..., 1, 0], jacobian[..., 1, 2] = rho - x[..., 2], -x[..., 0]
    jacobian[..., 2, 0], jacobian[..., 2, 1] = x[..., 1], x[..., 0]
    return jacobian
