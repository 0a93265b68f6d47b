"""Laplace's estimate of the evidence, beside the integral that it stands for."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.laplace import log_joint, variational_laplace
from cookbook.engine.estimation.quadrature import quadrature
from cookbook.engine.probability import Array, log_softmax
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
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

# The prior is a hair off centre, so that one of two mirror-image peaks is the higher.
PRIOR = Gaussian(np.array([0.01]), np.eye(1))
PITCH = np.linspace(-3, 3, 1201)

recipe = Recipe(
    title="When Laplace is wrong",
    question="Laplace's method replaces an integral with one peak. What does that leave out?",
    chapter=9,
    level="advanced",
    minutes=8,
    tags=["fitting", "approximation"],
    family="bayesian",
    equations=["laplace-evidence", "parameter-bayes", "gradient-ascent", "choice-likelihood"],
    spec=[
        Dial("gap", "Gap between the two tones", 0.6, 0.0, 1.0, quantity="observation"),
        Dial("favourite", "The listener's favourite pitch", 1.0, 0.0, 1.5, quantity="truth"),
        Dial("trials", "Trials of each tone", 20, 2, 100, step=1),
    ],
    presets=[
        Preset("one-tone", "Play only one tone", {"gap": 0.0}),
        Preset("more-data", "One tone, far more trials", {"gap": 0.0, "trials": 100}),
    ],
    prediction=Prediction(
        ask="With only one tone, Laplace's log evidence is about 0.7 nats too low. What do five "
        "times as many trials do to that error?",
        options=["Nearly remove it", "Leave it much the same", "Make it five times larger"],
        preset="more-data",
        answer=lambda v: np.digitize(abs(v.error), [0.3, 1.5]),
        because=r"""
            The error is now {{ error:.2f }}. More trials sharpen both peaks, and cannot choose
            between them. Laplace still counts one of the two, so it misses half the [[evidence]]:
            $\ln 2 = 0.69$ nats. Only a better experiment helps.
        """,
    ),
    claims=[
        Law(
            "No point of the exact posterior is higher than Laplace's mode.",
            lambda v, s: v.height_of_mode > 0.999,
        ),
        Finding(
            "Laplace's log evidence is within 0.1 nats of the integral.",
            lambda v, s: abs(v.error) < 0.1,
            fails_at="one-tone",
        ),
    ],
    explain=Explanations(
        kid="""
            How much sand is in that heap? You could count it bucket by bucket. Or you could climb
            to the top, see how high you are and how steeply it falls away, and make a very good
            guess in a minute.

            But you are climbing in fog. If there is a second heap just behind you, you will never
            know, and your answer will be half of the truth.
        """,
        real_world="""
            An audiologist plays a tone, and asks whether it matches the ringing in a patient's
            ear. "Not quite" says how far off it is, but not whether it is too high or too low. One
            tone leaves two answers, however often it is played.

            Models of choice have the same trap wherever two settings predict the same behaviour.
            A fit reports one of them with a narrow interval, and gives no sign of the other.
        """,
        equation=r"""
            A listener says "I like it" more often the nearer a tone is to their favourite pitch
            $\theta$. Two tones are played, either side of 0. Laplace climbs to the mode,
            $\mu$ = {{ mode:.2f }}, and measures the curvature $\q{precision}{P}$ there.

            From that one point it estimates the log [[evidence]] as {{ laplace:.2f }}. Summing
            likelihood times prior over 1,201 values of $\theta$ gives {{ exact:.2f }}. The sum is
            easy with one parameter; the same grid for five would have over $10^{15}$ points.
        """,
        derivation=r"""
            The evidence is $\int e^{f(\theta)} d\theta$, where $f$ is the log of likelihood times
            prior. Expand $f$ about its peak $\mu$. The slope there is zero, so
            $f(\theta) \approx f(\mu) - \tfrac12 P (\theta - \mu)^2$, with $P = -f''(\mu)$.

            That is the log of a Gaussian, whose integral is known:

            $$
            \q{evidence}{\ln P(\tilde u)} \approx f(\mu) + \tfrac12 \ln \frac{2\pi}{P}
            $$

            Writing out the Gaussian prior inside $f$ cancels the $2\pi$, and gives 9.3. The only
            step that is not exact is the expansion. It knows nothing of what happens far from
            $\mu$, and it overstates the width of a peak that is flat on top.
        """,
    ),
    things_to_try=[
        "Close the gap slowly. How tall is the second peak when the error first reaches 0.1 nats?",
        "With no gap, slide the favourite pitch towards 0. What happens as the two peaks merge?",
        "Does a small gap need more trials or fewer before Laplace can be trusted?",
    ],
)


def log_answers(pitch: Array, tones: Array) -> Array:
    """The model: ln P(like) and ln P(dislike) for each tone, given the favourite pitch."""
    appeal = 2 - 2 * (tones - pitch) ** 2
    return log_softmax(np.stack([appeal, 0 * appeal], axis=-1))


def experiments(tones: Array, settings: Settings) -> Callable[..., Array]:
    """The log-likelihood for each pair of tones, when each answer comes as often as expected."""
    answers = settings.trials * np.exp(log_answers(settings.favourite, tones))

    def log_likelihood(theta: Array, which: Array) -> Array:
        return (answers[which] * log_answers(theta, tones[which])).sum(axis=(-2, -1))

    return log_likelihood


def posterior_figure(density: Array, gaussian: Gaussian, tones: Array, error: float) -> Plot:
    pitch = PITCH[::3]
    return Plot(
        "The posterior, and its stand-in",
        f"Laplace's Gaussian sits at {gaussian.mean[0]:.2f}. Its estimate of the evidence "
        f"is {np.exp(error):.0%} of the exact value.",
        x=Axis("favourite pitch", (-3, 3)),
        y=Axis("probability density"),
        layers=[
            Line("exact", pitch, density[::3], "posterior"),
            Line("Laplace", pitch, np.exp(gaussian.log_density(pitch[:, None])), 1),
            Points("tones", tones, [0, 0], "truth", size=10),
        ],
    )


def errors_figure(gaps: Array, errors: Array) -> Plot:
    """The first entry of each array is the reader's gap."""
    return Plot(
        "The error, at every gap",
        f"At a gap of {gaps[0]:.2f}, the error in the log evidence is {errors[0]:.2f} nats.",
        x=Axis("gap between the tones", (0, 1)),
        y=Axis("Laplace minus exact, in nats"),
        layers=[
            Line("error", gaps[1:], errors[1:], "evidence"),
            Points("your gap", gaps[0], errors[0], "evidence", size=13),
            Rule("half the evidence", y=-np.log(2)),
        ],
    )


def run(settings: Settings) -> Result:
    # The experiment as set, and then the same with every other gap.
    gaps = np.append(settings.gap, np.linspace(0, 1, 21) ** 2)
    tones = gaps[:, None] * [-0.5, 0.5]
    log_likelihood = experiments(tones, settings)

    found = variational_laplace(log_likelihood, PRIOR, subjects=len(gaps))
    sums = [
        quadrature(partial(log_likelihood, which=np.array(i)), PRIOR, [PITCH])
        for i in range(len(gaps))
    ]

    errors = found.log_evidence - [evidence for evidence, _ in sums]
    exact, density = sums[0]
    gaussian = Gaussian(found.posterior.mean[0], found.posterior.precision[0])
    peak = log_joint(found.log_likelihood[0], PRIOR, gaussian.mean)
    return Result(
        values={
            "laplace": found.log_evidence[0],
            "exact": exact,
            "error": errors[0],
            "mode": gaussian.mean[0],
            "height_of_mode": np.exp(peak - exact) / density.max(),
        },
        figures=[
            posterior_figure(density, gaussian, tones[0], errors[0]),
            errors_figure(gaps, errors),
        ],
    )
