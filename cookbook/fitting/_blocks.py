"""A user's candidate starts each block afresh, wherever it keeps what it has learnt.

The built-in candidates keep everything in their state, which is quick to set back. Anyone else's
may also remember things in a closure or on `self`, so it gets a new learner for every block.
"""

from copy import copy

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting.candidate import Candidate, Learner, Values
from cookbook.fitting.trials import NOTHING


def learner_of(candidate: Candidate, values: Values, starts: Array) -> Learner:
    if type(candidate).__module__.startswith("cookbook."):
        return candidate.learner(values, starts)
    everyone, times = np.arange(len(starts)), iter(range(1, starts.shape[1] + 1))
    blocks = [_Block(candidate, values, starts, everyone)]
    initial, shapes = blocks[0].terms(), blocks[0].shapes

    def learn(_: Array, choice: Array, outcome: Array) -> Array:
        """The state that comes back is the terms themselves, side by side."""
        t, terms = next(times), initial.copy()
        fresh = starts[:, t] if t < starts.shape[1] else everyone >= 0
        if fresh.any():
            for block in blocks:
                block.live &= ~fresh[block.rows]
            blocks[:] = [block for block in blocks if block.live.any()]
        for block in blocks:
            block.learn(choice, outcome)
            terms[block.rows[block.live]] = block.terms()[block.live]
        if fresh.any() and t < starts.shape[1]:
            blocks.append(_Block(candidate, values, starts[:, t:], everyone[fresh]))
        return terms

    def appraise(terms: Array) -> dict[str, Array]:
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()], dtype=int)
        parts = zip(shapes.items(), np.split(terms, ends, axis=-1), strict=False)
        return {name: part.reshape(*terms.shape[:2], *shape) for (name, shape), part in parts}

    return Learner(initial, learn, appraise)


class _Block:
    """One learner, for the rows whose block began on one trial. `live` are those still in it."""

    def __init__(self, candidate: Candidate, values: Values, starts: Array, rows: Array) -> None:
        own = copy(candidate)
        for name, kept in vars(own).items():
            vars(own)[name] = (
                copy(kept) if isinstance(kept, list | dict | set | np.ndarray) else kept
            )
        self.rows, self.live = rows, np.ones(len(rows), bool)
        self.learner = own.learner({k: v[rows] for k, v in values.items()}, starts[rows])
        self.state = self.learner.initial.copy()
        self.shapes: dict[str, tuple[int, ...]] = {}

    def learn(self, choice: Array, outcome: Array) -> None:
        seen = (np.where(self.live, each[self.rows], NOTHING) for each in (choice, outcome))
        self.state = self.learner.learn(self.state, *seen)

    def terms(self) -> Array:
        """`[row, number]`: every term for the coming choice."""
        parts = [np.empty((len(self.rows), 0))]
        for name, term in self.learner.appraise(self.state[:, None]).items():
            self.shapes[name] = term.shape[2:]
            parts.append(
                np.broadcast_to(term, (len(self.rows), *term.shape[1:])).reshape(len(self.rows), -1)
            )
        return np.concatenate(parts, axis=1)
