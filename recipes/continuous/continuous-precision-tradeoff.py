"""Sweep the trust placed in a noisy sensor, against the trust placed in slow dynamics."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, discretise, kalman_filter, track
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
    best,
    untraced,
)

STEPS, RECORDINGS, ONE = 240, 8, np.eye(1)
TRUSTS = np.geomspace(0.002, 50, 12)

recipe = Recipe(
    title="Trust the senses or the model?",
    question="How much sensory precision gives the best tracking, and is it the true amount?",
    chapter=4,
    level="advanced",
    minutes=7,
    tags=["continuous", "precision"],
    family="continuous",
    equations=[
        "generalised-filtering",
        "laplace-free-energy",
        "state-space-densities",
        "generalised-coordinates",
        "generalised-precision",
        "local-linearisation",
    ],
    spec=[
        Dial(
            "trust", "Precision assumed ÷ true", 0.04, 0.002, 50.0, quantity="precision", log=True
        ),
        Dial("noise", "Sensory noise", 0.5, 0.2, 2.0, 0.05, quantity="observation"),
        Dial("drift", "Random drift in a step", 0.1, 0.1, 0.6, 0.05, quantity="truth"),
        Fixed("decay", "Pull back to zero in a step", 0.03),
    ],
    presets=[
        Preset("true", "The true precision", {"trust": 1.0}),
        Preset("deaf", "Hardly listen", {"trust": 0.002}),
        Preset("jumpy", "Believe every sample", {"trust": 50.0}),
        Preset("luck", "A lucky match", {"noise": 2.0, "drift": 0.6, "trust": 1.0}),
        Preset("restless", "A restless world", {"drift": 0.6}),
    ],
    prediction=Prediction(
        ask="The world becomes six times as restless. The sensor, and so its true precision, is "
        "just as before. What happens to the best precision to assume?",
        options=["It falls", "It stays where it was", "It rises"],
        preset="restless",
        answer=lambda v: np.digitize(v.best_trust, [0.02, 0.1]),
        because="""
            It rises to about {{ best_trust:.1f }} times the true one. A Kalman filter weighs a
            sample against all that it has learnt so far. The gradient flow keeps no such tally, so
            [[precision]] directly sets how fast it forgets, and in a restless world old samples go
            stale sooner.
        """,
    ),
    claims=[
        Law(
            "No precision beats the Kalman filter, beyond the luck of the sample.",
            lambda v, s: v.best_error > 0.9 * v.kalman_error,
        ),
        Finding(
            "Your setting is within 20% of the Kalman filter's error.",
            lambda v, s: v.error < 1.2 * v.kalman_error,
            fails_at="jumpy",
        ),
        Finding(
            "The best precision is under a third of the true one.",
            lambda v, s: v.best_trust < 1 / 3,
            fails_at="luck",
        ),
    ],
    explain=Explanations(
        kid="""
            You are weighing a wriggly puppy every day. The scales jump about, so the number is
            never quite right.

            Believe every number, and you'll think the puppy grew on Monday and shrank on Tuesday.
            Ignore the numbers, and you'll still think it is tiny when it can reach the table. The
            trick is to let each day's number nudge your guess, by just the right amount.
        """,
        real_world="""
            The dot on a phone's map makes this trade. Too much trust in the satellites, and it
            hops across the street while you stand still. Too little, and it sails on past the
            corner that you took.

            There is a lesson for model fitting too. A precision fitted to someone's behaviour
            under the gradient flow mixes how noisy they think a sense is with how quickly they
            update. It need not equal the noise that you measured.
        """,
        equation=r"""
            The [[belief]] is pulled by a sensory error, weighted by $\Pi_y$, and by an error on its
            motion, weighted by $\Pi_x$. The second is held at its true value while the first is
            swept. A low $\Pi_y$ gives a smooth belief that is late, and a high one copies the
            noise.

            The best of the twelve values tried is {{ best_trust:.2f }} times the true precision,
            with an error of {{ best_error:.3f }}. The Kalman filter, which is optimal for this
            white noise, has {{ kalman_error:.3f }}.
        """,
        derivation=r"""
            When $\Pi_x$ is high, the belief's velocity stays near the model's flow, and apart from
            the slight decay $\dot\mu\approx\Pi_y(y-\mu)$. In one step it closes a share
            $k=1-e^{-\Pi_y}$ of its error.

            For drift $q$ and sensory noise $r$ in a step, the mean squared error $E$ obeys
            $E=(1-k)^2(E+q^2)+k^2r^2$. For small $k$ this gives

            $$
            E\approx\underbrace{\frac{q^2}{2k}}_{\text{lag}}
            +\underbrace{\frac{k\,r^2}{2}}_{\text{noise}}
            $$

            which is least at $k=q/r$, the Kalman gain. So the best $\Pi_y$ is about $q/r$. The true
            precision is $1/r^2$, and the two agree only by accident.
        """,
    ),
    things_to_try=[
        "Move the [[precision]] to each end. Which fault is lag, and which is noise?",
        "Choose the lucky match. What is drift times noise there, and why does it matter?",
    ],
)


def tracker(settings: Settings, trust: Array) -> ContinuousModel:
    """The model, for each trust and recording. Only its sensory precision can be wrong."""
    level = Level(
        g=ONE,
        f=-settings.decay * ONE,
        x=0,
        g_precision=trust[..., None] / settings.noise**2,
        f_precision=1 / settings.drift**2,
    )
    batch = np.broadcast_shapes(trust.shape, (RECORDINGS,))
    # White noise has no derivatives to speak of, so the smoothness is very short.
    return ContinuousModel(level, orders=2, smoothness=0.1, batch=batch)


def wander(transition: Array, spread: Array, rng: np.random.Generator) -> Array:
    """The true states, `[time, recording, 1]`."""
    x = np.zeros((STEPS, RECORDINGS, 1))
    for t, kick in enumerate(rng.normal(0, np.sqrt(spread), x[1:].shape)):
        x[t + 1] = transition * x[t] + kick
    return x


def recording_figure(x: Array, y: Array, belief: Array, error: float) -> Plot:
    time = np.arange(STEPS)
    return Plot(
        "One recording",
        f"Over {RECORDINGS} recordings like this one, the belief is typically {error:.2f} "
        "from the true state.",
        x=Axis("time"),
        y=Axis("state"),
        layers=[
            Line("belief", time, belief[:, 0, 0], "belief"),
            Line("true state", time, x[:, 0, 0], "truth"),
            Line("samples", time, y[:, 0, 0], "observation", faint=True),
        ],
    )


def sweep_figure(errors: Array, trust: float, error: float, kalman_error: float) -> Plot:
    least = best([f"{each:.2g}" for each in TRUSTS], errors, lowest=True)
    return Plot(
        "Late on the left, noisy on the right",
        f"Of the twelve values tried, the error is least at {least} times the true precision.",
        x=Axis("sensory precision assumed ÷ true", log=True),
        y=Axis("root mean square error"),
        layers=[
            Rule("true precision", x=1),
            Rule("Kalman filter", y=kalman_error, colour="evidence"),
            Line("sweep", TRUSTS, errors, "belief"),
            Points("your setting", trust, error, "truth", size=12),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    transition, spread = discretise(-settings.decay * ONE, settings.drift**2 * ONE, 1.0)
    x = wander(transition, spread, rng)
    y = rng.normal(x, settings.noise)

    belief = track(tracker(settings, np.array(settings.trust)), y, 1.0, scheme="flow").mean("x1")
    with untraced():
        swept = track(tracker(settings, TRUSTS[:, None]), y, 1.0, scheme="flow").mean("x1")
    kalman = kalman_filter(y, transition, spread, ONE, settings.noise**2 * ONE, x[0, 0], 0 * ONE)[0]

    errors = np.sqrt(((swept - x[:, None]) ** 2).mean(axis=(0, 2, 3)))
    error, kalman_error = (np.sqrt(((mean - x) ** 2).mean()) for mean in (belief, kalman))
    return Result(
        values={
            "error": error,
            "kalman_error": kalman_error,
            "best_trust": TRUSTS[errors.argmin()],
            "best_error": errors.min(),
        },
        figures=[
            recording_figure(x, y, belief, error),
            sweep_figure(errors, settings.trust, error, kalman_error),
        ],
    )
