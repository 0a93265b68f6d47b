"""Sight and touch judge one size: weight each by its precision, and beat them both."""

import numpy as np

from cookbook.engine.normal import Normal, combine
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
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
    untraced,
)

WEIGHTS = np.linspace(0, 1, 21)  # on touch, along the second figure

recipe = Recipe(
    title="Sight, touch and a weighted mean",
    question="Your eyes say 50 mm and your fingers say 60. What is the best estimate?",
    chapter=2,
    level="beginner",
    minutes=6,
    tags=["multimodal", "precision"],
    family="continuous",
    equations=["cue-combination", "bayes"],
    spec=[
        Dial("sight_sd", "Noise in sight, mm", 3.0, 1.0, 12.0, step=0.5, quantity="likelihood"),
        Dial("touch_sd", "Noise in touch, mm", 4.0, 1.0, 12.0, step=0.5, quantity="likelihood"),
        Dial("correlation", "Correlation of their errors", 0.0, 0.0, 1.0, step=0.05),
        Fixed("trials", "Blocks judged", 4000),
    ],
    presets=[
        Preset("gloves", "Thick gloves", {"touch_sd": 12.0}),
        Preset("fog", "Fogged glasses", {"sight_sd": 10.0}),
        Preset("linked", "Errors that go together", {"correlation": 0.9}),
    ],
    prediction=Prediction(
        ask="In thick gloves, touch is four times as noisy as sight. "
        "How much of the vote should it get?",
        options=["None: it only adds noise", "About a seventeenth", "About a fifth"],
        preset="gloves",
        answer=lambda v: np.searchsorted([0.01, 0.12], v.touch_weight),
        because="""
            Votes go by [[precision]], which is one over the noise *squared*: 16 for sight to 1 for
            touch. That {{ touch_weight:.1% }} still helps, taking the error from {{ sight_sd:.2f }}
            mm to {{ sd:.2f }}.
        """,
    ),
    claims=[
        Law(
            "The combined belief is narrower than either sense's.",
            lambda v, s: v.sd < min(s.sight_sd, s.touch_sd),
        ),
        Finding(
            "Over many blocks, its errors are at least a tenth smaller than the better sense's.",
            lambda v, s: v.error < 0.9 * min(v.sight_error, v.touch_error),
            fails_at="gloves",
        ),
        Finding(
            "Its errors are as small as it claims, to within a tenth.",
            lambda v, s: abs(v.error / v.sd - 1) < 0.1,
            fails_at="linked",
        ),
    ],
    explain=Explanations(
        kid="""
            Two friends guess how many sweets are in a jar. Priya is usually close, and says 50. Tom
            is a bit wilder, and says 60. You could just copy Priya. But you will win more often if
            you start at her guess and shuffle a little way towards Tom's.

            How can a worse guesser help? When Priya is too low, Tom's guess is usually above hers.
            When she is too high, it is usually below. So the shuffle tends to go the right way. It
            only works if Tom hasn't been copying her!
        """,
        real_world="""
            In 2002, Marc Ernst and Martin Banks had people judge the height of a ridge by sight and
            by touch, while adding noise to the picture. As the picture got worse, people shifted
            their weight towards touch, by close to the amount that this rule gives.

            A meta-analysis pools medical trials by the same rule, weighting each by one over its
            variance. It has the same weakness: trials that share a bias are not independent, and
            the pooled result looks surer than it is.
        """,
        equation=r"""
            A cue's [[precision]] is $\q{precision}{\Pi} = 1/\sigma^2$. Touch holds
            {{ touch_weight:.0% }} of the total, so the [[posterior]] mean lies that share of the
            way from 50 mm to 60, at {{ estimate:.1f }} mm.

            Precisions add, which leaves a standard deviation of {{ sd:.2f }} mm. On {{ trials }}
            simulated blocks, the root-mean-square error is {{ sight_error:.2f }} mm by sight,
            {{ touch_error:.2f }} by touch and {{ error:.2f }} by both.
        """,
        derivation=r"""
            With a flat prior, the log posterior is the sum of two log likelihoods, each a parabola
            in the size $x$:

            $$
            -\tfrac12 \Pi_1 (y_1 - x)^2 - \tfrac12 \Pi_2 (y_2 - x)^2
            $$

            The sum is a parabola too, so the posterior is Gaussian. Its curvature, $\Pi_1 + \Pi_2$,
            is the precision. Its slope vanishes where $\Pi_1 (y_1 - x) + \Pi_2 (y_2 - x) = 0$,
            which is the weighted mean.

            You can get there without Bayes. If the errors have correlation $\rho$, then giving
            weight $w$ to touch leaves a variance of

            $$
            (1 - w)^2 \sigma_1^2 + w^2 \sigma_2^2 + 2 \rho\, w (1 - w)\, \sigma_1 \sigma_2
            $$

            For $\rho = 0$, this is least at $w = \Pi_2 / (\Pi_1 + \Pi_2)$. The last term is what
            the model leaves out.
        """,
    ),
    things_to_try=[
        "Make the two senses equally noisy. By what factor does the error fall?",
        "Choose *Thick gloves*, and read off the error of a plain average, at a weight of 50%.",
        "Raise the correlation. Which figure changes, and why does the other not?",
    ],
)


