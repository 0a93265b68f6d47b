"""How much each extra pass of variational message passing buys."""

import numpy as np

from cookbook import hidden_markov, sense, smooth_states, variational_messages, wander
from cookbook.engine.probability import Array
from cookbook.engine.trace import tracing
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

MOST = 16

recipe = Recipe(
    title="How long to think",
    question="Message passing improves a belief a little on each pass. How many passes are enough?",
    chapter=4,
    level="intermediate",
    minutes=8,
    tags=["perception", "free-energy", "message-passing", "approximation"],
    family="hmm",
    equations=["state-update", "policy-free-energy", "vfe-matrix", "mean-field", "smoothing"],
    spec=[
        Dial("passes", "Passes allowed", 3, 1, MOST, step=1),
        Dial("rate", "Share of its error that a pass fixes", 0.7, 0.05, 1.0, step=0.05),
        Dial("stickiness", "Chance that the state persists", 0.85, 0.5, 0.98, quantity="prior"),
        Fixed("reliability", "Chance that a reading is right", 0.8),
        Fixed("length", "Readings in a sequence", 20),
        Fixed("sequences", "Sequences averaged", 100),
    ],
    presets=[
        Preset("patient", "Think for longer", {"passes": MOST}),
        Preset("timid", "Tiny updates", {"rate": 0.05, "passes": MOST}),
        Preset("memoryless", "A world with no memory", {"stickiness": 0.5}),
    ],
    prediction=Prediction(
        ask="Free energy stalls above the surprise. Now let the switch be set afresh by a coin at "
        "every step, so that neighbouring steps have nothing to tell each other. What becomes "
        "of the gap?",
        options=["It closes", "It stays about as large", "It widens"],
        preset="memoryless",
        answer=lambda v: np.searchsorted([0.05, 2], v.final_gap),
        because="""
            After sixteen passes it is {{ final_gap:.2f }} nats. The gap never came from too little
            time, or too little data. The belief treats the steps as independent, and in this world,
            at last, they are.
        """,
    ),
    claims=[
        Law("No pass raises free energy, in any sequence.", lambda v, s: v.least_gain > -1e-9),
        Law("Free energy never falls below the surprise.", lambda v, s: v.least_gap > -1e-9),
        Finding(
            "The first pass gains more than the next fifteen together.",
            lambda v, s: v.first_gain > v.later_gains,
            fails_at="timid",
        ),
        Finding(
            "Even sixteen passes leave a gap of over half a nat.",
            lambda v, s: v.final_gap > 0.5,
            fails_at="memoryless",
        ),
    ],
    explain=Explanations(
        kid="""
            Twenty children stand in a line, each with one smudged letter of a secret message. Each
            takes a guess at their own letter. Then a teacher walks down the line, and lets each
            child peek at the two neighbours' guesses and think again.

            The first walk fixes loads of mistakes. The second fixes a few. By the fifth, nobody
            wants to change. The message may still not be perfect, since nobody ever sees all of it,
            but sending the teacher round a hundred more times would only wear out her shoes.
        """,
        real_world="""
            A phone decodes each packet of radio data by passing messages between bits and the
            checks that link them. Every round costs battery, so the decoder has a budget of rounds,
            and most packets need only the first few.

            Your eyes move about three times a second, so perception has a budget too. A scheme that
            has a usable answer whenever it is interrupted suits a creature that cannot wait.
        """,
        equation=r"""
            A hidden switch is on or off, tends to stay put, and is read by a noisy sensor. A pass
            visits each step $\tau$ in turn, and moves its log [[belief]] towards the sum of three
            messages: the reading, the belief before, and the belief after.

            The beliefs start flat, with [[free_energy]] {{ starting_F:.1f }} nats on average. The
            first pass takes off {{ first_gain:.2f }}. At pass {{ passes }}, $F$ is {{ F:.2f }},
            where the [[surprise]], found by [exact smoothing](equation:smoothing), is
            {{ surprise:.2f }}.
        """,
        derivation=r"""
            Hold every belief fixed but $\mathbf s_\tau$, and collect the terms of
            [the free energy](equation:policy-free-energy) that contain it:

            $$
            \begin{aligned}
            F &= \mathbf s_\tau^\top(\ln \mathbf s_\tau - \mathbf m) + \text{const} \\
            \mathbf m &= (\ln \mathbf A)^\top o_\tau + (\ln \mathbf B)\,\mathbf s_{\tau-1}
            + (\ln \mathbf B)^\top \mathbf s_{\tau+1}
            \end{aligned}
            $$

            Up to another constant, this is $D_{KL}[\mathbf s_\tau \,\Vert\, \sigma(\mathbf m)]$. It
            is least at $\mathbf s_\tau = \sigma(\mathbf m)$, and falls all along the straight line
            to there in log space. So no update can raise $F$.

            Since $F$ only falls, and cannot pass the surprise, the gains must shrink towards 0. The
            resting point is one that no single step can improve on. It need not be the best belief
            of this form, let alone the posterior.
        """,
    ),
    things_to_try=[
        "Play the second figure. Where does the belief end up surer than the exact answer?",
        "Choose *A world with no memory*, and make the update full-sized. How many passes does it "
        "need?",
        "Raise the chance of persisting to 98%. What happens to the gap that is left?",
    ],
)


