"""Expected free energy: its terms, and how they add up (2.6, 4.9, 4.10, 7.4, 7.8, 7.11, B.30)."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.discrete._joint import dot, matvec
from cookbook.engine.probability import Array, entropy, expectation

_TINY = np.array(1e-300)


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
        return total(self)


def expected_free_energy(
    A: ArrayLike, log_C: ArrayLike, states: ArrayLike, H: Array | None = None
) -> Terms:
    """The terms of G for one step (4.10), on plain arrays. Leading axes broadcast.

    Args:
        A: The likelihood, `[..., outcome, state]`. Several modalities may lie one above another.
        log_C: Normalised log-preferences, `[..., outcome]`.
        states: The predicted belief, `[..., state]`.
        H: The entropy of each column of `A`, if it has already been worked out.
    """
    A, log_C, states = np.asarray(A, float), np.asarray(log_C), np.asarray(states, float)
    H = entropy(A, axis=-2) if H is None else H
    outcomes = matvec(A, states)  # o = A s
    certainty = negative_entropy(outcomes)  # o · ln o
    ambiguity = dot(H, states)  # H · s
    value = pragmatic_value(outcomes, log_C)  # o · ln C
    risk = certainty - value  # o · (ln o - ln C)
    return Terms(risk, ambiguity, information_gain(-certainty, ambiguity), value)


def negative_entropy(outcomes: Array) -> Array:
    """o · ln o: how easy the outcome is to predict."""
    logs = outcomes + _TINY  # which makes 0 ln 0 = 0, and is too small to change any other term
    return np.vecdot(outcomes, np.log(logs, logs))


def pragmatic_value(outcomes: Array, log_C: Array) -> Array:
    """o · ln C: the expected log-preference. A forbidden outcome counts only if it can happen."""
    forbids = log_C.item(log_C.argmin()) == -np.inf
    return expectation(outcomes, log_C) if forbids else dot(outcomes, log_C)


def information_gain(uncertainty: Array, ambiguity: Array) -> Array:
    """Uncertainty about the outcome, less the part that knowing the state would leave (7.8)."""
    return uncertainty - ambiguity


def total(terms: Terms, weights: Mapping[str, Any] | None = None) -> Array:
    """G as minus the values (7.4, 7.11), or as any chosen terms, each with its weight."""
    if weights is None:
        others = terms.novelty + terms.state_value
        return 0.0 - others - terms.information_gain - terms.pragmatic_value
    G: Any = 0.0
    for name, weight in weights.items():
        term = weight * getattr(terms, name)
        G = G + term if name in ("risk", "ambiguity", "state_risk") else G - term
    return G


def sum_over_steps(steps: Sequence[Array]) -> Array:
    """The G of each policy: the sum of the G of its steps (B.30).

    Policies that begin alike share their first steps, so each step is scored only once. With two
    actions, `steps[0]` has the scores of the first actions 0 and 1, `steps[1]` has those of the
    second step after 00, 01, 10 and 11, and so on.
    """
    G = steps[0]
    for step in steps[1:]:
        G = G.repeat(len(step) // len(G), axis=0)  # once for each way of going on
        G += step
    return G
