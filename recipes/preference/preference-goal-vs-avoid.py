"""Berries beyond a bed of nettles: wanting, fearing, and both."""

import numpy as np

from cookbook import Agent, Model, Sophisticated
from cookbook.engine.probability import Array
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
from cookbook.worlds import Maze, Scenario, World

FIELD = Maze("""
    .....
    .....
    S...G
""")
NETTLES = np.array([row == 2 and 0 < column < 4 for row, column in FIELD.cells])
WALKERS = ["wants and fears", "only wants", "only fears"]

recipe = Recipe(
    title="Wanting and fearing",
    question="Is liking the goal the same thing as disliking the hazard?",
    chapter=6,
    level="beginner",
    minutes=6,
    tags=["preference", "planning", "maze", "model-design"],
    family="pomdp",
    equations=["efe-sum", "sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("want", "Preference for berries", 2.0, 0.1, 6.0, 0.1, "preference"),
        Dial("fear", "Preference against a sting", 2.0, 0.1, 6.0, 0.1, "risk"),
        Fixed("steps", "Moves, all planned ahead", 7),
    ],
    presets=[
        Preset("ravenous", "Ravenous", {"want": 4.0}),
        Preset("intense", "Both twice as strong", {"want": 4.0, "fear": 4.0}),
        Preset("terrified", "Terrified", {"fear": 6.0}),
    ],
    prediction=Prediction(
        ask="Double the wish for berries, and leave the fear of nettles "
        "alone. How often is the walker stung?",
        options=["Never, as before", "Once", "Three times"],
        preset="ravenous",
        answer=lambda v: min(int(v.stings[0]), 2),
        because="""
            It is stung {{ stings[0]:.0f }} times. A sting hurts as much as ever, but the detour
            costs two steps that could be spent eating, and those have doubled in value. Wanting
            more looks, from outside, just like fearing less.
        """,
    ),
    claims=[
        Law(
            "The straight route's G exceeds the detour's by 3 × fear − 2 × want.",
            lambda v, s: np.isclose(v.G_straight - v.G_detour, 3 * s.fear - 2 * s.want),
        ),
        Law(
            "Wanting alone takes every sting, and fearing alone takes none.",
            lambda v, s: v.stings[1] == 3 and v.stings[2] == 0,
        ),
        Finding(
            "With both, the walker goes round the nettles to the berries.",
            lambda v, s: v.stings[0] == 0 and v.arrives[0] == 1,
            fails_at="ravenous",
        ),
    ],
    explain=Explanations(
        kid="""
            Blackberries grow on the far side of some nettles. Tom thinks only about berries, and
            charges straight through. Ow, ow, ow, yum.

            Mia thinks only about nettles. She never gets stung, but she just drifts about the
            field, because every spot without nettles is as good as any other. Sam cares about both,
            and walks round the edge. Fear tells you where not to be. It takes a wish to tell you
            where to go.
        """,
        real_world="""
            A cleaning robot that is scored only on avoiding collisions does perfectly by never
            leaving its dock. One that is scored only on speed takes the vase with it. Designers
            meet both failures early.

            Therapists meet the first as avoidance. Staying at home does prevent every feared
            encounter, which is why treatment tends to work on what a person wants as well as on
            what they dread.
        """,
        equation=r"""
            There are three outcomes: grass, a sting and berries. Counted from grass, the
            [[preference]] for berries is {{ want:.1f }}, and a sting lies {{ fear:.1f }} below. The
            second walker has the sting level with grass, and the third has the berries level with
            it.

            For the first walker, $G$ over seven steps is {{ G_straight:.1f }} straight through and
            {{ G_detour:.1f }} round the edge. The walker that only fears happens on the berries in
            {{ arrives[2]:.0% }} of its walks.
        """,
        derivation=r"""
            With two outcomes, raising one score is the same as lowering the other, because
            [only differences matter](recipe:preference-c-vector-basics). Three outcomes have two
            differences, $w$ for berries and $f$ for a sting, and no shift turns $(0, 0, w)$ into
            $(0, -f, 0)$.

            In seven steps, the straight route has three stings and four steps of eating. The detour
            has no stings and two of eating. Up to a shared constant,

            $$
            G_\text{straight} = 3f - 4w, \qquad G_\text{detour} = -2w
            $$

            So the walker goes round when $f / w > 2/3$. Any route that leaves the nettles part-way
            is as long as the detour and stings as well.
        """,
    ),
    things_to_try=[
        "Double both dials. Why does no route change?",
        "With a wish of 3, find the fear at which the route flips.",
        "Try several seeds. Which of the three routes changes?",
    ],
)


