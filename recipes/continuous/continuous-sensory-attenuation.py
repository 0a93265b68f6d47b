"""Two senses report that the hand is still. Only one of them drives the reflex."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, point_attractor
from cookbook.engine.probability import Array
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
    untraced,
)
from cookbook.worlds.continuous import ContinuousWorld, simulate

STEPS, SWEEP = 61, np.geomspace(0.1, 1000, 17)

recipe = Recipe(
    title="Turn down the senses to move",
    question="If your senses insist that you are still, how can you ever start to move?",
    chapter=8,
    level="advanced",
    minutes=7,
    tags=["continuous", "action", "precision", "neuroscience"],
    family="continuous",
    equations=[
        "reflex",
        "generalised-filtering",
        "point-attractor",
        "model-and-process",
        "generalised-coordinates",
        "generalised-precision",
        "laplace-free-energy",
        "local-linearisation",
    ],
    spec=[
        Dial("touch", "Precision of touch", 0.5, 0.1, 1000.0, quantity="precision", log=True),
        Dial(
            "stretch",
            "Precision of the reflex's sense",
            4.0,
            0.1,
            300.0,
            quantity="action",
            log=True,
        ),
        Fixed("alert", "Touch when not attenuated", 300.0),
        Fixed("duration", "Time allowed", 6.0),
    ],
    presets=[
        Preset("alert", "No attenuation", {"touch": 300.0}),
        Preset("keen", "Turn both up", {"touch": 300.0, "stretch": 300.0}),
        Preset("numb", "Turn both down", {"touch": 0.1, "stretch": 0.1}),
    ],
    prediction=Prediction(
        ask="Precise touch freezes the hand. Make the reflex's sense just as precise. What then?",
        options=["It moves", "It is frozen even harder"],
        preset="keen",
        answer=lambda v: v.reached < 0.5,
        because="""
            It covers {{ reached:.0% }} of the way, and so even overshoots. Errors in the reflex's
            sense are removed by moving, so their [[precision]] drives the hand. It is only a sense
            that action does *not* answer that has to be turned down.
        """,
    ),
    claims=[
        Law(
            "The more precise touch is, the less the hand has moved by time 1.",
            lambda v, s: all(np.diff(v.start_by_touch) < 0),
        ),
        Finding(
            "The hand gets over 80% of the way to its target.",
            lambda v, s: v.reached > 0.8,
            fails_at="alert",
        ),
        Finding(
            "Its twin, whose touch is not attenuated, gets under a third of the way.",
            lambda v, s: v.twin_reached < 1 / 3,
            fails_at="keen",
        ),
    ],
    explain=Explanations(
        kid="""
            To lift your arm, your brain first tells itself a small fib: "my arm is going up". Then
            the muscles make it true. But your skin is a tell-tale. "No it isn't! I can feel it
            lying on the table!" If the brain listens, it drops the fib and nothing happens.

            So for a moment it stops listening to the skin. That may be why you can't tickle
            yourself: while you are the one moving, your skin is turned down.
        """,
        real_world="""
            A touch feels weaker when you make it yourself. Ask two people to take turns pressing
            on each other's finger exactly as hard as they were pressed, and the force climbs with
            every turn.

            Active inference says that this dulling is the price of moving at all. It has been
            proposed that a failure of it contributes to the difficulty of starting a movement in
            Parkinson's disease. That is a hypothesis; the frozen twin here shows only its logic.
        """,
        equation=r"""
            Muscle stretch $s$ and touch $t$ both report the hand's motion. Both correct the
            [[belief]], but only stretch drives [[action]]:

            $$
            \dot\mu'=\Pi_s\varepsilon_s'+\Pi_t\varepsilon_t'-\Pi_x\varepsilon_x+\dots,\qquad
            \q{action}{\dot u}=-\Pi_s\varepsilon_s'
            $$

            Precise touch pins the belief to the hand as it is, so that no [[error]] is left for the
            reflex. With touch at {{ touch:.1f }} the hand covers {{ reached:.0% }} of the distance;
            at {{ alert:.0f }} it covers {{ twin_reached:.0% }}. More than 100% is an overshoot:
            time runs out before the hand swings back.
        """,
        derivation=r"""
            Let $\delta=\mu'-y'$ be how much faster the hand is believed to move than it does, and
            $P$ the model's pull on $\mu'$ towards the target. Then
            $\dot\mu'=P-(\Pi_s+\Pi_t)\,\delta$, and the reflex gives $\dot y'=\dot u=\Pi_s\,\delta$.
            Subtracting,

            $$
            \dot\delta=P-(2\Pi_s+\Pi_t)\,\delta
            $$

            With precise senses $\delta$ settles at once, which leaves

            $$
            \q{action}{\dot u}=\frac{\Pi_s}{2\Pi_s+\Pi_t}\,P
            $$

            The hand's acceleration goes with the reflex's *share* of the precision. $\Pi_t$ is only
            in the denominator, so it acts like extra mass. $\Pi_s$ is in both, so raising it never
            freezes the hand.
        """,
    ),
    things_to_try=[
        "Raise touch until the hand gets only half-way. Then double both precisions.",
        "Turn both senses down. Why is that no way to move either?",
    ],
)


def two_senses(stretch: Array, touch: Array) -> ContinuousModel:
    """The model, for each pair of precisions: the hand is pulled from 0 towards 1."""
    precisions = np.column_stack(np.broadcast_arrays(stretch, touch))
    level = Level(
        g=[[1], [1]],
        f=lambda x, v: point_attractor(x, np.ones(1)),
        f_jacobian=[[-1]],
        x=0,
        g_precision=precisions,
        vectorised=True,
    )
    return ContinuousModel(level, orders=2, smoothness=0.5**0.5, batch=[len(precisions)])


def reach(model: ContinuousModel, duration: float) -> Array:
    """The hand's position, `[time, pair of precisions]`."""
    world = ContinuousWorld(f=[[0, 1]], g=[[1, 0], [1, 0]], x=0, u=0, batch=model.batch)
    arcs = [[[0], [1]], [[0], [0]]]  # action answers the velocity of stretch, and not touch
    return simulate(model, world, STEPS, duration / (STEPS - 1), sensitivity=arcs)[1].x[..., 0]


