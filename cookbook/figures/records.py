"""The parts of a figure, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike


class Axis(NamedTuple):
    """An axis always holds its data: it starts from `limits`, and grows where it must.

    With `crop`, it keeps to its limits and cuts off the rest. `ticks` names positions, and
    `percent` shows 0.5 as 50%.
    """

    title: str
    limits: tuple[float, float] | None = None
    log: bool = False
    percent: bool = False
    ticks: Mapping[float, str] | None = None
    crop: bool = False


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
