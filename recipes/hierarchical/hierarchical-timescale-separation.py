"""Notes within bars within a song: two clocks against one."""

import numpy as np

from cookbook import Model
from cookbook.engine.discrete.chain import hidden_markov
from cookbook.engine.discrete.sequences import filter_states
from cookbook.engine.hierarchy import DeepAgent, DeepModel
from cookbook.engine.probability import normalise
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Heatmap, Line, Plot, Points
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

CHORDS = ["C", "F", "G"]
SONG = [0, 1, 0, 2]  # C F C G, round and round

recipe = Recipe(
    title="Two clocks",
    question="What does a listener gain by keeping one belief for each beat and another for "
    "each bar?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["hierarchical", "perception"],
    family="hmm",
    equations=["deep-temporal", "filtering", "vfe"],
    spec=[
        Dial("clarity", "Notes that fit their chord", 0.65, 0.35, 0.99, quantity="likelihood"),
        Dial("improvising", "Bars with a random chord", 0.05, 0.0, 1.0, step=0.05),
        Dial("beats", "Beats in a bar", 4, 1, 8, step=1),
        Fixed("bars", "Bars heard", 16),
        Fixed("listeners", "Performances", 400),
    ],
    presets=[
        Preset("clear", "Every note is clear", {"clarity": 0.99}),
        Preset("free", "Free improvisation", {"improvising": 1.0}),
        Preset("shapeless", "No song, and no bars", {"improvising": 1.0, "beats": 1}),
    ],
    prediction=Prediction(
        ask="Let nearly every note give its chord away, so that the flat listener too names the "
        "chords almost perfectly. Is the deep listener still less surprised by the music?",
        options=["No, the two are now level", "Yes, but by less than before", "Yes, and by more"],
        preset="clear",
        answer=lambda v: int(v.saving > 0.01) + int(v.saving > 0.25),
        because="""
            It saves {{ saving:.2f }} nats a note. Knowing this chord is one thing, and knowing the
            next is another. Clear notes leave only the chord changes to be surprised by, and those
            are just what the slow level foresees.
        """,
    ),
    claims=[
        Law(
            "Within a bar, the slow belief does not move at all.",
            lambda v, s: v.slow_drift == 0,
        ),
        Law(
            "The fast level's free energies over a bar add up to the slow level's surprise.",
            lambda v, s: np.isclose(v.surprise[0], v.slow_surprise),
        ),
        Finding(
            "The deep listener is less surprised than the flat one, by over 0.05 nats a note.",
            lambda v, s: v.saving > 0.05,
            fails_at="shapeless",
        ),
        Finding(
            "It names the chord rightly on at least 15 more beats in every 100.",
            lambda v, s: v.correct[0] > v.correct[1] + 0.15,
            fails_at="clear",
        ),
    ],
    explain=Explanations(
        kid="""
            Walk into a room where a song you know is playing, with lots of people talking over it.
            At first you catch only scraps. Then, click! You know where the song has got to, and
            suddenly you can hear it much better, even the bit that hasn't come yet.

            It is as if you had two hands on a clock. The quick hand follows every note. The slow
            hand ticks just once in a while, and keeps your place in the song. A listener with only
            the quick hand is caught out every time the tune turns a corner.
        """,
        real_world="""
            Play someone a story in a scanner, then play it again with the words, the sentences or
            the paragraphs shuffled. Early auditory areas respond much the same whatever the order.
            Areas further up respond reliably only when longer and longer stretches are left whole.
            The cortex seems to hold a ladder of timescales.

            Speech recognisers were long built on the same plan, with a model of the sounds within
            each word beneath a model of which word follows which.
        """,
        equation=r"""
            The slow state is the place in the song C F C G, and its outcome $k$ is the bar's chord.
            Its [[prediction]] $\q{prediction}{\mathbf o}$ becomes the fast prior at each bar line.
            The fast belief then moves with every note, and the slow one waits for the bar's
            [[evidence]] $\q{evidence}{\mathbf L}$.

            The flat listener tracks the chord alone, with the true average chance of each change
            from one beat to the next. Its [[surprise]] is {{ surprise[1]:.2f }} nats a note,
            against {{ surprise[0]:.2f }}. It names {{ correct[1]:.0% }} of chords rightly, against
            {{ correct[0]:.0% }}.
        """,
        derivation=r"""
            Once its chord $k$ is given, a bar's notes $y$ depend on nothing outside the bar. So
            they can be summed up in $\q{evidence}{L_k} = \sum_t \ln P(y_t \mid k)$, and

            $$
            P(s \mid y, \text{past}) \propto P(s \mid \text{past})
            \sum_k P(k \mid s)\, e^{\q{evidence}{L_k}}
            $$

            Nothing is lost by waiting for the bar line. The normaliser is $P(y \mid \text{past})$,
            which the chain rule also splits into the fast level's note-by-note predictions. That is
            why the two levels agree on the surprise.

            The flat model lacks two things: when the chord will change, and whether this C leads
            to F or to G. A single level could hold both, with a state for every place, chord and
            beat together. Depth reaches the same answer from two small models.
        """,
    ),
    things_to_try=[
        "In the first figure, the fast belief is sometimes right before the bar's notes could "
        "have told it. Find where that begins in the second.",
        "Choose free improvisation. The song is gone, so what does the deep listener still know?",
        "Blur the notes to 0.4. Do longer bars help the slow level to find its place?",
    ],
)


