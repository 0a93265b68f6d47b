"""A thin diamond slides to the right. A prior for slowness makes it seem to sink as well."""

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
)

VELOCITY = np.array([1.0, 0.0])  # how the diamond really moves

recipe = Recipe(
    title="A prior makes an illusion",
    question="How can expecting things to be slow make you see them move in the wrong direction?",
    chapter=4,
    level="intermediate",
    minutes=6,
    tags=["predictive-coding", "perception", "precision"],
    family="continuous",
    equations=["generalised-filtering", "laplace-free-energy", "local-linearisation"],
    spec=[
        Dial("prior", "Precision of the slow prior", 1.0, 0.005, 10.0, quantity="prior", log=True),
        Dial("contrast", "Precision of the edges", 3.0, 0.5, 100.0, quantity="precision", log=True),
        Dial("corner", "Sharp corner of the diamond (°)", 20, 10, 90, 1),
        Fixed("tilt", "Tilt of its long axis (°)", 45.0),
    ],
    presets=[
        Preset("open", "Hardly any prior", {"prior": 0.005}),
        Preset("bold", "High contrast", {"contrast": 100.0}),
        Preset("square", "A square", {"corner": 90}),
    ],
    prediction=Prediction(
        ask="Keep the prior, but fatten the diamond into a square. What is left of the illusion?",
        options=["Wrong direction and too slow", "Only too slow", "Nothing"],
        preset="square",
        answer=lambda v: 0 if abs(v.angle) > 1 else 1 if v.speed < 0.95 else 2,
        because="""
            A square's edges constrain every direction equally, so the [[prior]] shrinks the
            velocity without turning it. It seems to go the right way at {{ speed:.0% }} of its
            true speed.
        """,
    ),
    claims=[
        Law(
            "The percept is the exact posterior mean.", lambda v, s: np.allclose(v.percept, v.exact)
        ),
        Law("The diamond always seems slower than it is.", lambda v, s: v.speed < 1),
        Finding(
            "It seems to move more than 20° away from its true direction.",
            lambda v, s: abs(v.angle) > 20,
            fails_at="open",
        ),
    ],
    explain=Explanations(
        kid="""
            Cut a small hole in a card, and slide a slanted pencil sideways behind it. Through the
            hole, the pencil seems to move diagonally! You can't see it slip along its own length,
            so your brain guesses the laziest movement that fits.

            That is usually a good guess, because most things are still or slow. A long, thin,
            faint shape is nearly a pencil, and the good guess fools you.
        """,
        real_world="""
            The stripes on a barber's pole seem to climb although the pole only turns: an edge
            says nothing about motion along itself, and something else must settle it.

            Vision scientists use thin diamonds to measure that something. At high contrast people
            report the true direction. Fade the diamond and it veers off, as it does here. The
            observer is making the best use of poor evidence, for a world unlike this display.
        """,
        equation=r"""
            The cause $v$ is the diamond's velocity. Each pair of edges reports only the part of it
            that crosses them, so $g(v)=Nv$, where the rows of $N$ are the edges' normals:

            $$
            \dot\mu = N^\top\q{precision}{\Pi_y}\q{error}{(y-N\mu)} - \q{prior}{\Pi_v\,\mu}
            $$

            The first term draws the belief to where the two lines of the second figure cross. The
            second term, from the [[prior]], draws it to zero. Where they balance, the direction is
            out by {{ angle:.1f }}°, and the speed is {{ speed:.1% }} of the true one.
        """,
        derivation=r"""
            Set $\dot\mu=0$, with $y=Nv$:

            $$
            \mu = (\Pi_y N^\top N+\Pi_v I)^{-1}\,\Pi_y N^\top N\,v
            $$

            For a corner of angle $c$, the eigenvalues of $N^\top N$ are $k=1+\cos c$ across the
            diamond and $k=1-\cos c$ along it. Each of those two parts of $v$ is multiplied by
            $\Pi_y k/(\Pi_y k+\Pi_v)$. In a thin diamond the lengthwise $k$ is nearly 0, so that
            part is lost while the other survives, and shrinking a vector unevenly turns it.
        """,
    ),
    things_to_try=[
        "Raise the precision of the edges. Can you undo any [[prior]] this way?",
        "Make the [[prior]] as precise as you can. Why does the error stop short of 45°?",
        "Double both precisions. Why does the percept not change?",
    ],
)


