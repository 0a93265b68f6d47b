"""A scent that leads into a dead end, and the depth that gets past it."""

import numpy as np

from cookbook import Agent, Model, Sophisticated
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Grid, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)
from cookbook.worlds import MAZES, Maze, Run, Scenario

MAZE = Maze(MAZES["trap"])
AS_THE_CROW_FLIES = np.abs(np.subtract(MAZE.cells, MAZE.cells[MAZE.goals[0]])).sum(axis=1)
DEPTHS = np.arange(2, 15)

recipe = Recipe(
    title="The dead end that smells best",
    question="Following the scent leads into a trap. How deep must a plan be to go round?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["planning", "maze"],
    family="pomdp",
    equations=["efe-sum", "sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("depth", "Steps of planning", 4, 2, 14, 1, "policy"),
        Dial("prize", "Extra preference for the cheese", 2, 0, 12, 1, "preference"),
        Fixed("steps", "Moves", 9),
    ],
    presets=[
        Preset("eight", "As deep as the route is long", {"depth": 8}),
        Preset("deep", "Deep enough", {"depth": 10}),
        Preset("feast", "A feast, at depth 8", {"depth": 8, "prize": 12}),
        Preset("tantalised", "A feast, at depth 7", {"depth": 7, "prize": 12}),
    ],
    prediction=Prediction(
        ask="Raise the prize from 2 to 12. The mouse plans 7 moves ahead, enough to get within one"
        " step of the cheese. What does it do?",
        options=["It still walks into the dead end", "It goes round"],
        preset="tantalised",
        answer=lambda v: v.escapes,
        because="""
            The dead end is better by {{ margin:.0f }} nats, whatever the prize. No plan of seven
            moves touches the cheese, so the prize appears in none of their scores. What lies one
            step past the end of a plan might as well not exist.
        """,
    ),
    claims=[
        Law(
            "From a depth of 8, going round gains (2 + prize) × (depth − "
            "7) − 11 nats on the dead end.",
            lambda v, s: np.allclose(v.advantage[6:], (2 + s.prize) * (DEPTHS[6:] - 7) - 11),
        ),
        Law(
            "The mouse gets the cheese if going round scores better, and not if it scores worse.",
            lambda v, s: v.margin < 1e-9 or v.escapes == (s.depth >= v.shallowest),
        ),
        Finding("The mouse ends in the dead end.", lambda v, s: not v.escapes, fails_at="deep"),
        Finding(
            "A plan as long as the route is not long enough.",
            lambda v, s: v.shallowest > 8,
            fails_at="feast",
        ),
    ],
    explain=Explanations(
        kid="""
            A mouse smells cheese straight ahead. She runs towards it and, bonk, there is a wall,
            with the cheese just behind it. Every step back makes the lovely smell fainter, so she
            stays, nose to the bricks.

            Her sister thinks further. "If I go the long way, it will smell worse for a bit. But
            then I'll have the cheese, and go on having it." You have to think past the worse part.
        """,
        real_world="""
            Put food behind a short wire fence, and a hen will often push at the wire while a dog
            runs round the end. Such detour tasks are a standard test of animal planning.

            A robot that steers by straight-line distance gets stuck in any U-shaped obstacle. So
            does a firm that judges each project by the next two quarters: a better position may be
            in plain view, and still not pay back within the time that anyone is counting.
        """,
        equation=r"""
            The mouse's [[preference]] for a tile falls by 1 for each step between it and the
            cheese, ignoring walls. $G$ adds up minus that preference over the next {{ depth }}
            steps. The two routes differ by {{ margin:.0f }} nats, and the shallowest depth that
            favours going round is {{ shallowest }}.

            At depth 14 there are six billion lists of moves. The search used here finds the best
            without listing them, by scoring each tile once for each step ahead.
        """,
        derivation=r"""
            Count each step's cost as the distance to the cheese. Into the dead end the costs are
            $3, 2, 2, \dots$, which over $d$ steps sum to $2d + 1$. The way round costs
            $5, 6, 5, 4, 3, 2, 1$, a total of 26, and from step 8 it earns the prize $b$ each step:

            $$
            \begin{aligned}
            G_\text{dead end} &= 2d + 1 \\
            G_\text{round} &= 26 - b\,(d - 7)
            \end{aligned}
            $$

            Going round wins when $(2 + b)(d - 7) > 11$. The 11 is the debt run up in the first
            seven steps, and $2 + b$ is the rate at which the cheese pays it off. No prize, however
            large, helps at a depth below 8.
        """,
    ),
    things_to_try=[
        "Set the prize to 0. Work out the depth that escapes, then check.",
        "Choose a depth of 8, as long as the way round. The mouse foresees the cheese, so why does"
        " it not go?",
        "Find the smallest prize at which a depth of 8 is strictly enough.",
    ],
)


