"""Laws of motion are learnt without bias at the default orders."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose

from cookbook.engine.continuous import ContinuousModel, Level, track, track_motion
from cookbook.engine.continuous.flows import spring

by_flow = partial(track, scheme="flow")
STIFFNESS = np.array([0.25, 0.5, 1.0])
PHASE = 0.25 * np.arange(500)[:, None, None] * STIFFNESS[:, None] ** 0.5


def learner(**options):
    level = Level(
        g=[[1, 0]],
        f=lambda x, v, theta: spring(x, np.zeros(1), theta[..., 0]),
        x=[2, 0],
        theta=0.1,
        vectorised=True,
    )
    return ContinuousModel(level, learn={"theta1": 4}, batch=[3], **options)


def test_stiffness_from_exact_motion():
    speed = STIFFNESS[:, None] ** 0.5
    y = np.stack([2 * speed**k * np.cos(PHASE + k * np.pi / 2) for k in range(3)], axis=-1)
    learnt = track_motion(learner(), y, 0.25).parameter("theta1")
    assert_allclose(learnt[-1, :, 0], STIFFNESS, rtol=0.01)


def test_stiffness_from_noisy_samples():
    y = np.random.default_rng(0).normal(2 * np.cos(PHASE), 0.05)
    learnt = by_flow(learner(), y, 0.25).parameter("theta1")
    assert_allclose(learnt[-100:, :, 0].mean(axis=0), STIFFNESS, rtol=0.05)


def test_stiffness_stays_at_its_prior_when_no_acceleration_is_held():
    learnt = by_flow(learner(orders=2), 2 * np.cos(PHASE[:100]), 0.25).parameter("theta1")
    assert_allclose(learnt, 0.1, atol=1e-5)


def test_a_gain_on_a_changing_prior_meets_the_data_of_the_same_moment():
    cause = np.sin(0.05 * np.arange(600))
    level = Level(g=lambda x, v, theta: theta * v, v=0, theta=1, vectorised=True)
    model = ContinuousModel(level, eta_precision=1e4, learn={"theta1": 2})
    learnt = by_flow(model, 3 * cause, 0.1, eta=cause).parameter("theta1")
    assert_allclose(learnt[-200:].mean(), 3, rtol=0.005)
