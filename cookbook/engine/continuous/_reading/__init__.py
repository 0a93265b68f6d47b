"""Read what a user gives: arrays of the right shape, and functions with their Jacobians."""

from cookbook.engine.continuous._reading.maps import Function, Map, differentiate
from cookbook.engine.continuous._reading.shapes import (
    DIVERGED,
    Shape,
    at_step,
    per_component,
    series,
    shaped,
    vector,
)

__all__ = [
    "DIVERGED",
    "Function",
    "Map",
    "Shape",
    "at_step",
    "differentiate",
    "per_component",
    "series",
    "shaped",
    "vector",
]
