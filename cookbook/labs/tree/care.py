"""All that a reader has done to a tree, in a list from which the same tree grows again.

Each entry starts with the step at which it was done. The rest is one of these:

- `angle`: the sun moved;
- `x, y`: water was poured;
- `"cut", x, y`: a branch was cut;
- `x, y, half width, half height, zoom`: from now on, the tree grew in this view.
"""

from collections.abc import Sequence
from typing import Any

from cookbook.labs.tree.budget import EVERYTHING, View
from cookbook.labs.tree.growth import Tree

MAX_CARE = 200  # more might not fit the 8 kB that a web server allows an address

Change = Sequence[Any]
_WHOLE_TREE = [0, 0, 0, 0, 1]


def view_of(numbers: Sequence[float]) -> View:
    """The view that five numbers describe. With none, or no magnification, it is everything."""
    return View(*numbers) if numbers and numbers[-1] > 1 else EVERYTHING


class Garden:
    """A tree, and the list of its care."""

    def __init__(self, tree: Tree, care: Sequence[Change], until: float) -> None:
        if len(care) > MAX_CARE:
            raise ValueError(f"a tree replays at most {MAX_CARE} changes, not {len(care)}")
        self.tree, self._view = tree, EVERYTHING
        self.care: list[Change] = []
        for when, *change in care:
            # A tree with other dials may come to rest before the change is due.
            tree.age = max(tree.grow(when, self._view).age, int(when))
            self.tend(change)
        tree.grow(until, self._view)

    def can_grow(self, view: Sequence[float]) -> bool:
        """Whether the list has room, if growing in this view needs an entry."""
        return len(self.care) < MAX_CARE or view_of(view) == self._view

    def step(self, view: Sequence[float]) -> None:
        """Grow one step. A new view is listed only if the tree changed in it."""
        age, seen = self.tree.age, view_of(view)
        if self.can_grow(view) and self.tree.step(seen) and seen != self._view:
            self._view = seen
            self.care.append([age, *(view or _WHOLE_TREE)])

    def tend(self, change: Change) -> None:
        """Make a change, and list it."""
        if len(self.care) >= MAX_CARE:
            raise ValueError(f"a tree takes at most {MAX_CARE} changes")
        match change:
            case [degrees]:
                self.tree.move_sun(degrees)
            case [x, y]:
                self.tree.water(x, y)
            case ["cut", x, y]:
                self.tree.cut(x, y)
            case [_, _, _, _, _]:
                self._view = view_of(change)
            case _:
                raise ValueError(
                    f"a change is the sun's angle, a place to water, a cut or a view, not {change}"
                )
        self.care.append([self.tree.age, *change])
