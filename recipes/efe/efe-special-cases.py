"""Four objectives, cut from one expected free energy, in one small town."""

import numpy as np

from cookbook import Agent, Model, Plan
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Axis, Heatmap, Line, Plot, Points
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
    Switch,
    best,
    listed,
    untraced,
)
from cookbook.worlds import Scenario

OBJECTIVES: dict[str, dict[str, float]] = {
    "experimental design": {"information_gain": 1},
    "KL control": {"risk": 1},
    "expected utility": {"pragmatic_value": 1},
    "active inference": {"information_gain": 1, "pragmatic_value": 1},
}
PLACES = ["library", "arcade", "canteen", "cafe"]
PORTIONS = np.array([0, 0.8, 1, 0.7])  # the size of the meal at each place

recipe = Recipe(
    title="Three theories inside one",
    question="What kind of agent is left when you cross a term out of expected free energy?",
    chapter=2,
    level="intermediate",
    minutes=8,
    tags=["planning", "expected-free-energy", "book"],
    family="efe",
    equations=["efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("hunger", "Preference for a full meal", 2.0, 0.0, 6.0, 0.1, "preference"),
        Dial("gossip", "Reliability of the cafe's gossip", 0.9, 0.25, 1.0, quantity="likelihood"),
        Switch("knows", "Already knows who won", False),
        Choice("objective", "Follow the agent that uses", "active inference", list(OBJECTIVES)),
        Fixed("steps", "Visits", 6),
    ],
    presets=[
        Preset("knows", "Nothing left to learn", {"knows": True}),
        Preset("fed", "No appetite", {"hunger": 0.0}),
        Preset("control", "Follow KL control", {"objective": "KL control"}),
    ],
    prediction=Prediction(
        ask="Tell every agent the result in advance. Where does the KL controller go first?",
        options=["The library", "The arcade", "The canteen", "The cafe"],
        preset="knows",
        answer=lambda v: PLACES.index(v.first_choice[1]),
        because="""
            [[risk|Risk]] rewards varied outcomes, whether or not they mean anything, and the
            arcade's screens are as varied as ever. It is the [[ambiguity]] term that tells news
            from noise. The agent that keeps it goes to the {{ first_choice[3] }}.
        """,
    ),
    claims=[
        Law(
            "KL control differs from expected utility by the entropy of the outcomes.",
            lambda v, s: np.allclose(v.G[2] - v.G[1], v.outcome_entropy),
        ),
        Law(
            "The full G is the designer's score plus the utility maximiser's.",
            lambda v, s: np.allclose(v.G[3], v.G[0] + v.G[2]),
        ),
        Finding(
            "The four objectives make four different first choices.",
            lambda v, s: set(v.first_choice) == set(PLACES),
            fails_at="fed",
        ),
        Finding(
            "Active inference gives up some food for news.",
            lambda v, s: v.first_choice[3] != "canteen",
            fails_at="knows",
        ),
    ],
    explain=Explanations(
        kid="""
            Four friends are hungry, and none of them knows who won yesterday's race. Ada only
            wants to find out, so she goes to the library and forgets to eat. Ben only wants lunch,
            so he goes to the canteen and never finds out.

            Cal likes food and flashing lights. He goes to the arcade, where screens shout random
            names all day. Dee picks the cafe, for a sandwich and some gossip. Once she can guess
            the winner, she joins Ben for a proper meal.
        """,
        real_world="""
            A statistician choosing the next dose in a trial asks only what the result will teach.
            An economist's ideal shopper asks only what each basket is worth. An engineer using KL
            control steers a robot so that its spread of positions matches a target spread.

            Each is right at home: the statistician has no stake in the answer, the shopper has
            nothing to learn, and the robot can see exactly where it is. Take away those
            guarantees and the missing term starts to matter.
        """,
        equation=r"""
            $G$ is [[risk]] plus [[ambiguity]], and it is also minus [[information_gain]] minus
            [[pragmatic_value]]. Experimental design keeps information gain alone, and picks the
            {{ first_choice[0] }}. KL control keeps risk alone: the {{ first_choice[1] }}. Expected
            utility keeps pragmatic value alone: the {{ first_choice[2] }}. With nothing dropped,
            the choice is the {{ first_choice[3] }}.

            The agent you are following uses {{ objective }}, and ends with
            {{ doubt_left:.2f }} nats of doubt about the winner.
        """,
        derivation=r"""
            Three quantities make up everything: the entropy of the predicted outcome $H$, the
            ambiguity $M$, and the expected log-preference $U$. Then

            $$
            G = \q{risk}{(-H - U)} + \q{ambiguity}{M}
              = -\q{information_gain}{(H - M)} - \q{pragmatic_value}{U}
            $$

            With flat preferences $U$ is the same everywhere, and only $H - M$ ranks the places:
            experimental design. If every sense is free of noise, $M = 0$ and $G$ is the risk: KL
            control. If the state is known, all variety in the outcome is noise, so $H = M$ and
            $G = -U$: expected utility. Each theory is exact when its condition holds.
        """,
    ),
    things_to_try=[
        "Take away the appetite. Whose choice does active inference now copy?",
        "Make the gossip worthless, at 0.25. Why does KL control not think less of the cafe?",
        "Raise the [[preference]] until active inference skips the cafe. Does KL control follow?",
    ],
)


