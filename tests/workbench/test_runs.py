import json
import math

import numpy as np
import pytest

from cookbook.recipe.library import load
from cookbook.recipe.page import run as card
from cookbook.workbench import page, runs
from cookbook.workbench.held import NotHeld
from cookbook.workbench.templates import TEMPLATES
from tests.workbench.making import Builder, finished

each_template = pytest.mark.parametrize("name", TEMPLATES)


@each_template
def test_a_run_holds_what_the_engine_computes(name):
    kept = [step["agents"][0] for step in finished(page.template(name))["steps"]]
    truth = TEMPLATES[name].make().run()
    assert [x["observation"] for x in kept] == truth.observations.tolist()
    assert [x["action"] for x in kept if x["action"]] == truth.actions.tolist()
    assert [x["F"] for x in kept] == truth.free_energy.tolist()
    best = [x["policies"][0]["probability"] for x in kept if x["policies"]]
    assert np.allclose(best, [plan.posterior.max() for plan in truth.plans])


@each_template
def test_a_run_resumed_after_every_step_equals_an_uninterrupted_one(name):
    parts = [page.from_file("pieces", page.template(name), "a run")["text"]]
    for _ in range(7):
        added = page.advance("pieces", 1)
        parts += [added["part"]] * bool(added["part"])
        page.hold("pieces", parts, added["checkpoint"])
    assert finished(page.export("pieces", "half")) == finished(page.template(name))


def test_adding_a_trial_equals_having_had_it_from_the_start():
    finished(page.template("bandit"))
    page.advance("run", 1, add_trial=True)
    longer = finished(page.export("run", ""))
    assert longer == finished(json.dumps(json.loads(page.template("bandit")) | {"trials": 2}))


def test_a_batch_keeps_every_agent():
    scenario = TEMPLATES["maze"].make().replace(batch=3)
    kept = finished(json.dumps(scenario.to_dict()))
    states = [[own["state"] for own in step["agents"]] for step in kept["steps"]]
    assert states == scenario.run().states.tolist()
    assert page.moment("run", 1, 2)["step"]["state"] == states[1][2]


def test_playing_the_world_and_an_impossible_choice():
    page.from_file("run", page.template("t-maze"), "")
    refused = page.advance("run", 1, observation=[3, 1])
    assert "impossible" in refused["problem"] and refused["part"] is None
    page.advance("run", 1, observation=[0, None], action=[1, 0])
    page.advance("run", 1, observation=[1, 0])
    shown = page.moment("run", None, 0)
    assert shown["beliefs"][1] == [0, 1] and shown["step"]["move"] == "left arm"
    assert page.moment("run", 0, 0)["step"]["chosen"] == ["observation", "action"]


def test_a_wrong_model_is_punished_and_a_world_that_does_not_fit_is_refused():
    def rewards(text):
        steps = finished(json.dumps(json.loads(text) | {"trials": 30}))["steps"]
        return sum(step["agents"][0]["observation"][1] == 1 for step in steps)

    assert rewards(page.template("t-maze")) > 25
    assert rewards(page.with_world("run", page.template("misleading-cue"))["text"]) < 8
    with pytest.raises(ValueError, match="the world's modalities have"):
        page.from_file("run", page.with_world("run", page.template("bandit"))["text"], "")


def test_studio_holds_what_the_card_shows(recipe_path):
    module = load(recipe_path)
    dials = {name: str(value) for name, value in module.recipe.presets[0].dials.items()}
    order = {"slug": module.slug, "source": module.source, "dials": dials, "seed": "3"}
    made, shown = page.from_recipe("card", **order, edited=False), card(**order)
    page.from_file("again", made["text"], "")
    kept = json.loads(page.export("again", ""))
    assert {key: kept["recipe"][key] for key in shown["report"]} == shown["report"]

    assert page.compare(["again"], [""])["sections"]
    sliced = page.events("again", {}, 0, 5)
    total = sum(np.sum(np.array(e["values"].get("F", 0), float)) for e in kept["trace"]["events"])
    assert math.isclose(float(sliced["total"]), total, abs_tol=1e-7)
    assert math.isclose(sum(float(x["F"]) for x in sliced["slices"]), total, abs_tol=1e-7)
    for equation in page.overview("again")["options"]["equation_id"]:
        json.dumps(page.event("again", {"equation_id": equation}, 0), allow_nan=False)
    if made["summary"]["resumable"]:
        text = page.run_model("again")["text"]
        page.from_file("labs", text, "")
        assert not page.advance("labs", 2)["problem"]
        assert page.setup("labs") and page.moment("labs", None, 0)["step"]
        opened = Builder(text=text)
        for tab in [*"ABCDE", "world"]:
            assert opened.edit("undo", tab)["problem"] is None


