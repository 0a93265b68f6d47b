"""A run's numbers appear under its own names, and never as nested lists."""

import json

import numpy as np
import pytest

from cookbook import Agent, Model
from cookbook.engine.continuous import ContinuousModel, Level, track
from cookbook.engine.trace import recording
from cookbook.recipe import Labels
from cookbook.recipe.library import load
from cookbook.recipe.naming import Names, value_tables


def traced(action):
    with recording() as trace:
        action()
    events = zip(trace.events, trace.sources, strict=True)
    return {e.equation_id: Names().event(e.equation_id, e.values, by) for e, by in events}


def cells(named):
    return {
        (table["title"], row[0], heading): cell
        for table in named["tables"]
        for row in table["rows"]
        for heading, cell in zip(table["header"][1:], row[1:], strict=True)
    }


def room():
    return Model(
        a=[[[9.0, 2.0], [1.0, 8.0]]],
        B=[np.eye(2)[:, None].repeat(2, axis=1)],
        states={"place": ["door", "stove"]},
        outcomes={"feeling": ["cold", "warm"]},
        actions={"place": ["left", "right"]},
    )


def test_an_agents_events_have_its_models_names_though_every_axis_has_one_size():
    agent = Agent(room())
    events = traced(lambda: (agent.perceive(["warm"]), agent.plan()))
    stove = agent.marginals[0][1]
    assert stove > 0.8
    assert events["filtering"]["facts"] == [("observation", "feeling: warm")]
    assert cells(events["filtering"])["", "stove", "posterior"] == pytest.approx(stove)
    assert cells(events["efe"])["", "right", "G"] == agent.plan().G[1]
    learnt = cells(events["dirichlet-a"])
    assert learnt["counts, by place", "warm", "stove"] == pytest.approx(8 + stove)
    assert learnt["counts, by place", "cold", "stove"] == 2


def test_a_batch_has_a_row_for_each_agent():
    agent = Agent(room(), batch=2)
    events = traced(lambda: agent.perceive([["cold"], ["warm"]]))
    found = cells(events["filtering"])
    assert found["", "1", "observation"] == "feeling: warm"
    assert found["posterior, by place", "0", "door"] == pytest.approx(agent.marginals[0][0, 0])


def test_a_continuous_belief_is_named_by_variable_and_order():
    model = ContinuousModel(Level(g=lambda x, v: x, f=lambda x, v: -x, x=[3.0, 5.0]), orders=2)
    events = traced(lambda: track(model, np.ones((2, 2)), 1e-9, scheme="flow"))
    mean = cells(events["generalised-coordinates"])
    assert mean["mean, by order of motion", "x1[1]", "value"] == pytest.approx(5)


def test_labels_name_a_matrix_in_order_and_other_values_are_taken_apart():
    labels = [Labels("from", "ab", of="cost"), Labels("to", "xy", of="cost, total")]
    values = {"cost": np.array([[1, 2], [3, 4]]), "total": [4, np.inf], "odd": {"k": [[1], [2, 3]]}}
    named = value_tables(values, labels)
    assert named["facts"] == [("odd: k 0", 1)]
    assert cells(named)["cost, by to", "b", "x"] == 3
    assert cells(named)["", "y", "total"] == "inf"
    assert cells(named)["", "1", "odd: k 1"] == 3


def test_every_value_of_a_recipe_has_names_and_no_cell_is_a_list(recipe_path):
    outcome = load(recipe_path).cook(traced=True)
    values, trace = value_tables(outcome.values, outcome.labels), outcome.trace
    for table in values["tables"]:
        assert "index" not in table["header"][0] + table["title"], f"add Labels for {table}"
    names, events = Names(outcome.labels), list(zip(trace.events, trace.sources, strict=True))[:12]
    for named in [values, *(names.event(e.equation_id, e.values, by) for e, by in events)]:
        json.dumps(named, allow_nan=False)
        found = [*cells(named).values(), *dict(named["facts"]).values()]
        assert not any(isinstance(cell, list | dict) for cell in found)
