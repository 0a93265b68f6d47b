"""Prediction errors, and the free energy that they add up to (4.15 to 4.19, 4.21).

These functions read the *stack*: the data, every belief and the prior mean as one generalised
array, in the order y, x1, v1, x2, v2, ..., eta. Errors are flattened, and in the same order.
"""

import numpy as np

from cookbook.engine.continuous.generalised import flatten, generalise, kron
from cookbook.engine.continuous.integrate import identity
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array


def predict(model: ContinuousModel, values: Array, parameters: Array) -> tuple[Array, Array]:
    """What the model expects (4.15): g for the data and causes, f for the motion of states.

    Args:
        model: The model.
        values: Order 0 of the stack, `[..., variable]`.
        parameters: The learnt quantities.

    Returns:
        The predictions `[..., error]` and their Jacobian `[..., error, variable]`.
    """
    *lead, width = values.shape
    expected = np.empty((*lead, model.hidden.stop))
    jacobian = np.zeros((*lead, model.hidden.stop, width))
    for link in model.links:
        learnt = model.learnt.get(link.theta)
        theta = parameters[..., learnt] if learnt else model.theta.get(link.theta)
        expected[..., link.predicts], jacobian[..., link.predicts, link.reads] = link.map(
            values[..., link.reads], theta
        )
    top, eta = model.blocks[f"v{len(model.levels)}"], model.blocks["eta"]
    expected[..., top], jacobian[..., top, eta] = values[..., eta], identity(model.size("eta"))
    return expected, jacobian


def prediction_errors(
    model: ContinuousModel, stack: Array, parameters: Array
) -> tuple[Array, Array]:
    """ε̃ at every level (4.21): ỹ - g̃, D x̃ - f̃, and ṽ less its prediction from above.

    Returns:
        The errors, and the Jacobian of the predictions, from which `error_slope` follows.
    """
    expected, jacobian = predict(model, stack[..., 0], parameters)
    predictions = generalise(expected, jacobian, stack)
    return np.matvec(model.compared, flatten(stack)) - flatten(predictions), jacobian


def error_slope(model: ContinuousModel, jacobian: Array) -> Array:
    """∂ε̃/∂stack, with f and g taken as locally linear."""
    return model.compared - kron(jacobian, identity(model.orders))


def error_precision(model: ContinuousModel, parameters: Array) -> Array:
    """Π̃, with any learnt gains applied."""
    precision = model.precision
    if not model.learnt:
        return precision
    return precision * np.exp(parameters @ model.gains)[..., None]


def free_energy(errors: Array, precision: Array) -> Array:
    """F = ½ ε̃ᵀ Π̃ ε̃ (4.19), without the terms that do not depend on the beliefs."""
    return np.vecdot(errors, np.matvec(precision, errors)) / 2


def free_energy_parts(model: ContinuousModel, errors: Array, precision: Array) -> dict[str, Array]:
    """Each error's share of F, by name."""
    spans = {name: model.flat(rows) for name, rows in model.blocks.items() if name != "eta"}
    return {name: free_energy(errors[..., s], precision[..., s, s]) for name, s in spans.items()}


def log_density(errors: Array, precision: Array) -> Array:
    """ln N(ε; 0, Π) (4.16), where Π is a precision."""
    return np.linalg.slogdet(precision / (2 * np.pi))[1] / 2 - free_energy(errors, precision)


def curvature(slope: Array, precision: Array) -> Array:
    """The Gauss-Newton Hessian of F. Box 4.3 takes it as the precision of a belief."""
    return slope.mT @ (precision @ slope)


def covariance(slope: Array, precision: Array) -> Array:
    """The inverse of `curvature`, by way of its square root, to keep errors of every weight."""
    whitened = np.linalg.cholesky(precision).mT @ slope
    root = np.linalg.qr(whitened, mode="r")
    pivots = np.abs(np.diagonal(root, axis1=-2, axis2=-1))
    if (pivots <= 1e-13 * np.linalg.norm(whitened, axis=-2)).any():
        raise ValueError(
            "the posterior has no covariance: some mixture of the states and causes "
            "changes no prediction error, so nothing constrains it"
        )
    inverse = np.linalg.inv(root)
    return inverse @ inverse.mT
