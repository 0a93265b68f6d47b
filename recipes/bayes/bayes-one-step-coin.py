"""One coin, one flip, one use of Bayes' rule."""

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
    title="One flip of a coin",
    question="A coin may be fair or biased. How much should a single flip change your mind?",
    chapter=2,
    level="beginner",
    minutes=3,
    tags=["bayesian"],
    family="bayesian",
    equations=["bayes"],
    spec=[
        Dial("prior", "Prior that the coin is biased", 0.5, 0.0, 1.0, quantity="prior"),
        Dial("bias", "Chance of heads if it is biased", 0.8, 0.01, 0.99, quantity="likelihood"),
        Choice("flip", "The flip shows", "heads", ["heads", "tails"], quantity="observation"),
    ],
    presets=[
        Preset("tails", "It lands tails", {"flip": "tails"}),
        Preset("sceptic", "A sceptic", {"prior": 0.05}),
        Preset("twins", "Two identical coins", {"bias": 0.5}),
    ],
    prediction=Prediction(
        ask="A head moves belief towards the biased coin. How far would a tail move it away?",
        options=["Less far", "Exactly as far", "Further"],
        preset="tails",
        answer=lambda v: 1 + np.sign(round(abs(v.shift) - abs(v.other_shift), 9)),
        because="""
            A tail takes the [[posterior]] from {{ prior:.0% }} to {{ posterior[1]:.0% }}, where a
            head takes it only to {{ other_posterior:.0% }}. The two coins disagree more about
            tails, by ratio, than about heads, and the ratio is what counts.
        """,
    ),
    claims=[
        Law(
            "The odds on the biased coin are multiplied by the likelihood ratio.",
            lambda v, s: np.isclose(
                v.posterior[1] * (1 - s.prior), v.likelihood_ratio * s.prior * v.posterior[0]
            ),
        ),
        Finding(
            "The flip moves belief towards the biased coin.",
            lambda v, s: v.shift > 1e-9,
            fails_at="twins",
        ),
        Finding(
            "After the flip, the biased coin is the better bet.",
            lambda v, s: v.posterior[1] > 0.5 + 1e-9,
            fails_at="sceptic",
        ),
    ],
    explain=Explanations(
        kid="""
            Your friend owns two coins that look the same. One is ordinary. The other is a trick
            coin that loves to land on heads. She grabs one without looking and flips it. Heads!

            Is it the trick coin? You can't be sure, because ordinary coins land on heads too. But
            the trick coin does it more often, so heads is a clue that points its way. A good
            detective leans a little towards "trick coin", and asks for another flip.
        """,
        real_world="""
            A spam filter meets the word "prize". The word turns up in honest mail as well as in
            spam, so it proves nothing, but it is commoner in spam. The filter multiplies its odds
            on spam by how many times commoner, and reads on.

            A doctor with a test result and a mechanic who hears a rattle reason the same way. The
            useful question is never "would my theory produce this?" but "how much more readily
            than the rival theory would?"
        """,
        equation=r"""
            The hidden state $x$ is which coin you hold, and the observation $y$ is the flip. The
            [[prior]] $\q{prior}{P(x)}$ gives the biased coin {{ prior:.2f }}. The [[likelihood]]
            $\q{likelihood}{P(y \mid x)}$ of {{ flip }} is {{ likelihood[0]:.2f }} for the fair coin
            and {{ likelihood[1]:.2f }} for the biased one.

            Multiply each coin's prior by its likelihood, and divide by the sum of the two products,
            which is the [[evidence]] $\q{evidence}{P(y)}$ = {{ evidence:.3f }}. That leaves a
            [[posterior]] $\q{posterior}{P(x \mid y)}$ of {{ posterior[1]:.3f }} on the biased coin.
        """,
        derivation=r"""
            The chance of holding coin $x$ and seeing flip $y$ factorises in either order:
            $P(x)\,P(y \mid x) = P(y)\,P(x \mid y)$. Dividing by $P(y)$ gives Bayes' rule.

            Write the rule for the biased coin $b$ and for the fair coin $f$, and divide one by the
            other. The evidence is the same in both, and cancels:

            $$
            \q{posterior}{\frac{P(b \mid y)}{P(f \mid y)}}
            = \q{likelihood}{\frac{P(y \mid b)}{P(y \mid f)}} \; \q{prior}{\frac{P(b)}{P(f)}}
            $$

            So the flip enters through one number, the likelihood ratio, here
            {{ likelihood_ratio:.2f }}. A ratio of 1 changes nothing, and no ratio moves odds of 0.
        """,
    ),
    things_to_try=[
        "Set the [[prior]] to 0, then to 1. Why can no flip reach someone who is certain?",
        "Make the biased coin land heads 99 times in 100. Why is a head still such a modest clue?",
        "Find the [[prior]] at which one head leaves you exactly undecided.",
    ],
)


def two_coins(settings: Settings) -> tuple[Array, Array]:
    """The model: the prior on the fair coin and the biased one, and A[flip, coin].

    The rows of A are heads and tails.
    """
    prior = np.array([1 - settings.prior, settings.prior])
    return prior, np.array([[0.5, settings.bias], [0.5, 1 - settings.bias]])


def update_figure(flip: str, prior: Array, posterior: Array) -> Bars:
    return Bars(
        "Before and after the flip",
        f"Seeing {flip} takes belief in the biased coin from {prior[1]:.0%} to {posterior[1]:.0%}.",
        categories=["fair coin", "biased coin"],
        series=[Series("prior", prior, "prior"), Series("posterior", posterior, "posterior")],
        axis=Axis("probability", (0, 1), percent=True),
    )


def priors_figure(prior: Array, likelihood: Array, posterior: Array) -> Plot:
    """The same flip, seen from every prior."""
    priors = np.linspace(0, 1, 101)
    with untraced():
        curve = bayes.posterior(np.stack([1 - priors, priors], axis=-1), likelihood)[:, 1]
    return Plot(
        "The same flip, from any prior",
        "Wherever belief starts, this flip multiplies its odds "
        f"by {likelihood[1] / likelihood[0]:.2f}.",
        x=Axis("prior that the coin is biased", (0, 1), percent=True),
        y=Axis("belief after the flip", (0, 1), percent=True),
        layers=[
            Line("posterior", priors, curve, "posterior"),
            Line("no change", [0, 1], [0, 1], "prior"),
            Points("your belief", prior[1], posterior[1], "posterior", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    prior, A = two_coins(settings)
    seen = ["heads", "tails"].index(settings.flip)

    posterior = bayes.posterior(prior, A[seen])
    with untraced():  # for comparison, the flip that did not happen
        other = bayes.posterior(prior, A[1 - seen])

    return Result(
        values={
            "posterior": posterior,
            "likelihood": A[seen],
            "likelihood_ratio": A[seen, 1] / A[seen, 0],
            "evidence": prior @ A[seen],
            "shift": posterior[1] - prior[1],
            "other_posterior": other[1],
            "other_shift": other[1] - prior[1],
        },
        figures=[
            update_figure(settings.flip, prior, posterior),
            priors_figure(prior, A[seen], posterior),
        ],
        labels=[Labels("coin", ["fair coin", "biased coin"], of="prior, likelihood, posterior")],
    )
