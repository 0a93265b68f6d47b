"""How unsure the filter is of the states before it has seen anything."""

import numpy as np

from cookbook.engine.continuous._filter.sweep import Samples
from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous._filter.unknowns import Unknowns
from cookbook.engine.probability import Array


def first_covariance(unknowns: Unknowns, samples: Samples) -> Array:
    """The covariance of every level's states: from its `x_precision`, or else vague."""
    model, system = unknowns.model, System(unknowns, unknowns.mean, unknowns.mean)
    covariance = np.zeros((*model.batch, system.states.stop, system.states.stop))
    if len(model.first_precision) < sum(name.startswith("x") for name in model.noises):
        sd = _vague(system, samples, unknowns.gap)
        covariance += sd[..., None] ** 2 * np.eye(sd.shape[-1])
    for name, precision in model.first_precision.items():
        covariance[..., system.places[name], system.places[name]] = np.linalg.inv(precision)
    return covariance


def _vague(system: System, samples: Samples, gap: float) -> Array:
    """An SD for each state that covers 1, the first guess, and the first sample's distance from it.

    A state that changes fast for its size, as a velocity does in a long unit of time, gets more.
    """
    x = system.states
    z = system.first(np.zeros(()), samples.eta[0])[0]
    earliest = np.take_along_axis(samples.y, np.isnan(samples.y).argmin(axis=0)[None], axis=0)[0]
    (predicted, slope), jacobian = system.sense(z), system.flow(z)[1][..., x, x]
    miss = np.matvec(np.linalg.pinv(slope[..., x]), np.nan_to_num(earliest - predicted))
    size = np.maximum(np.abs(miss), np.abs(z[..., x])).max(axis=-1, keepdims=True, initial=1.0)
    pace = np.abs(np.linalg.eigvals(jacobian)).max(axis=-1, keepdims=True, initial=0.01 / gap)
    return size * np.maximum(np.abs(jacobian).max(axis=-1) / pace, 1)
