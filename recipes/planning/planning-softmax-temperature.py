"""One dial takes an agent from a beeline to a random walk."""

import numpy as np

from cookbook import Agent, Model, PerAgent
from cookbook.engine.probability import Array, softmax
from cookbook.figures import Axis, Bars, Grid, Line, Plot, Points, Rule, Series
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

ROOM = Maze(MAZES["open room"])
MOVES = ["up", "down", "left", "right", "stay"]
GAMMAS = np.geomspace(0.01, 16, 25)  # the precisions in the second figure

recipe = Recipe(
    title="From beeline to random walk",
    question="An agent knows which move is best. How firmly should it stick to it?",
    chapter=4,
    level="beginner",
    minutes=5,
    tags=["planning", "maze", "precision"],
    family="pomdp",
    equations=["policy-prior", "precision", "policy-posterior", "efe", "filtering", "vfe"],
    spec=[
        Dial("gamma", "Precision of policies, γ", 0.5, 0.01, 16.0, quantity="precision", log=True),
        Dial("pull", "Preference for each step closer", 1.0, 0.1, 4.0, 0.1, "preference"),
        Fixed("steps", "Most moves in the walk shown", 60),
    ],
    presets=[
        Preset("cold", "Decisive", {"gamma": 16.0}),
        Preset("hot", "Almost indifferent", {"gamma": 0.01}),
        Preset("traded", "Less precise, more eager", {"gamma": 0.25, "pull": 2.0}),
    ],
    prediction=Prediction(
        ask="Two agents with the highest precision set out from the same corner. How often do they"
        " take the very same route?",
        options=["Always", "About half of the time", "Under one time in ten"],
        preset="cold",
        answer=lambda v: np.digitize(v.same_route, [0.9, 0.1]),
        because="""
            Only {{ same_route:.1% }} of the time. Down and right each gain a step, so their $G$ is
            the same, and [[precision]] can only magnify a difference that is there. Neither agent
            wastes a move, and each tosses a coin at every tie.
        """,
    ),
    claims=[
        Law(
            "A move that gains one step is exp(γ × preference) times as likely as standing still.",
            lambda v, s: np.isclose(np.log(v.first_move[3] / v.first_move[4]), s.gamma * s.pull),
        ),
        Law(
            "More precision never lengthens the average journey, which is at least 8 moves.",
            lambda v, s: np.all(np.diff(v.moves_by_gamma) < 1e-9) and v.average_moves > 8 - 1e-9,
        ),
        Finding(
            "On average the agent wastes at least one move.",
            lambda v, s: v.average_moves > 9,
            fails_at="cold",
        ),
        Finding(
            "It is over three times quicker than a random walk.",
            lambda v, s: 3 * v.average_moves < v.random_walk,
            fails_at="hot",
        ),
    ],
    explain=Explanations(
        kid="""
            A robot picks each step by spinning a wheel. Steps towards home get bigger slices, and
            steps away get smaller ones. On its back is a knob that says how much bigger.

            Turn the knob right up and the good slices fill the whole wheel: the robot marches home.
            Turn it right down and the slices are all the same: it staggers about like a dizzy
            puppy. It knew the way the whole time.
        """,
        real_world="""
            Nobody picks the better of two options every time, so models of human choice nearly
            always include this dial, under the name of inverse temperature. The "temperature" of a
            text generator is its reciprocal.

            The trade shown by the last preset troubles anyone who fits such a model. From choices
            like these alone, a careless person who wants the goal badly cannot be told from a
            careful one who hardly minds.
        """,
        equation=r"""
            The agent draws its move from $\sigma(-\q{precision}{\gamma}\, G)$, where the softmax
            $\sigma$ takes exponentials and scales them to sum to 1. In the starting corner, down
            and right each gain a step, and each has probability {{ first_move[3]:.0% }}. The other
            three moves go nowhere, and have {{ first_move[4]:.0% }} each.

            The [[precision]] leaves $G$ and its ranking alone. At {{ gamma:.2f }} the journey takes
            {{ average_moves:.1f }} moves on average, against {{ random_walk:.0f }} for a random
            walk.
        """,
        derivation=r"""
            Ask for the distribution $\pi$ over moves that makes $\gamma\,\pi \cdot G - H[\pi]$
            least: a low cost, but with options kept open. Setting the derivative to a constant, so
            that $\pi$ still sums to 1, gives $\gamma G_u + \ln \pi_u = \text{constant}$, or

            $$
            \frac{\pi_u}{\pi_v} = e^{-\q{precision}{\gamma}\,(G_u - G_v)}
            $$

            As $\gamma \to 0$ every ratio tends to 1. As $\gamma \to \infty$ the best moves take all
            the probability. If $M$ holds the resulting chances of stepping between tiles other than
            the goal, the expected visits to each are $(I + M + M^2 + \dots)\,\mathbf D =
            (I - M)^{-1}\mathbf D$. They are the shading, and their sum is the journey's length.
        """,
    ),
    things_to_try=[
        "Press the last preset. Why is the average journey exactly as it was?",
        "Choose *Almost indifferent*. The goal is 8 moves away, so why does it take over a "
        "hundred?",
        "Lower the precision slowly. Which tiles soak up the wasted moves?",
    ],
)


