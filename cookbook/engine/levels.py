"""The two ends of a link between levels: an agent that hears evidence, and one that gathers it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.discrete import perception
from cookbook.engine.discrete._memory import state as states
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import WholeTrial
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.probability import Array, log, logsumexp
from cookbook.engine.trace import emit

TINY = 1e-300


def weigh(log_belief: Array, log_A: Array, log_evidence: Array) -> tuple[Array, Array]:
    """Bayes' rule when the outcome is unseen, and only the evidence for each one is known.

    Args:
        log_belief: The log prior, `[..., state]`.
        log_A: `[..., outcome, state]`.
        log_evidence: ln P(what the level below met | outcome), `[..., outcome]`.

    Returns:
        The log posterior, and the surprise.
    """
    return perception.update(log_belief, logsumexp(log_A + log_evidence[..., None], axis=-2))


class Conclusion(NamedTuple):
    """One step of an upper level. In a batch, each array starts with the agent.

    Attributes:
        marginals: The belief about each factor, given the run below, and before the action.
        log_evidence: What that run said for each outcome of the link.
        surprise: Minus the log of that evidence, averaged over the outcomes expected.
        action: The action that followed, one index for each factor.
    """

    marginals: list[Array]
    log_evidence: Array
    surprise: Array
    action: Array


class UpperLevel(Agent):
    """An agent with one modality that leads to a level below, discrete or continuous.

    It plans, acts and perceives its other modalities as any `Agent` does. It does not learn.

    Args:
        model: Its generative model.
        link: The modality that leads down, by name or index.
        **settings: As for `Agent`.
    """

    def __init__(self, model: Model, link: int | str = 0, **settings: Any) -> None:
        super().__init__(model, **settings)
        if self.setup.learns or isinstance(self.setup.planner, WholeTrial):
            raise ValueError("an upper level can neither learn from counts nor use WholeTrial")
        self.link = model.outcomes.find(link)
        blocks, factors = self.setup.blocks, model.A_dependencies[self.link]
        home = blocks.holding(factors)
        if len(home) > 1:
            raise ValueError("the factors behind the link need one exact belief, not mean field")
        self._block, self._log_A = (
            home[0],
            blocks.spread(log(model.A[self.link]), factors, blocks.members(home)),
        )

    def expect(self) -> Array:
        """The probability of each of the link's outcomes: what is sent down."""
        log_belief = states.advance(self._state).logs[self._block]
        logs = logsumexp(self._log_A + log_belief[..., None, :])
        # An outcome that is merely very unlikely must not reach the level below as impossible.
        return np.where(logs > -np.inf, np.maximum(np.exp(logs), TINY), 0.0)

    def hear(self, log_evidence: ArrayLike) -> Array:
        """Update on the log evidence for each of the link's outcomes, and return the surprise.

        No time passes: that takes `act`. If this raises, the belief is unchanged.
        """
        evidence = np.asarray(log_evidence, dtype=float)
        shape = (*self.setup.lead, self.model.outcomes.sizes[self.link])
        if evidence.shape not in (shape, shape[-1:]):
            raise ValueError(f"the log evidence has shape {evidence.shape}, but needs {shape}")
        if not (evidence < np.inf).all():
            raise ValueError("the log evidence cannot be NaN or +inf")
        state = states.advance(self._state)
        logs = list(state.logs)
        heard = np.where(np.asarray(state.active)[..., None], evidence, 0.0)
        logs[self._block], surprise = weigh(logs[self._block], self._log_A, heard)
        if (surprise == np.inf).any():
            raise ValueError("what the level below met is impossible under every expected outcome")
        before = {"prior": self.marginals, "outcomes": self.expect()} if self._locate(state) else {}
        self._state, self._plan = state._replace(logs=logs), None
        if before:
            emit("deep-temporal", **before, log_evidence=evidence, posterior=self.marginals)
        return surprise

    def conclude(self, log_evidence: ArrayLike, action: Any = None) -> Conclusion:
        """One whole step: `hear`, then `act`. If this raises, the belief is unchanged."""
        before, surprise = self._state, self.hear(log_evidence)
        marginals = self.marginals
        if action is None and self._passive:
            action = [0] * len(self.model.actions)
        try:
            return Conclusion(marginals, np.asarray(log_evidence), surprise, self.act(action))
        except ValueError:
            self._state, self._plan = before, None
            raise


class LowerLevel(Agent):
    """An agent for one run, which also follows that run under each outcome of the level above.

    Args:
        model: Its generative model.
        priors: For some factors, by index, the `D` that each outcome sets: `[state, outcome]`.
        outcomes: The probability of each outcome, for each agent of a batch.
        **settings: As for `Agent`.
    """

    def __init__(
        self, model: Model, priors: Mapping[int, Array], outcomes: Array, **settings: Any
    ) -> None:
        self._first: list[Array] = []  # for each block, ln P(state | outcome), outcomes leading
        self._lead = outcomes.T.shape
        super().__init__(model, **settings)
        blocks, knowledge, tables = self.setup.blocks, self._fresh.knowledge, list(model.D)
        for f, table in priors.items():
            tables[f] = table.T.reshape(-1, *[1] * len(self.setup.lead), len(table))
        for factors in blocks.factors:
            logs = (blocks.spread(log(tables[f]), [f], factors) for f in factors)
            self._first.append(sum(logs, np.zeros((*self._lead, 1))))
        # Mixing whole blocks keeps the correlations that an outcome puts between their factors.
        knowledge.log_D = [logsumexp(log(outcomes.T)[..., None] + x, axis=0) for x in self._first]
        self._fresh = states.begin(knowledge)
        self.reset()

    @property
    def log_evidence(self) -> Array:
        """ln P(the observations so far | each outcome above)."""
        return 0.0 - self._F.T

    def reset(self) -> None:
        super().reset()
        self._under_each, self._F = self._first, np.zeros(self._lead)

    def new_trial(self) -> None:
        raise ValueError("a lower level lasts one run: end it with the deep agent's conclude()")

    def restore(self, saved: Mapping[str, Any]) -> None:
        raise ValueError("a lower level cannot be restored: save the slow level, between runs")

    def perceive(self, observation: Any, missing: Any = None) -> Belief:
        seen, time = self._masked(observation, missing), self.time
        belief, knowledge = super().perceive(observation, missing), self._state.knowledge
        if self.time > time:  # a level with no actions moves on at each observation
            self._under_each = knowledge.predict(self._under_each, [0] * len(self.model.actions))
        self._under_each, F, _ = knowledge.senses.infer(self._under_each, seen)
        self._F = self._F + F
        return belief

    def act(self, action: Any = None) -> Array:
        taken = super().act(action)
        self._under_each = self._state.knowledge.predict(self._under_each, taken.T)
        return taken
