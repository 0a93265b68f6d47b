import numpy as np
import pytest
from scipy import stats

from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.laplace import interval, on_ridge, variational_laplace
from cookbook.engine.estimation.quadrature import quadrature
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry


def unit(size):
    return Gaussian(np.zeros(size), np.eye(size))


def test_a_linear_gaussian_model_is_solved_exactly():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 3)), rng.normal(size=(4, 12))
    prior = Gaussian(np.array([1.0, 0, -1]), np.array([[2, 0.5, 0], [0.5, 1, 0], [0, 0, 0.1]]))
    fit = variational_laplace(
        lambda theta, who: stats.norm.logpdf(y[who] - theta @ X.T).sum(-1), prior, subjects=4
    )
    marginal = stats.multivariate_normal(X @ prior.mean, X @ prior.covariance @ X.T + np.eye(12))
    precision = prior.precision + X.T @ X
    mean = np.linalg.solve(precision, (y @ X + prior.precision @ prior.mean).T).T
    assert fit.converged.all()
    assert fit.log_evidence == pytest.approx(marginal.logpdf(y), abs=1e-7)
    assert fit.posterior.mean == pytest.approx(mean, abs=1e-7)
    sd = np.sqrt(np.diag(np.linalg.inv(precision)))
    assert interval(fit.posterior)[1] == pytest.approx(stats.norm(mean, sd).ppf(0.95), abs=1e-6)


def test_quadrature_finds_a_known_evidence():
    axis = np.linspace(-6, 6, 200)
    evidence, density = quadrature(lambda t: stats.norm(t[:, 0], 0.5).logpdf(2), unit(1), [axis])
    assert evidence == pytest.approx(stats.norm(0, 1.25**0.5).logpdf(2))
    assert density == pytest.approx(stats.norm(1.6, 0.2**0.5).pdf(axis))


def test_more_starts_find_the_higher_of_two_peaks():
    def two_peaks(theta, _):
        return np.logaddexp(-8 * (theta[..., 0] - 0.2) ** 2, 9 - 8 * (theta[..., 0] + 1.5) ** 2)

    assert variational_laplace(two_peaks, unit(1), starts=1).posterior.mean[0, 0] > 0
    assert variational_laplace(two_peaks, unit(1), starts=3).posterior.mean[0, 0] < -1


def test_a_climb_cut_short_or_stuck_in_a_dip_has_not_converged():
    def far(theta, _):
        return -50 * (theta[..., 0] - 9) ** 2

    assert not variational_laplace(far, unit(1), max_iterations=2).converged[0]
    assert variational_laplace(far, unit(1)).converged[0]
    dip = variational_laplace(lambda t, _: -5 * np.cos(t[..., 0]), unit(1), starts=1)
    assert not dip.converged[0]


def test_a_subject_without_a_likelihood_leaves_the_others_alone():
    def some(theta, who):
        return np.where(who == 1, np.nan, -2 * (theta[..., 0] - 2) ** 2)

    fit = variational_laplace(some, unit(1), subjects=3)
    assert fit.converged.tolist() == [True, False, True]
    assert fit.posterior.mean[:, 0] == pytest.approx([1.6, np.nan, 1.6], nan_ok=True)
    assert np.isnan(fit.log_evidence[1])


def test_only_the_parameters_that_trade_off_lie_on_a_ridge():
    def sum_and_third(theta, _):
        return -20 * (theta[..., 0] + theta[..., 1] - 1) ** 2 - 20 * theta[..., 2] ** 2

    fit = variational_laplace(sum_and_third, unit(3))
    assert on_ridge(fit.posterior).tolist() == [[True, True, False]]


def test_without_parameters_the_evidence_is_the_likelihood():
    fit = variational_laplace(lambda theta, who: 0 * theta.sum(-1) - who - 1, unit(0), subjects=2)
    assert fit.log_evidence.tolist() == [-1, -2]
    assert fit.converged.all()


def test_the_trace_uses_the_registrys_keys():
    with recording() as trace:
        variational_laplace(lambda theta, _: -(theta[..., 0] ** 2), unit(1))
    assert len(trace.events) == 3
    for event in trace.events:
        assert set(event.values) <= {s.key for s in registry()[event.equation_id].symbols}
