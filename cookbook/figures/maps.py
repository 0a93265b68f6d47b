"""Figures made of cells or nodes: heatmaps, grids and graphs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.showing import number
from cookbook.figures.axes import text_width, wrap
from cookbook.figures.plots import draw_layers, number_labels
from cookbook.figures.quantities import PAPER, RULE, SLATE, colour_of
from cookbook.figures.records import Axis, Edge, Line, Node, Points
from cookbook.figures.sheet import WIDTH, Sheet, datum
from cookbook.figures.vega import Figure

# Text must stay readable on the darkest cell.
DARKEST_UNDER_TEXT = 0.45


@dataclass(frozen=True, kw_only=True)
class Heatmap(Figure):
    """`values[row, column]` as shades of one colour, with the numbers where they fit."""

    values: ArrayLike
    label: str
    rows: Sequence[str]
    columns: Sequence[str]
    row_title: str = ""
    column_title: str = ""
    colour: str | int = "belief"
    limits: tuple[float, float] | None = (0, 1)
    layers: Sequence[Line | Points] = ()  # x is the column and y the row

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        return _heatmap(sheet, self)


@dataclass(frozen=True, kw_only=True)
class Grid(Figure):
    """A map of square cells. `walls[row, column]` is true where there is no floor."""

    walls: ArrayLike
    shade: ArrayLike | None = None
    label: str = "belief"
    colour: str | int = "belief"
    limits: tuple[float, float] | None = (0, 1)
    text: Mapping[tuple[int, int], str] | None = None  # by (row, column)
    layers: Sequence[Line | Points] = ()  # x is the column and y the row

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        return _grid(sheet, self)


@dataclass(frozen=True, kw_only=True)
class Graph(Figure):
    """Nodes and edges: a generative model, or a tree of plans."""

    nodes: Sequence[Node]
    edges: Sequence[Edge]

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        return _graph(sheet, self)


def _boxes(rows: Any, columns: Any) -> dict[str, Any]:
    return {"x": columns - 0.5, "x2": columns + 0.5, "y": rows - 0.5, "y2": rows + 0.5}


def _shade(sheet: Sheet, figure: Heatmap | Grid, values: Any, darkest: float, **cells: Any) -> None:
    """Fill cells in proportion to their values, with the two ends of the scale in the legend."""
    low, high = figure.limits or (np.nanmin(values), np.nanmax(values))
    share = np.clip(np.nan_to_num((values - low) / (high - low or 1.0)), 0, 1)
    names = list(number_labels([low, high]))
    if figure.limits is not None:  # the scale says so where it stops short of the values
        slack = 1e-3 * (high - low)
        names[0] = number(low, ".4g") + " or less" * bool((values < low - slack).any())
        names[1] = number(high, ".4g") + " or more" * bool((values > high + slack).any())
    strongest, palest = figure.label, 0.0  # a shade that is only on or off needs no scale
    if np.asarray(figure.values if isinstance(figure, Heatmap) else figure.shade).dtype != bool:
        faintest, strongest = f"{figure.label}: {names[0]}", f"to {names[1]}"
        palest = 0.05
        sheet.legend.enter(faintest, figure.colour, shape="square", opacity=palest)
    style = sheet.legend.enter(strongest, figure.colour, shape="square", opacity=darkest)
    mark = {"type": "rect", "fill": style["colour"], "fillOpacity": datum("share")}
    sheet.mark(mark, share=np.round(palest + share * (darkest - palest), 2), value=values, **cells)
    sheet.tabulate(figure.label, row="row", column="column", value="value")


def _thinned(names: Sequence[str], most: int) -> dict[float, str]:
    every = math.ceil(len(names) / max(1, most))
    return {float(place): str(names[place]) for place in range(0, len(names), every)}


def _heatmap(sheet: Sheet, figure: Heatmap) -> dict[str, Any]:
    values, shape = np.asarray(figure.values, float), (len(figure.rows), len(figure.columns))
    if values.shape[-2:] != shape:
        raise ValueError(f"figure {figure.title!r} names {shape} cells but has {values.shape}")
    rows, columns = np.indices(shape).reshape(2, -1)
    values = values.reshape(*values.shape[:-2], -1)
    numbered = shape[1] <= 8 and shape[0] * 18 <= figure.height - 70 and not figure.layers
    names = {"row": np.take(figure.rows, rows), "column": np.take(figure.columns, columns)}
    darkest = DARKEST_UNDER_TEXT if numbered else 1
    _shade(sheet, figure, values, darkest, **_boxes(rows, columns), **names)
    if numbered:
        text = {"type": "text", "text": datum("text")}
        sheet.mark(text, x=columns, y=rows, text=number_labels(values))
    draw_layers(sheet, figure.layers, "column", "row")
    widest = max(text_width(word) for name in figure.columns for word in str(name).split(" "))
    across = _thinned(figure.columns, max(4, int(300 // (widest + 8))))
    down = _thinned(figure.rows, (figure.height - 70) // 15)
    return sheet.finish(
        Axis(figure.column_title, (-0.5, shape[1] - 0.5), ticks=across, crop=True),
        Axis(figure.row_title, (shape[0] - 0.5, -0.5), ticks=down, crop=True),
    )


def _grid(sheet: Sheet, figure: Grid) -> dict[str, Any]:
    walls = np.asarray(figure.walls, bool)
    rows, columns = np.nonzero(~walls)
    floor = {"type": "rect", "fill": sheet.paint(PAPER), "stroke": sheet.paint(RULE)}
    sheet.mark(floor, **_boxes(rows, columns))
    sheet.mark({"type": "rect", "fill": sheet.paint(SLATE)}, **_boxes(*np.nonzero(walls)))
    if figure.shade is not None:
        shade = np.asarray(figure.shade, float)
        if shade.shape[-2:] != walls.shape:
            raise ValueError(f"figure {figure.title!r} shades {shade.shape} on {walls.shape} cells")
        cells = {"row": rows, "column": columns, **_boxes(rows, columns)}
        _shade(sheet, figure, shade[..., rows, columns], 0.6, **cells)
    draw_layers(sheet, figure.layers, "column", "row")
    if figure.text:
        row, column = np.array(list(figure.text)).T
        text: dict[str, Any] = {"type": "text", "text": datum("text"), "fontWeight": "bold"}
        text |= {"align": "left", "baseline": "top", "dx": 3, "dy": 3}
        sheet.mark(text, x=column - 0.5, y=row - 0.5, text=list(figure.text.values()))
        sheet.tabulate("labels", text="label")
    x = Axis("", (-0.5, walls.shape[1] - 0.5), crop=True)
    y = Axis("", (walls.shape[0] - 0.5, -0.5), crop=True)
    return sheet.finish(x, y, equal=True, bare=True)


def _spread(values: Any, half: Any, pixels: float) -> Any:
    """Positions stretched to fill the sheet, leaving the outermost nodes room."""
    if np.ptp(values) == 0:
        return np.full(len(values), pixels / 2)
    share = (values - values.min()) / np.ptp(values)
    start, end = half[share < 0.1].max() + 2, pixels - half[share > 0.9].max() - 2
    return start + share * (end - start)


def _graph(sheet: Sheet, figure: Graph) -> dict[str, Any]:
    nodes, size = figure.nodes, np.array([WIDTH - 8, figure.height - 8])
    lines = [wrap(node.label, 90) for node in nodes]
    text = np.array([[max(map(text_width, rows)), 15 * len(rows)] for rows in lines]) / 2
    shapes = np.array([node.shape for node in nodes])
    radius = np.where(shapes == "dot", 4, np.maximum(17, np.hypot(*text.T) + 2))
    half = np.where((shapes == "box")[:, None], text + 6, radius[:, None])
    given = np.array([(node.x, node.y) for node in nodes], float)
    room = np.where((shapes == "dot")[:, None], np.maximum(half, text * [1, 2] + [0, 6]), half)
    at = np.stack([_spread(given[:, i], room[:, i], size[i]) for i in (0, 1)], axis=1)
    if figure.edges:
        _edges(sheet, figure, at, half, shapes == "box")
    colours = [sheet.paint(colour_of(node.colour)) for node in nodes]
    outline = {"x": at[:, 0] - half[:, 0], "x2": at[:, 0] + half[:, 0]}
    outline |= {"y": at[:, 1] - half[:, 1], "y2": at[:, 1] + half[:, 1]}
    mark = {"type": "rect", "fill": datum("colour"), "stroke": datum("colour"), "strokeWidth": 1.6}
    mark |= {"fillOpacity": datum("fill"), "cornerRadius": datum("corner")}
    look = {"corner": np.where(shapes == "box", 4, radius), "fill": 0.12 + 0.88 * (shapes == "dot")}
    sheet.mark(mark, False, **outline, **look, colour=colours, name=[node.label for node in nodes])
    sheet.tabulate("nodes", name="node")
    lift = np.array([7.5 * (len(rows) - 1) for rows in lines]) + 13 * (shapes == "dot")
    label = {"type": "text", "text": datum("text"), "lineBreak": "\n"}
    sheet.mark(label, x=at[:, 0], y=at[:, 1] + lift, text=["\n".join(rows) for rows in lines])
    x, y = (Axis("", (0, pixels), crop=True) for pixels in size)
    return sheet.finish(x, y, bare=True)


def _edges(sheet: Sheet, figure: Graph, at: Any, half: Any, boxed: Any) -> None:
    """Lines from rim to rim, in pixels."""
    edges = figure.edges
    source, target = np.array([(edge.source, edge.target) for edge in edges]).T
    heading = at[target] - at[source]
    heading /= np.maximum(np.hypot(*heading.T), 1e-9)[:, None]

    def rim(node: Any) -> Any:
        to_side = (half[node] / np.maximum(np.abs(heading), 1e-9)).min(axis=1)
        return np.where(boxed[node], to_side, half[node, 0])[:, None]

    arrow = np.array([edge.arrow for edge in edges])
    start = at[source] + heading * rim(source)
    end = at[target] - heading * (rim(target) + 5 * arrow[:, None])
    colours = [sheet.paint(colour_of(edge.colour)) for edge in edges]
    weights, labels = np.array([edge.weight for edge in edges]), [edge.label for edge in edges]
    ends = {"x": start[:, 0], "y": start[:, 1], "x2": end[:, 0], "y2": end[:, 1]}
    ends |= {"source": [figure.nodes[i].label for i in source]}
    ends |= {"target": [figure.nodes[i].label for i in target]}
    line = {"type": "rule", "stroke": datum("colour"), "strokeWidth": datum("width")}
    sheet.mark(line, False, **ends, colour=colours, width=0.6 + 3 * weights, text=labels)
    sheet.tabulate("edges", source="from", target="to", text="label")
    head = {"type": "point", "shape": "triangle", "fill": datum("colour"), "stroke": None}
    head |= {"angle": datum("angle"), "size": datum("area"), "opacity": 1}  # type: ignore[dict-item]
    angle = np.degrees(np.arctan2(*heading.T))
    sheet.mark(head, x=end[:, 0], y=end[:, 1], colour=colours, angle=angle, area=90 * arrow)
    middle = (start + end) / 2
    for halo in ({"stroke": sheet.paint(PAPER), "strokeWidth": 5, "strokeJoin": "round"}, {}):
        text = {"type": "text", "text": datum("text"), **halo}
        sheet.mark(text, x=middle[:, 0], y=middle[:, 1], text=labels)
