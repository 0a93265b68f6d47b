"""What a model believed over a series of data."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.continuous import _filter, energy
from cookbook.engine.continuous._filter import Estimates, FilterBelief
from cookbook.engine.continuous.generalised import at_rest
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.showing import Table, as_html, number
from cookbook.engine.trace import untraced


class ContinuousRun(ABC):
    """Beliefs over time, each beside the data of the same moment.

    Every array leads with time, then the model's batch. Variables are named as in the model: "y",
    "x1", "v1", and so on.

    Attributes:
        model: The model.
        time: The moment of each belief.
        last: The last belief, from which a later run can start.
    """

    model: ContinuousModel
    time: Array
    last: Any
    _parameters: Array

    def mean(self, name: str) -> Array:
        """A variable's value, `[time, *batch, component]`."""
        return self._stack(1)[..., self.model.rows(name), 0]

    def motion(self, name: str) -> Array:
        """A variable in generalised coordinates, `[time, *batch, component, order]`."""
        return self._stack(self.model.orders)[..., self.model.rows(name), :]

    def sd(self, name: str, order: int = 0) -> Array:
        """The posterior standard deviation of a state or cause, `[time, *batch, component]`."""
        return np.sqrt(np.abs(np.diagonal(self.covariance(name, order), axis1=-2, axis2=-1)))

    @abstractmethod
    def covariance(self, name: str, order: int = 0) -> Array:
        """The posterior covariance of a state or cause, `[time, *batch, component, component]`."""

    def prediction(self, name: str = "y") -> Array:
        """What the belief implies of the data or of a cause; for a state, its velocity."""
        values = self._stack(1)[..., 0]
        return energy.predict(self.model, values, self._parameters)[0][..., self._predicted(name)]

    def error(self, name: str, order: int = 0) -> Array:
        """A variable's prediction error ε, `[time, *batch, component]`."""
        rows = self._predicted(name)
        return self._errors[0][..., self.model.flat(rows)][
            ..., self._order(order) :: self.model.orders
        ]

    def parameter(self, name: str) -> Array:
        """A learnt quantity, by its name in the model's `learn`, `[time, *batch, component]`."""
        return self._parameters[..., self._learnt(name)]

    @abstractmethod
    def parameter_sd(self, name: str) -> Array:
        """The posterior standard deviation of that quantity."""

    @abstractmethod
    def _stack(self, orders: int) -> Array:
        """y, the beliefs and eta, `[time, *batch, component, order]`, to at least these orders."""

    @cached_property
    def _errors(self) -> tuple[Array, Array]:
        stack = np.nan_to_num(self._stack(self.model.orders))
        return energy.prediction_errors(self.model, stack, self._parameters)

    def _order(self, order: int) -> int:
        if order not in range(self.model.orders):
            raise ValueError(f"order must be from 0 to {self.model.orders - 1}, not {order!r}")
        return int(order)

    def _predicted(self, name: str) -> slice:
        if name == "eta":
            raise ValueError("nothing predicts 'eta': its error is named after the top causes")
        return self.model.rows(name)

    def _learnt(self, name: str) -> slice:
        if name not in self.model.learnt:
            raise ValueError(f"{name!r} is not among the learnt: {list(self.model.learnt)}")
        return self.model.learnt[name]

    def __repr__(self) -> str:
        batch = f", in a batch of {self.model.batch}" * bool(self.model.batch)
        span = f"from time {number(self.time[0])} to {number(self.time[-1])}"
        names = ", ".join(self.model.noises[1:])
        return f"<{type(self).__name__} of {names} at {len(self.time):,} samples {span}{batch}>"

    def _repr_html_(self) -> str:
        at, rows = (-1, *[0] * len(self.model.batch)), []
        sure = isinstance(self, FilterRun)  # the flow would have to run the filter for its SDs
        for label, names, mean, sd in (
            ("{}[{}]", self.model.noises[1:], self.mean, self.sd),
            ("learnt {}[{}]", list(self.model.learnt), self.parameter, self.parameter_sd),
        ):
            for name in names:
                columns = [mean(name)[at], *([sd(name)[at]] if sure else [])]
                rows += [
                    [label.format(name, i), *row]
                    for i, row in enumerate(zip(*columns, strict=True))
                ]
        title = "The last belief" + " (first of the batch)" * bool(self.model.batch)
        return as_html(repr(self)[1:-1], [Table(title, ["", "mean", "SD"][: 2 + sure], rows)])


