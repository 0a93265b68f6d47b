"""The gradient flow one step at a time, for a loop that you write yourself."""

from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._flow import (
    Coupling,
    FlowBelief,
    advance,
    initial_belief,
    require_belief_of,
)
from cookbook.engine.continuous._reading import shaped
from cookbook.engine.continuous.descent import reflex
from cookbook.engine.continuous.generalised import at_rest
from cookbook.engine.continuous.integrate import Method, is_euler
from cookbook.engine.continuous.model import ContinuousModel

__all__ = ["Belief", "initial_belief", "reflex", "step"]

Belief = FlowBelief  # the name under which stored programs import it


def step(
    model: ContinuousModel,
    belief: FlowBelief,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    sensitivity: ArrayLike | None = None,
    response: ArrayLike | None = None,
    method: Method = "local-linearisation",
) -> FlowBelief:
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
    y = shaped("y", y, batch, senses, orders)
    prior = at_rest(model.eta, orders) if eta is None else eta
    prior = shaped("eta", prior, batch, model.size("eta"), orders)
    coupling = None
    if sensitivity is not None:
        shape = senses, orders, belief.action.shape[-1]
        arcs = shaped("sensitivity", sensitivity, batch, *shape)
        real = arcs if response is None else shaped("response", response, batch, *shape)
        coupling = Coupling(arcs, real)
    elif response is not None:
        raise ValueError("response is for an agent that acts: give its sensitivity too")
    return advance(model, belief, y, prior, checks.positive("dt", dt), coupling, is_euler(method))
