"""A legend that flows above the plot, and gives each series a second cue besides its colour."""

from collections.abc import Callable, Collection
from typing import Any

from cookbook.figures.axes import text_width
from cookbook.figures.quantities import Colour, colour_of

PARTS = ("shape", "dash", "label")
ROW = 18
SWATCH = 26
DASHES = ([1, 0], [7, 4], [2, 3], [9, 3, 2, 3], [13, 4], [4, 4])
SHAPES = ("circle", "diamond", "triangle-up", "square", "cross", "triangle-down")


class Legend:
    """Series that share a label share one entry and one style. An empty label has no entry."""

    def __init__(self, width: int, paint: Callable[[Colour], str]) -> None:
        self._width = width
        self._paint = paint
        self._entries: dict[str, dict[str, Any]] = {}

    def enter(self, label: str, choice: str | int | None, **swatch: Any) -> dict[str, Any]:
        """The series' style. `swatch` has a `dash`, or a `shape` and `opacity`; None means next."""
        entry = self._entries.get(label, {})
        if choice is None and not entry:
            choice = len(self._entries)
        colour = entry["colour"] if choice is None else self._paint(colour_of(choice))
        for key, cycle in (("dash", DASHES), ("shape", SHAPES)):
            if key in swatch and swatch[key] is None:
                taken = [other.get(key) for other in self._entries.values()]
                free = (cue for cue in cycle if cue not in taken)
                swatch[key] = entry.get(key) or next(free, cycle[len(taken) % len(cycle)])
        style = {"colour": colour, **swatch}
        if label:
            self._entries[label] = style | entry
        return style

    def _placed(self) -> list[dict[str, Any]]:
        placed, x, y = [], 4.0, ROW // 2
        for label, style in self._entries.items():
            swatch = SWATCH if "dash" in style else 17
            if x > 4 and x + swatch + text_width(label) > self._width:
                x, y = 4.0, y + ROW
            placed.append({"opacity": 1, **style, "label": label, "x": x, "y": y, "swatch": swatch})
            x = round(x + swatch + text_width(label) + 14)
        return placed

    def height(self) -> int:
        """The pixels that it needs."""
        return max((entry["y"] + ROW // 2 for entry in self._placed()), default=0)

    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """The entries that have a shape, those that have a dash, and all that have a label."""
        placed = self._placed()
        having = {key: [entry for entry in placed if key in entry] for key in PARTS}
        return {f"legend_{key}": entries for key, entries in having.items() if entries}


def legend_layers(datasets: Collection[str], left: int, top: int) -> list[dict[str, Any]]:
    """A legend's marks, for a sheet whose corner lies at (left, top) from the plot's."""
    x, y = f"datum.x + {left}", f"datum.y + {top}"

    def layer(key: str, kind: str, at: dict[str, str], **look: str) -> dict[str, Any]:
        return {
            "data": {"name": f"legend_{key}"},
            "mark": {"type": kind} | {name: {"expr": expr} for name, expr in look.items()},
            "encoding": {name: {"value": {"expr": expr}} for name, expr in at.items()},
        }

    middle, after = f"{x} + datum.swatch / 2 - 3", f"{x} + datum.swatch"
    fill = {"fill": "datum.colour", "fillOpacity": "datum.opacity", "opacity": "1"}
    fill |= {"stroke": "datum.colour", "strokeWidth": "1"}
    stroke = {"stroke": "datum.colour", "strokeDash": "datum.dash", "strokeWidth": "2"}
    layers = [
        layer("shape", "point", {"x": middle, "y": y}, shape="datum.shape", size="96", **fill),
        layer("dash", "rule", {"x": x, "y": y, "x2": f"{x} + 21"}, **stroke),
        layer("label", "text", {"x": after, "y": y}, text="datum.label", align="'left'"),
    ]
    return [layer for layer in layers if layer["data"]["name"] in datasets]
