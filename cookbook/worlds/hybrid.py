"""The loop of a hybrid agent: a discrete level that steps once per stretch of continuous time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._flow import FlowRun
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.hybrid import mean_target, target_evidence
from cookbook.engine.levels import Conclusion, UpperLevel
from cookbook.engine.probability import Array
from cookbook.worlds.continuous import ContinuousWorld, History, simulate


class Epoch(NamedTuple):
    """One step of the discrete level. Its first moment repeats the last of the epoch before.

    Attributes:
        eta: The prior mean that was sent down (8.8).
        run: What the continuous level believed and did.
        history: What the world did.
        conclusion: What the discrete level made of it (B.40), and what it chose next.
    """

    eta: Array
    run: FlowRun
    history: History
    conclusion: Conclusion


def simulate_hybrid(
    upper: UpperLevel,
    targets: ArrayLike,
    model: ContinuousModel,
    world: ContinuousWorld,
    *,
    epochs: int,
    steps: int,
    dt: float,
    rng: np.random.Generator,
    sensitivity: ArrayLike | None = None,
) -> list[Epoch]:
    """Put a hybrid agent in a continuous world.

    An epoch counts as one look: its evidence is that of its last moment. The world's noise is
    drawn afresh for each.

    Args:
        upper: The discrete level. It carries on from its present belief, and is left at its last.
        targets: `[outcome, cause]`: for each outcome of the link, a value of the top causes.
        model: The continuous level, with the same batch.
        world: The generative process.
        epochs: How many steps the discrete level takes.
        steps: How many steps of `dt` make an epoch.
        dt: The length of a continuous step.
        rng: The source of the world's noise.
        sensitivity: The reflex arcs, as for `simulate`.
    """
    if upper.setup.lead != model.batch:
        raise ValueError(f"the levels have batches of shape {upper.setup.lead} and {model.batch}")
    samples, done, start = checks.whole_number("steps", steps, 1) + 1, [], None
    for _ in range(checks.whole_number("epochs", epochs, 1)):
        eta = mean_target(upper.expect(), targets)
        held = np.broadcast_to(eta, (samples, *eta.shape))
        run, history = simulate(
            model, world, samples, dt, rng, eta=held, sensitivity=sensitivity, start=start
        )
        done.append(Epoch(eta, run, history, upper.conclude(target_evidence(run, targets))))
        start = run.last, history.x[-1]
    return done
