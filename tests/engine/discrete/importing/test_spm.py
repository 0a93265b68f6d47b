import sys
from itertools import product

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from cookbook import Agent, Model, WholeTrial
from cookbook.worlds import Scenario
from tests.engine.discrete.importing.shared import T_MAZE, assert_builder_opens


def cell(*items):
    cells = np.empty((1, len(items)), dtype=object)
    for i, item in enumerate(items):
        cells[0, i] = item
    return cells


def column(values):
    return np.array(values, dtype=float)[:, None]


def t_maze(**fields):
    """As a MATLAB script leaves it: columns, arbitrary scales, and no last axis of length 1."""
    moves = np.ones((2, 16, 2))
    moves[:, :, 0] += np.transpose(list(product(range(4), repeat=2)))
    mdp = {
        "A": cell(*(7 * np.array(A) for A in T_MAZE["A"])),
        "B": cell(np.array(T_MAZE["B"][0], dtype=np.uint8), 3 * csc_array(np.eye(2))),
        "C": cell(*map(column, T_MAZE["C"])),
        "D": cell(*(128 * column(D) for D in T_MAZE["D"])),
        "V": moves,
    }
    return {name: value for name, value in (mdp | fields).items() if value is not None}


@pytest.fixture
def saved(tmp_path):
    def save(mdp=None, **variables):
        savemat(tmp_path / "mdp.mat", variables or {"mdp": mdp}, do_compression=True)
        return tmp_path / "mdp.mat"

    return save


def test_the_t_maze_gives_the_reference_G(saved):
    path = saved(t_maze())
    for agent in Agent.from_spm(path), Agent(Model.from_spm(str(path)), depth=2):
        agent.perceive(T_MAZE["observation"])
        np.testing.assert_allclose(agent.plan().G, T_MAZE["expected"]["G"], atol=1e-9)


def test_V_spans_the_trial_with_spms_defaults(saved):
    V = np.array([[[4, 1], [4, 1], [2, 1]], [[2, 1], [3, 1], [2, 1]]])
    scenario = Scenario.from_spm(saved(t_maze(V=V, E=column([2, 1, 1]))))
    settings = dict(scenario.agent)
    assert settings.pop("policies")[..., 0].tolist() == [[3, 1], [3, 2], [1, 1]]
    planner = WholeTrial(infer_precision=True)
    assert settings == {
        "gamma": 1,
        "select": "sample",
        "alpha": 512,
        "planner": planner,
        "horizon": 2,
    }
    assert scenario.model.E.tolist() == [0.5, 0.25, 0.25]
    assert_builder_opens(scenario)


def test_U_is_chosen_afresh_and_wins_over_the_V_of_a_solved_trial(saved):
    U = np.array([[[4, 1], [1, 1]]])
    path = saved(t_maze(U=U, T=5, beta=4, alpha=8))
    scenario = Scenario.from_spm(path)
    assert scenario.agent["policies"].tolist() == [[[3, 0]], [[0, 0]]]
    assert (scenario.steps, scenario.agent["gamma"], scenario.agent["alpha"]) == (4, 0.25, 8)
    assert "planner" not in scenario.agent
    assert Agent.from_spm(path, gamma=3).plan().gamma == 3


def test_without_policies_the_first_factors_action_changes_fastest(saved):
    B = np.stack([np.eye(2), np.eye(2)[::-1]], axis=-1)
    agent = Agent.from_spm(saved({"A": np.ones((1, 2, 2)), "B": cell(B, B)}))
    assert agent.plan().policies[:, 0].tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_one_factor_needs_no_cells_and_a_column_of_zeros_is_flat(saved):
    B = np.stack([np.eye(2), np.eye(2)[::-1]], axis=-1)
    agent = Agent.from_spm(saved(A=[[3, 0], [1, 0]], B=B, U=[[2, 1]], T=3))
    assert agent.model.A[0].tolist() == [[0.75, 0.5], [0.25, 0.5]]
    assert agent.plan().policies.tolist() == [[[1]], [[0]]]


def test_a_last_factor_with_one_state_gets_its_axis_back(saved):
    model = Model.from_spm(saved({"A": cell(np.eye(2)), "B": cell(np.eye(2), 1)}))
    assert model.states.sizes == (2, 1)


def test_the_first_column_of_C_is_the_first_observation(saved):
    late = np.outer([0, 3, -3], [0, 0, 1])
    agent = Agent.from_spm(saved(t_maze(C=cell(np.zeros((4, 3)), late, np.zeros((2, 1))))))
    assert agent.model.preferences_at(1)[0][1] == pytest.approx([-np.log(3)] * 3)
    assert np.diff(agent.model.preferences_at(2)[0][1]) == pytest.approx([3, -6])


