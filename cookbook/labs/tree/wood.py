"""The tree's segments, in a table of fixed size. Each is the record of one step of one tip."""

import numpy as np

from cookbook.engine.probability import Array
from cookbook.engine.probing import ProbeBelief

BUDGET = 8000


class Wood:
    """One row a segment. A segment with no children is a tip, and a pruned row is used again."""

    def __init__(self) -> None:
        def column(*shape: int, dtype: type = float) -> Array:
            return np.zeros((BUDGET, *shape), dtype, order="F")

        self.alive = column(dtype=bool)
        self.parent = column(dtype=np.int32)  # -1 at the seed
        self.children = column(dtype=np.int32)
        self.root = column(dtype=bool)
        self.end = column(2)
        self.size = column()  # the segment's length
        self.vigour = column()  # the length that its children take shares of
        self.born = column(dtype=np.int32)
        self.seen = column(dtype=np.int32)  # the last step at which the reader could see it
        self.spent = column(dtype=bool)  # a tip that will not grow again
        self.line = column(dtype=np.int32)  # names the branch, for its random numbers
        self.run = column(dtype=np.int32)  # segments since the last fork
        self.charge = column()  # error built up since the last fork; the tip forks at 1
        self.supply = column()  # the light or water that it found
        self.alignment = column()  # the cosine between its heading and the true way to more
        # The step itself: what the tip expected, did and read, and what it then believed.
        self.prior = ProbeBelief(column(2), column(2, 2))
        self.heading = column()
        self.reading = column()
        self.belief = ProbeBelief(column(2), column(2, 2))

    def __len__(self) -> int:
        return int(np.count_nonzero(self.alive))

    @property
    def tips(self) -> Array:
        """The rows that can still grow."""
        return (self.alive & (self.children == 0) & ~self.spent).nonzero()[0]

    def beyond(self, row: int) -> Array:
        """The rows of all that has grown from a segment."""
        found = np.zeros(BUDGET + 1, bool)  # the last entry stands for the seed's parent, -1
        generation = np.array([row])
        while len(generation):
            found[generation] = True
            generation = np.flatnonzero(self.alive & found[self.parent] & ~found[:-1])
        found[row] = False
        return np.flatnonzero(found)


def pick(column: Array, rows: Array) -> Array:
    """`column[rows]`, but quicker, and with the rows still changing fastest in memory."""
    return column.T.take(rows, axis=-1).T


def select(belief: ProbeBelief, rows: Array) -> ProbeBelief:
    """The beliefs of some rows."""
    return ProbeBelief(pick(belief.mean, rows), pick(belief.covariance, rows))
