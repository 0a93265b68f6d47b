"""A body that warms itself before the cold arrives."""

import numpy as np

from cookbook import Model, Sophisticated
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Band, Line, Plot, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)
from cookbook.worlds import Run, Scenario

LEVELS = np.arange(-8, 9)  # half degrees from 37 °C
DEGREES = 37 + LEVELS / 2
HOURS = np.arange(15)
NIGHT = (HOURS >= 5) & (HOURS < 9)
EFFORTS = np.array([-1, 0, 1])

recipe = Recipe(
    title="Warming up before the cold",
    question="A thermostat corrects an error once it has come. Can a planner keep it from coming?",
    chapter=10,
    level="intermediate",
    minutes=8,
    tags=["preference", "planning"],
    family="pomdp",
    equations=["efe-sum", "sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("depth", "Hours of planning", 6, 1, 7, 1, "policy"),
        Dial("chill", "Heat lost each cold hour (°C)", 1.0, 0.0, 1.5, 0.5),
        Dial("width", "Safe range either side (°C)", 1.0, 0.5, 2.0, 0.5, "preference"),
    ],
    presets=[
        Preset("reflex", "No foresight", {"depth": 1}),
        Preset("mild", "A mild night", {"chill": 0.5}),
        Preset("bitter", "A bitter night", {"chill": 1.5}),
    ],
    prediction=Prediction(
        ask="A bitter night is coming, too cold to get through safely. What is the "
        "planner's temperature as it begins?",
        options=["37 °C, its favourite", "Warm, but within the safe range", "Too hot to be safe"],
        preset="bitter",
        answer=lambda v: int(v.at_dusk > 37) + int(v.at_dusk > 38),
        because="""
            It stands at {{ at_dusk:.1f }} °C. The cost of straying grows with the square of the
            distance, so a small fever beforehand is a fair price for a less deep chill later.
        """,
    ),
    claims=[
        Law(
            "The reflex's low point is four hours of the loss that it cannot offset.",
            lambda v, s: np.isclose(v.reflex_lowest, 37 - 4 * max(v.hourly_loss - 0.5, 0)),
        ),
        Law(
            "The planner never gets colder than the reflex does.",
            lambda v, s: v.lowest >= v.reflex_lowest,
        ),
        Finding(
            "The planner stays in the safe range all day.",
            lambda v, s: v.hours_unsafe == 0,
            fails_at="reflex",
        ),
        Finding(
            "It moves away from 37 °C before the cold begins.",
            lambda v, s: v.at_dusk > 37,
            fails_at="mild",
        ),
    ],
    explain=Explanations(
        kid="""
            Two children are about to swim in a cold lake. One waits until she is shivering and then
            starts to kick, but the lake steals heat faster than she can make it.

            The other runs up and down the beach first, until she is a bit too warm. That looks odd,
            since she was perfectly comfortable. But she has heat to spare when she jumps in, and
            she is the one who comes out smiling.
        """,
        real_world="""
            Correcting an error after it appears is homeostasis. Acting ahead of it is allostasis,
            and bodies do a great deal of that. Insulin starts to flow at the sight and taste of
            food, before blood sugar has risen, and a sprinter's heart speeds up on the blocks.

            Engineers do the same with predictive control, chilling an office in the early morning
            because the afternoon will be more than the air conditioning can handle.
        """,
        equation=r"""
            The set point is a [[preference]] over what the body senses: highest at 37 °C, falling
            gently within the safe range and steeply outside it. The model's $\mathbf B$ knows the
            hour, and what the night will do.

            The reflex scores one hour ahead, and its lowest temperature is {{ reflex_lowest:.1f }}
            °C. The planner sums $G$ over a {{ depth }}-hour plan. It meets the night at
            {{ at_dusk:.1f }} °C, and its lowest temperature is {{ lowest:.1f }} °C. Both have
            exactly the same preferences.
        """,
        derivation=r"""
            Let the night last $n$ hours and take $d$ degrees in each, while the body can add $p$.
            If $d > p$, even full effort leaves a fall of $n(d - p)$.

            A reflex starts that fall from the set point, so it stays within a range of $\pm w$ only
            if $n(d - p) \le w$. A planner can start from the top of the range, and needs only

            $$
            n(d - p) \le 2w
            $$

            Foresight doubles the disturbance that can be survived. To use all of it, the planner
            must begin warming $w/p$ hours early, for the sake of the night's last hour: a depth of
            $w/p + n$, which is 6 at the default settings.
        """,
    ),
    things_to_try=[
        "Lower the depth an hour at a time. When does the planner first leave the safe range?",
        "Choose the mild night. Why is there no warming up?",
        "Widen the range to 2 °C for the bitter night. Is seven hours of planning enough?",
    ],
)


