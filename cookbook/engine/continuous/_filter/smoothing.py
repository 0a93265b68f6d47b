"""Revise every belief in the light of the whole recording."""

import numpy as np

from cookbook.engine.continuous._filter import anchoring, reading
from cookbook.engine.continuous._filter.belief import FilterBelief
from cookbook.engine.continuous._filter.sweep import stretch_length, sweep
from cookbook.engine.continuous.carrying import look_back
from cookbook.engine.probability import Array


@np.errstate(all="ignore")
def smooth(belief: FilterBelief, orders: int = 1) -> tuple[Array, Array]:
    """The mean and covariance at every sample that led to `belief`, as in `Estimates`."""
    unknowns, anchor, samples = belief.unknowns, belief.anchor, anchoring.joined(belief.past)
    system, known = anchor.system, anchoring.posterior(unknowns, anchor.values, anchor.total)
    # Only the belief at the start of each piece is kept, and the piece is filtered again later.
    length = max(stretch_length(system), int(len(samples.y) ** 0.5))
    pieces = [samples.cut(t, t + length) for t in range(0, len(samples.y), length)]
    starts = [system.first(*belief.first)]
    for piece in pieces[:-1]:
        *_, last = sweep(system, starts[-1], piece)
        starts.append((last.mean[-1].copy(), last.covariance[-1].copy()))

    pull, firmness = (np.zeros(part.shape) for part in starts[0])
    parts = []
    for start, piece in zip(starts[::-1], pieces[::-1], strict=True):
        for stretch in list(sweep(system, start, piece))[::-1]:
            z = stretch.mean.copy()
            spread = np.empty((*z.shape, system.size))
            for t in reversed(range(len(z))):
                i = min(t, len(stretch.links) - 1)
                covariance, (transition, slope, gain) = stretch.covariance[i], stretch.links[i]
                z[t] += np.matvec(covariance, pull)
                spread[t] = covariance - covariance @ firmness @ covariance
                news = stretch.error[t], stretch.precision[i], slope, gain
                pull, firmness = look_back(pull, firmness, *news)
                pull, firmness = np.vecmat(pull, transition), transition.mT @ firmness @ transition
            copies = reading.variables(system, z, spread, orders)
            parts.append(reading.given_theta(*copies, anchor.nudges, unknowns.is_theta, *known[:2]))
    means, covariances = zip(*parts[::-1], strict=True)
    return np.concatenate(means), np.concatenate(covariances)
