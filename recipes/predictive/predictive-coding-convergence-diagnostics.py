"""Two causes, sensed through their sum and their difference: one direction settles slowly."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points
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
    untraced,
)

SENSORS = np.array([[1.0, 1.0], [1.0, -1.0]])

recipe = Recipe(
    title="How fast do beliefs settle?",
    question="What sets the time that predictive coding takes to converge?",
    chapter=4,
    level="advanced",
    minutes=6,
    tags=["predictive-coding", "precision"],
    family="continuous",
    equations=["generalised-filtering", "laplace-free-energy", "local-linearisation"],
    spec=[
        Dial("total", "Precision of the sum", 4.0, 0.05, 40.0, quantity="precision", log=True),
        Dial(
            "split", "Precision of the difference", 0.15, 0.05, 40.0, quantity="precision", log=True
        ),
        Dial("prior", "Precision of the prior", 0.2, 0.05, 2.0, quantity="prior", log=True),
        Fixed("causes", "The true causes", [3.0, 0.0]),
    ],
    presets=[
        Preset("sharper", "Sense the sum ten times better", {"total": 40.0}),
        Preset("round", "Sense both equally well", {"split": 4.0}),
    ],
    prediction=Prediction(
        ask="Make the better sensor ten times more precise. How much faster do beliefs converge?",
        options=["No faster", "About three times", "Ten times"],
        preset="sharper",
        answer=lambda v: np.digitize(v.rate / 0.5, [1.5, 6]),
        because="""
            The final rate is still {{ rate:.2f }}. The sum was already settled almost at once. The
            wait is for the difference, about which that sensor says nothing.
        """,
    ),
    claims=[
        Law(
            "The late rate of convergence lies between the Hessian's two eigenvalues.",
            lambda v, s: 0.999 * v.eigenvalues[0] <= v.rate <= 1.001 * v.eigenvalues[1],
        ),
        Law(
            "If they differ threefold or more, it is the smaller one, to within 1%.",
            lambda v, s: (
                v.eigenvalues[1] < 3 * v.eigenvalues[0]
                or np.isclose(v.rate, v.eigenvalues[0], rtol=0.01)
            ),
        ),
        Finding(
            "Free energy has made 95% of its fall with over 40% of the journey still to go.",
            lambda v, s: v.remaining > 0.4,
            fails_at="round",
        ),
    ],
    explain=Explanations(
        kid="""
            Drop a marble into a bath that has a little sticky syrup in it. It slides down the
            steep side in a moment. Then it creeps, ever so slowly, along the almost flat bottom
            towards the plughole.

            Would steeper sides get it to the plughole sooner? Not really. The slow part is the
            flat part, and that is the part you have to wait for.
        """,
        real_world="""
            Two loudspeakers play the same note. You know their total loudness at once, but need a
            while to judge which is the louder.

            Anyone who fits a model meets the same trap. The loss drops, flattens and looks
            finished, while two correlated parameters are still trading places. Watch the estimates
            as well as the loss before you stop.
        """,
        equation=r"""
            The Hessian $H$ of [[free_energy|free energy]] is the precision of the posterior. Here
            its eigenvalues are {{ eigenvalues[0]:.2f }} and {{ eigenvalues[1]:.2f }}: twice a
            sensor's precision, plus the prior's.

            Late in the run, the distance to the posterior mean shrinks as $e^{-rt}$, with $r$
            measured at {{ rate:.2f }}. The direction that a belief is least sure of is also the
            one in which it moves most slowly.
        """,
        derivation=r"""
            Around its minimum $\mu^*$, free energy is $F^*+\tfrac12\delta^\top H\delta$, where
            $\delta=\mu-\mu^*$. So descent is $\dot\delta=-H\delta$. Along each eigenvector of $H$
            this is a simple decay:

            $$
            \delta_k(t)=\delta_k(0)\,e^{-\lambda_k t},\qquad
            F-F^*=\tfrac12\sum_k\lambda_k\,\delta_k(t)^2
            $$

            The term with the smallest $\lambda$ outlasts the others. It is also the one that $F$
            weights least, which is why $F$ can look settled long before the belief is.
        """,
    ),
    things_to_try=[
        "Raise the precision of the difference past that of the sum. Which way does the path bend?",
        "Make the [[prior]] more precise. Why does that speed things up, and at what price?",
    ],
)


def two_causes(settings: Settings) -> ContinuousModel:
    """The model: one sensor reads the sum of the causes, and one their difference."""
    level = Level(g=SENSORS, v=[0, 0], g_precision=[settings.total, settings.split])
    return ContinuousModel(level, eta_precision=settings.prior, orders=1)


def bowl_figure(time: Array, path: Array, bottom: Array, hessian: Array) -> Plot:
    """The belief's path, across ellipses of equal free energy."""
    eigenvalues, axes = np.linalg.eigh(hessian)
    turn = np.linspace(0, 2 * np.pi, 61)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) @ (axes / np.sqrt(eigenvalues)).T
    radius = np.sqrt(bottom @ hessian @ bottom)
    contours = [bottom + share * radius * ring for share in (0.05, 0.12, 0.25, 0.5, 1)]
    moments = np.unique(np.geomspace(1, len(time), 36).round().astype(int)) - 1
    shown, ratio = path[moments], eigenvalues[1] / eigenvalues[0]
    return Plot(
        "The way down the bowl",
        f"The belief settles {ratio:.1f} times as fast in the steep direction as in the flat one."
        if ratio > 1.05
        else "The bowl is round, so the belief heads almost straight for the bottom.",
        x=Axis("belief about the first cause", (-0.6, 4.2), crop=True),
        y=Axis("belief about the second", (-1.6, 1.8), crop=True),
        layers=[
            Line("belief", shown[:, 0], shown[:, 1], "belief", grow=True),
            *(Line("equal F", c[:, 0], c[:, 1], "free_energy", faint=True) for c in contours),
            Points("belief", shown[:, :1], shown[:, 1:], "belief", size=11),
            Points("posterior mean", bottom[0], bottom[1], "truth"),
        ],
        equal=True,
        frames=[f"time {now:.3g}" for now in time[moments]],
    )


