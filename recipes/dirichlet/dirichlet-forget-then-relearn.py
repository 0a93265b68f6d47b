"""A berry bush goes from good to bad. How much of the past should a bird keep?"""

import numpy as np

from cookbook import Learning, Model, dirichlet
from cookbook.engine.probability import Array, kl_divergence, normalise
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
)
from cookbook.worlds import Change, Scenario, World

RATES = np.geomspace(0.005, 0.9, 12)
VOLATILITIES = {"calm": 0.003, "changeable": 0.03, "wild": 0.15}  # the chance of a reversal a day

recipe = Recipe(
    title="The use of forgetting",
    question="When the world can change, how quickly should old evidence fade?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["learning"],
    family="dirichlet",
    equations=[
        "forgetting",
        "dirichlet-a",
        "filtering",
        "vfe",
        "efe",
        "novelty",
        "policy-posterior",
    ],
    spec=[
        Dial("forgetting", "Share forgotten each day", 0.1, 0.0, 0.9),
        Dial("good", "Chance of a berry in good times", 0.9, 0.5, 0.99, quantity="truth"),
        Dial("reversal", "Days before the reversal", 40, 10, 70, step=1),
        Fixed("after", "Days after it", 70),
        Fixed("birds", "Birds of each kind", 40),
    ],
    presets=[
        Preset("long", "A longer good spell", {"reversal": 60}),
        Preset("elephant", "Never forget", {"forgetting": 0.0}),
        Preset("flat", "Good and bad are alike", {"good": 0.5}),
    ],
    prediction=Prediction(
        ask="After 40 good days, the forgetful birds need about 7 bad ones to change their minds. "
        "How many do they need after 60 good days?",
        options=["About the same", "About half as many again", "More than twice as many"],
        preset="long",
        answer=lambda v: int(v.delay[0] > 9) + int(v.delay[0] > 14),
        because="""
            They need {{ delay[0]:.0f }}. Their counts stopped growing long ago, since each day
            takes away as much as it adds. It is the birds that never forget who pay for every extra
            good day with an extra bad one.
        """,
    ),
    claims=[
        Law(
            "The evidence that a bird holds never exceeds one over the share forgotten.",
            lambda v, s: v.memory * s.forgetting <= 1 + 1e-9,
        ),
        Finding(
            "Forgetful birds change their minds in under half the time that the others take.",
            lambda v, s: v.delay[0] < v.delay[1] / 2,
            fails_at="elephant",
        ),
        Finding(
            "The more often the world reverses, the higher the best rate of forgetting.",
            lambda v, s: (np.diff(v.best_rate) > 0).all(),
            fails_at="flat",
        ),
    ],
    explain=Explanations(
        kid="""
            Two birds keep a diary of the berry bush. One writes in ink. The other writes in chalk
            on the path, where the rain slowly washes it away. All summer, both diaries say "Yum".

            Then the berries stop. The ink bird reads its diary and says, "Forty yums and only ten
            yucks. Still a great bush!" The chalk bird can only read the last week or two, so it has
            already moved on. But too much rain is bad as well: then one unlucky day is all it
            knows.
        """,
        real_world="""
            A route planner that averaged ten years of traffic would send you into this month's
            roadworks, and one that used only the last car would swerve for every red light. Such
            systems let old data fade, and the rate is among their most important settings.

            People seem to tune that rate for themselves. In games where the better option swaps
            often, they give more weight to the latest outcome than in games where it stays put.
        """,
        equation=r"""
            Each day, the counts first fade towards their [[prior]] of 1 by a share $w$, here
            {{ forgetting:.2f }}. Then the day's outcome is added. By the end, a forgetful bird
            holds {{ memory:.1f }} days' worth of evidence. The book's update is the case $w = 0$.

            The second figure tries twelve rates in three worlds that reverse at random. It scores
            each by the [[divergence]] of the bird's prediction from the truth. The best rates are
            {{ best_rate[0]:.3f }}, {{ best_rate[1]:.3f }} and {{ best_rate[2]:.3f }}.
        """,
        derivation=r"""
            Unroll the update. An outcome from $k$ days ago has faded $k$ times, so

            $$
            \mathbf a_t = \q{prior}{a} + \sum_{k \ge 0} (1 - w)^k\, \q{observation}{o_{t-k}}
            $$

            The weights add up to at most $1 / w$. After a long spell and then a reversal, the days
            since hold a share $1 - (1 - w)^t$ of the weight, which passes a half at
            $t \approx \ln 2 / w$.

            So each reversal costs an error that lasts about $1 / w$ days, and with reversals at a
            rate $h$, the daily cost goes as $h / w$. But an estimate from $1 / w$ days has a
            variance that goes as $w$. For small $w$, the sum of the two is least at
            $w \propto \sqrt h$: forget faster in a wilder world, but less than in proportion.
        """,
    ),
    things_to_try=[
        "Forget 90% a day. The birds turn at once, but why do they never get near the truth?",
        "Make good and bad times nearly alike. Why do all the best rates fall?",
        "In the calm world, is it worse to forget ten times too fast, or ten times too slowly?",
    ],
)


