"""Learning with Dirichlet counts (7.10, B.12), novelty (B.31) and model reduction (B.39, B.41).

A distribution lies along `axis`, which is the first unless said, as in `A[outcome, state]`. A count
of zero marks something impossible: it stays zero, and there is nothing to learn about it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array, log, logsumexp, normalise
from cookbook.engine.special import digamma, log_beta


def expected_log(counts: ArrayLike, axis: int = 0) -> Array:
    """E[ln A] = ψ(a) - ψ(a₀), where a₀ is the column's total (7.10)."""
    counts = np.asarray(counts, dtype=float)
    each = digamma(np.where(counts > 0, counts, 1.0))
    return np.where(counts > 0, each - digamma(counts.sum(axis=axis, keepdims=True)), -np.inf)


def accumulate(counts: ArrayLike, seen: ArrayLike, rate: ArrayLike = 1.0) -> Array:
    """Add what has been seen to the counts (B.12)."""
    counts = np.asarray(counts, dtype=float)
    return counts + np.where(counts > 0, np.multiply(rate, seen), 0.0)


def coincidences(outcome: ArrayLike, belief: ArrayLike, outcomes: int) -> Array:
    """o ⊗ s (7.10): `[..., outcome, state]`, with the belief in the row of the outcome seen."""
    one_hot = np.asarray(outcome)[..., None] == np.arange(outcomes)
    return one_hot[..., :, None] * np.asarray(belief)[..., None, :]


def forget(counts: ArrayLike, prior: ArrayLike, forgetting: ArrayLike) -> Array:
    """Let a share of what has been learned fade, so that the counts return towards the prior."""
    prior = np.asarray(prior, dtype=float)
    return prior + (1 - np.asarray(forgetting)) * (np.asarray(counts) - prior)


def novelty_weights(counts: ArrayLike, axis: int = 0, *, approximate: bool = False) -> Array:
    """W: how far one more count in each place would move the belief about its column (B.31).

    The book's approximation (B.33) grows without bound as counts fall below 1.
    """
    counts = np.asarray(counts, dtype=float)
    total = counts.sum(axis=axis, keepdims=True)
    a = np.where(counts > 0, counts, total)
    if approximate:
        return 0.5 / a - 0.5 / total
    psi_a, psi_total = np.split(digamma(np.concatenate([a, total], axis) + 1), [-1], axis)
    return np.log(total) - np.log(a) + psi_a - psi_total


def novelty(counts: ArrayLike, axis: int = 0, *, approximate: bool = False) -> Array:
    """What one observation is expected to teach about each column, in nats (B.34)."""
    weights = novelty_weights(counts, axis, approximate=approximate)
    return (normalise(counts, axis) * weights).sum(axis=axis)


def divergence(posterior: ArrayLike, prior: ArrayLike, axis: int = 0) -> Array:
    """D_KL[Q(θ) || P(θ)] for each column: what learning adds to free energy (7.9)."""
    posterior, prior = np.asarray(posterior, dtype=float), np.asarray(prior, dtype=float)
    logs = expected_log(posterior, axis)
    gained = ((posterior - prior) * np.where(logs > -np.inf, logs, 0.0)).sum(axis=axis)
    return log_beta(prior, axis) - log_beta(posterior, axis) + gained


class Reduction(NamedTuple):
    """What the data would have shown under another prior.

    Attributes:
        posterior: The posterior under the reduced prior.
        log_evidence_ratio: R. Where it is positive, the data favour the reduced model.
    """

    posterior: Array
    log_evidence_ratio: Array


def reduce_model(
    posterior: ArrayLike, prior: ArrayLike, reduced_prior: ArrayLike, axis: int = 0
) -> Reduction:
    """Bayesian model reduction (B.39), for distributions over a finite set of parameter values."""
    prior, reduced_prior = np.asarray(prior), np.asarray(reduced_prior)
    _require_nested(prior, reduced_prior)
    weighted = log(posterior) + log(reduced_prior) - np.log(np.where(prior > 0, prior, 1.0))
    R = logsumexp(weighted, axis, keepdims=True)
    return Reduction(np.exp(weighted - np.where(-np.inf < R, R, 0.0)), R.squeeze(axis)[()])


def reduce_counts(
    posterior: ArrayLike, prior: ArrayLike, reduced_prior: ArrayLike, axis: int = 0
) -> Reduction:
    """Bayesian model reduction for Dirichlet counts (B.41), with an R for each column.

    A reduced count of zero removes an entry. If that entry has been seen, R is -inf.
    """
    posterior, prior, reduced_prior = np.broadcast_arrays(posterior, prior, reduced_prior)
    _require_nested(prior, reduced_prior)
    seen = posterior - prior
    if (seen < -1e-9 * prior).any():
        raise ValueError("posterior counts cannot be below the prior's; are the two swapped?")
    reduced = np.where(reduced_prior > 0, reduced_prior + np.maximum(seen, 0), 0.0)
    full_evidence = log_beta(posterior, axis) - log_beta(prior, axis)
    R = log_beta(reduced, axis) - log_beta(reduced_prior, axis) - full_evidence
    refuted = ((reduced_prior == 0) & (seen > 0)).any(axis=axis)
    return Reduction(reduced, np.where(refuted, -np.inf, R)[()])


def _require_nested(prior: Array, reduced_prior: Array) -> None:
    if ((reduced_prior > 0) & (prior == 0)).any():
        raise ValueError("the reduced prior allows something that the full prior rules out")
