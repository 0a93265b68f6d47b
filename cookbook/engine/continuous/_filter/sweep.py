"""One pass of the filter over some samples, at fixed values of the unknowns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous._reading import DIVERGED
from cookbook.engine.continuous.carrying import spread_forward, weigh_sample
from cookbook.engine.continuous.integrate import identity, noisy_step, norm
from cookbook.engine.probability import Array

# A step is halved, at most this often, while f bends by over this share of the distance moved.
_HALVINGS, _BEND = 12, 0.005
# Gauss-Newton steps for a curved g, and the fall in free energy at which they stop.
_ITERATIONS, _CONVERGED = 32, 1e-9
_LONGEST = 1024

State = tuple[Array, Array]  # the mean and covariance of z


class Samples(NamedTuple):
    """Data `[time, *batch, channel]`, the time since the sample before, and eta at each."""

    y: Array
    gaps: Array
    eta: Array

    def cut(self, start: int, stop: int | None = None) -> "Samples":
        """Some of them."""
        return Samples(*(part[start:stop] for part in self))


class Stretch(NamedTuple):
    """What the filter did at some samples. Arrays lead with time, or with 1 where nothing changes.

    Attributes:
        mean: Of z, after each sample.
        covariance: Likewise.
        error: Each sample less its prediction, or 0 where it is missing.
        precision: With which it was predicted.
        links: For each, the transition that led to it, the slope of g, and the gain.
    """

    mean: Array
    covariance: Array
    error: Array
    precision: Array
    links: list[tuple[Array, Array, Array]]


def stretch_length(system: System) -> int:
    """How many samples' covariances may be held at once."""
    return int(np.clip(1_000_000 // (np.prod(system.lead) * system.size**2), 8, _LONGEST))


def sweep(system: System, state: State, samples: Samples, first: int = 0) -> Iterator[Stretch]:
    """Filter the samples, of which the first is number `first` in the recording."""
    (mean, covariance), (y, gaps, eta) = state, samples
    missing = np.isnan(y)
    holed: Any = missing.reshape(len(y), -1).any(axis=-1)
    # Where a linear filter that has settled would be disturbed.
    breaks = np.append(np.flatnonzero(holed[1:] | holed[:-1] | (np.diff(gaps) != 0)) + 1, len(y))
    linear, longest = system.linear_flow and system.linear_senses, stretch_length(system)
    slope = system.sense(mean)[1]
    steps, holes, moved_over = gaps.tolist(), holed.tolist(), None
    apply: Any = np.ndarray.dot if mean.ndim == 1 else np.matvec
    rows: list[tuple[Any, ...]] = []
    t = 0
    while t < len(y):
        before, gap = covariance, steps[t]
        try:
            if system.has_causes:
                mean = mean * system.kept + np.matvec(system.top, eta[t])
            if not system.linear_flow:
                mean, moving, added = _follow(system, mean, gap)
                transition, added = _with_fresh_causes(system, moving, added)
            else:
                if gap != moved_over:
                    flow, jacobian = system.flow(mean)
                    _, moving, added = noisy_step(jacobian, flow, system.diffusion, gap)
                    (transition, added), moved_over = _with_fresh_causes(system, moving, added), gap
                mean = np.matvec(moving, mean)
            covariance = spread_forward(covariance, transition, added)
            if system.linear_senses and not holes[t]:
                seen, error = slope, y[t] - apply(slope, mean)
                gain, covariance, precision = weigh_sample(covariance, slope, system.sensor_noise)
            else:
                error, seen, gain, covariance, precision = _meet(system, mean, covariance, y[t])
            mean = mean + apply(gain, error)
        except ValueError as failure:
            raise ValueError(f"at step {first + t}, {failure}") from failure
        rows.append((mean, covariance, error, precision, (transition, seen, gain)))
        t += 1
        stop = t
        if linear and t % 8 == 0 and not holes[t - 1] and _settled(system, before, covariance):
            stop = int(breaks[np.searchsorted(breaks, t)])
        if stop > t or len(rows) == longest or t == len(y):
            *arrays, links = zip(*rows, strict=True)
            means, covariances, errors, precisions = map(np.array, arrays)
            _require_bounded(means, covariances, first + t - len(rows))
            yield Stretch(means, covariances, errors, precisions, list(links))
            rows = []
        while t < stop:
            some = samples.cut(t, min(stop, t + _LONGEST))
            pushed = np.matvec(moving @ system.top, _under(some.eta, mean))
            means, errors = _coast(mean, transition, slope, gain, _under(some.y, mean), pushed)
            _require_bounded(means, covariance[None], first + t)
            yield Stretch(
                means, covariance[None], errors, precision[None], [(transition, slope, gain)]
            )
            mean, t = means[-1], t + len(means)


def _with_fresh_causes(system: System, transition: Array, added: Array) -> tuple[Array, Array]:
    """A step that begins by drawing the white part of each cause afresh, and then holds it."""
    if not system.has_causes:
        return transition, added
    return transition * system.kept, spread_forward(system.fresh, transition, added)


def _follow(system: System, z: Array, gap: float, depth: int = 0) -> tuple[Array, Array, Array]:
    """z after `gap` under a curved flow, with the step's transition and the covariance it adds."""
    flow, jacobian = system.flow(z)
    change, transition, added = noisy_step(jacobian, flow, system.diffusion, gap, rough=True)
    moved, x = z + change, system.states
    own = jacobian if system.plain else jacobian[..., x, x]
    if depth == _HALVINGS or (not depth and norm(own) * gap < 0.5):
        return moved, transition, added
    try:
        bend = (system.flow(moved)[0] - flow - np.matvec(jacobian, change))[..., x] * gap
        allowed = _BEND * np.abs(change[..., x]) + 1e-9 * np.abs(z[..., x])
        if (np.abs(bend).max(axis=-1) <= allowed.max(axis=-1)).all():
            return moved, transition, added
    except ValueError:  # the straight step overshot into a place where f is not defined
        pass
    z, transition, added = _follow(system, z, gap / 2, depth + 1)
    z, second, more = _follow(system, z, gap / 2, depth + 1)
    return z, second @ transition, spread_forward(added, second, more)


def _meet(system: System, prior: Array, covariance: Array, y: Array) -> tuple[Array, ...]:
    """Descend free energy for a sample that has gaps, or that is predicted by a curved g.

    Returns:
        The error and slope of g linearised at the minimum, and then what `weigh_sample` gives.
    """
    seen, noise = ~np.isnan(y), system.sensor_noise
    if not seen.all():  # a missing channel gets no slope, no error, and a noise of its own
        noise = np.where(seen[..., None] & seen[..., None, :], noise, identity(y.shape[-1]))

    def linearised(z: Array) -> tuple[Array, Array]:
        predicted, slope = system.sense(z)
        return np.where(seen, y - predicted, 0), slope * seen[..., None]

    # The mean is prior + Σ pull, so that its prior energy needs no inverse of Σ.
    pull, shift = np.zeros((2, *prior.shape))
    miss, slope = linearised(prior)
    weight = None if system.linear_senses else np.linalg.inv(noise)
    for _ in range(_ITERATIONS):
        error = miss + np.matvec(slope, shift)
        result = error, slope, *weigh_sample(covariance, slope, noise)
        if weight is None:
            break
        F = np.vecdot(miss, np.matvec(weight, miss)) + np.vecdot(pull, shift)
        wanted = np.vecmat(np.matvec(result[-1], error), slope)
        promised = F - np.vecdot(error, np.matvec(result[-1], error))
        if (promised <= _CONVERGED * (1 + F)).all():
            break
        length = np.ones((*F.shape, 1))
        for attempt in range(_ITERATIONS, -1, -1):
            tried = pull + length * (wanted - pull)
            shift = np.matvec(covariance, tried)
            try:
                miss, slope = linearised(prior + shift)
                fallen = F - np.vecdot(miss, np.matvec(weight, miss)) - np.vecdot(tried, shift)
            except ValueError:  # g is not defined that far away
                if not attempt:
                    raise
                fallen = np.full(F.shape, -np.inf)
            worse = fallen < 0.25 * length[..., 0] * promised - _CONVERGED * (1 + F)
            if not worse.any():
                break
            length[worse] /= 2
        pull = tried
    return result


def _settled(system: System, before: Array, after: Array) -> bool:
    """Whether a linear filter's covariance has stopped changing."""
    sd = np.sqrt(np.abs(np.diagonal(after, axis1=-2, axis2=-1)))
    tolerance = 1e-13 if system.lead == system.model.batch else 1e-7
    return bool((np.abs(after - before) <= tolerance * sd[..., None] * sd[..., None, :]).all())


def _under(series: Array, mean: Array) -> Array:
    """A time series with room for the axes that `mean` has and it lacks."""
    return np.expand_dims(series, tuple(range(1, mean.ndim + 2 - series.ndim)))


def _coast(
    mean: Array, transition: Array, slope: Array, gain: Array, y: Array, pushed: Array
) -> tuple[Array, Array]:
    """The means and errors under a constant gain, for all samples at once.

    Each mean is M times the one before, plus news. Each round below doubles the number of earlier
    samples whose news has been added in.
    """
    kept = identity(mean.shape[-1]) - gain @ slope
    y, pushed = np.moveaxis(y, 0, -2), np.moveaxis(pushed, 0, -2)
    means, power, lag = y @ gain.mT + pushed @ kept.mT, kept @ transition, 1
    means[..., 0, :] += np.matvec(power, mean)
    while lag < means.shape[-2]:
        means[..., lag:, :] += means[..., :-lag, :] @ power.mT
        power, lag = power @ power, 2 * lag
    earlier = np.concatenate([mean[..., None, :], means[..., :-1, :]], axis=-2)
    errors = y - (earlier @ transition.mT + pushed) @ slope.mT
    return np.moveaxis(means, -2, 0), np.moveaxis(errors, -2, 0)


def _require_bounded(means: Array, covariances: Array, first: int) -> None:
    if np.abs(means).max() < DIVERGED and np.abs(covariances).max() < DIVERGED**4:
        return
    sizes = [np.abs(part).reshape(len(part), -1).max(axis=-1) for part in (means, covariances)]
    step = first + int(np.argmin((sizes[0] < DIVERGED) & (sizes[1] < DIVERGED**4)))
    raise ValueError(
        f"at step {step}, the belief diverged: under f, some state grows without limit, "
        "and the samples do not hold it in check"
    )
