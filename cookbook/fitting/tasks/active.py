"""What the built-in active inference models share: how expected free energy becomes a choice."""

import numpy as np

from cookbook.engine.discrete.policies import policy_scores
from cookbook.engine.probability import Array, log_softmax, softmax
from cookbook.engine.trace import emit
from cookbook.fitting.candidate import Candidate, Moment, Parameter, Values, weighted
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
        return log_softmax(policy_scores(_G(weights, terms), log_E=_log_E(weights, terms)))

    def explain_choice(self, moment: Moment, equation: str, gain: str) -> None:
        """Trace G as this `equation`, in which information gain has the name `gain`."""
        values, terms, named = moment.values, moment.terms, moment.by_option
        G, log_E = _G(values, terms), _log_E(values, terms)
        parts = {"pragmatic_value": named(values["precision"] * terms["pragmatic_value"])}
        if INFORMATION.name in values:
            parts[gain] = named(values[INFORMATION.name] * terms["information_gain"])
        emit(equation, G=named(G), **parts)
        posterior = np.exp(self.choose(values, terms))
        emit("habits", E=named(softmax(log_E)), G=named(G), posterior=named(posterior))


def _G(weights: Values, terms: Values) -> Array:
    G = -weights["precision"] * terms["pragmatic_value"]
    if INFORMATION.name in weights:
        G -= weights[INFORMATION.name] * terms["information_gain"]
    return G


def _log_E(weights: Values, terms: Values) -> Array:
    habits = {name: weights[name] for name in ("repetition", "hint_bias") if name in weights}
    return weighted(habits, terms)
