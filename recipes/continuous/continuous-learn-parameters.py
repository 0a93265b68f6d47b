"""Watch a mass on a spring, and learn both its stiffness and how noisy the sensors are."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, spring, track_motion
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Labels,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)
from cookbook.worlds.continuous import ContinuousWorld, generate

SENSORS = [[1, 0]] * 3  # three sensors, each of the position
ORDERS = 5  # of motion, in the data and in the belief
LATE = slice(-50, None)  # the steps over which the final estimates are averaged

recipe = Recipe(
    title="Learning a spring",
    question="Can the errors that track a movement also teach its law, and its noise?",
    chapter=8,
    level="advanced",
    minutes=8,
    tags=["continuous", "learning", "precision"],
    family="continuous",
    equations=[
        "parameter-learning",
        "spring",
        "generalised-filtering",
        "laplace-free-energy",
        "state-space",
        "generalised-coordinates",
        "generalised-precision",
        "local-linearisation",
    ],
    spec=[
        Dial("stiffness", "True stiffness", 0.5, 0.2, 1.0, 0.05, quantity="truth"),
        Dial("noise", "True sensory noise", 0.2, 0.1, 0.6, 0.02, quantity="observation"),
        Dial("inertia", "Resistance to learning", 2.0, 1.0, 1e5, quantity="prior", log=True),
        Fixed("guess", "First guess at the stiffness", 0.1),
    ],
    presets=[
        Preset("stubborn", "A stubborn learner", {"inertia": 200.0}),
        Preset("rigid", "Almost no learning", {"inertia": 1e5}),
        Preset("noisy", "Noisy sensors", {"noise": 0.5}),
    ],
    prediction=Prediction(
        ask="Make the learner a hundred times as sure of its two first guesses, which are both "
        "wrong. What does it still learn?",
        options=["Both quantities", "Only the noise", "Only the stiffness", "Neither"],
        preset="stubborn",
        answer=lambda v: (v.stiffness_miss > 0.2) + 2 * (v.noise_miss > 0.2),
        because="""
            The stiffness reaches {{ learnt_stiffness:.2f }}, and is truly {{ stiffness:.2f }}. A
            wrong stiffness puts every swing out of step, so the evidence against it is strong. Each
            sample says far less about the noise, and there the prior holds on: the noise is put at
            {{ learnt_noise:.2f }}, when it is {{ noise:.2f }}.
        """,
    ),
    claims=[
        Finding(
            "The stiffness is learnt to within 15%.",
            lambda v, s: v.stiffness_miss < 0.15,
            fails_at="rigid",
        ),
        Finding(
            "The sensory noise is learnt to within 15%.",
            lambda v, s: v.noise_miss < 0.15,
            fails_at="stubborn",
        ),
        Finding(
            "Errors in the predicted force fall by more than half.",
            lambda v, s: v.force_error[1] < v.force_error[0] / 2,
            fails_at="rigid",
        ),
    ],
    explain=Explanations(
        kid="""
            On a new trampoline, you keep landing sooner than you expect. Each time, you wobble and
            put yourself right. That is the quick kind of fixing.

            But you are always wrong the *same* way, and slowly it sinks in: this trampoline is
            bouncier than mine. That is the slow kind of fixing. One wobble could be bad luck. Fifty
            wobbles in the same direction are a lesson.
        """,
        real_world="""
            With new glasses, the world swims whenever you turn your head, because the reflex that
            steadies your eyes has the wrong gain. Each slip is corrected within a moment. Over days
            the gain itself changes, and the slips stop.

            In the brain the quick process is usually assigned to neural activity, and the slow one
            to the strength of synapses. Learning how noisy a sense is gives a third: the gain on
            its errors.
        """,
        equation=r"""
            The states follow the data within a fraction of a swing. The stiffness $\theta$ and the
            log [[precision]] $\lambda$ of three sensors move only as gradients pile up in $\alpha$:

            $$
            \dot\mu_\theta=-\Pi_\theta(\mu_\theta-\eta_\theta)-\alpha,\qquad
            \dot\alpha=\partial_\theta\q{free_energy}{F}
            $$

            The prior's precision $\Pi_\theta$ is the resistance to learning. The stiffness goes
            from {{ guess }} to {{ learnt_stiffness:.2f }} (truly {{ stiffness:.2f }}), and the
            noise from 1 to {{ learnt_noise:.2f }} (truly {{ noise:.2f }}).
        """,
        derivation=r"""
            The model predicts an acceleration of $-\theta x$, so its error is
            $\varepsilon=x''+\theta x$, and $\partial_\theta F=\Pi\,\varepsilon\,x$. If truly
            $x''=-\kappa x$, that is $\Pi\,(\theta-\kappa)\,x^2$. It has the sign of $\theta-\kappa$
            on both halves of the swing, so it adds up while noise cancels.

            For $n$ sensory errors of precision $e^\lambda$, free energy has the terms
            $\tfrac12e^\lambda\,\mathbb E|\varepsilon|^2-\tfrac n2\lambda$. Their gradient is zero
            at $e^{-\lambda}=\mathbb E|\varepsilon|^2/n$: the variance is the mean squared error.
            The expectation is over the posterior, and so includes the belief's own uncertainty.
            Without that, a belief that had fitted the noise would take the sensors to be better
            than they are.

            Noise also pushes the states about, and one moment's errors cannot tell that from a
            wrong law. So each gradient is taken with a belief that
            [remembers how sure it was](equation:learning-with-intervals).
        """,
    ),
    things_to_try=[
        "Raise the resistance to learning. Which of the two estimates is the first to fall short?",
        "Choose the noisy sensors. Why does the stiffness suffer so little?",
        "With almost no learning, the predicted force stays wrong. Is it too weak, or too strong?",
    ],
)


def learner(settings: Settings) -> ContinuousModel:
    """The model: a spring whose stiffness is learnt, as is the precision of its sensors."""
    level = Level(
        f=lambda x, v, theta: spring(x, np.zeros(1), stiffness=theta[..., 0]),
        f_jacobian=lambda x, v, theta: np.eye(2, k=1) - theta[..., None] * np.eye(2, k=-1),
        g=SENSORS,
        x=[2, 0],
        theta=settings.guess,
        f_precision=16,
        vectorised=True,
    )
    learn = {"theta1": settings.inertia, "y": settings.inertia}
    return ContinuousModel(level, orders=ORDERS, smoothness=0.5, white=0, learn=learn)


def real_spring(settings: Settings) -> ContinuousWorld:
    flow = [[0, 1], [-settings.stiffness, 0]]
    return ContinuousWorld(f=flow, g=SENSORS, x=[2, 0], sensor_noise=settings.noise)


def estimates_figure(settings: Settings, time: Array, stiffness: Array, noise: Array) -> Plot:
    return Plot(
        "Slow: the two estimates",
        f"Stiffness ends near {stiffness[LATE].mean():.2f}, and is truly {settings.stiffness:.2f}. "
        f"Noise ends near {noise[LATE].mean():.2f}, and is truly {settings.noise:.2f}.",
        x=Axis("time"),
        y=Axis("estimate", (0, 1.2)),
        layers=[
            Rule("true values", y=[settings.stiffness, settings.noise]),
            Line("stiffness", time, stiffness, "belief"),
            Line("sensory noise", time, noise, "precision"),
        ],
    )


def force_figure(time: Array, force: Array, true_force: Array, error: Array) -> Plot:
    return Plot(
        "Fast: the force that it predicts",
        f"The predicted force is out by {error[0]:.2f} at first, and by {error[1]:.2f} at the end.",
        x=Axis("time"),
        y=Axis("force of the spring"),
        layers=[
            Line("true", time, true_force, "truth"),
            Line("predicted", time, force, "prediction"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, dt = learner(settings), 0.5
    history = generate(real_spring(settings), 200, dt, rng, orders=ORDERS)

    seen = track_motion(model, history.y, dt, scheme="flow")

    # The sensory precision starts at 1, so the learnt log gain is the log precision itself.
    stiffness, noise = seen.parameter("theta1")[:, 0], np.exp(-seen.parameter("y")[:, 0] / 2)
    learnt_stiffness, learnt_noise = stiffness[LATE].mean(), noise[LATE].mean()
    force, true_force = seen.prediction("x1")[:, 1], -settings.stiffness * history.x[:, 0]
    miss = np.abs(force - true_force)
    force_error = np.array([miss[:4].mean(), miss[-25:].mean()])
    return Result(
        values={
            "learnt_stiffness": learnt_stiffness,
            "learnt_noise": learnt_noise,
            "stiffness_miss": abs(learnt_stiffness / settings.stiffness - 1),
            "noise_miss": abs(learnt_noise / settings.noise - 1),
            "force_error": force_error,
        },
        figures=[
            estimates_figure(settings, history.time, stiffness, noise),
            force_figure(history.time, force, true_force, force_error),
        ],
        labels=[Labels("when", ["at first", "at the end"], of="force_error")],
    )
