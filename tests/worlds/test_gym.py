import sys

import gymnasium
import numpy as np
import pytest

from cookbook.worlds import from_gymnasium
from tests.engine.discrete.importing.shared import assert_builder_opens


def play(env, agent, seed):
    """The rewards of one episode in the real environment."""
    (place, _), reward, ended, cut, rewards = env.reset(seed=seed), 0, False, False, []
    agent.reset()
    while not (ended or cut):
        agent.perceive([place, f"{reward:g}", int(ended)])
        place, reward, ended, cut, _ = env.step(int(agent.act()[0]))
        rewards.append(reward)
    agent.perceive([place, f"{reward:g}", int(ended)])
    return rewards


@pytest.mark.parametrize("depth", [None, 6])
def test_an_agent_crosses_firm_ice_by_a_shortest_way(depth, seeds):
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    agent = from_gymnasium(env, depth).start().agent
    assert all(play(env, agent, seed) == [0, 0, 0, 0, 0, 1] for seed in seeds)


def test_an_agent_crosses_slippery_ice_as_often_as_any_could():
    env = gymnasium.make("FrozenLake-v1")
    best = np.zeros(16)
    for _ in range(100):
        best = [
            max(sum(p * (r + best[s] * (not end)) for p, s, r, end in x) for x in moves.values())
            for moves in env.unwrapped.P.values()
        ]
    scenario = from_gymnasium(env)
    episode = scenario.replace(batch=2000).start(record=False)
    episode.run()
    names = np.array(scenario.model.states.labels[0])[episode.state[:, 0]]
    assert np.char.startswith(names, "15").mean() == pytest.approx(best[0], abs=0.03)
    agent = scenario.start().agent
    assert sum(sum(play(env, agent, seed)) for seed in range(20)) >= 11


def test_the_search_done_once_is_sophisticated_inference():
    env = gymnasium.make("FrozenLake-v1", max_episode_steps=12)
    once, afresh = (from_gymnasium(env, depth).start().agent for depth in (None, 12))
    for agent in once, afresh:
        agent.perceive([0, "0", "no"]), agent.act([1]), agent.perceive([4, "0", "no"])
    assert np.ptp(once.plan().G) > 0.01
    np.testing.assert_allclose(np.diff(once.plan().G), np.diff(afresh.plan().G), atol=1e-10)


def test_a_reward_that_depends_on_the_route_is_kept():
    env = gymnasium.make("CliffWalking-v1")
    scenario = from_gymnasium(env)
    assert scenario.model.outcomes.labels[1] == ("-100", "-1", "0")
    assert play(env, scenario.start().agent, 0) == [-1] * 13


@pytest.mark.full
def test_a_taxi_delivers_its_passenger(seeds):
    env = gymnasium.make("Taxi-v4")
    agent = from_gymnasium(env).start().agent
    for seed in seeds:
        *journey, fare = play(env, agent, seed)
        assert (fare, set(journey)) == (20, {-1})


def test_builder_opens_the_lake_with_its_map():
    scenario = from_gymnasium(gymnasium.make("FrozenLake-v1", is_slippery=False))
    assert sorted(set(scenario.world.layout["marks"])) == ["", "G", "H", "S"]
    assert_builder_opens(scenario)


def doubled():
    return gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)


class Untold(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "CartPole-v1", "Box and Discrete"),
        (lambda: 7, "needs a Gymnasium environment"),
        (doubled, "TransformReward"),
        (Untold, "does not list its transitions"),
        (lambda: gymnasium.make("FrozenLake-v1", desc=["S" + "F" * 49] + ["F" * 50] * 49), "limit"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        from_gymnasium(make())


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ValueError, match="pip install gymnasium"):
        from_gymnasium("FrozenLake-v1")
