"""Identical cells work out which part of a fish they are, twice."""

import numpy as np

from cookbook.engine import hybrid
from cookbook.engine.continuous import reflex
from cookbook.engine.probability import Array, entropy
from cookbook.engine.trace import locate
from cookbook.figures import Axis, Line, Plot, Points, Rule
from cookbook.recipe import (
    Choice,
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
# What being each cell would feel like: its position, then every signal but its own.
TARGETS = np.hstack([PLACES, 1 - np.eye(CELLS)])
KNIFE = {"the tail": ([1, 0], 2.5), "the head": ([-1, 0], 1.5), "the back": ([0, -1], 0.5)}

recipe = Recipe(
    title="Knowing your place",
    question="How can identical cells that share one body plan each find a different place in it?",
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
            "Given a new cell for each one cut off, they fill at least 90% again.",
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

            Soon there is a fish! Then the tail goes home for tea, and the teacher sends in just as
            many new children. She doesn't say where to stand. They listen for the spots that have
            gone quiet.
        """,
        real_world="""
            A zebrafish regrows a lost fin, and a flatworm a lost head. Every cell has the same
            genes, so what each becomes must depend on the chemical and electrical signals around
            it, which are in turn made by the other cells.

            Friston, Levin, Sengupta and Pezzulo (2015) proposed treating this as inference. Their
            cells share a few diffusing signals. This model is simpler: each place has a signal of
            its own, which reaches every cell. Every cell is also given the whole plan, and senses
            its own position.

            The regrowth is scripted. Our code counts the cells that the cut removed, and puts that
            many new ones at the wound. No cell decides to divide, or when to stop. What the cells
            infer is which place each one takes. So the model shows how roles can be shared out
            without a leader, and does not explain how a real fin regrows.
        """,
        equation=r"""
            The hidden state is discrete: which of the {{ cells }} places $k$ is mine? The
            sensations $y$ are continuous: where I am, and how much of each place's signal the other
            cells are making. Being $k$ predicts $\eta_k$: I am at that place, and I hear every
            signal but that one.

            Bayes' rule gives a [[belief]] $\q{belief}{o_k}$, and the cell's [[prediction]] is the
            average $\q{prediction}{\sum_k o_k \eta_k}$. A reflex moves it towards the predicted
            position, and another makes each signal in proportion to $\q{belief}{o_k}$. A cell's
            [[precision]] rises with its age, on a fixed schedule.

            The cells filled {{ filled[0]:.0% }} of the places before the cut. The code then
            replaced the {{ lost }} that were cut off, and the cells ended by filling
            {{ filled[1]:.0% }}.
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

            Take a place that is near, unless it is claimed. We built this competition into the
            model, by making each cell expect to be the only one of its kind.
        """,
    ),
    things_to_try=[
        "Scrub through the first frames. Does the lump stretch along the fish or across it first?",
        "Cut off the head, then the back. How do the new cells know which places are free?",
        "Lower the [[precision]] of the signals to about 3. Which parts of the body go missing?",
    ],
)


def infer_places(position: Array, signals: Array, age: Array, hearing: float) -> Array:
    """The model: each cell's belief about which place is its own, `[cell, place]`.

    A cell senses its position and the others' signals. Its precision rises on a fixed schedule.
    """
    sensed = np.hstack([position, signals.sum(axis=0) - signals])
    maturity = 0.06 ** np.maximum(1 - age / 60, 0)
    precision = maturity * np.r_[1.0, 1.0, np.full(CELLS, hearing)]
    return hybrid.recognise(sensed, TARGETS, precision).belief


def elbow_room(position: Array) -> Array:
    """Physics, not inference: cells that overlap push each other apart."""
    z = position[:, 0] + 1j * position[:, 1]
    apart = z[:, None] - z
    push = (apart * np.maximum(0.7 / (np.abs(apart) + 1e-9) - 1, 0)).sum(axis=1)
    return 0.2 * np.stack([push.real, push.imag], axis=-1)


def cut_and_replace(position: Array, part: str, rng: np.random.Generator) -> tuple[Array, Array]:
    """A script, not inference: each cell that is cut off is replaced by one at the wound.

    Returns which cells were lost, and where their replacements start.
    """
    direction, edge = KNIFE[part]
    depth = position @ direction
    lost = (depth > edge) & (depth > depth.min())
    wound = np.flatnonzero(~lost)[np.argsort(-depth[~lost])[:5]]
    parents = wound[np.arange(lost.sum()) % len(wound)]
    return lost, position[parents] + 0.3 * rng.standard_normal((lost.sum(), 2))


def develop(settings: Settings, rng: np.random.Generator) -> tuple[Array, Array, int]:
    """Every cell's position and belief at each step, and the number of cells that were cut off."""
    position = 0.9 * rng.standard_normal((CELLS, 2))
    signals = np.full((CELLS, CELLS), 1 / CELLS)  # [cell, place]: what each cell is making
    age, positions, beliefs = np.zeros((CELLS, 1)), [], []
    for step in range(2 * settings.steps):
        locate(step)
        if step == settings.steps:
            lost, newcomers = cut_and_replace(position, settings.cut, rng)
            position[lost], signals[lost], age[lost] = newcomers, 1 / CELLS, 0

        belief = infer_places(position, signals, age, settings.hearing)
        positions.append(position)
        beliefs.append(belief)

        # Each cell acts to fulfil its prediction: it crawls there, and says who it is.
        error = position - hybrid.mean_target(belief, PLACES)
        position = position + 0.14 * reflex(np.eye(2), error)
        position += elbow_room(position) + settings.jostle * rng.standard_normal((CELLS, 2))
        signals, age = signals + 0.1 * (belief - signals), age + 1
    return np.array(positions), np.array(beliefs), int(lost.sum())


def dish_figure(positions: Array, beliefs: Array, filled: Array, cut: int) -> Plot:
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
        "Cells find their places, twice",
        f"Grey until they know their tissue, the cells fill {filled[cut - 1]:.0%} of the plan "
        f"before the cut, and {filled[-1]:.0%} at the end.",
        x=Axis("", (-6.8, 7.8), ticks={}),
        y=Axis("", (-4, 4), ticks={}),
        layers=[plan, grey, *layers],
        equal=True,
        height=260,
        frames=[f"step {t}" + ", after the cut" * bool(t >= cut) for t in shown],
    )


def progress_figure(beliefs: Array, filled: Array, cut: int, lost: int) -> Plot:
    time = np.arange(len(filled))
    return Plot(
        "Places filled, and doubt",
        f"The cut takes {lost} of the cells. The code puts as many undecided ones at the wound."
        if lost
        else "No cell has come far enough for the cut to reach it.",
        x=Axis("step"),
        y=Axis("", (0, 1), percent=True),
        layers=[
            Line("places filled", time, filled, "truth"),
            Line("doubt", time, entropy(beliefs).mean(axis=-1) / np.log(CELLS), "entropy"),
            Rule("the cut", x=cut),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    positions, beliefs, lost = develop(settings, rng)

    # A place is filled if some cell is within 0.4 of it.
    x, y = positions[..., 0], positions[..., 1]
    gaps = (x[..., None] - PLACES[:, 0]) ** 2 + (y[..., None] - PLACES[:, 1]) ** 2
    filled = (gaps.min(axis=1) < 0.4**2).mean(axis=-1)
    return Result(
        values={
            "filled": filled[[settings.steps - 1, -1]],
            "cells": CELLS,
            "lost": lost,
            "first_confidence": beliefs[0].max(),
            "confidence": beliefs[-1].max(axis=-1).mean(),
        },
        figures=[
            dish_figure(positions, beliefs, filled, settings.steps),
            progress_figure(beliefs, filled, settings.steps, lost),
        ],
        labels=[
            Labels("when", ["before the cut", "at the end"], of="filled"),
            Labels("direction", ["along the body", "across it"], of="targets, eta"),
        ],
    )