def berry_bush(settings: Settings, seed: int) -> Scenario:
    """The bird starts with a count of 1 for each outcome. Part-way through, the bush reverses."""
    good = np.array([[settings.good], [1 - settings.good]])  # [outcome, the one state]
    bush = Model(A=[good], outcomes={"visit": ["berry", "nothing"]})
    return Scenario(
        bush.replace(a=[np.ones((2, 1))]),
        World(bush, changes=[Change(settings.reversal, A=[good[::-1]])]),
        {"learning": Learning(forgetting=settings.forgetting)},
        steps=settings.reversal + settings.after - 1,
        seed=seed,
    )


def watch_flock(scenario: Scenario, forgetting: float, birds: int) -> Array:
    """The counts, `[day, kind of bird, bird, outcome]`. Only the first kind of bird forgets."""
    flock = Learning(forgetting=np.repeat([forgetting, 0.0], birds))
    episode, counts = scenario.replace(learning=flock).start(record=False), []
    while not episode.done:
        episode.step()
        counts.append(episode.agent.counts.a[0].reshape(2, birds, 2))
    return np.array(counts)


def try_every_rate(good: float, rng: np.random.Generator) -> Array:
    """The average divergence, `[volatility, rate]`. Every rate sees the same 16 bushes."""
    reversals = rng.random((300, 3, 1, 16)) < np.reshape([*VOLATILITIES.values()], (3, 1, 1))
    truth = np.where(reversals.cumsum(axis=0) % 2, 1 - good, good)
    berry = rng.random(truth.shape) < truth
    counts, predicted = np.ones((2, 3, len(RATES), 16)), []
    for seen in np.stack([berry, ~berry], axis=1):
        predicted.append(normalise(counts, axis=0))
        counts = dirichlet.accumulate(dirichlet.forget(counts, 1.0, RATES[:, None]), seen)
    return kl_divergence(np.stack([truth, 1 - truth], axis=1), predicted, axis=1).mean(axis=(0, -1))


def plot_reversal(expected: Array, delay: Array, settings: Settings) -> Plot:
    days = np.arange(1, len(expected) + 1)
    truth = np.where(days > settings.reversal, 1 - settings.good, settings.good)
    when = [
        f"on day {settings.reversal + n:.0f}" if np.isfinite(n) else "not within this run"
        for n in delay
    ]
    return Plot(
        "One reversal",
        f"After the reversal at day {settings.reversal}, the forgetful birds are first below 50% "
        f"{when[0]}, and the others {when[1]}.",
        x=Axis("day"),
        y=Axis("chance of a berry", (0, 1), percent=True),
        layers=[
            Line("forgets", days, expected[:, 0], 0),
            Line("never forgets", days, expected[:, 1], 1),
            Line("truth", days, truth, "truth", steps=True),
            Rule("even odds", y=0.5),
        ],
    )


def plot_rates(loss: Array, best_rate: Array) -> Plot:
    return Plot(
        "The best rate, in three worlds",
        "From the calm world to the wild, it is {:.2g}, {:.2g} and {:.2g}.".format(*best_rate),
        x=Axis("share forgotten each day", log=True),
        y=Axis("divergence from the truth (nats)"),
        layers=[
            *(Line(name, RATES, loss[i], 2 + i) for i, name in enumerate(VOLATILITIES)),
            Points("best", best_rate, loss.min(axis=1), "truth"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    scenario = berry_bush(settings, seed=int(rng.integers(2**31)))
    counts = watch_flock(scenario, settings.forgetting, settings.birds)
    expected = normalise(counts)[..., 0].mean(axis=-1)  # [day, kind of bird]
    turned = expected[settings.reversal :] < 0.5 - 1e-9
    delay = np.where(turned.any(axis=0), turned.argmax(axis=0) + 1, np.inf)

    loss = try_every_rate(settings.good, rng)
    best_rate = RATES[loss.argmin(axis=1)]
    return Result(
        values={"delay": delay, "memory": counts[-1, 0, 0].sum() - 2, "best_rate": best_rate},
        figures=[plot_reversal(expected, delay, settings), plot_rates(loss, best_rate)],
        scenario=scenario,
        labels=[
            Labels("bird", ["forgets", "never forgets"], of="delay"),
            Labels("world", VOLATILITIES, of="best_rate"),
        ],
    )