def test_comparison_marks_what_differs():
    finished(page.template("t-maze"), "one")
    finished(page.with_setting("one", "depth", "1")["text"], "two")
    found = page.compare(["one", "two"], ["same", "same"])
    differing = [row["name"] for row in found["sections"][0]["rows"] if row["differs"]]
    assert differing == ["Steps planned ahead"] and len(found["figures"]) == 1


def test_studio_lists_every_action_and_names_the_world():
    page.from_file("run", page.template("t-maze"), "")
    swapped = page.with_world("run", page.template("misleading-cue"), "Liar")
    made = page.from_file("run", **swapped, name="")
    assert "in the world of “Liar”" in made["summary"]["about"]
    kept = finished(page.template("bandit"))
    (row,) = page.compare(["run"], [""])["sections"][-1]["rows"]
    arms = kept["scenario"]["model"]["factors"][0]["actions"]
    taken = [arms[step["agents"][0]["action"][0]] for step in kept["steps"][:-1]]
    assert row["values"][0].split(" → ") == taken and len(taken) == 40


def test_what_is_learnt_is_the_prior_plus_what_was_seen():
    builder = Builder()
    builder.form("a")
    builder.write("D", "1")
    page.from_file("run", builder.text, "")
    for outcome in (0, 0, 1):
        page.advance("run", 1, observation=[outcome])
    ((title, (chances, counts)),) = [(x["title"], x["tables"]) for x in page.learned("run", 0)]
    assert title == "A for sense 1" and counts["header"] == ["factor 1", "yes", "no"]
    assert counts["rows"] == [["one", 2.5, 1.5], ["two", 0.5, 0.5]]
    assert chances["rows"] == [["one", 0.625, 0.375], ["two", 0.5, 0.5]]
    assert ["array", "A for sense 1"] in page.event("run", {"equation_id": "dirichlet-a"}, 0)[
        "facts"
    ]


def test_a_large_learnt_array_is_sent_only_when_asked_for():
    builder = Builder("maze")
    builder.form("b")
    builder.form("e")
    page.from_file("run", builder.text, "")
    large, habits = page.learned("run", 0)
    assert not large["tables"] and habits["tables"][0]["header"] == ["policy", "chance", "count"]
    assert page.learned("run", 0, [large["title"]])[0]["tables"]


def test_uncertain_evidence_weighs_the_outcomes_and_is_shown_by_name():
    page.from_file("run", page.template("t-maze"), "")
    page.advance("run", 1, action=[1, 0])
    page.advance("run", 1, observation=[["", "70%", "0.3", "", ""], 0])
    shown = page.moment("run", None, 0)
    assert shown["beliefs"][1] == pytest.approx([0.3, 0.7])
    assert shown["step"]["soft"] == [[0, 0.7, 0.3, 0, 0], None]
    facts = dict(page.event("run", {"equation_id": "filtering"}, 1)["facts"])
    assert facts["observation"] == "sight: cue says left 0.7 or cue says right 0.3; taste: nothing"


def test_a_run_that_stops_says_which_array_is_at_odds_with_the_world():
    builder = Builder()
    builder.write("A", "1\t0\n0\t1")
    builder.write("D", "1")
    builder.write("B", "1", row=1, rest=[0], side="world")
    page.from_file("run", builder.text, "")
    assert "rules out, in B for factor 1" in page.advance("run", 2)["problem"]


def test_limits(monkeypatch):
    page.from_file("run", json.dumps(json.loads(page.template("bandit")) | {"steps": 10**9}), "")
    assert "at most 50,000" in page.advance("run", 1)["problem"]
    whole = finished(page.template("t-maze"))["trace"]["events"]
    monkeypatch.setattr(runs, "MAX_TRACE_BYTES", 3000)
    trace = finished(page.template("t-maze"))["trace"]
    assert trace["dropped"] and trace["events"] == whole[: -trace["dropped"]]
    with pytest.raises(NotHeld):
        page.export("never made", "")
