import numpy as np
import pytest

from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.reduction import reduce_gaussian
from tests.engine.estimation.spm import SPM


def scalar(mean, precision):
    return Gaussian(np.array(mean, float)[..., None], np.array([[precision]], float))


@pytest.mark.parametrize("case", SPM["gaussian_reduction"], ids=lambda case: case["name"])
def test_agrees_with_spm_and_the_closed_form(case):
    def read(name):
        return Gaussian(np.array(case[f"{name}_mean"], float), np.linalg.inv(case[f"{name}_cov"]))

    reduced, change = reduce_gaussian(read("posterior"), read("prior"), read("reduced_prior"))
    assert change == pytest.approx(case["exact_log_evidence_change"], abs=1e-8)
    assert change == pytest.approx(case["log_evidence_change"], abs=1e-4)
    assert reduced.mean == pytest.approx(case["reduced_posterior_mean"], abs=1e-5)
    assert reduced.covariance == pytest.approx(np.array(case["reduced_posterior_cov"]), abs=1e-5)


def test_a_batch_of_reduced_priors_gives_each_ones_evidence():
    means = np.array([1.5, 0.0, -3.0])
    _, change = reduce_gaussian(scalar(1.6, 5), scalar(0, 1), scalar(means, 10))

    def evidence(mean, precision):  # of one datum, 2, seen with precision 4
        variance = 1 / precision + 1 / 4
        return -(np.log(2 * np.pi * variance) + (2 - mean) ** 2 / variance) / 2

    assert change == pytest.approx(evidence(means, 10) - evidence(0, 1))


def test_a_prior_too_wide_for_the_posterior_is_refused():
    with pytest.raises(ValueError, match="not positive definite"):
        reduce_gaussian(scalar(0, 1), scalar(0, 3), scalar(0, 1))
