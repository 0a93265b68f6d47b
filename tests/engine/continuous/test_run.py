"""Whole runs against exact posteriors and closed-form solutions."""

import itertools
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.stats import multivariate_normal

from cookbook.engine.continuous import (
    ContinuousModel,
    Level,
    initial_belief,
    step,
    track,
    track_motion,
)
from cookbook.engine.continuous.flows import lorenz, spring
from cookbook.engine.continuous.kalman import discretise, kalman_filter
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry

by_flow = partial(track, scheme="flow")
WAVE = np.sin(0.1 * np.arange(40))


def test_one_datum_gives_the_exact_posterior_and_evidence():
    run = by_flow(ContinuousModel(Level(g=[[1]], v=0, g_precision=4), orders=1), [2, 2], dt=50)
    got = run.mean("v1")[-1, 0], run.sd("v1")[-1, 0] ** -2, run.log_evidence[-1]
    assert_allclose(got, [1.6, 5, -2.6305], atol=5e-5)
    assert_allclose(run.prediction()[-1] + run.error("y")[-1], 2)
    assert_allclose(run.weighted_error("y")[-1], run.weighted_error("v1")[-1])


def test_a_static_hierarchy_gives_the_exact_posterior_and_evidence():
    rng = np.random.default_rng(0)
    lower, upper, y = rng.normal(size=(4, 3)), rng.normal(size=(3, 2)), rng.normal(size=4)
    eta = np.array([1.0, -1.0])
    model = ContinuousModel(
        Level(g=lambda x, v: lower @ v, v=np.zeros(3), g_precision=4),
        Level(g=upper, v=np.zeros(2), g_precision=2),
        eta=eta,
        eta_precision=0.5,
        orders=1,
    )
    run = by_flow(model, [y] * 3, dt=100)
    prior = np.eye(3) / 2 + 2 * upper @ upper.T
    marginal = np.eye(4) / 4 + lower @ prior @ lower.T
    gain = prior @ lower.T @ np.linalg.inv(marginal)
    assert_allclose(run.mean("v1")[-1], upper @ eta + gain @ (y - lower @ upper @ eta))
    assert_allclose(run.covariance("v1")[-1], prior - gain @ lower @ prior)
    exact = multivariate_normal(lower @ upper @ eta, marginal).logpdf(y)
    assert_allclose(run.log_evidence[-1], exact)


@pytest.mark.parametrize("dt", [0.05, 3.0])
def test_a_linear_dynamic_model_follows_its_closed_form_at_any_step(dt):
    """With g = x, f = -x/2, precisions 4 and 2, and the ramp y = 1 + 2t: μ̇ = Mμ + 4ỹ."""
    level = Level(g=[[1]], f=[[-0.5]], x=3, g_precision=4, f_precision=2)
    t = dt * np.arange(12)
    run = by_flow(ContinuousModel(level, orders=2, smoothness=0.5**0.5), 1 + 2 * t, dt, window=2)
    motion_error = np.array([[0.5, 1], [0, 0.5]])
    M = np.eye(2, k=1) - 4 * np.eye(2) - 2 * motion_error.T @ motion_error
    slope = np.linalg.solve(M, [-8, 0])
    offset = np.linalg.solve(M, slope - [4, 8])
    exact = [offset + slope * s + expm(M * s) @ ([3, 0] - offset) for s in t]
    assert_allclose(run.motion("x1")[:, 0], exact, atol=1e-11)


def test_a_nonlinear_run_converges_on_an_ode_solvers():
    model = ContinuousModel(Level(g=lambda x, v: v**2, v=1, g_precision=2), orders=1)
    exact = solve_ivp(lambda t, v: 4 * v * (3 - v**2) - (v - 1), (0, 0.2), [1], rtol=1e-11).y[0, -1]
    gaps = [
        abs(by_flow(model, [3] * (n + 1), 0.2 / n).mean("v1")[-1, 0] - exact) for n in (20, 200)
    ]
    assert gaps[1] < gaps[0] / 5 and gaps[1] < 1e-3


def test_supplied_numerical_and_vectorised_jacobians_agree():
    matrix = np.array([[0.0, 1, 0], [-1, 0, 1]])
    forms = [
        {"f": matrix},
        {"f": lambda x, v: [x[1], v[0] - x[0]]},
        {"f": spring, "vectorised": True},
        {"f": spring, "f_jacobian": matrix},
        {"f": spring, "f_jacobian": lambda x, v: matrix},
    ]
    levels = [Level(g=[[1, 0, 0]], x=[1, 0], v=0, **form) for form in forms]
    runs = [by_flow(ContinuousModel(level), WAVE, 0.1) for level in levels]
    for run in runs[1:]:
        assert_allclose(run.motion("x1"), runs[0].motion("x1"), atol=1e-10)
        assert_allclose(run.sd("v1"), runs[0].sd("v1"), atol=1e-10)


@pytest.mark.parametrize("vectorised", [False, True])
def test_a_batch_equals_its_members_run_alone(vectorised):
    def run(precision, stiffness, batch=()):
        level = Level(
            g=[[1, 0, 0]],
            f=lambda x, v, theta: spring(x, v, theta[..., 0]),
            x=[1, 0],
            v=0,
            theta=stiffness,
            g_precision=precision,
            vectorised=vectorised,
        )
        model = ContinuousModel(level, batch=batch, learn={"theta1": 8, "y": 8})
        return by_flow(model, WAVE[:8], 0.1)

    precisions, stiffnesses = np.array([1.0, 50]), np.array([0.5, 1, 2])
    together = run(precisions[:, None, None], stiffnesses[:, None], (2, 3))
    for i, j in itertools.product(range(2), range(3)):
        alone = run(precisions[i], stiffnesses[j])
        assert_allclose(together.motion("x1")[:, i, j], alone.motion("x1"), atol=1e-8)
        assert_allclose(together.moment_evidence[:, i, j], alone.moment_evidence, atol=1e-7)


