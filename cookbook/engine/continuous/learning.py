"""Learning parameters and precisions from all the evidence so far (box 8.2)."""

import numpy as np

from cookbook.engine.probability import Array


def parameter_flow(
    estimate: Array, alpha: Array, prior_mean: Array, prior_precision: Array
) -> Array:
    """Box 8.2: the estimate feels its prior, and α, which is the sum of every gradient of F."""
    return -prior_precision * (estimate - prior_mean) - alpha


def laplace_step(gradient: Array, curvature: Array) -> tuple[Array, Array, Array]:
    """A Gaussian posterior, from the gradient and the downward curvature of a log joint.

    Returns:
        The step to its mean, its covariance, and its log volume. The log evidence is that volume
        plus the log joint at the mean.
    """
    covariance = np.linalg.inv(curvature)
    volume = np.linalg.slogdet(2 * np.pi * covariance)[1] / 2
    return np.matvec(covariance, gradient), covariance, volume
