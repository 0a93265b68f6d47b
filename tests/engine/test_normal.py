import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from cookbook.engine.normal import Normal, combine, descend, free_energy


def one_datum(x):
    """A standard normal prior, and y = 2 seen with precision 4."""
    return stats.norm.logpdf(x) + stats.norm.logpdf(2, x, 0.5)


def two_peaks(x):
    return np.logaddexp(-2 * (x - 2) ** 2, -2 * (x + 2) ** 2)


def test_densities_broadcast():
    x = np.linspace(-3, 3, 5)[:, None]
    assert_allclose(Normal([0, 1], [1, 2]).density(x), stats.norm.pdf(x, [0, 1], [1, 2]))


def test_a_prior_is_one_more_cue():
    assert_allclose(combine(Normal(0, 1), Normal(2, 0.5)), [1.6, 5**-0.5])


@pytest.mark.parametrize("start", [Normal(-5, 0.1), Normal(9, 6)])
def test_descent_finds_a_gaussian_posterior_and_its_evidence(start):
    path = descend(start, one_datum, steps=300)
    assert_allclose([path.mean[-1], path.sd[-1]], [1.6, 5**-0.5])
    assert free_energy(path, one_datum)[-1] == pytest.approx(-stats.norm.logpdf(2, 0, 1.25**0.5))


@pytest.mark.parametrize(("belief", "tolerance"), [(Normal(1, 0.5), 1e-6), (Normal(0.3, 2), 0.01)])
def test_free_energy_against_quadrature(belief, tolerance):
    q = stats.norm(*belief)
    F, _ = integrate.quad(lambda x: q.pdf(x) * (q.logpdf(x) - two_peaks(x)), -20, 20, points=[0])
    assert free_energy(belief, two_peaks) == pytest.approx(F, abs=tolerance)


def test_descent_ends_at_the_nearer_minimum():
    path = descend(Normal([-1, 1], 0.5), two_peaks, steps=100)
    best = optimize.minimize(lambda p: free_energy(Normal(*p), two_peaks), [2, 0.5]).x
    assert_allclose([path.mean[:, -1], path.sd[:, -1]], [[-best[0], best[0]], [best[1]] * 2], 1e-4)


@pytest.mark.parametrize("cue", [Normal(0, 0), Normal(0, -1), Normal(np.nan, 1)])
def test_a_bad_gaussian_is_refused(cue):
    with pytest.raises(ValueError, match="sd above 0"):
        combine(cue)
