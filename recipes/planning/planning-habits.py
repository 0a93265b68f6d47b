"""A habit forms, helps, and then outlives its reason."""

import numpy as np

from cookbook import Model, policy_posterior
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Line, Plot, Rule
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
    untraced,
)
from cookbook.worlds import Change, Scenario, World

SIDES = ["left", "right"]

recipe = Recipe(
    title="Old habits",
    question="The biscuits have moved, and the agent can see that. Why does it go the old way?",
    chapter=10,
    level="intermediate",
    minutes=7,
    tags=["planning", "learning"],
    family="dirichlet",
    equations=["habits", "dirichlet-updates", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("training", "Days before the biscuits move", 30, 2, 50, 1),
        Dial("preference", "Preference for a biscuit", 1.2, 0.0, 6.0, 0.1, "preference"),
        Dial(
            "counts", "Prior count for each cupboard", 1.0, 0.5, 200.0, quantity="prior", log=True
        ),
        Fixed("after", "Days after the move", 20),
    ],
    presets=[
        Preset("brief", "Hardly any training", {"training": 2}),
        Preset("slow", "Slow to form habits", {"counts": 200.0}),
        Preset("craving", "A craving", {"preference": 6.0}),
    ],
    prediction=Prediction(
        ask="A craving makes the agent go left on nearly every day of training. "
        "Where does it go just after the move?",
        options=["Mostly left, from the stronger habit", "Mostly right, to the biscuits"],
        preset="craving",
        answer=lambda v: int(v.just_after > 0.5),
        because="""
            It goes right {{ just_after:.0% }} of the time. A habit's pull grows only with the
            logarithm of its count, so thirty days are worth at most 3.4 nats. The
            [[preference]] is worth nearly 6.
        """,
    ),
    claims=[
        Law(
            "On the day of the move, the odds are the ratio of the "
            "counts times those that G gives.",
            lambda v, s: np.isclose(
                v.odds_at_move,
                v.counts_at_move[1] / v.counts_at_move[0] * np.exp(0.98 * s.preference),
            ),
        ),
        Finding(
            "By the end of training, habit has raised success by over 10 points.",
            lambda v, s: v.just_before > v.without_habits + 0.1,
            fails_at="slow",
        ),
        Finding(
            "Just after the move, agents mostly open the cupboard they know to be empty.",
            lambda v, s: v.just_after < 0.5,
            fails_at="brief",
        ),
    ],
    explain=Explanations(
        kid="""
            Every day you cross the grass to the biscuit shed, and your feet wear a little path. The
            deeper it gets, the less you need to think. You hardly ever wander off any more.

            One day the biscuits move to the other shed. You watched them go! But next morning,
            there you are at the old door, feeling silly. The path doesn't know about biscuits. It
            only knows where you have walked.
        """,
        real_world="""
            People who move house find themselves driving to the old one. They have not forgotten
            the new address.

            Psychologists test for habit in a similar way. A rat learns to press a lever for food,
            and the food is then made unappealing. After brief training it presses less. After long
            training it often carries on, as though the action had come loose from its outcome.
        """,
        equation=r"""
            The choice is drawn from $\sigma(\ln \mathbf E - G)$. The habit $\mathbf E$ is the share
            of counts held by each [[policy]], and each choice adds one to its own count, biscuit or
            no biscuit. At the move, this agent's counts are {{ counts_at_move[0]:.1f }} for left
            and {{ counts_at_move[1]:.1f }} for right.

            $G$ alone finds the biscuits {{ without_habits:.0% }} of the time. With habit, that is
            {{ just_before:.0% }} on the last day of training and {{ just_after:.0% }} on the next.
        """,
        derivation=r"""
            The agent sees where the tin is, and allows a 1% chance that it moves overnight. A
            biscuit is worth $c$, so $G$ favours the tin's side by $0.98\,c$. After the move,

            $$
            \ln \frac{P(\text{right})}{P(\text{left})}
            = \q{pragmatic_value}{0.98\,c} - \q{prior}{\ln \frac{e_\text{left}}{e_\text{right}}}
            $$

            Habit wins if the ratio of the counts exceeds $\exp(0.98\,c)$. During training the two
            terms pull the same way, so each choice makes the next more likely, and the ratio
            climbs. Afterwards, every slip adds to the old count. Recovery is slow because the habit
            feeds on the errors that it causes.
        """,
    ),
    things_to_try=[
        "Find the shortest training after which habit beats the biscuits.",
        "Set the [[preference]] to 0 and try several seeds. Does a habit need a reason?",
        "Raise the [[prior]] count. What is gained after the move, and what is lost before it?",
    ],
)


