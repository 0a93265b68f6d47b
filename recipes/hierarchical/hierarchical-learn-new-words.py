"""Three levels read noisy text, and the sentence teaches the level below it two new words."""

import numpy as np

from cookbook import DeepAgent, DeepModel, Model, PerAgent
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Heatmap, Line, Plot, Rule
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

WORDS = ["cat", "dog", "mew", "yip"]  # two that the reader knows, and then two that are new
LETTERS = sorted(set("".join(WORDS)))
SPELLING = np.array([[LETTERS.index(letter) for letter in word] for word in WORDS])
NEW = [2, 3]

recipe = Recipe(
    title="Learning new words from context",
    question="With no teacher to say which word is which, how can a reader learn to spell two "
    "words that it has never seen?",
    chapter=7,
    level="advanced",
    minutes=10,
    tags=["hierarchical", "learning"],
    family="dirichlet",
    equations=["deep-temporal", "dirichlet-a", "filtering", "vfe"],
    spec=[
        Dial("context", "Sounds that fit their animal", 0.9, 0.5, 1.0, quantity="prior"),
        Dial("sight", "Chance of seeing a letter rightly", 0.9, 0.2, 0.99, quantity="likelihood"),
        Fixed("sentences", "Sentences read", 14),
        Fixed("readers", "Readers, each with its own text", 16),
    ],
    presets=[
        Preset("no-context", "Any animal makes any sound", {"context": 0.5, "sight": 0.99}),
        Preset("weak", "A weak hint", {"context": 0.75}),
        Preset("blurred", "Blurred print", {"sight": 0.3}),
    ],
    prediction=Prediction(
        ask="Make the print almost perfect, but let either animal make either sound. The reader "
        "now sees *mew* and *yip* clearly, about seven times each. What does it learn?",
        options=[
            "Both words, and sooner than before",
            "Both words, though it may swap them",
            "One blend of the two, which it gives to both words",
        ],
        preset="no-context",
        answer=lambda v: 2 if v.difference < 0.01 else int(v.learned < 0.8),
        because="""
            The two new words begin with the same counts, and now nothing makes one of them more
            likely than the other. Each letter is shared equally between them, so their counts stay
            the same for ever. The right letter ends with a probability of {{ learned:.0% }}.
        """,
    ),
    claims=[
        Law(
            "A reader that ignores the sentence never tells the two new words apart.",
            lambda v, s: v.difference_if_ignored < 1e-9,
        ),
        Law(
            "Each letter that is read adds exactly one count, shared among the words.",
            lambda v, s: abs(v.counts_added - 6 * s.sentences) < 1e-6,
        ),
        Finding(
            "By the end, the right letter of a new word has a probability of over 70%.",
            lambda v, s: v.learned > 0.7,
            fails_at="no-context",
        ),
    ],
    explain=Explanations(
        kid="""
            You can read *cat* and *dog*, and you know that each makes its own sound. You just
            don't know how the sounds are spelled. One day you read "cat mew". You have never seen
            that second word, but it comes after *cat*, so it is probably the cat's sound. You make
            a note of its letters.

            Nobody told you the answer. The rest of the sentence did. After a few pages you know
            both new words, even though some of the letters were smudged.
        """,
        real_world="""
            Children learn most of their words without ever being given a definition. Each sentence
            leaves the meaning of a new word a little less open, and the hints add up over many
            sentences.

            Speech recognisers have been trained in a similar way. Nobody marks where each vowel or
            consonant begins. A model of the words says which one is probably being spoken, and the
            model of that one learns from the guess.
        """,
        equation=r"""
            There are three levels. One step of the sentence level is a whole word, and one step of
            the word level is a whole letter. Each level sends its [[prediction]]
            $\q{prediction}{\mathbf o}$ down as the [[prior]] of the level below, and gets back the
            [[evidence]] $\q{evidence}{\mathbf L}$ for each thing that it might have predicted.

            Only the word level learns. Its counts $\mathbf a$ say which letter each word has in
            each place. It never sees a letter or a word for certain, so it shares each count among
            them by its [[posterior]]. After {{ sentences }} sentences, the right letter of a new
            word has a probability of {{ learned:.0% }}.
        """,
        derivation=r"""
            Let $s$ be the word and the place in it, and let $k$ be the letter. The level below
            reports $L_k$, the log probability of what it saw if the letter was $k$. The joint
            posterior over the two is

            $$
            Q(k, s) \propto e^{L_k}\,\mathbf A_{ks}\,\q{prior}{Q^-(s)}
            $$

            and the counts grow by that much: $\mathbf a_{ks} \leftarrow \mathbf a_{ks} + Q(k, s)$.

            At first, the two new words have the same columns of $\mathbf A$. So the ratio of what
            they gain is just the ratio of their priors $Q^-(s)$, which the sentence level sets. If
            that ratio is 1, their columns stay equal. If it is not, they begin to differ, and from
            then on the letters themselves help to say which word is being read.
        """,
    ),
    things_to_try=[
        "Choose *A weak hint*. The sound now fits the animal 75% of the time. How far beyond a "
        "blend does the reader get?",
        "Choose *Blurred print*. The reader knows how poorly it sees. Why does that make it slow "
        "to learn, even with a strong hint?",
        "In the second figure, look for letters of the other word. Raise the first dial to 1, and "
        "see whether they go.",
    ],
)


