"""Beliefs over several factors: which are held together, and products over their joint states."""

from cookbook.engine.discrete._joint.blocks import MAX_JOINT_STATES, Beliefs, Blocks, linked, outer
from cookbook.engine.discrete._joint.products import Labelled, contract, dot, matvec, stacked

__all__ = [
    "MAX_JOINT_STATES",
    "Beliefs",
    "Blocks",
    "Labelled",
    "contract",
    "dot",
    "linked",
    "matvec",
    "outer",
    "stacked",
]
