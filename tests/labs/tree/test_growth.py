from functools import cache

import numpy as np
import pytest

from cookbook.engine.probing import ProbeBelief
from cookbook.labs.tree import tips
from cookbook.labs.tree.budget import FINEST, View
from cookbook.labs.tree.growth import Tree
from cookbook.labs.tree.habitat import Habitat
from cookbook.labs.tree.measures import shape
from cookbook.labs.tree.tips import Dials
from cookbook.labs.tree.wood import BUDGET


@cache
def grown(seed, **dials):
    return shape(Tree(Dials(**dials), seed).grow().wood)


def close_up(tree, row, zoom):
    return View(*tree.wood.end[row], half_width=1 / zoom, half_height=0.7 / zoom, zoom=zoom)


def gaze(tree, view, steps=40):
    for _ in range(steps):
        tree.step(view)
        assert len(tree.wood) <= BUDGET


def test_more_precision_narrows_branching(seeds):
    for seed in seeds:
        loose, usual, rigid = (grown(seed, precision=p).fork_angle for p in (0.25, 1, 4))
        assert loose > 1.5 * usual > 1.5**2 * rigid


def test_more_preference_aligns_growth_with_the_resource(seeds):
    for seed in seeds:
        weak, usual, strong = (grown(seed, preference=c).alignment for c in (0.1, 1, 5))
        assert weak + 0.1 < usual < strong - 0.1


def test_more_epistemic_weight_covers_more_ground(seeds):
    ground = np.array([[grown(seed, curiosity=w).ground for w in (0, 0.5, 1)] for seed in seeds])
    assert (ground[:, 2] > ground[:, 0]).all()
    assert (np.diff(ground.mean(axis=0)) > 10).all()


def test_information_gain_widens_forks_when_the_pull_of_preference_is_held(seeds):
    for seed in seeds:
        without, weighted = grown(seed, curiosity=0, preference=0.5), grown(seed, curiosity=0.5)
        assert weighted.fork_angle > without.fork_angle + 5


@pytest.mark.parametrize("age", [12, np.inf], ids=["sapling", "at rest"])
def test_moving_the_sun_bends_new_growth_and_leaves_the_old(seeds, age):
    def lean(seed, sun):
        tree = Tree(Dials(), seed).grow(until=age)
        wood, old, before = tree.wood, tree.wood.alive.copy(), tree.wood.end.copy()
        tree.move_sun(sun)
        tree.grow()
        assert (wood.end[old] == before[old]).all()
        return np.cos(wood.heading[wood.alive & ~old & ~wood.root]).mean()

    for seed in seeds:
        assert lean(seed, 70) > lean(seed, -70) + 0.2


def test_new_roots_grow_on_the_side_that_is_watered(seeds):
    for seed in seeds:
        for side in (-1, 1):
            tree = Tree(Dials(), seed).grow()
            wood, old = tree.wood, tree.wood.alive.copy()
            tree.water(0.4 * side, -0.3)
            tree.grow()
            assert side * wood.end[wood.alive & ~old, 0].mean() > 0.1


def test_branches_shade_and_roots_deplete():
    tree, bare = Tree(Dials()).grow(), Habitat()
    wood = tree.wood
    leaves, roots = wood.end[wood.alive & ~wood.root], wood.end[wood.alive & wood.root]
    assert tree.habitat.light(leaves).sum() < 0.8 * bare.light(leaves).sum()
    assert tree.habitat.moisture(roots).sum() < 0.8 * bare.moisture(roots).sum()
    assert (leaves[:, 1] > 0).all() and (roots[:, 1] < 0).all()


def test_there_is_most_to_learn_across_the_direction_just_read():
    heading = np.array([1.0])
    vague = ProbeBelief(np.zeros((1, 2)), np.eye(2)[None])
    read = tips.perceive(vague, tips.direction(heading), np.array([0.5]))
    gain = tips.plan(read, heading, np.array([0.5]), Dials()).information_gain[0]
    assert (np.diff(gain[5:]) > 0).all() and (np.diff(gain[:6]) < 0).all()


