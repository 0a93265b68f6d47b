import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cookbook import Agent, Model, PerAgent
from cookbook.engine.discrete.chain import Chain, chain_of, hidden_markov
from cookbook.engine.discrete.sampling import sense, wander
from cookbook.engine.discrete.sequences import filter_states, smooth_states
from cookbook.engine.trace import recording
from cookbook.worlds import t_maze_model
from tests.engine.discrete.paths import Problem, marginal, musician, random_problem

CASES = json.loads((Path(__file__).parents[2] / "reference/pymdp.json").read_text())["cases"]


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["kind"] == "smooth"], ids=lambda case: case["name"]
)
def test_pymdp_reference_cases(case):
    arrays = ([np.array(each) for each in case[name]] for name in "ABD")
    smoothed = smooth_states(Problem(*arrays, case["observations"], case["actions"]).chain())
    expected = case["expected"]
    for got, name in ((smoothed, "exact_smoothed"), (smoothed.filtered, "exact_filtered")):
        for beliefs, wanted in zip(got.marginals, expected[name], strict=True):
            assert_allclose(beliefs, wanted, rtol=0, atol=1e-9)
    assert smoothed.surprise == pytest.approx(expected["neg_log_evidence"], abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_agreement_with_the_table_of_all_paths(seed):
    problem = random_problem(seed, coupled=seed % 2)
    chain, table, n = problem.chain(), problem.table(), len(problem.D)
    filtered, smoothed = filter_states(chain), smooth_states(chain)
    for t in range(chain.steps):
        so_far = problem.table(t + 1)
        assert_allclose(filtered.surprises[: t + 1].sum(), -np.log(so_far.sum()), atol=1e-12)
        for f in range(n):
            axis = t * n + f
            assert_allclose(filtered.marginals[f][t], marginal(so_far, axis))
            assert_allclose(smoothed.marginals[f][t], marginal(table, axis))
            if t:
                before = [(t - 1) * n + g for g in problem.parents[f]]
                assert_allclose(smoothed.pairs[f][t - 1], marginal(table, axis, *before))


def test_the_books_musician():
    smoothed = smooth_states(musician())
    assert_allclose(smoothed.filtered.marginals[0][2], [0.0107, 0.0747, 0.9039, 0.0107], atol=5e-5)
    assert_allclose(smoothed.marginals[0][2], [0.0004, 0.0027, 0.9965, 0.0004], atol=5e-5)
    assert smoothed.surprise == pytest.approx(3.8425, abs=5e-5)


def test_an_unreachable_state_gives_no_nan():
    B = [[0.7, 0.2, 0.5], [0.3, 0.8, 0.5], [0, 0, 0]]
    smoothed = smooth_states(hidden_markov([0.5, 0.5, 0], B, [[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]]))
    assert_allclose(smoothed.marginals[0][0], [0.678832, 0.321168, 0], atol=5e-7)
    counts = [[0.153285, 0.009732, 0], [0.525547, 0.311436, 0], [0, 0, 0]]
    assert_allclose(smoothed.pairs[0], [counts], atol=5e-7)


@pytest.mark.parametrize(("first", "then"), [(30, 20), (400, 500)])
def test_evidence_has_no_cap(first, then):
    seen = [[0.9, 0.1]] * first + [[0.1, 0.9]] * then
    smoothed = smooth_states(hidden_markov([0.5, 0.5], np.eye(2), seen))
    assert_allclose(smoothed.log_joint @ [1, -1], (first - then) * np.log(9))
    assert_allclose(smoothed.pairs[0][first], np.diag(smoothed.marginals[0][0]))


def test_a_batch_equals_its_members():
    rng = np.random.default_rng(0)
    B = [rng.dirichlet(np.ones(n), size=(2, n)).T for n in (2, 3)]
    tables = [-rng.random((5, 1, 4, 2, 3)), -rng.random((4, 1, 3))]
    batch = Chain([b[:, 0, 0] for b in B], B, tables, rng.integers(2, size=(2, 3, 2)))
    together = smooth_states(batch)
    for i, j in np.ndindex(5, 2):
        one = replace(batch, log_likelihoods=[tables[0][i, 0], tables[1]], actions=batch.actions[j])
        alone = smooth_states(one)
        assert_allclose(together.log_joint[i, j], alone.log_joint)
        assert_allclose(together.surprises[i, j], alone.surprises)
        assert_allclose(together.pairs[0][i, j], alone.pairs[0])


def test_an_impossible_observation_names_its_step():
    with pytest.raises(ValueError, match="step 2 is impossible"):
        filter_states(hidden_markov([0.5, 0.5], np.eye(2), [[1, 1], [1, 0], [0, 1]]))


def test_a_huge_joint_state_is_refused_before_it_is_built():
    D, B = [np.full(10, 0.1)] * 12, [np.eye(10)[..., None]] * 12
    with pytest.raises(ValueError, match=r"1,000,000,000,000 joint states.*variational_messages"):
        smooth_states(Chain(D, B, [], np.zeros((3, 12), int)))


@pytest.mark.parametrize(
    ("D", "B", "seen", "message"),
    [
        ([0.5, 0.6], np.eye(2), [[1, 1]], "D must sum to 1, not 1.1"),
        ([0.5, 0.5], [[0.9, 0.1], [0.5, 0.5]], [[1, 1]], "each column of B must sum to 1"),
        ([0.5, 0.5], np.eye(2), [[1, np.nan]], "holds nan"),
        ([0.5, 0.5], np.eye(2), [[1], [1]], r"\(2, 1\)"),
        ([0.5, 0.5], np.eye(2), np.ones((0, 2)), "at least one step"),
    ],
)
def test_bad_arrays_are_refused(D, B, seen, message):
    with pytest.raises(ValueError, match=message):
        hidden_markov(D, B, seen)


@pytest.mark.parametrize("infer", [filter_states, smooth_states])
def test_the_trace_counts_the_surprise_once(infer):
    with recording() as trace:
        surprise = infer(musician()).surprise
    assert sum(event.values.get("F", 0) for event in trace.events) == pytest.approx(surprise)


def test_filtering_agrees_with_an_agent_given_names_and_sparse_senses():
    rng = np.random.default_rng(0)
    model = Model(
        A=[rng.dirichlet(np.ones(2), size=(2, 3)).T, rng.dirichlet(np.ones(4), size=3).T],
        B=[rng.dirichlet(np.ones(2), size=(2, 2)).T, rng.dirichlet(np.ones(3), size=3).T],
        A_dependencies=[[1, 0], [1]],
        outcomes={"light": ["off", "on"], "tone": None},
    )
    seen, done = [["on", 3], {"tone": 1}, None, ["off", None]], [[1, 0], [0, 0], [1, 0]]
    filtered, agent = filter_states(chain_of(model, seen, done)), Agent(model)
    for t, action in enumerate([*done, [0, 0]]):
        belief = agent.perceive(seen[t])
        assert_allclose(np.exp(filtered.log_joint[t]), belief.joint)
        assert_allclose(filtered.surprises[t], belief.free_energy, atol=1e-12)
        agent.act(action)


def test_a_batch_of_rats_learns_where_the_reward_was_all_along():
    seen = [[0, 0], [[1, 0], [2, 0]]]
    smoothed = smooth_states(chain_of(t_maze_model(), seen, [{"place": "cue"}], batch=2))
    assert_allclose(smoothed.marginals[1][:, 0], [[0, 1], [1, 0]])
    assert_allclose(smoothed.filtered.loss([0, 1], [[1], [0]]), [[np.log(2), 0]] * 2)


@pytest.mark.parametrize(
    ("seen", "done", "message"),
    [
        ([], [], "at least one step"),
        ([[0, 0], [1, 0]], None, "need 1 actions between them, not none"),
        ([[0, 0]], [[1, 0]], "need 0 actions between them, not 1"),
        ([[0, 0], [-1, 0]], [[1, 0]], "at step 1: -1 is no outcome"),
        ([[0, 0], [1, 0]], [[0.5, 0]], "at step 0: 0.5 is no action"),
        ([[0, 0, 0]], [], "one outcome for each modality"),
    ],
)
def test_bad_records_are_refused(seen, done, message):
    with pytest.raises(ValueError, match=message):
        chain_of(t_maze_model(), seen, done)


def test_a_model_for_each_agent_is_refused():
    with pytest.raises(ValueError, match="PerAgent"):
        chain_of(Model(A=[PerAgent([np.eye(2)] * 2)]), [[0]])


def test_samples_follow_the_model():
    rng, D = np.random.default_rng(0), np.array([0.2, 0.8])
    A, B = np.array([[0.9, 0.3], [0.1, 0.7], [0, 0]]), np.array([[0.6, 0.1], [0.4, 0.9]])
    states = wander(D, B, 2, 20_000, rng)
    counts = np.zeros((2, 2, 3))
    np.add.at(counts, (*states.T, sense(A, states, rng)[:, 1]), 1 / 20_000)
    assert_allclose(counts, np.einsum("i,ji,oj->ijo", D, B, A), atol=0.012)
    assert not counts[..., 2].any()
