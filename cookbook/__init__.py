"""Active inference in NumPy, and the recipes that teach it."""

from typing import TYPE_CHECKING

from cookbook.lazy import exports

if TYPE_CHECKING:
    from cookbook.engine.checks import ModelError, PerAgent
    from cookbook.engine.discrete import dirichlet
    from cookbook.engine.discrete._reading import Soft, Variables
    from cookbook.engine.discrete.agent import Agent
    from cookbook.engine.discrete.chain import chain_of, hidden_markov
    from cookbook.engine.discrete.efe import Terms, expected_free_energy
    from cookbook.engine.discrete.messages import marginal_messages, variational_messages
    from cookbook.engine.discrete.model import Model
    from cookbook.engine.discrete.options import Learning, MeanField, Sophisticated, WholeTrial
    from cookbook.engine.discrete.perception import Belief
    from cookbook.engine.discrete.plan import Plan
    from cookbook.engine.discrete.policies import are_best, policy_posterior
    from cookbook.engine.discrete.precision import infer_precision, temper
    from cookbook.engine.discrete.sampling import sense, wander
    from cookbook.engine.discrete.sequences import filter_states, smooth_states
    from cookbook.engine.discrete.sophisticated import Tree
    from cookbook.engine.hierarchy import DeepAgent, DeepModel
    from cookbook.engine.levels import Conclusion, UpperLevel

__all__ = [
    "Agent",
    "Belief",
    "Conclusion",
    "DeepAgent",
    "DeepModel",
    "Learning",
    "MeanField",
    "Model",
    "ModelError",
    "PerAgent",
    "Plan",
    "Soft",
    "Sophisticated",
    "Terms",
    "Tree",
    "UpperLevel",
    "Variables",
    "WholeTrial",
    "are_best",
    "chain_of",
    "dirichlet",
    "expected_free_energy",
    "filter_states",
    "hidden_markov",
    "infer_precision",
    "marginal_messages",
    "policy_posterior",
    "sense",
    "smooth_states",
    "temper",
    "variational_messages",
    "wander",
]
__getattr__, __dir__ = exports(
    __name__,
    {
        "engine.checks": "ModelError PerAgent",
        "engine.discrete.dirichlet": "dirichlet",
        "engine.discrete._reading": "Soft Variables",
        "engine.discrete.agent": "Agent",
        "engine.discrete.chain": "chain_of hidden_markov",
        "engine.discrete.efe": "Terms expected_free_energy",
        "engine.discrete.messages": "marginal_messages variational_messages",
        "engine.discrete.model": "Model",
        "engine.discrete.options": "Learning MeanField Sophisticated WholeTrial",
        "engine.discrete.perception": "Belief",
        "engine.discrete.plan": "Plan",
        "engine.discrete.policies": "are_best policy_posterior",
        "engine.discrete.precision": "infer_precision temper",
        "engine.discrete.sampling": "sense wander",
        "engine.discrete.sequences": "filter_states smooth_states",
        "engine.discrete.sophisticated": "Tree",
        "engine.hierarchy": "DeepAgent DeepModel",
        "engine.levels": "Conclusion UpperLevel",
    },
)
