"""One drifting quantity, filtered on grids of more and more cells and by a Kalman filter."""

from typing import NamedTuple

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.continuous import discretise, kalman_filter
from cookbook.engine.normal import Normal
from cookbook.engine.probability import Array, normalise
from cookbook.figures import (
    Axis,
    Band,
    Line,
    Plot,
    Points,
)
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

ONE = np.eye(1)
SIZES = [4, 6, 8, 12, 16, 20, 24, 32, 48, 64]  # the grids that yours is compared with

recipe = Recipe(
    title="From cells to a continuum",
    question="Are discrete and continuous inference two theories, or one at two resolutions?",
    chapter=4,
    level="intermediate",
    minutes=5,
    tags=["continuous", "perception", "hybrid"],
    family="hmm",
    equations=["state-space-densities", "bayes", "state-space"],
    spec=[
        Dial("cells", "Cells in the grid", 20, 4, 64, 1),
        Dial("noise", "Sensory noise", 0.7, 0.15, 1.0, 0.05, quantity="observation"),
        Fixed("decay", "Pull back to zero in a step", 0.15),
        Fixed("reach", "The grid runs to ±", 5.5),
    ],
    presets=[
        Preset("coarse", "Six cells", {"cells": 6}),
        Preset("sharp", "A sharp sensor", {"noise": 0.15}),
    ],
    prediction=Prediction(
        ask="Keep the grid, and make the sensor much sharper. Do the two filters agree better?",
        options=["Better: both are nearer the truth", "Worse"],
        preset="sharp",
        answer=lambda v: v.gap > 1e-3,
        because="""
            Their means now differ by {{ gap:.3f }}. The [[posterior]] has become narrower than a
            cell, so the grid can only round it off. The better the evidence, the finer the grid
            must be.
        """,
    ),
    claims=[
        Law(
            "The finest grid's means are over fifty times nearer the Kalman filter's "
            "than the coarsest's.",
            lambda v, s: v.gaps[-1] < v.gaps[0] / 50,
        ),
        Finding(
            "On your grid, the two filters' means agree to 0.001.",
            lambda v, s: v.gap < 1e-3,
            fails_at="coarse",
        ),
        Finding(
            "Their standard deviations agree to 1%.", lambda v, s: v.sd_gap < 0.01, fails_at="sharp"
        ),
    ],
    explain=Explanations(
        kid="""
            Build a hill out of big toy bricks and it looks like a staircase. Build it out of tiny
            ones and, from across the room, it is a smooth hill.

            One guesser keeps a pile of bricks for each place where a lost duck might be. Another
            just remembers where the top of the hill is and how wide it is. Make the bricks small
            enough, and you find that they were making the same guess all along.
        """,
        real_world="""
            A robot can keep its position as a map of squares, or as a best guess with an error bar.
            Engineers often use the squares while it is lost, since they can hold "this corridor or
            that one", and switch to the error bar once it is found.

            The reason to switch is cost. Thirty cells serve for one dimension, but an arm with six
            joints would need over 700 million. A Gaussian for that arm needs 27 numbers.
        """,
        equation=r"""
            Cut the line into {{ cells }} cells with centres $c_i$, and read the two densities of
            the continuous model at them:

            $$
            \mathbf B_{ij}\propto p(x_{t+1}=c_i\mid x_t=c_j),\qquad
            \q{likelihood}{\mathbf A_{yi}}\propto p(y\mid x=c_i)
            $$

            The ordinary discrete filter does the rest. Each cell is {{ width:.2f }} wide, beside a
            [[posterior]] standard deviation of {{ sd:.2f }}, and the filter's mean is typically
            {{ gap:.5f }} from the Kalman filter's.
        """,
        derivation=r"""
            The discrete filter's step is
            $\mathbf s_i\propto\mathbf A_{yi}\sum_j\mathbf B_{ij}\mathbf s_j$. Its sum is a Riemann
            sum, so as the cells shrink it becomes

            $$
            q'(x')\propto p(y\mid x')\int p(x'\mid x)\,q(x)\,dx
            $$

            If $q$ is Gaussian with variance $P$, and $x'=ax$ plus noise of variance $Q$, the
            integral is Gaussian with variance $a^2P+Q$. Multiplying by the likelihood adds its
            precision. Those two moves are the Kalman filter.

            Summing a Gaussian of width $\sigma$ at spacing $h$ errs by about
            $e^{-2\pi^2\sigma^2/h^2}$, which is why the gap collapses once $h$ nears $\sigma$.
        """,
    ),
    things_to_try=[
        "Find the fewest cells that keep the means within 0.001. Compare their width with the "
        "[[posterior]]'s.",
        "The gap stops falling on the finest grids. What else does a grid leave out?",
    ],
)


