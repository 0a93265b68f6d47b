"""What an `Agent` carries from step to step, and saves."""

from cookbook.engine.discrete._memory import events, state
from cookbook.engine.discrete._memory.knowledge import Counts, Knowledge, prior_counts
from cookbook.engine.discrete._memory.learning import Learner
from cookbook.engine.discrete._memory.setup import MAX_PREDICTIONS, Setup
from cookbook.engine.discrete._memory.state import State

__all__ = [
    "MAX_PREDICTIONS",
    "Counts",
    "Knowledge",
    "Learner",
    "Setup",
    "State",
    "events",
    "prior_counts",
    "state",
]
