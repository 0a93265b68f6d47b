"""What each sense is worth: the information that is lost when it is switched off."""

from itertools import product

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array
from cookbook.figures import (
    Axis,
    Bars,
    Series,
)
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

SENSES = ["left eye", "right eye", "ear"]
PRIOR = np.full(4, 0.25)  # a small calm animal, a small angry one, a big calm one, a big angry one
BIG, ANGRY = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])

recipe = Recipe(
    title="Which sense would you miss?",
    question="If you had to give up one sense, should it be the one that tells you least?",
    chapter=3,
    level="intermediate",
    minutes=6,
    tags=["perception", "markov-blanket", "multimodal"],
    family="bayesian",
    equations=["bayesian-surprise", "information-gain", "markov-blanket"],
    spec=[
        Dial("eyes", "Reliability of each eye", 0.95, 0.5, 1.0, quantity="likelihood"),
        Dial("ear", "Reliability of the ear", 0.85, 0.5, 1.0, quantity="likelihood"),
        Choice("ear_tells", "The ear tells you", "its mood", ["its mood", "its size"]),
    ],
    presets=[
        Preset("perfect", "Perfect eyes", {"eyes": 1.0}),
        Preset("overlap", "The ear judges size too", {"ear_tells": "its size"}),
        Preset("dusk", "Dusk", {"eyes": 0.7}),
    ],
    prediction=Prediction(
        ask="Both eyes become perfect at telling a big animal from a small one. "
        "What does closing one of them cost you now?",
        options=["Nothing", "Half of what the eyes give", "More than before, since it is better"],
        preset="perfect",
        answer=lambda v: np.searchsorted([1e-9, 0.35], v.lost[0]),
        because="""
            Alone, that eye would give {{ alone[0]:.2f }} nats: all that there is to know about
            size. But its twin has told you that already, so closing it costs {{ lost[0]:.2f }}.
        """,
    ),
    claims=[
        Finding(
            "The ear tells you least, and yet is the costliest sense to lose.",
            lambda v, s: v.alone[2] < v.alone[0] - 1e-9 and v.lost[2] > v.lost[0] + 1e-9,
            fails_at="overlap",
        ),
        Law(
            "Switching a sense off never gains information, on average.",
            lambda v, s: min(v.lost) > -1e-9,
        ),
        Law(
            "No sense adds more to the others than it would give alone.",
            lambda v, s: all(v.lost <= v.alone + 1e-9),
        ),
    ],
    explain=Explanations(
        kid="""
            Something is rustling outside your tent, and three friends are peeping out. The twins
            have sharp eyes, and both say how big it is. Little Mo can't see a thing, but he can
            usually hear whether it is growling.

            One of them has to go to sleep. Mo makes the most mistakes, so should it be Mo? No! If a
            twin nods off, the other tells you nearly the same thing. If Mo nods off, you have no
            idea whether the big thing is a friendly cow or a cross bull.
        """,
        real_world="""
            A doctor who has ordered one scan gains little from a second that shows the same tissue,
            however good it is. A cheap blood test that looks at something else may add more.

            The same catch spoils rankings of what matters in a data set. Remove either of two
            near-copies of a measurement, and predictions hardly suffer, so each looks useless.
            Remove both, and they collapse.
        """,
        equation=r"""
            Senses are the way in through an agent's [Markov blanket](equation:markov-blanket):
            whatever it learns about the world $x$ must cross them. What a set of senses $y$ lets
            through is the [[bayesian_surprise]] to be expected, the mutual information:

            $$
            \q{information_gain}{I(x; y)}
            = \sum_y P(y)\,\q{bayesian_surprise}{D_{KL}[P(x \mid y) \,\Vert\, P(x)]}
            $$

            Four equally likely animals leave 1.39 nats to learn, and all three senses give
            {{ together:.2f }}. Closing an eye loses {{ lost[0]:.2f }}, and blocking the ear loses
            {{ lost[2]:.2f }}.
        """,
        derivation=r"""
            Let $a$ be one sense and $b$ the others. By the chain rule,
            $I(x; a, b) = I(x; b) + I(x; a \mid b)$, so the loss from switching $a$ off is
            $I(x; a \mid b)$. That is an average of divergences, and cannot be negative.

            Each sense has noise of its own, so $H[a \mid x, b] = H[a \mid x]$, and

            $$
            \begin{aligned}
            I(x; a \mid b) &= H[a \mid b] - H[a \mid x] \\ &= I(x; a) - I(a; b)
            \end{aligned}
            $$

            A sense is worth what it would give alone, less what the other senses could have
            predicted of it. The eyes predict each other well. Size and mood are independent, so an
            ear for mood keeps its whole value.
        """,
    ),
    things_to_try=[
        "Dim the eyes from 100% to 50%. Where is the second eye worth most?",
        "Find the reliability at which the ear is just as costly to lose as an eye.",
        "Let the ear judge size too. Why can the total now never pass 0.69 nats?",
    ],
)


def detector(feature: Array, reliability: float) -> Array:
    """A[report, animal], for a sense that says "no" or "yes" to one feature."""
    return np.where([feature == 0, feature == 1], reliability, 1 - reliability)


def information(senses: list[Array]) -> float:
    """The Bayesian surprise of each combination of reports, weighted by its probability."""
    likelihoods = np.array([np.prod(rows, axis=0) for rows in product(*senses)])
    possible = likelihoods[likelihoods.any(axis=1)]
    return float((possible @ PRIOR) @ bayes.bayesian_surprise(PRIOR, possible))


def loss_figure(alone: Array, lost: Array) -> Bars:
    return Bars(
        "Good alone, or hard to replace?",
        f"Closing an eye loses {lost[0]:.2f} nats, and blocking the ear {lost[2]:.2f}.",
        categories=SENSES,
        series=[
            Series("gives alone", alone, "information_gain"),
            Series("lost if switched off", lost, "error"),
        ],
        axis=Axis("nats", (0, 0.7)),
    )


def totals_figure(alone: Array, without: Array, together: float) -> Bars:
    totals = [alone[2], alone[0], without[2], without[0], together]
    return Bars(
        "What gets through",
        f"All three senses give {together:.2f} of the 1.39 nats that there are to learn.",
        categories=["ear", "one eye", "both eyes", "eye and ear", "all three"],
        series=[Series("information", totals, "information_gain")],
        rules=[Series("all there is", np.log(4), "reference")],
        axis=Axis("nats", (0, 1.4)),
        horizontal=True,
    )


def run(settings: Settings) -> Result:
    eye = detector(BIG, settings.eyes)
    ear = detector(ANGRY if settings.ear_tells == "its mood" else BIG, settings.ear)
    senses = [eye, eye, ear]

    together = information(senses)
    with untraced():
        alone = np.array([information([A]) for A in senses])
        without = np.array([information(senses[:i] + senses[i + 1 :]) for i in range(3)])
    lost = together - without

    return Result(
        values={"together": together, "alone": alone, "lost": lost},
        figures=[loss_figure(alone, lost), totals_figure(alone, without, together)],
        labels=[
            Labels("sense", SENSES, of="alone, lost"),
            Labels(
                "animal",
                ["small, calm", "small, angry", "big, calm", "big, angry"],
                of="prior, posterior",
            ),
        ],
    )
