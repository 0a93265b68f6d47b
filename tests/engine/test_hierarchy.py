from itertools import product

import numpy as np
import pytest

from cookbook import Agent, Model, PerAgent, WholeTrial
from cookbook.engine.hierarchy import DeepAgent, DeepModel
from cookbook.engine.levels import UpperLevel
from cookbook.engine.trace import recording

SENTENCES = np.array(
    [[0, 2, 1, 2], [2, 2, 2, 1], [2, 0, 2, 1], [0, 2, 1, 0], [2, 2, 2, 0], [2, 0, 2, 0]]
)
SENSOR = np.array([[0.9, 0.1], [0.1, 0.9]])


def columns(rng, *shape):
    """Random distributions down the first axis, with some zeros below the first row."""
    weights = rng.random(shape) + 0.05
    weights[1:] *= rng.random(weights[1:].shape) > 0.2
    return weights / weights.sum(axis=0)


def random_model(rng):
    """Both levels act. The slow outcome sets two fast factors, and so ties them together."""
    slow = Model(A=[columns(rng, 3, 2)], B=[columns(rng, 2, 2, 2)], D=[columns(rng, 2)])
    A = rng.dirichlet(np.ones(3), size=(2, 2)).transpose(2, 0, 1)
    fast = Model(A=[A], B=[columns(rng, 2, 2, 2), columns(rng, 2, 2)])
    return DeepModel(slow, fast, priors={0: columns(rng, 2, 3), 1: columns(rng, 2, 3)})


def enumerate_paths(model, seen, moves, slow_moves):
    """P(all that was seen, the last slow state), summed over every path of both levels."""
    slow, fast = model.slow, model.fast

    def run(k, r):
        total = 0
        for a, b, c, d in product(range(2), repeat=4):
            first = model.priors[0][a, k] * model.priors[1][b, k] * fast.A[0][seen[r, 0], a, b]
            moved = fast.B[0][c, a, moves[r]] * fast.B[1][d, b, 0]
            total += first * moved * fast.A[0][seen[r, 1], c, d]
        return total

    joint, runs = np.zeros(2), range(len(seen))
    for s in product(range(2), repeat=len(seen)):
        path = slow.D[0][s[0]] * np.prod(
            [slow.B[0][s[r + 1], s[r], slow_moves[r]] for r in runs[:-1]]
        )
        for k in product(range(3), repeat=len(seen)):
            joint[s[-1]] += path * np.prod([slow.A[0][k[r], s[r]] * run(k[r], r) for r in runs])
    return joint


def play(agent, seen, moves, slow_moves):
    for (first, second), move, slow_move in zip(seen, moves, slow_moves, strict=True):
        agent.perceive(first[..., None])
        agent.act(np.stack([move, 0 * move], axis=-1))
        agent.perceive(second[..., None])
        yield agent.conclude(slow_move[..., None])


