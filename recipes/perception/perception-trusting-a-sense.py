"""A barometer claims to be right nine times in ten. Can you find out whether it is?"""

import numpy as np

from cookbook import Agent, Belief, Model, sense, wander
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Rule, Series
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

PRECISIONS = np.geomspace(0.03, 3, 12)  # the values that the doubting agent considers
AGENTS = ["trusts it", "infers", "knows"]

recipe = Recipe(
    title="Learning to distrust a sense",
    question="Can an agent tell how reliable a sense is, without ever being told the truth?",
    chapter=7,
    level="advanced",
    minutes=7,
    tags=["perception", "precision", "multimodal"],
    family="hmm",
    equations=["precision", "filtering", "vfe"],
    spec=[
        Dial(
            "zeta",
            "True precision of the barometer",
            0.1,
            0.03,
            3.0,
            log=True,
            quantity="precision",
        ),
        Dial("window", "Reliability of the window", 0.8, 0.5, 0.95, quantity="likelihood"),
        Dial("persistence", "Chance that the weather stays", 0.8, 0.5, 0.95),
        Fixed("days", "Days", 60),
        Fixed("homes", "Homes", 100),
    ],
    presets=[
        Preset("sound", "As good as it claims", {"zeta": 1.0}),
        Preset("alone", "No other clue", {"window": 0.5, "persistence": 0.5}),
    ],
    prediction=Prediction(
        ask="The window is boarded up, and each day's weather is a fresh coin flip. The barometer "
        "is still nearly useless. Does the agent find that out in 60 days?",
        options=["Yes, about as fast", "Yes, but more slowly", "No, it learns nothing at all"],
        preset="alone",
        answer=lambda v: int(v.estimate > 0.25) + int(abs(v.estimate - v.first_estimate) < 1e-6),
        because="""
            Its estimate stays at {{ estimate:.2f }}, where it began. If the weather is a coin flip,
            then a perfect barometer reads like a coin flip, and so does a broken one. A sense can
            be judged only against something else that the agent knows.
        """,
    ),
    claims=[
        Law(
            "In total, the inferring agent is at most ln 12 nats more surprised than the best of "
            "twelve agents that each assume one precision.",
            lambda v, s: -1e-9 <= v.regret <= np.log(12) + 1e-9,
        ),
        Finding(
            "Inferring the precision gives clearly better beliefs than trusting the claim.",
            lambda v, s: v.loss[1] < v.loss[0] - 0.05,
            fails_at="sound",
        ),
    ],
    explain=Explanations(
        kid="""
            A friend tells you every morning whether it is raining. You can also peek through a
            foggy window. Neither is always right, and nobody ever tells you the real answer.

            But your friend disagrees with the window about half the time, and changes her story far
            more often than the weather changes. After a few weeks you stop listening to her.
        """,
        real_world="""
            Your balance relies on your eyes, your inner ears and your feet. On a soft mattress the
            feet become unreliable, and people shift their trust to the other two senses.

            In active inference, attention is modelled in this way: to attend to a sense is to infer
            that its precision is high.
        """,
        equation="""
            A [[precision]] $\\zeta$ raises each column of the [[likelihood]] to a power. At
            $\\zeta = 1$ the barometer is right nine times in ten, and near 0 it reads at random.
            The inferring agent treats $\\zeta$ as a hidden factor, with twelve possible values.

            Its estimate starts at {{ first_estimate:.2f }} and ends at {{ estimate:.2f }}, averaged
            over the homes. The second figure scores each agent by its [[surprise]] at the true
            weather, which the agents themselves never see.
        """,
        derivation=r"""
            The precision does not change, so Bayes' rule applies to it as to any hidden state:

            $$
            P(\zeta \mid o_{1:t}) \propto P(\zeta)
            \prod_{\tau \le t} P(o_\tau \mid o_{1:\tau-1}, \zeta)
            $$

            Each factor of the product is how well an agent that assumed that $\zeta$ would have
            predicted the day's readings. A high $\zeta$ predicts that the barometer will agree with
            the window and with yesterday. Each disagreement therefore counts against it.

            The evidence for all the readings is the average of the twelve agents' evidences. An
            average of twelve positive numbers lies between the largest and a twelfth of the
            largest. Taking logs gives the bound of $\ln 12$ on the extra surprise.

            The book keeps a Gamma distribution over $\zeta$ and updates it by a gradient, which is
            an approximation. With a short list of values, the posterior is exact.
        """,
    ),
    things_to_try=[
        "Board up the window, but let the weather persist. What gives the barometer away now?",
        "Make the barometer as good as it claims. How much does the agent's doubt cost it?",
    ],
)


