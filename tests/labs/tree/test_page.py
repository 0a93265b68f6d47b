import json
from base64 import b64decode

import numpy as np
import pytest

from cookbook.labs.tree import page


def column(frame, name, dtype):
    return np.frombuffer(b64decode(frame["changes"][name]), dtype)


def plant(**changes):
    return page.plant(**{**page.OPENING, **changes})


def test_the_opening_is_json_and_has_tips_still_growing():
    frame = json.loads(json.dumps(page.opening(), allow_nan=False))["frame"]
    assert frame["growing"] > 50
    assert len(column(frame, "row", "<u2")) == frame["segments"]


def test_the_changes_add_up_to_the_tree_through_pruning():
    frames = [plant(step=None)]
    for x in (-0.25, 0.2):
        view = {"x": x, "y": 0.6, "half_width": 0.2, "half_height": 0.2, "zoom": 6}
        frames += [page.advance(view) for _ in range(15)]
    parents = {}
    for frame in frames:
        parents.update(
            zip(column(frame, "row", "<u2"), column(frame, "parent", "<i2"), strict=True)
        )
        kept = {row for row, parent in parents.items() if parent != page.PRUNED}
        assert len(kept) == frame["segments"]
    assert frames[-1]["pruned"] > 0
    assert {parents[row] for row in kept} <= kept | {-1}


def test_replaying_the_readers_care_gives_the_same_tree():
    plant(step=20)
    page.tend([-60])
    for _ in range(5):
        page.advance({})
    page.tend([0.4, -0.2])
    for _ in range(4):
        live = page.advance({})
    replayed = plant(step=29, care=[[20, -60], [25, 0.4, -0.2]])
    for name in ("step", "sun", "segments", "shape", "context", "soil"):
        assert replayed[name] == live[name]


def test_a_selected_segment_leads_to_a_tip_whose_numbers_add_up():
    plant()
    tip = page.look(selected=0)["tip"]
    plan = {name: np.array(values) for name, values in tip["plan"].items()}
    assert tip["row"] > 0 and not tip["root"]
    assert tip["F"] == pytest.approx(tip["complexity"] - tip["accuracy"])
    assert tip["F"] < tip["before"]
    assert plan["G"] == pytest.approx(-plan["information_gain"] - plan["pragmatic_value"])
    assert np.prod(tip["belief"]["radii"]) < np.prod(tip["prior"]["radii"])
    assert page.look(selected=7999)["tip"] is None


@pytest.mark.parametrize("care", [[[3, 200]], [[3]], [[3, 0]] * 13])
def test_a_refused_planting_keeps_the_old_tree(care):
    before = plant()
    with pytest.raises(ValueError):
        plant(care=care)
    assert page.look()["shape"] == before["shape"]