def test_two_levels_match_enumeration(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        model, data = (
            random_model(rng),
            (rng.integers(3, size=(3, 2)), *rng.integers(2, size=(2, 3))),
        )
        steps, joint = list(play(DeepAgent(model), *data)), enumerate_paths(model, *data)
        np.testing.assert_allclose(steps[-1].marginals[0], joint / joint.sum(), atol=1e-12)
        assert sum(step.surprise for step in steps) == pytest.approx(-np.log(joint.sum()))


@pytest.mark.parametrize("batch", [1, 3, 4])
def test_a_batch_is_its_agents_one_by_one(batch):
    rng = np.random.default_rng(0)
    model = random_model(rng)
    data = rng.integers(3, size=(3, 2, batch)), *rng.integers(2, size=(2, 3, batch))
    *_, together = play(DeepAgent(model, batch=batch), *data)
    for i in range(batch):
        *_, alone = play(DeepAgent(model), *(x[..., i] for x in data))
        np.testing.assert_allclose(together.marginals[0][i], alone.marginals[0])
        np.testing.assert_allclose(together.log_evidence[i], alone.log_evidence)


def test_the_fast_level_starts_from_the_exact_mixture_of_priors():
    model = random_model(np.random.default_rng(2))
    agent = DeepAgent(model)
    joint = np.einsum("k,ak,bk->ab", agent.slow.expect(), model.priors[0], model.priors[1])
    joint = joint * model.fast.A[0][1]
    belief = agent.fast.perceive([1])
    np.testing.assert_allclose(belief.joint, joint / joint.sum())
    assert agent.conclude().surprise == pytest.approx(belief.free_energy)


@pytest.mark.parametrize("size", [9, 200])
def test_a_large_fast_level_sends_up_exact_evidence(size):
    rng = np.random.default_rng(3)
    A, priors = rng.dirichlet(np.ones(3), size=size).T, {f: columns(rng, size, 2) for f in (0, 1)}
    fast = Model(A=[A, A], A_dependencies=[[0], [1]], D=[None, None])
    agent = DeepAgent(two_contexts(fast, priors=priors))
    agent.perceive([0, 2])
    expected = (A[0] @ priors[0]) * (A[2] @ priors[1])
    np.testing.assert_allclose(np.exp(agent.conclude().log_evidence), expected)


def test_seeing_one_factor_tells_of_another_that_the_same_outcome_sets():
    fast = Model(A=[np.eye(9), np.eye(9)], A_dependencies=[[0], [1]], D=[None, None])
    agent = DeepAgent(two_contexts(fast, priors={0: np.eye(9, 2), 1: np.eye(9, 2)}))
    np.testing.assert_allclose(agent.perceive([1, None]).marginals[1], np.eye(9)[1])


def test_a_paused_agent_gathers_no_more_evidence():
    agent = DeepAgent(two_contexts(), batch=2)
    agent.perceive([0])
    agent.fast.pause([True, False])
    agent.perceive(np.array([[0], [0]]))
    np.testing.assert_allclose(np.exp(agent.conclude().log_evidence), [[0.9, 0.1], [0.81, 0.01]])


def reader():
    words = np.equal.outer(range(3), SENTENCES)
    slow = Model(A=[words], B=[None, np.roll(np.eye(4), 1, axis=0)], D=[None, np.eye(4)[0]])
    return DeepAgent(DeepModel(slow, Model(A=[np.eye(3)]), priors={0: np.eye(3)}))


def test_the_books_reader():
    agent, beliefs = reader(), []
    np.testing.assert_allclose(agent.fast.marginals[0], [1 / 3, 0, 2 / 3])
    for word in SENTENCES[0]:
        agent.perceive([word])
        beliefs.append(agent.conclude().marginals[0])
    np.testing.assert_allclose(beliefs, [[0.5, 0, 0, 0.5, 0, 0]] * 3 + [[1, 0, 0, 0, 0, 0]])


def test_an_impossible_word_is_refused_and_changes_nothing():
    agent = reader()
    with pytest.raises(ValueError, match="impossible"):
        agent.perceive([1])
    agent.perceive([0])
    assert agent.conclude().surprise == pytest.approx(np.log(3))


def two_contexts(fast=None, slow=None, **links):
    slow = slow or Model(A=[np.eye(2)], D=[[0.7, 0.3]])
    return DeepModel(slow, fast or Model(A=[SENSOR]), **(links or {"priors": {0: np.eye(2)}}))


def test_a_run_that_sees_nothing_does_not_confirm_its_own_prior():
    agent = DeepAgent(two_contexts())
    for _ in range(5):
        agent.perceive([None])
        np.testing.assert_allclose(agent.conclude().marginals[0], [0.7, 0.3])


def test_a_fast_level_without_actions_moves_on_at_each_observation():
    agent = DeepAgent(two_contexts(Model(A=[SENSOR], B=[[[0, 1], [1, 0]]])))
    for outcome in (0, 1, 0):
        agent.perceive([outcome])
    np.testing.assert_allclose(np.exp(agent.fast.log_evidence), [0.9**3, 0.1**3])


def test_a_belief_returns_from_odds_too_long_for_a_float():
    agent = DeepAgent(two_contexts(Model(A=[np.eye(2)])))
    agent.slow.hear([0, -2000])
    agent.perceive([1])
    np.testing.assert_allclose(agent.conclude().marginals[0], [0, 1])


def test_goals_follow_the_slow_belief_and_carry_no_evidence():
    fast = Model(A=[np.eye(2)], B=[np.eye(2)[:, None, :].repeat(2, axis=1)])
    agent = DeepAgent(two_contexts(fast, goals={0: 3 * np.eye(2)}))
    assert np.diff(agent.plan().G) == pytest.approx(3 * (0.7 - 0.3))
    agent.perceive(agent.act())
    np.testing.assert_allclose(agent.conclude().marginals[0], [0.7, 0.3])
    agent.slow.hear([0, 5])
    assert agent.act() == [1]


@pytest.mark.parametrize("settings", [{}, {"planner": WholeTrial(), "depth": 2}])
def test_certain_evidence_is_an_observation_and_other_senses_still_work(settings):
    rng = np.random.default_rng(1)
    A = [columns(rng, 2, 3, 2), columns(rng, 3, 3, 2)]
    model = Model(A=A, B=[columns(rng, 3, 3, 2), None], log_C=[[1, 0], None])
    upper, plain = UpperLevel(model, link=1, **settings), Agent(model, **settings)
    upper.act([1, 0]), plain.act([1, 0])
    upper.perceive([0, None])
    upper.hear([0, -np.inf, -np.inf])
    plain.perceive([0, 0])
    np.testing.assert_allclose(upper.plan().G, plain.plan().G)
    np.testing.assert_allclose(upper.plan().posterior, plain.plan().posterior)


def test_the_trace_counts_each_observations_free_energy_once():
    with recording() as trace:
        agent = DeepAgent(two_contexts())
        agent.perceive([0]), agent.perceive([1])
        step = agent.conclude()
    assert sum(event.values.get("F", 0) for event in trace.events) == pytest.approx(step.surprise)
    last = trace.events[-1]
    assert (trace.events[0].agent, last.agent, last.equation_id) == (
        "fast",
        "slow",
        "deep-temporal",
    )
    np.testing.assert_allclose(last.values["posterior"], step.marginals)


def test_a_refused_slow_action_leaves_the_run_open():
    agent = DeepAgent(two_contexts())
    agent.perceive([0])
    with pytest.raises(ValueError, match="no action"):
        agent.conclude([7])
    np.testing.assert_allclose(agent.conclude().marginals[0], np.array([0.63, 0.03]) / 0.66)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: two_contexts(priors={}), "nothing joins"),
        (lambda: two_contexts(priors=[np.eye(2)]), "must map"),
        (lambda: two_contexts(priors={"colour": np.eye(2)}), "no factor"),
        (lambda: two_contexts(priors={0: np.eye(2), "factor 0": np.eye(2)}), "twice"),
        (lambda: two_contexts(priors={0: [[1], [0]]}), r"needs \(2, 2\)"),
        (lambda: two_contexts(priors={0: np.ones((2, 2))}), "sums to 2"),
        (lambda: two_contexts(priors={0: PerAgent([np.eye(2)])}), "PerAgent"),
        (lambda: two_contexts(goals={0: [[np.nan, 0], [0, 0]]}), "not a number"),
        (lambda: two_contexts(Model(A=[SENSOR], c=[[1, 1]]), goals={0: SENSOR}), "cannot learn"),
        (lambda: DeepAgent(Model(A=[SENSOR])), "needs a DeepModel"),
        (lambda: DeepAgent(two_contexts(), fast={"seed": 1}), "levels share it"),
        (lambda: DeepAgent(two_contexts(), fast={"dept": 1}), "dept"),
        (lambda: DeepAgent(two_contexts()).fast.new_trial(), "conclude"),
        (lambda: DeepAgent(two_contexts()).fast.restore({}), "save the whole deep agent"),
        (lambda: UpperLevel(Model(A=[np.ones((1, 2, 2))]), inference="mean-field"), "exact"),
        (lambda: UpperLevel(Model(A=[SENSOR])).hear([0]), "shape"),
        (lambda: UpperLevel(Model(A=[SENSOR])).hear([0, np.nan]), "NaN"),
        (lambda: UpperLevel(Model(A=[SENSOR])).hear([-np.inf, -np.inf]), "impossible"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
