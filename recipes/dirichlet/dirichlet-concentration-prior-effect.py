"""Two people think a coin is fair. One of them has reasons."""

import numpy as np

from cookbook import Agent, Model, PerAgent
from cookbook.engine.probability import Array, normalise
from cookbook.engine.special import log_beta
from cookbook.figures import Axis, Line, Plot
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
)

PEOPLE = ["novice", "veteran"]

recipe = Recipe(
    title="How firmly do you believe it?",
    question="Two people both give a coin even odds. Why does the same run of heads move one, "
    "and not the other?",
    chapter=7,
    level="beginner",
    minutes=5,
    tags=["learning", "book"],
    family="dirichlet",
    equations=["dirichlet-a", "filtering", "vfe"],
    spec=[
        Dial("firmness", "Veteran's counts for each side", 51, 1, 300, step=1, quantity="prior"),
        Dial("heads", "Heads in a row", 5, 1, 100, step=1, quantity="observation"),
        Fixed("novice", "Novice's counts for each side", 1),
    ],
    presets=[
        Preset("fifty", "Fifty heads", {"heads": 50}),
        Preset("green", "A veteran of two flips", {"firmness": 2}),
    ],
    prediction=Prediction(
        ask="Five heads take the novice to 86%. Show the veteran fifty heads in a row. Where does "
        "the veteran end?",
        options=["Still well short of 86%", "At about 86%", "Well beyond 86%"],
        preset="fifty",
        answer=lambda v: int(v.chance[1] > 0.8) + int(v.chance[1] > 0.92),
        because="""
            At {{ chance[1]:.0% }}. The fifty heads are simply pooled with the earlier heads and
            tails. You would suspect by now that the coin had been swapped, but this model holds
            that a coin never changes. [Forgetting](recipe:dirichlet-forget-then-relearn) is one
            cure.
        """,
    ),
    claims=[
        Law(
            "Each flip closes a share of the gap to what was seen: one over the total count.",
            lambda v, s: np.allclose(
                v.last_rate, 1 / (2 * np.array([s.novice, s.firmness]) + s.heads)
            ),
        ),
        Finding(
            "The veteran still puts the chance of heads below 55%.",
            lambda v, s: v.chance[1] < 0.55,
            fails_at="fifty",
        ),
        Finding(
            "The novice moves more than five times as far as the veteran.",
            lambda v, s: v.chance[0] - 0.5 > 5 * (v.chance[1] - 0.5),
            fails_at="green",
        ),
    ],
    explain=Explanations(
        kid="""
            Mix one spoonful of red paint with one of white, and you get pink. Mix fifty of red with
            fifty of white in a bucket, and you get just the same pink. Looking at the colour, you
            could never tell which was which.

            Now stir five spoonfuls of red into each. The little blob turns nearly red. The bucket
            hardly changes! An opinion has a colour, which is what you think, and also a size, which
            is how much you have seen. Big opinions change slowly.
        """,
        real_world="""
            A new café with five perfect reviews is probably not the best in town. Rating sites
            often deal with this by starting everyone with a batch of imaginary average reviews, so
            that it takes many real ones to reach the top. The size of that batch is a prior count.

            An insurer does the same when it blends a firm's own record of claims with that of the
            whole trade. Actuaries call the weight that the firm's record earns its credibility.
        """,
        equation=r"""
            There is one state, the coin, so $\mathbf a$ is just two numbers: the counts for heads
            and for tails. Each head adds 1 to the first, and the [[prediction]] is its share of the
            total.

            The novice starts at {{ novice }} each and the veteran at {{ firmness }} each, so both
            begin at a half. After the run they predict {{ chance[0]:.4f }} and {{ chance[1]:.4f }}.
            The last flip closed {{ last_rate[0]:.1% }} of the novice's gap to certainty, and
            {{ last_rate[1]:.1% }} of the veteran's. Nobody chose those learning rates.
        """,
        derivation=r"""
            Let the counts total $n$, of which a share $p$ are heads. A flip $o$, 1 for heads and 0
            for tails, makes the share

            $$
            p' = \frac{np + o}{n + 1} = \q{prediction}{p} + \frac{1}{n + 1}\,\q{error}{(o - p)}
            $$

            This is the delta rule of animal learning: move by a fraction of the
            [[error|prediction error]]. But the fraction is $1 / (n + 1)$, so it starts wherever the
            prior counts put it, and falls with experience.

            The variance of the belief about the coin's bias is $p\,(1 - p) / (n + 1)$, with the
            same denominator. To be uncertain and to learn quickly are one and the same thing.
        """,
    ),
    things_to_try=[
        "Double the veteran's counts, and double the heads. Why is the prediction unchanged?",
        "Give the veteran 10 counts a side. How many heads bring it to the novice's 86%?",
        "Add heads, and watch the second figure. Which curve narrows, and which mostly slides?",
    ],
)


def coin_model(novice: int, veteran: int) -> Model:
    """One state and two outcomes. The two people are one batch of agents."""
    prior = np.multiply.outer([novice, veteran], np.ones((2, 1)))  # [person, side, state]
    return Model(a=[PerAgent(prior)], outcomes={"flip": ["heads", "tails"]})


def see_heads(model: Model, heads: int) -> Array:
    """The counts, `[flips seen, person, side]`, over a run of heads."""
    agent = Agent(model)
    history = [agent.counts.a[0]]
    for _ in range(heads):
        agent.perceive(["heads"])
        history.append(agent.counts.a[0])
    return np.array(history)[..., 0]


def plot_predictions(chance: Array) -> Plot:
    return Plot(
        "Will the next flip be heads?",
        f"The novice ends at {chance[-1, 0]:.1%}, and the veteran at {chance[-1, 1]:.1%}.",
        x=Axis("heads seen"),
        y=Axis("predicted chance", (0.45, 1), percent=True),
        layers=[
            Line(name, range(len(chance)), chance[:, i], dots=len(chance) < 30)
            for i, name in enumerate(PEOPLE)
        ],
    )


def plot_beliefs(counts: Array) -> Plot:
    """The whole belief about the coin's bias, which is a Dirichlet with two sides."""
    bias = np.linspace(0.0025, 0.9975, 200)
    density = np.exp((counts - 1) @ np.log([bias, 1 - bias]) - log_beta(counts, 1)[:, None])
    return Plot(
        "What each believes about the coin",
        "Each prediction is the mean of one of these curves, as they stand after the run.",
        x=Axis("the coin's true chance of heads", (0, 1), percent=True),
        y=Axis("density"),
        layers=[Line(name, bias, density[i]) for i, name in enumerate(PEOPLE)],
    )


def run(settings: Settings) -> Result:
    model = coin_model(settings.novice, settings.firmness)
    counts = see_heads(model, settings.heads)
    chance = normalise(counts)[..., 0]
    return Result(
        values={
            "chance": chance[-1],
            "last_rate": (chance[-1] - chance[-2]) / (1 - chance[-2]),
        },
        figures=[plot_predictions(chance), plot_beliefs(counts[-1])],
        labels=[Labels("person", PEOPLE, of="chance, last_rate")],
    )
