"""Two birds, each with a Lorenz system for a song, take turns to sing and to listen."""

import numpy as np

from cookbook.engine.continuous import (
    ContinuousModel,
    Level,
    initial_belief,
    lorenz,
    lorenz_jacobian,
    step,
)
from cookbook.engine.probability import Array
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

BIRDS = ["first bird", "second bird"]

recipe = Recipe(
    title="A duet in chaos",
    question="How can two birds come to share one song, when the song never repeats?",
    chapter=8,
    level="advanced",
    minutes=8,
    tags=["continuous", "perception"],
    family="continuous",
    equations=[
        "lorenz",
        "generalised-filtering",
        "generalised-coordinates",
        "generalised-precision",
        "laplace-free-energy",
        "local-linearisation",
    ],
    spec=[
        Dial("hearing", "Precision of hearing", 0.25, 0.0001, 2.0, quantity="precision", log=True),
        Dial("rho", "The second bird's ρ", 28.0, 28.0, 45.0, 0.5, quantity="prior"),
        Fixed("first_rho", "The first bird's ρ", 28.0),
        Fixed("turn", "Steps in a turn", 100),
    ],
    presets=[
        Preset("deaf", "Out of earshot", {"hearing": 0.0001}),
        Preset("stranger", "A different species", {"rho": 42.0}),
        Preset("keen", "A keen-eared stranger", {"rho": 42.0, "hearing": 2.0}),
    ],
    prediction=Prediction(
        ask="The second bird has a different model, but excellent hearing. What comes to match?",
        options=["Nothing", "The pitch, but not every hidden state", "Everything"],
        preset="keen",
        answer=lambda v: int(v.pitch_match > 0.9) + int(v.gap < 0.5),
        because="""
            The pitches correlate at {{ pitch_match:.4f }}, yet the hidden states stay
            {{ gap:.2f }} apart. The listener's own model predicts the wrong change in pitch. It
            explains part of that error by revising its third state, so the two birds' third states
            differ by {{ third_state_shift:.2f }} on average.
        """,
    ),
    claims=[
        Finding(
            "In the last two turns, the two pitches correlate at over 0.999.",
            lambda v, s: v.pitch_match > 0.999,  # two strangers can reach 0.95 by luck
            fails_at="deaf",
        ),
        Finding(
            "All three hidden states match, though only one is ever heard.",
            lambda v, s: v.gap < 0.5,
            fails_at="stranger",
        ),
        Law(
            "If a bird hears well and has the larger ρ, its third state is higher, by less than "
            "the difference in ρ.",
            lambda v, s: (
                s.hearing < 1
                or s.rho == s.first_rho
                or 0 < v.third_state_shift < s.rho - s.first_rho
            ),
        ),
    ],
    explain=Explanations(
        kid="""
            Your best friend starts telling a story that you both know. You follow along in your
            head, and whenever you get a bit ahead or behind, her words put you right.

            Then she stops for breath, and you carry on from the very next word. Now she is the one
            following. After a while it hardly matters who is talking: there is one story, running
            in two heads.
        """,
        real_world="""
            Pairs of plain-tailed wrens alternate their notes so quickly that they sound like one
            bird. People in conversation leave gaps of about a fifth of a second, too short to plan
            a reply in, so they must be predicting each other.

            This suggests a way out of an endless regress. To predict you, I need not model your
            model of me. If we are alike, I can use the model with which I would have said it
            myself.
        """,
        equation=r"""
            Each bird holds a [[belief]] $\mu$ about three states, and a belief $\mu'$ about their
            velocities. Its model says that they follow a Lorenz flow $f$, and that the second state
            is the pitch. Both birds run [generalised filtering](equation:generalised-filtering),
            which descends two kinds of [[error]]: $\varepsilon_y=y-\mu_2$ in the pitch, and
            $\varepsilon_x=\mu'-f(\mu)$ in the motion. Leaving out the higher orders,

            $$
            \dot\mu=\mu'+(\partial_\mu g)^\top\q{precision}{\Pi_y}\,\q{error}{\varepsilon_y}
            +(\partial_\mu f)^\top\q{precision}{\Pi_x}\,\q{error}{\varepsilon_x}
            $$

            where $g(\mu)=\mu_2$. Only the pitch and its rate of change pass between the birds. The
            turns are fixed by the code, and no voice is simulated: the song is simply the singer's
            [[prediction]], so the singer has no sensory error.

            They sing apart for one turn, then meet. Their states start {{ first_gap:.0f }} apart,
            and over the last two turns are {{ gap:.2f }} apart on average.
        """,
        derivation=r"""
            Begin with a simpler listener, which copies the singer's $x_2$ and lets its other two
            states follow the flow. Write $e_1$ and $e_3$ for the differences in those two states.
            Subtracting one bird's Lorenz equations from the other's leaves

            $$
            \dot e_1=-\sigma e_1,\qquad \dot e_3=x_2\,e_1-\beta e_3
            $$

            The first decays by itself. Once it has gone, so does the second. The chaos is still
            there, but it is common to both birds and cancels from their difference. This is why
            one heard state can be enough to fix all three.

            The parameter $\rho$ is in neither equation, so a listener that only copied would match
            all three states whatever its $\rho$. Our birds do more than copy, because they also try
            to explain how the pitch moves. The model's prediction for that is

            $$
            f_2=x_1\,(\rho-x_3)-x_2
            $$

            If the listener's $\rho$ is larger by $\Delta$, this prediction is wrong by $x_1\Delta$.
            Raising its belief about $x_3$ by $\Delta$ would remove that error. But the belief would
            then break the flow's equation for $x_3$, which makes another error. Descent settles
            between the two. So the bird with the larger $\rho$ holds a higher third state, by less
            than $\Delta$, as the third figure shows.
        """,
    ),
    things_to_try=[
        "Lower the hearing until the duet breaks up. Is the change gradual or sudden?",
        "Give the second bird a ρ of 29. How far apart do so similar a pair stay?",
    ],
    tolerance=1e-6,
)


