import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from cookbook.cli import main
from cookbook.workbench import files, page, schemas
from cookbook.workbench.studio import agree
from cookbook.workbench.templates import TEMPLATES
from tests.workbench.making import SAMPLES, Builder, finished

MODEL, RUN = Draft202012Validator(schemas.MODEL), Draft202012Validator(schemas.RUN)


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text(encoding="utf-8"))


def test_samples_follow_the_schemas_and_open():
    for validator in (MODEL, RUN):
        validator.check_schema(validator.schema)
    MODEL.validate(sample("model-1"))
    for name in ("run-1", "recipe-run-1"):
        RUN.validate(sample(name))
        page.from_file("run", json.dumps(sample(name)), "")
        assert json.loads(page.export("run", sample(name)["name"])) == sample(name)
    assert Builder(text=json.dumps(sample("model-1"))).edit("undo")["problem"] is None
    assert agree(
        finished(json.dumps(sample("run-1"))), finished(json.dumps(sample("model-1"))), 1e-9
    )


@pytest.mark.parametrize("name", TEMPLATES)
def test_what_is_written_follows_the_schemas(name):
    MODEL.validate(Builder(name).data)
    RUN.validate(finished(page.template(name)))


def changed(data, path, value):
    *parents, last = path
    inner = data
    for key in parents:
        inner = inner[key]
    inner[last] = value
    return json.dumps(data)


@pytest.mark.parametrize(
    ("name", "path", "value", "cause"),
    [
        ("model-1", ["version"], 2, "has version 2, and this release reads up to 1"),
        ("run-1", ["version"], 2, "has version 2, and this release reads up to 1"),
        ("model-1", ["model", "D", 1], [0.5, 0.6], "D for context sums to 1.1"),
        ("model-1", ["seed"], float("nan"), "NaN is not a finite number"),
        ("model-1", ["agent", "depht"], 2, "no option 'depht'"),
        (
            "run-1",
            ["steps", 0, "agents", 0, "F"],
            "x",
            r"run.steps\[0\].agents\[0\].F cannot be 'x'",
        ),
        ("run-1", ["steps", 1, "agents", 0, "state"], [9, 0], r"steps\[1\] does not fit"),
        ("run-1", ["steps", 0, "agents", 0, "beliefs", 1], [7.5, -6.5], "cannot be 7.5"),
        ("run-1", ["steps", 0, "agents", 0, "beliefs", 1], [0.9, 0.9], "does not fit"),
        ("run-1", ["steps", 0, "agents", 0, "policies", 0, "probability"], 2, "cannot be 2"),
        ("run-1", ["trace", "events", 0, "values", "posterior", 1, 0], 7.5, "cannot hold 7.5"),
        ("run-1", ["trace", "events", 1, "values", "F"], "oops", "F cannot hold 'oops'"),
        ("run-1", ["checkpoint", "agent", "state", "logs", 0, 0], 7.5, "damaged"),
        ("run-1", ["steps"], [], "do not lead to its checkpoint"),
        ("run-1", ["checkpoint", "rng"], {}, "damaged"),
        ("run-1", ["trace", "events", 2, "span_id"], 3, "event 2 of its trace is missing"),
        ("recipe-run-1", ["recipe", "recipe"], "../x", "cannot be"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(name, path, value, cause):
    finished(page.template("t-maze"))
    before = page.export("run", "")
    with pytest.raises(ValueError, match=cause):
        page.from_file("run", changed(sample(name), path, value), "")
    assert page.export("run", "") == before


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "[" * 10**5, b"\xff\xfe\x00", '{"format": 1}'], ids=range(6)
)
def test_what_is_no_such_file_is_refused(text):
    with pytest.raises(ValueError, match=r"not valid JSON|no version number"):
        page.from_file("run", text, "")


@settings(max_examples=150)
@given(st.data())
def test_any_one_change_is_refused_or_opens_in_every_view(data):
    run = inner = sample("run-1")
    path = []
    for _ in range(data.draw(st.integers(1, 7))):
        if inner and isinstance(inner, dict | list):
            path.append(
                data.draw(
                    st.sampled_from([*inner] if isinstance(inner, dict) else range(len(inner)))
                )
            )
            inner = inner[path[-1]]
    value = data.draw(st.sampled_from([None, -1, 99, 0.5, "inf", "x", [], [[]], {}, True]))
    try:
        page.from_file("run", changed(run, path, value), "")
    except ValueError:
        return
    RUN.validate(run)
    views = [page.setup("run"), page.moment("run", None, 0), page.compare(["run"], [""])]
    views += [page.overview("run"), page.events("run", {}, 0, 40), page.event("run", {}, 0)]
    json.dumps(views, allow_nan=False)


def test_a_draft_is_imported_as_it_was_exported_and_a_damaged_one_is_not():
    draft = sample("draft-1")
    made = page.from_import("", json.dumps(draft), "mine")
    assert json.loads(made["text"]) == draft and "unfinished" in made["summary"]["about"]
    with pytest.raises(ValueError, match="In D for factor 1, the cell for"):
        page.from_file("run", made["text"], "mine")
    with pytest.raises(ValueError, match="shape"):
        page.from_import("", changed(draft, ["model", "D", 0], [1, 1, 1]), "mine")


def test_a_link_gives_the_same_run_with_the_choices_made_by_hand():
    page.from_file("run", page.template("t-maze"), "mine")
    page.advance("run", 1, observation=[0, None], action=[1, 0])
    page.advance("run", 1, observation=[["", "0.7", "0.3", "", ""], 0])
    page.advance("run", 2)
    shared = page.link("run", "mine")["shared"]
    assert json.loads(page.from_link("again", shared)["text"]) == json.loads(
        page.export("run", "mine")
    )
    with pytest.raises(ValueError, match="cut short"):
        page.from_link("again", shared[:-40])


def test_simulate(capsys, tmp_path, monkeypatch):
    def simulate(*arguments):
        code = main(["simulate", *map(str, arguments)])
        return code, *capsys.readouterr()

    model = SAMPLES / "model-1.json"
    printed = json.loads(simulate(model, "--json")[1])
    assert printed == finished(model.read_bytes()) | {"name": "model-1"}
    assert agree(
        json.loads(simulate(SAMPLES / "run-1.json", "--json")[1])["steps"], printed["steps"], 1e-9
    )
    assert json.loads(simulate(model, "--json", "--seed", 5)[1])["scenario"]["seed"] == 5
    assert "cue says" in simulate(model)[1]
    assert "no model in it" in simulate(SAMPLES / "recipe-run-1.json")[2]

    wrong = tmp_path / "wrong.json"
    wrong.write_text(changed(sample("model-1"), ["world", "process", "D", 0], [0, 1, 0, 0]))
    code, _, error = simulate(wrong)
    assert code == 1 and "stopped after 0 steps" in error and "impossible" in error
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    assert "the limit is" in simulate(model)[2]
