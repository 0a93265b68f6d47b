"""Crossing ice with your eyes open, or shut."""

import numpy as np

from cookbook import Agent, PerAgent, Sophisticated
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Grid, Line, Plot, Points
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)
from cookbook.worlds import Maze, Scenario

POND = Maze("""
    #.###
    S....
    #.###
    ..G..
    #.###
""")
SKATERS = ["replans", "commits"]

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


def run(settings: Settings, rng: np.random.Generator) -> Result:
    steps, slips = settings.steps, np.append(np.linspace(0, 0.8, 9), settings.slip)
    at_the_end = np.zeros((2, steps + 1))
    at_the_end[1, -1] = 1
    model = POND.model(senses="place", slip=settings.slip).replace(log_C={"goal": at_the_end})
    terms, search = {"pragmatic_value": 1}, Sophisticated(backup="min")
    agent = {"depth": steps, "horizon": steps, "terms": terms, "planner": search}
    world = POND.world(senses="place", slip=settings.slip)

    with untraced():
        # A slip mixes the chosen move with the others, so B is linear in its chance.
        firm, glass = (POND.model(slip=slip).B[0] for slip in (0, 0.8))
        ponds = model.replace(
            B=[PerAgent(firm + slips[:, None, None, None] / 0.8 * (glass - firm))]
        )
        trees, lists = (Agent(ponds, steps, terms=terms, planner=x).plan() for x in (search, None))

        # Of a few crossings, show the first on which the list fails and replanning does not.
        for seed in rng.integers(2**31, size=10).tolist():
            scenario = Scenario(model, world, agent, steps, seed=seed)
            blind = scenario.start()  # the same seed, and so the same luck
            for move in lists.policies[lists.best[-1]]:
                if not blind.done:
                    blind.step(action=move)
            committed = blind.run()
            if not committed.stopped[0] and scenario.run().stopped[0]:
                break
    replanned = scenario.run()
    # G, counted from a crossing that is sure to fail, is minus the chance of arriving.
    failure = steps * np.log(2 * len(POND.cells)) + np.log((1 + np.e) / 2)
    chances = np.array([failure - plan.G.min(axis=1) for plan in (trees, lists)])
    arrives = chances[:, -1]

    best = (POND.distance == 0).astype(float)
    for _ in range(steps):
        best = np.einsum("n,nsu->su", best, model.B[0]).max(axis=1)

    layers: list[Line | Points] = []
    for i, crossing in enumerate((replanned, committed)):
        tiles = np.pad(crossing.states[:, 0], (0, steps - crossing.duration[0]), mode="edge")
        row, column = np.array(POND.cells)[tiles].T + 0.2 * i
        layers.append(Line(SKATERS[i], column, row, i, grow=True))
        layers.append(Points(SKATERS[i], column[:, None], row[:, None], i, size=14))
    ends = ["arrives" if crossing.stopped[0] else "fails" for crossing in (replanned, committed)]
    return Result(
        values={
            "arrives": arrives,
            "lead": arrives[0] - arrives[1],
            "best_possible": best[POND.start],
            "lists": len(lists.policies),
        },
        figures=[
            Plot(
                "The chance of arriving",
                f"On your ice, replanning arrives {arrives[0]:.0%} of the time "
                f"and committing {arrives[1]:.0%}.",
                x=Axis("chance that a move slips", (0, 0.8), percent=True),
                y=Axis("arrives in time", (0, 1), percent=True),
                layers=[
                    *(Line(SKATERS[i], slips[:-1], chances[i, :-1], i) for i in (0, 1)),
                    Points("your ice", [settings.slip] * 2, arrives, "truth", size=11),
                ],
            ),
            Grid(
                "One crossing",
                "Picked from a few, this is a crossing on which only the replanner arrives."
                if ends == ["arrives", "fails"]
                else f"On this crossing the replanner {ends[0]}, and the other skater {ends[1]}.",
                walls=np.isnan(POND.paint(best)),
                text={POND.cells[POND.start]: "start", POND.cells[POND.goals[0]]: "bank"},
                layers=layers,
                frames=[f"move {n}" for n in range(steps + 1)],
            ),
        ],
        scenario=scenario,
    )
