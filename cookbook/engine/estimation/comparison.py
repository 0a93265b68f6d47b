"""Compare models across subjects, from `log_evidence[subject, model]`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array, logsumexp, softmax
from cookbook.engine.special import digamma, log_gamma
from cookbook.engine.trace import emit


class FixedEffects(NamedTuple):
    """The verdict if every subject uses the same model."""

    log_evidence: Array  # summed over subjects
    log_bayes_factor: Array  # against the best model, so never above 0
    posterior: Array


class RandomEffects(NamedTuple):
    """The verdict if each subject may use a different model."""

    alpha: Array  # the Dirichlet posterior over how common each model is
    expected_frequency: Array
    exceedance: Array  # the probability that a model is the commonest
    protected_exceedance: Array  # the same, allowing that all may be equally common
    omnibus_risk: float  # the probability that they are
    attribution: Array  # [subject, model]: the probability that this subject uses this model


def fixed_effects(log_evidence: ArrayLike) -> FixedEffects:
    """Bayes' rule over models that are equally probable beforehand."""
    total = _checked(log_evidence).sum(axis=0)
    return FixedEffects(total, total - total.max(), softmax(total))


def random_effects(log_evidence: ArrayLike) -> RandomEffects:
    """Infer how common each model is, from a flat prior (Stephan 2009; Rigoux 2014)."""
    evidence = _checked(log_evidence)
    evidence = evidence - evidence.max(axis=1, keepdims=True)
    models = evidence.shape[1]
    alpha = np.ones(models)
    for _ in range(100_000):
        attribution = softmax(evidence + digamma(alpha))
        alpha, before = 1 + attribution.sum(axis=0), alpha
        if np.abs(alpha - before).max() < 1e-11 * len(evidence):
            break
    risk = omnibus_risk(evidence, alpha)
    commonest = exceedance(alpha)
    protected = (1 - risk) * commonest + risk / models
    emit("random-effects", alpha=alpha, exceedance=commonest, risk=risk, protected=protected)
    return RandomEffects(alpha, alpha / alpha.sum(), commonest, protected, risk, attribution)


def omnibus_risk(evidence: Array, alpha: Array) -> float:
    """The probability that all models are equally common, by comparing the two free energies."""
    models = len(alpha)
    log_frequency = digamma(alpha) - digamma(alpha.sum())
    complexity = log_gamma(alpha.sum()) - log_gamma(alpha).sum() - log_gamma(float(models))
    complexity += (alpha - 1) @ log_frequency
    if_unequal = logsumexp(evidence + log_frequency).sum() - complexity
    if_equal = logsumexp(evidence - np.log(models)).sum()
    return float(softmax([if_equal, if_unequal])[0])


def exceedance(alpha: Array) -> Array:
    """The probability that each part of a Dirichlet is the largest, by integration.

    The parts are independent gamma variables, rescaled. Their square roots all have a spread near
    one half, so one even grid in the square root serves any `alpha`.
    """
    top = np.sqrt(alpha.max())
    edges = np.linspace(max(top - 6, 0), top + 6, 6001)
    root, shape = (edges[1:] + edges[:-1]) / 2, alpha[:, None]
    density = 2 * np.exp((2 * shape - 1) * np.log(root) - root**2 - log_gamma(shape))
    mass = density * (edges[1] - edges[0])
    below = np.clip(1 - np.cumsum(mass[:, ::-1], axis=1)[:, ::-1] + mass / 2, 0, 1)
    wins = np.array([own @ np.delete(below, k, axis=0).prod(axis=0) for k, own in enumerate(mass)])
    return wins / wins.sum()


def _checked(log_evidence: ArrayLike) -> Array:
    evidence = np.asarray(log_evidence, dtype=float)
    if evidence.ndim != 2 or not evidence.size:
        raise ValueError(
            f"log evidence needs a row for each subject and a column for each model, "
            f"not the shape {evidence.shape}"
        )
    if not np.isfinite(evidence).all():
        row, column = np.argwhere(~np.isfinite(evidence))[0]
        raise ValueError(f"log_evidence[{row}, {column}] is {evidence[row, column]}")
    return evidence
