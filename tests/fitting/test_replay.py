import numpy as np
import pytest

from cookbook.fitting import bandit, reversal, simulate
from cookbook.fitting.replay import likelihood, replay, trial_terms
from cookbook.fitting.trials import Trials, one_hot

TASKS = {"reversal": reversal(), "hint": reversal(hint=True), "bandit": bandit(3)}
each_model = pytest.mark.parametrize(
    ("task", "model"),
    [pytest.param(t, c, id=f"{name}-{c.name}") for name, t in TASKS.items() for c in t.candidates],
)


@each_model
def test_a_model_scores_its_own_choices_at_the_rate_it_makes_them(task, model):
    study, theta = simulate(task, model.name, subjects=150, trials=40, blocks=2)
    trials = study.trials()
    p = np.exp(replay(model, theta, trials)[0])
    error = one_hot(trials.choices, model.options) - p
    assert p.sum(axis=-1) == pytest.approx(1)
    for weight in (np.ones_like(p), p > 0.7):  # overall, and where it is confident
        spread = np.sqrt((weight * p * (1 - p)).sum(axis=(0, 1)))
        assert (np.abs((weight * error).sum(axis=(0, 1))) <= 4 * spread).all()


@each_model
def test_a_choice_is_scored_before_its_outcome(task, model):
    study, theta = simulate(task, model.name, subjects=6, trials=20)
    trials = study.trials()
    changed = trials._replace(outcomes=trials.outcomes ^ (np.arange(20) >= 10))
    before, after = (replay(model, theta, each)[0] for each in (trials, changed))
    assert np.array_equal(before[:, :11], after[:, :11])
    assert np.array_equal(before[:, 11], after[:, 11]) == (model.name == "chance")


@each_model
def test_blocks_are_independent_and_padding_adds_nothing(task, model):
    study, theta = simulate(task, model.name, subjects=1, trials=30, blocks=2)
    whole = study.subjects[0][1:4]
    parts = Trials.of([whole, [x[:15] for x in whole], [x[15:] for x in whole]])
    L = likelihood(model, parts)(np.tile(theta, (1, 3, 1)), np.arange(3))[0]
    assert L[0] == pytest.approx(L[1] + L[2])
    assert L[0] == pytest.approx(trial_terms(model, theta, study.trials()).sum())


def test_a_missed_trial_is_neither_scored_nor_learned_from():
    trials = Trials.of([([0, -1, 0, 1], [1, -1, 0, 1], [True, False, False, False])])
    terms = trial_terms(reversal().candidate("rescorla-wagner"), np.array([[0, np.log(3)]]), trials)
    assert terms[0, 1] == 0
    assert terms.sum() == pytest.approx(-1.603141, abs=1e-6)
    assert trials.previous().tolist() == [[-1, 0, 0, 0]]
