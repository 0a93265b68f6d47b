import numpy as np
import pytest
from scipy import optimize, stats

from cookbook.engine import probing
from cookbook.engine.probing import ProbeBelief

PRIOR = ProbeBelief(np.array([0.3, -0.2]), np.array([[0.5, 0.2], [0.2, 0.3]]))
U, Y, PRECISION = np.array([0.6, 0.8]), np.array(0.9), 7.0


def on_a_grid(belief):
    points = np.stack(np.meshgrid(*[np.linspace(-6, 6, 301)] * 2), axis=-1).reshape(-1, 2)
    weights = stats.multivariate_normal(*belief).pdf(points)
    return points, weights / weights.sum()


def test_update_is_bayes_rule_and_its_free_energy_is_surprise():
    points, weights = on_a_grid(PRIOR)
    joint = weights * stats.norm.pdf(Y, points @ U, PRECISION**-0.5)
    q = probing.update(PRIOR, U, Y, PRECISION)
    assert q.mean == pytest.approx(np.average(points, axis=0, weights=joint))
    assert q.covariance == pytest.approx(np.cov(points.T, aweights=joint, ddof=0))
    assert -np.log(joint.sum()) == pytest.approx(probing.free_energy(q, PRIOR, U, Y, PRECISION).F)


def test_searching_for_the_least_free_energy_finds_the_update():
    def belief(v):
        root = np.array([[np.exp(v[2]), 0], [v[3], np.exp(v[4])]])
        return ProbeBelief(v[:2], root @ root.T)

    def F(v):
        return probing.free_energy(belief(v), PRIOR, U, Y, PRECISION).F

    found, q = belief(optimize.minimize(F, np.zeros(5)).x), probing.update(PRIOR, U, Y, PRECISION)
    assert found.mean == pytest.approx(q.mean, abs=1e-4)
    assert found.covariance == pytest.approx(q.covariance, abs=1e-4)


def test_information_gain_is_the_entropy_that_a_reading_removes():
    after = probing.update(PRIOR, U, Y, PRECISION)
    fall = stats.multivariate_normal(*PRIOR).entropy() - stats.multivariate_normal(*after).entropy()
    assert probing.probe_value(PRIOR, U, PRECISION, 2, 1).information_gain == pytest.approx(fall)


def test_pragmatic_value_is_the_expected_log_preference():
    readings = stats.norm(U @ PRIOR.mean, np.sqrt(U @ PRIOR.covariance @ U + 1 / PRECISION))
    expected = readings.expect(stats.norm(2.0, 0.4**-0.5).logpdf)
    value = probing.probe_value(PRIOR, U, PRECISION, wanted=2.0, preference=0.4)
    assert value.pragmatic_value == pytest.approx(expected)
