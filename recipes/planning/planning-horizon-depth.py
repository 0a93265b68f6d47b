"""How far ahead an agent looks, what that buys, and what it costs."""

import numpy as np

from cookbook import Agent, Model, Sophisticated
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
from cookbook.worlds import Maze, Run, Scenario

MAZE = Maze("""
    S....
    .#.#.
    .#.#G
    ...#.
""")
DEPTHS = np.arange(1, 7)

recipe = Recipe(
    title="How far to look ahead",
    question="The goal is six moves away. What does each extra step of planning buy, and cost?",
    chapter=6,
    level="beginner",
    minutes=6,
    tags=["planning", "maze", "model-design"],
    family="pomdp",
    equations=["efe-sum", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("depth", "Steps in each policy", 3, 1, 6, 1, "policy"),
        Dial("patience", "Moves allowed", 20, 6, 60, 1),
        Fixed("preference", "Preference for the goal", 4.0),
    ],
    presets=[
        Preset("deep", "Sees the goal from the start", {"depth": 6}),
        Preset("nearly", "One step short", {"depth": 5}),
        Preset("hurried", "One short, and no move to spare", {"depth": 5, "patience": 6}),
    ],
    prediction=Prediction(
        ask="The agent plans five moves ahead, and has exactly the six it "
        "needs. How often does it arrive?",
        options=["Never", "One time in five", "Five times in six", "Always"],
        preset="hurried",
        answer=lambda v: np.abs(v.success - np.array([0, 1 / 5, 5 / 6, 1])).argmin(),
        because="""
            It arrives {{ success:.0% }} of the time. No five-move [[policy]] reaches the goal, so
            all of them tie, and the first move is a blind pick among five. Nearly seeing the goal
            is no help at all.
        """,
    ),
    claims=[
        Law(
            "The agent heads surely for the goal from exactly those tiles within its depth.",
            lambda v, s: np.array_equal(
                v.sure_tiles, np.flatnonzero((MAZE.distance > 0) & (MAZE.distance <= s.depth))
            ),
        ),
        Law(
            "Looking further ahead never lowers the chance of arriving here.",
            lambda v, s: np.all(np.diff(v.success_by_depth) > -1e-9),
        ),
        Finding(
            "The agent runs out of moves more often than it arrives.",
            lambda v, s: v.success < 0.5,
            fails_at="deep",
        ),
    ],
    explain=Explanations(
        kid="""
            You are in a hedge maze at night with a torch. If the beam reaches the way out, you walk
            straight there. If it doesn't, every path looks the same and you just wander, hoping to
            stumble close enough.

            A longer beam would fix that. But this is a greedy torch: each extra step of light eats
            five times as many batteries as the step before.
        """,
        real_world="""
            A chess program that searches eight moves ahead plays as if a disaster on the ninth did
            not exist. Since the number of lines multiplies with each move, even a far faster
            computer adds only a few more.

            So real planners cheat. They guess how promising a position is without searching on, or
            they plan in big steps, such as "go to the station", and fill in the small ones later.
        """,
        equation=r"""
            A [[policy]] $\pi$ is a list of moves, here of length {{ depth }}, and its $G$ is a sum
            with one term for each move. Five moves to choose from make {{ policies:, }} policies,
            all scored afresh at every step.

            The agent prefers only the goal itself, so a policy that never touches it scores the
            same as any other such policy. The shaded tiles are those from which some policy does.
            The chance of arriving within {{ patience }} moves is {{ success:.0% }}.
        """,
        derivation=r"""
            The agent knows where it is, so nothing can be learned, and only preferences count. The
            goal is worth $c$ at each step spent on it. From $k$ moves away, the best policy of
            depth $d$ arrives at step $k$ and stays:

            $$
            G_\text{best} = \text{constant} - c \, \max(0,\; d - k + 1)
            $$

            For $k > d$ the second term vanishes, and the agent walks at random. Its moves depend
            only on its tile, so they form a Markov chain with some matrix $M$. The chance of having
            arrived after $n$ moves is the goal's entry in $M^n \mathbf D$, which is what the second
            figure shows, with no sampling.
        """,
    ),
    things_to_try=[
        "Set the depth to 4, and try seeds until a walk arrives. Play it. On which tile does "
        "wandering turn into walking?",
        "Allow 60 moves. Can patience make up for a depth of 1?",
        (
            "Compare [a maze with a scent](recipe:pomdp-deceptive-plan-depth), "
            "where every tile hints at the goal."
        ),
    ],
)


