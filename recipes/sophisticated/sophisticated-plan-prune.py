"""Cut the unpromising branches of a search, and count what is saved and lost."""

from itertools import pairwise

import numpy as np

from cookbook import Agent, Model, PerAgent, Plan, Sophisticated, Tree
from cookbook.engine.probability import Array
from cookbook.figures import Axis, Edge, Graph, Line, Node, Plot, Points
from cookbook.recipe import (
    Choice,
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

MOVES, SOILS = ["wheat", "beans", "manure"], ["poor", "fair", "rich"]
THRESHOLDS = [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5]

recipe = Recipe(
    title="Pruning the tree",
    question="How much of a search can be skipped before the decisions start to change?",
    chapter=7,
    level="advanced",
    minutes=9,
    tags=["planning", "sophisticated-inference", "approximation"],
    family="pomdp",
    equations=["sophisticated", "efe", "policy-posterior"],
    spec=[
        Dial("threshold", "Drop what is less likely than", 0.2, 0.0, 0.5),
        Choice("target", "Prune unlikely", "outcomes", ["outcomes", "moves", "both"]),
        Dial("depth", "Seasons of planning", 4, 3, 4, 1, "policy"),
        Fixed("cost", "Cost of manure", 0.5),
    ],
    presets=[
        Preset("moves", "Prune moves instead", {"target": "moves"}),
        Preset("none", "Keep everything", {"threshold": 0.0}),
        Preset("brutal", "One line of play", {"target": "both", "threshold": 0.5}),
    ],
    prediction=Prediction(
        ask="Use the same threshold on moves that look poor on their own step, in place of rare "
        "outcomes. What happens to the decisions?",
        options=["Hardly any change", "Over a quarter change"],
        preset="moves",
        answer=lambda v: int(v.changed > 0.25),
        because="""
            {{ changed:.0% }} change. A rare outcome adds little to an average, so dropping it does
            little harm. A move that looks poor now may be the best in the end: manure earns nothing
            this season, so it is cut before its harvests are counted.
        """,
    ),
    claims=[
        Law(
            "The full search meets 1 + 9 + 81 + … beliefs, and pruning never adds any.",
            lambda v, s: v.nodes <= v.full_nodes == (9**s.depth - 1) / 8,
        ),
        Finding(
            "Pruning skips over three quarters of the search.",
            lambda v, s: v.nodes < v.full_nodes / 4,
            fails_at="none",
        ),
        Finding(
            "Fewer than one decision in five changes.",
            lambda v, s: v.changed < 0.2,
            fails_at="moves",
        ),
    ],
    explain=Explanations(
        kid="""
            When you plan a picnic, you think about sun and you think about rain. You don't think
            about an escaped elephant. Skipping the silly what-ifs leaves time to actually have the
            picnic.

            There is another way to save thinking: skip any plan that starts with something dull.
            That one is dangerous. "First, make the sandwiches" is dull, and all the best picnics
            start with it.
        """,
        real_world="""
            Chess programs search deeply by giving little time to moves that look bad. Their classic
            blind spot was the sacrifice, which loses a piece now to win later.

            People prune too. In laboratory planning games they tend to stop thinking about a path
            as soon as it contains a large loss, even when the largest total lies just beyond it.
        """,
        equation=r"""
            A farmer cannot see the soil, only the growth. Wheat pays well and drains the soil,
            beans pay less and leave it alone, and manure costs something and enriches it. Three
            moves and three outcomes give each [[belief]] up to nine children.

            The search is run from 15 different beliefs about the soil. In full it meets
            {{ full_nodes:.0f }} beliefs from each, and pruned it meets {{ nodes:.0f }} on average.
            The first move changes for {{ changed:.0% }} of them, at an average cost in $G$ of
            {{ regret:.5f }} nats, as the full search judges it. A cost near 0 means that only
            near-ties were changed.
        """,
        derivation=r"""
            With $k$ children to each belief, a search of depth $d$ scores
            $1 + k + \dots + k^{d - 1}$ beliefs. Halving $k$ therefore divides the work by nearly
            $2^{d - 1}$.

            Drop outcomes with total probability $\epsilon$, and renormalise the rest. If their mean
            future score is $G_\text{cut}$ and that of the rest is $G_\text{kept}$, the average
            moves by

            $$
            \epsilon \, (G_\text{kept} - G_\text{cut})
            $$

            which is small unless a rare outcome is a catastrophe. Moves have no such bound. They
            are judged by $\sigma(-g)$ on one step's score $g$, and enter through a minimum, so
            dropping one can lose its whole advantage, however small its probability looked.
        """,
    ),
    things_to_try=[
        "Prune moves, and raise the threshold from 0. Which branch of the tree goes first?",
        (
            "Prune outcomes as hard as you can. How many decisions survive "
            "with one future for each move?"
        ),
        "Compare depths 3 and 4 at one threshold. Where is the larger share of the work saved?",
    ],
)


def farm(cost: float) -> Model:
    """Three kinds of soil, seen only through the growth, and three things to do in a season."""
    # growth[how well things grow, soil]
    growth = np.array([[0.85, 0.08, 0.03], [0.12, 0.84, 0.12], [0.03, 0.08, 0.85]])
    drain = [[1, 0.5, 0], [0, 0.5, 0.5], [0, 0, 0.5]]
    enrich = [[0.1, 0, 0], [0.3, 0.1, 0], [0.6, 0.9, 1]]
    # The season's move is part of the state, because it decides what the growth is worth.
    result = np.einsum("ab,gs->agbs", np.eye(3), growth).reshape(9, 3, 3)
    worth = np.array([[0, 2, 4], [1, 1.5, 2], [-cost] * 3])
    soil = np.stack([drain, np.eye(3), enrich], axis=-1)  # [next, this, last season's move]
    return Model(
        A=[result],
        B=[np.eye(3)[:, None].repeat(3, axis=1), soil.transpose(0, 2, 1)],
        B_dependencies=[[0], [0, 1]],
        log_C=[worth.ravel()],
        D=[[0, 1, 0], [0.6, 0.3, 0.1]],
        states={"field": MOVES, "soil": SOILS},
        actions={"field": MOVES},
    )


def search(model: Model, settings: Settings, threshold: float) -> Plan:
    """Plan, dropping the moves or outcomes, or both, that are less likely than the threshold."""
    moves, outcomes = (threshold * (settings.target != x) for x in ("outcomes", "moves"))
    return Agent(model, settings.depth, planner=Sophisticated(moves, outcomes, "min")).plan()


def size(tree: Tree) -> float:
    """The beliefs in one farmer's search, on average, counting each once for each way to it."""
    ways = np.ones(len(tree.levels[0].beliefs))  # a root for each farmer
    farmers = total = ways.sum()
    for level, below in pairwise(tree.levels):
        assert level.branches is not None
        through = ways[level.branches.node]
        ways = np.zeros(len(below.beliefs))
        np.add.at(ways, level.branches.child, through)
        total += ways.sum()
    return total / farmers


def plot_tree(tree: Tree) -> Graph:
    """The first two seasons. Every branch has a place of its own, so what is cut leaves a gap."""
    nodes, edges, tips = [Node("", 0, 0, "belief", "dot")], [], [(0, 0)]
    for depth, level in enumerate(tree.levels[:2]):
        assert level.branches is not None
        parents, tips = tips, []
        for drawn, node in parents:
            for branch in np.flatnonzero(level.branches.node == node):
                move, result = int(level.branches.move[branch]), level.branches.outcome[branch, 0]
                x = nodes[drawn].x + (result - 4) / 10**depth
                edges.append(Edge(drawn, len(nodes), "", 0.3 / 3**depth, move, arrow=False))
                tips.append((len(nodes), level.branches.child[branch]))
                named = depth == 0 and nodes[-1].colour != move  # once for each first move
                nodes.append(Node(MOVES[move] if named else "", x, -depth - 1, move, "dot"))
    summary = f"The search keeps {len(tips)} of the 81 branches."
    return Graph("What is left of two seasons' search", summary, nodes=nodes, edges=edges)


def plot_savings(skipped: Array, changed: Array, threshold: float) -> Plot:
    return Plot(
        "Work saved, and decisions changed",
        f"Your threshold skips {skipped[-1]:.0%} of the search, and "
        f"changes {changed[-1]:.0%} of decisions.",
        x=Axis("threshold", (0, 0.5)),
        y=Axis("share", (0, 1), percent=True),
        layers=[
            Line("search skipped", THRESHOLDS, skipped[:-1], "accuracy", dots=True),
            Line("decisions changed", THRESHOLDS, changed[:-1], "error", dots=True),
            Points("yours", [threshold] * 2, [skipped[-1], changed[-1]], "truth", size=11),
        ],
    )


def run(settings: Settings) -> Result:
    model, threshold = farm(settings.cost), settings.threshold
    tree = search(model, settings, threshold).tree
    assert tree is not None

    # Search from 15 beliefs about the soil at each threshold. The first is 0, and the last yours.
    beliefs = np.array([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)]) / 4
    farms = model.replace(D={"soil": PerAgent(beliefs)})
    with untraced():
        plans = [search(farms, settings, x) for x in [*THRESHOLDS, threshold]]
    full = plans[0]
    nodes = np.array([size(plan.tree) for plan in plans if plan.tree])
    changed = np.array([np.mean(plan.best != full.best) for plan in plans])
    regret = full.G[np.arange(len(beliefs)), plans[-1].best] - full.G.min(axis=1)
    return Result(
        values={
            "nodes": nodes[-1],
            "full_nodes": nodes[0],
            "changed": changed[-1],
            "regret": regret.mean(),
        },
        figures=[plot_tree(tree), plot_savings(1 - nodes / nodes[0], changed, threshold)],
    )
