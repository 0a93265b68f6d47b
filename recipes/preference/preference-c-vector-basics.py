"""An apple or a lucky dip: which features of ln C change a choice."""

import numpy as np

from cookbook import Agent, Model, expected_free_energy
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Series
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
)

FOODS, OPTIONS = ["sprout", "apple", "cake"], ["fruit bowl", "lucky dip"]

recipe = Recipe(
    title="What the numbers in C mean",
    question="You must write down how much an agent likes each outcome. Which "
    "features of the numbers matter?",
    chapter=6,
    level="beginner",
    minutes=5,
    tags=["preference", "model-design"],
    family="efe",
    equations=["efe-matrix", "policy-prior", "efe", "policy-posterior"],
    spec=[
        Dial("cake", "Score for cake", 3.0, -4.0, 8.0, 0.1, "preference"),
        Dial("apple", "Score for an apple", 2.0, -4.0, 8.0, 0.1, "preference"),
        Dial("sprout", "Score for a sprout", -1.0, -4.0, 8.0, 0.1, "preference"),
        Dial("offset", "Added to every score", 0.0, -10.0, 10.0, 0.5),
    ],
    presets=[
        Preset("gloomy", "Subtract 10 from everything", {"offset": -10.0}),
        Preset("sweet", "Same order, sweeter tooth", {"cake": 8.0}),
        Preset("doubled", "Double every score", {"cake": 6.0, "apple": 4.0, "sprout": -2.0}),
    ],
    prediction=Prediction(
        ask="Double every score, so that their order and their ratios stay the same. What does the"
        " agent do?",
        options=[
            "It gambles more, for the bigger cake",
            "Just what it did before",
            "It takes the sure apple more often",
        ],
        preset="doubled",
        answer=lambda v: 1 + np.sign(round(v.choice[0] - 0.73, 2)),
        because="""
            It takes the apple {{ choice[0]:.0% }} of the time. Choice depends on the gaps between
            scores, and every gap has doubled. The scale has no zero, but it does have a unit: the
            nat.
        """,
    ),
    claims=[
        Law(
            "The log-odds of the apple are its score less the dip's "
            "average score, whatever is added.",
            lambda v, s: np.isclose(
                np.log(v.choice[0] / v.choice[1]), s.apple - (s.cake + s.sprout) / 2
            ),
        ),
        Law(
            "Leaving the scores unnormalised shifts every G by the same amount.",
            lambda v, s: np.ptp(v.G - v.G_unnormalised) < 1e-9,
        ),
        Finding(
            "The agent favours the sure apple, though it likes cake best.",
            lambda v, s: v.choice[0] > 0.5,
            fails_at="sweet",
        ),
    ],
    explain=Explanations(
        kid="""
            Put three foods on a ladder: sprouts low down, apples high up, cake one rung higher. You
            can have an apple, or a lucky dip that is cake or a sprout. Cake is only a little above
            apple, and sprout is a long way below, so you take the apple.

            Now carry the whole ladder down to the cellar. Everything is lower, but would you choose
            differently? Only the gaps between the rungs count.
        """,
        real_world="""
            A teacher who adds ten marks to every script changes nobody's rank, and water runs
            downhill in the same way whether heights are measured from the sea or from the kitchen
            floor.

            When you fit preferences to someone's choices, fix one outcome at 0 and estimate the
            rest from it. Leave them all free and the fit has a direction in which it can drift for
            ever, with no data able to stop it.
        """,
        equation=r"""
            The scores become the [[preference|preferred distribution]] $\q{preference}{\mathbf C}$
            through a softmax: {{ C[0]:.1% }} sprouts, {{ C[1]:.1% }} apples and {{ C[2]:.1% }}
            cake. A gap of 1 makes one outcome 2.7 times as probable as another, and a gap of 3
            makes it 20 times.

            The bowl has $G$ = {{ G[0]:.2f }} and the dip {{ G[1]:.2f }}, so the agent takes the
            apple with probability {{ choice[0]:.0% }}.
        """,
        derivation=r"""
            From scores $c_o$, the preferences are $C_o = e^{c_o} / \sum_j e^{c_j}$. Adding $k$ to
            each score multiplies top and bottom by $e^k$, and leaves $\mathbf C$ as it was.

            The dip's outcome is pure chance, so there is nothing to learn and $G$ is minus the
            expected log-preference. The normaliser is the same for both options:

            $$
            G_\text{dip} - G_\text{bowl}
            = \tfrac12 (c_\text{apple} - c_\text{sprout})
            - \tfrac12 (c_\text{cake} - c_\text{apple})
            $$

            Only differences appear. Their sizes matter as well as their signs, so a ranking of the
            outcomes is not enough to fix the choice.
        """,
    ),
    things_to_try=[
        "Drag the offset from end to end. Which bars move, and which do not?",
        "Subtract 10 from everything. Every outcome is now negative, so why is none a punishment?",
        "Find the score for cake that makes the choice a toss-up.",
    ],
)


def snack_model(scores: Array) -> Model:
    """The bowl always gives an apple. The dip gives a sprout or cake, with equal chances."""
    return Model(
        A=[[[0, 0.5], [1, 0], [0, 0.5]]],  # [food, option]
        B=[np.eye(2)[:, None].repeat(2, axis=1)],
        log_C=[scores],
        states={"option": OPTIONS},
        outcomes={"food": FOODS},
        actions={"option": OPTIONS},
    )


def plot_scores(scores: Array, log_C: Array) -> Bars:
    shift, (sprout, apple, cake) = log_C[0] - scores[0], np.exp(log_C)
    return Bars(
        "What you write, and what the agent keeps",
        f"Normalising {'raises' if shift > 0 else 'lowers'} every score by {abs(shift):.2f}. "
        f"As chances, C is {sprout:.0%} sprout, {apple:.0%} apple and {cake:.0%} cake.",
        categories=FOODS,
        series=[Series("your score", scores, "reference"), Series("ln C", log_C, "preference")],
        axis=Axis("nats"),
    )


def plot_choice(choice: Array) -> Bars:
    return Bars(
        "The choice",
        f"The agent takes the apple with probability {choice[0]:.0%}.",
        categories=["sure apple", "cake or sprout"],
        series=[Series("choice", choice, "policy")],
        axis=Axis("probability", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    scores = np.array([settings.sprout, settings.apple, settings.cake]) + settings.offset
    model = snack_model(scores)
    plan = Agent(model).plan()
    return Result(
        values={
            "C": model.C[0],
            "G": plan.G,
            "G_unnormalised": expected_free_energy(model.A[0], scores, np.eye(2)).G,
            "choice": plan.posterior,
        },
        figures=[plot_scores(scores, model.log_C[0]), plot_choice(plan.posterior)],
        labels=[
            Labels("food", FOODS, of="C"),
            Labels("option", OPTIONS, of="G, G_unnormalised, choice"),
        ],
    )
