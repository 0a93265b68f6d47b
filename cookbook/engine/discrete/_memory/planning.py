"""From a belief to a `Plan`, by each kind of planner."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._memory.knowledge import Knowledge
from cookbook.engine.discrete._search import Score, every_sequence, given_sequences, merge
from cookbook.engine.discrete.options import Sophisticated, WholeTrial
from cookbook.engine.discrete.plan import Plan
from cookbook.engine.discrete.policies import MAX_SCORES
from cookbook.engine.probability import Array


class Tracks(NamedTuple):
    """Where policies span the trial: what the agent would believe had it followed each one."""

    logs: Beliefs  # `[policy, agent, state]` for each block
    F: Array  # `[policy, agent]`


def first_tracks(knowledge: Knowledge) -> Tracks:
    """Before any step, every policy has the first prior."""
    setup, count = knowledge.setup, knowledge.setup.policies.count
    if (size := count * sum(x.size for x in knowledge.log_D)) > MAX_SCORES:
        raise ValueError(
            f"a belief for each of {count:,} policies takes {size:,} numbers, and the limit is "
            f"{MAX_SCORES:,}; give fewer `policies`"
        )
    logs = [np.broadcast_to(x, (count, *x.shape)) for x in knowledge.log_D]
    return Tracks(logs, np.zeros((count, *setup.lead)))


def move_tracks(knowledge: Knowledge, tracks: Tracks, step: int) -> Tracks:
    """Carry each policy's belief on by that policy's own action."""
    policies = knowledge.setup.policies
    action = policies.table[:, step].T.astype(int)
    action = action[..., None] if knowledge.setup.lead else action
    return tracks._replace(logs=knowledge.predict(tracks.logs, action))


def _roots(beliefs: Beliefs, batched: bool, shared: bool) -> tuple[Beliefs, Any]:
    """The first nodes, and which is whose. Agents that share a tree are each a node of it."""
    if not (batched and shared):
        return [x[None] for x in beliefs], None
    roots, which = merge(beliefs)
    return roots, np.arange(len(roots[0])) if which is None else which


def _by_agent(by_root: Array, which: Array | None) -> Array:
    """`[root, policy, ...]` as `[policy, agent, ...]`."""
    return by_root[0] if which is None else by_root.swapaxes(0, 1).take(which, axis=1)


def _plan(knowledge: Knowledge, beliefs: Beliefs, total: Callable[[Score], Array]) -> Plan:
    """A plan, from a function that sums any score along each policy."""
    setup, ahead = knowledge.setup, knowledge.ahead
    forbidden = total(ahead.forbidden) if setup.objective.forbids else None
    scores = total(ahead.cost), forbidden, partial(total, ahead.parts)
    return Plan(setup.policies, ahead, beliefs, *scores, setup.gamma, knowledge.log_E)


def _sum_all(knowledge: Knowledge, beliefs: Beliefs, time: int, score: Score) -> Array:
    setup, ahead = knowledge.setup, knowledge.ahead
    steps = setup.steps_ahead(time)
    roots, which = _roots(beliefs, setup.batch is not None, setup.shares_tree)
    sums = _by_agent(every_sequence(ahead, score, roots, time, steps), which)
    unscored = setup.depth - steps  # past the horizon
    return sums.repeat(ahead.count**unscored, axis=0) if unscored else sums


def plan_sequences(knowledge: Knowledge, beliefs: Beliefs, time: int) -> Plan:
    """Score each sequence of moves from the present belief (B.30)."""
    if (given := knowledge.setup.policies.given) is None:
        return _plan(knowledge, beliefs, partial(_sum_all, knowledge, beliefs, time))
    sequences, root = given[:, : knowledge.setup.steps_ahead(time)], [x[None] for x in beliefs]
    start = np.zeros(len(given), dtype=int)
    total = partial(given_sequences, knowledge.ahead, root, time, sequences, start)
    return _plan(knowledge, beliefs, total)


def plan_whole_trial(knowledge: Knowledge, beliefs: Beliefs, time: int, tracks: Tracks) -> Plan:
    """Score the rest of each policy from its own belief, and weigh in its evidence (4.14)."""
    setup = knowledge.setup
    assert isinstance(setup.planner, WholeTrial)
    rest = setup.policies.sequences[:, time : time + setup.steps_ahead(time)]
    nodes = [np.exp(x) for x in tracks.logs]
    total = partial(given_sequences, knowledge.ahead, nodes, time, rest, np.arange(len(rest)))
    plan = _plan(knowledge, beliefs, total)
    plan.weigh_evidence(tracks.F, time, infer_gamma=setup.planner.infer_precision)
    return plan


def plan_sophisticated(knowledge: Knowledge, beliefs: Beliefs, time: int) -> Plan:
    """Score each first move by the recursion over what may then be seen."""
    from cookbook.engine.discrete.sophisticated import Search

    setup, log_E = knowledge.setup, knowledge.log_E
    assert isinstance(setup.planner, Sophisticated)
    same_habits = log_E is None or log_E.size == len(log_E)
    shared = setup.shares_tree and np.ndim(setup.gamma) == 0 and same_habits
    roots, which = _roots(beliefs, setup.batch is not None, shared)
    habits = log_E if log_E is None or which is None else log_E[:, 0]
    search = Search(knowledge.ahead, setup.planner, setup.gamma, habits)
    tree, parts, cost, forbidden = search.run(roots[0], time, setup.steps_ahead(time))
    forbidden = None if forbidden is None else _by_agent(forbidden, which)
    scores = _by_agent(cost, which), forbidden, partial(_by_agent, parts, which)
    plan = Plan(setup.policies, knowledge.ahead, beliefs, *scores, setup.gamma, log_E)
    plan.tree = tree._replace(roots=which)
    return plan
