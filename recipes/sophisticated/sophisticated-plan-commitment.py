"""Crossing ice with your eyes open, or shut."""

import numpy as np

from cookbook import Agent, Model, PerAgent, Plan, Sophisticated
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Grid, Line, Plot, Points
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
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

POND = Maze("""
    #.###
    S....
    #.###
    ..G..
    #.###
""")
SKATERS = ["replans", "commits"]
SLIPS = np.linspace(0, 0.8, 9)  # the chances of a slip along the first figure
TERMS, SEARCH = {"pragmatic_value": 1}, Sophisticated(backup="min")

recipe = Recipe(
    title="Commit or replan",
    question="When does it pay to think again after every step?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["planning", "sophisticated-inference", "maze"],
    family="pomdp",
    equations=["sophisticated", "efe-sum", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("slip", "Chance that a move slips", 0.2, 0.0, 0.8),
        Dial("steps", "Moves allowed", 6, 4, 6, 1, "policy"),
    ],
    presets=[
        Preset("firm", "Firm ground", {"slip": 0.0}),
        Preset("glass", "Sheer ice", {"slip": 0.8}),
        Preset("tight", "No move to spare", {"steps": 4}),
    ],
    prediction=Prediction(
        ask="The bank is four moves away. Allow exactly four, so that every slip matters. What "
        "happens to the replanner's lead?",
        options=["It vanishes", "It stays about the same", "It grows"],
        preset="tight",
        answer=lambda v: np.searchsorted([1e-9, 0.3], v.lead),
        because="""
            Both arrive {{ arrives[0]:.0% }} of the time. With no move to spare, one slip is fatal
            whether you notice it or not. Seeing where you are is worth something only while there
            is time to act on it.
        """,
    ),
    claims=[
        Law(
            "The recursion's chance of arriving is the best possible, as "
            "dynamic programming finds it.",
            lambda v, s: np.isclose(v.arrives[0], v.best_possible),
        ),
        Law("Replanning never does worse than the best fixed list.", lambda v, s: v.lead > -1e-9),
        Finding(
            "Replanning arrives more often, by over 15 points.",
            lambda v, s: v.lead > 0.15,
            fails_at="firm",
        ),
    ],
    explain=Explanations(
        kid="""
            Two skaters must cross a pond. One learns the way by heart, "right, down, down, right",
            and shuts her eyes. The other peeks after every push.

            If nobody slips, they arrive together, and the peeking was for nothing. But one little
            skid, and the first skater is turning corners that aren't there any more. The second
            just says "oops, I'm here now", and finds a new way.
        """,
        real_world="""
            A toaster commits: it heats for two minutes, whatever the bread is doing. An oven
            replans, checking its thermometer all the time. Engineers call these open-loop and
            closed-loop control.

            Your body uses both. A punch is over too quickly for sight to correct it, so it is
            launched whole. Threading a needle is slow, and is corrected all the way in.
        """,
        equation=r"""
            Both skaters prefer only to be at the bank after {{ steps }} moves, and both know how
            slippery the ice is. One scores all {{ lists:, }} lists of moves, and follows the best
            to its end. The other uses the recursion, which assumes that every later move will be
            chosen after seeing where the last one led.

            With no other term in $G$, [[pragmatic_value]] measures the chance of arriving. That is
            {{ arrives[1]:.0% }} for the list and {{ arrives[0]:.0% }} for the recursion.
        """,
        derivation=r"""
            Let $V_n(s)$ be the best chance of arriving from tile $s$ with $n$ moves left, so that
            $V_0$ is 1 at the bank and 0 elsewhere. A skater who sees her tile has

            $$
            V_n(s) = \max_u \sum_{s'} B(s' \mid s, u)\, V_{n - 1}(s')
            $$

            This is Bellman's equation, and it is what the recursion becomes when states are seen
            and only preferences count. A list must use the same $u$ for every $s$ at each step, so
            it cannot do better.

            They tie if only one tile is possible at each step, if the move makes no difference, or
            if any slip is fatal. The lead is therefore zero at both ends of the dial, with a peak
            in between.
        """,
    ),
    things_to_try=[
        "Try several seeds. Both skaters meet the same luck: at which slip do their paths part?",
        "Choose *Sheer ice*. Why is watching your step now worthless?",
        "Find the chance of a slip at which the lead is largest.",
    ],
)


def crossing(slip: float, steps: int) -> Scenario:
    """A skater who replans, knows the ice, and prefers only to be at the bank at the end."""
    at_the_end = np.zeros((2, steps + 1))
    at_the_end[1, -1] = 1
    model = POND.model(senses="place", slip=slip).replace(log_C={"goal": at_the_end})
    agent = {"depth": steps, "horizon": steps, "terms": TERMS, "planner": SEARCH}
    return Scenario(model, POND.world(senses="place", slip=slip), agent, steps)


