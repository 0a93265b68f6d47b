"""Applying B to a belief over several factors, without building their joint B or underflowing."""

from cookbook.engine.discrete._transitions.transition import Transition
from cookbook.engine.discrete._transitions.underflow import bands

__all__ = ["Transition", "bands"]
