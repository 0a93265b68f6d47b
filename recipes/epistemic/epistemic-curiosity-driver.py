"""Guess a number: an agent with no preferences invents binary search."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Axis, Heatmap, Line, Plot, Points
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
from cookbook.worlds import Run, Scenario, World

NUMBERS = np.arange(1, 17)

recipe = Recipe(
    title="Curiosity alone",
    question="What does an agent do if it wants nothing at all?",
    chapter=7,
    level="beginner",
    minutes=6,
    tags=["planning", "epistemic"],
    family="efe",
    equations=["information-gain", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("honesty", "Chance that an answer is true", 0.95, 0.0, 1.0, quantity="likelihood"),
        Dial("secret", "The secret number", 11, 1, 16, 1, "truth"),
        Dial("questions", "Questions", 6, 1, 12, 1),
        Fixed("players", "Games behind each average", 100),
    ],
    presets=[
        Preset("honest", "Always the truth", {"honesty": 1.0}),
        Preset("liar", "A known liar", {"honesty": 0.0}),
        Preset("coin", "Answers by coin toss", {"honesty": 0.5}),
    ],
    prediction=Prediction(
        ask="Every answer is a lie, and the agent knows it. How sure is it after six questions?",
        options=["No surer than before", "Somewhat surer", "Certain of the number"],
        preset="liar",
        answer=lambda v: int(v.curious_doubt < 2.7) + int(v.curious_doubt < 1e-9),
        because="""
            Someone who always lies is a perfect source: swap yes for no. Each answer still carries
            {{ first_gain:.2f }} nats, and four of them pin down one number in sixteen. What
            destroys [[information_gain|information]] is randomness.
        """,
    ),
    claims=[
        Law(
            "The first question gains ln 2, less the entropy of the "
            "lying: the most that any could.",
            lambda v, s: np.isclose(v.first_gain, np.log(2) - entropy([s.honesty, 1 - s.honesty])),
        ),
        Finding(
            "Curious players end with at least 0.5 nats less doubt than random ones.",
            lambda v, s: v.curious_doubt < v.random_doubt - 0.5,
            fails_at="coin",
        ),
        Finding(
            "Every curious player opens by splitting the numbers in half.",
            lambda v, s: v.share_halving == 1,
            fails_at="coin",
        ),
    ],
    explain=Explanations(
        kid="""
            I'm thinking of a number from 1 to 16. You could ask "is it more than 15?", but you can
            already guess that I'll say no, so that is a dull question. "Is it more than 8?" is
            exciting, because you have no idea what I'll say.

            This player gets no prize for winning. It just keeps asking whichever question it can
            least guess the answer to. That turns out to be the champion's trick: chop what is left
            in half, every time.
        """,
        real_world="""
            A programmer hunting for the commit that broke a build tests the one in the middle of
            the history. A hearing test plays the next tone near the volume at which you are as
            likely to miss it as to hear it.

            Patients, unlike builds, sometimes press the button by mistake. A method that keeps a
            whole [[belief]] recovers from that, where plain halving would throw the right answer
            away for good.
        """,
        equation=r"""
            [[preference|Preferences]] are flat, so [[pragmatic_value]] is the same for all fifteen
            questions, and the lowest $G$ belongs to the highest [[information_gain]]. For the first
            question that is {{ first_gain:.2f }} nats, out of the 2.77 that sixteen numbers hold.

            The random players have $\gamma = 0$. They use Bayes' rule just as well, and differ only
            in what they ask. They end with {{ random_doubt:.2f }} nats of doubt, against
            {{ curious_doubt:.2f }}.
        """,
        derivation=r"""
            Let $m$ be the belief that the number lies above the threshold, and $r$ the chance of a
            true answer. The agent expects "yes" with probability $y = mr + (1 - m)(1 - r)$. With
            $h$ for the entropy of a two-way split,

            $$
            \q{information_gain}{I} = h(y) - \q{ambiguity}{h(r)}
            $$

            The second term is the same for every question. The first peaks at $y = 1/2$, which
            needs $m = 1/2$: ask at the median. No question can gain more than $\ln 2 - h(r)$, so on
            average doubt cannot fall faster than the straight line in the second figure.
        """,
    ),
    things_to_try=[
        "Make every answer true, and follow the halving. What does the agent ask once it knows?",
        (
            "Lower the honesty to 0.8 and try a few seeds. Find a lie, "
            "and watch the [[belief]] recover."
        ),
        "Compare an honesty of 0.3 with 0.7. Why is the first [[information_gain|gain]] the same?",
    ],
)


def guessing_game(honesty: float) -> Model:
    """Sixteen numbers, fifteen questions, and no preferences."""
    above = np.arange(16)[:, None] < NUMBERS  # [question, number]; question 0 is the silence before
    yes = np.where(above, honesty, 1 - honesty)
    questions = ["none yet", *(f"above {n}?" for n in NUMBERS[:-1])]
    return Model(
        A=[[1 - yes, yes]],
        B=[np.eye(16)[:, None, 1:].repeat(16, axis=1), None],
        D=[np.eye(16)[0], None],
        states={"question": questions, "number": [str(n) for n in NUMBERS]},
        outcomes={"answer": ["no", "yes"]},
        actions={"question": questions[1:]},
    )


def many_games(scenario: Scenario, players: int) -> tuple[Run, Run]:
    """Curious players, and players who ask at random. Each has a secret of its own to find."""
    with untraced():
        crowd = scenario.replace(world=None, batch=players)
        return crowd.run(), crowd.replace(gamma=0).run()


def plot_game(game: Run, secret: int) -> Heatmap:
    belief, cuts = game.marginals[1], game.actions[:, 0] + 0.5
    return Heatmap(
        "One game",
        f"The agent ends with a belief of {belief[-1, secret - 1]:.1%} in the secret, {secret}.",
        values=belief,
        label="belief",
        rows=[str(n) for n in range(len(belief))],
        columns=[str(n) for n in NUMBERS],
        row_title="answers heard",
        column_title="number",
        limits=(0, 0.5),
        layers=[Points("where it cuts next", cuts, np.arange(len(cuts)), "observation", size=10)],
    )


def plot_doubt(curious: Array, random: Array, gain: float) -> Plot:
    asked = np.arange(len(curious))
    return Plot(
        "Doubt, averaged over many games",
        f"Of the first {curious[0]:.2f} nats, curiosity leaves {curious[-1]:.2f}, "
        f"and random questions leave {random[-1]:.2f}.",
        x=Axis("answers heard"),
        y=Axis("entropy of the belief (nats)", (0, 3)),
        layers=[
            Line("curious", asked, curious, "information_gain", dots=True),
            Line("random", asked, random, 1, dots=True),
            Line("fastest possible", asked, np.maximum(np.log(16) - gain * asked, 0), "reference"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = guessing_game(settings.honesty)
    world = World(model, start={"number": settings.secret - 1})
    scenario = Scenario(model, world, steps=settings.questions, seed=int(rng.integers(2**31)))
    game = scenario.run()
    gain = game.plans[0].information_gain.max()

    curious, random = many_games(scenario, settings.players)
    doubt = [entropy(players.marginals[1]).mean(axis=1) for players in (curious, random)]
    return Result(
        values={
            "first_gain": gain,
            "curious_doubt": doubt[0][-1],
            "random_doubt": doubt[1][-1],
            "share_halving": np.mean(curious.actions[0, :, 0] == 7),
        },
        figures=[plot_game(game, settings.secret), plot_doubt(doubt[0], doubt[1], gain)],
        scenario=scenario,
    )
