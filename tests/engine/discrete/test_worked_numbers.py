"""The book's examples, and inputs on which other tools have gone wrong."""

from collections import Counter

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import softmax

from cookbook import Agent, Learning, MeanField, Model, Sophisticated, WholeTrial
from cookbook.engine.discrete import dirichlet
from cookbook.engine.discrete.policies import policy_posterior
from cookbook.engine.discrete.precision import infer_precision, temper
from cookbook.worlds import T_MAZE_POLICIES, bandit_model, t_maze_model
from tests.engine.discrete.brute_force import close

A_STAR, D_STAR = [[0.9, 0.3], [0.1, 0.7]], [0.2, 0.8]
SENSOR = [[0.9, 0.1], [0.1, 0.9]]


def go_to(n):
    """Action u leads to state u."""
    return np.repeat(np.eye(n)[:, None], n, axis=1)


def near(got, expected, decimals=4):
    close(np.array(got), np.array(expected), 0.51 * 10.0**-decimals)


def test_parts_of_free_energy():
    belief = Agent(Model(A=[A_STAR], D=[D_STAR])).perceive([0])
    near(belief.marginals[0], [0.428571, 0.571429], 6)
    near(
        [belief.complexity, belief.accuracy, belief.free_energy], [0.134362, -0.733139, 0.867501], 6
    )


@pytest.mark.parametrize("B", [np.eye(2), np.eye(2)[..., None].repeat(2, axis=2)])
@pytest.mark.parametrize(("first", "then"), [(30, 20), (400, 500), (1500, 1499)])
def test_evidence_is_never_capped(B, first, then):
    agent = Agent(Model(A=[SENSOR], B=[B]))
    for outcome in [0] * first + [1] * then:
        belief = agent.perceive([outcome])
        agent.act([0])
    np.testing.assert_allclose(
        belief.marginals[0], softmax(np.log(9) * np.array([first, then])), 1e-8
    )


def test_a_state_too_unlikely_for_floats_can_still_be_observed_and_learned_from():
    A = [[0.9, 0.0009], [0.1, 0.9], [0, 0.0991]]
    agent = Agent(Model(A=[A], b=[np.eye(2)], d=[[1, 1]]))
    for _ in range(200):
        agent.perceive([0])
    before, belief = agent.counts.b[0], agent.perceive([2])
    close(belief.free_energy, 200 * np.log(1000) - np.log(0.0991), 1e-8)
    close((agent.counts.b[0] - before)[..., 0], np.diag([0, 1]))
    agent.new_trial()
    close(agent.counts.d[0], np.array([1, 2]))


def test_two_factors_that_are_seen_to_differ():
    model = Model(A=[[np.eye(2), 1 - np.eye(2)]], D=[[0.6, 0.4]] * 2)
    exact = Agent(model).perceive([1])
    near(exact.joint, [[0, 0.5], [0.5, 0]], 9)
    for floor in (1e-16, 1e-4):
        approximate = Agent(model, inference=MeanField(floor)).perceive([1])
        assert not approximate.exact
        assert floor / 10 < np.trace(approximate.joint) < 10 * floor


@pytest.mark.parametrize(
    ("preferences", "posterior"),
    [
        ({"C": [[0.8, 0.2]]}, [0.751949, 0.248051]),
        ({"log_C": [[0.8, 0.2]]}, [0.617748, 0.382252]),
        ({"log_C": [[1000.8, 1000.2]]}, [0.617748, 0.382252]),
    ],
)
def test_what_C_means(preferences, posterior):
    near(Agent(Model(A=[SENSOR], B=[go_to(2)], **preferences)).plan().posterior, posterior, 6)


def test_extreme_preferences_keep_their_order():
    plan = Agent(Model(A=[np.eye(3)], B=[go_to(3)], log_C=[[100, 0, 50]])).plan()
    near(plan.G, [0, 100, 50], 9)


@pytest.mark.parametrize("planner", [None, Sophisticated(), WholeTrial(True)])
def test_a_forbidden_outcome_matters_only_to_policies_that_reach_it(planner):
    def plan(B, log_C):
        model = Model(A=[np.eye(len(B))], B=[B], log_C=[log_C], D=[np.eye(len(B))[0]])
        return Agent(model, 2, planner=planner).plan()

    without, unreached = plan(go_to(2), [1, 0]), plan(go_to(3)[..., :2], [1, 0, -np.inf])
    close(
        [unreached.G, unreached.posterior, unreached.risk],
        [without.G, without.posterior, without.risk],
    )
    reached = plan(go_to(3), [1, 0, -np.inf])
    bad = (reached.policies == 2).any(axis=(1, 2))
    assert np.isposinf([reached.G[bad], reached.risk[bad], -reached.pragmatic_value[bad]]).all()
    close(reached.posterior[~bad], without.posterior)


