"""Worlds in continuous time (8.2). An agent meets one only through sensations and actions."""

from collections.abc import Sequence
from functools import partial
from math import ceil, pi
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._flow import (
    Coupling,
    FlowBelief,
    FlowRun,
    Plant,
    advance,
    first_belief,
    prior_series,
)
from cookbook.engine.continuous._reading import (
    DIVERGED,
    Function,
    Map,
    at_step,
    per_component,
    series,
    shaped,
    vector,
)
from cookbook.engine.continuous.generalised import at_rest, generalise
from cookbook.engine.continuous.integrate import Method, is_euler, local_linearisation
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit

# Smooth noise is white noise at two knots per `smoothness`, blurred over this many either side.
_REACH = 14


def smooth_noise(
    rng: np.random.Generator, steps: int, dt: float, smoothness: float, orders: int, *shape: int
) -> Array:
    """Gaussian noise of variance 1 with its exact derivatives, `[step, *shape, order]`.

    Its autocorrelation at lag h is exp(-h² / 4 smoothness²), as `generalised_precision` assumes.
    """
    # Samples further apart than the blur are independent, so a wider gap would change nothing.
    gap = min(2 * dt / smoothness, 2.0 * _REACH + 1)
    place = _REACH + gap * np.arange(steps)
    white = rng.standard_normal((ceil(place[-1]) + _REACH + 1, *shape))
    knots = place.astype(int)[:, None] + np.arange(-_REACH, _REACH + 1)
    lag = (place[:, None] - knots) / 2
    # The derivatives of a Gaussian are Hermite polynomials times that Gaussian.
    hermite = np.polynomial.hermite_e.hermevander(-lag, orders - 1)
    blur = np.exp(-(lag**2) / 2) / (4 * pi) ** 0.25
    kernel = blur[..., None] * hermite / smoothness ** np.arange(orders)
    return np.einsum("tk...,tko->t...o", white[knots], kernel)


class ContinuousWorld:
    """A generative process: states that flow as ẋ = f(x, u) and are sensed as y = g(x, u).

    Args:
        f: The flow, given the action u: a function, or a matrix that multiplies x followed by u.
        g: The sensations, in the same forms.
        x: The first states.
        u: The first action. Its length sets the number of actions; by default there are none.
        state_noise: The standard deviation of the noise on the flow: one, or one for each state.
        sensor_noise: That of the noise on the sensations.
        smoothness: The time over which both noises are smooth.
        f_jacobian: `[state, x then u]`, as a function or a matrix. By default numerical.
        g_jacobian: The same for g.
        vectorised: A promise that the functions accept leading axes.
        batch: The shape of a batch of independent worlds.
    """

    def __init__(
        self,
        *,
        f: Function | ArrayLike,
        g: Function | ArrayLike,
        x: ArrayLike,
        u: ArrayLike = (),
        state_noise: ArrayLike = 0.0,
        sensor_noise: ArrayLike = 0.0,
        smoothness: float = 0.5,
        f_jacobian: Function | ArrayLike | None = None,
        g_jacobian: Function | ArrayLike | None = None,
        vectorised: bool = False,
        batch: Sequence[int] = (),
    ) -> None:
        self.batch = tuple(checks.whole_number("batch", size, 1) for size in batch)
        self.x = vector("the world's x", x, self.batch)
        self.u = vector("the world's u", u, self.batch)
        self.smoothness = checks.positive("smoothness", smoothness)
        point, states = (self.x, self.u), self.x.shape[-1]
        self.f = Map("the world's f", f, f_jacobian, *point, vectorised=vectorised, size=states)
        self.g = Map("the world's g", g, g_jacobian, *point, vectorised=vectorised)
        self.state_noise = per_component("state_noise", state_noise, self.batch, states)
        self.sensor_noise = per_component("sensor_noise", sensor_noise, self.batch, self.g.size)
        if min(self.state_noise.min(), self.sensor_noise.min()) < 0:
            raise ValueError(
                "state_noise and sensor_noise are standard deviations: none is below 0"
            )


class History(NamedTuple):
    """What a world did. Every array leads with time, then the batch.

    Attributes:
        time: The moment of each sample.
        x: The true states, `[time, *batch, state]`.
        y: The sensations with their derivatives, `[time, *batch, channel, order]`.
    """

    time: Array
    x: Array
    y: Array


