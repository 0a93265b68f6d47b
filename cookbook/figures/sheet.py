"""A sheet of fixed size on which every kind of figure is laid out, as Vega-Lite layers.

Numbers and the legend go into named datasets, and limits into parameters, never into the layers. So
when a dial moves, the page swaps those and compiles nothing, and can hold the axes still.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cookbook.figures.axes import (
    FONT_SIZE,
    LINE_HEIGHT,
    axis_spec,
    fit_limits,
    log_ticks,
    text_width,
    tick_lines,
)
from cookbook.figures.legend import Legend, legend_layers
from cookbook.figures.quantities import INK, RULE, SLATE, Colour
from cookbook.figures.records import Axis

# The page scales a sheet to fit. At this width its text is still 11 px on a 360 px phone.
WIDTH = 400
FONT = "Arial, 'Liberation Sans', Helvetica, sans-serif"
POSITIONS = ("x", "x2", "y", "y2")

Paint = Callable[[Colour], str]


def datum(field: str) -> dict[str, str]:
    """A mark's property, read from each row."""
    return {"expr": f"datum.{field}"}


def _listed(column: Any) -> list[Any]:
    """A column as JSON, to six significant figures. What is not finite leaves a gap."""
    if column.dtype.kind != "f":
        return column.tolist()
    finite = np.isfinite(column)
    values = np.where(finite, column, 0.0)
    scale = 10.0 ** (5 - np.floor(np.log10(np.maximum(np.abs(values), 1e-300))))
    rounded = np.round(values * scale) / scale
    return (rounded if finite.all() else np.where(finite, rounded, np.array(None))).tolist()


