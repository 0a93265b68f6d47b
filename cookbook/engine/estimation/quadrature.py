"""The evidence by brute force, as a yardstick for Laplace's estimate of it."""

from collections.abc import Callable, Sequence

import numpy as np

from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.laplace import log_joint
from cookbook.engine.probability import Array, logsumexp


def quadrature(
    log_likelihood: Callable[[Array], Array], prior: Gaussian, axes: Sequence[Array]
) -> tuple[float, Array]:
    """Sum 9.1 over an evenly spaced grid: the log evidence, and the posterior density on the grid.

    `log_likelihood` takes `theta[point, parameter]`, and `axes` holds each parameter's values.
    """
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    theta = grid.reshape(-1, len(axes))
    joint = log_joint(log_likelihood(theta), prior, theta)
    evidence = float(logsumexp(joint) + sum(np.log(axis[1] - axis[0]) for axis in axes))
    return evidence, np.exp(joint - evidence).reshape(grid.shape[:-1])
