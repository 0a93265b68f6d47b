"""Wherever a model has names, they can be used, and are never taken for something else."""

import pickle

import numpy as np
import pytest

from cookbook import Agent, Learning, Model, Soft
from cookbook.worlds import Scenario, World

SAME, FLIP = np.eye(2), np.eye(2)[::-1]
PLANT = Model(
    A=[[[0.9, 0.2], [0.1, 0.8]], SAME],
    B=[np.stack([SAME, FLIP], axis=-1)] * 2,
    A_dependencies=[[0], [1]],
    states={"soil": ["wet", "dry"], "tank": ["full", "empty"]},
    outcomes={"leaf": ["green", "brown"], "gauge": ["high", "low"]},
    actions={"soil": ["wait", "water"], "tank": ["leave", "fill"]},
)
LEARNER = PLANT.replace(a={"leaf": [[9, 2], [1, 8]]}, c=[[1, 1], [2, 1]], d={"tank": [1, 3]})


def test_arrays_counts_and_beliefs_are_found_by_name():
    agent = pickle.loads(pickle.dumps(Agent(LEARNER)))
    belief = agent.perceive(["brown", "low"])
    assert agent.model.A["gauge"].tolist() == SAME.tolist()
    assert agent.model.C["gauge"] == pytest.approx([2 / 3, 1 / 3])
    assert agent.counts.c["gauge"].tolist() == [2, 2]
    assert agent.counts.d["tank"].tolist() == [1, 3]
    assert belief.prior["tank"] == pytest.approx([0.25, 0.75])
    assert agent.marginals["soil"] == pytest.approx([1 / 9, 8 / 9])
    assert belief.marginals["soil"] == pytest.approx([1 / 9, 8 / 9])
    with pytest.raises(ValueError, match="'soil' is no modality"):
        LEARNER.A["soil"]


def test_soft_weights_are_given_by_name_in_any_order():
    belief = Agent(PLANT).perceive([Soft({"brown": 0.7, "green": 0.3}), Soft({"low": 1})])
    assert belief["soil"] == pytest.approx(np.array([0.34, 0.62]) / 0.96)
    assert belief["tank"].tolist() == [0, 1]
    each = Agent(PLANT, batch=3).perceive({"leaf": Soft({"brown": [0.7, 0, 0.3], "green": 0.3})})
    assert each["soil"][:, 0] == pytest.approx([0.34 / 0.96, 9 / 11, 0.5])
    with pytest.raises(ValueError, match="'red' is no outcome of 'leaf'"):
        Agent(PLANT).perceive({"leaf": Soft({"red": 1})})


def test_a_masked_outcome_is_missing():
    seen = np.ma.array([[1, 0], [1, 0]], mask=[[True, False], [False, False]])
    assert Agent(PLANT, batch=2).perceive(seen)["soil"][:, 0] == pytest.approx([0.5, 1 / 9])


@pytest.mark.parametrize(
    "names",
    [
        {"outcomes": {"leaf": ["brown", "green"], "gauge": ["high", "low"]}},
        {"outcomes": {"gauge": ["high", "low"], "leaf": ["green", "brown"]}},
        {"actions": {"soil": ["water", "wait"], "tank": ["leave", "fill"]}},
        {"states": {"tank": ["full", "empty"], "soil": ["wet", "dry"]}},
    ],
)
def test_a_world_with_the_same_names_in_another_order_is_refused(names):
    with pytest.raises(ValueError, match="put them in the same order"):
        Scenario(PLANT, World(PLANT.replace(**names))).start()


def test_a_world_may_have_names_of_its_own():
    world = World(PLANT.replace(outcomes={"colour": ["lush", "dull"], "gauge": None}))
    own, same = (Scenario(PLANT, x, steps=3).run() for x in (world, None))
    assert np.array_equal(own.observations, same.observations)


@pytest.mark.parametrize("rate", [{"c": [0.5, 0.1]}, {"a": {"leaf": [0.5, 0.1]}}])
def test_a_list_of_rates_with_two_meanings_needs_a_batch(rate):
    for learning in Learning(rate), Learning(forgetting=rate):
        with pytest.raises(ValueError, match=r"give batch=2\. Otherwise use names, as in \{'"):
            Agent(LEARNER, learning=learning)
        assert Agent(LEARNER, learning=learning, batch=2).batch == 2


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: Agent(PLANT).perceive([[0.3, 0.7], [1, 0]]), r"write Soft\(weights\)"),
        (lambda: Agent(PLANT).perceive([np.nan, 0]), "write None if it is missing"),
        (lambda: Agent(PLANT).restore(Agent(LEARNER).save()), r"only the saved one learns a\[0\]"),
        (lambda: Agent(LEARNER).restore(Agent(PLANT).save()), r"only this agent learns a\[0\]"),
        (lambda: Scenario(PLANT, agent=Agent(PLANT)), r"Episode\(agent, world, steps\)"),
    ],
)
def test_a_slip_is_told_its_cure(slip, message):
    with pytest.raises(ValueError, match=message):
        slip()


def test_a_world_and_an_episode_say_what_they_are():
    episode = Scenario(PLANT, steps=3).start()
    episode.step()
    assert repr(episode) == "Episode(trials=1, steps=3, trial=0, time=1)"
    assert "the probability of each leaf" in episode.world._repr_html_()
