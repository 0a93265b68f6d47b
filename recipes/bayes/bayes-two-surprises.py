"""Being startled and learning something are different things, with different measures."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Series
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

SIGHTS = ["light on", "light off", "a firework"]

recipe = Recipe(
    title="Two kinds of surprise",
    question="Can something astonish you, and yet teach you nothing?",
    chapter=2,
    level="beginner",
    minutes=5,
    tags=["bayesian", "surprise"],
    family="bayesian",
    equations=["surprise", "bayesian-surprise", "vfe"],
    spec=[
        Dial("rarity", "Chance of a firework if she is out", 0.002, 0.0001, 0.04, 0.0001, log=True),
        Dial("link", "Times likelier if she is in", 1.0, 1.0, 20.0, 0.5, quantity="likelihood"),
        Dial("prior", "Prior that your neighbour is in", 0.5, 0.0, 1.0, quantity="prior"),
    ],
    presets=[
        Preset("fan", "She loves fireworks", {"link": 20.0}),
        Preset("rarer", "One night in 10,000", {"rarity": 0.0001}),
        Preset("certain", "You know that she is out", {"prior": 0.0}),
    ],
    prediction=Prediction(
        ask="Suppose that your neighbour loves fireworks, so one is 20 times likelier when she is "
        "in. What happens to the firework's two surprises?",
        options=["Both rise", "Surprise falls, and Bayesian surprise rises", "Both fall"],
        preset="fan",
        answer=lambda v: (
            int(v.surprise[2] < v.if_unlinked[0]) + int(v.bayesian_surprise[2] < v.if_unlinked[1])
        ),
        because="""
            Fireworks are now commoner, so the [[surprise]] falls from {{ if_unlinked[0]:.1f }} to
            {{ surprise[2]:.1f }} nats. But now they say who is home, so the [[bayesian_surprise]]
            rises from nothing to {{ bayesian_surprise[2]:.2f }}.
        """,
    ),
    claims=[
        Finding(
            "The firework is the most surprising sight, and teaches you nothing.",
            lambda v, s: v.surprise[2] > max(v.surprise[:2]) and v.bayesian_surprise[2] < 1e-9,
            fails_at="fan",
        ),
        Finding(
            "An ordinary light teaches you something.",
            lambda v, s: v.bayesian_surprise[0] > 1e-9,
            fails_at="certain",
        ),
        Law(
            "Surprise is Bayesian surprise plus a part that stays unexplained.",
            lambda v, s: (
                np.allclose(v.surprise, v.bayesian_surprise + v.unexplained)
                and min(v.unexplained) >= 0
            ),
        ),
    ],
    explain=Explanations(
        kid="""
            You want to know whether your friend next door is home, so you look out of the window.
            BANG! A firework bursts over the street. You nearly fall off your chair. So, is she
            home? You still have no idea. Anyone could have let it off.

            The next night you look again, and her bedroom light is on. Nobody ever fell off a chair
            because of a bedroom light. But now you can go and knock. The bang made you jump, and
            the boring little light told you what you wanted to know.
        """,
        real_world="""
            Every frame of television static is wildly improbable, and no frame tells you anything
            about the next. A robot that is rewarded for meeting the unexpected can stand in front
            of such a screen for ever. Machine learning calls this the noisy-TV problem.

            A curious agent should seek the other kind of surprise: observations that would change
            its beliefs. That is the [information gain](equation:information-gain) in expected free
            energy.
        """,
        equation=r"""
            [[surprise|Surprise]], $\q{surprise}{-\ln P(y)}$, is about the observation: how seldom
            does this happen? [[bayesian_surprise]],
            $\q{bayesian_surprise}{D_{KL}[P(x \mid y) \,\Vert\, P(x)]}$, is about the belief: how
            far did it move?

            The firework scores {{ surprise[2]:.2f }} nats on the first and
            {{ bayesian_surprise[2]:.2f }} on the second. The light scores {{ surprise[0]:.2f }} and
            {{ bayesian_surprise[0]:.2f }}. Make a sight ten times rarer in every state, and you add
            2.3 nats to its surprise and nothing to its Bayesian surprise.
        """,
        derivation=r"""
            Bayes' rule says that $P(x \mid y) / P(x) = P(y \mid x) / P(y)$. Take the log of both
            sides, and average over the posterior. The left side becomes the Bayesian surprise, and
            rearranging gives

            $$
            \q{surprise}{-\ln P(y)} = \q{bayesian_surprise}{D_{KL}[P(x \mid y) \,\Vert\, P(x)]}
            - \mathbb E_{P(x \mid y)}[\ln P(y \mid x)]
            $$

            The last part is the surprise that would remain, on average, if you were told the state.
            For discrete outcomes it is never negative, so you cannot learn more than you were
            surprised. If $P(y \mid x)$ is the same for every $x$, that part is the whole.

            This is [free energy](equation:vfe) at the posterior: complexity minus accuracy.
        """,
    ),
    things_to_try=[
        "Make the firework rarer and rarer. Does it ever begin to teach you anything?",
        "Find how much likelier it must be when she is in, to teach as much as the light.",
        "Choose *She loves fireworks*, and lower the [[prior]] to 5%. Why does it teach more now?",
    ],
)


def sights(rarity: float, link: float) -> Array:
    """A[sight, state], for the neighbour in and out. Her light is on 9 times in 10 if she is in."""
    firework = rarity * np.array([link, 1])
    return np.array([[0.9, 0.1] * (1 - firework), [0.1, 0.9] * (1 - firework), firework])


def scores_figure(surprise: Array, learned: Array) -> Bars:
    return Bars(
        "Three sights, two scores each",
        f"The firework has a surprise of {surprise[2]:.1f} nats and a Bayesian surprise of "
        f"{learned[2]:.2f}. The light being on has {surprise[0]:.1f} and {learned[0]:.2f}.",
        categories=SIGHTS,
        series=[
            Series("surprise", surprise, "surprise"),
            Series("Bayesian surprise", learned, "bayesian_surprise"),
        ],
        axis=Axis("nats"),
    )


def belief_figure(prior: Array, posterior: Array) -> Bars:
    return Bars(
        "Is your neighbour in?",
        f"Your belief starts at {prior[0]:.0%}. It is {posterior[0, 0]:.0%} after seeing the "
        f"light on, and {posterior[2, 0]:.0%} after a firework.",
        categories=SIGHTS,
        series=[Series("posterior", posterior[:, 0], "posterior")],
        rules=[Series("prior", prior[0], "prior")],
        axis=Axis("belief that she is in", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    A = sights(settings.rarity, settings.link)
    prior = np.array([settings.prior, 1 - settings.prior])

    # Each row of A is one sight's likelihood, so these score all three.
    surprise = bayes.surprise(prior, A)
    learned = bayes.bayesian_surprise(prior, A)

    with untraced():
        posterior = bayes.posterior(prior, A)
        unexplained = -bayes.free_energy(posterior, prior, A).accuracy
        unlinked = sights(settings.rarity, 1)[2]
        if_unlinked = bayes.surprise(prior, unlinked), bayes.bayesian_surprise(prior, unlinked)

    return Result(
        values={
            "surprise": surprise,
            "bayesian_surprise": learned,
            "unexplained": unexplained,
            "if_unlinked": if_unlinked,
        },
        figures=[scores_figure(surprise, learned), belief_figure(prior, posterior)],
        labels=[
            Labels("sight", SIGHTS, of="surprise, bayesian_surprise, unexplained"),
            Labels("sight", SIGHTS, of="evidence, likelihood, posterior"),
            Labels("neighbour", ["in", "out"], of="prior, likelihood, posterior"),
            Labels("measure", ["surprise", "Bayesian surprise"], of="if_unlinked"),
        ],
    )
