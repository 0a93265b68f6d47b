"""Two ways to improve at a task, and how to tell them apart."""

import numpy as np

from cookbook import Agent, Model, PerAgent, temper
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Points, Rule, Series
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
from cookbook.worlds import Scenario

SIDES, ANIMALS = ["left", "right"], ["baseline", "hungrier", "sharper"]
BOOSTS = np.linspace(1, 10, 37)  # along the second figure; the first is no boost at all

recipe = Recipe(
    title="Wanting more, seeing better",
    question="An animal gets better at a task. Is it trying harder, or seeing more clearly?",
    chapter=5,
    level="intermediate",
    minutes=8,
    tags=["preference", "precision", "neuroscience"],
    family="pomdp",
    equations=["precision", "policy-prior", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("boost", "Multiply hunger or precision by", 4.0, 1.0, 10.0, 0.1, "precision"),
        Dial(
            "reliability",
            "Baseline reliability of the cue",
            0.65,
            0.55,
            0.95,
            quantity="likelihood",
        ),
        Dial("preference", "Baseline preference for food", 2.0, 0.1, 6.0, 0.1, "preference"),
    ],
    presets=[
        Preset("starving", "Ten times as much", {"boost": 10.0}),
        Preset(
            "clear", "An obvious cue, a mild appetite", {"reliability": 0.95, "preference": 0.5}
        ),
        Preset("none", "No boost", {"boost": 1.0}),
    ],
    prediction=Prediction(
        ask="The cue is right 95% of the time, and the animal is not very hungry. Which does more "
        "for its score: four times the hunger, or four times the precision?",
        options=["The precision, as before", "The hunger", "They do equally well"],
        preset="clear",
        answer=lambda v: [2, 1, 0][int(np.sign(round(v.wins[1] - v.wins[2], 2)))],
        because="""
            Hunger takes its wins from {{ wins[0]:.0% }} to {{ wins[1]:.0% }}, and [[precision]]
            only to {{ wins[2]:.0% }}. This animal already knew where the food was, and could hardly
            be bothered to go there. Sharper eyes only tell it what it knew.
        """,
    ),
    claims=[
        Law(
            "Hunger leaves confidence where it was.",
            lambda v, s: np.allclose(v.confidence[:2], s.reliability),
        ),
        Law(
            "The log-odds of following the cue are the preference times (2 × confidence − 1).",
            lambda v, s: np.allclose(
                v.follows,
                1
                / (1 + np.exp(-s.preference * np.array([1, s.boost, 1]) * (2 * v.confidence - 1))),
            ),
        ),
        Finding(
            "The sharper animal wins more often than the hungrier one.",
            lambda v, s: v.wins[2] > v.wins[1] + 1e-9,
            fails_at="clear",
        ),
        Finding(
            "Yet the hungrier one follows the cue more faithfully.",
            lambda v, s: v.follows[1] > v.follows[2] + 1e-9,
            fails_at="none",
        ),
    ],
    explain=Explanations(
        kid="""
            You keep getting the sums on the board wrong. Your dad offers you a pound for each right
            answer. You stop doodling and try really hard, and you do a little better. But from the
            back row, the threes still look like eights.

            Then you get glasses. No prize could have done that! Of course, if you could see the
            board all along and were only doodling, the pound is what works.
        """,
        real_world="""
            A drug improves a rat's score on a visual task. Did it sharpen perception, or raise
            motivation? The book links sensory precision to acetylcholine and the firmness of choice
            to dopamine, so the answer points to different chemistry.

            The score alone cannot say. Experimenters vary the difficulty: errors on the easiest
            trials betray a lack of effort, while errors that remain at high stakes betray the
            limits of the senses.
        """,
        equation=r"""
            The hungrier animal has its log-[[preference]] multiplied by {{ boost:.1f }}. That
            enters only $G$, after perception is over. The sharper one has the [[precision]] $\zeta$
            of its [[likelihood]] multiplied instead, in its eyes and in its model of them.

            Confidence after the cue is {{ confidence[1]:.0% }} for the first and
            {{ confidence[2]:.0% }} for the second. They win {{ wins[1]:.0% }} and {{ wins[2]:.0% }}
            of the time, from a baseline of {{ wins[0]:.0% }}.
        """,
        derivation=r"""
            Precision raises each column of $\mathbf A$ to the power $\zeta$ and renormalises, so a
            cue of reliability $r$ comes to have $q = r^\zeta / (r^\zeta + (1 - r)^\zeta)$. From an
            even prior, $q$ is also the confidence in the cued side.

            Either door reveals the same amount, so only the food, worth $c$, separates them. The
            animal follows the cue with probability $f = 1 / (1 + e^{-c(2q - 1)})$, and wins with

            $$
            qf + (1 - q)(1 - f)
            = \tfrac12 + \tfrac12 \q{precision}{(2q - 1)}\,\q{preference}{(2f - 1)}
            $$

            As $c$ grows, $f \to 1$ and this stops at $q$. As $\zeta$ grows, $q \to 1$ and it stops
            at $1 / (1 + e^{-c})$. Each remedy runs into a ceiling that the other sets.
        """,
    ),
    things_to_try=[
        "Make the animal ten times as hungry. It nearly always follows the cue, so why does it "
        "still lose so often?",
        (
            "Find settings at which the two animals win equally often. "
            "Which bars still tell them apart?"
        ),
        "Raise the baseline [[preference]] to 6. What happens to the sharper animal's ceiling?",
    ],
)


