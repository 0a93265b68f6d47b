"""Three ways to split variational free energy, and one total."""

import numpy as np

from cookbook.engine import bayes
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

recipe = Recipe(
    title="Free energy, three ways",
    question="What makes one belief better than another, if you cannot check it against the truth?",
    chapter=2,
    level="intermediate",
    minutes=8,
    tags=["free-energy"],
    family="vfe",
    equations=["vfe", "kl", "entropy", "bayes"],
    spec=[
        Dial("belief", "Your belief that it is raining", 0.85, 0.0, 1.0, quantity="belief"),
        Dial("prior", "Prior that it is raining", 0.2, 0.01, 0.99, quantity="prior"),
        Dial("reliability", "Reliability of a wet coat", 0.85, 0.5, 0.99, quantity="likelihood"),
    ],
    presets=[
        Preset("credulous", "Believe the coat", {"belief": 1.0}),
        Preset("stubborn", "Ignore the coat", {"belief": 0.2}),
        Preset("bayes", "Close to the posterior", {"belief": 0.59}),
    ],
    prediction=Prediction(
        ask="A visitor arrives in a wet coat. Being certain of rain explains that better than any "
        "other belief. How does its free energy compare with ignoring the coat altogether?",
        options=["Lower, so better", "The same", "Higher, so worse"],
        preset="credulous",
        answer=lambda v: 1 + np.sign(round(v.F - v.F_of_prior, 9)),
        because="""
            Certainty has the best [[accuracy]] there is, {{ accuracy:.2f }}. But it strays so far
            from the prior that [[complexity]] costs {{ complexity:.2f }} nats. The total is
            {{ F:.2f }}, against {{ F_of_prior:.2f }} for not changing your mind at all.
        """,
    ),
    claims=[
        Law(
            "All three splits give the same free energy.",
            lambda v, s: np.allclose(
                [v.energy - v.entropy, v.divergence + v.surprise], v.complexity - v.accuracy
            ),
        ),
        Law(
            "No belief scores lower than the posterior, whose score is the surprise.",
            lambda v, s: np.isclose(v.F_of_posterior, v.surprise) and v.surprise <= v.F + 1e-9,
        ),
        Finding(
            "Your belief is an improvement on the prior.",
            lambda v, s: v.F_of_prior - v.F > 1e-9,
            fails_at="credulous",
        ),
    ],
    explain=Explanations(
        kid="""
            The biscuits have gone, and you need a story. "Pirates came down the chimney" explains
            the crumbs and the soot perfectly, but it is very far-fetched. "Nothing happened" is not
            far-fetched at all, but it doesn't explain the empty tin.

            So give every story two kinds of penalty point: some for clues that it leaves
            unexplained, and some for being far-fetched. Add them up, and pick the story with the
            fewest. That total is called free energy. (It was the dog.)
        """,
        real_world="""
            Anyone who fits a curve to noisy points meets this bargain. A wiggly curve passes
            through every point and predicts the next one badly, so the fit is scored by its error
            plus a penalty for wiggling.

            A variational autoencoder is trained on the second line of this equation exactly: how
            badly it reconstructs an image, plus how far its code for that image is from a standard
            prior. Its loss function is a free energy.
        """,
        equation=r"""
            You are indoors, $x$ is the weather, and $y$ is a visitor's wet coat. Your [[belief]]
            $\q{belief}{Q(x)}$ puts {{ belief:.0% }} on rain. Its [[free_energy]] is {{ F:.3f }}
            nats:

            1. [[energy]] {{ energy:.3f }} minus [[entropy]] {{ entropy:.3f }}: favour states that
               fit the model, but stay open.
            2. [[complexity]] {{ complexity:.3f }} minus [[accuracy]] ({{ accuracy:.3f }}): explain
               the coat, but stay near the prior.
            3. [[divergence]] {{ divergence:.3f }} plus [[surprise]] {{ surprise:.3f }}: be near the
               posterior, which is {{ posterior:.0% }}.

            An agent can compute the first two. The third says what it gains by doing so.
        """,
        derivation=r"""
            Start from $F = \mathbb E_Q[\ln Q(x) - \ln P(y, x)]$. Its two parts are minus the
            entropy and the energy, which is line 1. The other lines come from the two ways to
            factorise the joint. With $P(y, x) = P(x)\,P(y \mid x)$,

            $$
            F = \q{complexity}{\mathbb E_Q\Big[\ln\frac{Q(x)}{P(x)}\Big]}
            - \q{accuracy}{\mathbb E_Q[\ln P(y \mid x)]}
            $$

            With $P(y, x) = P(x \mid y)\,P(y)$, the term $\ln P(y)$ does not depend on $x$, and
            comes out of the average:

            $$
            F = \q{divergence}{\mathbb E_Q\Big[\ln\frac{Q(x)}{P(x \mid y)}\Big]}
            \q{surprise}{- \ln P(y)}
            $$

            Nothing was assumed about $Q$, so the three agree for bad beliefs as well as good ones.
        """,
    ),
    things_to_try=[
        "Drag your [[belief]] from end to end. Which one of the six terms never moves?",
        "Find the belief that makes [[complexity]] vanish, then the one for [[divergence]].",
        "Lower the coat's reliability to 50%. Where is the bottom of the curve now?",
    ],
)


