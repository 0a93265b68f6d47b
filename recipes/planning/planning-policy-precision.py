"""Confidence in a plan, inferred from how the journey is going."""

import numpy as np

from cookbook import Model, Plan, WholeTrial
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Heatmap, Line, Plot, Rule, Series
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
    untraced,
)
from cookbook.worlds import Change, Scenario, World

ROADS = ["beach", "quarry", "marsh", "tip"]

recipe = Recipe(
    title="Confidence and dopamine",
    question="How can an agent tell how much to trust its own plans?",
    chapter=5,
    level="advanced",
    minutes=10,
    tags=["planning", "precision", "neuroscience"],
    family="pomdp",
    equations=["precision-update", "policy-posterior", "precision", "efe", "filtering", "vfe"],
    spec=[
        Dial("trust", "Trust in each signpost", 0.55, 0.25, 0.95, quantity="likelihood"),
        Dial("preference", "Preference for the beach", 2.0, 0.0, 4.0, 0.1, "preference"),
        Dial("diversion", "First sign of the diversion", 3, 1, 8, 1),
        Fixed("steps", "Stages of the journey", 11),
    ],
    presets=[
        Preset("indifferent", "Anywhere will do", {"preference": 0.0}),
        Preset("blank", "Meaningless signposts", {"trust": 0.25}),
        Preset("late", "A later diversion", {"diversion": 5}),
    ],
    prediction=Prediction(
        ask="The agent no longer minds where it ends up. Sign after sign "
        "confirms its road. What does γ do?",
        options=["It falls", "It stays where it was", "It rises"],
        preset="indifferent",
        answer=lambda v: 1 + np.sign(round(v.gamma_clear - 1, 9)),
        because="""
            It stays at {{ gamma_clear:.2f }}, though the agent becomes {{ sure_of_beach:.0% }} sure
            of its road. The [[precision]] is confidence that $G$ predicts what one will do. If $G$
            is the same for every road, it has made no prediction for the signs to confirm.
        """,
    ),
    claims=[
        Law(
            "At every stage, 1/γ equals its prior value plus (π − π₀)·G.",
            lambda v, s: v.largest_residual < 1e-8,
        ),
        Finding(
            "On the clear road, precision rises by over a quarter.",
            lambda v, s: v.gamma_clear > 1.25,
            fails_at="blank",
        ),
        Finding(
            "On the diverted road, it ends below three quarters of its prior.",
            lambda v, s: v.gamma_diverted < 0.75,
            fails_at="indifferent",
        ),
        Finding(
            "The deepest dip comes only after several signs of the diversion, not at the first.",
            lambda v, s: v.deepest_dip > s.diversion + 1,
            fails_at="blank",
        ),
    ],
    explain=Explanations(
        kid="""
            You are in the back of the car, hoping for the beach. A sign with a seagull on it goes
            by. Yes! Another one. You sit up: today is a day when things go your way. The tenth
            seagull is no thrill, because by then you knew.

            But suppose the signs start to show frogs. One frog could be a mistake. After three,
            your heart sinks, and you stop counting on what you hope for.
        """,
        real_world="""
            Dopamine neurons fire a burst at a cue that promises reward, and dip when an expected
            reward fails to come. The usual reading is that they report an error in predicted
            reward.

            Active inference offers another: dopamine carries the precision of policies, and the
            bursts and dips are its updates, like those in the second figure. On this reading, too
            little dopamine leaves no plan standing out enough to be acted on. It is a hypothesis,
            and this model does not match the cells' timing. They dip as soon as a reward is missed.
            Here the deepest dip comes later, because the bad signs must first cancel any good signs
            that came before them.
        """,
        equation=r"""
            Each [[policy]] is one road, followed for the whole journey. The prior over them is
            $\pi_0 = \sigma(-\gamma G)$, and the posterior $\pi = \sigma(-F - \gamma G)$ adds the
            [[free_energy]] of the signs seen so far under each.

            If the signs move belief towards policies of low $G$, then $(\pi - \pi_0) \cdot G$ is
            negative, $\beta$ falls, and the [[precision]] $\gamma = 1/\beta$ rises. From a prior of
            1, it ends at {{ gamma_clear:.2f }} on the clear road and {{ gamma_diverted:.2f }} on
            the diverted one.
        """,
        derivation=r"""
            Give $\gamma$ the prior $e^{-\beta_0 \gamma}$, and an exponential posterior with mean
            $1/\beta$. The terms of the free energy that involve it are, approximately,

            $$
            \gamma\, \pi \cdot G + \ln \sum_k e^{-\gamma G_k} + \beta_0 \gamma - \ln \gamma
            $$

            The derivative of the second term is $-\pi_0 \cdot G$, so the whole is flat where

            $$
            \beta = \beta_0 + (\pi - \pi_0) \cdot G
            $$

            If every policy has the same $F$, then $\pi = \pi_0$ and $\gamma$ cannot move. That is
            always so for an agent whose policies start afresh from the present, as they share one
            past. Here they reach back to the start, so each predicts different signs.
        """,
    ),
    things_to_try=[
        "Raise the trust to 0.9. What becomes of the bursts after the first signpost?",
        "Move the diversion later. Why does it take more bad signs to bring [[precision]] down?",
        "Raise the [[preference]] to 4. Why is good news now a smaller event than bad news?",
    ],
)


