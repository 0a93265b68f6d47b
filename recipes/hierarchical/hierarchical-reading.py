"""Sentences over words over letters: a reader who looks only where there is something to learn."""

import numpy as np

from cookbook import Model
from cookbook.engine.hierarchy import DeepAgent, DeepModel
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Heatmap, Line, Plot, Points, Series
from cookbook.recipe import (
    Choice,
    Dial,
    Explanations,
    Finding,
    Labels,
    Law,
    Prediction,
    Preset,
    Recipe,
    Result,
    Settings,
    best,
    listed,
    untraced,
)

WORDS, ALPHABET = ["flee", "feed", "wait"], "adefiltw"
SENTENCES = [
    "flee wait feed wait",
    "wait wait wait feed",
    "wait flee wait feed",
    "flee wait feed flee",
    "wait wait wait flee",
    "wait flee wait flee",
]
MISPRINT = "flee wait wait wait"
MOVE_ON = 4  # the eye's fifth action, after the four letters of a word

recipe = Recipe(
    title="Reading between the words",
    question="Why do a reader's eyes jump over some words without looking at them?",
    chapter=7,
    level="intermediate",
    minutes=8,
    tags=["hierarchical", "epistemic", "book"],
    family="pomdp",
    equations=["deep-temporal", "information-gain", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Choice("page", "The page says", SENTENCES[0], [*SENTENCES, MISPRINT], quantity="truth"),
        Dial("trust", "Trust in a glance", 0.99, 0.5, 0.999, step=0.001, quantity="likelihood"),
        Dial("effort", "Cost of a glance (nats)", 0.1, 0.001, 1.0, log=True, quantity="preference"),
        Dial("misprints", "Words expected to be random", 0.0, 0.0, 1.0, quantity="prior"),
    ],
    presets=[
        Preset("misprint", "A misprint in word 3", {"page": MISPRINT}),
        Preset("proofreader", "A proofreader", {"page": MISPRINT, "misprints": 0.2}),
        Preset("lazy", "Too tired to read", {"effort": 1.0}),
    ],
    prediction=Prediction(
        ask="The printer has set the third word wrongly, so that the page matches no sentence "
        "that the reader knows. How many glances does that word get?",
        options=["None", "One, like any other", "Several, out of puzzlement"],
        preset="misprint",
        answer=lambda v: min(v.glances[2], 2),
        because="""
            The first word has already told the reader what the third must be, so a glance there
            promises no [[information_gain]]. It finishes {{ confidence:.1% }} sure that it has read
            "{{ reading }}". You cannot be surprised by what you do not look at.
        """,
    ),
    claims=[
        Law(
            "The sentences predict that the first word is “wait” two times in three.",
            lambda v, s: np.allclose(
                3 * v.first_prior, (1 - s.misprints) * np.array([1, 0, 2]) + s.misprints
            ),
        ),
        Law(
            "A word is skipped exactly when no letter of it promises more than a glance costs.",
            lambda v, s: ((v.glances == 0) == (v.promise < s.effort)).all(),
        ),
        Finding(
            "The reader skips at least one word.",
            lambda v, s: (v.glances == 0).any(),
            fails_at="proofreader",
        ),
        Finding(
            "It ends over 90% sure of the sentence that is on the page.",
            lambda v, s: v.reading == s.page and v.confidence > 0.9,
            fails_at="misprint",
        ),
        Finding(
            "It takes fewer glances than a reader who knows the words but not the sentences.",
            lambda v, s: v.glances.sum() < v.flat_glances.sum(),
            fails_at="proofreader",
        ),
    ],
    explain=Explanations(
        kid="""
            "Once upon a ..." You didn't need the last word, did you? And to tell "cat" from "dog"
            you don't need all three letters: one will do.

            This reader is two helpers. The little one peeks at letters and works out words. The big
            one collects words and works out the story. Before each word, the big one whispers what
            it will probably be. If the whisper is sure enough, the little one doesn't even peek.
            That makes reading quick, and it is why you miss your own spelling mistakes.
        """,
        real_world="""
            Eye trackers show that skilled readers never land on a sizeable share of the words in
            a text, and that a word is skipped more often when the words before it make it easy to
            guess. The same habit makes authors poor at proofreading their own work: they know too
            well what it says.

            An old proofreader's trick is to read the page backwards. That takes away the sentence,
            and with it the prediction, so that every word is worth a look again.
        """,
        equation=r"""
            The slow level's states are the sentence and the place in it, and its outcome $k$ is a
            word. It sends down its [[prediction]] $\q{prediction}{\mathbf o}$ as the fast level's
            prior $\mathbf D$. The fast level then picks the letter with the highest
            [[information_gain]], until none is worth the {{ effort:.3f }} nats that a glance costs.
            Its [[evidence]] for each word goes back up, and the slow level takes one step.

            Here the best first glance at each word promised {{ promise[0]:.2f }},
            {{ promise[1]:.2f }}, {{ promise[2]:.2f }} and {{ promise[3]:.2f }} nats. The letters
            are always seen correctly, but the reader allows that a glance might mislead.
        """,
        derivation=r"""
            Moving on shows nothing and costs nothing. So, relative to that, a glance at letter $j$
            has $G_j = c - \q{information_gain}{\mathcal I_j}$, where $c$ is its cost. A letter
            cannot reveal more about the word than there is to know:

            $$
            \q{information_gain}{\mathcal I_j}
            = H[\text{word}] - H[\text{word} \mid \text{letter } j]
            \le H[\mathbf D]
            $$

            A word is therefore sure to be skipped once $H[\mathbf D] < c$. Two of the six sentences
            begin with "flee", and both go on "wait feed". Had that first word been read without
            doubt, $\mathbf D$ for the next two would have no entropy at all, and for the last it
            would have $\ln 2$.

            A skipped word sends up the same evidence for every $k$, so the slow belief stays as it
            was: a guess is never mistaken for a confirmation.
        """,
    ),
    things_to_try=[
        "Choose a sentence that begins with “wait”. Which word is skipped now, and why only one?",
        "Raise the share of random words from 0. How little doubt makes it read every word?",
        "Why does the reader who knows only words never look at a first or a third letter?",
    ],
)


