"""Notes within bars within a song: two clocks against one."""

from typing import NamedTuple

import numpy as np

from cookbook import Model, filter_states, hidden_markov
from cookbook.engine.hierarchy import DeepAgent, DeepModel
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Figure, Heatmap, Line, Plot, Points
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


def song_model(clarity: float, improvising: float) -> DeepModel:
    """The slow level steps through the song, and names the chord that the fast level hears."""
    notes_of = np.where(np.eye(3), clarity, (1 - clarity) / 2)  # [note, chord]
    chords_of = (1 - improvising) * np.eye(3)[:, SONG] + improvising / 3  # [chord, place]
    slow = Model(A=[chords_of], B=[np.roll(np.eye(4), 1, axis=0)])
    return DeepModel(slow, Model(A=[notes_of]), priors={0: np.eye(3)})


def perform(
    model: DeepModel, settings: Settings, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The true place, chord and note, each `[beat, performance]`. Each starts at a random bar."""
    place = (rng.integers(4, size=settings.listeners) + np.arange(settings.bars)[:, None]) % 4
    chords = rng.multinomial(1, model.slow.A[0].T[place]).argmax(axis=-1)
    place, chords = place.repeat(settings.beats, axis=0), chords.repeat(settings.beats, axis=0)
    return place, chords, rng.multinomial(1, model.levels[1].A[0].T[chords]).argmax(axis=-1)


class Listening(NamedTuple):
    """What a listener made of each note. Each array starts `[beat, performance]`."""

    chord: Array
    surprise: Array


def listen_deeply(model: DeepModel, notes: Array, beats: int) -> tuple[Listening, Array, float]:
    """The fast level's listening, the slow belief at each beat, and the slow surprise a note."""
    agent = DeepAgent(model, batch=notes.shape[1])
    heard, slow_beliefs, slow_surprise = [], [], 0.0
    for bar in notes.reshape(-1, beats, notes.shape[1]):
        for note in bar:
            heard.append(agent.perceive(note))
            slow_beliefs.append(agent.slow.marginals[0])
        slow_surprise += agent.conclude().surprise.mean() / len(notes)
    chord = np.array([belief.marginals[0] for belief in heard])
    surprise = np.array([belief.free_energy for belief in heard])
    return Listening(chord, surprise), np.array(slow_beliefs), slow_surprise


def listen_flatly(model: DeepModel, notes: Array, beats: int) -> Listening:
    """Track the chord alone. On any beat there is a chance of 1 / beats that a new bar begins."""
    chords_of, onwards, notes_of = model.slow.A[0], model.slow.B[0][..., 0], model.levels[1].A[0]
    follows = normalise(chords_of @ onwards @ chords_of.T, axis=0)
    B = (1 - 1 / beats) * np.eye(3) + follows / beats
    with untraced():
        flat = filter_states(hidden_markov(chords_of.mean(axis=1), B, notes_of[notes.T]))
    return Listening(flat.marginals[0].swapaxes(0, 1), flat.surprises.T)


def plot_levels(chord: Array, slow: Array, notes: Array, place: Array) -> list[Figure]:
    """Both of the deep listener's beliefs, over the same beats of one performance."""
    beats, labels = np.arange(len(notes)), [str(beat + 1) for beat in range(len(notes))]
    return [
        Heatmap(
            "The fast level: which chord?",
            "In the opening of one performance, the belief can move with every note.",
            values=chord.T,
            label="belief",
            rows=CHORDS,
            columns=labels,
            column_title="beat",
            layers=[Points("note heard", beats, notes, "observation", size=6)],
        ),
        Heatmap(
            "The slow level: where in the song?",
            "Over the same beats, this belief can move only at the bar lines.",
            values=slow.T,
            label="belief",
            rows=[f"bar {i} ({CHORDS[name]})" for i, name in enumerate(SONG, 1)],
            columns=labels,
            column_title="beat",
            layers=[Points("true place", beats, place, "truth", size=5)],
        ),
    ]


def plot_surprise(by_bar: Array) -> Plot:
    bars, (deep, flat) = np.arange(1, by_bar.shape[1] + 1), by_bar
    return Plot(
        "Surprise, over all the performances",
        f"The deep listener averages {deep.mean():.2f} nats a note, "
        f"and the flat one {flat.mean():.2f}.",
        x=Axis("bar"),
        y=Axis("nats a note"),
        layers=[Line("deep", bars, deep, dots=True), Line("flat", bars, flat, dots=True)],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, beats = song_model(settings.clarity, settings.improvising), settings.beats
    place, chords, notes = perform(model, settings, rng)
    deep, slow, slow_surprise = listen_deeply(model, notes, beats)
    flat = listen_flatly(model, notes, beats)

    guesses = np.round([deep.chord, flat.chord], 9).argmax(axis=-1)
    by_bar = np.reshape([deep.surprise, flat.surprise], (2, settings.bars, -1)).mean(axis=-1)
    surprise = by_bar.mean(axis=1)
    opening = np.s_[: 10 * beats, 0]  # ten bars of the first performance
    return Result(
        values={
            "surprise": surprise,
            "saving": surprise[1] - surprise[0],
            "correct": (guesses == chords).mean(axis=(1, 2)),
            "slow_surprise": slow_surprise,
            "slow_drift": np.ptp(slow.reshape(settings.bars, beats, -1), axis=1).max(),
        },
        figures=[
            *plot_levels(deep.chord[opening], slow[opening], notes[opening], place[opening]),
            plot_surprise(by_bar),
        ],
        labels=[Labels("listener", ["deep", "flat"], of="surprise, correct")],
    )