def plan_on_each_ice(model: Model, slips: Array, steps: int) -> tuple[Array, Plan]:
    """The chance of arriving, `[skater, slip]`, and the plan that scored the lists of moves."""
    # A slip mixes the chosen move with the others, so B is linear in its chance.
    firm, glass = (POND.model(slip=slip).B[0] for slip in (0, 0.8))
    ponds = model.replace(B=[PerAgent(firm + slips[:, None, None, None] / 0.8 * (glass - firm))])
    trees, lists = (Agent(ponds, steps, terms=TERMS, planner=x).plan() for x in (SEARCH, None))
    # G, counted from a crossing that is sure to fail, is minus the chance of arriving.
    failure = steps * np.log(2 * len(POND.cells)) + np.log((1 + np.e) / 2)
    return np.array([failure - plan.G.min(axis=1) for plan in (trees, lists)]), lists


def pick_crossing(scenario: Scenario, moves: Array, seeds: list[int]) -> tuple[Scenario, Run]:
    """The first seed on which the list fails and replanning does not, or else the last seed.

    Returns the scenario with that seed, and the list's crossing, which meets the same luck.
    """
    for seed in seeds:
        scenario = scenario.replace(seed=seed)
        blind = scenario.replace(depth=1, planner=None).start()  # it has no need to search
        for move in moves:
            if not blind.done:
                blind.step(action=move)
        committed = blind.run()
        if not committed.stopped[0] and scenario.run().stopped[0]:
            break
    return scenario, committed


def best_possible(model: Model, steps: int) -> float:
    """The best chance of arriving, by Bellman's equation."""
    value = (POND.distance == 0).astype(float)
    for _ in range(steps):
        value = np.einsum("n,nsu->su", value, model.B[0]).max(axis=1)
    return value[POND.start]


def plot_chances(chances: Array, slip: float) -> Plot:
    arrives = chances[:, -1]
    return Plot(
        "The chance of arriving",
        f"On your ice, replanning arrives {arrives[0]:.0%} of the time "
        f"and committing {arrives[1]:.0%}.",
        x=Axis("chance that a move slips", (0, 0.8), percent=True),
        y=Axis("arrives in time", (0, 1), percent=True),
        layers=[
            *(Line(SKATERS[i], SLIPS, chances[i, :-1], i) for i in (0, 1)),
            Points("your ice", [slip] * 2, arrives, "truth", size=11),
        ],
    )


def plot_crossing(replanned: Run, committed: Run, steps: int) -> Grid:
    layers: list[Line | Points] = []
    for i, skater in enumerate((replanned, committed)):
        tiles = np.pad(skater.states[:, 0], (0, steps - skater.duration[0]), mode="edge")
        row, column = np.array(POND.cells)[tiles].T + 0.2 * i
        layers.append(Line(SKATERS[i], column, row, i, grow=True))
        layers.append(Points(SKATERS[i], column[:, None], row[:, None], i, size=14))
    summaries = {
        (True, False): "Picked from a few, this is a crossing on which only the replanner arrives.",
        (True, True): "On this crossing, both skaters arrive.",
        (False, False): "On this crossing, neither skater arrives.",
        (False, True): "On this crossing, luck brings only the committed skater to the bank.",
    }
    return Grid(
        "One crossing",
        summaries[replanned.stopped[0], committed.stopped[0]],
        walls=np.isnan(POND.paint(POND.distance)),
        text={POND.cells[POND.start]: "start", POND.cells[POND.goals[0]]: "bank"},
        layers=layers,
        frames=[f"move {n}" for n in range(steps + 1)],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    scenario, steps = crossing(settings.slip, settings.steps), settings.steps
    with untraced():  # the last of the slips is yours
        chances, lists = plan_on_each_ice(scenario.model, np.append(SLIPS, settings.slip), steps)
        moves, seeds = lists.policies[lists.best[-1]], rng.integers(2**31, size=10).tolist()
        scenario, committed = pick_crossing(scenario, moves, seeds)
    replanned = scenario.run()

    arrives = chances[:, -1]
    return Result(
        values={
            "arrives": arrives,
            "lead": arrives[0] - arrives[1],
            "best_possible": best_possible(scenario.model, steps),
            "lists": len(lists.policies),
        },
        figures=[plot_chances(chances, settings.slip), plot_crossing(replanned, committed, steps)],
        scenario=scenario,
        labels=[Labels("skater", SKATERS, of="arrives")],
    )
