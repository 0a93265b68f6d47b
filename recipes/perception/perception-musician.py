"""The book's amateur musician (section 7.2), heard by four kinds of listener."""

import numpy as np

from cookbook import hidden_markov, marginal_messages, smooth_states, variational_messages
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Heatmap, Series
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
    untraced,
)

NOTES = ["note 1", "note 2", "note 3", "note 4"]
LISTENERS = ["filtering", "smoothing", "4.13", "B.6"]
HEARD = np.array([0, 1, 1, 3, 0])

recipe = Recipe(
    title="The wrong note",
    question="A musician plays 1, 2, 2, 4, 1. Which note did they mean to play third?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["perception", "message-passing", "book", "approximation"],
    family="hmm",
    equations=[
        "state-update",
        "marginal-message-passing",
        "smoothing",
        "filtering",
        "state-prior",
        "policy-free-energy",
    ],
    spec=[
        Dial("skill", "Chance of hitting the note meant", 0.7, 0.25, 0.99, quantity="likelihood"),
        Dial("order", "Chance of following the scale", 0.97, 0.25, 0.99, quantity="prior"),
        Choice("listener", "Listener in the second figure", "filtering", LISTENERS),
        Fixed("passes", "Passes of 4.13 and B.6", 16),
    ],
    presets=[
        Preset("virtuoso", "A virtuoso", {"skill": 0.99}),
        Preset("improviser", "An improviser", {"order": 0.4}),
        Preset("random", "No tune at all", {"order": 0.25}),
    ],
    prediction=Prediction(
        ask="A virtuoso, who hits 99 notes in 100, plays the same five. "
        "What does an exact listener think was meant on the third beat?",
        options=[
            "Note 2, both at the time and afterwards",
            "Note 2 at the time, but note 3 afterwards",
            "Note 3, both at the time and afterwards",
        ],
        preset="virtuoso",
        answer=lambda v: int(v.meant_3[0] > 0.5) + int(v.meant_3[1] > 0.5),
        because="""
            At the time, one change of tune is likelier than one slip, and note 3 gets only
            {{ meant_3[0]:.0% }}. But note 4 comes next, which would need a second change of tune.
            One slip is now the cheaper story, and note 3 rises to {{ meant_3[1]:.0% }}.
        """,
    ),
    claims=[
        Finding(
            "All four listeners decide that note 3 was meant, though note 2 was heard.",
            lambda v, s: min(v.meant_3) > 0.5,
            fails_at="improviser",
        ),
        Finding(
            "4.13 is surer of note 3 than exact smoothing is, and B.6 is less sure.",
            lambda v, s: v.meant_3[2] - 1e-6 > v.meant_3[1] > v.meant_3[3] + 1e-6,
            fails_at="random",
        ),
        Law(
            "Neither approximate listener's free energy is below the surprise.",
            lambda v, s: min(v.F) >= v.surprise - 1e-9,
        ),
    ],
    explain=Explanations(
        kid="""
            Your little brother is counting: "One, two, two, four!" Did he invent a new way to
            count? Of course not. He meant "three", and his tongue slipped. You fixed it in your
            head so fast that you hardly noticed.

            You could do that because you know how counting goes, and you know that little brothers
            slip. And when "four" came next, you became even surer about the number before it. What
            you hear is a mixture of what reaches your ears and what you know ought to be there.
        """,
        real_world="""
            Replace one sound in a recorded sentence with a cough, and listeners report hearing the
            missing sound, and cannot say where the cough was. Psychologists call this phonemic
            restoration. It is also why you read straight past typing errors in your own writing.

            Live captions face the choice between these listeners. They show a best guess at once,
            which is filtering, and then revise it as the sentence goes on, which is smoothing.
        """,
        equation=r"""
            The state is the note meant, and the outcome is the note heard. $\mathbf A$ has
            {{ skill:.2f }} on its diagonal, and $\mathbf B$ moves up the scale with probability
            {{ order:.2f }}. The chance that note 3 was meant on beat 3 is:

            | Listener | Uses | Note 3 |
            |---|---|--:|
            | [Filtering](equation:filtering) | three notes, exactly | {{ meant_3[0]:.4f }} |
            | [Smoothing](equation:smoothing) | five notes, exactly | {{ meant_3[1]:.4f }} |
            | [4.13](equation:state-update) | five, roughly | {{ meant_3[2]:.4f }} |
            | [B.6](equation:marginal-message-passing) | five, roughly | {{ meant_3[3]:.4f }} |

            The last two pass messages between beats. The message from the beat before is
            $(\ln \mathbf B)\,\mathbf s$ in 4.13, and is built from $\ln(\mathbf{Bs})$ in B.6.

            The [[surprise]] is {{ surprise:.4f }} nats, and 4.13 reaches a [[free_energy]] of
            {{ F[0]:.4f }}.
        """,
        derivation=r"""
            Suppose that the listener is sure of notes 2 and 4 on either side, and compare "meant 3"
            with "meant 2". At the book's numbers, the sound favours 2 by $0.7 / 0.1 = 7$ to 1. Each
            neighbour favours 3 by $0.97 / 0.01 = 97$ to 1. The odds on 3 are then:

            - filtering, with one neighbour: $97 / 7 \approx 14$;
            - 4.13, with both: $97^2 / 7 \approx 1344$;
            - B.6, with the square root of each: $97 / 7 \approx 14$.

            In truth the neighbours are a little in doubt, and the doubts go together: perhaps the
            tune stalled on beat 3, and stayed one note behind. Smoothing adds up such whole
            stories, and gets odds of about 370. Equation 4.13 changes one beat at a time, so it
            overlooks them, and ends too sure.
        """,
    ),
    things_to_try=[
        "Lower the chance of following the scale until the listeners disagree. Who gives up first?",
        "Set the musician's skill to 25%. What is the listener going on now?",
        "Choose *A virtuoso*, then switch the listener to smoothing. Which beat changes most?",
    ],
)


