import numpy as np
import pytest

from cookbook.engine.probability import softmax
from cookbook.fitting import reversal
from cookbook.fitting.replay import replay
from cookbook.fitting.trials import Trials

# Left wins; left loses; a hint names right; and one more choice.
TRIALS = Trials.of([([0, 0, 2, 1], [1, 0, 3, 1], [True, False, False, False])])


def probabilities(name, **values):
    model = reversal(hint=True).candidate(name)
    theta = [p.theta(np.array(values[p.name], float)) for p in model.parameters]
    return np.exp(replay(model, np.array([theta]), TRIALS)[0][0])


def test_win_stay_lose_shift_by_hand():
    found = probabilities(
        "win-stay-lose-shift", win_stay=2, lose_shift=1, follow_hint=3, hint_bias=-1
    )
    assert found == pytest.approx(softmax([[0, 0, -1], [2, 0, -1], [0, 1, -1], [0, 3, -1]]))


def test_sticky_rescorla_wagner_learns_from_a_hint():
    found = probabilities(
        "sticky-rescorla-wagner",
        learning_rate=0.5,
        hint_rate=0.8,
        inverse_temperature=2,
        repetition=0.3,
        hint_bias=-1,
    )
    values = np.array([[0.5, 0.5, 0.5], [0.75, 0.5, 0.5], [0.375, 0.5, 0.5], [0.075, 0.9, 0.5]])
    last = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1]])
    assert found == pytest.approx(softmax(2 * values + 0.3 * last + [0, 0, -1]))
