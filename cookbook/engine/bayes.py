"""Bayes' rule and variational free energy for one categorical state (chapter 2).

`prior[s]` is a distribution and `likelihood[s]` is P(the observation | s). States lie along the
last axis, and the leading axes broadcast.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import as_distribution, as_weights
from cookbook.engine.probability import (
    Array,
    entropy,
    expectation,
    kl_divergence,
    log,
    log_softmax,
    logsumexp,
)
from cookbook.engine.trace import emit, locate, tracing


def _same_states(prior: Array, name: str, other: Array) -> Array:
    if prior.shape[-1] != other.shape[-1]:
        raise ValueError(f"the prior has {prior.shape[-1]} states, but {name} {other.shape[-1]}")
    return other


def _model(prior: ArrayLike, likelihood: ArrayLike) -> tuple[Array, Array]:
    prior = as_distribution("the prior", prior)
    return prior, _same_states(prior, "the likelihood", as_weights("the likelihood", likelihood))


def bayes_rule(log_prior: Array, log_likelihood: Array) -> tuple[Array, Array]:
    """Bayes' rule (2.1) in logs, where products are sums. It returns ln P(x | y) and ln P(y)."""
    log_joint = log_prior + log_likelihood
    log_evidence = logsumexp(log_joint)
    if np.isneginf(log_evidence).any():
        raise ValueError("the observation is impossible: no state that the prior allows gives it")
    return log_joint - log_evidence[..., None], log_evidence


def condition(log_joint: Array) -> tuple[Array, Array]:
    """The same, given ln P(y, x) already summed."""
    return bayes_rule(log_joint, np.zeros(()))


def posterior(prior: ArrayLike, likelihood: ArrayLike) -> Array:
    """Bayes' rule (2.1): P(x | y) = P(x) P(y | x) / P(y)."""
    prior, likelihood = _model(prior, likelihood)
    log_posterior, log_evidence = bayes_rule(log(prior), log(likelihood))
    belief = np.exp(log_posterior)
    emit(
        "bayes", prior=prior, likelihood=likelihood, evidence=np.exp(log_evidence), posterior=belief
    )
    return belief


def surprise(prior: ArrayLike, likelihood: ArrayLike) -> Array:
    """-ln P(y) (2.2): how unexpected the observation was. Infinite if it was impossible."""
    prior, likelihood = _model(prior, likelihood)
    nats = 0.0 - logsumexp(log(prior) + log(likelihood))
    emit("surprise", prior=prior, likelihood=likelihood, evidence=np.exp(-nats), surprise=nats)
    return nats


def bayesian_surprise(prior: ArrayLike, likelihood: ArrayLike) -> Array:
    """D_KL[P(x | y) || P(x)] (2.4): how far the observation moves the belief."""
    prior, likelihood = _model(prior, likelihood)
    belief = np.exp(bayes_rule(log(prior), log(likelihood))[0])
    nats = np.maximum(kl_divergence(belief, prior), 0.0)  # rounding can dip below 0
    emit("bayesian-surprise", prior=prior, posterior=belief, bayesian_surprise=nats)
    return nats


class Updates(NamedTuple):
    """Beliefs about a state that stays put while observations arrive."""

    log_beliefs: Array  # [..., 1 + step, s]: the prior, then the posterior after each observation
    surprises: Array  # [..., step]: -ln P(this observation | those before it)

    @property
    def beliefs(self) -> Array:
        return np.exp(self.log_beliefs)


def update_in_turn(prior: ArrayLike, likelihoods: ArrayLike) -> Updates:
    """Bayes' rule once for each of `likelihoods[..., step, s]`: a posterior is the next prior.

    The belief stays in logs, so that it can return from odds too long for a float to hold.
    """
    prior, likelihoods = _model(prior, likelihoods)
    if likelihoods.ndim < 2:
        raise ValueError("the likelihoods need one row for each observation")
    running = np.insert(log(likelihoods).cumsum(axis=-2), 0, 0.0, axis=-2)
    log_beliefs, log_evidence = bayes_rule(log(prior)[..., None, :], running)
    updates = Updates(log_beliefs, -np.diff(log_evidence))
    if tracing():
        beliefs, evidence = updates.beliefs, np.exp(-updates.surprises)
        for t in range(likelihoods.shape[-2]):
            locate(t)
            emit(
                "bayes",
                prior=beliefs[..., t, :],
                likelihood=likelihoods[..., t, :],
                evidence=evidence[..., t],
                posterior=beliefs[..., t + 1, :],
            )
    return updates


