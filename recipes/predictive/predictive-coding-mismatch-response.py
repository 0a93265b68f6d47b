"""A run of identical tones and then an oddball, read as firing rates and a field potential."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot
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
)

PERIOD, DT = 16, 0.3  # the steps from one tone to the next, and the length of a step

recipe = Recipe(
    title="The mismatch response",
    question="Why does the brain answer an odd tone more loudly than an equally loud usual one?",
    chapter=5,
    level="intermediate",
    minutes=6,
    tags=["predictive-coding", "learning", "neuroscience"],
    family="continuous",
    equations=[
        "hierarchical-predictive-coding",
        "parameter-learning",
        "laplace-free-energy",
        "local-linearisation",
    ],
    spec=[
        Dial("standards", "Usual tones before the oddball", 7, 1, 10, 1),
        Dial(
            "oddness", "How different the oddball is", 1.0, 0.0, 1.0, 0.05, quantity="observation"
        ),
        Dial("inertia", "Resistance to learning", 15.0, 5.0, 1000.0, quantity="prior", log=True),
        Dial("precision", "Precision of each level's errors", 4.0, 1.0, 8.0, 0.1, "precision"),
    ],
    presets=[
        Preset("rigid", "Almost no learning", {"inertia": 1000.0}),
        Preset("subtle", "A subtle oddball", {"oddness": 0.3}),
        Preset("long", "A long run first", {"standards": 10}),
        Preset("imprecise", "Low precision", {"precision": 1.0}),
    ],
    prediction=Prediction(
        ask="The oddball is now only a little different from the usual tone. How large is its "
        "response?",
        options=[
            "No larger than the last usual tone's",
            "Larger than that, but below the first tone's",
            "Still the largest of all",
        ],
        preset="subtle",
        answer=lambda v: int(v.oddball > 1.1 * v.standard) + int(v.oddball > v.first),
        because="""
            It evokes {{ oddball:.2f }}, between {{ standard:.2f }} for the last usual tone and
            {{ first:.2f }} for the first. The response measures how far a tone is from the
            [[prediction]], not how rare it is. Most of this tone was predicted, and none of the
            first one was.
        """,
    ),
    claims=[
        Law(
            "No repeat of the usual tone evokes as much as its first hearing.",
            lambda v, s: all(v.responses[1:-1] < v.first),
        ),
        Finding(
            "The oddball evokes over three times as much as the tone before it.",
            lambda v, s: v.oddball > 3 * v.standard,
            fails_at="rigid",
        ),
        Finding(
            "The mismatch, which is the oddball's response less the one before, is above 1.",
            lambda v, s: v.oddball - v.standard > 1,
            fails_at="imprecise",
        ),
        Finding(
            "The oddball evokes over a tenth more than the very first tone did.",
            lambda v, s: v.oddball > 1.1 * v.first,
            fails_at="subtle",
        ),
    ],
    explain=Explanations(
        kid="""
            Beep. Beep. Beep. Beep. BOOP! The boop was no louder, but it made you look up.

            Your brain had started to hum along, getting each beep ready before it came. A beep
            that it has ready is no news, so it hardly stirs. The boop is two pieces of news at
            once: here is a sound I didn't order, and where has my beep gone?
        """,
        real_world="""
            Electrodes on the scalp pick up an extra wave a fifth of a second or so after an odd
            tone, even when the listener is reading a book. It is called the mismatch negativity.

            It needs no answer from the listener, so it can be recorded in newborns and in coma.
            It is reliably smaller in schizophrenia. This model shows two ways to shrink it, weaker
            learning and lower precision, and a recording alone may not say which is at work.
        """,
        equation=r"""
            Two populations, one for each pitch, fire at rates $\mu$ that stand for
            [[belief|beliefs]]. The level above knows the beat $b$, and has learnt how much of each
            pitch comes with it, $\theta$. Error units carry

            $$
            \q{precision}{\Pi}\,\q{error}{(\mu-\theta\,b)}
            $$

            and the size of that vector is read here as the field potential. It peaks at
            {{ first:.2f }} for the first tone, {{ standard:.2f }} for the last usual one and
            {{ oddball:.2f }} for the oddball.
        """,
        derivation=r"""
            Let a tone be the unit vector $y$. With equal precisions, and $\theta$ slow beside one
            tone, the fast belief settles half-way between tone and prediction, which leaves a
            weighted error of $\tfrac12\Pi\,(y-\theta)$.

            The gradient of free energy in $\theta$ is minus that error, and
            [learning](equation:parameter-learning) adds these gradients up. So $\theta$ is an
            average of the tones so far and its prior of 0. The response falls fastest at first, as
            $\theta$ goes from 0 towards the usual tone $a$.

            An oddball $c$ then evokes $\tfrac12\Pi\,|c-a|$, where the first tone evoked
            $\tfrac12\Pi$. If the two tones share no units, $|c-a|=\sqrt2$. In the run, $\theta$
            already learns a little within each tone, so both peaks are lower than this, in about
            the same ratio.
        """,
    ),
    things_to_try=[
        "Shorten the run of usual tones. How many does it take for an oddball to stand out?",
        "Find the oddness at which the oddball evokes just what the first tone did.",
        "Compare *Low precision* with *Almost no learning*. Both shrink the mismatch. Which "
        "response would tell them apart?",
        "Look at the firing during the oddball. Why is the usual tone's population still active?",
    ],
)


def listener(settings: Settings) -> ContinuousModel:
    """The model: a belief about each of two pitches, under a level that learns which to expect."""
    return ContinuousModel(
        Level(g=np.eye(2), v=[0, 0], g_precision=settings.precision),
        Level(
            g=lambda x, beat, theta: theta * beat,
            g_jacobian=lambda x, beat, theta: theta[..., None],
            v=0,
            theta=[0, 0],
            g_precision=settings.precision,
            vectorised=True,
        ),
        eta_precision=1000,  # the beat itself is never in doubt
        orders=1,
        learn={"theta2": settings.inertia},
    )


def tones(standards: int, oddness: float) -> tuple[Array, Array]:
    """The beat, and the sound `[time, pitch]`. A tone swells and fades in half of its period."""
    envelope = np.maximum(np.sin(2 * np.pi * np.arange(PERIOD) / PERIOD), 0)
    beat = np.tile(envelope, standards + 1)[:, None]
    turn = oddness * np.pi / 2
    pitches = [[1.0, 0.0]] * standards + [[np.cos(turn), np.sin(turn)]]
    return beat, beat * np.repeat(pitches, PERIOD, axis=0)


def errors_figure(tone: Array, potential: Array, responses: Array) -> Plot:
    last = len(tone) - PERIOD
    repeat = f", {responses[-2]:.2f} for its last repeat" if len(responses) > 2 else ""
    return Plot(
        "Field potential: the errors",
        f"The response is {responses[0]:.2f} for the first tone{repeat} "
        f"and {responses[-1]:.2f} for the oddball.",
        x=Axis("tone"),
        y=Axis("size of the weighted error"),
        layers=[
            Line("oddball", tone[last:], potential[last:], "error"),
            Line("usual tones", tone[: last + 1], potential[: last + 1], "prior"),
        ],
    )


def beliefs_figure(tone: Array, firing: Array) -> Plot:
    peaks = firing[:, 0].reshape(-1, PERIOD).max(axis=1)
    repeat = f", and at {peaks[-2]:.2f} for its last repeat" if len(peaks) > 2 else ""
    return Plot(
        "Firing rates: the beliefs",
        f"Belief in the usual pitch peaks at {peaks[0]:.2f} for the first tone{repeat}.",
        x=Axis("tone"),
        y=Axis("firing rate", (0, 1)),
        layers=[
            Line("usual pitch", tone, firing[:, 0], "belief"),
            Line("other pitch", tone, firing[:, 1], "observation"),
        ],
    )


def run(settings: Settings) -> Result:
    model = listener(settings)
    beat, sound = tones(settings.standards, settings.oddness)

    heard = track(model, sound, DT, eta=beat, scheme="flow")

    potential = np.linalg.norm(heard.weighted_error("v1"), axis=1)
    responses = potential.reshape(-1, PERIOD).max(axis=1)
    tone = heard.time / (PERIOD * DT) + 0.75  # so that each tone peaks at its own number
    return Result(
        values={
            "responses": responses,
            "first": responses[0],
            "standard": responses[-2],
            "oddball": responses[-1],
        },
        figures=[errors_figure(tone, potential, responses), beliefs_figure(tone, heard.mean("v1"))],
        labels=[Labels("tone", range(1, len(responses) + 1), of="responses")],
    )
