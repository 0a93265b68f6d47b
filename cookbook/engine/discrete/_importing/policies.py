"""A table of policies, as an agent's settings."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from cookbook.engine.probability import Array


def policy_settings(table: Array, choices: Sequence[int]) -> dict[str, Any]:
    """`table[policy, step, action]` itself, or only its depth if it is every sequence in order."""
    count, depth, _ = table.shape
    if count == prod(choices) ** depth:
        every = np.ndindex(*[*choices] * depth)
        if np.array_equal(table.reshape(count, -1), list(every)):
            return {"depth": depth}
    return {"policies": table}
