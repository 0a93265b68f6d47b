"""Perception: Bayes' rule on each block, and mean field between blocks that a sense couples."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete._joint import MAX_JOINT_STATES, Beliefs, Blocks
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array, entropy, expectation, log_softmax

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
            messages = [_expected(link, beliefs, b) for link in coupled if b in link[0]]
            logs[b] = log_softmax(log_prior + sum(messages))
            previous, beliefs[b] = beliefs[b], np.exp(logs[b])
            change = max(change, np.abs(beliefs[b] - previous).max())
        if change <= tolerance:
            break
    return logs


def _expected(link: Coupling, beliefs: Beliefs, keep: int | None = None) -> Array:
    """Average a table over the beliefs about all of its blocks but one."""
    blocks, table = link
    operands: list[Any] = [table, [..., *range(len(blocks))]]
    for axis, b in enumerate(blocks):
        operands += [] if b == keep else [beliefs[b], [..., axis]]
    return np.einsum(*operands, [...] if keep is None else [..., blocks.index(keep)])


def _complexity(log_posteriors: Beliefs, log_priors: Beliefs) -> Array:
    total: Any = 0.0
    for log_q, log_p in zip(log_posteriors, log_priors, strict=True):
        total = total + expectation(np.exp(log_q), log_q - np.where(log_p > -np.inf, log_p, 0.0))
    return total


def _accuracy(beliefs: Beliefs, evidence: Evidence) -> Array:
    local: Any = sum(map(expectation, beliefs, evidence.local))
    return local + sum(_expected(link, beliefs) for link in evidence.coupled)


class Senses:
    """Each modality's log-likelihood over the joint states of the blocks that it depends on."""

    def __init__(
        self, blocks: Blocks, log_A: Sequence[Array], parents: Sequence[Sequence[int]], floor: float
    ) -> None:
        self.blocks, self.log_floor = blocks, np.log(floor)
        self.homes = [blocks.holding(factors) for factors in parents]
        self.tables = []
        for table, factors, home in zip(log_A, parents, self.homes, strict=True):
            table = blocks.spread(table, factors, home)
            silence = np.zeros_like(table[..., :1, :])  # the last row, for a missing observation
            self.tables.append(np.concatenate([table, silence], axis=-2))

    def evidence(self, observation: Any) -> Evidence:
        """What one outcome for each modality says about the states."""
        local: list[Any] = [0.0] * len(self.blocks.factors)
        coupled = []
        for table, home, outcome in zip(self.tables, self.homes, observation):  # noqa: B905
            row = log_likelihood(table, outcome)
            if len(home) == 1:
                so_far = local[home[0]]
                local[home[0]] = row if type(so_far) is float else so_far + row
            else:
                sizes = [self.blocks.count(self.blocks.factors[b]) for b in home]
                coupled.append((home, row.reshape(*row.shape[:-1], *sizes)))
        return Evidence(local, coupled)

    def infer(self, log_priors: Beliefs, observation: Any) -> tuple[Beliefs, Array, Evidence]:
        """The log posteriors, the free energy (infinite if impossible) and the evidence used."""
        evidence = self.evidence(observation)
        if len(log_priors) == 1:
            log_posterior, surprise = update(log_priors[0], evidence.local[0])
            return [log_posterior], surprise, evidence
        updates = list(map(update, log_priors, evidence.local))
        logs = [log_posterior for log_posterior, _ in updates]
        F: Any = sum(surprise for _, surprise in updates)
        if evidence.coupled:
            support = [1.0 * (x > -np.inf) for x in logs]
            for home, table in evidence.coupled:
                F = np.where(_expected((home, 1.0 * (table > -np.inf)), support) > 0, F, np.inf)
            floored = [(home, np.maximum(x, self.log_floor)) for home, x in evidence.coupled]
            evidence = evidence._replace(coupled=floored)
            logs = mean_field(logs, floored)
            bound = _complexity(logs, log_priors) - _accuracy([np.exp(x) for x in logs], evidence)
            F = np.where(np.inf > F, bound, np.inf)[()]
        return logs, F, evidence


class Belief:
    """What an agent believes after an observation. In a batch, each array starts with the agent.

    Attributes:
        free_energy: F (2.5), which equals the surprise where the belief is exact.
    """

    def __init__(
        self,
        model: Model,
        blocks: Blocks,
        log_priors: Beliefs,
        log_posteriors: Beliefs,
        free_energy: Array,
        evidence: Evidence,
    ) -> None:
        self._model, self._blocks, self._evidence = model, blocks, evidence
        self._log_priors, self._logs = log_priors, log_posteriors
        self.free_energy = free_energy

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
        return self._blocks.marginals(self._beliefs)

    @cached_property
    def prior(self) -> list[Array]:
        """The same, before the observation."""
        return self._blocks.marginals([np.exp(x) for x in self._log_priors])

    def __getitem__(self, factor: int | str) -> Array:
        """The posterior over one factor, by name or index."""
        return self.marginals[self._model.states.find(factor)]

    @property
    def joint(self) -> Array:
        """The posterior with an axis for each factor."""
        every = range(len(self._model.states))
        if len(self._blocks) > 1 and (count := self._blocks.count(every)) > 64 * MAX_JOINT_STATES:
            raise ValueError(f"the joint has {count:,} states, too many to build; use marginals")
        return self._blocks.marginal(self._beliefs, every)

    @cached_property
    def complexity(self) -> Array:
        """The divergence of the posterior from the prior."""
        return _complexity(self._logs, self._log_priors)

    @cached_property
    def accuracy(self) -> Array:
        """The expected log-likelihood of the observation."""
        return _accuracy(self._beliefs, self._evidence)

    @property
    def entropy(self) -> Array:
        """The entropy of the posterior over all factors."""
        return np.sum([entropy(belief) for belief in self._beliefs], axis=0)

    def __repr__(self) -> str:
        return f"Belief(marginals={self.marginals}, free_energy={self.free_energy})"