def reader(settings: Settings, misprints: float) -> DeepAgent:
    """A slow level that knows the sentences, above a fast level that knows the words."""
    # The fast level: which word is this, and where is my eye? A[letter, word, eye].
    letters = np.zeros((len(ALPHABET) + 1, len(WORDS), 5))
    letters[:-1, :, :MOVE_ON] = (1 - settings.trust) / (len(ALPHABET) - 1)
    letters[-1, :, MOVE_ON] = 1  # between words, the eye sees a blank
    for w, word in enumerate(WORDS):
        letters[[ALPHABET.index(letter) for letter in word], w, range(4)] = settings.trust
    fast = Model(
        A=[letters],
        B=[None, np.eye(5)[:, None, :].repeat(5, axis=1)],
        log_C=[np.r_[np.full(len(ALPHABET), -settings.effort), 0]],
        states={"word": WORDS, "eye": None},
    )

    # The slow level: which sentence is this, and how far in am I? A[word, sentence, place].
    spelt = np.array([sentence.split() for sentence in SENTENCES])
    words = (1 - misprints) * (spelt == np.reshape(WORDS, (3, 1, 1))) + misprints / 3
    slow = Model(A=[words], B=[None, np.roll(np.eye(4), 1, axis=0)], D=[None, np.eye(4)[0]])
    return DeepAgent(DeepModel(slow, fast, priors={"word": np.eye(3)}), seed=0)


