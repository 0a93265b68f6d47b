"""The Kalman filter: exact inference for a linear model with white noise, to compare against."""

import numpy as np

from cookbook.engine.continuous.integrate import noisy_step
from cookbook.engine.probability import Array


def discretise(flow: Array, diffusion: Array, dt: float) -> tuple[Array, Array]:
    """The transition matrix and noise covariance, over `dt`, of ẋ = flow @ x + white noise.

    `diffusion` is the covariance that the noise adds in unit time.
    """
    variances, directions = np.linalg.eigh(diffusion)
    root = directions * np.sqrt(np.maximum(variances, 0))
    return noisy_step(np.asarray(flow, float), np.zeros(len(flow)), root, dt)[1:]


def kalman_filter(
    y: Array,
    transition: Array,
    state_covariance: Array,
    sensor: Array,
    sensor_covariance: Array,
    mean: Array,
    covariance: Array,
) -> tuple[Array, Array]:
    """Filter `y[time, ..., channel]`, from a prior `mean` and `covariance` for the first state.

    Returns:
        The posterior means `[time, ..., state]` and covariances `[time, state, state]`.
    """
    means, covariances = [], []
    for sample in y:
        spread = sensor @ covariance @ sensor.T + sensor_covariance
        gain = np.linalg.solve(spread, sensor @ covariance).T
        means.append(mean + (sample - mean @ sensor.T) @ gain.T)
        covariances.append(covariance - gain @ spread @ gain.T)
        mean = means[-1] @ transition.T
        covariance = transition @ covariances[-1] @ transition.T + state_covariance
    return np.array(means), np.array(covariances)
