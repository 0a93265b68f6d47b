"""Model evidence charges for flexibility, with no penalty added by hand."""

from math import comb

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import (
    Axis,
    Line,
    Plot,
    Points,
    Rule,
)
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
    best,
    untraced,
)

# A model is a prior over the coin's chance of heads. The middle one of these chances is 1/2.
BIASES = (np.arange(101) + 0.5) / 101
FAIR, ANY_BIAS = np.eye(101)[50], np.full(101, 1 / 101)

recipe = Recipe(
    title="Occam's razor, for free",
    question="A flexible theory always fits at least as well. Why ever prefer a rigid one?",
    chapter=2,
    level="intermediate",
    minutes=7,
    tags=["bayesian", "surprise", "model-comparison"],
    family="bayesian",
    equations=["surprise", "vfe", "bayes"],
    spec=[
        Dial("flips", "Flips", 40, 20, 400, step=20, quantity="observation"),
        Dial("share", "Share that land heads", 0.6, 0.5, 0.9, step=0.05, quantity="observation"),
    ],
    presets=[
        Preset("long", "The same share, 300 flips", {"flips": 300}),
        Preset("even", "Exactly half heads", {"share": 0.5, "flips": 300}),
        Preset("lopsided", "80% heads", {"share": 0.8}),
    ],
    prediction=Prediction(
        ask="A coin gives exactly 150 heads in 300 flips. Both 'fair' and 'any bias' can fit that "
        "perfectly. Which does the evidence favour?",
        options=["Fair", "Neither: it is a tie", "Any bias"],
        preset="even",
        answer=lambda v: 1 + np.sign(round(v.log_bayes_factor, 9)),
        because="""
            The flexible model also bet on 10 heads, and 290, and everything else. It gave this
            result a probability of {{ evidence[1]:.2% }}, where the fair model gave it
            {{ evidence[0]:.2% }}. Its best fit is as good, but it is judged by its average fit.
        """,
    ),
    claims=[
        Law(
            "At its best bias, the flexible model fits at least as well as the fair one.",
            lambda v, s: v.best_fit >= v.evidence[0] * (1 - 1e-9),
        ),
        Law(
            "Each model's surprise is its complexity minus its accuracy.",
            lambda v, s: np.allclose(v.surprise, v.complexity - v.accuracy),
        ),
        Finding(
            "The evidence favours the fair coin, although it fits worse.",
            lambda v, s: v.log_bayes_factor < 0 and v.accuracy[0] < v.accuracy[1],
            fails_at="long",
        ),
    ],
    explain=Explanations(
        kid="""
            Two friends bet on how many heads you will throw in forty flips. Each has a hundred
            counters. Fay thinks that the coin is fair, so she piles hers up around twenty. Andy
            says "it could be any sort of coin", and spreads his thinly over every number.

            You throw twenty-four. "I said that could happen!" says Andy. So he did, but he has only
            two or three counters there, and Fay has six. Whoever has more counters on the right
            number wins. Andy is never completely wrong, and that is exactly why he is never very
            right.
        """,
        real_world="""
            A shop's new web page sells a little better than the old one for a week. "The pages
            differ" fits the figures better than "they are the same", as it nearly always will,
            because it has a free number to tune. Comparing evidence asks whether the fit improved
            by more than tuning to noise would explain.

            Researchers [compare models of behaviour](recipe:fit-compare-models) in the same way. An
            extra parameter has to earn its place.
        """,
        equation=r"""
            A model's [[evidence]] is its likelihood averaged over its own prior,
            $\q{evidence}{P(y \mid m)} = \sum_\theta P(\theta \mid m)\,P(y \mid \theta)$, where
            $\theta$ is the chance of heads. For {{ heads }} heads in {{ flips }}, the fair model's
            [[surprise]] is {{ surprise[0]:.2f }} nats and the flexible model's
            {{ surprise[1]:.2f }}.

            Surprise splits into [[complexity]] minus [[accuracy]]. The fair model has nothing to
            learn, so its complexity is 0. The flexible one pays {{ complexity[1]:.2f }} nats to
            narrow down $\theta$, and its accuracy is {{ accuracy[1]:.2f }} against
            {{ accuracy[0]:.2f }}.
        """,
        derivation=r"""
            For $k$ heads in $n$ flips, the fair model gives $\binom nk 2^{-n}$. With a flat prior
            on $\theta$, which the code approximates by 101 values, the flexible model gives

            $$
            \int_0^1 \binom nk \theta^k (1 - \theta)^{n-k}\,d\theta = \frac{1}{n + 1}
            $$

            whatever $k$ is. Put $p = k/n$ and use Stirling's formula on the binomial coefficient.
            The log of the flexible model's evidence over the fair one's is then about

            $$
            n\,D_{KL}[p \,\Vert\, \tfrac12] - \tfrac12 \ln\frac{n}{2\pi p(1 - p)}
            $$

            The reward for fitting better grows as $n$, and the charge for flexibility only as
            $\ln n$. So any real bias wins in the end, and an even split favours "fair" ever more.
        """,
    ),
    things_to_try=[
        "Keep 60% heads, and add flips. How many does the flexible model need?",
        "Now try 55%. The bias is half as large: does it take twice as many flips?",
        "In the first figure, find the counts at which the two models would tie.",
    ],
)


