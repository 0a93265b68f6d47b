"""Gaussian beliefs about a vector that is sensed along one direction at a time.

The model is y = u·x + noise: the agent picks the direction u, and reads one number. Everything has
a closed form, and leading axes broadcast.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.probability import Array


class ProbeBelief(NamedTuple):
    mean: Array  # [..., d]
    covariance: Array  # [..., d, d]


class FreeEnergy(NamedTuple):
    complexity: Array
    accuracy: Array

    @property
    def F(self) -> Array:
        return self.complexity - self.accuracy


class ProbeValue(NamedTuple):
    """The two terms of expected free energy (2.6): G is minus their sum."""

    information_gain: Array
    pragmatic_value: Array


def predict(belief: ProbeBelief, u: Array) -> tuple[Array, Array]:
    """The mean and variance of u·x."""
    spread = np.einsum("...ij,...j->...i", belief.covariance, u)
    return np.einsum("...i,...i->...", belief.mean, u), np.einsum("...i,...i->...", spread, u)


def update(prior: ProbeBelief, u: Array, y: Array, precision: float) -> ProbeBelief:
    """The belief with the least free energy after reading y, which is the exact posterior."""
    expected, variance = predict(prior, u)
    spread = np.einsum("...ij,...j->...i", prior.covariance, u)
    gain = spread / (variance + 1 / precision)[..., None]
    return ProbeBelief(
        prior.mean + gain * (y - expected)[..., None],
        prior.covariance - gain[..., :, None] * spread[..., None, :],
    )


def expected_log_density(
    mean: Array, variance: Array, at: Array | float, precision: float
) -> Array:
    """E[ln N(z; at, precision)], for a z with this mean and variance."""
    return 0.5 * (np.log(precision / (2 * np.pi)) - precision * ((at - mean) ** 2 + variance))


def free_energy(
    q: ProbeBelief, prior: ProbeBelief, u: Array, y: Array, precision: float
) -> FreeEnergy:
    """Complexity and accuracy (2.5) of any Gaussian belief q."""
    inverse, shift = np.linalg.inv(prior.covariance), q.mean - prior.mean
    ratio = inverse @ q.covariance
    moved = np.einsum("...i,...ij,...j->...", shift, inverse, shift)
    reshaped = np.einsum("...ii->...", ratio) - u.shape[-1] - np.linalg.slogdet(ratio).logabsdet
    return FreeEnergy(0.5 * (moved + reshaped), expected_log_density(*predict(q, u), y, precision))


def probe_value(
    belief: ProbeBelief, u: Array, precision: float, wanted: float, preference: float
) -> ProbeValue:
    """What a reading along u is worth to an agent with P(y|C) = N(wanted, preference)."""
    expected, variance = predict(belief, u)
    return ProbeValue(
        information_gain=0.5 * np.log1p(precision * variance),
        pragmatic_value=expected_log_density(
            expected, variance + 1 / precision, wanted, preference
        ),
    )
