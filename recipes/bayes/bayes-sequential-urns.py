"""Five urns and a handful of draws: today's posterior is tomorrow's prior."""

from math import comb

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import (
    Axis,
    Bars,
    Line,
    Plot,
    Points,
    Series,
)
from cookbook.recipe import (
    Choice,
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

RED_SHARES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
ORDERS = ["as drawn", "reds first", "blues first"]

recipe = Recipe(
    title="Five urns, one ball at a time",
    question="Evidence arrives in pieces. Does it matter when, or in what order, you take it in?",
    chapter=2,
    level="beginner",
    minutes=5,
    tags=["bayesian"],
    family="bayesian",
    equations=["bayes"],
    spec=[
        Dial("draws", "Balls drawn, and put back", 24, 1, 60, step=1, quantity="observation"),
        Dial("urn", "Their urn (5 is the reddest)", 4, 1, 5, step=1, quantity="truth"),
        Choice("order", "You are told of them", "as drawn", ORDERS),
    ],
    presets=[
        Preset("sorted", "All the reds first", {"order": "reds first"}),
        Preset("hasty", "Only two draws", {"draws": 2}),
        Preset("even", "The half-and-half urn", {"urn": 3, "draws": 60}),
    ],
    prediction=Prediction(
        ask="Draw just two balls from the urn that is 70% red. How often will that urn come out as"
        " your favourite?",
        options=["Never", "About one time in three", "More often than not"],
        preset="hasty",
        answer=lambda v: np.searchsorted([1e-9, 0.5], v.chance_right),
        because="""
            The chance is {{ chance_right:.0% }}. Two reds point to the reddest urn, two blues to
            the bluest, and one of each to the middle one. Two balls can say only three things, and
            there are five urns. The [[belief]] as a whole is still sound: it just has no business
            naming a winner yet.
        """,
    ),
    claims=[
        Law(
            "Updating after every ball gives the same belief as updating once, at the end.",
            lambda v, s: np.allclose(v.posterior, v.all_at_once),
        ),
        Law(
            "All three orders end at the same belief.",
            lambda v, s: np.allclose(v.by_order, v.posterior),
        ),
        Finding(
            "More often than not, this many draws make the true urn the favourite.",
            lambda v, s: v.chance_right > 0.5 + 1e-9,
            fails_at="hasty",
        ),
    ],
    explain=Explanations(
        kid="""
            Five jars hold red and blue sweets. One is nearly all blue, one is nearly all red, and
            the rest are in between. With your eyes shut you take a sweet from one jar, look at it,
            and drop it back. Red! Then another. Red again! Then a blue.

            Every sweet gives your guess a little shove, towards the red jars or the blue ones. Here
            is the good part: you never have to remember the sweets. Your guess has all the shoves
            in it already, and it ends in the same place whichever came first.
        """,
        real_world="""
            A factory tests parts from a machine that may be running well or badly. The day shift
            could hand the night shift every test record. It need only hand over its current odds:
            the night shift carries on from those, and reaches the verdict that a full audit would.

            This works only while the machine stays as it was. If it can break down at noon, late
            tests should count for more than early ones, and order matters again. That takes
            [a model in which the state can change](recipe:perception-belief-over-history).
        """,
        equation=r"""
            The hidden state $x$ is the urn, and $y_t$ is the colour of ball $t$. The [[likelihood]]
            of red is the urn's share of red. Each draw uses [Bayes' rule](equation:bayes) with the
            last [[posterior]] as its [[prior]]:

            $$
            \q{posterior}{P(x \mid y_{1:t})}
            \propto \q{likelihood}{P(y_t \mid x)}\,\q{prior}{P(x \mid y_{1:t-1})}
            $$

            With {{ reds }} red out of {{ draws }}, urn {{ urn }} has gone from 0.2 to
            {{ in_true_urn:.3f }}. Of all the handfuls of this size that it could give,
            {{ chance_right:.0% }} would make it the favourite.
        """,
        derivation=r"""
            Each ball goes back, so given the urn the draws are independent, and the likelihood of
            them all is a product. Split off its last factor:

            $$
            P(x \mid y_{1:t}) \propto P(x) \prod_{i=1}^{t} P(y_i \mid x)
            = \Big[P(x) \prod_{i=1}^{t-1} P(y_i \mid x)\Big] P(y_t \mid x)
            $$

            The bracket is the previous posterior, up to a constant that normalising removes. So
            one big update equals many small ones.

            For an urn whose share of red is $\theta$, the product is $\theta^r (1 - \theta)^{t-r}$,
            with $r$ the number of reds. The order has dropped out: the count is all that the draws
            have to say about the urn.
        """,
    ),
    things_to_try=[
        "Tell the blues first, and play the bars. How sure of the wrong urn do you get on the way?",
        "Draw 24 balls from urn 3, then from urn 5. Why is an urn at the end easier to name?",
        "Try other seeds until the favourite is wrong. Was the reasoning bad, or only the luck?",
    ],
)


def five_urns() -> tuple[Array, Array]:
    """The model: a flat prior, and A[colour, urn], where colour 0 is blue and 1 is red."""
    return np.full(5, 0.2), np.array([1 - RED_SHARES, RED_SHARES])


def every_handful(prior: Array, A: Array, draws: int, urn: int) -> tuple[Array, float]:
    """One update for a whole handful, for every number of reds that it could hold.

    Returns the posteriors, and the chance that a handful from `urn` makes that urn the favourite.
    """
    handfuls = np.array([A[1] ** reds * A[0] ** (draws - reds) for reds in range(draws + 1)])
    posteriors = bayes.posterior(prior, handfuls)
    chances = [float(comb(draws, reds)) for reds in range(draws + 1)] * handfuls[:, urn]
    return posteriors, chances @ (posteriors.argmax(axis=1) == urn)


def urns_figure(told: Array, beliefs: Array, urn: int, chance_right: float) -> Bars:
    return Bars(
        "Which urn is it?",
        f"With {told.sum()} red out of {len(told)}, belief in the true urn, which is "
        f"{RED_SHARES[urn]:.0%} red, is {beliefs[-1, urn]:.0%}. Handfuls of this size make it "
        f"the favourite {chance_right:.0%} of the time.",
        categories=[f"{share:.0%} red" for share in RED_SHARES],
        series=[Series("belief", beliefs, "belief")],
        axis=Axis("probability", (0, 1), percent=True),
        frames=["before any ball"]
        + [f"ball {t + 1}: {'red' if red else 'blue'}" for t, red in enumerate(told)],
    )


def orders_figure(paths: Array, at_once: float) -> Plot:
    """`paths[order, balls so far]` is the belief in the true urn."""
    balls = np.arange(paths.shape[1])
    return Plot(
        "Three orders, one destination",
        f"Whatever the order, belief in the true urn ends at {at_once:.0%}.",
        x=Axis("balls taken in"),
        y=Axis("belief in the true urn", (0, 1), percent=True),
        layers=[
            *(
                Line(name, balls, path, colour)
                for name, path, colour in zip(ORDERS, paths, (9, 4, 0), strict=True)
            ),
            Points("all at once", balls[-1], at_once, "truth", size=12),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    prior, A = five_urns()
    urn = settings.urn - 1
    balls = (rng.random(settings.draws) < RED_SHARES[urn]).astype(int)
    orders = np.array([balls, np.sort(balls)[::-1], np.sort(balls)])
    told, reds = orders[ORDERS.index(settings.order)], balls.sum()

    beliefs = bayes.update_in_turn(prior, A[told]).beliefs
    with untraced():
        every_order = bayes.update_in_turn(prior, A[orders]).beliefs
        at_once, chance_right = every_handful(prior, A, settings.draws, urn)

    return Result(
        values={
            "reds": reds,
            "posterior": beliefs[-1],
            "all_at_once": at_once[reds],
            "by_order": every_order[:, -1],
            "in_true_urn": beliefs[-1, urn],
            "chance_right": chance_right,
        },
        figures=[
            urns_figure(told, beliefs, urn, chance_right),
            orders_figure(every_order[..., urn], at_once[reds, urn]),
        ],
        labels=[
            Labels("order", ORDERS, of="by_order"),
            Labels(
                "urn",
                [f"{share:.0%} red" for share in RED_SHARES],
                of="prior, likelihood, posterior, all_at_once, by_order",
            ),
        ],
    )