def observer(normals: Array, settings: Settings) -> ContinuousModel:
    """The model: each edge reports its speed across itself, and the prior expects no motion."""
    level = Level(g=normals, v=[0, 0], g_precision=settings.contrast)
    return ContinuousModel(level, eta_precision=settings.prior, orders=1)


def diamond(tilt: float, corner: float) -> tuple[Array, Array]:
    """The directions of its two pairs of edges, and their normals, as rows."""
    slants = np.radians(tilt + corner * np.array([-0.5, 0.5]))
    edges = np.column_stack([np.cos(slants), np.sin(slants)])
    return edges, edges @ [[0, -1], [1, 0]]


def motion_figure(edges: Array, percept: Array, angle: float) -> Plot:
    time = np.linspace(0, 3, 25)[:, None]
    outline = 0.5 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) @ edges
    true_path, seen_path = time * VELOCITY, time * percept
    real, seen = outline + true_path[:, None], outline + seen_path[:, None]
    heading = (
        f"but seems to head {angle:.1f}° downwards" if angle >= 0.05 else "and seems to move level"
    )
    return Plot(
        "How it moves, and how it seems to",
        f"The diamond moves level, {heading}. "
        f"It seems to go at {np.hypot(*percept):.1%} of its true speed.",
        x=Axis("across", (-1, 4)),
        y=Axis("up", (-2.4, 1)),
        layers=[
            Line("true", real[..., 0], real[..., 1], "truth"),
            Line("true", true_path[:, 0], true_path[:, 1], "truth", grow=True, faint=True),
            Line("seen", seen[..., 0], seen[..., 1], "belief"),
            Line("seen", seen_path[:, 0], seen_path[:, 1], "belief", grow=True, faint=True),
        ],
        equal=True,
        frames=[f"time {now:.1f}" for now in time[:, 0]],
    )


def velocities_figure(edges: Array, percept: Array) -> Plot:
    lines = VELOCITY + edges[:, None] * np.array([[-1.0], [0.3]])
    return Plot(
        "Velocities that fit each edge",
        "Only the true velocity fits both edges exactly. The seen velocity is "
        f"{np.linalg.norm(percept - VELOCITY):.2f} from it, and {np.linalg.norm(percept):.2f} "
        "from the prior's mean of zero.",
        x=Axis("rightward speed", (-0.2, 1.4)),
        y=Axis("upward speed", (-1, 0.3)),
        layers=[
            *(Line("fits an edge", line[:, 0], line[:, 1], "likelihood") for line in lines),
            Points("prior", 0, 0, "prior", size=12),
            Points("true", VELOCITY[0], VELOCITY[1], "truth", size=12),
            Points("seen", percept[0], percept[1], "belief", size=12),
        ],
        equal=True,
    )


def run(settings: Settings) -> Result:
    edges, normals = diamond(settings.tilt, settings.corner)
    model, y = observer(normals, settings), normals @ VELOCITY

    percept = track(model, [y] * 11, dt=200, scheme="flow").mean("v1")[-1]

    # The posterior mean in closed form, to check the descent against.
    sensed = settings.contrast * normals.T
    exact = np.linalg.solve(sensed @ normals + settings.prior * np.eye(2), sensed @ y)
    angle = np.degrees(np.arctan2(0 - percept[1], percept[0]))
    return Result(
        values={"percept": percept, "exact": exact, "angle": angle, "speed": np.hypot(*percept)},
        figures=[motion_figure(edges, percept, angle), velocities_figure(edges, percept)],
        labels=[Labels("speed", ["rightward", "upward"], of="percept, exact")],
    )
