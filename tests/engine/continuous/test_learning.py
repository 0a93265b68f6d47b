"""The gradient flow learns laws of motion without bias."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose

from cookbook.engine.continuous import (
    ContinuousModel,
    Level,
    initial_belief,
    step,
    track,
    track_motion,
)
from cookbook.engine.continuous.flows import spring

by_flow = partial(track, scheme="flow")
STIFFNESS = np.array([0.25, 0.5, 1.0])
PHASE = 0.25 * np.arange(150)[:, None, None] * STIFFNESS[:, None] ** 0.5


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
    assert_allclose(learnt[-10:, :, 0].mean(axis=0), STIFFNESS, rtol=0.05)


def test_a_gain_on_a_changing_prior_meets_the_data_of_the_same_moment():
    cause = np.sin(0.05 * np.arange(200))
    level = Level(g=lambda x, v, theta: theta * v, v=0, theta=1, vectorised=True)
    model = ContinuousModel(level, eta_precision=1e4, learn={"theta1": 2})
    learnt = by_flow(model, 3 * cause, 0.1, eta=cause).parameter("theta1")
    assert_allclose(learnt[-20:].mean(), 3, rtol=0.005)


def test_stepping_by_hand_learns_what_a_whole_run_does():
    level = Level(g=lambda x, v, theta: theta * v, v=1, theta=1, g_precision=25)
    model = ContinuousModel(level, eta_precision=1e4, orders=1, learn={"theta1": 1})
    y, belief = np.random.default_rng(0).normal(3, 0.2, 30), initial_belief(model)
    for sample in y:
        belief = step(model, belief, [[sample]], 1)
    assert_allclose(belief.parameters, by_flow(model, y, 1).last.parameters)
    assert_allclose(belief.parameters, (1 + 25 * y.sum()) / (1 + 25 * 30), atol=0.01)
