"""Learning parameters and precisions, more slowly than states are inferred (box 8.2)."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous import energy
from cookbook.engine.continuous._reading import differentiate
from cookbook.engine.continuous.generalised import extrapolate
from cookbook.engine.continuous.integrate import identity, local_linearisation
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array

_RIDGE = 1e-9


class Past(NamedTuple):
    """Where theta is learnt: mid-window, where derivatives estimated from samples are truest.

    Attributes:
        lag: How long ago that was.
        eta: The generalised prior mean of the top causes now, with its motion over that window.
    """

    lag: float
    eta: Array


def parameter_flow(
    estimate: Array, alpha: Array, gradient: Array, prior_mean: Array, prior_precision: Array
) -> tuple[Array, Array]:
    """Box 8.2: the estimate feels its prior and α, and α accumulates the gradient of F."""
    return -prior_precision * (estimate - prior_mean) - alpha, gradient


def theta_gradient(model: ContinuousModel, stack: Array, parameters: Array) -> tuple[Array, Array]:
    """The gradient in theta of the least F that beliefs can reach, and a curvature for it.

    Beliefs trail a moving world, and a gradient taken where they stand would blame that on theta.
    So they are first moved to the mode, by a Gauss-Newton step.
    """
    precision = energy.error_precision(model, parameters, learning=True)
    errors, jacobian = energy.prediction_errors(model, stack, parameters)
    slope = energy.error_slope(model, jacobian)[..., model.flat(model.hidden)]
    hessian = energy.curvature(slope, precision)
    # The ridge leaves a belief where it is in any direction that no error constrains.
    scale = np.diagonal(hessian, axis1=-2, axis2=-1)[..., None]
    ridge = np.where(scale > 0, _RIDGE * scale, 1.0) * identity(scale.shape[-2])
    explain = np.linalg.solve(hessian + ridge, slope.mT @ precision)
    mode = stack.copy()
    beliefs = mode[..., model.hidden, :]
    beliefs -= np.matvec(explain, errors).reshape(beliefs.shape)

    def errors_at(trials: Array) -> Array:
        stacks = np.broadcast_to(mode, (len(trials), *mode.shape))
        return energy.prediction_errors(model, stacks, trials)[0]

    errors, effect = differentiate(errors_at, parameters)
    effect = effect - slope @ (explain @ effect)  # the part that no change of belief can mimic
    return np.vecmat(np.matvec(precision, errors), effect), energy.curvature(effect, precision)


def gain_gradient(model: ContinuousModel, stack: Array, parameters: Array) -> tuple[Array, Array]:
    """The gradient of free energy in the log gains, and a curvature for it.

    A log gain also enters the terms that 4.19 drops, -½ ln|Π̃| and half the log determinant of the
    posterior precision. Without the first, the best precision would be zero. Without the second,
    beliefs that fit the noise would drive it up.
    """
    errors, jacobian = energy.prediction_errors(model, stack, parameters)
    precision = energy.error_precision(model, parameters)
    slope = energy.error_slope(model, jacobian)[..., model.flat(model.hidden)]
    spread = slope @ energy.covariance(slope, precision)
    expected_square = errors * np.matvec(precision, errors) + np.vecdot(spread, precision @ slope)
    curvature = (expected_square @ model.gains.T / 2)[..., None] * np.eye(len(model.gains))
    return (expected_square - 1) @ model.gains.T / 2, curvature


def learn(
    model: ContinuousModel,
    stack: Array,
    parameters: Array,
    alpha: Array,
    dt: float,
    euler: bool,
    past: Past | None,
) -> tuple[Array, Array]:
    """The learnt quantities and their accumulated gradients, `dt` later."""
    parts = [gain_gradient(model, stack, parameters)] if model.gains.any() else []
    if model.learnt.keys() & model.theta.keys():
        if past:
            rest = stack[..., : model.hidden.stop, :]
            stack = extrapolate(np.concatenate([rest, past.eta], axis=-2), -past.lag)
        parts.append(theta_gradient(model, stack, parameters))
    gradient, curvature = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    flows = parameter_flow(parameters, alpha, gradient, model.prior_mean, model.prior_precision)
    flow, size = np.concatenate(flows, axis=-1), parameters.shape[-1]
    jacobian = np.zeros((*flow.shape, 2 * size))
    jacobian[..., :size, :size] = -model.prior_precision[..., None] * np.eye(size)
    jacobian[..., :size, size:] = -np.eye(size)
    jacobian[..., size:, :size] = curvature
    change = flow * dt if euler else local_linearisation(jacobian, flow, dt)
    return parameters + change[..., :size], alpha + change[..., size:]
