"""Expected free energy: its terms, and how they add up (2.6, 4.9, 4.10, 7.4, 7.8, 7.11)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.probability import Array, entropy, expectation

_TINY = np.array(1e-300)

DEFAULT_TERMS = {
    "information_gain": 1.0,
    "pragmatic_value": 1.0,
    "novelty": 1.0,
    "state_value": 1.0,
}


class Terms(NamedTuple):
    """The terms of G. The first four split it in two ways; the rest are 0 unless a model has them.

    Attributes:
        risk: The divergence of predicted from preferred outcomes.
        ambiguity: The expected entropy of outcomes, given the state.
        information_gain: What the outcomes are expected to reveal about the state.
        pragmatic_value: The expected log-preference of the outcomes.
        novelty: What they are expected to teach about the parameters.
        state_value: The expected log-preference of the states.
        state_risk: The divergence of predicted from preferred states.
    """

    risk: Array
    ambiguity: Array
    information_gain: Array
    pragmatic_value: Array
    novelty: Any = 0.0
    state_value: Any = 0.0
    state_risk: Any = 0.0

    @property
    def G(self) -> Array:
        """Expected free energy. Lower is better."""
        return total(self, DEFAULT_TERMS)


def information_gain(outcome_entropy: Array, ambiguity: Array) -> Array:
    """Uncertainty about the outcome, less the part that knowing the state would leave (7.8)."""
    return outcome_entropy - ambiguity


def split(
    outcome_entropy: Array,
    ambiguity: Array,
    pragmatic_value: Array,
    novelty: Any = 0.0,
    state_value: Any = 0.0,
    state_entropy: Any = 0.0,
) -> Terms:
    """Both splits of G, from the quantities that they share (2.6, 4.9)."""
    return Terms(
        risk=-outcome_entropy - pragmatic_value,
        ambiguity=ambiguity,
        information_gain=information_gain(outcome_entropy, ambiguity),
        pragmatic_value=pragmatic_value,
        novelty=novelty,
        state_value=state_value,
        state_risk=0.0 - state_entropy - state_value,
    )


def total(terms: Terms, weights: Mapping[str, Any]) -> Array:
    """G as costs minus values (7.4, 7.11), each term with its weight. One left out counts for 0."""
    costs = ("risk", "ambiguity", "state_risk")
    G: Any = 0.0
    for name, weight in weights.items():
        term = weight * getattr(terms, name)
        G = G + term if name in costs else G - term
    return G


def negative_entropy(predicted: Array) -> Array:
    """o · ln o, the one term of 4.10 that is not linear in the belief. 0 ln 0 is 0."""
    logs = predicted + _TINY  # which changes no sum, since it is only felt where o is 0
    return np.vecdot(predicted, np.log(logs, logs))


def expected_free_energy(A: ArrayLike, log_C: ArrayLike, states: ArrayLike) -> Terms:
    """The terms of G for one step and one modality (4.10), on plain arrays. Leading axes broadcast.

    Args:
        A: The likelihood, `[..., outcome, state]`.
        log_C: Normalised log-preferences, `[..., outcome]`.
        states: The predicted belief, `[..., state]`.
    """
    A, states = np.asarray(A, dtype=float), np.asarray(states, dtype=float)
    outcomes = np.einsum("...os,...s->...o", A, states)
    ambiguity = np.vecdot(entropy(A, axis=-2), states)
    return split(-negative_entropy(outcomes), ambiguity, expectation(outcomes, log_C))