class FilterRun(ContinuousRun):
    """What the filter believed. It has everything in `ContinuousRun`, and more.

    Attributes:
        log_evidence: ln p(this sample | the earlier ones), `[time, *batch]`. Its sum over time is
            the log evidence for the series.
        free_energy: Minus the log evidence, which is the least that free energy can be.
    """

    last: FilterBelief

    def __init__(
        self,
        time: Array,
        y: Array,
        eta: Array,
        estimates: Estimates,
        last: FilterBelief,
        *,
        smoothed: bool = False,
    ) -> None:
        self.model, self.time, self.last = last.unknowns.model, time, last
        self._y, self._eta, self._estimates, self._smoothed = y, eta, estimates, smoothed
        self._parameters = estimates.unknowns[..., : len(self.model.gains)]
        self._moments = {1: (estimates.mean, estimates.covariance)}
        self.log_evidence, self.free_energy = estimates.log_evidence, -estimates.log_evidence

    def smoothed(self) -> "FilterRun":
        """The same run, with each belief revised in the light of the later samples too."""
        steps, old = len(self.time), self._estimates
        mean, covariance = (part[-steps:] for part in _filter.smooth(self.last))
        known = (np.broadcast_to(part[-1], part.shape) for part in (old.unknowns, old.doubt))
        revised = Estimates(mean, covariance, next(known), next(known), old.log_evidence)
        return FilterRun(self.time, self._y, self._eta, revised, self.last, smoothed=True)

    def white(self, name: str = "y") -> Array:
        """The share of a noise that is white, as given or inferred, `[time, *batch, component]`."""
        share = self.last.unknowns.white(
            checks.one_of("the noise", name, self.model.noises), self._estimates.unknowns
        )
        return np.broadcast_to(share, (*self.log_evidence.shape, self.model.size(name)))

    @property
    def smoothness(self) -> Array:
        """The smoothness of the rest of the noise, as given or inferred, `[time, *batch]`."""
        times = self.last.unknowns.smoothness(self._estimates.unknowns)[..., 0]
        return np.broadcast_to(times, self.log_evidence.shape)

    def covariance(self, name: str, order: int = 0) -> Array:
        rows, orders = self.model.hidden_rows(name), self.model.orders if self._order(order) else 1
        own = slice(rows.start * orders + order, rows.stop * orders, orders)
        return self._with(orders)[1][..., own, own]

    def parameter_sd(self, name: str) -> Array:
        variances = np.diagonal(self._estimates.doubt, axis1=-2, axis2=-1)
        return np.sqrt(variances[..., self._learnt(name)])

    def motion(self, name: str) -> Array:
        return self._y[..., None] if name == "y" else super().motion(name)

    def error(self, name: str, order: int = 0) -> Array:
        if name == "y" and self._order(order):
            raise ValueError('the filter takes no derivatives of the data: use scheme="flow"')
        if order == 0 and not name.startswith("x"):
            return self.mean(name) - self.prediction(name)
        return super().error(name, order)

    def weighted_error(self, name: str, order: int = 0) -> Array:
        """A prediction error, times the precision of its noise."""
        rows, error = self._predicted(name), self.error(name, order)
        weighted = np.matvec(self.model.noise_precision[..., rows, rows], np.nan_to_num(error))
        return weighted * self.last.unknowns.gain(name, self._estimates.unknowns)

    @property
    def posterior_covariance(self) -> Array:
        """The covariance of all the states and causes, flattened with their orders."""
        return self._with(self.model.orders)[1]

    @property
    def posterior_precision(self) -> Array:
        """Its pseudo-inverse, since some orders may follow exactly from others."""
        return np.linalg.pinv(self.posterior_covariance, hermitian=True)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> None:
            advice = ""
            if name in ("action", "rate", "free_energy_parts", "curvature", "moment_evidence"):
                advice = ': it belongs to the gradient flow, so give track scheme="flow"'
            raise AttributeError(f"the filter's run has no {name!r}{advice}")

    def _with(self, orders: int) -> tuple[Array, Array]:
        """The means and covariances with this many orders. Those above 0 take a second pass."""
        if orders not in self._moments:
            with untraced():
                whole = (_filter.smooth if self._smoothed else _filter.replay)(self.last, orders)
            self._moments[orders] = whole[0][-len(self.time) :], whole[1][-len(self.time) :]
        return self._moments[orders]

    def _stack(self, orders: int) -> Array:
        beliefs = self._with(orders)[0].reshape(*self.log_evidence.shape, -1, orders)
        y, eta = at_rest(self._y, orders), at_rest(self._eta, orders)
        return np.concatenate([y, beliefs, eta], axis=-2)
