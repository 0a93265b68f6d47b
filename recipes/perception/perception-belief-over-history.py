"""What you believe about last Thursday keeps changing after Thursday."""

import numpy as np

from cookbook import hidden_markov, sense, smooth_states, wander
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

# Whether the postman wore a raincoat. Days 4 and 9 each follow a run of days without one.
COATS = np.array([0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 1, 1])
DAYS = np.arange(1, len(COATS) + 1)

recipe = Recipe(
    title="Changing your mind about the past",
    question="Can something that you see today be evidence about what happened last week?",
    chapter=7,
    level="beginner",
    minutes=6,
    tags=["perception"],
    family="hmm",
    equations=["smoothing", "filtering", "state-prior"],
    spec=[
        Dial("stickiness", "Chance that the weather holds", 0.9, 0.5, 0.99, quantity="prior"),
        Dial(
            "reliability", "Chance that the coat is right", 0.8, 0.55, 0.99, quantity="likelihood"
        ),
        Fixed("fortnights", "Random fortnights scored", 400),
    ],
    presets=[
        Preset("memoryless", "Every day is a coin toss", {"stickiness": 0.5}),
        Preset("reliable", "A careful postman", {"reliability": 0.99}),
        Preset("settled", "Very settled weather", {"stickiness": 0.99}),
    ],
    prediction=Prediction(
        ask="Suppose that each day's weather is a fresh coin toss. What do the three raincoats of "
        "days 9 to 11 do to your belief that day 9 was wet, compared with the first alone?",
        options=["They weaken it", "Nothing", "They strengthen it"],
        preset="memoryless",
        answer=lambda v: 1 + np.sign(round(v.in_hindsight[1] - v.at_the_time[1], 9)),
        because="""
            It was {{ at_the_time[1]:.0% }} on the day, and it stays {{ in_hindsight[1]:.0% }}. News
            travels backwards only along the links that carry the state forwards, and here there are
            none.
        """,
    ),
    claims=[
        Finding(
            "Hindsight lowers belief in rain on day 4, and raises it on day 9.",
            lambda v, s: (
                v.at_the_time[0] - v.in_hindsight[0] > 0.05
                and v.in_hindsight[1] - v.at_the_time[1] > 0.05
            ),
            fails_at="memoryless",
        ),
        Finding(
            "Over many fortnights, hindsight is closer to the truth.",
            lambda v, s: v.loss_in_hindsight < v.loss_at_the_time - 0.02,
            fails_at="memoryless",
        ),
        Law(
            "With the later days hidden, smoothing gives back the belief held at the time.",
            lambda v, s: v.gap_from_filtering < 1e-9,
        ),
    ],
    explain=Explanations(
        kid="""
            On Monday you sneeze. Is it a cold, or just dust? You can't tell. On Tuesday and
            Wednesday you feel fine, so Monday was dust.

            A month later you sneeze again, just the same sneeze. This time Tuesday brings a sore
            throat and Wednesday a runny nose. "Aha," you say, "my cold started on Monday." Monday
            didn't change. It was over and done with! But colds last for days, so Wednesday knows
            something about Monday.
        """,
        real_world="""
            Economists name the month in which a recession began long after it has passed. One bad
            month could be a blip or a turning point, and only the following months tell which.

            Weather centres do this on a grand scale. A forecast may use only the past, but the
            historical maps used in climate research draw on measurements from both before and after
            each moment, and are better than anything that was known at the time.
        """,
        equation=r"""
            You work in a cellar, and see only whether the postman wears a raincoat.
            [Filtering](equation:filtering) gives $\q{belief}{P(s_\tau \mid o_{1:\tau})}$, the
            belief about a day on that day. [Smoothing](equation:smoothing) gives
            $\q{posterior}{P(s_\tau \mid o_{1:T})}$, the belief about it at the end.

            On days 4 and 9, rain had {{ at_the_time[0]:.0% }} and {{ at_the_time[1]:.0% }} at the
            time. In hindsight it has {{ in_hindsight[0]:.0% }} and {{ in_hindsight[1]:.0% }}. Over
            random fortnights, the average of $-\ln Q(\text{true weather})$ goes from
            {{ loss_at_the_time:.2f }} to {{ loss_in_hindsight:.2f }} nats.
        """,
        derivation=r"""
            Apply Bayes' rule with the belief at the time as the prior, and all the later outcomes
            as the data. Given $s_\tau$, those do not depend on the earlier ones, so

            $$
            P(s_\tau \mid o_{1:T}) \propto P(s_\tau \mid o_{1:\tau})\,
            \underbrace{P(o_{\tau+1:T} \mid s_\tau)}_{\beta_\tau}
            $$

            To find $\beta_\tau$, sum over tomorrow's state, which must produce tomorrow's outcome
            and all the rest:

            $$
            \beta_\tau = \mathbf B^\top\big(\mathbf A^\top o_{\tau+1} \circ \beta_{\tau+1}\big),
            \qquad \beta_T = \mathbf 1
            $$

            Here $\circ$ multiplies entry by entry. If the columns of $\mathbf B$ are all alike,
            then $\beta_\tau$ is the same for every state, and hindsight changes nothing.
        """,
    ),
    things_to_try=[
        "Play the first figure from day 1. What does the belief say of days that are yet to come?",
        "Count the days until belief about day 9 settles. Now make the weather stickier.",
        "Choose *A careful postman*. Most days now need no hindsight. Why does day 4 still?",
    ],
)


