"""A belief for each policy, where policies span the whole trial (4.14)."""

from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._memory.knowledge import Knowledge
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
