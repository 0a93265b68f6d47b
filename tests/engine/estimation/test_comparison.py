import numpy as np
import pytest
from scipy import stats

from cookbook.engine.estimation.comparison import exceedance, fixed_effects, random_effects
from tests.engine.estimation.spm import SPM


@pytest.mark.parametrize("case", SPM["random_effects"], ids=lambda case: case["name"])
def test_random_effects_agree_with_spm(case):
    found = random_effects(case["log_evidence"])
    assert found.alpha == pytest.approx(case["alpha"], abs=0.01)
    for name in ("expected_frequency", "exceedance", "protected_exceedance", "omnibus_risk"):
        assert getattr(found, name) == pytest.approx(case[name], abs=0.001)


def test_one_outlier_flips_only_the_sum():
    evidence = SPM["random_effects"][1]["log_evidence"]
    assert fixed_effects(evidence).posterior[1] > 0.99
    assert random_effects(evidence).protected_exceedance[0] > 0.99


@pytest.mark.parametrize("alpha", [(1, 1), (1, 2.5), (30, 22), (50_200, 50_000), (1, 90_000)])
def test_exceedance_of_two_is_a_beta_tail(alpha):
    expected = stats.beta(*alpha).sf(0.5)
    assert exceedance(np.array(alpha, float))[0] == pytest.approx(expected, abs=1e-6)


def test_exceedance_of_many_matches_sampling():
    alpha = np.array([5.0, 1.0, 6.5, 4.0])
    draws = np.random.default_rng(0).dirichlet(alpha, 200_000).argmax(axis=1)
    assert exceedance(alpha) == pytest.approx(np.bincount(draws) / len(draws), abs=0.005)


def test_evidence_counts_only_within_a_subject():
    evidence = np.random.default_rng(0).normal(size=(9, 3))
    shifted = evidence - 1e6 * np.arange(9)[:, None]
    assert random_effects(shifted).alpha == pytest.approx(random_effects(evidence).alpha)
    assert fixed_effects(shifted).posterior == pytest.approx(fixed_effects(evidence).posterior)


@pytest.mark.parametrize("compare", [fixed_effects, random_effects])
def test_bad_evidence_is_refused(compare):
    with pytest.raises(ValueError, match=r"log_evidence\[1, 0\] is nan"):
        compare([[0, 1], [np.nan, 1]])
    with pytest.raises(ValueError, match="shape"):
        compare([1, 2])
