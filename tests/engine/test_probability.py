import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from cookbook.engine import probability as P


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_agreement_with_scipy_along_any_axis(axis, seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        x = rng.normal(scale=5, size=(4, 3, 5))
        p, q = P.normalise(rng.random(x.shape), axis), P.softmax(x, axis)
        assert_allclose(q, special.softmax(x, axis))
        assert_allclose(P.log_softmax(x, axis), special.log_softmax(x, axis), atol=1e-12)
        assert_allclose(P.logsumexp(x, axis), special.logsumexp(x, axis))
        assert_allclose(P.entropy(p, axis), stats.entropy(p, axis=axis))
        assert_allclose(P.kl_divergence(q, p, axis), stats.entropy(q, p, axis=axis))
        assert_allclose(P.expectation(p, x, axis), np.average(x, axis, weights=p))


def test_zeros_are_exact():
    assert P.log(0.0) == -np.inf
    assert P.expectation([0.0, 1.0], [-np.inf, 2.0]) == 2.0
    assert P.kl_divergence([0.0, 1.0], [0.0, 1.0]) == 0.0
    assert P.kl_divergence([0.5, 0.5], [0.0, 1.0]) == np.inf
    assert_array_equal(P.softmax([-np.inf, 3.0]), [0.0, 1.0])
    assert P.logsumexp([-np.inf, -np.inf]) == -np.inf


def test_the_entropy_of_a_certainty_prints_without_a_sign():
    assert str(P.entropy([1.0, 0.0])) == "0.0"


@pytest.mark.parametrize("shift", [-1e5, 1e5])
def test_large_logs_neither_overflow_nor_vanish(shift):
    x = np.log([0.25, 0.75]) + shift
    assert_allclose(P.softmax(x), [0.25, 0.75])
    assert_allclose(P.logsumexp(x), shift)


def test_logsumexp_over_several_axes():
    x = np.zeros((2, 3, 4))
    assert_allclose(P.logsumexp(x, (0, 2)), np.full(3, np.log(8)))
    assert P.logsumexp(x, (0, 2), keepdims=True).shape == (1, 3, 1)


def test_normalise_leaves_its_argument_alone():
    weights = np.array([1.0, 3.0])
    assert_array_equal(P.normalise(weights), [0.25, 0.75])
    assert_array_equal(weights, [1.0, 3.0])
