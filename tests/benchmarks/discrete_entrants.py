"""The work that `bench_discrete` times, for this engine and for pymdp.

    python -m tests.benchmarks.discrete_entrants NAME

runs one of `PROCESSES` as a whole process, and prints its peak MB and its result as JSON. Imports
are inside the functions, so that a process pays only for its own side.
"""

import json
import resource
import sys

import numpy as np

from tests.reference import peer_step
from tests.reference.peer_step import GAMMA, tmaze

AGENTS, STEPS = 1000, 10
PRUNE = 1 / 16


def model_of(w):
    from cookbook import Model

    return Model(A=w["A"], B=w["B"], log_C=w["C"], D=w["D"])


def our_step(w, gamma=GAMMA, **settings):
    """Each call starts again from D, as pymdp's does, and keeps nothing from the one before."""
    from cookbook import Agent

    agent, observation = Agent(model_of(w), w["depth"], gamma, 0, **settings), w["observation"]

    def step():
        agent.reset()
        agent.perceive(observation)
        G = agent.plan().G
        agent.act()
        return G

    return step


def our_search(w):
    from cookbook import Sophisticated

    return our_step(w, gamma=1.0, planner=Sophisticated(PRUNE, PRUNE))


def _pymdp_agent(w, log_C=None, **settings):
    import jax.numpy as jnp
    from pymdp.agent import Agent

    lead = (settings["batch_size"],) if "batch_size" in settings else ()
    A, B, C, D = ([jnp.broadcast_to(jnp.asarray(x), lead + x.shape) for x in w[k]] for k in "ABCD")
    return Agent(A=A, B=B, C=C if log_C is None else list(map(jnp.asarray, log_C)), D=D, **settings)


def pymdp_search(w, max_nodes=240):
    """Its tree is allocated in advance, so it is given only a little more room than it uses."""
    import jax
    import jax.numpy as jnp
    from pymdp.planning.si import si_policy_search

    agent = _pymdp_agent(w, policy_len=1)
    search = si_policy_search(w["depth"], max_nodes, 4, PRUNE, PRUNE, entropy_stop_threshold=0.0)
    observation = [jnp.array([o]) for o in w["observation"]]

    @jax.jit
    def compiled(observation, prior):
        posterior, extra = search(agent, agent.infer_states(observation, empirical_prior=prior))
        return posterior[0], extra["tree"].used.sum(), agent.sample_action(posterior)

    def step():
        posterior, used, _ = compiled(observation, agent.D)
        return np.asarray(posterior), used

    assert step()[1] < max_nodes, "pymdp's tree was cut short"
    return step


def own_preferences(w):
    strength = np.linspace(0.5, 2, AGENTS)[:, None]
    return [strength * c for c in w["C"]]


def our_crowd(w, log_C=None):
    """A closed loop, with the world's draws included. Returns the share of steps with a reward."""
    from cookbook import Agent, PerAgent
    from cookbook.worlds import Episode, World

    model = model_of(w)
    world = World(model)
    model = model if log_C is None else model.replace(log_C=list(map(PerAgent, log_C)))
    agent = Agent(model, w["depth"], GAMMA, 0, batch=AGENTS)

    def run():
        agent.reset()
        episode = Episode(agent, world, STEPS, seed=0, record=False)
        return np.mean([episode.step().observation[:, 1] == 1 for _ in range(STEPS)])

    return run


def pymdp_crowd(w, log_C=None):
    """The same loop as one compiled scan."""
    import jax
    import jax.numpy as jnp

    agent = _pymdp_agent(w, log_C, policy_len=w["depth"], gamma=GAMMA, batch_size=AGENTS)
    log_A = [jnp.log(jnp.moveaxis(jnp.asarray(A), 0, -1)) for A in w["A"]]

    def step(carried, key):
        prior, place, context = carried
        keys = jax.random.split(key, len(log_A))
        seen = [
            jax.random.categorical(k, x[place, context]) for k, x in zip(keys, log_A, strict=True)
        ]
        beliefs = agent.infer_states([o[:, None] for o in seen], empirical_prior=prior)
        action = agent.sample_action(agent.infer_policies(beliefs)[0])
        return (agent.update_empirical_prior(action, beliefs), action[:, 0], context), seen[1] == 1

    @jax.jit
    def compiled(key):
        first, rest = jax.random.split(key)
        start = agent.D, jnp.zeros(AGENTS, dtype=int), jax.random.randint(first, (AGENTS,), 0, 2)
        return jax.lax.scan(step, start, jax.random.split(rest, STEPS))[1].mean()

    key = jax.random.key(0)
    return lambda: float(compiled(key))


def long_episode(steps):
    from cookbook.worlds import Scenario, reversal_model

    return int(Scenario(reversal_model(), steps=steps).run(record=False).duration[0])


PROCESSES = {
    "ours": lambda: len(our_step(tmaze())()),
    "pymdp": lambda: len(peer_step.jax_stepper(tmaze())()),
    "deep": lambda: len(our_step(tmaze(10))()),
    "short": lambda: long_episode(1000),
    "long": lambda: long_episode(100_000),
}

if __name__ == "__main__":
    result = PROCESSES[sys.argv[1]]()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([peak / (2**20 if sys.platform == "darwin" else 2**10), result]))
