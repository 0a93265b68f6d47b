"""What an agent's steps leave in the trace."""

from typing import Any

import numpy as np

from cookbook.engine.discrete._memory.setup import Setup
from cookbook.engine.discrete._reading import MISSING, Uncertain, is_soft
from cookbook.engine.discrete.options import WholeTrial
from cookbook.engine.discrete.perception import Belief
from cookbook.engine.discrete.plan import Plan
from cookbook.engine.trace import emit


def perceived(belief: Belief, seen: Any) -> None:
    """The update, and its free energy."""
    if isinstance(seen, Uncertain):
        observation: Any = [np.exp(x[..., :MISSING]) if is_soft(x) else x for x in seen]
    else:
        observation = np.transpose(seen)
    equation = "filtering" if belief.exact else "factorised-perception"
    emit(equation, prior=belief.prior, observation=observation, posterior=belief.marginals)
    emit("vfe", F=belief.free_energy, complexity=belief.complexity, accuracy=belief.accuracy)


def planned(plan: Plan, setup: Setup) -> None:
    """The terms of G, and the posterior over policies."""
    names = ["risk", "ambiguity", "information_gain", "pragmatic_value"]
    names += ["state_value"] * bool(setup.objective.states)
    emit("efe", G=plan.G, **{name: getattr(plan, name) for name in names})
    if setup.objective.learns:
        emit("novelty", novelty=plan.novelty)
    if plan.tree:
        emit("sophisticated", G=plan.G, step_G=plan.tree.levels[0].step_G[0], nodes=plan.tree.nodes)
    spans = isinstance(setup.planner, WholeTrial)
    if isinstance(setup.planner, WholeTrial) and setup.planner.infer_precision:
        values = {"G": plan.G, "prior": plan.prior, "posterior": plan.posterior}
        emit("precision-update", gamma=plan.gamma, prior_rate=1 / setup.gamma, **values)
    evidence = {"policy_F": plan.F} if spans else {}
    emit("policy-posterior", G=plan.G, gamma=plan.gamma, posterior=plan.posterior, **evidence)