def test_a_run_can_be_continued_and_uses_no_later_sample():
    model = ContinuousModel(Level(g=[[1, 0, 0]], f=spring, x=[1, 0], v=0))
    whole, first = by_flow(model, WAVE, 0.1), by_flow(model, WAVE[:20], 0.1)
    rest = track_motion(model, whole.motion("y")[19:], 0.1, start=first.last)
    assert_allclose(first.mean("x1"), whole.mean("x1")[:20])
    assert_allclose(rest.mean("x1"), whole.mean("x1")[19:])
    assert_allclose(rest.time, whole.time[19:])


@pytest.mark.parametrize("dt", [0.1, 0.005])
def test_close_noisy_samples_are_tracked_at_the_defaults(dt):
    t = np.arange(0, 8, dt)
    y = np.random.default_rng(0).normal(np.sin(t), 0.1)
    model = ContinuousModel(Level(g=[[1]], f=[[0]], x=0, g_precision=100))
    default, narrow = (
        np.std((by_flow(model, y, dt, window=window).mean("x1")[:, 0] - np.sin(t))[t > 1])
        for window in (None, 3)
    )
    assert default < 0.15 < narrow


def test_one_long_step_of_action_meets_the_prior_through_the_real_response():
    """The data are 2u, whatever the arcs say, so u must end at half the expected value."""
    model = ContinuousModel(Level(g=[[1]], v=3), orders=1)
    belief = initial_belief(model, action=0)
    after = step(model, belief, [[0]], 200, sensitivity=[[[1]]], response=[[[2]]])
    assert_allclose(after.action, [1.5])


def test_a_changing_prior_is_followed():
    model = ContinuousModel(Level(g=[[1]], v=0), eta_precision=3, orders=1)
    assert_allclose(by_flow(model, [0, 0, 0], 50, eta=[0, 4, -8]).mean("v1")[:, 0], [0, 3, -6])


@pytest.mark.parametrize("sensory", [-8, 0, 8, 16])
@pytest.mark.parametrize("motion", [-8, 0, 8, 16])
@pytest.mark.parametrize("orders", [1, 3, 6])
def test_extreme_precisions_give_finite_results(sensory, motion, orders):
    level = Level(
        g=[[1, 1, 1]],
        f=lambda x, v: lorenz(x) / 64,
        x=[1, 2, 25],
        g_precision=np.exp(sensory),
        f_precision=np.exp(motion),
        vectorised=True,
    )
    run = by_flow(ContinuousModel(level, orders=orders), 28 + 5 * WAVE, 1.0)
    assert np.abs(run.mean("x1")).max() < 1e3
    assert np.isfinite([run.free_energy, run.moment_evidence]).all()


def test_learning_finds_a_gain_and_a_noise_level():
    rng = np.random.default_rng(0)
    cause = np.sin(0.3 * np.arange(600)) + 2
    y = 3 * cause[:, None] + rng.normal(0, 0.5, (600, 4))
    level = Level(g=lambda x, v, theta: np.repeat(theta * v, 4, -1), v=2, theta=1, vectorised=True)
    model = ContinuousModel(level, eta_precision=1e6, orders=1, learn={"theta1": 400, "y": 40})
    run = by_flow(model, y, 1.0, eta=cause)
    assert_allclose(run.parameter("theta1")[-200:].mean(), 3, atol=0.05)
    assert_allclose(run.parameter("y")[-200:].mean(), np.log(4), atol=0.2)


def test_the_kalman_filter_matches_conditioning_on_the_whole_series():
    transition, noise = discretise(np.array([[-0.5]]), np.array([[1.0]]), 0.4)
    assert_allclose([transition, noise], [[[np.exp(-0.2)]], [[1 - np.exp(-0.4)]]])
    y, one = WAVE[:6, None], np.eye(1)
    means, covariances = kalman_filter(y, transition, noise, one, one / 4, np.zeros(1), one)
    prior = np.exp(-0.2 * np.abs(np.subtract.outer(range(6), range(6))))
    gain = prior @ np.linalg.inv(prior + np.eye(6) / 4)
    assert_allclose(means[-1], (gain @ y)[-1])
    assert_allclose(covariances[-1], (prior - gain @ prior)[-1, -1])


def test_the_trace_names_each_value_by_its_symbol_and_counts_free_energy_once():
    model = ContinuousModel(Level(g=[[1]], v=0), Level(g=[[1]], v=0), orders=1, learn={"y": 4})
    with recording() as trace:
        run = by_flow(model, [1, 1, 1], 0.5)
    for event in trace.events:
        assert set(event.values) <= {s.key for s in registry()[event.equation_id].symbols}
    counted = [(event.step, event.values["F"]) for event in trace.events if "F" in event.values]
    assert_allclose(counted, list(enumerate(run.free_energy[:2])))
    assert {(event.world_run_id, event.bundle_id) for event in trace.events} == {
        (1, model.bundle_id)
    }
