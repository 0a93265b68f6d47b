"""Perception and action as one gradient flow on free energy (4.20, 4.22)."""

import numpy as np

from cookbook.engine.probability import Array


def belief_flow(
    motion: Array, slope: Array, weighted_errors: Array, rate: float | Array = 1.0
) -> Array:
    """D μ̃ - ∇F (4.20), from the motion D μ̃, the slope ∂ε̃/∂μ̃ and Π̃ ε̃."""
    return motion - rate * np.vecmat(weighted_errors, slope)


def reflex(sensitivity: Array, weighted_errors: Array) -> Array:
    """u̇ = -(∂ỹ/∂u)ᵀ Π̃ ε̃ (4.22), from the sensory errors alone."""
    return -np.vecmat(weighted_errors, sensitivity)
