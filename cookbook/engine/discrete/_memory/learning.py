"""When an agent's counts change, and by how much.

A, B and C are learned at each observation and E at each action. D is learned at the end of a trial,
from the belief about the first state given all that followed.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine.discrete import dirichlet
from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._memory.knowledge import Counts, Knowledge, prior_counts
from cookbook.engine.discrete._memory.setup import Setup
from cookbook.engine.discrete._reading import MISSING, is_soft
from cookbook.engine.discrete.perception import soft_log_likelihood
from cookbook.engine.probability import Array, logsumexp, softmax
from cookbook.engine.trace import emit

# For each factor whose D is learned: ln Q(first state, present state), `[first, agent, state]`.
Origins = dict[int, Array]


def log_ratios(log_posteriors: Beliefs, log_priors: Beliefs) -> Beliefs:
    """How far an observation raised the log-probability of each state."""
    pairs = zip(log_posteriors, log_priors, strict=True)
    return [after - np.where(before > -np.inf, before, 0.0) for after, before in pairs]


def first_origins(knowledge: Knowledge) -> Origins:
    """At the start, the first state is the present one. A factor that never moves needs none."""
    blocks, origins = knowledge.setup.blocks, {}
    for f, counts in enumerate(knowledge.counts.d):
        if counts is not None and f not in knowledge.setup.model.still:
            same = blocks.spread(
                np.eye(blocks.states[f], dtype=bool), [f], blocks.factors[blocks.home[f]]
            )
            same = same[:, None] if knowledge.setup.lead else same
            origins[f] = np.where(same, knowledge.log_D[blocks.home[f]], -np.inf)
    return origins


def move_origins(knowledge: Knowledge, origins: Origins, logs: Beliefs, action: Any) -> Origins:
    """Carry the present state a step on, and keep the first."""
    moved, action = {}, knowledge.setup.model.factor_actions(action)
    for f, origin in origins.items():
        b = knowledge.setup.blocks.home[f]
        moved[f] = knowledge.steps[b].carry([*logs[:b], origin, *logs[b + 1 :]], action)
    return moved


def _outcome_given_state(log_A: Array, log_weights: Array) -> Array:
    """Q(outcome | state) under uncertain evidence. It is 0 for an agent that saw nothing."""
    log_weights = log_weights[..., :MISSING]
    total = soft_log_likelihood(log_A, log_weights)[..., None, :]
    return np.exp(log_A + log_weights[..., None] - np.where(total > -np.inf, total, 0.0))


class Learner:
    """Each method takes counts and returns new ones. Agents that are not `active` keep theirs."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.prior = setup, prior_counts(setup)
        self.learns_D = any(counts is not None for counts in self.prior.d)
        self.modalities = sorted({m for letter, m in setup.rate if letter in "ac"})
        self.factors = [f for f, counts in enumerate(self.prior.b) if counts is not None]

    def _update(self, letter: str, i: int, counts: Array, seen: Array, active: Any) -> Array:
        name, lead = "e" if letter == "e" else f"{letter}[{i}]", self.setup.lead
        prior = self.prior.e if letter == "e" else getattr(self.prior, letter)[i]

        def spread(by_row: Array) -> Array:
            own = by_row if active is True else by_row * active[:, None]
            own = own if lead else own[0]
            return own.reshape(own.shape + (1,) * (counts.ndim - own.ndim))

        if (forgetting := self.setup.forgetting[letter, i]).any():
            faded = dirichlet.forget(counts, prior, spread(forgetting))
            values = {"before": counts, "prior": prior, "forgetting": forgetting.squeeze()}
            emit("forgetting", array=name, counts=faded, **values)
            counts = faded
        after = dirichlet.accumulate(counts, seen, spread(self.setup.rate[letter, i]))
        after.flags.writeable = False
        equation = "dirichlet-a" if letter == "a" else "dirichlet-updates"
        emit(equation, array=name, before=counts, seen=seen, counts=after)
        return after

    def outcomes(
        self, knowledge: Knowledge, counts: Counts, seen: Any, logs: Beliefs, time: int, active: Any
    ) -> Counts:
        """Count each outcome against the states that it came from (7.10), and as preferred."""
        model, beliefs = self.setup.model, [np.exp(x) for x in logs]
        for m in self.modalities:
            belief = self.setup.blocks.flat_marginal(beliefs, model.A_dependencies[m])
            if is_soft(seen[m]):
                log_A = knowledge.log_A[m]
                log_A = log_A.reshape(*log_A.shape[: -len(model.A_dependencies[m])], -1)
                joint = _outcome_given_state(log_A, seen[m]) * belief[..., None, :]
            else:
                joint = dirichlet.coincidences(seen[m], belief, model.outcomes.sizes[m])
            if (a := counts.a[m]) is not None:
                a = self._update("a", m, a, joint.reshape(a.shape), active)
                counts = counts._replace(a=(*counts.a[:m], a, *counts.a[m + 1 :]))
            if (c := counts.c[m]) is not None:
                met = joint.sum(axis=-1)
                met = (
                    met if c.ndim == met.ndim else met[..., None] * (np.arange(c.shape[-1]) == time)
                )
                c = self._update("c", m, c, met, active)
                counts = counts._replace(c=(*counts.c[:m], c, *counts.c[m + 1 :]))
        return counts

    def transitions(
        self,
        knowledge: Knowledge,
        before: Beliefs,
        action: Any,
        ratios: Beliefs,
        observed: Array,
        active: Any,
    ) -> Counts:
        """Count the posterior over each pair of states, under the action taken (B.12).

        A step after which nothing was `observed` adds no count.
        """
        b, model = list(knowledge.counts.b), self.setup.model
        action = model.factor_actions(action)
        for f in self.factors:
            block = self.setup.blocks.home[f]
            pairs = knowledge.steps[block].pairs(f, before, action, ratios[block])
            taken = np.asarray(action[f])[..., None] == np.arange(
                model.by_joint_action(f, b[f]).shape[-1]
            )
            taken = taken & observed[..., None]
            axes = (1,) * (pairs.ndim - len(self.setup.lead))
            added = pairs[..., None] * taken.reshape(*taken.shape[:-1], *axes, -1)
            b[f] = self._update("b", f, b[f], added.reshape(b[f].shape), active)
        return knowledge.counts._replace(b=tuple(b))

    def first_states(self, counts: Counts, origins: Origins, present: Sequence[Array]) -> Counts:
        """Count the belief about where the trial began (B.12), given the `present` marginals."""
        d = list(counts.d)
        for f, prior in enumerate(self.prior.d):
            if prior is not None:
                first = softmax(logsumexp(origins[f]).T) if f in origins else present[f]
                d[f] = self._update("d", f, d[f], first, True)
        return counts._replace(d=tuple(d))

    def complexity(self, counts: Counts) -> Array:
        """D_KL[Q(θ) || P(θ)], over every column of every array that is learned (7.9)."""
        now, before = ([*x.a, *x.b, *x.c, *x.d, x.e] for x in (counts, self.prior))
        lead = self.setup.lead
        pairs = [pair for pair in zip(now, before, strict=True) if pair[0] is not None]
        each = [dirichlet.divergence(*pair, len(lead)).reshape(*lead, -1) for pair in pairs]
        return np.concatenate(each, axis=-1).sum(axis=-1)

    def habits(self, counts: Counts, posterior: Array, active: Any) -> Counts:
        """Count the posterior over policies (B.12)."""
        return counts._replace(e=self._update("e", 0, counts.e, posterior, active))