def mouse(settings: Settings) -> Scenario:
    """The mouse prefers the cheese, and prefers each tile more the stronger its scent is."""
    model = MAZE.model(senses="place", preference=settings.prize)
    scented = model.replace(state_log_C=[-AS_THE_CROW_FLIES])
    agent = {"depth": settings.depth, "gamma": 16, "planner": Sophisticated(backup="min")}
    return Scenario(scented, MAZE.world(senses="place"), agent, settings.steps)


def advantage_of_going_round(model: Model) -> Array:
    """G of the dead end, less G of the way round, at each of the `DEPTHS`."""
    # Moves are 0 up, 2 left, 3 right and 4 stay.
    routes = np.array([[0, 0] + [4] * 12, [2, 2, 0, 0, 0, 0, 3, 3] + [4] * 6])
    with untraced():
        G = np.array([Agent(model, policies=routes[:, :depth]).plan().G for depth in DEPTHS])
    return G[:, 0] - G[:, 1]


def plot_walk(walk: Run, depth: int, *, tied: bool) -> Grid:
    row, column = np.array(MAZE.cells)[walk.states[:, 0]].T
    scent = MAZE.paint(6 - AS_THE_CROW_FLIES)
    ending = "It goes round to the cheese." if walk.stopped[0] else "It stays in the dead end."
    return Grid(
        f"The mouse at depth {depth}",
        f"The two routes tie, so the mouse picks one at random. {ending}" if tied else ending,
        walls=np.isnan(scent),
        shade=scent,
        label="scent",
        colour="preference",
        limits=(0, 6),
        text={(4, 2): "start", (0, 2): "cheese"},
        layers=[
            Line("mouse", column, row, "action", grow=True),
            Points("mouse", column[:, None], row[:, None], "action", size=16),
        ],
        frames=[f"move {n}" for n in range(len(row))],
    )


def plot_advantage(advantage: Array, shallowest: int, depth: int) -> Plot:
    return Plot(
        "Is it worth going round?",
        f"Going round first beats the dead end at depth {shallowest}.",
        x=Axis("steps of planning", (2, 14)),
        y=Axis("G of the dead end − G of going round"),
        layers=[
            Line("gain from going round", DEPTHS, advantage, "expected_free_energy", dots=True),
            Rule("break even", y=0),
            Points("your mouse", depth, advantage[depth - 2], "action", size=14),
        ],
    )


def run(settings: Settings) -> Result:
    scenario, depth = mouse(settings), settings.depth
    walk = scenario.run()

    advantage = advantage_of_going_round(scenario.model)
    shallowest, margin = DEPTHS[np.argmax(advantage > 1e-9)], abs(advantage[depth - 2])
    return Result(
        values={
            "escapes": int(walk.stopped[0]),
            "shallowest": shallowest,
            "margin": margin,
            "advantage": advantage,
        },
        figures=[
            plot_walk(walk, depth, tied=margin < 1e-9),
            plot_advantage(advantage, shallowest, depth),
        ],
        scenario=scenario,
        labels=[Labels("depth", DEPTHS, of="advantage")],
    )