def likelihood(heads: int, flips: int) -> Array:
    """The chance of this many heads, at each bias."""
    log_sequence = heads * np.log(BIASES) + (flips - heads) * np.log(1 - BIASES)
    return np.exp(np.log(float(comb(flips, heads))) + log_sequence)


def bets_figure(models: Array, heads: int, flips: int) -> Plot:
    """What each model bet on every count that the flips could have given."""
    counts = np.arange(flips + 1)
    bets = models @ np.array([likelihood(k, flips) for k in range(flips + 1)]).T
    fair, flexible = (f"{bet:.2%}" if bet >= 1e-4 else "under 0.01%" for bet in bets[:, heads])
    return Plot(
        "What each model bet on",
        f"On {heads} heads, 'fair' put {fair} and 'any bias' put {flexible}.",
        x=Axis(f"heads in {flips} flips", (0, flips)),
        y=Axis("evidence", percent=True),
        layers=[
            Line("fair", counts, bets[0], 0),
            Line("any bias", counts, bets[1], 3),
            Rule("what happened", x=heads, colour="observation"),
        ],
    )


def lead_figure(share: float, flips: int, factor: float) -> Plot:
    """The log Bayes factor for this share of heads, at every number of flips."""
    lengths = range(20, 401, 20)
    longer = np.array([likelihood(round(share * n), n) for n in lengths])
    with untraced():
        lead = bayes.surprise(FAIR, longer) - bayes.surprise(ANY_BIAS, longer)
    ahead = best(["'fair'", "'any bias'"], [0, factor], within=0.005)
    verdict = "the models tie" if ahead.tied else f"{ahead} leads by {abs(factor):.2f} nats"
    return Plot(
        "The same share, over more flips",
        f"After {flips} flips, {verdict}.",
        x=Axis("flips"),
        y=Axis("lead of 'any bias' over 'fair', nats"),
        layers=[
            Rule("a tie", y=0),
            Line("log Bayes factor", lengths, lead, "evidence"),
            Points("your data", flips, factor, "observation", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    models, flips = np.array([FAIR, ANY_BIAS]), settings.flips
    heads = round(settings.share * flips)
    seen = likelihood(heads, flips)

    surprise = bayes.surprise(models, seen)
    with untraced():
        terms = bayes.free_energy(bayes.posterior(models, seen), models, seen)

    factor = surprise[0] - surprise[1]
    return Result(
        values={
            "heads": heads,
            "evidence": np.exp(-surprise),
            "surprise": surprise,
            "log_bayes_factor": factor,
            "best_fit": seen.max(),
            "complexity": terms.complexity,
            "accuracy": terms.accuracy,
        },
        figures=[bets_figure(models, heads, flips), lead_figure(settings.share, flips, factor)],
        labels=[
            Labels(
                "model", ["fair", "any bias"], of="prior, evidence, surprise, complexity, accuracy"
            ),
            Labels("bias", BIASES.round(3), of="prior, likelihood"),
        ],
    )
