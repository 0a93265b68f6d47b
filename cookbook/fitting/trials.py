"""Many subjects' trials as arrays, which is all that a model gets to see."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from cookbook.engine.probability import Array

NOTHING = -1  # no choice, or no outcome. As an index it picks a table's spare last entry.


class Trials(NamedTuple):
    """The first three are `[subject, trial]`; shorter subjects are padded with missed trials."""

    choices: Array
    outcomes: Array
    starts: Array  # whether the trial begins a block
    lengths: Array  # [subject]

    @classmethod
    def of(cls, subjects: Sequence[Sequence[Array]]) -> Self:
        """Stack each subject's (choices, outcomes, starts)."""
        lengths = np.array([len(subject[0]) for subject in subjects])
        stacked = cls.blank(len(subjects), int(lengths.max()))._replace(lengths=lengths)
        for row, subject in enumerate(subjects):
            for table, values in zip(stacked[:3], subject, strict=True):
                table[row, : len(values)] = values
        return stacked

    @classmethod
    def blank(cls, subjects: int, trials: int) -> Self:
        nothing = np.full((subjects, trials), NOTHING)
        starts = np.zeros(nothing.shape, bool)
        starts[:, 0] = True
        return cls(nothing, nothing.copy(), starts, np.full(subjects, trials))

    @property
    def made(self) -> Array:
        """Where there is a choice to score."""
        return self.choices != NOTHING

    def take(self, subjects: Array) -> Self:
        return type(self)(*(table[subjects] for table in self))

    def first_half(self) -> Self:
        """Each subject's first half, with nothing of the second."""
        lengths = (self.lengths + 1) // 2
        kept = np.arange(lengths.max()) < lengths[:, None]
        choices, outcomes, starts = (table[:, : lengths.max()] for table in self[:3])
        hidden = (np.where(kept, table, NOTHING) for table in (choices, outcomes))
        return type(self)(next(hidden), next(hidden), starts & kept, lengths)

    def previous(self) -> Array:
        """The last choice made before each trial in its block."""
        before = np.where(self.starts, NOTHING, np.roll(self.choices, 1, axis=1))
        known = (before != NOTHING) | self.starts
        latest = np.maximum.accumulate(known * np.arange(known.shape[1]), axis=1)
        return np.take_along_axis(before, latest, axis=1)


def look_up(table: Array, index: Array) -> Array:
    """`table[index]`, for a table of rows, with the short last axis outermost in memory.

    NumPy keeps that layout through arithmetic, and sums over it many times faster.
    """
    found = table.T.take(index, axis=1)
    return found.transpose(*range(1, found.ndim), 0)


def one_hot(index: Array, size: int) -> Array:
    """All zero where the index is `NOTHING`."""
    return look_up(np.eye(size + 1, size), index)
