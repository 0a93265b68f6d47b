"""Keep the flow of 4.20 stable.

A belief is carried along by its own derivatives, and only the descent of free energy holds it
back. Where errors are weighted weakly the first outruns the second, and the belief swings ever
wider, however exactly it is integrated. A fast enough descent cures that.
"""

import numpy as np

from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array

# Steps between one look at the flow's eigenvalues and the next.
EVERY = 16
# A run is stopped once a disturbance would have grown by e to this power.
RUNAWAY = 3.0
# A raised rate is this many times one that is stable, since beliefs ring near the edge.
_MARGIN = 4.0
# A belief this many times larger than the data and its own start has strayed.
_STRAYED = 4.0


def steady(
    model: ContinuousModel,
    stack: Array,
    jacobian: Array,
    hessian: Array,
    rate: Array,
    runaway: Array,
    elapsed: float,
) -> tuple[Array, Array]:
    """A belief's `rate` and `runaway`, after a look at its flow.

    An unstable flow raises the default rate. Under a rate that the user set, it stops the run.
    """
    hidden = model.flat(model.hidden)
    shift, hessian = model.shift[hidden, hidden], hessian[..., hidden, hidden]
    excess = _growth(shift - rate[..., None] * hessian)
    # With more than two orders, an unstable belief need not be following f at all.
    if model.orders == 2 and (excess > 0).any():
        excess = excess - _expected_growth(model, stack, jacobian)
    if model.rate is None:
        return _raised(shift, hessian, rate, excess > 0), runaway
    runaway = np.maximum(runaway + elapsed * excess, 0)
    if runaway.max() > RUNAWAY:
        names = " and ".join(link.map.name for link in model.links)
        raise ValueError(
            f"the belief under {names} is diverging, as a rate of {model.rate:g} is too low for "
            "these precisions: leave rate out, or raise it to "
            f"{_raised(shift, hessian, rate, excess > 0).max():g}"
        )
    return rate, runaway


def _growth(matrix: Array) -> Array:
    """How fast a linear flow magnifies disturbances, less rounding error, `[*batch, 1]`."""
    roots = np.linalg.eigvals(matrix)
    rounding = 1e-5 + 1e-11 * np.abs(roots).max(axis=-1, keepdims=True)
    return roots.real.max(axis=-1, keepdims=True) - rounding


def own_growth(model: ContinuousModel, jacobian: Array) -> Array:
    """How fast f itself parts nearby states, as in chaos, `[*batch, 1]`."""
    growth = np.zeros((*model.batch, 1))
    for name, rows in model.blocks.items():
        if name.startswith("x") and model.size(name):
            growth = np.maximum(growth, _growth(jacobian[..., rows, rows]))
    return growth


def _expected_growth(model: ContinuousModel, stack: Array, jacobian: Array) -> Array:
    """A belief may grow as f does, until it strays."""
    growth = own_growth(model, jacobian)
    sizes = np.abs(stack[..., 0])
    given = np.concatenate([sizes[..., model.blocks["y"]], np.abs(model.start)], axis=-1)
    usual = given.max(axis=-1, keepdims=True, initial=1.0)
    return growth * (sizes[..., model.hidden].max(axis=-1, keepdims=True) < _STRAYED * usual)


def _raised(shift: Array, hessian: Array, rate: Array, unstable: Array) -> Array:
    """`rate`, doubled for the unstable members of a batch until they have room to spare."""
    while unstable.any():
        rate = np.where(unstable, 2 * rate, rate)
        unstable = unstable & (_growth(shift - rate[..., None] / _MARGIN * hessian) > 0)
    return rate
