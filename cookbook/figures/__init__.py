"""Figures as small records, and their one translation to Vega-Lite."""

from cookbook.figures.records import (
    Axis,
    Band,
    Bars,
    Edge,
    Figure,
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

__all__ = [
    "Axis",
    "Band",
    "Bars",
    "Edge",
    "Figure",
    "Graph",
    "Grid",
    "Heatmap",
    "Line",
    "Node",
    "Plot",
    "Points",
    "Rule",
    "Series",
]
