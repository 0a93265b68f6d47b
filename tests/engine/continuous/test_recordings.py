"""Recordings in the forms in which instruments and other libraries hand them over."""

import numpy as np
import pytest

from cookbook.engine.continuous import ContinuousModel, Level, track

LEVEL = Level(f=[[-0.5]], g=[[1]], x=0, x_precision=1, g_precision=4)
MODEL = ContinuousModel(LEVEL, white=1)
Y = np.array([0.3, -999, 0.8, 1.1])


def test_a_masked_sample_is_missing():
    masked = track(MODEL, np.ma.masked_equal(Y, -999), dt=1)
    gaps = track(MODEL, np.where(Y == -999, np.nan, Y), dt=1)
    assert np.array_equal(masked.mean("x1"), gaps.mean("x1"))
    assert np.array_equal(masked.log_evidence, gaps.log_evidence)


@pytest.mark.parametrize("flow", [[[-0.5]], lambda x, v: -0.5 * x])
def test_samples_that_share_a_moment_match_one_joint_gaussian(flow):
    times = np.array([0, 0, 0, 1, 1, 1, 2.5, 2.5])
    y = np.random.default_rng(0).normal(size=len(times))
    level = Level(f=flow, g=[[1]], x=0, x_precision=1, g_precision=4)
    run = track(ContinuousModel(level, white=1), y, times=times)
    prior = np.exp(-0.5 * np.abs(times[:, None] - times))  # the first belief is the stationary one
    spread = prior + np.eye(len(y)) / 4
    weights = np.linalg.solve(spread, y)
    evidence = -(y @ weights + np.linalg.slogdet(2 * np.pi * spread)[1]) / 2
    assert run.log_evidence.sum() == pytest.approx(evidence, abs=1e-4)
    assert run.smoothed().mean("x1")[:, 0] == pytest.approx(prior @ weights, abs=1e-4)


def test_shared_moments_are_the_limit_of_close_ones_when_the_noise_is_inferred():
    rng = np.random.default_rng(1)
    times = np.sort(np.append(np.arange(30.0), [4, 4, 17]))
    y = np.sin(times / 3) + rng.normal(0, 0.5, len(times))
    model = ContinuousModel(LEVEL, learn={"y": 1})
    tied = track(model, y, times=times)
    close = track(model, y, times=times + 1e-9 * np.arange(len(y)))
    assert tied.smoothed().mean("x1") == pytest.approx(close.smoothed().mean("x1"), abs=1e-3)
    assert tied.log_evidence.sum() == pytest.approx(close.log_evidence.sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: track(MODEL, Y, times=np.arange(4).astype("datetime64[ms]")), "holds dates"),
        (lambda: track(MODEL, Y, times=np.arange(4).astype("timedelta64[ns]")), "durations"),
        (lambda: track(MODEL, Y, dt=np.timedelta64(30, "ms")), "durations"),
        (lambda: track(MODEL, Y + 1j, dt=1), "complex"),
        (lambda: track(MODEL, Y, np.arange(4)), "write times="),
        (lambda: track(LEVEL, Y, dt=1), r"ContinuousModel\(level\), not a Level"),
        (lambda: ContinuousModel(LEVEL, learn=["y"]), "precision of its prior"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cure(slip, message):
    with pytest.raises(ValueError, match=message):
        slip()
