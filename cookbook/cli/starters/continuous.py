"""Follow a pendulum from noisy readings of its angle."""

import numpy as np
from numpy.typing import NDArray

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.figures import Axis, Figure, Line, Plot, Points
from cookbook.recipe import Dial, Fixed, Recipe, Result, Settings
from cookbook.worlds.continuous import ContinuousWorld, generate

recipe = Recipe(
    title="Your title",
    question="Can a model of how a pendulum moves see through the noise of a poor sensor?",
    spec=[  # everything that `run` receives
        Dial("noise", "Sensor noise (SD)", 0.4, 0.2, 1.0, 0.05, quantity="observation"),
        Fixed("samples", "Samples", 150),
        Fixed("dt", "Seconds between samples", 0.2),
    ],
)

Array = NDArray[np.float64]


def swing(x: Array, v: Array) -> Array:
    """The flow f: how the hidden states change. `v` would hold hidden causes, and has none."""
    angle, speed = x
    return np.array([speed, -0.25 * np.sin(angle)])


def sensed(x: Array, v: Array) -> Array:
    """The mapping g from hidden states to data: the angle is seen, and the speed is not."""
    return x[:1]


def pendulum(noise: float) -> ContinuousModel:
    """The generative model. A precision is one over a variance."""
    level = Level(f=swing, g=sensed, x=[2, 0], g_precision=1 / noise**2, f_precision=100)
    return ContinuousModel(level)


def figure(times: Array, readings: Array, truth: Array, belief: Array, error: float) -> Figure:
    return Plot(
        "The pendulum's angle",
        f"The belief is typically {error:.2f} radians from the truth.",
        x=Axis("time (s)"),
        y=Axis("angle (radians)"),
        layers=[
            Points("readings", times, readings, "observation", size=4),
            Line("true angle", times, truth, "truth"),
            Line("belief", times, belief, "belief"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = pendulum(settings.noise)
    world = ContinuousWorld(f=swing, g=sensed, x=[2, 0], sensor_noise=settings.noise)
    history = generate(world, steps=settings.samples, dt=settings.dt, rng=rng)
    readings, truth = history.y[:, 0, 0], history.x[:, 0]
    belief = track(model, readings, dt=settings.dt).mean("x1")[:, 0]
    error = float(np.sqrt(np.mean((belief - truth) ** 2)))
    times = settings.dt * np.arange(len(truth))
    return Result({"error": error}, [figure(times, readings, truth, belief, error)])
