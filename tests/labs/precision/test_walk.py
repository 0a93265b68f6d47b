import json
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from cookbook.engine.plain import plain
from cookbook.labs.precision import page
from cookbook.labs.precision.setting import DRAWINGS, NOISE, PULL, SLIP, Dials, Setting
from cookbook.labs.precision.walk import MAX_STEPS, Walk
from cookbook.worlds.maze import MOVES

HOT, COLD = (Dials(temperature=page.BREAKTHROUGH[name]) for name in ("hot", "cold"))
TURN = page.BREAKTHROUGH["step"]


def by_hand(maze, dials):
    """The agent's A and B, from the maze's geometry and the page's formulas."""
    tiles = range(len(maze.cells))
    wrong = np.array([[(o ^ int(w)).bit_count() for w in maze.signature] for o in range(16)])
    A = (NOISE**wrong * (1 - NOISE) ** (4 - wrong)) ** dials.senses
    B = np.zeros((len(tiles), len(tiles), 5))
    for s, chosen, made in product(tiles, range(5), range(5)):
        there = s if s in maze.goals else maze.leads_to[s, made]
        B[there, s, chosen] += 1 - SLIP if made == chosen else SLIP / 4
    B **= dials.actions
    return A / A.sum(0), B / B.sum(0)


@pytest.mark.parametrize("dials", [Dials(), Dials(0.1, 3, 0.5), Dials(4, 0.2, 10)])
def test_a_frame_is_the_pages_formulas_worked_by_hand(dials):
    setting = Setting()
    maze, frame = setting.maze, Walk(setting).frame([dials] * 6)
    A, B = by_hand(maze, dials)
    at_goal, names = maze.distance == 0, list(MOVES)
    q = np.ones(len(maze.cells))
    for entry in frame["log"]:
        q = B[..., names.index(entry["move"])] @ q if "move" in entry else q
        q = q * A[entry["felt"]] * ~at_goal
        q /= q.sum()
    assert frame["belief"] == pytest.approx(q)
    assert frame["log"][-1]["entropy"] == pytest.approx(entropy(q))

    parts = np.zeros((5, 5, 3))
    for moves in product(range(5), repeat=2):
        ahead = q
        for move in moves:
            ahead = B[..., move] @ ahead
            goal = [ahead @ ~at_goal, ahead @ at_goal]
            risk = entropy(A @ ahead, np.ones(16)) + entropy(goal, softmax([0, 4]))
            parts[moves] += (
                risk,
                entropy(A) @ ahead,
                -ahead @ np.log(softmax(-PULL * maze.distance)),
            )
    G, plan = parts.sum(-1), frame["plan"]
    best = tuple(map(names.index, plan["best"]))
    assert [plan["risk"], plan["ambiguity"], plan["goalPrior"]] == pytest.approx(parts[best])
    assert [plan["G"], plan["spread"]] == pytest.approx([G.min(), np.ptp(G)])
    other_split = plan["goalPrior"] - plan["informationGain"] - plan["pragmaticValue"]
    assert other_split == pytest.approx(G[best])
    assert list(plan["chances"].values()) == pytest.approx(softmax(-G / dials.temperature).sum(1))
    assert np.ptp(parts[..., 1]) < 1e-12
    first = maze.leads_to[q.argmax(), best[0]]
    assert plan["route"] == [first, maze.leads_to[first, best[1]]]


def test_a_dials_caption_is_an_entry_of_the_agents_model():
    dials, setting = Dials(0.3, 0.4, 0.5), Setting(drawing="S..\n...\n..G")
    A, B = by_hand(setting.maze, dials)
    meaning = dials.meaning()
    assert [meaning["senses"] ** 4, meaning["actions"]] == pytest.approx([A[0, 4], B[1, 4, 0]])


def test_the_dials_leave_the_world_alone():
    def seen(dials):
        episode = Setting().scenario(dials, 30).start()
        steps = [episode.step(action=[move % 4]) for move in range(30)]
        return [(*step.state, *step.observation) for step in steps]

    assert seen(Dials()) == seen(Dials(0.1, 10, 0.1))


