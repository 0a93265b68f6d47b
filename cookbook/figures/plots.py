"""Figures on two axes: lines, bands, points, rules and bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cookbook.engine.showing import number
from cookbook.figures.axes import fit_limits, text_width
from cookbook.figures.quantities import PAPER, SLATE
from cookbook.figures.records import Axis, Band, Line, Points, Rule, Series
from cookbook.figures.sheet import Sheet, datum
from cookbook.figures.vega import Figure


@dataclass(frozen=True, kw_only=True)
class Plot(Figure):
    """Lines, bands, points and rules on two axes. `equal` gives a unit one length on both."""

    x: Axis
    y: Axis
    layers: Sequence[Line | Band | Points | Rule]
    equal: bool = False

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        draw_layers(sheet, self.layers, self.x.title or "x", self.y.title or "y")
        return sheet.finish(self.x, self.y, equal=self.equal)


@dataclass(frozen=True, kw_only=True)
class Bars(Figure):
    """Series side by side or stacked. Lay many or long categories out `horizontal`."""

    categories: Sequence[str]
    series: Sequence[Series]
    axis: Axis
    stacked: bool = False
    horizontal: bool = False
    marks: Sequence[Series] = ()  # a diamond per category, such as a signed stack's total
    rules: Sequence[Series] = ()  # a line across all the categories, at one value

    def _draw(self, sheet: Sheet) -> dict[str, Any]:
        return _bars(sheet, self)


def _line(sheet: Sheet, line: Line, x: str, y: str) -> None:
    style = sheet.legend.enter(line.label, line.colour, dash=[2, 0] if line.faint else None)
    mark = {
        "type": "line",
        "clip": True,
        "color": style["colour"],
        "strokeDash": style["dash"],
        "strokeJoin": "round",
        "strokeWidth": 1 if line.faint else 2.2,
        "opacity": 0.4 if line.faint else 1,
        "interpolate": "step-after" if line.steps else "linear",
    }
    sheet.mark(mark, line.grow, x=line.x, y=line.y)
    sheet.tabulate(line.label, x=x, y=y)
    if line.dots:
        dot = {"type": "circle", "color": style["colour"], "size": 36, "opacity": 1}
        sheet.mark(dot, line.grow, x=line.x, y=line.y)


def _band(sheet: Sheet, band: Band, x: str, y: str) -> None:
    style = sheet.legend.enter(band.label, band.colour, shape="square", opacity=0.25)
    mark = {"type": "area", "clip": True, "color": style["colour"], "opacity": 0.2}
    sheet.mark(mark, band.grow, x=band.x, y=band.low, y2=band.high)
    sheet.tabulate(band.label, x=x, y=f"{y}, from", y2="to")


def _points(sheet: Sheet, points: Points, x: str, y: str) -> None:
    style = sheet.legend.enter(points.label, points.colour, shape=None)
    mark = {"type": "point", "shape": style["shape"], "fill": style["colour"], "opacity": 0.9}
    mark |= {"stroke": sheet.paint(PAPER), "strokeWidth": 0.6, "size": datum("area")}
    sheet.mark(mark, points.grow, x=points.x, y=points.y, area=np.square(points.size) * 1.0)
    sheet.tabulate(points.label, x=x, y=y)
    if len(points.names):
        text = {"type": "text", "text": datum("name"), "dy": -13}
        sheet.mark(text, points.grow, x=points.x, y=points.y, name=points.names)


def _rule(sheet: Sheet, rule: Rule, x: str, y: str) -> None:
    if (rule.x is None) == (rule.y is None):
        raise ValueError(f"rule {rule.label!r} needs either x or y")
    style = sheet.legend.enter(rule.label, rule.colour, dash=[3, 3] if rule.y is None else [5, 3])
    mark = {"type": "rule", "clip": True, "color": style["colour"], "strokeDash": style["dash"]}
    key, at, heading = ("x", rule.x, x) if rule.y is None else ("y", rule.y, y)
    sheet.mark(mark | {"strokeWidth": 1.4}, False, **{key: at})
    sheet.tabulate(rule.label, **{key: heading})


def draw_layers(sheet: Sheet, layers: Sequence[Any], x: str, y: str) -> None:
    """Draw each layer in turn. `x` and `y` head their columns in the table of numbers."""
    drawers: dict[type, Any] = {Line: _line, Band: _band, Points: _points, Rule: _rule}
    for layer in layers:
        drawers[type(layer)](sheet, layer, x, y)


def _bar_ends(figure: Bars) -> list[tuple[Any, Any]]:
    """Where each series' bars start and end. Stacks grow both ways from zero."""
    above = below = np.zeros(len(figure.categories))
    ends = []
    for series in figure.series:
        values = np.asarray(series.values, dtype=float)
        if values.shape[-1:] != above.shape[-1:]:
            raise ValueError(
                f"figure {figure.title!r} has {len(figure.categories)} categories, "
                f"but the values of {series.label!r} have shape {values.shape}"
            )
        start = np.where(values < 0, below, above)
        ends.append((start, start + values))
        if figure.stacked:
            above, below = above + np.maximum(values, 0), below + np.minimum(values, 0)
    return ends


