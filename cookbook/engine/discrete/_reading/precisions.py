"""Give a model's arrays a precision (B.13): a fixed one, or one that is a hidden factor."""

from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete.precision import temper

LEVELS = 16


def tempered(name: str, array: Any, value: Any) -> Any:
    """An array, which may be `PerAgent`, at a precision that may be one for each agent."""
    precision = checks.parameter(f"the precision of {name}", value)
    lead = isinstance(array, PerAgent)
    values = array.values if lead else array
    if precision.ndim and lead:
        checks.common_batch([(name, len(values)), ("its precision", len(precision))])
    axes = values.ndim - lead
    found = temper(values, precision.reshape(precision.shape + (1,) * axes), -axes)
    return PerAgent(found) if found.ndim > axes else found


def precision_factor(
    given: dict[str, Any], m: int, sense: str, values: Any, prior: Any
) -> dict[str, Any]:
    """A model's full arguments, with one more factor that sets the precision of modality m."""
    name, A = f"precision of {sense}", given.get("A", {m: None})[m]
    if A is None:
        raise ValueError(f"A[{m}] is learned, so its counts set its precision")
    if name in given["states"]:
        raise ValueError(f"the model already has a factor named {name!r}")
    if values is None:  # the middle of each of so many equal shares of an exponential distribution
        values = -np.log(1 - (np.arange(LEVELS) + 0.5) / LEVELS)
    values = checks.finite("the precisions", values)
    if values.ndim != 1 or not values.size or values.min() < 0 or len(set(values)) < len(values):
        raise ValueError("the precisions must be a list of distinct numbers, none of them below 0")
    count, lead = len(given["states"]), isinstance(A, PerAgent)
    each = temper((A.values if lead else A)[..., None], values, int(lead))
    found = dict(given)
    for argument in "B", "b", "D", "d", "state_log_C":
        found[argument] = [*given[argument], None] if argument in given else None
    if prior is not None:
        found["D"] = [*given.get("D", [None] * count), prior]
    found["A"] = [*given["A"][:m], PerAgent(each) if lead else each, *given["A"][m + 1 :]]
    found["A_dependencies"] = [
        (*x, count) if i == m else x for i, x in enumerate(given["A_dependencies"])
    ]
    found["B_dependencies"] = [*given["B_dependencies"], [count]]
    if given["B_action_dependencies"] is not None:
        found["B_action_dependencies"] = [*given["B_action_dependencies"], []]
    short = [f"{value:.3g}" for value in values]
    labels = short if len(set(short)) == len(short) else list(map(str, values.tolist()))
    return found | {"states": given["states"] | {name: labels}}
