"""Identical cells work out which part of a fish they are, twice."""

import numpy as np

from cookbook.engine import hybrid
from cookbook.engine.continuous.filtering import reflex
from cookbook.engine.probability import entropy
from cookbook.engine.trace import locate
from cookbook.figures import Axis, Line, Plot, Points, Rule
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

# The body plan that every cell carries: a letter for each place.
PLAN = """
    .....fff......
    ...bbbbbb...tt
    .hhbbbbbbb.tt.
    hhhbbbbbbbtt..
    .hhbbbbbbb.tt.
    ...bbbbbb...tt
    .....fff......
"""
TISSUES = {"h": ("head", 4), "b": ("body", 0), "f": ("fins", 2), "t": ("tail", 1)}
LETTERS = np.array([list(row) for row in PLAN.split()])
PLACES = np.argwhere(LETTERS != ".")[:, ::-1] - [6.0, 3.0]
TISSUE, CELLS = LETTERS[LETTERS != "."], len(PLACES)
KNIFE = {"the tail": ([1, 0], 2.5), "the head": ([-1, 0], 1.5), "the back": ([0, -1], 0.5)}

recipe = Recipe(
    title="Knowing your place",
    question="How can identical cells, with no one in charge, build a body and then repair it?",
    chapter=8,
    level="advanced",
    minutes=10,
    tags=["hybrid", "action"],
    family="hybrid",
    equations=["hybrid-prior", "reflex", "bayes"],
    spec=[
        Choice("cut", "Cut off", "the tail", list(KNIFE)),
        Dial(
            "hearing",
            "Precision of others' signals",
            36.0,
            0.0,
            40.0,
            step=1.0,
            quantity="precision",
        ),
        Dial("jostle", "Random jostling", 0.02, 0.0, 0.3),
        Fixed("steps", "Steps before the cut, and after", 96),
    ],
    presets=[
        Preset("head", "Off with its head", {"cut": "the head"}),
        Preset("deaf", "Cells that cannot listen", {"hearing": 0.0}),
        Preset("shaken", "A shaken dish", {"jostle": 0.3}),
    ],
    prediction=Prediction(
        ask="Every cell knows the whole plan, and senses where it is. Now stop the cells from "
        "sensing one another. What do they build?",
        options=["The same fish", "A fish with a few gaps", "A lump"],
        preset="deaf",
        answer=lambda v: int(v.filled[0] < 0.9) + int(v.filled[0] < 0.6),
        because="""
            They fill only {{ filled[0]:.0% }} of the places. Each cell finds that it is somewhere
            in the middle of a fish, which is just what a cell might expect, so it stays. Nothing
            tells it that its neighbours have all drawn the same conclusion.
        """,
    ),
    claims=[
        Law(
            "At the start, no cell gives any one place more than a tenth of its belief.",
            lambda v, s: v.first_confidence < 0.1,
        ),
        Finding(
            "From one lump, the cells fill at least 90% of the places in the plan.",
            lambda v, s: v.filled[0] >= 0.9,
            fails_at="deaf",
        ),
        Finding(
            "After the cut, they fill at least 90% again.",
            lambda v, s: v.filled[1] >= 0.9,
            fails_at="shaken",
        ),
        Finding(
            "By the end, the average cell is over 90% sure of which cell it is.",
            lambda v, s: v.confidence > 0.9,
            fails_at="deaf",
        ),
    ],
    explain=Explanations(
        kid="""
            Your class has to stand in the shape of a fish, and the teacher has left. Everyone has
            the same picture, but nobody has been given a spot. So you each start to mutter the
            spot that you think might be yours. If someone else is saying it louder, you pick one
            that nobody is saying, and shuffle towards it. The surer you get, the louder you speak.

            Soon there is a fish! Then the tail goes home for tea, and some new children arrive. No
            one has to tell them what to do. They just listen for the spots that have gone quiet.
        """,
        real_world="""
            A zebrafish regrows a lost fin, and a flatworm a lost head. Every cell has the same
            genes, so what each becomes must depend on the chemical and electrical signals around
            it, which are in turn made by the other cells.

            Friston, Levin, Sengupta and Pezzulo (2015) proposed treating this as inference. Their
            cells share a few diffusing signals. This model is simpler: each place has a signal of
            its own, which reaches every cell. It shows that the idea can work, not that fish do it
            this way.
        """,
        equation=r"""
            The hidden state is discrete: which of the {{ cells }} places $k$ is mine? The
            sensations $y$ are continuous: where I am, and how much of each place's signal the other
            cells are making. Being $k$ predicts $\eta_k$: I am at that place, and I hear every
            signal but that one.

            Bayes' rule gives a [[belief]] $\q{belief}{o_k}$, and the cell's [[prediction]] is the
            average $\q{prediction}{\sum_k o_k \eta_k}$. A reflex moves it towards the predicted
            position, and another makes each signal in proportion to $\q{belief}{o_k}$. A cell's
            [[precision]] rises as it matures. The cells filled {{ filled[0]:.0% }} of the places
            before the cut, lost {{ lost }} of their number, and ended with {{ filled[1]:.0% }}.
        """,
        derivation=r"""
            With equal priors and Gaussian noise, a cell's least free energy is its surprise:

            $$
            \q{free_energy}{F} = -\ln \sum_k
            e^{-\frac12 (y - \eta_k)^\top \Pi (y - \eta_k)} + \text{constant}
            $$

            Differentiate, and each term is weighted by its share of the sum, which is the belief:
            $\partial F / \partial y = \Pi\,(y - \sum_k \q{belief}{o_k} \eta_k)$. So moving towards
            the averaged prediction is exactly descent on $F$.

            Now let the others make $c_k$ of signal $k$. Being $k$ predicts 0 there and 1 elsewhere,
            so the squared error is $2c_k$ plus terms that are the same for every $k$. For a cell at
            $x$, and places $x_k$,

            $$
            \q{belief}{o_k} \propto
            \exp\big(-\tfrac12 \Pi_x \lVert x - x_k \rVert^2 - \Pi_c c_k\big)
            $$

            Take a place that is near, unless it is claimed. Competition was never put in as a
            rule: it follows from expecting to be the only one of your kind.
        """,
    ),
    things_to_try=[
        "Scrub through the first frames. Does the lump stretch along the fish or across it first?",
        "Cut off the head, then the back. How do the new cells know what is missing?",
        "Lower the [[precision]] of the signals to about 3. Which parts of the body go missing?",
    ],
)


