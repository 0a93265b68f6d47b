"""Three competing populations take turns. Two observers, expecting opposite orders, look on."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, lotka_volterra, track
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Points
from cookbook.recipe import (
    Choice,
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
from cookbook.worlds.continuous import ContinuousWorld, generate

recipe = Recipe(
    title="Sequences from competition",
    question="How can smooth dynamics make a sequence, and an observer recognise it through noise?",
    chapter=8,
    level="advanced",
    minutes=7,
    tags=["continuous", "perception"],
    family="continuous",
    equations=[
        "lotka-volterra",
        "generalised-filtering",
        "laplace-free-energy",
        "state-space",
        "generalised-coordinates",
        "generalised-precision",
        "local-linearisation",
    ],
    spec=[
        Choice("order", "The true order", "A, B, C", ["A, B, C", "A, C, B"], quantity="truth"),
        Dial("noise", "Sensory noise", 0.4, 0.02, 0.8, 0.02, quantity="observation"),
        Dial("sensory", "Sensory precision", 3.0, 0.5, 10.0, quantity="precision", log=True),
        Fixed("arrivals", "Newcomers to each population", 0.002),
    ],
    presets=[
        Preset("reversed", "Reverse the world", {"order": "A, C, B"}),
        Preset("clear", "Almost no noise", {"noise": 0.02}),
    ],
    prediction=Prediction(
        ask="The world runs backwards, but the observer still expects A, B, C. Does it name the "
        "leader better than just picking the largest sample?",
        options=["Yes: any smoothing helps", "About as well", "No: it does worse"],
        preset="reversed",
        answer=lambda v: np.digitize(v.raw_accuracy - v.accuracy, [-0.05, 0.05]),
        because="""
            It is right {{ accuracy:.0% }} of the time, against {{ raw_accuracy:.0% }} for the raw
            samples. It keeps seeing the successor that it expects. Its higher
            [[free_energy|free energy]] gives the mistake away.
        """,
    ),
    claims=[
        Law(
            "The lead passes round in a fixed order, with no clock or counter.",
            lambda v, s: s.order.replace(", ", "") in v.leaders,
        ),
        Finding(
            "Expecting A, B, C gives the lower free energy.",
            lambda v, s: v.free_energy[0] < v.free_energy[1],
            fails_at="reversed",
        ),
        Finding(
            "That observer names the leader more often than the largest sample does.",
            lambda v, s: v.accuracy > v.raw_accuracy + 0.05,
            fails_at="clear",
        ),
    ],
    explain=Explanations(
        kid="""
            Imagine a playground where everybody plays rock. Soon the few who play paper keep
            winning, and everybody copies them. Then scissors takes over. Then rock again. Nobody
            is calling out the turns: each winner makes things easy for the next.

            If you know the rule, you can follow the game even through a steamed-up window. When
            rock starts to fade, you already know who to look for.
        """,
        real_world="""
            Male side-blotched lizards come in three throat colours, each with a mating strategy
            that beats one of the others, and the commonest colour changes every few years.

            Groups of neurons that inhibit each other unevenly can pass activity along in the same
            way, which is one account of how a brain steps through the strokes of a letter or the
            sounds of a word. A listener with the same circuit can use it to follow a speaker in a
            noisy room.
        """,
        equation=r"""
            In $\dot x=x\circ(v+Ax)$ every growth rate is 1. Each population holds itself back by 1,
            its successor by only 0.4, and the other by 2. Transposing $A$ reverses the order.

            Two observers filter the same samples, one with each matrix as its flow. They differ in
            nothing else, so their mean [[free_energy|free energies]] show which fits better:
            {{ free_energy[0]:.2f }} for A, B, C and {{ free_energy[1]:.2f }} for A, C, B. Their
            beliefs are about logarithms, which keeps every population above zero.
        """,
        derivation=r"""
            Suppose that A rules, so $x\approx(1,0,0)$. A rare population $i$ then grows at the rate

            $$
            \frac{\dot x_i}{x_i}=1+A_{i1}
            $$

            For B this is $1-0.4=0.6$, and for C it is $1-2=-1$. So A's reign is a saddle with a
            single way out, towards B. By symmetry B leads to C, and C to A.

            A population falls faster than it rises, so each turn would start from a lower ebb and
            last longer than the one before. A trickle of newcomers sets a floor, and with it a
            steady beat.
        """,
    ),
    things_to_try=[
        "Raise the noise until you cannot see the sequence in the samples. Can the observer?",
        "Reverse the world, then raise the sensory [[precision]]. Can the data overrule the model?",
    ],
)

# What the column's population does to the row's growth, for the order A, B, C.
FORWARDS = -np.array([[1.0, 2.0, 0.4], [0.4, 1.0, 2.0], [2.0, 0.4, 1.0]])
INTERACTIONS = {"A, B, C": FORWARDS, "A, C, B": FORWARDS.T}
STEPS, DT, RECORDINGS = 200, 0.4, 4


def log_flow(log_x: Array, interaction: Array, arrivals: float) -> Array:
    """The Lotka-Volterra flow, for the logarithms of the populations."""
    x = np.exp(log_x)
    return (lotka_volterra(x, 1.0, interaction) + arrivals) / x


def two_observers(settings: Settings) -> ContinuousModel:
    """The model, for a batch of [observer, recording]. Neither knows who leads at first."""
    expected = np.array(list(INTERACTIONS.values()))[:, None]
    level = Level(
        f=lambda x, v: log_flow(x, expected, settings.arrivals),
        g=lambda x, v: np.exp(x),
        x=np.log([0.3, 0.3, 0.3]),
        g_precision=settings.sensory,
        f_precision=30,
        vectorised=True,
    )
    return ContinuousModel(level, orders=2, smoothness=0.1, batch=[2, RECORDINGS])


def populations(settings: Settings) -> ContinuousWorld:
    """The world, in which A leads at first."""
    return ContinuousWorld(
        f=lambda x, u: log_flow(x, INTERACTIONS[settings.order], settings.arrivals),
        g=lambda x, u: np.exp(x),
        x=np.log([0.9, 0.02, 0.02]),
        vectorised=True,
    )


def beliefs_figure(
    time: Array, truth: Array, y: Array, belief: Array, accuracy: float, raw: float
) -> Plot:
    """One recording. The two scores are over all the recordings."""
    return Plot(
        "What the A, B, C observer believes",
        f"Over {RECORDINGS} recordings like this one, it names the true leader {accuracy:.0%} of "
        f"the time. The largest dot is right {raw:.0%} of the time.",
        x=Axis("time"),
        y=Axis("population (thin line: the truth)"),
        layers=[
            layer
            for i, name in enumerate("ABC")
            for layer in (
                Points(name, time, y[:, i], i, size=2.5),
                Line(name, time, truth[:, i], i, faint=True),
                Line(name, time, belief[:, i], i),
            )
        ],
    )


def order_figure(time: Array, F: Array) -> Plot:
    """`F[time, observer]` is the free energy."""
    forwards, backwards = F.mean(axis=0)
    return Plot(
        "Which order is it?",
        f"Free energy averages {forwards:.2f} for the observer that expects A, B, C, "
        f"and {backwards:.2f} for the one that expects A, C, B. Lower is better.",
        x=Axis("time"),
        y=Axis("free energy so far"),
        layers=[
            Line(f"expects {name}", time, DT * F[:, i].cumsum(), ["free_energy", "prior"][i])
            for i, name in enumerate(INTERACTIONS)
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = two_observers(settings)
    history = generate(populations(settings), STEPS, DT, rng)
    truth, time = history.y[..., 0], history.time
    y = rng.normal(truth[:, None], settings.noise, (STEPS, RECORDINGS, 3))

    seen = track(model, y, DT, scheme="flow")

    belief, F = np.exp(seen.mean("x1")[:, 0]), seen.free_energy.mean(axis=2)
    leader = truth.argmax(axis=1)
    accuracy, raw = ((guess.argmax(axis=2) == leader[:, None])[25:].mean() for guess in (belief, y))
    return Result(
        values={
            "leaders": "".join("ABC"[i] for i in leader[np.diff(leader, prepend=-1) != 0]),
            "accuracy": accuracy,
            "raw_accuracy": raw,
            "free_energy": F.mean(axis=0),
        },
        figures=[
            beliefs_figure(time, truth, y[:, 0], belief[:, 0], accuracy, raw),
            order_figure(time, F),
        ],
        labels=[Labels("order expected", INTERACTIONS, of="free_energy")],
    )
