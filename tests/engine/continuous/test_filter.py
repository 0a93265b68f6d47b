"""The filter against exact answers: a Kalman filter, and conditioning on a whole series."""

import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm, solve_continuous_lyapunov
from scipy.optimize import minimize_scalar
from scipy.stats import multivariate_normal

from cookbook.engine.continuous import ContinuousModel, FlowRun, Level, spring, track
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry
from cookbook.worlds.continuous import ContinuousWorld, generate

WAVE = np.sin(0.1 * np.arange(40)) + np.random.default_rng(0).normal(0, 0.1, 40)


def stable_flow(rng, size):
    flow = rng.normal(size=(size, size))
    return flow - (np.linalg.eigvals(flow).real.max() + rng.uniform(0.2, 1)) * np.eye(size)


def textbook(y, times, flow, diffusion, sensor, noise, mean, covariance):
    """A Kalman filter and a Rauch-Tung-Striebel smoother, on SciPy's matrix functions."""
    settled = solve_continuous_lyapunov(flow, -diffusion)
    steps, evidence = [], []
    for sample, gap in zip(y, np.diff(times, prepend=times[0]), strict=True):
        move = expm(flow * gap)
        ahead = mean, covariance = move @ mean, move @ (covariance - settled) @ move.T + settled
        evidence.append(0.0)
        if (seen := ~np.isnan(sample)).any():
            spread = (sensor @ covariance @ sensor.T + noise)[seen][:, seen]
            evidence[-1] = multivariate_normal(sensor[seen] @ mean, spread).logpdf(sample[seen])
            gain = covariance @ sensor[seen].T @ np.linalg.inv(spread)
            mean = mean + gain @ (sample - sensor @ mean)[seen]
            covariance = covariance - gain @ spread @ gain.T
        steps.append((mean, covariance, move, *ahead))
    smoothed = [steps[-1][:2]]
    for (mean, covariance, *_), (*_, move, ahead, spread) in list(itertools.pairwise(steps))[::-1]:
        back, later = covariance @ move.T @ np.linalg.inv(spread), smoothed[-1]
        revised = covariance + back @ (later[1] - spread) @ back.T
        smoothed.append((mean + back @ (later[0] - ahead), revised))
    return [step[:2] for step in steps], smoothed[::-1], evidence


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
@pytest.mark.parametrize("kind", ["even", "holes", "uneven", "functions"])
def test_with_white_noise_it_is_the_kalman_filter_and_smoother(kind, unit):
    rng = np.random.default_rng([len(kind), int(1e3 * unit)])
    flow, sensor = stable_flow(rng, 3) / unit, rng.normal(size=(2, 3))
    noise, diffusion = np.array([[0.5, 0.2], [0.2, 0.3]]), np.diag(rng.uniform(0.5, 2, 3)) / unit
    y, start = rng.normal(size=(200, 2)), rng.normal(size=3)
    times = unit * (
        np.cumsum(rng.exponential(0.3, 200)) if kind == "uneven" else np.arange(200) / 3
    )
    if kind in ("holes", "uneven"):
        y[0, 1] = y[90:95] = y[150, 0] = np.nan
    level = Level(
        f=(lambda x, v: flow @ x) if kind == "functions" else flow,
        g=(lambda x, v: sensor @ x) if kind == "functions" else sensor,
        x=start,
        x_precision=0.25,
        f_precision=np.linalg.inv(diffusion),
        g_precision=np.linalg.inv(noise),
    )
    run = track(ContinuousModel(level, white=1), y, times=times)
    *exact, evidence = textbook(y, times, flow, diffusion, sensor, noise, start, 4 * np.eye(3))
    assert_allclose(run.log_evidence, evidence, atol=1e-8, rtol=0)
    for got, beliefs in zip((run, run.smoothed()), exact, strict=True):
        means, covariances = map(np.array, zip(*beliefs, strict=True))
        assert_allclose(got.mean("x1"), means, atol=1e-8, rtol=0)
        assert_allclose(got.sd("x1") ** 2, covariances.diagonal(0, 1, 2), atol=1e-8, rtol=0)


