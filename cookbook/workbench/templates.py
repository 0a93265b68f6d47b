"""Scenarios to start from."""

from collections.abc import Callable
from typing import NamedTuple

from cookbook import worlds
from cookbook.engine.discrete.model import Model
from cookbook.worlds import Scenario


class Template(NamedTuple):
    title: str
    about: str
    make: Callable[[], Scenario]


def _blank() -> Scenario:
    states, outcomes = {"factor 1": ["one", "two"]}, {"sense 1": ["yes", "no"]}
    return Scenario(Model([[[0.5, 0.5], [0.5, 0.5]]], states=states, outcomes=outcomes))


def _t_maze() -> Scenario:
    return Scenario(worlds.t_maze_model(), worlds.t_maze_world(), {"depth": 2}, steps=2, trials=3)


def _misleading_t_maze() -> Scenario:
    return _t_maze().replace(world=worlds.t_maze_world(cue_reliability=0.1))


def _maze() -> Scenario:
    maze = worlds.Maze(worlds.MAZES["fork"])
    model = maze.model(noise=0.05, pull=1.0, lost=True)
    return Scenario(model, maze.world(noise=0.05), {"depth": 3}, steps=30)


def _bandit() -> Scenario:
    return Scenario(worlds.bandit_model(3), worlds.bandit_world([0.2, 0.5, 0.8]), steps=40)


def _reversal() -> Scenario:
    return Scenario(worlds.reversal_model(), worlds.reversal_world(reversals=[15]), steps=30)


TEMPLATES = {
    "blank": Template("From nothing", "One sense, one hidden factor and no opinions.", _blank),
    "t-maze": Template("T-maze", "A rat can consult a cue before it picks an arm.", _t_maze),
    "misleading-cue": Template(
        "T-maze with a lying cue", "The rat trusts a cue that is mostly wrong.", _misleading_t_maze
    ),
    "maze": Template("Lost in a maze", "It feels the walls to work out where it is.", _maze),
    "bandit": Template("Three-armed bandit", "A gambler learns each arm's odds.", _bandit),
    "reversal": Template("Reversal", "The better side swaps without warning.", _reversal),
}
