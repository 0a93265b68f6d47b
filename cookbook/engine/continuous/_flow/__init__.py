"""The machinery of the gradient flow: it takes a step, and keeps that step stable."""

from cookbook.engine.continuous._flow.belief import FlowBelief, initial_belief, require_belief_of
from cookbook.engine.continuous._flow.loop import Plant
from cookbook.engine.continuous._flow.result import FlowRun
from cookbook.engine.continuous._flow.series import first_belief, follow, prior_series
from cookbook.engine.continuous._flow.stepping import Coupling, advance

__all__ = [
    "Coupling",
    "FlowBelief",
    "FlowRun",
    "Plant",
    "advance",
    "first_belief",
    "follow",
    "initial_belief",
    "prior_series",
    "require_belief_of",
]
