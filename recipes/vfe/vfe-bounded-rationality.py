"""Put a price on changing your mind, and Bayes' rule becomes one point on a frontier."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Points, Series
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

FAULTS = ["flat battery", "no fuel", "broken starter"]
PRIOR = np.array([0.75, 0.2, 0.05])

recipe = Recipe(
    title="When thinking has a price",
    question="If changing your mind takes effort, how far should the evidence move you?",
    chapter=10,
    level="advanced",
    minutes=7,
    tags=["free-energy", "approximation"],
    family="vfe",
    equations=["bounded-rationality", "vfe", "bayes"],
    spec=[
        Dial("price", "Price of complexity", 2.5, 0.1, 20.0, 0.1, quantity="complexity", log=True),
        Dial("ratio", "Clue's odds, starter to battery", 40.0, 1.0, 90.0, 1.0, "likelihood"),
    ],
    presets=[
        Preset("bayes", "The Bayesian price", {"price": 1.0}),
        Preset("free", "Thought is nearly free", {"price": 0.1}),
        Preset("tired", "Exhausted", {"price": 20.0}),
    ],
    prediction=Prediction(
        ask="Make changing your mind nearly free. What does the belief become?",
        options=["The prior", "The Bayesian posterior", "Certainty in whatever fits the clue best"],
        preset="free",
        answer=lambda v: np.argmin(
            [np.abs(v.belief - other).sum() for other in (PRIOR, v.posterior, [0, 0, 1])]
        ),
        because="""
            The starter gets {{ belief[2]:.0% }}, where Bayes' rule gives it {{ posterior[2]:.0% }}.
            The price of [[complexity]] is the only thing that ties a belief to the prior. Without
            it you jump to conclusions, and forget how rare broken starters are.
        """,
    ),
    claims=[
        Law(
            "No rival belief is both more accurate and less complex.",
            lambda v, s: v.rivals_better_at_both == 0,
        ),
        Law(
            "No price gives a lower free energy than a price of 1, which is Bayes' rule.",
            lambda v, s: v.surprise - 1e-9 <= v.F,
        ),
        Finding(
            "You stay with the usual suspect, where a Bayesian would switch.",
            lambda v, s: v.belief[0] > max(v.belief[1:]) and v.posterior[0] < max(v.posterior[1:]),
            fails_at="bayes",
        ),
    ],
    explain=Explanations(
        kid="""
            You have built a huge toy castle, and then you notice that it doesn't quite match the
            picture on the box. Moving a few bricks fixes the worst part. Moving a few more fixes a
            little more. To match it perfectly, you would have to pull half of it down.

            How much do you rebuild? On a rainy Saturday, lots. Five minutes before bed, hardly any.
            Ideas are like castles. Changing them is work, so a sensible person makes the changes
            that help most, and stops when the next one isn't worth the bother.
        """,
        real_world="""
            Shown a run of coloured balls from one of two bags, people usually shift their odds in
            the right direction, but less far than Bayes' rule would. Psychologists call this
            conservatism. A price above 1 is one way to describe it, as thrift and not as error.

            Engineers set the same price on purpose. Compressing a photograph trades faithfulness
            against bits, and the quality slider picks a point on a frontier much like this one.
        """,
        equation=r"""
            A car will not start, and gives a single click. The belief minimises
            $\lambda \times \q{complexity}{\text{complexity}} - \q{accuracy}{\text{accuracy}}$, with
            the price $\lambda$ at {{ price:.1f }}.

            It spends {{ complexity:.2f }} nats of [[complexity]] to reach an [[accuracy]] of
            {{ accuracy:.2f }}. Keeping the [[prior]] would cost nothing, for an accuracy of
            {{ accuracy_of_prior:.2f }}. The starter gets {{ belief[2]:.0% }}, against a
            [[posterior]] of {{ posterior[2]:.0% }}.
        """,
        derivation=r"""
            Divide the cost by $\lambda$, which does not move its minimum:

            $$
            \q{complexity}{D_{KL}[Q(x) \,\Vert\, P(x)]}
            - \mathbb E_Q\big[\ln P(y \mid x)^{1/\lambda}\big]
            $$

            This is an ordinary [free energy](equation:vfe), for a likelihood raised to the power
            $1/\lambda$. So its minimum is that model's posterior,
            $Q(x) \propto P(x)\,P(y \mid x)^{1/\lambda}$. At a price of 2, you need to see a clue
            twice to be moved as far as a Bayesian is by seeing it once.

            A rival with more accuracy and less complexity would cost less at any price, so none
            exists. And at the optimum a small change leaves the cost level, so the frontier's slope
            there is $\lambda$: the last nat of effort earns exactly its price.
        """,
    ),
    things_to_try=[
        "Slide the price from high to low. Where does a little effort buy the most accuracy?",
        "Find the price at which the starter overtakes the battery.",
        "At a price of 2.5, can any strength of clue on the dial change your favourite?",
    ],
)


def chance_of_click(ratio: float) -> Array:
    """The model's likelihood: the chance of the clue, for each fault."""
    return 0.9 * ratio ** np.array([-1, -0.8, 0])


