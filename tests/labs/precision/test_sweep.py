import numpy as np
import pytest
from scipy import stats

from cookbook.labs.precision import page
from cookbook.labs.precision.claims import CLAIMS, Verdict, judge
from cookbook.labs.precision.intervals import Interval, difference, interval
from cookbook.labs.precision.setting import DRAWINGS, Dials, Setting
from cookbook.labs.precision.sweep import CELLS, Cell, Sweep, measure


def verdicts(estimates):
    return {name: claim.report(estimates)["verdict"] for name, claim in CLAIMS.items()}


def batch(dials, steps=40, **setting):
    setting = Setting(**setting)
    return measure(setting, setting.scenario(dials, steps).replace(batch=100).start(record=False))


@pytest.mark.parametrize("successes", [0, 3, 200, 400])
def test_a_proportion_gets_wilsons_interval(successes):
    expected = stats.binomtest(successes, 400).proportion_ci(0.99, "wilson")
    assert interval(np.arange(400) < successes)[1:] == pytest.approx(tuple(expected), abs=1e-12)


def test_a_difference_of_means_gets_welchs_interval():
    rng = np.random.default_rng(0)
    a, b = rng.normal(3, 1, 400), rng.normal(1, 4, 400)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval(0.99)
    assert difference(interval(a), interval(b))[1:] == pytest.approx(tuple(expected), abs=0.005)


def test_intervals_cover_the_truth_for_skewed_and_capped_steps():
    steps = np.minimum(16 + np.random.default_rng(0).geometric(0.3, (2, 2000, 400)), 40)
    gaps = [difference(interval(a), interval(b)) for a, b in zip(*steps, strict=True)]
    assert np.mean([low < 0 < high for _, low, high in gaps]) == pytest.approx(0.99, abs=0.006)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (2, 3, "HOLDS FAILS FAILS HOLDS"),
        (-3, -2, "FAILS HOLDS FAILS HOLDS"),
        (0.5, 3, "HOLDS FAILS UNCLEAR UNCLEAR"),
        (-0.5, 0.5, "FAILS FAILS HOLDS FAILS"),
        (0, 0, "FAILS FAILS HOLDS FAILS"),
        (-0.5, 2, "UNCLEAR FAILS UNCLEAR UNCLEAR"),
        (-2, 2, "UNCLEAR UNCLEAR UNCLEAR UNCLEAR"),
    ],
)
def test_a_verdict_needs_the_whole_interval(low, high, expected):
    gap = Interval((low + high) / 2, low, high)
    found = [judge(gap, kind, 1) for kind in ("more", "less", "same", "different")]
    assert found == [Verdict[name] for name in expected.split()]


def test_the_measures_are_those_of_each_agents_own_steps():
    setting = Setting()
    scenario = setting.scenario(Dials(), 30).replace(batch=12)
    found, run = measure(setting, scenario.start(record=False)), scenario.run()
    assert 0 < found["arrived"].sum() < 12
    for agent in range(12):
        tiles = run.states[:, agent, 0].tolist()
        goal = setting.maze.goals[0]
        n = tiles.index(goal) if goal in tiles else 30
        moves, plans = run.actions[:n, agent, 0], run.plans[:n]
        expected = {
            "steps": n,
            "arrived": goal in tiles,
            "hits": np.mean(setting.maze.signature[tiles[:n]] >> moves & 1),
            "spread": np.mean([max(plan.G[agent]) - min(plan.G[agent]) for plan in plans]),
            "flatness": np.mean([stats.entropy(plan.posterior[agent], base=25) for plan in plans]),
        }
        assert {name: values[agent] for name, values in found.items()} == pytest.approx(expected)


def test_the_default_sweep_finds_what_the_page_says():
    sweep = Sweep(Setting()).run()
    assert [len(sweep.samples[cell]["steps"]) for cell in CELLS] == [400] * 18
    estimates = sweep.estimates()
    failing = {"dip", "senses idle", "doubt wins"}
    assert verdicts(estimates) == {x: "fails" if x in failing else "holds" for x in CLAIMS}

    def slower(cell, other):
        return difference(estimates[cell]["steps"], estimates[other]["steps"]).low

    assert slower(Cell("senses", 5), Cell("senses", 1)) > 0
    assert slower(Cell("actions", 5), Cell("actions", 1)) > 0
    assert slower(Cell("actions", 0.1), Cell("senses", 0.1)) > 10
    assert estimates[Cell("senses", 0.2)]["arrived"].low > 0.95
    assert estimates[Cell("temperature", 10)]["flatness"].low > 0.99
    # These two cells have the same dials, and must not share their luck.
    twins = [sweep.samples[Cell(dial, 1)]["steps"] for dial in ("senses", "actions")]
    assert abs(np.corrcoef(twins)[0, 1]) < 0.2


def test_the_pages_other_explanations_are_true():
    assert batch(Dials(temperature=0.5), goal_prior=False)["arrived"].mean() < 0.1
    assert batch(Dials(temperature=10), steps=200)["arrived"].mean() > 0.6
    lost, told = (batch(Dials(0.2, 1, 0.5), lost=lost)["steps"] for lost in (True, False))
    assert difference(interval(lost), interval(told)).low > 0


@pytest.mark.full
def test_verdicts_follow_the_setting():
    greedy = verdicts(Sweep(Setting(select="greedy")).run().estimates())
    assert (greedy["shorter"], greedy["resolve wins"]) == ("fails", "fails")
    room = verdicts(Sweep(Setting(drawing=DRAWINGS["open room"])).run().estimates())
    assert (room["senses idle"], room["slower"], room["walls"]) == ("holds", "fails", "fails")


def test_a_sweep_that_is_stopped_and_resumed_is_the_same_sweep():
    setting = {"drawing": "S.G", "seed": 1}
    first = page.sweep(setting, 1)
    assert (first["episodes"], first["total"]) == (40, 7200)
    assert {claim["verdict"] for claim in first["claims"]} == {None}
    page.sweep({"drawing": "SG"}, 1)
    page.sweep(setting, 3)
    whole = Sweep(Setting(**setting)).run(5).estimates()
    assert [cell["measures"] for cell in page.sweep(setting, 5)["cells"]] == list(whole.values())


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
@pytest.mark.parametrize("drawing", DRAWINGS.values(), ids=list(DRAWINGS))
def test_batches_are_small_and_add_up(drawing, depth):
    sweep = Sweep(Setting(drawing=drawing, depth=depth))
    sizes = [size for cell, size in sweep.batches if cell == CELLS[-1]]
    assert sum(sizes) == 400 and sizes[0] > 1
    assert max(sizes) * 5**depth * len(sweep.setting.maze.cells) <= 300_000


def test_a_long_route_gets_time_to_arrive():
    assert Sweep(Setting()).steps == 40
    sweep = Sweep(Setting(drawing=DRAWINGS["labyrinth"])).run(4)
    assert sweep.setting.maze.distance[sweep.setting.maze.start] > 40
    assert sweep.samples[Cell("senses", 1)]["arrived"].mean() > 0.9
