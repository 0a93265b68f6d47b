"""A belief about one instant, with enough derivatives, is a belief about a stretch of path."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, taylor, track_motion
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Points, Series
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
    best,
)
from cookbook.worlds.continuous import ContinuousWorld, generate

LAGS = np.linspace(0, 5, 101)  # how far ahead each forecast is scored

recipe = Recipe(
    title="A path in an instant",
    question="How far ahead can a belief see, if it holds only the present and its derivatives?",
    chapter=4,
    level="intermediate",
    minutes=5,
    tags=["continuous", "generalised-coordinates"],
    family="continuous",
    equations=[
        "generalised-coordinates",
        "generalised-precision",
        "generalised-filtering",
        "laplace-free-energy",
        "local-linearisation",
        "state-space",
    ],
    spec=[
        Dial("orders", "Orders of motion", 5, 2, 8, 1, quantity="belief"),
        Dial("noise", "Sensory noise", 0.0, 0.0, 0.1, 0.005, quantity="observation"),
        Dial("smoothness", "Smoothness of the noise", 0.25, 0.2, 3.0, log=True),
        Fixed("tolerance", "A forecast is good within", 0.2),
    ],
    presets=[
        Preset("rough", "A little rough noise", {"noise": 0.04}),
        Preset("smooth", "The same noise, but smooth", {"noise": 0.04, "smoothness": 3.0}),
        Preset("eight", "Eight orders", {"orders": 8}),
    ],
    prediction=Prediction(
        ask="Add rough noise, only 4% of the swing, and take each order at face value. "
        "Which forecast lasts longest?",
        options=["The value alone", "One with two or three orders", "One with four or five"],
        preset="rough",
        answer=lambda v: np.digitize(v.best_orders, [2, 4]),
        because="""
            The best has {{ best_orders }} orders. Each derivative magnifies rough noise, so the
            high orders are mostly noise. That is why the
            [precision of each order](equation:generalised-precision) falls with roughness.
        """,
    ),
    claims=[
        Law(
            "Without noise, a forecast from n orders is within hⁿ/n! of the truth, h ahead.",
            lambda v, s: s.noise > 0 or v.beyond_bound < 1e-3,
        ),
        Finding(
            "Each added order makes the forecast last longer.",
            lambda v, s: all(np.diff(v.horizons) > 0.1),
            fails_at="rough",
        ),
    ],
    explain=Explanations(
        kid="""
            Here is a photo of your friend on a swing. Where will she be in a moment? From the
            photo alone, your best guess is "about there".

            Now I tell you she is going up, fast. Better guess! And that she is slowing down. Better
            still: you can tell she'll stop and come back. Every clue was about *right now*, but
            together they tell a little story about what comes next.
        """,
        real_world="""
            Signals from the eye take about a tenth of a second to guide the hand, and in that time
            a fast ball travels metres. A brain that represents velocity and acceleration along
            with position can act on where the ball is, not where it was.

            Online games hide network delay in the same way. They also show its limit: when a
            player swerves, the extrapolated figure runs on and has to be snapped back.
        """,
        equation=r"""
            The [[belief]] $\tilde\mu=(\mu,\mu',\mu'',\dots)$ has {{ orders }} numbers, all about
            this instant. They define a path:

            $$
            \q{prediction}{x(t+h)} \approx \mu + \mu' h + \mu''\frac{h^2}{2} + \dots
            $$

            On average the value alone stays within {{ tolerance }} of the swing for
            {{ horizons[0]:.2f }} units of time, and all the orders together for
            {{ horizon:.2f }}. A whole swing takes 6.28.
        """,
        derivation=r"""
            If nothing corrects it, each order changes at the rate given by the next:
            $\dot{\tilde\mu}=\mathcal D\tilde\mu$. The solution is
            $\tilde\mu(t+h)=e^{h\mathcal D}\tilde\mu(t)$. With $n$ orders $\mathcal D^n=0$, so the
            exponential's series stops, and its first row is the Taylor polynomial.

            Taylor's theorem bounds what is left out by $\max|x^{(n)}|\,h^n/n!$, and for this swing
            the maximum is 1. An error of $\epsilon$ is therefore not reached before
            $h=(n!\,\epsilon)^{1/n}$, which grows by roughly $1/e$ with each order.
        """,
    ),
    things_to_try=[
        "Play the first figure. Where in the swing is the straight line a good forecast?",
        "Add noise, then make it smoother. Why do the high orders become useful again?",
    ],
)


def trusting_observer(orders: int) -> ContinuousModel:
    """The model knows nothing of swings, and takes every order of its sensations on trust."""
    return ContinuousModel(Level(g=[[1]], v=0, g_precision=1e7), orders=orders, smoothness=1)


def swing(settings: Settings) -> ContinuousWorld:
    """The world: a position that follows sin(t), sensed through smooth noise."""
    return ContinuousWorld(
        f=[[0, 1], [-1, 0]],
        g=[[1, 0]],
        x=[0, 1],
        sensor_noise=settings.noise,
        smoothness=settings.smoothness,
    )


def counted(orders: int) -> str:
    return f"{orders} order{'s' * (orders > 1)}"


def forecast_figure(time: Array, forecast: Array, horizon: float) -> Plot:
    """The first 35 moments, each with its forecasts for the next 4 units of time."""
    orders, now, ahead = forecast.shape[-1], time[:35, None], slice(0, 81, 4)
    canvas = np.linspace(0, 11, 111)
    return Plot(
        "The path that one instant predicts",
        f"With {orders} orders the forecast stays near the swing "
        f"for {horizon:.2f} units of time, on average.",
        x=Axis("time", (0, 11)),
        y=Axis("position", (-2, 2), crop=True),  # a polynomial soon leaves any window
        layers=[
            Line("the swing", canvas, np.sin(canvas), "truth"),
            *(
                Line(counted(n), now + LAGS[ahead], forecast[:35, ahead, n - 1])
                for n in sorted({1, 2, min(3, orders), orders}, reverse=True)
            ),
            Points("now", now, forecast[:35, :1, 0], "truth", size=11),
        ],
        frames=[f"time {t:.1f}" for t in now[:, 0]],
    )


def horizons_figure(horizons: Array) -> Bars:
    names = [counted(n + 1) for n in range(len(horizons))]
    return Bars(
        "How long a forecast lasts",
        f"The forecast lasts longest with {best(names, horizons)}.",
        categories=names,
        series=[Series("horizon", horizons, "prediction")],
        axis=Axis("time until it is wrong"),
        horizontal=True,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    orders, dt = settings.orders, 0.2
    model = trusting_observer(orders)
    history = generate(swing(settings), 160, dt, rng, orders=orders)

    belief = track_motion(model, history.y, dt, scheme="flow").motion("v1")[1:, 0]

    # forecast[moment, lag, n]: the path that the first n + 1 orders predict.
    time = history.time[1:]
    forecast = np.cumsum(belief[:, None, :] * taylor(LAGS, orders), axis=-1)
    miss = np.abs(forecast - np.sin(time[:, None] + LAGS)[..., None])
    good = np.logical_and.accumulate(miss[:, 1:] < settings.tolerance, axis=1)
    horizons = good.sum(axis=1).mean(axis=0) * LAGS[1]
    return Result(
        values={
            "horizons": horizons,
            "horizon": horizons[-1],
            "best_orders": horizons.argmax() + 1,
            "beyond_bound": (miss - taylor(LAGS, orders + 1)[:, 1:]).max(),
        },
        figures=[forecast_figure(time, forecast, horizons[-1]), horizons_figure(horizons)],
        labels=[Labels("orders used", range(1, orders + 1), of="horizons")],
    )