def rival_beliefs() -> Array:
    """Every way to share 16 counters among the three faults."""
    return np.array([(a, b, 16 - a - b) for a in range(17) for b in range(17 - a)]) / 16


def frontier_figure(
    click: Array, mine: bayes.FreeEnergy, bayesian: bayes.FreeEnergy, rivals: bayes.FreeEnergy
) -> Plot:
    """The frontier is made of the best belief at every price."""
    with untraced():
        thrifty = bayes.thrifty_belief(PRIOR, click, np.geomspace(0.05, 200, 80))
        frontier = bayes.free_energy(thrifty, PRIOR, click)
    return Plot(
        "What effort can buy",
        f"At this price you spend {mine.complexity:.2f} nats; "
        f"a Bayesian spends {bayesian.complexity:.2f}.",
        x=Axis("complexity, nats", (0, 3.1)),
        y=Axis("accuracy, nats", (-4.7, 0)),
        layers=[
            Points("rivals", rivals.complexity, rivals.accuracy, "reference", size=4),
            Line("frontier", frontier.complexity, frontier.accuracy, "accuracy"),
            Points("Bayes", bayesian.complexity, bayesian.accuracy, "truth", size=12),
            Points("you", mine.complexity, mine.accuracy, "belief", size=15),
        ],
    )


def faults_figure(belief: Array, posterior: Array) -> Bars:
    return Bars(
        "Why won't the car start?",
        f"The starter's prior is {PRIOR[2]:.0%}. After the click you give it {belief[2]:.0%}, "
        f"and Bayes' rule gives it {posterior[2]:.0%}.",
        categories=FAULTS,
        series=[
            Series("prior", PRIOR, "prior"),
            Series("you", belief, "belief"),
            Series("Bayes", posterior, "truth"),
        ],
        axis=Axis("probability", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    click = chance_of_click(settings.ratio)

    belief = bayes.thrifty_belief(PRIOR, click, settings.price)
    mine = bayes.free_energy(belief, PRIOR, click)

    with untraced():
        posterior = bayes.posterior(PRIOR, click)
        bayesian = bayes.free_energy(posterior, PRIOR, click)
        rivals = bayes.free_energy(rival_beliefs(), PRIOR, click)

    better = (rivals.accuracy > mine.accuracy + 1e-9) & (rivals.complexity < mine.complexity - 1e-9)
    return Result(
        values={
            "belief": belief,
            "posterior": posterior,
            "complexity": mine.complexity,
            "accuracy": mine.accuracy,
            "accuracy_of_prior": PRIOR @ np.log(click),
            "F": mine.F,
            "surprise": bayesian.F,
            "rivals_better_at_both": better.sum(),
        },
        figures=[frontier_figure(click, mine, bayesian, rivals), faults_figure(belief, posterior)],
        labels=[Labels("fault", FAULTS, of="prior, likelihood, belief, posterior")],
    )
