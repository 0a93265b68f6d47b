"""Where detail grows, and what is pruned to pay for it. This is bookkeeping, not inference."""

from dataclasses import dataclass

import numpy as np

from cookbook.engine.probability import Array
from cookbook.labs.tree.wood import Wood

FINEST = 0.0115  # the shortest segment that grows on, with the whole tree in view
MAX_ZOOM = 100.0
SHARPENING = 0.7  # magnifying by z lets segments z ** SHARPENING times shorter grow


@dataclass(frozen=True)
class View:
    """What the reader sees: a rectangle, and its magnification. The default is everything."""

    x: float = 0.0
    y: float = 0.0
    half_width: float = np.inf
    half_height: float = np.inf
    zoom: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.zoom <= MAX_ZOOM:
            raise ValueError(f"zoom must be above 0 and at most {MAX_ZOOM:g}, not {self.zoom}")

    def shows(self, wood: Wood, rows: Array | slice) -> Array:
        """Whether each segment is in the rectangle, or nearly, and big enough to make out."""
        size = wood.vigour[rows]
        large = size >= FINEST / max(self.zoom, 1.0) ** SHARPENING
        if self.half_width == self.half_height == np.inf:
            return large
        x, y = wood.end[rows].T
        return (
            large
            & (np.abs(x - self.x) <= self.half_width + 3 * size)
            & (np.abs(y - self.y) <= self.half_height + 3 * size)
        )

    def visible(self, wood: Wood) -> Array:
        """Marks the living rows that it shows."""
        return wood.alive & self.shows(wood, slice(None))


EVERYTHING = View()


def unseen_detail(wood: Wood, visible: Array) -> Array:
    """Marks the segments whose children took zooming to grow, and are now out of sight."""
    stumps = ~visible & (wood.vigour < FINEST)
    stumps[wood.parent[visible & (wood.parent >= 0)]] = False
    return stumps


def twigs(wood: Wood, stumps: Array, rank: Array, count: int) -> Array:
    """About `count` tips to cut, from the stumps of lowest rank; fewer if there are no more.

    `stumps` marks the segments that may lose their children. Siblings go together, and only if
    all are tips, so that what is left is again a tip.
    """
    leaves = np.flatnonzero(wood.alive & (wood.children == 0) & (wood.parent >= 0))
    parents = wood.parent[leaves]
    bare = np.bincount(parents, minlength=len(stumps))[parents] == wood.children[parents]
    leaves = leaves[bare & stumps[parents]]
    lowest = np.argsort(rank[wood.parent[leaves]].round(9), kind="stable")[:count]
    return leaves[np.isin(wood.parent[leaves], wood.parent[leaves[lowest]])]
