"""Swimmers and their passive twins, in the same currents, with the same model."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, FlowRun, Level
from cookbook.engine.estimation.gaussian import Gaussian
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
)
from cookbook.worlds.continuous import ContinuousWorld, History, simulate

SENSORY_PRECISION = 4.0

recipe = Recipe(
    title="Staying in one piece",
    question="What does a creature have to do to go on being where it expects to be?",
    chapter=3,
    level="beginner",
    minutes=6,
    tags=["markov-blanket", "action"],
    family="continuous",
    equations=[
        "surprise-bound",
        "entropy",
        "reflex",
        "laplace-free-energy",
        "generalised-filtering",
        "local-linearisation",
        "model-and-process",
    ],
    spec=[
        Dial("current", "Strength of the currents", 0.5, 0.05, 1.0, step=0.05),
        Dial(
            "conviction", "Precision of “I am home”", 4.0, 0.001, 10.0, log=True, quantity="prior"
        ),
        Fixed("creatures", "Creatures of each kind", 40),
        Fixed("steps", "Time steps", 49),
    ],
    presets=[
        Preset("open-minded", "An open mind", {"conviction": 0.001}),
        Preset("calm", "Calm water", {"current": 0.05}),
        Preset("storm", "A storm", {"current": 1.0}),
    ],
    prediction=Prediction(
        ask="Give the swimmers an open mind: they hardly expect to be home, and believe whatever "
        "their senses say. How well do they stay together?",
        options=["Better than before", "About as well", "Hardly better than the drifters"],
        preset="open-minded",
        answer=lambda v: (
            int(v.spread[0] > 0.1 * v.spread[1]) + int(v.spread[0] > 0.7 * v.spread[1])
        ),
        because="""
            They end {{ spread[0]:.1f }} from home, and the drifters {{ spread[1]:.1f }}. A
            [[error|prediction error]] can be removed by changing the belief or by changing the
            world. An open mind gives way at once, which leaves no error to drive the muscles.
        """,
    ),
    claims=[
        Law(
            "For every creature at every moment, free energy is at least the surprise.",
            lambda v, s: v.least_gap > -1e-9,
        ),
        Law(
            "Each shoal's average surprise is at least its entropy.",
            lambda v, s: (v.surprise >= v.entropy - 1e-9).all(),
        ),
        Finding(
            "The swimmers end less than a third as far from home as their twins.",
            lambda v, s: v.spread[0] < v.spread[1] / 3,
            fails_at="open-minded",
        ),
        Finding(
            "The drifters' average surprise ends more than five times the swimmers'.",
            lambda v, s: v.surprise[1] > 5 * v.surprise[0],
            fails_at="calm",
        ),
    ],
    explain=Explanations(
        kid="""
            Drop some ink in a pond, and tip in a shoal of tiny fish beside it. The water pushes
            them both about in just the same way. Come back later. The ink has gone everywhere, so
            there is no blob any more. The fish are still there!

            Each fish is stubborn about one thing: "I live here." Whenever the water makes that a
            bit less true, the fish wiggles until it is true again. It keeps proving itself right,
            and that is the whole reason why you can still find a shoal.
        """,
        real_world="""
            Your body stays within a degree or so of 37 °C, in snow and in a sauna. It does not
            manage this by keeping an accurate opinion of its temperature. It shivers, sweats and
            fetches a coat until the reading matches the opinion that it had all along.

            A ship holding its position over a well, and a drone hovering in a breeze, do the same:
            switch off the motors and the instruments still work perfectly, while the thing that
            they belong to is carried away.
        """,
        equation=r"""
            Every creature has one model $m$: "I am near home, and I sense roughly where I am."
            Its [[surprise]] $\q{surprise}{-\ln p(y \mid m)}$ grows with the square of its distance
            from home. Both kinds lower [[free_energy]] by perceiving, but that can only bring $F$
            down to the surprise. For this model to be less surprised, $y$ itself must change, which
            takes action.

            At the end, the average surprise is {{ surprise[0]:.1f }} nats for the swimmers and
            {{ surprise[1]:.1f }} for the drifters. Each caps the [[entropy]] of its shoal, which is
            {{ entropy[0]:.1f }} and {{ entropy[1]:.1f }} (for the Gaussian that fits it best).
        """,
        derivation=r"""
            Let $r(y)$ be how the shoal is really spread. Its average surprise splits in two:

            $$
            \mathbb E_r[\q{surprise}{-\ln p(y \mid m)}]
            = \q{entropy}{H[r]} + D_{KL}[r \,\Vert\, p] \ge \q{entropy}{H[r]}
            $$

            So whatever keeps its surprise low cannot spread far. For one creature with belief
            $\mu$, $F = \tfrac12\Pi_y (y - \mu)^2 + \tfrac12\Pi_v \mu^2$ plus a constant. Perception
            settles at $\mu = \Pi_y y / (\Pi_y + \Pi_v)$, and the reflex is then

            $$
            \q{action}{\dot u} = -\Pi_y (y - \mu) = -\frac{\Pi_y \Pi_v}{\Pi_y + \Pi_v}\, y
            $$

            That is a spring towards home, and it is exactly the downhill slope of the surprise. It
            goes slack as the [[prior]] precision $\Pi_v$ goes to 0. Without it, the currents add
            up to a random walk, whose variance, and so whose surprise, grows in step with time.
        """,
    ),
    things_to_try=[
        "Play the first figure from the start. When could you first tell the two shoals apart?",
        "Whip up a storm. The swimmers' [[surprise]] rises, but does it keep on rising?",
        "Lower the precision step by step. Why does the drifters' surprise fall, though they "
        "drift as far as ever?",
    ],
)


def homebody(settings: Settings) -> ContinuousModel:
    """The model, for a batch of [kind, creature]: "I am near home, and I sense where I am"."""
    return ContinuousModel(
        Level(g=np.eye(2), v=[0, 0], g_precision=SENSORY_PRECISION),
        eta_precision=settings.conviction,
        orders=1,
        rate=20,  # beliefs move faster than muscles
        batch=(2, settings.creatures),
    )


def swim(
    model: ContinuousModel, settings: Settings, rng: np.random.Generator
) -> tuple[FlowRun, History]:
    """Twins meet the same currents. The second of each pair has had its reflex arcs cut."""
    # A creature is wherever the water has carried it (x), plus however far it has swum (u).
    start, here = 0.4 * rng.standard_normal((settings.creatures, 2)), np.eye(2)
    world = ContinuousWorld(
        f=np.zeros((2, 4)), g=np.hstack([here, here]), x=start, u=[0, 0], batch=model.batch
    )
    currents = settings.current * rng.standard_normal((settings.steps, settings.creatures, 2))
    arcs = np.multiply.outer([1, 0], here[None, :, None, :])
    return simulate(model, world, settings.steps, 1.0, rng, push=currents, sensitivity=arcs)


def pond_figure(y: Array, spread: Array) -> Plot:
    reach = max(10.0, np.ceil(np.abs(y).max()))
    return Plot(
        "Two shoals in one pond",
        f"The swimmers end {spread[0]:.1f} from home, and the drifters {spread[1]:.1f}.",
        x=Axis("east of home", (-reach, reach)),
        y=Axis("north of home", (-reach, reach)),
        layers=[
            Points("drifters", y[::2, 1, :, 0], y[::2, 1, :, 1], 1),
            Points("swimmers", y[::2, 0, :, 0], y[::2, 0, :, 1], 0, size=6),
        ],
        equal=True,
        frames=[f"time {t}" for t in range(0, len(y), 2)],
    )


def surprise_figure(time: Array, average: Array) -> Plot:
    """The axis starts at 0, so that a negligible difference also looks negligible."""
    return Plot(
        "Average surprise",
        f"With action it ends at {average[-1, 0]:.1f} nats; without, at {average[-1, 1]:.1f}.",
        x=Axis("time"),
        y=Axis("surprise (nats)", (0, np.ceil(1.1 * average.max()))),
        layers=[Line("swimmers", time, average[:, 0], 0), Line("drifters", time, average[:, 1], 1)],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = homebody(settings)

    beliefs, history = swim(model, settings, rng)

    # Under the model, a sensation is Gaussian about home, with the two variances added.
    y = history.y[..., 0]  # [time, kind, creature, coordinate]
    expected = Gaussian(np.zeros(2), np.eye(2) / (1 / SENSORY_PRECISION + 1 / settings.conviction))
    surprise = -expected.log_density(y)
    average = surprise.mean(axis=-1)
    scatter = np.array([np.cov(shoal.T, bias=True) for shoal in y[-1]])
    spread = np.sqrt((y[-1] ** 2).sum(axis=-1).mean(axis=-1))
    return Result(
        values={
            "spread": spread,
            "surprise": average[-1],
            "entropy": np.linalg.slogdet(2 * np.pi * np.e * scatter)[1] / 2,
            "least_gap": (-beliefs.moment_evidence - surprise).min(),
        },
        figures=[pond_figure(y, spread), surprise_figure(history.time, average)],
        labels=[Labels("creatures", ["swimmers", "drifters"], of="spread, surprise, entropy")],
    )
