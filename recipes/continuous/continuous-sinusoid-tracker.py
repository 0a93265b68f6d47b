"""Track a wave from noisy samples, with and without derivatives, beside a Kalman filter."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, discretise, kalman_filter, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Points, Series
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

RECORDINGS = 12

recipe = Recipe(
    title="Tracking without lag",
    question="A belief that chases its errors is always late. How do derivatives cure that?",
    chapter=4,
    level="intermediate",
    minutes=6,
    tags=["continuous", "generalised-coordinates"],
    family="continuous",
    equations=[
        "generalised-filtering",
        "generalised-coordinates",
        "generalised-precision",
        "laplace-free-energy",
        "local-linearisation",
    ],
    spec=[
        Dial("orders", "Orders of motion", 3, 1, 4, 1, quantity="belief"),
        Dial("frequency", "Speed of the wave", 0.5, 0.2, 2.0, 0.05, quantity="truth"),
        Dial("noise", "Sensory noise", 0.1, 0.01, 0.4, quantity="observation"),
        Fixed("precision", "Sensory precision assumed", 1.0),
        Fixed("dt", "Time between samples", 0.2),
    ],
    presets=[
        Preset("one", "The value alone", {"orders": 1}),
        Preset("two", "Value and velocity", {"orders": 2}),
        Preset("fast", "A fast wave", {"frequency": 1.6}),
    ],
    prediction=Prediction(
        ask="Give the belief a velocity but no acceleration. How tall is the wave that it draws?",
        options=["Too small", "Right to within 5%", "Too tall"],
        preset="two",
        answer=lambda v: np.digitize(v.height, [0.95, 1.05]),
        because="""
            It is {{ height:.2f }} times the true height. A belief with only a velocity expects to
            carry straight on, so it runs past every crest. It takes a third order to see the turn
            coming.
        """,
    ),
    claims=[
        Law(
            "With the value alone, the belief always trails the wave.", lambda v, s: v.plain_lag > 0
        ),
        Finding(
            "The extra orders remove over three quarters of the lag.",
            lambda v, s: abs(v.lag) < v.plain_lag / 4,
            fails_at="one",
        ),
        Finding(
            "They cut the error by more than half.",
            lambda v, s: v.error < v.plain_error / 2,
            fails_at="fast",
        ),
        Finding(
            "The error is under one and a half times the Kalman filter's.",
            lambda v, s: v.error < 1.5 * v.kalman_error,
            fails_at="one",
        ),
    ],
    explain=Explanations(
        kid="""
            A puppy chases a ball by running at where the ball is. By the time it gets there the
            ball has rolled on, so the puppy is always a little behind.

            An older dog runs *alongside* the ball, at the ball's own speed. It only has to steer
            a bit when the ball does something new. It isn't any faster than the puppy. It has
            just noticed that the ball is moving.
        """,
        real_world="""
            A seven-day average of infections is smooth, but it describes the middle of last week.
            Forecasters who need today's figure estimate the trend too, and carry the level forward
            along it.

            Radar trackers do this with a Kalman filter whose state includes velocity. The one here
            is of that kind. It is told the true noise level and how sharply the signal turns, and
            is usually the more accurate. On a slow wave, the gradient flow comes close with neither
            piece of help, and with no covariance to keep.
        """,
        equation=r"""
            In $\dot{\tilde\mu}=\mathcal D\tilde\mu-\nabla F$, one order leaves only the second
            term. The [[belief]] can then move only while it is wrong, and it lags by
            {{ plain_lag:.2f }} units of time.

            With more orders, $\mathcal D\tilde\mu$ carries the belief along at its own estimated
            velocity, and [[error|errors]] only correct the course. With {{ orders }}, the lag is
            {{ lag:.2f }} and the error {{ error:.3f }}; the Kalman filter's is
            {{ kalman_error:.3f }}. No filter here sees a future sample, or knows that this is a
            wave.
        """,
        derivation=r"""
            Let the signal rise steadily, $y=ct$. With one order, $\dot\mu=\Pi\,(y-\mu)$. To keep
            up, the belief needs $\dot\mu=c$, and so a standing error $y-\mu=c/\Pi$: it is late by
            $1/\Pi$. Raising $\Pi$ shortens the delay, but lets in more noise.

            With two orders, $\dot\mu=\mu'+\Pi\,(y-\mu)$, and $\mu'$ settles on $y'=c$. Now
            $\dot\mu=c$ holds with no error at all. With the flow's prior left aside, $n$ orders
            follow a polynomial of degree $n-1$ exactly, and a wave is close to a polynomial over a
            short enough time.
        """,
    ),
    things_to_try=[
        "Step through 1, 2, 3 and 4 orders. Where does adding one stop helping?",
        "With 4 orders, speed up the wave until they do worse than the value alone. Do 3 ever?",
    ],
)


def tracker(orders: int, precision: float) -> ContinuousModel:
    """The model has no idea how the signal moves: a flow of zero, held very loosely."""
    level = Level(g=[[1]], f=[[0]], x=0, g_precision=precision, f_precision=0.01)
    return ContinuousModel(level, orders=orders, smoothness=1, batch=[RECORDINGS])


def by_kalman(settings: Settings, y: Array) -> Array:
    """A Kalman filter on position and velocity, with random acceleration to suit this wave."""
    motion = discretise(np.eye(2, k=1), np.diag([0, settings.frequency**4]), settings.dt)
    sensor = np.eye(1, 2), np.eye(1) * settings.noise**2
    return kalman_filter(y, *motion, *sensor, np.zeros(2), np.eye(2))[0]


def score(estimates: Array, time: Array, frequency: float) -> tuple[Array, Array, Array]:
    """The lag, height and error of each of `estimates[filter, time, recording]`, after a warm-up.

    The lag and the height are those of the shifted wave that fits a filter's beliefs best.
    """
    late, phase = time > 8, frequency * time
    basis = np.column_stack([np.sin(phase), -np.cos(phase)])[late]
    level, behind = np.linalg.lstsq(basis, estimates.mean(axis=2).T[late])[0]
    errors = np.sqrt(((estimates - np.sin(phase)[:, None])[:, late] ** 2).mean(axis=(1, 2)))
    return np.arctan2(behind, level) / frequency, np.hypot(level, behind), errors


def wave_figure(
    label: str, time: Array, wave: Array, y: Array, estimates: Array, lags: Array, height: float
) -> Plot:
    shown = slice(60, 135)
    plain, belief = estimates[:2, shown, 0]
    return Plot(
        "Following a wave",
        f"The value alone lags by {lags[0]:.2f}. With {label}, the lag is {lags[1]:.2f}, "
        f"and the belief's wave is {height:.2f} times the true height.",
        x=Axis("time"),
        y=Axis("position"),
        layers=[
            Points("samples", time[shown], y[shown, 0, 0], "observation", size=4),
            Line(label, time[shown], belief, "belief"),
            Line("wave", time[shown], wave[shown], "truth"),
            Line("value alone", time[shown], plain, "error"),
        ],
    )


def errors_figure(label: str, errors: Array, noise: float) -> Bars:
    return Bars(
        f"Error over {RECORDINGS} recordings",
        f"The error is {errors[0]:.3f} with the value alone, {errors[1]:.3f} with {label} "
        f"and {errors[2]:.3f} for the Kalman filter.",
        categories=["value alone", label, "Kalman filter"],
        series=[Series("error", errors, "error")],
        axis=Axis("root mean square error"),
        rules=[Series("raw samples", noise, "observation")],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    orders, dt = settings.orders, settings.dt
    time = dt * np.arange(190)
    wave = np.sin(settings.frequency * time)
    y = rng.normal(wave[:, None, None], settings.noise, (len(time), RECORDINGS, 1))

    belief = track(tracker(orders, settings.precision), y, dt, scheme="flow").mean("x1")
    with untraced():
        plain = track(tracker(1, settings.precision), y, dt, scheme="flow").mean("x1")
    estimates = np.array([mean[..., 0] for mean in (plain, belief, by_kalman(settings, y))])

    lags, heights, errors = score(estimates, time, settings.frequency)
    label = f"{orders} order{'s' * (orders > 1)}"
    return Result(
        values={
            "lag": lags[1],
            "plain_lag": lags[0],
            "height": heights[1],
            "error": errors[1],
            "plain_error": errors[0],
            "kalman_error": errors[2],
        },
        figures=[
            wave_figure(label, time, wave, y, estimates, lags, heights[1]),
            errors_figure(label, errors, settings.noise),
        ],
    )
