"""One step of perception, action and learning: each descends the same free energy (4.20, 4.22)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.continuous import checks, energy, stability
from cookbook.engine.continuous.generalised import at_rest, flatten
from cookbook.engine.continuous.integrate import Method, is_euler, local_linearisation
from cookbook.engine.continuous.learning import Past, learn
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit, locate, tracing


class Belief(NamedTuple):
    """All that an agent carries from one step to the next.

    Attributes:
        mean: μ̃ as `[*batch, component, order]`, in the order x1, v1, x2, v2, ...
        parameters: The learnt quantities, laid out by the model's `learnt`.
        alpha: Their accumulated gradients.
        action: u, `[*batch, action]`. Empty in an agent that only perceives.
        rate: How fast it descends free energy, `[*batch, 1]`.
        runaway: The log of how far an unstable flow has magnified disturbances, `[*batch, 1]`.
        step: How many steps have been taken.
    """

    mean: Array
    parameters: Array
    alpha: Array
    action: Array
    rate: Array
    runaway: Array
    step: int = 0


class Coupling(NamedTuple):
    """How action meets the data. Each is a ∂ỹ/∂u, as `[*batch, channel, order, action]`.

    Attributes:
        arcs: The agent's reflex arcs, through which errors drive action.
        response: How the data really answer action. It carries them along within a step, without
            which a precise sense would hold the belief back until the next sample.
    """

    arcs: Array
    response: Array


def initial_belief(model: ContinuousModel, action: ArrayLike = ()) -> Belief:
    """The levels' `x` and `v` at rest, with learnt quantities at their priors."""
    return Belief(
        mean=at_rest(model.start, model.orders),
        parameters=model.prior_mean,
        alpha=np.zeros(model.prior_mean.shape),
        action=checks.vector("action", action, model.batch),
        rate=np.full((*model.batch, 1), model.rate or 1.0),
        runaway=np.zeros((*model.batch, 1)),
    )


def belief_flow(
    motion: Array, slope: Array, weighted_errors: Array, rate: float | Array = 1.0
) -> Array:
    """D μ̃ - ∇F (4.20), from the motion D μ̃, the slope ∂ε̃/∂μ̃ and Π̃ ε̃."""
    return motion - rate * np.vecmat(weighted_errors, slope)


def reflex(sensitivity: Array, weighted_errors: Array) -> Array:
    """u̇ = -(∂ỹ/∂u)ᵀ Π̃ ε̃ (4.22), from the sensory errors alone."""
    return -np.vecmat(weighted_errors, sensitivity)


def step(
    model: ContinuousModel,
    belief: Belief,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    sensitivity: ArrayLike | None = None,
    response: ArrayLike | None = None,
    method: Method = "local-linearisation",
) -> Belief:
    """Advance a belief by `dt`, while the data move as their own derivatives say.

    Args:
        model: The generative model.
        belief: The belief now. It is not changed.
        y: The generalised data now, `[*batch, channel, order]`.
        dt: The length of the step.
        eta: The generalised prior mean of the top causes now. By default the model's, at rest.
        sensitivity: The reflex arcs ∂ỹ/∂u, `[*batch, channel, order, action]`. If given, the
            agent acts.
        response: How the data really answer action, where that differs from the arcs.
        method: "local-linearisation", which is stable at any precision, or "euler".

    Raises:
        ValueError: Naming the function and the step, if f or g returns the wrong shape or a number
            that is not finite, or if the belief diverges.
    """
    batch, orders, senses = model.batch, model.orders, model.size("y")
    require_belief_of(model, belief)
    y = checks.shaped("y", y, batch, senses, orders)
    prior = at_rest(model.eta, orders) if eta is None else eta
    prior = checks.shaped("eta", prior, batch, model.size("eta"), orders)
    coupling = None
    if sensitivity is not None:
        shape = senses, orders, belief.action.shape[-1]
        arcs = checks.shaped("sensitivity", sensitivity, batch, *shape)
        real = arcs if response is None else checks.shaped("response", response, batch, *shape)
        coupling = Coupling(arcs, real)
    elif response is not None:
        raise ValueError("response is for an agent that acts: give its sensitivity too")
    return advance(model, belief, y, prior, checks.positive("dt", dt), coupling, is_euler(method))


def require_belief_of(model: ContinuousModel, belief: Belief) -> None:
    """Refuse a belief that was made for a model of another shape."""
    for name, got, wanted in (
        ("mean", belief.mean.shape, (*model.start.shape, model.orders)),
        ("parameters", belief.parameters.shape, model.prior_mean.shape),
    ):
        if got != wanted:
            raise ValueError(f"the belief's {name} has shape {got}, but the model needs {wanted}")


