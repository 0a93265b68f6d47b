import gc
import json
import pickle
import tracemalloc

import numpy as np
import pytest

from cookbook import Agent, Learning, MeanField, Model, PerAgent, Sophisticated, WholeTrial
from cookbook.engine.trace import recording
from cookbook.worlds import (
    MAZES,
    T_MAZE_POLICIES,
    Change,
    Episode,
    Maze,
    Scenario,
    World,
    bandit_model,
    bandit_world,
    reversal_model,
    reversal_world,
    t_maze_model,
    t_maze_world,
)
from tests.engine.discrete.brute_force import Joint, close, random_arguments

RAT, MAZE = t_maze_model(0.9), Maze(MAZES["tiny"])
SCENARIOS = {
    "t-maze": Scenario(RAT, t_maze_world(0.9), {"depth": 2, "gamma": np.float64(2)}, 2, 3),
    "forbidden": Scenario(
        RAT.replace(log_C={1: [0, 1, -np.inf]}), None, {"inference": MeanField(1e-9)}
    ),
    "whole trial": Scenario(
        RAT, None, {"policies": T_MAZE_POLICIES, "planner": WholeTrial(True)}, 2, 2
    ),
    "sophisticated": Scenario(RAT, None, {"depth": 2, "planner": Sophisticated(0.1)}, 3),
    "learning": Scenario(
        RAT.replace(d={"context": [1, 1]}, b={"place": RAT.B[0]}, e=np.ones(4)),
        World(RAT, changes=[Change(trial=1, D={"context": PerAgent([[1, 0], [0, 1]])})]),
        {"learning": Learning(np.array([1, 2]), 0.1), "select": "sample"},
        steps=2,
        trials=3,
    ),
    "maze": Scenario(
        MAZE.model(noise=0.1, slip=0.1, pull=1), MAZE.world(noise=0.1, slip=0.1), {"batch": 4}, 7, 2
    ),
    "bandit": Scenario(bandit_model(), bandit_world([0.9, 0.1], {3: [0.1, 0.9]}), steps=6),
    "reversal": Scenario(
        reversal_model(), reversal_world(reversals=[2, 4]), steps=6, seed=2**53 - 1
    ),
}


def through_json(data):
    return json.loads(json.dumps(data, allow_nan=False))


def summary(step):
    G = None if step.plan is None else [step.plan.G.tolist(), step.action.tolist()]
    return step.trial, step.time, step.state.tolist(), step.belief.joint.tolist(), G


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_saved_and_resumed_at_every_step_gives_the_same_run(name):
    whole, data = SCENARIOS[name].run(), through_json(SCENARIOS[name].to_dict())
    scenario, saved = Scenario.from_dict(data), None
    assert scenario.to_dict() == data
    for step in whole.steps:
        episode = scenario.start(saved)
        assert summary(episode.step()) == summary(step)
        saved = through_json(episode.save())
    resumed = scenario.start(saved).run()
    assert episode.done and resumed.agent.save() == whole.agent.save()
    assert resumed.duration.tolist() == whole.duration.tolist()


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_run_can_be_sent_between_processes(name):
    run = SCENARIOS[name].run()
    close(pickle.loads(pickle.dumps(run)).plans[0].ambiguity, run.plans[0].ambiguity)


def test_the_seed_matters():
    runs = [SCENARIOS["t-maze"].replace(trials=9, seed=seed).run() for seed in (0, 1)]
    assert runs[0].states.tolist() != runs[1].states.tolist()


def test_the_rat_checks_the_cue_and_then_collects():
    run = Scenario(t_maze_model(), t_maze_world(), {"depth": 2, "batch": 200}, steps=2).run()
    assert run.states.shape == (3, 200, 2) and run.actions.shape == (2, 200, 2)
    assert (run.actions[0, :, 0] == 1).all()
    assert (run.actions[1, :, 0] == 3 - run.states[0, :, 1]).all()
    assert 0.35 < run.states[0, :, 1].mean() < 0.65
    close(run.free_energy[1], np.full(200, np.log(2)))
    assert len(run.plans) == 2 and run.marginals[1].shape == (3, 200, 2)