def run(settings: Settings, rng: np.random.Generator) -> Result:
    beats, bars, count = settings.beats, settings.bars, settings.listeners
    notes_of = np.where(np.eye(3), settings.clarity, (1 - settings.clarity) / 2)  # [note, chord]
    chords_of = (1 - settings.improvising) * np.eye(3)[:, SONG] + settings.improvising / 3
    onwards = np.roll(np.eye(4), 1, axis=0)

    # Each performance is joined at a random bar of the song.
    place = (rng.integers(4, size=count) + np.arange(bars)[:, None]) % 4
    chords = rng.multinomial(1, chords_of.T[place]).argmax(axis=-1).repeat(beats, axis=0)
    notes = rng.multinomial(1, notes_of.T[chords]).argmax(axis=-1)  # [beat, performance]

    slow, fast = Model(A=[chords_of], B=[onwards]), Model(A=[notes_of])
    agent = DeepAgent(DeepModel(slow, fast, priors={0: np.eye(3)}), batch=count)
    heard, slow_beliefs, slow_surprise = [], [], 0.0
    for bar in notes.reshape(bars, beats, count):
        for note in bar:
            heard.append(agent.perceive(note))
            slow_beliefs.append(agent.slow.marginals[0])
        slow_surprise += agent.conclude().surprise.mean() / len(notes)

    # The flat listener: on any beat there is a chance of 1 / beats that a new bar begins.
    follows = normalise(chords_of @ onwards @ chords_of.T, axis=0)
    B = (1 - 1 / beats) * np.eye(3) + follows / beats
    with untraced():
        flat = filter_states(hidden_markov(chords_of.mean(axis=1), B, notes_of[notes.T]))

    # Each of these is [listener, beat, performance], with the deep listener first.
    beliefs = np.array(
        [[belief.marginals[0] for belief in heard], flat.marginals[0].swapaxes(0, 1)]
    )
    surprises = np.array([[belief.free_energy for belief in heard], flat.surprises.T])
    correct = (beliefs.round(9).argmax(axis=-1) == chords).mean(axis=(1, 2))
    surprise, by_bar = surprises.mean(axis=(1, 2)), surprises.reshape(2, bars, -1).mean(axis=-1)

    shown = np.arange(10 * beats)
    labels = [str(beat + 1) for beat in shown]
    return Result(
        values={
            "surprise": surprise,
            "saving": surprise[1] - surprise[0],
            "correct": correct,
            "slow_surprise": slow_surprise,
            "slow_drift": np.ptp(np.reshape(slow_beliefs, (bars, beats, -1)), axis=1).max(),
        },
        figures=[
            Heatmap(
                "The fast level: which chord?",
                "In the opening of one performance, the belief can move with every note.",
                values=beliefs[0, shown, 0].T,
                label="belief",
                rows=CHORDS,
                columns=labels,
                column_title="beat",
                layers=[Points("note heard", shown, notes[shown, 0], "observation", size=6)],
            ),
            Heatmap(
                "The slow level: where in the song?",
                "Over the same beats, this belief moves only at the bar lines.",
                values=np.array(slow_beliefs)[shown, 0].T,
                label="belief",
                rows=[f"bar {i} ({CHORDS[chord]})" for i, chord in enumerate(SONG, 1)],
                columns=labels,
                column_title="beat",
                layers=[Points("true place", shown, place[shown // beats, 0], "truth", size=5)],
            ),
            Plot(
                "Surprise, over all the performances",
                f"The deep listener averages {surprise[0]:.2f}, the flat {surprise[1]:.2f}.",
                x=Axis("bar"),
                y=Axis("nats a note"),
                layers=[
                    Line(name, np.arange(1, bars + 1), curve, dots=True)
                    for name, curve in zip(["deep", "flat"], by_bar, strict=True)
                ],
            ),
        ],
    )