def road_model(trust: float, preference: float, steps: int) -> Model:
    """Four roads from home. A signpost names the road that it stands on with chance `trust`."""
    signs = np.where(np.eye(4, 5), trust, (1 - trust) / 3)
    signs[:, 4] = 0.25  # at home, before setting out
    wanted = np.zeros((5, steps + 1))
    wanted[0, -1] = preference  # only where the journey ends matters
    return Model(
        A=[signs],
        B=[np.eye(5)[:, None, :4].repeat(5, axis=1)],
        D=[np.eye(5)[4]],
        state_log_C=[wanted],
        states={"road": [*ROADS, "home"]},
        outcomes={"signpost": ROADS},
        actions={"road": ROADS},
    )


def journey(model: Model, diversion: int, steps: int) -> Scenario:
    """The real signs point to the beach, and from the diversion on to the marsh."""
    beach, marsh = np.eye(4)[:, [0] * 5], np.eye(4)[:, [2] * 5]
    world = World(model.replace(A=[beach]), changes=[Change(diversion, A=[marsh])])
    policies = [[road] * steps for road in range(4)]
    agent = {"policies": policies, "planner": WholeTrial(infer_precision=True)}
    return Scenario(model, world, agent, steps)


def deepest_dip(gamma: Array) -> int:
    """The signpost at which γ falls the most, or 0 if it never falls by as much as 0.01."""
    updates = np.diff(gamma)
    return int(updates.argmin()) + 1 if updates.min() <= -0.01 else 0


def plot_precision(gammas: Array) -> Plot:
    seen = np.arange(gammas.shape[1])
    return Plot(
        "Precision along the way",
        f"γ ends at {gammas[0, -1]:.2f} on the clear road and "
        f"{gammas[1, -1]:.2f} on the diverted one.",
        x=Axis("signposts seen"),
        y=Axis("precision of policies, γ", (0, 1.8)),
        layers=[
            Line("clear road", seen, gammas[0], 0, dots=True),
            Line("diverted", seen, gammas[1], 1, dots=True),
            Rule("prior", y=1, colour="prior"),
        ],
    )


def plot_updates(gammas: Array, diversion: int) -> Bars:
    updates, dip = np.diff(gammas).round(9), deepest_dip(gammas[1])
    return Bars(
        "Bursts and dips",
        f"The diversion starts at sign {diversion}. "
        + (
            f"The deepest dip, of {-updates[1].min():.2f}, comes at sign {dip}."
            if dip
            else "No sign lowers γ by as much as 0.01."
        ),
        categories=[str(n) for n in range(1, gammas.shape[1])],
        series=[Series("clear road", updates[0], 0), Series("diverted", updates[1], 1)],
        axis=Axis("change in γ at each signpost"),
    )


def plot_roads(plans: list[Plan]) -> Heatmap:
    return Heatmap(
        "Which road am I on? The diverted journey",
        f"Belief in the beach road ends at {plans[-1].posterior[0]:.0%}.",
        values=np.transpose([plan.posterior for plan in plans]),
        label="probability",
        rows=ROADS,
        columns=[str(n) for n in range(len(plans))],
        column_title="signposts seen",
        colour="policy",
        height=200,
    )


def run(settings: Settings) -> Result:
    steps, diversion = settings.steps, settings.diversion
    model = road_model(settings.trust, settings.preference, steps)
    scenario = journey(model, diversion, steps)
    diverted = scenario.run().plans
    with untraced():  # a diversion that comes too late to be seen
        clear = journey(model, steps, steps).run().plans

    gammas = np.array([[plan.gamma for plan in plans] for plans in (clear, diverted)])
    residuals = [1 + (p.posterior - p.prior) @ p.G - 1 / p.gamma for p in clear + diverted]
    return Result(
        values={
            "gamma_clear": gammas[0, -1],
            "gamma_diverted": gammas[1, -1],
            "deepest_dip": deepest_dip(gammas[1]),
            "sure_of_beach": clear[-1].posterior[0],
            "largest_residual": np.abs(residuals).max(),
        },
        figures=[plot_precision(gammas), plot_updates(gammas, diversion), plot_roads(diverted)],
        scenario=scenario,
    )
