"""Parametric empirical Bayes (9.5): explain subjects' parameters by a linear model of the group.

Each subject brings a whole posterior, so one who was measured poorly counts for less.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.estimation.gaussian import Gaussian, log_determinant, solve
from cookbook.engine.estimation.laplace import variational_laplace
from cookbook.engine.estimation.reduction import reduce_gaussian
from cookbook.engine.probability import Array, softmax
from cookbook.engine.trace import emit, untraced


class GroupModel(NamedTuple):
    """Each array but the last is `[regressor, parameter]`."""

    effects: Array  # the posterior mean of β
    sd: Array
    log_bayes_factor: Array  # for keeping each effect, against switching it off
    probability: Array  # that it is there, from even odds
    between_sd: Array  # [parameter]: the spread among subjects that the design leaves unexplained


def group_posterior(
    posteriors: Gaussian, prior: Gaussian, X: Array, effects_prior: Gaussian, between: Array
) -> tuple[Gaussian, Array]:
    """The posterior over β, flattened, and the log evidence gained over the subjects' own fits.

    `between[..., i, j]` is the precision of subjects about Xβ; its leading axes are a batch.
    """
    spread = between[..., None, :, :]
    # Each subject's evidence under the prior N(m, between) is a quadratic in m (B.40).
    zero = np.zeros_like(prior.mean)
    at_zero, gain = reduce_gaussian(posteriors, prior, Gaussian(zero, spread))
    slope = np.matvec(spread, at_zero.mean)
    bend = spread - spread @ np.linalg.solve(at_zero.precision, spread)
    batch, size = between.shape[:-2], len(effects_prior.mean)
    precision = np.einsum("nr,nq,...nij->...riqj", X, X, bend).reshape(*batch, size, size)
    precision = precision + effects_prior.precision
    pull = np.einsum("nr,...ni->...ri", X, slope).reshape(*batch, size)
    prior_pull = effects_prior.precision @ effects_prior.mean
    mean = solve(precision, pull + prior_pull)
    fit = np.vecdot(mean, pull + prior_pull) - effects_prior.mean @ prior_pull
    narrowing = log_determinant(precision) - log_determinant(effects_prior.precision)
    return Gaussian(mean, precision), gain.sum(axis=-1) + (fit - narrowing) / 2


def empirical_bayes(posteriors: Gaussian, prior: Gaussian, X: Array) -> GroupModel:
    """Fit θ = Xβ + noise to subjects who were all fitted under `prior`.

    `X[subject, regressor]` starts with a column of ones, whose effects have the subjects' prior.
    The other effects have the same spread about zero. The noise is estimated too: its log
    standard deviation has the prior N(ln(prior sd / 2), 1).
    """
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or len(X) != len(posteriors.mean) or (X[:, 0] != 1).any():
        raise ValueError("X needs a row for each subject, and ones in its first column")
    if np.linalg.matrix_rank(X) < X.shape[1]:
        raise ValueError("the columns of X repeat one another, so their effects cannot be told")
    shape = X.shape[1], len(prior.mean)
    centre = np.outer(np.eye(shape[0])[0], prior.mean).ravel()
    effects_prior = Gaussian(centre, np.kron(np.eye(shape[0]), prior.precision))
    posteriors = _no_wider_than(prior, posteriors)

    def given(log_sd: Array) -> tuple[Gaussian, Array]:
        between = np.exp(-2 * log_sd)[..., None] * np.eye(shape[1])
        return group_posterior(posteriors, prior, X, effects_prior, between)

    with untraced():
        noise_prior = Gaussian(np.log(prior.sd / 2), np.eye(shape[1]))
        noise = variational_laplace(lambda log_sd, _: given(log_sd)[1], noise_prior, starts=1)
        beta, _ = given(noise.posterior.mean[0])
    between_sd = np.exp(noise.posterior.mean[0])
    effects, sd = beta.mean.reshape(shape), beta.sd.reshape(shape)
    emit("group-model", effects=effects, precision=between_sd**-2.0)

    def singly(density: Gaussian) -> Gaussian:
        return Gaussian(density.mean[:, None], density.sd[:, None, None] ** -2.0)

    off = Gaussian(centre[:, None], singly(effects_prior).precision * 1e10)
    keep = -reduce_gaussian(singly(beta), singly(effects_prior), off).log_evidence_change
    probability = softmax(np.stack([keep, np.zeros_like(keep)], axis=-1))[:, 0]
    return GroupModel(effects, sd, keep.reshape(shape), probability.reshape(shape), between_sd)


def _no_wider_than(prior: Gaussian, posteriors: Gaussian) -> Gaussian:
    """Where a likelihood curves upwards at the mode, count it as flat in that direction."""
    scale = np.outer(prior.sd, prior.sd)
    values, vectors = np.linalg.eigh((posteriors.precision - prior.precision) * scale)
    information = (vectors * np.maximum(values, 0)[..., None, :]) @ vectors.mT / scale
    return Gaussian(posteriors.mean, prior.precision + information)
