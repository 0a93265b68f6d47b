"""A planner that expects to be surprised by the same page again and again."""

import numpy as np

from cookbook import Agent, Model, Plan, Sophisticated
from cookbook.engine.probability import Array, entropy
from cookbook.figures import Axis, Bars, Line, Plot, Points, Rule, Series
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
    untraced,
)
from cookbook.worlds import Scenario

ROOMS, PLANNERS = ["library", "garden"], ["list of moves", "recursive"]
HOURS = range(1, 8)

recipe = Recipe(
    title="The same news twice",
    question="Why does a plain list of moves expect to learn more than there is to know?",
    chapter=7,
    level="advanced",
    minutes=8,
    tags=["planning", "sophisticated-inference", "epistemic"],
    family="pomdp",
    equations=[
        "sophisticated",
        "efe-sum",
        "information-gain",
        "efe",
        "policy-posterior",
        "filtering",
        "vfe",
    ],
    spec=[
        Dial("hours", "Hours in the afternoon", 4, 1, 7, 1, "policy"),
        Dial(
            "legibility", "Chance of reading the note right", 0.95, 0.5, 1.0, quantity="likelihood"
        ),
        Dial("garden", "Preference for a garden hour", 0.3, 0.0, 0.8, quantity="preference"),
    ],
    presets=[
        Preset("hour", "Only one hour", {"hours": 1}),
        Preset("smudged", "A badly smudged note", {"legibility": 0.6}),
        Preset("print", "Perfect print, a long day", {"legibility": 1.0, "hours": 7}),
    ],
    prediction=Prediction(
        ask="The note is badly smudged, so it needs rereading. By how much does "
        "the list now overcount four readings?",
        options=["By under a tenth", "About twice over", "About four times over"],
        preset="smudged",
        answer=lambda v: np.searchsorted([1.1, 3], v.expected[0] / v.expected[1]),
        because="""
            It expects {{ expected[0]:.3f }} nats, and the truth is {{ expected[1]:.3f }}. A poor
            look barely changes the [[belief]], so the next is nearly as informative as the first.
            The error is worst when the senses are good.
        """,
    ),
    claims=[
        Law(
            "The list counts the first reading's gain once for every hour.",
            lambda v, s: np.isclose(v.expected[0], s.hours * v.one_reading),
        ),
        Law(
            "The recursion's figure is the true information in all the readings together.",
            lambda v, s: np.isclose(v.expected[1], v.by_enumeration),
        ),
        Finding(
            "The list expects more than the ln 2 nats that exist.",
            lambda v, s: v.expected[0] > np.log(2) + 1e-9,
            fails_at="smudged",
        ),
        Finding(
            "The list picks the library, and the recursion the garden.",
            lambda v, s: v.choices == ROOMS,
            fails_at="hour",
        ),
    ],
    explain=Explanations(
        kid="""
            In the library is a note that says whether tomorrow is a holiday. Reading it would be
            exciting! Nat thinks: "And then I could read it again, and again. Four times the
            excitement!" So he gets himself shut in the library all afternoon.

            Sophie thinks: "After the first time I'll already know, and then I'll be bored." She
            goes out to play. She has imagined how her own mind will change, and Nat has not.
        """,
        real_world="""
            Suppose that you place ten weather stations by scoring each site on its own. All ten
            land on the most uncertain hill, and nine tell you nothing new. Systems that pick a
            batch of images for labelling have the same trouble with near duplicates.

            Most active inference agents score lists of moves in just this way. Replanning after
            each step usually hides the error. It shows when, as here, the first move cannot be
            undone.
        """,
        equation=r"""
            Summing $G$ over a list of moves scores every step against the [[belief]] predicted from
            now, with nothing seen in between. One reading gains {{ one_reading:.2f }} nats, so the
            list credits the library with {{ expected[0]:.2f }}.

            The recursion updates the belief on each imagined reading before it scores the next, and
            gets {{ expected[1]:.2f }}. The garden is worth {{ garden_value:.2f }} to both. The list
            picks the {{ choices[0] }}, and the recursion the {{ choices[1] }}.
        """,
        derivation=r"""
            The chain rule splits the information that readings $o_1, \dots, o_n$ carry about the
            fact $s$:

            $$
            I(s; o_1, \dots, o_n) = \sum_\tau I(s; o_\tau \mid o_1, \dots, o_{\tau - 1}) \le H[s]
            $$

            Each term on the right is an [[information_gain]] averaged over the earlier readings,
            which is just what the recursion adds up. The list drops the conditioning, and adds
            $I(s; o_\tau)$.

            Given $s$, readings are independent, so the two differ only in the entropy of the
            outcomes. The excess is $\sum_\tau H[o_\tau] - H[o_1, \dots, o_n]$. It is never
            negative, and is zero only if no reading helps to predict another.
        """,
    ),
    things_to_try=[
        "With perfect print, lengthen the afternoon. What does each curve do after the first hour?",
        (
            "Find the range of [[preference|preferences]] for the garden "
            "over which the planners disagree."
        ),
        (
            "Lower the legibility until the two curves nearly meet. Is "
            "the library still worth a visit?"
        ),
    ],
)


