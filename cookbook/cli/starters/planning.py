"""An agent in a corridor plans a walk to the warm end, where it cannot see."""

import numpy as np

from cookbook import Model
from cookbook.figures import Axis, Bars, Figure, Heatmap, Series
from cookbook.recipe import Dial, Finding, Fixed, Preset, Recipe, Result, Settings
from cookbook.worlds import Run, Scenario, World

recipe = Recipe(
    title="Your title",
    question="How far ahead must an agent look to find the warm end of a corridor?",
    spec=[  # everything that `run` receives
        Dial("depth", "Moves planned ahead", 3, 1, 5, step=1, quantity="policy"),
        Dial("preference", "Log preference for warmth", 3.0, -3.0, 6.0, 0.5, "preference"),
        Fixed("steps", "Moves allowed", 5),
    ],
    presets=[Preset("myopic", "One move ahead", {"depth": 1})],
    claims=[  # `v` holds the values that `run` returns, and `s` the settings
        Finding(
            "From the door, moving right is the better first move.",
            lambda v, s: v.first_move[1] > v.first_move[0] + 1e-9,
            fails_at="myopic",
        ),
    ],
)

CELLS, MOVES = ["door", "hall", "kitchen", "stove"], ["left", "right"]


def corridor(preference: float) -> Model:
    """The generative model: what the agent believes about the corridor, and what it prefers."""
    warm = np.array([0.05, 0.05, 0.05, 0.95])  # the chance of feeling warm in each cell
    stay, cell = np.eye(len(CELLS)), np.arange(len(CELLS))
    left, right = stay[:, np.maximum(cell - 1, 0)], stay[:, np.minimum(cell + 1, cell[-1])]
    return Model(
        A=[[1 - warm, warm]],  # [feeling, cell]
        B=[np.stack([left, right], axis=-1)],  # [next cell, cell, move]
        log_C=[[0, preference]],
        D=[stay[0]],
        states={"cell": CELLS},
        outcomes={"feeling": ["cold", "warm"]},
        actions={"cell": MOVES},
    )


def figures(walk: Run) -> list[Figure]:
    first_move = walk.plans[0].move_probabilities
    return [
        Heatmap(
            "Where the agent thinks that it is",
            f"It really goes: {', '.join(CELLS[cell] for cell in walk.states[:, 0])}.",
            values=walk.marginals[0],
            label="belief",
            rows=[f"step {time}" for time in walk.times],
            columns=CELLS,
        ),
        Bars(
            "The first move",
            f"Policies that begin by moving right have {first_move[1]:.0%} of the probability.",
            categories=MOVES,
            series=[Series("", first_move, "action")],
            axis=Axis("probability", (0, 1), percent=True),
        ),
    ]


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = corridor(settings.preference)
    world = World(model)  # the world need not be what the agent believes: try model.replace(...)
    seed = int(rng.integers(2**31))
    scenario = Scenario(model, world, {"depth": settings.depth}, settings.steps, seed=seed)
    walk = scenario.run()
    return Result({"first_move": walk.plans[0].move_probabilities}, figures(walk), scenario)
