import numpy as np
import pytest

from cookbook import Learning
from cookbook.worlds import Scenario, bandit_model, bandit_world, reversal_model, reversal_world


def test_a_gambler_learns_the_odds_of_the_arm_that_it_settles_on():
    run = Scenario(bandit_model(3), bandit_world([0.2, 0.8, 0.4]), {"batch": 200}, 60).run()
    assert (run.actions[-1, :, 0] == 1).mean() > 0.8
    odds = run.agent.learned_model().A[0][:, 1, 2]
    assert np.median(odds) == pytest.approx(0.8, abs=0.04)


def test_forgetting_helps_after_the_odds_change():
    settings = {"learning": Learning(forgetting=np.repeat([0, 0.15], 150))}
    run = Scenario(bandit_model(), bandit_world([0.9, 0.1], {50: [0.1, 0.9]}), settings, 62).run()
    keeps, forgets = (run.actions[-1, :, 0] == 1).reshape(2, -1).mean(axis=1)
    assert keeps < 0.2 and forgets > 0.8


def test_a_chooser_follows_reversals():
    world = reversal_world(reversals=[30, 15])
    run = Scenario(reversal_model(), world, {"batch": 300}, steps=45).run()
    assert run.states[[14, 15, 29, 30], 0, 1].tolist() == [0, 1, 1, 0]
    assert ((run.actions[..., 0] == run.states[1:, :, 1]).mean(axis=1)[[13, 28, 43]] > 0.8).all()


@pytest.mark.parametrize(("reliability", "asks"), [(1.0, True), (0.6, False)])
def test_a_hint_is_taken_only_if_it_says_more_than_a_guess(reliability, asks):
    model = reversal_model(hint_reliability=reliability)
    run = Scenario(model, reversal_world(hint_reliability=reliability), steps=1).run()
    assert (run.actions[0, 0] == 2) == asks


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: bandit_world([0.5, 1.5]), "from 0 to 1"),
        (lambda: bandit_world([0.5]), "two or more"),
        (lambda: bandit_world([0.5, 0.5], {3: [0.5, 0.5, 0.5]}), "shape"),
        (lambda: bandit_model(3, [[1, 1]]), "counts has shape"),
        (lambda: reversal_world(volatility=0.1, reversals=[5]), "not both"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(ValueError, match=message):
        build()
