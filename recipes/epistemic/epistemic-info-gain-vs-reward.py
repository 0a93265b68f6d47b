"""The price of curiosity, measured and then derived."""

import numpy as np

from cookbook import Agent, Model, PerAgent
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Band, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

PREFERENCES = np.linspace(0, 4, 401)  # for the snack, among the agents that measure the price

recipe = Recipe(
    title="The price of a secret",
    question="How much must an agent want a snack before it passes up the chance to learn?",
    chapter=7,
    level="intermediate",
    minutes=6,
    tags=["planning", "epistemic", "preference"],
    family="efe",
    equations=["epistemic-pragmatic", "information-gain", "efe", "policy-posterior"],
    spec=[
        Dial("preference", "Preference for the snack", 0.8, 0.0, 4.0, 0.05, "preference"),
        Dial("boxes", "Boxes that may hold the ring", 4, 2, 16, 1),
        Dial("clarity", "Chance that a peek works", 1.0, 0.0, 1.0, quantity="likelihood"),
        Fixed("gamma", "Precision of policies", 8),
    ],
    presets=[
        Preset("hungry", "Hungry", {"preference": 2.0}),
        Preset("sixteen", "Sixteen boxes", {"boxes": 16}),
        Preset("murky", "A murky peephole", {"clarity": 0.5}),
        Preset("blurry", "Sixteen boxes, and murky", {"boxes": 16, "clarity": 0.5}),
    ],
    prediction=Prediction(
        ask="There are four times as many boxes, but a peek now works only half of the time. What "
        "happens to the price of a peek?",
        options=["It stays the same", "It doubles", "It halves"],
        preset="blurry",
        answer=lambda v: np.abs(v.measured / np.log(4) - np.array([1, 2, 0.5])).argmin(),
        because="""
            The switch still comes at {{ measured:.2f }} nats. Information grows with the logarithm
            of the number of possibilities: four boxes take two yes-or-no questions, and sixteen
            take only four. Half of the time you get those four answers, and half of the time none.
        """,
    ),
    claims=[
        Law(
            "The agents switch within 0.01 nats of where the formula says.",
            lambda v, s: abs(v.measured - v.formula) <= 0.01 + 1e-9,
        ),
        Law(
            "The log-odds of peeking are γ times the gap between that price and the preference.",
            lambda v, s: np.isclose(
                v.peeks, 1 / (1 + np.exp(s.gamma * (s.preference - v.formula)))
            ),
        ),
        Finding(
            "The agent would rather peek than eat.", lambda v, s: v.peeks > 0.5, fails_at="hungry"
        ),
    ],
    explain=Explanations(
        kid="""
            There is time for one thing before bed. You can peek through the keyhole and see which
            box your present is in, or you can have a biscuit. Peeking won't get you the present any
            sooner. You would just love to know.

            For half a stale biscuit, you'd peek. For a warm chocolate one, perhaps not. Somewhere
            in between is a biscuit that makes it a tie, and that biscuit measures exactly how
            curious you are.
        """,
        real_world="""
            Experimenters put a price on curiosity in just this way. They offer an animal or a
            person early news of a reward that the news cannot change, and shrink the payment that
            comes with it until the two options are chosen equally often.

            For a modeller the lesson is about units. Log-preferences are in nats, as information
            is. Writing 10 where you might have written 1 decides whether your agent explores.
        """,
        equation=r"""
            Peeking has an [[information_gain]] of {{ formula:.2f }} nats. Eating has none, but its
            [[pragmatic_value]] is higher by {{ preference:.2f }}. $G$ subtracts both, with no
            weight to tune, and the agent peeks with probability {{ peeks:.0%}}.

            To measure the price, 401 agents are each given a different [[preference]]. The first to
            find eating at least as good as peeking has {{ measured:.2f }}.
        """,
        derivation=r"""
            The ring is in one of $n$ boxes, so the belief has entropy $\ln n$. With probability $k$
            a peek shows the box and leaves no doubt. Otherwise it shows a blur and changes nothing.
            The expected fall in entropy is $k \ln n$.

            The snack has log-preference $c$ above every other outcome. The constant that
            normalises the preferences is common to both moves, so

            $$
            G_\text{eat} - G_\text{peek} = \q{information_gain}{k \ln n} - \q{pragmatic_value}{c}
            $$

            Exploring stops at $c = k \ln n$. The precision $\gamma$ multiplies this difference, so
            it sets how sharp the switch is but cannot move it.
        """,
    ),
    things_to_try=[
        "Go from 2 boxes to 4, to 8 and to 16. What does each doubling add to the price?",
        "Set the [[preference]] to 3. Can any setting of the other dials tempt the agent to peek?",
        (
            "Here the secret is of no use. See [a tree "
            "search](recipe:sophisticated-plan-tree-search) for one that is."
        ),
    ],
)