def test_choices_follow_the_plan():
    n = 1000
    prior = ProbeBelief(np.tile([1.0, 0], (n, 1)), np.tile(0.1 * np.eye(2), (n, 1, 1)))
    plan = tips.plan(prior, np.ones(n), np.full(n, 0.3), Dials())
    chosen = tips.choose(plan, (np.arange(n) + 0.5) / n)
    nearest = np.abs(plan.headings - chosen[:, None]).argmin(axis=1)
    assert np.bincount(nearest, minlength=11) / n == pytest.approx(plan.probability[0], abs=2e-3)


def test_the_world_reaches_a_tip_only_through_its_reading(monkeypatch):
    """Given the same readings, trees under opposite suns are the same tree."""
    sense, heard = Tree._sense, []

    def record(*args):
        heard.append(sense(*args))
        return heard[-1]

    monkeypatch.setattr(Tree, "_sense", record)
    east = Tree(Dials(), sun=70).grow()
    readings = iter(heard)
    monkeypatch.setattr(Tree, "_sense", lambda *args: (next(readings)[0], *sense(*args)[1:]))
    assert (Tree(Dials(), sun=-70).grow().wood.end == east.wood.end).all()


def test_the_trunk_follows_the_sun_slowly():
    tree = Tree(Dials(), sun=70).grow(until=8)
    path = np.array([tree.grow(until=age).context[0, 0] for age in range(8, 30)])
    assert np.abs(np.diff(path)).max() < 0.06
    assert path[-1] > path[0] + 0.1


def test_detail_grows_only_in_view_and_stays_as_it_grew():
    tree = Tree(Dials()).grow()
    wood, old = tree.wood, tree.wood.alive.copy()
    view = close_up(tree, wood.end[:, 1].argmax(), zoom=8)
    gaze(tree, view)
    detail = wood.alive & ~old
    where = wood.end[detail]
    assert len(where) > 200 and wood.size[detail].max() < FINEST
    assert np.abs(where - [view.x, view.y]).max() < 1.5 * view.half_width
    gaze(tree, View())
    assert wood.alive[detail].all() and (wood.end[detail] == where).all()


def test_unseen_twigs_pay_for_detail_and_the_tree_stays_whole(seeds):
    for seed in seeds[:4]:
        tree, rng = Tree(Dials(), seed).grow(), np.random.default_rng(seed)
        wood = tree.wood
        for _ in range(5):
            view = close_up(tree, rng.choice(wood.tips), zoom=rng.uniform(3, 12))
            rows = np.flatnonzero(wood.alive)
            rows = rows[view.shows(wood, rows)]
            born = wood.born[rows]
            gaze(tree, view, steps=20)
            assert wood.alive[rows].all() and (wood.born[rows] == born).all()
        parents = wood.parent[wood.alive & (wood.parent >= 0)]
        assert tree.pruned > 0 and wood.alive[parents].all()
        assert (np.bincount(parents, minlength=BUDGET) == wood.children)[wood.alive].all()
        assert tree.habitat.wood.min() > -1e-9


def test_a_tree_answers_the_sun_however_often_it_moves():
    tree = Tree(Dials()).grow()
    for turn in range(14):
        age = tree.age
        tree.move_sun(70 * (-1) ** turn)
        assert tree.grow().age > age + 3
    assert np.hypot(*tree.wood.end[tree.wood.alive].T).max() < 1.5


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: Dials(precision=0), "precision must be from 0.25 to 4, not 0"),
        (lambda: Dials(curiosity=np.nan), "curiosity"),
        (lambda: Tree(Dials(), seed=-1), "seed"),
        (lambda: Tree(Dials(), sun=120), "within 80°"),
        (lambda: Tree(Dials()).water(0, 0.5), "in the soil"),
        (lambda: View(zoom=0), "zoom"),
    ],
)
def test_bad_settings_are_named(act, message):
    with pytest.raises(ValueError, match=message):
        act()
