"""A slow belief about the season decides, each dawn, what a fast forager wants."""

import numpy as np

from cookbook import Model
from cookbook.engine.hierarchy import DeepAgent, DeepModel
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points, Rule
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

PLACES = ["meadow", "hedge", "home", "slope", "den"]
MEADOW, HOME, DEN = 0, 2, 4
SUMMER, WINTER = 0, 1
LEADS_TO = np.clip(np.add.outer(range(5), [-1, 0, 1]), 0, 4).astype(int)  # [place, action]

recipe = Recipe(
    title="A change of season",
    question="How can one creature, with one way of planning, want different things at "
    "different times?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["hierarchical", "preference"],
    family="pomdp",
    equations=["deep-temporal", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("change", "Expected chance of a new season", 0.05, 0.0, 0.5, quantity="prior"),
        Dial("typical", "Days with seasonal weather", 0.9, 0.5, 0.99, quantity="likelihood"),
        Fixed("feel", "Chance of feeling the air rightly", 0.85),
        Fixed("days", "Days in each season", 12),
        Fixed("marmots", "Marmots, each in its own weather", 300),
    ],
    presets=[
        Preset("stubborn", "Seasons never change", {"change": 0.0}),
        Preset("fickle", "Any day could be either", {"change": 0.5}),
        Preset("muddled", "Weather is no guide", {"typical": 0.5}),
    ],
    prediction=Prediction(
        ask="Let the marmots believe that each day's season is a fresh coin toss, so that the past "
        "cannot hold them back. How often do they now walk to the right place?",
        options=["More often than before", "A little less often", "No more than by chance"],
        preset="fickle",
        answer=lambda v: int(v.right < 0.9) + int(v.right < 0.6),
        because="""
            They end in the right place on {{ right:.0% }} of days. Goals are set at dawn, from what
            the slow level expects of the day, and a level that expects a coin toss has nothing to
            say. Each evening it learns the season, and each night it throws that away.
        """,
    ),
    claims=[
        Law(
            "The goal is the belief: a marmot that walks to the den thought winter at least as "
            "likely as summer.",
            lambda v, s: v.least_belief_at_den >= 0.5 - 1e-9,
        ),
        Finding(
            "Late in summer, over 80% of the marmots walk to the meadow.",
            lambda v, s: v.late_summer > 0.8,
            fails_at="muddled",
        ),
        Finding(
            "Within five days of winter's start, over 80% walk to the den.",
            lambda v, s: v.days_to_switch <= 5,
            fails_at="stubborn",
        ),
    ],
    explain=Explanations(
        kid="""
            A marmot's legs know just one trick: go to the nicest place. They don't know which
            place that is! Each morning a sleepy voice in the back of its head tells them: "It's
            summer, so the meadow is lovely," or "It's winter, so the den is lovely."

            Each evening the legs report how the air felt. After one chilly day the voice only
            mumbles. After two or three it says, "Hmm. Winter." Next morning the very same legs,
            doing the very same trick, trot off in the opposite direction.
        """,
        real_world="""
            In the Wisconsin Card Sorting Test, you sort cards by a rule that nobody tells you, and
            the rule changes without warning. Placing each card is quick and easy. The hard part is
            the slow one: deciding that a few errors mean a new rule. People with damage to the
            frontal lobes often keep to the old rule, as the marmots do when they expect no change.

            Engineers build controllers in the same two layers: a supervisor works out the mode,
            and hands a set point to a fast loop that knows nothing of modes.
        """,
        equation=r"""
            The slow outcome $k$ is the season. It sets two things below: $\mathbf D_k$, the chance
            of a warm or a cold day, and $\ln \mathbf C_k$, which gives 3 nats to the meadow in
            summer and to the den in winter. The fast level gets both, averaged under the
            [[prediction]] $\q{prediction}{\mathbf o}$. It plans two steps and feels the air three
            times, and the [[evidence]] $\q{evidence}{\mathbf L}$ goes up at dusk.

            Only $\mathbf D_k$ carries evidence back: wanting the den is no sign of winter. The
            marmots end in the right place on {{ right:.0% }} of days.
        """,
        derivation=r"""
            Let $w$ be the belief in winter at dawn. The averaged [[preference]] is $3w$ for the den
            and $3(1 - w)$ for the meadow, and the two walks are alike in all else, so

            $$
            G_\text{meadow} - G_\text{den} = 3\,(2w - 1)
            $$

            The goal flips as $w$ crosses a half. How soon? A day is seasonal with probability $r$,
            so however well it is felt, it can add at most $\ln\frac{r}{1 - r}$ to the log-odds on
            winter. Each night, the chance $h$ of a change gives $w \leftarrow h + (1 - 2h)\,w$,
            which keeps those log-odds above $\ln\frac{h}{1 - h}$.

            So the climb back to even odds is bounded, however long the summer. At $h = 0$ there is
            no such floor, and every warm day must be cancelled by a cold one.
        """,
    ),
    things_to_try=[
        "Raise the expected chance of change to 0.3. What is gained at the switch, and what is "
        "lost in the rest of the year?",
        "Choose *Seasons never change*. The run ends before half of the marmots give in. "
        "From the first figure, how much longer would it take?",
        "Make the weather 99% seasonal. Why is the first day of winter still lost?",
    ],
)


