"""Reading what a user gives a `Model`: arrays, names and saved files."""

from cookbook.engine.discrete._reading import arguments, entries, saved
from cookbook.engine.discrete._reading.entries import Entry
from cookbook.engine.discrete._reading.names import MISSING, Variables, check_labels, variable_names
from cookbook.engine.discrete._reading.saved import from_plain, to_plain

__all__ = [
    "MISSING",
    "Entry",
    "Variables",
    "arguments",
    "check_labels",
    "entries",
    "from_plain",
    "saved",
    "to_plain",
    "variable_names",
]
