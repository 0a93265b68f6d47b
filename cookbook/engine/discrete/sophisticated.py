"""Sophisticated inference: score a move by what the agent would believe, and do, after it.

The tree alternates between moves and outcomes. It is grown a level at a time, with equal beliefs
sharing a node, and then its scores are carried back from the leaves.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.discrete._joint import Blocks
from cookbook.engine.probability import Array


class Branches(NamedTuple):
    """What can follow the nodes of a level: one entry for each node, move and outcome.

    Attributes:
        node: The node that the branch leaves.
        move: The move made there, as an index into `plan.moves`.
        outcome: `[branch, modality]`: what is then seen.
        probability: The chance of that outcome, given the node and the move.
        child: The node of the next level that it leads to.
    """

    node: Array
    move: Array
    outcome: Array
    probability: Array
    child: Array


class Level(NamedTuple):
    """The distinct beliefs that the agent may hold some steps from now.

    Attributes:
        beliefs: `[node, state]`, over the joint states.
        step_G: `[node, move]`: the expected free energy of the next step alone.
        G: The same, with everything that follows. It is inf for a pruned move.
        choice: `[node, move]`: the probability with which the agent expects to make each move.
        branches: What follows. None at the last level.
    """

    beliefs: Array
    step_G: Array
    G: Array
    choice: Array
    branches: Branches | None


class Tree(NamedTuple):
    """A search tree.

    Attributes:
        levels: The present, and then each later step.
        roots: Where a batch shares one tree, the node of the first level that is each agent's.
            Agents that differ in parameters cannot share: then this is None, and arrays have an
            axis of agents after those of nodes, moves or branches.
    """

    levels: list[Level]
    blocks: Blocks
    roots: Array | None = None

    @property
    def nodes(self) -> int:
        """The number of beliefs at which moves were scored."""
        return sum(len(level.beliefs) for level in self.levels)

    def marginals(self, level: int) -> list[Array]:
        """For each factor, `[node, state]` at one level."""
        return self.blocks.marginals([self.levels[level].beliefs])


def back_up(step: Array, branches: Branches | None, later_choice: Array, later: Array) -> Array:
    """The recursion: a move's own score, plus the expected score of what the agent does next.

    Args:
        step: `[node, move, ..., part]` for this step alone.
        branches: The outcomes of each move. None at the last level, where nothing follows.
        later_choice: `[node, move, ...]` at the next level.
        later: `[node, move, ..., part]` at the next level, with all that follows it.
    """
    if branches is None:
        return step
    value = (later_choice[..., None] * later).sum(axis=1)
    total = step.copy()
    expected = branches.probability[..., None] * value[branches.child]
    np.add.at(total, (branches.node, branches.move), expected)
    return total
