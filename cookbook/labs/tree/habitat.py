"""The generative process: sky, sun and soil, and what the tree itself does to them.

The trunk stands at (0, 0), y points up, and a grown tree is about 1 tall.
"""

import numpy as np

from cookbook.engine.probability import Array
from cookbook.labs.tree.tips import direction
from cookbook.labs.tree.wood import pick

CELL = 0.04
HALF_WIDTH = 48  # cells from the trunk to each edge of the grid
SUN_LIMIT = 80.0  # degrees from overhead
DEFAULT_SUN = 30.0
SOIL = ((-1.2, 1.2), (-0.6, 0.0))  # where water can be poured
PUDDLE = 0.2
SHADING = 1.2
UPTAKE = 3.0

_COMPASS = direction(np.arange(8) * np.pi / 4)
_SKY = np.array([0.16, 0.14, 0.12, 0.14, 0.16, 0.1, 0.08, 0.1])  # brightness, round the compass
_SUNLIGHT = 1.0
_BRIGHTNESS = np.append(_SKY, _SUNLIGHT)
_FULL_LIGHT = _BRIGHTNESS.sum()
_ALONG_RAY = np.array([0.05, 0.1, 0.17, 0.26])
_ROUND_ROOT = 0.09 * _COMPASS
_Y, _X = (np.mgrid[: 2 * HALF_WIDTH, : 2 * HALF_WIDTH].reshape(2, -1) - HALF_WIDTH + 0.5) * CELL
_RAINFALL = 0.55 * np.exp(-(((_Y + 0.27) / 0.24) ** 2)) * (_Y < 0)  # a damp layer


def cell_of(points: Array) -> Array:
    """The index of each point's cell. Points beyond the grid take the nearest."""
    return _cell_at(points.T / CELL + HALF_WIDTH).T


def _cell_at(place: Array) -> Array:
    """The same for `[x or y, ...]`, counted in cells from the corner of the grid."""
    index = place.astype(np.intp)
    column, row = np.minimum(np.maximum(index, 0, out=index), 2 * HALF_WIDTH - 1, out=index)
    return row * (2 * HALF_WIDTH) + column


def deflect(start: Array, heading: Array, length: Array, root: Array) -> Array:
    """The surface turns back a branch that would enter the soil, or a root that would leave it."""
    height = start[:, 1] + 2 * length * np.sin(heading)
    return np.where((height < 0) == root, heading, -heading)


class Habitat:
    """Light above the ground and moisture below it."""

    def __init__(self, sun: float = DEFAULT_SUN) -> None:
        self.move_sun(sun)
        self.wood = np.zeros(_X.size)  # the length of branch or root in each cell
        self._rainfall = _RAINFALL

    def move_sun(self, degrees: float) -> None:
        """Put the sun this far to the right of overhead."""
        if not abs(degrees) <= SUN_LIMIT:
            raise ValueError(f"the sun must be within {SUN_LIMIT:g}° of overhead, not {degrees}")
        self.sun = degrees
        self._rays = np.vstack([_COMPASS, direction(np.radians([90.0 - degrees]))])
        self._along_rays = self._rays.T[:, None, :, None] * _ALONG_RAY[:, None, None] / CELL

    def water(self, x: float, y: float) -> None:
        """Wet the soil round a point."""
        (left, right), (bottom, top) = SOIL
        if not (left <= x <= right and bottom <= y <= top):
            raise ValueError(
                f"water goes in the soil, x from {left:g} to {right:g} and y from {bottom:g} to "
                f"{top:g}, not at ({x}, {y})"
            )
        puddle = 1.6 * np.exp(-np.hypot(_X - x, _Y - y) / PUDDLE) * (_Y < 0)
        self._rainfall = np.minimum(self._rainfall + puddle, 2.5)

    def occupy(self, cells: Array, lengths: Array) -> None:
        """Add wood, or with negative lengths take it away."""
        np.add.at(self.wood, cells, lengths)

    def moisture(self, points: Array) -> Array:
        """What the roots have left of the water at each point."""
        cells = cell_of(points)
        return self._rainfall[cells] * np.exp(-UPTAKE * self.wood[cells])

    def light(self, points: Array) -> Array:
        """[point, ray]: the light that gets through the branches, from the sky and last the sun."""
        passed = (points.T / CELL + HALF_WIDTH)[:, None, None] + self._along_rays
        shade = self.wood.take(_cell_at(passed)).sum(axis=0)  # from [distance, ray, point]
        return _BRIGHTNESS * np.exp(-SHADING * shade).T

    def resource(self, points: Array, root: Array) -> tuple[Array, Array]:
        """The hidden state at each point, and how much light or water is there."""
        arrow, amount = np.empty(points.shape, order="F"), np.empty(len(points))
        above, below = (~root).nonzero()[0], root.nonzero()[0]
        light = self.light(pick(points, above))
        arrow[above], amount[above] = light @ self._rays, light.sum(axis=1) / _FULL_LIGHT
        if len(below):
            around = self.moisture(points[below, None] + _ROUND_ROOT)
            arrow[below], amount[below] = around @ _COMPASS, around.sum(axis=1) / len(_COMPASS)
        return arrow, amount
