"""What Labs shows of an episode."""

from collections.abc import Collection
from typing import Any

import numpy as np

from cookbook.engine.plain import plain
from cookbook.engine.probability import normalise
from cookbook.engine.showing import listed
from cookbook.engine.trace import MAX_ENTRIES
from cookbook.recipe.naming import (
    Axis,
    array_title,
    counts_axes,
    move_name,
    policy_name,
    policy_names,
    tabulate,
)
from cookbook.workbench import settings
from cookbook.workbench.files import Data, interface
from cookbook.workbench.origin import world_name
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
        "world": world_name(run.scenario, run.origin),
        "agents": agent.batch or 1,
        "learns": bool(agent.setup.learns),
        "policies": agent.setup.policies.count,
        "interface": interface(model.outcomes.sizes, model.actions.sizes),
    }


def learned(run: KeptRun, agent: int = 0, opened: Collection[str] = ()) -> list[Data]:
    """Each array that an agent learns, as it stands now: its chances, and then its counts.

    Each row of a table is one distribution. A large array has tables only if its title is `opened`.
    """
    learner = run.episode.agent
    model, policies, found = learner.model, learner.setup.policies, []
    for letter, arrays in learner.counts._asdict().items():
        for i, counts in enumerate([arrays] if letter == "e" else arrays):
            if counts is None:
                continue
            name, own = (
                letter + f"[{i}]" * (letter != "e"),
                counts[agent] if learner.batch else counts,
            )
            title, tables = array_title(model, name), []
            if own.size <= MAX_ENTRIES or title in opened:
                first, *rest = counts_axes(model, name) or [
                    Axis("policy", tuple(policy_names(model, policies)))
                ]
                both = {"chance": normalise(own, 0), "count": own}.items()
                entries = [(x, np.moveaxis(v, 0, -1).tolist(), [*rest, first]) for x, v in both]
                tables = tabulate(entries)["tables"]
            found.append({"title": title, "size": own.size, "tables": tables})
    return plain(found)


def advice(run: KeptRun) -> str:
    """Which of the world's arrays allows what the model rules out, for a run that has stopped."""
    model, world = run.scenario.model, run.episode.world
    truth = world.stage(run.episode.trial, run.episode.time).process
    found = []
    if truth.states.sizes == model.states.sizes:
        for letter, group in (("A", model.outcomes), ("B", model.states), ("D", model.states)):
            arrays = zip(group.names, getattr(model, letter), getattr(truth, letter), strict=True)
            found += [
                f"{letter} for {name}"
                for name, ours, theirs in arrays
                if ours.shape == theirs.shape and ((ours == 0) & (theirs > 0)).any()
            ]
    if not found:
        return "The model gives that no chance at all. In Builder, soften the zero that forbids it."
    return (
        f"The world allows something that the model rules out, in {listed(found)}. In Builder, "
        "soften the model's zero there, or change the world's array under World."
    )


def moment(run: KeptRun, at: int | None = None, agent: int = 0) -> Data:
    """One agent at one step, by default the latest. Before the first, `step` is None."""
    episode, steps = run.episode, run.data["steps"]
    model, at = episode.agent.model, len(steps) - 1 if at is None else min(at, len(steps) - 1)
    shown: Data = {
        "at": at,
        "done": episode.done,
        "settings": settings.form(run.data["scenario"], run.origin),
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
