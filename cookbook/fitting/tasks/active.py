"""What the built-in active inference models share: how expected free energy becomes a choice."""

import numpy as np

from cookbook.engine.discrete.policies import policy_scores
from cookbook.engine.probability import Array, log_softmax
from cookbook.fitting.candidate import Candidate, Parameter, Values, weighted
from cookbook.fitting.tasks.task import REPETITION

# A win is one nat better than a loss, and a hint lies half way. A stronger preference would do
# just what a higher precision does, so only the precision is fitted.
LOG_C = np.array([-0.5, 0.5, 0.0, 0.0])
PRECISION = Parameter("precision", "how much the chance of a win matters", mean=1.4, scale="log")
INFORMATION = Parameter("information_weight", "how much learning matters", mean=1.5, scale="log")


def named(curious: bool) -> tuple[str, str]:
    """The name and title of active inference, or of the same with no wish to learn."""
    if curious:
        return "active-inference", "active inference"
    return "active-inference-no-information-gain", "active inference without information gain"


class ActiveInference(Candidate):
    """σ(ln E - G), where G is minus the weighted pragmatic value and information gain.

    The habit E favours the last choice. Subclasses supply beliefs, and the terms of G.
    """

    choosing: tuple[Parameter, ...] = (PRECISION, REPETITION)

    def choose(self, weights: Values, terms: Values) -> Array:
        habits = {name: weights[name] for name in ("repetition", "hint_bias") if name in weights}
        G = -weights["precision"] * terms["pragmatic_value"]
        if INFORMATION.name in weights:
            G -= weights[INFORMATION.name] * terms["information_gain"]
        return log_softmax(policy_scores(G, log_E=weighted(habits, terms)))
