"""Three cups, a flickering light over one of them, and a hand."""

from itertools import product

import numpy as np

from cookbook import Model
from cookbook.engine.continuous import ContinuousModel, Level
from cookbook.engine.levels import UpperLevel
from cookbook.engine.probability import Array, log_softmax
from cookbook.figures import (
    Axis,
    Line,
    Plot,
    Points,
    Rule,
)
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
from cookbook.worlds.continuous import ContinuousWorld
from cookbook.worlds.hybrid import Epoch, simulate_hybrid

CUPS, WAIT = ["left", "middle", "right"], 3
# The three cups, and then the resting place.
AIMS = np.array([[-1.0, 1.5], [0.0, 1.8], [1.0, 1.5], [0.0, 0.0]])
STEPS, DT = 2, 0.8
SHARP = 50.0  # the precision of the prior that the discrete level sends down

recipe = Recipe(
    title="Choose, then reach",
    question="How does a choice among a few options become a smooth movement, and hear back "
    "from the senses?",
    chapter=8,
    level="advanced",
    minutes=10,
    tags=["hybrid", "action", "hierarchical"],
    family="hybrid",
    equations=[
        "hybrid-prior",
        "gaussian-reduction",
        "deep-temporal",
        "efe",
        "policy-posterior",
        "reflex",
        "generalised-filtering",
        "generalised-coordinates",
        "generalised-precision",
        "laplace-free-energy",
        "local-linearisation",
        "model-and-process",
    ],
    spec=[
        Dial(
            "flicker", "Flicker of the light (sd)", 0.9, 0.2, 4.0, step=0.1, quantity="observation"
        ),
        Dial(
            "penalty",
            "Cost of a wrong cup (prize: 1)",
            4.0,
            0.0,
            20.0,
            step=0.5,
            quantity="preference",
        ),
        Fixed("glimpses", "Glimpses in a trial", 16),
        Fixed("trials", "Trials", 30),
    ],
    presets=[
        Preset("reckless", "Nothing to lose", {"penalty": 0.0}),
        Preset("careful", "Much to lose", {"penalty": 20.0}),
        Preset("fog", "Thick fog", {"flicker": 4.0}),
    ],
    prediction=Prediction(
        ask="Take away the cost of a wrong cup, so that the hand sets off after one glimpse. "
        "Where do most reaches end?",
        options=["At the prize, some after a swerve", "Between the cups", "At any cup, by chance"],
        preset="reckless",
        answer=lambda v: 0 if v.success > 0.6 else 1 + int(v.at_a_cup > 0.6),
        because="""
            {{ success:.0% }} end at the prize, and {{ false_starts:.0% }} aimed at a wrong cup on
            the way. Moving does not stop the [[evidence]] from coming in, and the choice is made
            afresh after each glimpse. A change of mind simply moves the point that pulls the hand.
        """,
    ),
    claims=[
        Law(
            "Model reduction gives each cup the evidence that a model of that cup alone would.",
            lambda v, s: v.reduction_error < 0.02,
        ),
        Law(
            "The hand is sent to a cup only when the odds on it reach the cost of being wrong.",
            lambda v, s: v.least_belief_when_reaching >= s.penalty / (1 + s.penalty) - 1e-9,
        ),
        Finding(
            "At least two trials in three end at the prize.",
            lambda v, s: v.success >= 2 / 3,
            fails_at="fog",
        ),
        Finding(
            "On average, the hand waits for more than two glimpses before it moves.",
            lambda v, s: v.wait > 2,
            fails_at="reckless",
        ),
    ],
    explain=Explanations(
        kid="""
            A firefly is dancing above the cup that hides a sweet, but it wobbles so much that you
            can't tell which cup at first. Part of you thinks in boxes: left, middle or right? Part
            of you thinks in smooth swoops, because that is how arms move.

            The box part watches until it is sure enough, then says just one thing: "The hand
            belongs *there*." The swoopy part does the rest, and keeps sending news of the firefly.
            If the news changes, so does *there*, and your hand bends in mid-air.
        """,
        real_world="""
            Ask people to report which way a noisy cloud of dots is drifting by moving a handle to
            one of two targets. Now and then the hand sets off towards one and curves across to the
            other, and such changes of mind correct more errors than they cause. Deciding goes on
            after moving has begun.

            A warehouse robot is split in the same way: a planner picks one bin from a list, and a
            controller, which has never heard of bins, drives the gripper to a point.
        """,
        equation=r"""
            A discrete outcome $k$ is a pair: which cup has the prize, and where I aim. Its target
            $\eta_k$ is three numbers: where the light hovers, and the point that pulls the hand.
            The continuous level gets the average $\q{prediction}{\sum_k \mathbf o_k \eta_k}$ as its
            prior. It expects the hand to drift to that point, and a reflex makes it so.

            After each glimpse, model reduction turns its one posterior into [[evidence]] for all
            twelve outcomes. The discrete level updates, and picks the aim with the best
            [[pragmatic_value]]. Here it waited {{ wait:.1f }} glimpses on average, and
            {{ success:.0% }} of trials ended at the prize.
        """,
        derivation=r"""
            Swapping the prior on the light's position $v$ leaves the likelihood alone. So divide
            Bayes' rule under target $k$ by Bayes' rule under the averaged prior, and integrate:

            $$
            \q{evidence}{\frac{p(y \mid k)}{p(y)}}
            = \int \q{posterior}{p(v \mid y)}\, \frac{p(v \mid k)}{\q{prior}{p(v)}}\, dv
            $$

            All three densities on the right are Gaussian, and B.40 is this integral in closed form.
            The averaged prior is divided out, so the discrete level does not hear its own guess
            come back as news.

            For the choice, let $p$ be the belief in the best cup, and $c$ the cost of a wrong one.
            Reaching is worth $p - c\,(1 - p)$ and waiting is worth 0, so the hand goes when
            $p / (1 - p) > c$. The threshold of a decision is a ratio of preferences.
        """,
    ),
    things_to_try=[
        "Choose “Nothing to lose”, and play the first figure. Can you spot a change of mind?",
        "Raise the cost of a wrong cup. How much more waiting does it take to avoid false starts?",
        "In thick fog, why does no hand ever set out for the middle cup?",
    ],
)


