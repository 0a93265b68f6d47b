"""Where the gradient flow gets the gradients that it learns from.

The free energy of one moment cannot supply them. It does not know that a state was shaped by the
noise that went before, and so it would learn that nothing decays. Each sample's gradient is taken
by the filter, which does know.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter import Samples, absorb, begin
from cookbook.engine.continuous._flow.belief import FlowBelief
from cookbook.engine.continuous.integrate import local_linearisation
from cookbook.engine.continuous.learning import parameter_flow
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import untraced


class Lesson(NamedTuple):
    """The posterior mean and covariance of the learnt quantities, given the samples so far."""

    mean: Array
    covariance: Array


def study(
    model: ContinuousModel, belief: FlowBelief, y: Array, eta: Array, dt: float
) -> tuple[FlowBelief, list[Lesson]]:
    """The lesson at each of some plain samples, the first of which is at the belief's moment."""
    memory, parts = belief.memory, []
    samples = Samples(y, np.append(belief.since, np.full(len(y) - 1, dt)), eta)
    if memory is None:
        memory = begin(model, samples, dt)
    elif memory.latest and not belief.since:
        parts, samples = [memory.latest], samples.cut(1)
    if len(samples.y):
        with untraced():
            memory, estimates = absorb(memory, samples)
        parts.append(estimates)
    n = len(model.gains)
    lessons = [
        Lesson(mean[..., :n], doubt[..., :n, :n])
        for part in parts
        for mean, doubt in zip(part.unknowns, part.doubt, strict=True)
    ]
    return belief._replace(memory=memory, since=0.0), lessons


def learn(
    model: ContinuousModel, estimate: Array, lesson: Lesson, dt: float
) -> tuple[Array, Array]:
    """The estimate after following box 8.2 for `dt`, and the α that it followed."""
    prior = model.prior_mean, model.prior_precision
    curvature = np.linalg.inv(lesson.covariance)
    # The gradient of the whole posterior at the estimate, less the prior's part, is the samples'.
    alpha = np.matvec(curvature, estimate - lesson.mean) - prior[1] * (estimate - prior[0])
    flow = parameter_flow(estimate, alpha, *prior)
    return estimate + local_linearisation(-curvature, flow, dt), alpha
