"""The smallest search tree: two boxes, and the option of a peek."""

import numpy as np

from cookbook import Model, Sophisticated, Tree
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Bars, Edge, Graph, Node, Series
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
from cookbook.worlds import Scenario

MOVES = ["peek", "open left", "open right"]
SIGHTS = ["seems left", "seems right", "prize", "trap", "nothing"]

recipe = Recipe(
    title="A tree of what-ifs",
    question="How does an agent value a move by what it would believe, and do, afterwards?",
    chapter=7,
    level="intermediate",
    minutes=10,
    tags=["planning", "sophisticated-inference"],
    family="pomdp",
    equations=["sophisticated", "efe", "policy-posterior", "filtering", "vfe"],
    spec=[
        Dial("reliability", "Reliability of a peek", 0.8, 0.5, 0.99, quantity="likelihood"),
        Dial("stakes", "Prize, and cost of the trap", 2.0, 0.1, 6.0, 0.1, "preference"),
        Dial("fee", "Cost of a peek", 0.5, 0.05, 3.0, 0.05),
        Dial("prior", "Belief that the prize is left", 0.5, 0.05, 0.95, quantity="prior"),
    ],
    presets=[
        Preset("tip", "A strong hunch", {"prior": 0.85}),
        Preset("dear", "A costly peek", {"fee": 2.0}),
        Preset("high", "Costly peek, high stakes", {"fee": 2.0, "stakes": 6.0}),
    ],
    prediction=Prediction(
        ask="The agent is 85% sure of the left box, and a peek is 80% "
        "reliable. Does it pay to peek?",
        options=["Yes, the peek still tells it something", "No, it opens the left box"],
        preset="tip",
        answer=lambda v: int(v.first_move != "peek"),
        because="""
            Look at the two branches after the peek: both end in opening the left box. Even a peek
            that says "right" leaves {{ beliefs[1]:.0% }} on the left. News that cannot change the
            next move earns nothing, and opening the box will reveal the truth anyway.
        """,
    ),
    claims=[
        Law(
            "Peeking beats opening by the winnings that it adds, less its cost.",
            lambda v, s: np.isclose(
                v.G[1:].min() - v.G[0],
                2 * s.stakes * max(s.reliability - max(s.prior, 1 - s.prior), 0) - s.fee,
            ),
        ),
        Finding(
            "The peek is the worst move on its own step, and the best overall.",
            lambda v, s: v.now.argmax() == 0 and v.first_move == "peek",
            fails_at="dear",
        ),
        Finding(
            "The second move depends on what the peek shows.",
            lambda v, s: v.after_peek == ["open left", "open right"],
            fails_at="tip",
        ),
    ],
    explain=Explanations(
        kid="""
            One box holds sweets, and the other a boxing glove on a spring. For a penny you may lift
            a corner and squint. Is it worth it?

            Think it through like a story with two endings. "If I spot sweets on the left, I'll open
            the left. If I spot them on the right, I'll open the right." Both endings are pretty
            happy. You haven't peeked yet, but by imagining what you would know, you can tell that
            it is a penny well spent.
        """,
        real_world="""
            A house buyer who pays for a survey is using this tree: buy if it is clean, walk away if
            it is not. Medical decision analysts draw just such trees, alternating choice and
            chance, and work back from the tips.

            Their rule of thumb falls out of it. If you would give the same treatment whatever the
            result, do not order the test.
        """,
        equation=r"""
            Read the tree from left to right: a move, what might be seen, and the best next move
            given the [[belief]] that this would leave. Then add up from right to left. Scores are
            counted from a step on which nothing happens, so lower is better and 0 is neutral.

            The peek scores {{ now[0]:.2f }} on its own step. It leaves a belief in the left box of
            {{ beliefs[0]:.0% }} or {{ beliefs[1]:.0% }}, and the best moves from those average
            {{ later[0]:.2f }}. Its total is {{ G[0]:.2f }}, against {{ G[1]:.2f }} and
            {{ G[2]:.2f }} for opening a box at once.
        """,
        derivation=r"""
            With $g$ for one step's expected free energy, and $b_{uo}$ for the belief after move $u$
            and outcome $o$,

            $$
            G(b, u) = g(b, u) + \sum_o Q(o \mid b, u) \min_{u'} G(b_{uo}, u')
            $$

            The minimum lies inside the sum, so each outcome gets its own next move. It is the
            softmax of the general equation, for an agent that expects always to pick its best.

            Opening a box reveals everything. So with or without a peek, the two steps together gain
            the whole entropy of the prior, and [[information_gain]] cancels from the comparison.
            What remains is the chance of the prize: $p$, the larger prior, without a peek, and
            $\max(p, r)$ with a peek of reliability $r$. A prize in place of a trap is worth $2c$,
            so peek if $2c\,(r - p)$ exceeds the fee.
        """,
    ),
    things_to_try=[
        "Make the peek costly, then raise the stakes. At what stakes does it come back?",
        "Raise the [[prior]] slowly. Which comes first: no more peeking, or the branches agreeing?",
        "Check the peek's total from the numbers on the tree.",
    ],
)


