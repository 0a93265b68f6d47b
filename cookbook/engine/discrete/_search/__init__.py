"""Sharing work between policies, so that each belief ahead is scored once."""

from cookbook.engine.discrete._search import objective, tree
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.merging import merge
from cookbook.engine.discrete._search.objective import Objective
from cookbook.engine.discrete._search.tree import Score, every_sequence, given_sequences

__all__ = [
    "Lookahead",
    "Objective",
    "Score",
    "every_sequence",
    "given_sequences",
    "merge",
    "objective",
    "tree",
]
