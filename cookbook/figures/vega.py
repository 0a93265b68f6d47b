"""The one way from a figure record to Vega-Lite."""

import re
from collections.abc import Callable
from typing import Any

from cookbook.figures import maps, plots
from cookbook.figures.quantities import Colour
from cookbook.figures.records import Bars, Figure, Graph, Grid, Heatmap, Plot
from cookbook.figures.sheet import Sheet

_DRAWERS: dict[type, Callable[[Sheet, Any], dict[str, Any]]] = {
    Plot: plots.plot,
    Bars: plots.bars,
    Heatmap: maps.heatmap,
    Grid: maps.grid,
    Graph: maps.graph,
}


def vega_lite(figure: Figure, themed: bool = False) -> dict[str, Any]:
    """The figure's specification, with its title, summary and frames under `usermeta`.

    A `themed` one names the site's CSS variables in place of colours, so it follows dark mode.
    """

    def paint(colour: Colour) -> str:
        return f"var(--{colour.name})" if themed else colour.light

    spec = _DRAWERS[type(figure)](Sheet(figure, paint), figure)
    summary = re.sub(r"(?<![\w.])-(?=\d)", "−", figure.summary)  # a true minus, as on the axes
    frames = [str(frame) for frame in figure.frames]
    spec["usermeta"] |= {"title": figure.title, "summary": summary, "frames": frames}
    return spec if themed else spec | {"background": "white"}