def two_boxes(settings: Settings) -> Model:
    """A prize in one box and a trap in the other. A peek costs a fee, and may mislead."""
    r = settings.reliability
    A = np.zeros((5, 5, 2))  # [sight, stage, the prize's side]
    A[:2, 0] = [[r, 1 - r], [1 - r, r]]
    A[2:4, 1], A[2:4, 2] = np.eye(2), 1 - np.eye(2)
    A[4, 3:] = 1
    leads_to = [[0, 1, 2], [4, 4, 4], [4, 4, 4], [0, 1, 2], [4, 4, 4]]  # one box ends the game
    return Model(
        A=[A],
        B=[np.eye(5)[:, leads_to], None],
        log_C=[[-settings.fee, -settings.fee, settings.stakes, -settings.stakes, 0]],
        D=[np.eye(5)[3], [settings.prior, 1 - settings.prior]],
        states={"stage": [*MOVES, "start", "over"], "prize": ["left", "right"]},
        outcomes={"sight": SIGHTS},
        actions={"stage": MOVES},
    )


def best_move(G: Array) -> str:
    """The move with the lowest G, or all of those that tie for it."""
    moves = " or ".join(best(MOVES, G, lowest=True).names)
    return moves.replace("open left or open right", "open either")


def scored(move: str, G: float) -> str:
    return f"{move} {G:+z.2f}".replace("-", "−")


def plot_tree(tree: Tree, neutral: float, G: Array, beliefs: Array) -> Graph:
    """Boxes are moves, with their own step's score. Thick lines are the plan."""
    root, leaves = tree.levels
    assert root.branches is not None
    nodes, edges, chosen = [Node("now", 0, -2.5, "belief")], [], best(MOVES, G, lowest=True).names
    for move, name in enumerate(MOVES):
        colour, weight = ("action", 0.8) if name in chosen else ("reference", 0.1)
        box, label = len(nodes), scored(name, root.step_G[0, move] - neutral)
        nodes.append(Node(label, 1, -2 * move - 0.5, colour, "box"))
        edges.append(Edge(0, box, "", weight, colour))
        for i, branch in enumerate(np.flatnonzero(root.branches.move == move)):
            next_G = leaves.G[root.branches.child[branch]] - neutral
            then = scored(best_move(next_G), next_G.min()) if name == "peek" else "game over"
            sight, chance = root.branches.outcome[branch, 0], root.branches.probability[branch]
            edges.append(Edge(box, len(nodes), f"{SIGHTS[sight]} {chance:.0%}", weight, colour))
            nodes.append(Node(then, 3.4, -2 * move - i, colour, "box"))
    summary = (
        f"The best first move is to {best_move(G)}. A peek would leave a belief in the left box "
        f"of {beliefs[0]:.0%} if it seems left, and {beliefs[1]:.0%} if it seems right."
    )
    return Graph("The search tree", summary, nodes=nodes, edges=edges)


def plot_totals(now: Array, G: Array) -> Bars:
    return Bars(
        "Adding up each first move",
        f"Lower is better. The peek totals {G[0]:.2f}, the left box {G[1]:.2f} "
        f"and the right box {G[2]:.2f}.",
        categories=MOVES,
        series=[Series("this step", now, 0), Series("what follows", G - now, 1)],
        marks=[Series("G", G, "truth")],
        axis=Axis("expected free energy (nats)"),
        stacked=True,
    )


def run(settings: Settings) -> Result:
    model = two_boxes(settings)
    agent = {"depth": 2, "horizon": 2, "planner": Sophisticated(backup="min")}
    scenario = Scenario(model, agent=agent, steps=2)
    plan = scenario.run().plans[0]

    # Read the tree, counting each score from a step on which nothing happens.
    tree, neutral = plan.tree, -model.log_C[0][-1]
    assert tree is not None and tree.levels[0].branches is not None
    now, G = tree.levels[0].step_G[0] - neutral, plan.G - 2 * neutral
    peeked = tree.levels[0].branches.child[:2]
    beliefs = tree.marginals(1)[1][peeked, 0]
    return Result(
        values={
            "first_move": best_move(G),
            "after_peek": [best_move(next_G) for next_G in tree.levels[1].G[peeked]],
            "beliefs": beliefs,
            "now": now,
            "later": G - now,
            "G": G,
        },
        figures=[plot_tree(tree, neutral, G, beliefs), plot_totals(now, G)],
        scenario=scenario,
        labels=[
            Labels("sight", SIGHTS[:2], of="after_peek, beliefs"),
            Labels("move", MOVES, of="now, later, G"),
        ],
    )
