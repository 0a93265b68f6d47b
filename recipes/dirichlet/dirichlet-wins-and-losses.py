"""A gambler takes wins to heart and shrugs off losses. What does it come to believe?"""

import numpy as np

from cookbook import Agent, Learning, Model
from cookbook.engine.probability import Array, normalise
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
    untraced,
)

CHANCES = np.linspace(0.1, 0.9, 9)  # how often each machine pays
SHOWN = 2  # the machine that is followed play by play

recipe = Recipe(
    title="Counting wins more than losses",
    question="If good news is learned faster than bad, does experience correct the optimism?",
    chapter=7,
    level="intermediate",
    minutes=5,
    tags=["learning"],
    family="dirichlet",
    equations=["dirichlet-a", "filtering", "vfe"],
    spec=[
        Dial("win_rate", "Count added by a win", 1.0, 0.05, 1.0, step=0.05),
        Dial("loss_rate", "Count added by a loss", 0.25, 0.05, 1.0, step=0.05),
        Dial("plays", "Plays", 40, 10, 200, step=1),
        Fixed("gamblers", "Gamblers at each machine", 200),
    ],
    presets=[
        Preset("long", "Five times the plays", {"plays": 200}),
        Preset("fair", "Count both alike", {"loss_rate": 1.0}),
        Preset("gloomy", "Dwell on losses", {"win_rate": 0.25, "loss_rate": 1.0}),
    ],
    prediction=Prediction(
        ask="A machine pays 30% of the time. After 40 plays, the gamblers think that it pays about "
        "60% of the time. What do they think after 200 plays?",
        options=["About 30%", "About 45%", "Still about 60%"],
        preset="long",
        answer=lambda v: int(v.estimate > 0.38) + int(v.estimate > 0.53),
        because="""
            They think {{ estimate:.0% }}. More plays remove the noise from an estimate, but every
            new play is counted as unfairly as the old ones. So the gamblers only become more sure
            of the wrong number.
        """,
    ),
    claims=[
        Law(
            "The estimate is within five points of the one that the expected counts would give.",
            lambda v, s: abs(v.estimate - v.from_expected_counts) < 0.05,
        ),
        Finding(
            "The gamblers overrate the machine that pays 30% by more than twenty points.",
            lambda v, s: v.estimate > 0.5,
            fails_at="fair",
        ),
    ],
    explain=Explanations(
        kid="""
            Every time you win a game, you put a big sticker on your chart. Every time you lose, you
            put on a tiny one. Then you look at the chart to see how good you are.

            Playing more games will not help you find out. The chart just fills up with big
            stickers.
        """,
        real_world="""
            When models with two learning rates are fitted to people's choices, the rate for good
            outcomes often comes out higher than the rate for bad ones. Researchers compare those
            rates between groups, for instance in studies of addiction and depression.

            The finding needs care. A person who simply repeats their choices can look like one who
            discounts losses, so a fit should allow for both.
        """,
        equation="""
            The gambler keeps a count of wins and a count of losses, both starting at 1. In the
            book, each outcome adds 1 to its count. Here a win adds {{ win_rate:.2f }} and a loss
            adds {{ loss_rate:.2f }}. The [[belief|estimate]] is the wins' share of the counts.

            The first figure follows the machine that pays 30% of the time, where the gamblers'
            estimates end at {{ estimate:.0% }} on average. The second shows all nine machines.
        """,
        derivation=r"""
            Let a machine pay with probability $p$, and let wins and losses add $\eta_+$ and
            $\eta_-$. After $n$ plays we expect $np$ wins and $n(1-p)$ losses. With those numbers,
            the estimate is

            $$
            \hat p = \frac{1 + \eta_+ np}{2 + \eta_+ np + \eta_- n(1-p)}
            $$

            As $n$ grows, the starting counts stop mattering. Dividing the wins' count by the
            losses' count then gives

            $$
            \frac{\hat p}{1 - \hat p} = \frac{\eta_+}{\eta_-} \cdot \frac{p}{1-p}
            $$

            So the true odds are multiplied by the ratio of the rates, however long the gambler
            plays. Every machine's odds are multiplied alike, so their order is still right.
        """,
    ),
    things_to_try=[
        "Set both rates to 0.25. Is the estimate biased in the long run, or only slow?",
        "Which machines does the optimist misjudge by the most points?",
    ],
)


def gambler(settings: Settings, batch: int | None = None) -> Agent:
    model = Model(a=[np.ones((2, 1))], outcomes={"play": ["win", "loss"]})
    rates = {"win": settings.win_rate, "loss": settings.loss_rate}
    return Agent(model, learning=Learning(rate={"a": {"play": rates}}), batch=batch)


def play(agent: Agent, losses: Array) -> Array:
    """The estimated chance of a win, after each play."""
    estimates = []
    for lost in losses:
        agent.perceive(lost)
        estimates.append(normalise(agent.counts.a[0][..., 0])[..., 0])
    return np.array(estimates)


def run(settings: Settings, rng: np.random.Generator) -> Result:
    chances = np.repeat(CHANCES, settings.gamblers)
    losses = (rng.random((settings.plays, len(chances))) > chances).astype(int)
    followed = play(gambler(settings), losses[:, SHOWN * settings.gamblers, None])
    with untraced():
        everyone = play(gambler(settings, len(chances)), losses)
    mean = everyone.reshape(settings.plays, len(CHANCES), -1).mean(axis=-1)  # [play, machine]
    added = settings.plays * np.array(
        [settings.win_rate * CHANCES, settings.loss_rate * (1 - CHANCES)]
    )
    predicted = normalise(1 + added, axis=0)[0]

    plays = np.arange(1, settings.plays + 1)
    course = Plot(
        "The machine that pays 30%",
        f"After {settings.plays} plays, the gamblers' average estimate is {mean[-1, SHOWN]:.0%}.",
        x=Axis("play"),
        y=Axis("estimated chance of a win", (0, 1), percent=True),
        layers=[
            Line("one gambler", plays, followed, "reference", faint=True),
            Line("average", plays, mean[:, SHOWN], "belief"),
            Rule("truth", y=CHANCES[SHOWN], colour="truth"),
        ],
    )
    machines = Plot(
        "All nine machines",
        f"Machines that pay from 10% to 90% are judged to pay "
        f"from {mean[-1, 0]:.0%} to {mean[-1, -1]:.0%}.",
        x=Axis("true chance of a win", (0, 1), percent=True),
        y=Axis("final estimate", (0, 1), percent=True),
        layers=[
            Line("truth", [0, 1], [0, 1], "truth"),
            Line("from expected counts", CHANCES, predicted, "prediction"),
            Points("average", CHANCES, mean[-1], "belief"),
        ],
    )
    return Result(
        values={"estimate": mean[-1, SHOWN], "from_expected_counts": predicted[SHOWN]},
        figures=[course, machines],
    )
