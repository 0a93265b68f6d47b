"""Sharing work between policies, so that each belief ahead is scored once."""

from cookbook.engine.discrete._search.branching import score_branches
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.objective import Objective
from cookbook.engine.discrete._search.tree import score_policies

__all__ = ["Lookahead", "Objective", "score_branches", "score_policies"]
