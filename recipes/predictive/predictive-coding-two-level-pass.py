"""A reading, today's temperature and the season's: two levels settle on the exact posterior."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, FlowRun, Level, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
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

ERRORS = {"y": "at the reading", "v1": "about today", "v2": "about the season"}

recipe = Recipe(
    title="Predictions down, errors up",
    question="Can two levels that talk only to their neighbours reach the exact posterior?",
    chapter=4,
    level="intermediate",
    minutes=6,
    tags=["predictive-coding", "hierarchical", "message-passing"],
    family="continuous",
    equations=["hierarchical-predictive-coding", "laplace-free-energy", "local-linearisation"],
    spec=[
        Dial(
            "sensor", "Precision of the thermometer", 2.0, 0.1, 10.0, quantity="precision", log=True
        ),
        Dial(
            "link", "How closely days follow season", 1.0, 0.1, 10.0, quantity="precision", log=True
        ),
        Dial("prior", "Precision about the season", 0.8, 0.1, 10.0, quantity="prior", log=True),
        Fixed("reading", "The thermometer reads (°C)", 20.0),
        Fixed("expected", "Prior mean of the season (°C)", 10.0),
    ],
    presets=[
        Preset("cheap", "A cheap thermometer", {"sensor": 0.15}),
        Preset("fickle", "Fickle weather", {"link": 0.1}),
        Preset("steady", "Steady weather", {"link": 10.0}),
    ],
    prediction=Prediction(
        ask="If days stray widely from the season's norm, which belief does a warm reading move?",
        options=["Mainly today's", "Both about equally", "Mainly the season's"],
        preset="fickle",
        answer=lambda v: 1 - (v.moved[0] > 2 * v.moved[1]) + (v.moved[1] > 2 * v.moved[0]),
        because="""
            Today's moves by {{ moved[0]:.1f }}° and the season's by only {{ moved[1]:.1f }}°.
            The discrepancy is left in the link of lowest [[precision]], where it is cheapest:
            it was just an odd day.
        """,
    ),
    claims=[
        Law(
            "The beliefs come to rest at the exact posterior means.",
            lambda v, s: np.allclose(v.settled, v.exact),
        ),
        Law(
            "At rest, the weighted error is the same at every level.",
            lambda v, s: np.allclose(v.weighted_errors, v.weighted_errors[0]),
        ),
        Law("Free energy never rises.", lambda v, s: v.largest_rise < 1e-9),
        Finding(
            "The belief about today ends nearer the reading than the prior.",
            lambda v, s: v.moved[0] > (s.reading - s.expected) / 2,
            fails_at="cheap",
        ),
    ],
    explain=Explanations(
        kid="""
            Tie three elastic bands into a chain, with a bead at each of the two knots. Pin one
            end at what you expected. Drag the other end to what you really saw.

            The nearest bead jumps first, and then it tugs the next one. Neither bead can see the
            whole chain. Each just slides until the pulls on its two sides match. Yet they stop
            in exactly the places that a mathematician would have worked out with a pencil.
        """,
        real_world="""
            A shop has a busy day. The manager puts some of it down to luck and raises her
            forecast for the shop a little. She passes upwards only the amount by which the shop
            now beats its target. Head office nudges its view of the whole market, and sends
            down a new target.

            The visual cortex has such two-way links between its areas. Predictive coding reads
            the descending fibres as the targets and the ascending ones as the misses.
        """,
        equation=r"""
            The season $\mu_2$ predicts today $\mu_1$, which predicts the reading $y$. That makes
            three [[error|errors]]: $\varepsilon_y = y-\mu_1$, $\varepsilon_1 = \mu_1-\mu_2$ and
            $\varepsilon_2 = \mu_2-\eta$. Each belief is pulled by the weighted error below it and
            held back by its own:

            $$
            \dot\mu_1 = \Pi_y\varepsilon_y - \Pi_1\varepsilon_1, \qquad
            \dot\mu_2 = \Pi_1\varepsilon_1 - \Pi_2\varepsilon_2
            $$

            They stop at {{ settled[0]:.1f }}° and {{ settled[1]:.1f }}°, where all three
            weighted errors equal {{ weighted_errors[0]:.2f }}.
        """,
        derivation=r"""
            Both updates are zero only if the three weighted errors share one value, $w$. Each
            error is then $w/\Pi$. The errors span the gap from the prior to the reading, so

            $$
            y-\eta = w\left(\frac1{\Pi_y}+\frac1{\Pi_1}+\frac1{\Pi_2}\right)
            $$

            The bracket is the variance of $y$ under the model. So
            $\mu_2 = \eta + w/\Pi_2 = \eta + (y-\eta)\,\mathrm{Cov}(v_2,y)/\mathrm{Var}(y)$,
            which is the textbook mean of one Gaussian variable given another. The same holds for
            $\mu_1$. Each link takes a share of the gap in proportion to its variance.
        """,
    ),
    things_to_try=[
        "Play the first figure. Why does the season's belief not move at the very first instant?",
        "Choose steady weather. Why do the two beliefs now move almost as one?",
        "Halve all three precisions. What changes, and what stays the same?",
    ],
)


def day_and_season(settings: Settings) -> ContinuousModel:
    """The model: the season predicts today, and today predicts the reading."""
    return ContinuousModel(
        Level(g=[[1]], v=settings.expected, g_precision=settings.sensor),
        Level(g=[[1]], v=settings.expected, g_precision=settings.link),
        eta_precision=settings.prior,
        orders=1,
    )


def exact_means(settings: Settings) -> Array:
    """The posterior means of today and the season, by conditioning a joint Gaussian."""
    variances = 1 / np.array([settings.prior, settings.link, settings.sensor])
    season, today, reading = np.cumsum(variances)
    gap = settings.reading - settings.expected
    return settings.expected + np.array([today, season]) / reading * gap


def chain_figure(passing: FlowRun, y: float, eta: float, exact: Array) -> Plot:
    beliefs, steps = np.hstack([passing.mean("v1"), passing.mean("v2")]), len(passing.time)
    chain = np.column_stack([np.full(steps, y), beliefs, np.full(steps, eta)])
    return Plot(
        "A chain from reading to prior",
        f"The beliefs head for the exact posterior, {exact[0]:.1f}° and {exact[1]:.1f}°.",
        x=Axis("level", (-0.4, 3.4), ticks={0: "reading", 1: "today", 2: "season", 3: "prior"}),
        y=Axis("temperature (°C)", (eta - 1, y + 1)),
        layers=[
            Line("errors", range(4), chain, "error"),
            Points("exact", [1, 2], exact, "reference", size=19),
            Points("beliefs", [1, 2], beliefs, "belief", size=11),
            Points("given", [0, 3], [y, eta], "observation", size=11),
        ],
        frames=[f"time {now:.1f}" for now in passing.time],
    )


def errors_figure(passing: FlowRun, at_rest: float) -> Plot:
    errors = {label: passing.weighted_error(name)[:, 0] for name, label in ERRORS.items()}
    ends = [error[-1] for error in errors.values()]
    return Plot(
        "The error climbs the levels",
        f"The error starts at the senses. By time {passing.time[-1]:.0f}, the three lie between "
        f"{min(ends):.2f} and {max(ends):.2f}. At rest, all are {at_rest:.2f}.",
        x=Axis("time"),
        y=Axis("precision-weighted error"),
        layers=[
            *(Line(label, passing.time, error) for label, error in errors.items()),
            Rule("at rest", y=at_rest),
        ],
    )


def run(settings: Settings) -> Result:
    model, y, eta = day_and_season(settings), settings.reading, settings.expected

    passing = track(model, np.full(41, y), dt=0.1, scheme="flow")
    with untraced():  # one very long step, to see where the beliefs end up
        rest = track(model, [y, y], dt=1000, start=passing.last, scheme="flow")

    settled = np.array([rest.mean("v1")[-1, 0], rest.mean("v2")[-1, 0]])
    weighted_errors = np.array([rest.weighted_error(name)[-1, 0] for name in ERRORS])
    exact = exact_means(settings)
    return Result(
        values={
            "settled": settled,
            "exact": exact,
            "moved": settled - eta,
            "weighted_errors": weighted_errors,
            "largest_rise": np.diff(passing.free_energy).max(),
        },
        figures=[chain_figure(passing, y, eta, exact), errors_figure(passing, weighted_errors[0])],
        labels=[
            Labels("belief", ["today", "the season"], of="settled, exact, moved"),
            Labels("error", ERRORS.values(), of="weighted_errors"),
        ],
    )
