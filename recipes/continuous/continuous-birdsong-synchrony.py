"""Two birds, each with a Lorenz system for a song, take turns to sing and to listen."""

import numpy as np

from cookbook.engine.continuous import ContinuousModel, Level, initial_belief, step
from cookbook.engine.continuous.flows import lorenz, lorenz_jacobian
from cookbook.figures import Axis, Line, Plot, Points, Rule
from cookbook.recipe import (
    Dial,
    Explanations,
    Finding,
    Fixed,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
)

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
            The pitches correlate at {{ pitch_match:.2f }}, yet the hidden states stay
            {{ gap:.1f }} apart. Each listener is dragged along by what it hears, and explains it in
            its own terms. To share states, they must share a model.
        """,
    ),
    claims=[
        Finding(
            "In the last two turns, the listener's pitch follows the singer's.",
            lambda v, s: v.pitch_match > 0.999,  # two strangers can reach 0.95 by luck
            fails_at="deaf",
        ),
        Finding(
            "All three hidden states match, though only one is ever heard.",
            lambda v, s: v.gap < 0.5,
            fails_at="stranger",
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
            Each bird's [[belief]] flows along a Lorenz attractor, and its second state is the
            pitch. The singer's voice is taken to fulfil its [[prediction]] exactly, so it has no
            sensory [[error]] and its dynamics run free. The listener has the extra term

            $$
            \dot\mu_2=\dots+\q{precision}{\Pi_y}\,\q{error}{(y-\mu_2)}
            $$

            and nothing else passes between them. They sing apart for one turn, then meet. Their
            states start {{ first_gap:.0f }} apart, and over the last two turns are {{ gap:.2f }}
            apart on average.
        """,
        derivation=r"""
            Suppose that hearing is good enough to hold the listener's $x_2$ at the singer's. Write
            $e_1$ and $e_3$ for the differences in the two unheard states. Subtracting one bird's
            Lorenz equations from the other's leaves

            $$
            \dot e_1=-\sigma e_1,\qquad \dot e_3=x_2\,e_1-\beta e_3
            $$

            The first decays by itself. Once it has gone, so does the second. The chaos is still
            there, but it is common to both birds and cancels from their difference.

            The parameter $\rho$ appears only in the equation for $x_2$. If the birds disagree about
            it, they disagree about where the pitch goes next, and the errors never stop.
        """,
    ),
    things_to_try=[
        "Lower the hearing until the duet breaks up. Is the change gradual or sudden?",
        "Give the second bird a ρ of 29. How far apart do so similar a pair stay?",
    ],
    tolerance=1e-6,
)


def run(settings: Settings, rng: np.random.Generator) -> Result:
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
    birds = ContinuousModel(level, orders=2, smoothness=0.02, batch=[2])

    steps = 5 * settings.turn
    time = np.arange(steps)
    met, singer = time >= settings.turn, (time // settings.turn + 1) % 2
    belief, states = initial_belief(birds), []
    for t in time:
        songs = belief.mean[:, 1:2]  # the pitch that each bird predicts, and its rate of change
        states.append(belief.mean[..., 0])
        # For the first turn they are apart, and each hears only itself.
        belief = step(birds, belief, songs[singer[t]] if met[t] else songs, dt=1)

    x, late = np.array(states), slice(-2 * settings.turn, None)  # x[time, bird, state]
    pitch, gap = x[..., 1], np.linalg.norm(x[:, 0] - x[:, 1], axis=1)
    match = np.corrcoef(pitch[late].T)[0, 1]
    # Each frame shows the last 24 steps of both birds' paths.
    trails = np.maximum(time[9::10, None] + np.arange(-23, 1), 0)
    now, sung = trails[:, -1:], x[time, singer][met]
    names = ["first bird", "second bird"]
    return Result(
        values={
            "first_gap": gap[0],
            "gap": gap[late].mean(),
            "pitch_match": match,
        },
        figures=[
            Plot(
                "Two minds on one attractor",
                f"The birds' states start {gap[0]:.0f} apart, and end {gap[-1]:.2f} apart.",
                x=Axis("first hidden state"),
                y=Axis("third hidden state"),
                layers=[
                    Line("the duet", sung[:, 0], sung[:, 2], "reference", faint=True),
                    *(Line(names[i], x[trails, i, 0], x[trails, i, 2], i) for i in (0, 1)),
                    *(
                        Points(names[i], x[now, i, 0], x[now, i, 2], i, size=size)
                        for i, size in enumerate([17, 10])
                    ),
                ],
                frames=[
                    f"step {t}: " + (f"the {names[singer[t]]} sings" if met[t] else "apart")
                    for t in trails[:, -1]
                ],
            ),
            Plot(
                "The pitch that each bird expects",
                f"Over the last two turns, the two pitches correlate at {match:.2f}.",
                x=Axis("step"),
                y=Axis("pitch"),
                layers=[
                    Rule("they meet", x=settings.turn, colour="evidence"),
                    Rule("new singer", x=time[:: settings.turn][2:]),
                    *(Line(names[i], time, pitch[:, i], i) for i in (0, 1)),
                ],
            ),
        ],
    )
