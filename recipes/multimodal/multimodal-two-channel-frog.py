"""Two senses, neither enough alone: their likelihoods multiply."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Heatmap, Series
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

THINGS = ["frog", "apple", "blackbird"]
GREEN, NOISY = np.array([True, True, False]), np.array([True, False, True])

recipe = Recipe(
    title="Two clues, one frog",
    question="Neither your eyes nor your ears think that it is a frog. Can they, together?",
    chapter=2,
    level="beginner",
    minutes=4,
    tags=["multimodal", "bayesian"],
    family="bayesian",
    equations=["bayes", "likelihood"],
    spec=[
        Dial("sight", "Reliability of sight", 0.85, 0.5, 0.99, quantity="likelihood"),
        Dial("hearing", "Reliability of hearing", 0.85, 0.5, 0.99, quantity="likelihood"),
        Dial("prior", "Prior that it is a frog", 0.25, 0.01, 0.9, quantity="prior"),
    ],
    presets=[
        Preset("one-good", "Superb eyes, no ears", {"sight": 0.99, "hearing": 0.5}),
        Preset("sharp", "Both sharp", {"sight": 0.99, "hearing": 0.99}),
        Preset("rare", "Frogs are rare", {"prior": 0.03}),
    ],
    prediction=Prediction(
        ask="Trade your two middling senses for superb eyes and useless ears. "
        "The thing looks green. How sure are you of the frog?",
        options=["Under 50%", "About as sure as before", "Over 90%"],
        preset="one-good",
        answer=lambda v: np.searchsorted([0.5, 0.9], v.posterior[0]),
        because="""
            Only {{ posterior[0]:.0% }}. You are now very sure that the thing is green, but so are
            apples. No sharpening of a sense separates two things that look the same to it.
        """,
    ),
    claims=[
        Finding(
            "Neither sense alone makes the frog the favourite. Together they do.",
            lambda v, s: (
                v.sight_alone[0] < v.sight_alone[1]
                and v.hearing_alone[0] < v.hearing_alone[2]
                and v.posterior[0] > max(v.posterior[1:])
            ),
            fails_at="one-good",
        ),
        Law(
            "Multiplying the two likelihoods is the same as using one sense after the other.",
            lambda v, s: np.allclose(v.posterior, v.one_then_other),
        ),
        Law(
            "Over all that might be in the hedge, two senses guess right at least as often as one.",
            lambda v, s: v.hit_rates[2] >= max(v.hit_rates[:2]) - 1e-9,
        ),
    ],
    explain=Explanations(
        kid="""
            I'm thinking of something in the hedge. It's a frog, an apple or a blackbird. First
            clue: it's green. Hmm, that could be the frog or the apple. Forget that one, and try the
            second clue: it makes a noise. Hmm, that could be the frog or the blackbird.

            Two useless clues? Put them together! Green *and* noisy. Apples don't sing, and
            blackbirds aren't green. Each clue knocks out a different wrong answer, and only the
            frog is left standing.
        """,
        real_world="""
            At a loud party you follow a friend far better if you can see her lips. "M" and "n"
            sound much alike but look different, while "m" and "b" look alike but sound different.
            Each sense is strong where the other is weak.

            A car pairs a camera with radar for the same reason. One is good at what a thing is, and
            the other at how fast it is closing.
        """,
        equation=r"""
            Each sense, or modality, has a [[likelihood]] matrix of its own. The rows for what was
            seen and heard multiply:

            $$
            \q{posterior}{P(x \mid y_1, y_2)}
            \propto \q{prior}{P(x)}\,\q{likelihood}{P(y_1 \mid x)}\,\q{likelihood}{P(y_2 \mid x)}
            $$

            From a [[prior]] of {{ prior:.0% }}, the frog gets {{ sight_alone[0]:.0% }} from looking
            green, {{ hearing_alone[0]:.0% }} from making a noise, and {{ posterior[0]:.0% }} from
            both.
        """,
        derivation=r"""
            The chain rule always gives $P(y_1, y_2 \mid x) = P(y_1 \mid x)\,P(y_2 \mid x, y_1)$.
            Separate modalities add one assumption: once you know what the thing is, a mistake of
            the eye says nothing about a mistake of the ear. Then $y_1$ drops out of the last
            factor.

            Now compare the frog with the apple. Both are green, so sight cancels, and the odds are
            multiplied by $h / (1 - h)$, where $h$ is the reliability of hearing. Against the
            blackbird it is hearing that cancels, and sight that counts. The frog needs a different
            sense to beat each rival.

            A second sense cannot lower the best hit rate, since one way to use it is to ignore it.
        """,
    ),
    things_to_try=[
        "Lower both reliabilities together. How poor can they be with the frog still ahead?",
        "Choose *Frogs are rare*. How sharp must the senses be to make up for that?",
        "Set hearing to 50%. Which two sets of bars become the same?",
    ],
)


def detector(has_it: Array, reliability: float) -> Array:
    """A[report, thing], where report 0 is "yes" and report 1 is "no"."""
    return np.where([has_it, ~has_it], reliability, 1 - reliability)


def hit_rates(prior: Array, eye: Array, ear: Array) -> list[float]:
    """How often the best guess is right: by eye, by ear and by both."""
    # For each possible report, the best guess is right with the largest joint probability.
    both = (eye[:, None] * ear).reshape(4, 3)
    return [(A * prior).max(axis=1).sum() for A in (eye, ear, both)]


def plot_posteriors(seen: Array, heard: Array, both: Array) -> Bars:
    return Bars(
        "What is in the hedge?",
        f"The frog has {seen[0]:.0%} by sight, {heard[0]:.0%} by ear and {both[0]:.0%} by both.",
        categories=["looks green", "makes a noise", "both"],
        series=[
            Series(thing, [seen[i], heard[i], both[i]], colour)
            for i, (thing, colour) in enumerate(zip(THINGS, (2, 1, 9), strict=True))
        ],
        axis=Axis("posterior", (0, 1), percent=True),
    )


def plot_likelihoods(green: Array, noise: Array) -> Heatmap:
    both = green * noise
    return Heatmap(
        "Likelihoods multiply",
        f"The frog explains both clues with probability {both[0]:.2f}, "
        f"and its best rival with {both[1:].max():.2f}.",
        values=[green, noise, both],
        label="likelihood",
        rows=["green", "noise", "both"],
        columns=THINGS,
        colour="likelihood",
    )


def run(settings: Settings) -> Result:
    prior = np.array([settings.prior, (1 - settings.prior) / 2, (1 - settings.prior) / 2])
    eye, ear = detector(GREEN, settings.sight), detector(NOISY, settings.hearing)

    # It looks green, and it makes a noise.
    posterior = bayes.posterior(prior, eye[0] * ear[0])
    with untraced():
        seen, heard = bayes.posterior(prior, [eye[0], ear[0]])
        one_then_other = bayes.posterior(seen, ear[0])
    return Result(
        values={
            "posterior": posterior,
            "sight_alone": seen,
            "hearing_alone": heard,
            "one_then_other": one_then_other,
            "hit_rates": hit_rates(prior, eye, ear),
        },
        figures=[plot_posteriors(seen, heard, posterior), plot_likelihoods(eye[0], ear[0])],
        labels=[
            Labels(
                "thing",
                THINGS,
                of="prior, likelihood, posterior, sight_alone, hearing_alone, one_then_other",
            ),
            Labels("using", ["eye", "ear", "both"], of="hit_rates"),
        ],
    )