def task(cue: Array, preference: Array) -> Model:
    """An animal for each `cue[animal, sign, food's side]` and `preference[animal]`, or just one."""
    sight = np.zeros((*preference.shape, 4, 3, 2))  # [sight, place, food's side]
    sight[..., :2, 2, :] = cue
    sight[..., 2:, :2, :] = [np.eye(2), 1 - np.eye(2)]
    scores = preference[..., None] * [0, 0, 1, 0]
    return Model(
        A=[PerAgent(sight) if preference.ndim else sight],
        B=[np.eye(3)[:, None, :2].repeat(3, axis=1), None],
        log_C=[PerAgent(scores) if preference.ndim else scores],
        D=[[0, 0, 1], None],
        states={"place": [*SIDES, "start"], "food": SIDES},
        outcomes={"sight": ["cue: left", "cue: right", "food", "empty"]},
        actions={"place": SIDES},
    )


def show_one_cue(cue: Array, preference: float, boosts: Array) -> Array:
    """`[confidence, following or winning; hungrier or sharper animal; boost]`, as chances."""
    hunger, zeta = np.append(boosts, boosts**0), np.append(boosts**0, boosts)
    with untraced():
        animals = Agent(task(temper(cue, zeta[:, None, None], axis=1), preference * hunger))
        confidence = animals.perceive(np.zeros((len(zeta), 1), dtype=int))["food"][:, 0]
        follows = animals.plan().posterior[:, 0]
    wins = confidence * follows + (1 - confidence) * (1 - follows)
    return np.reshape([confidence, follows, wins], (3, 2, -1))


def plot_signatures(measures: Array) -> Bars:
    baseline, hungrier, sharper = measures[2]
    colours = ["reference", "preference", "likelihood"]
    return Bars(
        "Two signatures",
        f"The baseline animal wins {baseline:.0%} of the time, the hungrier one {hungrier:.0%} "
        f"and the sharper one {sharper:.0%}.",
        categories=["confidence", "follows the cue", "wins"],
        series=[Series(name, measures[:, i], colours[i]) for i, name in enumerate(ANIMALS)],
        axis=Axis("probability", (0, 1), percent=True),
    )


def plot_ceilings(wins: Array, settings: Settings) -> Plot:
    ceilings = [settings.reliability, 1 / (1 + np.exp(-settings.preference))]
    return Plot(
        "Two ceilings",
        f"However large the boost, the hungrier animal wins at most {ceilings[0]:.1%} of the "
        f"time, and the sharper one at most {ceilings[1]:.1%}.",
        x=Axis("boost", (1, 10)),
        y=Axis("wins", (0.5, 1), percent=True),
        layers=[
            Line("hungrier", BOOSTS, wins[0, :-1], "preference"),
            Line("sharper", BOOSTS, wins[1, :-1], "likelihood"),
            Rule("ceilings", y=ceilings),
            Points("your boost", [settings.boost] * 2, wins[:, -1], "truth", size=10),
        ],
    )


def run(settings: Settings) -> Result:
    r, preference = settings.reliability, settings.preference
    cue = np.array([[r, 1 - r], [1 - r, r]])
    scenario = Scenario(task(cue, np.array(preference)), agent={"select": "sample"}, steps=1)
    scenario.run()  # one trial of the baseline animal, for the trace

    boosted = show_one_cue(cue, preference, np.append(BOOSTS, settings.boost))
    measures = np.column_stack([boosted[:, 0, 0], boosted[:, :, -1]])  # [measure, one of ANIMALS]
    return Result(
        values={"confidence": measures[0], "follows": measures[1], "wins": measures[2]},
        figures=[plot_signatures(measures), plot_ceilings(boosted[2], settings)],
        scenario=scenario,
        labels=[Labels("animal", ANIMALS, of="confidence, follows, wins")],
    )
