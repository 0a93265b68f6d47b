"""Infer the unknowns by Laplace's method, from the likelihood that the filter gives.

The filter runs at an *anchor*: one value of the unknowns. Its gradients and curvatures add up to
a Gaussian posterior around that anchor, sample by sample. At checkpoints that grow ever further
apart, an anchor that the posterior has left behind is moved, and the samples so far are filtered
again. So no belief uses a later sample, and the time stays in proportion to the samples.

Samples that are much cleaner than the precisions say could be explained by a noise so slow that it
hardly changes, and the filter would then take the signal for that noise. So the search for a
smoothness does not hold the noise to its stated size. The filter itself does.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.reading import Quadratic, Tally, tally
from cookbook.engine.continuous._filter.start import First
from cookbook.engine.continuous._filter.sweep import Samples, State, sweep
from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous._filter.unknowns import Unknowns
from cookbook.engine.continuous.integrate import identity
from cookbook.engine.continuous.learning import laplace_step
from cookbook.engine.probability import Array

# An anchor moves when that promises a gain of one nat, and one more for this many numbers seen.
_NUMBERS = 1000
_PASSES = 24
# A noise is too faint to be found by climbing if its variance needs to grow by this factor.
_FAINT = 20
# Up to this many samples, a noise that is smooth over this many is compared with a white one.
_YOUNG, _SLOW = 500, 5


class Anchor(NamedTuple):
    """A filter at one value of the unknowns, after the samples so far.

    Attributes:
        values: The unknowns, `[*batch, unknown]`.
        settled: The values by which the noises' floors are set.
        nudges: How far each copy of the filter is from `values`.
        system: The model for all those copies.
        state: Their beliefs.
        total: The sum of the samples' tallies.
    """

    values: Array
    settled: Array
    nudges: Array
    system: System
    state: State
    total: Tally


class Posterior(NamedTuple):
    """A Gaussian over the unknowns, whose mean is `step` from the anchor; and the log evidence."""

    step: Array
    covariance: Array
    log_evidence: Array


def next_checkpoint(count: int) -> int:
    """The first checkpoint after `count` samples."""
    checkpoint = 6
    while checkpoint <= count:
        checkpoint += checkpoint // 2
    return checkpoint


def drop_anchor(
    unknowns: Unknowns, values: Array, settled: Array, first: First, past: Samples | None = None
) -> Anchor:
    """Filter the `past` at these values."""
    copies, nudges = unknowns.nudged(values)
    system = System(unknowns, copies, settled)
    state, done = system.first(*first), 0
    total = Tally.empty(*values.shape)
    if past:
        for stretch in sweep(system, state, past):
            y = past.y[done : (done := done + len(stretch.mean))]
            each = tally(stretch, y, nudges, unknowns.early - total.seen)
            total = Tally(*(old + new.sum(axis=0) for old, new in zip(total, each, strict=True)))
        state = stretch.mean[-1], stretch.covariance[-1]
    return Anchor(values, settled, nudges, system, state, total)


def posterior(unknowns: Unknowns, values: Array, total: Tally) -> Posterior:
    """Laplace's approximation, without stepping further than a quadratic can be trusted."""
    if not unknowns.size:
        return Posterior(total.gradient, total.curvature, total.value)
    height, gradient, curvature = _log_joint(
        unknowns, unknowns.precision, values, total.as_stated()
    )
    step, covariance, volume = laplace_step(gradient, curvature)
    step = np.clip(step, -unknowns.reach, unknowns.reach)
    gain = np.maximum(np.vecdot(step, gradient - np.matvec(curvature, step) / 2), 0)
    if unknowns.frees_scale:
        _, *slope = _log_joint(unknowns, unknowns.precision, values, total.at_best_scale())
        step = np.clip(laplace_step(*slope)[0], -unknowns.reach, unknowns.reach)
    return Posterior(step, covariance, height + gain + volume)


