"""An old shower has one lever, which changes both the heat and the flow."""

import numpy as np

from cookbook import Agent, Model
from cookbook.figures import Axis, Bars, Heatmap, Series
from cookbook.recipe import (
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
)

MOVES = ["down", "leave", "up"]
BATHERS = ["one lever", "two taps"]

recipe = Recipe(
    title="One lever, two effects",
    question="What goes wrong if a model gives each factor its own action, and the world does not?",
    chapter=6,
    level="intermediate",
    minutes=5,
    tags=["planning", "model-design"],
    family="pomdp",
    equations=["state-prior", "efe", "policy-posterior"],
    spec=[
        Dial(
            "warmth", "Liking for warm water (nats)", 1.0, 0.1, 4.0, step=0.1, quantity="preference"
        ),
        Dial(
            "steady",
            "Liking for a steady flow (nats)",
            2.0,
            0.1,
            4.0,
            step=0.1,
            quantity="preference",
        ),
    ],
    presets=[
        Preset("winter", "A winter morning", {"warmth": 3.0}),
        Preset("fussy", "Hates a torrent", {"steady": 4.0}),
    ],
    prediction=Prediction(
        ask="One bather believes that heat and flow have separate taps. Suppose that it comes to "
        "hate a torrent twice as much. What does it do about the heat?",
        options=["It leaves the heat alone", "It still turns the heat up"],
        preset="fussy",
        answer=lambda v: int(v.naive_move == "up"),
        because="""
            In its model, turning up the heat has no effect on the flow, so its feelings about the
            flow never enter that choice. It expects a $G$ of {{ expected[1]:.1f }} nats, and the
            real shower gives it {{ real[1]:.1f }}.
        """,
    ),
    claims=[
        Law(
            "The model with two taps promises a lower G than any move of the lever can give.",
            lambda v, s: v.expected[1] < v.real.min(),
        ),
        Finding(
            "The bather that believes in two taps ends up worse off.",
            lambda v, s: v.real[1] > v.real[0] + 1e-9,
            fails_at="winter",
        ),
    ],
    explain=Explanations(
        kid="""
            The shower is too cold. But it is an old shower, and when you push its lever up, the
            water gets warmer and also blasts out much too hard.

            If you know that, you can decide which you mind more. If you think that there is one tap
            for the heat and another for the blast, you make a perfect plan, and get a surprise.
        """,
        real_world="""
            Most actions have more than one effect. A step changes where you are and how tired you
            are. A drug lowers a pain and raises a risk. A model that gives each of those its own
            action will plan to take the good effect without the bad one, and the planner cannot
            warn you, because it knows only the model.
        """,
        equation="""
            The shower begins cold, with a steady flow. Both bathers have the same two factors, and
            the same transition matrices $\\mathbf B$.
            They differ in which actions can be taken together. With two taps there are nine moves,
            and the first figure shows the [[expected_free_energy]] $G$ of each. With one lever,
            both factors receive the same action, so only the three moves on the diagonal exist.

            The bather with the right model expects a $G$ of {{ expected[0]:.1f }} nats, and that is
            what the shower gives. The other sets the lever as it meant to set the heat.
        """,
        derivation=r"""
            With an action for each factor, the transition of heat $h$ and flow $f$ is

            $$
            P(h', f' \mid h, f, u_1, u_2) = P(h' \mid h, u_1)\, P(f' \mid f, u_2)
            $$

            Each factor has its own sense here, so $G$ is a sum: $G_h(u_1) + G_f(u_2)$. Each term
            can be minimised separately, so there is nothing to trade off.

            One lever forces $u_1 = u_2 = u$. The bather must now minimise $G_h(u) + G_f(u)$. That
            is a minimum over fewer moves, so it cannot be lower. Pushing the lever up gains the
            liking for warmth and loses the liking for a steady flow. It is therefore the best move
            only when the first liking is the larger.
        """,
    ),
    things_to_try=[
        "Make the two likings equal. Which moves on the diagonal tie?",
        "On a winter morning both bathers push the lever up. Is either of them surprised?",
    ],
)


def shower(settings: Settings, *, one_lever: bool) -> Model:
    """Each factor has three levels, and an action moves it one level down or up."""
    levels = np.arange(3)
    step = np.stack([np.eye(3)[np.clip(levels + change, 0, 2)].T for change in (-1, 0, 1)], axis=-1)
    names = {"heat": ["cold", "warm", "hot"], "flow": ["trickle", "steady", "torrent"]}
    return Model(
        A=[np.eye(3), np.eye(3)],
        A_dependencies=[["heat"], ["flow"]],
        B=[step, step],
        B_action_dependencies=[["lever"], ["lever"]] if one_lever else None,
        log_C=[[0, settings.warmth, 0], [0, settings.steady, 0]],
        D=[[1, 0, 0], [0, 1, 0]],
        states=names,
        outcomes=names,
        actions={"lever": MOVES} if one_lever else {"heat": MOVES, "flow": MOVES},
    )


def run(settings: Settings) -> Result:
    lever = Agent(shower(settings, one_lever=True), name=BATHERS[0]).plan()
    taps = Agent(shower(settings, one_lever=False), name=BATHERS[1]).plan()
    naive_move = taps.policies[taps.best, 0, 0]  # what it means to do to the heat
    expected = np.array([lever.G.min(), taps.G.min()])
    real = lever.G[[lever.best, naive_move]]

    choice = best(MOVES, lever.G, lowest=True)
    moves = Heatmap(
        "G of each pair of actions",
        f"With two taps, the best move turns the heat up and leaves the flow. With one lever, only "
        f"the diagonal is possible. Best on the diagonal: {choice}.",
        values=taps.G.reshape(3, 3),
        label="G (nats)",
        colour="expected_free_energy",
        limits=None,
        rows=[f"heat: {move}" for move in MOVES],
        columns=[f"flow: {move}" for move in MOVES],
    )
    outcome = Bars(
        "What each model promises",
        f"The model with two taps promises {expected[1]:.1f} nats, and the shower gives "
        f"{real[1]:.1f}. The model with one lever promises and gets {real[0]:.1f}.",
        categories=BATHERS,
        series=[
            Series("expected", expected, "prediction"),
            Series("in the real shower", real, "truth"),
        ],
        axis=Axis("G (nats; lower is better)"),
    )
    return Result(
        values={"expected": expected, "real": real, "naive_move": MOVES[naive_move]},
        figures=[moves, outcome],
        labels=[Labels("model", BATHERS, of="expected, real")],
    )
