from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook.engine.discrete.chain import Chain, hidden_markov
from cookbook.engine.discrete.messages import (
    floored_logs,
    marginal_messages,
    policy_free_energy,
    variational_messages,
)
from cookbook.engine.probability import normalise
from tests.engine.discrete.paths import Problem, musician, random_problem

each_scheme = pytest.mark.parametrize("scheme", [variational_messages, marginal_messages])


def test_the_books_musician():
    variational, marginal = variational_messages(musician()), marginal_messages(musician())
    assert_allclose(variational.marginals[0][2], [0.0001, 0.0007, 0.9990, 0.0001], atol=5e-5)
    assert variational.F[-1] == pytest.approx(3.8457, abs=5e-5)
    assert_allclose(marginal.marginals[0][2], [0.0112, 0.0965, 0.8811, 0.0112], atol=5e-5)


@each_scheme
@pytest.mark.parametrize("seed", range(15))
def test_F_is_the_free_energy_over_all_paths_at_every_pass(scheme, seed):
    problem = random_problem(seed, zeros=False, coupled=scheme is variational_messages)
    result, table = scheme(problem.chain(), passes=3), problem.table()
    for n, F in enumerate(result.F):
        beliefs = [s[n, t] for t in range(len(problem.observations)) for s in result.history]
        Q = reduce(np.multiply.outer, beliefs)
        assert_allclose(F, (Q * np.log(Q / table)).sum(), atol=1e-12)


@pytest.mark.parametrize("rate", [1, 0.3])
@pytest.mark.parametrize("seed", range(20))
def test_no_pass_of_variational_messages_raises_F(seed, rate):
    F = variational_messages(random_problem(seed, coupled=seed % 2).chain(), passes=8, rate=rate).F
    assert np.diff(F).max() < 1e-12


@each_scheme
def test_one_step_is_bayes_rule(scheme):
    chain = hidden_markov([0.2, 0.8], np.eye(2), [[0.9, 0.3]])
    result = scheme(chain, passes=1)
    assert_allclose(result.marginals[0], [[3 / 7, 4 / 7]])
    assert result.F[-1] == pytest.approx(0.867501, abs=5e-7)
    halfway = scheme(chain, passes=1, rate=0.5).marginals[0][0]
    assert halfway[0] / halfway[1] == pytest.approx(np.sqrt(3 / 4))


@each_scheme
def test_two_factors_known_to_differ_do_not_oscillate(scheme):
    differ = np.array([np.eye(2), 1 - np.eye(2)])
    problem = Problem([differ], [np.eye(2)[..., None]] * 2, [np.array([0.6, 0.4])] * 2, [[1]], [])
    first, second = scheme(problem.chain()).history
    assert_allclose(first[-1], first[-2], atol=1e-12)
    assert first[-1, 0] @ second[-1, 0] < 1e-12


@each_scheme
def test_an_unreachable_state_gives_no_nan(scheme):
    B = [[0.7, 0.2, 0.5], [0.3, 0.8, 0.5], [0, 0, 0]]
    result = scheme(hidden_markov([0.5, 0.5, 0], B, [[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]]))
    assert np.isfinite(result.F).all()
    assert result.marginals[0][:, 2].max() < 1e-7


def test_the_floor_is_the_price_of_a_forbidden_state():
    chain = hidden_markov([1, 0], np.eye(2), [[1, 1]])
    F = variational_messages(chain, passes=0, floor=1e-4).F
    assert_allclose(F, [np.log(0.5) - np.log(1e-4) / 2])


@each_scheme
def test_a_batch_equals_its_members(scheme):
    seen = np.random.default_rng(0).random((3, 5, 2))
    B = [[0.8, 0.3], [0.2, 0.7]]
    together = scheme(hidden_markov([0.4, 0.6], B, seen), passes=2)
    for i, row in enumerate(seen):
        alone = scheme(hidden_markov([0.4, 0.6], B, row), passes=2)
        assert_allclose(together.history[0][i], alone.history[0])
        assert_allclose(together.F[i], alone.F)


@each_scheme
def test_many_factors_never_build_their_joint(scheme):
    n, seen = 12, np.arange(1, 11) / 55
    tables = [np.log(seen).reshape([1, *(10 if g == f else 1 for g in range(n))]) for f in range(n)]
    chain = Chain(
        [np.full(10, 0.1)] * n, [np.eye(10)[..., None]] * n, tables, np.zeros((0, n), int)
    )
    assert_allclose(scheme(chain, passes=1).marginals, [[seen]] * n)


@pytest.mark.parametrize(
    "option", [{"passes": -1}, {"passes": 1.5}, {"rate": 0}, {"rate": np.nan}, {"floor": 0}]
)
def test_bad_options_are_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        variational_messages(musician(), **option)


@pytest.mark.parametrize("seed", range(12))
def test_with_coupled_transitions_no_single_belief_can_lower_the_final_F(seed):
    chain = random_problem(seed, zeros=False, coupled=True).chain()
    result, rng = variational_messages(chain, passes=40), np.random.default_rng(seed)
    nudged = [normalise(s * np.exp(rng.normal(0, 1e-3, (50, *s.shape)))) for s in result.marginals]
    assert policy_free_energy(nudged, floored_logs(chain)).min() > result.F[-1] - 1e-9


def test_marginal_messages_refuse_coupled_transitions():
    D, B = [np.full(2, 0.5)] * 2, [np.full((2, 2, 2, 1), 0.5)] * 2
    with pytest.raises(ValueError, match="that factor alone"):
        marginal_messages(Chain(D, B, [], np.zeros((1, 2), int), [[0, 1]] * 2))
