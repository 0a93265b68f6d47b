"""Bad input gets a ValueError that says what is wrong and where, and nothing is lost."""

import pickle
import tracemalloc

import numpy as np
import pytest

from cookbook import (
    Agent,
    Learning,
    MeanField,
    Model,
    ModelError,
    PerAgent,
    Sophisticated,
    WholeTrial,
)
from cookbook.worlds import t_maze_model

A, B = [[0.9, 0.3], [0.1, 0.7]], np.stack([np.eye(2), np.eye(2)[::-1]], axis=-1)
GOOD = {"A": [A], "B": [B], "D": [[0.2, 0.8]]}
NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("change", "message", "where"),
    [
        ({"A": [[[0.9, 0.3], [0.1, 0.6]]]}, r"A\[0\]\[:, 1\] sums to 0.9,", ("A", 0, (None, 1))),
        ({"A": [[[1.1, 0.3], [-0.1, 0.7]]]}, r"A\[0\]\[1, 0\] is -0.1", ("A", 0, (1, 0))),
        ({"A": [[[NAN, 0.3], [0.1, 0.7]]]}, r"A\[0\]\[0, 0\] is nan", ("A", 0, (0, 0))),
        ({"A": [[[INF, 0.3], [0.1, 0.7]]]}, "sums to inf", ("A", 0, (None, 0))),
        ({"B": [np.transpose(A)]}, "transposed", ("B", 0, (None, 0, 0))),
        ({"D": [[0.2, 0.7]]}, r"D\[0\]\[:\] sums to 0.9", ("D", 0, (None,))),
        ({"D": [PerAgent([[1, 0], [1, 1]])]}, "sums to 2", ("D", 0, (1, None))),
        ({"E": [0.5, 0.6]}, r"E\[:\] sums to 1.1", ("E", None, (None,))),
        ({"C": [[3, -3]]}, "log_C", ("C", 0, (1,))),
        ({"C": [[0, 3]]}, "log_C", ("C", 0, (None,))),
        ({"log_C": [[INF, 0]]}, "is inf", ("log_C", 0, (0,))),
        ({"log_C": [[-INF, -INF]]}, "forbids everything", ("log_C", 0, (None,))),
        ({"C": [[0.5, 0.5]], "log_C": [[0, 0]]}, "both given", ("log_C", 0, ())),
        ({"a": [A]}, "both given", ("a", 0, ())),
        ({"D": None, "d": [[0, 0]]}, "no count", ("d", 0, (None,))),
        ({"D": None, "d": [[1, -1]]}, "is -1", ("d", 0, (1,))),
        ({"A": [[[0.9], [0.1]]]}, r"shape \(2, 1\), but needs \(2, 2\)", ("A", 0, ())),
        ({"D": [[1.0]]}, r"shape \(1,\), but needs \(2,\)", ("D", 0, ())),
        ({"log_C": [[0]]}, r"shape \(1,\)", ("log_C", 0, ())),
        ({"state_log_C": [[0, 0, 0]]}, r"shape \(3,\)", ("state_log_C", 0, ())),
        ({"B": [np.full((2, 1, 2), 0.5)]}, r"needs \(2, 2, 2\)", ("B", 0, ())),
        ({"A": A}, "list of arrays", ("A", 0, ())),
        ({"D": [0.2, 0.8]}, "list of arrays", ("D", 0, ())),
        ({"D": [[1, 0], [1, 0]]}, "2 arrays", ("D", None, ())),
        ({"A": [[[1, 1], [0]]]}, "rectangular", ("A", 0, ())),
        ({"A": None}, "needs a likelihood", ("A", None, ())),
        ({"A": "A"}, "list of arrays", ("A", None, ())),
        ({"A_dependencies": [[1]]}, "1 is no factor", ("A_dependencies", 0, ())),
        ({"A_dependencies": [[0, 0]]}, "twice", ("A_dependencies", 0, ())),
        ({"states": {"s": ["x"]}}, "2 names", ("states", 0, ())),
        ({"outcomes": {"o": ["x", "x"]}}, "distinct", ("outcomes", 0, (1,))),
        ({"actions": {"nowhere": ["x", "y"]}}, "must map factors", ("actions", None, ())),
        ({"A": [PerAgent([A] * 2)], "B": [PerAgent([B] * 3)]}, "for 3 agents", ("B", None, ())),
    ],
)
def test_a_bad_model(change, message, where):
    with pytest.raises(ModelError, match=message) as caught:
        Model(**GOOD | change)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.array, error.index, error.place) == where