def weather_model(settings: Settings) -> tuple[Array, Array, Array]:
    """A[coat, weather], B[tomorrow, today] and D. State 1 is rain, and outcome 1 a raincoat."""
    r, stay = settings.reliability, settings.stickiness
    A = np.array([[r, 1 - r], [1 - r, r]])
    B = np.array([[stay, 1 - stay], [1 - stay, stay]])
    return A, B, np.array([0.5, 0.5])


def smooth_daily(A: Array, B: Array, D: Array) -> Array:
    """Belief in rain, `[today, day]`. A day that is yet to come has a flat likelihood."""
    known = DAYS[:, None] >= DAYS
    so_far = np.where(known[..., None], A[COATS], 1.0)
    return smooth_states(hidden_markov(D, B, so_far)).marginals[0][..., 1]


def fortnight_figure(rain: Array, then: Array) -> Plot:
    moved = 100 * np.abs(rain[-1] - then).max()
    return Plot(
        "A fortnight, rewritten daily",
        f"Hindsight moves belief by up to {moved:.1f} percentage points."
        if moved > 1e-9
        else "Hindsight changes no belief, so the two lines lie on each other.",
        x=Axis("the day in question"),
        y=Axis("belief in rain", (0, 1), percent=True),
        layers=[
            Line("as it looks today", DAYS, rain, "posterior"),
            Line("as it looked then", DAYS, then, "reference", grow=True),
            Points("raincoat or not", DAYS, COATS, "observation", grow=True),
        ],
        frames=[f"today is day {day}" for day in DAYS],
    )


def two_days_figure(rain: Array) -> Plot:
    """Each of the two days is followed until the fortnight ends."""
    fourth, ninth = rain[3:, 3], rain[8:, 8]
    return Plot(
        "Two raincoats after a dry spell",
        f"Day 4 has {fourth[0]:.0%} at the time and {fourth[-1]:.0%} in hindsight. "
        f"Day 9 has {ninth[0]:.0%} and {ninth[-1]:.0%}.",
        x=Axis("days later"),
        y=Axis("belief that it rained", (0, 1), percent=True),
        layers=[
            Line("on day 4", np.arange(len(fourth)), fourth, 3, dots=True),
            Line("on day 9", np.arange(len(ninth)), ninth, 5, dots=True),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    A, B, D = weather_model(settings)

    smoothed = smooth_states(hidden_markov(D, B, A[COATS]))
    then, now = smoothed.filtered.marginals[0][:, 1], smoothed.marginals[0][:, 1]

    with untraced():
        rain = smooth_daily(A, B, D)
        # To score both beliefs, draw many fortnights whose true weather we know.
        weather = wander(D, B, len(COATS), settings.fortnights, rng)
        many = smooth_states(hidden_markov(D, B, A[sense(A, weather, rng)]))

    return Result(
        values={
            "at_the_time": then[[3, 8]],
            "in_hindsight": now[[3, 8]],
            "loss_at_the_time": many.filtered.loss(weather).mean(),
            "loss_in_hindsight": many.loss(weather).mean(),
            "gap_from_filtering": np.abs(np.diag(rain) - then).max(),
        },
        figures=[fortnight_figure(rain, then), two_days_figure(rain)],
        labels=[
            Labels("day", DAYS[[3, 8]], of="at_the_time, in_hindsight"),
            Labels("day", DAYS, of="filtered, smoothed"),
            Labels("weather", ["dry", "rain"], of="filtered, smoothed"),
        ],
    )
