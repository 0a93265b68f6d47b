"""Typing and pasting into an array, whose columns stay normalised if they are probabilities."""

import csv
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from cookbook.engine.probability import Array
from cookbook.workbench.builder.design import Table
from cookbook.workbench.settings import number


def sheet(values: Array, rest: Sequence[int]) -> Array:
    """A view of the first two axes, at these indices of the others. A vector is one column."""
    place: Any = (..., *rest)
    return values[:, None] if values.ndim == 1 else values[place]


def block(text: str) -> Array:
    """Rows of numbers separated by tabs, as a spreadsheet copies them. An empty cell is 0."""
    rows = [row for row in csv.reader(text.splitlines(), delimiter="\t") if row] or [[""]]
    if len({len(row) for row in rows}) > 1:
        raise ValueError("the pasted rows differ in length")
    return np.array([[number(cell) if cell.strip() else 0.0 for cell in row] for row in rows])


def _balance(column: Array, typed: Collection[int], earlier: Collection[int]) -> None:
    """Make a column sum to 1 by scaling the cells that were not typed, now or just before."""
    if not (np.isfinite(column) & (column >= 0)).all():
        return  # for the engine to point out
    if len(typed) == len(column) > 1:
        if column.any() and abs(column.sum() - 1) > 1e-12:
            column /= column.sum()
        return
    for held in ({*typed, *earlier}, {*typed}):
        free = [row for row in range(len(column)) if row not in held]
        left = 1 - column[list(held)].sum()
        if not free and abs(left) < 1e-12:
            return
        if free and left > -1e-12:
            weights = column[free] if column[free].any() else np.ones(len(free))
            column[free] = np.round(max(left, 0) * weights / weights.sum(), 15)
            return


def written(
    table: Table,
    rest: Sequence[int],
    row: int,
    column: int,
    numbers: Array,
    earlier: Collection[int],
) -> Table:
    """A copy with a block of numbers, from this cell down and to the right."""
    values = table.values.copy()
    cells, (height, width) = sheet(values, rest), numbers.shape
    if row + height > cells.shape[0] or column + width > cells.shape[1]:
        room = f"{cells.shape[0] - row} by {cells.shape[1] - column}"
        raise ValueError(
            f"the paste is {height} rows by {width} columns, but from here there is room for {room}"
        )
    cells[row : row + height, column : column + width] = numbers
    for c in range(column, column + width) if table.sums_to_one else ():
        _balance(cells[:, c], range(row, row + height), earlier)
    return Table(table.form, values)


def filled(table: Table, rest: Sequence[int], pattern: str) -> Table:
    """A copy with one sheet made flat, or the identity."""
    values = table.values.copy()
    cells = sheet(values, rest)
    flat = 0.0 if table.in_logs else 1 / len(cells) if table.sums_to_one else 1.0
    cells[:] = np.eye(len(cells)) if pattern == "identity" else flat
    return Table(table.form, values)