def either(p: float) -> Array:
    """Two states, each kept with probability p."""
    return np.array([[p, 1 - p], [1 - p, p]])


def marmot_model(settings: Settings) -> DeepModel:
    """The slow level tracks the season, and sets the fast level's prior and its goal."""
    # The fast level: where am I, and is today warm or cold? It can step either way, or stay.
    fast = Model(
        A=[np.eye(5), either(settings.feel)],
        A_dependencies=[["place"], ["weather"]],
        B=[np.eye(5)[:, LEADS_TO], None],
        D=[np.eye(5)[HOME], None],
        states={"place": PLACES, "weather": ["warm", "cold"]},
        outcomes={"view": PLACES, "air": ["warm", "cold"]},
    )
    return DeepModel(
        slow=Model(A=[np.eye(2)], B=[either(1 - settings.change)]),
        fast=fast,
        priors={"weather": either(settings.typical)},
        goals={"view": 3 * np.eye(5)[:, [MEADOW, DEN]]},
    )


def live_through(
    seasons: Array, model: DeepModel, settings: Settings, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The belief in winter at dawn, `[day, marmot]`, and the places, `[day, step, marmot]`."""
    count = settings.marmots
    agent = DeepAgent(model, fast={"depth": 2, "horizon": 2}, seed=rng, batch=count)
    winter, places = np.empty((len(seasons), count)), np.full((len(seasons), 3, count), HOME)
    for day, season in enumerate(seasons):
        winter[day] = agent.slow.expect()[:, WINTER]
        weather = season ^ (rng.random(count) > settings.typical)
        for step in range(3):
            if step:
                places[day, step] = LEADS_TO[places[day, step - 1], agent.act()[:, 0]]
            air = weather ^ (rng.random(count) > settings.feel)
            agent.perceive(np.stack([places[day, step], air], axis=-1))
        agent.conclude()
    return winter, places


def plot_beliefs(winter: Array, at_den: Array, right: float) -> Plot:
    days = np.arange(1, len(winter) + 1)
    return Plot(
        "The slow level: is it winter?",
        f"On the last dawn, the average belief in winter is {winter[-1].mean():.0%}. "
        f"The marmots walk to the right place on {right:.0%} of days.",
        x=Axis("day"),
        y=Axis("", (0, 1), percent=True),
        layers=[
            *(Line("", days, one, "belief", faint=True) for one in winter.T[:5]),
            Line("belief at dawn", days, winter.mean(axis=1), "belief"),
            Line("share who go to the den", days, at_den, "action"),
            Rule("winter begins", x=len(days) / 2 + 0.5),
        ],
    )


def plot_walks(places: Array) -> Plot:
    days, dusk = np.arange(1, len(places) + 1), places[:, -1]
    hours = days[:, None] + [-0.6, -0.3, 0, 0]
    walks = np.column_stack([places, np.full(len(days), np.nan)])  # a gap for each night
    return Plot(
        "The fast level: one marmot's walks",
        f"It leaves home each dawn, and ends {(dusk == DEN).sum()} "
        f"of its {len(days)} days in the den.",
        x=Axis("day"),
        y=Axis("", (-0.3, 4.3), ticks=dict(enumerate(PLACES))),
        layers=[
            Line("a day's walk", hours.ravel(), walks.ravel(), "action"),
            Points("dusk", days, dusk, "action"),
            Rule("winter begins", x=len(days) / 2 + 0.2),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    seasons = np.repeat([SUMMER, WINTER], settings.days)
    winter, places = live_through(seasons, marmot_model(settings), settings, rng)

    dusk = places[:, -1]  # [day, marmot]
    at_den = (dusk == DEN).mean(axis=1)
    switched = at_den[settings.days :] > 0.8
    right = (dusk == np.where(seasons == WINTER, DEN, MEADOW)[:, None]).mean()
    return Result(
        values={
            "right": right,
            "late_summer": (dusk[settings.days - 4 : settings.days] == MEADOW).mean(),
            "days_to_switch": switched.argmax() if switched.any() else np.inf,
            "least_belief_at_den": winter[dusk == DEN].min(initial=1),
        },
        figures=[plot_beliefs(winter, at_den, right), plot_walks(places[..., 0])],
    )
