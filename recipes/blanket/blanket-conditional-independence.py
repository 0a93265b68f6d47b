"""Four beads on springs: two of them screen the inside from the outside."""

import numpy as np

from cookbook.engine import blanket
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Edge, Graph, Node, Plot, Points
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

NAMES = ["outside", "sensory", "active", "inside"]
OUTSIDE, SENSORY, ACTIVE, INSIDE = range(4)
KNOWN = {"both blanket states": [SENSORY, ACTIVE], "the sensory state only": [SENSORY]}
Spring = tuple[int, int, float]  # two beads, and a stiffness

recipe = Recipe(
    title="What a Markov blanket hides",
    question="How can the inside be independent of the outside, and still know about it?",
    chapter=3,
    level="beginner",
    minutes=6,
    tags=["markov-blanket"],
    family="continuous",
    equations=["markov-blanket"],
    spec=[
        Dial("coupling", "Springs through the blanket", 8.0, 0.0, 40.0, step=0.5),
        Dial("leak", "Spring that bypasses it", 0.0, 0.0, 40.0, step=0.5),
        Choice("known", "You are told", "both blanket states", list(KNOWN)),
        Fixed("snapshots", "Snapshots drawn", 400),
    ],
    presets=[
        Preset("stiff", "Very stiff springs", {"coupling": 40.0}),
        Preset("leaky", "A hole in the blanket", {"leak": 30.0}),
        Preset("half", "Half a blanket", {"known": "the sensory state only"}),
        Preset("loose", "No springs", {"coupling": 0.0}),
    ],
    prediction=Prediction(
        ask="Suppose that you are told the sensory state, but not the active one. How much of what"
        " the inside says about the outside is still news to you?",
        options=["None: the senses are the only way in", "A little of it", "Most of it"],
        preset="half",
        answer=lambda v: np.searchsorted([1e-9, 0.5], v.information_given / v.information),
        because="""
            Of {{ information:.2f }} nats, {{ information_given:.2f }} are left. The active bead is
            tied to both sides too, so the inside hints at where it is, and it hints at the outside.
            A blanket must cut every route, and half of one is not a blanket.
        """,
    ),
    claims=[
        Law(
            "With no bypass, knowing both blanket states leaves exactly 0 nats between the two.",
            lambda v, s: s.leak > 0 or len(KNOWN[s.known]) < 2 or v.information_given < 1e-9,
        ),
        Law(
            "The outside is part of the inside's blanket only if a spring joins them directly.",
            lambda v, s: ("outside" in v.blanket) == (s.leak > 1e-8),
        ),
        Finding(
            "On its own, the inside predicts the outside: their correlation is above 0.7.",
            lambda v, s: v.correlation > 0.7,
            fails_at="loose",
        ),
        Finding(
            "Take away what the known states predict, and the snapshots' correlation is under 0.2.",
            lambda v, s: abs(v.leftover_correlation) < 0.2,
            fails_at="leaky",
        ),
    ],
    explain=Explanations(
        kid="""
            You are in a tent at night. You can't see the wind, but you can see the canvas flap, so
            you know very well when it is windy. Someone who watched you shiver could guess the
            weather too.

            Now suppose that person can see the canvas for herself. Does watching you help her any
            more? Not a bit! Everything you know about the wind, you got from the canvas. The
            canvas is your blanket. If it had a hole, you might feel a gust that she missed.
        """,
        real_world="""
            The chemistry within a bacterium tracks the sugar around it, though the sugar is
            detected only by receptors in its membrane, and the cell answers only through pumps and
            motors in that same membrane. A brain stands in the same way behind its sensory and
            motor nerves.

            Drawing that boundary is the first step in building any model of an agent: it settles
            what counts as an observation, what counts as an action, and what must be inferred.
        """,
        equation=r"""
            The inside $\mu$ and the outside $x$ are each tied by springs to a sensory and an active
            bead, which together are $b$. Heat shakes all four. Here $\mu$ and $x$ share
            {{ information:.2f }} nats of information, and their correlation is
            {{ correlation:.2f }}.

            If $b$ is a blanket, then $p(\mu, x \mid b) = p(\mu \mid b)\,p(x \mid b)$, and the
            information that they share *given* $b$ is zero. Given {{ known }}, it is
            {{ information_given:.2f }} nats. The second figure shows what is left of each snapshot
            once the part that those states predict is taken away: a tilt there is a leak.
        """,
        derivation=r"""
            A spring of stiffness $k$ between beads $i$ and $j$ stores the energy
            $\tfrac12 k (z_i - z_j)^2$, and each bead has a spring of stiffness 1 to its resting
            place. The total is $\tfrac12 z^\top \Pi z$, where $\Pi_{ij} = -k$. In thermal
            equilibrium $p(z) \propto \exp(-\tfrac12 z^\top \Pi z)$, a Gaussian with precision
            $\Pi$.

            Hold $b$ fixed, and gather the terms:

            $$
            \ln p(\mu, x \mid b) = f(\mu, b) + g(x, b) - \Pi_{\mu x}\,\mu\,x
            $$

            With no bypass, $\Pi_{\mu x} = 0$, so the density is a function of $\mu$ times a
            function of $x$. Correlations come instead from the covariance $\Pi^{-1}$, and
            inverting a matrix fills in its zeros.

            Springs pull both ways. Where influences run one way, as from a sense to a brain, a
            missing link in the dynamics does not by itself put a zero in $\Pi$.
        """,
    ),
    things_to_try=[
        "Make the springs as stiff as they go. Why does the second cloud stay round?",
        "Open the bypass a little. How stiff must it be before you can see the second cloud tilt?",
        "Remove the blanket's springs and add the bypass. Why do the two clouds now look alike?",
    ],
)


