"""A friend answers across a noisy room. What should you do with a word that you only half heard?"""

import numpy as np

from cookbook import Agent, Model, Soft, sense
from cookbook.engine.probability import Array, softmax
from cookbook.figures import Axis, Bars, Line, Plot, Series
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

LISTENERS = ["keeps the doubt", "rounds it off"]

recipe = Recipe(
    title="A word half heard",
    question="What should an agent believe when it is not sure which outcome it saw?",
    chapter=4,
    level="intermediate",
    minutes=6,
    tags=["perception", "bayesian"],
    family="hmm",
    equations=["soft-evidence", "filtering", "vfe"],
    spec=[
        Dial("clarity", "Clarity of the speech", 1.0, 0.05, 6.0, step=0.05, quantity="precision"),
        Dial("honesty", "Chance a word fits the mood", 0.8, 0.55, 0.95, quantity="likelihood"),
        Fixed("words", "Words in a conversation", 6),
        Fixed("friends", "Conversations", 2000),
    ],
    presets=[
        Preset("roar", "A roaring party", {"clarity": 0.05}),
        Preset("quiet", "A quiet room", {"clarity": 6.0}),
    ],
    prediction=Prediction(
        ask="At a roaring party, the sounds say almost nothing about the words. One listener takes "
        "the likelier word as certain every time. How sure of the mood is it after six words?",
        options=["About 50%", "About 80%", "Completely sure"],
        preset="roar",
        answer=lambda v: int(v.confidence[1] > 0.65) + int(v.confidence[1] > 0.95),
        because="""
            It is {{ confidence[1]:.0% }} sure on average, and right {{ accuracy[1]:.0% }} of the
            time. Its guesses are close to coin flips, but it treats each one as a word that was
            clearly heard. Six flips seldom split evenly, so it usually finds a mood in the noise.
        """,
    ),
    claims=[
        Law(
            "A half-heard word never moves the belief further than a clearly heard one would.",
            lambda v, s: v.largest_belief <= s.honesty + 1e-9,
        ),
        Law(
            "The listener that keeps its doubt is right about as often as it expects to be.",
            lambda v, s: abs(v.confidence[0] - v.accuracy[0]) < 0.05,
        ),
        Finding(
            "The listener that rounds off is overconfident by more than five points.",
            lambda v, s: v.confidence[1] - v.accuracy[1] > 0.05,
            fails_at="quiet",
        ),
    ],
    explain=Explanations(
        kid="""
            Your friend shouts something across the playground. It was probably "great", but it
            might have been "bad". You could pretend that you heard "great" for certain. Or you
            could think, "That sounded a bit more like great, so she is a bit more likely to be
            happy."

            If you pretend every time, you soon feel very sure about things that you never heard.
        """,
        real_world="""
            An image classifier does not report "cat". It reports a score for each label. If a robot
            keeps only the top label, it throws away the difference between a clear view and a
            blurred one, and it then trusts both equally. Passing all the scores on keeps that
            difference. If the scores already include the classifier's own prior over labels, that
            prior must be divided out first, or it is counted twice.
        """,
        equation="""
            The hidden state is your friend's mood, and the outcome is the word that she says. You
            do not observe the word. You observe a sound, which gives each word a weight. The
            [[likelihood]] of a mood is the weighted sum of the two rows of $\\mathbf A$.

            The first figure shows the [[posterior]] after one word, for every weight. The second
            compares how sure each listener is with how often it is right. The listener that keeps
            its doubt is {{ confidence[0]:.0% }} sure and {{ accuracy[0]:.0% }} right.
        """,
        derivation=r"""
            Write $s$ for the mood, $o$ for the word and $x$ for the sound. The sound depends on the
            mood only through the word. We do not know the word, so we sum over it:

            $$
            P(x \mid s) = \sum_o P(x \mid o)\, P(o \mid s)
            = \sum_o \q{observation}{w_o}\, \q{likelihood}{\mathbf A_{os}}
            $$

            The weight $w_o$ is therefore the likelihood of the sound under word $o$. Bayes' rule
            divides by the total over moods, so multiplying every weight by one number leaves the
            posterior as it was. Here each word gives a Gaussian sound with a variance of 1, and the
            two means are `clarity` apart. So the log of the ratio of the weights is `clarity`
            times $x$.

            If the weights are equal, the sum is the same for every mood, because each column of
            $\mathbf A$ sums to 1. The belief then does not move.
        """,
    ),
    things_to_try=[
        "Raise the clarity until the two listeners agree. Why does rounding do no harm there?",
        "Make the words more honest at the roaring party. Which listener becomes more sure?",
    ],
)


