"""Gaussian densities, held as the book holds them: by mean and precision."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.probability import Array


class Gaussian(NamedTuple):
    """`mean[..., i]` and `precision[..., i, j]`. Leading axes are a batch, and broadcast."""

    mean: Array
    precision: Array

    @property
    def covariance(self) -> Array:
        return np.linalg.inv(self.precision)

    @property
    def sd(self) -> Array:
        """The standard deviation of each coordinate on its own."""
        return np.sqrt(np.diagonal(self.covariance, axis1=-2, axis2=-1))

    def log_density(self, x: Array) -> Array:
        """ln N(x; mean, precision)."""
        error = x - self.mean
        scale = log_determinant(self.precision) - error.shape[-1] * np.log(2 * np.pi)
        return (scale - quadratic(self.precision, error)) / 2


def solve(matrix: Array, vector: Array) -> Array:
    """matrix⁻¹ vector, for stacks of each."""
    return np.linalg.solve(matrix, vector[..., None])[..., 0]


def quadratic(matrix: Array, vector: Array) -> Array:
    """vectorᵀ matrix vector, for stacks of each."""
    return np.vecdot(vector, np.matvec(matrix, vector))


def log_determinant(precision: Array) -> Array:
    """ln |precision|. One that is not positive definite is refused."""
    try:
        root = np.linalg.cholesky(precision)
    except np.linalg.LinAlgError:
        raise ValueError("a precision matrix is not positive definite") from None
    return 2 * np.log(np.diagonal(root, axis1=-2, axis2=-1)).sum(axis=-1)
