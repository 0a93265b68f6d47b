"""An agent that perceives, plans, acts and learns: a thin shell over the functions beside it."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from cookbook.engine import checks, plain
from cookbook.engine.checks import ModelError, PerAgent
from cookbook.engine.discrete._memory import (
    Counts,
    Knowledge,
    Learner,
    Setup,
    State,
    events,
)
from cookbook.engine.discrete._memory import state as states
from cookbook.engine.discrete._reading import MISSING, holds_soft
from cookbook.engine.discrete._search import score_branches, score_policies
from cookbook.engine.discrete._showing import marginal_tables
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import Learning, MeanField, Sophisticated, WholeTrial
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.discrete.plan import OnlyPlan, Plan, Scores
from cookbook.engine.probability import Array
from cookbook.engine.showing import as_html
from cookbook.engine.trace import locate, tracing

VERSION = 1


def _score_later(knowledge: Knowledge, beliefs: list[Array], time: int, steps: int) -> Scores:
    return score_policies(knowledge.ahead, beliefs, time, steps)


class Agent:
    """One active inference agent, or a batch of them.

    There is a batch if `batch` is given, or if the model or any number below is per agent. Every
    result then starts with an axis of agents.

    Args:
        model: The generative model. The agent learns whichever arrays it gives as counts.
        depth: How many steps each policy has. 1 by default.
        gamma: The precision of policies, γ. A number, or one for each agent.
        seed: A seed or a generator, for ties and sampled actions.
        policies: `[policy, step, factor]`, in place of every sequence of actions. The last axis
            may be left out if only one factor has a choice.
        horizon: The number of actions in a trial. Nothing after it is scored.
        select: `"greedy"` takes the next move of the best policy, `"marginal"` the most probable
            move, and `"sample"` draws a move from the posterior. Ties are broken at random.
        alpha: With `"sample"`, a power to which each move's probability is first raised (9.2).
        terms: The terms of G to use, each with its weight, such as `{"risk": 1}`. By default
            `information_gain`, `pragmatic_value`, `novelty` and `state_value` each have weight 1.
        inference: `"exact"`, which `"auto"` also means, refuses a model whose joint state does not
            fit. `"mean-field"`, or `MeanField(...)`, keeps an approximate belief about each factor.
        planner: `Sophisticated()` or `WholeTrial()`. By default the agent scores sequences of
            actions from its present belief, afresh at every step.
        learning: `Learning(rate, forgetting)`, for a model with counts.
        batch: The number of agents.
        name: What the trace calls the agent.
    """

    def __init__(
        self,
        model: Model,
        depth: int | None = None,
        gamma: Any = 1.0,
        seed: Any = None,
        *,
        policies: Any = None,
        horizon: int | None = None,
        select: str = "greedy",
        alpha: Any = None,
        terms: Mapping[str, Any] | None = None,
        inference: str | MeanField = "auto",
        planner: Sophisticated | WholeTrial | None = None,
        learning: Learning | None = None,
        batch: int | None = None,
        name: str = "agent",
        **unknown: Any,
    ) -> None:
        checks.no_unknown_options(Agent, unknown)
        self.setup = setup = Setup(
            model,
            depth=depth,
            gamma=gamma,
            policies=policies,
            horizon=horizon,
            select=select,
            alpha=alpha,
            terms=terms,
            inference=inference,
            planner=planner,
            learning=learning,
            batch=batch,
        )
        self.model, self.batch, self.name = model, setup.batch, str(name)
        self._rng = checks.generator(seed)
        self._require_preferences(setup.horizon or setup.depth)
        self._learner = Learner(setup) if setup.learns else None
        self._passive = max(model.actions.sizes) == 1
        self._fresh = states.fresh(setup)
        self.reset()

    def reset(self) -> None:
        """Forget all beliefs and all that has been learned. The random generator runs on."""
        self._state = self._fresh
        self._plan: Plan | None = None

    def new_trial(self) -> None:
        """Learn D from the trial that has ended, and begin another, keeping what was learned."""
        state, knowledge = self._state, self._state.knowledge
        if self._learner and self._learner.learns_D and (state.seen or state.time):
            self._locate(state)
            present = self.setup.blocks.marginals([np.exp(x) for x in state.logs])
            counts = self._learner.first_states(knowledge.counts, state.origins, present)
            knowledge = Knowledge(self.setup, counts, knowledge)
        self._state, self._plan = states.begin(knowledge), None

    def _locate(self, state: State) -> bool:
        if traced := tracing():
            locate(state.time, agent=self.name, bundle_id=self.model.id, source=self.setup)
        return traced

    def perceive(self, observation: Any, missing: Any = None) -> Belief:
        """Update the belief, and learn. If this raises, the agent is unchanged.

        Time passes when the agent acts, so two calls in a row are two looks at one moment. The
        exception is a model with no actions to choose from, where each call is a new step.

        Args:
            observation: An outcome for each modality, by index or name, with None for one that is
                missing; or a mapping from modalities to outcomes. In a batch, `[agent, modality]`.
                Any outcome may be `Soft`, and in a batch one `Soft` may hold every agent's weights.
            missing: In a batch, a mask of agents, or of `[agent, modality]`, that saw nothing.
                Their entries in `observation` are not read.
        """
        state = self._state
        if missing is None and state.active is True:
            seen = self.model.outcomes.read(observation, self.batch, optional=True)
        else:
            seen = self._masked(observation, missing)
        if self._passive and state.seen:
            state = self._acted(state, [0] * len(self.model.actions))
        traced = tracing() and self._locate(state)
        state, belief = states.observe(state, seen, self._learner)
        self._state, self._plan = state, None
        if traced:
            events.perceived(belief, seen)
        return belief

    def _masked(self, observation: Any, missing: Any) -> Any:
        outcomes, lead = self.model.outcomes, self.setup.lead
        mask = np.asarray(False if missing is None else missing)
        if mask.dtype != bool or mask.shape not in ((), lead, (*lead, len(outcomes))):
            raise ValueError(f"missing must hold booleans, with shape {(*lead, len(outcomes))}")
        mask = mask if mask.ndim > len(lead) else mask[..., None]
        mask = mask | ~np.asarray(self._state.active)[..., None]
        if holds_soft(observation):
            return outcomes.read_soft(observation, self.batch, mask)
        table = outcomes.table(observation, self.batch)
        table = np.where(mask, 0, table.astype(object) if table.dtype.kind == "U" else table)
        seen = np.transpose(outcomes.read(table, self.batch, optional=True))
        return np.where(mask, MISSING, seen).T

    def plan(self) -> Plan:
        """Score every policy. This changes nothing, and `act` uses the result."""
        if self._plan is not None:
            return self._plan
        setup, planner = self.setup, self.setup.planner
        state = self._state if self._state.action is None else states.advance(self._state)
        knowledge, time, tracks = state.knowledge, state.time, state.tracks
        beliefs, steps = [np.exp(x) for x in state.logs], self.steps_ahead(time)
        habits = setup.gamma, knowledge.log_E
        if self._passive and planner is None and not tracing():
            search = partial(_score_later, knowledge, beliefs, time, steps)
            self._plan = OnlyPlan(
                self.model, setup.policies, knowledge.steps, beliefs, search, *habits
            )
            return self._plan
        if isinstance(planner, Sophisticated):
            scores = score_branches(knowledge.ahead, beliefs[0], time, steps, planner, *habits)
        else:
            own = [np.exp(x) for x in tracks.logs] if tracks else None
            scores = score_policies(knowledge.ahead, beliefs, time, steps, own)
        plan = Plan(self.model, setup.policies, knowledge.steps, beliefs, scores, *habits)
        if tracks and isinstance(planner, WholeTrial):
            plan.weigh_evidence(tracks.F, time, infer_gamma=planner.infer_precision)
        if tracing():
            self._locate(state)
            events.planned(plan, setup)
        self._plan = plan
        return plan

    def steps_ahead(self, time: int) -> int:
        """How many steps a plan made at `time` scores."""
        depth, horizon = self.setup.depth, self.setup.horizon
        steps = depth if horizon is None else min(depth, horizon - time)
        if steps < 1:
            raise ValueError(f"the trial's {horizon} steps are over; call new_trial()")
        if self.model.preference_steps:
            self._require_preferences(time + steps)
        return steps

    def _require_preferences(self, time: int) -> None:
        steps = self.model.preference_steps
        if steps is not None and time >= steps:
            raise ModelError(
                f"the preferences have {steps} time steps, 0 to {steps - 1}, but the plan reaches "
                f"time {time}; extend them, or give the agent horizon={steps - 1}",
                "log_C",
                value=steps,
            )

    def act(self, action: Any = None) -> Array:
        """Choose an action for each factor, and let one step of time pass.

        Args:
            action: An action to take in place of the agent's own choice, as when replaying a
                subject: by index or name for each factor, or `[agent, factor]`, or a mapping.

        Returns:
            One index for each factor.
        """
        setup, state = self.setup, self._state
        if action is None:
            plan = self._plan or self.plan()
            move = plan.choose(setup.select, setup.alpha, self._rng.random(self.batch))
            taken = setup.policies.moves[move].copy()
        else:
            given = np.transpose(self.model.actions.read(action, self.batch))
            taken = np.broadcast_to(given, (*setup.lead, len(self.model.actions))).copy()
        after = self._acted(state, taken.tolist() if self.batch is None else taken.T.copy())
        # A policy that spans the trial is counted once, at its last step.
        if (
            self._learner
            and self.model.e is not None
            and (not state.tracks or after.time == setup.depth)
        ):
            posterior = self.plan().given(taken)
            counts = self._learner.habits(state.knowledge.counts, posterior, state.active)
            after = after._replace(knowledge=Knowledge(setup, counts, state.knowledge))
        self._state, self._plan = after, None
        return taken

    def _acted(self, state: State, action: Any) -> State:
        knowledge, time, logs, _, _, origins, tracks, active, _ = states.advance(state)
        if time == self.setup.horizon:
            self.steps_ahead(time)
        return State(knowledge, time + 1, logs, action, False, origins, tracks, active)

    def pause(self, agents: Any) -> None:
        """Freeze the beliefs and counts of the agents in a mask, until the next trial."""
        mask = np.asarray(agents)
        if mask.dtype != bool or self.batch is None or mask.shape != (self.batch,):
            raise ValueError("pause needs a batch, and one boolean for each of its agents")
        if mask.any():
            self._state = self._state._replace(active=~mask & self._state.active)

    @property
    def time(self) -> int:
        """The number of actions taken in this trial."""
        return self._state.time

    @property
    def marginals(self) -> list[Array]:
        """The present belief about each factor. After `act`, that is a prediction."""
        beliefs = [np.exp(x) for x in states.advance(self._state).logs]
        return self.model.states.named(self.setup.blocks.marginals(beliefs))

    @property
    def counts(self) -> Counts:
        """The Dirichlet counts so far, as `.a`, `.b`, `.c`, `.d` and `.e`."""
        a, b, d, e, c = self._state.knowledge.counts
        by_modality, by_factor = self.model.outcomes.named, self.model.states.named
        return Counts(by_modality(a), by_factor(b), by_factor(d), e, by_modality(c))

    @property
    def parameter_complexity(self) -> Array:
        """The divergence of the belief about the parameters from its prior (7.9)."""
        return self._learner.complexity(self.counts) if self._learner else np.zeros(self.setup.lead)

    def __repr__(self) -> str:
        setup = self.setup
        said = {"depth": setup.depth, "policies": setup.policies.count, "horizon": setup.horizon}
        said |= {"batch": self.batch, "time": self.time}
        more = [f"{name}={value}" for name, value in said.items() if value is not None]
        more += [f"planner={type(setup.planner).__name__}"] * bool(setup.planner)
        more += [f"learns={''.join(dict.fromkeys(x for x, _ in setup.rate))!r}"] * setup.learns
        return (
            f"{type(self).__name__}({self.name!r}, states={self.model.states}, {', '.join(more)})"
        )

    def _repr_html_(self) -> str:
        tables = marginal_tables(self.model.states, self.marginals)
        if self.setup.learns:
            tables += self.learned_model().tables("abcde")
        return as_html(repr(self), tables)

    def learned_model(self) -> Model:
        """The model with the counts so far in place of its prior counts."""

        def wrap(counts: Array | None) -> Any:
            return PerAgent(counts) if self.batch and counts is not None else counts

        each = {name: list(map(wrap, getattr(self.counts, name))) for name in "abcd"}
        return self.model.replace(**each, e=wrap(self.counts.e))

    @classmethod
    def from_pymdp(cls, agent: Any, **settings: Any) -> "Agent":
        """An agent with a pymdp agent's model and settings. `settings` override its own."""
        from cookbook.engine.discrete import _importing

        model, own = _importing.pymdp_agent(agent)
        return cls(Model(**model), **own | settings)

    @classmethod
    def from_spm(
        cls, path: str | PathLike[str], variable: str | None = None, **settings: Any
    ) -> "Agent":
        """The same for an SPM structure in a `.mat` file. Among several, `variable` chooses one."""
        from cookbook.engine.discrete import _importing

        mdp = _importing.read_spm(path, variable)
        return cls(Model(**_importing.spm_model(mdp)), **_importing.spm_settings(mdp) | settings)

    def save(self) -> dict[str, Any]:
        """Beliefs, counts and the random generator, as strict JSON data."""
        rng = plain.generator_to_dict(self._rng)
        return {"version": VERSION, "state": states.to_dict(self._state), "rng": rng}

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Carry on from `save`. The agent's numbers may have changed, but not its shapes."""
        plain.check_version(saved, "agent", VERSION)
        try:
            fresh = states.as_stored(saved["state"], self._fresh)
            state = states.from_dict(saved["state"], fresh)
            rng = plain.generator_from_dict(saved["rng"])
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise ValueError(f"the saved agent is damaged, or does not fit: {error}") from None
        self._state, self._rng, self._plan = state, rng, None
        self.setup, self._fresh = fresh.knowledge.setup, fresh
        self._learner = self._learner and Learner(self.setup)
