"""Draw states and outcomes from a model's arrays, for many runs at once."""

from typing import Any

import numpy as np

from cookbook.engine.probability import Array


class Sampler:
    """Draws from the columns of an array, such as `A[outcome, state]`."""

    def __init__(self, array: Array) -> None:
        sums = np.moveaxis(array, 0, -1).cumsum(axis=-1)
        self._cumulative = sums / sums[..., -1:]

    def __call__(self, column: tuple[Any, ...], uniform: Array) -> Array:
        """A row for each `uniform` number in [0, 1), given an index for each other axis."""
        return (self._cumulative[column] > uniform[..., None]).argmax(axis=-1)


def sense(A: Array, states: Array, rng: np.random.Generator) -> Array:
    """An outcome from `A[outcome, state]` for each entry of `states`."""
    return Sampler(A)((states,), rng.random(np.shape(states)))


def wander(D: Array, B: Array, steps: int, runs: int, rng: np.random.Generator) -> Array:
    """`[run, step]`: states that begin from `D`, and move by `B[next, previous]`."""
    states, move = [Sampler(D)((), rng.random(runs))], Sampler(B)
    for _ in range(steps - 1):
        states.append(move((states[-1],), rng.random(runs)))
    return np.stack(states, axis=-1)
