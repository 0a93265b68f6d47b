"""The ventriloquist: when eye and ear disagree, the belief hides it and the surprise shows it."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array, softmax
from cookbook.figures import Axis, Line, Plot, Points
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

ANGLES = np.arange(-60, 61)  # degrees from straight ahead
GAPS = np.arange(37)  # degrees from the mouth to the voice

recipe = Recipe(
    title="The ventriloquist",
    question="A mouth moves in one place, and the voice comes from another. Where is the speaker?",
    chapter=2,
    level="intermediate",
    minutes=6,
    tags=["multimodal", "precision", "surprise"],
    family="bayesian",
    equations=["bayes", "surprise", "cue-combination"],
    spec=[
        Dial("apart", "Degrees from mouth to voice", 20, 0, 36, step=2, quantity="observation"),
        Dial("eye_blur", "Blur of the eye, in degrees", 2.5, 1.5, 10.0, 0.5, quantity="likelihood"),
        Dial("ear_blur", "Blur of the ear, in degrees", 5.0, 1.5, 10.0, 0.5, quantity="likelihood"),
    ],
    presets=[
        Preset("close", "A good ventriloquist", {"apart": 6}),
        Preset("far", "Across the stage", {"apart": 36}),
        Preset("smoke", "Through thick smoke", {"eye_blur": 10.0}),
    ],
    prediction=Prediction(
        ask="Move the mouth and the voice much further apart. "
        "What happens to the width of your belief about where the speaker is?",
        options=["It stays as narrow", "It widens, to cover the doubt"],
        preset="far",
        answer=lambda v: v.width > 1.01 * v.width_if_agreed,
        because="""
            Its standard deviation is {{ width:.2f }}°, just as when the senses agree. The model is
            sure that there is one source, and each sense narrows it down. Only the [[surprise]],
            now {{ surprise:.0f }} nats, shows that something is wrong.
        """,
    ),
    claims=[
        Finding(
            "The belief lands nearer to what is seen than to what is heard.",
            lambda v, s: v.pull_of_sight > 0.5 + 1e-6,
            fails_at="smoke",
        ),
        Finding(
            "The conflict shows: two separate sources would be less surprising than one.",
            lambda v, s: v.surprise > v.surprise_if_two,
            fails_at="close",
        ),
        Law(
            "Each sense pulls in proportion to its precision.",
            lambda v, s: abs(v.location - s.apart * (0.5 - v.pull_of_sight)) < 0.01,
        ),
        Law(
            "The belief's precision is the eye's plus the ear's.",
            lambda v, s: np.isclose(v.width**-2, s.eye_blur**-2 + s.ear_blur**-2, rtol=0.01),
        ),
    ],
    explain=Explanations(
        kid="""
            A puppet's mouth flaps, and you could swear that the voice comes out of it. Really it
            comes from the lady holding it. Your eyes are very good at *where*, and your ears are
            only so-so. When they argue, your brain sides with the eyes.

            But suppose that she leaves the puppet on a chair and talks from the far side of the
            room. Now it feels all wrong. "Ears are a bit off sometimes," says your brain, "but
            never *that* far off." That funny feeling is how you catch the trick.
        """,
        real_world="""
            In a cinema, speech comes from fixed loudspeakers, yet you hear it from each actor's
            lips. Blur the picture enough in a laboratory, and the effect reverses: the sound
            captures the image. Vision wins by being precise, and only while it is.

            An aircraft that blends two sensors has to watch for this. If one sticks, the blend is a
            confident, wrong number. So such systems also monitor how unexpected the readings are,
            and raise an alarm when the sensors cannot both be right.
        """,
        equation=r"""
            One hidden direction $x$ causes both cues, so the two [[likelihood|likelihoods]]
            multiply. The eye holds {{ pull_of_sight:.0% }} of the total [[precision]], and the
            [[posterior]] lies that share of the way from the voice to the mouth.

            The [[surprise]], $\q{surprise}{-\ln \sum_x P(x)\,P(y_1 \mid x)\,P(y_2 \mid x)}$,
            measures how little the two likelihoods overlap. It is {{ surprise:.1f }} nats. A model
            with a separate source for each cue would score {{ surprise_if_two:.1f }}, and the lower
            is the better supported.
        """,
        derivation=r"""
            Let the cues $y_1, y_2$ have variances $\sigma_1^2, \sigma_2^2$. Add their squared
            errors, and complete the square in $x$:

            $$
            \frac{(y_1 - x)^2}{\sigma_1^2} + \frac{(y_2 - x)^2}{\sigma_2^2}
            = \frac{(x - \mu)^2}{\sigma^2} + \frac{(y_1 - y_2)^2}{\sigma_1^2 + \sigma_2^2}
            $$

            Here $\mu$ is [the precision-weighted mean](equation:cue-combination), and
            $1/\sigma^2 = 1/\sigma_1^2 + 1/\sigma_2^2$. The first term on the right shapes the
            posterior, and its width does not depend on the cues. The disagreement is all in the
            second term, which has no $x$ in it. Normalising removes it from the posterior, and half
            of it turns up in the surprise.
        """,
    ),
    things_to_try=[
        "Find the separation at which the illusion should break. Then blur the ear, and try again.",
        "Make both senses as sharp as they go. Does either support the place you believe in?",
        "Give the two senses the same blur. Who wins?",
    ],
)


def sensor(blur: float) -> Array:
    """A[angle reported, true angle]."""
    return softmax(-(((ANGLES[:, None] - ANGLES) / blur) ** 2) / 2, axis=0)


def likelihoods(eye_blur: float, ear_blur: float) -> tuple[Array, Array]:
    """`[gap, true angle]` for the mouth, seen to the left, and the voice, heard to the right."""
    return sensor(eye_blur)[60 - GAPS // 2], sensor(ear_blur)[60 + GAPS - GAPS // 2]


def plot_belief(posterior: Array, seen: Array, heard: Array, gap: int) -> Plot:
    shown = np.abs(ANGLES) <= 35
    return Plot(
        "Where is the speaker?",
        f"With the mouth at {-(gap // 2)}° and the voice at {gap - gap // 2}°, "
        f"the belief centres on {posterior @ ANGLES:z.1f}°.",
        x=Axis("degrees from straight ahead", (-35, 35)),
        y=Axis("probability", percent=True),
        layers=[
            Line("posterior", ANGLES[shown], posterior[shown], "posterior"),
            Line("by eye", ANGLES[shown], seen[shown], "likelihood"),
            Line("by ear", ANGLES[shown], heard[shown], 2),
        ],
    )


def plot_surprise(one_source: Array, two_sources: Array, gap: int) -> Plot:
    return Plot(
        "One source, or two?",
        f"The surprise is {one_source[gap]:.1f} nats with one source "
        f"and {two_sources[gap]:.1f} with two.",
        x=Axis("degrees from mouth to voice"),
        y=Axis("surprise, nats"),
        layers=[
            Line("one source", GAPS, one_source, "surprise"),
            Line("two sources", GAPS, two_sources, "reference"),
            Points("this show", gap, one_source[gap], "surprise", size=13),
        ],
    )


def run(settings: Settings) -> Result:
    prior, gap = np.full(len(ANGLES), 1 / len(ANGLES)), settings.apart
    seen, heard = likelihoods(settings.eye_blur, settings.ear_blur)

    # One speaker causes both cues, so their likelihoods multiply.
    posterior = bayes.posterior(prior, seen[gap] * heard[gap])
    surprise = bayes.surprise(prior, seen[gap] * heard[gap])
    mean = posterior @ ANGLES

    with untraced():  # the same at every gap, and with a separate source for each cue
        agreed = bayes.posterior(prior, seen[0] * heard[0])
        one_source = bayes.surprise(prior, seen * heard)
        two_sources = bayes.surprise(prior, seen) + bayes.surprise(prior, heard)
    return Result(
        values={
            "location": mean - gap % 2 / 2,  # measured from midway between the cues
            "width": np.sqrt(posterior @ (ANGLES - mean) ** 2),
            "width_if_agreed": np.sqrt(agreed @ ANGLES**2),
            "pull_of_sight": 1 / (1 + (settings.eye_blur / settings.ear_blur) ** 2),
            "surprise": surprise,
            "surprise_if_two": two_sources[gap],
        },
        figures=[
            plot_belief(posterior, seen[gap], heard[gap], gap),
            plot_surprise(one_source, two_sources, gap),
        ],
        labels=[Labels("angle", ANGLES, of="prior, likelihood, posterior")],
    )
