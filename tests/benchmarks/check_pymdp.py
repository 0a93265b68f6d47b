"""Agents imported from pymdp, against pymdp itself. `make test-full` runs this among the peers."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from pymdp.agent import Agent as JaxAgent
from pymdp.envs import TMaze
from pymdp.legacy import utils
from pymdp.legacy.agent import Agent as LegacyAgent

from cookbook import Agent, Model, Soft
from cookbook.engine.probability import logsumexp, normalise
from cookbook.worlds import Scenario
from tests.docs.blocks import blocks
from tests.engine.discrete.importing.shared import T_MAZE, assert_builder_opens

ARRAYS = {name: [np.array(x, dtype=float) for x in T_MAZE[name]] for name in "ABCD"}


def made(kind, arrays=ARRAYS, **settings):
    wrap = utils.obj_array_from_list if kind is LegacyAgent else lambda x: list(map(jnp.array, x))
    if "E" in settings and kind is JaxAgent:
        settings["E"] = jnp.array(settings["E"])
    return kind(**{name: wrap(x) for name, x in arrays.items()}, **settings)


def their_plan(agent, observation):
    """The beliefs, the posterior over policies and minus G, without the axis of one agent."""
    if isinstance(agent, LegacyAgent):
        return agent.infer_states(observation), *agent.infer_policies()
    seen = [jnp.full((agent.batch_size, 1), o) for o in observation]
    beliefs = agent.infer_states(seen, agent.D)
    return beliefs, *(np.squeeze(x) for x in agent.infer_policies(beliefs))


def our_plan(agent, observation):
    agent.perceive(observation)
    return agent.plan()


def columns(rng, *shape):
    return normalise(rng.random(shape) + 0.1, axis=0)


def random_arrays(seed):
    rng = np.random.default_rng(seed)
    return {
        "A": [columns(rng, 3, 2), columns(rng, 4, 3)],
        "B": [columns(rng, 2, 2, 2), columns(rng, 3, 3, 3)],
        "C": [rng.normal(size=3), rng.normal(size=4)],
        "D": [columns(rng, 2), columns(rng, 3)],
    }


each_back_end = pytest.mark.parametrize("kind", [JaxAgent, LegacyAgent], ids=["jax", "legacy"])


def own_senses(kind):
    return {"A_factor_list" if kind is LegacyAgent else "A_dependencies": [[0], [1]]}


@each_back_end
def test_the_t_maze_gives_the_reference_G(kind):
    theirs = made(kind, policy_len=2, gamma=16.0)
    for agent in Agent.from_pymdp(theirs), Agent(Model.from_pymdp(theirs), 2, 16):
        plan = our_plan(agent, T_MAZE["observation"])
        np.testing.assert_allclose(plan.G, T_MAZE["expected"]["G"], atol=1e-6)
        np.testing.assert_allclose(plan.posterior, T_MAZE["expected"]["posterior"], atol=1e-5)
    assert_builder_opens(Scenario.from_pymdp(theirs))


@each_back_end
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"policy_len": 2, "gamma": 3.0},
        {"use_utility": False},
        {"use_states_info_gain": False},
        {"control_fac_idx": [1]},
        {"E": np.arange(1.0, 7) / 21, "gamma": 2.0},
    ],
    ids=str,
)
def test_the_settings_carry_over(kind, settings):
    theirs = made(kind, random_arrays(0), **own_senses(kind), **settings)
    plan = our_plan(Agent.from_pymdp(theirs), [1, 2])
    np.testing.assert_allclose(plan.posterior, their_plan(theirs, [1, 2])[1], atol=2e-4)


def test_pymdps_own_t_maze():
    env = TMaze()
    links = {"A_dependencies": env.A_dependencies, "B_dependencies": env.B_dependencies}
    C = [jnp.zeros(len(A)) for A in env.A]
    C[1] = jnp.array([0.0, 3, -3])
    theirs = JaxAgent(env.A, env.B, C, env.D, **links, policy_len=2)
    plan = our_plan(Agent.from_pymdp(theirs), [0, 0, 0])
    np.testing.assert_allclose(plan.posterior, their_plan(theirs, [0, 0, 0])[1], atol=1e-5)
    assert_builder_opens(Scenario.from_pymdp(theirs))


def test_a_legacy_agent_may_have_counts_for_B_and_D():
    arrays = {name: x[:1] for name, x in random_arrays(9).items()}
    arrays |= {"pB": [2 * arrays["B"][0]], "pD": [4 * arrays["D"][0]]}
    theirs = made(LegacyAgent, arrays, lr_pD=0.5)
    scenario = Scenario.from_pymdp(theirs)
    counts = scenario.run().agent.counts
    assert [counts.b[0].sum(), counts.d[0].sum()] == pytest.approx([8 + scenario.steps, 4.5])
    assert_builder_opens(scenario)


@pytest.mark.parametrize("mode", ["full", "marginal"])
def test_sampled_actions_are_as_frequent_as_pymdps(mode):
    habits = normalise(np.arange(1.0, 17))
    theirs = made(
        JaxAgent,
        policy_len=2,
        action_selection="stochastic",
        sampling_mode=mode,
        alpha=4.0,
        E=habits,
    )
    posterior = jnp.array(their_plan(theirs, [0, 0, 0])[1])[None]
    keys = jax.random.split(jax.random.key(0), (20_000, 1))
    drawn = jax.vmap(lambda key: theirs.sample_action(posterior, key))(keys)[:, 0, 0]
    ours = Agent.from_pymdp(theirs, batch=20_000, seed=0)
    ours.perceive([0, 0, 0])
    shares = [np.bincount(x, minlength=4) / 20_000 for x in (drawn, ours.act()[:, 0])]
    np.testing.assert_allclose(*shares, atol=0.015)


def test_uncertain_observations_give_the_legacy_agents_beliefs():
    """JAX's agent averages ln A in place of A, so its beliefs differ."""
    theirs = made(LegacyAgent, random_arrays(8), **own_senses(LegacyAgent))
    weights = [np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.4, 0.3, 0.2])]
    expected = theirs.infer_states(utils.obj_array_from_list(weights), distr_obs=True)
    belief = Agent.from_pymdp(theirs).perceive(list(map(Soft, weights)))
    for got, marginal in zip(belief.marginals, expected, strict=True):
        np.testing.assert_allclose(got, marginal, atol=1e-6)