def move_anchor(unknowns: Unknowns, anchor: Anchor, first: First, past: list[Samples]) -> Anchor:
    """Climb to the mode of the posterior, in each member of the batch that has strayed from it."""
    anchor = _wake_noises(unknowns, anchor, first, past)
    count = sum(len(part.y) for part in past)
    if unknowns.frees_scale and count < _YOUNG:
        # No climb leads from a slow noise to a white one, so that is tried in one jump.
        slow = unknowns.smoothness(anchor.values)[..., 0] > _SLOW * unknowns.gap
        anchor = _jump(unknowns, anchor, unknowns.whitened(anchor.values), slow, first, past)
    height, step, promise = _climb(unknowns, anchor)
    adrift = unknowns.is_gain & (np.abs(anchor.values - anchor.settled) > 2)
    stale = 1 + count * unknowns.model.size("y") / _NUMBERS
    climbing = promise > stale
    if not (climbing.any() or adrift.any()):
        return anchor
    samples = joined(past)
    if adrift.any():
        settled = np.where(adrift, 2 * np.round(anchor.values / 2), anchor.settled)
        anchor = drop_anchor(unknowns, anchor.values, settled, first, samples)
        height, step, promise = _climb(unknowns, anchor)
    length, tried = np.ones(height.shape), anchor
    for _ in range(_PASSES):
        if not climbing.any():
            break
        values = anchor.values + (climbing * length)[..., None] * step
        try:
            tried = drop_anchor(unknowns, values, anchor.settled, first, samples)
            reached, onward, further = _climb(unknowns, tried)
        except ValueError:  # the model fails at those values
            reached, onward, further = np.full(height.shape, -np.inf), step, promise
        better = climbing & (reached > height)
        anchor = anchor._replace(values=np.where(better[..., None], values, anchor.values))
        if better.any() and (better == climbing).all():
            anchor = tried
        height, promise = np.where(better, reached, height), np.where(better, further, promise)
        step = np.where(better[..., None], onward, step)
        length = np.where(better, np.minimum(2 * length, 1), length / 3)
        climbing = climbing & (promise * length > stale / 2)
    if np.array_equal(anchor.values, anchor.system.values[0]):
        return anchor
    return drop_anchor(unknowns, anchor.values, anchor.settled, first, samples)


def _wake_noises(unknowns: Unknowns, anchor: Anchor, first: First, past: list[Samples]) -> Anchor:
    """Jump to where a noise that is far too faint would explain the samples, if that is better.

    Such a noise has no slope in its log gain, so climbing never finds it. But the samples' spread
    is linear in its variance, so Newton's step, taken in the variances, does.
    """
    gains = np.flatnonzero(unknowns.is_gain)
    if len(gains) < 2:
        return anchor
    _, gradient, curvature = anchor.total.as_stated()
    gradient, curvature = gradient[..., gains], curvature[..., gains[:, None], gains]
    scale = np.sqrt(np.maximum(np.diagonal(curvature, axis1=-2, axis2=-1), 1e-300))
    scaled = curvature / scale[..., None] / scale[..., None, :] + 1e-6 * identity(len(gains))
    step = np.linalg.solve(scaled, (gradient / scale)[..., None])[..., 0] / scale
    louder = np.maximum(1 - step, 0.2)  # the factor on each variance
    waking = (louder.max(axis=-1) > _FAINT) & (np.vecdot(step, gradient) > 2)
    values = anchor.values.copy()
    values[..., gains] -= np.log(louder)
    return _jump(unknowns, anchor, values, waking, first, past)


def _jump(
    unknowns: Unknowns, anchor: Anchor, to: Array, trying: Array, first: First, past: list[Samples]
) -> Anchor:
    """Try other values in some members of the batch, and keep them in those that they improve."""
    if not trying.any():
        return anchor
    values, samples = np.where(trying[..., None], to, anchor.values), joined(past)
    try:
        tried = drop_anchor(unknowns, values, anchor.settled, first, samples)
    except ValueError:  # the model fails at those values
        return anchor
    better = trying & (_climb(unknowns, tried)[0] > _climb(unknowns, anchor)[0])
    if (better == trying).all() or not better.any():
        return tried if better.any() else anchor
    values = np.where(better[..., None], values, anchor.values)
    return drop_anchor(unknowns, values, anchor.settled, first, samples)


def joined(parts: list[Samples]) -> Samples:
    """Several runs of samples as one."""
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _log_joint(
    unknowns: Unknowns, precision: Array, values: Array, likelihood: Quadratic
) -> Quadratic:
    (value, gradient, curvature), offset = likelihood, values - unknowns.mean
    prior = (np.log(precision / (2 * np.pi)) - precision * offset**2).sum(axis=-1) / 2
    curvature = curvature + precision[..., None] * identity(unknowns.size)
    return value + prior, gradient - precision * offset, curvature


def _climb(unknowns: Unknowns, anchor: Anchor) -> tuple[Array, Array, Array]:
    """The log joint at an anchor, a step uphill from it, and the gain that the step promises."""
    total = anchor.total.at_best_scale() if unknowns.frees_scale else anchor.total.as_stated()
    height, gradient, curvature = _log_joint(
        unknowns, unknowns.search_precision, anchor.values, total
    )
    step = laplace_step(gradient, curvature)[0]
    promise = np.vecdot(step, gradient) / 2
    # Stiffen the directions that overreach, so that they do not hold the others back.
    for _ in range(3):
        excess = np.maximum(np.abs(step) / (2 * unknowns.reach) - 1, 0)
        stiffness = excess / np.diagonal(np.linalg.inv(curvature), axis1=-2, axis2=-1)
        curvature = curvature + stiffness[..., None] * identity(unknowns.size)
        step = laplace_step(gradient, curvature)[0]
    overreach = np.abs(step / (2 * unknowns.reach)).max(axis=-1, keepdims=True)
    return height, step / np.maximum(overreach, 1), promise