@pytest.mark.parametrize("gamma", [0, 1])
def test_where_nothing_is_safe_the_least_risky_policy_wins(gamma):
    plan = Agent(Model(A=[A_STAR], B=[go_to(2)], C=[[1, 0]]), gamma=gamma).plan()
    assert plan.G.tolist() == [np.inf, np.inf] and plan.posterior.tolist() == [1, 0]


def test_a_forbidden_state_is_avoided_unless_its_term_is_dropped():
    model = Model(A=[np.ones((1, 2))], B=[go_to(2)], state_log_C=[[-np.inf, 0]])
    assert Agent(model).plan().posterior.tolist() == [0, 1]
    assert Agent(model, terms={"risk": 1}).plan().posterior.tolist() == [0.5, 0.5]


def test_preferences_are_read_at_the_time_of_the_outcome():
    model = Model(A=[np.eye(2)], B=[go_to(2)], log_C=[[[0, 0, 0], [0, 0, 3]]])
    agent = Agent(model, policies=[[0, 1], [1, 0]])
    agent.perceive([0])
    near(agent.plan().G, [0.741735, 3.741735], 6)


def test_ties_are_broken_evenly_and_repeatably():
    def choices(seed, **batch):
        agent = Agent(
            Model(A=[np.ones((1, 3))], B=[go_to(3)], E=[0.1, 0.45, 0.45]), seed=seed, **batch
        )
        return agent.act()[:, 0].tolist() if batch else [agent.act().item() for _ in range(600)]

    assert choices(0) == choices(0) == choices(0, batch=600) != choices(1)
    assert set(choices(0)) == {1, 2} and 240 < choices(0).count(1) < 360


def test_a_difference_of_rounding_is_a_tie():
    model = Model(A=[np.eye(2)], B=[go_to(2)], log_C=[[0.1 + 0.2 + 1e-15, 0.3]])
    assert set(Agent(model, batch=50, seed=0).act()[:, 0]) == {0, 1}


@pytest.mark.parametrize("select", ["greedy", "marginal", "sample"])
def test_factors_do_not_share_their_randomness(select):
    agent = Agent(Model(A=[np.ones((1, 2, 2))], B=[go_to(2)] * 2), select=select, seed=0)
    counts = Counter(tuple(agent.act()) for _ in range(800))
    assert len(counts) == 4 and min(counts.values()) > 150


def test_novelty_attracts():
    plan = Agent(bandit_model(2, [[1, 1], [10, 10]], preference=0)).plan()
    near(plan.posterior, [0.542093, 0.457907], 6)


def test_novelty_is_exact_for_small_counts():
    near(Agent(Model(a=[[[0.01], [0.01]]])).plan().novelty, [0.677051], 6)
    near(dirichlet.novelty([0.01, 0.01], approximate=True), 25)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0.25, 0.25), (0.4292, 1.0, -2.2639)),
        ((1, 1), (0.1931, 0.25, -1.0)),
        ((6, 1), (0.0601, 0.0714, -0.1667)),
        ((51, 51), (0.0049, 0.0049, -0.6981)),
    ],
)
def test_counting_coin_flips(counts, expected):
    novelty = [dirichlet.novelty(counts, approximate=flag) for flag in (False, True)]
    near([*novelty, dirichlet.expected_log(counts)[0]], expected)


@pytest.mark.parametrize(("prior", "heads"), [(1, 0.8571), (51, 0.5234)])
def test_five_heads_move_a_new_coin_further(prior, heads):
    agent = Agent(Model(a=[[[prior], [prior]]]))
    for _ in range(5):
        agent.perceive(0)
    near(agent.learned_model().A[0][0, 0], heads)


def test_the_expected_log_likelihood_is_used_when_asked_for():
    model = Model(a=[[[1, 51], [1, 51]]])
    near(Agent(model).perceive(0).marginals[0], [0.5, 0.5])
    belief = Agent(model, learning=Learning(expected_log=True)).perceive(0)
    near(belief.marginals[0], softmax([-1, -0.6981]))


def test_an_unreachable_state_gives_no_nan():
    B = np.array([[0.7, 0.2, 0.5], [0.3, 0.8, 0.5], [0, 0, 0]])
    agent = Agent(Model(A=[[[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]]], b=[B], d=[[0.5, 0.5, 0]]))
    agent.perceive([0]), agent.perceive([1]), agent.new_trial()
    near(agent.counts.d[0] - [0.5, 0.5, 0], [0.678832, 0.321168, 0], 6)
    added = [[0.153285, 0.009732, 0], [0.525547, 0.311436, 0], [0, 0, 0]]
    near(agent.counts.b[0][..., 0] - B, added, 6)


@pytest.mark.parametrize(("forgetting", "flips_after"), [(0, 31), (0.1, 7)])
def test_forgetting_speeds_a_reversal(forgetting, flips_after):
    agent, ahead = Agent(Model(A=[np.eye(2)], d=[[1, 1]]), learning=Learning(1, forgetting)), []
    for context in [0] * 30 + [1] * 40:
        agent.perceive([context]), agent.new_trial()
        ahead.append(agent.counts.d[0][1] > agent.counts.d[0][0])
    assert ahead.index(True) - 29 == flips_after


