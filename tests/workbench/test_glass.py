import json
import math

import pytest

from cookbook.engine.trace import emit, locate, recording
from cookbook.equations.registry import registry
from cookbook.recipe.library import find, load
from cookbook.site.content.slots import slots
from cookbook.workbench import page
from tests.workbench.making import finished


def mixed():
    with recording("mixed") as trace:
        for step in range(500):
            locate(step, agent="odd" if step % 2 else "even")
            emit("vfe", F=1.0)
            emit("smoothing", F=[0.25, -0.5])
            emit("efe", G=[math.inf, 1.0])
    return trace


@pytest.mark.parametrize(
    ("filters", "count", "slices"),
    [
        ({}, 1500, {"vfe": 500, "smoothing": -125}),
        ({"agent": "odd"}, 750, {"vfe": 250, "smoothing": -62.5}),
        ({"step": "7", "equation_id": "vfe", "agent": ""}, 1, {"vfe": 1}),
        ({"step": "7", "agent": "even"}, 0, {}),
        ({"step": "9999"}, 0, {}),
    ],
)
def test_filters_and_slices(filters, count, slices):
    page.from_trace("trace", "mixed", "tests.workbench.test_glass:mixed", {})
    found = page.events("trace", filters, 0, 10)
    assert found["count"] == count == len(page.lines("trace", filters).splitlines())
    assert {x["equation_id"]: x["F"] for x in found["slices"]} == slices
    assert found["total"] == sum(slices.values())


def test_the_total_is_the_runs_free_energy_and_lines_are_its_events():
    run = finished(page.template("reversal"))
    F = sum(step["agents"][0]["F"] for step in run["steps"])
    assert page.events("run", {}, 0, 0)["total"] == pytest.approx(F)
    assert list(map(json.loads, page.lines("run", {}).splitlines())) == run["trace"]["events"]


def test_an_event_names_its_policies_and_states():
    finished(page.template("t-maze"))
    (table,) = page.event("run", {"equation_id": "efe"}, 0)["tables"]
    row = next(row for row in table["rows"] if row[0] == "cue → centre")
    assert row[table["header"].index("information gain")] == pytest.approx(math.log(2))
    first = page.event("run", {}, 0)
    assert first["facts"] == [["observation", "sight: centre; taste: nothing"]]
    assert [table["header"][0] for table in first["tables"]] == ["place", "context"]


def trials():
    traces = []
    for left in (0.7, 0.2):
        with recording() as trace:
            emit("policy-posterior", posterior={"left": left, "right": 1 - left}, gamma=2.0)
        traces.append(trace)
    return traces


def test_another_page_hands_over_trials_with_its_own_names():
    page.from_trace("trace", "fit", "tests.workbench.test_glass:trials", {})
    shown = page.event("trace", {"trial": "1"}, 0)
    assert shown["tables"][0]["rows"] == [["left", 0.2], ["right", 0.8]]


def test_a_kept_run_of_a_recipe_gets_its_names_back():
    module = load(find()["bayes-one-step-coin"])
    made = page.from_recipe(
        "card", slug=module.slug, source=module.source, dials={"fbclid": "x"}, seed=0, edited=False
    )
    page.hold("kept", [made["text"]], "null")
    assert page.nameless("kept") and page.event("kept", {}, 0) != page.event("card", {}, 0)
    page.overview("kept", module.source)
    assert page.event("kept", {}, 0) == page.event("card", {}, 0)


def test_numbers_go_under_their_own_terms():
    assert slots(registry()["vfe"])["F"] == r"\q{free_energy}{F[Q,y]}"
    assert set(slots(registry()["efe"])) == {
        "G",
        "information_gain",
        "pragmatic_value",
        "risk",
        "ambiguity",
    }
    assert "observation" not in slots(registry()["filtering"])
