"""The two ends of a link between levels: an agent that hears evidence, and one that gathers it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.discrete._memory import MAX_PREDICTIONS, Knowledge
from cookbook.engine.discrete._memory import state as states
from cookbook.engine.discrete._reading import anything_seen, only_soft
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.plain import plain
from cookbook.engine.probability import Array, log, logsumexp, normalise
from cookbook.engine.trace import emit

TINY = 1e-300


@contextmanager
def all_or_nothing(*agents: Agent) -> Iterator[None]:
    """Put the agents back as they were, if the block is refused."""
    before = [vars(agent).copy() for agent in agents]
    try:
        yield
    except ValueError:
        for agent, attributes in zip(agents, before, strict=True):
            vars(agent).update(attributes)
        raise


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

    It plans, acts, learns and perceives its other modalities as any `Agent` does.

    Args:
        model: Its generative model.
        link: The modality that leads down, by name or index.
        **settings: As for `Agent`.
    """

    def __init__(self, model: Model, link: int | str = 0, **settings: Any) -> None:
        super().__init__(model, **settings)
        self.link = model.outcomes.find(link)
        if len(self.setup.blocks.holding(model.A_dependencies[self.link])) > 1:
            raise ValueError("the factors behind the link need one exact belief, not mean field")

    def reset(self) -> None:
        super().reset()
        self._heard = False

    def new_trial(self) -> None:
        self._state = self._state._replace(seen=self._state.seen or self._heard)
        super().new_trial()
        self._heard = False

    def save(self) -> dict[str, Any]:
        return super().save() | {"heard": self._heard}

    def restore(self, saved: Mapping[str, Any]) -> None:
        super().restore(saved)
        self._heard = bool(saved.get("heard"))

    def expect(self) -> Array:
        """The probability of each of the link's outcomes: what is sent down."""
        state, blocks = states.advance(self._state), self.setup.blocks
        factors = self.model.A_dependencies[self.link]
        block = blocks.home[factors[0]]
        log_A = blocks.spread(log(state.knowledge.A[self.link]), factors, blocks.factors[block])
        logs = logsumexp(log_A + state.logs[block][..., None, :])
        # An outcome that is merely very unlikely must not reach the level below as impossible.
        return np.where(logs > -np.inf, np.maximum(np.exp(logs), TINY), 0.0)

    def hear(self, log_evidence: ArrayLike) -> Array:
        """Update on the log evidence for each of the link's outcomes, and return the surprise.

        No time passes: that takes `act`. If this raises, the agent is unchanged.
        """
        seen, common = self._as_observation(log_evidence)
        return self._hear(seen, common, log_evidence)

    def _hear(self, seen: Any, common: Array, log_evidence: ArrayLike) -> Array:
        before = self._state
        sent = {"prior": self.marginals, "outcomes": self.expect()} if self._locate(before) else {}
        try:
            after, belief = states.observe(before, seen, self._learner)
        except ValueError:
            raise ValueError(
                "what the level below met is impossible under every expected outcome"
            ) from None
        # Unlike an observation, evidence does not move on a level that has no actions.
        self._state, self._plan, self._heard = after._replace(seen=before.seen), None, True
        if sent:
            emit("deep-temporal", **sent, log_evidence=log_evidence, posterior=belief.marginals)
        return belief._F - common

    def _as_observation(self, log_evidence: ArrayLike) -> tuple[Any, Array]:
        """The evidence as a soft outcome of the link, less the part that all outcomes share."""
        evidence = np.asarray(log_evidence, dtype=float)
        shape = (*self.setup.lead, self.model.outcomes.sizes[self.link])
        if evidence.shape not in (shape, shape[-1:]):
            raise ValueError(f"the log evidence has shape {evidence.shape}, but needs {shape}")
        if not (evidence < np.inf).all():
            raise ValueError("the log evidence cannot be NaN or +inf")
        active = np.asarray(self._state.active)[..., None]
        evidence = np.where(active, evidence, np.zeros(shape))
        best = evidence.max(axis=-1)
        common = np.where(best > -np.inf, best, 0.0)
        evidence = evidence - common[..., None]
        # Evidence that favours no outcome is missing, so that no count grows on the prior alone.
        return only_soft(len(self.model.outcomes), self.link, evidence, evidence.any(-1)), common

    def conclude(self, log_evidence: ArrayLike, action: Any = None) -> Conclusion:
        """One whole step: `hear`, then `act`. If this raises, the agent is unchanged."""
        if action is None and self._passive:
            action = [0] * len(self.model.actions)
        with all_or_nothing(self):
            surprise, marginals = self.hear(log_evidence), self.marginals
            return Conclusion(marginals, np.asarray(log_evidence), surprise, self.act(action))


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
        self._priors, self._lead = priors, outcomes.T.shape
        super().__init__(model, **settings)
        setup, knowledge = self.setup, self._fresh.knowledge
        # An outcome that sets several factors correlates them, so they need one belief.
        inference = settings.get("inference", "auto")
        if len(setup.blocks.holding(priors)) > 1 and inference in ("auto", "exact"):
            setup.set_inference(inference, tied=list(priors))
            knowledge = Knowledge(setup, knowledge.counts)
        largest = max(map(setup.blocks.count, setup.blocks.factors))
        if (size := outcomes.size * largest) > MAX_PREDICTIONS:
            raise ValueError(
                f"following a run under each outcome above it takes {size:,} numbers, and the "
                f'limit is {MAX_PREDICTIONS:,}; run smaller batches, or give inference="mean-field"'
            )
        self._begin(knowledge, outcomes)

    def next_run(
        self, outcomes: Array, D: Mapping[int, Array], log_C: Mapping[int, Array]
    ) -> "LowerLevel":
        """The same level for another run, with its counts, and the D and log_C of new outcomes."""
        run, known = copy(self), self._state.knowledge
        run.model = self.model.refilled(D, log_C)
        run.setup = self.setup.for_model(run.model, new_preferences=bool(log_C))
        run._begin(Knowledge(run.setup, known.counts, known), outcomes)
        return run

    def _begin(self, knowledge: Knowledge, outcomes: Array) -> None:
        self._outcomes = outcomes
        if not self._first or any(d is not None for d in knowledge.counts.d):
            self._first = self._first_states(knowledge.counts.d)
        knowledge.log_D = [logsumexp(log(outcomes.T)[..., None] + x, axis=0) for x in self._first]
        self._fresh = states.begin(knowledge)
        self.reset()

    def _first_states(self, counts: Sequence[Array | None]) -> list[Array]:
        blocks, learned = self.setup.blocks, zip(self.model.D, counts, strict=True)
        tables = [D if d is None else normalise(d) for D, d in learned]
        for f, table in self._priors.items():
            tables[f] = table.T.reshape(-1, *[1] * len(self.setup.lead), len(table))
        zeros = np.zeros((*self._lead, 1))
        return [
            sum((blocks.spread(log(tables[f]), [f], factors) for f in factors), zeros)
            for factors in blocks.factors
        ]

    @property
    def log_evidence(self) -> Array:
        """ln P(the observations so far | each outcome above)."""
        return 0.0 - self._F.T

    @property
    def begun(self) -> bool:
        """Whether anything has happened in this run."""
        return self._state is not self._fresh

    def reset(self) -> None:
        super().reset()
        self._under_each, self._F = self._first, np.zeros(self._lead)

    def finish(self) -> None:
        """Learn D from the run, for the next one."""
        if self.setup.learns:
            super().new_trial()

    def new_trial(self) -> None:
        raise ValueError("a lower level lasts one run: end it with the deep agent's conclude()")

    def restore(self, saved: Mapping[str, Any]) -> None:
        raise ValueError("a lower level cannot be restored alone: save the whole deep agent")

    def save_run(self) -> dict[str, Any]:
        """The run so far, with the `outcomes` that it was built from, as strict JSON data."""
        run = {"agent": self.save(), "under_each": self._under_each, "F": self._F}
        return plain({"outcomes": self._outcomes, "run": run if self.begun else None})

    def resume(self, run: Mapping[str, Any]) -> None:
        """Take up a saved `run`, in a level that was built from the same outcomes."""
        rng, pairs = self._rng, zip(run["under_each"], self._first, strict=True)
        super().restore(run["agent"])
        self._rng = rng  # which the levels share
        self._under_each = [np.array(x, dtype=float).reshape(own.shape) for x, own in pairs]
        self._F = np.array(run["F"], dtype=float).reshape(self._lead)

    def perceive(self, observation: Any, missing: Any = None) -> Belief:
        seen, before = self._masked(observation, missing), self._state
        belief = super().perceive(observation, missing)
        if self.time > before.time:  # a level with no actions moves on at each observation
            still = [0] * len(self.model.actions)
            self._under_each = before.knowledge.predict(self._under_each, still)
        self._follow(before.knowledge, seen)
        return belief

    def _follow(self, knowledge: Knowledge, seen: Any) -> None:
        """Score an observation under each outcome, with what was known before it was counted."""
        self._under_each, F, _ = knowledge.senses.infer(self._under_each, seen)
        self._F = self._F + np.where(anything_seen(seen), F, 0.0)

    def act(self, action: Any = None) -> Array:
        taken = super().act(action)
        self._under_each = self._state.knowledge.predict(self._under_each, taken.T)
        return taken


class MiddleLevel(LowerLevel, UpperLevel):
    """A level with one above it and one below. What it hears is part of what it reports."""

    def _hear(self, seen: Any, common: Array, log_evidence: ArrayLike) -> Array:
        knowledge = self._state.knowledge
        surprise = super()._hear(seen, common, log_evidence)
        self._follow(knowledge, seen)
        self._F = self._F - common
        return surprise
