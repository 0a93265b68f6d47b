"""A mechanic's plan, in which each test decides the next."""

import numpy as np

from cookbook import Agent, Model, Sophisticated
from cookbook.engine.probability import Array
from cookbook.engine.trace import untraced
from cookbook.figures import Axis, Bars, Edge, Graph, Node, Series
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
)
from cookbook.worlds import Scenario

FAULTS = ["battery", "plugs", "pump", "filter"]
TESTS = ["electrical?", "battery?", "pump?"]
MOVES = [*TESTS, *(f"fit {part}" for part in FAULTS)]
RESULTS = ["yes", "no", "starts", "still dead", "nothing"]

recipe = Recipe(
    title="A plan with ifs in it",
    question="What can a plan that branches do that no list of moves can?",
    chapter=7,
    level="advanced",
    minutes=9,
    tags=["planning", "sophisticated-inference"],
    family="pomdp",
    equations=["sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("reliability", "Reliability of each test", 0.9, 0.55, 0.99, quantity="likelihood"),
        Dial("fee", "Cost of each test", 0.3, 0.05, 3.0, 0.05),
        Dial("steps", "Steps, with the repair", 3, 1, 3, 1, "policy"),
        Fixed("reward", "Preference for a car that starts", 6.0),
    ],
    presets=[
        Preset("dear", "Costly tests", {"fee": 1.4}),
        Preset("ruinous", "Ruinous tests", {"fee": 2.0}),
        Preset("rushed", "Time for one test", {"steps": 2}),
    ],
    prediction=Prediction(
        ask="A test now costs 1.4, and a single one adds only 1.2 to the expected "
        "reward. How many does the mechanic run?",
        options=["None", "One", "Two"],
        preset="dear",
        answer=lambda v: round(v.tests),
        because="""
            One test lifts the chance of a repair from 25% to 45%, which does not pay. The second is
            chosen in the light of the first, and lifts it to {{ repaired:.0% }}, which pays for
            both. A mechanic who asked only whether the next test was worth it would never begin.
        """,
    ),
    claims=[
        Law(
            "The plan is worth the best of guessing, testing once and "
            "testing twice, worked by hand.",
            lambda v, s: np.isclose(
                v.worth,
                max(
                    s.reward * p - n * s.fee
                    for n, p in enumerate([1 / 4, s.reliability / 2, s.reliability**2][: s.steps])
                ),
            ),
        ),
        Law(
            "No fixed list of moves repairs more than a quarter of the cars.",
            lambda v, s: np.isclose(v.best_list, 0.25),
        ),
        Finding(
            "The second test depends on the result of the first.",
            lambda v, s: v.second_tests == 2,
            fails_at="rushed",
        ),
        Finding(
            "The branching plan repairs over three times as many cars.",
            lambda v, s: v.repaired > 3 * v.best_list,
            fails_at="ruinous",
        ),
    ],
    explain=Explanations(
        kid="""
            Try playing Guess Who by post. You must write down all your questions, and your final
            guess, before you hear a single answer. It's hopeless! The questions might as well not
            be there.

            A real player has a plan with ifs in it. "I'll ask about a hat. If yes, I'll ask about
            the beard. If no, I'll ask about glasses." She doesn't know what she will do, but she
            knows that she will know.
        """,
        real_world="""
            Repair manuals, triage charts and keys for naming wild flowers are all printed as trees.
            Nobody could write them as lists, because the useful second question depends on the
            first answer.

            The manual's author has done the search once, for every reader. This agent writes the
            page for itself, from a model of what each fault would do to each test.
        """,
        equation=r"""
            The car has one of four faults, and there is one chance to fit a part. The first test
            tells the two electrical faults from the two in the fuel line. Each other test separates
            one pair, and is a coin toss for the other pair.

            To show what branching does alone, this agent has no curiosity: $G$ keeps only
            [[pragmatic_value]]. It runs {{ tests:.0f }} of the tests, and repairs
            {{ repaired:.0% }} of cars. The best list of moves repairs {{ best_list:.0% }}.
        """,
        derivation=r"""
            For a value $V$ that depends on a result $o$ and a later move $u$,

            $$
            \underbrace{\mathbb E_o \max_u V(o, u)}_\text{branching plan}
            \;\ge\; \underbrace{\max_u \mathbb E_o V(o, u)}_\text{list}
            $$

            since the left side may always copy the right side's move. Averaged over results, the
            posterior is the prior, so a list's chosen part is right a quarter of the time whatever
            tests come first.

            A branching plan with one test of reliability $r$ finds the right pair and then guesses,
            for $r/2$. With two, it needs both to be right, for $r^2$. The second test adds
            $r^2 - r/2$ and the first $r/2 - 1/4$. The difference is $(r - 1/2)^2$, so the second is
            always worth more.
        """,
    ),
    things_to_try=[
        "Raise the cost slowly. Why does the plan go from two tests straight to none?",
        "Lower the reliability. How poor can cheap tests be and still be run?",
        "Leave time for one test. Why is a narrow test as good as the broad one?",
    ],
)