def read(agent: DeepAgent, page: str) -> tuple[Array, Array, Array]:
    """Each glance as (word, letter); each word's promise; and the belief after each word."""
    glances, promise, beliefs = [], [], [agent.slow.marginals[0]]
    for place, word in enumerate(page.split()):
        promise.append(agent.plan().information_gain.max())
        for _ in range(12):
            if (eye := agent.act()[1]) == MOVE_ON:
                break
            agent.perceive(ALPHABET.index(word[eye]))
            glances.append((place, eye))
        beliefs.append(agent.conclude().marginals[0])
    return np.array(glances, dtype=int).reshape(-1, 2), np.array(promise), np.array(beliefs)


def scan_path(name: str, page: str, glances: Array, y: float, colour: int) -> list[Line | Points]:
    """A line of print at height y, with an arc for each jump of the eye."""
    stops, along = np.r_[-1, glances @ [5, 1], len(page)], np.linspace(0, 1, 15)
    jumps = np.diff(stops)[:, None]
    x = stops[:-1, None] + jumps * along
    lift = np.sqrt(np.abs(jumps)) * along * (1 - along)
    return [
        Points("", range(len(page)), y - 0.1, size=0, names=list(page.upper())),
        Line(name, x.ravel(), y + 0.4 + lift.ravel(), colour),
        Points(name, np.r_[stops[1:-1], np.nan], y + 0.4, colour, size=11),
    ]


def plot_glances(page: str, glances: Array, flat_glances: Array) -> Plot:
    return Plot(
        "Where the eye lands",
        f"Glances in all: {len(glances)} with the sentences, {len(flat_glances)} without.",
        x=Axis("", (-1, 19), ticks={}),
        y=Axis("", (-0.5, 3.6), ticks={}),
        layers=[
            *scan_path("knows the sentences", page, glances, 2, colour=0),
            *scan_path("knows only words", page, flat_glances, 0, colour=1),
        ],
    )


def plot_beliefs(beliefs: Array) -> Heatmap:
    reading, confidence = best(SENTENCES, beliefs[-1]), beliefs[-1].max()
    return Heatmap(
        "Which sentence is it?",
        f"The reader ends undecided among {len(reading.names)} sentences, at {confidence:.1%} each."
        if reading.tied
        else f"The reader ends {confidence:.1%} sure of “{reading}”.",
        values=beliefs.T,
        label="belief",
        rows=SENTENCES,
        columns=list("01234"),
        column_title="words passed",
    )


def plot_promises(promise: Array, effort: float) -> Bars:
    return Bars(
        "What a glance at each word promises",
        f"The words promise {listed([f'{x:.2f}' for x in promise])} nats. "
        "A word is skipped if its bar is below the cost.",
        categories=[f"word {n}" for n in range(1, 5)],
        series=[Series("information gain", promise, "information_gain")],
        rules=[Series("cost of a glance", effort, "preference")],
        axis=Axis("nats"),
    )


def run(settings: Settings) -> Result:
    agent = reader(settings, settings.misprints)
    first_prior = agent.slow.expect()
    glances, promise, beliefs = read(agent, settings.page)
    with untraced():  # a reader who expects every word to be random has no use for sentences
        flat_glances = read(reader(settings, misprints=1.0), settings.page)[0]

    reading = best(SENTENCES, beliefs[-1])
    return Result(
        values={
            "glances": np.bincount(glances[:, 0], minlength=4),
            "flat_glances": np.bincount(flat_glances[:, 0], minlength=4),
            "promise": promise,
            "reading": "undecided" if reading.tied else str(reading),
            "confidence": beliefs[-1].max(),
            "first_prior": first_prior,
        },
        figures=[
            plot_glances(settings.page, glances, flat_glances),
            plot_beliefs(beliefs),
            plot_promises(promise, settings.effort),
        ],
        labels=[
            Labels("place in the sentence", range(1, 5), of="glances, flat_glances, promise"),
            Labels("word", WORDS, of="first_prior"),
        ],
    )