def springs_of(settings: Settings) -> list[Spring]:
    """Each end is tied to both middle beads, and the leak ties the ends to each other."""
    springs = [(i, j, settings.coupling) for i in (OUTSIDE, INSIDE) for j in (SENSORY, ACTIVE)]
    return [*springs, (OUTSIDE, INSIDE, settings.leak)]


def precision_of(springs: list[Spring]) -> Array:
    """The model: the precision matrix of the four shaking beads."""
    precision = np.eye(4)
    for i, j, stiffness in springs:
        precision[np.ix_([i, j], [i, j])] += stiffness * np.array([[1, -1], [-1, 1]])
    return precision


def photograph(
    precision: Array, known: list[int], snapshots: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Snapshots of the two ends, and what is left after subtracting what the known beads say."""
    ends = [OUTSIDE, INSIDE]
    beads = np.linalg.cholesky(np.linalg.inv(precision)) @ rng.standard_normal((4, snapshots))
    guess = blanket.best_guess(precision, of=ends, given=known) @ beads[known]
    return beads[ends], beads[ends] - guess


def cloud_figure(title: str, ends: Array, information: Array, what: str, colour: str) -> Plot:
    scores = ends / ends.std(axis=1, keepdims=True)
    return Plot(
        title,
        f"They share {information:.2f} nats of information. Over these {ends.shape[1]} snapshots, "
        f"their correlation is {np.corrcoef(ends)[0, 1]:.2f}.",
        x=Axis(f"{what}outside (in sds)", (-4, 4)),
        y=Axis(f"{what}inside (in sds)", (-4, 4)),
        layers=[Points("", scores[0], scores[1], colour, size=5)],
        equal=True,
    )


def beads_figure(springs: list[Spring], told: str) -> Graph:
    places = [(0, 0), (1, 1), (1, -1), (2, 0)]
    return Graph(
        "The beads and their springs",
        f"You are told {told}. A box is a state that you are told.",
        nodes=[
            Node(name, *at, "observation", "box") if i in KNOWN[told] else Node(name, *at)
            for i, (name, at) in enumerate(zip(NAMES, places, strict=True))
        ],
        edges=[Edge(i, j, f"{k:g}", k / 40, arrow=False) for i, j, k in springs if k > 0],
        height=200,
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    springs, known = springs_of(settings), KNOWN[settings.known]
    precision = precision_of(springs)

    information = abs(blanket.mutual_information(precision, [INSIDE], [OUTSIDE]))
    given = abs(blanket.mutual_information(precision, [INSIDE], [OUTSIDE], given=known))
    ends, leftover = photograph(precision, known, settings.snapshots, rng)

    return Result(
        values={
            "information": information,
            "information_given": given,
            "correlation": np.corrcoef(ends).item(0, 1),
            "leftover_correlation": np.corrcoef(leftover).item(0, 1),
            "blanket": ", ".join(NAMES[i] for i in blanket.markov_blanket(precision, [INSIDE])),
        },
        figures=[
            cloud_figure("Inside against outside", ends, information, "", "belief"),
            cloud_figure("The same, given what you know", leftover, given, "leftover ", "error"),
            beads_figure(springs, settings.known),
        ],
    )
