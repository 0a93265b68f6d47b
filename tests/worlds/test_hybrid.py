import numpy as np
import pytest
from scipy.special import softmax

from cookbook import Model
from cookbook.engine.continuous import ContinuousModel, Level
from cookbook.engine.levels import UpperLevel
from cookbook.worlds.continuous import ContinuousWorld
from cookbook.worlds.hybrid import simulate_hybrid

TARGETS = np.array([[-1.0], [0.0], [2.0]])
STATIC = ContinuousModel(Level(g=[[1]], v=[0], g_precision=2), eta_precision=4, orders=1)


def loop(upper, model, world, epochs=4, steps=3, dt=20.0):
    rng = np.random.default_rng(0)
    return simulate_hybrid(upper, TARGETS, model, world, epochs=epochs, steps=steps, dt=dt, rng=rng)


def test_the_discrete_belief_is_bayes_rule_on_the_closed_form():
    prior, world = np.array([0.5, 0.3, 0.2]), ContinuousWorld(f=[[0]], g=[[1]], x=[0.8])
    epochs = loop(UpperLevel(Model(A=[np.eye(3)], D=[prior])), STATIC, world)
    each = -((0.8 - TARGETS[:, 0]) ** 2) / (1 / 2 + 1 / 4) / 2
    for looks, epoch in enumerate(epochs):
        before, after = (softmax(np.log(prior) + n * each) for n in (looks, looks + 1))
        np.testing.assert_allclose(epoch.eta, before @ TARGETS)
        np.testing.assert_allclose(epoch.conclusion.marginals[0], after)


def test_a_choice_moves_the_body_without_a_jump():
    aim = np.eye(3)[:, None, :].repeat(3, axis=1)
    upper = UpperLevel(Model(A=[np.eye(3)], B=[aim], D=[[0, 1, 0]], log_C=[[0, 0, 3]]))
    model = ContinuousModel(Level(g=[[1, 0]], f=[[-1, 1]], x=[0], v=[0]), orders=2)
    world = ContinuousWorld(f=[[0, 1]], g=[[1, 0]], x=[0], u=[0])
    first, second, third = loop(upper, model, world, epochs=3, steps=80, dt=0.5)
    assert first.history.x[-1] == pytest.approx(0)
    assert third.history.x[-1] == pytest.approx(2, abs=0.05)
    assert third.history.x[0] == second.history.x[-1]
    assert third.run.time[0] == second.run.time[-1]


def test_the_levels_must_have_one_batch():
    world = ContinuousWorld(f=[[0]], g=[[1]], x=[0])
    with pytest.raises(ValueError, match="batches"):
        loop(UpperLevel(Model(A=[np.eye(3)]), batch=2), STATIC, world)