def home(settings: Settings) -> Model:
    """The barometer as it claims to be."""

    def right(chance: float) -> Array:
        return np.array([[chance, 1 - chance], [1 - chance, chance]])

    return Model(
        A=[right(0.9), right(settings.window)],
        B=[right(settings.persistence)],
        states={"weather": ["dry", "wet"]},
        outcomes={"barometer": ["fair", "rain"], "window": ["bright", "grey"]},
    )


def watch(model: Model, readings: Array) -> list[Belief]:
    """The belief on each day, from `readings[day, modality]` or `[day, home, modality]`."""
    agent = Agent(model, batch=readings.shape[1] if readings.ndim == 3 else None)
    return [agent.perceive(seen) for seen in readings]


def run(settings: Settings, rng: np.random.Generator) -> Result:
    claimed = home(settings)
    real = claimed.with_precision(A={"barometer": settings.zeta})
    doubting = claimed.with_unknown_precision("barometer", PRECISIONS)
    weather = wander(real.D[0], real.B[0][..., 0], settings.days, settings.homes, rng).T
    readings = np.stack([sense(A, weather, rng) for A in real.A], axis=-1)

    one_home = watch(doubting, readings[:, 0])
    with untraced():
        each = [watch(model, readings) for model in (claimed, doubting, real)]
        assuming = watch(claimed.with_precision(A={"barometer": PRECISIONS}), readings[:, 0])
    regret = sum(x.free_energy for x in one_home) - np.min(sum(x.free_energy for x in assuming))
    wet = np.array([[belief["weather"][:, 1] for belief in days] for days in each])
    loss = -np.log(np.where(weather, wet, 1 - wet)).mean(axis=(1, 2))
    # The mean of ln ζ suits values that are spread evenly in their logs.
    logs = [belief["precision of barometer"] @ np.log(PRECISIONS) for belief in each[1]]
    estimates = np.exp([np.log(PRECISIONS).mean(), *np.mean(logs, axis=1)])

    course = Plot(
        "The estimate of the precision",
        f"It goes from {estimates[0]:.2f} to {estimates[-1]:.2f}, "
        f"and the truth is {settings.zeta:.2f}.",
        x=Axis("day"),
        y=Axis("precision of the barometer", (0.02, 4), log=True),
        layers=[
            Line("estimate", np.arange(settings.days + 1), estimates, "belief"),
            Rule("truth", y=settings.zeta, colour="truth"),
            Rule("as claimed", y=1),
        ],
    )
    scores = Bars(
        "Beliefs about the weather",
        "The agent that trusts the claim scores {:.2f} nats a day, the one that infers {:.2f}, and "
        "one that knows the precision {:.2f}.".format(*loss),
        categories=AGENTS,
        series=[Series("surprise at the true weather", loss, "surprise")],
        axis=Axis("nats a day (lower is better)"),
    )
    return Result(
        values={
            "first_estimate": estimates[0],
            "estimate": estimates[-1],
            "loss": loss,
            "regret": regret,
        },
        figures=[course, scores],
        labels=[Labels("agent", AGENTS, of="loss")],
    )
