"""A model, a world and an agent's settings: everything that decides a run, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import (
    STORED_DEFAULT,
    left_open,
    settings_from_dict,
    settings_to_dict,
)
from cookbook.engine.plain import check_version, fields
from cookbook.worlds.episode import Episode
from cookbook.worlds.run import Run
from cookbook.worlds.world import World

VERSION = 1
MAX_SEED = 2**53 - 1  # the largest whole number that JavaScript keeps


@dataclass(frozen=True, eq=False)
class Scenario:
    """A run that has not happened yet. The same scenario always gives the same run.

    Attributes:
        model: What the agent believes.
        world: What is true. By default the model's own A, B and D.
        agent: Keyword arguments for `Agent`, other than its model and seed.
        steps: The most actions in one trial.
        trials: The number of trials.
        seed: The seed, from which the agent and the world each get a generator.
    """

    model: Model
    world: World | None = None
    agent: Mapping[str, Any] = field(default_factory=dict)
    steps: int = 10
    trials: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole_number("seed", self.seed, 0, MAX_SEED)
        checks.whole_number("steps", self.steps, 0)
        checks.whole_number("trials", self.trials, 1)
        if not isinstance(self.world, World | None):
            raise ValueError(f"world must be a World, such as World(model), not {self.world!r:.40}")
        if not isinstance(self.agent, Mapping) or {"model", "seed"} & {*self.agent}:
            raise ValueError(
                "agent must be a dictionary of Agent's options other than model and seed, such as "
                '{"depth": 2}. For an agent that is already built, use Episode(agent, world, steps)'
            )

    @classmethod
    def from_pymdp(cls, agent: Any) -> "Scenario":
        """A pymdp agent's model and settings, in a world that is just as the model says."""
        from cookbook.engine.discrete import _importing

        model, settings = _importing.pymdp_agent(agent)
        return cls(Model(**model), None, settings, settings.get("horizon", cls.steps))

    @classmethod
    def from_spm(cls, path: str | PathLike[str], variable: str | None = None) -> "Scenario":
        """One trial of an SPM structure in a `.mat` file. Its A, B, D and first s are the world."""
        from cookbook.engine.discrete import _importing

        mdp = _importing.read_spm(path, variable)
        model, process = Model(**_importing.spm_model(mdp)), Model(**_importing.spm_process(mdp))
        settings = _importing.spm_settings(mdp)
        return cls(model, World(process), settings, settings.get("horizon", cls.steps))

    def replace(self, **changes: Any) -> "Scenario":
        """A copy with some fields changed. Any other name changes one of the agent's settings."""
        own = {name: changes.pop(name) for name in self.__dataclass_fields__ if name in changes}
        own["agent"] = {**own.get("agent", self.agent), **changes}
        return replace(self, **own)

    def start(self, saved: Mapping[str, Any] | None = None, *, record: bool = True) -> Episode:
        """The episode at its beginning, or where `Episode.save` left it."""
        for_agent, for_world = np.random.SeedSequence(self.seed).spawn(2)
        world, settings = self.world or World(self.model), dict(self.agent)
        if world.batch:
            settings.setdefault("batch", world.batch)
        agent = Agent(self.model, seed=for_agent, **settings)
        episode = Episode(agent, world, self.steps, self.trials, for_world, record=record)
        if saved is not None:
            episode.restore(saved)
        return episode

    def run(self, *, record: bool = True) -> Run:
        """Run it to the end."""
        return self.start(record=record).run()

    def to_dict(self) -> dict[str, Any]:
        """The scenario as strict JSON data, with a version."""
        said = {"inference": "exact"} if _left_open(self.model, self.agent) else {}
        return {
            "version": VERSION,
            "model": self.model.to_dict(),
            "world": self.world and self.world.to_dict(),
            "agent": settings_to_dict({**self.agent, **said}),
            **{name: int(getattr(self, name)) for name in ("steps", "trials", "seed")},
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Scenario":
        """The scenario that `to_dict` described. Only `version` and `model` are required."""
        check_version(data, "scenario", VERSION)
        optional = ("world", "agent", "steps", "trials", "seed")
        given = fields(data, "the scenario", ("version", "model"), optional)
        del given["version"]
        given["model"] = Model.from_dict(given["model"])
        given["agent"] = settings_from_dict(given.get("agent", {}))
        if _left_open(given["model"], given["agent"]):
            given["agent"]["inference"] = STORED_DEFAULT
        if given.get("world") is not None:
            given["world"] = World.from_dict(given["world"])
        return cls(**given)


def _left_open(model: Model, settings: Mapping[str, Any]) -> bool:
    return left_open(model.states.sizes, model.A_dependencies + model.B_dependencies, settings)