def test_policy_precision():
    gamma = infer_precision([1, 2], [2, 0])
    near([gamma, *policy_posterior([1, 2], gamma, F=[2, 0])], [0.688055, 0.212162, 0.787838], 6)


def test_inferred_precision_is_a_resting_point_even_where_plain_steps_would_overshoot():
    rng = np.random.default_rng(0)
    G, F = rng.normal(size=(2, 500, 4)) * 10 ** rng.uniform(-1, 2, (2, 500, 1))
    F[::7, 0], rate = np.inf, 10 ** rng.uniform(-2, 1, 500)
    gamma = infer_precision(G, F, rate)
    shift = policy_posterior(G, gamma, F=F) - policy_posterior(G, gamma)
    np.testing.assert_allclose(rate + (shift * G).sum(axis=1), 1 / gamma, rtol=1e-7)


def test_an_agent_infers_precision_from_what_it_has_seen():
    model = Model(A=[SENSOR], B=[go_to(2)], log_C=[[1, 0]])
    gammas = []
    for outcome in (0, 1):
        agent = Agent(model, policies=[[0, 0], [1, 1]], gamma=2, planner=WholeTrial(True))
        assert agent.plan().gamma == 2
        agent.act(), agent.perceive(outcome)
        G, F = agent.plan().G, agent.plan().F

        def error(beta, G=G, F=F):
            return 0.5 + (softmax(-F - G / beta) - softmax(-G / beta)) @ G - beta

        gammas.append(agent.plan().gamma)
        close(gammas[-1], 1 / brentq(error, 0.01, 10))
    assert gammas[0] > 2 > gammas[1]


def test_precision_on_a_column():
    near(temper([0.1, 0.2, 0.3, 0.4], 0.1), [0.2306, 0.2471, 0.2574, 0.2649])
    near(temper([0.1, 0.2, 0.3, 0.4], 10), [0, 0.0009, 0.0533, 0.9458])
    assert temper([0.99, 0.01, 0], 0).tolist() == [0.5, 0.5, 0]
    assert temper([0.99, 0.01, 0], 1e4)[1] > 0


def test_model_reduction():
    near(dirichlet.reduce_counts([9, 3], [1, 1], [8, 2]).log_evidence_ratio, 0.8324)
    removed = dirichlet.reduce_counts([[9, 9], [1, 2]], [[1], [1]], [[1], [0]])
    close(removed.log_evidence_ratio, np.array([np.log(9), -np.inf]))
    with pytest.raises(ValueError, match="swapped"):
        dirichlet.reduce_counts([1, 1], [9, 3], [8, 2])
    with pytest.raises(ValueError, match="rules out"):
        dirichlet.reduce_counts([9, 0], [1, 0], [8, 2])


def test_t_maze_one_step():
    agent = Agent(t_maze_model())
    agent.perceive(["centre", "nothing"])
    plan = agent.plan()
    table = [plan.risk, plan.ambiguity, plan.information_gain, plan.pragmatic_value, plan.G]
    arm = [6.7836, 0.0980, 0.5951, -7.4768, 6.8817]
    centre, cue = [8.4768, 0, 0, -8.4768, 8.4768], [6.7836, 0, 0.6931, -7.4768, 6.7836]
    near(np.transpose(table), [centre, cue, arm, arm])
    near(plan.posterior, [0.0614, 0.3336, 0.3025, 0.3025])
    assert agent.act().tolist() == [1, 0]
    agent.perceive({"sight": "cue says left"})
    near([*agent.plan().G, agent.plan().posterior[2]], [8.4768, 7.4768, 1.7168, 13.2368, 0.9957])


def test_t_maze_ten_policies():
    G = [16.9535, 15.2604, 15.3584, 15.3584, 13.7633, 13.7633, 15.2604, 13.5672, 13.6653, 13.6653]
    near(Agent(t_maze_model(), policies=T_MAZE_POLICIES).plan().G, G)


@pytest.mark.parametrize(
    ("policies", "gamma", "expected"),
    [
        (T_MAZE_POLICIES, 1, [0.1062, 0.5772, 0.1583]),
        (T_MAZE_POLICIES, 16, [0, 0.9423, 0.0289]),
        (None, 1, [0.0545, 0.2960, 0.3248]),
        (None, 16, [0, 0.8032, 0.0984]),
    ],
)
def test_t_maze_first_move(policies, gamma, expected):
    def agent(**settings):
        return Agent(t_maze_model(), 2, gamma, 0, policies=policies, **settings)

    near(agent().plan().action_probabilities[0][:3], expected)
    assert agent().act()[0] == 1
    assert min(agent(select="marginal").act()[0], 2) == np.argmax(expected)
    for alpha in (1, 0.3):
        moves = agent(select="sample", alpha=alpha, batch=4000).act()[:, 0]
        chances = temper(agent().plan().move_probabilities, alpha)
        close(np.bincount(moves, minlength=4) / 4000, chances, 0.03)