def room_walk(settings: Settings, seed: int) -> Scenario:
    """An agent that prefers each tile more the nearer it is to the goal, and samples its moves."""
    model = ROOM.model(senses="place", preference=0, pull=settings.pull)
    agent = {"gamma": settings.gamma, "select": "sample"}
    return Scenario(model, ROOM.world(senses="place"), agent, settings.steps, seed=seed)


def step_chances(model: Model, gammas: list[float]) -> Array:
    """`[γ, next tile, tile]`: the chance of each step, at each of these precisions."""
    # G[tile, move] does not depend on γ, so one plan from each tile serves for every precision.
    with untraced():
        G = Agent(model.replace(D=[PerAgent(np.eye(25))])).plan().G
    moves = softmax(-np.array(gammas)[:, None, None] * G)
    return np.einsum("nsu,gsu->gns", model.B[0], moves)


def expected_visits(model: Model, steps: Array) -> Array:
    """`[γ, tile]`: the visits on the way to the goal, which is the last tile and is left out."""
    return np.linalg.solve(np.eye(24) - steps[:, :-1, :-1], model.D[0][:-1])


def plot_walk(walk: Run, visits: Array) -> Grid:
    drift = np.linspace(-0.15, 0.3, len(walk.states))  # so that retraced steps stay visible
    row, column = np.array(ROOM.cells)[walk.states[:, 0]].T + drift
    return Grid(
        "One walk, over the average of all walks",
        f"This walk {'arrives' if walk.stopped[0] else 'has not arrived'} "
        f"after {walk.duration[0]} moves.",
        walls=np.zeros(ROOM.shape),
        shade=ROOM.paint(np.append(visits, 1)),
        label="visits",
        colour="prediction",
        limits=(0, max(4, np.ceil(visits.max()))),
        text={(0, 0): "start", (4, 4): "goal"},
        layers=[
            Line("agent", column, row, "action", grow=True),
            Points("agent", column[:, None], row[:, None], "action", size=16),
        ],
        frames=[f"move {n}" for n in range(len(row))],
    )


def plot_length(gamma: float, yours: float, random_walk: float, curve: list[float]) -> Plot:
    return Plot(
        "The length of the journey",
        f"At γ = {gamma:.2f} the journey takes {yours:.1f} moves on average. "
        f"A random walk takes {random_walk:.0f}, and the shortest route 8.",
        x=Axis("precision of policies, γ", (0.01, 16), log=True),
        y=Axis("average moves to the goal", (0, 140)),
        layers=[
            Line("average", GAMMAS, curve, "action"),
            Rule("random walk and shortest route", y=[random_walk, 8]),
            Points("your agent", gamma, yours, "precision", size=13),
        ],
    )


def plot_first_move(chances: Array) -> Bars:
    return Bars(
        "The first move",
        f"Down and right each have a chance of {chances[3]:.1%}, "
        f"and each of the other three has {chances[4]:.1%}.",
        categories=MOVES,
        series=[Series("chance", chances, "policy")],
        axis=Axis("probability", (0, 0.5), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    scenario = room_walk(settings, seed=int(rng.integers(2**31)))
    walk = scenario.run()

    # Exact averages over all walks: at your precision, at a precision of 0, and along the curve.
    steps = step_chances(scenario.model, [settings.gamma, 0, *GAMMAS])
    visits = expected_visits(scenario.model, steps)
    yours, random_walk, *curve = visits.sum(axis=1)
    # Squaring each step's chance gives the chance that two agents both take it.
    together = np.linalg.matrix_power(steps[0] ** 2, 8)
    return Result(
        values={
            "average_moves": yours,
            "random_walk": random_walk,
            "same_route": together[-1, 0],  # both take the same one of the shortest routes
            "first_move": walk.plans[0].posterior,
            "moves_by_gamma": np.array(curve[::4]),
        },
        figures=[
            plot_walk(walk, visits[0]),
            plot_length(settings.gamma, yours, random_walk, curve),
            plot_first_move(walk.plans[0].posterior),
        ],
        scenario=scenario,
        labels=[
            Labels("move", MOVES, of="first_move"),
            Labels("precision", GAMMAS[::4].round(3), of="moves_by_gamma"),
        ],
    )
