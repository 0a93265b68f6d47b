"""Filter a whole series of data, and read off what the model believed."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous import energy
from cookbook.engine.continuous._flow import FlowBelief, advance, initial_belief, require_belief_of
from cookbook.engine.continuous._reading import series
from cookbook.engine.continuous.generalised import at_rest, embed, extrapolate, flatten
from cookbook.engine.continuous.integrate import Method, is_euler
from cookbook.engine.continuous.learning import Past
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.probability import Array
from cookbook.engine.trace import begin_run


class ContinuousRun:
    """Beliefs over time, each beside the data of the same moment.

    Every array leads with time, then the model's batch. Errors, free energy and covariances are
    worked out when first asked for. Variables are named as in the model: "y", "x1", "v1", ...

    Attributes:
        model: The model.
        time: The moment of each belief.
        last: The last belief, from which a later run can start.
        action: u, `[time, *batch, action]`.
        rate: The rate of descent that led to each belief, `[time, *batch]`.
    """

    def __init__(
        self, model: ContinuousModel, beliefs: Sequence[FlowBelief], y: Array, eta: Array, dt: float
    ) -> None:
        self.model, self.last = model, beliefs[-1]
        self.time = dt * np.array([belief.step for belief in beliefs])
        self.action = np.array([belief.action for belief in beliefs])
        self.rate = np.array([belief.rate for belief in beliefs])[..., 0]
        self._parameters = np.array([belief.parameters for belief in beliefs])
        self._stack = np.concatenate([y, [belief.mean for belief in beliefs], eta], axis=-2)

    def motion(self, name: str) -> Array:
        """A variable in generalised coordinates, `[time, *batch, component, order]`."""
        return self._stack[..., self.model.rows(name), :]

    def mean(self, name: str) -> Array:
        """A variable's value, `[time, *batch, component]`."""
        return self.motion(name)[..., 0]

    def error(self, name: str, order: int = 0) -> Array:
        """A variable's prediction error ε, `[time, *batch, component]`."""
        return self._part(self._errors[0], name, order)

    def weighted_error(self, name: str, order: int = 0) -> Array:
        """The same error weighted by precision, Π̃ ε̃: the message that passes upwards."""
        return self._part(np.matvec(self._precision, self._errors[0]), name, order)

    def prediction(self, name: str = "y") -> Array:
        """What was predicted of the data or of a cause; for a state, its predicted velocity."""
        compared = np.matvec(self.model.compared, flatten(self._stack))
        return self._part(compared - self._errors[0], name, 0)

    def sd(self, name: str, order: int = 0) -> Array:
        """The posterior standard deviation of a state or cause, `[time, *batch, component]`."""
        return np.sqrt(np.diagonal(self.covariance(name, order), axis1=-2, axis2=-1))

    def covariance(self, name: str, order: int = 0) -> Array:
        """The posterior covariance of a state or cause, `[time, *batch, component, component]`."""
        if name in ("y", "eta"):
            raise ValueError(f"{name!r} is given, not inferred, so it has no posterior")
        own = self._indices(name, order) - self.model.flat(self.model.hidden).start
        return self.posterior_covariance[..., own[:, None], own]

    def parameter(self, name: str) -> Array:
        """A learnt quantity, by its name in the model's `learn`, `[time, *batch, component]`."""
        if name not in self.model.learnt:
            raise ValueError(f"{name!r} is not among the learnt: {list(self.model.learnt)}")
        return self._parameters[..., self.model.learnt[name]]

    @cached_property
    def free_energy(self) -> Array:
        """F (4.19), `[time, *batch]`."""
        return energy.free_energy(self._errors[0], self._precision)

    @cached_property
    def free_energy_parts(self) -> dict[str, Array]:
        """Each error's share of F, by name."""
        return energy.free_energy_parts(self.model, self._errors[0], self._precision)

    @cached_property
    def posterior_precision(self) -> Array:
        """The curvature of F over all the flattened beliefs (box 4.3)."""
        return energy.curvature(self._slope, self._precision)

    @cached_property
    def posterior_covariance(self) -> Array:
        """Its inverse."""
        return energy.covariance(self._slope, self._precision)

    @cached_property
    def log_evidence(self) -> Array:
        """The Laplace estimate of ln p(ỹ), `[time, *batch]`: -F with its dropped terms restored.

        It is exact for a linear model without states, once the beliefs have settled.
        """
        volume = np.linalg.slogdet(2 * np.pi * self.posterior_covariance)[1] / 2
        return energy.log_density(self._errors[0], self._precision) + volume

    @cached_property
    def _errors(self) -> tuple[Array, Array]:
        return energy.prediction_errors(self.model, self._stack, self._parameters)

    @cached_property
    def _precision(self) -> Array:
        return energy.error_precision(self.model, self._parameters)

    @cached_property
    def _slope(self) -> Array:
        slope = energy.error_slope(self.model, self._errors[1])
        return slope[..., self.model.flat(self.model.hidden)]

    def _indices(self, name: str, order: int) -> Array:
        if order not in range(self.model.orders):
            raise ValueError(f"order must be from 0 to {self.model.orders - 1}, not {order!r}")
        rows = self.model.rows(name)
        return np.arange(rows.start, rows.stop) * self.model.orders + order

    def _part(self, errors: Array, name: str, order: int) -> Array:
        if name == "eta":
            raise ValueError("nothing predicts 'eta': its error is named after the top causes")
        return errors[..., self._indices(name, order)]