def two_birds(settings: Settings, rng: np.random.Generator) -> ContinuousModel:
    """The model, for a batch of two: a Lorenz flow, whose second state is heard as a pitch."""
    speed, rho = 0.025, np.array([settings.first_rho, settings.rho])
    level = Level(
        f=lambda x, v: speed * lorenz(x, rho),
        f_jacobian=lambda x, v: speed * lorenz_jacobian(x, rho),
        g=[[0, 1, 0]],
        x=rng.normal([[5, 8, 18], [-9, -4, 33]], 1),
        g_precision=settings.hearing,
        f_precision=30,
        vectorised=True,
    )
    return ContinuousModel(level, orders=2, smoothness=0.02, batch=[2])


def duet(birds: ContinuousModel, singer: Array, met: Array) -> Array:
    """Both birds' beliefs, `[time, bird, state]`. Until they meet, each hears only itself."""
    belief, states = initial_belief(birds), []
    for who, together in zip(singer, met, strict=True):
        songs = belief.mean[:, 1:2]  # the pitch that each bird predicts, and its rate of change
        states.append(belief.mean[..., 0])
        belief = step(birds, belief, songs[who] if together else songs, dt=1)
    return np.array(states)


def attractor_figure(x: Array, singer: Array, met: Array, first_gap: float, gap: float) -> Plot:
    """Each frame shows the last 24 steps of both birds' paths."""
    time = np.arange(len(x))
    trails = np.maximum(time[9::10, None] + np.arange(-23, 1), 0)
    now, sung = trails[:, -1:], x[time, singer][met]
    return Plot(
        "Two birds' hidden states",
        f"The birds' states start {first_gap:.0f} apart. "
        f"Over the last two turns, they are {gap:.2f} apart on average.",
        x=Axis("first hidden state"),
        y=Axis("third hidden state"),
        layers=[
            Line("the duet", sung[:, 0], sung[:, 2], "reference", faint=True),
            *(Line(BIRDS[i], x[trails, i, 0], x[trails, i, 2], i) for i in (0, 1)),
            *(
                Points(BIRDS[i], x[now, i, 0], x[now, i, 2], i, size=size)
                for i, size in enumerate([17, 10])
            ),
        ],
        frames=[
            f"step {t}: " + (f"the {BIRDS[singer[t]]} sings" if met[t] else "apart")
            for t in trails[:, -1]
        ],
    )


def state_figure(title: str, summary: str, label: str, state: Array, turn: int) -> Plot:
    """One of the states, `[time, bird]`, through the five turns."""
    time = np.arange(len(state))
    return Plot(
        title,
        summary,
        x=Axis("step"),
        y=Axis(label),
        layers=[
            Rule("they meet", x=turn, colour="evidence"),
            Rule("new singer", x=time[::turn][2:]),
            *(Line(BIRDS[i], time, state[:, i], i) for i in (0, 1)),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    birds, turn = two_birds(settings, rng), settings.turn
    time = np.arange(5 * turn)
    met, singer = time >= turn, (time // turn + 1) % 2

    x = duet(birds, singer, met)

    late, gaps = slice(-2 * turn, None), np.linalg.norm(x[:, 0] - x[:, 1], axis=1)
    gap, match = gaps[late].mean(), np.corrcoef(x[late, :, 1].T)[0, 1]
    shift = (x[late, 1, 2] - x[late, 0, 2]).mean()
    heard = f"Over the last two turns, the two pitches correlate at {match:.4f}."
    unheard = f"Over the last two turns, the second bird's mean offset is {shift:.2f}."
    return Result(
        values={"first_gap": gaps[0], "gap": gap, "pitch_match": match, "third_state_shift": shift},
        figures=[
            attractor_figure(x, singer, met, gaps[0], gap),
            state_figure("The pitch that each bird expects", heard, "pitch", x[..., 1], turn),
            state_figure("A state that is never heard", unheard, "third state", x[..., 2], turn),
        ],
    )
