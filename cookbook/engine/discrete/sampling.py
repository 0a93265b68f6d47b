"""Draw states and outcomes from a hidden Markov model, for many runs at once."""

import numpy as np

from cookbook.engine.discrete.policies import draw
from cookbook.engine.probability import Array


def sense(A: Array, states: Array, rng: np.random.Generator) -> Array:
    """An outcome from `A[outcome, state]` for each entry of `states`."""
    return draw(A[:, states], rng.random(np.shape(states)))


def wander(D: Array, B: Array, steps: int, runs: int, rng: np.random.Generator) -> Array:
    """`[run, step]`: states that begin from `D`, and move by `B[next, previous]`."""
    states = [draw(D[:, None], rng.random(runs))]
    for _ in range(steps - 1):
        states.append(sense(B, states[-1], rng))
    return np.stack(states, axis=-1)