def musician(settings: Settings) -> tuple[Array, Array]:
    """The model: A[heard, meant] and B[next, previous].

    Whatever chance is left over is shared among the three other notes.
    """
    same, next_up = np.eye(4, dtype=bool), np.roll(np.eye(4, dtype=bool), 1, axis=0)
    A = np.where(same, settings.skill, (1 - settings.skill) / 3)
    B = np.where(next_up, settings.order, (1 - settings.order) / 3)
    return A, B


def third_beat_figure(third: Array) -> Bars:
    """`third[listener, note]` is the belief about the third beat."""
    at_the_time, hindsight, variational, marginal = third[:, 2]
    return Bars(
        "What was meant on the third beat?",
        f"Note 3 has {at_the_time:.2%} at the time (filtering), and {hindsight:.2%} in hindsight "
        f"(smoothing). It has {variational:.2%} by 4.13, and {marginal:.2%} by B.6.",
        categories=LISTENERS,
        series=[
            Series("note 2, as heard", third[:, 1], "observation"),
            Series("note 3, next in the scale", third[:, 2], "belief"),
        ],
        axis=Axis("probability that it was meant", (0, 1), percent=True),
    )


def tune_figure(listener: str, belief: Array) -> Heatmap:
    """`belief[beat, note]` is one listener's."""
    return Heatmap(
        f"The whole tune, by {listener}",
        f"On the third beat, this listener gives {belief[2, 1]:.1%} to note 2 "
        f"and {belief[2, 2]:.1%} to note 3.",
        values=belief.T[::-1],
        label="belief",
        rows=NOTES[::-1],
        columns=[f"heard {note + 1}" for note in HEARD],
        row_title="meant",
        column_title="beats, in order",
    )


def odds_figure(third: Array) -> Bars:
    """Odds tell apart two beliefs that are both near certainty."""
    odds = third[:, 2] / third[:, 1]
    return Bars(
        "The third beat again, as odds",
        f"The odds on note 3 against note 2 are {odds[1]:,.2f} to 1 by exact smoothing, "
        f"and {odds[2]:,.2f} to 1 by 4.13.",
        categories=LISTENERS,
        series=[Series("odds on note 3", odds, "belief")],
        rules=[Series("even odds", 1, "reference")],
        axis=Axis("note 3 against note 2", log=True),
    )


def run(settings: Settings) -> Result:
    A, B = musician(settings)
    tune = hidden_markov([1, 0, 0, 0], B, A[HEARD])

    variational = variational_messages(tune, passes=settings.passes)
    with untraced():  # so that the trace counts the tune's free energy once
        exact = smooth_states(tune)
        marginal = marginal_messages(tune, passes=settings.passes)

    # beliefs[listener, beat, note]
    beliefs = np.array([x.marginals[0] for x in (exact.filtered, exact, variational, marginal)])
    return Result(
        values={
            "meant_3": beliefs[:, 2, 2],
            "third_beat": beliefs[:, 2],
            "surprise": exact.surprise,
            "F": [variational.F[-1], marginal.F[-1]],
        },
        figures=[
            third_beat_figure(beliefs[:, 2]),
            tune_figure(settings.listener, beliefs[LISTENERS.index(settings.listener)]),
            odds_figure(beliefs[:, 2]),
        ],
        labels=[
            Labels("listener", LISTENERS, of="meant_3, third_beat"),
            Labels("beat", range(1, len(HEARD) + 1), of="beliefs"),
            Labels("note", NOTES, of="third_beat, beliefs"),
            Labels("listener", LISTENERS[2:], of="F"),
        ],
    )
