"""Follow a whole series of data, with the filter or with the gradient flow."""

from dataclasses import replace
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._filter import (
    Estimates,
    FilterBelief,
    Samples,
    absorb,
    begin,
    hand_over,
)
from cookbook.engine.continuous._flow import FlowBelief, FlowRun, follow, prior_series
from cookbook.engine.continuous._reading import series
from cookbook.engine.continuous.generalised import embed
from cookbook.engine.continuous.integrate import Method, is_euler
from cookbook.engine.continuous.model import ContinuousModel
from cookbook.engine.continuous.results import ContinuousRun, FilterRun
from cookbook.engine.probability import Array
from cookbook.engine.trace import begin_run

Run = ContinuousRun  # the name under which stored programs import it


@overload
def track(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float | None = None,
    *,
    times: ArrayLike | None = None,
    eta: ArrayLike | None = None,
    start: FilterBelief | None = None,
    scheme: Literal["filter"] | None = None,
) -> FilterRun: ...
@overload
def track(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    start: FlowBelief | None = None,
    scheme: Literal["flow"] | None = None,
    window: int | None = None,
    method: Method | None = None,
) -> FlowRun: ...
def track(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float | None = None,
    *,
    times: ArrayLike | None = None,
    eta: ArrayLike | None = None,
    start: FilterBelief | FlowBelief | None = None,
    scheme: Literal["filter", "flow"] | None = None,
    window: int | None = None,
    method: Method | None = None,
) -> FilterRun | FlowRun:
    """Infer the states and causes behind some samples. No belief uses a later sample.

    Args:
        model: The generative model.
        y: The samples, `[time, channel]` or `[time, *batch, channel]`. NaN is a missing value,
            and so is a masked one.
        dt: The time between samples.
        times: The moment of each sample, in place of `dt`. They may be unevenly spaced,
            and several samples may share a moment.
        eta: The prior mean of the top causes at each sample, if it changes. Each value holds over
            the interval that leads up to its sample.
        start: A run's `last` belief, to carry on from. With `dt`, the first sample is that run's
            last one again, and is not counted twice. With `times`, it may be a later one.
            A changed model takes over the belief about the states, and learns afresh.
        scheme: "filter" carries a full belief from sample to sample, and is the default. "flow" is
            the book's gradient flow (4.20), which needs complete and evenly spaced samples.
            Giving `window`, `method`, a model's `rate` or a flow's belief selects it too.
        window: How many recent samples the flow estimates the data's derivatives from. By default
            each derivative adds one `smoothness` of time, so that noise is not amplified.
        method: How the flow steps: "local-linearisation", which is the default, or "euler".
    """
    if not isinstance(model, ContinuousModel):
        raise ValueError(
            f"track needs a model, such as ContinuousModel(level), not a {type(model).__name__}"
        )
    samples = series("y", y, model.batch, model.size("y"), gaps=True)
    if np.ndim(dt):  # type: ignore[arg-type]
        raise ValueError("dt is one number. To give the moment of each sample, write times=")
    if (dt is None) == (times is None):
        raise ValueError("give either dt, the time between samples, or times, but not both")
    dt = None if dt is None else checks.positive("dt", dt)
    flow_only: dict[str, object] = {
        "window": window,
        "method": method,
        "the model's rate": model.rate,
    }
    flow_only["a flow's belief as start"] = start if isinstance(start, FlowBelief) else None
    asked = [name for name, value in flow_only.items() if value is not None]
    chosen = checks.one_of("scheme", scheme or ("flow" if asked else "filter"), ("filter", "flow"))
    if chosen == "filter":
        if asked or isinstance(start, FlowBelief):
            raise ValueError(f'{asked[0]} is for the gradient flow, not for scheme="filter"')
        return _carry(model, samples, dt, times, eta, start)
    if dt is None or np.isnan(samples).any() or isinstance(start, FilterBelief):
        why = f", which {asked[0]} selects," if asked and not scheme else ""
        raise ValueError(
            f"the gradient flow{why} takes no NaN in y, no times and no filter's belief: "
            "the default filter takes them all"
        )
    if window is None:
        window = 1 + (model.orders - 1) * max(1, round(model.smoothness / dt))
    tilde = embed(samples, dt, model.orders, window)
    return follow(model, tilde, samples, dt, eta, start, is_euler(method or "local-linearisation"))