def town(hunger: float, gossip: float, knows: bool) -> Model:
    """Four places, each with its own meal and its own news of who won."""
    news = np.zeros((5, 4, 4))  # [one of four names or silence, place, winner]
    news[:4, 0] = np.eye(4)
    news[:4, 1] = 0.25
    news[4, 2] = 1
    news[:4, 3] = np.where(np.eye(4), gossip, (1 - gossip) / 3)
    names = ["Ash", "Bo", "Cy", "Di"]
    return Model(
        A=[news, np.eye(4)],
        A_dependencies=[[0, 1], [0]],
        B=[np.eye(4)[:, None].repeat(4, axis=1), None],  # each action leads to its own place
        log_C=[None, hunger * PORTIONS],
        D=[np.eye(4)[2], np.eye(4)[0] if knows else None],
        states={"place": PLACES, "winner": names},
        outcomes={"news": [*names, "silence"], "meal": ["none", "chips", "dinner", "sandwich"]},
        actions={"place": PLACES},
    )


def first_plans(model: Model) -> list[Plan]:
    """The first plan of an agent with each objective."""
    with untraced():
        return [Agent(model, gamma=16, terms=terms).plan() for terms in OBJECTIVES.values()]


def plot_first_choices(plans: list[Plan]) -> Heatmap:
    winners = [best(PLACES, plan.G, lowest=True) for plan in plans]
    choices = [f"any of {len(x.names)} places" if x.tied else f"the {x}" for x in winners]
    return Heatmap(
        "One town, four first choices",
        f"From top to bottom, the objectives choose {listed(choices)}.",
        values=[plan.posterior for plan in plans],
        label="probability",
        rows=list(OBJECTIVES),
        columns=PLACES,
        colour="policy",
    )


def plot_day(objective: str, places: Array, doubt: Array) -> Plot:
    visits = np.arange(1, len(places) + 1)
    return Plot(
        f"A day of {objective}",
        f"Doubt about the winner starts at {doubt[0]:.2f} nats and ends at {doubt[-1]:.2f}.",
        x=Axis("visit", (0.5, len(places) + 0.5), ticks={n: str(n) for n in visits.tolist()}),
        y=Axis("", (-0.5, 3.5), ticks=dict(enumerate(PLACES))),
        layers=[
            Line("where it goes", visits, places, "action"),
            Points("doubt on arrival", visits, places, "entropy", size=24 * np.sqrt(doubt[:-1])),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model = town(settings.hunger, settings.gossip, settings.knows)
    agent = {"gamma": 16, "terms": OBJECTIVES[settings.objective]}
    scenario = Scenario(model, agent=agent, steps=settings.steps, seed=int(rng.integers(2**31)))
    day = scenario.run()

    plans, doubt = first_plans(model), entropy(day.marginals[1])
    return Result(
        values={
            "first_choice": [" or ".join(best(PLACES, x.G, lowest=True).names) for x in plans],
            "G": np.array([plan.G for plan in plans]),
            "outcome_entropy": entropy((model.A[0] @ model.D[1]).T),
            "doubt_left": doubt[-1],
        },
        figures=[plot_first_choices(plans), plot_day(settings.objective, day.actions[:, 0], doubt)],
        scenario=scenario,
        labels=[
            Labels("objective", OBJECTIVES, of="first_choice, G"),
            Labels("place", PLACES, of="G, outcome_entropy"),
        ],
    )
