"""One agent's run, whose dials can turn on the way."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete.plan import Plan
from cookbook.engine.discrete.policies import are_best
from cookbook.labs.precision.setting import Dials, Setting
from cookbook.worlds import Episode
from cookbook.worlds.maze import MOVES
from cookbook.worlds.run import Step

MAX_STEPS = 200


class Moment(NamedTuple):
    """A step, with the dials that it was taken under and the episode as it left it."""

    dials: Dials
    step: Step
    saved: dict[str, Any]
    entry: dict[str, Any]


class Walk:
    """A run that keeps its steps, and works out again only those whose dials have changed."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._moments: list[Moment] = []
        self._episode: Episode | None = None  # as the last of the moments left it

    def follow(self, schedule: Sequence[Dials]) -> list[Moment]:
        """A moment for each entry of `schedule`, or fewer if the run ends first."""
        moments = self._moments
        for time, dials in enumerate(schedule):
            if time < len(moments) and moments[time].dials != dials:
                del moments[time:]
                self._episode = None
            if time == len(moments):
                moments.append(self._next(dials))
            if moments[time].step.plan is None:
                return moments[: time + 1]
        return moments[: len(schedule)]

    def _next(self, dials: Dials) -> Moment:
        last = self._moments[-1] if self._moments else None
        if self._episode is None or last is None or last.dials != dials:
            scenario = self.setting.scenario(dials, MAX_STEPS)
            self._episode = scenario.start(last.saved if last else None)
        step = self._episode.step()
        return Moment(dials, step, self._episode.save(), self._entry(dials, step, last))

    def _entry(self, dials: Dials, step: Step, last: Moment | None) -> dict[str, Any]:
        """A line of the log: the move that led here, what was felt, and what came of it."""
        maze, state, felt = self.setting.maze, step.state[0], int(step.observation[0])
        entry = {
            "tile": int(state),
            "distance": int(maze.distance[state]),
            "felt": felt,
            "misread": felt ^ int(maze.signature[state]),
            "entropy": float(step.belief.entropy),
            "G": None if step.plan is None else float(step.plan.G.min()),
            "turned": last is not None and last.dials != dials,
        }
        if last is None or last.step.action is None or (plan := last.step.plan) is None:
            return entry
        before, move = last.step.state[0], last.step.action[0]
        return entry | {
            "move": list(MOVES)[move],
            "planned": list(MOVES)[plan.policies[plan.best, 0, 0]],
            "chance": plan.move_probabilities[move] if self.setting.select == "sample" else None,
            "hit": bool(self.setting.hits_wall(before, move)),
            "slipped": bool(maze.leads_to[before, move] != state),
        }

    def frame(self, schedule: Sequence[Dials]) -> dict[str, Any]:
        """All that the page shows at the last step of a schedule."""
        moments, maze = self.follow(schedule), self.setting.maze
        dials, step = moments[-1][:2]
        belief = step.belief.marginals[0]
        guess = int(are_best(belief).argmax())
        return {
            "rows": maze.rows,
            "cells": maze.cells,
            "nearness": 1 / (1 + maze.distance) if self.setting.goal_prior else None,
            "shortest": int(maze.distance[maze.start]),
            "step": step.time,
            "arrived": bool(maze.distance[step.state[0]] == 0),
            "belief": belief,
            "guess": guess,
            "meaning": dials.meaning(),
            "plan": None if step.plan is None else self._weighing(step.plan, guess),
            "log": [moment.entry for moment in moments],
        }

    def _weighing(self, plan: Plan, tile: int) -> dict[str, Any]:
        """The best plan, its route from the likeliest tile, and how the other plans compare."""
        best, G = plan.best, plan.G
        moves, route = plan.policies[best, :, 0], []
        for move in moves:
            route.append(tile := int(self.setting.maze.leads_to[tile, move]))
        return {
            "chances": dict(zip(MOVES, plan.move_probabilities, strict=True)),
            "best": [list(MOVES)[move] for move in moves],
            "route": route,
            "G": G[best],
            "risk": plan.risk[best],
            "ambiguity": plan.ambiguity[best],
            "goalPrior": -plan.state_value[best],
            "informationGain": plan.information_gain[best],
            "pragmaticValue": plan.pragmatic_value[best],
            "count": len(G),
            "spread": np.ptp(G),
            "gaps": np.unique((G - G[best]).round(1)),
        }
