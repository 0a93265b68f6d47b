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
        view = [x, 0.6, 0.2, 0.2, 6]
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


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_replaying_the_readers_care_gives_the_same_tree(seed):
    rng = np.random.default_rng(seed)
    plant(seed=seed, step=30)
    for _ in range(16):
        x, y = rng.uniform([-0.4, 0.2], [0.4, 0.8]).tolist()
        page.tend([[200 * x], [x, -y / 2], ["cut", x, y]][rng.integers(3)])
        view = [x, y, 0.15, 0.15, 8] if rng.random() < 0.7 else []
        for _ in range(rng.integers(12)):
            page.advance(view)
    live, ends = page.look(), page._current().tree.wood.end.copy()
    assert live["pruned"] > 0 and len(live["care"]) > 24
    replayed = plant(seed=seed, step=live["step"], care=json.loads(json.dumps(live["care"])))
    for name in ("step", "care", "sun", "segments", "pruned", "shape", "context", "soil"):
        assert replayed[name] == live[name]
    assert np.array_equal(page._current().tree.wood.end, ends)


def test_a_link_from_the_first_release_grows_the_tree_that_it_grew_then():
    care = [[16, -50], [30, -0.42, -0.22], *([50 + 9 * i, 60 * (-1) ** i] for i in range(10))]
    frame = plant(seed=1, step=160, care=care)
    assert (frame["step"], frame["segments"], frame["pruned"]) == (145, 5672, 10043)
    assert list(frame["shape"].values()) == pytest.approx([60.269951572, 0.452380414, 698])


def test_a_cut_takes_all_beyond_the_stump_which_then_grows_again():
    whole, wood = plant(step=None), page._current().tree.wood
    stump = np.flatnonzero(~wood.root & (wood.born == 12))[0]

    def descends(row):
        return row >= 0 and (wood.parent[row] == stump or descends(wood.parent[row]))

    limb = [row for row in np.flatnonzero(wood.alive) if descends(row)]
    cut = page.tend(["cut", *wood.end[stump]])
    assert len(limb) > 100 and not wood.alive[limb].any()
    assert (cut["segments"], cut["growing"]) == (whole["segments"] - len(limb), 1)
    assert len(page._current().tree.grow().wood) > cut["segments"] + len(limb) / 2


def test_a_tree_whose_link_is_full_stays_as_the_link_has_it():
    full = plant(step=10, care=[[5, 0, 0, 0, 0, 1]] * page.MAX_CARE)
    with pytest.raises(ValueError, match="at most 200 changes"):
        page.tend([40])
    zoomed = page.advance([0, 0.3, 0.3, 0.3, 2])
    assert (zoomed["step"], zoomed["growing"], zoomed["care"]) == (10, 0, full["care"])
    assert page.advance()["step"] == 11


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


@pytest.mark.parametrize("care", [[[3, 200]], [[3]], [[3, 0]] * 201])
def test_a_refused_planting_keeps_the_old_tree(care):
    before = plant()
    with pytest.raises(ValueError):
        plant(care=care)
    assert page.look()["shape"] == before["shape"]
