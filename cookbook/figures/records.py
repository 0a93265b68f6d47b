"""What a figure shows, as plain data.

Every `colour` is a key of `QUANTITIES`, or the number of a series colour. In a figure that has
`frames`, an array may have one more axis in front, with an entry per frame.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike


class Axis(NamedTuple):
    """`limits` fit the data unless given. `ticks` names positions; `percent` shows 0.5 as 50%."""

    title: str
    limits: tuple[float, float] | None = None
    log: bool = False
    percent: bool = False
    ticks: Mapping[float, str] | None = None


class Line(NamedTuple):
    """With `grow`, the line is drawn a little further in each frame."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str | int | None = None
    dots: bool = False
    steps: bool = False
    grow: bool = False
    faint: bool = False  # one of many: thin, solid and pale


class Band(NamedTuple):
    """An interval. It shares the colour and legend entry of a line with the same label."""

    label: str
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str | int | None = None
    grow: bool = False


class Points(NamedTuple):
    """`size` is a diameter in pixels, and `names` are written above the points."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str | int | None = None
    size: ArrayLike = 8
    names: Sequence[str] = ()
    grow: bool = False


class Rule(NamedTuple):
    """Straight lines across the plot, at each `x` or at each `y`."""

    label: str
    x: ArrayLike | None = None
    y: ArrayLike | None = None
    colour: str | int | None = "reference"


class Series(NamedTuple):
    """One bar in each category."""

    label: str
    values: ArrayLike
    colour: str | int | None = None


class Node(NamedTuple):
    """A circle or a box at (x, y), in any units, with y upwards."""

    label: str
    x: float
    y: float
    colour: str | int = "reference"
    shape: Literal["circle", "box", "dot"] = "circle"


class Edge(NamedTuple):
    """Joins two nodes, by their places in the list. `weight`, from 0 to 1, sets its width."""

    source: int
    target: int
    label: str = ""
    weight: float = 0.3
    colour: str | int = "reference"
    arrow: bool = True


@dataclass(frozen=True)
class Figure:
    """A short title, and one sentence that says what this run's picture shows.

    `frames` labels each frame of a figure that plays. It opens on the last.
    """

    title: str
    summary: str
    _: KW_ONLY
    frames: Sequence[str] = ()
    height: int = 290

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from cookbook.figures.vega import vega_lite

        return {
            "application/vnd.vegalite.v5+json": vega_lite(self),
            "text/plain": f"{self.title}: {self.summary}",
        }


@dataclass(frozen=True, kw_only=True)
class Plot(Figure):
    """Lines, bands, points and rules on two axes. `equal` gives a unit one length on both."""

    x: Axis
    y: Axis
    layers: Sequence[Line | Band | Points | Rule]
    equal: bool = False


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


@dataclass(frozen=True, kw_only=True)
class Graph(Figure):
    """Nodes and edges: a generative model, or a tree of plans."""

    nodes: Sequence[Node]
    edges: Sequence[Edge]
