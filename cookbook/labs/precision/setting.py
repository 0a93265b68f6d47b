"""What the reader chooses, and the agent and world that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.precision import temper
from cookbook.engine.probability import Array
from cookbook.worlds import MAZES, Maze, Scenario, World
from cookbook.worlds.maze import MOVES

NOISE = 0.1  # the chance that each whisker is wrong
SLIP = 0.03  # the chance that a move is not the one chosen
PULL = 1.5  # the goal prior's fall, in nats, for each move from the goal
DIAL_RANGE = 0.1, 10.0
MAX_DEPTH = 4
MAX_SHAPE = 11, 15
STAY = list(MOVES).index("stay")

DRAWINGS = {
    "two ways round": "S..#.....\n.#.#.###.\n.#...#...\n.###.#.#.\n...#...#G",
    **{name: drawing for name, drawing in MAZES.items() if name != "tiny"},
}


@dataclass(frozen=True)
class Dials:
    """The precisions of A and B, and the temperature of the policy posterior."""

    senses: float = 1.0
    actions: float = 1.0
    temperature: float = 2.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checks.number(name, value, *DIAL_RANGE)

    def meaning(self) -> dict[str, float]:
        """Each dial as something that the agent believes.

        These are the chance that a whisker is right, the chance that a move works on open ground,
        and the odds on a plan against one whose G is 1 nat higher.
        """
        return {
            "senses": temper([1 - NOISE, NOISE], self.senses)[0],
            "actions": temper([1 - SLIP, *[SLIP / 4] * 4], self.actions)[0],
            "temperature": np.exp(1 / self.temperature),
        }


@dataclass(frozen=True)
class Setting:
    """Everything but the dials.

    Attributes:
        drawing: The maze, as rows of `#`, `.`, `S` and `G`.
        depth: How many moves each plan has.
        select: `"sample"` draws a move from the posterior, and `"greedy"` follows the best plan.
        goal_prior: Whether the agent prefers tiles that are nearer the goal.
        lost: Whether it starts without knowing where it is.
        seed: The luck of the agent and of the world.
    """

    drawing: str = DRAWINGS["two ways round"]
    depth: int = 2
    select: str = "sample"
    goal_prior: bool = True
    lost: bool = True
    seed: int = 5

    def __post_init__(self) -> None:
        checks.whole_number("depth", self.depth, 1, MAX_DEPTH)
        checks.one_of("select", self.select, ("sample", "greedy"))
        checks.whole_number("seed", self.seed, 0)
        if np.any(np.greater(self.maze.shape, MAX_SHAPE)):
            raise ValueError("the maze may have at most {} rows and {} columns".format(*MAX_SHAPE))

    @cached_property
    def maze(self) -> Maze:
        return Maze(self.drawing)

    @cached_property
    def world(self) -> World:
        """The maze itself, which no dial touches."""
        return self.maze.world(noise=NOISE, slip=SLIP)

    @cached_property
    def _calibrated(self) -> Model:
        return self.maze.model(noise=NOISE, slip=SLIP, pull=PULL * self.goal_prior, lost=self.lost)

    def scenario(self, dials: Dials, steps: int) -> Scenario:
        """An agent with these dials, in this maze."""
        model = self._calibrated.with_precision(A={"walls": dials.senses}, B=dials.actions)
        agent = {"depth": self.depth, "gamma": 1 / dials.temperature, "select": self.select}
        return Scenario(model, self.world, agent=agent, steps=steps, seed=self.seed)

    def hits_wall(self, state: Array, move: Array) -> Array:
        """Whether the chosen move heads into a wall."""
        return (self.maze.leads_to[state, move] == state) & (move != STAY)
