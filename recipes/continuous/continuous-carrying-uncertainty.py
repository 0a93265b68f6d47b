"""Follow one drifting state with the gradient flow, and with a filter that keeps its doubt."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, discretise, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Band, Bars, Line, Plot, Points, Series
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

STEPS, RECORDINGS, SHOWN = 160, 48, 80
NINETY = 1.645  # nine tenths of a Gaussian lies within this many SDs of its mean

recipe = Recipe(
    title="Remembering how sure you were",
    question="Two schemes share one model and the same samples. What does the one that carries "
    "its uncertainty gain?",
    chapter=4,
    level="intermediate",
    minutes=7,
    tags=["continuous", "precision"],
    family="continuous",
    equations=["sample-update", "belief-forward", "looking-back", "generalised-filtering"],
    spec=[
        Dial("noise", "Sensory noise", 0.5, 0.2, 2.0, 0.05, quantity="observation"),
        Dial("drift", "Random drift in a step", 0.1, 0.05, 0.6, 0.05, quantity="truth"),
        Dial("trust", "Precision assumed ÷ true", 1.0, 0.05, 20.0, quantity="precision", log=True),
        Fixed("decay", "Pull back to zero in a step", 0.03),
    ],
    presets=[
        Preset("still", "A nearly still world", {"drift": 0.05}),
        Preset("restless", "A restless world", {"drift": 0.6}),
        Preset("proud", "Too much trust in the sensor", {"trust": 20.0}),
    ],
    prediction=Prediction(
        ask="Let the state drift six times as fast. What happens to the filter's lead over the "
        "gradient flow?",
        options=["It shrinks", "It stays about the same", "It grows"],
        preset="restless",
        answer=lambda v: np.digitize(v.flow_error / v.filter_error, [1.6, 2.3]),
        because="""
            It shrinks: the errors are now {{ flow_error:.2f }} for the flow and
            {{ filter_error:.2f }} for the filter. The filter gains by pooling old samples. In a
            restless world they soon go stale, so there is little worth remembering.
        """,
    ),
    claims=[
        Law(
            "Looking back never makes a belief less sure.",
            lambda v, s: v.least_narrowing > -1e-9,
        ),
        Finding(
            "The filter has under two thirds of the flow's error.",
            lambda v, s: v.filter_error < 2 / 3 * v.flow_error,
            fails_at="restless",
        ),
        Finding(
            "The filter's 90% intervals hold the truth between 85% and 95% of the time.",
            lambda v, s: 0.85 < v.coverage < 0.95,
            fails_at="proud",
        ),
    ],
    explain=Explanations(
        kid="""
            Two children guess the number of sweets in a jar, and friends call out hints. The first
            child jumps to each new hint as if it were the only one.

            The second keeps track of how sure she is. The first hint moves her a lot. After twenty
            hints she has a good idea, so one wild hint hardly moves her at all.
        """,
        real_world="""
            When you open a map on a phone, a wide circle shrinks around the dot. The phone is
            carrying its uncertainty from one satellite reading to the next. In a tunnel the circle
            grows again, and the first reading afterwards moves the dot a long way.

            For analysing a recording, this is the scheme to use. The gradient flow is of interest
            for another reason: neurons could run it, since it needs only local prediction errors.
        """,
        equation=r"""
            The gradient flow pulls its [[belief]] towards each sample at a speed set by the
            sensor's [[precision]] alone. The filter also keeps a variance $\Sigma$, and moves by a
            share $K$ of each [[error]]:

            $$
            K=\frac{\Sigma}{\Sigma+R}
            $$

            Here $R$ is the variance of the sensor's noise. As samples gather, the belief's SD goes
            from {{ first_sd:.2f }} to {{ last_sd:.2f }}, and $K$ falls with it. The errors are
            {{ flow_error:.2f }} for the flow and {{ filter_error:.2f }} for the filter. Looking
            back over the whole recording gives {{ smoothed_error:.2f }}.
        """,
        derivation=r"""
            Leave the slight decay aside. Between samples, a drift of SD $q$ adds to the variance,
            so $\Sigma$ becomes $\Sigma+q^2$. That belief is the prior for the next sample $y$, and
            the part of free energy that depends on the state is

            $$
            \q{free_energy}{F}=\frac{(y-x)^2}{2R}+\frac{(x-\mu)^2}{2\Sigma}
            $$

            Its slope is zero at $x=\mu+K(y-\mu)$. Its curvature, $1/R+1/\Sigma$, is the new
            precision. The gradient flow has the first term too. In place of the second it has only
            an error on its motion, whose weight never changes, however much it has seen.
        """,
    ),
    things_to_try=[
        "Choose the nearly still world. Which belief becomes calmer, and why only that one?",
        "Lower the trust until the flow does well. What has become of the filter's intervals?",
        "In the second figure, why is the looking-back belief less sure at both ends?",
    ],
)


def observer(settings: Settings) -> ContinuousModel:
    """The model, which both schemes share: a state that drifts, and a sensor with white noise."""
    level = Level(
        f=[[-settings.decay]],
        g=[[1]],
        x=0,
        f_precision=1 / settings.drift**2,
        g_precision=settings.trust / settings.noise**2,
    )
    return ContinuousModel(level, white=1, orders=2, smoothness=0.1, batch=[RECORDINGS])


def record(settings: Settings, rng: np.random.Generator) -> tuple[Array, Array]:
    """The true state and its samples, `[time, recording, 1]`."""
    kept, added = discretise(-settings.decay * np.eye(1), settings.drift**2 * np.eye(1), 1.0)
    x = rng.normal(0, np.sqrt(added), (STEPS, RECORDINGS, 1))
    for t in range(1, STEPS):
        x[t] += kept * x[t - 1]
    return x, rng.normal(x, settings.noise)


def beliefs_figure(x: Array, y: Array, flow: Array, mean: Array, sd: Array) -> Plot:
    time = np.arange(SHOWN)
    x, y, flow, mean, sd = (each[:SHOWN, 0, 0] for each in (x, y, flow, mean, sd))
    return Plot(
        "Two schemes, one recording",
        f"From one sample to the next, the flow typically moves by {np.diff(flow).std():.2f} and "
        f"the filter by {np.diff(mean).std():.2f}. The band is the filter's 90% interval.",
        x=Axis("time"),
        y=Axis("state"),
        layers=[
            Band("filter", time, mean - NINETY * sd, mean + NINETY * sd, "belief"),
            Points("samples", time, y, "observation", size=4),
            Line("gradient flow", time, flow, "error", faint=True),
            Line("true state", time, x, "truth"),
            Line("filter", time, mean, "belief"),
        ],
    )


def doubt_figure(sd: Array, smoothed_sd: Array) -> Plot:
    time = np.arange(STEPS)
    return Plot(
        "How unsure the belief is",
        f"The filter's SD is {sd[0]:.2f} after one sample and {sd[-1]:.2f} after the last. "
        f"Looking back, it is {smoothed_sd[STEPS // 2]:.2f} in the middle of the recording.",
        x=Axis("time"),
        y=Axis("posterior SD", (0, 1.1 * sd.max())),
        layers=[
            Line("filter", time, sd, "belief"),
            Line("looking back", time, smoothed_sd, "evidence"),
        ],
    )


def errors_figure(errors: list[float], noise: float) -> Bars:
    return Bars(
        f"Error over {RECORDINGS} recordings",
        f"The error is {errors[0]:.2f} for the flow, {errors[1]:.2f} for the filter "
        f"and {errors[2]:.2f} looking back.",
        categories=["gradient flow", "filter", "looking back"],
        series=[Series("error", errors, "error")],
        axis=Axis("root mean square error"),
        rules=[Series("raw samples", noise, "observation")],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = observer(settings)
    x, y = record(settings, rng)

    filtered = track(model, y, 1.0)
    smoothed = filtered.smoothed()
    with untraced():
        flow = track(model, y, 1.0, scheme="flow")

    errors = [np.sqrt(((each.mean("x1") - x) ** 2).mean()) for each in (flow, filtered, smoothed)]
    mean, sd = filtered.mean("x1"), filtered.sd("x1")
    return Result(
        values={
            "flow_error": errors[0],
            "filter_error": errors[1],
            "smoothed_error": errors[2],
            "coverage": (np.abs(mean - x) < NINETY * sd).mean(),
            "first_sd": sd[0, 0, 0],
            "last_sd": sd[-1, 0, 0],
            "least_narrowing": (sd - smoothed.sd("x1")).min(),
        },
        figures=[
            beliefs_figure(x, y, flow.mean("x1"), mean, sd),
            doubt_figure(sd[:, 0, 0], smoothed.sd("x1")[:, 0, 0]),
            errors_figure(errors, settings.noise),
        ],
    )
