"""pymdp's outputs, and enumeration where pymdp is approximate."""

import json
from pathlib import Path

import numpy as np
import pytest

from cookbook import Agent, Learning, Model
from cookbook.engine.discrete import dirichlet

CASES = json.loads((Path(__file__).parents[2] / "reference/pymdp.json").read_text())["cases"]


def cases(kind):
    chosen = [case for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=[case["name"] for case in chosen])


def model_of(case):
    return Model(A=case["A"], B=case["B"], log_C=case["C"], D=case["D"])


def close(got, expected):
    for one, other in zip(got, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=0, atol=1e-9)


@cases("perceive")
def test_exact_perception(case):
    belief = Agent(model_of(case)).perceive(case["observation"])
    assert belief.exact
    close(belief.marginals, case["expected"]["exact_marginals"])
    close([belief.free_energy], [case["expected"]["neg_log_evidence"]])
    close([belief.complexity - belief.accuracy], [belief.free_energy])


@cases("perceive")
def test_mean_field(case):
    belief = Agent(model_of(case), inference="mean-field").perceive(case["observation"])
    assert belief.exact == (len(case["D"]) == 1)
    close(belief.marginals, case["expected"]["marginals"])
    close([belief.free_energy], [case["expected"]["free_energy"]])


@cases("plan")
@pytest.mark.parametrize("inference", ["exact", "mean-field"])
def test_planning(case, inference):
    agent = Agent(model_of(case), case["depth"], case["gamma"], inference=inference)
    belief, plan = agent.perceive(case["observation"]), agent.plan()
    close(belief.marginals, case["expected"]["marginals"])
    for name in ("policies", "G", "risk", "ambiguity", "posterior"):
        close(getattr(plan, name), case["expected"][name])
    close(-plan.information_gain - plan.pragmatic_value, plan.G)


@cases("learn")
def test_learning(case):
    expected, rate = case["expected"], case["learning_rate"]
    model = Model(a=expected["pA_before"], b=expected["pB_before"], d=expected["pD_before"])
    agent = Agent(model, learning=Learning(rate))
    agent.act(case["action"])
    belief = agent.perceive(case["observation"])
    close(belief.marginals, case["beliefs_after"])
    close(agent.counts.a, expected["pA_after"])
    if "pB_after_two_slice" in expected:
        close(agent.counts.b, expected["pB_after_two_slice"])

    # pymdp counts the product of two filtered beliefs, and the first belief as it was at the time.
    for f, before in enumerate(case["beliefs_before"]):
        seen = np.zeros_like(model.b[f])
        seen[..., case["action"][f]] = np.outer(belief.marginals[f], before)
        close(dirichlet.accumulate(model.b[f], seen, rate), expected["pB_after"][f])
        close(dirichlet.accumulate(model.d[f], before, rate), expected["pD_after"][f])


def test_shared_actions():
    path = Path(__file__).parents[2] / "reference" / "pymdp_shared_actions.json"
    case = json.loads(path.read_text(encoding="utf-8"))
    arrays = {x.upper(): [np.divide(n, np.sum(n, axis=0)) for n in case[x]] for x in "abcd"}
    movers = case["B_action_dependencies"]
    agent = Agent(Model(**arrays, A_dependencies=[[0], [1], [2]], B_action_dependencies=movers), 2)
    agent.perceive(case["observation"])
    assert agent.plan().policies.tolist() == case["policies"]
    close(agent.plan().G, np.array(case["G"]))
    agent.act(case["action"])
    close(agent.marginals, list(map(np.array, case["predicted"])))
