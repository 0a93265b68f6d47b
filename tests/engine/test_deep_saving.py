"""A deep agent can be looked at, saved and restored at any moment, and is none the different."""

import json

import numpy as np
import pytest

from cookbook import DeepAgent, DeepModel, Model


def three_levels():
    rng = np.random.default_rng(0)

    def level(**more):
        counts = {"a": [1 + 4 * rng.random((2, 2))], "b": [1 + 4 * rng.random((2, 2, 2))]}
        return Model(**counts, **more)

    fast = Model(
        a=[1 + 4 * rng.random((2, 2, 2))],
        b=[1 + rng.random((2, 2, 2)), None],
        d=[None, [1, 2]],
        states={"weather": ["warm", "cold"], "wind": ["calm", "gale"]},
    )
    sets = {0: [[0.9, 0.2], [0.1, 0.8]]}
    below = DeepModel(level(), fast, priors=sets, goals={0: [[0, 1], [2, 0]]})
    return DeepModel(level(d=[[1, 1]], states={"climate": ["dry", "wet"]}), below, priors=sets)


def build(seed, batch=None):
    draws = {"select": "sample"}
    return DeepAgent(three_levels(), slow=draws, middle=[draws], fast=draws, seed=seed, batch=batch)


STEPS = [
    lambda agent: agent.perceive([1]).marginals,
    lambda agent: agent.act(),
    lambda agent: agent.perceive([0]).marginals,
    lambda agent: agent.conclude().log_evidence,
    lambda agent: agent.plan().G,
    lambda agent: agent.perceive([1]).marginals,
    lambda agent: agent.conclude(level=0).marginals["climate"],
    lambda agent: agent.new_trial() or agent.slow.counts.d,
] * 2


@pytest.mark.parametrize("batch", [None, 3])
def test_an_agent_restored_before_every_step_does_just_the_same(batch):
    straight, handed_on = build(0, batch), build(0, batch)
    for seed, step in enumerate(STEPS, 1):
        handed_on._repr_html_()
        text = json.dumps(handed_on.save(), allow_nan=False)
        handed_on = build(seed, batch)
        handed_on.restore(json.loads(text))
        np.testing.assert_allclose(step(handed_on), step(straight), atol=1e-12)
    assert handed_on.save()["slow"]["rng"] == straight.save()["slow"]["rng"]


def test_a_save_that_does_not_fit_changes_nothing():
    agent, other = build(0), build(1)
    for step in STEPS[:6]:
        step(other)
    saved, before = other.save(), agent.save()
    saved["running"][-1]["run"]["F"] = [0, 0, 0]
    with pytest.raises(ValueError, match="damaged, or does not fit"):
        agent.restore(saved)
    assert agent.save() == before


def test_each_level_shows_under_its_own_names():
    agent = build(0)
    agent.perceive([0])
    assert "Level 2, Belief about weather" in agent._repr_html_()
    assert "Level 1, the D that it sets for weather" in agent.model._repr_html_()
    assert "'climate': 2" in repr(agent)
    agent.conclude()
    assert agent.fast.model.D["weather"] == pytest.approx(agent.fast.marginals["weather"])


def test_a_setting_is_sent_to_a_level():
    with pytest.raises(ValueError, match=r"fast=\{'depth': 2\}"):
        DeepAgent(three_levels(), depth=2)
