"""Perception as descent: lower the free energy, and the posterior is where you stop."""

import numpy as np

from cookbook.engine import bayes
from cookbook.engine.probability import Array, kl_divergence, softmax
from cookbook.figures import Axis, Band, Bars, Line, Plot, Rule, Series
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    untraced,
)

ROOMS = np.arange(1, 8)

recipe = Recipe(
    title="Sliding down to the posterior",
    question="Can you find the posterior by rolling downhill, and how far down does the hill go?",
    chapter=3,
    level="intermediate",
    minutes=6,
    tags=["free-energy", "surprise"],
    family="vfe",
    equations=["surprise-bound", "vfe", "jensen-bound", "state-update", "surprise", "bayes"],
    spec=[
        Dial("heard", "Room that the miaow comes from", 5, 1, 7, step=1, quantity="observation"),
        Dial("rate", "Size of each step", 0.2, 0.05, 2.2, step=0.05),
        Dial("steps", "Steps", 20, 1, 40, step=1),
    ],
    presets=[
        Preset("odd", "A miaow from room 7", {"heard": 7}),
        Preset("leap", "One leap", {"rate": 1.0, "steps": 1}),
        Preset("wild", "Steps too large", {"rate": 2.1}),
    ],
    prediction=Prediction(
        ask="The miaow now comes from room 7, where the cat hardly ever goes. "
        "Where does free energy settle?",
        options=["Lower than before", "At the same level: the belief adapts", "Higher than before"],
        preset="odd",
        answer=lambda v: 1 + np.sign(round(v.F - v.surprise_by_room[4], 1)),
        because="""
            The belief adapts as well as any could, and [[free_energy]] still stops at {{ F:.2f }}
            nats, where before it reached {{ surprise_by_room[4]:.2f }}. The floor is the
            [[surprise]], and no change of mind makes a rare sound common.
        """,
    ),
    claims=[
        Law(
            "Free energy is never below the surprise.",
            lambda v, s: v.lowest_F >= v.surprise - 1e-9,
        ),
        Law(
            "The gap between them is the belief's divergence from the posterior.",
            lambda v, s: np.isclose(v.F - v.surprise, kl_divergence(v.belief, v.posterior)),
        ),
        Finding(
            "Descent closes the gap to under 0.01 nats, and so finds the posterior.",
            lambda v, s: v.gap < 0.01,
            fails_at="wild",
        ),
    ],
    explain=Explanations(
        kid="""
            You are on a hillside in thick fog, and you want the lake at the bottom. You can't see
            it. But your feet can feel which way is down, so you take a step that way, and feel
            again. Sooner or later, splash.

            Guessing can work like that. You hear the cat, and your first guess about where she is
            fits badly. Nudge the guess so that it fits a little better, and nudge again. When no
            nudge helps, you have the best guess there is. Just don't take giant leaps, or you will
            jump right over the lake and land higher up the other side.
        """,
        real_world="""
            With seven rooms, Bayes' rule is one short sum. A program that sorts a million articles
            into topics would need a sum over every way to assign a topic to every word, which no
            computer will finish. Such programs choose a simple kind of belief, and improve it step
            by step against free energy.

            Active inference proposes that brains do likewise: the settling of neural activity after
            a sound or a glance is this descent.
        """,
        equation=r"""
            $$
            \q{free_energy}{F} = \q{surprise}{-\ln P(y)}
            + \q{divergence}{D_{KL}[Q(x) \,\Vert\, P(x \mid y)]}
            $$

            The state $x$ is the cat's room, and $y$ is where her miaow seems to come from. The
            [[belief]] $Q$ starts at the prior, with $F$ = {{ first_F:.2f }}. It cannot touch the
            [[surprise]], {{ surprise:.2f }}, so every change in $F$ is a change in the
            [[divergence]], which ends at {{ gap:.4f }}.

            The steps use only the prior times the likelihood. The posterior and the surprise are
            drawn so that you can check the result.
        """,
        derivation=r"""
            The gap is never negative, because $\ln z \le z - 1$:

            $$
            -D_{KL} = \sum_x Q(x) \ln\frac{P(x \mid y)}{Q(x)}
            \le \sum_x \big(P(x \mid y) - Q(x)\big) = 0
            $$

            To go downhill, differentiate:
            $\partial F / \partial Q(x) = \ln Q(x) - \ln P(y, x) + 1$. Move the log belief against
            this slope by a step $\eta$, and normalise, which removes any constant:

            $$
            \ln Q \leftarrow \ln Q + \eta\,\big(\ln P(y, x) - \ln Q\big)
            $$

            This is [4.13](equation:state-update) for a single moment. Each step multiplies the
            error in the log odds between any two rooms by $1 - \eta$. So $\eta = 1$ arrives at
            once, and the error dies away only if $\eta$ is between 0 and 2.
        """,
    ),
    things_to_try=[
        "Set the step to 1.8, and play the bars. How does the belief approach the posterior?",
        "Set it to exactly 2. Why does the belief neither settle nor run away?",
        "Find the miaow with the lowest floor. How might an agent arrange to hear that one?",
    ],
)


def house() -> tuple[Array, Array]:
    """The model: a prior in which the cat likes room 2, and A[heard, room].

    Her miaow seems to come from near where she is.
    """
    return softmax(-0.7 * np.abs(ROOMS - 2)), softmax(-((ROOMS[:, None] - ROOMS) ** 2) / 2, axis=0)


def descent_figure(F: Array, surprise: float) -> Plot:
    steps = np.arange(len(F))
    return Plot(
        "Free energy, and its floor",
        f"Free energy goes from {F[0]:.2f} to {F[-1]:.2f} nats; the surprise is {surprise:.2f}.",
        x=Axis("step"),
        y=Axis("nats", (0, np.ceil(F.max() + 0.2))),
        layers=[
            Band("divergence", steps, np.full_like(F, surprise), F, "divergence"),
            Line("free energy", steps, F, "free_energy", dots=True),
            Rule("surprise", y=surprise, colour="surprise"),
        ],
    )


def rooms_figure(beliefs: Array, posterior: Array) -> Bars:
    return Bars(
        "Which room is the cat in?",
        f"In its worst room, the belief ends {100 * np.abs(beliefs[-1] - posterior).max():.1f} "
        "percentage points from the posterior.",
        categories=[str(room) for room in ROOMS],
        series=[
            Series("belief", beliefs, "belief"),
            Series("exact posterior", posterior, "reference"),
        ],
        axis=Axis("probability", percent=True),
        frames=[f"step {step}" for step in range(len(beliefs))],
    )


def run(settings: Settings) -> Result:
    prior, A = house()
    likelihood = A[settings.heard - 1]

    path = bayes.descend(prior, prior, likelihood, rate=settings.rate, steps=settings.steps)

    with untraced():  # the exact answers, which the descent never uses
        posterior = bayes.posterior(prior, likelihood)
        surprise_by_room = bayes.surprise(prior, A)

    F, surprise = path.terms.F, surprise_by_room[settings.heard - 1]
    return Result(
        values={
            "F": F[-1],
            "surprise": surprise,
            "gap": max(F[-1] - surprise, 0.0),
            "first_F": F[0],
            "lowest_F": F.min(),
            "belief": path.beliefs[-1],
            "posterior": posterior,
            "surprise_by_room": surprise_by_room,
        },
        figures=[descent_figure(F, surprise), rooms_figure(path.beliefs, posterior)],
        labels=[Labels("room", ROOMS, of="belief, posterior, surprise_by_room")],
    )