class Drift(NamedTuple):
    """The model: a state that wanders about zero with a standard deviation of 1."""

    keep: float  # the share of the state that is left after a step
    kick: float  # the standard deviation of what a step adds
    noise: float  # the standard deviation of the sensor


def drift_model(settings: Settings) -> Drift:
    transition, spread = discretise(-settings.decay * ONE, 2 * settings.decay * ONE, 1.0)
    return Drift(transition.item(), np.sqrt(spread.item()), settings.noise)


def wander(model: Drift, steps: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The true states, and their noisy samples."""
    x = np.zeros(steps)
    for t in range(1, steps):
        x[t] = rng.normal(model.keep * x[t - 1], model.kick)
    return x, rng.normal(x, model.noise)


def by_kalman(model: Drift, y: Array) -> tuple[Array, Array]:
    """The exact posterior's mean and standard deviation after each sample."""
    matrices = model.keep * ONE, model.kick**2 * ONE, ONE, model.noise**2 * ONE
    means, variances = kalman_filter(y[:, None], *matrices, np.zeros(1), ONE)
    return means[:, 0], np.sqrt(variances[:, 0, 0])


def on_grid(model: Drift, y: Array, cells: int, reach: float) -> tuple[Array, Array]:
    """The discrete filter: the centres of the cells, and the beliefs `[time, cell]`."""
    centres = reach * ((2 * np.arange(cells) + 1) / cells - 1)
    prior = normalise(Normal(0, 1).density(centres))
    B = normalise(Normal(model.keep * centres, model.kick).density(centres[:, None]), axis=0)
    beliefs = []
    for likelihood in Normal(centres, model.noise).density(y[:, None]):
        beliefs.append(bayes.posterior(prior, likelihood))
        prior = B @ beliefs[-1]
    return centres, np.array(beliefs)


def gap_from(mean: Array, centres: Array, beliefs: Array) -> float:
    """The root mean square distance from the grid's means to the exact ones."""
    return np.sqrt(np.mean((beliefs @ centres - mean) ** 2))


def beliefs_figure(x: Array, mean: Array, sd: Array, centres: Array, beliefs: Array) -> Plot:
    width = centres[1] - centres[0]
    walls = (centres[:, None] + width * np.array([-0.5, 0.5])).ravel()
    heights = np.repeat(beliefs / width, 2, axis=1)
    line = np.linspace(walls[0], walls[-1], 161)
    return Plot(
        "Two beliefs about one state",
        f"Each of the {len(centres)} cells is {width:.2f} wide. "
        f"The Kalman filter's bell curve ends with a standard deviation of {sd[-1]:.2f}.",
        x=Axis("state", (line[0], line[-1])),
        y=Axis("probability density"),
        layers=[
            Band("cells", walls, 0 * heights, heights, "belief"),
            Line("Kalman", line, Normal(mean[:, None], sd[:, None]).density(line), "evidence"),
            Points("true state", x[:, None], np.zeros((len(x), 1)), "truth", size=11),
        ],
        frames=[f"step {t}" for t in range(len(x))],
    )


def gaps_figure(cells: int, gap: float, gaps: Array) -> Plot:
    amount = f"{gap:.{2 if gap > 0.05 else 5}f}" if gap >= 1e-5 else "under 0.00001"
    return Plot(
        "The gap closes",
        f"On your grid, the two means typically differ by {amount}. "
        f"On 64 cells, they agree to about {-np.log10(gaps[-1]):.0f} decimal places.",
        x=Axis("cells"),
        y=Axis("gap between the means", log=True),
        layers=[
            Line("other grids", SIZES, gaps, "belief", dots=True),
            Points("your grid", cells, gap, "truth", size=12),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = drift_model(settings)
    x, y = wander(model, 30, rng)

    mean, sd = by_kalman(model, y)
    centres, beliefs = on_grid(model, y, settings.cells, settings.reach)
    with untraced():
        gaps = np.array([gap_from(mean, *on_grid(model, y, n, settings.reach)) for n in SIZES])

    gap = gap_from(mean, centres, beliefs)
    grid_sd = np.sqrt((beliefs * (centres - (beliefs @ centres)[:, None]) ** 2).sum(axis=1))
    return Result(
        values={
            "gap": gap,
            "sd_gap": np.abs(grid_sd / sd - 1).max(),
            "width": centres[1] - centres[0],
            "sd": sd[-1],
            "gaps": gaps,
        },
        figures=[
            beliefs_figure(x, mean, sd, centres, beliefs),
            gaps_figure(settings.cells, gap, gaps),
        ],
        labels=[
            Labels("cells", SIZES, of="gaps"),
            Labels("cell at", centres.round(2), of="prior, likelihood, posterior"),
        ],
    )