def advance(
    model: ContinuousModel,
    belief: Belief,
    y: Array,
    eta: Array,
    dt: float,
    coupling: Coupling | None,
    euler: bool,
    past: Past | None = None,
) -> Belief:
    """`step`, for arguments that have been checked."""
    stack = np.concatenate([y, belief.mean, eta], axis=-2)
    parameters, alpha, action = belief.parameters, belief.alpha, belief.action
    rate = belief.rate if model.rate is None else np.full(belief.rate.shape, model.rate)
    runaway, width = belief.runaway, len(model.shift)
    with checks.at_step(belief.step):
        errors, jacobian = energy.prediction_errors(model, stack, parameters)
        slope = energy.error_slope(model, jacobian)
        precision = energy.error_precision(model, parameters)
        hessian = energy.curvature(slope, precision)
        if model.orders > 1 and belief.step % stability.EVERY == 0:
            elapsed = dt * min(belief.step, stability.EVERY)
            rate, runaway = stability.steady(
                model, stack, jacobian, hessian, rate, runaway, elapsed
            )
        flow = _flow(model, stack, slope, np.matvec(precision, errors), rate, coupling)
        if euler:
            change = flow * dt
        else:
            change = local_linearisation(_jacobian(model, hessian, rate, coupling), flow, dt)
        stack = stack + change[..., :width].reshape(stack.shape)
        if coupling:
            action = action + change[..., width:]
        if model.learnt:  # from the beliefs that have had time to answer these data
            parameters, alpha = learn(model, stack, parameters, alpha, dt, euler, past)
        mean = stack[..., model.hidden, :]
        after = Belief(mean, parameters, alpha, action, rate, runaway, belief.step + 1)
        _require_bounded(model, after, euler)
    if tracing():
        _trace(model, belief, after, errors, precision, flow, None if euler else dt)
    return after


def _flow(
    model: ContinuousModel,
    stack: Array,
    slope: Array,
    weighted: Array,
    rate: Array,
    coupling: Coupling | None,
) -> Array:
    """The rate of change of the stack, then of the action.

    Everything in the stack moves by D. Beliefs also descend F, and action drags the data along.
    """
    hidden, data = model.flat(model.hidden), model.flat(model.blocks["y"])
    flow = np.matvec(model.shift, flatten(stack))
    flow[..., hidden] = belief_flow(flow[..., hidden], slope[..., hidden], weighted, rate)
    if not coupling:
        return flow
    arcs, response = map(_flat_rows, coupling)
    push = reflex(arcs, weighted[..., data])
    flow[..., data] += np.matvec(response, push)
    return np.concatenate([flow, push], axis=-1)


def _flat_rows(sensitivity: Array) -> Array:
    *batch, channels, orders, actions = sensitivity.shape
    return sensitivity.reshape(*batch, channels * orders, actions)


def _jacobian(
    model: ContinuousModel, hessian: Array, rate: Array, coupling: Coupling | None
) -> Array:
    """The Jacobian of `_flow`. It holds the loop from action back to the data, to steady it."""
    hidden, data = model.flat(model.hidden), model.flat(model.blocks["y"])
    width = len(model.shift)
    size = width + (coupling.arcs.shape[-1] if coupling else 0)
    jacobian = np.zeros((*model.batch, size, size))
    jacobian[..., :width, :width] = model.shift
    jacobian[..., hidden, :width] -= rate[..., None] * hessian[..., hidden, :]
    if coupling:
        arcs, response = map(_flat_rows, coupling)
        jacobian[..., width:, :width] = push = -arcs.mT @ hessian[..., data, :]
        jacobian[..., data, :width] += response @ push
    return jacobian


def _require_bounded(model: ContinuousModel, belief: Belief, euler: bool) -> None:
    parts = belief.mean, belief.parameters, belief.action
    if sum(np.vdot(part, part) for part in parts if part.size) < checks.DIVERGED**2:
        return
    together = np.concatenate([flatten(belief.mean), belief.parameters, belief.action], axis=-1)
    worst = int(np.abs(together).reshape(-1, together.shape[-1]).max(axis=0).argmax())
    row = worst // model.orders + model.hidden.start
    readers = [link.map.name for link in model.links if link.reads.start <= row < link.reads.stop]
    what = f"the belief under {' and '.join(readers)}" if readers else "action or learning"
    advice = "local linearisation" if euler else "higher precisions"
    raise ValueError(f"{what} diverged: try {advice} or a shorter dt")


def _trace(
    model: ContinuousModel,
    before: Belief,
    after: Belief,
    errors: Array,
    precision: Array,
    flow: Array,
    linearised_over: float | None,
) -> None:
    locate(before.step, bundle_id=model.bundle_id)
    if model.orders > 1 and before.step == 0:
        emit("generalised-precision", smoothness=model.smoothness, precision=model.order_precision)
        emit("generalised-coordinates", mean=before.mean)
    shares = errors * np.matvec(precision, errors) / 2
    sensory = model.flat(model.blocks["y"])
    emit(
        "laplace-free-energy",
        F=float(shares.sum()),
        sensory=shares[..., sensory].sum(axis=-1),
        error_y=errors[..., sensory],
        error_hidden=errors[..., sensory.stop :],
    )
    scheme = "generalised-filtering" if len(model.levels) == 1 else "hierarchical-predictive-coding"
    emit(scheme, mean=before.mean, flow=flow[..., model.flat(model.hidden)])
    if flow.shape[-1] > len(model.shift):
        emit("reflex", action=before.action, flow=flow[..., len(model.shift) :])
    if linearised_over:
        emit("local-linearisation", dt=linearised_over, change=after.mean - before.mean)
    if model.learnt:
        emit("parameter-learning", estimate=after.parameters, alpha=after.alpha)