class FreeEnergy(NamedTuple):
    """F, with the two terms of each line of 2.5. Every term is computed from its definition."""

    F: Array
    energy: Array  # -E_Q[ln P(y, x)]
    entropy: Array  # H[Q]
    complexity: Array  # D_KL[Q || P(x)]
    accuracy: Array  # E_Q[ln P(y | x)]
    divergence: Array  # D_KL[Q || P(x | y)]
    log_evidence: Array  # ln P(y)


def variational_free_energy(belief: Array, log_prior: Array, log_likelihood: Array) -> FreeEnergy:
    """F, and the terms of each of the three lines of 2.5."""
    # Line 1: F = energy - entropy.
    energy = -expectation(belief, log_prior + log_likelihood)
    H = entropy(belief)
    # Line 2: F = complexity - accuracy.
    complexity = -H - expectation(belief, log_prior)
    accuracy = expectation(belief, log_likelihood)
    # Line 3: F = divergence - log evidence.
    log_posterior, log_evidence = bayes_rule(log_prior, log_likelihood)
    divergence = -H - expectation(belief, log_posterior)
    terms = complexity - accuracy, energy, H, complexity, accuracy, divergence, log_evidence
    return FreeEnergy(*(term[()] for term in np.broadcast_arrays(*terms)))


def free_energy_terms(belief: Array, prior: Array, likelihood: Array) -> FreeEnergy:
    """The same, given probabilities in place of their logs. It neither checks nor traces them."""
    return variational_free_energy(belief, log(prior), log(likelihood))


def free_energy(belief: ArrayLike, prior: ArrayLike, likelihood: ArrayLike) -> FreeEnergy:
    """Variational free energy (2.5) of any belief. Infinite if it allows an impossible state."""
    prior, likelihood = _model(prior, likelihood)
    belief = _same_states(prior, "the belief", as_distribution("the belief", belief))
    terms = variational_free_energy(belief, log(prior), log(likelihood))
    emit("vfe", belief=belief, **terms._asdict())
    return terms


class Descent(NamedTuple):
    """A path down the free energy. Step 0 is where it began."""

    beliefs: Array  # [..., step, s]
    terms: FreeEnergy  # each [..., step]


def descend(
    start: ArrayLike, prior: ArrayLike, likelihood: ArrayLike, *, rate: float, steps: int
) -> Descent:
    """Lower F by moving the log belief along its error, ln P(y, x) - ln Q(x).

    This is 4.13 for one time step. The belief reaches the posterior if `rate` is between 0 and 2,
    and in one step if it is 1.
    """
    prior, likelihood = _model(prior, likelihood)
    start = _same_states(prior, "the belief", as_distribution("the starting belief", start))
    log_joint = log(prior) + log(likelihood)
    if not (start.all() and np.isfinite(log_joint).all()):
        raise ValueError("descent moves log probabilities, so it needs every one to be above 0")
    if not (0 < rate < np.inf and steps >= 0):
        raise ValueError(
            f"descent needs a rate above 0 and 0 or more steps, not {rate} and {steps}"
        )
    path = [log(start) + np.zeros_like(log_joint)]
    for _ in range(steps):
        path.append(log_softmax(path[-1] + rate * (log_joint - path[-1])))
    beliefs = np.exp(np.stack(path, axis=-2))
    terms = variational_free_energy(
        beliefs, log(prior)[..., None, :], log(likelihood)[..., None, :]
    )
    last = {name: term[..., -1] for name, term in terms._asdict().items()}
    emit("vfe", belief=beliefs[..., -1, :], **last)
    return Descent(beliefs, terms)


def thrifty_belief(prior: ArrayLike, likelihood: ArrayLike, price: ArrayLike) -> Array:
    """The belief with the least `price` × complexity - accuracy. At price 1 it is the posterior.

    `price` broadcasts against the leading axes.
    """
    prior, likelihood = _model(prior, likelihood)
    price = np.asarray(price, dtype=float)
    if not (np.isfinite(price) & (price > 0)).all():
        raise ValueError(f"the price of complexity must be finite and above 0, not {price}")
    log_belief, _ = bayes_rule(log(prior), log(likelihood) / price[..., None])
    belief = np.exp(log_belief)
    emit("bounded-rationality", prior=prior, likelihood=likelihood, price=price, belief=belief)
    return belief