def field_model(scores: Array) -> Model:
    """A walker that knows the field, with a score each for grass, a sting and berries."""
    field, berries = FIELD.model(), FIELD.distance == 0
    return Model(
        A=[[~NETTLES & ~berries, NETTLES, berries]],
        B=field.B,
        D=field.D,
        log_C=[scores],
        outcomes={"touch": ["grass", "sting", "berries"]},
        actions={"place": field.actions.labels[0]},
        states={"place": field.states.labels[0]},
    )


def one_walk(model: Model, steps: int, seed: int) -> Scenario:
    """Nothing is hidden, so the tree search is just a quick way to find the best list of moves."""
    agent = {"depth": steps, "horizon": steps, "planner": Sophisticated(backup="min")}
    return Scenario(model, World(model, layout=FIELD.world().layout), agent, steps, seed=seed)


def plot_routes(routes: list[Array], *, tied: bool) -> Grid:
    layers: list[Line | Points] = []
    for name, tiles, shift, colour in zip(
        WALKERS, routes, (0, 0.18, -0.18), (0, 1, 3), strict=True
    ):
        row, column = np.array(FIELD.cells)[tiles].T + shift
        layers.append(Line(name, column, row, colour, grow=True))
        layers.append(Points(name, column[:, None], row[:, None], colour, size=13))
    stings = NETTLES[routes[0]].sum()
    return Grid(
        "Three walkers",
        "The one that wants and fears "
        + ("finds the two routes equally good, and by chance it " if tied else "")
        + (f"takes {stings} stings on its way." if stings else "goes round the nettles."),
        walls=np.zeros(FIELD.shape),
        shade=NETTLES.reshape(FIELD.shape),
        label="nettles",
        colour="risk",
        text={(2, 0): "start", (2, 4): "berries"},
        layers=layers,
        frames=[f"move {n}" for n in range(len(routes[0]))],
    )


def plot_takings(meals: Array, stings: Array) -> Bars:
    return Bars(
        "What each gets, over 100 walks",
        f"Fear alone earns {meals[2]:.2f} steps of eating, and wanting alone {meals[1]:.0f}.",
        categories=WALKERS,
        series=[Series("eating", meals, "preference"), Series("stung", stings, "risk")],
        axis=Axis("steps, on average", (0, 4)),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    want, fear = settings.want, settings.fear
    scores = np.array([[0, -fear, want], [0, 0, want], [0, -fear, 0]])  # [kind of walker, touch]
    models = [field_model(row) for row in scores]
    scenario = one_walk(models[0], settings.steps, seed=int(rng.integers(2**31)))
    walk = scenario.run()

    with untraced():
        crowds = [scenario.replace(model=model, batch=100).run() for model in models]
        # Moves are 0 up, 1 down, 3 right and 4 stay.
        G = Agent(models[0], policies=[[3, 3, 3, 3, 4, 4, 4], [0, 3, 3, 3, 3, 1, 4]]).plan().G
    felt = np.array([crowd.observations[..., 0] for crowd in crowds])  # [kind, time, walker]
    stings, meals = ((felt == outcome).sum(axis=1).mean(axis=1) for outcome in (1, 2))
    routes = [walk.states[:, 0], *(crowd.states[:, 0, 0] for crowd in crowds[1:])]
    return Result(
        values={
            "stings": stings,
            "arrives": (felt[:, -1] == 2).mean(axis=1),
            "G_straight": G[0],
            "G_detour": G[1],
        },
        figures=[plot_routes(routes, tied=abs(G[0] - G[1]) < 1e-9), plot_takings(meals, stings)],
        scenario=scenario,
        labels=[Labels("walker", WALKERS, of="stings, arrives")],
    )
