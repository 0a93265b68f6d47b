"""Keep the loop through the world stable: from belief to action, to the world, and back.

A belief that is steady by itself can still trail the senses by so much that its reflex pushes at
the wrong moments. So one whole step of the loop is written as a matrix, and its modes are read.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._flow.stability import RUNAWAY, own_growth
from cookbook.engine.continuous.integrate import expm, identity
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array

# How often the rate may be doubled.
_DOUBLINGS = 16
# A mode that changes by less than this in a step is taken to be at rest.
_NEUTRAL = 1e-6
# A mode rings if it decays by less than this for each radian that it turns.
_RINGING = 0.1


class Plant(NamedTuple):
    """The world, as it responds to small changes in its states x and the action u.

    Attributes:
        flow: ∂ẋ/∂(x, u).
        senses: ∂ỹ/∂(x, u), with ỹ flattened.
    """

    flow: Array
    senses: Array


def steady_loop(
    model: ContinuousModel,
    plant: Plant,
    agent: Callable[[Array], Array],
    predictions: Array,
    rate: Array,
    runaway: Array,
    dt: float,
    steps: int,
    euler: bool,
) -> tuple[Array, Array]:
    """A belief's `rate` and `runaway`, after a look at a loop that has run for `steps` more.

    `agent` gives the Jacobian of the agent's flow at a rate, and `predictions` is that of f and g.
    """

    def modes(rate: Array, dt: float = dt, euler: bool = euler) -> tuple[Array, Array]:
        return _modes(_one_step(model, plant, agent(rate), dt, euler))

    growth, rings = modes(rate)
    if not rings.any():
        return rate, np.zeros(runaway.shape)
    rates = rate * 2.0 ** np.arange(_DOUBLINGS + 1).reshape(-1, *[1] * rate.ndim)
    growths = np.array([modes(each)[0] for each in rates])
    best = growths.min(axis=0)
    curable = rings & (best < np.minimum(4 * growth, 0))
    cure = np.take_along_axis(rates, (growths <= best / 2).argmax(axis=0)[None], axis=0)[0]
    if model.rate is None:
        rate, growth = np.where(curable, cure, rate), np.where(curable, 0, growth)
    # A world may grow by itself, and a model may ask it to. Neither is the loop's fault.
    world = np.linalg.eigvals(plant.flow[..., : plant.flow.shape[-2]]).real.max(-1, keepdims=True)
    allowed = dt * np.maximum(world * ~curable, own_growth(model, predictions))
    excess = growth - allowed
    runaway = np.maximum(runaway + steps * excess, 0)
    if (failed := (runaway > RUNAWAY) | (excess > 1)).any():
        tried = rates if model.rate is None else rates[:1]

        def helps(dt: float, euler: bool) -> bool:
            least = np.min([modes(each, dt, euler)[0] for each in tried], axis=0)
            return bool((least <= 0)[failed].all())

        if curable[failed].all():
            cause = (
                f"a rate of {model.rate:g} is too low: leave rate out, "
                f"or raise it to {cure[failed].max():g}"
            )
        elif euler and helps(dt, False):
            cause = f'method="euler" cannot take steps of dt={dt:g}: leave method out'
        elif shorter := next((dt / 4**k for k in range(1, 6) if helps(dt / 4**k, euler)), None):
            cause = f"dt={dt:g} is too long: shorten it to {shorter:g}"
        else:
            cause = (
                "no rate can steady it: check the signs in sensitivity, and that the model "
                f"expects motion that the world can make, with orders={model.orders}"
            )
        raise ValueError(f"the loop through the world is diverging, as {cause}")
    return rate, runaway


def _one_step(model: ContinuousModel, plant: Plant, agent: Array, dt: float, euler: bool) -> Array:
    """The matrix by which a step of `simulate` multiplies a disturbance of (x, u, μ̃)."""

    def stepped(jacobian: Array) -> Array:
        return identity(jacobian.shape[-1]) + jacobian * dt if euler else expm(jacobian * dt)

    states, outer = plant.flow.shape[-2:]
    data, hidden, width = model.flat(model.rows("y")), model.flat(model.hidden), len(model.shift)
    pick = identity(outer + hidden.stop - hidden.start)
    given = np.zeros((*agent.shape[:-1], len(pick)))
    given[..., data, :outer] = plant.senses
    given[..., hidden, :], given[..., width:, :] = pick[outer:], pick[states:outer]
    after = stepped(agent) @ given
    held = np.zeros((*model.batch, outer, len(pick))) + pick[:outer]
    if not euler:  # the world feels the action's mean over the step
        held[..., states:, :] = (held[..., states:, :] + after[..., width:, :]) / 2
    world = np.zeros((*model.batch, outer, outer))
    world[..., :states, :] = plant.flow
    moved = (stepped(world) @ held)[..., :states, :]
    return np.concatenate([moved, after[..., width:, :], after[..., hidden, :]], axis=-2)


def _modes(step: Array) -> tuple[Array, Array]:
    """The log growth in a step of the slowest mode to die, and whether any mode grows or rings."""
    logs = np.log(np.linalg.eigvals(np.nan_to_num(step, nan=1e100)).astype(complex) + 1e-300)
    growth = np.where(np.abs(logs) < 100 * _NEUTRAL, -np.inf, logs.real - _NEUTRAL)
    rings = growth > -_RINGING * np.abs(logs.imag)
    return growth.max(axis=-1, keepdims=True), rings.any(axis=-1, keepdims=True)
