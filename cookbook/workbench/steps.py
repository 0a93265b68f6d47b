"""One step of an episode, as a run file keeps it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine.discrete._reading import MISSING
from cookbook.engine.discrete.policies import Policies
from cookbook.engine.plain import plain
from cookbook.recipe.naming import actions_of
from cookbook.workbench.files import Data
from cookbook.workbench.schemas import TERMS
from cookbook.worlds import Episode, Step

KEPT_POLICIES = 16


def record(episode: Episode, step: Step, chosen: list[str], observation: Any = None) -> Data:
    """The step, with an entry for each agent of the batch, or for the only one."""
    lead, belief = episode.agent.setup.lead, step.belief
    soft = [x if isinstance(x, list) else None for x in observation or ()]
    agents = [
        {
            "state": step.state[i],
            "observation": [None if o == MISSING else o for o in step.observation[i].tolist()],
            "beliefs": [marginal[i] for marginal in belief.marginals],
            "F": np.asarray(belief.free_energy)[i],
            "complexity": np.asarray(belief.complexity)[i],
            "accuracy": np.asarray(belief.accuracy)[i],
            "active": np.asarray(step.active)[i],
            "policies": _likeliest(episode.agent.setup.policies, step.plan, i),
            "action": None if step.action is None else step.action[i],
            **({"soft": soft} if any(soft) else {}),
        }
        for i in np.ndindex(lead)
    ]
    return plain({"trial": step.trial, "time": step.time, "chosen": chosen, "agents": agents})


def choices(step: Data) -> Data:
    """What was chosen by hand at a recorded step."""
    own = step["agents"][0]
    if "soft" in own:
        own = own | {
            "observation": [x or o for x, o in zip(own["soft"], own["observation"], strict=True)]
        }
    return {name: own[name] for name in step["chosen"]}


def _likeliest(policies: Policies, plan: Any, agent: tuple[int, ...]) -> list[Data]:
    if plan is None:
        return []
    columns = {"probability": plan.posterior, "G": plan.G} | {t: getattr(plan, t) for t in TERMS}
    columns = {name: np.broadcast_to(x, plan.posterior.shape)[agent] for name, x in columns.items()}
    # Rounded, so that policies which tie come in the same order on every platform.
    order = np.lexsort((columns["G"].round(7), -columns["probability"].round(9)))
    return [
        {"actions": actions_of(policies, p), **{name: x[p] for name, x in columns.items()}}
        for p in order[:KEPT_POLICIES].tolist()
    ]


def require_fit(steps: Sequence[Data], episode: Episode) -> None:
    """Refuse recorded steps that this episode could not have taken."""
    model, states = episode.agent.model, episode.world.process.states
    agents = episode.agent.batch or 1

    def within(values: Sequence[int | None], sizes: Sequence[int]) -> bool:
        pairs = zip(values, sizes, strict=False)
        return len(values) == len(sizes) and all((value or 0) < size for value, size in pairs)

    def fits(agent: Data) -> bool:
        moves = [move for policy in agent["policies"] for move in policy["actions"]]
        moves += [] if agent["action"] is None else [agent["action"]]
        return (
            tuple(map(len, agent["beliefs"])) == model.states.sizes
            and all(abs(sum(belief) - 1) < 1e-6 for belief in agent["beliefs"])
            and ("soft" not in agent or len(agent["soft"]) == len(model.outcomes))
            and within(agent["state"], states.sizes)
            and within(agent["observation"], model.outcomes.sizes)
            and all(within(move, model.actions.sizes) for move in moves)
        )

    with np.errstate(all="ignore"):
        if not all(np.allclose(x.sum(axis=-1), 1) for x in episode.agent.marginals):
            raise ValueError("the run is damaged: the beliefs in its checkpoint do not sum to 1")
    now = 0, 0
    for i, step in enumerate(steps):
        each = step["agents"]
        if (step["trial"], step["time"]) != now or len(each) != agents or not all(map(fits, each)):
            raise ValueError(f"the run is damaged: steps[{i}] does not fit its scenario")
        now = (now[0] + 1, 0) if each[0]["action"] is None else (now[0], now[1] + 1)
    if now[0] != episode.trial or not (episode.done or now[1] == episode.time):
        raise ValueError("the run is damaged: its steps do not lead to its checkpoint")
