import numpy as np
import pytest

from cookbook.engine.estimation.gaussian import Gaussian
from cookbook.engine.estimation.groups import empirical_bayes

PRIOR = Gaussian(np.array([1.0, 0.0]), np.eye(2))


def measured(values, precision):
    """Each subject's posterior, after one look at each parameter."""
    precision = np.broadcast_to(precision, len(values))[:, None]
    mean = (precision * values + PRIOR.mean) / (precision + 1)
    return Gaussian(mean, (precision + 1)[..., None] * np.eye(2))


def design(subjects):
    return np.column_stack([np.ones(subjects), np.arange(subjects) % 2 - 0.5])


def test_a_planted_effect_is_found_unshrunk_and_only_where_it_is(seeds):
    for seed in seeds:
        rng, X = np.random.default_rng(seed), design(600)
        truth = X @ [[2.0, -1.0], [0.8, 0.0]] + 0.5 * rng.normal(size=(600, 2))
        found = empirical_bayes(measured(truth + rng.normal(size=(600, 2)) / 2, 4), PRIOR, X)
        assert found.effects == pytest.approx(np.array([[2, -1], [0.8, 0]]), abs=0.2)
        assert found.between_sd == pytest.approx([0.5, 0.5], abs=0.12)
        assert found.probability[1, 0] > 0.99 > found.probability[1, 1]


def test_a_subject_who_was_not_measured_changes_nothing():
    values = np.random.default_rng(0).normal(size=(11, 2))
    without = empirical_bayes(measured(values[:10], 9), PRIOR, design(10))
    with_blank = empirical_bayes(measured(values, [9] * 10 + [0]), PRIOR, design(11))
    assert with_blank.effects == pytest.approx(without.effects, abs=1e-6)


def test_a_design_that_cannot_be_fitted_is_refused():
    fits = measured(np.zeros((4, 2)), 1)
    with pytest.raises(ValueError, match="repeat"):
        empirical_bayes(fits, PRIOR, np.ones((4, 2)))
    with pytest.raises(ValueError, match="a row for each subject"):
        empirical_bayes(fits, PRIOR, design(5))