def test_a_batch_keeps_what_differs_between_its_agents():
    one, other = random_arrays(1), random_arrays(2)
    both = {k: [np.stack(pair) for pair in zip(one[k], other[k], strict=True)] for k in one}
    theirs = made(JaxAgent, both, **own_senses(JaxAgent), batch_size=2, gamma=jnp.array([1.0, 5]))
    plan, (_, posterior, value) = (
        our_plan(Agent.from_pymdp(theirs), [0, 3]),
        their_plan(theirs, [0, 3]),
    )
    np.testing.assert_allclose(plan.posterior, posterior, atol=1e-5)
    np.testing.assert_allclose(plan.G, sum(map(logsumexp, both["C"]))[:, None] - value, atol=1e-5)


@each_back_end
def test_preferences_that_vary_in_time_give_the_same_first_plan(kind):
    arrays = random_arrays(3)
    arrays["C"][0] = np.array([[0.0, 3], [2, 0], [1, -1]]).T.copy()
    arrays["C"][0] = arrays["C"][0].T if kind is LegacyAgent else arrays["C"][0]
    theirs = made(kind, arrays, **own_senses(kind), policy_len=2, gamma=2.0)
    with pytest.warns(UserWarning, match="first plan"):
        plan = our_plan(Agent.from_pymdp(theirs), [1, 2])
    np.testing.assert_allclose(plan.posterior, their_plan(theirs, [1, 2])[1], atol=2e-4)