def test_the_world_draws_from_its_matrices(seeds):
    for seed in seeds:
        model = Model(**random_arguments(np.random.default_rng(seed)))
        joint, agent = Joint(model), Agent(model, batch=8000)
        episode = Episode(agent, World(model), steps=1, seed=seed)
        episode.step(action=joint.moves[-1])
        last, expected = episode.step(), joint.B[joint.moves[-1]] @ joint.D
        codes = np.ravel_multi_index(last.state.T, model.states.sizes)
        close(np.bincount(codes, minlength=len(expected)) / 8000, expected, 0.025)
        for A, seen in zip(joint.A, last.observation.T, strict=True):
            close(np.bincount(seen, minlength=len(A)) / 8000, A @ expected, 0.025)


def test_changes_happen_at_their_step_and_arrays_last():
    eye, swap = np.eye(2), np.eye(2)[::-1]
    changes = [Change(2, A=[swap]), Change(1, state={0: 1}), Change(0, 1, D=[[0, 1]], B=[swap])]
    world = World(Model(A=[eye], D=[[1, 0]]), changes=changes)
    run = Scenario(Model(A=[np.full((2, 3), 0.5)]), world, steps=3, trials=2).run()
    assert run.states[:, 0].tolist() == [0, 1, 1, 1, 1, 0, 1, 0]
    assert run.observations[:, 0].tolist() == [0, 1, 0, 0, 0, 1, 0, 1]
    assert run.trials.tolist() == [0] * 4 + [1] * 4 and run.times.tolist() == [0, 1, 2, 3] * 2


def test_the_worlds_hidden_factors_need_not_be_the_agents():
    task = reversal_model(1.0, 0.0)
    swapped = Model(A=[task.A[0].swapaxes(1, 2)], B=task.B[::-1], D=[[0, 1], task.D[0]])
    run = Scenario(bandit_model(), World(swapped), steps=12).run()
    assert run.actions[-5:, 0].tolist() == [1] * 5 and run.states[-1].tolist() == [1, 2]


def test_agents_that_finish_wait_for_the_rest():
    model, world = MAZE.model(slip=0.3, pull=1), MAZE.world(slip=0.3)
    run = Scenario(model, world, {"batch": 100}, steps=6).run()
    arrived = run.states[..., 0] == MAZE.goals[0]
    assert run.stopped[0].tolist() == arrived[-1].tolist() and 0.2 < run.stopped.mean() < 0.9
    assert run.duration[0].tolist() == np.minimum((~arrived).sum(axis=0), 6).tolist()
    assert run.active.sum(axis=0).tolist() == (run.duration[0] + 1).tolist()
    assert not run.free_energy[~run.active].any()


def test_a_reader_can_play_the_world_and_a_mistake_costs_nothing():
    episode = Scenario(t_maze_model(), t_maze_world(), steps=2).start()
    assert episode.step(action={"place": "cue"}).action.tolist() == [1, 0]
    before = episode.save()
    for mistake in ({"observation": ["left arm", "reward"]}, {"action": [9, 0]}):
        with pytest.raises(ValueError, match=r"impossible|no action"):
            episode.step(**mistake)
    assert episode.save() == before
    step = episode.step(observation=["cue says left", None])
    assert step.observation.tolist() == [1, -1] and step.action[0] == 2


def test_dials_can_move_in_the_middle_of_a_run():
    scenario = SCENARIOS["maze"]
    episode = scenario.start()
    assert len(episode.run(3).steps) == 3
    moved = scenario.replace(gamma=0, model=scenario.model.with_precision(A=0.5))
    step = moved.start(episode.save()).step()
    assert step.time == 3 and np.allclose(step.plan.posterior, 0.2)


