"""Euler steps on a free energy that is too steep for them."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

recipe = Recipe(
    title="When steps overshoot",
    question="Why can more precision make a simulated belief oscillate, and then explode?",
    chapter=4,
    level="advanced",
    minutes=5,
    tags=["predictive-coding", "precision"],
    family="continuous",
    equations=["hierarchical-predictive-coding", "local-linearisation", "laplace-free-energy"],
    spec=[
        Dial("sensor", "Sensory precision", 17.5, 1.0, 25.0, 0.1, quantity="precision"),
        Dial("dt", "Length of a step", 0.1, 0.02, 0.12, 0.005),
        Fixed("steps", "Steps", 30),
        Fixed("datum", "The datum", 1.0),
    ],
    presets=[
        Preset("gentle", "Low precision", {"sensor": 5.0}),
        Preset("sharper", "A tenth more precision", {"sensor": 19.3}),
        Preset("shorter", "Half the step", {"dt": 0.05}),
    ],
    prediction=Prediction(
        ask="The belief rings, then settles. Make the sensor a tenth more precise. What happens?",
        options=["It settles sooner", "It rings for longer, then settles", "It never settles"],
        preset="sharper",
        answer=lambda v: 2 if v.growth > 1 else int(v.growth > 0.86),
        because="""
            The step times the largest eigenvalue is now {{ stiffness:.2f }}, just past 2. Each
            overshoot is {{ growth:.2f }} times the one before, so they grow without limit.
        """,
    ),
    claims=[
        Law(
            "Euler steps diverge just when the step times the largest eigenvalue exceeds 2.",
            lambda v, s: (v.growth > 1) == (v.stiffness > 2) or np.isclose(v.stiffness, 2),
        ),
        Law(
            "Local linearisation never overshoots, at any step or precision.",
            lambda v, s: v.linearised_overshoot < 1e-9,
        ),
        Finding("The Euler belief overshoots.", lambda v, s: v.overshoot > 0.1, fails_at="gentle"),
        Finding("Its swings die away.", lambda v, s: v.growth < 1, fails_at="sharper"),
    ],
    explain=Explanations(
        kid="""
            The shower is too cold, so you give the tap a big turn. Now it's too hot, so you give
            it a big turn back. If each mistake is smaller than the last, you get there in the end.

            But if you are so keen that each turn makes a bigger mistake than the one it was
            fixing, you go from chilly to scalding to freezing. Trying harder has made it worse.
        """,
        real_world="""
            A neural network whose learning rate is too high does this: the loss zigzags and then
            overflows. So does a driver who over-corrects a skid.

            For a modeller it is a warning. If simulated beliefs oscillate when you raise a
            precision, halve the step before you call it a brain rhythm or a tremor. The equations
            of this model cannot oscillate; only the method of solving them does.
        """,
        equation=r"""
            An Euler step follows the present slope for the whole step:
            $\mu \leftarrow \mu-\Delta t\,\nabla F$. [[precision|Precision]] steepens that slope.

            What matters is the step times the largest eigenvalue of the Hessian,
            $\Delta t\,\lambda_{\max}$, here {{ stiffness:.2f }}. Below 1 the belief glides in,
            between 1 and 2 it rings, and above 2 it diverges. The gradient flow's usual method,
            [local linearisation](equation:local-linearisation), allows for the slope changing
            during the step.
        """,
        derivation=r"""
            Along an eigenvector of the Hessian, the distance from the minimum obeys
            $\dot\delta=-\lambda\delta$. Over one step the two methods give

            $$
            \delta \leftarrow (1-\lambda\,\Delta t)\,\delta
            \qquad\text{and}\qquad
            \delta \leftarrow e^{-\lambda\,\Delta t}\,\delta
            $$

            Euler's factor is just the first two terms of the exponential. It turns negative at
            $\lambda\,\Delta t=1$, so the error changes sign at each step, and passes $-1$ at
            $\lambda\,\Delta t=2$. The exponential stays between 0 and 1 for every $\lambda>0$.
        """,
    ),
    things_to_try=[
        "Find the [[precision]] at which the swings neither grow nor shrink.",
        "Halve the step. Why does the ringing stop, and at what precision does it return?",
        "Why is the second figure flat on the left? Think of the *smallest* eigenvalue.",
    ],
)


def two_levels(sensor: Array) -> ContinuousModel:
    """One model for each sensory precision. The other two precisions are 1."""
    lower = Level(g=[[1]], v=0, g_precision=sensor[..., None])
    return ContinuousModel(lower, Level(g=[[1]], v=0), orders=1, batch=sensor.shape)


def stability(sensors: Array, y: Array, dt: float) -> tuple[Array, Array]:
    """For each precision, step × largest eigenvalue, and the last Euler step ÷ the one before."""
    sweep = track(two_levels(sensors), y, dt, method="euler", scheme="flow")
    stiffness = dt * np.linalg.eigvalsh(sweep.curvature[0])[:, -1]
    strides = np.hypot(*(np.diff(sweep.mean(name)[..., 0], axis=0) for name in ("v1", "v2")))
    return stiffness, strides[-1] / strides[-2]


def steps_figure(euler: Array, smooth: Array, growth: float) -> Plot:
    return Plot(
        "One equation, two ways to step",
        f"By the end, each Euler step is {growth:.2f} times as long as the one before.",
        x=Axis("step"),
        y=Axis("belief at the lower level"),
        layers=[
            Line("Euler", range(len(euler)), euler, "error", dots=True),
            Line("local linearisation", range(len(smooth)), smooth, "belief"),
        ],
    )


def edge_figure(stiffness: Array, growth: Array) -> Plot:
    """The first entry of each array is the reader's setting, and the rest are the sweep."""
    return Plot(
        "The edge of stability",
        "The steps start to grow where step × largest eigenvalue passes 2. "
        f"At your setting it is {stiffness[0]:.2f}.",
        x=Axis("step × largest eigenvalue", (0, 3.2)),
        y=Axis("last step ÷ the one before"),
        layers=[
            Rule("the edge", x=2),
            Rule("the edge", y=1),
            Line("Euler", stiffness[1:], growth[1:], "error"),
            Points("your setting", stiffness[0], growth[0], "truth", size=12),
        ],
    )


def run(settings: Settings) -> Result:
    model = two_levels(np.array(settings.sensor))
    dt, y = settings.dt, np.full(settings.steps + 1, settings.datum)

    euler = track(model, y, dt, method="euler", scheme="flow").mean("v1")[:, 0]
    with untraced():
        smooth = track(model, y, dt, scheme="flow").mean("v1")[:, 0]
        at_rest = track(model, y[:2], 1000, scheme="flow").mean("v1")[-1, 0]
        # The chosen precision, then a sweep that takes step × eigenvalue from near 0 to 2.6.
        sensors = np.append(settings.sensor, np.linspace(0.1, 2.6, 51) / dt - 0.8)
        stiffness, growth = stability(sensors, y, dt)

    return Result(
        values={
            "stiffness": stiffness[0],
            "growth": growth[0],
            "overshoot": euler.max() - at_rest,
            "linearised_overshoot": smooth.max() - at_rest,
        },
        figures=[steps_figure(euler, smooth, growth[0]), edge_figure(stiffness, growth)],
    )