def kitchen(preference: float, counts: float) -> Model:
    """The agent sees which cupboard holds the tin, and counts its own choices in `e`."""
    same = np.eye(2)
    return Model(
        A=[same, [1 - same, same]],
        A_dependencies=[[1], [0, 1]],
        B=[same[:, None].repeat(2, axis=1), [[0.99, 0.01], [0.01, 0.99]]],
        log_C=[None, [0, preference]],
        e=[counts] * 2,
        states={"cupboard": SIDES, "tin": SIDES},
        outcomes={"tin seen": SIDES, "hand": ["empty", "biscuit"]},
        actions={"cupboard": SIDES},
    )


def moving_the_tin(model: Model, day: int) -> World:
    """In truth the tin stays on the left until that day, and then stays on the right."""
    truth = Model(A=model.A, A_dependencies=model.A_dependencies, B=[model.B[0], np.eye(2)])
    return World(truth, start={1: 0}, changes=[Change(step=day, state={1: 1})])


def daily_success(scenario: Scenario, moved: int) -> Array:
    """For each day, the chance of choosing the tin's side, averaged over 200 agents."""
    with untraced():
        plans = scenario.replace(batch=200).run().plans
    return np.array([plan.posterior[:, int(day >= moved)].mean() for day, plan in enumerate(plans)])


def plot_success(success: Array, without_habits: float, moved: int) -> Plot:
    return Plot(
        "Going where the biscuits are",
        f"Over 200 agents, success goes from {success[moved - 1]:.0%} to {success[moved]:.0%} at "
        f"the move, and ends at {success[-1]:.0%}. Without habits it is {without_habits:.0%}.",
        x=Axis("day"),
        y=Axis("chooses the tin's side", (0, 1), percent=True),
        layers=[
            Line("with habits", np.arange(1, len(success) + 1), success, "policy"),
            Rule("without", y=without_habits, colour="pragmatic_value"),
            Rule("the biscuits move", x=moved + 0.5, colour="truth"),
        ],
    )


def plot_counts(counts: Array, moved: int) -> Plot:
    days = np.arange(1, len(counts) + 1)
    return Plot(
        "One agent's counts",
        f"Left ends with a count of {counts[-1, 0]:.1f}, and right with {counts[-1, 1]:.1f}.",
        x=Axis("day"),
        y=Axis("count, e"),
        layers=[
            Line("left", days, counts[:, 0], 0, steps=True),
            Line("right", days, counts[:, 1], 1, steps=True),
            Rule("the biscuits move", x=moved + 0.5, colour="truth"),
        ],
    )


def run(settings: Settings, rng: np.random.Generator) -> Result:
    model, moved = kitchen(settings.preference, settings.counts), settings.training
    world, days = moving_the_tin(model, moved), moved + settings.after
    scenario = Scenario(model, world, {"select": "sample"}, days, seed=int(rng.integers(2**31)))
    one = scenario.run()
    counts = settings.counts + np.eye(2)[one.actions[:, 0]].cumsum(axis=0)  # after each day
    at_move = one.plans[moved].posterior

    success = daily_success(scenario, moved)
    without_habits = policy_posterior(one.plans[0].G)[0]
    return Result(
        values={
            "without_habits": without_habits,
            "just_before": success[moved - 1],
            "just_after": success[moved],
            "at_the_end": success[-1],
            "counts_at_move": counts[moved - 1],
            "odds_at_move": at_move[1] / at_move[0],
        },
        figures=[plot_success(success, without_habits, moved), plot_counts(counts, moved)],
        scenario=scenario,
        labels=[Labels("side", SIDES, of="counts_at_move")],
    )
