"""Reading what a user gives: a model's arrays and names, observations, and saved files."""

from cookbook.engine.discrete._reading import arguments, entries, saved
from cookbook.engine.discrete._reading.entries import Entry
from cookbook.engine.discrete._reading.names import Variables, check_labels, position
from cookbook.engine.discrete._reading.precisions import precision_factor, tempered
from cookbook.engine.discrete._reading.saved import from_plain, to_plain
from cookbook.engine.discrete._reading.soft import (
    MISSING,
    Soft,
    Uncertain,
    anything_seen,
    certain_part,
    holds_soft,
    is_soft,
    only_soft,
)
from cookbook.engine.discrete._reading.still import identity, never_moves
from cookbook.engine.discrete._reading.structure import Structure, read_structure

__all__ = [
    "MISSING",
    "Entry",
    "Soft",
    "Structure",
    "Uncertain",
    "Variables",
    "anything_seen",
    "arguments",
    "certain_part",
    "check_labels",
    "entries",
    "from_plain",
    "holds_soft",
    "identity",
    "is_soft",
    "never_moves",
    "only_soft",
    "position",
    "precision_factor",
    "read_structure",
    "saved",
    "tempered",
    "to_plain",
]
