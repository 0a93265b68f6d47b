import numpy as np
import pytest

from cookbook.fitting import confusion, fit, frequencies, predictions, reversal, simulate


@pytest.mark.parametrize(
    ("diagonal", "verdict"),
    [
        ([1, 0.5, 0.9], "The hardest to recognise is b."),
        ([0.5, 1, 0.5], "The hardest to recognise are a and c."),
        ([1, 1, 1], "Every model is recognised equally often."),
    ],
)
def test_the_confusion_matrix_names_no_loser_among_ties(diagonal, verdict):
    shares = np.diag(diagonal) + np.roll(np.diag(1 - np.array(diagonal)), 1, axis=1)
    assert confusion(shares, ["a", "b", "c"]).summary.endswith(verdict)


def test_two_models_with_the_same_fit_are_both_named():
    study, _ = simulate(reversal(), subjects=3, trials=20, seed=0)
    result = fit(study, ["rescorla-wagner"], starts=1)
    result.models["twin"] = result.models["rescorla-wagner"]
    both = "Rescorla–Wagner and Rescorla–Wagner"
    assert f"The commonest are {both}, each" in frequencies(result).summary
    assert f"from {both}." in predictions(result).summary
