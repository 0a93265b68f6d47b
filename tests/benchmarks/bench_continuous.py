"""The filter beside filterpy on the same work, and its growth with the number of samples.

Needs filterpy, from the `bench` dependency group. Both sides get the same samples, functions,
Jacobians and white noises, and give a mean and a covariance for every sample. Ours also gives the
evidence. On Lorenz, each side integrates the linearised flow and its noise at every step, filterpy
with its own `van_loan_discretization`. Further rows give filterpy a cheaper, first-order step, and
time our default, which infers the kind of noise as well.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
from filterpy.common import van_loan_discretization
from filterpy.kalman import ExtendedKalmanFilter, KalmanFilter

from cookbook.engine.continuous import (
    ContinuousModel,
    Level,
    discretise,
    lorenz,
    lorenz_jacobian,
    track,
)
from cookbook.worlds.continuous import ContinuousWorld, generate

STEPS, SETTLED, RECORDINGS = 1000, 200, 32
SPRING, SPRING_DT = np.array([[0, 1], [-1, -0.2]]), 0.1
DT, GUESS, DIFFUSION = 0.01, np.array([5.0, 5.0, 20.0]), 0.44
SENSOR, SAME = np.eye(1, 3), np.eye(3)
ROOT = DIFFUSION**0.5 * SAME


def record_spring(steps):
    rng = np.random.default_rng(0)
    move, added = discretise(SPRING, np.eye(2), SPRING_DT)
    x = rng.multivariate_normal([0, 0], added, steps)
    for t in range(1, steps):
        x[t] += move @ x[t - 1]
    return x, rng.normal(x[:, :1], 1)


def record_lorenz(recordings, steps=STEPS):
    rng = np.random.default_rng(1)
    world = ContinuousWorld(
        f=lambda x, u: lorenz(x),
        g=SENSOR,
        x=rng.normal([1, 1, 25], 3, (recordings, 3)),
        state_noise=5,
        smoothness=DT / 2,
        vectorised=True,
        batch=[recordings],
    )
    x = generate(world, steps, DT, rng).x
    return x, rng.normal(x[..., :1], 1)


def our_spring(y, white=1):
    level = Level(f=SPRING, g=[[1, 0]], x=[0, 0], x_precision=1)
    return track(ContinuousModel(level, white=white), y, SPRING_DT).mean("x1")


def their_spring(y):
    kalman = KalmanFilter(dim_x=2, dim_z=1)
    kalman.F, kalman.Q = discretise(SPRING, np.eye(2), SPRING_DT)
    kalman.x, kalman.H = np.zeros(2), np.eye(1, 2)
    return kalman.batch_filter(y, update_first=True)[0]


def our_lorenz(y, white=1):
    level = Level(
        f=lambda x, v: lorenz(x),
        f_jacobian=lambda x, v: lorenz_jacobian(x),
        g=SENSOR,
        x=GUESS,
        x_precision=1 / 25,
        f_precision=1 / DIFFUSION,
        vectorised=True,
    )
    return track(ContinuousModel(level, white=white, batch=y.shape[1:-1]), y, DT).mean("x1")


class LorenzFilter(ExtendedKalmanFilter):
    def predict_x(self, u=0):
        self.x = self.x + (SAME + self.F) @ lorenz(self.x) * (DT / 2)


def their_lorenz(y, cheap=False):
    if y.ndim == 3:
        return np.stack([their_lorenz(one, cheap) for one in y.swapaxes(0, 1)], axis=1)
    extended = LorenzFilter(dim_x=3, dim_z=1)
    extended.x, extended.P, extended.Q = GUESS.copy(), 25 * SAME, DIFFUSION * DT * SAME
    means, covariances = [], []
    for sample in y:
        extended.update(sample, lambda x: SENSOR, lambda x: SENSOR @ x)
        means.append(extended.x)
        covariances.append(extended.P)
        if cheap:
            extended.F = SAME + DT * lorenz_jacobian(extended.x)
        else:
            extended.F, extended.Q = van_loan_discretization(lorenz_jacobian(extended.x), ROOT, DT)
        extended.predict()
    return np.array(means)


def timed(function, y, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(y)
        times.append(time.process_time() - start)
    return result, min(times)


def verdict(met):
    return "met" if met else "missed"


def compare():
    print("| 1,000 samples | Ours, ms | filterpy, ms | Ratio | Target | Our error | Its error |")
    print("|---|--:|--:|--:|---|--:|--:|")
    spring, many = record_spring(STEPS), record_lorenz(RECORDINGS)
    cheaply = partial(their_lorenz, cheap=True)
    one = many[0][:, 0], many[1][:, 0]
    for name, (x, y), ours, theirs, goal in [
        ("One linear recording", spring, our_spring, their_spring, 2),
        ("One Lorenz recording", one, our_lorenz, their_lorenz, 1),
        (f"{RECORDINGS} Lorenz recordings", many, our_lorenz, their_lorenz, 10),
        ("One Lorenz, filterpy's step cheaper", one, our_lorenz, cheaply, 0),
        (f"{RECORDINGS} Lorenz, filterpy's step cheaper", many, our_lorenz, cheaply, 0),
        ("Linear, inferring the noise", spring, lambda y: our_spring(y, None), their_spring, 0),
        ("Lorenz, inferring the noise", one, lambda y: our_lorenz(y, None), their_lorenz, 0),
    ]:
        (a, mine), (b, peer) = (timed(each, y, 5 if y.ndim == 2 else 2) for each in (ours, theirs))
        target = f"{goal}: {verdict(peer / mine >= goal)}" if goal else "ours does more"
        speeds = f"{1e3 * mine:.1f} | {1e3 * peer:.1f} | {peer / mine:.2f}"
        errors = " | ".join(f"{(means - x)[SETTLED:].std():.3f}" for means in (a, b))
        print(f"| {name} | {speeds} | {target} | {errors} |")


def growth():
    print("| Model | Samples | µs a sample | Bytes a sample | Neither grows by 25% |")
    print("|---|--:|--:|--:|---|")
    for name, y, function in [
        ("Lorenz", record_lorenz(1, 16_000)[1][:, 0], our_lorenz),
        ("Linear, inferring the noise", record_spring(16_000)[1], lambda y: our_spring(y, None)),
    ]:
        costs = []
        for steps in (1_000, 4_000, 16_000):
            seconds = timed(function, y[:steps], repeats=2)[1]
            tracemalloc.start()
            function(y[:steps])
            costs.append(np.array([1e6 * seconds, tracemalloc.get_traced_memory()[1]]) / steps)
            tracemalloc.stop()
            linear = verdict((costs[-1] < 1.25 * costs[0]).all())
            print(f"| {name} | {steps} | {costs[-1][0]:.0f} | {costs[-1][1]:.0f} | {linear} |")


if __name__ == "__main__":
    compare()
    print()
    growth()
