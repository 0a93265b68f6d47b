"""Beliefs over several factors: which are held together, and how they move through B."""

from cookbook.engine.discrete._joint.blocks import MAX_JOINT_STATES, Beliefs, Blocks, outer
from cookbook.engine.discrete._joint.products import Labelled, contract, matmul, transform
from cookbook.engine.discrete._joint.transitions import Transition, bands

__all__ = [
    "MAX_JOINT_STATES",
    "Beliefs",
    "Blocks",
    "Labelled",
    "Transition",
    "bands",
    "contract",
    "matmul",
    "outer",
    "transform",
]