def friend(honesty: float) -> Model:
    return Model(
        A=[[[honesty, 1 - honesty], [1 - honesty, honesty]]],
        states={"mood": ["happy", "sad"]},
        outcomes={"word": ["great", "bad"]},
    )


def converse(model: Model, settings: Settings, rng: np.random.Generator) -> tuple[Array, Array]:
    """The final belief in the true mood, `[listener, friend]`, and what was heard from friend 0."""
    moods = rng.integers(2, size=settings.friends)
    words = sense(model.A[0], np.tile(moods, (settings.words, 1)), rng)
    sounds = rng.normal((0.5 - words) * settings.clarity)
    weights = softmax(settings.clarity * sounds[..., None] * [0.5, -0.5])  # [word, friend, outcome]
    doubting, rounding = (Agent(model, batch=settings.friends) for _ in LISTENERS)
    for heard in weights:
        doubting.perceive(Soft(heard))
        rounding.perceive(heard.argmax(axis=-1))
    beliefs = np.array([doubting.marginals[0], rounding.marginals[0]])
    return beliefs[:, np.arange(settings.friends), moods], weights[:, 0]


def after_one_word(model: Model, weight: Array) -> Array:
    """The belief in a happy mood, for each weight on "great"."""
    heard = Soft(np.stack([weight, 1 - weight], axis=-1))
    return Agent(model, batch=len(weight)).perceive(heard)["mood"][:, 0]


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, weight = friend(settings.honesty), np.linspace(0, 1, 41)
    with untraced():
        in_truth, first_conversation = converse(model, settings, rng)
        happy = after_one_word(model, weight)
    listener = Agent(model)
    for heard in first_conversation:
        listener.perceive(Soft(heard))

    confidence = np.maximum(in_truth, 1 - in_truth).mean(axis=1)
    accuracy = (0.5 + np.sign((in_truth - 0.5).round(9)) / 2).mean(axis=1)  # a tie is half right
    one_word = Plot(
        "After one word",
        f"As the weight on “great” rises, the belief in a happy mood goes from {happy[0]:.0%} to "
        f"{happy[-1]:.0%}. Rounding makes that whole change in one jump.",
        x=Axis("weight on “great”", (0, 1)),
        y=Axis("belief that she is happy", (0, 1), percent=True),
        layers=[
            Line(LISTENERS[0], weight, happy, 0),
            Line(LISTENERS[1], [0, 0.5, 0.5, 1], happy[[0, 0, -1, -1]], 1),
        ],
    )
    calibration = Bars(
        "After six words",
        f"The listener that rounds off is {confidence[1]:.0%} sure and {accuracy[1]:.0%} right. "
        f"The other is {confidence[0]:.0%} sure and {accuracy[0]:.0%} right.",
        categories=LISTENERS,
        series=[
            Series("how sure", confidence, "belief"),
            Series("how often right", accuracy, "truth"),
        ],
        axis=Axis("share", (0, 1), percent=True),
    )
    return Result(
        values={"confidence": confidence, "accuracy": accuracy, "largest_belief": happy.max()},
        figures=[one_word, calibration],
        labels=[Labels("listener", LISTENERS, of="confidence, accuracy")],
    )
