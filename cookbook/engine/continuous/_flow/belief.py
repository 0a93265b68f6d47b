"""What the gradient flow carries from one step to the next."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.continuous._filter import FilterBelief
from cookbook.engine.continuous._reading import vector
from cookbook.engine.continuous.generalised import at_rest
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array


class FlowBelief(NamedTuple):
    """All that an agent carries from one step to the next.

    Attributes:
        mean: μ̃ as `[*batch, component, order]`, in the order x1, v1, x2, v2, ...
        parameters: The learnt quantities, laid out by the model's `learnt`.
        alpha: Their accumulated gradients.
        action: u, `[*batch, action]`. Empty in an agent that only perceives.
        rate: How fast it descends free energy, `[*batch, 1]`.
        runaway: The log of how far an unstable flow has magnified disturbances, `[*batch, 1]`.
        step: How many steps have been taken.
        loop_runaway: Like `runaway`, for the loop through a world.
        memory: The filter that an agent which learns takes its gradients from.
        since: The time since that filter met a sample.
    """

    mean: Array
    parameters: Array
    alpha: Array
    action: Array
    rate: Array
    runaway: Array
    step: int = 0
    loop_runaway: Array = np.zeros(1)
    memory: FilterBelief | None = None
    since: float = 0.0

    def __repr__(self) -> str:
        parts = {"mean": self.mean[..., 0], "parameters": self.parameters, "action": self.action}
        shown = (
            f"{name} {np.array2string(part, precision=3, threshold=12)}"
            for name, part in parts.items()
            if part.size
        )
        return f"<FlowBelief after {self.step:,} steps: {', '.join(shown)}>"


def initial_belief(model: ContinuousModel, action: ArrayLike = ()) -> FlowBelief:
    """The levels' `x` and `v` at rest, with learnt quantities at their priors."""
    return FlowBelief(
        mean=at_rest(model.start, model.orders),
        parameters=model.prior_mean,
        alpha=np.zeros(model.prior_mean.shape),
        action=vector("action", action, model.batch),
        rate=np.full((*model.batch, 1), model.rate or 1.0),
        runaway=np.zeros((*model.batch, 1)),
    )


def require_belief_of(model: ContinuousModel, belief: FlowBelief) -> None:
    """Refuse a belief that was made for a model of another shape."""
    if not isinstance(belief, FlowBelief):
        raise ValueError(f"the gradient flow needs one of its own beliefs, not {belief!r:.60}")
    for name, got, wanted in (
        ("mean", belief.mean.shape, (*model.start.shape, model.orders)),
        ("parameters", belief.parameters.shape, model.prior_mean.shape),
    ):
        if got != wanted:
            raise ValueError(f"the belief's {name} has shape {got}, but the model needs {wanted}")