def test_the_breakthrough_is_one_run_that_drifts_until_the_dial_turns(seeds):
    drift = Walk(Setting()).frame([HOT] * (MAX_STEPS + 1))
    assert not drift["arrived"] and drift["step"] == MAX_STEPS and drift["plan"] is None
    turned = Walk(Setting()).frame([HOT] * TURN + [COLD] * 20)
    assert turned["arrived"] and turned["log"][:TURN] == drift["log"][:TURN]
    assert [entry["turned"] for entry in turned["log"]].index(True) == TURN
    for seed in seeds:
        frame = Walk(Setting(seed=seed)).frame([HOT] * TURN + [COLD] * 40)
        assert frame["arrived"] and frame["step"] > TURN


def test_a_link_gives_the_run_that_was_watched():
    watched, schedule = Walk(Setting()), []
    for dials in [Dials()] * 3 + [Dials(0.2, 1, 5)] * 4 + [Dials(3, 0.3, 1)] * 3:
        watched.frame([*schedule, Dials(7, 7, 7)])  # a dial on its way somewhere else
        schedule.append(dials)
        frame = watched.frame(schedule)
    linked = page.walk({}, vars(dials), 9, earlier=[[3, 1, 1, 2], [7, 0.2, 1, 5]])
    assert plain(linked).items() >= plain(frame).items()
    assert plain(watched.frame(schedule[:4])) == plain(Walk(Setting()).frame(schedule[:4]))


def test_the_log_tells_hits_slips_and_misreadings():
    setting = Setting()
    frame = Walk(setting).frame([HOT] * MAX_STEPS)
    rows, cells, log = frame["rows"], frame["cells"], frame["log"]

    def blocked(tile, move):
        r, c = np.add(cells[tile], MOVES[move])
        return not (0 <= r < len(rows) and 0 <= c < len(rows[0])) or rows[r][c] == "#"

    for before, entry in pairwise(log):
        assert entry["hit"] == blocked(before["tile"], entry["move"])
        aim = np.add(cells[before["tile"]], (0, 0) if entry["hit"] else MOVES[entry["move"]])
        assert entry["slipped"] == (tuple(aim) != cells[entry["tile"]])
        walls = sum(blocked(entry["tile"], side) << i for i, side in enumerate(list(MOVES)[:4]))
        assert entry["felt"] ^ entry["misread"] == walls
    assert all(any(entry.get(name) for entry in log) for name in ("hit", "slipped", "misread"))


def test_a_greedy_agent_takes_no_notice_of_temperature():
    cold, hot = (Walk(Setting(select="greedy")).frame([dials] * 40) for dials in (COLD, HOT))
    assert cold["arrived"] and cold["log"] == hot["log"]


def test_the_switches_reach_the_agent():
    frame = page.walk({"goal_prior": False, "lost": False}, {}, 0)
    assert frame["plan"]["goalPrior"] == 0 and frame["nearness"] is None
    assert frame["belief"].max() == 1
    assert len(page.walk({"depth": 4}, {}, 0)["plan"]["route"]) == 4


@pytest.mark.parametrize("drawing", [*DRAWINGS.values(), "SG", "S.G#."])
@pytest.mark.parametrize("extreme", [0.1, 10])
def test_every_maze_gives_strict_json_at_the_ends_of_the_dials(drawing, extreme):
    frame = page.walk({"drawing": drawing}, vars(Dials(extreme, extreme, extreme)), 10)
    assert json.dumps(frame, default=np.ndarray.tolist, allow_nan=False)
    assert frame["belief"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"setting": {"drawing": "..G"}}, "no start"),
        ({"setting": {"drawing": "S.."}}, "no goal"),
        ({"setting": {"drawing": "S#G"}}, "no route"),
        ({"setting": {"drawing": "SG" + "." * 14}}, "15 columns"),
        ({"setting": {"depth": 5}}, "depth"),
        ({"dials": {"temperature": 0}}, "temperature"),
        ({"step": MAX_STEPS + 1}, "step"),
        ({"earlier": [[4, 1, 1, 1], [4, 2, 2, 2]]}, "turn"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        page.walk(**{"setting": {}, "dials": {}, "step": 0, **changes})
