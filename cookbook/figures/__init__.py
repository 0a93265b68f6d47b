"""Figures as small records.

Every `colour` is the name of a quantity, or the number of a series colour. In a figure that has
`frames`, an array may have one more axis in front, with an entry per frame.
"""

from cookbook.figures.maps import Graph, Grid, Heatmap
from cookbook.figures.plots import Bars, Plot
from cookbook.figures.records import Axis, Band, Edge, Line, Node, Points, Rule, Series
from cookbook.figures.vega import Figure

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