def test_counts_are_the_model_and_the_arrays_are_the_world(saved):
    a = [np.array(A) + 1 for A in T_MAZE["A"]]
    a[2][:, 0, 0] = 0
    d = cell(column([1, 0, 0, 0]), column([2, 2]))
    scenario = Scenario.from_spm(saved(t_maze(a=cell(*a), d=d, eta=0.5, s=[[0], [2]])))
    np.testing.assert_allclose(scenario.world.process.A[1], T_MAZE["A"][1])
    assert scenario.world.process.D[1].tolist() == [0, 1]
    agent = scenario.run().agent
    # Three observations count a half each. SPM does not scale what d learns.
    assert agent.counts.a[1].sum() - a[1].sum() == pytest.approx(1.5)
    assert agent.counts.d[1].sum() == pytest.approx(5)
    assert agent.learned_model().A[2][:, 0, 0] == pytest.approx([0.5, 0.5])
    assert_builder_opens(scenario)


def test_preferences_may_be_counts(saved):
    c = cell(np.ones((4, 1)), column([1, 4, 1]), np.ones((2, 3)))
    scenario = Scenario.from_spm(saved(t_maze(c=c, eta=2)))
    assert scenario.model.C[1] == pytest.approx([1 / 6, 4 / 6, 1 / 6])
    assert [x.sum() for x in scenario.run().agent.counts.c] == pytest.approx([10, 12, 12])


def test_labels_become_names(saved):
    label = {
        "factor": cell("place", "context"),
        "name": cell(cell("centre", "left", "right", "cue"), cell("same", "same")),
        "action": cell(cell("stay", "left", "right", "cue", "one too many")),
    }
    model = Model.from_spm(saved(t_maze(label=label, Aname=cell("where", "taste", "hint"))))
    assert model.states.labels == (("centre", "left", "right", "cue"), ("0", "1"))
    assert model.actions.labels[0] == ("stay", "left", "right", "cue")
    assert model.states.names + model.outcomes.names == (
        "place",
        "context",
        "where",
        "taste",
        "hint",
    )


def trials(rows, columns):
    mdp = t_maze(d=np.empty((0, 0)))
    array = np.empty((rows, columns), dtype=[(name, object) for name in mdp])
    for place, name in product(np.ndindex(rows, columns), mdp):
        array[name][place] = mdp[name]
    return array


def test_a_workspace_of_several_needs_a_choice_and_many_trials_give_the_first(saved):
    path = saved(first=t_maze(), MDP=trials(1, 3), N=32)
    with pytest.raises(ValueError, match="variable=: first, MDP"):
        Model.from_spm(path)
    assert Model.from_spm(path, "MDP").id == Model.from_spm(path, "first").id


def test_forgetting_is_not_dropped_in_silence(saved):
    with pytest.warns(UserWarning, match="omega"):
        Agent.from_spm(saved(t_maze(omega=0.1)))


@pytest.mark.parametrize(
    ("mdp", "message"),
    [
        ({"x": 1}, "holds none"),
        (t_maze(B=None), "needs a field B"),
        (t_maze(V=np.zeros((2, 3, 2))), "holds 0 for factor 1.*from 1 to 4"),
        (t_maze(V=np.full((2, 3, 2), 2)), "holds 2 for factor 2"),
        (t_maze(V=np.ones((2, 3))), r"needs \(step, policy, factor\)"),
        (t_maze(D=cell(column([1, -1, 0, 0]), column([1, 1]))), "MDP.D must be finite"),
        (t_maze(A=cell("text")), r"MDP.A\{1\} must hold numbers"),
        (t_maze(beta=0), "MDP.beta"),
        (t_maze(link=np.eye(2)), "DeepModel"),
        (trials(2, 1), "one for each agent"),
    ],
)
def test_refusals(saved, mdp, message):
    with pytest.raises(ValueError, match=message):
        Agent.from_spm(saved(mdp))


@pytest.mark.parametrize("content", [b"", b"A = 1", b"MATLAB 7.3".ljust(124) + b"\x00\x02IM"])
def test_another_kind_of_file_is_told_how_to_be_saved(tmp_path, content):
    (tmp_path / "mdp.mat").write_bytes(content)
    with pytest.raises(ValueError, match="'-v7'"):
        Model.from_spm(tmp_path / "mdp.mat")


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    with pytest.raises(ValueError, match="pip install scipy"):
        Model.from_spm("mdp.mat")
