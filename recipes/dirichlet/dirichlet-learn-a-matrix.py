"""A walker learns which bird sings where, if it can tell the places apart."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Heatmap, Line, Plot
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
from cookbook.worlds import Scenario, World

PLACES, BIRDS = ["wood", "field", "pond"], ["owl", "lark", "duck"]
TRUE_A = np.array([[0.85, 0.10, 0.05], [0.10, 0.80, 0.10], [0.05, 0.10, 0.85]])

recipe = Recipe(
    title="Learning what things sound like",
    question="Can an agent learn its likelihood just by counting, when it is unsure where it is?",
    chapter=7,
    level="intermediate",
    minutes=7,
    tags=["learning"],
    family="dirichlet",
    equations=["dirichlet-a", "filtering", "vfe", "efe", "novelty", "policy-posterior"],
    spec=[
        Dial(
            "signs", "Chance of seeing a signpost", 0.9, 0.0, 1.0, step=0.05, quantity="likelihood"
        ),
        Dial("hunch", "Head start on the right bird", 0.0, 0.0, 5.0, step=0.1, quantity="prior"),
        Fixed("stay", "Chance of staying in a place", 0.85),
        Fixed("steps", "Steps", 150),
        Fixed("walkers", "Walkers", 20),
    ],
    presets=[
        Preset("lost", "No signposts", {"signs": 0.0}),
        Preset("hunch", "No signposts, but a hunch", {"signs": 0.0, "hunch": 2.0}),
    ],
    prediction=Prediction(
        ask="Take the signposts away. The birds still come in long runs, owls and then ducks, that "
        "plainly belong to different places. What does the walker learn?",
        options=[
            "The right birds, more slowly",
            "Three distinct places, under the wrong names",
            "That every place sounds the same",
        ],
        preset="lost",
        answer=lambda v: 2 if v.difference < 0.01 else int(v.error > 0.2),
        because="""
            Its three columns differ by {{ difference:.3f }}. It starts with no reason to put an owl
            in one place sooner than another, so it gives each a third of the count. That leaves the
            columns equal, and so it has no reason the next time either.
        """,
    ),
    claims=[
        Law(
            "Each call adds exactly one count, however it is shared out.",
            lambda v, s: np.isclose(v.counts_added, s.steps + 1),
        ),
        Finding(
            "The walker comes to expect different birds in different places.",
            lambda v, s: v.difference > 1e-9,
            fails_at="lost",
        ),
        Finding(
            "On average, a learned column ends with under 12% of its probability misplaced.",
            lambda v, s: v.error < 0.12,
            fails_at="lost",
        ),
    ],
    explain=Explanations(
        kid="""
            You have three jam jars, marked wood, field and pond. Each time you hear a bird, you
            drop a bead of its colour into the jar for the place where you are. After a long walk,
            the pond jar is nearly all duck beads. You have learned where ducks live!

            Now try it in thick fog. You hear a duck, but where are you? To be fair, you smash the
            bead and put a third in each jar. You can walk all year like that, and the three jars
            will look exactly alike.
        """,
        real_world="""
            A phone that sorts your photographs by face learns quickly when you name a few of them,
            because each name says which pile to add to. With no names it must make up its own
            piles, and such programs are always started from piles that differ a little at random.

            It is also a common first bug in a learning agent. Flat counts look like the neutral
            choice, and the agent then runs without complaint and learns nothing about its states.
        """,
        equation=r"""
            Each entry of $\mathbf a$ counts one bird in one place, and starts at 1, plus any hunch.
            After a call $o$, the walker adds its [[belief]] $\q{belief}{\mathbf s}$ about the place
            to that bird's row. Its [[likelihood]] $\q{likelihood}{\mathbf A}$ is the counts, with
            each column scaled to sum to 1.

            A signpost makes $\q{belief}{\mathbf s}$ certain, so the whole count lands in one
            column. With signposts on {{ signs:.0% }} of steps, the average column ends with
            {{ error:.0% }} of its probability on the wrong birds.
        """,
        derivation=r"""
            A Dirichlet prior on column $j$ has the log density
            $\sum_i (a_{ij} - 1) \ln A_{ij}$, plus a constant. One call has the log likelihood
            $\ln A_{ij}$ if the bird is $i$ and the place is $j$. The place is uncertain, so free
            energy takes the average, $\sum_{ij} o_i\, \q{belief}{s_j} \ln A_{ij}$. Add the two:

            $$
            \ln Q(\mathbf A) = \sum_{ij} \big(a_{ij} + o_i\, \q{belief}{s_j} - 1\big) \ln A_{ij}
            + \text{constant}
            $$

            That is a Dirichlet again, with counts $a + o \otimes \q{belief}{\mathbf s}$.

            Now suppose that the columns are equal and the belief is flat. A call is then as likely
            in any place, so the belief stays flat, and every column gains the same third. By
            induction this holds at every step. More data cannot break a tie that is exact.
        """,
    ),
    things_to_try=[
        "Show signposts on only one step in five. How do the calls in between still get "
        "counted in the right column?",
        "With no signposts, find the smallest hunch that pulls the columns clearly apart.",
        "Play the first figure. Why do the columns sharpen one at a time?",
    ],
)


def countryside(signs: float, stay: float) -> Model:
    """The truth: how the walker wanders, which bird calls where, and when a signpost shows."""
    signposts = np.vstack([signs * np.eye(3), np.full(3, 1 - signs)])
    return Model(
        A=[TRUE_A, signposts],
        B=[np.where(np.eye(3), stay, (1 - stay) / 2)],
        states={"place": PLACES},
        outcomes={"bird": BIRDS, "signpost": [*PLACES, "none"]},
    )


def walk(scenario: Scenario, walkers: int) -> Array:
    """The counts, `[calls heard, walker, bird, place]`."""
    episode = scenario.replace(batch=walkers).start(record=False)
    counts = [episode.agent.counts.a[0]]
    while not episode.done:
        episode.step()
        counts.append(episode.agent.counts.a[0])
    return np.array(counts)


def plot_likelihood(learned: Array) -> Heatmap:
    return Heatmap(
        "One walker's likelihood",
        "In truth, each place has its own bird on 80% to 85% of calls.",
        values=learned[1::5],
        label="chance of the bird",
        rows=BIRDS,
        columns=PLACES,
        colour="likelihood",
        frames=[f"calls heard: {n}" for n in range(1, len(learned), 5)],
    )


def plot_error(error: Array) -> Plot:
    calls = np.arange(len(error))
    return Plot(
        "Distance from the truth",
        f"The average starts at {error[0].mean():.0%} and ends at {error[-1].mean():.0%}.",
        x=Axis("calls heard"),
        y=Axis("probability misplaced", (0, 0.6), percent=True),
        layers=[
            *(Line("single walkers", calls, one, "reference", faint=True) for one in error.T[:6]),
            Line("average", calls, error.mean(axis=1), "error"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    truth = countryside(settings.signs, settings.stay)
    # The walker knows all of that but for the birds, for which it has only counts.
    prior = 1 + settings.hunch * np.eye(3)
    model = truth.replace(a={"bird": prior})
    scenario = Scenario(model, World(truth), steps=settings.steps, seed=int(rng.integers(2**31)))

    counts = walk(scenario, settings.walkers)
    learned = normalise(counts, axis=-2)
    error = np.abs(learned - TRUE_A).sum(axis=-2).mean(axis=-1) / 2  # [calls heard, walker]
    return Result(
        values={
            "error": error[-1].mean(),
            "difference": np.ptp(learned[-1], axis=-1).max(),
            "counts_added": (counts[-1] - prior).sum() / settings.walkers,
        },
        figures=[plot_likelihood(learned[:, 0]), plot_error(error)],
        scenario=scenario,
    )
