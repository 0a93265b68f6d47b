"""Gymnasium's discrete environments, as a model and a world."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import Sophisticated
from cookbook.engine.probability import Array
from cookbook.worlds.scenario import Scenario
from cookbook.worlds.world import World, grid_layout

HASTE = 1e-6  # the cost of a step, which decides between routes that earn the same
MAX_ENTRIES = 2**24  # of B
STEPS = 100  # where the environment sets no limit


class Arrival(NamedTuple):
    """What `env.step` returns. Rewards depend on the route taken, so the state holds one."""

    observation: int
    reward: float
    terminated: bool


def from_gymnasium(env: Any, depth: int | None = None) -> Scenario:
    """An environment that lists its transitions, with an agent that knows them and seeks reward.

    The model has three modalities, which are the first three things that `env.step` returns:
    `observation`, `reward` and `terminated`. Its log-preference for a reward is that reward.

    Args:
        env: An environment with a table `P`, such as FrozenLake, CliffWalking or Taxi, or its id.
        depth: How many steps the agent searches ahead, by sophisticated inference. By default that
            search is done once for the whole episode, and kept as preferences over states.
    """
    gymnasium = checks.library("gymnasium", "from_gymnasium")
    env = gymnasium.make(env) if isinstance(env, str) else env
    inner = _unwrapped(env, gymnasium)
    starts = {Arrival(s, 0.0, False): p for s, p in enumerate(inner.initial_state_distrib) if p}
    choices = int(inner.action_space.n)
    moves = _reachable(inner.P, list(starts), choices)

    states = sorted(moves)
    index = {state: i for i, state in enumerate(states)}
    B = np.zeros((len(states), len(states), choices))
    for state, chances in moves.items():
        for (after, action), p in chances.items():
            B[index[after], index[state], action] = p
    rewards = sorted({state.reward for state in states})
    values: tuple[Any, ...] = range(inner.observation_space.n), rewards, [False, True]
    model = Model(
        A=[np.equal.outer(v, x) for v, x in zip(values, zip(*states, strict=True), strict=True)],
        B=[B],
        D=[[starts.get(state, 0.0) for state in states]],
        log_C=[None, rewards, [-HASTE, 0.0]],
        states={"state": [_name(state) for state in states]},
        outcomes={
            "observation": None,
            "reward": [_number(reward) for reward in rewards],
            "terminated": ["no", "yes"],
        },
    )
    ends = [i for i, state in enumerate(states) if state.terminated]
    world = World(model, stop={0: ends} if ends else None, layout=_layout(inner, states))
    steps = getattr(env.spec, "max_episode_steps", None) or STEPS
    # The state is in plain sight, so information gain would only reward chancy moves.
    agent: dict[str, Any] = {"terms": {"pragmatic_value": 1.0}, "horizon": steps}
    if depth is None:
        worth = np.array([state.reward - HASTE * (not state.terminated) for state in states])
        model = model.replace(state_log_C=[_still_to_come(B, worth, steps)])
        agent["terms"]["state_value"] = 1.0
    else:
        agent |= {"planner": Sophisticated(backup="min"), "depth": depth}
    return Scenario(model, world, agent, steps)


def _still_to_come(B: Array, worth: Array, steps: int) -> Array:
    """`[state, time]`: the most that an agent can expect to earn after that time."""
    if len(worth) * steps > MAX_ENTRIES:
        raise ValueError(f"an episode of {steps:,} steps is too long to plan; give a depth")
    to_come = np.zeros((len(worth), steps + 1))
    for time in reversed(range(steps)):
        to_come[:, time] = np.tensordot(worth + to_come[:, time + 1], B, 1).max(axis=-1)
    return to_come


def _unwrapped(env: Any, gymnasium: Any) -> Any:
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"from_gymnasium needs a Gymnasium environment, not {env!r:.40}")
    changers = gymnasium.ObservationWrapper, gymnasium.RewardWrapper, gymnasium.ActionWrapper
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, changers):
            raise ValueError(
                f"the wrapper {type(env).__name__} changes what the environment's table describes; "
                "give the environment without it"
            )
        env = env.env
    spaces = env.observation_space, env.action_space
    if not all(isinstance(x, gymnasium.spaces.Discrete) and x.start == 0 for x in spaces):
        raise ValueError(
            f"observations and actions must each be Discrete, and count from 0, but they are "
            f"{type(spaces[0]).__name__} and {type(spaces[1]).__name__}"
        )
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise ValueError(
            f"{type(env).__name__} does not list its transitions in P and its starts in "
            "initial_state_distrib, as FrozenLake does"
        )
    if getattr(env, "fickle_passenger", False):
        raise ValueError("Taxi's table leaves out a fickle passenger's changes of mind")
    return env


def _reachable(
    table: Any, waiting: list[Arrival], choices: int
) -> dict[Arrival, dict[tuple[Arrival, int], float]]:
    """For each state that can be reached, the chance of each next state under each action."""
    moves: dict[Arrival, dict[tuple[Arrival, int], float]] = {}
    while waiting:
        if (state := waiting.pop()) in moves:
            continue
        chances = moves[state] = defaultdict(float)
        if len(moves) ** 2 * choices > MAX_ENTRIES:
            raise ValueError(
                f"this environment's B would pass the limit of {MAX_ENTRIES:,} numbers"
            )
        over = [(1.0, state.observation, 0.0, True)]  # nothing more is earned after the end
        for action in range(choices):
            for p, place, reward, end in over if state.terminated else table[state[0]][action]:
                if p:
                    waiting.append(Arrival(int(place), float(reward) + 0.0, bool(end)))
                    chances[waiting[-1], action] += p
    return moves


def _number(reward: float) -> str:
    return repr(reward).removesuffix(".0")


def _name(state: Arrival) -> str:
    reward = f", reward {_number(state.reward)}" if state.reward else ""
    return f"{state.observation}{reward}{', ended' * state.terminated}"


def _layout(env: Any, states: list[Arrival]) -> dict[str, Any] | None:
    """The map, where the environment has a letter for each of its places."""
    letters = np.asarray(getattr(env, "desc", []))
    if letters.ndim != 2 or letters.size != env.observation_space.n:
        return None
    cells = [divmod(state.observation, letters.shape[1]) for state in states]
    marks = [str(letters.astype(str)[cell]).replace("F", "") for cell in cells]
    return grid_layout((letters.shape[0], letters.shape[1]), cells, marks)
