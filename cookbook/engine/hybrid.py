"""Hybrid models: each discrete outcome names a point in a continuous space (8.8).

Predictions go down as the average of those points. Evidence for each comes back up by model
reduction (B.40), so the continuous level runs once, however many outcomes there are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.bayes import bayes_rule
from cookbook.engine.checks import as_distribution
from cookbook.engine.continuous import FilterRun, FlowRun, energy
from cookbook.engine.continuous._reading import per_component
from cookbook.engine.continuous.generalised import at_rest, flatten
from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.reduction import reduce_gaussian
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit


def mean_target(outcomes: ArrayLike, targets: ArrayLike) -> Array:
    """The prior mean that a belief `outcomes[..., k]` sets, given `targets[k, cause]` (8.8)."""
    outcomes = as_distribution("the belief about the outcomes", outcomes)
    targets = _targets(targets)
    if outcomes.shape[-1] != len(targets):
        raise ValueError(f"there are {outcomes.shape[-1]} outcomes, but {len(targets)} targets")
    eta = outcomes @ targets
    emit("hybrid-prior", outcomes=outcomes, targets=targets, eta=eta)
    return eta


def target_evidence(run: FilterRun | FlowRun, targets: ArrayLike) -> Array:
    """How well each of `targets[k, cause]` explains the last moment of a run (B.40).

    Returns:
        `[*batch, k]`: the log evidence with that target as the prior mean of the top causes, less
        the log evidence under the mean that the run used. It is exact for a linear model, whether
        or not its beliefs have settled.
    """
    model = run.model
    top = f"v{len(model.levels)}"
    targets = _targets(targets, model.size(top))
    if isinstance(run, FilterRun) and model.orders > 1:
        raise ValueError('with several orders, target_evidence needs a run of scheme="flow"')
    own = model.flat(model.rows(top))
    # The top causes are the last of the beliefs, and the last of the errors.
    size = own.stop - own.start
    if isinstance(run, FlowRun):
        mode, whole = run.mode, run.inverse_curvature
    else:
        mode, whole = run.mean(top), run.posterior_covariance
    covariance = whole[-1][..., None, -size:, -size:]
    precision = energy.error_precision(model, run.last.parameters)[..., None, own, own]
    mean, eta = mode[-1][..., None, -size:], flatten(run.motion("eta")[-1])[..., None, :]
    return reduce_gaussian(
        posterior=Gaussian(mean, np.linalg.inv(covariance)),
        prior=Gaussian(eta, precision),
        reduced_prior=Gaussian(flatten(at_rest(targets, model.orders)), precision),
    ).log_evidence_change


class Recognition(NamedTuple):
    """Which target gave rise to some sensations.

    Attributes:
        belief: The posterior over the targets, `[..., k]`.
        F: The free energy, without the Gaussian's normalising constant, as in 4.19.
    """

    belief: Array
    F: Array


def recognise(y: ArrayLike, targets: ArrayLike, precision: ArrayLike) -> Recognition:
    """Bayes' rule over equally likely targets that are sensed directly, through Gaussian noise.

    Args:
        y: The sensations, `[..., channel]`.
        targets: What each outcome would feel like, `[k, channel]`.
        precision: Of the noise: one number, or `[..., channel]`. At 0 a channel is ignored.
    """
    y = np.atleast_1d(checks.finite("y", y))
    targets = _targets(targets, y.shape[-1])
    precision = per_component("precision", precision, y.shape[:-1], y.shape[-1])
    if precision.min() < 0:
        raise ValueError(f"precision cannot be below 0, but has {precision.min():g}")
    # The square is expanded, so that no array needs an axis for both targets and channels.
    # Measuring from the targets' centre keeps the digits that this would otherwise lose.
    centre = targets.mean(axis=0)
    y, targets = y - centre, targets - centre
    weighted = precision * y
    squares = np.vecdot(weighted, y)[..., None] + np.dot(precision, (targets**2).T)
    log_likelihood = np.dot(weighted, targets.T) - squares / 2
    log_belief, log_evidence = bayes_rule(-np.log(len(targets)), log_likelihood)
    belief = np.exp(log_belief)
    emit("bayes", posterior=belief)
    return Recognition(belief, -log_evidence)


def _targets(targets: ArrayLike, causes: int | None = None) -> Array:
    points = checks.finite("targets", targets)
    if points.ndim != 2 or not points.size or causes not in (None, points.shape[1]):
        raise ValueError(
            f"targets has shape {points.shape}, but needs (outcome, {causes or 'cause'})"
        )
    return points