def cues(settings: Settings) -> tuple[Normal, Normal]:
    """What sight and touch each say of one block's size, in mm."""
    return Normal(50, settings.sight_sd), Normal(60, settings.touch_sd)


def judge_many_blocks(settings: Settings, rng: np.random.Generator) -> tuple[float, Array]:
    """The typical error when weighting by precision, and with each of the `WEIGHTS`."""
    # Sizes are measured from the true size, so each reading is its own error.
    first, second = rng.standard_normal((2, settings.trials))
    rho = settings.correlation
    seen = settings.sight_sd * first
    felt = settings.touch_sd * (rho * first + np.sqrt(1 - rho**2) * second)
    with untraced():
        judged = combine(Normal(seen, settings.sight_sd), Normal(felt, settings.touch_sd)).mean
    errors = np.sqrt([np.mean(((1 - w) * seen + w * felt) ** 2) for w in WEIGHTS])
    return np.sqrt(np.mean(np.square(judged))), errors


def plot_block(sight: Normal, touch: Normal, both: Normal) -> Plot:
    size, (estimate, sd) = np.linspace(35, 75, 161), both.arrays()
    return Plot(
        "One block",
        f"Together the senses say {estimate:.1f} mm, give or take {sd:.1f}.",
        x=Axis("size, mm", (35, 75)),
        y=Axis("probability density"),
        layers=[
            Line("both", size, both.density(size), "posterior"),
            Line("sight", size, sight.density(size), "likelihood"),
            Line("touch", size, touch.density(size), 2),
        ],
    )


def plot_errors(errors: Array, weight: Array, error: float, claimed: Array) -> Plot:
    return Plot(
        "Every way to split the vote",
        f"Weighting by precision gives touch {weight:.1%}, for an error of {error:.2f} mm. "
        f"A plain average has an error of {errors[10]:.2f}.",
        x=Axis("weight on touch", (0, 1), percent=True),
        y=Axis("typical error, mm"),
        layers=[
            Line("measured error", WEIGHTS, errors, "error"),
            Rule("error claimed", y=claimed, colour="posterior"),
            Points("weighted by precision", weight, error, "posterior", size=13),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    sight, touch = cues(settings)
    both = combine(sight, touch)
    estimate, sd = both.arrays()
    touch_weight = (estimate - 50) / 10

    error, errors = judge_many_blocks(settings, rng)
    return Result(
        values={
            "estimate": estimate[()],
            "sd": sd[()],
            "touch_weight": touch_weight,
            "error": error,
            "sight_error": errors[0],
            "touch_error": errors[-1],
        },
        figures=[plot_block(sight, touch, both), plot_errors(errors, touch_weight, error, sd)],
        labels=[Labels("sense", ["sight", "touch"], of="cues, precisions")],
    )
