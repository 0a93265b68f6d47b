"""Large joint states stay exact, and a factor that never moves costs next to nothing."""

import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from cookbook import Agent, MeanField, Model, Sophisticated, chain_of, filter_states, smooth_states
from cookbook.engine.discrete._transitions import Transition, transition
from cookbook.workbench.builder.draft import Draft
from cookbook.worlds import Scenario
from tests.engine.discrete.brute_force import Joint, close, random_columns


def matching(n, **more):
    """Two factors, and a sense that says whether they are equal."""
    return Model(A=[np.stack([1 - np.eye(n), np.eye(n)])], **more)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("n", [128, 129, 1100])
def test_the_default_is_exact(n):
    agent = Agent(matching(n))
    belief = agent.perceive([1])
    assert belief.exact
    close([np.trace(belief.joint), belief.free_energy], [1, np.log(n)])
    close(agent.plan().information_gain, [0])


def test_many_small_senses_over_a_large_joint_need_no_table_of_that_size():
    rng, links = np.random.default_rng(0), [[f, f + 1] for f in range(4)]
    A = [random_columns(rng, (20, 12, 12), 0) for _ in links]
    B = [random_columns(rng, (12, 12, 2 if f == 0 else 1), 0) for f in range(5)]
    model, found = Model(A=A, B=B, A_dependencies=links), []

    def step():
        agent = Agent(model)
        found.append(agent.perceive([3, 1, 4, 1]).marginals[2])
        agent.act()
        agent.perceive([5, 9, 2, 6])

    assert peak_megabytes(step) < 40  # the joint is 2 MB, and a table for every outcome 160 MB
    middle = np.einsum("ab,bc,cd,de->c", A[0][3], A[1][1], A[2][4], A[3][1])
    close(found[0], middle / middle.sum())


@pytest.mark.parametrize(
    ("sizes", "settings"),
    [
        ((200, 200, 200), {}),
        ((200, 200, 100), {"batch": 20}),
        ((200, 200, 200), {"planner": Sophisticated()}),
    ],
)
def test_past_the_limit_the_refusal_names_mean_field(sizes, settings):
    A = [np.ones((1, sizes[0], n)) for n in sizes[1:]]
    model = Model(A=A, A_dependencies=[[0, 1], [0, 2]], D=[np.full(n, 1 / n) for n in sizes])
    with pytest.raises(ValueError, match='inference="mean-field"'):
        Agent(model, **settings)


def partly_linked():
    """One group of 129 by 129 states, and one of 2 by 2."""
    large, small = (0.9 * matching(n).A[0] + 0.05 for n in (129, 2))
    D = [softmax(np.sin(np.arange(n) + n * f)) for f, n in enumerate((129, 129, 2, 2))]
    return Model(A=[large, small], A_dependencies=[[0, 1], [2, 3]], D=D)


WAS_DEFAULT = MeanField(above=16_384)


@pytest.mark.parametrize("inference", ["auto", "mean-field"])
def test_an_agent_stored_under_the_mean_field_default_opens_as_it_was(inference):
    old, new = (
        Agent(partly_linked(), inference=WAS_DEFAULT),
        Agent(partly_linked(), inference=inference),
    )
    old.perceive([1, 1])
    saved = json.loads(json.dumps(old.save()))
    assert [len(x) for x in saved["state"]["logs"]] == [129, 129, 4]
    new.restore(saved)
    expected, belief = old.perceive([0, 1]), new.perceive([0, 1])
    assert not belief.exact
    close([belief.marginals, new.plan().G], [expected.marginals, old.plan().G])


def test_a_stored_model_file_and_episode_open_as_they_ran():
    old = Scenario(partly_linked(), agent={"inference": WAS_DEFAULT}, steps=2)
    episode = old.start()
    episode.step()
    opened = Scenario.from_dict(old.to_dict() | {"agent": {}})
    assert not opened.run().steps[0].belief.exact
    expected = old.run().free_energy[1:]
    close(opened.start(episode.save()).run().free_energy, expected)
    close(Scenario(partly_linked(), steps=2).start(episode.save()).run().free_energy, expected)


def test_a_file_written_now_opens_as_exact():
    data = Scenario(matching(129), steps=1).to_dict()
    draft = Draft.read(data)
    built = replace(draft, rest=draft.rest | {"agent": {}}).write()  # as if made from scratch
    for file in data, built:
        assert Scenario.from_dict(file).run().steps[0].belief.exact


BIAS = np.linspace(0.001, 0.999, 300)
COIN = np.array([BIAS, 1 - BIAS])
DRIFT = np.array([[0.9, 0.2], [0.1, 0.8]])
STILL = {
    "no B": lambda: Model(A=[COIN]),
    "an identity": lambda: Model(A=[COIN], B=[np.eye(300)]),
    "beside a moving factor": lambda: Model(A=[np.dstack([COIN, COIN])], B=[None, DRIFT]),
    "with a learned prior": lambda: Model(A=[COIN], d=[np.ones(300)]),
}


@pytest.mark.parametrize("build", STILL.values(), ids=STILL)
def test_a_long_history_adds_no_work_to_a_step(build, monkeypatch):
    products, forward, flips = [], Transition.forward, [[i % 2] for i in range(600)]
    monkeypatch.setattr(
        Transition, "forward", lambda *x, **k: products.append(1) or forward(*x, **k)
    )
    agent, expected = Agent(build()), softmax(300 * np.log(COIN).sum(axis=0))
    close([agent.perceive(flip) for flip in flips][-1].marginals[0], expected)
    close(smooth_states(chain_of(build(), flips)).marginals[0][0], expected)
    assert len(products) < 3 * len(flips)


def test_a_factor_that_never_moves_needs_no_matrix():
    bias = np.linspace(0.001, 0.999, 10_000)
    A = [np.dstack([[bias, 1 - bias], [1 - bias, bias]])]

    def everything():
        model = Model(A=A, B=[None, np.dstack([np.eye(2), DRIFT])], d=[np.ones(10_000), None])
        assert model.B[0][5000, 4999:5002, 0].tolist() == [0, 1, 0]
        Scenario(model, agent={"depth": 2}, steps=2, trials=2).run()
        Agent(model, 2, planner=Sophisticated()).plan()
        Agent(model.with_precision(B=2), inference="mean-field").plan()
        filter_states(chain_of(model, [[0], [1]], [[0, 1]]))

    assert peak_megabytes(everything) < 40  # the identity alone would be 800 MB


@pytest.mark.parametrize("kernel", [0, transition.SMALL_KERNEL])
def test_a_still_factor_that_drives_another_agrees_with_enumeration(kernel, seeds, monkeypatch):
    monkeypatch.setattr(transition, "SMALL_KERNEL", kernel)
    for rng in map(np.random.default_rng, seeds):
        model = Model(
            A=[random_columns(rng, (3, 3, 2), 0)],
            B=[np.dstack([np.eye(3)] * 2), random_columns(rng, (2, 3, 2, 2), 0)],
            B_dependencies=[[0], [0, 1]],
            d=[rng.uniform(1, 3, 3), None],
        )
        joint, agent = Joint(model), Agent(model, 2)
        q = joint.update(joint.B[1, 1] @ joint.D, [2])[0]
        agent.act([1, 1])
        close(agent.perceive([2]).joint.ravel(), q)
        close(agent.plan().G, joint.policy_terms(q, agent.plan().policies, 1)["G"])
        agent.new_trial()
        close(agent.counts.d[0], model.d[0] + joint.marginals(q)[0])
