"""Digamma and log-gamma for positive numbers, since SciPy does not run in the page.

Each moves its argument up by a recurrence to where an asymptotic series is exact to rounding.
"""

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array

_SHIFT = 10
_STEPS = np.arange(float(_SHIFT))
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)  # B2, B4, ...
_DIGAMMA_SERIES = [b / (2 * n) for n, b in enumerate(_BERNOULLI, 1)][::-1]
_STIRLING_SERIES = [b / (2 * n * (2 * n - 1)) for n, b in enumerate(_BERNOULLI, 1)][::-1]


def _positive(x: ArrayLike, name: str) -> Array:
    x = np.asarray(x, dtype=float)
    if not (x > 0).all():
        raise ValueError(f"{name} needs positive numbers, but got {x[~(x > 0)].flat[0]}")
    return x


def digamma(x: ArrayLike) -> Array:
    """ψ(x), the derivative of ln Γ(x), for x > 0."""
    x = _positive(x, "digamma")
    y = x + _SHIFT
    r = (1 / y) ** 2
    series = np.log(y) - 0.5 / y - r * np.polyval(_DIGAMMA_SERIES, r)
    return series - (1 / np.add.outer(_STEPS, x)).sum(axis=0)


def log_gamma(x: ArrayLike) -> Array:
    """ln Γ(x), for x > 0."""
    x = _positive(x, "log_gamma")
    y = x + _SHIFT
    stirling = (y - 0.5) * np.log(y) - y + 0.5 * np.log(2 * np.pi)
    series = stirling + np.polyval(_STIRLING_SERIES, (1 / y) ** 2) / y
    return series - np.log(np.add.outer(_STEPS, x)).sum(axis=0)


def log_beta(counts: ArrayLike, axis: int = -1) -> Array:
    """ln B(a) = Σ ln Γ(aᵢ) - ln Γ(Σ aᵢ), a Dirichlet's log normaliser.

    A count of zero marks an outcome that the distribution leaves out.
    """
    counts = np.asarray(counts, dtype=float)
    each = np.where(counts == 0, 0.0, log_gamma(np.where(counts == 0, 1.0, counts)))
    return each.sum(axis=axis) - log_gamma(counts.sum(axis=axis))