def test_rounding_single_precision_and_counts_are_fine():
    single = np.array([0.7, 0.2, 0.1], dtype=np.float32)
    model = Model(a=[np.arange(1, 7).reshape(2, 3)], D=[single], C=[[0.7 + 0.2, 0.1]])
    assert model.D[0].sum() == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gamma": -1}, "gamma .* -1"),
        ({"gamma": NAN}, "gamma .* nan"),
        ({"gamma": INF}, "gamma .* inf"),
        ({"gamma": [1, 2], "batch": 3}, "for 2 agents"),
        ({"depth": 0}, "depth .* 0"),
        ({"depth": 1.5}, "depth .* 1.5"),
        ({"depth": 10**12}, "limit"),
        ({"gama": 1}, "no option 'gama'; it takes .*gamma"),
        ({"select": "sampled"}, "select must be one of"),
        ({"inference": "meanfield"}, "inference must be one of"),
        ({"planner": "sophisticated"}, "planner must be"),
        ({"terms": {"information": 1}}, "unknown entry 'information'"),
        ({"terms": {"risk": -1}}, "weight of risk"),
        ({"seed": -1}, "seed"),
        ({"batch": 0}, "batch"),
        ({"alpha": 2}, "needs select"),
        ({"learning": Learning(0.5)}, "something to learn"),
        ({"policies": [[0, 2]]}, "in policies, 2 is no action"),
        ({"policies": [[0, 1], [0]]}, "same number of steps"),
        ({"policies": [[0, 1]], "depth": 3}, "depth is 3"),
        ({"policies": [[0]], "planner": Sophisticated()}, "leave out policies"),
        ({"inference": MeanField(), "planner": Sophisticated()}, "exact beliefs"),
        ({"horizon": 5, "planner": WholeTrial()}, "horizon is 5"),
        ({"gamma": 0, "planner": WholeTrial(True)}, "above 0"),
    ],
)
def test_a_bad_setting(settings, message):
    with pytest.raises(ValueError, match=message):
        Agent(Model(**GOOD), **settings)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Model(**GOOD, logC=[[0, 0]]), "no option 'logC'"),
        (lambda: Learning(forgetting=1.5), "from 0 to 1"),
        (lambda: Learning(forget=0.5), "no option 'forget'"),
        (lambda: Sophisticated(backup="max"), "backup"),
        (lambda: MeanField(floor=0), "floor"),
        (lambda: Model(**GOOD).with_precision(A=-1), "precision of A"),
        (lambda: Model(a=[A]).with_precision(A=2), "is learned"),
        (lambda: Agent(Model(**GOOD, E=[0.5, 0.5]), depth=2), "2 entries, but there are 4"),
        (lambda: Agent(Model(**GOOD, log_C=[np.zeros((2, 2))]), depth=2), "2 time steps"),
    ],
)
def test_a_bad_option(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_preferences_and_horizons_that_run_out_later():
    model = Model(**GOOD, log_C=[np.zeros((2, 3))])
    agent = Agent(model, depth=2)
    agent.act()
    with pytest.raises(ValueError, match="horizon=2"):
        agent.plan()
    agent = Agent(model, depth=2, horizon=2)
    agent.act(), agent.act()
    for overrun in (agent.plan, agent.act, lambda: agent.act([0])):
        with pytest.raises(ValueError, match="steps are over"):
            overrun()


BAD_VALUES = [[5, 0], [-1, 0], [0.5, 0], [NAN, 0], [0, 0, 0], [0], 0, ["nowhere", 0], {"nose": 0}]


@pytest.mark.parametrize(
    "bad", [*BAD_VALUES, [[0, 0]] * 2, [[0, 0], [0]], [[0, 0], [0, 0], [0, -1]]]
)
@pytest.mark.parametrize("batch", [None, 3])
@pytest.mark.parametrize("method", ["perceive", "act"])
def test_a_bad_observation_or_action_changes_nothing(bad, batch, method):
    agent = Agent(t_maze_model(), batch=batch, seed=0)
    before = agent.save()
    with pytest.raises(ValueError, match=r"is no|expected one"):
        getattr(agent, method)(bad)
    assert agent.save() == before


@pytest.mark.parametrize("inference", ["exact", "mean-field"])
def test_an_impossible_observation_changes_nothing(inference):
    model = t_maze_model()
    agent = Agent(model.replace(a=model.A), inference=inference, batch=2, seed=0)
    agent.act(["cue", 0])
    before = agent.save()
    with pytest.raises(ValueError, match=r"of agent 1 \[3, 0\].*left arm.*impossible"):
        agent.perceive([[1, 0], [3, 0]])
    assert agent.save() == before


def test_an_observation_that_no_policy_explains():
    agent = Agent(t_maze_model(), policies=[[1, 2], [1, 3]], planner=WholeTrial())
    agent.act(["left arm", 0])
    with pytest.raises(ValueError, match="impossible under every policy"):
        agent.perceive(["left arm", "reward"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": 16}, "4,294,967,296 policies.*Sophisticated"),
        ({"depth": np.int32(16)}, "4,294,967,296 policies"),
        ({"depth": 200}, r"4\^200"),
        ({"depth": 10, "batch": 10_000}, "smaller batches"),
        ({"depth": 11, "planner": WholeTrial()}, "fewer `policies`"),
    ],
)
def test_too_many_policies_are_refused_before_anything_is_allocated(settings, message):
    model = t_maze_model()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            Agent(model, **settings)
        assert tracemalloc.get_traced_memory()[1] < 2e6
    finally:
        tracemalloc.stop()


def test_too_many_joint_actions_are_refused():
    model = Model(A=[A] * 21, B=[B] * 21, A_dependencies=[[f] for f in range(21)])
    with pytest.raises(ValueError, match="2,097,152 joint actions"):
        Agent(model)
    assert Agent(model, policies=[[[0] * 21], [[1] * 21]]).plan().G.shape == (2,)


def test_a_search_tree_that_grows_too_large_is_refused():
    rng = np.random.default_rng(0)
    A, B = (rng.dirichlet(np.ones(30), size).T for size in (30, (4, 30)))
    with pytest.raises(ValueError, match="prune"):
        Agent(Model(A=[A], B=[B]), depth=9, planner=Sophisticated()).plan()


def test_a_saved_agent_that_does_not_fit_changes_nothing():
    agent, other = Agent(t_maze_model(), seed=0), Agent(Model(**GOOD)).save()
    before = agent.save()
    for saved, message in [
        (other, "does not fit"),
        (before | {"state": {}}, "damaged"),
        (before | {"rng": None}, "damaged"),
        (before | {"version": 2}, "version 2"),
        ([], "no version"),
    ]:
        with pytest.raises(ValueError, match=message):
            agent.restore(saved)
    assert agent.save() == before
