"""99% intervals for a mean, for a proportion, and for the difference between two of either."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.probability import Array

Z = 2.5758293035489004  # 99% of a normal distribution lies within this many deviations


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def interval(sample: Array) -> Interval:
    """Wilson's interval for a sample of booleans; otherwise the normal one for its mean."""
    n, mean = len(sample), float(sample.mean())
    if sample.dtype != bool:
        reach = Z * float(sample.std(ddof=1)) / n**0.5
        return Interval(mean, mean - reach, mean + reach)
    centre = (n * mean + Z**2 / 2) / (n + Z**2)
    reach = Z * (n * mean * (1 - mean) + Z**2 / 4) ** 0.5 / (n + Z**2)
    return Interval(mean, max(centre - reach, 0.0), min(centre + reach, 1.0))


def difference(a: Interval, b: Interval) -> Interval:
    """a - b, for independent samples: Welch's interval for means, Newcombe's for proportions."""
    gap = a.estimate - b.estimate
    below = np.hypot(a.estimate - a.low, b.high - b.estimate)
    above = np.hypot(a.high - a.estimate, b.estimate - b.low)
    return Interval(gap, gap - float(below), gap + float(above))
