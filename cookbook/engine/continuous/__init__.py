"""Active inference in continuous time (sections 4.5 and 8.2 to 8.4).

A generalised array is `[..., component, order]`: a value, its velocity, its acceleration and so on
lie along the last axis. Leading axes are time and a model's batch.
"""

from cookbook.engine.continuous._filter import FilterBelief
from cookbook.engine.continuous._flow import FlowBelief, FlowRun, initial_belief
from cookbook.engine.continuous.descent import reflex
from cookbook.engine.continuous.filtering import Belief, step
from cookbook.engine.continuous.flows import (
    lorenz,
    lorenz_jacobian,
    lotka_volterra,
    point_attractor,
    spring,
)
from cookbook.engine.continuous.generalised import embed, generalised_precision, taylor
from cookbook.engine.continuous.kalman import discretise, kalman_filter
from cookbook.engine.continuous.level import Level
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.continuous.results import ContinuousRun, FilterRun
from cookbook.engine.continuous.run import Run, track, track_motion

__all__ = [
    "Belief",
    "ContinuousModel",
    "ContinuousRun",
    "FilterBelief",
    "FilterRun",
    "FlowBelief",
    "FlowRun",
    "Level",
    "Run",
    "discretise",
    "embed",
    "generalised_precision",
    "initial_belief",
    "kalman_filter",
    "lorenz",
    "lorenz_jacobian",
    "lotka_volterra",
    "point_attractor",
    "reflex",
    "spring",
    "step",
    "taylor",
    "track",
    "track_motion",
]