def noisy_switch(settings: Settings) -> tuple[Array, Array, Array]:
    """The model: A[reading, state], B[next, previous] and D."""
    r, stay = settings.reliability, settings.stickiness
    A = np.array([[r, 1 - r], [1 - r, r]])
    B = np.array([[stay, 1 - stay], [1 - stay, stay]])
    return A, B, np.array([0.5, 0.5])


def returns_figure(F: Array, surprise: float, passes: int) -> Plot:
    return Plot(
        "What each pass gains",
        f"The first pass removes {F[0] - F[1]:.1f} nats, and the next fifteen {F[1] - F[-1]:.1f}. "
        f"At pass {passes}, free energy is {F[passes] - surprise:.2f} nats above the surprise.",
        x=Axis("passes"),
        y=Axis("nats, averaged over sequences"),
        layers=[
            Line("free energy", np.arange(MOST + 1), F, "free_energy", dots=True),
            Rule("surprise", y=surprise, colour="surprise"),
            Points("your budget", passes, F[passes], "belief", size=14),
        ],
    )


def sequence_figure(readings: Array, beliefs: Array, exact: Array) -> Plot:
    """One sequence: `beliefs[pass, step, state]`, and `exact[step, state]`."""
    steps = np.arange(1, len(readings) + 1)
    return Plot(
        "One sequence, pass by pass",
        f"At its furthest, the final belief is {100 * np.abs(beliefs[-1] - exact).max():.1f} "
        "percentage points from the exact one.",
        x=Axis("step"),
        y=Axis("belief that the switch is on", (0, 1), percent=True),
        layers=[
            Line("message passing", steps, beliefs[..., 1], "belief"),
            Line("exact", steps, exact[:, 1], "reference"),
            Points("reading", steps, readings, "observation"),
        ],
        frames=[f"pass {n}" for n in range(len(beliefs))],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    A, B, D = noisy_switch(settings)
    readings = sense(A, wander(D, B, settings.length, settings.sequences, rng), rng)
    passes = settings.passes

    # All the sequences, for as many passes as the dial allows, beside the exact answer.
    with untraced():
        chains = hidden_markov(D, B, A[readings])
        course = variational_messages(chains, passes=MOST, rate=settings.rate)
        exact = smooth_states(chains)
    if tracing():  # the batch is too big to read, so the trace follows its first sequence alone
        variational_messages(hidden_markov(D, B, A[readings[0]]), passes=passes, rate=settings.rate)

    F, surprise = course.F.mean(axis=0), exact.surprise.mean()
    return Result(
        values={
            "F": F[passes],
            "surprise": surprise,
            "gap": F[passes] - surprise,
            "final_gap": F[-1] - surprise,
            "starting_F": F[0],
            "first_gain": F[0] - F[1],
            "later_gains": F[1] - F[-1],
            "last_gain": F[passes - 1] - F[passes],
            "least_gain": -np.diff(course.F).max(),
            "least_gap": (course.F - exact.surprise[:, None]).min(),
        },
        figures=[
            returns_figure(F, surprise, passes),
            sequence_figure(readings[0], course.history[0][0, : passes + 1], exact.marginals[0][0]),
        ],
        labels=[
            Labels("step", range(settings.length), of="beliefs"),
            Labels("switch", ["off", "on"], of="beliefs"),
        ],
    )