def state_space(
    f: Map, g: Map, point: Array, flow_noise: Array, sensor_noise: Array
) -> tuple[Array, Array, Array, Array]:
    """ẋ = f + ω_x and y = g + ω_y (4.15) at a `point` (x, v), and then the Jacobians of f and g."""
    (flow, f_jacobian), (sensed, g_jacobian) = f(point), g(point)
    return flow + flow_noise, sensed + sensor_noise, f_jacobian, g_jacobian


def sense(
    world: ContinuousWorld, x: Array, u: Array, force: Array, noise: Array
) -> tuple[Array, Array]:
    """The generalised sensations ỹ, and how they depend on a steady action (8.2).

    Args:
        world: The world.
        x: Its states.
        u: The action.
        force: What is added to the flow, `[..., state, order]`. It sets the number of orders.
        noise: What is added to the sensations, `[..., channel, order]`.

    Returns:
        ỹ as `[..., channel, order]`, and ∂ỹ/∂u as `[..., channel, order, action]`.
    """
    point, states, orders = np.concatenate([x, u], axis=-1), x.shape[-1], force.shape[-1]
    flow, y, f_jacobian, g_jacobian = state_space(
        world.f, world.g, point, force[..., 0], noise[..., 0]
    )
    motion = at_rest(point, orders)
    influence = np.zeros((*point.shape[:-1], orders, point.shape[-1], u.shape[-1]))
    influence[..., 0, states:, :] = np.eye(u.shape[-1])
    for order in range(1, orders):
        motion[..., :states, order] = flow
        influence[..., order, :states, :] = f_jacobian @ influence[..., order - 1, :, :]
        flow = np.matvec(f_jacobian, motion[..., order]) + force[..., order]
    sensitivity = (g_jacobian[..., None, :, :] @ influence).swapaxes(-2, -3)
    tilde = generalise(y, g_jacobian, motion)
    tilde[..., 1:] += noise[..., 1:]
    return tilde, sensitivity


def move(
    world: ContinuousWorld, x: Array, u: Array, force: Array, dt: float, euler: bool = False
) -> Array:
    """The states `dt` later, under a steady action and a steady `force` added to the flow."""
    flow, jacobian = world.f(np.concatenate([x, u], axis=-1))
    flow, jacobian = flow + force, jacobian[..., : x.shape[-1]]
    moved = x + (flow * dt if euler else local_linearisation(jacobian, flow, dt))
    if not np.abs(moved).max() < DIVERGED:
        raise ValueError("the states diverged under the world's f")
    return moved


def generate(
    world: ContinuousWorld,
    steps: int,
    dt: float,
    rng: np.random.Generator | None = None,
    *,
    orders: int = 1,
    push: ArrayLike | None = None,
) -> History:
    """Let a world run with no agent, its action held at `u`.

    Args:
        world: The world.
        steps: How many samples to take, the first at time 0.
        dt: The time between them.
        rng: The source of the noise, if the world has any.
        orders: How many orders of the sensations to give. `y[..., 0]` is the plain samples.
        push: An outside force added to the flow at each step, `[time, *batch, state]`.
    """
    force, steady, noise = _disturbances(world, steps, dt, orders, rng, push)
    path = [world.x]
    for index in range(steps - 1):
        with at_step(index):
            path.append(move(world, path[-1], world.u, steady[index], dt))
    x = np.array(path)
    y = sense(world, x, np.broadcast_to(world.u, (steps, *world.u.shape)), force, noise)[0]
    emit("state-space", x=x, y=y[..., 0])
    return History(dt * np.arange(steps), x, y)


