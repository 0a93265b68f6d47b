"""The whole loop of perceiving, planning and acting, in three cells."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Heatmap, Series
from cookbook.recipe import (
    Choice,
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
    best,
)
from cookbook.worlds import Change, Run, Scenario, World

CELLS, MOVES, FEELINGS = ["door", "middle", "stove"], ["left", "right"], ["cold", "warm"]

recipe = Recipe(
    title="Three cells and a stove",
    question="What exactly happens, number by number, when an agent perceives, plans and acts?",
    chapter=4,
    level="beginner",
    minutes=10,
    tags=["planning", "perception", "expected-free-energy"],
    family="pomdp",
    equations=["efe-matrix", "filtering", "likelihood", "efe", "policy-posterior", "vfe"],
    spec=[
        Dial("sense", "Chance of warmth at the stove", 0.9, 0.5, 0.99, quantity="likelihood"),
        Dial("preference", "Preference for warmth", 2.0, -3.0, 3.0, 0.1, "preference"),
        Choice("first", "The first feeling is", "cold", FEELINGS, quantity="observation"),
        Fixed("steps", "Moves", 3),
    ],
    presets=[
        Preset("fluke", "A warm draught at the door", {"first": "warm"}),
        Preset("numb", "Numb", {"sense": 0.5}),
        Preset("penguin", "A penguin", {"preference": -2.0}),
    ],
    prediction=Prediction(
        ask="A numb agent feels warm half the time in every cell. It still "
        "loves warmth. Which way does it lean?",
        options=["Left", "Neither way", "Right, to the stove"],
        preset="numb",
        answer=lambda v: 1 + np.sign(round(v.G[0] - v.G[1], 9)),
        because="""
            Both moves have a $G$ of {{ G[0]:.3f }}. The [[preference]] is for feeling warm, and the
            stove mattered only as a way of getting that feeling. With nothing to choose between
            them, it picks its moves at random.
        """,
    ),
    claims=[
        Law(
            "The engine's first G matches the sums worked by hand.",
            lambda v, s: np.allclose(v.G, v.G_by_hand),
        ),
        Finding(
            "The agent ends at the stove.", lambda v, s: v.last_cell == "stove", fails_at="penguin"
        ),
        Finding(
            "One feeling makes the true cell, the door, the best guess.",
            lambda v, s: v.posterior[0] > v.posterior[2],
            fails_at="fluke",
        ),
    ],
    explain=Explanations(
        kid="""
            A kitten wakes in a dark hall, with a draughty door at one end and a stove at the other.
            "Brr. I'm probably by the door," she thinks. "If I go left, I'll stay cold. If I go
            right, I might be warmer." She goes right.

            Then she does it all again: feel, guess, imagine, step. Those four things, round and
            round, are everything that she ever does.
        """,
        real_world="""
            A cheap robot vacuum finds its dock like this. It has no view of the room, only a beacon
            that flickers more strongly when near, and a rough idea of what its wheels do.

            It also shares the kitten's other trick. Drive one way for long enough and you must be
            against the wall, whatever your sensors say. Printers find the end of their rail in just
            that way.
        """,
        equation=r"""
            **Perceive.** The [[prior]] is a third on each cell. The [[likelihood]] of feeling
            {{ first }} is {{ likelihood[0]:.2f }}, {{ likelihood[1]:.2f }} and
            {{ likelihood[2]:.2f }}. Multiply and normalise for the [[posterior]]:
            {{ posterior[0]:.3f }}, {{ posterior[1]:.3f }} and {{ posterior[2]:.3f }}.

            **Predict.** Shift that belief one cell, piling it up at the wall. The chance of warmth
            is then {{ warmth[0]:.3f }} after left and {{ warmth[1]:.3f }} after right. The
            [[preference|preferred]] chance is {{ wanted:.3f }}.

            **Score.** Left has [[risk]] {{ risk[0]:.3f }} and [[ambiguity]] {{ ambiguity[0]:.3f }},
            so $G$ is {{ G[0]:.3f }}. Right has {{ risk[1]:.3f }} and {{ ambiguity[1]:.3f }}, making
            {{ G[1]:.3f }}.

            **Act.** Take the lower. The belief predicted for that move is the next prior.
        """,
        derivation=r"""
            Write the posterior as $(a, b, c)$, and the chances of warmth as $(1 - r, \tfrac12, r)$.
            Moving right gives the belief $(0, a, b + c)$, so warmth has probability
            $w = a/2 + (b + c)\,r$. The preferred probability is $p = 1 / (1 + e^{-k})$, for a
            preference of $k$. Then

            $$
            \begin{aligned}
            \q{risk}{\text{risk}} &= w \ln \frac{w}{p} + (1 - w) \ln \frac{1 - w}{1 - p} \\
            \q{ambiguity}{\text{ambiguity}} &= a \ln 2 + (b + c)\, h(r)
            \end{aligned}
            $$

            where $h(r) = -r \ln r - (1 - r)\ln(1 - r)$. For left, use the belief $(a + b, c, 0)$. A
            second move to the right turns any $(0, x, y)$ into $(0, 0, 1)$: the wall has done what
            the sense could not.
        """,
    ),
    things_to_try=[
        "Work out $G$ for the left move with a calculator, and check it against the figure.",
        "Start with a warm draught. How wrong is the first [[belief]], and does it matter?",
        "Set the [[preference]] to 0. The agent still leans one way: what is it after?",
    ],
)


def corridor(sense: float, preference: float) -> Model:
    """Three cells, two moves, and a feeling that is likelier to be warm near the stove."""
    warm = np.array([1 - sense, 0.5, sense])
    left = [[1, 1, 0], [0, 0, 1], [0, 0, 0]]  # [next cell, this cell]
    right = [[0, 0, 0], [1, 0, 0], [0, 1, 1]]
    return Model(
        A=[[1 - warm, warm]],
        B=[np.stack([left, right], axis=-1)],
        log_C=[[0, preference]],
        states={"cell": CELLS},
        outcomes={"feeling": FEELINGS},
        actions={"cell": MOVES},
    )


def waking_at_the_door(model: Model, felt: int) -> World:
    """The world gives the first feeling that you chose, and from then on draws its own."""
    opening = model.replace(A=[np.eye(2)[:, [felt] * 3]])
    return World(opening, start={"cell": "door"}, changes=[Change(step=1, A=model.A)])


def first_step_by_hand(A: Array, felt: int, wanted: float) -> tuple[Array, Array]:
    """For each move, the chance of warmth and G, with the sums that the derivation gives."""
    a, b, c = A[felt] / A[felt].sum()
    ahead = np.array([[a + b, c, 0], [0, a, b + c]])  # [move, cell]
    w = ahead @ A[1]
    risk = w * np.log(w / wanted) + (1 - w) * np.log((1 - w) / (1 - wanted))
    ambiguity = -ahead @ (A * np.log(A)).sum(axis=0)
    return w, risk + ambiguity


def plot_beliefs(episode: Run) -> Heatmap:
    return Heatmap(
        "Perceive: where am I?",
        f"The agent is really at: {', '.join(CELLS[s] for s in episode.states[:, 0])}.",
        values=episode.marginals[0],
        label="belief",
        rows=[f"{t}: {FEELINGS[o]}" for t, o in enumerate(episode.observations[:, 0])],
        columns=CELLS,
        row_title="time and feeling",
    )


def plot_plans(episode: Run) -> Bars:
    plans = episode.plans
    moves = [
        MOVES[u] + (" (a tie)" if best(MOVES, plan.G, lowest=True).tied else "")
        for u, plan in zip(episode.actions[:, 0], plans, strict=True)
    ]
    return Bars(
        "Plan: the shorter bar of each pair wins",
        f"At time 0, G is {plans[0].G[0]:.2f} for left and {plans[0].G[1]:.2f} for right. "
        f"The agent moves {', '.join(moves)}.",
        categories=[f"{t}: {move}" for t in range(len(plans)) for move in MOVES],
        series=[
            Series("risk", np.ravel([plan.risk for plan in plans]), "risk"),
            Series("ambiguity", np.ravel([plan.ambiguity for plan in plans]), "ambiguity"),
        ],
        axis=Axis("expected free energy (nats)"),
        stacked=True,
        horizontal=True,
    )


def plot_predictions(warmth: Array, wanted: float) -> Bars:
    return Bars(
        "What each first move would feel like",
        f"The chance of warmth is {warmth[0]:.0%} after left and {warmth[1]:.0%} after right. "
        f"The preferred chance is {wanted:.0%}.",
        categories=MOVES,
        series=[Series("predicted", warmth, "prediction")],
        rules=[Series("preferred", wanted, "preference")],
        axis=Axis("chance of warmth", (0, 1), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, felt = corridor(settings.sense, settings.preference), FEELINGS.index(settings.first)
    world = waking_at_the_door(model, felt)
    scenario = Scenario(model, world, steps=settings.steps, seed=int(rng.integers(2**31)))
    episode = scenario.run()
    beliefs, first = episode.marginals[0], episode.plans[0]

    wanted = 1 / (1 + np.exp(-settings.preference))
    warmth, G_by_hand = first_step_by_hand(model.A[0], felt, wanted)
    return Result(
        values={
            "likelihood": model.A[0][felt],
            "posterior": beliefs[0],
            "warmth": warmth,
            "wanted": wanted,
            "risk": first.risk,
            "ambiguity": first.ambiguity,
            "G": first.G,
            "G_by_hand": G_by_hand,
            "last_cell": CELLS[episode.states[-1, 0]],
            "last_belief": beliefs[-1],
        },
        figures=[plot_beliefs(episode), plot_plans(episode), plot_predictions(warmth, wanted)],
        scenario=scenario,
        labels=[
            Labels("cell", CELLS, of="likelihood, posterior, last_belief"),
            Labels("move", MOVES, of="warmth, risk, ambiguity, G, G_by_hand"),
        ],
    )
