"""One step of perception, action and learning: each descends the same free energy (4.20, 4.22)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous import energy
from cookbook.engine.continuous._flow import stability
from cookbook.engine.continuous._flow.belief import FlowBelief
from cookbook.engine.continuous._flow.lessons import Lesson, learn, study
from cookbook.engine.continuous._flow.loop import Plant, steady_loop
from cookbook.engine.continuous._reading import DIVERGED, at_step
from cookbook.engine.continuous.descent import belief_flow, reflex
from cookbook.engine.continuous.generalised import flatten
from cookbook.engine.continuous.integrate import local_linearisation
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit, locate, tracing


class Coupling(NamedTuple):
    """How action meets the data. Each is a ∂ỹ/∂u, as `[*batch, channel, order, action]`.

    Attributes:
        arcs: The agent's reflex arcs, through which errors drive action.
        response: How the data really answer action. It carries them along within a step, without
            which a precise sense would hold the belief back until the next sample.
        plant: Gives the rest of the world, where that is known, so that the loop can be steadied.
    """

    arcs: Array
    response: Array
    plant: Callable[[], Plant] | None = None


def advance(
    model: ContinuousModel,
    belief: FlowBelief,
    y: Array,
    eta: Array,
    dt: float,
    coupling: Coupling | None,
    euler: bool,
    lesson: Lesson | None = None,
) -> FlowBelief:
    """`step`, for arguments that have been checked. Without a `lesson`, it learns from `y`."""
    if model.learnt and lesson is None:
        belief, (lesson,) = study(model, belief, y[None, ..., 0], eta[None, ..., 0], dt)
    stack = np.concatenate([y, belief.mean, eta], axis=-2)
    parameters, alpha, action = belief.parameters, belief.alpha, belief.action
    rate = belief.rate if model.rate is None else np.full(belief.rate.shape, model.rate)
    runaway, loop_runaway, width = belief.runaway, belief.loop_runaway, len(model.shift)
    with at_step(belief.step):
        errors, jacobian = energy.prediction_errors(model, stack, parameters)
        slope = energy.error_slope(model, jacobian)
        precision = energy.error_precision(model, parameters)
        hessian = energy.curvature(slope, precision)
        if model.orders > 1 and belief.step % stability.EVERY == 0:
            elapsed = dt * min(belief.step, stability.EVERY)
            rate, runaway = stability.steady(
                model, stack, jacobian, hessian, rate, runaway, elapsed
            )
        if coupling and coupling.plant and belief.step % stability.EVERY == 0:
            rate, loop_runaway = steady_loop(
                model,
                coupling.plant(),
                lambda rate: _jacobian(model, hessian, rate, coupling),
                jacobian,
                rate,
                loop_runaway,
                dt,
                min(belief.step, stability.EVERY),
                euler,
            )
        flow = _flow(model, stack, slope, np.matvec(precision, errors), rate, coupling)
        if euler:
            change = flow * dt
        else:
            change = local_linearisation(_jacobian(model, hessian, rate, coupling), flow, dt)
        before, stack = stack, stack + change[..., :width].reshape(stack.shape)
        if coupling:
            action = action + change[..., width:]
        if lesson:
            parameters, alpha = learn(model, parameters, lesson, dt)
        mean = stack[..., model.hidden, :]
        after = FlowBelief(
            mean,
            parameters,
            alpha,
            action,
            rate,
            runaway,
            belief.step + 1,
            loop_runaway,
            belief.memory,
            dt,
        )
        _require_bounded(model, after, euler)
    if tracing():
        _trace(model, belief, after, before, errors, precision, flow, None if euler else dt)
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
    arcs, response = _flat_rows(coupling.arcs), _flat_rows(coupling.response)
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
        arcs, response = _flat_rows(coupling.arcs), _flat_rows(coupling.response)
        jacobian[..., width:, :width] = push = -arcs.mT @ hessian[..., data, :]
        jacobian[..., data, :width] += response @ push
    return jacobian


def _require_bounded(model: ContinuousModel, belief: FlowBelief, euler: bool) -> None:
    parts = belief.mean, belief.parameters, belief.action
    if sum(np.vdot(part, part) for part in parts if part.size) < DIVERGED**2:
        return
    together = np.concatenate([flatten(belief.mean), belief.parameters, belief.action], axis=-1)
    worst = int(np.abs(together).reshape(-1, together.shape[-1]).max(axis=0).argmax())
    row = worst // model.orders + model.hidden.start
    readers = [link.map.name for link in model.links if link.reads.start <= row < link.reads.stop]
    what = f"the belief under {' and '.join(readers)}" if readers else "action or learning"
    advice = 'local linearisation in place of method="euler",' if euler else "higher precisions"
    raise ValueError(f"{what} diverged: try {advice} or a shorter dt")


def _trace(
    model: ContinuousModel,
    before: FlowBelief,
    after: FlowBelief,
    stack: Array,
    errors: Array,
    precision: Array,
    flow: Array,
    linearised_over: float | None,
) -> None:
    locate(before.step, bundle_id=model.bundle_id, source=model)
    if model.orders > 1 and before.step == 0:
        emit("generalised-precision", smoothness=model.smoothness, precision=model.order_precision)
        predicted = np.matvec(model.compared, flatten(stack)) - errors
        emit("generalised-coordinates", mean=before.mean, predicted=predicted)
    sensory = model.flat(model.blocks["y"])
    emit(
        "laplace-free-energy",
        F=float(energy.free_energy(errors, precision).sum()),
        sensory=energy.free_energy(errors[..., sensory], precision[..., sensory, sensory]),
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