def maze_walk(settings: Settings, seed: int) -> Scenario:
    """An agent that always knows its tile, and prefers the goal and nothing else."""
    model = MAZE.model(senses="place", preference=settings.preference)
    agent = {"depth": settings.depth, "gamma": 16}
    return Scenario(model, MAZE.world(senses="place"), agent, settings.patience, seed=seed)


def moves_from_every_tile(model: Model) -> Array:
    """Each depth's whole behaviour, `[depth, tile, move]`, from an agent placed on every tile."""
    # The tree search picks the same moves as the lists do, without writing each list out.
    tiles, search = np.arange(len(MAZE.cells)), Sophisticated(backup="min")
    anywhere = model.replace(D=[np.full(len(tiles), 1 / len(tiles))])
    with untraced():
        agents = [Agent(anywhere, d, 16, planner=search, batch=len(tiles)) for d in DEPTHS.tolist()]
        for placed in agents:
            placed.perceive(np.column_stack([tiles, MAZE.distance == 0]))
        return np.array([placed.plan().move_probabilities for placed in agents])


def chance_of_arriving(model: Model, moves: Array, patience: int) -> Array:
    """For each depth, the exact chance of reaching the goal in time."""
    chains = np.einsum("nsu,dsu->dns", model.B[0], moves)  # [depth, next tile, tile]
    return np.linalg.matrix_power(chains, patience)[:, MAZE.goals[0], MAZE.start]


def plot_walk(walk: Run, sure: Array, depth: int) -> Grid:
    drift = np.linspace(-0.15, 0.3, len(walk.states))  # so that retraced steps stay visible
    row, column = np.array(MAZE.cells)[walk.states[:, 0]].T + drift
    return Grid(
        f"One walk at depth {depth}",
        f"The agent {'arrives' if walk.stopped[0] else 'has not arrived'} "
        f"after {walk.duration[0]} moves.",
        walls=np.isnan(MAZE.paint(sure)),
        shade=MAZE.paint(sure) == 1,
        label="goal within reach of a plan",
        colour="preference",
        text={MAZE.cells[MAZE.start]: "start", MAZE.cells[MAZE.goals[0]]: "goal"},
        layers=[
            Line("agent", column, row, "action", grow=True),
            Points("agent", column[:, None], row[:, None], "action", size=16),
        ],
        frames=[f"move {n}" for n in range(len(row))],
    )


def plot_cost(success: Array, depth: int, patience: int) -> Plot:
    sizes, names = np.where(depth == DEPTHS, 15, 7), [str(d) for d in DEPTHS]
    return Plot(
        "Success against cost",
        f"Depth {depth} scores {5**depth:,} policies at each step, "
        f"and arrives {success[depth - 1]:.0%} of the time.",
        x=Axis("policies scored at each step", (3, 30000), log=True),
        y=Axis(f"arrives within {patience} moves", (0, 1.1), percent=True),
        layers=[
            Line("depth", 5**DEPTHS, success, "policy"),
            Points("depth", 5**DEPTHS, success, "policy", size=sizes, names=names),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    scenario, depth = maze_walk(settings, seed=int(rng.integers(2**31))), settings.depth
    walk = scenario.run()

    moves = moves_from_every_tile(scenario.model)
    success = chance_of_arriving(scenario.model, moves, settings.patience)
    closer = MAZE.distance[MAZE.leads_to] < MAZE.distance[:, None]  # [tile, move]
    sure = (moves[depth - 1] * closer).sum(axis=1) > 0.999
    return Result(
        values={
            "success": success[depth - 1],
            "policies": len(walk.plans[0].G),
            "success_by_depth": success,
            "sure_tiles": np.flatnonzero(sure),
        },
        figures=[plot_walk(walk, sure, depth), plot_cost(success, depth, settings.patience)],
        scenario=scenario,
        labels=[
            Labels("depth", DEPTHS, of="success_by_depth"),
            Labels("tile", np.array(scenario.model.states.labels[0])[sure], of="sure_tiles"),
        ],
    )