def test_an_unrecorded_run_does_not_grow():
    episode = Scenario(reversal_model(), steps=10**9).start(record=False)
    episode.run(300)
    tracemalloc.start()
    episode.run(100)
    gc.collect()
    before = tracemalloc.get_traced_memory()[0]
    run = episode.run(500)
    gc.collect()
    grown = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    assert grown < 4000
    with pytest.raises(ValueError, match="record"):
        _ = run.states


def test_an_episode_with_trials_added_equals_one_that_always_had_them():
    episode = SCENARIOS["learning"].replace(trials=1).start()
    episode.run()
    episode.extend(), episode.step(), episode.extend()
    whole = SCENARIOS["learning"].run()
    assert list(map(summary, episode.run().steps)) == list(map(summary, whole.steps))


def test_each_episode_is_a_run_of_the_trace():
    with recording() as trace:
        for _ in range(2):
            SCENARIOS["t-maze"].run()
    places = [(e.world_run_id, e.step) for e in trace.events if e.equation_id == "vfe"]
    assert places == [(run, step) for run in (1, 2) for step in [0, 1, 2] * 3]


TIMED = RAT.replace(log_C={0: np.zeros((5, 3))})


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Scenario(RAT, bandit_world()).start(), "outcomes"),
        (lambda: Scenario(bandit_model(3), bandit_world()).start(), "actions"),
        (lambda: Scenario(RAT, RAT), "must be a World"),
        (lambda: Scenario(RAT, agent={"seed": 1}), "seed"),
        (lambda: Scenario(RAT, agent={"gama": 1}).start(), "no option 'gama'"),
        (lambda: Scenario(RAT, seed=2**53), "limit"),
        (lambda: Scenario(RAT, steps=-1), "steps"),
        (lambda: Scenario(RAT, agent={"horizon": 2}, steps=3).start(), "horizon is 2"),
        (lambda: Scenario(TIMED, steps=3).start(), "3 time steps"),
        (lambda: Scenario(RAT, World(RAT, changes=[Change(50)]), trials=9).start(), "a trial"),
        (lambda: World(RAT, changes=[Change(A={"taste": np.ones((3, 4, 2))})]), "sums to 3"),
        (lambda: World(RAT, changes=[Change(A=[None])]), "per modality"),
        (lambda: World(RAT, stop={"place": ["roof"]}), "'roof' is no state"),
        (lambda: SCENARIOS["maze"].start(SCENARIOS["bandit"].start().save()), "does not fit"),
        (lambda: Scenario.from_dict({"version": 2, "model": {}}), "version 2"),
        (lambda: Scenario.from_dict({"version": 1}), "no 'model'"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def damaged(data):
    """Copies with one part, near the top of each list, replaced by the wrong kind of thing."""
    yield from (None, True, -1, 1.5, "x", [], [[]], ["x"], {}, {"x": 1})
    if isinstance(data, dict):
        for key, value in data.items():
            yield {name: item for name, item in data.items() if name != key}
            yield from (data | {key: bad} for bad in damaged(value))
    elif isinstance(data, list) and data:
        yield from ([bad, *data[1:]] for bad in damaged(data[0]))


@pytest.mark.parametrize("name", ["learning", "whole trial"])
def test_a_damaged_file_runs_or_is_refused_with_a_value_error(name):
    scenario = SCENARIOS[name].replace(steps=1, trials=2)
    episode = scenario.start()
    episode.step()
    attempts = [
        *((Scenario.from_dict, Scenario.run, data) for data in damaged(scenario.to_dict())),
        *((scenario.start, Episode.run, data) for data in damaged(episode.save())),
    ]
    refused = 0
    for load, run, data in attempts:
        try:
            run(load(data))
        except ValueError:
            refused += 1
    assert refused > 0.7 * len(attempts)
