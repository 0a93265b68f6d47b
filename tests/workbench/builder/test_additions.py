"""Shared actions, learnt preferences, separate rates, an inferred precision, listed policies."""

import json

import numpy as np
import pytest
from jsonschema import Draft202012Validator

from cookbook import Learning, Model
from cookbook.recipe.module import execute
from cookbook.workbench import page, schemas
from cookbook.workbench.builder import page as builder_page
from cookbook.workbench.studio import agree
from cookbook.worlds import Scenario, t_maze_model
from tests.workbench.making import Builder, finished


def with_everything():
    rng = np.random.default_rng(0)

    def drawn(*shape):
        return np.moveaxis(rng.dirichlet(np.ones(shape[0]), shape[1:]), -1, 0)

    model = Model(
        A=[drawn(2, 2, 3), None],
        a=[None, drawn(3, 2, 3) * 4],
        B=[drawn(2, 2, 2), None],
        b=[None, drawn(3, 3, 2, 2) * 4],
        c=[None, [1, 2, 3]],
        B_action_dependencies=[[0], [0, 1]],
        states={"door": ["shut", "open"], "lamp": ["off", "dim", "on"]},
        outcomes={"sound": ["creak", "hush"], "prize": ["win", "draw", "loss"]},
        actions={"lever": ["up", "down"], "switch": ["left", "right"]},
    ).with_unknown_precision("sound", [0.5, 2])
    rate = {"a": 0.5, "c": {"prize": {"win": 2, "loss": 0.25}}}
    learning = Learning(rate, forgetting={"b": {1: 0.1}})
    return Scenario(model, agent={"learning": learning}, steps=4, trials=2, seed=3)


def require_nothing_lost(scenario):
    """Through Builder, its file, its recipe, Labs, Studio and Glass."""
    truth = scenario.run().free_energy
    builder = Builder(text=page.from_import("", json.dumps(scenario.to_dict()), "")["text"])
    for tab in [*"ABCDE", "world"]:
        assert builder.edit("undo", tab)["problem"] is None
    builder.edit("rename", kind="outcomes", i=-1 % len(scenario.model.outcomes), name="new name")
    builder.edit("rename", kind="states", i=0, name="another")
    builder = builder.reopened()
    Draft202012Validator(schemas.MODEL).validate(builder.data)
    exported = execute("mine", builder_page.module("draft", "Mine")).cook()
    assert exported.values["free_energy"] == pytest.approx(truth)
    run = finished(builder.text)
    assert [step["agents"][0]["F"] for step in run["steps"]] == pytest.approx(truth)
    page.from_file("run", json.dumps(run), "")
    shown = [page.setup("run"), page.moment("run", 1, 0), page.compare(["run"], [""])]
    json.dumps(shown, allow_nan=False)
    for place in range(len(run["trace"]["events"])):
        assert "index" not in str([x["header"] for x in page.event("run", {}, place)["tables"]])


def test_a_model_with_every_addition_loses_nothing():
    require_nothing_lost(with_everything())
    titles = [array["title"] for array in page.learned("run", 0)]
    assert titles == ["A for new name", "B for lamp", "C for new name"]


def test_rates_stay_with_their_outcomes():
    builder = Builder(text=json.dumps(with_everything().to_dict()))
    builder.edit("relabel", kind="outcomes", i=1, text="loss\nwin\ndraw")
    builder.edit("setting", name="rate c 1 2", text="3")
    builder.edit("form", side="model", letter="A", index=1, form="A")
    rate = Scenario.from_dict(builder.data).start().agent.setup.rate
    assert {k: x.tolist() for k, x in rate.items()} == {("b", 1): [[1]], ("c", 1): [[0.25, 2, 3]]}


def test_one_action_comes_to_move_two_factors():
    builder = Builder("t-maze")
    before = finished(builder.text)["steps"]
    builder.edit("share")
    assert agree(
        [x["agents"][0]["F"] for x in finished(builder.text)["steps"]],
        [x["agents"][0]["F"] for x in before],
        1e-12,
    )
    builder.edit("move", i=1, control=0, on=True)
    builder.write("B", "0\t1\n1\t0", index=1, rest=[1])
    agent = (
        Scenario.from_dict(builder.data)
        .replace(model=Model.from_dict(builder.data["model"]).replace(D={1: [1, 0]}))
        .start()
        .agent
    )
    agent.act(["cue"])
    assert [x.tolist() for x in agent.marginals] == [[0, 1, 0, 0], [0, 1]]
    assert builder.edit("add_control")["problem"] is None
    assert "moves no factor" in builder.edit("move", i=0, control=1, on=False)["problem"]["message"]
    for _ in range(2):
        assert (
            builder.edit("remove_control", i=len(builder.data["model"]["controls"]) - 1)["problem"]
            is None
        )
    assert "controls" not in builder.data["model"]


def test_inferring_a_precision_gives_the_engines_model_in_the_same_world():
    builder = Builder("t-maze")
    assert builder.edit("precision", i=1)["problem"] is None
    built, wanted = Scenario.from_dict(builder.data), t_maze_model().with_unknown_precision("taste")
    assert all(map(np.allclose, built.model.A, wanted.A)) and built.world.layout
    assert np.allclose(built.world.process.A[1], t_maze_model().A[1][..., None])


def test_listed_policies_follow_their_actions():
    scenario = Scenario(t_maze_model(), agent={"policies": [[1, 2], [1, 3], [0, 0]]}, steps=2)
    builder = Builder(text=json.dumps(scenario.to_dict()))
    builder.edit("add", kind="states")
    shown = builder.edit("relabel", kind="actions", i=0, text="cue\nleft arm\nright arm")
    assert shown["problem"] is None
    assert shown["settings"][-1]["value"] == "cue → left arm; cue → right arm"
