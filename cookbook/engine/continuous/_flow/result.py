"""What the gradient flow believed and did."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cookbook.engine.continuous import _filter, energy
from cookbook.engine.continuous._flow.belief import FlowBelief
from cookbook.engine.continuous.generalised import flatten
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.continuous.results import ContinuousRun, FilterRun
from cookbook.engine.probability import Array
from cookbook.engine.trace import untraced


class FlowRun(ContinuousRun):
    """What the gradient flow believed and did. It has everything in `ContinuousRun`, and more.

    The flow keeps no uncertainty. So `sd`, `covariance` and `log_evidence` run the filter over the
    same samples, when they are first asked for. The first two are measured about the flow's own
    belief: they widen wherever that belief trails the posterior mean.

    Attributes:
        action: u, `[time, *batch, action]`.
        rate: The rate of descent that led to each belief, `[time, *batch]`.
    """

    last: FlowBelief

    def __init__(
        self,
        model: ContinuousModel,
        beliefs: Sequence[FlowBelief],
        y: Array,
        eta: Array,
        dt: float,
        samples: Array | None = None,
    ) -> None:
        self.model, self.last, self._dt = model, beliefs[-1], dt
        self.time = dt * np.array([belief.step for belief in beliefs])
        self.action = np.array([belief.action for belief in beliefs])
        self.rate = np.array([belief.rate for belief in beliefs])[..., 0]
        self._parameters = np.array([belief.parameters for belief in beliefs])
        self._whole = np.concatenate([y, [belief.mean for belief in beliefs], eta], axis=-2)
        self._samples = y[..., 0] if samples is None else samples

    def weighted_error(self, name: str, order: int = 0) -> Array:
        """A prediction error weighted by precision, Π̃ ε̃: the message that passes upwards."""
        weighted = np.matvec(self._precision, self._errors[0])
        own = weighted[..., self.model.flat(self._predicted(name))]
        return own[..., self._order(order) :: self.model.orders]

    @cached_property
    def free_energy(self) -> Array:
        """F (4.19), `[time, *batch]`."""
        return energy.free_energy(self._errors[0], self._precision)

    @cached_property
    def free_energy_parts(self) -> dict[str, Array]:
        """Each error's share of F, by name."""
        return energy.free_energy_parts(self.model, self._errors[0], self._precision)

    @cached_property
    def curvature(self) -> Array:
        """The curvature of F at each moment, over all the flattened beliefs (box 4.3)."""
        return energy.curvature(self._slope, self._precision)

    @cached_property
    def inverse_curvature(self) -> Array:
        """Its inverse: the covariance that one moment's data would leave, with no past."""
        return energy.covariance(self._slope, self._precision)

    @cached_property
    def mode(self) -> Array:
        """The flattened beliefs one Newton step on: F's minimum, if the model is linear."""
        gradient = np.vecmat(np.matvec(self._precision, self._errors[0]), self._slope)
        beliefs = flatten(self._whole[..., self.model.hidden, :])
        return beliefs - np.matvec(self.inverse_curvature, gradient)

    @cached_property
    def moment_evidence(self) -> Array:
        """-F with its dropped terms restored, `[time, *batch]`.

        For a linear model without states, it is a lower bound on the log evidence for that moment's
        data, and meets it once the beliefs have settled. It cannot compare flows.
        """
        volume = np.linalg.slogdet(2 * np.pi * self.inverse_curvature)[1] / 2
        return energy.log_density(self._errors[0], self._precision) + volume

    @property
    def log_evidence(self) -> Array:
        """ln p(this sample | the earlier ones), `[time, *batch]`."""
        return self._filtered.log_evidence

    @property
    def posterior_covariance(self) -> Array:
        """The filter's covariance of all the states and causes, flattened with their orders."""
        return self._filtered.posterior_covariance

    @property
    def posterior_precision(self) -> Array:
        """Its inverse."""
        return self._filtered.posterior_precision

    def covariance(self, name: str, order: int = 0) -> Array:
        covariance = self._filtered.covariance(name, order)
        best = self._filtered.motion(name)[..., order] if order else self._filtered.mean(name)
        lag = self.motion(name)[..., order] - best
        return covariance + lag[..., None] * lag[..., None, :]

    def parameter_sd(self, name: str) -> Array:
        lag = self.parameter(name) - self._filtered.parameter(name)
        return np.hypot(self._filtered.parameter_sd(name), lag)

    def _stack(self, orders: int) -> Array:
        return self._whole

    @cached_property
    def _filtered(self) -> FilterRun:
        y, eta = self._samples, self.mean("eta")
        samples = _filter.Samples(y, np.append(0, np.full(len(y) - 1, self._dt)), eta)
        with untraced():
            last, estimates = _filter.absorb(_filter.begin(self.model, samples, self._dt), samples)
        return FilterRun(self.time, y, eta, estimates, last)

    @cached_property
    def _precision(self) -> Array:
        return energy.error_precision(self.model, self._parameters)

    @cached_property
    def _slope(self) -> Array:
        slope = energy.error_slope(self.model, self._errors[1])
        return slope[..., self.model.flat(self.model.hidden)]
