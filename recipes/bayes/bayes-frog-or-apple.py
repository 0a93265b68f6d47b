"""The book's first example (section 2.2): something in the grass jumps."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Points, Series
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

recipe = Recipe(
    title="Frog or apple?",
    question="You took it for an apple, and then it jumped. What should you think now?",
    chapter=2,
    level="beginner",
    minutes=4,
    tags=["bayesian", "surprise", "book"],
    family="bayesian",
    equations=["bayes", "surprise", "bayesian-surprise"],
    spec=[
        Dial("prior", "Prior that it is a frog", 0.1, 0.0, 1.0, quantity="prior"),
        Dial("frog_jumps", "Chance that a frog jumps", 0.81, 0.01, 0.99, quantity="likelihood"),
        Dial("apple_jumps", "Chance that an apple jumps", 0.01, 0.01, 0.99, quantity="likelihood"),
        Choice("seen", "The thing", "jumps", ["jumps", "sits still"], quantity="observation"),
    ],
    presets=[
        Preset("still", "It sits still", {"seen": "sits still"}),
        Preset("certain", "Certain of an apple", {"prior": 0.0}),
        Preset("lorry", "On a bumpy lorry", {"apple_jumps": 0.6}),
    ],
    prediction=Prediction(
        ask="A jump takes the frog from 10% to 90%. Suppose that the thing sits still instead. "
        "Where does the frog end up?",
        options=["Ruled out", "At about 2%", "Still at 10%, since nothing happened"],
        preset="still",
        answer=lambda v: np.searchsorted([0.001, 0.09], v.posterior[0]),
        because="""
            Sitting still is an observation too. Apples do it {{ likelihood[1]:.0% }} of the time
            and frogs {{ likelihood[0]:.0% }}, so the frog falls to {{ posterior[0]:.1% }}. You
            expected as much, and the [[surprise]] is only {{ surprise:.2f }} nats.
        """,
    ),
    claims=[
        Finding(
            "The numbers are the book's: 90% frog, surprise 2.4 and Bayesian surprise 1.8.",
            lambda v, s: (
                abs(v.posterior[0] - 0.9) < 0.005
                and np.allclose([v.surprise, v.bayesian_surprise], [2.4, 1.8], rtol=0, atol=0.05)
            ),
            fails_at="still",
        ),
        Finding(
            "One observation turns the underdog into the favourite.",
            lambda v, s: (s.prior - 0.5) * (v.posterior[0] - 0.5) < -1e-9,
            fails_at="lorry",
        ),
        Law(
            "Averaged over jumping and sitting still, the posterior is the prior.",
            lambda v, s: np.isclose(v.expected_posterior, s.prior),
        ),
    ],
    explain=Explanations(
        kid="""
            There is a round green thing under the apple tree. It's probably an apple: most round
            green things here are. Then it jumps.

            Imagine a hundred green things in the grass, ninety apples and ten frogs. Watch them all
            for a moment. About eight frogs hop, and one apple gets kicked by a rabbit. So nine
            things moved, and eight of those were frogs. Frogs are rare in the garden, but they are
            not rare among things that jump!
        """,
        real_world="""
            A radar operator sees a blip where there are usually only birds. Then it turns out to be
            moving at 300 knots. Birds are common, but fast birds are so much rarer than aircraft
            that one measurement settles it.

            Seeing works like this all day. The eye reports effects, such as colour and movement,
            and you need causes. Knowing how causes produce effects, and which causes are common,
            lets you run the story backwards.
        """,
        equation=r"""
            Multiply [[prior]] by [[likelihood]] for each cause: {{ joint[0]:.3f }} for the frog and
            {{ joint[1]:.3f }} for the apple. Three numbers follow.

            - The sum, {{ evidence:.3f }}, is the [[evidence]] $\q{evidence}{P(y)}$. Minus its log
              is the [[surprise]], {{ surprise:.2f }} nats.
            - The frog's share of that sum is its [[posterior]], {{ posterior[0]:.3f }}.
            - The divergence of the posterior from the prior is the [[bayesian_surprise]],
              {{ bayesian_surprise:.2f }} nats.

            The first judges the model, the second answers the question, and the third measures
            what was learned.
        """,
        derivation=r"""
            A generative model is a table of joint probabilities, $P(x, y) = P(x)\,P(y \mid x)$,
            with a row for each observation and a column for each cause. Observing $y$ strikes out
            every row but one. The row that is left sums to $P(y)$, so dividing by $P(y)$ makes it a
            distribution again: the posterior.

            Before looking, you can ask what you expect to believe afterwards:

            $$
            \sum_y \q{evidence}{P(y)}\,\q{posterior}{P(x \mid y)} = \sum_y P(x, y) = \q{prior}{P(x)}
            $$

            You expect to believe what you believe now. So if a rare jump would move you a long way
            towards the frog, then sitting still, which is common, must move you a little way back.
        """,
    ),
    things_to_try=[
        "Be certain that it is an apple. Which kind of surprise is at its largest, and which is 0?",
        "Find the [[prior]] at which a jump teaches you most. Why is it not 50%?",
        "Make apples as jumpy as frogs. What is left of the [[bayesian_surprise]]?",
    ],
)


def garden(settings: Settings) -> tuple[Array, Array]:
    """The model: the prior on a frog or an apple, and A[observation, thing].

    The rows of A are jumping and sitting still.
    """
    jumps = np.array([settings.frog_jumps, settings.apple_jumps])
    return np.array([settings.prior, 1 - settings.prior]), np.array([jumps, 1 - jumps])


def update_figure(seen: str, prior: Array, likelihood: Array, posterior: Array) -> Bars:
    return Bars(
        f"It {seen}",
        f"Belief in the frog goes from {prior[0]:.0%} to {posterior[0]:.0%}.",
        categories=["frog", "apple"],
        series=[
            Series("prior", prior, "prior"),
            Series("likelihood", likelihood, "likelihood"),
            Series("posterior", posterior, "posterior"),
        ],
        axis=Axis("probability", (0, 1), percent=True),
    )


def surprise_figure(prior: Array, likelihood: Array, surprise: Array, learned: Array) -> Plot:
    """Both kinds of surprise at this observation, from every prior."""
    frog = np.linspace(0, 1, 201)
    priors = np.stack([frog, 1 - frog], axis=-1)
    with untraced():
        surprises = bayes.surprise(priors, likelihood)
        lessons = bayes.bayesian_surprise(priors, likelihood)
    return Plot(
        "How startling, and how instructive?",
        f"From your prior, the surprise is {surprise:.2f} nats "
        f"and the Bayesian surprise {learned:.2f}.",
        x=Axis("prior that it is a frog", (0, 1), percent=True),
        y=Axis("nats", (0, 5)),
        layers=[
            Line("surprise", frog, surprises, "surprise"),
            Line("Bayesian surprise", frog, lessons, "bayesian_surprise"),
            Points("your prior", [prior[0]] * 2, [surprise, learned], "prior", size=12),
        ],
    )


def run(settings: Settings) -> Result:
    prior, A = garden(settings)
    likelihood = A[["jumps", "sits still"].index(settings.seen)]

    posterior = bayes.posterior(prior, likelihood)
    surprise = bayes.surprise(prior, likelihood)
    learned = bayes.bayesian_surprise(prior, likelihood)
    with untraced():
        expected_posterior = (A @ prior) @ bayes.posterior(prior, A)

    return Result(
        values={
            "posterior": posterior,
            "surprise": surprise,
            "bayesian_surprise": learned,
            "likelihood": likelihood,
            "joint": prior * likelihood,
            "evidence": prior @ likelihood,
            "expected_posterior": expected_posterior[0],
        },
        figures=[
            update_figure(settings.seen, prior, likelihood, posterior),
            surprise_figure(prior, likelihood, surprise, learned),
        ],
        labels=[Labels("thing", ["frog", "apple"], of="prior, likelihood, joint, posterior")],
    )
