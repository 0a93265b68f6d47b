import numpy as np

from cookbook.figures import (
    Axis,
    Band,
    Bars,
    Edge,
    Graph,
    Grid,
    Heatmap,
    Line,
    Node,
    Plot,
    Points,
    Rule,
    Series,
)

t = np.linspace(0, 6, 30)
walls = np.array([[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]], bool)
SAMPLES = {
    "plot": Plot(
        "Plot",
        "A sine.",
        x=Axis("time"),
        y=Axis("position"),
        layers=[
            Band("belief", t, np.sin(t) - 0.3, np.sin(t) + 0.3, "belief"),
            Line("belief", t, np.sin(t), grow=True),
            Line("true state", t, np.cos(t), "truth"),
            Points("observation", t[::4], np.sin(t[::4]) + 0.1, "observation"),
            Rule("a threshold with a long name", y=0.5),
        ],
        frames=["early", "late"],
    ),
    "log": Plot(
        "Log",
        "Decay.",
        x=Axis("pass"),
        y=Axis("gap (nats)", log=True),
        layers=[Line("", np.arange(4), 10.0 ** -(2 * np.arange(4)), dots=True)],
    ),
    "bars": Bars(
        "Bars",
        "Two beliefs.",
        categories=["fair", "biased towards heads, a long name"],
        series=[Series("prior", [0.5, 0.5], "prior"), Series("posterior", [0, 1], "posterior")],
        axis=Axis("probability", (0, 1), percent=True),
    ),
    "stack": Bars(
        "Stack",
        "Signed parts.",
        categories=["centre", "cue", "left arm"],
        series=[
            Series("risk", [3, 2, 1], "risk"),
            Series("gain", [-1, 0.5, -2], "information_gain"),
        ],
        marks=[Series("G", [2, 2.5, -1], "expected_free_energy")],
        rules=[Series("floor", -1, "surprise")],
        axis=Axis("nats"),
        stacked=True,
        horizontal=True,
    ),
    "heatmap": Heatmap(
        "Heatmap",
        "A matrix.",
        values=[np.eye(3), np.eye(3) * 0.7 + 0.1],
        label="belief",
        rows=["do", "re", "mi"],
        columns=["1", "2", "3"],
        row_title="note",
        column_title="step",
        frames=["before", "after"],
    ),
    "grid": Grid(
        "Grid",
        "A maze.",
        walls=walls,
        shade=np.linspace(0, 1, 12).reshape(3, 4),
        text={(0, 0): "S", (2, 3): "G"},
        layers=[
            Line("route", [0, 3, 3, 0], [0, 0, 2, 2], "action"),
            Points("agent", 0, 2, "truth", 14),
        ],
    ),
    "graph": Graph(
        "Graph",
        "Two causes.",
        nodes=[
            Node("rain", 0, 1, "belief"),
            Node("sprinkler", 2, 1, "belief"),
            Node("the grass is very wet", 1, 0, "observation", "box"),
            Node("end", 2, 0, shape="dot"),
        ],
        edges=[Edge(0, 2, "0.9", 1), Edge(1, 2), Edge(2, 3, arrow=False)],
    ),
}
