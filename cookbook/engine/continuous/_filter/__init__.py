"""The machinery of the filter that carries a full belief from sample to sample.

`system` makes one state-space model of a hierarchy and its noises, and `sweep` filters samples with
it. `anchoring` infers the `unknowns` from such passes. `absorb` is the way in.
"""

from cookbook.engine.continuous._filter.belief import (
    Estimates,
    FilterBelief,
    absorb,
    begin,
    hand_over,
    replay,
)
from cookbook.engine.continuous._filter.smoothing import smooth
from cookbook.engine.continuous._filter.sweep import Samples

__all__ = [
    "Estimates",
    "FilterBelief",
    "Samples",
    "absorb",
    "begin",
    "hand_over",
    "replay",
    "smooth",
]
