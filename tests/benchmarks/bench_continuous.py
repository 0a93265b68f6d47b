"""Generalised filtering: growth with length, and a Lorenz system beside filterpy's EKF.

Needs filterpy, from the `bench` dependency group. Both filters see the same samples, know the true
flow, start from the same wrong state, and have their noise settings tuned on other recordings.
"""

import itertools
import time

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.continuous.flows import lorenz
from cookbook.worlds.continuous import ContinuousWorld, generate

# Time is counted in samples, of which there are 100 to each unit of Lorenz's own time.
SPEED, STEPS, SETTLED, RECORDINGS = 0.01, 1000, 200, 32
GUESS = np.array([5.0, 5.0, 20.0])
SENSORS = {"first state": np.eye(3)[:1], "all three states": np.eye(3)}


def flow(x, v=None):
    return SPEED * lorenz(x)


def slope(x):
    return SPEED * np.array([[-10, 10, 0], [28 - x[2], -1, -x[0]], [x[1], x[0], -8 / 3]])


def record(sensor, seed, recordings, steps=STEPS):
    """True states and samples, `[time, recording, ...]`. The sensors' noise is white."""
    rng = np.random.default_rng(seed)
    world = ContinuousWorld(
        f=flow,
        g=sensor,
        x=rng.normal([1, 1, 25], 3, (recordings, 3)),
        state_noise=0.05,
        vectorised=True,
        batch=[recordings],
    )
    history = generate(world, steps, 1.0, rng)
    return history.x, rng.normal(history.y[..., 0], 1.0)


def generalised(y, sensor, precisions, batch=()):
    level = Level(
        f=flow,
        g=sensor,
        x=GUESS,
        g_precision=precisions[..., :1],
        f_precision=precisions[..., 1:],
        vectorised=True,
    )
    return track(ContinuousModel(level, orders=2, smoothness=0.1, batch=batch), y, 1.0).mean("x1")


class LorenzEKF(ExtendedKalmanFilter):
    """Second order in time, like local linearisation."""

    def predict_x(self, u=0):
        self.x = self.x + (np.eye(3) + slope(self.x) / 2) @ flow(self.x)


def extended(y, sensor, variance):
    ekf = LorenzEKF(dim_x=3, dim_z=len(sensor))
    ekf.x, ekf.P, ekf.Q = GUESS.copy(), 25 * np.eye(3), variance * np.eye(3)
    means = []
    for sample in y:
        ekf.update(sample, lambda x: sensor, lambda x: sensor @ x)
        means.append(ekf.x)
        ekf.F = np.eye(3) + slope(ekf.x)
        ekf.predict()
    return np.array(means)


def error(means, x, axis=None):
    return np.sqrt(((means - x)[SETTLED:] ** 2).mean(axis=axis))


def tune(sensor):
    x, y = record(sensor, 0, 3)
    grid = np.exp(list(itertools.product(np.arange(-3.5, 1, 0.5), range(0, 7))))
    means = generalised(y[:, None], sensor, grid[:, None], (len(grid), 3))
    variance = min(
        10.0 ** np.arange(-3.5, -0.5, 0.5),
        key=lambda q: sum(error(extended(y[:, i], sensor, q), x[:, i]) for i in range(3)),
    )
    return grid[error(means, x[:, None], (0, 2, 3)).argmin()], variance


def timed(function, *arguments, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        times.append(time.perf_counter() - start)
    return result, min(times)


def each_extended(y, sensor, variance):
    return np.stack([extended(one, sensor, variance) for one in y.swapaxes(0, 1)], axis=1)


def verdict(met):
    return "met" if met else "missed"


def compare():
    print("| Lorenz filter | Sensed | Ours | filterpy EKF | EKF / ours | Target | |")
    print("|---|---|--:|--:|--:|---|---|")
    for name, sensor in SENSORS.items():
        precisions, variance = tune(sensor)
        x, y = record(sensor, 1, RECORDINGS)
        ours, ours_all = timed(generalised, y, sensor, precisions, [RECORDINGS], repeats=2)
        theirs, theirs_all = timed(each_extended, y, sensor, variance, repeats=2)
        ours_one = timed(generalised, y[:, 0], sensor, precisions)[1]
        theirs_one = timed(extended, y[:, 0], sensor, variance)[1]
        for what, a, b, goal in [
            ("RMS error (sensor noise 1)", error(ours, x), error(theirs, x), 1),
            (f"Seconds, {STEPS} samples", ours_one, theirs_one, 2),
            (f"Seconds, {RECORDINGS} such recordings", ours_all, theirs_all, 2),
        ]:
            cells = f"{a:.3f} | {b:.3f} | {b / a:.2f} | {goal} or more | {verdict(b / a >= goal)}"
            print(f"| {what} | {name} | {cells} |")


def growth():
    print("| Samples | Seconds | µs a sample | Target | |\n|--:|--:|--:|---|---|")
    sensor, costs = SENSORS["first state"], []
    y = record(sensor, 2, 1, 16_000)[1][:, 0]
    for steps in (1_000, 4_000, 16_000):
        seconds = timed(generalised, y[:steps], sensor, np.array([0.4, 20]), repeats=2)[1]
        costs.append(1e6 * seconds / steps)
        linear = verdict(costs[-1] < 1.25 * costs[0])
        print(f"| {steps} | {seconds:.2f} | {costs[-1]:.0f} | within 25% of the first | {linear} |")


if __name__ == "__main__":
    compare()
    print()
    growth()
