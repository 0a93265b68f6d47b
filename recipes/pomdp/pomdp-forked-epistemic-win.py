"""A long road past a lookout, and a short road that ends in a guess."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Axis, Bars, Grid, Line, Points, Series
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
from cookbook.worlds import Run, Scenario, World
from cookbook.worlds.world import grid_layout

# Each place, its (row, column), and where turning left or right leads from it.
ROADS = {
    "start": ((3, 1), "short cut", "track"),
    "short cut": ((2, 1), "junction", "junction"),
    "track": ((3, 2), "slope", "slope"),
    "slope": ((3, 3), "lookout", "lookout"),
    "lookout": ((2, 3), "ridge", "ridge"),
    "ridge": ((1, 3), "descent", "descent"),
    "descent": ((1, 2), "junction", "junction"),
    "junction": ((1, 1), "fork", "fork"),
    "fork": ((0, 1), "west well", "east well"),
    "west well": ((0, 0), "resting", "resting"),
    "east well": ((0, 2), "resting", "resting"),
    "resting": ((0, 1), "resting", "resting"),
}
PLACES = list(ROADS)
CELLS = np.array([cell for cell, _, _ in ROADS.values()])
LOOKOUT, WEST, EAST, RESTING = (
    PLACES.index(x) for x in ("lookout", "west well", "east well", "resting")
)
WALKERS = ["curious", "reward only"]

recipe = Recipe(
    title="The long way round",
    question="Can a route that is twice as long be the better one, just for its view?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["planning", "maze", "epistemic"],
    family="pomdp",
    equations=["epistemic-pragmatic", "efe-sum", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("view", "Reliability of the view", 0.9, 0.5, 1.0, quantity="likelihood"),
        Dial("water", "Preference for water", 3.0, 0.1, 6.0, 0.1, "preference"),
        Dial("effort", "Cost of each step", 0.05, 0.01, 0.3),
        Fixed("walkers", "Walkers behind each average", 300),
    ],
    presets=[
        Preset("fog", "Fog at the lookout", {"view": 0.55}),
        Preset("sip", "Hardly thirsty", {"water": 0.1}),
        Preset("steep", "Steep, and very thirsty", {"effort": 0.15, "water": 6.0}),
    ],
    prediction=Prediction(
        ask="Steps cost three times as much, but water is worth twice as much, so the view "
        "easily pays. Which way does the curious walker go?",
        options=["The short way", "The long way"],
        preset="steep",
        answer=lambda v: int(v.takes_long[0] > 0.5),
        because="""
            The view would be worth {{ true_gain:.2f }} nats after costs, yet the walker skips it. A
            fixed list of moves cannot say "then take whichever well I saw", so the view is valued
            only as [[information_gain|information]]: {{ view_gain:.2f }} nats, however thirsty the
            walker. [Recursive planning](recipe:sophisticated-plan-tree-search) repairs this.
        """,
    ),
    claims=[
        Law(
            "The long way's G is lower by the view's information, less the cost of four steps.",
            lambda v, s: np.isclose(v.G_short - v.G_long, v.view_gain - 4 * s.effort),
        ),
        Finding(
            "The curious walker goes the long way, and the reward-only walker does not.",
            lambda v, s: v.takes_long[0] == 1 and v.takes_long[1] == 0,
            fails_at="fog",
        ),
        Finding(
            "The curious walker does better on average, even after paying for its steps.",
            lambda v, s: v.payoff[0] > v.payoff[1],
            fails_at="sip",
        ),
    ],
    explain=Explanations(
        kid="""
            There are two wells at the end of the road, and one of them is dry. You only have the
            strength to try one. Your brother takes the short cut and guesses.

            You climb the hill first, because from the top you can see which well has green grass
            round it. He gets there long before you, and half the time he laughs at you. The other
            half, he is very thirsty. You almost never are.
        """,
        real_world="""
            An oil company pays for a seismic survey that yields no oil, and a surgeon orders a scan
            that cures nothing. Both delay the real work, and both are worth it when they change a
            choice that cannot be taken back.

            The analyst's name for this is the value of information. It is costly to work out, as it
            means planning a response to each possible result. A plain taste for information is a
            cheap stand-in that often, but not always, gives the same answer.
        """,
        equation=r"""
            Both walkers score all 256 lists of eight turns. On every list the chance of water is a
            half, so [[pragmatic_value]] sees only that the long way has four more steps. The
            curious walker also counts the lookout's [[information_gain]], {{ view_gain:.2f }} nats.
            Its best long list has $G$ = {{ G_long:.2f }}, and its best short one {{ G_short:.2f }}.

            Both plan again after each step. Over {{ walkers }} days, each with its own luck, the
            curious walker finds water on {{ finds_water[0]:.0% }} and the other on
            {{ finds_water[1]:.0% }}.
        """,
        derivation=r"""
            Let the view be right with probability $r$, a step cost $k$, and water be worth $c$.
            Each list ends at one well, whose outcome is equally uncertain, so the wells' terms
            cancel:

            $$
            G_\text{short} - G_\text{long} = \q{information_gain}{\ln 2 - h(r)} - 4k
            $$

            where $h$ is the entropy of a two-way split. That decides the route. What the detour
            really earns is different. After the view, the walker picks the wet well with
            probability $r$ in place of a half:

            $$
            \text{gain} = \q{pragmatic_value}{c\,(r - \tfrac12)} - 4k
            $$

            Curiosity pays when both are positive. Only the second contains $c$.
        """,
    ),
    things_to_try=[
        "Lower the reliability of the view until the curious walker gives up on it. Was that wise?",
        "Make the walkers hardly thirsty. What does curiosity cost now?",
        "Try several seeds. Find a day on which the short cut wins.",
    ],
)


def countryside(settings: Settings) -> Model:
    """The roads, and what can be seen from each place. Only the lookout hints at the wet well."""
    turns = [[PLACES.index(place) for place in ahead] for _, *ahead in ROADS.values()]
    r = settings.view
    A = np.zeros((6, len(PLACES), 2))  # [sight, place, which well is wet]
    A[0] = 1
    A[:, [LOOKOUT, WEST, EAST, RESTING]] = 0
    A[1:3, LOOKOUT] = [[r, 1 - r], [1 - r, r]]
    A[3:5, WEST], A[3:5, EAST] = np.eye(2), 1 - np.eye(2)
    A[5, RESTING] = 1
    return Model(
        A=[A],
        B=[np.eye(len(PLACES))[:, turns], None],
        log_C=[np.array([0, 0, 0, settings.water, 0, settings.effort])],  # all but rest is effort
        D=[np.eye(len(PLACES))[0], None],
        states={"place": PLACES, "wet well": ["west", "east"]},
        outcomes={"sight": ["road", "green west", "green east", "water", "dust", "rest"]},
        actions={"place": ["left", "right"]},
    )


def one_day(model: Model, seed: int) -> Scenario:
    """The walker plans eight turns ahead, and the day ends at either well."""
    marks = [x if x in ("start", "lookout", "west well", "east well") else "" for x in PLACES]
    layout = grid_layout((4, 4), CELLS.tolist(), marks)
    world = World(model, stop={"place": [WEST, EAST]}, layout=layout)
    return Scenario(model, world, {"depth": 8}, steps=8, seed=seed)


def many_days(walkers: list[Scenario], days: int) -> tuple[Array, Array]:
    """The steps taken, `[walker, day]`, and the share of days on which each finds water."""
    with untraced():
        crowds = [walker.replace(batch=days).run() for walker in walkers]
    finds = [(crowd.observations[-1] == 3).mean() for crowd in crowds]
    return np.array([crowd.duration[0] for crowd in crowds]), np.array(finds)


def plot_day(walk: Run, rival: Run) -> Grid:
    layers: list[Line | Points] = []
    for i, one in enumerate((walk, rival)):
        places = np.pad(one.states[:, 0], (0, 9 - len(one.states)), mode="edge")
        row, column = CELLS[places].T + 0.2 * i - 0.02
        layers.append(Line(WALKERS[i], column, row, i, grow=True))
        layers.append(Points(WALKERS[i], column[:, None], row[:, None], i, size=14))
    walls = np.ones((4, 4))
    walls[*CELLS.T] = 0
    wells = ["water", "dry"] if walk.states[0, 1] == 0 else ["dry", "water"]
    return Grid(
        "One day",
        f"The curious walker takes {walk.duration[0]} steps, and the other {rival.duration[0]}.",
        walls=walls,
        text={(3, 1): "start", (2, 3): "lookout", (0, 0): wells[0], (0, 2): wells[1]},
        layers=layers,
        frames=[f"step {n}" for n in range(9)],
    )


def plot_payoffs(finds: Array, water: Array, effort: Array) -> Bars:
    net = water - effort
    return Bars(
        "The average day",
        f"The curious walker finds water on {finds[0]:.0%} of days, for a net {net[0]:.2f} nats. "
        f"The other finds it on {finds[1]:.0%}, for {net[1]:.2f}.",
        categories=WALKERS,
        series=[Series("water", water, "pragmatic_value"), Series("walking", -effort, "risk")],
        marks=[Series("net", net, "truth")],
        axis=Axis("payoff (nats)"),
        stacked=True,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    curious = one_day(countryside(settings), seed=int(rng.integers(2**31)))
    reward_only = curious.replace(terms={"pragmatic_value": 1})
    walk = curious.run()
    with untraced():
        rival = reward_only.run()
    G_short, G_long = walk.plans[0].G.reshape(2, -1).min(axis=1)

    steps, finds = many_days([curious, reward_only], settings.walkers)
    water, effort = settings.water * finds, settings.effort * steps.mean(axis=1)
    return Result(
        values={
            "takes_long": (steps == 8).mean(axis=1),
            "finds_water": finds,
            "payoff": water - effort,
            "G_short": G_short,
            "G_long": G_long,
            "view_gain": np.log(2) - entropy([settings.view, 1 - settings.view]),
            "true_gain": settings.water * (settings.view - 0.5) - 4 * settings.effort,
        },
        figures=[plot_day(walk, rival), plot_payoffs(finds, water, effort)],
        scenario=curious,
        labels=[Labels("walker", WALKERS, of="takes_long, finds_water, payoff")],
    )
