"""Four beads on springs: two of them screen the inside from the outside."""

import numpy as np

from cookbook.engine import blanket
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


def run(settings: Settings, rng: np.random.Generator) -> Result:
    springs = [(i, j, settings.coupling) for i in (OUTSIDE, INSIDE) for j in (SENSORY, ACTIVE)]
    springs.append((OUTSIDE, INSIDE, settings.leak))
    precision = np.eye(4)
    for i, j, stiffness in springs:
        precision[np.ix_([i, j], [i, j])] += stiffness * np.array([[1, -1], [-1, 1]])

    known, ends = KNOWN[settings.known], [OUTSIDE, INSIDE]
    information = blanket.mutual_information(precision, [INSIDE], [OUTSIDE])
    given = blanket.mutual_information(precision, [INSIDE], [OUTSIDE], given=known)

    # Photograph the shaking beads, then subtract what the known ones say about the two ends.
    covariance = np.linalg.inv(precision)
    beads = np.linalg.cholesky(covariance) @ rng.standard_normal((4, settings.snapshots))
    leftover = beads[ends] - blanket.best_guess(precision, of=ends, given=known) @ beads[known]
    correlation, leftover_correlation = (
        np.corrcoef(*z).item(0, 1) for z in (beads[ends], leftover)
    )

    def cloud(title: str, z: np.ndarray, r: float, what: str, colour: str) -> Plot:
        scores = z / z.std(axis=1, keepdims=True)
        return Plot(
            title,
            f"Over {settings.snapshots} snapshots, their correlation is {r:.2f}.",
            x=Axis(f"{what}outside (in sds)", (-4, 4)),
            y=Axis(f"{what}inside (in sds)", (-4, 4)),
            layers=[Points("", scores[0], scores[1], colour, size=5)],
            equal=True,
        )

    places = [(0, 0), (1, 1), (1, -1), (2, 0)]
    return Result(
        values={
            "information": abs(information),
            "information_given": abs(given),
            "correlation": correlation,
            "leftover_correlation": leftover_correlation,
            "blanket": ", ".join(NAMES[i] for i in blanket.markov_blanket(precision, [INSIDE])),
        },
        figures=[
            cloud("Inside against outside", beads[ends], correlation, "", "belief"),
            cloud(
                "The same, given what you know",
                leftover,
                leftover_correlation,
                "leftover ",
                "error",
            ),
            Graph(
                "The beads and their springs",
                f"You are told {settings.known}, shown as boxes.",
                nodes=[
                    Node(name, *at, "observation", "box") if i in known else Node(name, *at)
                    for i, (name, at) in enumerate(zip(NAMES, places, strict=True))
                ],
                edges=[Edge(i, j, f"{k:g}", k / 40, arrow=False) for i, j, k in springs if k > 0],
                height=200,
            ),
        ],
    )