def simulate(
    model: ContinuousModel,
    world: ContinuousWorld,
    steps: int,
    dt: float,
    rng: np.random.Generator | None = None,
    *,
    eta: ArrayLike | None = None,
    push: ArrayLike | None = None,
    sensitivity: ArrayLike | None = None,
    start: tuple[FlowBelief, ArrayLike] | None = None,
    method: Method = "local-linearisation",
) -> tuple[FlowRun, History]:
    """Put an agent in a world, where it perceives (4.20) and acts by reflex (4.22).

    Args:
        model: The agent's generative model.
        world: The generative process, with the same batch.
        steps: How many samples to take, the first at the start.
        dt: The time between them.
        rng: The source of the world's noise, if it has any.
        eta: The prior mean of the top causes at each time, if it changes.
        push: An outside force added to the world's flow at each step, `[time, *batch, state]`.
        sensitivity: The reflex arcs ∂ỹ/∂u, `[*batch, channel, order, action]`. By default they
            are the world's true ones. Zero for a channel keeps action from answering its errors.
        start: A belief and the world's states to carry on from: `(run.last, history.x[-1])`.
        method: "local-linearisation", which is stable at any precision, or "euler".

    Returns:
        What the agent believed and did, and what the world did.
    """
    senses, actions, euler = model.size("y"), world.u.shape[-1], is_euler(method)
    if (model.batch, senses) != (world.batch, world.g.size):
        raise ValueError(
            f"the model predicts data of shape {(*model.batch, senses)}, "
            f"but the world gives {(*world.batch, world.g.size)}"
        )
    arcs = None
    if sensitivity is not None:
        arcs = shaped("sensitivity", sensitivity, model.batch, senses, model.orders, actions)
    force, steady, y = _disturbances(world, steps, dt, model.orders, rng, push)
    priors = prior_series(model, eta, steps)
    beliefs = [first_belief(model, start[0] if start else None, world.u)]
    shaped("the belief's action", beliefs[0].action, world.batch, actions)
    path = [shaped("x", start[1], world.batch, world.x.shape[-1]) if start else world.x]
    for index in range(steps):
        now = beliefs[index]
        with at_step(now.step):
            y[index], response = sense(world, path[index], now.action, force[index], y[index])
        if index == steps - 1:
            break
        plant = partial(_plant, world, path[index], now.action, model.orders) if actions else None
        coupling = Coupling(response if arcs is None else arcs, response, plant)
        beliefs.append(advance(model, now, y[index], priors[index], dt, coupling, euler))
        emit("model-and-process", x=path[index], action=now.action, y=y[index][..., 0])
        action = now.action if euler else (now.action + beliefs[-1].action) / 2
        with at_step(now.step):
            path.append(move(world, path[index], action, steady[index], dt, euler))
    run = FlowRun(model, beliefs, y, priors, dt)
    return run, History(run.time, np.array(path), y)


def _plant(world: ContinuousWorld, x: Array, u: Array, orders: int) -> Plant:
    """The world's linear response, here, to its states and a steady action."""
    point = np.concatenate([x, u], axis=-1)
    flow, rows = world.f(point)[1], [world.g(point)[1]]
    for _ in range(1, orders):
        rows.append(rows[-1][..., : x.shape[-1]] @ flow)
    senses = np.stack(np.broadcast_arrays(*rows), axis=-2)
    return Plant(flow, senses.reshape(*senses.shape[:-3], -1, point.shape[-1]))


def _disturbances(
    world: ContinuousWorld,
    steps: int,
    dt: float,
    orders: int,
    rng: np.random.Generator | None,
    push: ArrayLike | None,
) -> tuple[Array, Array, Array]:
    """The generalised force on the flow, its mean over each step, and the sensors' noise."""
    (
        checks.whole_number("steps", steps, 1),
        checks.positive("dt", dt),
        checks.whole_number("orders", orders, 1),
    )
    if rng is None and (world.state_noise.any() or world.sensor_noise.any()):
        raise ValueError("this world has noise, so it needs an rng: np.random.default_rng(seed)")
    force, noise = (
        sd[..., None] * smooth_noise(rng, steps, dt, world.smoothness, orders, *sd.shape)
        if rng
        else np.zeros((steps, *sd.shape, orders))
        for sd in (world.state_noise, world.sensor_noise)
    )
    steady = (force[:-1, ..., 0] + force[1:, ..., 0]) / 2
    if dt > 2 * world.smoothness:  # a long step averages over more noise than its two ends show
        ends = np.exp(-((np.arange(-4, 5) * dt / world.smoothness) ** 2) / 4).sum()
        steady *= np.sqrt(2 * pi**0.5 * world.smoothness / dt / ends)
    if push is not None:
        pushes = series("push", push, world.batch, world.x.shape[-1])
        if len(pushes) != steps:
            raise ValueError(f"push has {len(pushes)} steps, but the run has {steps}")
        force[..., 0] += pushes
        steady += pushes[:-1]
    return force, steady, noise