def hands_figure(hands: Array, duration: float) -> Plot:
    time, hands = np.linspace(0, duration, STEPS)[::2], hands[::2]
    return Plot(
        "Two hands with one intention",
        f"Your hand covers {hands[-1, 0]:.0%} of the way, and its twin {hands[-1, 1]:.0%}."
        + (" More than 100% is an overshoot." if hands[-1].max() > 1.005 else ""),
        x=Axis("time", (0, duration)),
        y=Axis("share of the way", (0, 1.3), percent=True),
        layers=[
            Rule("target", y=1, colour="preference"),
            Line("your hand", time, hands[:, 0], "belief", grow=True),
            Line("unattenuated twin", time, hands[:, 1], "error", grow=True),
            Points("your hand", time[:, None], hands[:, :1], "belief", size=11),
            Points("unattenuated twin", time[:, None], hands[:, 1:], "error", size=11),
        ],
        frames=[f"time {now:.1f}" for now in time],
    )


def sweep_figure(settings: Settings, reached: float, by_touch: Array, by_stretch: Array) -> Plot:
    return Plot(
        "The reach, as each precision rises",
        f"Raising touch takes the reach from {by_touch[0]:.0%} to {by_touch[-1]:.0%}; "
        f"the reflex's sense takes it from {by_stretch[0]:.0%} to {by_stretch[-1]:.0%}.",
        x=Axis("precision, with the other at your setting", log=True),
        y=Axis("share of the way at the end", (0, 1.3), percent=True),
        layers=[
            Line("touch", SWEEP, by_touch, "precision"),
            Line("the reflex's sense", SWEEP, by_stretch, "action"),
            Points("your settings", [settings.touch, settings.stretch], [reached] * 2, "belief"),
        ],
    )


def run(settings: Settings) -> Result:
    stretch, touch, duration = np.array(settings.stretch), settings.touch, settings.duration

    hands = reach(two_senses(stretch, np.array([touch, settings.alert])), duration)
    with untraced():
        start_by_touch, by_touch = reach(two_senses(stretch, SWEEP), duration)[[10, -1]]
        by_stretch = reach(two_senses(SWEEP, np.array(touch)), duration)[-1]

    return Result(
        values={
            "reached": hands[-1, 0],
            "twin_reached": hands[-1, 1],
            "start_by_touch": start_by_touch,
        },
        figures=[
            hands_figure(hands, duration),
            sweep_figure(settings, hands[-1, 0], by_touch, by_stretch),
        ],
        labels=[Labels("precision of touch", SWEEP.round(2), of="start_by_touch")],
    )
