import numpy as np
import pytest
from scipy import special

from cookbook.engine.special import digamma, log_beta, log_gamma

X = np.concatenate([np.logspace(-300, 300, 61), np.linspace(0.01, 40, 400)])


@pytest.mark.parametrize(
    ("ours", "scipys"), [(digamma, special.digamma), (log_gamma, special.gammaln)]
)
def test_agrees_with_scipy_over_the_whole_range(ours, scipys):
    np.testing.assert_allclose(ours(X), scipys(X), rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("bad", [0, -1.5, np.nan])
@pytest.mark.parametrize("function", [digamma, log_gamma])
def test_refuses_what_is_not_positive(function, bad):
    with pytest.raises(ValueError, match="positive"):
        function([1.0, bad])


def test_log_beta_leaves_out_zero_counts():
    np.testing.assert_allclose(
        log_beta([[2.5, 0, 4], [1, 1, 1]]), [special.betaln(2.5, 4), -np.log(2)]
    )
