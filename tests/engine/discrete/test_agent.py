import json
import subprocess
import sys

import numpy as np
import pytest

from cookbook import Agent, Learning, Model, PerAgent, Sophisticated, WholeTrial
from cookbook.engine.discrete.precision import temper
from cookbook.engine.trace import recording
from cookbook.equations.registry import registry
from cookbook.worlds import T_MAZE_POLICIES, bandit_model, t_maze_model
from tests.engine.discrete.brute_force import close, random_arguments, random_columns

A = np.array([[0.9, 0.3], [0.1, 0.7]])
SWAP = np.eye(2)[::-1]


def test_importing_the_package_loads_no_engine():
    code = "import sys, cookbook.worlds; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_reset_gives_a_new_agent_and_a_new_trial_keeps_the_counts():
    used, new = Agent(bandit_model(), 2), Agent(bandit_model(), 2)
    used.act([0]), used.perceive(["win"]), used.new_trial()
    assert used.time == 0 and used.counts.a[0][1, 1] == 2
    used.act(), used.reset()
    assert used.save()["state"] == new.save()["state"]
    close(used.perceive([0]).marginals, new.perceive([0]).marginals)
    close(used.plan().G, new.plan().G)


def test_time_passes_on_acting_or_else_where_there_is_no_choice():
    chooser = Agent(Model(A=[A], B=[np.stack([SWAP, SWAP], axis=-1)]))
    watcher = Agent(Model(A=[A], B=[SWAP]))
    first = watcher.perceive(0).marginals[0]
    close(watcher.perceive(None).marginals[0], first[::-1])
    close([chooser.perceive(0).marginals[0], chooser.perceive(None).marginals[0]], [first, first])
    chooser.act(), chooser.plan(), chooser.act(), chooser.act()
    close(chooser.marginals[0], first[::-1])
    assert (watcher.time, chooser.time) == (1, 3)


def test_every_way_of_writing_an_observation():
    ways = [[2, None], ["cue says right", None], {"sight": "cue says right"}, np.array([2.0, 0.0])]
    for observation, missing in [*((way, None) for way in ways), ([2, 99], [False, True])]:
        agent = Agent(t_maze_model())
        agent.act({"place": "cue"})
        assert agent.perceive(observation, missing)["context"].tolist() == [1, 0]


def test_a_batch_can_miss_observations_by_agent_or_by_modality():
    def posterior(observation, missing=None):
        return Agent(Model(A=[A, A]), batch=2).perceive(observation, missing).marginals[0][:, 0]

    close(posterior([[0, 0], [-1, np.nan]], np.array([False, True])), np.array([0.9, 0.5]))
    close(posterior([[0, 7], [0, 0]], [[False, True], [False, False]]), np.array([0.75, 0.9]))
    close(posterior([[0, None], [0, 0]]), np.array([0.75, 0.9]))


def test_nothing_is_learned_from_a_step_with_no_observation():
    model = Model(a=[A], b=[A])
    agent = Agent(model)
    agent.perceive(None), agent.perceive(None)
    close([agent.counts.a[0], agent.counts.b[0]], [model.a[0], model.b[0]])


def test_a_paused_agent_keeps_its_beliefs_and_counts_until_the_next_trial():
    model = Model(a=[A], b=[np.stack([A, SWAP], axis=-1)], e=[1, 1])
    agent = Agent(model, batch=2, learning=Learning(1, 0.3), seed=0)
    agent.perceive([0]), agent.act(), agent.perceive([1])

    def held():
        return [agent.marginals[0], agent.counts.a[0], agent.counts.b[0], agent.counts.e]

    before = held()
    agent.pause(np.array([True, False]))
    agent.act(), agent.perceive([1])
    for old, new in zip(before, held(), strict=True):
        close(new[0], old[0])
        assert not np.allclose(new[1], old[1])
    agent.new_trial(), agent.perceive([0])
    assert not np.allclose(agent.counts.a[0][0], before[1][0])


def test_habits_count_the_policies_that_agree_with_what_was_done():
    model = t_maze_model()
    agent = Agent(model.replace(e=np.ones(16)), 2)
    posterior = agent.plan().posterior * (agent.plan().policies[:, 0, 0] == 2)
    agent.act(["left arm", 0])
    close(agent.counts.e, 1 + posterior / posterior.sum())

    agent = Agent(model.replace(e=np.ones(10)), policies=T_MAZE_POLICIES, planner=WholeTrial())
    agent.act(), agent.perceive(["cue says left", "nothing"]), agent.act()
    close(agent.counts.e - 1, np.eye(10)[T_MAZE_POLICIES.index((1, 2))])


def chain(factors, links):
    rng = np.random.default_rng(0)
    return Model(
        A=[random_columns(rng, (3, *[4] * len(link)), 0) for link in links],
        B=[random_columns(rng, (4, 4, 2 if f < 2 else 1), 0) for f in range(factors)],
        A_dependencies=links,
    )


def test_a_huge_model_of_small_groups_stays_exact():
    links = [[f, f + 1] for f in range(0, 40, 2)]
    model = chain(40, links)
    agent = Agent(model, 2)
    belief = agent.perceive([1] * 20)
    first = Agent(Model(A=model.A[:1], B=model.B[:2]), 2)
    assert belief.exact
    close(belief.marginals[:2], first.perceive([1]).marginals)
    close(agent.plan().posterior, first.plan().posterior)
    with pytest.raises(ValueError, match="too many to build"):
        _ = belief.joint


