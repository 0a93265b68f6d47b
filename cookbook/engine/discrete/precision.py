"""Precision as inverse temperature (B.13), and inferring the precision of policies (B.20)."""

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array, softmax

TINY = 1e-300


def temper(p: ArrayLike, precision: ArrayLike, axis: int = 0) -> Array:
    """σ(precision × ln p) down each column (B.13).

    What is impossible stays so, and what is possible stays so, at any precision.
    """
    p = np.asarray(p, dtype=float)
    possible = p > 0
    scaled = np.asarray(precision) * np.log(np.where(possible, p, 1.0))
    tempered = softmax(np.where(possible, scaled, -np.inf), axis)
    return np.where(possible, np.maximum(tempered, TINY), 0.0)


def infer_precision(
    G: ArrayLike, F: ArrayLike, prior_rate: ArrayLike = 1.0, log_E: ArrayLike = 0.0
) -> Array:
    """The precision γ = 1/β at which β = prior rate + (π - π₀)·G (B.20).

    Policies lie along the last axis. The search starts from the prior and moves the way that the
    book's gradient points, in Newton steps that are kept short and inside a bracket.
    """
    G, F, prior_rate = np.asarray(G, dtype=float), np.asarray(F), np.asarray(prior_rate)
    log_E = np.where(np.isinf(G), -np.inf, log_E)
    G = np.where(np.isinf(G), 0.0, G)
    beta = np.full(
        np.broadcast_shapes(log_E.shape[:-1], F.shape[:-1], prior_rate.shape), prior_rate, float
    )
    low, high = np.zeros_like(beta), np.full_like(beta, np.inf)
    for _ in range(200):
        scores = log_E - G / beta[..., None]
        prior, posterior = softmax(scores), softmax(scores - F)
        error = prior_rate + ((posterior - prior) * G).sum(axis=-1) - beta
        low, high = np.where(error > 0, beta, low), np.where(error < 0, beta, high)
        slope = 1 - (_variance(posterior, G) - _variance(prior, G)) / beta**2
        step = np.clip(beta + error / np.maximum(slope, 1e-3), beta / 1.5, beta * 1.5)
        settled = np.minimum(np.abs(step - beta), high - low) <= 1e-13 * beta
        if settled.all():
            break
        beta = np.where(settled | ((low < step) & (step < high)), step, (low + high) / 2)
    return 1 / beta


def _variance(p: Array, values: Array) -> Array:
    mean = (p * values).sum(axis=-1, keepdims=True)
    return (p * (values - mean) ** 2).sum(axis=-1)
