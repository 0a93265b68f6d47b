"""Worlds for agents to act in, and the loop that puts the two together."""

from typing import TYPE_CHECKING

from cookbook.lazy import exports

if TYPE_CHECKING:
    from cookbook.worlds.bandits import bandit_model as bandit_model
    from cookbook.worlds.bandits import bandit_world as bandit_world
    from cookbook.worlds.bandits import reversal_model as reversal_model
    from cookbook.worlds.bandits import reversal_world as reversal_world
    from cookbook.worlds.episode import Episode as Episode
    from cookbook.worlds.gym import from_gymnasium as from_gymnasium
    from cookbook.worlds.maze import MAZES as MAZES
    from cookbook.worlds.maze import Maze as Maze
    from cookbook.worlds.run import Run as Run
    from cookbook.worlds.run import Step as Step
    from cookbook.worlds.scenario import Scenario as Scenario
    from cookbook.worlds.t_maze import T_MAZE_POLICIES as T_MAZE_POLICIES
    from cookbook.worlds.t_maze import t_maze_model as t_maze_model
    from cookbook.worlds.t_maze import t_maze_world as t_maze_world
    from cookbook.worlds.world import Change as Change
    from cookbook.worlds.world import World as World

__getattr__, __dir__ = exports(
    __name__,
    {
        "bandits": "bandit_model bandit_world reversal_model reversal_world",
        "episode": "Episode",
        "gym": "from_gymnasium",
        "maze": "MAZES Maze",
        "run": "Run Step",
        "scenario": "Scenario",
        "t_maze": "T_MAZE_POLICIES t_maze_model t_maze_world",
        "world": "Change World",
    },
)
