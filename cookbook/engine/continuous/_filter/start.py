"""What the filter believes about the states before it has seen anything."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.sweep import Samples
from cookbook.engine.continuous._filter.system import System
from cookbook.engine.continuous._filter.unknowns import Unknowns
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array


class First(NamedTuple):
    """The mean and covariance of every level's states, and eta, at the first sample."""

    mean: Array
    covariance: Array
    eta: Array


def state_rows(model: ContinuousModel) -> Array:
    """Where the states lie among the beliefs."""
    every = np.arange(model.start.shape[-1])
    return np.concatenate([every[model.hidden_rows(n)] for n in model.blocks if n[0] == "x"])


def first_states(unknowns: Unknowns, samples: Samples) -> First:
    """Each level's `x`, with its `x_precision`, or else vague."""
    model, system = unknowns.model, System(unknowns, unknowns.mean, unknowns.mean)
    mean = model.start[..., state_rows(model)]
    covariance = np.zeros((*mean.shape, mean.shape[-1]))
    if len(model.first_precision) < sum(name.startswith("x") for name in model.noises):
        z = system.first(mean, covariance, samples.eta[0])[0]
        covariance += _vague(system, z, samples, unknowns.gap)[..., None] ** 2 * np.eye(
            mean.shape[-1]
        )
    for name, precision in model.first_precision.items():
        covariance[..., system.places[name], system.places[name]] = np.linalg.inv(precision)
    return First(mean, covariance, samples.eta[0])


def _vague(system: System, z: Array, samples: Samples, gap: float) -> Array:
    """An SD for each state that covers 1, the first guess, and the first sample's distance from it.

    A state that changes fast for its size, as a velocity does in a long unit of time, gets more.
    """
    x = system.states
    earliest = np.take_along_axis(samples.y, np.isnan(samples.y).argmin(axis=0)[None], axis=0)[0]
    (predicted, slope), jacobian = system.sense(z), system.flow(z)[1][..., x, x]
    back = np.linalg.pinv(slope[..., x])
    miss = np.matvec(back, np.nan_to_num(earliest - predicted))
    # Where the states are tiny, as in tesla, an SD of 1 would drown the sensors in rounding error.
    blur = np.sqrt(np.vecdot(back @ system.sensor_noise, back).max(axis=-1, keepdims=True))
    least = np.where(blur > 0, np.minimum(1e5 * blur, 1), 1)
    size = np.maximum(np.abs(miss), np.abs(z[..., x])).max(axis=-1, keepdims=True)
    size = np.maximum(size, least)
    pace = np.abs(np.linalg.eigvals(jacobian)).max(axis=-1, keepdims=True, initial=0.01 / gap)
    return size * np.maximum(np.abs(jacobian).max(axis=-1) / pace, 1)
