"""Read what a user gives: arrays of the right shape, and functions with their Jacobians."""

from cookbook.engine.continuous._reading.maps import Function, Map, differentiate
from cookbook.engine.continuous._reading.shapes import (
    DIVERGED,
    Shape,
    at_step,
    diagonal_precision,
    per_component,
    precision_matrix,
    series,
    shaped,
    slices,
    vector,
)

__all__ = [
    "DIVERGED",
    "Function",
    "Map",
    "Shape",
    "at_step",
    "diagonal_precision",
    "differentiate",
    "per_component",
    "precision_matrix",
    "series",
    "shaped",
    "slices",
    "vector",
]
