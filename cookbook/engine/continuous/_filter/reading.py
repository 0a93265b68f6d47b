"""Turn what a pass of the filter did into beliefs about the model's own variables."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.sweep import Stretch
from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous.energy import log_density
from cookbook.engine.probability import Array


class Tally(NamedTuple):
    """A log likelihood, with its gradient and its expected curvature in the unknowns."""

    value: Array
    gradient: Array
    curvature: Array


def tally(stretch: Stretch, y: Array, nudges: Array) -> Tally:
    """What each sample adds to the log likelihood, `[time, *batch, ...]`."""
    error, precision = stretch.error, stretch.precision
    # A missing channel was given an error of 0 and a variance of 1, whose density is taken out.
    unseen = np.isnan(y).sum(axis=-1) * np.log(2 * np.pi) / 2
    density = log_density(error, precision)
    if not nudges.size:
        none = np.zeros((*density.shape, 0, 0))
        return Tally(density + unseen, none.sum(axis=-1), none)
    moved = slopes(error, nudges)
    curvature = moved.mT @ precision[:, 0] @ moved
    widened = np.linalg.solve(precision[:, :1], precision)
    flat = [slopes(w.reshape(*w.shape[:-2], -1), nudges) for w in (widened, widened.mT)]
    curvature += flat[0].mT @ flat[1] / 2
    gradient = slopes(density[..., None], nudges)[..., 0, :]
    return Tally(density[:, 0] + unseen, gradient, curvature)


def slopes(values: Array, nudges: Array) -> Array:
    """The derivatives `[time, *batch, n, unknown]` of `values[time, copy, *batch, n]`."""
    return np.moveaxis(values[:, 1:] - values[:, :1], 1, -1) / nudges[..., None, :]


def variables(system: System, z: Array, covariance: Array, orders: int) -> tuple[Array, Array]:
    """The mean and covariance of x1, v1, x2, ... in generalised coordinates, flattened."""
    mean, slope = system.variables(z)
    if orders > 1:
        motion, jacobian = system.flow(z)
        means, rows = [mean], [slope]
        for _ in range(1, orders):
            means.append(np.matvec(rows[-1], motion))
            rows.append(rows[-1] @ jacobian)
        mean = np.stack(means, axis=-1).reshape(*mean.shape[:-1], -1)
        slope = np.stack(np.broadcast_arrays(*rows), axis=-2)
        slope = slope.reshape(*slope.shape[:-3], -1, system.size)
    return mean, slope @ covariance @ slope.mT


def given_theta(
    mean: Array, covariance: Array, nudges: Array, is_theta: Array, step: Array, doubt: Array
) -> tuple[Array, Array]:
    """One belief from the nudged copies, for a theta that is `step` away and in `doubt`."""
    if not nudges.size:
        return mean, np.broadcast_to(covariance, (*mean.shape, mean.shape[-1]))
    effect = slopes(mean, nudges) * is_theta
    return mean[:, 0] + np.matvec(effect, step), covariance[:, 0] + effect @ doubt @ effect.mT
