"""The same flash on the left and on the right, with more precision on the left."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Rule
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
)

DT, ON, OFF = 0.04, 20, 110  # the length of a step, and the steps between which the flash is on
SIDES = [("attended", "belief"), ("ignored", "prior")]

recipe = Recipe(
    title="Attention as gain",
    question="Two identical flashes arrive. Why is the attended one seen sooner and brighter?",
    chapter=5,
    level="beginner",
    minutes=4,
    tags=["predictive-coding", "precision", "neuroscience"],
    family="continuous",
    equations=["generalised-filtering", "laplace-free-energy", "local-linearisation"],
    spec=[
        Dial("gain", "Gain from attention", 6.0, 1.0, 30.0, quantity="precision", log=True),
        Dial(
            "sensory", "Precision without attention", 0.6, 0.1, 5.0, quantity="precision", log=True
        ),
        Fixed("prior", "Precision of the prior on darkness", 1.0),
        Fixed("threshold", "Belief needed to notice", 0.3),
    ],
    presets=[
        Preset("even", "No attention", {"gain": 1.0}),
        Preset("rapt", "Rapt attention", {"gain": 30.0}),
        Preset("clear", "Already clear", {"sensory": 5.0}),
    ],
    prediction=Prediction(
        ask="Turn attention right up. Once beliefs settle, which side has the larger raw error?",
        options=["The attended side", "The ignored side", "They are equal"],
        preset="rapt",
        answer=lambda v: 2 if np.isclose(*v.raw_error) else np.argmax(v.raw_error),
        because="""
            The attended [[error]] is {{ raw_error[0]:.2f }} and the ignored one
            {{ raw_error[1]:.2f }}. Gain makes an error count for more, so the belief works harder
            to remove it. Only the *weighted* error is larger where attention is.
        """,
    ),
    claims=[
        Law(
            "The first weighted error is larger on the attended side by exactly the gain.",
            lambda v, s: np.isclose(v.first_push[0], s.gain * v.first_push[1]),
        ),
        Law("No gain makes a flash seem brighter than it is.", lambda v, s: max(v.brightness) < 1),
        Finding(
            "The attended flash seems at least half as bright again.",
            lambda v, s: v.brightness[0] > 1.5 * v.brightness[1],
            fails_at="clear",
        ),
        Finding(
            "The attended flash is noticed in under half the time.",
            lambda v, s: v.noticed_after[0] < v.noticed_after[1] / 2,
            fails_at="even",
        ),
    ],
    explain=Explanations(
        kid="""
            You are waiting for the ice-cream van. It plays one faint note, and you are already at
            the door. Your dad called you to tidy up just as loudly, and you honestly hardly
            heard him.

            Your ears got both sounds. But your brain has a volume knob for each kind of news, and
            you had turned the van's right up. Paying attention is choosing which knob to turn.
        """,
        real_world="""
            In a cueing experiment an arrow hints at where a target will appear, while the eyes
            stay still. People respond faster at the cued place, and even judge patterns there to
            have more contrast.

            One number gives both effects here. It also says when to expect little from attention:
            a stimulus that is already clear has nearly all the influence that it can have.
        """,
        equation=r"""
            Each side has a belief $\mu$ about its brightness, and a [[prior]] that it is dark:

            $$
            \dot\mu = \q{precision}{\Pi_y}\,\q{error}{(y-\mu)} - \Pi_v\,\mu
            $$

            Attention multiplies the [[precision]] $\Pi_y$ and touches nothing else. At the flash
            both raw errors are 1, but they push with {{ first_push[0]:.2f }} and
            {{ first_push[1]:.2f }}. By its end the beliefs are {{ brightness[0]:.2f }} and
            {{ brightness[1]:.2f }}.
        """,
        derivation=r"""
            While the flash is on, $y=1$ and the update is linear:
            $\dot\mu = \Pi_y - (\Pi_y+\Pi_v)\,\mu$. Starting from darkness, its solution is

            $$
            \mu(t) = \frac{\Pi_y}{\Pi_y+\Pi_v}\left(1-e^{-(\Pi_y+\Pi_v)\,t}\right)
            $$

            Precision appears twice. In the fraction it sets how bright the flash seems, which can
            approach 1 but never pass it. In the exponent it sets the speed, which has no ceiling.
        """,
    ),
    things_to_try=[
        "Lower the [[precision]] without attention until the ignored flash is never noticed.",
        "Choose *Already clear*. Which effect of attention survives: brightness or speed?",
        "Why does the weighted error dip below zero when the flash ends?",
    ],
)


def two_sides(precision: Array, prior: float) -> ContinuousModel:
    """The model: a brightness on each side, with a prior that both are dark."""
    level = Level(g=np.eye(2), v=[0, 0], g_precision=precision)
    return ContinuousModel(level, eta_precision=prior, orders=1)


def percepts_figure(
    time: Array, flash: Array, belief: Array, threshold: float, noticed_after: Array
) -> Plot:
    attended, ignored = (
        f"is noticed by time {when:.2f}" if np.isfinite(when) else "is never noticed"
        for when in noticed_after
    )
    return Plot(
        "One flash, two percepts",
        f"The attended flash reaches {belief[OFF, 0]:.0%} of its true brightness, and {attended}. "
        f"The ignored one reaches {belief[OFF, 1]:.0%}, and {ignored}.",
        x=Axis("time since the flash began"),
        y=Axis("brightness", (0, 1.05)),
        layers=[
            *(Line(name, time, belief[:, i], hue) for i, (name, hue) in enumerate(SIDES)),
            Line("flash", time[:-1], flash[1:, 0], "observation", steps=True),
            Rule("noticed", y=threshold, colour="evidence"),
        ],
    )


def gate_figure(time: Array, push: Array) -> Plot:
    return Plot(
        "What gets through the gate",
        f"At the flash, both raw errors are 1. Weighted by precision, they are {push[ON, 0]:.2f} "
        f"on the attended side and {push[ON, 1]:.2f} on the ignored side.",
        x=Axis("time since the flash began"),
        y=Axis("precision-weighted error"),
        layers=[Line(name, time[:-1], push[:, i], hue) for i, (name, hue) in enumerate(SIDES)],
    )


def run(settings: Settings) -> Result:
    precision = settings.sensory * np.array([settings.gain, 1.0])
    model = two_sides(precision, settings.prior)
    flash = np.zeros((170, 2))
    flash[ON + 1 : OFF + 1] = 1  # each sample is what was seen over the step that led to it

    seen = track(model, flash, DT, scheme="flow")
    belief, time = seen.mean("v1"), seen.time - ON * DT

    # What drives each step: its sample less the belief that it starts from, times precision.
    push = precision * (flash[1:] - belief[:-1])
    noticed = belief > settings.threshold
    noticed_after = np.where(noticed.any(axis=0), time[noticed.argmax(axis=0)], np.inf)
    return Result(
        values={
            "brightness": belief[OFF],
            "raw_error": seen.error("y")[OFF],
            "first_push": push[ON],
            "noticed_after": noticed_after,
        },
        figures=[
            percepts_figure(time, flash, belief, settings.threshold, noticed_after),
            gate_figure(time, push),
        ],
        labels=[Labels("side", dict(SIDES), of="brightness, raw_error, first_push, noticed_after")],
    )
