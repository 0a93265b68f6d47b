"""Two senses report that the hand is still. Only one of them drives the reflex."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level
from cookbook.engine.continuous.flows import point_attractor
from cookbook.engine.probability import Array
from cookbook.engine.trace import untraced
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
from cookbook.worlds.continuous import ContinuousWorld, simulate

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


def run(settings: Settings) -> Result:
    steps = 61

    def reach(stretch: Array, touch: Array) -> Array:
        """The hand's position, `[time, pair of precisions]`, on its way from 0 to 1."""
        level = Level(
            g=[[1], [1]],
            f=lambda x, v: point_attractor(x, np.ones(1)),
            f_jacobian=[[-1]],
            x=0,
            g_precision=np.column_stack(np.broadcast_arrays(stretch, touch)),
            vectorised=True,
        )
        batch = [max(stretch.size, touch.size)]
        model = ContinuousModel(level, orders=2, smoothness=0.5**0.5, batch=batch)
        world = ContinuousWorld(f=[[0, 1]], g=[[1, 0], [1, 0]], x=0, u=0, batch=batch)
        arcs = [[[0], [1]], [[0], [0]]]  # action answers the velocity of stretch, and not touch
        dt = settings.duration / (steps - 1)
        return simulate(model, world, steps, dt, sensitivity=arcs)[1].x[..., 0]

    stretch, sweep = np.array(settings.stretch), np.geomspace(0.1, 1000, 17)
    hands = reach(stretch, np.array([settings.touch, settings.alert]))
    with untraced():
        start_by_touch, by_touch = reach(stretch, sweep)[[10, -1]]
        by_stretch = reach(sweep, np.array(settings.touch))[-1]

    time, hands = np.linspace(0, settings.duration, steps)[::2], hands[::2]
    return Result(
        values={
            "reached": hands[-1, 0],
            "twin_reached": hands[-1, 1],
            "start_by_touch": start_by_touch,
        },
        figures=[
            Plot(
                "Two hands with one intention",
                f"Your hand covers {hands[-1, 0]:.0%} of the way, and its twin {hands[-1, 1]:.0%}.",
                x=Axis("time", (0, settings.duration)),
                y=Axis("share of the way", (0, 1.3), percent=True),
                layers=[
                    Rule("target", y=1, colour="preference"),
                    Line("your hand", time, hands[:, 0], "belief", grow=True),
                    Line("unattenuated twin", time, hands[:, 1], "error", grow=True),
                    Points("your hand", time[:, None], hands[:, :1], "belief", size=11),
                    Points("unattenuated twin", time[:, None], hands[:, 1:], "error", size=11),
                ],
                frames=[f"time {now:.1f}" for now in time],
            ),
            Plot(
                "One precision brakes, one drives",
                f"Raising touch takes the reach from {by_touch[0]:.0%} to {by_touch[-1]:.0%}; "
                f"the reflex's sense takes it from {by_stretch[0]:.0%} to {by_stretch[-1]:.0%}.",
                x=Axis("precision, with the other at your setting", log=True),
                y=Axis("share of the way at the end", (0, 1.3), percent=True),
                layers=[
                    Line("touch", sweep, by_touch, "precision"),
                    Line("the reflex's sense", sweep, by_stretch, "action"),
                    Points(
                        "your settings",
                        [settings.touch, settings.stretch],
                        [hands[-1, 0]] * 2,
                        "belief",
                    ),
                ],
            ),
        ],
    )
