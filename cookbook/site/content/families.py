"""The graph of each family of models.

What is inferred is a circle, and what is given is a box. An arrow runs from a variable to one whose
distribution depends on it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from cookbook.figures import Edge, Graph, Node
from cookbook.recipe.header import Family


class Link(NamedTuple):
    source: str
    target: str
    label: str = ""


def _graph(title: str, summary: str, nodes: list[Node], links: list[Link], height: int) -> Graph:
    place = [node.label for node in nodes].index
    edges = [Edge(place(source), place(target), label) for source, target, label in links]
    return Graph(title, summary, nodes=nodes, edges=edges, height=height)


def _hidden(label: str, x: float, y: float) -> Node:
    return Node(label, x, y, "belief")


def _seen(label: str, x: float, y: float) -> Node:
    return Node(label, x, y, "observation", "box")


def _given(label: str, x: float, y: float) -> Node:
    return Node(label, x, y, "prior", "box")


STEPS = "₁₂₃"
CHAIN = [_hidden(f"s{step}", x, 1) for x, step in enumerate(STEPS)]
OUTCOMES = [_seen(f"o{step}", x, 0) for x, step in enumerate(STEPS)]
EMISSIONS = [Link(f"s{step}", f"o{step}", "A") for step in STEPS]
TRANSITIONS = [Link("s₁", "s₂", "B"), Link("s₂", "s₃", "B")]
START, FIRST = _given("D", -0.6, 1), Link("D", "s₁")

GRAPHS: Mapping[Family, Graph] = {
    "bayesian": _graph(
        "One cause, and its effects",
        "A hidden state x, drawn from the prior, produces each observation through a likelihood.",
        [_given("P(x)", 1, 1.8), _hidden("x", 1, 1), _seen("y₁", 0, 0), _seen("y₂", 2, 0)],
        [Link("P(x)", "x"), Link("x", "y₁", "P(y₁ | x)"), Link("x", "y₂", "P(y₂ | x)")],
        220,
    ),
    "vfe": _graph(
        "Causes that share an effect",
        "Seeing y couples its causes. The belief Q(x₁) Q(x₂) keeps them apart, and F scores it.",
        [
            *(_given("P(x₁)", 0, 1.8), _given("P(x₂)", 2, 1.8)),
            *(_hidden("x₁", 0, 1), _hidden("x₂", 2, 1), _seen("y", 1, 0)),
        ],
        [Link("P(x₁)", "x₁"), Link("P(x₂)", "x₂"), Link("x₁", "y"), Link("x₂", "y")],
        220,
    ),
    "efe": _graph(
        "A step that has not happened yet",
        "A policy π predicts a state, and an outcome that is still unseen. G scores both.",
        [
            *(_given("G", 0, 2), Node("π", 1, 2, "policy")),
            *(_hidden("s₁", 0, 1), _hidden("s₂", 1, 1)),
            *(_seen("o₁", 0, 0), Node("o₂", 1, 0, "prediction")),
        ],
        [
            *(Link("G", "π"), Link("π", "s₂"), TRANSITIONS[0]),
            *(EMISSIONS[0], Link("s₂", "o₂", "A")),
        ],
        240,
    ),
    "hmm": _graph(
        "A chain of hidden states",
        "D starts the chain, B moves it on, and A turns each state into an outcome.",
        [START, *CHAIN, *OUTCOMES],
        [FIRST, *TRANSITIONS, *EMISSIONS],
        160,
    ),
    "pomdp": _graph(
        "A chain that the agent steers",
        "The policy π picks which B applies at each step. Its prior comes from G, and so from C.",
        [START, *CHAIN, *OUTCOMES, _given("G", 0.3, 2), Node("π", 1.5, 2, "policy")],
        [FIRST, *TRANSITIONS, *EMISSIONS, Link("G", "π"), Link("π", "s₂"), Link("π", "s₃")],
        240,
    ),
    "dirichlet": _graph(
        "A matrix that is itself unknown",
        "A is now hidden too, with counts a as its prior. Every outcome is evidence about it.",
        [START, *CHAIN, *OUTCOMES, _given("a", -0.3, -1), Node("A", 1, -1, "novelty")],
        [
            *(FIRST, *TRANSITIONS, Link("a", "A")),
            *(link._replace(label="") for link in EMISSIONS),
            *(Link("A", outcome.label) for outcome in OUTCOMES),
        ],
        240,
    ),
    "continuous": _graph(
        "One instant, with its motion",
        "With the cause v, f gives each order of motion from the last. g says how each is sensed.",
        [
            *(_given("η", 0.3, 2), _hidden("v", 1.5, 2)),
            *(_hidden(f"x{order}", x, 1) for x, order in enumerate(("", "′", "″"))),
            *(_seen(f"y{order}", x, 0) for x, order in enumerate(("", "′", "″"))),
        ],
        [
            *(Link("η", "v"), Link("v", "x′"), Link("v", "x″")),
            *(Link("x", "x′", "f"), Link("x′", "x″", "f")),
            *(Link(f"x{order}", f"y{order}", "g") for order in ("", "′", "″")),
        ],
        240,
    ),
    "hybrid": _graph(
        "A choice above, a movement below",
        "The discrete outcome o picks the prior η on a continuous cause v. Only y is observed.",
        [
            *(Node("π", 0, 1, "policy"), _hidden("s", 1, 1), Node("o", 2, 1, "prediction")),
            *(_hidden("v", 2, 0), _hidden("x", 1, 0), _seen("y", 0, 0)),
        ],
        [
            *(Link("π", "s", "B"), Link("s", "o", "A"), Link("o", "v", "η")),
            *(Link("v", "x", "f"), Link("x", "y", "g")),
        ],
        170,
    ),
}