def discrete_level(penalty: float) -> Model:
    """Its states are [prize, aim], and it can move its aim anywhere."""
    pair = np.eye(12).reshape(12, 3, 4)
    payoff = np.stack([np.eye(3, 4), 1 - np.eye(3, 4), np.zeros((3, 4))])  # win, lose, nothing
    payoff[:, :, WAIT] = [[0], [0], [1]]
    return Model(
        A=[pair, payoff],
        B=[None, np.eye(4)[:, None, :].repeat(4, axis=1)],
        D=[None, np.eye(4)[WAIT]],
        log_C=[None, [1, -penalty, 0]],
    )


def continuous_level(flicker: float, trials: int) -> ContinuousModel:
    """Each matrix acts on the hand (2), the point that pulls it (2) and the light (1)."""
    level = Level(
        g=np.eye(5)[[0, 1, 4]],
        f=0.6 * (np.eye(5)[2:4] - np.eye(5)[:2]),
        x=[0, 0],
        v=[0, 0, 0],
        g_precision=[4, 4, flicker**-2],
        f_precision=8,
    )
    return ContinuousModel(level, eta_precision=SHARP, orders=2, rate=20, batch=(trials,))


def play(settings: Settings, prize: Array, rng: np.random.Generator) -> list[Epoch]:
    """Join the levels, and run every trial at once. An epoch is one glimpse."""
    trials, discrete = len(prize), discrete_level(settings.penalty)
    chooser = UpperLevel(discrete, link=0, terms={"pragmatic_value": 1}, seed=rng, batch=trials)
    mover = continuous_level(settings.flicker, trials)
    targets = np.array([[*AIMS[aim], AIMS[cup, 0]] for cup, aim in product(range(3), range(4))])
    # In the world nothing pulls the hand: it moves only by action. The light is over the prize.
    world = ContinuousWorld(
        f=np.eye(5)[[3, 4, 2]] * [[1], [1], [0]],
        g=np.eye(3, 5),
        x=np.outer(AIMS[prize, 0], [0, 0, 1]),
        u=[0, 0],
        sensor_noise=[0.05, 0.05, settings.flicker],
        smoothness=100,  # each glimpse holds still while it lasts
        batch=(trials,),
    )
    return simulate_hybrid(
        chooser, targets, mover, world, epochs=settings.glimpses, steps=STEPS, dt=DT, rng=rng
    )


