"""Weak precisions must not let a belief run away."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.continuous.flows import lorenz

by_flow = partial(track, scheme="flow")
WEAK = Level(g=[[1]], f=[[0]], x=1, g_precision=np.exp(-4), f_precision=np.exp(-4))


@pytest.mark.parametrize("orders", [2, 3, 4, 6])
@pytest.mark.parametrize("flow", [[[0, 1], [0, 0]], [[0, 1], [-1, 0]], [[0, 1], [-1, -1]]])
def test_a_belief_comes_to_rest_with_the_data_at_any_precision(flow, orders):
    precisions = np.exp([-8.0, -4, -2, 0, 8, 16])[:, None]
    level = Level(g=[[1, 0]], f=flow, x=[1, 0], g_precision=precisions, f_precision=precisions)
    means = by_flow(ContinuousModel(level, orders=orders, batch=[6]), np.zeros(60), 5000).mean("x1")
    assert np.abs(means).max() <= 1 and np.abs(means[-1]).max() < 1e-6


def test_the_rate_is_the_books_unless_that_is_unstable():
    level = Level(g=[[1]], v=1, g_precision=[[1e-3], [1]])
    model = ContinuousModel(level, eta=0, eta_precision=[[1e-3], [1]], batch=[2])
    run = by_flow(model, np.full(200, 4.0), 1)
    assert run.rate[-1, 0] > 1 and run.rate[-1, 1] == 1
    assert_allclose(run.mean("v1")[-1], 2)


@pytest.mark.parametrize("orders", [2, 3, 6])
def test_a_long_run_of_a_chaotic_model_stays_near_its_attractor(orders):
    weak = np.exp([-8.0, -4, -2])[:, None]
    level = Level(
        g=[[1, 1, 1]],
        f=lambda x, v: lorenz(x) / 64,
        x=[1, 2, 25],
        g_precision=weak,
        f_precision=weak,
        vectorised=True,
    )
    y = 28 + 5 * np.sin(0.1 * np.arange(500))
    assert (
        np.abs(by_flow(ContinuousModel(level, orders=orders, batch=[3]), y, 1).mean("x1")).max()
        < 99
    )


def test_a_belief_does_not_follow_an_explosive_flow_away_from_the_data():
    level = Level(g=[[1]], f=[[0.1]], x=1, g_precision=np.exp(-8))
    assert abs(by_flow(ContinuousModel(level, orders=2), np.zeros(600), 1).mean("x1")[-1, 0]) < 1e-3


def test_a_set_rate_that_is_unstable_is_refused_early_and_the_advice_cures_it():
    with pytest.raises(ValueError, match=r"at step 32, .*f of level 1 is diverging") as refusal:
        by_flow(ContinuousModel(WEAK, orders=6, rate=1), np.zeros(200), 1)
    advised = float(str(refusal.value).split()[-1])
    run = by_flow(ContinuousModel(WEAK, orders=6, rate=advised), np.zeros(200), 1)
    assert abs(run.mean("x1")[-1, 0]) < 1e-6 and (run.rate == advised).all()
