"""Bayesian model reduction for Gaussians (B.40): try another prior without fitting again."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.estimation.gaussian import Gaussian, solve
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit


class Reduction(NamedTuple):
    posterior: Gaussian  # what fitting under the reduced prior would have given
    log_evidence_change: Array  # reduced minus full: positive favours the reduced model


def reduce_gaussian(posterior: Gaussian, prior: Gaussian, reduced_prior: Gaussian) -> Reduction:
    """Swap the prior under a fitted posterior (B.40). Leading axes broadcast."""
    precision = posterior.precision + reduced_prior.precision - prior.precision
    # Measured from the full posterior's mean, so that large means lose no digits.
    pull = np.matvec(reduced_prior.precision, reduced_prior.mean - posterior.mean)
    pull = pull - np.matvec(prior.precision, prior.mean - posterior.mean)
    reduced = Gaussian(posterior.mean + solve(precision, pull), precision)
    # Bayes' rule holds at every point, and the likelihood cancels between the two models.
    at = reduced.mean
    change = posterior.log_density(at) - prior.log_density(at)
    change = change + reduced_prior.log_density(at) - reduced.log_density(at)
    emit("gaussian-reduction", mean=reduced.mean, precision=precision, R=change)
    return Reduction(reduced, change)