def peek_or_eat(boxes: int, clarity: float, preference: float) -> Model:
    """A peek shows the ring's box, or else a blur. Eating shows only the snack."""
    A = np.zeros((boxes + 2, 2, boxes))  # [a box, a blur or a snack; peek or eat; the ring's box]
    A[:boxes, 0] = clarity * np.eye(boxes)
    A[boxes, 0] = 1 - clarity
    A[boxes + 1, 1] = 1
    snack = np.eye(boxes + 2)[-1]
    return Model(A=[A], B=[np.eye(2)[:, None].repeat(2, axis=1), None], log_C=[preference * snack])


def chances_of_peeking(model: Model, gamma: float) -> Array:
    """Offer the same choice to an agent with each of the `PREFERENCES`."""
    snack = np.eye(len(model.A[0]))[-1]
    with untraced():
        crowd = model.replace(log_C=[PerAgent(PREFERENCES[:, None] * snack)])
        return Agent(crowd, gamma=gamma).plan().posterior[:, 0]


def plot_switch(peeking: Array, measured: float, formula: float, yours: Points) -> Plot:
    return Plot(
        "Where peeking stops",
        f"The agents switch at {measured:.2f} nats, and the formula gives {formula:.2f}.",
        x=Axis("preference for the snack (nats)", (0, 4)),
        y=Axis("probability of peeking", (0, 1), percent=True),
        layers=[
            Line("401 agents", PREFERENCES, peeking, "policy"),
            Rule("formula", x=formula, colour="information_gain"),
            yours,
        ],
    )


def plot_prices(settings: Settings, formula: float) -> Plot:
    sizes = np.arange(2, 17)
    prices = settings.clarity * np.log(sizes)
    side = ["on", "above", "below"][int(np.sign(round(settings.preference - formula, 9)))]
    return Plot(
        "The price of each secret",
        f"Below the curve, an agent would rather peek than eat. Yours is {side} the curve.",
        x=Axis("boxes", (2, 16)),
        y=Axis("preference for the snack (nats)", (0, 4)),
        layers=[
            Band("peeks", sizes, 0 * prices, prices, "information_gain"),
            Line("peeks", sizes, prices, "information_gain"),
            Points("your agent", settings.boxes, settings.preference, "preference", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    model = peek_or_eat(settings.boxes, settings.clarity, settings.preference)
    peeks = Agent(model, gamma=settings.gamma).plan().posterior[0]

    # Find the price of a peek twice: from where the agents switch, and by the formula.
    peeking = chances_of_peeking(model, settings.gamma)
    measured = PREFERENCES[np.argmax(peeking <= 0.5 + 1e-9)]
    formula = settings.clarity * np.log(settings.boxes)

    yours = Points("your agent", settings.preference, peeks, "preference", size=13)
    return Result(
        values={"peeks": peeks, "measured": measured, "formula": formula},
        figures=[plot_switch(peeking, measured, formula, yours), plot_prices(settings, formula)],
    )
