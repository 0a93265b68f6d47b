"""Repeated choices: bandits whose odds must be learned, and a reversal task with a hidden context.

Each step is one choice, and its outcome is the next observation.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import number, parameter, whole_number
from cookbook.engine.discrete.model import Model
from cookbook.engine.probability import Array
from cookbook.worlds.world import Change, World

RESULTS = "nothing", "win", "loss"
SIDES = "left", "right"


def _choosing(options: Sequence[str]) -> tuple[Array, Array]:
    """B and D for a factor that starts at rest and then holds the last choice."""
    choice = np.eye(len(options) + 1)
    return np.repeat(choice[:, None, 1:], len(choice), axis=1), choice[0]


def _bandit(arms: int, **arrays: Any) -> Model:
    names = [f"arm {i + 1}" for i in range(arms)]
    B, D = _choosing(names)
    arrays |= {"states": {"choice": ["start", *names]}, "actions": {"choice": names}}
    return Model(B=[B], D=[D], outcomes={"result": RESULTS}, **arrays)


def _results(wins: ArrayLike, losses: ArrayLike) -> Array:
    """`[result, choice]`, where the start always yields nothing."""
    return np.column_stack([[1, 0, 0], [np.zeros_like(wins), wins, losses]])


def _odds(probabilities: ArrayLike) -> Array:
    p = parameter("each arm's chance of a win", probabilities, 0, 1)
    if p.size < 2:
        raise ValueError("a bandit needs a chance of a win for each of two or more arms")
    return _results(p, 1 - p)


def bandit_model(arms: int = 2, counts: ArrayLike = (1.0, 1.0), preference: float = 2.0) -> Model:
    """A gambler who learns each arm's odds.

    Args:
        arms: The number of arms.
        counts: Prior counts of wins and losses: one pair, or a pair for each arm.
        preference: The log-preference for a win over a loss.
    """
    arms, pairs = whole_number("arms", arms, 2), np.asarray(counts, dtype=float)
    if pairs.shape not in ((2,), (arms, 2)):
        raise ValueError(f"counts has shape {pairs.shape}, but needs (2,) or {(arms, 2)}")
    wins, losses = np.broadcast_to(pairs, (arms, 2)).T
    return _bandit(arms, a=[_results(wins, losses)], log_C=[[0, preference, 0]])


def bandit_world(
    probabilities: ArrayLike = (0.8, 0.2), changes: Mapping[int, ArrayLike] | None = None
) -> World:
    """Arms that pay with these probabilities. `changes` maps a step to the odds from then on."""
    A = _odds(probabilities)
    schedule = [Change(step, A=[_odds(later)]) for step, later in (changes or {}).items()]
    return World(_bandit(A.shape[1] - 1, A=[A]), changes=schedule)


def reversal_model(
    reward_probability: float = 0.8,
    volatility: float = 0.05,
    hint_reliability: float | None = None,
    preference: float = 2.0,
) -> Model:
    """A chooser who knows the odds, but must infer which side is the better one now.

    Args:
        reward_probability: The chance of a win on the better side, and of a loss on the other.
        volatility: The chance that the sides swap at each step.
        hint_reliability: If given, a third action asks for a hint, which is right this often.
        preference: The log-preference for a win, and against a loss.
    """
    paid = number("reward_probability", reward_probability, 0, 1)
    swap = number("volatility", volatility, 0, 1)
    options = SIDES if hint_reliability is None else (*SIDES, "hint")
    results = RESULTS if hint_reliability is None else (*RESULTS, "hint left", "hint right")
    A = np.zeros((len(results), len(options) + 1, 2))
    A[0, 0] = 1
    A[1:3, 1], A[1:3, 2] = _agreeing(paid), _agreeing(1 - paid)
    if hint_reliability is not None:
        A[3:, 3] = _agreeing(number("hint_reliability", hint_reliability, 0, 1))
    B, D = _choosing(options)
    return Model(
        A=[A],
        B=[B, _agreeing(1 - swap)],
        log_C=[[0, preference, -preference, 0, 0][: len(results)]],
        D=[D, [0.5, 0.5]],
        states={"choice": ("start", *options), "better side": SIDES},
        outcomes={"result": results},
        actions={"choice": options},
    )


def _agreeing(p: float) -> Array:
    return np.array([[p, 1 - p], [1 - p, p]])


def reversal_world(
    reward_probability: float = 0.8,
    volatility: float = 0.0,
    hint_reliability: float | None = None,
    reversals: Sequence[int] = (),
) -> World:
    """The task itself. The left starts as the better side.

    The sides swap by chance at each step (`volatility`), or at the steps listed in `reversals`.
    """
    if volatility and len(reversals):
        raise ValueError("give volatility or reversals, not both")
    process = reversal_model(reward_probability, volatility, hint_reliability)
    swaps = [Change(at, state={"better side": n % 2}) for n, at in enumerate(sorted(reversals), 1)]
    return World(process, start={"better side": "left"}, changes=swaps)
