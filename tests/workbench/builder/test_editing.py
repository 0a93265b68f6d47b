import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cookbook.cli import main
from cookbook.recipe.module import execute
from cookbook.workbench import page
from cookbook.workbench.builder import page as builder_page
from cookbook.workbench.studio import agree
from cookbook.workbench.templates import TEMPLATES
from tests.workbench.making import MARKUP, QUOTES, Builder, finished


def three_states():
    builder = Builder()
    builder.edit("relabel", kind="states", i=0, text="a\nb\nc")
    return builder


@pytest.mark.parametrize("name", TEMPLATES)
def test_opening_a_model_does_not_change_its_run(name):
    assert agree(
        finished(Builder(name).text)["steps"], finished(page.template(name))["steps"], 1e-12
    )


def test_typing_down_a_column_keeps_what_was_typed():
    builder = three_states()
    for row, text in enumerate(["0.7", "20%", "1/10"]):
        assert builder.write("D", text, row)["problem"] is None
    assert builder.data["model"]["D"][0] == [0.7, 0.2, 0.1]
    builder = builder.reopened()
    assert builder.write("D", "0.4")["problem"]["message"] == "D for factor 1 sums to 0.7, not 1."
    assert builder.data["model"]["D"][0] == [0.4, 0.2, 0.1]
    builder.write("D", "", row=2)
    assert builder.data["model"]["D"][0] == [0.4, 0.2, 0.4]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 12)), max_size=9))
def test_a_typed_number_outlasts_other_typing_a_reload_and_new_names(typing):
    builder, typed = three_states(), {}
    for row, column, tenths in typing:
        builder.write("A", str(tenths / 10), row, column)
        typed[row, column], builder = tenths / 10, builder.reopened()
    builder.edit("relabel", kind="outcomes", i=0, text="YES\nno\nmaybe")
    builder.edit("relabel", kind="states", i=0, text="a\nb\nc\nd")
    assert {cell: np.array(builder.data["model"]["A"][0])[cell] for cell in typed} == typed


def test_the_numbers_of_a_file_count_as_typed():
    builder = three_states()
    builder.write("D", "0.5\n0.3\n0.2")
    builder = Builder(text=builder.text)
    builder.write("D", "0.4")
    builder.write("A", "0.9")
    assert builder.data["model"]["D"][0] == [0.4, 0.3, 0.2]
    assert builder.data["model"]["A"][0][1][0] == 0.1


def test_a_paste_is_scaled_only_when_asked_and_one_that_does_not_fit_changes_nothing():
    builder = three_states()
    builder.write("A", "3\t\r\n1\t2\r\n", column=1)
    assert builder.data["model"]["A"][0] == [[0.5, 3, 0], [0.5, 1, 2]]
    builder.edit("fill", side="model", letter="A", index=0, rest=[], pattern="scaled")
    assert builder.data["model"]["A"][0] == [[0.5, 0.75, 0], [0.5, 0.25, 1]]
    before = builder.text
    for text, cause in [
        ("1\n2\n3", "room for 2 by 3"),
        ("1\t2\n3", "differ"),
        ("0,5", "not a number"),
    ]:
        with pytest.raises(ValueError, match=cause):
            builder.write("A", text)
    assert builder.text == before


def test_the_engine_points_at_the_cell_and_an_invalid_draft_reopens():
    builder = Builder("t-maze")
    problem = builder.write("A", "-0.5", row=1, column=2, rest=[1], index=1)["problem"]
    assert (problem["letter"], problem["index"], problem["place"]) == ("A", 1, [1, 2, 1])
    assert problem["message"].startswith(
        "In A for taste, the cell for taste “reward”, place “left arm” and context “reward on the l"
    )
    assert builder.edit("undo")["problem"] is None
    assert builder.edit("redo")["problem"] == problem
    assert Builder(text=builder.text).edit("undo")["problem"] == problem


def test_states_keep_their_numbers_when_renamed_moved_or_added():
    builder = three_states()
    builder.write("D", "0.7\n0.2\n0.1")
    builder.write("B", "1", row=2, rest=[0])
    builder.edit("relabel", kind="states", i=0, text="A\nb\nc")
    builder.edit("relabel", kind="states", i=0, text="c\nA\nb\nnew")
    model = builder.data["model"]
    assert model["D"][0] == [0.1, 0.7, 0.2, 0]
    assert np.array(model["B"][0])[..., 0].argmax(axis=0).tolist() == [0, 0, 2, 3]
    with pytest.raises(ValueError, match="distinct"):
        builder.edit("relabel", kind="states", i=0, text="x\nx")


