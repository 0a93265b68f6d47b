"""A mechanic's plan, in which each test decides the next."""

from typing import NamedTuple

import numpy as np

from cookbook import Agent, Model, Sophisticated, Tree
from cookbook.engine.probability import Array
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
    untraced,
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
    """Four faults, three noisy tests, and one chance to fit a part."""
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


class Stop(NamedTuple):
    """A move in a branching plan."""

    results: tuple[int, ...]  # of the tests that lead to it
    move: int
    reached: Array  # for each fault, the chance that a car with that fault comes this way


def follow(tree: Tree, A: Array, node: int, results: tuple[int, ...], reached: Array) -> list[Stop]:
    """The best move at this node, and then the best moves down every branch from it."""
    level = tree.levels[len(results)]
    move = int(level.choice[node].argmax())
    stops = [Stop(results, move, reached)]
    if move < len(TESTS) and (branches := level.branches) is not None:
        for branch in np.flatnonzero((branches.node == node) & (branches.move == move)):
            result, child = int(branches.outcome[branch, 0]), branches.child[branch]
            stops += follow(tree, A, child, (*results, result), reached * A[result, move])
    return stops


def best_fixed_list(model: Model, settings: Settings) -> tuple[float, Array]:
    """The largest share of cars that any list repairs, and the faults that the best one repairs."""
    with untraced():
        lists = Agent(model, settings.steps, terms={"pragmatic_value": 1}).plan()
    fees = settings.fee * np.cumprod(lists.policies[..., 0] < len(TESTS), axis=1).sum(axis=1)
    earned = lists.pragmatic_value - settings.steps * model.log_C[0][-1] + fees
    return earned.max() / settings.reward, np.eye(4)[lists.policies[lists.best, 0, 0] - len(TESTS)]


def plot_plan(stops: list[Stop]) -> Graph:
    nodes, edges, order = [], [], [stop.results for stop in stops]
    for here, (results, move, _) in enumerate(stops):
        x = sum((result - 0.5) / 2**depth for depth, result in enumerate(results))
        colour = "observation" if move < len(TESTS) else "action"
        nodes.append(Node(MOVES[move], x, -len(results), colour, "box"))
        if results:
            edges.append(Edge(order.index(results[:-1]), here, RESULTS[results[-1]]))
    summaries = [
        "It runs no test, and fits a part as a guess. Any part would do as well.",
        "It runs one test, then fits a part.",
        "It runs two tests, then fits a part.",
    ]
    summary = summaries[max(map(len, order))]
    return Graph("The plan, before any test is run", summary, nodes=nodes, edges=edges)


def plot_repairs(branching: Array, fixed: Array) -> Bars:
    return Bars(
        "Cars repaired, by fault",
        f"The branching plan repairs {branching.mean():.0%} in all, and "
        f"a fixed list {fixed.mean():.0%}.",
        categories=FAULTS,
        series=[Series("branching plan", branching, 0), Series("fixed list", fixed, 1)],
        axis=Axis("repaired", (0, 1), percent=True),
    )


def run(settings: Settings) -> Result:
    model, steps = garage(settings), settings.steps
    agent = {"depth": steps, "horizon": steps, "terms": {"pragmatic_value": 1}}
    scenario = Scenario(model, None, agent | {"planner": Sophisticated(backup="min")}, steps)
    plan = scenario.run().plans[0]
    assert plan.tree is not None

    stops = follow(plan.tree, model.A[0], node=0, results=(), reached=np.ones(4))
    tests = [stop for stop in stops if stop.move < len(TESTS)]
    starts = model.A[0][RESULTS.index("starts")]  # [what was last done, fault]
    repaired = np.sum([stop.reached * starts[stop.move] for stop in stops], axis=0)
    best_list, repaired_by_list = best_fixed_list(model, settings)
    return Result(
        values={
            "repaired": repaired.mean(),
            "best_list": best_list,
            "tests": float(sum(stop.reached.mean() for stop in tests)),
            "second_tests": len({stop.move for stop in tests if stop.results}),
            "worth": plan.pragmatic_value.max() - steps * model.log_C[0][-1],
        },
        figures=[plot_plan(stops), plot_repairs(repaired, repaired_by_list)],
        scenario=scenario,
    )
