"""The numbers that the filter infers beside the states, laid out in one vector.

They are the model's learnt quantities, then the log odds of each white share that the user left
open, and then the log of the smoothness, if that is open too.
"""

import numpy as np

from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array

# For each kind of unknown: the SD of its prior, and how far a quadratic in it can be trusted.
_SHARE_SD, _SHARE_REACH = 4.0, 1.5
_SMOOTHNESS_SD, _SMOOTHNESS_REACH = 1.5, 0.4
_GAIN_REACH = 1.0
_NEARLY_WHITE = 2.0  # as log odds
# An inferred smoothness levels off at this many samples.
_SMOOTHEST = 500


class Unknowns:
    """The layout and the prior, for samples that are usually `gap` apart.

    Attributes:
        places: Where each lies: a name in `learn`, "white" and a noise's name, or "smoothness".
        mean: The prior's mean, `[*batch, unknown]`.
        precision: The prior's precision, likewise.
        search_precision: The same, but looser on gains, for the search for the posterior's mode.
            Under a tight prior, that search would rather call a weak noise a part of a very slow
            one than change its gain.
        reach: The longest step to take in each. It is infinite for a theta.
        is_theta: Which are parameters of f and g.
        is_gain: Which are log gains on a precision.
        noise_orders: How many states stand for one component of a smooth noise.
        frees_scale: Whether the overall size of the noise may give way in the search for its shape.
            It may not when anything is learnt, or it would hide a poor first guess at that.
        early: How many samples it takes to correct the first guess at the states.
    """

    def __init__(self, model: ContinuousModel, gap: float) -> None:
        self.model, self.gap = model, gap
        self.places = dict(model.learnt)
        learnt = model.prior_mean.shape[-1]
        priors = {f"white {name}": 0.0 for name in model.noises if name not in model.white}
        sds, reaches = [_SHARE_SD] * len(priors), [_SHARE_REACH] * len(priors)
        self.smooth = [n for n in model.noises if n not in model.white or model.white[n].min() < 1]
        if self.smooth and not model.fixes_smoothness:
            priors["smoothness"] = np.log(2 * gap)
            sds, reaches = [*sds, _SMOOTHNESS_SD], [*reaches, _SMOOTHNESS_REACH]
        self.places |= {name: slice(i, i + 1) for i, name in enumerate(priors, learnt)}
        self.size = learnt + len(priors)
        each = np.ones((*model.batch, 1))
        self.mean = np.concatenate([model.prior_mean, each * list(priors.values())], axis=-1)
        self.precision = np.concatenate([model.prior_precision, each / np.square(sds)], axis=-1)
        self.is_gain = np.append(model.gains.any(axis=-1), np.zeros(len(priors), bool))
        # A learnt precision needs more of the noise's spectrum to be right than tracking does.
        self.noise_orders = 6 if self.is_gain.any() else 4
        self.frees_scale = "smoothness" in self.places and not learnt
        states = sum(model.size(name) for name in model.noises if name.startswith("x"))
        self.early = min(states, 2 + states // model.size("y"))
        self.is_theta = (np.arange(self.size) < learnt) & ~self.is_gain
        loose = np.maximum(self.precision - 100, np.minimum(self.precision, 2))
        self.search_precision = np.where(self.is_gain, loose, self.precision)
        self.reach = np.append(np.where(self.is_gain[:learnt], _GAIN_REACH, np.inf), reaches)

    def nudged(self, values: Array) -> tuple[Array, Array]:
        """`values`, then a copy with each unknown nudged, along a new first axis; and the nudges.

        A filter runs for every copy at once, and their differences are its derivatives.
        """
        scale = np.maximum(np.abs(values), np.minimum(self.precision**-0.5, 1))
        nudges = np.where(self.is_theta, 1e-5 * scale, 1e-4)
        if not self.size:
            return values, nudges
        which = np.eye(self.size + 1, self.size, k=-1)
        return values + np.expand_dims(which, tuple(range(1, values.ndim))) * nudges, nudges

    def whitened(self, values: Array) -> Array:
        """`values` with every open share nearly white, and the smoothness of the prior."""
        values = values.copy()
        values[..., len(self.model.gains) :] = _NEARLY_WHITE
        values[..., self.places["smoothness"]] = self.mean[..., self.places["smoothness"]]
        return values

    def gain(self, name: str, values: Array) -> Array:
        """The factor on a noise's precision, `[..., 1]`."""
        return np.exp(values[..., self.places[name]]) if name in self.places else np.ones(1)

    def white(self, name: str, values: Array) -> Array:
        """A noise's white share, `[..., component or 1]`."""
        if name in self.model.white:
            return self.model.white[name]
        return 1 / (1 + np.exp(-values[..., self.places[f"white {name}"]]))

    def smoothness(self, values: Array) -> Array:
        """The time over which the noises are smooth, `[..., 1]`."""
        if "smoothness" in self.places:
            return 1 / (
                np.exp(-values[..., self.places["smoothness"]]) + 1 / (_SMOOTHEST * self.gap)
            )
        return np.full(1, self.model.smoothness)