def track_motion(
    model: ContinuousModel,
    y: ArrayLike,
    dt: float,
    *,
    eta: ArrayLike | None = None,
    start: FlowBelief | None = None,
    method: Method = "local-linearisation",
    scheme: Literal["flow"] = "flow",
) -> FlowRun:
    """The gradient flow, for data that come with derivatives: `[time, *batch, channel, order]`."""
    if scheme != "flow":
        raise ValueError("only the gradient flow takes derivatives: give y[..., 0] to track")
    data = series("y", y, model.batch, model.size("y"), model.orders)
    dt = checks.positive("dt", dt)
    return follow(model, data, data[..., 0], dt, eta, start, is_euler(method))


def _carry(
    model: ContinuousModel,
    y: Array,
    dt: float | None,
    times: ArrayLike | None,
    eta: ArrayLike | None,
    start: FilterBelief | None,
) -> FilterRun:
    """`track` with the filter."""
    if start is not None and not isinstance(start, FilterBelief):
        raise ValueError(f"start must be a run's last belief, not {start!r:.60}")
    time, gaps, usual = _timing(len(y), dt, times, start)
    samples = Samples(y, gaps, prior_series(model, eta, len(y))[..., 0])
    parts, new = [], samples
    if start is None:
        begin_run()
    belief = hand_over(start, model, samples.eta[0]) if start else begin(model, samples, usual)
    if start and not gaps[0]:
        if not np.array_equal(y[0], start.past[-1].y[-1], equal_nan=True):
            raise ValueError(
                "y must begin with the last sample that start has seen. "
                "To begin with the next one, give times in place of dt"
            )
        if belief.latest:
            parts = [belief.latest._replace(log_evidence=np.zeros((1, *model.batch)))]
            new = samples.cut(1)
        else:
            new = samples._replace(y=np.concatenate([np.full_like(y[:1], np.nan), y[1:]]))
    if len(new.y):
        belief, estimates = absorb(belief, new)
        parts.append(estimates)
    if len(parts) > 1:
        parts = [Estimates(*map(np.concatenate, zip(*parts, strict=True)))]
    return FilterRun(time, y, samples.eta, parts[0], replace(belief, time=float(time[-1])))


def _timing(
    count: int, dt: float | None, times: ArrayLike | None, start: FilterBelief | None
) -> tuple[Array, Array, float]:
    """The moment of each sample, the time since the one before, and the usual such gap."""
    if dt is not None:
        gaps = np.append(0, np.full(count - 1, dt))
        return (start.time if start else 0) + dt * np.arange(count), gaps, dt
    time = checks.finite("times", () if times is None else times)
    if time.shape != (count,):
        raise ValueError(f"times has shape {time.shape}, but y has {count} samples")
    gaps = np.diff(time, prepend=start.time if start else time[0])
    if gaps[0] < 0:
        raise ValueError(f"times begins at {time[0]:g}, which is earlier than start")
    if (gaps < 0).any():
        i = int(np.argmax(gaps < 0))
        raise ValueError(
            f"times must be in order, but times[{i}] is {time[i]:g} after {time[i - 1]:g}"
        )
    apart = np.sort(gaps[1:][gaps[1:] > 0])
    usual = float(apart[(len(apart) - 1) // 2]) if len(apart) else 1.0
    # Gaps that differ only by the rounding of the times are one gap.
    same = (np.abs(gaps - usual) <= 4 * np.spacing(np.abs(time).max())) & (gaps > 0)
    return time, np.where(same, gaps[same].mean() if same.any() else usual, gaps), usual
