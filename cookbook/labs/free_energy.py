"""Free energy by hand: every intermediate number of 2.5, for a bang in the night."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine import bayes, checks
from cookbook.engine.plain import plain
from cookbook.engine.probability import Array, expectation, kl_divergence, log, normalise

PRIOR = (0.8, 0.12, 0.07, 0.01)  # nothing is up, the cat, a car backfiring, a burglar
LIKELIHOOD = (0.01, 0.5, 0.6, 0.9)
DECIMALS = 2  # as the page shows F. The bottom is found when F reads the same as the floor.
_RATE = 0.15
_LIFT = 1e-4
_SHARES = np.linspace(0, 1, 101)


def opening() -> dict[str, Any]:
    """The first picture: a belief that has not moved from the prior."""
    settings = {"q": PRIOR, "prior": PRIOR, "likelihood": LIKELIHOOD}
    return {"settings": settings, "working": work(PRIOR, PRIOR, LIKELIHOOD)}


def work(
    q: Sequence[float], prior: Sequence[float], likelihood: Sequence[float], held: int = 0
) -> dict[str, Any]:
    """The working, cause by cause, and F along the whole travel of the bar that is `held`.

    The heights of the bars of `q` and `prior` are scaled to sum to 1.
    """
    belief, p = _from_bars("the belief", q), _from_bars("the prior", prior)
    chance = checks.as_weights("the likelihood", likelihood)
    if chance.max() > 1:
        raise ValueError(f"the chance of a bang cannot be above 1, but is {chance.max():g}")
    _check_possible(p, chance)
    terms, best = bayes.free_energy(belief, p, chance), bayes.posterior(p, chance)
    if held not in range(len(p)):
        raise ValueError(f"there is no cause {held}: they run from 0 to {len(p) - 1}")
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = belief / p
    numbers = {
        "ratio": ratio,
        "log_ratio": log(ratio),
        "complexity_shares": kl_divergence(belief[:, None], p[:, None]),
        "log_likelihood": log(chance),
        "accuracy_shares": expectation(belief[:, None], log(chance)[:, None]),
        "complexity": terms.complexity,
        "accuracy": terms.accuracy,
        "F": terms.F,
        "joint": p * chance,
        "evidence": np.exp(terms.log_evidence),
        "posterior": best,
        "surprise": -terms.log_evidence,
        "gap": np.maximum(terms.divergence, 0.0),
        "valley": bayes.variational_free_energy(_slide(belief, held), log(p), log(chance)).F,
    }
    furthest = int(np.abs(best - belief).round(9).argmax())
    found = round(float(terms.F), DECIMALS) == round(-float(terms.log_evidence), DECIMALS)
    return {
        **plain(numbers),
        "q": belief.tolist(),
        "held": held,
        "found": found,
        "settled": found and bool(terms.divergence < 1e-4),
        "hint": {"cause": furthest, "raise": bool(best[furthest] > belief[furthest])},
    }


def downhill(
    q: Sequence[float], prior: Sequence[float], likelihood: Sequence[float], held: int = 0
) -> dict[str, Any]:
    """The working after one step of descent on F, which uses the slope and not Bayes' answer."""
    belief, p = _from_bars("the belief", q), _from_bars("the prior", prior)
    chance = np.asarray(likelihood, dtype=float)
    _check_possible(p, chance)
    bayes.free_energy(belief, p, chance)  # refuses what cannot be scored
    # Descent moves logs: it leaves out the impossible causes, and lifts the others off zero.
    possible = p * chance > 0
    start = normalise(np.maximum(belief[possible], _LIFT))
    path = bayes.descend(start, normalise(p[possible]), chance[possible], rate=_RATE, steps=1)
    moved = np.zeros_like(belief)
    moved[possible] = path.beliefs[-1]
    return work(moved.tolist(), prior, likelihood, held)


def _check_possible(prior: Array, chance: Array) -> None:
    if prior.shape == chance.shape and not (prior * chance).any():
        raise ValueError(
            "Your model says that a bang is impossible, so no belief can explain this one, and its "
            "surprise is infinite. Give at least one cause both a prior and a chance of a bang."
        )


def _from_bars(name: str, heights: Sequence[float]) -> Array:
    weights = checks.as_weights(name, heights)
    if not weights.any():
        raise ValueError(f"{name} must give some weight to at least one cause")
    return normalise(weights)


def _slide(belief: Array, held: int) -> Array:
    """[share, cause]: one bar runs from 0 to 1, and the others keep their proportions."""
    chosen = np.arange(len(belief)) == held
    others = belief * ~chosen
    rest = normalise(others if others.any() else ~chosen)
    return _SHARES[:, None] * chosen + (1 - _SHARES[:, None]) * rest
