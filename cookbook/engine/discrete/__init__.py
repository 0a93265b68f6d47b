"""Active inference in discrete time: chapters 4 and 7."""

import sys

from cookbook.engine import checks
from cookbook.engine.discrete._reading import names

# Version 0.1.0's reference showed `PerAgent`, `ModelError` and `Variables` at these addresses.
sys.modules[f"{__name__}.checks"], sys.modules[f"{__name__}.names"] = checks, names
