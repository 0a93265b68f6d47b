"""The machinery of the gradient flow: it takes a step, and keeps that step stable."""

from cookbook.engine.continuous._flow.belief import FlowBelief, initial_belief, require_belief_of
from cookbook.engine.continuous._flow.stepping import Coupling, advance

__all__ = ["Coupling", "FlowBelief", "advance", "initial_belief", "require_belief_of"]