Run = ContinuousRun  # the name under which stored programs import it


def track(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    window: int | None = None,
    start: FlowBelief | None = None,
    method: Method = "local-linearisation",
    scheme: Literal["flow"] = "flow",
) -> ContinuousRun:
    """Generalised filtering of evenly spaced samples. No belief uses a later sample.

    Args:
        model: The generative model.
        y: The samples, `[time, channel]` or `[time, *batch, channel]`.
        dt: The time between samples.
        eta: The prior mean of the top causes at each time, if it changes.
        window: How many recent samples the data's derivatives are estimated from. By default each
            derivative adds one `smoothness` of time, so that close samples do not amplify noise.
        start: The belief at the time of the first sample. By default, the model's first.
        method: "local-linearisation", which is stable at any precision, or "euler".
        scheme: "flow" is the book's gradient flow (4.20).
    """
    samples = series("y", y, model.batch, model.size("y"))
    if window is None:
        stride = max(1, round(model.smoothness / checks.positive("dt", dt)))
        window = 1 + (model.orders - 1) * stride
    tilde = embed(samples, dt, model.orders, window)
    return _filter(model, tilde, dt, eta, start, method, window if model.orders > 1 else 1)


def track_motion(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    start: FlowBelief | None = None,
    method: Method = "local-linearisation",
    scheme: Literal["flow"] = "flow",
) -> ContinuousRun:
    """As `track`, for data that come with their derivatives: `[time, *batch, channel, order]`."""
    data = series("y", y, model.batch, model.size("y"), model.orders)
    return _filter(model, data, dt, eta, start, method, window=1)


def _filter(
    model: ContinuousModel,
    data: Array,
    dt: float,
    eta: ArrayLike | None,
    start: FlowBelief | None,
    method: Method,
    window: int,
) -> ContinuousRun:
    dt, euler = checks.positive("dt", dt), is_euler(method)
    priors = prior_series(model, eta, len(data))
    beliefs = [first_belief(model, start)]
    moving = priors
    if model.learnt and eta is not None:
        moving = embed(priors[..., 0], dt, model.orders, max(window, model.orders))
    # The step that ends at a sample follows that sample's own path, wound back to where it starts.
    for now, path in enumerate(extrapolate(data[1:], -dt), 1):
        past = Past(dt * min(window - 1, now) / 2, moving[now]) if model.learnt else None
        beliefs.append(advance(model, beliefs[-1], path, priors[now], dt, None, euler, past))
    return ContinuousRun(model, beliefs, data, priors, dt)


def first_belief(
    model: ContinuousModel, start: FlowBelief | None, action: ArrayLike = ()
) -> FlowBelief:
    """The belief that a run starts from. One that starts afresh is a new episode in the trace."""
    if start is None:
        begin_run()
        return initial_belief(model, action)
    require_belief_of(model, start)
    return start


def prior_series(model: ContinuousModel, eta: ArrayLike | None, steps: int) -> Array:
    """The prior mean of the top causes at each step, at rest: `[time, *batch, cause, order]`."""
    if eta is None:
        return at_rest(np.broadcast_to(model.eta, (steps, *model.eta.shape)), model.orders)
    means = series("eta", eta, model.batch, model.size("eta"))
    if len(means) != steps:
        raise ValueError(f"eta has {len(means)} steps, but the run has {steps}")
    return at_rest(means, model.orders)
