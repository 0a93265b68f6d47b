"""The book's amateur musician (section 7.2), heard by four kinds of listener."""

import numpy as np

from cookbook.engine.discrete.chain import hidden_markov
from cookbook.engine.discrete.messages import marginal_messages, variational_messages
from cookbook.engine.discrete.sequences import smooth_states
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Bars, Heatmap, Series
from cookbook.recipe import (
    Choice,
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

NOTES = ["note 1", "note 2", "note 3", "note 4"]
LISTENERS = ["filtering", "smoothing", "4.13", "B.6"]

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
        Choice("listener", "Listener in the second figure", "B.6", LISTENERS),
        Fixed("passes", "Passes of 4.13 and B.6", 16),
    ],
    presets=[
        Preset("virtuoso", "A virtuoso", {"skill": 0.99, "listener": "filtering"}),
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
            | [4.13](equation:state-update) | five, by $(\ln \mathbf B)\,\mathbf s$ |
            {{ meant_3[2]:.4f }} | | [B.6](equation:marginal-message-passing) | five, by
            $\ln(\mathbf{Bs})$ | {{ meant_3[3]:.4f }} |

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


def run(settings: Settings) -> Result:
    # Whatever chance is left over is shared among the three other notes.
    same, next_up = np.eye(4, dtype=bool), np.roll(np.eye(4, dtype=bool), 1, axis=0)
    A = np.where(same, settings.skill, (1 - settings.skill) / 3)  # A[heard, meant]
    B = np.where(next_up, settings.order, (1 - settings.order) / 3)  # B[next, previous]
    heard = np.array([0, 1, 1, 3, 0])
    tune = hidden_markov([1, 0, 0, 0], B, A[heard])

    variational = variational_messages(tune, passes=settings.passes)
    with untraced():  # so that the trace counts the tune's free energy once
        exact = smooth_states(tune)
        marginal = marginal_messages(tune, passes=settings.passes)

    # beliefs[listener, beat, note]
    beliefs = np.array([x.marginals[0] for x in (exact.filtered, exact, variational, marginal)])
    meant_3, shown = beliefs[:, 2, 2], beliefs[LISTENERS.index(settings.listener)]
    return Result(
        values={
            "meant_3": meant_3,
            "third_beat": beliefs[:, 2],
            "surprise": exact.surprise,
            "F": [variational.F[-1], marginal.F[-1]],
        },
        figures=[
            Bars(
                "What was meant on the third beat?",
                f"The four listeners give note 3 from {meant_3.min():.1%} to {meant_3.max():.1%}.",
                categories=LISTENERS,
                series=[Series("odds on note 3", meant_3 / beliefs[:, 2, 1], "belief")],
                rules=[Series("even odds", 1, "reference")],
                axis=Axis("note 3 against note 2, as heard", log=True),
            ),
            Heatmap(
                f"The whole tune, by {settings.listener}",
                f"Where note 2 was heard again, this listener gives it {shown[2, 1]:.1%}.",
                values=shown.T[::-1],
                label="belief",
                rows=NOTES[::-1],
                columns=[f"heard {note + 1}" for note in heard],
                row_title="meant",
                column_title="beats, in order",
            ),
        ],
    )
