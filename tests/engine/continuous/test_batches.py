"""A batch gives what its members give alone, and a learnt noise reaches the best value."""

import numpy as np
import pytest

from cookbook.engine.continuous import ContinuousModel, Level, track

SHARED = {
    "f": [[-0.2, 1], [-0.5, -0.3]],
    "g": [[1, 0.5]],
    "x": [1, -1],
    "f_precision": [2, 5],
    "g_precision": [4],
    "x_precision": [1, 2],
}


@pytest.mark.parametrize("white", [1, 0.5])
@pytest.mark.parametrize("as_function", [False, True])
@pytest.mark.parametrize("varied", ["g", "x", "f_precision", "g_precision", "x_precision", "f"])
def test_any_one_argument_may_differ_between_members(varied, as_function, white):
    y = np.random.default_rng(0).normal(size=30)
    y[5] = np.nan
    versions = np.multiply.outer([0.3, 1, 4], SHARED[varied])

    def run(value, batch=()):
        given = SHARED | {varied: value}
        if as_function and varied != "f":
            given |= {"f": lambda x, v: np.dot(SHARED["f"], x), "f_jacobian": SHARED["f"]}
        model = ContinuousModel(Level(**given), white=white, smoothness=0.5, batch=batch)
        found = track(model, y, dt=0.5)
        return found.log_evidence, found.sd("x1"), found.smoothed().mean("x1")

    together = run(versions, [3])
    for i, version in enumerate(versions):
        for whole, alone in zip(together, run(version), strict=True):
            assert whole[:, i] == pytest.approx(alone, abs=1e-6)


def best_log_precisions(y):
    """Of the sensor and of a random walk's steps, on a grid, by a plain Kalman filter."""
    grid = np.meshgrid(np.linspace(-2, 2, 81), np.linspace(0, 5, 101))
    (R, Q), mean, P, evidence = np.exp(np.negative(grid)), 0, 10, 0
    for sample in y:
        S, error = P + R, sample - mean
        evidence = evidence - (np.log(S) + error**2 / S) / 2
        mean, P = mean + P / S * error, P - P**2 / S + Q
    return np.array([axis.flat[evidence.argmax()] for axis in grid])


@pytest.mark.parametrize("guess", [(0, 2), (12, 14), (14, 2), (0, 16), (-12, -10), (-8, 10)])
def test_both_noises_are_found_from_guesses_that_are_far_out(guess):
    rng = np.random.default_rng(0)
    y = np.cumsum(rng.normal(0, 0.3, 150)) + rng.normal(0, 1, 150)
    sensor, steps = np.exp(guess)
    level = Level(f=[[0]], g=[[1]], x=0, x_precision=0.1, g_precision=sensor, f_precision=steps)
    run = track(ContinuousModel(level, white=1, learn={"y": 0.01, "x1": 0.01}), y, dt=1)
    for name, first, best in zip(("y", "x1"), guess, best_log_precisions(y), strict=True):
        assert abs(first + run.parameter(name)[-1, 0] - best) < run.parameter_sd(name)[-1, 0] < 1
