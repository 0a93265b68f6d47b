"""Observations that are uncertain."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks, probability
from cookbook.engine.probability import Array

MISSING = -1

Weights = ArrayLike | Mapping[Any, Any]


class Soft:
    """Uncertain evidence in one modality, given in place of an outcome.

    The likelihood of `Soft([0.7, 0.3])` is `0.7 A[0] + 0.3 A[1]`. Each weight says how well that
    outcome would explain what was sensed. Only their ratios move the belief, but free energy takes
    them as they are, so they are not rescaled to sum to 1.

    Args:
        weights: A weight for each outcome, or `[agent, outcome]` in a batch. In a mapping from
            the outcomes' names to their weights, any outcome that is left out has a weight of 0.
        log: In place of `weights`: their logarithms, for odds that are too long for a float.
    """

    def __init__(self, weights: Weights | None = None, *, log: Weights | None = None) -> None:
        if (weights is None) == (log is None):
            raise ValueError("Soft needs a weight for each outcome, or else their logs as log=")
        given: Any = log if weights is None else weights
        self.names = list(given) if isinstance(given, Mapping) else None
        if self.names is not None:
            given = np.transpose(np.broadcast_arrays(*given.values()))
        if weights is not None:
            given = checks.finite("the weights of Soft", given)
            given = probability.log(checks.as_weights("the weights of Soft", given))
        self.log = np.array(given, dtype=float)
        if self.log.ndim not in (1, 2):
            raise ValueError(
                f"Soft has shape {self.log.shape}, but needs a weight for each outcome"
            )
        if not (self.log < np.inf).all():
            raise ValueError("the log weights of Soft cannot be NaN or +inf")

    def __repr__(self) -> str:
        weights = np.exp(self.log).round(4)
        if self.names:
            return f"Soft({dict(zip(self.names, weights.T.tolist(), strict=True))})"
        return f"Soft({weights.tolist()})"


class Uncertain(list[Any]):
    """An observation, once read, in which some modality is `Soft`.

    That modality holds log weights, `[agent, outcome]`, with one more outcome at the end that
    stands for seeing nothing. The others hold indices, as usual.
    """


def only_soft(modalities: int, which: int, log_weights: Array, present: Array) -> Uncertain:
    """An observation of one modality alone, as it is once read, for the agents in a mask."""
    weights = np.full((*present.shape, log_weights.shape[-1] + 1), -np.inf)
    np.copyto(weights[..., :MISSING], log_weights, where=present[..., None])
    weights[..., MISSING] = np.where(present, -np.inf, 0.0)
    return Uncertain(
        weights if m == which else np.full(present.shape, MISSING) for m in range(modalities)
    )


def holds_soft(given: Any) -> bool:
    """Whether there is a `Soft` anywhere in an observation that has not yet been read."""
    if isinstance(given, Mapping):
        given = list(given.values())
    if isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.dtype == object):
        return any(map(holds_soft, given.flat if isinstance(given, np.ndarray) else given))
    return isinstance(given, Soft)


def is_soft(outcome: Any) -> bool:
    """Whether one modality of an observation that has been read holds log weights."""
    return isinstance(outcome, np.ndarray) and outcome.dtype.kind == "f"


def certain_part(seen: Any) -> Array:
    """`[agent, modality]`: the outcomes of an observation, with -1 for any that is soft."""
    if isinstance(seen, Uncertain):
        seen = np.broadcast_arrays(*(MISSING if is_soft(x) else x for x in seen))
    return np.transpose(seen)


def anything_seen(seen: Any) -> Array:
    """For each agent, whether any modality of an observation was not missing."""
    each = [x[..., MISSING] == -np.inf if is_soft(x) else np.not_equal(x, MISSING) for x in seen]
    return np.any(np.broadcast_arrays(*each), axis=0)
