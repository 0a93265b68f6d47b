"""Lost in the dark, with only the walls to go on."""

import numpy as np

from cookbook import Model, chain_of, filter_states, sense
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Grid, Line, Plot, Points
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
from cookbook.worlds import Maze

# A corridor with four aisles. You wake at S. The foot of the next aisle feels just the same.
MAZE = Maze("""
    ......G
    .#.#.#.
    .#.#.#.
    .#S#.#.
""")
ROUTE = ["up", "up", "up", "right", "right", "right"]

recipe = Recipe(
    title="Lost, with only the walls",
    question="You have a map, but no light and no idea where you are. Can touch alone find you?",
    chapter=7,
    level="beginner",
    minutes=5,
    tags=["perception", "maze"],
    family="pomdp",
    equations=["filtering", "state-prior", "likelihood"],
    spec=[
        Dial("moves", "Moves made", 6, 0, len(ROUTE), step=1, quantity="action"),
        Dial("noise", "Chance of misreading a side", 0.05, 0.0, 0.5, quantity="likelihood"),
        Fixed("walks", "Walks averaged", 300),
    ],
    presets=[
        Preset("perfect", "Perfect touch, three moves", {"moves": 3, "noise": 0.0}),
        Preset("waking", "On waking", {"moves": 0}),
        Preset("mittens", "In mittens", {"noise": 0.3}),
        Preset("numb", "Numb hands", {"noise": 0.5}),
    ],
    prediction=Prediction(
        ask="Your hands are numb, and touch tells you nothing at all. You walk the same six moves."
        " How much of your belief ends on the true tile?",
        options=["One part in 19, as on waking", "About a fifth", "More than half"],
        preset="numb",
        answer=lambda v: np.searchsorted([0.1, 0.5], v.in_true_place),
        because="""
            It gets {{ in_true_place:.0% }}. Walls stop you whether you feel them or not. Three
            moves up take every ghost of you out of its aisle and into the corridor, so the four
            that began in your column have become one. Moving can narrow a [[belief]] with no help
            from the senses.
        """,
    ),
    claims=[
        Finding(
            "The walls are enough: on average, the true tile ends with over 80% of the belief.",
            lambda v, s: v.in_true_place > 0.8,
            fails_at="perfect",
        ),
        Law(
            "For four moves, you and your twin in the next aisle stay exactly tied, on every walk.",
            lambda v, s: v.largest_early_lead < 1e-9,
        ),
        Finding(
            "The route as a whole tells you more than the last touch alone, by over 20 points.",
            lambda v, s: v.in_true_place > v.from_last_touch + 0.2,
            fails_at="waking",
        ),
    ],
    explain=Explanations(
        kid="""
            You wake up in a pitch-dark library. You feel shelves on three sides, so you are at the
            end of an aisle. But there are four aisles! Imagine a ghost of yourself standing in each
            one.

            Now walk, and make all the ghosts copy you. Whenever a ghost would feel something that
            you don't, like a wall where you feel thin air, it pops. Two pop as you come out of the
            aisle. One stubborn ghost keeps up for a bit longer, until it walks into a corner. Pop!
            The last ghost left is you.
        """,
        real_world="""
            Pick up a robot vacuum cleaner and put it down in another room, and it faces what
            engineers call the kidnapped robot problem. It keeps many guesses about where it is,
            moves them all as it moves, and drops those that disagree with its sensors.

            Warehouses with identical aisles are hard for just the reason shown here. The usual cure
            is not a finer sensor, but a marker that makes each aisle different.
        """,
        equation=r"""
            The state is your tile, one of 19. The outcome is which of the four sides have a wall,
            one of 16 patterns. Each step shifts the [[belief]] by the move $u$, and weighs it by
            the [[likelihood]] of the pattern felt:

            $$
            \q{belief}{\mathbf s_\tau} \propto \q{likelihood}{\mathbf A^\top o_\tau}
            \circ \q{prior}{\mathbf B_u \mathbf s_{\tau-1}}
            $$

            Averaged over {{ walks }} walks, the true tile ends with {{ in_true_place:.0% }}. From
            the last touch alone, with no memory of the route, it would have
            {{ from_last_touch:.0% }}.
        """,
        derivation=r"""
            Moves never slip here, so each starting tile fixes one whole path. If each side is
            misread with probability $\epsilon$, a path that disagrees with $m$ of the $n$ sides
            felt so far has likelihood $\epsilon^m (1 - \epsilon)^{n-m}$. For two paths that were
            equally likely at first,

            $$
            \frac{P(\text{path } a \mid o_{1:\tau})}{P(\text{path } b \mid o_{1:\tau})}
            = \Big(\frac{1 - \epsilon}{\epsilon}\Big)^{m_b - m_a}
            $$

            A tile's belief is the sum over the paths that end there. Two paths that pass the same
            walls have $m_a = m_b$ whatever you feel, so their odds stay at 1 for any $\epsilon$.
            Each side on which they differ multiplies the odds by $(1 - \epsilon)/\epsilon$, towards
            the truth if you read it rightly.
        """,
    ),
    things_to_try=[
        "Play the walk. What does your twin meet on the fifth move that you do not?",
        "Choose *In mittens*, and try several seeds. Does the belief recover from a bad start?",
        "Choose *Perfect touch, three moves*. Why can no sensor get you past fifty-fifty?",
    ],
)