def test_a_smooth_cause_is_inferred_as_by_conditioning_on_the_whole_series():
    time, y = 0.5 * np.arange(40), WAVE
    model = ContinuousModel(
        Level(g=[[1]], v=0, g_precision=25), smoothness=1, white={"y": 1, "v1": 0}
    )
    run = track(model, y, 0.5)
    prior = np.exp(-(np.subtract.outer(time, time) ** 2) / 4)
    marginal = prior + np.eye(40) / 25
    slopes = -np.subtract.outer(time, time) / 2 * prior
    whole = run.smoothed()
    assert_allclose(whole.mean("v1")[:, 0], prior @ np.linalg.solve(marginal, y), atol=0.015)
    assert_allclose(whole.motion("v1")[:, 0, 1], slopes @ np.linalg.solve(marginal, y), atol=0.03)
    exact = np.diag(prior - prior @ np.linalg.solve(marginal, prior)) ** 0.5
    assert_allclose(whole.sd("v1")[:, 0], exact, rtol=0.07)
    assert_allclose(run.log_evidence.sum(), multivariate_normal(cov=marginal).logpdf(y), atol=1.5)


def test_a_hierarchy_with_a_changing_prior_is_exact():
    """v2 drives x2, which sets v1, which drives x1. Each white cause holds for a step."""
    rng, steps, dt = np.random.default_rng(0), 60, 0.5
    y, eta = rng.normal(size=steps), rng.normal(size=steps)
    sure = {"x": 0, "v": 0, "x_precision": 1, "f_precision": 1e14}
    lower = Level(f=[[-1, 1]], g=[[1, 0.5]], g_precision=4, **sure)
    upper = Level(f=[[-0.5, 1]], g=[[2, 0]], g_precision=2, **sure)
    run = track(ContinuousModel(lower, upper, eta_precision=3, white=1), y, dt, eta=eta)

    # Everything is a linear function of the two first states and each step's two causes.
    move = expm(dt * np.array([[-1, 2, 1, 0], [0, -0.5, 0, 1], [0] * 4, [0] * 4]))[:2]
    sources = np.eye(2 + 2 * steps)
    x, rows = sources[:2], []
    for t in range(steps):
        fresh = sources[2 + 2 * t : 4 + 2 * t]
        x = move @ np.vstack([x, fresh]) if t else x
        rows.append([x[0], 2 * x[1] + fresh[0], x[1], fresh[1]])
    rows = np.array(rows)
    mean = np.append([0, 0], np.column_stack([0 * eta, eta]))
    prior, sensed = np.diag([1, 1] + [1 / 2, 1 / 3] * steps), rows[:, 0] + rows[:, 1] / 2
    marginal = sensed @ prior @ sensed.T + np.eye(steps) / 4
    gain = prior @ sensed.T @ np.linalg.inv(marginal)
    means = rows @ (mean + gain @ (y - sensed @ mean))
    variances = np.vecdot(rows @ (prior - gain @ sensed @ prior), rows)
    whole = run.smoothed()
    for i, name in enumerate(["x1", "v1", "x2", "v2"]):
        assert_allclose(whole.mean(name)[:, 0], means[:, i], atol=1e-8)
        assert_allclose(whole.sd(name)[:, 0] ** 2, variances[:, i], atol=1e-8)
        assert_allclose(run.mean(name)[-1, 0], means[-1, i], atol=1e-8)
    assert_allclose(run.log_evidence.sum(), multivariate_normal(sensed @ mean, marginal).logpdf(y))


@pytest.mark.parametrize("y", [3.0, 400.0, -1.0])
def test_a_curved_sense_is_met_at_the_minimum_of_free_energy(y):
    model = ContinuousModel(Level(g=lambda x, v: np.exp(v), v=0, g_precision=9), orders=1)
    best = minimize_scalar(lambda v: 9 * (y - np.exp(v)) ** 2 + v**2, bounds=(-9, 9)).x
    assert_allclose(track(model, [y], 1).mean("v1"), [[best]], atol=2e-3)