def test_the_world_follows_the_model_until_it_has_its_own_matrices():
    builder = Builder("t-maze")
    builder.write("D", "0.9", index=1)
    assert builder.data["world"]["process"]["D"][1] == [0.9, 0.1]
    builder.edit("world", own=True)
    builder.write("D", "0.2", index=1)
    assert builder.data["world"]["process"]["D"][1] == [0.9, 0.1]
    assert "map" in builder.edit("relabel", kind="states", i=0, text="centre\ncue")["notice"]


def test_making_an_array_learned_fixes_its_truth_and_no_other():
    builder = Builder()
    builder.write("A", "0.9")
    assert "keeps these probabilities" in builder.form("a")["notice"]
    builder = builder.reopened()
    builder.write("A", "9")
    builder.write("B", "0.6", rest=[0])
    builder.write("D", "0.7")
    model, world = builder.data["model"], builder.data["world"]["process"]
    assert (model["a"][0][0], world["A"][0][0]) == ([9, 0.5], [0.9, 0.5])
    assert (world["B"], world["D"]) == (model["B"], [[0.7, 0.3]])


def test_counts_made_from_a_blank_array_do_not_leave_a_blank_world():
    builder = Builder()
    builder.form("b")
    builder.write("B", "0\t3\n3\t0", rest=[0])
    assert len(finished(builder.reopened().text)["steps"]) == 11


def test_habits_and_learning():
    builder = Builder("t-maze")
    habits = {"side": "model", "letter": "E", "index": 0}
    assert (
        builder.edit("form", "E", **habits, form="e")["arrays"][0]["axes"][0]["labels"][1]
        == "centre → cue"
    )
    builder.edit("setting", name="rate", text="0.5")
    assert builder.edit("setting", name="depth", text="1")["problem"]["letter"] == "E"
    assert builder.edit("form", **habits, form="")["problem"] is None


@settings(max_examples=40)
@given(st.sampled_from(list(TEMPLATES)), st.data())
def test_changing_the_structure_leaves_a_valid_model(name, data):
    builder = Builder(name)
    shown = builder.edit("setting", name="depth", text="1")
    for _ in range(5):
        op = data.draw(st.sampled_from(["add", "remove", "relabel", "depend"]))
        kind = data.draw(st.sampled_from(["outcomes", "states", *["actions"] * (op == "relabel")]))
        group = shown["modalities" if kind == "outcomes" else "factors"]
        given = {} if op == "add" else {"i": data.draw(st.integers(0, len(group) - 1))}
        if op == "relabel":
            names = st.sampled_from([*group[given["i"]][kind], "x", "y"])
            given["text"] = "\n".join(
                data.draw(st.lists(names, min_size=1, max_size=4, unique=True))
            )
        if op == "depend":
            given |= {"factor": data.draw(st.integers(0, len(shown["factors"]) - 1))}
            given |= {"on": data.draw(st.booleans())}
        if (op, len(group)) != ("remove", 1):
            with (
                pytest.raises(ValueError, match="needs")
                if _orphans(op, kind, group, given)
                else contextlib.nullcontext()
            ):
                shown = builder.edit(op, kind=kind, **given)
        assert shown["problem"] is None


def _orphans(op, kind, group, given):
    if op != "depend" or given["on"]:
        return False
    own = kind == "states" and given["factor"] == given["i"]
    return own or group[given["i"]]["depends_on"] == [given["factor"]]


@pytest.mark.parametrize("name", TEMPLATES)
def test_an_exported_module_passes_check_and_keeps_names_as_text(name, tmp_path):
    builder = Builder(name)
    states = [MARKUP, QUOTES, *builder.data["model"]["factors"][0]["states"][2:]]
    builder.edit("relabel", kind="states", i=0, text="\n".join(states))
    source = builder_page.module("draft", QUOTES)
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    assert main(["check", "mine", "--recipes", str(tmp_path)]) == 0
    module = execute("mine", source)
    outcome = module.cook()
    assert module.recipe.title == QUOTES and list(outcome.scenario.model.states.labels[0]) == states
    F = [step["agents"][0]["F"] for step in finished(builder.text)["steps"]]
    assert outcome.values["free_energy"] == pytest.approx(F)