def body_model(loss: int, width: int) -> Model:
    """Each hour of the night takes `loss` levels of heat. `width` levels either side are safe."""
    after = LEVELS[:, None, None] - loss * NIGHT[:, None] + EFFORTS  # [level, hour, effort]
    outside = np.maximum(np.abs(LEVELS) - width, 0)
    return Model(
        A=[np.eye(17)],
        A_dependencies=[[0]],
        B=[np.eye(17)[:, np.clip(after, -8, 8) + 8], np.eye(15)[:, np.minimum(HOURS + 1, 14)]],
        B_dependencies=[[0, 1], [1]],
        log_C=[-0.02 * LEVELS**2 - 2.0 * outside**2],
        D=[LEVELS == 0, HOURS == 0],
        states={"body": [f"{x} °C" for x in DEGREES], "hour": [str(hour) for hour in HOURS]},
        outcomes={"felt": [f"{x} °C" for x in DEGREES]},
        actions={"body": ["sweat", "rest", "shiver"]},
    )


def course_of(temperature: Array) -> str:
    """What a day's temperature does, in a few words."""
    low, high = temperature.min(), temperature.max()
    if low == high:
        return f"stays at {low:.1f} °C"
    if high == 37:
        return f"falls to {low:.1f} °C"
    return f"ranges from {low:.1f} to {high:.1f} °C"


def plot_temperature(planner: Array, reflex: Array, safe: float) -> Plot:
    return Plot(
        "Body temperature",
        f"The planner {course_of(planner)}, and the reflex {course_of(reflex)}.",
        x=Axis("hour", (0, 14)),
        y=Axis("°C", (33, 40)),
        layers=[
            Band("safe", [0, 14], [37 - safe] * 2, [37 + safe] * 2, "preference"),
            Line("planner", HOURS, planner, 0, dots=True),
            Line("reflex", HOURS, reflex, 1),
            Rule("the cold night", x=[5, 9]),
        ],
    )


def plot_efforts(day: Run, reflex_day: Run) -> Plot:
    planner, reflex = EFFORTS[day.actions[:, 0]], EFFORTS[reflex_day.actions[:, 0]]
    return Plot(
        "What the body does",
        f"The planner shivers in {(planner[:5] == 1).sum() or 'none'} of the 5 hours "
        "before the night.",
        x=Axis("hour", (0, 14)),
        y=Axis("", (-1.4, 1.4), ticks={-1: "sweat", 0: "rest", 1: "shiver"}),
        layers=[
            Line("planner", HOURS[:-1], planner + 0.03, 0, steps=True),
            Line("reflex", HOURS[:-1], reflex - 0.03, 1, steps=True),
            Rule("the cold night", x=[5, 9]),
        ],
    )


def run(settings: Settings) -> Result:
    loss, width = round(2 * settings.chill), round(2 * settings.width)  # in half degrees
    # Nothing is hidden, so the tree search is just a quick way to find the best list of moves.
    agent = {"depth": settings.depth, "gamma": 16, "planner": Sophisticated(backup="min")}
    scenario = Scenario(body_model(loss, width), agent=agent, steps=14)
    day = scenario.run()
    with untraced():
        reflex_day = scenario.replace(depth=1).run()

    planner, reflex = DEGREES[day.states[:, 0]], DEGREES[reflex_day.states[:, 0]]
    return Result(
        values={
            "at_dusk": planner[5],
            "lowest": planner.min(),
            "reflex_lowest": reflex.min(),
            "hours_unsafe": np.count_nonzero(np.abs(planner - 37) > width / 2),
            "hourly_loss": loss / 2,
        },
        figures=[plot_temperature(planner, reflex, width / 2), plot_efforts(day, reflex_day)],
        scenario=scenario,
    )