def test_a_curved_flow_is_followed_across_a_long_gap():
    def swing(x, v):
        return [x[1], -np.sin(x[0])]

    truth = generate(ContinuousWorld(f=swing, g=[[1, 0]], x=[2.5, 0]), 1001, 0.01).x[-1]
    level = Level(f=swing, g=[[1, 0]], x=[2.5, 0], x_precision=1e9, f_precision=1e9)
    run = track(ContinuousModel(level, white=1), [2.5, np.nan], times=[0, 10])
    assert_allclose(run.mean("x1")[-1], truth, atol=0.03)


def learner(precision=100.0, stiffness=0.5, batch=()):
    level = Level(
        g=[[1, 0, 0]],
        f=lambda x, v, theta: spring(x, v, theta[..., 0]),
        x=[0, 1],
        v=0,
        theta=stiffness,
        g_precision=precision,
        vectorised=True,
    )
    return ContinuousModel(level, batch=batch, learn={"theta1": 4, "y": 1})


def test_a_run_uses_no_later_sample_and_can_be_carried_on():
    model = learner()
    whole, first = track(model, WAVE, 0.1), track(model, WAVE[:20], 0.1)
    again = track(model, WAVE[19:], 0.1, start=first.last)
    onward = track(model, WAVE[20:], times=whole.time[20:], start=first.last)
    for run, part in (first, slice(20)), (again, slice(19, None)), (onward, slice(20, None)):
        assert_allclose(run.time, whole.time[part])
        assert_allclose(run.motion("x1"), whole.motion("x1")[part], atol=1e-4)
        assert_allclose(run.parameter("theta1"), whole.parameter("theta1")[part], atol=1e-4)
    total = first.log_evidence.sum() + again.log_evidence.sum()
    assert_allclose(total, whole.log_evidence.sum(), atol=1e-4)
    with pytest.raises(ValueError, match="must begin with the last sample"):
        track(model, WAVE[20:], 0.1, start=first.last)


def test_a_changed_model_takes_over_the_belief_about_the_states():
    def model(precision, **start):
        level = Level(f=[[-1]], g=[[1]], g_precision=precision, **start or {"x": 0})
        return ContinuousModel(level, white=1)

    first = track(model(100), WAVE[:20], 0.1)
    rest = track(model(4), WAVE[19:], 0.1, start=first.last)
    by_hand = model(4, x=first.mean("x1")[-1], x_precision=first.sd("x1")[-1] ** -2)
    assert_allclose(rest.mean("x1"), track(by_hand, [np.nan, *WAVE[20:]], 0.1).mean("x1"))


def test_a_batch_equals_its_members_run_alone():
    precisions, stiffnesses = np.array([10.0, 200]), np.array([0.5, 2])
    together = track(
        learner(precisions[:, None, None], stiffnesses[:, None], (2, 2)), WAVE[:20], 0.1
    )
    for i, j in itertools.product(range(2), range(2)):
        alone = track(learner(precisions[i], stiffnesses[j]), WAVE[:20], 0.1)
        assert_allclose(together.mean("x1")[:, i, j], alone.mean("x1"), atol=1e-3)
        assert_allclose(together.log_evidence[:, i, j], alone.log_evidence, atol=1e-3)


@pytest.mark.parametrize("sensory", [-8, 16])
@pytest.mark.parametrize("motion", [-8, 16])
def test_extreme_precisions_give_finite_results(sensory, motion):
    level = Level(
        f=[[0, 1], [-1, 0]],
        g=[[1, 0]],
        x=[0, 0],
        g_precision=np.exp(sensory),
        f_precision=np.exp(motion),
    )
    run = track(ContinuousModel(level), WAVE, 0.1)
    assert np.isfinite([run.log_evidence, *run.mean("x1").T, *run.smoothed().sd("x1").T]).all()


@pytest.mark.parametrize("size", [1e-12, 1e9])
def test_states_may_be_of_any_size(size):
    y = size * np.random.default_rng(0).normal(10, 1, (100, 2))
    level = Level(f=[[0]], g=[[1], [1]], x=0, f_precision=1e12 / size**2, g_precision=size**-2)
    run = track(ContinuousModel(level, white=1), y, 1)
    assert_allclose([run.mean("x1")[-1, 0], run.sd("x1")[-1, 0]], [y.mean(), size / 200**0.5], 1e-3)


