"""At its defaults, the filter's errors are small and its intervals mean what they say."""

import numpy as np
import pytest
from scipy.linalg import expm

from cookbook.engine.continuous import (
    ContinuousModel,
    Level,
    discretise,
    kalman_filter,
    lorenz,
    lorenz_jacobian,
    track,
)
from cookbook.worlds.continuous import ContinuousWorld, generate
from tests.engine.continuous.test_filter import stable_flow

FULL = pytest.mark.full


def covered(error, sd):
    return (np.abs(error) < 1.645 * sd).mean()


def recording(rng, kind, unit, steps):
    """A random stable model, with time counted in `unit`s, and the truth and samples of a run."""
    size, dt = rng.integers(1, 4), rng.uniform(0.15, 0.5) * unit
    flow, sensor = stable_flow(rng, size) / unit, rng.normal(size=(rng.integers(1, 3), size))
    sd, force = rng.uniform(0.2, 0.6), rng.uniform(0.5, 1.5)
    if kind == "white":
        precision = unit / force**2
        move, added = discretise(flow, np.eye(size) / precision, dt)
        x = rng.multivariate_normal(np.zeros(size), added, steps)
        for t in range(1, steps):
            x[t] += move @ x[t - 1]
        y = rng.normal(x @ sensor.T, sd)
    else:
        share, precision = rng.uniform(0.1, 0.9) * (kind == "mixed"), (unit / force) ** 2
        world = ContinuousWorld(
            f=flow,
            g=sensor,
            x=np.zeros(size),
            state_noise=force / unit,
            sensor_noise=sd * (1 - share) ** 0.5,
            smoothness=rng.uniform(0.4, 1) * unit,
        )
        _, x, y = generate(world, steps, dt, rng)
        y = rng.normal(y[..., 0], sd * share**0.5)
    level = Level(f=flow, g=sensor, x=np.zeros(size), f_precision=precision, g_precision=sd**-2)
    return level, dt, x, y


def tuned_kalman_error(level, dt, x, y):
    """The least error of a Kalman filter whose ratio of noises is tuned against the truth."""
    size, errors = len(level.x), []
    move, added = discretise(level.f, np.eye(size) / dt, dt)
    for ratio in np.geomspace(0.03, 100, 9):
        model = move, ratio * added, level.g, np.eye(len(level.g))
        errors.append((kalman_filter(y, *model, level.x, np.eye(size))[0] - x)[100:].std())
    return min(errors)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=FULL) for n in range(1, 6))])
@pytest.mark.parametrize("unit", [0.03, 1, 30])
@pytest.mark.parametrize("kind", ["white", "smooth", "mixed"])
def test_random_linear_models_in_any_unit_of_time(kind, unit, seed):
    rng = np.random.default_rng([seed, len(kind), int(100 * unit)])
    level, dt, x, y = recording(rng, kind, unit, 4000)
    run = track(ContinuousModel(level), y, dt)
    error = (run.mean("x1") - x)[100:]
    assert 0.85 <= covered(error, run.sd("x1")[100:]) <= 0.95
    assert error.std() <= 1.05 * tuned_kalman_error(level, dt, x, y)


@pytest.mark.parametrize("white", [1, pytest.param(None, marks=FULL)])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=FULL) for n in (1, 2))])
def test_on_lorenz_it_is_as_good_as_the_extended_filter(seed, white):
    rng, guess, dt = np.random.default_rng(seed), np.array([5.0, 5, 20]), 0.01
    world = ContinuousWorld(
        f=lambda x, u: lorenz(x),
        g=[[1, 0, 0]],
        x=[1, 1, 25],
        state_noise=5,
        smoothness=dt / 2,
        vectorised=True,
    )
    x = generate(world, 1500, dt, rng).x
    y = rng.normal(x[:, :1], 1)
    diffusion = 25 * dt * np.pi**0.5
    mean, covariance, extended = guess, 25 * np.eye(3), []
    for sample in y:
        gain = covariance[:, 0] / (covariance[0, 0] + 1)
        mean, covariance = (
            mean + gain * (sample - mean[0]),
            covariance - np.outer(gain, covariance[0]),
        )
        extended.append(mean)
        move = expm(dt * lorenz_jacobian(mean))
        mean = mean + dt * lorenz(mean + dt * lorenz(mean) / 2)
        covariance = move @ covariance @ move.T + diffusion * dt * np.eye(3)
    level = Level(
        f=lambda x, v: lorenz(x),
        g=[[1, 0, 0]],
        x=guess,
        f_precision=1 / diffusion if white else 1 / 25,
        vectorised=True,
    )
    ours = track(ContinuousModel(level, white=white), y, dt).mean("x1")
    assert (ours - x)[200:].std() <= 1.05 * (extended - x)[200:].std()


