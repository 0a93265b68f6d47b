"""Learning parameters and precisions, more slowly than states are inferred (box 8.2)."""

import numpy as np

from cookbook.engine.continuous import energy
from cookbook.engine.continuous.integrate import local_linearisation
from cookbook.engine.continuous.maps import differentiate
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array


def parameter_flow(
    estimate: Array, alpha: Array, gradient: Array, prior_mean: Array, prior_precision: Array
) -> tuple[Array, Array]:
    """Box 8.2: the estimate feels its prior and α, and α accumulates the gradient of F."""
    return -prior_precision * (estimate - prior_mean) - alpha, gradient


def parameter_gradient(
    model: ContinuousModel, stack: Array, parameters: Array
) -> tuple[Array, Array]:
    """The gradient of free energy in the learnt quantities, and a curvature for it.

    For theta this is the gradient of 4.19. A log gain also enters the terms that 4.19 drops,
    -½ ln|Π̃| and half the log determinant of the posterior precision. Without the first, the best
    precision would be zero. Without the second, beliefs that fit the noise would drive it up.
    """
    errors, jacobian = energy.prediction_errors(model, stack, parameters)
    precision = energy.error_precision(model, parameters)
    weighted = np.matvec(precision, errors)
    gradient = np.zeros(parameters.shape)
    curvature = np.zeros((*parameters.shape, parameters.shape[-1]))
    if model.learnt.keys() & model.theta.keys():

        def errors_at(trials: Array) -> Array:
            stacks = np.broadcast_to(stack, (len(trials), *stack.shape))
            return energy.prediction_errors(model, stacks, trials)[0]

        slope = differentiate(errors_at, parameters)[1]
        gradient += np.vecmat(weighted, slope)
        curvature += energy.curvature(slope, precision)
    if model.gains.any():
        slope = energy.error_slope(model, jacobian)[..., model.flat(model.hidden)]
        spread = slope @ energy.covariance(energy.curvature(slope, precision))
        expected_square = errors * weighted + np.vecdot(spread, precision @ slope)
        gradient += (expected_square - 1) @ model.gains.T / 2
        curvature += (expected_square @ model.gains.T / 2)[..., None] * np.eye(len(model.gains))
    return gradient, curvature


def learn(
    model: ContinuousModel, stack: Array, parameters: Array, alpha: Array, dt: float, euler: bool
) -> tuple[Array, Array]:
    """The learnt quantities and their accumulated gradients, `dt` later."""
    gradient, curvature = parameter_gradient(model, stack, parameters)
    flows = parameter_flow(parameters, alpha, gradient, model.prior_mean, model.prior_precision)
    flow, size = np.concatenate(flows, axis=-1), parameters.shape[-1]
    jacobian = np.zeros((*flow.shape, 2 * size))
    jacobian[..., :size, :size] = -model.prior_precision[..., None] * np.eye(size)
    jacobian[..., :size, size:] = -np.eye(size)
    jacobian[..., size:, :size] = curvature
    change = flow * dt if euler else local_linearisation(jacobian, flow, dt)
    return parameters + change[..., :size], alpha + change[..., size:]
