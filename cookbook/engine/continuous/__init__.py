"""Active inference in continuous time (sections 4.5 and 8.2 to 8.4).

A generalised array is `[..., component, order]`: a value, its velocity, its acceleration and so on
lie along the last axis. Leading axes are time and a model's batch.
"""

from cookbook.engine.continuous.filtering import Belief, initial_belief, step
from cookbook.engine.continuous.model import ContinuousModel, Level
from cookbook.engine.continuous.run import Run, track, track_motion

__all__ = [
    "Belief",
    "ContinuousModel",
    "Level",
    "Run",
    "initial_belief",
    "step",
    "track",
    "track_motion",
]