def house(legibility: float, garden: float) -> Model:
    """A library with a note to read, and a garden that is pleasant and teaches nothing."""
    A = np.zeros((4, 3, 2))  # [sight, room, what the note says]
    A[:2, 0] = [[legibility, 1 - legibility], [1 - legibility, legibility]]
    A[2, 1] = A[3, 2] = 1
    return Model(
        A=[A],
        B=[np.eye(3)[:, [[0, 0], [1, 1], [0, 1]]], None],  # either door locks behind you
        log_C=[[0, 0, garden, 0]],
        D=[[0, 0, 1], None],
        states={"room": [*ROOMS, "hall"], "tomorrow": ["holiday", "school"]},
        outcomes={"sight": ["reads holiday", "reads school", "flowers", "two doors"]},
        actions={"room": ROOMS},
    )


def choice_of(plan: Plan) -> str:
    """The room that the best policy enters, or both if they tie."""
    G = [plan.G[plan.policies[:, 0, 0] == room].min() for room in range(len(ROOMS))]
    return " or the ".join(best(ROOMS, G, lowest=True).names)


def information_by_enumeration(legibility: float, hours: int) -> float:
    """The true information in all the readings, from every possible string of them."""
    right = np.bitwise_count(np.arange(2**hours))
    # The chance of each string if it is a holiday. Reversed, it is the chance if not.
    strings = legibility**right * (1 - legibility) ** (hours - right)
    return float(entropy((strings + strings[::-1]) / 2) - entropy(strings))


def plot_promises(gains: Array, hours: int) -> Plot:
    expected = gains[:, hours - 1]
    return Plot(
        "What the library promises",
        f"By the end of hour {hours} the list expects {expected[0]:.3f} nats, and "
        f"the recursion {expected[1]:.3f}.",
        x=Axis("hours of reading", (1, 7)),
        y=Axis("expected information (nats)"),
        layers=[
            Line(PLANNERS[0], HOURS, gains[0], 1, dots=True),
            Line(PLANNERS[1], HOURS, gains[1], 0, dots=True),
            Rule("all there is to know", y=np.log(2)),
            Points("your afternoon", [hours] * 2, expected, "truth", size=11),
        ],
    )


def plot_choices(library: Array, garden: float, choices: list[str]) -> Bars:
    return Bars(
        "The taller bar wins",
        f"The list picks the {choices[0]}, and the recursion the {choices[1]}.",
        categories=PLANNERS,
        series=[Series("library", library, 3), Series("garden", [garden] * 2, "pragmatic_value")],
        axis=Axis("value of the afternoon (nats)"),
    )


def run(settings: Settings) -> Result:
    r, hours = settings.legibility, settings.hours
    model = house(r, settings.garden)
    agent = {"depth": hours, "horizon": hours, "planner": Sophisticated()}
    scenario = Scenario(model, agent=agent, steps=hours)
    recursive = scenario.run().plans[0]
    garden = recursive.pragmatic_value[1] - recursive.pragmatic_value[0]

    # What each planner expects of the library, for an afternoon of each length.
    with untraced():
        lists = [Agent(model, depth).plan() for depth in HOURS]
        trees = [Agent(model, depth, planner=Sophisticated()).plan() for depth in HOURS]
    gains = np.array([[plan.information_gain[0] for plan in plans] for plans in (lists, trees)])
    expected, choices = gains[:, hours - 1], [choice_of(lists[hours - 1]), choice_of(recursive)]
    return Result(
        values={
            "expected": expected,
            "one_reading": np.log(2) - entropy([r, 1 - r]),
            "by_enumeration": information_by_enumeration(r, hours),
            "garden_value": garden,
            "choices": choices,
        },
        figures=[plot_promises(gains, hours), plot_choices(expected, garden, choices)],
        scenario=scenario,
        labels=[Labels("planner", PLANNERS, of="expected, choices")],
    )