def garage(settings: Settings) -> Model:
    r = settings.reliability
    yes = np.array([[r, r, 1 - r, 1 - r], [r, 1 - r, 0.5, 0.5], [0.5, 0.5, r, 1 - r]])
    A = np.zeros((5, 9, 4))  # [result, what was last done, fault]
    A[:2, :3], A[2:4, 3:7], A[4, 7:] = [yes, 1 - yes], [np.eye(4), 1 - np.eye(4)], 1
    leads_to = np.tile(np.arange(7), (9, 1))
    leads_to[[3, 4, 5, 6, 8]] = 8  # fitting a part ends the job
    return Model(
        A=[A],
        B=[np.eye(9)[:, leads_to], None],
        log_C=[[-settings.fee, -settings.fee, settings.reward, 0, 0]],
        D=[np.eye(9)[7], None],
        states={"job": [*MOVES, "begin", "finished"], "fault": FAULTS},
        outcomes={"result": RESULTS},
        actions={"job": MOVES},
    )


def run(settings: Settings) -> Result:
    model, steps = garage(settings), settings.steps
    agent = {"depth": steps, "horizon": steps, "terms": {"pragmatic_value": 1}}
    scenario = Scenario(model, None, agent | {"planner": Sophisticated(backup="min")}, steps)
    plan = scenario.run().plans[0]
    with untraced():
        lists = Agent(model, steps, terms={"pragmatic_value": 1}).plan()
    tests_in_list = np.cumprod(lists.policies[..., 0] < 3, axis=1).sum(axis=1)
    neutral = steps * model.log_C[0][-1]
    best_list = (
        lists.pragmatic_value - neutral + settings.fee * tests_in_list
    ).max() / settings.reward

    # Follow the best move down every branch, and keep what is met on the way.
    nodes: list[Node] = []
    edges: list[Edge] = []
    repaired, tests, second_tests = np.zeros(4), np.zeros(4), set()

    def follow(depth: int, node: int, x: float, reached: Array) -> None:
        """`reached[fault]` is the chance that a car with that fault comes this way."""
        assert plan.tree is not None
        level, here = plan.tree.levels[depth], len(nodes)
        move = level.choice[node].argmax()
        nodes.append(Node(MOVES[move], x, -depth, "observation" if move < 3 else "action", "box"))
        if move >= 3:
            repaired[:] += reached * model.A[0][2, move]
            return
        assert level.branches is not None
        tests[:] += reached
        if depth == 1:
            second_tests.add(move)
        for branch in np.flatnonzero((level.branches.node == node) & (level.branches.move == move)):
            result = level.branches.outcome[branch, 0]
            edges.append(Edge(here, len(nodes), RESULTS[result]))
            follow(
                depth + 1,
                level.branches.child[branch],
                x + (result - 0.5) / 2**depth,
                reached * model.A[0][result, move],
            )

    follow(0, 0, 0, np.ones(4))
    listed = np.eye(4)[lists.policies[lists.best, 0, 0] - 3]
    return Result(
        values={
            "repaired": repaired.mean(),
            "best_list": best_list,
            "tests": tests.mean(),
            "second_tests": len(second_tests),
            "worth": plan.pragmatic_value.max() - neutral,
        },
        figures=[
            Graph(
                "The plan, before any test is run",
                f"It runs {tests.mean():.0f} of the tests, then fits a part.",
                nodes=nodes,
                edges=edges,
            ),
            Bars(
                "Cars repaired, by fault",
                f"The branching plan repairs {repaired.mean():.0%} in all, and "
                f"a fixed list {best_list:.0%}.",
                categories=FAULTS,
                series=[Series("branching plan", repaired, 0), Series("fixed list", listed, 1)],
                axis=Axis("repaired", (0, 1), percent=True),
            ),
        ],
        scenario=scenario,
    )
