"""What Labs shows of an episode."""

from typing import Any

import numpy as np

from cookbook.engine.plain import plain
from cookbook.recipe.naming import move_name, policy_name
from cookbook.workbench import settings
from cookbook.workbench.files import Data, interface
from cookbook.workbench.runs import KeptRun
from cookbook.worlds import World

MAX_SIDE = 64


def _variables(variables: Any) -> list[Data]:
    pairs = zip(variables.names, variables.labels, strict=True)
    return [{"name": name, "labels": labels} for name, labels in pairs]


def _layout(world: World) -> Data | None:
    """The world's map, if it is one that can be drawn."""
    layout = world.layout or {}
    try:
        shape = int(layout["rows"]), int(layout["columns"])
        factor = world.process.states.find(layout["factor"])
        size = world.process.states.sizes[factor]
        cells = np.array(layout["cells"], dtype=int).reshape(size, 2)
        marks = [str(layout["marks"][state]) for state in range(size)]
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    if max(shape) > MAX_SIDE or (cells < 0).any() or (cells >= shape).any():
        return None
    return {"shape": shape, "factor": factor, "cells": cells.tolist(), "marks": marks}


def setup(run: KeptRun) -> Data:
    """What stays the same from step to step."""
    agent, world = run.episode.agent, run.episode.world
    model, truth = agent.model, world.process
    theirs = dict(zip(truth.states.names, truth.states.labels, strict=True))
    ours = zip(model.states.names, model.states.labels, strict=True)
    return {
        "factors": _variables(model.states),
        "senses": _variables(model.outcomes),
        "actions": _variables(model.actions),
        "truths": _variables(truth.states),
        # For each of the agent's factors, the world's factor that has the same states, if any.
        "twins": [truth.states.find(n) if theirs.get(n) == labels else None for n, labels in ours],
        "layout": _layout(world),
        "agents": agent.batch or 1,
        "policies": agent.setup.policies.count,
        "interface": interface(model.outcomes.sizes, model.actions.sizes),
    }


def moment(run: KeptRun, at: int | None = None, agent: int = 0) -> Data:
    """One agent at one step, by default the latest. Before the first, `step` is None."""
    episode, steps = run.episode, run.data["steps"]
    model, at = episode.agent.model, len(steps) - 1 if at is None else min(at, len(steps) - 1)
    shown: Data = {
        "at": at,
        "done": episode.done,
        "settings": settings.form(run.data["scenario"]),
        "F": [step["agents"][agent]["F"] for step in steps],
        "step": None,
    }
    if not steps:
        return shown | {"beliefs": [np.atleast_2d(x)[agent] for x in episode.agent.marginals]}
    step = dict(steps[at])
    step |= step.pop("agents")[agent]
    step["policies"] = [p | {"name": policy_name(model, p["actions"])} for p in step["policies"]]
    step["move"] = step["action"] and move_name(model, step["action"])
    step["trail"] = [past["agents"][agent]["state"] for past in steps[at - step["time"] : at + 1]]
    return plain(shown | {"beliefs": step.pop("beliefs"), "step": step})
