"""Three buttons move a robot round a ring. It learns only about those that it presses."""

import numpy as np

from cookbook import Model
from cookbook.engine.probability import Array, normalise
from cookbook.figures import Axis, Heatmap, Line, Plot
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

ROOMS = ["N", "E", "S", "W"]
BUTTONS = {"forward": 1, "back": -1, "across": 2}  # how many rooms round the ring each one goes

recipe = Recipe(
    title="Learning what actions do",
    question="What does an agent learn about the effects of its actions, and what does it miss?",
    chapter=7,
    level="intermediate",
    minutes=6,
    tags=["learning", "action"],
    family="dirichlet",
    equations=["dirichlet-updates", "filtering", "vfe", "efe", "novelty", "policy-posterior"],
    spec=[
        Dial("forward", "Forward, of the first two", 0.5, 0.0, 1.0, step=0.05, quantity="policy"),
        Dial("across", "Presses spent on “across”", 0.0, 0.0, 1.0, step=0.05, quantity="policy"),
        Dial("slip", "Chance that a press fails", 0.1, 0.0, 0.5, step=0.05),
        Fixed("steps", "Presses", 120),
        Fixed("robots", "Robots", 12),
    ],
    presets=[
        Preset("one-way", "Only ever forward", {"forward": 1.0}),
        Preset("all", "Try all three", {"across": 0.35}),
        Preset("rare", "A rare try of the third", {"across": 0.05}),
    ],
    prediction=Prediction(
        ask="The robot now spends one press in twenty on “across”, about six in all. How much of "
        "its error on that button do so few remove?",
        options=["Under a fifth", "About half", "Nearly all"],
        preset="rare",
        answer=lambda v: np.searchsorted([0.2, 0.7], 1 - v.error[2] / v.first_error[2]),
        because="""
            The error falls from {{ first_error[2]:.0% }} to {{ error[2]:.0% }}. A column starts
            with a total count of only 1, so its first press does half of the work, and its
            thirtieth almost none. A little exploring goes a long way.
        """,
    ),
    claims=[
        Law(
            "Each press adds one count to its own button's table, and none to any other.",
            lambda v, s: np.allclose(v.counts_added, v.presses),
        ),
        Finding(
            "It ends with under 20% of the probability misplaced, for both “forward” and “back”.",
            lambda v, s: v.error[:2].max() < 0.2,
            fails_at="one-way",
        ),
        Finding(
            "It knows no more about “across” than when it began.",
            lambda v, s: np.isclose(v.error[2], v.first_error[2]),
            fails_at="all",
        ),
    ],
    explain=Explanations(
        kid="""
            You are handed a new game, and the controller has three buttons with no labels. You
            press the first. Your robot trundles into the next room. Press, trundle, press, trundle.
            Soon you could say where it will go with your eyes shut, and you even know that the
            button sticks now and then.

            You could play for a hundred years, and be the world champion of two buttons. What does
            the third one do? It might be a secret short cut. There is only one way to find out.
        """,
        real_world="""
            A hospital's records can show very exactly what follows from the treatments that its
            doctors usually give. About a treatment that they never give to a certain kind of
            patient, a million records say nothing. Trials assign treatments at random partly to
            make sure that every such column gets filled.

            Programs that learn to drive from recordings of good drivers have the same gap: they
            have hardly seen what steering does from the edge of the road.
        """,
        equation=r"""
            The counts $\mathbf b$ have an entry for each next room, previous room and button, and
            each starts at $\tfrac14$. After a press, the robot adds
            $\q{belief}{\mathbf s_\tau} \otimes \q{belief}{\mathbf s_{\tau - 1}}$ to the table of
            the button that it pressed. It sees its room, so that is a single 1.

            It chooses by habit alone. On average it pressed the three buttons
            {{ presses[0]:.0f }}, {{ presses[1]:.0f }} and {{ presses[2]:.0f }} times, and it ends
            with {{ error[0]:.0% }}, {{ error[1]:.0% }} and {{ error[2]:.0% }} of each one's
            probability misplaced.
        """,
        derivation=r"""
            Given the presses, the chance of a whole journey is a product with one factor a step.
            Gather equal factors, with $n_{iju}$ moves from room $j$ to room $i$ under button $u$:

            $$
            P(\text{journey} \mid \mathbf B) = \prod_u \prod_j \prod_i B_{iju}^{\,n_{iju}}
            $$

            The prior is a product over the same columns $(j, u)$, so the posterior is too. Each
            column is a separate problem, with the mean

            $$
            \mathbb E[B_{iju}] = \frac{b_{iju} + n_{iju}}{\sum_k (b_{kju} + n_{kju})}
            $$

            As a column's visits grow, this tends to the frequencies observed. A column with no
            visits has a likelihood of 1 whatever it holds, so its posterior is its prior.
        """,
    ),
    things_to_try=[
        "Choose *Only ever forward*. “Back” is its mirror image, so why is nothing learned about "
        "it?",
        "Press only “across”. Why does half of even that table stay blank?",
        "Make half of all presses fail. Why is a chancy button slower to learn than a sure one?",
    ],
)