def decay_figure(time: Array, distance: Array, excess: Array, rate: float, slowest: float) -> Plot:
    return Plot(
        "What is left to go",
        f"The distance ends up shrinking at a rate of {rate:.2f}; "
        f"the smallest eigenvalue is {slowest:.2f}.",
        x=Axis("time"),
        y=Axis("share that remains", log=True),
        layers=[
            Line("distance", time, distance, "belief"),
            Line("excess F", time, excess, "free_energy"),
            Line("slowest rate", time, np.exp(-slowest * time), "reference"),
        ],
    )


def run(settings: Settings) -> Result:
    model, y = two_causes(settings), SENSORS @ settings.causes

    with untraced():  # one very long step finds the minimum, and its curvature
        rest = track(model, [y, y], dt=1000, scheme="flow")
    bottom, hessian = rest.mean("v1")[-1], rest.curvature[-1]
    eigenvalues = np.linalg.eigvalsh(hessian)

    # Watch for six of the slowest time constants, and measure the rate over the last one.
    descent = track(model, [y] * 241, dt=0.025 / eigenvalues[0], scheme="flow")
    time, path = descent.time, descent.mean("v1")
    distance = np.linalg.norm(path - bottom, axis=1) / np.linalg.norm(bottom)
    rate = np.log(distance[-41] / distance[-1]) / (time[-1] - time[-41])
    excess = descent.free_energy - rest.free_energy[-1]
    excess = excess / excess[0]

    return Result(
        values={
            "eigenvalues": eigenvalues,
            "rate": rate,
            "remaining": distance[np.argmax(excess < 0.05)],
        },
        figures=[
            bowl_figure(time, path, bottom, hessian),
            decay_figure(time, distance, excess, rate, eigenvalues[0]),
        ],
        labels=[Labels("direction", ["shallow", "steep"], of="eigenvalues")],
    )