def run(settings: Settings, rng: np.random.Generator) -> Result:
    # What being each cell would feel like: its position, then every signal but its own.
    targets = np.hstack([PLACES, 1 - np.eye(CELLS)])
    mature_precision = np.r_[1.0, 1.0, np.full(CELLS, settings.hearing)]
    position = 0.9 * rng.standard_normal((CELLS, 2))
    signals = np.full((CELLS, CELLS), 1 / CELLS)  # [cell, place]: what each cell is making
    age, history = np.zeros((CELLS, 1)), []

    for step in range(2 * settings.steps):
        locate(step)
        if step == settings.steps:
            # The cut. Cells at the wound divide until the count is restored.
            direction, edge = KNIFE[settings.cut]
            depth = position @ direction
            lost = (depth > edge) & (depth > depth.min())
            wound = np.flatnonzero(~lost)[np.argsort(-depth[~lost])[:5]]
            parents = wound[np.arange(lost.sum()) % len(wound)]
            position[lost] = position[parents] + 0.3 * rng.standard_normal((lost.sum(), 2))
            signals[lost], age[lost] = 1 / CELLS, 0

        sensed = np.hstack([position, signals.sum(axis=0) - signals])
        maturity = 0.06 ** np.maximum(1 - age / 60, 0)
        belief = hybrid.recognise(sensed, targets, maturity * mature_precision).belief
        history.append((position, belief))

        # Each cell acts to fulfil its prediction: it crawls there, and says who it is.
        error = position - hybrid.mean_target(belief, PLACES)
        position = position + 0.14 * reflex(np.eye(2), error)
        position += elbow_room(position) + settings.jostle * rng.standard_normal((CELLS, 2))
        signals, age = signals + 0.1 * (belief - signals), age + 1

    positions, beliefs = (np.array(part) for part in zip(*history, strict=True))
    x, y = positions[..., 0], positions[..., 1]
    gaps = (x[..., None] - PLACES[:, 0]) ** 2 + (y[..., None] - PLACES[:, 1]) ** 2
    filled = (gaps.min(axis=1) < 0.4**2).mean(axis=-1)
    before, time = settings.steps - 1, np.arange(len(history))
    return Result(
        values={
            "filled": filled[[before, -1]],
            "cells": CELLS,
            "lost": int(lost.sum()),
            "first_confidence": beliefs[0].max(),
            "confidence": beliefs[-1].max(axis=-1).mean(),
        },
        figures=[
            film(positions, beliefs, filled, settings.steps),
            Plot(
                "Form comes as doubt goes",
                f"The cut takes {lost.sum()} of the cells, and their replacements start undecided."
                if lost.any()
                else "No cell has come far enough for the cut to reach it.",
                x=Axis("step"),
                y=Axis("", (0, 1), percent=True),
                layers=[
                    Line("places filled", time, filled, "truth"),
                    Line("doubt", time, entropy(beliefs).mean(axis=-1) / np.log(CELLS), "entropy"),
                    Rule("the cut", x=settings.steps),
                ],
            ),
        ],
    )


def elbow_room(position: np.ndarray) -> np.ndarray:
    """Physics, not inference: cells that overlap push each other apart."""
    z = position[:, 0] + 1j * position[:, 1]
    apart = z[:, None] - z
    push = (apart * np.maximum(0.7 / (np.abs(apart) + 1e-9) - 1, 0)).sum(axis=1)
    return 0.2 * np.stack([push.real, push.imag], axis=-1)


def film(positions: np.ndarray, beliefs: np.ndarray, filled: np.ndarray, cut: int) -> Plot:
    """Each cell in the colour of its tissue once it is fairly sure, growing as it gets surer."""
    shown = np.r_[0 : len(positions) : 3, len(positions) - 1]
    x, y, belief = positions[shown, :, 0], -positions[shown, :, 1], beliefs[shown]
    size = 13 + 11 * belief.max(axis=-1)
    layers, undecided = [], np.ones(x.shape, bool)
    for letter, (name, colour) in TISSUES.items():
        own = belief[..., letter == TISSUE].sum(axis=-1) > 0.8
        layers.append(Points(name, np.where(own, x, np.nan), y, colour, size=size))
        undecided &= ~own
    plan = Points("", PLACES[:, 0], -PLACES[:, 1], "reference", size=3)
    grey = Points("", np.where(undecided, x, np.nan), y, "reference", size=size)
    return Plot(
        "A fish builds itself, and heals",
        f"Grey until they know their tissue, the cells fill {filled[cut - 1]:.0%} of the plan "
        f"before the cut, and {filled[-1]:.0%} at the end.",
        x=Axis("", (-6.8, 7.8), ticks={}),
        y=Axis("", (-4, 4), ticks={}),
        layers=[plan, grey, *layers],
        equal=True,
        height=260,
        frames=[f"step {t}" + ", after the cut" * bool(t >= cut) for t in shown],
    )
