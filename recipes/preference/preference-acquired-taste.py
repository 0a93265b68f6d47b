"""People who begin with no favourite drink come to prefer whichever one they happen to have."""

import numpy as np

from cookbook import Agent, Model
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Bars, Line, Plot, Series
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

DRINKS = ["tea", "coffee"]
FIFTHS = ["0–20%", "20–40%", "40–60%", "60–80%", "80–100%"]

recipe = Recipe(
    title="An acquired taste",
    question="If an agent learns to prefer what it meets, where do its preferences end up?",
    chapter=7,
    level="intermediate",
    minutes=6,
    tags=["preference", "learning"],
    family="dirichlet",
    equations=["dirichlet-updates", "policy-posterior", "efe", "filtering", "vfe"],
    spec=[
        Dial("gamma", "Precision of choices, γ", 2.0, 0.0, 4.0, step=0.1, quantity="precision"),
        Dial("prior", "Starting count for each drink", 1, 1, 30, step=1, quantity="prior"),
        Fixed("days", "Days", 48),
        Fixed("people", "People", 400),
    ],
    presets=[
        Preset("matching", "Choose in proportion", {"gamma": 1.0}),
        Preset("settled", "A firm upbringing", {"prior": 30}),
    ],
    prediction=Prediction(
        ask="With γ = 1, a person chooses each drink exactly in proportion to how much they prefer "
        "it. After 48 days, how are people's preferences for tea spread?",
        options=["Most are near 50%", "Evenly, from 0% to 100%", "Most are near 0% or 100%"],
        preset="matching",
        answer=lambda v: int(v.devoted > 0.25) + int(v.devoted > 0.6),
        because="""
            They are spread evenly, so {{ devoted:.0% }} of people end in the two outer fifths.
            Early cups are a large part of the counts, so early luck matters. After that, each
            person has each drink just often enough to keep their preference where it is.
        """,
    ),
    claims=[
        Law(
            "The odds of choosing tea are the ratio of the two counts, raised to the power γ.",
            lambda v, s: v.odds_error < 1e-9,
        ),
        Finding(
            "Most people end with a preference of over 80% for one of the drinks.",
            lambda v, s: v.devoted > 0.6,
            fails_at="settled",
        ),
    ],
    explain=Explanations(
        kid="""
            Twins have never tried apple juice or orange juice. On the first day, one happens to get
            apple and the other gets orange. Each likes what she knows a little better, so she picks
            it again, and then she knows it even better.

            A year later they argue about which juice is best. It all began with luck.
        """,
        real_world="""
            People often come to like things merely because they have met them, which is called the
            mere exposure effect. A music app that plays more of whatever you have played makes the
            same loop.

            This model leaves a lot out. Nothing in it tastes good or bad in itself, and nobody gets
            bored. Real tastes have both of those brakes.
        """,
        equation="""
            The [[preference|preferences]] $\\mathbf C$ are the mean of some counts $\\mathbf c$,
            and each outcome adds one to its own count. Choices are drawn from the posterior over
            policies, with a [[precision]] $\\gamma$. So preferences shape choices, and choices
            shape preferences.

            Each line of the first figure is one person. The second figure counts where everyone
            ends: {{ devoted:.0% }} of them prefer one drink by over 80%.
        """,
        derivation=r"""
            Ordering a drink is sure to bring that drink, so nothing is uncertain, and the expected
            free energy of ordering drink $i$ is just $-\ln \mathbf C_i$. The posterior over
            policies is $\sigma(-\gamma \mathbf G)$, and $\mathbf C_i$ is proportional to
            $\mathbf c_i$. Therefore

            $$
            P(\text{tea}) = \frac{\mathbf c_\text{tea}^\gamma}
            {\mathbf c_\text{tea}^\gamma + \mathbf c_\text{coffee}^\gamma}
            $$

            The preference for tea rises, on average, whenever this probability is above it. If
            $\gamma > 1$, that happens for whichever drink is ahead, so a lead grows. If
            $\gamma < 1$, a lead shrinks.

            At $\gamma = 1$ the process is Pólya's urn. Starting from counts of 1, any one sequence
            with $k$ teas in $n$ days has a probability of $k!\,(n-k)! / (n+1)!$. There are
            $\binom nk$ such sequences, so each $k$ has the same probability, $1 / (n+1)$.
        """,
    ),
    things_to_try=[
        "Set γ to 0. Preferences are still learned, so why does nobody become devoted?",
        "With a firm upbringing, how high must γ be before people split into two camps?",
    ],
)


def cafe(prior: int) -> Model:
    """Whatever was in the cup, ordering a drink puts that drink there."""
    return Model(
        A=[np.eye(2)],
        B=[np.stack([np.eye(2)] * 2, axis=1)],
        c=[[prior, prior]],
        states={"cup": DRINKS},
        outcomes={"taste": DRINKS},
        actions={"cup": [f"order {drink}" for drink in DRINKS]},
    )


def live(agent: Agent, days: int) -> Array:
    """The preference for tea, before the first day and after each."""
    counts = [agent.counts.c[0]]
    for _ in range(days):
        agent.perceive(agent.act())  # the drink that was ordered is the one that is tasted
        counts.append(agent.counts.c[0])
    return normalise(counts)[..., 0]


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, choosing = cafe(settings.prior), {"gamma": settings.gamma, "select": "sample"}
    one = Agent(model, seed=rng, **choosing)
    followed = live(one, settings.days)
    with untraced():
        crowd = Agent(model, seed=rng, batch=settings.people, **choosing)
        tea = live(crowd, settings.days)
        log_odds = crowd.plan().log_move_probabilities @ [1, -1]
    odds_error = np.abs(log_odds - settings.gamma * np.log(crowd.counts.c[0]) @ [1, -1]).max()
    # A preference on the edge of two fifths is counted half in each.
    edges = [np.bincount((5 * tea[-1] + nudge).astype(int), minlength=5) for nudge in (-1e-9, 1e-9)]
    spread = np.mean(edges, axis=0) / settings.people
    devoted = spread[0] + spread[-1]

    days = np.arange(settings.days + 1)
    paths = Plot(
        "Twenty-one people",
        f"All begin at 50%. The person in the trace ends with a preference for tea "
        f"of {followed[-1]:.0%}.",
        x=Axis("day"),
        y=Axis("preference for tea", (0, 1), percent=True),
        layers=[
            *(Line("others", days, path, "reference", faint=True) for path in tea.T[:20]),
            Line("the person in the trace", days, followed, "preference"),
        ],
    )
    ends = Bars(
        "Where everyone ends",
        f"After {settings.days} days, {devoted:.0%} of people prefer one drink by over 80%.",
        categories=FIFTHS,
        series=[Series("people with this preference for tea", spread, "preference")],
        axis=Axis("share of people", (0, 1), percent=True),
    )
    return Result(
        values={"devoted": devoted, "spread": spread, "odds_error": odds_error},
        figures=[paths, ends],
        labels=[Labels("preference for tea", FIFTHS, of="spread")],
    )
