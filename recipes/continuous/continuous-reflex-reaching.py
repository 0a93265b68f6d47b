"""A hand that believes it is drawn to a target, in a world where nothing draws it."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, FlowRun, Level, point_attractor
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
)
from cookbook.worlds.continuous import ContinuousWorld, History, simulate

STEPS, DT = 241, 0.125

recipe = Recipe(
    title="Reaching by reflex",
    question="How does a false belief about your own hand turn into a movement?",
    chapter=8,
    level="intermediate",
    minutes=6,
    tags=["continuous", "action", "neuroscience", "generalised-coordinates"],
    family="continuous",
    equations=[
        "reflex",
        "point-attractor",
        "model-and-process",
        "generalised-filtering",
        "generalised-coordinates",
        "generalised-precision",
        "laplace-free-energy",
        "local-linearisation",
    ],
    spec=[
        Dial("arc", "Strength of the reflex", 1.0, 0.0, 3.0, 0.05, quantity="action"),
        Dial("current", "Sideways current", -0.25, -0.4, 0.4, quantity="truth"),
        Dial("sensory", "Sensory precision", 1.0, 0.3, 10.0, quantity="precision", log=True),
        Fixed("target", "Target", [1.0, 0.0]),
    ],
    presets=[
        Preset("cut", "Cut the reflex", {"arc": 0.0, "current": 0.0}),
        Preset("still", "Still water", {"current": 0.0}),
        Preset("strong", "A strong current", {"current": -0.4}),
    ],
    prediction=Prediction(
        ask="Still the water and cut the reflex, so that the hand cannot move. Where does the "
        "agent think its hand is?",
        options=["Where it really is", "Part of the way to the target", "At the target"],
        preset="cut",
        answer=lambda v: np.digitize(v.believed[0], [0.1, 0.9]),
        because="""
            It believes that the hand has gone {{ believed[0]:.0% }} of the way. The model says
            "at the target", the senses say "at the start", and with no action to settle it,
            perception has to split the difference.
        """,
    ),
    claims=[
        Law(
            "Only action and the current move the hand: the target exerts no force.",
            lambda v, s: np.allclose(v.hand, v.pushed),
        ),
        Finding("The hand ends at the target.", lambda v, s: v.miss < 0.02, fails_at="cut"),
        Finding(
            "Action ends up cancelling a current that the model knows nothing of.",
            lambda v, s: s.current != 0 and np.isclose(v.action[1], -s.current, rtol=0.05),
            fails_at="still",
        ),
    ],
    explain=Explanations(
        kid="""
            Pretend really hard that an invisible elastic band is pulling your hand towards a
            biscuit. Your arm reports back: "Wrong! I'm not moving."

            You could fix that by giving up the pretending. But your muscles have a different
            fix. Their one rule is "if the arm doesn't feel the way the brain expects, move it
            until it does". So your hand slides to the biscuit, and the pretending comes true.
        """,
        real_world="""
            Tap the tendon below the knee, and the leg kicks: a loop through the spinal cord
            shortens any muscle that is longer than expected. On this account the motor cortex
            uses that same loop, by sending down the lengths that it expects.

            That would explain how you can reach through flowing water, or in a heavy coat, without
            working out the forces. The brain says how the movement should feel, and the loop
            supplies whatever force it takes.
        """,
        equation=r"""
            The model's flow is $f=v-x$, a pull to the target. The world's is only $\dot x=u$ plus
            the current. [[action|Action]] sets the hand's velocity, so it answers the error in
            sensed velocity:

            $$
            \q{action}{\dot u}\propto-\q{precision}{\Pi}\,\q{error}{(y'-\mu')}
            $$

            The target appears nowhere in that rule. It acts only through the [[belief]] $\mu'$.
            The hand is {{ progress[0]:.2f }} of the way across at time 5 and {{ progress[1]:.2f }}
            at time 10, and ends {{ miss:.3f }} from the target.
        """,
        derivation=r"""
            Action can change $F$ only through the data, so
            $\dot u=-(\partial\tilde y/\partial u)^\top\tilde\Pi_y\tilde\varepsilon_y$. Here
            $\tilde y=(x,\,u+c)$ for a current $c$, and $\partial\tilde y/\partial u=(0,1)$.

            Now ask where everything can rest. The hand is still only if $u=-c$, so that $y'=0$.
            Action is steady only if $\mu'=y'=0$. The update of $\mu'$ is then zero only if the
            error on motion, $\mu'-(v-\mu)$, is zero, so $\mu=v$. And the update of $\mu$ is zero
            only if $y=\mu$. So the one resting place is $x=v$, whatever the current.
        """,
    ),
    things_to_try=[
        "Play the first figure. Which leads at the start, the [[belief]] or the hand?",
        "Weaken the reflex. Why does the hand overshoot more, not less?",
        "Turn the current up. Does it change how the hand moves *across*?",
    ],
)


def drawn_to(target: Array, sensory: float) -> ContinuousModel:
    """The model: the hand is pulled towards the target."""
    level = Level(
        g=np.eye(2),
        f=lambda x, v: point_attractor(x, target),
        f_jacobian=-np.eye(2),
        x=[0, 0],
        g_precision=sensory,
    )
    # This smoothness weights position and velocity equally.
    return ContinuousModel(level, orders=2, smoothness=0.5**0.5)


def reach(model: ContinuousModel, arc: float, current: Array) -> tuple[FlowRun, History]:
    """Let the agent act in a world where only action and the current move the hand."""
    # Each matrix multiplies (x, u): the hand moves at the action's velocity, and x is sensed.
    world = ContinuousWorld(f=np.eye(2, 4, k=2), g=np.eye(2, 4), x=[0, 0], u=[0, 0])
    arcs = np.zeros((2, 2, 2))  # [sense, order, action]
    arcs[:, 1, :] = arc * np.eye(2)
    return simulate(model, world, STEPS, DT, push=np.tile(current, (STEPS, 1)), sensitivity=arcs)


def table_figure(time: Array, hand: Array, belief: Array, target: Array) -> Plot:
    """The view widens if the current carries the hand away."""
    shown, side = np.r_[0:120:3, 120:STEPS:12], 1.05 * hand[:, 1]
    low, high = min(-0.55, side.min()), max(0.55, side.max())
    margin = 0.68 * (high - low - 1.1)
    return Plot(
        "The reach, from above",
        f"The hand ends {np.linalg.norm(hand[-1] - target):.3f} from the target.",
        x=Axis("across", (-0.1 - margin, 1.4 + margin)),
        y=Axis("sideways", (low, high)),
        layers=[
            Points("target", target[0], target[1], "preference", size=24),
            Line("hand", hand[shown, 0], hand[shown, 1], "truth", grow=True),
            Line("belief", belief[shown, 0], belief[shown, 1], "belief", grow=True),
            Points("belief", belief[shown, :1], belief[shown, 1:], "belief", size=11),
            Points("hand", hand[shown, :1], hand[shown, 1:], "truth", size=11),
        ],
        equal=True,
        frames=[f"time {now:.1f}" for now in time[shown]],
    )


def across_figure(time: Array, hand: Array, belief: Array, action: Array, target: Array) -> Plot:
    return Plot(
        "Belief, action and hand",
        f"Across the table, the belief ends at {belief[-1, 0]:.2f} "
        f"and the hand at {hand[-1, 0]:.2f}.",
        x=Axis("time"),
        y=Axis("across"),
        layers=[
            Rule("target", y=target[0], colour="preference"),
            Line("belief", time, belief[:, 0], "belief"),
            Line("hand", time, hand[:, 0], "truth"),
            Line("action", time, action[:, 0], "action"),
        ],
    )


def current_figure(time: Array, action: Array, current: float) -> Plot:
    return Plot(
        "Action against the current",
        f"The sideways action ends at {action[-1, 1]:.2f}, and the current is {current:.2f}.",
        x=Axis("time"),
        y=Axis("sideways velocity", (-0.5, 0.5)),
        layers=[
            Rule("current", y=current, colour="truth"),
            Line("action", time, action[:, 1], "action"),
            Line("their sum", time, action[:, 1] + current, "reference"),
        ],
    )


def run(settings: Settings) -> Result:
    target, current = np.array(settings.target), np.array([0, settings.current])
    model = drawn_to(target, settings.sensory)

    agent, history = reach(model, settings.arc, current)

    hand, belief, time = history.x, agent.mean("x1"), history.time
    return Result(
        values={
            "hand": hand[-1],
            "believed": belief[-1],
            "miss": np.linalg.norm(hand[-1] - target),
            "action": agent.action[-1],
            "progress": hand[[40, 80], 0],
            "pushed": np.trapezoid(agent.action + current, time, axis=0),
        },
        figures=[
            table_figure(time, hand, belief, target),
            across_figure(time, hand, belief, agent.action, target),
            current_figure(time, agent.action, settings.current),
        ],
        labels=[
            Labels("direction", ["across", "sideways"], of="hand, believed, action, pushed"),
            Labels("time", time[[40, 80]], of="progress"),
        ],
    )