def in_the_dark(settings: Settings) -> tuple[Model, list[int]]:
    """The model, and the route as its actions.

    It keeps only the maze's moves and its sense of touch. With no D, the first belief is flat.
    """
    full = MAZE.model(noise=settings.noise, absorbing=False)
    route = [full.actions.value("place", move) for move in ROUTE[: settings.moves]]
    return Model(A=full.A[:1], B=full.B), route


def walk(start: int, route: list[int]) -> list[int]:
    """The tiles that the route visits from this start."""
    tiles = [start]
    for move in route:
        tiles.append(MAZE.leads_to[tiles[-1], move])
    return tiles


def map_figure(beliefs: Array, you: list[int]) -> Grid:
    """One walk's `beliefs[step, tile]`."""
    rows, columns = np.array(MAZE.cells)[you].T
    return Grid(
        "Where might you be?",
        f"On this walk, the true tile ends with {beliefs[-1, you[-1]]:.0%} of the belief.",
        walls=np.isnan(MAZE.paint(beliefs[0])),
        shade=MAZE.paint(beliefs),
        layers=[
            Line("route", columns, rows, "action", grow=True),
            Points("you", columns[:, None], rows[:, None], "truth", size=14),
        ],
        frames=["on waking"] + [f"move {t + 1}: {ROUTE[t]}" for t in range(len(you) - 1)],
    )


def twins_figure(in_you: Array, in_twin: Array) -> Plot:
    """The average belief in your tile and in your twin's, after each move."""
    steps = np.arange(len(in_you))
    return Plot(
        "You and your twin",
        f"On average, your tile ends with {in_you[-1]:.0%} and your twin's with {in_twin[-1]:.0%}.",
        x=Axis("moves", (0, len(ROUTE))),
        y=Axis("belief, averaged over walks", (0, 1), percent=True),
        layers=[
            Line("your tile", steps, in_you, "belief", dots=True),
            Line("started one aisle along", steps, in_twin, "error"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, route = in_the_dark(settings)
    you, twin = walk(MAZE.start, route), walk(MAZE.start + 1, route)
    felt = sense(model.A[0], np.tile(you, (settings.walks, 1)), rng)  # [walk, step]

    shown = filter_states(chain_of(model, felt[0], route)).marginals[0]
    with untraced():
        walks = filter_states(chain_of(model, felt.T, route, batch=settings.walks)).marginals[0]
        last = filter_states(chain_of(model, felt.T[-1:], batch=settings.walks)).marginals[0]

    steps = np.arange(len(you))
    in_you, in_twin = walks[:, steps, you], walks[:, steps, twin]
    return Result(
        values={
            "in_true_place": in_you[:, -1].mean(),
            "from_last_touch": last[:, 0, you[-1]].mean(),
            "largest_early_lead": np.abs(in_you - in_twin)[:, :5].max(),
        },
        figures=[map_figure(shown, you), twins_figure(in_you.mean(axis=0), in_twin.mean(axis=0))],
        labels=[Labels("tile", model.states.labels[0], of="prior, posterior")],
    )
