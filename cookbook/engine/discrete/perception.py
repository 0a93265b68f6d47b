"""Perception: Bayes' rule on each block, and mean field between blocks that a sense couples."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.bayes import FreeEnergy, variational_free_energy
from cookbook.engine.discrete._joint import MAX_JOINT_STATES, Beliefs, Blocks, matvec
from cookbook.engine.discrete._showing import likeliest, marginal_tables
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array, entropy, log_softmax, logsumexp
from cookbook.engine.showing import as_html, number

Coupling = tuple[tuple[int, ...], Array]  # some blocks, and a log-likelihood with an axis for each


class Evidence(NamedTuple):
    """The log-likelihood of one observation."""

    local: list[Any]  # for each block, from the modalities that depend on it alone
    coupled: list[Coupling]


def log_likelihood(log_A: Array, outcome: Array | int) -> Array:
    """ln P(o | s) for the outcome seen: its row of `log_A[outcome, state]` (4.5).

    With `log_A[agent, outcome, state]`, each agent reads its own matrix.
    """
    return log_A[outcome] if log_A.ndim == 2 else log_A[np.arange(len(log_A)), outcome]


def soft_log_likelihood(log_A: Array, log_weights: Array) -> Array:
    """ln Σ w(o) P(o | s): the log-likelihood of evidence that gives each outcome a weight."""
    return logsumexp(log_A + log_weights[..., None], axis=-2)


def predict(B: Array, belief: Array) -> Array:
    """The belief about the next state (4.6), from `B[..., next, previous]` for the action taken."""
    return matvec(B, belief)


def update(log_prior: Array, log_likelihood: Array) -> tuple[Array, Array]:
    """One step of exact filtering, in logs: the posterior, and the surprise -ln P(o).

    An impossible observation has infinite surprise, and leaves the prior as it was.
    """
    log_joint = log_prior + log_likelihood
    log_evidence = np.logaddexp.reduce(log_joint, axis=-1)
    if log_evidence.ndim == 0 and log_evidence > -np.inf:
        return log_joint - log_evidence, -log_evidence
    possible = log_evidence[..., None] > -np.inf
    shift = np.where(possible, log_evidence[..., None], 0.0)
    return np.where(possible, log_joint - shift, log_prior), -log_evidence


def mean_field(
    log_priors: Beliefs, coupled: Sequence[Coupling], sweeps: int = 500, tolerance: float = 1e-13
) -> Beliefs:
    """Minimise F over independent beliefs, one at a time, so that F never rises.

    Each belief becomes σ(ln prior + E[ln P(o | s)]), the expectation being over all the others.
    The log-likelihoods must be finite.
    """
    logs = [log_softmax(log_prior) for log_prior in log_priors]
    beliefs = [np.exp(x) for x in logs]
    for _ in range(sweeps):
        change = 0.0
        for b, log_prior in enumerate(log_priors):
            messages = [expected(link, beliefs, b) for link in coupled if b in link[0]]
            logs[b] = log_softmax(log_prior + sum(messages))
            previous, beliefs[b] = beliefs[b], np.exp(logs[b])
            change = max(change, np.abs(beliefs[b] - previous).max())
        if change <= tolerance:
            break
    return logs


def expected(link: Coupling, beliefs: Beliefs, keep: int | None = None) -> Array:
    """Average a table over the beliefs about all of its blocks but one."""
    blocks, table = link
    operands: list[Any] = [table, [..., *range(len(blocks))]]
    for axis, b in enumerate(blocks):
        operands += [] if b == keep else [beliefs[b], [..., axis]]
    return np.einsum(*operands, [...] if keep is None else [..., blocks.index(keep)])


def free_energies(beliefs: Beliefs, log_priors: Beliefs, evidence: Evidence) -> list[FreeEnergy]:
    """Each block's share of F (2.5). A sense that couples blocks is counted with the first."""
    log_likelihoods = list(evidence.local)
    for link in evidence.coupled:
        first = link[0][0]
        log_likelihoods[first] = log_likelihoods[first] + expected(link, beliefs, first)
    return list(map(variational_free_energy, beliefs, log_priors, log_likelihoods))


class Belief:
    """What an agent believes after an observation. In a batch, each array starts with the agent."""

    def __init__(
        self,
        model: Model,
        blocks: Blocks,
        log_priors: Beliefs,
        log_posteriors: Beliefs,
        evidence: Evidence,
        F: Array,
    ) -> None:
        self._model, self._blocks, self._evidence = model, blocks, evidence
        self._F = F  # as the update found it, which spares working out each of its terms
        self._log_priors, self._logs = log_priors, log_posteriors

    @cached_property
    def _beliefs(self) -> Beliefs:
        return [np.exp(x) for x in self._logs]

    @property
    def exact(self) -> bool:
        """Whether this is the exact posterior, and not a mean-field approximation to it."""
        return self._blocks.exact

    @cached_property
    def marginals(self) -> list[Array]:
        """The posterior over each factor's states."""
        return self._model.states.named(self._blocks.marginals(self._beliefs))

    @cached_property
    def prior(self) -> list[Array]:
        """The same, before the observation."""
        priors = [np.exp(x) for x in self._log_priors]
        return self._model.states.named(self._blocks.marginals(priors))

    def __getitem__(self, factor: int | str) -> Array:
        """The posterior over one factor, by name or index."""
        return self.marginals[self._model.states.find(factor)]

    @property
    def joint(self) -> Array:
        """The posterior with an axis for each factor."""
        every = range(len(self._model.states))
        if len(self._blocks) > 1 and (count := self._blocks.count(every)) > MAX_JOINT_STATES:
            raise ValueError(f"the joint has {count:,} states, too many to build; use marginals")
        return self._blocks.marginal(self._beliefs, every)

    @cached_property
    def _shares(self) -> list[FreeEnergy]:
        return free_energies(self._beliefs, self._log_priors, self._evidence)

    @property
    def free_energy(self) -> Array:
        """F (2.5), which equals the surprise where the belief is exact."""
        return np.sum([share.F for share in self._shares], axis=0)

    @property
    def complexity(self) -> Array:
        """The divergence of the posterior from the prior."""
        return np.sum([share.complexity for share in self._shares], axis=0)

    @property
    def accuracy(self) -> Array:
        """The expected log-likelihood of the observation."""
        return np.sum([share.accuracy for share in self._shares], axis=0)

    @property
    def entropy(self) -> Array:
        """The entropy of the posterior over all factors."""
        return np.sum([entropy(belief) for belief in self._beliefs], axis=0)

    def __repr__(self) -> str:
        if self._logs[0].ndim > 1:
            return f"Belief(batch={len(self._logs[0])}, states={self._model.states})"
        states = likeliest(self._model.states, self.marginals)
        return f"Belief({states}, free_energy={number(self.free_energy)})"

    def _repr_html_(self) -> str:
        kind, F = "An exact" if self.exact else "A mean-field", self.free_energy
        summary = f"{kind} belief, with a {'mean ' * F.ndim}free energy of {number(F.mean())} nats"
        return as_html(summary, marginal_tables(self._model.states, self.marginals))
