"""What a tip believes and chooses, for a batch of tips. Nothing here can see the world.

The hidden state x is an arrow that points to the tip's resource, and is longer where there is more
to gain. A tip that heads along u reads y = u·x + noise: how much better it is ahead than behind.

Arrays start with the tip, but lie in memory with the tip changing fastest, which is what each `.T`
is for. NumPy's inner loops then run over hundreds of tips, and not over x and y.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cookbook.engine import probing
from cookbook.engine.probability import Array, softmax
from cookbook.engine.probing import ProbeBelief

SENSORY_PRECISION = 40.0
WANTED = 2.0  # the preferred reading: more than the world gives, so that more is always better
DRIFT = 0.05  # the variance that a step adds to a belief, at a precision of 1
CONTEXT_SHARE = 0.08  # how much of a prior's mean comes from the trunk
POLICY_PRECISION = 6.0
PREFERENCE_UNIT = 0.22  # the precision of P(y|C) when the dial reads 1
OPTIONS = np.linspace(-3.0, 3.0, 11)  # the headings on offer, in standard deviations of the habit
_LOG_HABIT = -0.5 * OPTIONS**2
_IDENTITY = np.eye(2)

LIMITS = {"precision": (0.25, 4.0), "preference": (0.1, 5.0), "curiosity": (0.0, 1.0)}


@dataclass(frozen=True)
class Dials:
    """The reader's settings.

    Attributes:
        precision: Of what a parent predicts: where the resource lies, and which way to head.
        preference: How sharply a tip prefers high readings.
        curiosity: The weight w in G = -2w information gain - 2(1 - w) pragmatic value. The book's
            G has no weight, which is w = 0.5.
    """

    precision: float = 1.0
    preference: float = 1.0
    curiosity: float = 0.5

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}")


class Plan(NamedTuple):
    """Each field is [tip, option]. The two values are weighted, so that G is minus their sum."""

    headings: Array
    information_gain: Array
    pragmatic_value: Array
    G: Array
    probability: Array


def direction(heading: Array) -> Array:
    """The unit vector of a heading, in radians anticlockwise from the right."""
    return np.array([np.cos(heading.T), np.sin(heading.T)]).T


def inherit(parent: ProbeBelief, context: Array, precision: float) -> ProbeBelief:
    """A tip's prior: its parent's posterior, drawn towards the trunk's view and less certain."""
    kept = 1 - CONTEXT_SHARE
    return ProbeBelief(
        kept * parent.mean + CONTEXT_SHARE * context,
        kept**2 * parent.covariance + DRIFT / precision * _IDENTITY,
    )


def plan(prior: ProbeBelief, habit: Array, leeway: Array, dials: Dials) -> Plan:
    """Score headings by σ(ln E - γG), where the habit E is a Gaussian `leeway` wide."""
    headings = (habit + leeway * OPTIONS[:, None]).T
    value = probing.probe_value(
        ProbeBelief(prior.mean[:, None], prior.covariance[:, None]),
        direction(headings),
        SENSORY_PRECISION,
        WANTED,
        PREFERENCE_UNIT * dials.preference,
    )
    epistemic = 2 * dials.curiosity * value.information_gain
    pragmatic = 2 * (1 - dials.curiosity) * value.pragmatic_value
    G = -epistemic - pragmatic
    return Plan(headings, epistemic, pragmatic, G, softmax(_LOG_HABIT - POLICY_PRECISION * G))


def choose(options: Plan, chance: Array) -> Array:
    """Sample a heading, given a uniform number for each tip.

    Each option stands for the fan of headings nearest to it, so that the choice moves smoothly
    with the dials.
    """
    probability, headings = options.probability, options.headings
    before = probability.cumsum(axis=1) - probability
    share = (chance[:, None] - before) / np.maximum(probability, 1e-300)
    passed = np.minimum(np.maximum(share, 0.0), 1.0).sum(axis=1)
    return headings[:, 0] + (passed - 0.5) * (headings[:, 1] - headings[:, 0])


def weighted_error(prior: ProbeBelief, u: Array, reading: Array) -> Array:
    """½Πε², where Π is the precision of the reading that the prior predicted."""
    expected, variance = probing.predict(prior, u)
    return 0.5 * (reading - expected) ** 2 / (variance + 1 / SENSORY_PRECISION)


def perceive(prior: ProbeBelief, u: Array, reading: Array) -> ProbeBelief:
    """The belief that minimises F."""
    return probing.update(prior, u, reading, SENSORY_PRECISION)