def reduction_error(epochs: list[Epoch], flicker: float) -> float:
    """How far model reduction is from each cup's own Gaussian likelihood for a glimpse."""
    seen = np.array([epoch.history.y[-1, :, 2, 0] for epoch in epochs])  # [glimpse, trial]
    direct = -((seen[..., None] - AIMS[:3, 0]) ** 2) / (flicker**2 + 1 / SHARP) / 2
    reduced = np.array([epoch.conclusion.log_evidence[:, WAIT::4] for epoch in epochs])
    return np.abs(log_softmax(reduced) - log_softmax(direct)).max()


def hands_figure(hand: Array, prize: Array, success: float, false_starts: float) -> Plot:
    paths = [
        Line("", hand[:, i, 0], hand[:, i, 1], int(cup), grow=True, faint=True)
        for i, cup in enumerate(prize)
    ]
    hands = [
        Points(f"prize {name}", hand[:, cup::3, 0], hand[:, cup::3, 1], cup, size=10)
        for cup, name in enumerate(CUPS)
    ]
    return Plot(
        "The continuous level: the hand",
        f"The hand ends at the prize on {success:.0%} of the {len(prize)} trials. "
        f"On {false_starts:.0%} of them, it aims at a wrong cup at some point.",
        x=Axis("across the table", (-1.6, 1.6)),
        y=Axis("", (-0.2, 2.3), ticks={}),
        layers=[Points("", AIMS[:3, 0], AIMS[:3, 1], "reference", size=34), *paths, *hands],
        equal=True,
        frames=[f"glimpse {t // STEPS + 1}, time {(t + 1) * DT:g}" for t in range(len(hand))],
    )


def beliefs_figure(beliefs: Array, prize: Array, wait: float, penalty: float) -> Plot:
    """`beliefs[glimpse, trial, cup]` is the discrete level's."""
    glimpse, enough = np.arange(len(beliefs) + 1), penalty / (1 + penalty)
    belief = np.insert(beliefs[:, range(len(prize)), prize], 0, 1 / 3, axis=0)
    return Plot(
        "The discrete level: which cup?",
        f"On average, the hand waits through {wait:.1f} of the {len(beliefs)} glimpses. "
        + (
            f"Reaching beats waiting at a belief of {enough:.0%}."
            if penalty
            else "Reaching always beats waiting."
        ),
        x=Axis("glimpses"),
        y=Axis("belief in the prize's cup", (0, 1), percent=True),
        layers=[
            *(Line("single trials", glimpse, one, "belief", faint=True) for one in belief.T[:12]),
            Line("average", glimpse, belief.mean(axis=1), "prediction"),
            Rule("sure enough to reach", y=enough),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    prize = np.arange(settings.trials) % 3

    epochs = play(settings, prize, rng)

    hand = np.concatenate([epoch.history.x[1:, :, :2] for epoch in epochs])  # [time, trial, 2]
    beliefs = np.array([epoch.conclusion.marginals[0] for epoch in epochs])
    aims = np.array([epoch.conclusion.action[:, 1] for epoch in epochs])  # [glimpse, trial]
    arrived = np.linalg.norm(hand[-1, :, None] - AIMS[:3], axis=-1) < 0.25
    success, reaching = arrived[range(len(prize)), prize].mean(), aims != WAIT
    wait = np.where(reaching.any(axis=0), reaching.argmax(axis=0) + 1, len(aims)).mean()
    false_starts = (reaching & (aims != prize)).any(axis=0).mean()
    return Result(
        values={
            "success": success,
            "at_a_cup": arrived.any(axis=-1).mean(),
            "wait": wait,
            "false_starts": false_starts,
            "least_belief_when_reaching": beliefs.max(axis=-1)[reaching].min(initial=1),
            "reduction_error": reduction_error(epochs, settings.flicker),
        },
        figures=[
            hands_figure(hand, prize, success, false_starts),
            beliefs_figure(beliefs, prize, wait, settings.penalty),
        ],
    )