def weather(settings: Settings) -> tuple[Array, Array]:
    """The model: the prior on rain and no rain, and the chance of a wet coat in each."""
    prior = np.array([settings.prior, 1 - settings.prior])
    return prior, np.array([settings.reliability, 1 - settings.reliability])


def splits_figure(terms: bayes.FreeEnergy) -> Bars:
    line = np.eye(3)  # each term stands in the bar of its own line
    return Bars(
        "Three splits, one total",
        f"Each pair of terms adds up to {terms.F:.2f} nats.",
        categories=["line 1", "line 2", "line 3"],
        series=[
            Series("energy", terms.energy * line[0], "energy"),
            Series("−entropy", -terms.entropy * line[0], "entropy"),
            Series("−accuracy", -terms.accuracy * line[1], "accuracy"),
            Series("complexity", terms.complexity * line[1], "complexity"),
            Series("surprise", -terms.log_evidence * line[2], "surprise"),
            Series("divergence", terms.divergence * line[2], "divergence"),
        ],
        marks=[Series("free energy", [terms.F] * 3, "free_energy")],
        stacked=True,
        axis=Axis("nats"),
    )


def valley_figure(
    prior: Array, wet_coat: Array, posterior: Array, belief: float, mine: bayes.FreeEnergy
) -> Plot:
    """The free energy of every belief about rain."""
    rain = np.linspace(0, 1, 101)
    with untraced():
        every = bayes.free_energy(np.stack([rain, 1 - rain], axis=-1), prior, wet_coat)
    return Plot(
        "Every belief that you could hold",
        f"Free energy is lowest at the posterior, {posterior[0]:.0%}, where it is "
        f"{-mine.log_evidence:.2f} nats. Yours is {mine.F:.2f}.",
        x=Axis("belief that it is raining", (0, 1), percent=True),
        y=Axis("nats"),
        layers=[
            Line("free energy", rain, every.F, "free_energy"),
            Line("complexity", rain, every.complexity, "complexity"),
            Line("−accuracy", rain, -every.accuracy, "accuracy"),
            Rule("posterior", x=posterior[0], colour="posterior"),
            Points("your belief", belief, mine.F, "belief", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    prior, wet_coat = weather(settings)

    mine = bayes.free_energy([settings.belief, 1 - settings.belief], prior, wet_coat)
    with untraced():
        posterior = bayes.posterior(prior, wet_coat)
        of_prior, of_posterior = bayes.free_energy([prior, posterior], prior, wet_coat).F

    return Result(
        values={
            "F": mine.F,
            "energy": mine.energy,
            "entropy": mine.entropy,
            "complexity": mine.complexity,
            "accuracy": mine.accuracy,
            "divergence": mine.divergence,
            "surprise": -mine.log_evidence,
            "posterior": posterior[0],
            "F_of_prior": of_prior,
            "F_of_posterior": of_posterior,
        },
        figures=[
            splits_figure(mine),
            valley_figure(prior, wet_coat, posterior, settings.belief, mine),
        ],
        labels=[Labels("weather", ["rain", "no rain"], of="belief")],
    )
