"""Gaussian beliefs about one number: combining cues, and approximating a posterior."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.bayes import variational_free_energy
from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.probability import Array
from cookbook.engine.trace import emit

# Expectations are sums over these standard scores. An even grid copes with a posterior whose
# peaks are narrow beside the belief, where Gauss-Hermite nodes fall between them.
SCORES = np.linspace(-7, 7, 141)
WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()


class Normal(NamedTuple):
    """A Gaussian over one number. Either field may be an array of them."""

    mean: ArrayLike
    sd: ArrayLike

    def arrays(self) -> tuple[Array, Array]:
        """The mean and sd, checked, in one shape."""
        mean, sd = np.broadcast_arrays(np.asarray(self.mean, float), np.asarray(self.sd, float))
        if not (np.isfinite(mean) & np.isfinite(sd) & (sd > 0)).all():
            raise ValueError(f"a Gaussian needs a finite mean and an sd above 0, not {self}")
        return mean, sd

    def log_density(self, x: ArrayLike) -> Array:
        mean, sd = self.arrays()
        gaussian = Gaussian(mean[..., None], sd[..., None, None] ** -2)
        return gaussian.log_density(np.asarray(x, float)[..., None])

    def density(self, x: ArrayLike) -> Array:
        return np.exp(self.log_density(x))


def combine(*cues: Normal) -> Normal:
    """Bayes' rule for independent Gaussian cues: precisions add, and weight the means."""
    if not cues:
        raise ValueError("combine needs at least one cue")
    means, sds = zip(*(cue.arrays() for cue in cues), strict=True)
    precisions = [sd**-2 for sd in sds]
    precision = sum(precisions)
    mean = sum(weight * each for weight, each in zip(precisions, means, strict=True)) / precision
    emit("cue-combination", cues=means, precisions=precisions, mean=mean, precision=precision)
    return Normal(mean, precision**-0.5)


LogJoint = Callable[[Array], Array]


def _log_joint_under(belief: Normal, log_joint: LogJoint) -> Array:
    mean, sd = belief.arrays()
    return log_joint(mean[..., None] + sd[..., None] * SCORES)


def free_energy(belief: Normal, log_joint: LogJoint) -> Array:
    """Energy minus entropy (2.5), where `log_joint(x)` is ln p(y, x) for an array of x."""
    # Each point of the grid is a state, whose probability is its density times its width.
    log_width = np.log(belief.arrays()[1] * (SCORES[1] - SCORES[0]))
    terms = variational_free_energy(
        WEIGHTS, log_width[..., None], _log_joint_under(belief, log_joint)
    )
    emit("vfe", energy=terms.energy + log_width, entropy=terms.entropy + log_width, F=terms.F)
    return terms.F


def descend(start: Normal, log_joint: LogJoint, *, steps: int, rate: float = 0.3) -> Normal:
    """Move a Gaussian down the natural gradient of F. The result is `[..., 1 + step]`.

    A step is bounded, at `rate` sds for the mean and `rate` for ln sd, so that a steep start
    cannot throw the belief over a peak.
    """
    if not (0 < rate <= 1 and steps >= 0):
        raise ValueError(f"descent needs a rate in (0, 1] and 0 or more steps, not {rate}, {steps}")
    path = [start.arrays()]
    for _ in range(steps):
        mean, sd = path[-1]
        weighted = _log_joint_under(Normal(mean, sd), log_joint) * WEIGHTS
        pull, widen = weighted @ SCORES, (weighted @ (SCORES**2 - 1) + 1) / 2
        path.append((mean + rate * sd * np.tanh(pull), sd * np.exp(rate * np.tanh(widen))))
    return Normal(*np.stack(path, axis=-1))
