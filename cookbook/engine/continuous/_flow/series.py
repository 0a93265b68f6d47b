"""The gradient flow over a whole series of data."""

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.continuous._flow.belief import FlowBelief, initial_belief, require_belief_of
from cookbook.engine.continuous._flow.lessons import study
from cookbook.engine.continuous._flow.result import FlowRun
from cookbook.engine.continuous._flow.stepping import advance
from cookbook.engine.continuous._reading import series
from cookbook.engine.continuous.generalised import at_rest, extrapolate
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import begin_run


def follow(
    model: ContinuousModel,
    data: Array,
    samples: Array,
    dt: float,
    eta: ArrayLike | None,
    start: FlowBelief | None,
    euler: bool,
) -> FlowRun:
    """Follow generalised `data`, and learn from the plain `samples` that they came from."""
    priors, beliefs = prior_series(model, eta, len(data)), [first_belief(model, start)]
    studied, lessons = beliefs[0], None
    if model.learnt:
        studied, lessons = study(model, beliefs[0], samples, priors[..., 0], dt)
    # The step that ends at a sample follows that sample's own path, wound back to where it starts.
    for now, path in enumerate(extrapolate(data[1:], -dt), 1):
        lesson = lessons[now] if lessons else None
        beliefs.append(advance(model, beliefs[-1], path, priors[now], dt, None, euler, lesson))
    beliefs[-1] = beliefs[-1]._replace(memory=studied.memory, since=0.0)
    return FlowRun(model, beliefs, data, priors, dt, samples)


def first_belief(
    model: ContinuousModel, start: FlowBelief | None, action: ArrayLike = ()
) -> FlowBelief:
    """The belief that a run starts from. One that starts afresh is a new episode in the trace."""
    if start is None:
        begin_run()
        return initial_belief(model, action)
    require_belief_of(model, start)
    return start


def prior_series(model: ContinuousModel, eta: ArrayLike | None, steps: int) -> Array:
    """The prior mean of the top causes at each step, at rest: `[time, *batch, cause, order]`."""
    if eta is None:
        return at_rest(np.broadcast_to(model.eta, (steps, *model.eta.shape)), model.orders)
    means = series("eta", eta, model.batch, model.size("eta"))
    if len(means) != steps:
        raise ValueError(f"eta has {len(means)} steps, but the run has {steps}")
    return at_rest(means, model.orders)