def test_a_huge_linked_model_needs_mean_field_to_be_asked_for():
    model = chain(40, [[f, f + 1] for f in range(39)])
    agent = Agent(model, 2, inference="mean-field")
    assert not agent.perceive([1] * 39).exact
    close(agent.plan().terms.G, agent.plan().G)
    with pytest.raises(ValueError, match=r'joint states.*4,194,304.*inference="mean-field"'):
        Agent(model)


def test_a_million_policies_agree_with_those_scored_alone():
    plan = Agent(t_maze_model(cue_reliability=0.8), depth=10).plan()
    chosen = np.random.default_rng(0).integers(4**10, size=50)
    alone = Agent(t_maze_model(cue_reliability=0.8), policies=plan.policies[chosen]).plan()
    close(plan.G[chosen], alone.G)


def test_the_search_tree_branches_on_the_cue_and_pruning_shrinks_it():
    def plan(*pruning):
        return Agent(t_maze_model(), 2, gamma=16, planner=Sophisticated(*pruning)).plan()

    root, after = plan().tree.levels
    cue = root.branches.move == 1
    assert root.branches.outcome[cue].tolist() == [[1, 0], [2, 0]]
    assert root.branches.probability[cue].tolist() == [0.5, 0.5]
    assert after.choice[root.branches.child[cue]].argmax(axis=1).tolist() == [2, 3]
    assert plan().tree.marginals(1)[1][root.branches.child[cue]].tolist() == [[0, 1], [1, 0]]
    close(plan().G[1], np.array(6.7836 + 1.7168), 1e-4)
    pruned = plan(0.01)
    assert (plan().tree.nodes, pruned.tree.nodes) == (8, 7)
    assert pruned.G[0] == np.inf and pruned.posterior[0] == 0
    close(pruned.G[1:], plan().G[1:])


@pytest.mark.parametrize("planner", [None, Sophisticated()])
def test_agents_that_differ_only_in_their_first_belief(planner):
    def plan(prior):
        return Agent(t_maze_model(0.8).replace(D={"context": prior}), 3, planner=planner).plan()

    priors = [[0.5, 0.5], [0.9, 0.1], [0.5, 0.5]]
    close(list(plan(PerAgent(priors)).G), [plan(prior).G for prior in priors])


def test_a_batch_with_one_model_shares_its_search_tree():
    agent = Agent(t_maze_model(0.8), 3, planner=Sophisticated(), batch=3)
    agent.act(["cue", 0]), agent.perceive([[1, 0], [2, 0], [1, 0]])
    tree = agent.plan().tree
    assert tree.roots.tolist() == [0, 1, 0]
    close(tree.levels[0].G[tree.roots], agent.plan().G)


def test_precisions_make_a_new_model_for_each_agent():
    model = t_maze_model(0.8)
    sharper = model.with_precision(A={"sight": [1, 2]}, B=0.5)
    assert (model.batch, sharper.batch) == (None, 2)
    close([*sharper.A[0], sharper.A[1]], [model.A[0], temper(model.A[0], 2), model.A[1]])
    close(sharper.with_precision(A=0.5).A[0][1], model.A[0])


def test_replace_swaps_an_array_for_its_alternative():
    model = t_maze_model().replace(C={"taste": [0.2, 0.7, 0.1]}, d={"context": [3, 1]})
    close([model.log_C[0], model.D[0]], [t_maze_model().log_C[0], t_maze_model().D[0]])
    close([model.C[1], model.D[1]], [np.array([0.2, 0.7, 0.1]), np.array([0.75, 0.25])])
    close(model.replace(B=[None, SWAP]).B, [model.B[0], SWAP[..., None]])
    assert model.replace(e=[1, 3]).replace(E=[0.5, 0.5]).e is None
    assert model.id != t_maze_model().id == t_maze_model().replace().id


def test_a_model_owns_its_arrays():
    mine = A.copy()
    model = Model(A=[mine])
    mine[:] = 0
    close(model.A[0], A)
    for array in (model.A[0], model.B[0], model.D[0], model.log_C[0]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_a_model_survives_strict_json(seeds):
    for seed in seeds:
        arguments = random_arguments(np.random.default_rng(seed))
        arguments["D"][0] = PerAgent([arguments["D"][0]] * 2)
        arguments["A"].append(np.full((2, len(arguments["B"][0])), 0.5))
        arguments["A_dependencies"].append([0]), arguments["log_C"].append([0, -np.inf])
        model = Model(**arguments, e=[1, 2])
        again = Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
        assert again.to_dict() == model.to_dict() and again.id == model.id
        assert again.log_C[-1].tolist() == [0, -np.inf] and again.batch == 2


@pytest.mark.parametrize(
    ("settings", "special"),
    [
        ({"inference": "mean-field"}, "factorised-perception"),
        ({"planner": Sophisticated()}, "sophisticated"),
        ({"planner": WholeTrial(True)}, "precision-update"),
        ({"learning": Learning(1, 0.1)}, "forgetting"),
    ],
)
def test_each_traced_value_is_a_symbol_of_its_equation(settings, special):
    model = t_maze_model()
    model = model.replace(a=model.A, b=model.B, d=model.D, state_log_C={"place": [0, 0, 1, 1]})
    agent = Agent(model, 2, name="rat", **settings)
    with recording() as trace:
        F = agent.perceive([0, 0]).free_energy
        agent.plan(), agent.act([1, 0])
        F += agent.perceive([1, 0]).free_energy
        agent.new_trial()
    assert special in {event.equation_id for event in trace.events}
    for event in trace.events:
        assert set(event.values) <= {s.key for s in registry()[event.equation_id].symbols}
        assert (event.agent, event.bundle_id) == ("rat", model.id)
    assert [event.step for event in trace.events if event.equation_id == "vfe"] == [0, 1]
    close(sum(event.values.get("F", 0) for event in trace.events), F)