def ring(slip: float) -> Model:
    """The truth: what each button does. A press that fails leaves the robot where it is."""
    moved = np.stack([np.roll(np.eye(4), by, axis=0) for by in BUTTONS.values()], axis=-1)
    return Model(
        A=[np.eye(4)],
        B=[(1 - slip) * moved + slip * np.eye(4)[..., None]],
        states={"room": ROOMS},
        outcomes={"view": ROOMS},
        actions={"room": list(BUTTONS)},
    )


def robot_in(truth: Model, settings: Settings, seed: int) -> Scenario:
    """The robot has flat counts in place of B, and a habit E of pressing each button."""
    walking = np.array([settings.forward, 1 - settings.forward]) * (1 - settings.across)
    model = truth.replace(b=[np.full(truth.B[0].shape, 0.25)], E=[*walking, settings.across])
    # With gamma at 0, expected free energy has no say, and the robot draws from its habits.
    habitual = {"gamma": 0.0, "select": "sample"}
    return Scenario(model, World(truth), habitual, settings.steps, seed=seed)


def press_buttons(scenario: Scenario, robots: int) -> tuple[Array, Array]:
    """The counts, `[presses, robot, next, previous, button]`, and each button's average presses."""
    episode, counts = scenario.replace(batch=robots).start(), []
    while not episode.done:
        episode.step()
        counts.append(episode.agent.counts.b[0])
    return np.array(counts), np.bincount(episode.run().actions.ravel(), minlength=3) / robots


def plot_error(error: Array) -> Plot:
    forward, back, across = error[-1]
    return Plot(
        "Distance from the truth",
        f"The error ends at {forward:.0%} for forward, {back:.0%} for back "
        f"and {across:.0%} for across.",
        x=Axis("presses"),
        y=Axis("probability misplaced", (0, 0.8), percent=True),
        layers=[Line(name, range(len(error)), error[:, u]) for u, name in enumerate(BUTTONS)],
    )


def plot_transitions(learned: Array) -> Heatmap:
    return Heatmap(
        "One robot's transitions",
        "A move that it has never tried keeps an evenly shaded row.",
        values=learned[::4].swapaxes(1, 3).reshape(-1, 12, 4),
        label="chance",
        rows=[f"{button} from {room}" for button in BUTTONS for room in ROOMS],
        columns=ROOMS,
        column_title="next room",
        frames=[f"{n} presses" for n in range(0, len(learned), 4)],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    truth = ring(settings.slip)
    scenario = robot_in(truth, settings, seed=int(rng.integers(2**31)))
    counts, presses = press_buttons(scenario, settings.robots)

    learned = normalise(counts, axis=2)
    error = np.abs(learned - truth.B[0]).sum(axis=2).mean(axis=(1, 2)) / 2  # [presses, button]
    return Result(
        values={
            "error": error[-1],
            "first_error": error[0],
            "presses": presses,
            "counts_added": (counts[-1] - counts[0]).sum(axis=(1, 2)).mean(axis=0),
        },
        figures=[plot_error(error), plot_transitions(learned[:, 0])],
        scenario=scenario,
        labels=[Labels("button", BUTTONS, of="error, first_error, presses, counts_added")],
    )
