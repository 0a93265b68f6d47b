"""Predict several steps ahead at once, where each factor moves independently of the others.

Over a sequence of actions, such a factor's transition is the product of its own B matrices. The
prediction (4.6, 4.10) is then one sum over the states of every factor, which can be taken in any
order. Leaving the factor with the most actions until after the likelihood shares nearly all the
work among its sequences, and no later belief is ever built.
"""

import math
from collections.abc import Hashable

import numpy as np

from cookbook.engine.discrete._joint import Labelled, Transition, contract
from cookbook.engine.probability import Array

WORTH_LEAPING = 2**22  # multiplications that the last level would otherwise take
MAX_LEAP = 2**16  # entries in one leap's arrays
MAX_SHARE = 0.5  # of those multiplications, that a leap may take


class Leaps:
    """From beliefs to the columns of `table[state, column]`, under every sequence of moves."""

    def __init__(self, step: Transition, table: Array) -> None:
        self.step, self.table = step, table
        self.order = sorted(step.own, key=lambda f: step.B[f].shape[-1])
        self._products: dict[tuple[int, int], Array] = {}

    def pay(self, nodes: int, steps: int) -> bool:
        """Whether leaping is quicker than growing the tree."""
        (states, columns), B = self.table.shape, self.step.B[self.order[-1]]
        results = nodes * math.prod(self.step.choices) ** steps * columns
        if results * states < WORTH_LEAPING:
            return False
        size, own = len(B), B.shape[-1] ** steps
        share = size / own + size**2 / states
        largest = results * max(1, size**2 / own, states / columns / own)
        # Moves that are certain lead to equal beliefs, which the tree merges.
        return share <= MAX_SHARE and largest <= MAX_LEAP and B.max() < 1

    def _product(self, f: int, steps: int) -> Array:
        """One factor's transition over some steps: `[next, previous, sequence of actions]`."""
        B = self.step.B[f]
        if steps > 1 and (f, steps) not in self._products:
            product = np.einsum("nmb,mpa->npab", B, self._product(f, steps - 1))
            self._products[f, steps] = product.reshape(len(B), len(B), -1)
        return self._products.get((f, steps), B)

    def predict(self, beliefs: Array, steps: int) -> Array:
        """`[node, state]` to `[node, sequence, column]`."""
        step, unflatten = self.step, self.step.blocks.unflatten
        controlled = [f for f in step.own if step.B[f].shape[-1] > 1]
        factors: list[Labelled] = []
        for f in self.order:
            B, times = step.B[f], range(steps if f in controlled else 0)
            product = self._product(f, steps).reshape(B.shape[:2] + B.shape[2:] * len(times))
            factors.append((product, [("next", f), f, *(("action", f, t) for t in times)]))
        start = unflatten(beliefs, step.before), step.before
        end = unflatten(self.table.T, step.own), ["column", *step.after]
        sequence: list[Hashable] = [("action", f, t) for t in range(steps) for f in controlled]
        predicted = contract([start, *factors[:-1], end, factors[-1]], [*sequence, "column"])
        return predicted.reshape(len(beliefs), -1, self.table.shape[-1])
