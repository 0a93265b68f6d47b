"""One effect with two causes, and what a factorised belief cannot say about them."""

import numpy as np

from cookbook import Agent, Model
from cookbook.engine.probability import Array, kl_divergence
from cookbook.figures import Axis, Bars, Series
from cookbook.recipe import (
    Choice,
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

recipe = Recipe(
    title="Explaining away",
    question="The lawn is wet. Why should news about the sprinkler change your mind about rain?",
    chapter=4,
    level="intermediate",
    minutes=8,
    tags=["bayesian", "free-energy", "approximation"],
    family="bayesian",
    equations=["bayes", "factorised-perception", "mean-field", "vfe", "filtering"],
    spec=[
        Dial("rain", "Prior that it rained", 0.25, 0.01, 0.99, quantity="prior"),
        Dial("sprinkler", "Prior that the sprinkler ran", 0.2, 0.01, 0.99, quantity="prior"),
        Dial("dew", "Chance of a wet lawn from dew", 0.001, 0.001, 0.9, 0.001, log=True),
        Choice("lawn", "The lawn is", "wet", ["wet", "dry"], quantity="observation"),
        Fixed("soaks", "Chance that a cause wets the lawn", 0.9),
    ],
    presets=[
        Preset("dry", "A dry lawn", {"lawn": "dry"}),
        Preset("dewy", "Heavy dew", {"dew": 0.6}),
        Preset("timer", "The sprinkler is on a timer", {"sprinkler": 0.95}),
    ],
    prediction=Prediction(
        ask="This morning the lawn is dry. You then learn that the sprinkler did run. "
        "What does that do to the chance that it rained?",
        options=["It falls, as with a wet lawn", "Nothing", "It rises"],
        preset="dry",
        answer=lambda v: 1 + np.sign(round(v.rain_if_sprinkler - v.exact[0], 9)),
        because="""
            It stays at {{ rain_if_sprinkler:.1% }}. A dry lawn needs rain to have failed *and* the
            sprinkler to have failed, which are two separate pieces of news. Only "one *or* the
            other" ties two causes together.
        """,
    ),
    claims=[
        Finding(
            "Learning that the sprinkler ran makes rain less probable.",
            lambda v, s: v.rain_if_sprinkler < v.exact[0] - 1e-6,
            fails_at="dry",
        ),
        Finding(
            "A factorised belief cannot hold that, and pays over 0.1 nats of free energy.",
            lambda v, s: v.F - v.surprise > 0.1,
            fails_at="dewy",
        ),
        Law(
            "What it pays is its divergence from the exact posterior.",
            lambda v, s: np.isclose(v.F - v.surprise, v.divergence),
        ),
    ],
    explain=Explanations(
        kid="""
            There are muddy paw prints across the kitchen. You have a cat and a dog, and you glare
            at both of them. Then the dog wags over, with mud up to his elbows.

            At once you stop glaring at the cat. But why? You haven't looked at her paws. She could
            have been in the mud too! It's because the only reason to suspect her was the prints,
            and now the prints have been explained. Finding one culprit lets the other off, even
            though the two of them never planned anything together.
        """,
        real_world="""
            A patient is short of breath, which could be the heart or the lungs. When a test finds
            asthma, the doctor worries less about the heart, though asthma does nothing to protect
            it.

            The same effect plants false patterns in data. If a college admits people who are good
            at either sport or maths, then among its students the two will seem to be opposed.
            Selecting on an effect correlates its causes.
        """,
        equation=r"""
            Rain $r$ and the sprinkler $k$ are two factors of the hidden state, independent under
            the [[prior]]. Given a {{ lawn }} lawn, their correlation in the exact [[posterior]] is
            {{ correlation:.2f }}. Rain has {{ exact[0]:.0% }}, or {{ rain_if_sprinkler:.0% }} if
            the sprinkler ran.

            A mean-field [[belief]] has the form $\q{belief}{Q(r)\,Q(k)}$, so its correlation is 0.
            Descent gives rain {{ factorised[0]:.0% }} and the sprinkler {{ factorised[1]:.0% }}.
            Its [[free_energy]] is {{ F:.2f }} nats, where the exact belief reaches the
            [[surprise]], {{ surprise:.2f }}.
        """,
        derivation=r"""
            The posterior is $P(r)\,P(k)\,P(y \mid r, k)$, normalised. It splits into a part for $r$
            and a part for $k$ only if the likelihood does. With dew $d$, and a chance $f$ that a
            cause fails to wet the lawn,

            $$
            P(\text{dry} \mid r, k) = (1 - d)\, f^{\,r} f^{\,k}
            $$

            which splits. One minus that does not: a wet lawn all but rules out "neither", and
            leaves the other three cases much as they were.

            A product $Q(r)\,Q(k)$ gives "neither" the probability $Q(r{=}0)\,Q(k{=}0)$. When dew is
            rare, free energy punishes any weight there, so one of the two factors must be nearly 0.
            The belief becomes almost certain of one cause, and leaves the other near its prior. It
            tells one good story, and forgets that there was another.
        """,
    ),
    things_to_try=[
        "Add dew slowly. When does the factorised belief stop backing a single cause?",
        "Make the sprinkler likelier than rain. Does the factorised belief change sides at once?",
        "Choose *The sprinkler is on a timer*. How much does a wet lawn now say about rain?",
    ],
)


def lawn_model(settings: Settings) -> Model:
    """A[lawn, rain, sprinkler]. The lawn stays dry only if every cause that is present fails."""
    fails = np.array([1, 1 - settings.soaks])
    dry = (1 - settings.dew) * np.outer(fails, fails)
    return Model(
        A=[np.array([dry, 1 - dry])],
        D=[[1 - settings.rain, settings.rain], [1 - settings.sprinkler, settings.sprinkler]],
        states={"rain": ["no", "yes"], "sprinkler": ["off", "on"]},
        outcomes={"lawn": ["dry", "wet"]},
    )


def rain_figure(settings: Settings, rain: float, rain_if: Array) -> Bars:
    """`rain_if` is the chance of rain with the sprinkler off, and with it on."""
    return Bars(
        "Did it rain?",
        f"After a {settings.lawn} lawn, rain has a chance of {rain:.0%}. "
        f"If you also find that the sprinkler ran, it has {rain_if[1]:.0%}.",
        categories=[
            "before looking",
            f"{settings.lawn} lawn",
            "and sprinkler on",
            "and sprinkler off",
        ],
        series=[Series("belief", [settings.rain, rain, rain_if[1], rain_if[0]], "belief")],
        axis=Axis("chance that it rained", (0, 1), percent=True),
    )


def joint_figure(exact: Array, factorised: Array, gap: Array) -> Bars:
    return Bars(
        "Four stories about last night",
        f"The factorised belief's free energy is {gap:.2f} nats above the exact one's.",
        categories=["neither", "sprinkler only", "rain only", "both"],
        series=[
            Series("exact", exact.ravel(), "posterior"),
            Series("factorised", factorised.ravel(), "divergence"),
        ],
        axis=Axis("probability", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    model = lawn_model(settings)

    factorised = Agent(model, inference="mean-field").perceive([settings.lawn])
    with untraced():
        exact = Agent(model, inference="exact").perceive([settings.lawn])

    joint, rain, sprinkler = exact.joint, exact["rain"], exact["sprinkler"]
    rain_if = joint[1] / sprinkler
    covariance = joint[1, 1] - rain[1] * sprinkler[1]
    return Result(
        values={
            "exact": [rain[1], sprinkler[1]],
            "factorised": [factorised["rain"][1], factorised["sprinkler"][1]],
            "rain_if_sprinkler": rain_if[1],
            "correlation": covariance / np.sqrt(rain.prod() * sprinkler.prod()),
            "F": factorised.free_energy,
            "surprise": exact.free_energy,
            "divergence": kl_divergence(factorised.joint.ravel(), joint.ravel()),
        },
        figures=[
            rain_figure(settings, rain[1], rain_if),
            joint_figure(joint, factorised.joint, factorised.free_energy - exact.free_energy),
        ],
        labels=[Labels("cause", ["rain", "sprinkler"], of="exact, factorised")],
    )
