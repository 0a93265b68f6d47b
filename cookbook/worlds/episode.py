"""The one loop in which an agent meets a world, through observations and actions alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cookbook.engine import checks, plain
from cookbook.engine.discrete._reading import certain_part
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.probability import Array
from cookbook.engine.trace import begin_run
from cookbook.worlds.run import Run, Step
from cookbook.worlds.world import World

VERSION = 1


class Episode:
    """An agent in a world, for some trials. It can be stepped, run, saved and resumed.

    A trial opens with an observation and has another after each action. The agent keeps what it
    has learned from one trial to the next.

    Args:
        agent: One agent, or a batch, in which each gets its own copy of the world.
        world: The world.
        steps: The most actions in one trial.
        trials: The number of trials.
        seed: A seed or a generator, for the world's draws.
        record: Whether to keep each step. Without that, a trial runs in constant memory.

    Attributes:
        trial: The trial under way, from 0.
        time: The number of actions taken in it.
    """

    _state: Array  # `[factor, agent]`

    def __init__(
        self,
        agent: Agent,
        world: World,
        steps: int,
        trials: int = 1,
        seed: Any = None,
        *,
        record: bool = True,
    ) -> None:
        self.agent, self.world, self.record = agent, world, record
        self.steps = checks.whole_number("steps", steps, 0)
        self.trials = checks.whole_number("trials", trials, 1)
        self._check()
        self._rng = checks.generator(seed)
        self._controls = [
            np.flatnonzero(np.array(x.actions.sizes) > 1) for x in (agent.model, world.process)
        ]
        self._history: list[Step] = []
        self._durations: list[Any] = []
        self._stops: list[Any] = []
        self._traced = False
        self.trial = 0
        self._begin_trial()

    def _check(self) -> None:
        agent, world, setup = self.agent, self.world, self.agent.setup
        world.require_fit(agent.model)
        if world.batch not in (None, agent.batch):
            raise ValueError(f"the world is for {world.batch} agents; give the agent that batch")
        if agent.time:
            raise ValueError("the agent is part-way through a trial; call new_trial() or reset()")
        if setup.horizon is not None and self.steps > setup.horizon:
            raise ValueError(f"steps is {self.steps}, but the agent's horizon is {setup.horizon}")
        if self.steps:
            agent.steps_ahead(self.steps - 1)
        for change in world.changes:
            if self.trials > 1 and change.step > self.steps:
                raise ValueError(
                    f"a change is due at step {change.step}, but each trial has {self.steps}; "
                    "give the change a trial"
                )

    def _begin_trial(self) -> None:
        lead = self.agent.setup.lead
        self.time, self._active = 0, np.ones(lead, dtype=bool)
        self._duration = np.zeros(lead, dtype=int)
        self._arrive(self.world.stage(self.trial, 0).start(self._rng, lead))

    def _arrive(self, state: Any) -> None:
        state = self.world.intervene(state, self.trial, self.time)
        self._state = state if self._active.all() else np.where(self._active, state, self._state)
        self._observation = self.world.stage(self.trial, self.time).observe(self._state, self._rng)

    @property
    def done(self) -> bool:
        """Whether the last trial has ended."""
        return self.trial >= self.trials

    @property
    def state(self) -> Any:
        """The world's true state, which the next step will observe."""
        return self._state.T

    def step(self, observation: Any = None, action: Any = None) -> Step:
        """Observe and perceive; then, unless the trial is over, plan and act.

        Args:
            observation: What the agent sees, in place of the world's own draw.
            action: What it does, in place of its own choice.
        """
        if self.done:
            raise ValueError("the episode is over")
        agent, active, seen = self.agent, self._active, self._observation.T
        if observation is not None:
            given = certain_part(agent.model.outcomes.read(observation, agent.batch, optional=True))
            seen = np.broadcast_to(given, seen.shape)
        if action is not None:
            agent.model.actions.read(action, agent.batch)
        if not self._traced:
            self._traced = True
            begin_run()
        belief = agent.perceive(seen if observation is None else observation)
        step = Step(self.trial, self.time, self.state, seen, belief, None, None, active)
        if self.world.stop:
            self._active = active & ~self.world.stopped(self._state)
        if self.time == self.steps or not self._active.any():
            self._end_trial()
        else:
            if agent.batch and self.world.stop:
                agent.pause(~self._active)
            step = step._replace(plan=agent.plan(), action=agent.act(action))
            self._move(step.action)
        if self.record:
            self._history.append(step)
        return step

    def _move(self, action: Any) -> None:
        controls = np.zeros((len(self.world.process.actions), *self._state.shape[1:]), dtype=int)
        controls[self._controls[1]] = action.T[self._controls[0]]
        state = self.world.stage(self.trial, self.time).move(self._state, controls, self._rng)
        self.time, self._duration = self.time + 1, self._duration + self._active
        self._arrive(state)

    def _end_trial(self) -> None:
        self._durations.append(self._duration)
        self._stops.append(~self._active)
        self.agent.new_trial()
        self.trial += 1
        if not self.done:
            self._begin_trial()

    def extend(self, trials: int = 1) -> None:
        """Add trials, even to an episode that is done, as if it had had them from the start."""
        done = self.done
        self.trials += checks.whole_number("trials", trials, 1)
        if done:
            self._begin_trial()

    def run(self, steps: int | None = None) -> Run:
        """Carry on to the end, or for at most so many steps, and return all that is recorded."""
        left = np.inf if steps is None else checks.whole_number("steps", steps, 0)
        while left and not self.done:
            self.step()
            left -= 1
        shape = len(self._durations), *self.agent.setup.lead
        duration = np.array(self._durations, dtype=int).reshape(shape)
        stopped = np.array(self._stops, dtype=bool).reshape(shape)
        return Run(list(self._history), self.agent, duration, stopped)

    def __repr__(self) -> str:
        where = "done" if self.done else f"trial={self.trial}, time={self.time}"
        return f"Episode(trials={self.trials}, steps={self.steps}, {where})"

    def save(self) -> dict[str, Any]:
        """Where the episode has got to, as strict JSON data. The recorded steps are left out."""
        data = {name: getattr(self, f"_{name}") for name in _SAVED}
        data |= {"trial": self.trial, "time": self.time, "rng": plain.generator_to_dict(self._rng)}
        return {"version": VERSION, "agent": self.agent.save(), **plain.plain(data)}

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Carry on from `save`, with an empty record. If this raises, nothing has changed."""
        plain.check_version(saved, "episode", VERSION)
        given = plain.fields(
            saved, "the episode", ["version", "agent", "trial", "time", "rng", *_SAVED]
        )
        process, batch, lead = self.world.process, self.agent.batch, self.agent.setup.lead
        try:
            trial = checks.whole_number("trial", given["trial"], 0, self.trials)
            time = checks.whole_number("time", given["time"], 0, self.steps)
            state = np.array(process.states.read(np.transpose(given["state"]), batch))
            seen = np.array(process.outcomes.read(np.transpose(given["observation"]), batch))
            active = np.array(given["active"], dtype=bool).reshape(lead)
            duration = np.array(given["duration"], dtype=int).reshape(lead)
            durations = list(np.array(given["durations"], dtype=int).reshape(trial, *lead))
            stops = list(np.array(given["stops"], dtype=bool).reshape(trial, *lead))
            rng = plain.generator_from_dict(given["rng"])
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise ValueError(f"the saved episode is damaged, or does not fit: {error}") from None
        self.agent.restore(given["agent"])
        self.trial, self.time, self._state, self._observation = trial, time, state, seen
        self._active, self._duration, self._rng = active, duration, rng
        self._durations, self._stops, self._history = durations, stops, []


_SAVED = ("state", "observation", "active", "duration", "durations", "stops")
