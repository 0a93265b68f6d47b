"""What the dials are said to change, as numbers. The page shows them and the tests compare them."""

from typing import NamedTuple

import numpy as np

from cookbook.labs.tree.habitat import cell_of
from cookbook.labs.tree.wood import Wood


class Shape(NamedTuple):
    fork_angle: float  # the mean angle between sister branches, in degrees; 0 before any fork
    alignment: float  # the mean cosine between a heading and the true way to the resource
    ground: int  # how many squares of the habitat's grid the tree has entered


def shape(wood: Wood) -> Shape:
    """Measure the whole tree, roots included."""
    rows = np.flatnonzero(wood.alive)
    daughters = rows[(wood.parent[rows] >= 0) & (wood.children[wood.parent[rows]] == 2)]
    one, other = wood.heading[daughters[np.argsort(wood.parent[daughters])]].reshape(-1, 2).T
    angles = np.degrees(np.arccos(np.cos(one - other)))
    return Shape(
        fork_angle=float(angles.mean()) if len(angles) else 0.0,
        alignment=float(wood.alignment[rows].mean()),
        ground=int(np.count_nonzero(np.bincount(cell_of(wood.end[rows])))),
    )