@pytest.mark.parametrize("learns", [True, False])
def test_counts_give_pymdps_novelty_and_change_only_if_it_learns(learns):
    arrays = random_arrays(4)
    arrays["pA"] = [3 * A for A in arrays["A"]]
    # pymdp's novelty takes outcome and state as independent, as they are if the state is certain.
    arrays["B"] = [np.eye(n)[:, None].repeat(n, axis=1) for n in (2, 3)]
    theirs = made(
        JaxAgent, arrays, **own_senses(JaxAgent), learn_A=learns, use_param_info_gain=True
    )
    ours = Agent.from_pymdp(theirs)
    start = [x[:, None] for x in theirs.D]
    np.testing.assert_allclose(ours.plan().posterior, theirs.infer_policies(start)[0][0], atol=1e-4)
    beliefs = their_plan(theirs, [1, 2])[0]
    theirs = theirs.infer_parameters(beliefs, [jnp.array([[1]]), jnp.array([[2]])], None)
    ours.perceive([1, 2])
    for got, expected in zip(ours.counts.a, theirs.pA, strict=True):
        np.testing.assert_allclose(got, expected[0], atol=1e-5)


def test_the_legacy_agent_keeps_its_rate_and_its_choice_of_what_to_learn():
    arrays = random_arrays(5)
    arrays["pA"] = [3 * A for A in arrays["A"]]
    theirs = made(
        LegacyAgent, arrays, **own_senses(LegacyAgent), lr_pA=0.3, modalities_to_learn=[1]
    )
    ours = Agent.from_pymdp(theirs)
    ours.perceive([1, 2]), theirs.infer_states([1, 2]), theirs.update_A([1, 2])
    for got, expected in zip(ours.counts.a, theirs.pA, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-6)


def test_counts_that_contradict_their_array_are_pointed_out():
    arrays = random_arrays(6)
    arrays["pA"] = [np.ones_like(A) for A in arrays["A"]]
    with pytest.warns(UserWarning, match="not the mean of the counts pA"):
        Model.from_pymdp(made(JaxAgent, arrays, **own_senses(JaxAgent), learn_A=True))


@pytest.mark.parametrize("actions", [[[0], [0]], [[0, 1], [1]], [[], [1, 0]]], ids=str)
def test_one_action_may_move_several_factors(actions):
    arrays, rng = random_arrays(7), np.random.default_rng(7)
    choices = [2, 3][: 1 + max(map(max, filter(None, actions)))]
    arrays["B"] = [
        columns(rng, n, n, *(choices[u] for u in own))
        for n, own in zip((2, 3), actions, strict=True)
    ]
    settings = {"B_action_dependencies": actions, "num_controls": choices, "policy_len": 2}
    theirs = made(JaxAgent, arrays, **own_senses(JaxAgent), **settings)
    posterior = their_plan(theirs, [1, 2])[1]
    for agent in Agent.from_pymdp(theirs), Agent(Model.from_pymdp(theirs), depth=2):
        np.testing.assert_allclose(our_plan(agent, [1, 2]).posterior, posterior, atol=1e-5)
    best = theirs.decode_multi_actions(theirs.sample_action(jnp.array(posterior)[None]))
    assert agent.act().tolist() == best[0].tolist()
    assert_builder_opens(Scenario.from_pymdp(theirs))


def test_a_sophisticated_legacy_agent_stays_so():
    theirs = made(LegacyAgent, sophisticated=True, si_horizon=2)
    ours = Agent.from_pymdp(theirs)
    assert len(our_plan(ours, [0, 0, 0]).tree.levels) == 2
    assert ours.act()[0] == their_plan(theirs, [0, 0, 0])[1].argmax() == 3


def test_inductive_inference_is_refused():
    theirs = made(JaxAgent, use_inductive=True)
    with pytest.raises(ValueError, match="inductive"):
        Agent.from_pymdp(theirs)


def test_the_guides_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for _, code in blocks("docs/guides/from-pymdp-or-spm.md", "python", "py"):
        exec(code, variables)