def number_labels(values: Any, percent: bool = False) -> Any:
    """Each value as short text, with as many decimals as suit the largest."""
    values = np.asarray(values, dtype=float) * (100 if percent else 1)
    finite = values[np.isfinite(values)]
    largest = np.abs(finite).max(initial=0)
    decimals = 0 if largest >= 100 else 1 if largest >= 10 else 2 if largest >= 0.1 else 3
    if percent or (largest > 1 and np.array_equal(finite, np.round(finite))):
        decimals = 1 if percent and largest < 10 else 0
    texts = [number(value, f".{decimals}f") + "%" * percent for value in values.flat]
    return np.reshape(texts, values.shape)


def _bars(sheet: Sheet, figure: Bars) -> dict[str, Any]:
    across, along = ("y", "x") if figure.horizontal else ("x", "y")
    count, lanes = len(figure.categories), 1 if figure.stacked else len(figure.series)
    ends, places, heading = _bar_ends(figure), np.arange(count), figure.axis.title or "value"
    others = [np.asarray(series.values, float) for series in (*figure.marks, *figure.rules)]
    data = [end for pair in ends for end in pair] + others
    low, high = fit_limits(figure.axis, data)
    texts = number_labels(
        np.broadcast_arrays(*(series.values for series in figure.series)), figure.axis.percent
    )
    widest = max(map(text_width, texts.flat), default=0)
    room = (figure.height - 70 if figure.horizontal else 320) * 0.8 / (count * lanes)
    labelled = not figure.stacked and room >= (12 if figure.horizontal else widest - 2)
    for lane, (series, (start, end)) in enumerate(zip(figure.series, ends, strict=True)):
        # Series differ in depth of fill as well as in hue, and the last is the fullest.
        depth = round(((lane + 1) / len(figure.series)) ** 1.5, 2)
        style = sheet.legend.enter(series.label, series.colour, shape="square", opacity=depth)
        edge = places - 0.4 + 0.8 * (lane % lanes) / lanes
        box = {across: edge + 0.03 / lanes, f"{across}2": edge + 0.77 / lanes}
        box |= {along: np.clip(start, low, high), f"{along}2": np.clip(end, low, high)}
        mark = {"type": "rect", "clip": True, "fill": style["colour"], "fillOpacity": depth}
        mark |= {
            "stroke": style["colour"],
            "strokeWidth": {"expr": "abs(datum.value) > 1e-9 ? 1 : 0"},
        }
        sheet.mark(mark, False, **box, name=figure.categories, value=series.values)
        sheet.tabulate(series.label, name="category", value=heading)
        if labelled:
            tip = {across: edge + 0.4 / lanes, along: np.clip(np.maximum(start, end), low, high)}
            offset = {"dx": 4, "align": "left"} if figure.horizontal else {"dy": -8}
            text = {"type": "text", "text": datum("text"), **offset}
            sheet.mark(text, False, **tip, text=texts[lane])
    for series in figure.marks:
        style = sheet.legend.enter(series.label, series.colour, shape="diamond")
        mark = {"type": "point", "shape": "diamond", "fill": style["colour"], "size": 150}
        mark |= {"stroke": sheet.paint(PAPER), "strokeWidth": 1.5, "opacity": 1}
        sheet.mark(mark, False, **{across: places, along: series.values}, name=figure.categories)
        sheet.tabulate(series.label, name="category", **{along: heading})
    for series in figure.rules:
        at: dict[str, Any] = {along: series.values, "colour": series.colour}
        _rule(sheet, Rule(series.label, **at), heading, heading)
    if not figure.axis.log:
        sheet.mark({"type": "rule", "clip": True, "color": sheet.paint(SLATE)}, False, **{along: 0})
    if labelled:  # room for the numbers at the tips
        spare = 0.17 if figure.horizontal else 0.07
        high = high * (high / low) ** spare if figure.axis.log else high + spare * (high - low)
    values = figure.axis._replace(limits=(low, high))
    ticks = dict(zip(map(float, places), figure.categories, strict=True))
    if figure.horizontal:
        return sheet.finish(values, Axis("", (count - 0.5, -0.5), ticks=ticks))
    return sheet.finish(Axis("", (-0.5, count - 0.5), ticks=ticks), values)