def reader_model(context: Array, sight: float) -> DeepModel:
    """Sentences above words above letters. `context` is what each reader believes that dial is."""
    # A sentence is an animal, and then probably that animal's sound: [word, topic, place].
    words = np.zeros((len(context), 4, 2, 2))
    words[:, :2, :, 0] = np.eye(2)
    words[:, 2:, :, 1] = np.where(np.eye(2), context[:, None, None], 1 - context[:, None, None])
    sentence = Model(A=[PerAgent(words)], B=[None, np.eye(2)[::-1]], D=[None, [1, 0]])

    # The counts are [letter, word, place]. They are flat and small for the two new words.
    counts = np.full((len(LETTERS), 4, 3), 0.05)
    counts[:, :2] += 100 * np.equal.outer(range(len(LETTERS)), SPELLING[:2])
    word = Model(a=[counts], B=[None, np.roll(np.eye(3), 1, axis=0)], D=[None, [1, 0, 0]])

    misread = (1 - sight) / (len(LETTERS) - 1)
    letter = Model(A=[np.where(np.eye(len(LETTERS)), sight, misread)])

    spelling = DeepModel(word, letter, priors={0: np.eye(len(LETTERS))})
    return DeepModel(sentence, spelling, priors={0: np.eye(4)})


def glimpses(settings: Settings, rng: np.random.Generator) -> Array:
    """The letters as they are seen, `[sentence, word, letter, reader]`."""
    shape = settings.sentences, settings.readers
    animal = rng.integers(2, size=shape)
    sound = 2 + (animal ^ (rng.random(shape) > settings.context))
    printed = SPELLING[np.stack([animal, sound], axis=1)].swapaxes(-1, -2)
    slip = rng.integers(1, len(LETTERS), printed.shape) * (
        rng.random(printed.shape) > settings.sight
    )
    return (printed + slip) % len(LETTERS)


def read(text: Array, model: DeepModel) -> Array:
    """The word level's counts at first and after each sentence, `[time, reader, ...]`."""
    agent = DeepAgent(model)
    counts = [agent.level(1).counts.a[0]]
    for sentence in text:
        for word in sentence:
            for letter in word:
                agent.perceive(letter[:, None])
                agent.conclude()  # the word level hears about the letter, and learns
            agent.conclude(level=0)  # the sentence level hears about the word
        agent.new_trial()
        counts.append(agent.level(1).counts.a[0])
    return np.array(counts)


def plot_learning(right: Array, right_if_ignored: Array) -> Plot:
    read_so_far = np.arange(len(right))
    return Plot(
        "Learning to spell the new words",
        f"The right letter ends with a probability of {right[-1]:.0%}. For readers who ignore "
        f"the sentence, it ends at {right_if_ignored[-1]:.0%}.",
        x=Axis("sentences read"),
        y=Axis("probability of the right letter", (0, 1), percent=True),
        layers=[
            Line("using the sentence", read_so_far, right, "posterior"),
            Line("ignoring it", read_so_far, right_if_ignored, 1),
            Rule("a blend of both words", y=0.5),
        ],
    )


def plot_spelling(A: Array, difference: float) -> Heatmap:
    return Heatmap(
        "What one reader has learned",
        "Each row is one place in a new word. Over all readers, the two words' rows differ by "
        f"{difference:.0%} of their probability.",
        values=A[:, NEW].reshape(len(LETTERS), -1).T,
        label="probability",
        rows=[f"{animal}'s sound, {place}" for animal in WORDS[:2] for place in (1, 2, 3)],
        columns=LETTERS,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    # Each text has two readers: one that knows how well the sounds fit, and one that ignores it.
    context = np.repeat([settings.context, 0.5], settings.readers)
    text = np.tile(glimpses(settings, rng), 2)
    counts = read(text, reader_model(context, settings.sight))

    A = normalise(counts, axis=2)  # [time, reader, letter, word, place]
    right = A[:, :, SPELLING[NEW], np.array(NEW)[:, None], np.arange(3)]
    right, right_if_ignored = right.reshape(len(A), 2, -1).mean(axis=-1).T
    apart = np.abs(A[-1, :, :, NEW[0]] - A[-1, :, :, NEW[1]]).sum(axis=1) / 2
    difference, difference_if_ignored = apart.reshape(2, -1).mean(axis=-1)
    return Result(
        values={
            "learned": right[-1],
            "learned_if_ignored": right_if_ignored[-1],
            "difference": difference,
            "difference_if_ignored": difference_if_ignored,
            "counts_added": (counts[-1, 0] - counts[0, 0]).sum(),
        },
        figures=[plot_learning(right, right_if_ignored), plot_spelling(A[-1, 0], difference)],
    )
