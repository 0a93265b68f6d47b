"""A music box, a television full of static, and a cushion."""

import numpy as np

from cookbook import Model, dirichlet
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Line, Plot, Rule, Series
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
)
from cookbook.worlds import Scenario, World

THINGS = ["music box", "static", "cushion"]
BOX, STATIC, CUSHION = range(3)
PATTERNS = 6

recipe = Recipe(
    title="Curious, but not for ever",
    question="Why does a curious agent tire of pure noise, which never stops surprising it?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["learning", "epistemic"],
    family="dirichlet",
    equations=[
        "novelty",
        "efe-novelty",
        "dirichlet-a",
        "efe",
        "policy-posterior",
        "filtering",
        "vfe",
    ],
    spec=[
        Dial("comfort", "Liking for the cushion (nats)", 0.1, 0.0, 1.0, quantity="preference"),
        Dial("prior", "Prior count for each pattern", 0.25, 0.05, 20.0, log=True, quantity="prior"),
        Fixed("steps", "Choices", 60),
        Fixed("cats", "Cats of each kind", 20),
    ],
    presets=[
        Preset("bare", "A cushion with no charm", {"comfort": 0.0}),
        Preset("jaded", "Seen it all before", {"prior": 20.0}),
    ],
    prediction=Prediction(
        ask="Take away the liking for the cushion, so that only curiosity is left. Where do the "
        "curious cats spend most of their last choices?",
        options=["At the music box", "At the static", "On the cushion"],
        preset="bare",
        answer=lambda v: v.late_curious.argmax(),
        because="""
            The static gets {{ late_curious[1]:.0% }} of them. Its [[novelty]] has sunk to
            {{ novelty_left[1]:.3f }} nats, but the cushion offers none at all. Boredom is a
            comparison: an agent leaves only when something else is worth more.
        """,
    ),
    claims=[
        Law(
            "A curious cat always picks the thing with the most novelty plus comfort.",
            lambda v, s: v.worst_choice < 1e-9,
        ),
        Finding(
            "The curious cats try both toys before they settle.",
            lambda v, s: v.tried_both == 1,
            fails_at="jaded",
        ),
        Finding(
            "They spend under a tenth of their last 20 choices on the static.",
            lambda v, s: v.late_curious[STATIC] < 0.1,
            fails_at="bare",
        ),
        Finding(
            "Cats that seek surprise watch the static far more at the end than curious cats do.",
            lambda v, s: v.late_thrilled[STATIC] > v.late_curious[STATIC] + 0.6,
            fails_at="bare",
        ),
    ],
    explain=Explanations(
        kid="""
            A kitten finds two new toys. The music box goes "ting". Again? "Ting." Again? "Ting."
            All right, that one is solved. The broken television shows a different fizz each time.
            Ooh! The kitten watches for ages, trying to work it out.

            At last it does work it out: "It's just fizz. It could be anything." It still can't
            guess the next picture, but it has stopped getting any better at guessing. So it goes
            for a nap. Its brother only loves being surprised, and he is still sitting there.
        """,
        real_world="""
            Programs that explore video games are sometimes rewarded for their own prediction
            errors. Put a screen of random pictures in the maze, and such a program may stand before
            it for good. Researchers call this the noisy television problem.

            Babies do better. They look longest at sequences that are neither very predictable nor
            very surprising, as one would expect of a creature that is after what can be learned.
        """,
        equation=r"""
            Each toy is a column of $\mathbf a$, with six counts that start at {{ prior:.2f }}. Its
            [[novelty]] is how far one more look is expected to move the belief about that column.
            The curious cat's $G$ is minus the sum of novelty and [[pragmatic_value]]. The other
            cat has the [[entropy]] of the outcome in place of novelty.

            Both toys begin with {{ novelty_first:.2f }} nats of novelty. The music box ends with
            {{ novelty_left[0]:.3f }} and the static with {{ novelty_left[1]:.3f }}, against a
            cushion worth {{ comfort:.2f }}.
        """,
        derivation=r"""
            Novelty is the information that an outcome $o$ shares with the toy's true odds
            $\theta$. Like any mutual information, it is a difference of entropies:

            $$
            \q{novelty}{I(o; \theta)} = \q{entropy}{H[o]}
            - \mathbb E_{Q(\theta)}\big[H[o \mid \theta]\big]
            $$

            The first term is all of the cat's uncertainty. The second is the part that would
            remain if it knew the toy perfectly. For static, both tend to $\ln 6$, and their
            difference to 0. The seeker of surprise keeps the first term alone, and so never leaves.

            With $K$ outcomes, all counted many times, each entry of $\mathbf W$ is close to
            $\frac{1}{2a_i} - \frac{1}{2a_0}$. Averaging under $a_i / a_0$ gives $(K - 1) / 2a_0$.
            So a cushion worth $c$ wins after about $(K - 1) / 2c$ looks at the static.
        """,
    ),
    things_to_try=[
        "Double the liking for the cushion. Does the time spent on static halve, as derived?",
        "Raise the prior count to 3. Why do the two toys now hold the cat about equally long?",
        "At what liking does a curious cat never try a toy? Compare it with the first novelty.",
    ],
)


