"""Precisions that are far from the truth cost the default little more than a Kalman filter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.worlds.continuous import ContinuousWorld, generate

SPRING = [[0, 1], [-0.25, 0]]


def swinging(dt, kind, seed):
    rng = np.random.default_rng(seed)
    world = ContinuousWorld(f=SPRING, g=[[1, 0]], x=[2, 0], sensor_noise=0.1, state_noise=0.03)
    _, x, y = generate(world, 300, dt, rng)
    return x, y[..., 0] if kind == "smooth" else rng.normal(x[:, :1], 0.1)


def test_a_pendulum_is_followed_with_the_sensors_precision_left_at_1():
    def swing(x, v):
        return [x[1], -0.25 * np.sin(x[0])]

    world = ContinuousWorld(f=swing, g=[[1, 0]], x=[2, 0], sensor_noise=0.1)
    _, x, y = generate(world, 300, 0.2, np.random.default_rng(0))
    level = Level(f=swing, g=[[1, 0]], x=[0, 0], f_precision=20)
    run = track(ContinuousModel(level), y[..., 0], 0.2)
    assert np.abs(run.mean("x1") - x)[50:].mean() < 0.06
    assert 0.3 < run.smoothness[-1] < 0.7


@pytest.mark.parametrize("seed", [2, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 3))])
@pytest.mark.parametrize(("dt", "kind"), [(0.2, "smooth"), (0.2, "white"), (0.05, "white")])
def test_precisions_may_be_out_100_fold_either_way(dt, kind, seed):
    x, y = swinging(dt, kind, seed)
    factors = [(0.01, 1), (100, 1), (1, 0.01), (1, 100), (0.01, 0.01), (100, 100)]
    sensor, flow = np.transpose(factors)[..., None, None]
    level = Level(
        f=SPRING,
        g=[[1, 0]],
        x=[0, 0],
        g_precision=sensor / 0.1**2,
        f_precision=flow * np.eye(2) / 0.03**2,
    )
    runs = (track(ContinuousModel(level, white=white, batch=[6]), y, dt) for white in (None, 1))
    ours, kalman = (((r.mean("x1") - x[:, None])[50:] ** 2).mean(axis=(0, 2)) for r in runs)
    assert np.sqrt(ours / kalman).max() < 1.3


def test_the_stated_precisions_still_set_the_sd_and_the_evidence():
    _, y = swinging(0.5, "smooth", 0)
    factor = np.array([0.01, 1, 100])[:, None, None]
    level = Level(
        f=SPRING,
        g=[[1, 0]],
        x=[0, 0],
        g_precision=factor / 0.1**2,
        f_precision=factor * np.eye(2) / 0.03**2,
    )
    run = track(ContinuousModel(level, batch=[3]), y, 0.5)
    assert_allclose(run.smoothness[-1], 0.5, rtol=0.2)
    assert_allclose(run.sd("x1")[-1, :, 0] / run.sd("x1")[-1, 1, 0], [10, 1, 0.1], rtol=0.25)
    assert run.log_evidence.sum(axis=0).argmax() == 1