class Sheet:
    """Collects marks, then fits axes and a legend round them."""

    def __init__(self, title: str, frames: int, height: int, paint: Paint) -> None:
        self.title, self.frames, self.height = title, frames, height
        self.paint = paint
        self.legend = Legend(WIDTH, paint)
        self._layers: list[dict[str, Any]] = []
        self._datasets: dict[str, list[dict[str, Any]]] = {}
        self._tables: list[dict[str, Any]] = []
        self._extent: dict[str, list[Any]] = {"x": [], "y": []}

    def mark(self, mark: dict[str, Any], grow: bool = False, **columns: Any) -> None:
        """Add a mark for each entry of the columns, of which x, x2, y and y2 are positions."""
        name, frames = f"marks{len(self._datasets)}", self.frames
        arrays = self._aligned(columns)
        count = next(iter(arrays.values())).shape[-1]
        if grow and frames:
            arrays["since"] = np.ceil(np.linspace(0, frames - 1, count) - 1e-9).astype(int)
        lists = {key: _listed(array) for key, array in arrays.items()}
        moving = [key for key, array in arrays.items() if array.ndim == 2]
        rows = [
            lists | {key: lists[key][k] for key in moving} | {"frame": k} for k in range(frames)
        ]
        self._datasets[name] = rows if moving else [lists]
        transform: list[dict[str, Any]] = [{"flatten": list(lists)}]
        if moving:
            transform.insert(0, {"filter": "datum.frame == frame"})
        if "since" in lists:
            transform.append({"filter": "datum.since <= frame"})
        encoding: dict[str, Any] = {key: {"field": key} for key in POSITIONS if key in arrays}
        for key in encoding:
            self._extent[key[0]].append(arrays[key])
        if mark["type"] == "line":
            encoding["order"] = {"value": None}
        layer = {"data": {"name": name}, "transform": transform, "mark": mark, "encoding": encoding}
        self._layers.append(layer)

    def _aligned(self, columns: Mapping[str, Any]) -> dict[str, Any]:
        """The columns at one length, each with or without an axis of frames."""
        arrays = {
            key: np.atleast_1d(np.asarray(column, float if key in POSITIONS else None))
            for key, column in columns.items()
        }
        lengths = {array.shape[-1] for array in arrays.values()} - {1} or {1}
        leads = {array.shape[:-1] for array in arrays.values()} - {(), (self.frames,)}
        if len(lengths) > 1 or leads:
            shapes = ", ".join(f"{key} {array.shape}" for key, array in arrays.items())
            raise ValueError(
                f"figure {self.title!r} has {self.frames} frames "
                f"and arrays that do not fit together: {shapes}"
            )
        count = lengths.pop()
        return {key: np.broadcast_to(a, (*a.shape[:-1], count)) for key, a in arrays.items()}

    def tabulate(self, label: str, **headings: str) -> None:
        """Offer these columns of the last mark to the table of the figure's numbers."""
        data = self._layers[-1]["data"]["name"]
        self._tables.append({"data": data, "label": label, "headings": headings})

    def finish(self, x: Axis, y: Axis, equal: bool = False, bare: bool = False) -> dict[str, Any]:
        """The whole specification. A `bare` sheet shows no axes."""
        limits = {
            "x": fit_limits(x, self._extent["x"], tight=self._only_lines()),
            "y": fit_limits(y, self._extent["y"]),
        }
        padding, wraps = self._margins(x, y, bare)
        width = WIDTH - padding["left"] - padding["right"]
        height = self.height - padding["top"] - padding["bottom"]
        if equal:
            _equalise(limits, width, height)
        channels = {
            key: {
                "type": "quantitative",
                "scale": {
                    **({"type": "log"} if axis.log else {"zero": False}),
                    "domain": {"expr": f"{key}_limits"},
                    "nice": False,
                    "padding": 0,
                },
                "axis": None
                if bare
                else axis_spec(axis, f"{key}_ticks", wraps[key], self._whole(key)),
            }
            for key, axis in (("x", x), ("y", y))
        }
        if not bare:
            channels["y"]["axis"] |= {"titleX": 13 - padding["left"]}  # type: ignore[operator]
            channels["x"]["axis"] |= {"titleY": padding["bottom"] - 16}  # type: ignore[operator]
        for layer in self._layers:
            for key in channels.keys() & layer["encoding"].keys():
                layer["encoding"][key] |= channels[key]
        frame = max(0, self.frames - 1)
        signals = {"frame": frame, "x_limits": limits["x"], "y_limits": limits["y"]}
        for key, axis in (("x", x), ("y", y)):
            signals[f"{key}_ticks"] = log_ticks(limits[key]) if axis.log else []
        entries = self.legend.datasets()
        return {
            "width": width,
            "height": height,
            "padding": padding,
            "autosize": {"type": "none", "contains": "content"},
            "params": [{"name": name, "value": value} for name, value in signals.items()],
            "datasets": self._datasets | entries,
            "layer": self._layers + legend_layers(entries, -padding["left"], -padding["top"]),
            "config": _config(self.paint),
            "usermeta": {"tables": self._tables},
        }

    def _only_lines(self) -> bool:
        kinds = {layer["mark"]["type"] for layer in self._layers}
        return "line" in kinds or "area" in kinds

    def _whole(self, key: str) -> bool:
        """Whether the axis counts things. Probabilities that happen to be 0 and 1 are no count."""
        arrays = self._extent[key]
        whole = all(np.array_equal(a, np.round(a), equal_nan=True) for a in arrays)
        return whole and any((np.abs(a) > 1).any() for a in arrays)

    def _margins(self, x: Axis, y: Axis, bare: bool) -> tuple[dict[str, int], dict[str, float]]:
        """The padding round the plot, and the width at which each axis wraps its labels."""
        top = self.legend.height() + 10
        if bare:
            return {"left": 4, "right": 4, "top": top - 6, "bottom": 4}, {}
        names = [line for lines in tick_lines(y, 150).values() for line in lines]
        left = round(max(map(text_width, names), default=36)) + 10 + 20 * bool(y.title)
        slot = (WIDTH - left - 20) / max(1, len(x.ticks or ())) - 4
        rows = max(map(len, tick_lines(x, slot).values()), default=1)
        bottom = 10 + LINE_HEIGHT * rows + 20 * bool(x.title)
        return {"left": left, "right": 20, "top": top, "bottom": bottom}, {"x": slot, "y": 150}


def _equalise(limits: dict[str, list[float]], width: int, height: int) -> None:
    """Widen one axis about its middle until a unit is as long on both."""
    pixels = {"x": width, "y": height}
    unit = max(abs(high - low) / pixels[key] for key, (low, high) in limits.items())
    for key, (low, high) in limits.items():
        half = float(np.copysign(unit * pixels[key] / 2, high - low))
        limits[key] = [(low + high) / 2 - half, (low + high) / 2 + half]


def _config(paint: Paint) -> dict[str, Any]:
    return {
        "font": FONT,
        "background": None,
        "aria": False,
        "mark": {"aria": False},
        "view": {"stroke": None},
        "text": {"fontSize": FONT_SIZE, "color": paint(INK), "lineHeight": LINE_HEIGHT},
        "axis": {
            "labelFontSize": FONT_SIZE,
            "titleFontSize": FONT_SIZE,
            "titleFontWeight": "normal",
            "labelColor": paint(SLATE),
            "titleColor": paint(INK),
            "gridColor": paint(RULE),
            "tickColor": paint(RULE),
            "domain": False,
            "labelPadding": 4,
            "labelLimit": 0,
            "labelFlush": False,
            "labelOverlap": "greedy",
        },
        "axisX": {"grid": False, "domain": True, "domainColor": paint(SLATE)},
    }
