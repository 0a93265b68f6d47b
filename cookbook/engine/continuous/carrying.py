"""Carry a Gaussian belief from sample to sample: move it on, meet the sample, and look back.

Every array may lead with batch axes.
"""

import numpy as np

from cookbook.engine.continuous.integrate import identity, product_of
from cookbook.engine.probability import Array


def spread_forward(covariance: Array, transition: Array, added: Array) -> Array:
    """Φ Σ Φᵀ + Q: the flow stretches a belief's uncertainty, and the noise adds to it."""
    times = product_of(covariance)
    return times(times(transition, covariance), transition.mT) + added


def weigh_sample(covariance: Array, slope: Array, noise: Array) -> tuple[Array, Array, Array]:
    """What a sample does to a belief, at the minimum of free energy.

    Args:
        covariance: Σ, before the sample.
        slope: The Jacobian of the prediction g.
        noise: The covariance of the sample's white noise.

    Returns:
        The gain K, by which the prediction error moves the mean; the covariance after the sample;
        and the precision S⁻¹ with which the sample was predicted.
    """
    times = product_of(covariance)
    shared = times(covariance, slope.mT)
    expected = times(slope, shared) + noise
    precision = np.reciprocal(expected) if expected.shape[-1] == 1 else np.linalg.inv(expected)
    gain = times(shared, precision)
    left = covariance - times(gain, shared.mT)
    # The second term is 0 but for rounding, which it cancels when a sensor is very precise.
    left = left + times(times(gain, noise) - times(left, slope.mT), gain.mT)
    return gain, (left + left.mT) * 0.5, precision


def look_back(
    pull: Array, firmness: Array, error: Array, precision: Array, slope: Array, gain: Array
) -> tuple[Array, Array]:
    """Add one sample to what the later samples say about the states (λ and Λ).

    A filtered belief (μ, Σ) becomes the smoothed belief (μ + Σ λ, Σ - Σ Λ Σ).
    """
    kept = identity(pull.shape[-1]) - gain @ slope
    heard = slope.mT @ precision
    return (
        np.matvec(heard, error) + np.vecmat(pull, kept),
        heard @ slope + kept.mT @ firmness @ kept,
    )
