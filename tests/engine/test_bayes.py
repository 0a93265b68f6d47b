import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook.engine import bayes
from cookbook.engine.trace import recording

FROG = [0.1, 0.9], [0.81, 0.01]


def close(got, expected):
    assert_allclose(got, expected, rtol=0, atol=5e-5)


def test_the_books_frog():
    close(bayes.posterior(*FROG), [0.9, 0.1])
    close([bayes.surprise(*FROG), bayes.bayesian_surprise(*FROG)], [2.4079, 1.7578])
    close(bayes.surprise(np.eye(2), FROG[1]), [0.2107, 4.6052])
    assert bayes.bayesian_surprise([0, 1], FROG[1]) == 0
    still = FROG[0], [0.19, 0.99]
    close([bayes.posterior(*still)[0], bayes.surprise(*still)], [0.0209, 0.0943])


def test_the_frogs_free_energy_for_four_beliefs():
    terms = bayes.free_energy([[q, 1 - q] for q in (0.1, 0.5, 0.9, 0.99)], *FROG)
    close(terms.energy, [4.4908, 3.6119, 2.7330, 2.5353])
    close(terms.entropy, [0.3251, 0.6931, 0.3251, 0.0560])
    close(terms.complexity, [0, 0.5108, 1.7578, 2.2246])
    close(terms.accuracy, [-4.1657, -2.4079, -0.6502, -0.2547])
    close(terms.divergence, [1.7578, 0.5108, 0, 0.0713])
    close(terms.F, [4.1657, 2.9188, 2.4079, 2.4793])


def test_the_parts_of_F_at_the_posterior():
    model = [0.2, 0.8], [0.9, 0.3]
    terms = bayes.free_energy(bayes.posterior(*model), *model)
    got = terms.complexity, terms.accuracy, terms.F
    assert_allclose(got, [0.134362, -0.733139, 0.867501], atol=5e-7)


def test_the_three_lines_agree_with_zeros_and_broadcasting(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        belief = rng.dirichlet(np.ones(3), size=(4, 1, 1)) @ np.eye(3, 4)
        prior, likelihood = rng.dirichlet(np.ones(4), size=(5, 1)), rng.random((2, 4))
        likelihood[0, 3] = likelihood[1, 0] = 0
        t = bayes.free_energy(belief, prior, likelihood)
        assert {term.shape for term in t} == {(4, 5, 2)}
        assert np.isfinite(t.F[..., 0]).all() and np.isposinf(t.F[..., 1]).all()
        assert_allclose([t.energy - t.entropy, t.divergence - t.log_evidence], [t.F, t.F])


def test_updating_in_turn_is_repeated_bayes(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        belief, rows = rng.dirichlet(np.ones(4)), rng.random((3, 6, 4))
        updates = bayes.update_in_turn(belief, rows)
        for t in range(6):
            assert_allclose(updates.surprises[:, t], bayes.surprise(belief, rows[:, t]))
            belief = bayes.posterior(belief, rows[:, t])
            assert_allclose(updates.beliefs[:, t + 1], belief)


def test_a_belief_returns_from_odds_that_underflow():
    updates = bayes.update_in_turn([0.5, 0.5], [[0.9, 0.1]] * 400 + [[0.1, 0.9]] * 500)
    assert updates.beliefs[400, 1] == 0
    assert_allclose(updates.log_beliefs[-1] @ [-1, 1], 100 * np.log(9))


@pytest.mark.parametrize("rate", [0.2, 1, 1.5])
def test_descent_shrinks_the_error_in_log_odds_geometrically(rate):
    path = bayes.descend([0.5, 0.5], *FROG, rate=rate, steps=100)
    log_odds = np.log(path.beliefs) @ [1, -1]
    assert_allclose(log_odds, np.log(9) * (1 - (1 - rate) ** np.arange(101.0)), atol=1e-12)
    assert path.terms.F[-1] == pytest.approx(-np.log(0.09))


def test_an_impossible_observation_has_no_posterior_and_infinite_surprise():
    for function in (bayes.posterior, bayes.bayesian_surprise):
        with pytest.raises(ValueError, match="impossible"):
            function([1, 0], [0, 1])
    assert bayes.surprise([1, 0], [0, 1]) == np.inf


@pytest.mark.parametrize(
    ("prior", "likelihood", "message"),
    [
        ([0.5, 0.6], [1, 1], "the prior must sum to 1, not 1.1"),
        ([1.5, -0.5], [1, 1], "the prior must be finite and not negative, but holds -0.5"),
        ([0.5, 0.5], [np.nan, 1], "the likelihood must be finite"),
        ([0.5, 0.5], [1], "the prior has 2 states, but the likelihood 1"),
        (0.5, [1, 1], "one number for each state"),
    ],
)
def test_bad_arrays_are_refused(prior, likelihood, message):
    with pytest.raises(ValueError, match=message):
        bayes.posterior(prior, likelihood)


def test_each_function_emits_its_own_equation_only():
    with recording() as trace:
        bayes.posterior(*FROG)
        bayes.surprise(*FROG)
        bayes.bayesian_surprise(*FROG)
        bayes.free_energy([0.9, 0.1], *FROG)
    ids = [event.equation_id for event in trace.events]
    assert ids == ["bayes", "surprise", "bayesian-surprise", "vfe"]
    assert trace.events[-1].values["F"] == pytest.approx(-np.log(0.09))


def test_a_price_on_complexity_runs_from_the_best_fit_through_bayes_to_the_prior():
    close(bayes.thrifty_belief(*FROG, [1e-3, 1, 1e6]), [[1, 0], [0.9, 0.1], [0.1, 0.9]])
    with pytest.raises(ValueError, match="price"):
        bayes.thrifty_belief(*FROG, 0)