def test_a_clean_oscillator_is_tracked_with_time_in_seconds():
    y = np.cos(2 * np.pi * 0.01 * np.arange(600))
    level = Level(f=[[0, 1], [-4 * np.pi**2, 0]], g=[[1, 0]], x=[1, 0])
    assert np.abs(track(ContinuousModel(level), y, 0.01).mean("x1")[:, 0] - y).max() < 0.01


def decaying(steps, sensor_noise, batch=()):
    world = ContinuousWorld(
        f=[[-1]], g=[[1]], x=0, sensor_noise=sensor_noise, state_noise=1, batch=batch
    )
    return generate(world, steps, 0.25, np.random.default_rng(0))


@pytest.mark.parametrize("scheme", ["filter", "flow"])
def test_the_evidence_is_highest_for_the_true_flow(scheme):
    rates = np.array([0.01, 0.5, 1, 2, 4])
    level = Level(f=-rates[:, None, None], g=[[1]], x=0, g_precision=100)
    run = track(
        ContinuousModel(level, batch=[5]), decaying(600, 0.1).y[..., 0], 0.25, scheme=scheme
    )
    assert rates[run.log_evidence.sum(axis=0).argmax()] == 1


@pytest.mark.parametrize("scheme", ["filter", "flow"])
@pytest.mark.parametrize(("a", "sensor", "state"), [(1, 1, 0.1), (0.05, 0.3, 0.05)])
def test_sd_is_calibrated_under_both_schemes(a, sensor, state, scheme):
    world = ContinuousWorld(f=[[-a]], g=[[1]], x=0, sensor_noise=sensor, state_noise=state)
    _, x, y = generate(world, 3000, 1, np.random.default_rng(0))
    level = Level(f=[[-a]], g=[[1]], x=0, g_precision=sensor**-2, f_precision=state**-2)
    run = track(ContinuousModel(level), y[..., 0], 1, scheme=scheme)
    assert 0.85 <= covered((run.mean("x1") - x)[200:], run.sd("x1")[200:]) <= 0.97


@pytest.mark.parametrize("scheme", ["filter", "flow"])
@pytest.mark.parametrize("dt", [0.1, 1])
def test_the_precision_of_white_noise_is_learnt(dt, scheme):
    y = np.random.default_rng(0).normal(0, 0.5, 1500)
    model = ContinuousModel(Level(f=[[-1]], g=[[1]], x=0, f_precision=1e3), learn={"y": 10})
    run = track(model, y, dt, scheme=scheme)
    assert abs(run.parameter("y")[-1, 0] - np.log(4)) < 2.5 * run.parameter_sd("y")[-1, 0] < 0.15


def decay_learner(guess, prior, batch=()):
    level = Level(
        f=lambda x, v, a: -a * x, g=[[1]], x=0, theta=guess, g_precision=400, vectorised=True
    )
    return ContinuousModel(level, learn={"theta1": prior}, batch=batch)


@pytest.mark.parametrize("scheme", ["flow", pytest.param("filter", marks=FULL)])
def test_a_decay_rate_is_learnt_from_a_poor_guess(scheme):
    run = track(decay_learner(0.1, 0.25), decaying(700, 0.05).y[..., 0], 0.25, scheme=scheme)
    assert abs(run.parameter("theta1")[-1, 0] - 1) < 2.5 * run.parameter_sd("theta1")[-1, 0] < 0.35


@FULL
def test_the_intervals_of_a_learnt_parameter_cover_it():
    y = decaying(600, 0.05, batch=[60]).y[..., 0]
    run = track(decay_learner(0.3, 0.25, batch=[60]), y, 0.25)
    assert 0.8 <= covered(run.parameter("theta1")[-1] - 1, run.parameter_sd("theta1")[-1]) <= 0.98


def test_the_filter_recovers_when_a_smooth_sensor_turns_rough():
    _, x, y = decaying(1200, 0.3)
    y = y[..., 0]
    y[400:] = np.random.default_rng(1).normal(x[400:], 0.3)
    run = track(ContinuousModel(Level(f=[[-1]], g=[[1]], x=0, g_precision=0.3**-2)), y, 0.25)
    assert run.white("y")[399] < 0.05 and run.white("y")[-1] > 0.4
    assert (run.mean("x1") - x)[400:].std() < 0.33


def test_a_model_that_sets_its_orders_keeps_the_smoothness_that_weights_them():
    def swing(x, v):
        return [x[1], -0.25 * np.sin(x[0])]

    world = ContinuousWorld(f=swing, g=[[1, 0]], x=[2, 0], sensor_noise=0.1)
    _, x, y = generate(world, 150, 0.2, np.random.default_rng(0))
    model = ContinuousModel(Level(f=swing, g=[[1, 0]], x=[0, 0], f_precision=20), orders=4)
    run = track(model, y[..., 0], 0.2)
    assert run.smoothness[-1] == 0.5 and np.abs(run.mean("x1") - x)[50:].mean() < 0.1