def playroom(comfort: float) -> Model:
    """The truth. The box always gives the first pattern, and the static gives any of the six."""
    A = np.zeros((PATTERNS + 1, 3))  # [six patterns and then a nap, thing]
    A[0, BOX], A[:-1, STATIC], A[-1, CUSHION] = 1, 1 / PATTERNS, 1
    return Model(
        A=[A],
        B=[np.eye(3)[:, None, :].repeat(3, axis=1)],
        D=[np.eye(3)[CUSHION]],
        log_C=[comfort * A[:, CUSHION]],
        states={"at": THINGS},
        outcomes={"sensation": [*(f"pattern {i + 1}" for i in range(PATTERNS)), "nap"]},
        actions={"at": THINGS},
    )


def new_cat(room: Model, count: float) -> Model:
    """The cat knows the cushion. For each toy it has only the same count on every pattern."""
    prior = room.A[0].copy()
    prior[:-1, :CUSHION] = count
    return room.replace(a=[prior])


def play(scenario: Scenario, cats: int) -> tuple[Array, Array]:
    """Let in curious cats, and as many that seek surprise.

    Returns whether each thing is chosen, `[choice, kind of cat, cat, thing]`, and its novelty,
    `[choices made, curious cat, thing]`.
    """
    # Risk is minus the outcome's entropy and its pragmatic value: alone, it seeks surprise.
    curious = np.repeat([1.0, 0.0], cats)
    terms = {"novelty": curious, "pragmatic_value": curious, "risk": 1 - curious}
    episode, counts = scenario.replace(terms=terms).start(), []
    while not episode.done:
        episode.step()
        counts.append(episode.agent.counts.a[0][:cats])
    chosen = episode.run().actions.reshape(-1, 2, cats, 1) == np.arange(3)
    return chosen, dirichlet.novelty(counts, axis=2)


def plot_watching(shares: Array) -> Plot:
    watched, choices = shares[..., STATIC].cumsum(axis=0), np.arange(1, len(shares) + 1)
    return Plot(
        "Time spent watching static",
        f"On average, the static gets {watched[-1, 0]:.0f} of a curious cat's {len(shares)} "
        f"choices, and {watched[-1, 1]:.0f} of a surprise seeker's.",
        x=Axis("choices made"),
        y=Axis("looks so far", (0, len(shares))),
        layers=[
            Line("seeks novelty", choices, watched[:, 0], "novelty"),
            Line("seeks surprise", choices, watched[:, 1], "entropy"),
        ],
    )


def plot_novelty(novelty: Array, comfort: float) -> Plot:
    return Plot(
        "What is left to learn",
        f"Both toys start with {novelty[0, BOX]:.2f} nats of novelty. The box ends with "
        f"{novelty[-1, BOX]:.2f} and the static with {novelty[-1, STATIC]:.2f}.",
        x=Axis("choices made"),
        y=Axis("novelty (nats)"),
        layers=[
            *(Line(THINGS[toy], range(len(novelty)), novelty[:, toy]) for toy in (BOX, STATIC)),
            Rule("the cushion's comfort", y=comfort, colour="preference"),
        ],
    )


def plot_last_choices(late: Array) -> Bars:
    return Bars(
        "Where the last 20 choices go",
        f"Curious cats give the cushion {late[0, CUSHION]:.0%} and the static "
        f"{late[0, STATIC]:.0%}. Seekers of surprise give the static {late[1, STATIC]:.0%}.",
        categories=THINGS,
        series=[
            Series("seeks novelty", late[0], "novelty"),
            Series("seeks surprise", late[1], "entropy"),
        ],
        axis=Axis("share of choices", (0, 1), percent=True),
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    room, seed = playroom(settings.comfort), int(rng.integers(2**31))
    scenario = Scenario(new_cat(room, settings.prior), World(room), steps=settings.steps, seed=seed)
    chosen, novelty = play(scenario, settings.cats)

    shares = chosen.mean(axis=2)  # [choice, kind of cat, thing]
    late = shares[-20:].mean(axis=0)
    worth = novelty[:-1] + settings.comfort * np.eye(3)[CUSHION]
    return Result(
        values={
            "late_curious": late[0],
            "late_thrilled": late[1],
            "tried_both": chosen[:, 0, :, :CUSHION].any(axis=0).all(axis=-1).mean(),
            "novelty_first": novelty[0, 0, BOX],
            "novelty_left": novelty[-1].mean(axis=0)[:CUSHION],
            "worst_choice": (worth.max(axis=-1) - (worth * chosen[:, 0]).sum(axis=-1)).max(),
        },
        figures=[
            plot_watching(shares),
            plot_novelty(novelty.mean(axis=1), settings.comfort),
            plot_last_choices(late),
        ],
        scenario=scenario,
        labels=[
            Labels("thing", THINGS, of="late_curious, late_thrilled"),
            Labels("thing", THINGS[:CUSHION], of="novelty_left"),
        ],
    )
