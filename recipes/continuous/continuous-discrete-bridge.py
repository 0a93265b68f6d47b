"""One drifting quantity, filtered on grids of more and more cells and by a Kalman filter."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.continuous.kalman import discretise, kalman_filter
from cookbook.engine.normal import Normal
from cookbook.engine.probability import Array, normalise
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Band, Line, Plot, Points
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
)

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


def run(settings: Settings, rng: np.random.Generator) -> Result:
    # A state that wanders about zero with a standard deviation of 1, and its noisy samples.
    steps, one = 30, np.eye(1)
    transition, spread = discretise(-settings.decay * one, 2 * settings.decay * one, 1.0)
    keep, drift = transition.item(), np.sqrt(spread.item())
    x = np.zeros(steps)
    for t in range(1, steps):
        x[t] = rng.normal(keep * x[t - 1], drift)
    y = rng.normal(x, settings.noise)

    sensor = one, settings.noise**2 * one
    means, variances = kalman_filter(y[:, None], transition, spread, *sensor, np.zeros(1), one)
    mean, sd = means[:, 0], np.sqrt(variances[:, 0, 0])

    def on_grid(cells: int) -> tuple[Array, Array]:
        """The centres of the cells, and the beliefs `[time, cell]`."""
        centres = settings.reach * ((2 * np.arange(cells) + 1) / cells - 1)
        prior = normalise(Normal(0, 1).density(centres))
        B = normalise(Normal(keep * centres, drift).density(centres[:, None]), axis=0)
        beliefs = []
        for likelihood in Normal(centres, settings.noise).density(y[:, None]):
            beliefs.append(bayes.posterior(prior, likelihood))
            prior = B @ beliefs[-1]
        return centres, np.array(beliefs)

    def gap_of(centres: Array, beliefs: Array) -> float:
        return np.sqrt(np.mean((beliefs @ centres - mean) ** 2))

    centres, beliefs = on_grid(settings.cells)
    gap, width = gap_of(centres, beliefs), centres[1] - centres[0]
    grid_sd = np.sqrt((beliefs * (centres - (beliefs @ centres)[:, None]) ** 2).sum(axis=1))
    sizes = [4, 6, 8, 12, 16, 20, 24, 32, 48, 64]
    with untraced():
        gaps = np.array([gap_of(*on_grid(cells)) for cells in sizes])

    line = np.linspace(-4, 4, 121)
    walls = (centres[:, None] + width * np.array([-0.5, 0.5])).ravel()
    heights = np.repeat(beliefs / width, 2, axis=1)
    return Result(
        values={
            "gap": gap,
            "sd_gap": np.abs(grid_sd / sd - 1).max(),
            "width": width,
            "sd": sd[-1],
            "gaps": gaps,
        },
        figures=[
            Plot(
                "Two beliefs about one state",
                f"A belief over {settings.cells} cells, under the Kalman filter's bell curve.",
                x=Axis("state", (-4, 4)),
                y=Axis("probability density"),
                layers=[
                    Band("cells", walls, 0 * heights, heights, "belief"),
                    Line(
                        "Kalman", line, Normal(mean[:, None], sd[:, None]).density(line), "evidence"
                    ),
                    Points("true state", x[:, None], np.zeros((steps, 1)), "truth", size=11),
                ],
                frames=[f"step {t}" for t in range(steps)],
            ),
            Plot(
                "The gap closes",
                f"The means differ by {gaps[0]:.2f} on 4 cells. On 64 they agree to about "
                f"{-np.log10(gaps[-1]):.0f} decimal places.",
                x=Axis("cells"),
                y=Axis("gap between the means", log=True),
                layers=[
                    Line("other grids", sizes, gaps, "belief", dots=True),
                    Points("your grid", settings.cells, gap, "truth", size=12),
                ],
            ),
        ],
    )
