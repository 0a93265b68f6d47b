"""Turn what a pass of the filter did into beliefs about the model's own variables."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.sweep import Stretch
from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous.energy import free_energy, log_density
from cookbook.engine.probability import Array

Quadratic = tuple[Array, Array, Array]  # a value, its gradient, and its expected downward curvature
# The stated precisions are trusted within this factor. Beyond it, this sets the price, in nats.
_NEAR, _PRICE = 3.0, 0.5
# This much of a number that fits them is added, to keep that factor finite where there is no noise.
_SLACK = 0.002


class Tally(NamedTuple):
    """A log likelihood, in two parts, since one factor on every precision multiplies only one.

    The misfit is half the sum of the squared errors, each over its predicted variance. It leaves
    out the first few samples, whose errors are those of the first guess and not of the noise.

    Attributes:
        value: The log likelihood without the misfit. With no unknowns, it is the whole.
        gradient: Its gradient in the unknowns.
        curvature: Its expected curvature.
        misfit: The misfit.
        worsening: Its gradient.
        bend: Its expected curvature.
        numbers: How many numbers it covers.
        sharpening: The gradient of the log precision with which those were predicted.
        seen: How many samples were not missing, the first few included.
    """

    value: Array
    gradient: Array
    curvature: Array
    misfit: Array
    worsening: Array
    bend: Array
    numbers: Array
    sharpening: Array
    seen: Array

    @classmethod
    def empty(cls, *shape: int) -> "Tally":
        """That of no samples, for unknowns of this shape."""
        number, vector, matrix = map(np.zeros, (shape[:-1], shape, (*shape, shape[-1])))
        return cls(number, vector, matrix, number, vector, matrix, number, vector, number)

    def as_stated(self) -> Quadratic:
        """The log likelihood under the model's own precisions."""
        return self.value - self.misfit, self.gradient - self.worsening, self.curvature + self.bend

    def at_best_scale(self) -> Quadratic:
        """The same with the best factor on every precision, less a price for needing one.

        Precisions that nearly fit are trusted, since they help to tell one noise from another.
        For the rest, the price grows only as the logarithm of what the factor gains.
        """
        numbers = self.numbers + _SLACK
        best = numbers / (2 * self.misfit + _SLACK)
        best = np.where(np.abs(np.log(best)) > np.log(_NEAR), best, 1)
        gain = numbers * (np.log(best) - 1 + 1 / best) / 2
        value = self.value + numbers * np.log(best) / 2 - best * (self.misfit + _SLACK / 2)
        value = value - _PRICE * np.log1p(gain / _PRICE)
        freed = gain / (gain + _PRICE)
        factor = (1 - freed + freed * best)[..., None]
        # What only sharpens every prediction alike is undone by the factor, and has no curvature.
        undone = self.sharpening * np.sqrt(freed / (2 * numbers))[..., None]
        curvature = self.curvature - undone[..., None] * undone[..., None, :]
        return (
            value,
            self.gradient - factor * self.worsening,
            curvature + factor[..., None] * self.bend,
        )


def tally(stretch: Stretch, y: Array, nudges: Array, early: Array) -> Tally:
    """What each sample adds, `[time, *batch, ...]`, with `early` of the first few yet to come."""
    error, precision = stretch.error, stretch.precision
    # A missing channel was given an error of 0 and a variance of 1, whose density is taken out.
    missing = np.isnan(y).sum(axis=-1)
    unseen = missing * np.log(2 * np.pi) / 2
    if not nudges.size:
        density = log_density(error, precision)
        return Tally.empty(*density.shape, 0)._replace(value=density + unseen)
    count = y.shape[-1] - missing
    late = (count > 0).cumsum(axis=0) > early
    counted = error * late[:, None, ..., None]
    density, misfit = log_density(error - counted, precision), free_energy(counted, precision)
    gradient, worsening = (slopes(a[..., None], nudges)[..., 0, :] for a in (density, misfit))
    moved = slopes(error, nudges)
    bend = moved.mT @ precision[:, 0] @ moved
    widened = np.linalg.solve(precision[:, :1], precision)
    flat = [slopes(w.reshape(*w.shape[:-2], -1), nudges) for w in (widened, widened.mT)]
    return Tally(
        value=density[:, 0] + unseen,
        gradient=gradient,
        curvature=flat[0].mT @ flat[1] / 2 + ~late[..., None, None] * bend,
        misfit=misfit[:, 0],
        worsening=worsening,
        bend=late[..., None, None] * bend,
        numbers=late * count,
        sharpening=late[..., None] * 2 * gradient,
        seen=count > 0,
    )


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