def test_errors_and_orders_fit_together():
    y = np.where(np.arange(40) == 7, np.nan, WAVE)
    run = track(
        ContinuousModel(Level(f=[[-2]], g=[[3]], x=0, g_precision=50), white={"x1": 0}), y, 0.1
    )
    value, velocity = run.motion("x1")[:, 0, :2].T
    assert_allclose(run.error("y")[:, 0], y - 3 * value)
    assert_allclose(run.error("x1")[:, 0], velocity + 2 * value, atol=1e-12)
    assert_allclose(run.weighted_error("y")[:, 0], 50 * np.nan_to_num(y - 3 * value))
    assert_allclose(run.posterior_covariance[:, 1, 1], run.sd("x1", 1)[:, 0] ** 2)


def test_the_settings_of_the_flow_select_it():
    level = Level(g=[[1]], v=0)
    model = ContinuousModel(level)
    assert not isinstance(track(model, [1, 2], 1), FlowRun)
    assert isinstance(track(model, [1, 2], 1, method="euler"), FlowRun)
    assert isinstance(track(ContinuousModel(level, rate=2), [1, 2], 1), FlowRun)
    with pytest.raises(AttributeError, match='give track scheme="flow"'):
        _ = track(model, [1, 2], 1).free_energy_parts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give either dt"),
        ({"dt": 1, "times": [0, 1]}, "not both"),
        ({"times": [0]}, "but y has 2 samples"),
        ({"times": [1, 0]}, r"times must be in order, but times\[1\]"),
        ({"dt": 1, "scheme": "kalman"}, "scheme must be one of"),
        ({"dt": 1, "scheme": "filter", "method": "euler"}, "method is for the gradient flow"),
        ({"times": [0, 1], "window": 3}, "which window selects"),
        ({"dt": 1, "start": 3}, "start must be a run's last belief"),
        ({"dt": 1, "y": [1, np.inf]}, r"y\[1\] is inf"),
        ({"dt": 1, "y": [np.nan] * 999}, r"at step \d+, the belief diverged"),
    ],
)
def test_bad_input_is_refused_by_name(options, message):
    model = ContinuousModel(Level(f=[[1]], g=[[1]], x=1))
    with pytest.raises(ValueError, match=message):
        track(model, **{"y": [1, 2]} | options)


def test_a_bad_share_or_a_huge_model_is_refused():
    level = Level(f=-np.eye(200), g=np.eye(200), x=np.zeros(200))
    with pytest.raises(ValueError, match="share from 0 to 1"):
        ContinuousModel(level, white=2)
    with pytest.raises(ValueError, match="a name in white must be one of 'y', 'x1'"):
        ContinuousModel(level, white={"v1": 1})
    with pytest.raises(ValueError, match="declare the noise white"):
        track(ContinuousModel(level), np.zeros((2, 200)), 1)


def test_the_trace_counts_each_samples_surprise_once():
    with recording() as trace:
        run = track(learner(), WAVE[:12], 0.1)
    assert_allclose([event.values["F"] for event in trace.events], run.free_energy)
    assert set(trace.events[0].values) <= {s.key for s in registry()["sample-update"].symbols}


def test_models_and_runs_show_their_own_names():
    model = learner()
    for run in track(model, WAVE[:5], 0.1), track(model, WAVE[:5], 0.1, scheme="flow"):
        assert "x1, v1 at 5 samples from time 0 to 0.4" in repr(run)
        assert "learnt theta1[0]" in run._repr_html_() and "Belief" in repr(run.last)
    assert "y[1], x1[2], v1[1]" in repr(model) and "inferred" in model._repr_html_()


@pytest.mark.parametrize("white", [1, pytest.param(None, marks=pytest.mark.full)])
def test_sds_take_little_memory(white):
    level = Level(f=-np.eye(20), g=np.eye(20), x=np.zeros(20))
    y = np.random.default_rng(0).normal(size=(2000, 20))
    tracemalloc.start()
    track(ContinuousModel(level, white=white), y, 0.1).sd("x1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
