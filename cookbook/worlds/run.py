"""What happened in an episode."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.discrete.plan import Plan
from cookbook.engine.probability import Array
from cookbook.engine.showing import SHOWN_ROWS, Table, as_html, number


class Step(NamedTuple):
    """One observation, and what the agent made of it. A trial's last has no plan and no action.

    Attributes:
        trial: The trial, from 0.
        time: The step within it, from 0.
        state: The world's true state, for each of its factors.
        observation: The outcome in each modality.
        belief: The agent's belief after it.
        plan: The agent's plan.
        action: What it did, for each of its factors.
        active: Whether the agent was still in its trial. In a batch, those that reach a stopping
            state wait there, unchanged, for the others.
    """

    trial: int
    time: int
    state: Array
    observation: Array
    belief: Belief
    plan: Plan | None
    action: Array | None
    active: Array


class Run:
    """The recorded steps, with each of their fields stacked along a first axis.

    In a batch, the axis of agents comes second. Trials follow one another along the first axis.

    Attributes:
        steps: Each `Step`. A trial of n actions has n + 1 of them.
        agent: The agent, with whatever it has learned.
        duration: `[trial]`: the number of actions in each finished trial, even if not recorded.
        stopped: `[trial]`: whether the trial reached one of the world's stopping states.
    """

    def __init__(
        self, steps: Sequence[Step], agent: Agent, duration: Array, stopped: Array
    ) -> None:
        self.steps, self.agent, self.duration, self.stopped = steps, agent, duration, stopped

    def _recorded(self) -> Sequence[Step]:
        if not self.steps:
            raise ValueError("this run holds no steps: none was taken, or record was False")
        return self.steps

    @cached_property
    def trials(self) -> Array:
        """`[step]`: the trial that each step is in."""
        return np.array([step.trial for step in self._recorded()])

    @cached_property
    def times(self) -> Array:
        """`[step]`: each step's time within its trial."""
        return np.array([step.time for step in self._recorded()])

    @cached_property
    def states(self) -> Array:
        """`[step, factor]`: the world's true states."""
        return np.array([step.state for step in self._recorded()])

    @cached_property
    def observations(self) -> Array:
        """`[step, modality]`, with -1 for an observation that was withheld, or was `Soft`."""
        return np.array([step.observation for step in self._recorded()])

    @cached_property
    def active(self) -> Array:
        """`[step]`: whether the agent was still in its trial."""
        return np.array([step.active for step in self._recorded()])

    @cached_property
    def free_energy(self) -> Array:
        """`[step]`: F after each observation."""
        return np.array([step.belief.free_energy for step in self._recorded()])

    @cached_property
    def marginals(self) -> list[Array]:
        """For each of the agent's factors, `[step, state]`."""
        by_step = [step.belief.marginals for step in self._recorded()]
        return [np.array(beliefs) for beliefs in zip(*by_step, strict=True)]

    @cached_property
    def actions(self) -> Array:
        """`[action, factor]`, which has one row fewer for each trial than the others."""
        taken = [step.action for step in self._recorded() if step.action is not None]
        shape = *self.agent.setup.lead, len(self.agent.model.actions)
        return np.array(taken, dtype=int).reshape(-1, *shape)

    @cached_property
    def plans(self) -> list[Plan]:
        """The plan behind each action."""
        return [step.plan for step in self._recorded() if step.plan is not None]

    def __repr__(self) -> str:
        batch = "" if self.agent.batch is None else f", batch={self.agent.batch}"
        return f"Run(trials={len(self.duration)}, steps={len(self.steps)}{batch})"

    def _repr_html_(self) -> str:
        model, rows = self.agent.model, []
        first = () if self.agent.batch is None else 0
        for step in self.steps[:SHOWN_ROWS]:
            seen = model.outcomes.describe(step.observation[first]).values()
            each = zip(model.states.labels, step.belief.marginals, strict=True)
            believed = [
                f"{x[p[first].argmax()]} ({number(p[first].max(), '.0%')})" for x, p in each
            ]
            action = "" if step.action is None else model.actions.in_words(step.action[first])
            F = step.belief.free_energy[first]
            rows.append(
                [f"{step.trial}, {step.time}", *(x or "" for x in seen), *believed, F, action]
            )
        header = ["trial, time", *(f"saw: {name}" for name in model.outcomes.names)]
        header += [*(f"believed: {name}" for name in model.states.names), "F", "did"]
        title = f"The first {SHOWN_ROWS} steps" if len(self.steps) > SHOWN_ROWS else "Each step"
        title += "" if self.agent.batch is None else ", for agent 0"
        return as_html(repr(self), [Table(title, header, rows)] if rows else [])
