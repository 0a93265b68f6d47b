"""What a user sees of a model, an agent, a belief, a plan and a run."""

import rlcompleter

import numpy as np
import pytest

import cookbook
from cookbook import Agent, Model, PerAgent, Sophisticated, WholeTrial, worlds
from cookbook.worlds import Scenario

NAMES = {
    "states": {"room": ["warm", "<b>cold"]},
    "outcomes": {"reading": ["high", "low"]},
    "actions": {"room": ["wait", "heat"]},
}
A, B = np.array([[0.9, 0.2], [0.1, 0.8]]), np.dstack([np.eye(2), [[1, 1], [0, 0]]])
MODEL = Model(A=[A], B=[B], C=[[0.95, 0.05]], **NAMES)


def row(name, *cells):
    return f'<th scope="row">{name}</th>' + "".join(f"<td>{cell}</td>" for cell in cells)


def test_each_says_what_it_holds_in_the_models_own_names():
    agent = Agent(MODEL)
    belief, plan = agent.perceive(["low"]), agent.plan()
    assert repr(MODEL) == "Model(states={'room': 2}, outcomes={'reading': 2}, actions={'room': 2})"
    assert repr(agent) == "Agent('agent', states={'room': 2}, depth=1, policies=2, time=0)"
    assert repr(belief) == "Belief(room={'warm': 0.111, '<b>cold': 0.889}, free_energy=0.799)"
    assert repr(plan).startswith("Plan(policies=2, best='heat', G=0.346,")
    assert row("warm", 0.9, 0.1) in MODEL._repr_html_()
    assert row("&lt;b&gt;cold, heat", 1, 0) in MODEL._repr_html_()
    assert row("", 0.111, 0.889) in belief._repr_html_()
    assert row("heat", f"{plan.posterior[1]:.3g}", 0.346) in plan._repr_html_()
    episode = Scenario(MODEL, steps=1).start()
    episode.step(observation=["low"])
    assert row("0, 0", "low", "&lt;b&gt;cold (89%)", 0.799, "heat") in episode.run()._repr_html_()


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        ({}, {"planner": Sophisticated()}),
        ({"a": [A], "b": [B], "c": [np.ones((2, 9))], "e": [1, 1]}, {"batch": 40}),
        ({"D": [PerAgent(A.T)], "C": [[1, 0]]}, {"planner": WholeTrial(), "depth": 2}),
        ({"B_action_dependencies": [[0]]}, {}),
    ],
)
def test_every_kind_shows_with_its_names_escaped_and_completes(changes, settings):
    run = Scenario(MODEL.replace(**changes), agent=settings, steps=2).run()
    for thing in run.agent.model, run.agent, run.steps[0].belief, run.plans[0], run:
        assert repr(thing).startswith(type(thing).__name__) and len(repr(thing)) < 200
        assert "<table>" in thing._repr_html_() and "<b>" not in thing._repr_html_()
        assert len(rlcompleter.Completer({"x": thing}).attr_matches("x.")) > 5


def test_a_large_model_shows_briefly():
    model = Model(A=[np.full((2, 400, 400), 0.5)])
    assert "the first 30 of 160,000 rows" in model._repr_html_()
    belief = Agent(model).perceive([0])
    assert max(len(model._repr_html_()), len(belief._repr_html_()), len(repr(belief))) < 5000
    assert repr(Scenario(MODEL).run(record=False)) == "Run(trials=1, steps=0)"


@pytest.mark.parametrize(("package", "name"), [(cookbook, "Soft"), (worlds, "Scenario")])
def test_a_package_lists_its_names(package, name):
    assert name in dir(package)
    assert all(hasattr(package, each) for each in dir(package))
